"""`Lab`: runs an encounter and studies of it. All variants of a study use the same seeds."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice, permutations, product
from typing import Any

from prowess import extras
from prowess.arguments import check_integer, check_number
from prowess.assets import UnknownName
from prowess.assets.loading.loader import ProjectLike
from prowess.assets.overrides import find_override_entry
from prowess.bake import BakeError, Catalog, vary
from prowess.loading import load
from prowess.sim.bisection import solve_win_rate
from prowess.sim.build_search import BuildSearch, Combination
from prowess.sim.executors import Executor, LocalExecutor
from prowess.sim.result import METRICS, RATE_METRICS, BatchAccumulator, Result
from prowess.sim.seeds import SEARCH_SEED_OFFSET, get_first_fight_seed
from prowess.sim.studies import (
    BuildRanking,
    Comparison,
    Matrix,
    Solution,
    Sweep,
    Tuning,
    Weights,
    get_metric_score,
    was_interrupted,
)
from prowess.sim.tuning import MAX_TUNED_NUMBERS, TunedNumber, tune_numbers
from prowess.sim.weights import compute_attribute_bonuses
from prowess.sim.work_units import Batch, Matchup, Unit, fight
from prowess.sim.yaml_diff import format_yaml_diff
from prowess.world import Fights, Lineup, PolicyFunction

DEFAULT_FIGHT_COUNT = 10_000
MAX_ADAPTIVE_FIGHT_COUNT = 10_000_000
MAX_STORED_ROWS = 200_000_000  # fights times their groups, over a study's variants
MAX_VARIANTS = 1024
MIN_ADAPTIVE_FIGHT_COUNT = 200  # below this, the error estimate is itself unreliable
PILOT_FIGHT_COUNT = 64
WEIGHTS_TIME_VARIATION = 0.2  # of the time limit

ProgressCallback = Callable[[int, int], None]


def _load_catalog(project: Catalog | ProjectLike) -> Catalog:
    return project if isinstance(project, Catalog) else load(project)


def _check_bounds(low: float, high: float) -> tuple[float, float]:
    low, high = sorted((check_number(low, "low"), check_number(high, "high")))
    if not 0 < high - low < math.inf:
        raise ValueError(
            f"The search needs two different ends with a finite span, not {low:g} and {high:g}."
        )
    return low, high


class Lab:
    """Run an encounter of a project, by default its first.

    Each variant runs `fights` fights, in the block of seeds for `seed`. With `error`, it runs
    until the half-width of the 95% interval of `metric` is at most `error` (absolute for
    `win_rate`, otherwise relative), and `fights` is the maximum. `who` is the team or fighter that
    studies measure, and that takes `builds`. `metric` defaults to `win_rate`, or to `dps` if nobody
    can win. `progress(done, total)` is called as fights finish. After Ctrl-C, a method
    returns the finished fights, with `interrupted` set. `policies` maps teams or fighters to the
    trained policies that play them.
    """

    def __init__(
        self,
        project: Catalog | ProjectLike,
        encounter: str | None = None,
        *,
        fights: int | None = None,
        error: float | None = None,
        metric: str | None = None,
        who: str | None = None,
        seed: int = 0,
        lineup: Mapping[str, str] | None = None,
        numbers: Mapping[str, float] | None = None,
        builds: Iterable[str] = (),
        policies: Mapping[str, PolicyFunction] | None = None,
        executor: Executor | None = None,
        progress: ProgressCallback | None = None,
    ) -> None:
        self._authored_catalog, self._numbers = _load_catalog(project), dict(numbers or {})
        catalog = vary(self._authored_catalog, numbers) if numbers else self._authored_catalog
        self.matchup = Matchup(catalog, Lineup(catalog, encounter).name, dict(lineup or {}))
        self.who = who or self.matchup.teams[0]
        self.matchup.get_group_indices(self.who)
        self.matchup = self.create_build(builds)
        if policies:
            # This also validates them, and bakes the formulas of their options once.
            fights_world = replace(self.matchup, policies=policies).create_fights([0]).world
            self.matchup = replace(
                self.matchup, catalog=fights_world.catalog, policies=dict(policies)
            )
        if metric is not None and metric not in METRICS:
            raise UnknownName("metric", metric, METRICS)
        if fights is None:
            fights = DEFAULT_FIGHT_COUNT if error is None else MAX_ADAPTIVE_FIGHT_COUNT
        self.fights = check_integer(fights, "fights", 1)
        self.error = None if error is None else check_number(error, "error", 1e-6, 1)
        if metric is not None:
            self.metric = metric
        self.seed = check_integer(seed, "seed", 0, 2**62)
        self.executor = executor or LocalExecutor()
        self.progress = progress

    @cached_property
    def _pilot(self) -> Result:
        """A few fights that show how the encounter ends. No `seed` changes them."""
        seeds = range(min(PILOT_FIGHT_COUNT, self.matchup.unit_size))
        batch = fight(Unit(self.matchup, seeds))
        return Result(self.matchup, 0, BatchAccumulator(None, batch), False)

    @cached_property
    def metric(self) -> str:
        """The metric of `error` and of the studies."""
        if not self._pilot.timed_out.all():
            return "win_rate"
        only_heals = self._pilot.dps(self.who).value == 0 < self._pilot.hps(self.who).value
        return "hps" if only_heals else "dps"

    def _compute_error_ratio(self, results: list[Result], paired: bool, who: str | None) -> float:
        """Return the largest interval half-width, as a multiple of `self.error`."""
        max_error = 0.0
        for result in results:
            estimate = result.estimate(self.metric, who)
            if math.isnan(estimate.value):
                continue  # no observation, as when a team never wins
            measured = (
                result.estimate_difference(results[0], self.metric, who) if paired else estimate
            )
            scale = 1.0 if self.metric == "win_rate" else abs(estimate.value)
            if scale and not math.isnan(measured.value):
                max_error = max(max_error, measured.error / scale)
        return max_error / (self.error or 1.0)

    def run_matchups(
        self,
        matchups: Sequence[Matchup],
        paired: bool = False,
        seed: int | None = None,
        *,
        seed_offset: int = 0,
        fight_count: int | None = None,
    ) -> list[Result]:
        """Run `matchups` on the same seeds. If `paired`, `error` is of changes from the first.

        `fight_count` replaces both `fights` and `error`.
        """
        first_seed = get_first_fight_seed(self.seed if seed is None else seed) + seed_offset
        error = self.error if fight_count is None else None
        fight_count = fight_count or self.fights
        max_count = MAX_STORED_ROWS // sum(len(matchup.groups) for matchup in matchups)
        if fight_count > max_count and error is None:
            raise ValueError(
                f"A study of this size stores at most {max_count:,} fights per variant, not "
                f"{fight_count:,}. Reduce the number of fights or variants."
            )
        max_count = min(max_count, fight_count)
        unit_size = min(matchup.unit_size for matchup in matchups)
        seed_ranges = (
            range(first_seed + offset, first_seed + min(offset + unit_size, max_count))
            for offset in range(0, max_count, unit_size)
        )
        units = (Unit(matchup, seeds) for seeds in seed_ranges for matchup in matchups)
        # A matrix changes the fighters' names, but not the teams'.
        who = self.who if all(self.who in matchup.names for matchup in matchups) else None
        accumulators = [BatchAccumulator() for _ in matchups]
        batches: list[Batch] = []
        finished_count, next_check_count, projected_count, interrupted = (
            0,
            MIN_ADAPTIVE_FIGHT_COUNT,
            max_count,
            False,
        )

        def build_results() -> list[Result]:
            pairs = zip(matchups, accumulators, strict=True)
            return [
                Result(matchup, first_seed, accumulator, interrupted)
                for matchup, accumulator in pairs
            ]

        try:
            with closing(self.executor.run(units)) as finished_batches:
                for batch in finished_batches:
                    batches.append(batch)
                    if len(batches) == len(matchups):
                        # One assignment, so that Ctrl-C leaves every variant with the same seeds.
                        accumulators = [
                            BatchAccumulator(*pair)
                            for pair in zip(accumulators, batches, strict=True)
                        ]
                        finished_count, batches = finished_count + len(batch.winner), []
                    if error is not None and finished_count >= next_check_count:
                        error_ratio = self._compute_error_ratio(build_results(), paired, who)
                        if error_ratio <= 1:
                            break
                        projected_count = int(
                            min(finished_count * error_ratio * error_ratio + 1, max_count)
                        )
                        next_check_count = min(
                            max(projected_count, finished_count + finished_count // 50),
                            4 * finished_count,
                        )
                    if self.progress is not None:
                        finished_fights = finished_count * len(matchups) + len(batches) * len(
                            batch.winner
                        )
                        self.progress(
                            finished_fights, max(projected_count * len(matchups), finished_fights)
                        )
        except KeyboardInterrupt:
            if not accumulators[0].moments:
                raise
            interrupted = True
        return build_results()

    def run(self) -> Result:
        return self.run_matchups([self.matchup])[0]

    def create_variant(self, numbers: Mapping[str, float]) -> Matchup:
        return replace(self.matchup, catalog=vary(self.matchup.catalog, numbers))

    def create_build(self, names: Iterable[str]) -> Matchup:
        """Return the matchup in which `who` also has these variants or options (`Slot.Option`)."""
        names = [names] if isinstance(names, str) else list(names)
        # An option replaces one for the same slot.
        slots = [
            {f"{slot}.{option}" for option in options}
            for slot, options in self.matchup.model.slots.items()
        ]
        replaced = set(names).union(*(slot for slot in slots if not slot.isdisjoint(names)))
        kept = [name for name in self.matchup.builds.get(self.who, ()) if name not in replaced]
        matchup = replace(self.matchup, builds={self.who: kept + names} if kept + names else {})
        matchup.get_group_indices(self.who)  # validates the names
        return matchup

    def get_roster(self, kinds: Iterable[str] | None = None) -> list[str]:
        """Return the kinds of a matrix: `kinds`, or by default the encounter's roster."""
        roster = list(dict.fromkeys(self.matchup.model.roster if kinds is None else kinds))
        if not 2 <= len(roster) <= math.isqrt(MAX_VARIANTS):
            raise ValueError(
                f"A matrix needs 2 to {math.isqrt(MAX_VARIANTS)} actor kinds, not {len(roster)}. "
                f"List them as the `roster` of {self.matchup.encounter!r}."
            )
        return roster

    def matrix(self, roster: Iterable[str] | None = None) -> Matrix:
        """Run every pair of kinds as the first entries of the first two teams."""
        kinds = self.get_roster(roster)
        return self._run_matrices([self.matchup], kinds, self.metric, True)[0]

    def _run_matrices(
        self,
        matchups: Sequence[Matchup],
        kinds: list[str],
        metric: str,
        has_mirrors: bool,
        **options: Any,
    ) -> list[Matrix]:
        pairs = list(product(kinds, kinds) if has_mirrors else permutations(kinds, 2))
        teams = self.matchup.teams[:2]
        variants = [
            replace(matchup, lineup={**matchup.lineup, **dict(zip(teams, pair, strict=True))})
            for matchup in matchups
            for pair in pairs
        ]
        results = iter(self.run_matchups(variants, **options))
        return [Matrix(kinds, {pair: next(results) for pair in pairs}, metric) for _ in matchups]

    def sweep(self, path: str, values: Iterable[float]) -> Sweep:
        """Run each of `values` for the asset number at `path`, and the unmodified baseline."""
        return self.prepare_sweep(path, values)()

    def prepare_sweep(self, path: str, values: Iterable[float]) -> Callable[[], Sweep]:
        """Bake and validate the variants of `sweep`, and return a function that runs them."""
        sweep_values = [
            check_number(value, "Each value") for value in islice(values, MAX_VARIANTS + 1)
        ]
        if not 0 < len(sweep_values) <= MAX_VARIANTS:
            count_text = "more" if sweep_values else "0"
            raise ValueError(f"A sweep takes from 1 to {MAX_VARIANTS:,} values, not {count_text}.")
        matchups = [self.create_variant({path: value}) for value in sweep_values]

        def run_sweep() -> Sweep:
            baseline, *results = self.run_matchups([self.matchup, *matchups], paired=True)
            return Sweep(path, sweep_values, results, baseline, self.who, self.metric)

        return run_sweep

    def compare(self, other: Catalog | ProjectLike) -> Comparison:
        """Compare this project (`before`) with the version `other` (`after`)."""
        changed = replace(self.matchup, catalog=_load_catalog(other))
        changed.get_group_indices(self.who)
        before, after = self.run_matchups([self.matchup, changed], paired=True)
        return Comparison(before, after, self.who)

    def weights(
        self,
        attributes: Iterable[str] | Mapping[str, float | None] | None = None,
        reference: str | None = None,
    ) -> Weights:
        """Estimate the effect on `who` of a point of each attribute. A mapping sets the steps.

        `reference` is the attribute in whose points the normalised weights are expressed.
        """
        steps = compute_attribute_bonuses(self.matchup, self.who, attributes)
        if reference is not None and reference not in steps:
            steps |= compute_attribute_bonuses(self.matchup, self.who, [reference])
        matchup, model = self.matchup, self.matchup.model
        # In a fixed time, haste adds a whole cast or none, which misstates its weight.
        has_fixed_length = "time_variation" not in model.model_fields_set
        if has_fixed_length and self.metric in RATE_METRICS and self._pilot.timed_out.all():
            matchup = replace(matchup, time_variation=WEIGHTS_TIME_VARIATION * model.time_limit)
        matchups = [replace(matchup, bonuses={self.who: bonuses}) for bonuses in steps.values()]
        baseline, *results = self.run_matchups([matchup, *matchups], paired=True)
        step_sizes = {name: bonuses[name] for name, bonuses in steps.items()}
        named_results = dict(zip(steps, results, strict=True))
        return Weights(step_sizes, named_results, baseline, self.who, self.metric, reference)

    def _rank_builds(self, builds: Sequence[Combination]) -> BuildRanking:
        matchups = [self.matchup, *map(self.create_build, builds)]
        baseline, *results = self.run_matchups(matchups, paired=True)
        ranked = sorted(
            zip(builds, results, strict=True),
            key=lambda pair: get_metric_score(pair[1], self.metric, self.who),
            reverse=True,
        )
        return BuildRanking(dict(ranked), baseline, self.who, self.metric)

    def get_variant_names(self, variants: Iterable[str] | None = None) -> list[str]:
        """Return `variants`, or by default the encounter's."""
        variants = [variants] if isinstance(variants, str) else variants
        names = list(dict.fromkeys(self.matchup.model.variants if variants is None else variants))
        if not 0 < len(names) <= MAX_VARIANTS:
            raise ValueError(
                f"A ranking needs 1 to {MAX_VARIANTS:,} variants, not {len(names):,}. "
                f"List them as the `variants` of {self.matchup.encounter!r}."
            )
        return names

    def rank(self, variants: Iterable[str] | None = None) -> BuildRanking:
        """Rank the encounter's `variants`, or those named, by `metric` of `who`."""
        return self._rank_builds([(name,) for name in self.get_variant_names(variants)])

    def get_slots(self, names: Iterable[str] | None = None) -> dict[str, list[str]]:
        """Return the options of the slots `names`, by default of all."""
        slots = self.matchup.model.slots
        names = [names] if isinstance(names, str) else list(slots if names is None else names)
        if not names:
            raise ValueError(
                f"There is no slot to search. Add `slots` to {self.matchup.encounter!r}."
            )
        for name in names:
            if name not in slots:
                raise UnknownName("slot", name, slots)
        return {name: list(slots[name]) for name in names}

    def search(self, slots: Iterable[str] | None = None) -> BuildRanking:
        """Find the best option of each slot for `who`, and rank the finalists on fresh seeds."""

        def run_fights(builds: Sequence[Combination], fight_count: int) -> list[Result]:
            return self._run_search_round(list(map(self.create_build, builds)), fight_count)

        search = BuildSearch(run_fights, self.metric, self.who, self.fights)
        ranking = self._rank_builds(search.find_finalists(self.get_slots(slots)))
        return replace(
            ranking, tried_count=len(search.tried), search_fight_count=search.fight_count
        )

    def _run_search_round(self, matchups: Sequence[Matchup], fight_count: int) -> list[Result]:
        results = self.run_matchups(
            matchups, seed_offset=SEARCH_SEED_OFFSET, fight_count=fight_count
        )
        if results[0].interrupted:
            raise KeyboardInterrupt
        return results

    def get_tuned_numbers(self, ranges: Mapping[str, tuple[float, float]]) -> list[TunedNumber]:
        """Validate the `ranges` of `tune`."""
        extras.require_extra("sim", "cmaes")
        if not 0 < len(ranges) <= MAX_TUNED_NUMBERS:
            raise ValueError(f"Tuning takes 1 to {MAX_TUNED_NUMBERS} numbers, not {len(ranges)}.")
        numbers = []
        for path, bounds in ranges.items():
            low, high = _check_bounds(*bounds)
            is_integer = self._is_integer_field(path, low, high)
            _, current, _ = find_override_entry(self.matchup.catalog.source.root, path)
            numbers.append(TunedNumber(path, low, high, current, is_integer))
        return numbers

    def tune(
        self, ranges: Mapping[str, tuple[float, float]], roster: Iterable[str] | None = None
    ) -> Tuning:
        """Find a value in each path's (low, high) that brings all the roster's pairs near 50%."""
        kinds, tuned_numbers = self.get_roster(roster), self.get_tuned_numbers(ranges)

        def run_fights(
            candidates: Sequence[Mapping[str, float]], fight_count: int, seed_offset: int
        ) -> list[Matrix]:
            matchups = list(map(self.create_variant, candidates))
            options = {"fight_count": fight_count, "seed_offset": SEARCH_SEED_OFFSET + seed_offset}
            matrices = self._run_matrices(matchups, kinds, "win_rate", False, **options)
            if was_interrupted(matrices[0]):
                raise KeyboardInterrupt
            return matrices

        numbers, interrupted = tune_numbers(run_fights, tuned_numbers, self.seed, self.fights)
        diff = format_yaml_diff(self._authored_catalog, self._numbers | numbers)
        if not interrupted:
            with suppress(KeyboardInterrupt):
                matchups = [self.matchup, self.create_variant(numbers)]
                before, after = self._run_matrices(matchups, kinds, "win_rate", False)
                return Tuning(numbers, diff, before, after)
        return Tuning(numbers, diff, None, None)

    def solve(self, path: str, low: float, high: float, win_rate: float = 0.5) -> Solution:
        """Find the value at `path`, from `low` to `high`, at which `who` has `win_rate`."""
        low, high = _check_bounds(low, high)
        target_rate = check_number(win_rate, "win_rate", 0, 1)

        def run_fights(value: float, seed_offset: int) -> Result:
            variant = self.create_variant({path: value})
            return self.run_matchups([variant], seed_offset=seed_offset)[0]

        is_integer = self._is_integer_field(path, low, high)
        return solve_win_rate(run_fights, path, self.who, (low, high), target_rate, is_integer)

    def _is_integer_field(self, path: str, low: float, high: float) -> bool:
        """Return True if the number at `path` rejects fractions. Raise if an end does not bake."""
        for end in (low, high):
            self.create_variant({path: end})
        try:
            self.create_variant({path: low + min(high - low, 1) / 2})
        except BakeError:
            return True
        return False

    def replay(self, seed: int) -> Fights:
        """Return the fight with `seed` at its start. Step its `world`, or open it in the studio."""
        return self.matchup.create_fights([seed])

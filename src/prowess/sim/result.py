"""`Result`: the fights of one matchup, and estimates computed from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Floats, Integers
from prowess.assets import UnknownName
from prowess.sim.confidence_intervals import (
    Estimate,
    Ratio,
    estimate_mean,
    estimate_mean_from_sums,
    estimate_paired_proportion_difference,
    estimate_proportion,
    estimate_ratio_from_sums,
)
from prowess.sim.work_units import PER_FIGHT_MEASURES, Batch, Matchup
from prowess.world import MEASURE_NAMES, Column, Fights

OUTCOME_METRICS = ("win_rate", "time_to_kill")
"""Metrics of a team."""
RATE_METRICS = ("dps", "hps", "dtps")
"""Metrics of a team or of one of its entries."""
METRICS = (*OUTCOME_METRICS, "seconds", *RATE_METRICS)
_TOTAL_BY_RATE_METRIC = {"dps": "damage", "hps": "healing", "dtps": "taken"}
_DURATION_MEASURES = ("standing", "uptime", "refused")


class Detail(NamedTuple):
    """The estimates of one counter. `*` in a field denotes the sum over that field."""

    group: str
    measure: str
    ability: str
    effect: str
    detail: str
    per_fight: Estimate
    per_second: Estimate
    """For `standing`, `uptime` and `refused`: the fraction of the fight's time, per fighter."""
    times: float
    """The mean number of occurrences per fight."""
    per_time: Estimate
    """The mean amount of one occurrence: the average hit, or the mean of a `let` value."""


class BatchAccumulator:
    """One matchup's batches so far. It is immutable, so Ctrl-C cannot leave it inconsistent."""

    def __init__(
        self, previous: BatchAccumulator | None = None, batch: Batch | None = None
    ) -> None:
        self._batch_arrays: list[tuple[Any, ...]] = previous._batch_arrays if previous else []
        self.moments: dict[Column, Floats] = dict(previous.moments) if previous else {}
        if batch is not None:
            self._batch_arrays.append((batch.winner, batch.seconds, batch.timed_out, batch.totals))
            for column, row in zip(batch.columns, batch.moments, strict=True):
                self.moments[column] = self.moments.get(column, 0.0) + row
        self._batch_count = len(self._batch_arrays)

    def concatenate_arrays(self) -> list[Any]:
        """Return the winner, duration, timeout and totals arrays over all fights."""
        return [
            np.concatenate(arrays)
            for arrays in zip(*self._batch_arrays[: self._batch_count], strict=True)
        ]


class Result:
    """The fights of one matchup. `seeds`, `winner` and `seconds` have one row per fight.

    `who` names a team (`"Red"`) or one of its entries (`"Red.Mage"`); by default, the first team.
    """

    def __init__(
        self, matchup: Matchup, seed: int, accumulator: BatchAccumulator, interrupted: bool
    ) -> None:
        self.matchup = matchup
        self.teams, self.groups = matchup.teams, matchup.groups
        self.interrupted = interrupted
        """True if Ctrl-C ended the run early."""
        self.winner, self.seconds, self.timed_out, self._totals = accumulator.concatenate_arrays()
        self.seeds = np.arange(len(self.winner)) + seed
        self._moments = accumulator.moments

    def __len__(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        return f"<{len(self):,} fights of {self.title}: {self.teams[0]} wins {self.win_rate()}>"

    @property
    def title(self) -> str:
        return f"{self.matchup.encounter}: {' vs '.join(map(self._join_kinds, self.teams))}"

    def _join_kinds(self, team: str) -> str:
        return " + ".join(dict.fromkeys(group.kind for group in self.groups if group.team == team))

    def get_label(self, who: str) -> str:
        """Return `who` for display. A team's label names its kinds: `Red (Warrior)`."""
        kinds = self._join_kinds(who)
        return who if kinds in ("", who) else f"{who} ({kinds})"

    def total(self, measure: str, who: str | None = None) -> Floats:
        """Return each fight's `damage`, `healing`, `taken`, `standing` seconds or health `left`."""
        if measure not in PER_FIGHT_MEASURES:
            raise UnknownName("total", measure, PER_FIGHT_MEASURES)
        return self._totals[
            :, self.matchup.get_group_indices(who), PER_FIGHT_MEASURES.index(measure)
        ].sum(axis=1)

    def get_win_mask(self, who: str | None = None) -> NDArray[np.bool_]:
        """Return, for each fight, whether the team of `who` won."""
        return np.equal(self.winner, self.teams.index(self.matchup.get_team(who)))

    def build_ratio(self, metric: str, who: str | None) -> Ratio:
        if metric in _TOTAL_BY_RATE_METRIC:
            return Ratio(self.total(_TOTAL_BY_RATE_METRIC[metric], who), self.seconds)
        if metric == "win_rate":
            return Ratio(self.get_win_mask(who).astype(float), np.ones(len(self)))
        if metric == "seconds":
            return Ratio(self.seconds, np.ones(len(self)))
        if metric != "time_to_kill":
            raise UnknownName("metric", metric, METRICS)
        killed = self.get_win_mask(who) & ~self.timed_out
        return Ratio(self.seconds * killed, killed.astype(float))

    def estimate(self, metric: str = "win_rate", who: str | None = None) -> Estimate:
        """Return the estimate of `metric`, which is one of `METRICS`."""
        if metric == "win_rate":
            return estimate_proportion(int(self.get_win_mask(who).sum()), len(self))
        ratio = self.build_ratio(metric, who)
        if metric == "time_to_kill":
            return estimate_mean(ratio.numerators[ratio.denominators > 0])
        return ratio.estimate_value()

    def estimate_difference(
        self, other: Result, metric: str = "win_rate", who: str | None = None
    ) -> Estimate:
        """Return `metric` here minus `metric` in `other`, which must have the same seeds."""
        if not np.array_equal(self.seeds, other.seeds):
            raise ValueError(
                f"A paired comparison needs equal seeds, not {len(self):,} from {self.seeds[0]} "
                f"and {len(other):,} from {other.seeds[0]}. Use the same `seed` and `fights`."
            )
        who = who or self.teams[0]
        if metric == "win_rate":
            return estimate_paired_proportion_difference(
                self.get_win_mask(who), other.get_win_mask(who)
            )
        return self.build_ratio(metric, who).estimate_difference(other.build_ratio(metric, who))

    def win_rate(self, who: str | None = None) -> Estimate:
        """Return the fraction of fights won. A draw is not a win."""
        return self.estimate("win_rate", who)

    def draw_rate(self) -> Estimate:
        return estimate_proportion(int((self.winner < 0).sum()), len(self))

    def time_to_kill(self, who: str | None = None) -> Estimate:
        """Return the mean duration of the fights that the team won before the time limit."""
        return self.estimate("time_to_kill", who)

    def dps(self, who: str | None = None) -> Estimate:
        """Return total damage to enemies, without overkill, divided by total fight time."""
        return self.estimate("dps", who)

    def hps(self, who: str | None = None) -> Estimate:
        return self.estimate("hps", who)

    @cached_property
    def _details(self) -> list[Detail]:
        total_seconds, sum_squared_seconds = (
            float(self.seconds.sum()),
            float(np.square(self.seconds).sum()),
        )
        sizes = {group.name: group.size for group in self.groups}
        details = []
        for column, (sum_x, sum_xx, sum_xt, event_count, sum_nn, sum_xn) in sorted(
            self._moments.items(), key=lambda item: item[0]
        ):
            if sum_x or event_count:
                rate = estimate_ratio_from_sums(
                    sum_x, sum_xx, sum_xt, total_seconds, sum_squared_seconds, len(self)
                )
                if column.measure in _DURATION_MEASURES:
                    rate = rate.scaled(1 / sizes[column.group])
                per_fight = estimate_mean_from_sums(sum_x, sum_xx, len(self))
                per_time = estimate_ratio_from_sums(
                    sum_x, sum_xx, sum_xn, event_count, sum_nn, len(self)
                )
                times = float(event_count) / len(self)
                details.append(Detail(*column, per_fight, rate, times, per_time))
        return details

    def details(self, measure: str | None = None, who: str | None = None) -> list[Detail]:
        """Return the counters by ability and effect; by default, of all measures and groups."""
        if measure not in (None, *MEASURE_NAMES):
            raise UnknownName("measure", measure, MEASURE_NAMES)
        group_indices: Sequence[int] = (
            self.matchup.get_group_indices(who) if who else range(len(self.groups))
        )
        names = {self.groups[index].name for index in group_indices}
        return [
            detail
            for detail in self._details
            if detail.group in names and measure in (None, detail.measure)
        ]

    def rank_seeds(self, who: str | None = None) -> Integers:
        """Return the seeds from worst to best for `who`: by outcome, health lead, then speed.

        If every fight ran out of time with the same outcome, they are ranked by damage per second.
        """
        if self.timed_out.all() and np.ptp(self.winner) == 0:
            return self.seeds[np.argsort(self.total("damage", who) / self.seconds, kind="stable")]
        team = self.matchup.get_team(who)
        outcome = np.where(self.get_win_mask(team), 1, np.where(self.winner < 0, 0, -1))
        total_health = self._totals[:, :, PER_FIGHT_MEASURES.index("left")].sum(axis=1)
        lead = 2 * self.total("left", team) - total_health
        return self.seeds[np.lexsort((-outcome * self.seconds, lead, outcome))]

    def best(self, who: str | None = None) -> int:
        return int(self.rank_seeds(who)[-1])

    def worst(self, who: str | None = None) -> int:
        return int(self.rank_seeds(who)[0])

    def replay(self, seed: int) -> Fights:
        """Return the fight with `seed` at its start. Step its `world`, or open it in the studio."""
        return self.matchup.create_fights([seed])

"""The result types of the lab's studies. Differences are paired by seed."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from prowess.assets import UnknownName
from prowess.sim.confidence_intervals import (
    Estimate,
    Ratio,
    estimate_mean,
    estimate_proportion,
    estimate_ratio_of_changes,
)
from prowess.sim.result import Result

MINIMIZED_METRICS = ("time_to_kill", "seconds", "dtps")


def get_metric_score(result: Result, metric: str, who: str) -> tuple[float, float]:
    """Return a sort key: `metric`, signed so that more is better, and then damage per second."""
    value = result.estimate(metric, who).value
    value = -value if metric in MINIMIZED_METRICS else value
    return -math.inf if math.isnan(value) else value, result.dps(who).value


@dataclass(frozen=True)
class Matrix:
    kinds: list[str]
    results: dict[tuple[str, str], Result]
    """Keyed by the kinds of the first entries of the first and second teams."""
    metric: str = "win_rate"

    def _get_result(self, first: str, second: str) -> Result:
        for kind in (first, second):
            if kind not in self.kinds:
                raise UnknownName("kind in the matrix", kind, self.kinds)
        return self.results[first, second]

    def win_rate(self, kind: str, against: str) -> Estimate:
        return self._get_result(kind, against).win_rate()

    def estimate(self, kind: str, against: str, metric: str | None = None) -> Estimate:
        """Return `metric`, by default the study's, of `kind` as the first team."""
        return self._get_result(kind, against).estimate(metric or self.metric)

    def score(self, kind: str, against: str) -> Estimate:
        """Return the win rate of `kind` from both sides, with a draw as half a win."""
        as_first, as_second = self._get_result(kind, against), self._get_result(against, kind)
        points = [
            0.5 + 0.5 * (result.winner == team) - 0.5 * (result.winner == 1 - team)
            for team, result in enumerate((as_first, as_second))
        ]
        return estimate_mean(np.mean(points, axis=0))

    def overall(self, kind: str, metric: str | None = None) -> Estimate:
        """Return `metric` of `kind` against all other kinds, playing as either team."""
        others = [other for other in self.kinds if other != kind]
        if (metric := metric or self.metric) != "win_rate":
            ratios = [
                result.build_ratio(metric, result.teams[team])
                for other in others
                for team, result in enumerate(
                    (self._get_result(kind, other), self._get_result(other, kind))
                )
            ]
            return Ratio(*np.sum(ratios, axis=0)).estimate_value()
        wins = [self._get_result(kind, other).winner == 0 for other in others]
        wins += [self._get_result(other, kind).winner == 1 for other in others]
        # Matchups share their seeds, so the seed is the observation.
        win_fractions = np.mean(wins, axis=0)
        if np.isin(win_fractions.sum(), (0, len(win_fractions))):
            return estimate_proportion(int(win_fractions.sum()), len(win_fractions))
        return estimate_mean(win_fractions)

    @property
    def variants(self) -> dict[str, Result]:
        return {f"{row} vs {column}": result for (row, column), result in self.results.items()}


@dataclass(frozen=True)
class Sweep:
    path: str
    values: list[float]
    results: list[Result]
    baseline: Result
    """The result of the unmodified project."""
    who: str
    metric: str

    def changes(self, metric: str | None = None) -> list[Estimate]:
        """Return the change from the baseline for each value."""
        return [
            result.estimate_difference(self.baseline, metric or self.metric, self.who)
            for result in self.results
        ]

    @property
    def variants(self) -> dict[str, Result]:
        names = (f"{self.path}={value:.12g}" for value in self.values)
        return dict(zip(names, self.results, strict=True))


@dataclass(frozen=True)
class Comparison:
    before: Result
    after: Result
    who: str

    def change(self, metric: str = "win_rate", who: str | None = None) -> Estimate:
        return self.after.estimate_difference(self.before, metric, who or self.who)

    @property
    def variants(self) -> dict[str, Result]:
        return {"before": self.before, "after": self.after}


@dataclass(frozen=True)
class Weights:
    steps: dict[str, float]
    results: dict[str, Result]
    baseline: Result
    who: str
    metric: str
    reference: str | None = None
    """The attribute by whose weight `normalized` divides. Default: that of the largest change."""

    def get_reference(self) -> str:
        return self.reference or max(self.steps, key=lambda name: abs(self.change(name).value))

    def normalized(self, attribute: str, reference: str | None = None) -> Estimate:
        """Return the worth of a point of `attribute` in points of `reference`."""
        reference = reference or self.get_reference()
        for name in (attribute, reference):
            if name not in self.results:
                raise UnknownName("weighed attribute", name, self.results)
        ratios = (
            result.build_ratio(self.metric, self.who)
            for result in (self.results[attribute], self.results[reference], self.baseline)
        )
        step_ratio = self.steps[reference] / self.steps[attribute]
        return estimate_ratio_of_changes(*ratios).scaled(step_ratio)

    def change(self, attribute: str, metric: str | None = None) -> Estimate:
        """Return the change in `metric` for one full step of `attribute`."""
        return self.results[attribute].estimate_difference(
            self.baseline, metric or self.metric, self.who
        )

    def per_point(self, attribute: str, metric: str | None = None) -> Estimate:
        return self.change(attribute, metric).scaled(1 / self.steps[attribute])

    @property
    def variants(self) -> dict[str, Result]:
        return {f"{name}{self.steps[name]:+g}": result for name, result in self.results.items()}


@dataclass(frozen=True)
class Solution:
    path: str
    who: str
    wanted: float
    value: Estimate
    """The best value tried, bounded by the nearest values whose intervals exclude the target."""
    tried: dict[float, Estimate]
    check: Result | None
    """A run of that value on seeds that the search did not use. None after Ctrl-C."""

    @property
    def is_met(self) -> bool:
        """False if the win rate jumps over the target, as it may at a breakpoint."""
        return self.tried[self.value.value].covers(self.wanted)

    @property
    def variants(self) -> dict[str, Result]:
        return {} if self.check is None else {f"{self.path}={self.value.value:.12g}": self.check}


@dataclass(frozen=True)
class BuildRanking:
    results: dict[tuple[str, ...], Result]
    """By the names of each build's variants or options, best first."""
    baseline: Result
    who: str
    metric: str
    tried_count: int = 0
    """After a search: the number of combinations that it tried, in `search_fight_count` fights."""
    search_fight_count: int = 0

    @property
    def best(self) -> tuple[str, ...]:
        return next(iter(self.results))

    def change(self, build: str | tuple[str, ...], metric: str | None = None) -> Estimate:
        """Return the change from the baseline, which has no such build."""
        result = self.results[(build,) if isinstance(build, str) else build]
        return result.estimate_difference(self.baseline, metric or self.metric, self.who)

    @property
    def variants(self) -> dict[str, Result]:
        return {" + ".join(names): result for names, result in self.results.items()}


@dataclass(frozen=True)
class Tuning:
    numbers: dict[str, float]
    """The tuned value of each path, as `vary` and `Lab(numbers=...)` take them."""
    diff: str
    """A unified diff that writes `numbers` to the project's YAML."""
    before: Matrix | None
    after: Matrix | None
    """This and `before` are on seeds that the search did not use. None after Ctrl-C."""

    @property
    def imbalance(self) -> float:
        """The largest distance of a pair's `score` from 0.5, with the tuned numbers."""
        if (matrix := self.after) is None:
            return math.nan
        return max(abs(matrix.score(*pair).value - 0.5) for pair in combinations(matrix.kinds, 2))

    @property
    def variants(self) -> dict[str, Result]:
        variants = {} if self.after is None else self.after.variants
        return {f"tuned: {name}": result for name, result in variants.items()}


Study = Result | Matrix | Sweep | Comparison | Weights | Solution | BuildRanking | Tuning


def get_variants(study: Study) -> dict[str, Result]:
    if not isinstance(study, Study):
        raise TypeError(f"Expected the result of one of Lab's methods, not {study!r:.60}.")
    return {"baseline": study} if isinstance(study, Result) else study.variants


def was_interrupted(study: Study) -> bool:
    results = get_variants(study).values()
    return not results or any(result.interrupted for result in results)

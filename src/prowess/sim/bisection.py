"""Bisection on fixed seeds for the value of an asset number that reaches a target win rate."""

import math
from collections.abc import Callable

from prowess.sim.confidence_intervals import Estimate
from prowess.sim.result import Result
from prowess.sim.seeds import VALIDATION_SEED_OFFSET
from prowess.sim.studies import Solution

MAX_ITERATIONS = 14
BOUND_ITERATIONS = 3  # for each end of the value's interval

RunFunction = Callable[[float, int], Result]
"""Run the fights for a value of the number, with an offset added to the first seed."""


class WinRateSearch:
    def __init__(
        self, run_fights: RunFunction, who: str, target_rate: float, is_integer: bool
    ) -> None:
        self._run_fights, self._who = run_fights, who
        self.target_rate, self.is_integer = target_rate, is_integer
        self.rates: dict[float, Estimate] = {}

    def get_win_rate(self, value: float) -> Estimate:
        if value not in self.rates:
            result = self._run_fights(value, 0)
            if result.interrupted:
                raise KeyboardInterrupt
            self.rates[value] = result.win_rate(self._who)
        return self.rates[value]

    def get_midpoint(self, first: float, second: float) -> float | None:
        """Return a rounded midpoint strictly between `first` and `second`, or None."""
        digits = 0 if self.is_integer else 1 - math.floor(math.log10(abs(second - first) or 1))
        midpoint = float(round((first + second) / 2, digits))
        return midpoint if min(first, second) < midpoint < max(first, second) else None

    def narrow_bracket(
        self,
        value_below: float,
        value_above: float,
        is_below: Callable[[Estimate], bool],
        iteration_count: int,
    ) -> tuple[float, float]:
        for _ in range(iteration_count):
            if (midpoint := self.get_midpoint(value_below, value_above)) is None:
                break
            value_below, value_above = (
                (midpoint, value_above)
                if is_below(self.get_win_rate(midpoint))
                else (value_below, midpoint)
            )
        return value_below, value_above

    def converge_on_target(self, value_below: float, value_above: float) -> None:
        for _ in range(MAX_ITERATIONS):
            if any(
                abs(rate.value - self.target_rate) < rate.error / 2 for rate in self.rates.values()
            ):
                return
            value_below, value_above = self.narrow_bracket(
                value_below, value_above, lambda rate: rate.value < self.target_rate, 1
            )

    def get_best_value(self) -> float:
        return min(self.rates, key=lambda value: abs(self.rates[value].value - self.target_rate))

    def find_bound(self, end: float, iteration_count: int) -> float:
        """Return the value nearest the best, toward `end`, whose interval excludes the target."""
        best_value, is_above = self.get_best_value(), self.rates[end].value > self.target_rate

        def excludes_target(rate: Estimate) -> bool:
            return rate.low > self.target_rate if is_above else rate.high < self.target_rate

        candidates = [
            value for value in self.rates if min(best_value, end) <= value <= max(best_value, end)
        ]
        excluded = [value for value in candidates if excludes_target(self.rates[value])]
        return self.narrow_bracket(
            min(excluded, key=lambda value: abs(value - best_value), default=end),
            best_value,
            excludes_target,
            iteration_count,
        )[0]


def solve_win_rate(
    run_fights: RunFunction,
    path: str,
    who: str,
    bounds: tuple[float, float],
    target_rate: float,
    is_integer: bool,
) -> Solution:
    """Search the ascending `bounds` for the value at which `who` wins at `target_rate`."""
    low, high = bounds
    search = WinRateSearch(run_fights, who, target_rate, is_integer)
    rates = {end: search.get_win_rate(end).value for end in bounds}
    value_below, value_above = sorted(bounds, key=rates.__getitem__)
    if not rates[value_below] <= target_rate <= rates[value_above]:
        raise ValueError(
            f"{who} wins {rates[low]:.1%} at {low:g} and {rates[high]:.1%} at {high:g}, so "
            f"{target_rate:.1%} is not between them. Widen the range, or try another number."
        )
    validation = None
    try:
        search.converge_on_target(value_below, value_above)
        for end in bounds:
            search.find_bound(end, BOUND_ITERATIONS)
        # The value was selected on the search's seeds, so an estimate on those would be biased.
        validation = run_fights(search.get_best_value(), VALIDATION_SEED_OFFSET)
    except KeyboardInterrupt:
        pass
    value = Estimate(search.get_best_value(), search.find_bound(low, 0), search.find_bound(high, 0))
    return Solution(path, who, target_rate, value, dict(sorted(search.rates.items())), validation)

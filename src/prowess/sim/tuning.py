"""Tunes several numbers with CMA-ES, so that every matchup of a roster is near even."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from prowess.arguments import Floats
from prowess.sim.studies import Matrix

MAX_TUNED_NUMBERS = 64
INITIAL_STEP_SIZE = 0.15  # as a fraction of each range
MIN_FIGHT_COUNT, MAX_FIGHT_COUNT = 24, 384  # for each side of a pair, as the search converges
SATURATED_IMBALANCE = 0.45
LEAD_WEIGHT = 0.5
CHANGE_WEIGHT = 0.002  # of equally even solutions, prefer the one nearest the current numbers
SIGNIFICANT_DIGITS = 3  # of a range

RunFunction = Callable[[Sequence[Mapping[str, float]], int, int], list[Matrix]]
"""Run each set of numbers, given the fights for each matchup and an offset of the first seed."""


class TunedNumber(NamedTuple):
    path: str
    low: float
    high: float
    current: float | None
    is_integer: bool

    def decode(self, fraction: float) -> float:
        span = self.high - self.low
        digits = 0 if self.is_integer else SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(span))
        return min(max(round(self.low + fraction * span, digits), self.low), self.high)

    @property
    def start_fraction(self) -> float:
        if self.current is None:
            return 0.5
        return min(max((self.current - self.low) / (self.high - self.low), 0.0), 1.0)


def _compute_imbalance(matrix: Matrix) -> float:
    """Return the mean squared distance of the pairs' scores from one half."""
    squares = []
    for kind, other in combinations(matrix.kinds, 2):
        imbalance = abs(matrix.score(kind, other).value - 0.5)
        # Near 0% or 100% a score has no slope, but the winner's remaining health has one.
        if imbalance > SATURATED_IMBALANCE:
            result = matrix.results[kind, other]
            left, taken = (
                np.array([result.total(measure, team).mean() for team in result.teams[:2]])
                for measure in ("left", "taken")
            )
            fractions = left / np.maximum(np.abs(left) + taken, 1e-9)
            imbalance += LEAD_WEIGHT * abs(fractions[0] - fractions[1])
        squares.append(imbalance * imbalance)
    return float(np.mean(squares))


def get_generation_count(number_count: int) -> int:
    return 14 + 4 * number_count


def tune_numbers(
    run_fights: RunFunction, numbers: Sequence[TunedNumber], seed: int, max_fight_count: int
) -> tuple[dict[str, float], bool]:
    """Return the tuned value of each path, and whether Ctrl-C ended the search."""
    from cmaes import CMA

    def decode(point: Floats) -> dict[str, float]:
        pairs = zip(numbers, point.tolist(), strict=True)
        return {number.path: number.decode(fraction) for number, fraction in pairs}

    start = np.array([number.start_fraction for number in numbers])
    bounds = np.tile([0.0, 1.0], (len(numbers), 1))
    optimizer = CMA(start.copy(), INITIAL_STEP_SIZE, bounds, seed=seed % 2**32)
    generation_count = get_generation_count(len(numbers))
    fight_count, seed_offset = MIN_FIGHT_COUNT, 0
    try:
        for _ in range(generation_count):
            points = [optimizer.ask() for _ in range(optimizer.population_size)]
            # New seeds in each generation, so that the numbers are not fitted to one sample.
            fight_count = min(fight_count, max_fight_count)
            matrices = run_fights([decode(point) for point in points], fight_count, seed_offset)
            seed_offset += fight_count
            losses = [_compute_imbalance(matrix) for matrix in matrices]
            optimizer.tell(
                [
                    (point, loss + CHANGE_WEIGHT * float(np.square(point - start).mean()))
                    for point, loss in zip(points, losses, strict=True)
                ]
            )
            if optimizer.should_stop():
                break
            # The variance of a score is about 1 / (8 * fight_count): keep it well below the loss.
            needed_count = int(1 / max(float(np.median(losses)), 1e-9))
            fight_count = min(max(fight_count, needed_count), MAX_FIGHT_COUNT)
    except KeyboardInterrupt:
        return decode(optimizer.mean), True
    return decode(optimizer.mean), False

"""The search for the best combination of options: rounds of paired fights that drop losers."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from prowess.sim.result import Result
from prowess.sim.studies import get_metric_score

MAX_EXHAUSTIVE_BUILDS = 512
MAX_SWEEPS = 8
FINALIST_COUNT = 5
FIRST_ROUND_FIGHT_COUNT = 32
# In half-widths of the 95% interval: about 3 standard errors, since many builds are compared.
ELIMINATION_MARGIN = 1.5

Combination = tuple[str, ...]
RunFunction = Callable[[Sequence[Combination], int], list[Result]]
"""Run that number of fights of each combination, on the same seeds."""


class BuildSearch:
    def __init__(
        self, run_fights: RunFunction, metric: str, who: str, max_fight_count: int
    ) -> None:
        self._run_fights, self._metric, self._who = run_fights, metric, who
        self._max_fight_count = max_fight_count
        self.tried: set[Combination] = set()
        self.fight_count = 0

    def _is_beaten(self, result: Result, leader: Result) -> bool:
        gap = result.estimate_difference(leader, self._metric, self._who)
        return abs(gap.value) > ELIMINATION_MARGIN * gap.error

    def race(self, candidates: Sequence[Combination]) -> list[Combination]:
        """Return the best few, best first. Each round doubles the fights and halves the field."""
        self.tried.update(candidates)
        fight_count = min(FIRST_ROUND_FIGHT_COUNT, self._max_fight_count)
        while True:
            results = dict(zip(candidates, self._run_fights(candidates, fight_count), strict=True))
            self.fight_count += fight_count * len(candidates)
            scores = {
                candidate: get_metric_score(result, self._metric, self._who)
                for candidate, result in results.items()
            }
            ranked = sorted(candidates, key=scores.__getitem__, reverse=True)
            leader = results[ranked[0]]
            contenders = [key for key in ranked if not self._is_beaten(results[key], leader)]
            if len(contenders) <= FINALIST_COUNT or fight_count == self._max_fight_count:
                return list(dict.fromkeys(contenders + ranked))[:FINALIST_COUNT]
            candidates = contenders[: max(FINALIST_COUNT, len(candidates) // 2)]
            fight_count = min(2 * fight_count, self._max_fight_count)

    def find_finalists(self, slots: Mapping[str, Sequence[str]]) -> list[Combination]:
        """Race every combination or, if there are too many, improve one slot at a time."""
        options = [[f"{slot}.{name}" for name in names] for slot, names in slots.items()]
        if math.prod(map(len, options)) <= MAX_EXHAUSTIVE_BUILDS:
            return self.race(list(product(*options)))
        best = tuple(names[0] for names in options)
        runners_up: list[Combination] = []
        for _ in range(MAX_SWEEPS):
            previous_best, runners_up = best, []
            for index, names in enumerate(options):
                neighbours = [(*best[:index], name, *best[index + 1 :]) for name in names]
                best, *others = self.race(list(dict.fromkeys([best, *neighbours])))
                runners_up += others[:1]
            if best == previous_best:
                break
        return self.race(list(dict.fromkeys([best, *runners_up])))

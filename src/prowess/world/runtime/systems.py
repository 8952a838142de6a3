"""The game's systems, which run between the stages of a frame, and the stage profiler."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

from prowess.assets import UnknownName
from prowess.kernel.layout.runtime import Pass

System = Callable[[Any], object]

STAGES = {
    "begin": Pass.BEGIN,
    "captures": Pass.READ_CAPTURES,
    "timers": Pass.TIMERS,
    "abilities": Pass.CHECK_TARGETS,
    "montages": Pass.MONTAGES,
    "delivery": Pass.DELIVERY,
    "effects": Pass.EFFECTS,
    "waits": Pass.WAITS,
    "triggers": Pass.TRIGGERS,
    "results": Pass.MOTION,
}
"""Each stage's first pass."""
STAGE_NAMES = {int(first_pass): name for name, first_pass in STAGES.items()}


def _check_system(system: System) -> System:
    if not callable(system):
        raise TypeError(f"A system is a function that takes the world, not {system!r:.60}.")
    return system


class Systems:
    def __init__(self) -> None:
        self._stage_systems: dict[int, list[System]] = {}
        self.result_systems: list[System] = []
        self.is_running_result_systems = False
        self.profile: dict[str, float] | None = None
        self._timed_stage = ("", 0.0)

    def add_stage_system(self, stage: str, system: System) -> None:
        if stage not in STAGES or stage == "begin":
            raise UnknownName("stage", stage, list(STAGES)[1:])
        self._stage_systems.setdefault(STAGES[stage], []).append(_check_system(system))

    def add_result_system(self, system: System) -> None:
        self.result_systems.append(_check_system(system))

    def remove_system(self, system: System) -> None:
        system_lists = [
            systems
            for systems in (*self._stage_systems.values(), self.result_systems)
            if system in systems
        ]
        if not system_lists:
            raise ValueError(f"{system!r:.60} is not a system of this world.")
        for systems in system_lists:
            systems.remove(system)

    @property
    def has_systems(self) -> bool:
        return bool(self.result_systems or self._stage_systems)

    @property
    def pause_mask(self) -> int:
        """A bit for each pass before which the kernel must return to Python."""
        pause_passes = (
            first_pass
            for first_pass in STAGE_NAMES
            if self.profile is not None or self._stage_systems.get(first_pass)
        )
        return sum(1 << first_pass for first_pass in pause_passes)

    def run_stage_systems(self, first_pass: int, world: object) -> None:
        for system in tuple(self._stage_systems.get(first_pass, ())):
            system(world)
        self._start_stage_timer(STAGE_NAMES[first_pass])

    def run_result_systems(self, world: object) -> None:
        try:
            self.is_running_result_systems = True
            for system in tuple(self.result_systems):
                system(world)
        finally:
            self.is_running_result_systems = False
            self._start_stage_timer("")

    def _start_stage_timer(self, stage: str) -> None:
        if self.profile is not None:
            (previous_stage, start_time), now = self._timed_stage, perf_counter()
            if previous_stage:
                self.profile[previous_stage] = now - start_time
            self._timed_stage = (stage, now)

"""Run a scenario frame by frame."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import prowess
from prowess.assets import Moment, Scenario, ScenarioAction, UnknownName
from prowess.bake.scenarios import MAX_FRAMES
from prowess.scenario.actions import execute_action, get_action_stage
from prowess.scenario.expectations import iterate_comparisons, values_match
from prowess.scenario.result import Failure, ScenarioResult

if TYPE_CHECKING:
    from prowess import Actor, Catalog, World

RUNTIMES = ("batch", "scripted")


def run_scenario(
    catalog: Catalog, scenario: Scenario | str, runtime: str = "batch", threads: int | None = None
) -> ScenarioResult:
    """Run a scenario, or the one with that name, to the end. Skip one for the other runtime.

    For the scripted runtime, load the catalog with `scripted=True`.
    """
    scenario = _resolve_scenario(catalog, scenario, runtime)
    if scenario.runtime not in (None, runtime):
        return ScenarioResult(scenario.name, runtime, skipped=True)
    run = ScenarioRun(catalog, scenario, runtime, threads)
    while not run.done:
        run.step()
    return run.result


def _resolve_scenario(catalog: Catalog, scenario: Scenario | str, runtime: str) -> Scenario:
    if runtime not in RUNTIMES:
        raise UnknownName("runtime", runtime, RUNTIMES)
    if not isinstance(scenario, str):
        return scenario
    by_name = {candidate.name: candidate for candidate in catalog.scenarios}
    if scenario not in by_name:
        raise UnknownName("scenario", scenario, by_name)
    return by_name[scenario]


class ScenarioRun:
    """A running scenario: its `world`, its `actors` by name, and the `failures` so far."""

    def __init__(
        self,
        catalog: Catalog,
        scenario: Scenario | str,
        runtime: str = "batch",
        threads: int | None = None,
    ) -> None:
        self.scenario = scenario = _resolve_scenario(catalog, scenario, runtime)
        self.runtime = runtime
        self.failures: list[Failure] = []
        self.checks = 0
        self.frame = 0
        """The frame that `step` runs next. Frame 0 is at time 0 and has zero duration."""

        # The bake checks its own scenarios, but this one may have been constructed in Python.
        end_time = max((moment.at for moment in scenario.timeline), default=0)
        if end_time / scenario.dt > MAX_FRAMES + 1:
            raise ValueError(
                f"The scenario lasts {end_time / scenario.dt:,.0f} frames (limit {MAX_FRAMES:,}). "
                "Increase its dt."
            )
        self._moments_by_frame: dict[int, list[Moment]] = defaultdict(list)
        for moment in scenario.timeline:
            self._moments_by_frame[round(moment.at / scenario.dt)].append(moment)
        self.frames = max(self._moments_by_frame, default=0) + 1
        self._deferred_actions: dict[str, list[ScenarioAction]] = defaultdict(list)

        self.world = self._create_world(catalog, threads)
        if scenario.obstacles:
            self.world.obstacles.add_assets(scenario.obstacles)
        self.actors: dict[str, Actor] = {}
        for name, spawn in scenario.spawn.items():
            options = spawn.model_dump(exclude={"actor"}, exclude_none=True)
            self.actors[name] = self.world.spawn(spawn.actor, **options)

    @property
    def done(self) -> bool:
        return self.frame >= self.frames

    @property
    def result(self) -> ScenarioResult:
        """The result so far."""
        return ScenarioResult(self.scenario.name, self.runtime, list(self.failures), self.checks)

    def step(self) -> list[Failure]:
        """Run one frame and return its failures. After the last frame, only the world steps."""
        previous_count = len(self.failures)
        moments = self._moments_by_frame.get(self.frame, [])
        for moment in moments:
            for action in moment.do:
                if self.runtime == "scripted" and (stage := get_action_stage(action)):
                    self._deferred_actions[stage].append(action)
                else:
                    self._execute_action(action)
        self.world.step(self.scenario.dt if self.frame else 0.0)
        for moment in moments:
            self._check_expectations(moment)
        self.frame += 1
        return self.failures[previous_count:]

    def _create_world(self, catalog: Catalog, threads: int | None) -> World:
        scenario = self.scenario
        world_class = prowess.World if self.runtime == "batch" else prowess.ScriptedWorld
        world = world_class(
            catalog,
            seed=scenario.seed,
            threads=threads,
            clock=scenario.clock,
            root_motion=scenario.apply_root_motion,
        )
        if self.runtime == "scripted":
            # Scripted requests execute immediately, so defer them to the batch runtime's stages.
            for stage in ("abilities", "effects"):
                world.add_stage_system(stage, partial(self._execute_deferred_actions, stage))
        return world

    def _execute_deferred_actions(self, stage: str, *_: object) -> None:
        for action in self._deferred_actions.pop(stage, []):
            self._execute_action(action)

    def _execute_action(self, action: ScenarioAction) -> None:
        with self._record_errors(action.actor, action.kind):
            execute_action(action, self.actors)

    def _check_expectations(self, moment: Moment) -> None:
        for name, expectation in moment.expect.items():
            with self._record_errors(name, "expect"):
                for key, expected, actual in iterate_comparisons(
                    self.world, self.actors[name], expectation
                ):
                    self.checks += 1
                    if not values_match(expected, actual):
                        self.failures.append(Failure(self._time, name, key, expected, actual))

    @property
    def _time(self) -> float:
        return self.frame * self.scenario.dt

    @contextmanager
    def _record_errors(self, actor: str, key: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, prowess.GoneError) as error:
            self.failures.append(Failure(self._time, actor, key, error=str(error)))

"""The sandbox: a running scenario to which the user's manual actions are added."""

import math
from collections import defaultdict
from contextlib import suppress
from time import monotonic
from typing import Any

from prowess import Actor, Catalog, GoneError
from prowess.assets import Scenario, ScenarioAction, Spawn
from prowess.scenario import ScenarioRun
from prowess.scenario.actions import execute_action
from prowess.scenario.expectations import values_match
from prowess.studio.catalog.descriptions import Describer
from prowess.studio.debugger.session import OwnedSession, find_actor
from prowess.studio.messages import ActionRequest, SpawnRequest, ViewRequest

EMPTY_SCENARIO = Scenario(name="sandbox", dt=0.02, apply_root_motion=True)
MAX_ACTORS = 2000
MAX_SEEK_SECONDS = 3.0
_ACTION_KINDS = {
    "effects": ("apply", "remove"),
    "abilities": ("activate", "commit", "end", "cancel", "grant", "revoke"),
    "attributes": ("set_base",),
    "states": ("add_tag", "remove_tag"),
}
_OTHER_ACTOR_KEYS = {"activate": "target", "apply": "source", "send": "instigator"}


def _dump_non_defaults(model: Any) -> dict[str, Any]:
    return model.model_dump(exclude_defaults=True)


def format_action(action: ScenarioAction) -> str:
    fields, describe_value = _dump_non_defaults(action), Describer().describe_value
    actor, argument = fields.pop("actor"), fields.pop(action.kind)
    phrases = [
        action.kind.replace("_", " ") + f" {describe_value(argument)}" * (argument is not True)
    ]
    phrases += [f"{key} {describe_value(value)}" for key, value in fields.items()]
    return f"{actor}: {', '.join(phrases)}"


def _rename_values(value: Any, old_name: str, new_name: str) -> Any:
    if isinstance(value, dict):
        return {new_name if key == old_name else key: item for key, item in value.items()}
    return new_name if value == old_name else value


def _start_scenario(catalog: Catalog, scenario: Scenario | str) -> ScenarioRun:
    matches = [candidate for candidate in catalog.scenarios if candidate.name == scenario]
    resolved = matches[0] if matches else scenario
    runtime = getattr(resolved, "runtime", None) or "batch"
    return ScenarioRun(catalog, resolved, runtime, threads=1)


def _capture_expectations(actor: Actor, initial_values: dict[str, float]) -> dict[str, Any]:
    """Return expectations that match `actor` now, omitting attributes at `initial_values`."""
    if not actor.alive:
        return {"alive": False}
    values = actor.attributes
    expectations = {
        "attributes": {
            key: round(value, 7)
            for key, value in values.items()
            if value != initial_values.get(key)
        },
        "has": list(actor.tags),
        "stacks": {
            effect.effect: actor.stacks(effect.effect)
            for effect in actor.effects
            if not effect.is_cooldown
        },
        "activations": [
            {row.ability: str(row.outcome)} for row in actor.world.results.activations.of(actor)
        ],
    }
    return {key: value for key, value in expectations.items() if value}


class Sandbox(OwnedSession):
    def __init__(self, catalog: Catalog, rename_count: int) -> None:
        run = _start_scenario(catalog, EMPTY_SCENARIO)
        super().__init__(
            run.world, {}, EMPTY_SCENARIO.dt, self._step_scenario, lambda: self._scenario_run.done
        )
        self.followed_rename_count = rename_count
        self._set_scenario_run(run)

    def _set_scenario_run(self, run: ScenarioRun) -> None:
        self._scenario_run = run
        self._spawns = dict(run.scenario.spawn)
        self._manual_actions: dict[int, list[ScenarioAction]] = defaultdict(list)
        self._summon_actions: list[str] = []
        self.dt = run.scenario.dt
        self.set_world(run.world, run.actors)

    def open_scenario(self, scenario: str | None, frames: int = 0) -> None:
        """Start `scenario`, or with None an empty world, and advance it by `frames` frames."""
        self._set_scenario_run(_start_scenario(self.world.catalog, scenario or EMPTY_SCENARIO))
        self._seek_to_frame(frames)

    def _seek_to_frame(self, frame_count: int) -> None:
        deadline = monotonic() + MAX_SEEK_SECONDS
        while (
            self._scenario_run.frame < frame_count
            and monotonic() < deadline
            and not self.error_message
        ):
            self.advance_frame()

    def _step_scenario(self) -> None:
        failures = self._scenario_run.step()
        for failure in failures:
            actor = self._scenario_run.actors[failure.actor]
            self.combat_log.add_entry(self.world, "problem", f"Failed {failure}", [actor])
        if failures:
            self.pause()
        # The empty scenario has no last frame.
        if self._scenario_run.scenario is EMPTY_SCENARIO:
            self._scenario_run.frames = self._scenario_run.frame + 1

    def reload_catalog(self, catalog: Catalog, rename_log: list[tuple[str, str, str]]) -> None:
        """Switch to `catalog`: replay an unmodified scenario, or else reload the world in place."""
        run = self._scenario_run
        name, frames = run.scenario.name, run.frame
        scenario = next((item for item in catalog.scenarios if item.name == name), None)
        has_changes = (
            self._manual_actions or self._summon_actions or self._spawns != run.scenario.spawn
        )
        is_replayed = (
            run.scenario is not EMPTY_SCENARIO and scenario is not None and not has_changes
        )
        if is_replayed and (
            catalog.fingerprint != self.world.catalog.fingerprint or scenario != run.scenario
        ):
            scrubbed_frame = self._scrubbed_frame
            self._set_scenario_run(_start_scenario(catalog, name))
            self._seek_to_frame(frames)
            self._scrubbed_frame = scrubbed_frame and self._history.find_nearest_frame(
                scrubbed_frame, later=False
            )
        else:
            for rename in rename_log[self.followed_rename_count :]:
                self._rename_recorded_actions(*rename)
            try:
                super().reload_catalog(catalog, rename_log)
            except ValueError as error:
                self._set_scenario_run(_start_scenario(catalog, EMPTY_SCENARIO))
                message = f"The sandbox was emptied for the new assets. {error}"
                self.combat_log.add_entry(self.world, "manual", message)
        self.followed_rename_count = len(rename_log)

    def _rename_recorded_actions(self, kind: str, old_name: str, new_name: str) -> None:
        for key, spawn in self._spawns.items() if kind == "actors" else ():
            if spawn.actor == old_name:
                self._spawns[key] = spawn.model_copy(update={"actor": new_name})
        for actions in self._manual_actions.values():
            for action in actions:
                if action.kind in _ACTION_KINDS.get(kind, ()):
                    argument = getattr(action, action.kind)
                    setattr(action, action.kind, _rename_values(argument, old_name, new_name))

    def _check_present(self) -> None:
        if self._scrubbed_frame is not None:
            raise ValueError("This frame is in the past. Return to the present to act.")

    def spawn_actors(self, request: SpawnRequest) -> str:
        """Spawn the requested actors, and return the id of the last."""
        self._check_present()
        if len(self._spawns) + request.count > MAX_ACTORS:
            raise ValueError(
                f"The sandbox is limited to {MAX_ACTORS:,} actors, and this spawn would make "
                f"{len(self._spawns) + request.count:,}. Empty it first."
            )
        for index in range(request.count):
            # A golden-angle spiral keeps any number of actors evenly spaced.
            spiral_index = index if request.position else len(self._spawns)
            (x, z), radius = request.position or (0, 0), 2 * math.sqrt(spiral_index)
            position = [
                round(x + radius * math.sin(2.4 * spiral_index), 1),
                round(z + radius * math.cos(2.4 * spiral_index), 1),
            ]
            spawn = Spawn(actor=request.kind, position=position, team=request.team)
            actor = self.world.spawn(request.kind, position, team=request.team)
            stem = request.kind.casefold()
            names = (f"{stem}{suffix if suffix > 1 else ''}" for suffix in range(1, MAX_ACTORS + 2))
            name = next(candidate for candidate in names if candidate not in self._spawns)
            self._spawns[name] = spawn
            self._scenario_run.actors[name] = actor
            self.names[actor.id] = name
        self.combat_log.add_entry(
            self.world, "manual", f"spawn {request.count} {request.kind}", [actor]
        )
        self.save_snapshot()
        return str(actor.id)

    def perform_action(self, request: ActionRequest) -> None:
        """Queue the requested action. While paused, also advance the frame that processes it."""
        self._check_present()
        actor, other = find_actor(self.world, request.actor), find_actor(self.world, request.other)
        if actor is None:
            raise GoneError(f"The actor {request.actor} is gone. Select another.")
        actors_by_name = {
            self.get_label(participant): participant
            for participant in (actor, other)
            if participant is not None
        }
        fields = request.action | {"actor": self.get_label(actor)}
        if other is not None:
            fields |= {
                role: self.get_label(other)
                for action_kind, role in _OTHER_ACTOR_KEYS.items()
                if action_kind in fields
            }
        action = ScenarioAction.model_validate(fields)
        arguments = (getattr(action, role) for role in (*_OTHER_ACTOR_KEYS.values(), "aim"))
        actor_names = [name for name in arguments if isinstance(name, str)]
        if any(name not in actors_by_name for name in actor_names):
            raise ValueError("Choose a target first.")
        self.update_tracing()
        execute_action(action, actors_by_name)
        # A scenario has no name for an actor that another one summoned.
        if all(name in self._spawns for name in (action.actor, *actor_names)):
            self._manual_actions[self._scenario_run.frame].append(action)
        else:
            self._summon_actions.append(format_action(action))
        self.combat_log.add_entry(
            self.world, "manual", format_action(action), actors_by_name.values()
        )
        if not self.is_playing:
            self.advance_frame()

    def build_view(self, request: ViewRequest) -> dict[str, Any]:
        run = self._scenario_run
        failures = defaultdict(list)
        for failure in run.failures:
            failures[round(failure.time / self.dt)].append(str(failure).partition(", ")[2])
        moments = [
            {
                "frame": (frame := round(moment.at / self.dt)),
                "at": moment.at,
                "do": [format_action(action) for action in moment.do],
                "checks": list(moment.expect),
                "failures": failures.pop(frame, []),
            }
            for moment in run.scenario.timeline
        ]
        scenario = {"name": run.scenario.name, "played": run.frame, "done": run.done}
        return super().build_view(request) | {
            "scenario": None if run.scenario is EMPTY_SCENARIO else scenario | {"moments": moments},
            "summon_action_count": len(self._summon_actions),
        }

    def export_scenario(self, name: str, omits_summons: bool) -> tuple[dict[str, Any], bool]:
        """Return the session as a passing scenario, and whether its final state equals this one.

        A scenario spawns all actors at its start, so the expectations come from a replay.
        """
        if not self._spawns:
            raise ValueError("There is nothing to save yet. Spawn an actor and try something.")
        if self._summon_actions and not omits_summons:
            raise ValueError(
                f"A scenario cannot name a summoned actor, as in '{self._summon_actions[0]}'. "
                "Nothing was saved. Choose to leave such actions out."
            )
        base = self._scenario_run.scenario
        last_frame = max(self._scenario_run.frame - 1, *self._manual_actions, 0)
        actions: dict[int, list[ScenarioAction]] = defaultdict(list)
        for frame, manual_actions in self._manual_actions.items():
            actions[frame] += manual_actions
        for moment in base.timeline:
            if (frame := round(moment.at / self.dt)) <= last_frame:
                actions[frame] += moment.do
        moments: dict[int, dict[str, Any]] = {
            frame: {
                "at": round(frame * self.dt, 9),
                "do": [*map(_dump_non_defaults, actions[frame])],
            }
            for frame in sorted({*actions, last_frame})
        }
        spawns = {key: _dump_non_defaults(spawn) for key, spawn in self._spawns.items()}
        scenario_data = _dump_non_defaults(base) | {
            "name": name,
            "spawn": spawns,
            "timeline": [*moments.values()],
        }

        replay = _start_scenario(self.world.catalog, Scenario.model_validate(scenario_data))
        initial_values = {key: actor.attributes for key, actor in replay.actors.items()}
        while not replay.done:
            replay.step()
            if (current_moment := moments.get(replay.frame - 1)) is not None:
                involved = {
                    value
                    for do in current_moment["do"]
                    for value in do.values()
                    if isinstance(value, str)
                }
                keys = [key for key in replay.actors if replay.done or key in involved]
                expectations = {
                    key: _capture_expectations(replay.actors[key], initial_values[key])
                    for key in keys
                }
                current_moment["expect"] = {
                    key: expected for key, expected in expectations.items() if expected
                }
        if replay.failures:
            raise ValueError(f"The session cannot be replayed: {replay.failures[0]}")
        scenario_data["timeline"] = [
            {key: value for key, value in moment.items() if value or key == "at"}
            for moment in moments.values()
        ]
        return scenario_data, all(
            _have_equal_attributes(actor, self._scenario_run.actors[key])
            for key, actor in replay.actors.items()
        )


def _have_equal_attributes(first: Actor, other: Actor) -> bool:
    with suppress(GoneError):
        return values_match([*first.attributes.values()], [*other.attributes.values()])
    return first.alive == other.alive

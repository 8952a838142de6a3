"""Validates the names and times in scenarios, and registers the names that they introduce."""

from collections.abc import Collection

from prowess.assets import Expectation, MontageControl, Scenario, ScenarioAction
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.attributes import check_derived_write
from prowess.bake.context import BakeContext
from prowess.bake.deliveries import check_has_stacking
from prowess.bake.keywords import MONTAGE_EVENT_TYPES
from prowess.bake.magnitudes import MIN_POSITIVE_SECONDS
from prowess.bake.terrain import check_obstacles
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.time_units import convert_to_flicks

MAX_FRAMES = 10_000_000

_ASSET_KINDS_BY_ACTION = {
    **dict.fromkeys(("apply", "remove"), "effects"),
    **dict.fromkeys(("activate", "commit", "end", "cancel", "grant", "revoke"), "abilities"),
}
_ASSET_KINDS_BY_EXPECTATION = {
    **dict.fromkeys(("attributes", "base", "absorb"), "attributes"),
    **dict.fromkeys(("stacks", "remaining", "refused"), "effects"),
    **dict.fromkeys(("cooldown", "running", "granted", "activations"), "abilities"),
}


def bake_scenarios(context: BakeContext) -> list[Scenario]:
    """Return the valid scenarios."""
    sections = {
        name: None
        for sections_by_name in context.section_indices.values()
        for name in sections_by_name
    }
    valid_scenarios = []
    names: set[str] = set()
    for index, scenario in enumerate(context.project.scenarios):
        path = ("scenarios", index)
        if scenario.name in names:
            cause = f"another scenario is also named {quote_value(scenario.name)}"
            context.log.add_note("same-scenario-name", (*path, "name"), cause, "Rename one.")
        names.add(scenario.name)
        if _ScenarioChecker(context, scenario, sections).check_scenario(path):
            valid_scenarios.append(scenario)
    return valid_scenarios


class _ScenarioChecker:
    def __init__(self, context: BakeContext, scenario: Scenario, sections: Collection[str]) -> None:
        self._context = context
        self._scenario = scenario
        self._sections = sections
        self._is_valid = True

    def check_scenario(self, path: KeyPath) -> bool:
        for name, spawn in self._scenario.spawn.items():
            self._check_asset_name("actors", spawn.actor, (*path, "spawn", name, "actor"))
            for attribute in spawn.attributes:
                entry_path = (*path, "spawn", name, "attributes", attribute)
                self._check_asset_name("attributes", attribute, entry_path)
        self._is_valid &= check_obstacles(
            self._context, self._scenario.obstacles, (*path, "obstacles")
        )
        if self._scenario.dt < MIN_POSITIVE_SECONDS:
            cause = f"{self._scenario.dt:g} s is below the minimum of {MIN_POSITIVE_SECONDS:g} s"
            self._report_error("bad-value", (*path, "dt"), cause, "Increase it.")
            return False
        for index, moment in enumerate(self._scenario.timeline):
            entry_path = (*path, "timeline", index)
            self._check_frame_time(moment.at, (*entry_path, "at"))
            for action_index, action in enumerate(moment.do):
                self._check_action(action, (*entry_path, "do", action_index))
            for name, expectation in moment.expect.items():
                self._check_actor_name(name, (*entry_path, "expect", name))
                self._check_expectation(expectation, (*entry_path, "expect", name))
        return self._is_valid

    def _report_error(self, code: str, path: KeyPath, cause: str, hint: str) -> None:
        self._context.log.add_error(code, path, cause, hint)
        self._is_valid = False

    def _check_asset_name(self, kind: str, name: str, path: KeyPath) -> None:
        self._is_valid &= self._context.resolve_asset(kind, name, path) != NONE

    def _check_known_name(
        self, noun: str, name: str | None, known_names: Collection[str], path: KeyPath
    ) -> None:
        if name is not None and name not in known_names:
            self._context.log.report_unknown_name(noun, name, known_names, path)
            self._is_valid = False

    def _check_actor_name(self, name: str | None, path: KeyPath) -> None:
        self._check_known_name("actor of this scenario's `spawn`", name, self._scenario.spawn, path)

    def _check_frame_time(self, time: float, path: KeyPath) -> None:
        dt = self._scenario.dt
        frame = round(time / dt)
        if frame > MAX_FRAMES:
            cause = f"{time:g} s exceeds the limit of {MAX_FRAMES:,} frames"
            self._report_error("too-big", path, cause, "Increase `dt`.")
        elif convert_to_flicks(time) not in (
            frame * convert_to_flicks(dt),
            convert_to_flicks(frame * dt),
        ):
            cause = f"{time:.10g} is not a multiple of `dt`, which is {dt:.10g}"
            self._report_error("bad-time", path, cause, f"Use {frame * dt:.10g}, or change `dt`.")

    def _check_action(self, action: ScenarioAction, path: KeyPath) -> None:
        context, kind = self._context, action.kind
        value, entry_path = getattr(action, kind), (*path, kind)
        for key in ("actor", "source", "target", "instigator", "aim"):
            if isinstance(name := getattr(action, key), str):
                self._check_actor_name(name, (*path, key))
        for name in action.values:
            context.intern_caller_value(name)
        if action.stacks is not None and kind == "apply":
            self._is_valid &= check_has_stacking(context, value, (*path, "stacks"))
        elif action.stacks is not None and (action.stacks < 1 or action.stacks % 1):
            cause = f"the value is {action.stacks:g}; expected a whole number of at least 1"
            self._report_error("bad-value", (*path, "stacks"), cause, "Correct it.")
        if kind in _ASSET_KINDS_BY_ACTION:
            self._check_asset_name(_ASSET_KINDS_BY_ACTION[kind], value, entry_path)
        elif kind in ("add_tag", "remove_tag", "send", "remove_tagged"):
            for name in [value] if isinstance(value, str) else value:
                context.tags.intern_tag(name, entry_path)
            if kind == "add_tag":
                context.tags.granted.add(value)
        elif kind == "set_base":
            for name in value:
                self._check_asset_name("attributes", name, (*entry_path, name))
                if name in context.asset_indices["attributes"]:
                    check_derived_write(
                        context, context.asset_indices["attributes"][name], (*entry_path, name)
                    )
        elif kind in ("press", "release"):
            self._is_valid &= context.intern_button(value, entry_path) != NONE
        elif kind == "montage":
            self._check_montage_control(value, entry_path)
        elif kind == "move" and (spawn := self._scenario.spawn.get(action.actor)):
            actor_kind = context.project.actors.get(spawn.actor)
            if actor_kind and actor_kind.movement is None and actor_kind.move is None:
                cause = f"{quote_value(spawn.actor)} has no `movement`"
                self._report_error("useless-key", entry_path, cause, "Add it, or use `move_to`.")
        elif kind == "advance" and self._scenario.clock != "per_actor":
            hint = "Add `clock: per_actor` to the scenario."
            self._report_error(
                "useless-key", entry_path, "this key has no effect with a shared clock", hint
            )

    def _check_montage_control(self, control: MontageControl, path: KeyPath) -> None:
        self._check_known_name("slot", control.slot, self._context.slots, (*path, "slot"))
        self._check_known_name("section", control.jump, self._sections, (*path, "jump"))
        if control.link is not None:
            self._check_known_name("section", control.link.section, self._sections, (*path, "link"))
            if control.link.next != "end":
                self._check_known_name(
                    "section", control.link.next, self._sections, (*path, "link")
                )

    def _check_expectation(self, expectation: Expectation, path: KeyPath) -> None:
        def get_names(key: str) -> list[str]:
            items = getattr(expectation, key) or ()
            return [item if isinstance(item, str) else next(iter(item)) for item in items]

        for key, kind in _ASSET_KINDS_BY_EXPECTATION.items():
            for name in get_names(key):
                self._check_asset_name(kind, name, (*path, key, name))
        for key in ("has", "lacks", "events", "cues"):
            for name in get_names(key):
                self._context.tags.intern_tag(name, (*path, key))
        for name in get_names("montage_events"):
            self._check_known_name(
                "montage event", name, MONTAGE_EVENT_TYPES, (*path, "montage_events")
            )
        if (montage := expectation.montage) is not None:
            entry_path = (*path, "montage")
            self._check_known_name("slot", montage.slot, self._context.slots, (*entry_path, "slot"))
            self._check_known_name(
                "section", montage.section, self._sections, (*entry_path, "section")
            )
            if montage.name is not None:
                self._check_asset_name("montages", montage.name, (*entry_path, "name"))

"""Execute a scenario's actions through the public API."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from prowess.assets import MontageControl, ScenarioAction

if TYPE_CHECKING:
    from prowess import Actor

_IMMEDIATE_ACTIONS = ("press", "release", "move_to", "despawn", "montage", "aim", "advance", "move")
_ABILITY_REQUESTS = ("activate", "commit", "end", "cancel", "grant", "revoke")
_ACTOR_OPTIONS = ("source", "target", "instigator")


def get_action_stage(action: ScenarioAction) -> str | None:
    """Return the stage that processes `action`, or None if it executes immediately."""
    if action.kind in _IMMEDIATE_ACTIONS:
        return None
    return "abilities" if action.kind in _ABILITY_REQUESTS else "effects"


def execute_action(action: ScenarioAction, actors: Mapping[str, Actor]) -> None:
    actor, action_kind = actors[action.actor], action.kind
    argument = getattr(action, action_kind)
    if action_kind == "despawn":
        actor.despawn()
    elif action_kind == "montage":
        _control_montage(actor, argument)
    elif action_kind == "aim":
        actor.aim = actors[argument] if isinstance(argument, str) else argument
    elif action_kind == "move":
        actor.move = argument
    elif action_kind == "set_base":
        catalog = actor.world.catalog
        for attribute, value in argument.items():
            # The bake has already warned that `set_base` is ignored for a derived attribute.
            if not catalog.tables["attributes"]["derived"][catalog.attributes.id(attribute)]:
                actor.set_base(attribute, value)
    elif action_kind == "grant" and action.level is not None:
        actor.grant(argument, level=max(action.level, 1))
    else:
        # The other actions, and their options, have the same names in the API.
        getattr(actor, action_kind)(argument, **_get_action_options(action, actors))


def _get_action_options(action: ScenarioAction, actors: Mapping[str, Actor]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for key, action_kinds in ScenarioAction.KINDS_BY_DEPENDENT_KEY.items():
        value = getattr(action, key)
        if action.kind in action_kinds and value not in (None, {}):
            options[key] = actors[value] if key in _ACTOR_OPTIONS else value
    if "stacks" in options and action.kind != "apply":
        options["stacks"] = int(options["stacks"])
    return options


def _control_montage(actor: Actor, control: MontageControl) -> None:
    montage = actor.montage(control.slot)
    if control.jump is not None:
        montage.jump(control.jump)
    elif control.link is not None:
        montage.link(control.link.section, control.link.next)
    elif control.position is not None:
        montage.set_position(control.position)
    elif control.rate is not None:
        montage.set_rate(control.rate)
    elif control.paused is not None:
        montage.set_paused(control.paused)
    else:
        montage.stop()

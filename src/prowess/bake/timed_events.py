"""Expands the timed events of encounters into effects, whose timers then run the actions."""

from typing import Any

from pydantic import ValidationError

from prowess.assets import Project
from prowess.assets.diagnostics import ProblemLog
from prowess.assets.loading.source_tree import (
    KeyPath,
    MappingNode,
    NodeBudget,
    SequenceNode,
    copy_tree,
)
from prowess.assets.loading.validation import validate_project
from prowess.bake.baked_encounter import EVENT_INFIX, get_event_effect_name

FIRST_FRAME_SECONDS = 1e-6


def _create_node(position: int, **entries: Any) -> MappingNode:
    node = MappingNode()
    for key, value in entries.items():
        node.set_entry(key, value, position)
    return node


def _create_effect_nodes(name: str, event: MappingNode, position: int) -> dict[str, MappingNode]:
    """Return the effect `name`, which waits for `at`, and for `every` the one that it starts."""
    actions = copy_tree(event["do"], NodeBudget())
    if not isinstance(actions, SequenceNode):
        action, actions = actions, SequenceNode()
        actions.append_item(action, event.positions["do"])
    start, period = event.get("at"), event.get("every")
    effects: dict[str, MappingNode] = {}
    periodic_name = f"{name}.every"
    if period is not None:
        repeated = copy_tree(actions, NodeBudget())
        periodic = _create_node(position, duration="infinite", period=period, on_execute=repeated)
        if start is None:
            return {name: periodic}
        effects[periodic_name] = periodic
    # The actions of time 0 wait for the first frame, in which all fighters exist.
    timer = _create_node(position, duration=start or FIRST_FRAME_SECONDS, on_expire=actions)
    if period is None:
        return {name: timer}
    if start:
        actions.append_item(_create_node(position, apply=periodic_name), position)
        return effects | {name: timer}
    effects[f"{name}.first"] = timer
    starts = SequenceNode()
    for effect_name in effects:
        starts.append_item(_create_node(position, apply=effect_name), position)
    return effects | {name: _create_node(position, on_execute=starts)}


def is_event_effect(project: Project, path: KeyPath) -> bool:
    """Return True if `path` is within an effect that was generated for a timed event."""
    encounter, separator, _ = str(path[1]).rpartition(EVENT_INFIX)
    return path[0] == "effects" and bool(separator) and encounter in project.encounters


def expand_timed_events(project: Project, log: ProblemLog) -> Project:
    """Add the events' effects to the source tree, at the events' lines, and to `project`."""
    root = log.source.root
    names = [name for name, encounter in project.encounters.items() if encounter.events]
    effects: dict[str, Any] = {}
    for name in names:
        encounter = root["encounters"][name]
        for index, event in enumerate(encounter["events"]):
            position = encounter["events"].positions[index]
            if "effects" not in root:
                root.set_entry("effects", MappingNode(), position)
            nodes = _create_effect_nodes(get_event_effect_name(name, index), event, position)
            for effect_name, node in nodes.items():
                root["effects"].set_entry(effect_name, node, position)
            effects.update(nodes)
    if not effects:
        return project
    try:
        effects = Project.model_validate({"effects": effects}).effects
    except ValidationError:
        return validate_project(log)
    return project.model_copy(update={"effects": project.effects | effects})

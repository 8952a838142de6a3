"""Spawns or clones one actor in one kernel call, which is atomic without deferring signals.

Each function returns None, with no change, for whatever needs the batch path or its error messages.
"""

from array import array
from typing import Any

import numpy as np

from prowess.arguments import MAX_COORDINATE, check_number
from prowess.kernel.layout.commands import Command, SpawnField
from prowess.kernel.layout.enums import NONE
from prowess.world.handles.actor import Actor
from prowess.world.handles.body_fields import check_scalar_field
from prowess.world.handles.spawning import BODY_FIELDS, resolve_grants_and_tags
from prowess.world.handles.world_protocol import WorldProtocol

_SPAWN_ACTOR = int(Command.SPAWN_ACTOR)
_X, _Y, _Z, _TAG, _GRANT, _GRANT_LEVEL, _FIRST_ATTRIBUTE = (
    float(SpawnField[name])
    for name in ("X", "Y", "Z", "TAG", "GRANT", "GRANT_LEVEL", "FIRST_ATTRIBUTE")
)
_SCALAR_FIELDS = {name: float(SpawnField[name.upper()]) for name in BODY_FIELDS[1:]}
_AXES_BY_LENGTH = {2: (_X, _Z), 3: (_X, _Y, _Z)}
_REITERABLE_TYPES = frozenset({tuple, list, dict, str})  # the batch path may read them again
_ARGUMENT_ERRORS = (KeyError, TypeError, ValueError)


def _encode_body(position: Any, body: dict[str, Any]) -> list[float]:
    """Return (SpawnField, value) pairs. Raise unless all values are valid scalars."""
    pairs: list[float] = []
    if position is not None:
        position = position.tolist() if type(position) is np.ndarray else position
        if type(position) is not tuple and type(position) is not list:
            raise TypeError
        for index, axis in enumerate(_AXES_BY_LENGTH[len(position)]):
            pairs += (
                axis,
                check_number(position[index], "position", -MAX_COORDINATE, MAX_COORDINATE),
            )
    for name, value in body.items():
        pairs += _SCALAR_FIELDS[name], check_scalar_field(name, value)
    return pairs


def _run_spawn_command(
    world: WorldProtocol, kind_index: int, template_handle: int, pairs: list[float]
) -> Actor | None:
    if world._recording:  # a replay stores the commands of the batch path
        return None
    engine, fields = world._engine, array("d", pairs) if pairs else None
    address = fields.buffer_info()[0] if fields else 0
    try:
        handle = engine.call_kernel(
            _SPAWN_ACTOR, 0, kind_index, template_handle, 0, 0.0, len(pairs) >> 1, address
        )
        if handle < 0:
            handle = engine.finish_spawn(handle)
    except BaseException:
        try:
            engine.finish_interrupted_request()
        finally:  # a second pending signal raises on entry to the first call
            engine.finish_interrupted_request()
        raise
    return world._actor_type(world, handle) if handle else None


def try_spawn_actor(
    world: WorldProtocol,
    kind: str | None,
    position: Any,
    attributes: Any,
    abilities: Any,
    tags: Any,
    body: dict[str, Any],
) -> Actor | None:
    catalog = world.catalog
    if type(abilities) not in _REITERABLE_TYPES or type(tags) not in _REITERABLE_TYPES:
        return None
    if attributes is not None and type(attributes) is not dict:
        return None
    try:
        kind_index = NONE if kind is None else catalog.kinds.ids[kind]
        pairs = _encode_body(position, body) if body or position is not None else []
        if attributes:
            for name, value in attributes.items():
                pairs += _FIRST_ATTRIBUTE + catalog.attributes.ids[name], check_number(value, name)
        if abilities != () or tags != ():
            grants, tag_indices = resolve_grants_and_tags(world, abilities, tags)
            for ability_index, level in grants:
                pairs += _GRANT, ability_index, _GRANT_LEVEL, level
            for tag_index in tag_indices:
                pairs += _TAG, tag_index
    except _ARGUMENT_ERRORS:
        return None
    return _run_spawn_command(world, kind_index, 0, pairs)


def try_clone_actor(
    world: WorldProtocol, template: Actor, position: Any, body: dict[str, Any]
) -> Actor | None:
    if not isinstance(template, Actor) or not (handle := template._get_handle(world._engine)):
        return None
    try:
        pairs = _encode_body(position, body)
    except _ARGUMENT_ERRORS:
        return None
    return _run_spawn_command(world, NONE, handle, pairs)

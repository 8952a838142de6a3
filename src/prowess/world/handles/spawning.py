"""Spawning, cloning and selecting actors. Arguments are validated before any state changes."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from prowess.arguments import check_integer, check_integers, check_level, check_numbers
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tasks import InitPhase, TaskType
from prowess.world.errors import LimitError
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors, DirectActors
from prowess.world.handles.body_fields import check_body_field, write_body_field
from prowess.world.handles.world_protocol import WorldProtocol
from prowess.world.runtime.interrupts import run_atomically

AbilityGrants = Mapping[str, int] | Iterable[str]
BODY_FIELDS = ("position", "yaw", "team", "radius", "zone", "root_motion_scale")


def _check_body_fields(count: int, body: dict[str, Any]) -> dict[str, Any]:
    for name in body:
        if name not in BODY_FIELDS:
            raise TypeError(f"Unknown body field {name!r}. Expected: {', '.join(BODY_FIELDS)}.")
    return {
        name: check_body_field(name, value, count)
        for name, value in body.items()
        if value is not None
    }


def _get_slot_index(actors: Actors) -> Any:
    """Return an index for the slots: for one actor a slice, which NumPy writes much faster."""
    if len(actors) != 1:
        return actors.ids & SLOT_MASK
    slot = int(actors.ids[0]) & SLOT_MASK
    return slice(slot, slot + 1)


def create_actors(
    world: WorldProtocol[Actor, Actors],
    kind_index: int,
    template_handle: int,
    count: int,
    body: dict[str, Any],
) -> Actors:
    engine = world._engine
    if engine.clock.alive_count + count > engine.config.max_actors:
        raise LimitError(
            f"Cannot add {count:,} actors to {engine.clock.alive_count:,}: max_actors is "
            f"{engine.config.max_actors:,}. Despawn actors, or raise max_actors."
        )
    actors = world._create_actors_handle(engine.create_actors(kind_index, template_handle, count))
    if body:
        slots = _get_slot_index(actors)
        for name, value in body.items():
            write_body_field(engine, slots, name, value)
    return actors


def resolve_grants_and_tags(
    world: WorldProtocol, abilities: AbilityGrants, tags: Iterable[str]
) -> tuple[list[tuple[int, int]], list[int]]:
    catalog = world.catalog
    abilities = [abilities] if isinstance(abilities, str) else abilities
    if type(abilities) not in (tuple, list) and isinstance(abilities, Mapping):
        grants = [(catalog.abilities.id(name), check_level(abilities[name])) for name in abilities]
    else:
        grants = [(catalog.abilities.id(name), 1) for name in dict.fromkeys(abilities)]
    return grants, [catalog.tags.id(tag) for tag in ([tags] if isinstance(tags, str) else tags)]


@run_atomically
def spawn_actors(
    world: WorldProtocol[Actor, Actors],
    kind: str | None,
    count: int,
    attributes: Mapping[str, Any] | None,
    abilities: AbilityGrants,
    tags: Iterable[str],
    enabled: bool,
    body: dict[str, Any],
) -> Actors:
    engine, catalog = world._engine, world.catalog
    count = check_integer(count, "count")
    kind_index = NONE if kind is None else catalog.kinds.id(kind)
    body = _check_body_fields(count, body)
    if attributes is not None and not isinstance(attributes, Mapping):
        raise TypeError(
            f"attributes must be a mapping of names to numbers, not {attributes!r:.60}."
        )
    base_values = {
        catalog.attributes.id(name): check_numbers(value, count, name)
        for name, value in (attributes or {}).items()
    }
    grants, tag_indices = resolve_grants_and_tags(world, abilities, tags)

    with engine.guard_spawn():
        actors = create_actors(world, kind_index, 0, count, body)
        for attribute, value in base_values.items():
            column = engine.shared["values"].rows["base"][attribute :: len(catalog.attributes)]
            column[_get_slot_index(actors)] = value
        direct: Any = actors[0].now if count == 1 else DirectActors(world, actors.ids)
        has_two_phases = engine.config.is_scripted and count > 1
        for phase in (InitPhase.START, InitPhase.FINISH) if has_two_phases else (None,):
            direct._submit_request(TaskType.INITIALIZE, 0, amount=phase)
        for ability, level in grants:
            direct._submit_request(TaskType.GRANT, ability, None, level)
        for tag in tag_indices:
            direct._submit_request(TaskType.ADD_TAG, tag)
        if not enabled:
            engine.run_actor_operation_batch(ActorOperation.SET_ENABLED, actors.ids)
    return actors


@run_atomically
def clone_actors(
    world: WorldProtocol[Actor, Actors], template: Actor, count: int, body: dict[str, Any]
) -> Actors:
    if not isinstance(template, Actor):
        raise TypeError(f"The template must be an Actor, not {template!r:.60}.")
    handle = template._get_handle(world._engine)
    template._get_live_slot()
    if world._engine.storage.partitions[0]["tasks"].header.count:
        raise RuntimeError("An actor cannot be cloned while a request is being processed.")
    count = check_integer(count, "count")
    with world._engine.guard_spawn():
        return create_actors(world, NONE, handle, count, _check_body_fields(count, body))


def select_actors(world: WorldProtocol[Actor, Actors], actors: Iterable[Actor] | Any) -> Actors:
    engine = world._engine
    if isinstance(actors, Actors):
        actors._check_handles(engine)
        return actors
    if not isinstance(actors, Iterable) or isinstance(actors, str):
        raise TypeError(f"Expected Actors, a list of Actor or an array of ids, not {actors!r:.60}.")
    items = actors if isinstance(actors, np.ndarray) else list(actors)
    if len(items) and all(isinstance(actor, Actor) for actor in items[:1]):
        handles = [Actor._get_other_handle(items[0], actor) for actor in items]
        items[0]._get_handle(engine)
        return world._create_actors_handle(np.array(handles, np.int64))
    ids = check_integers(items, len(items), "Ids", 0, 2**63 - 1).copy()
    slot_count = engine.shared["handles"].header.count
    id_limit = (engine.clock.spawn_count + 1) * (SLOT_MASK + 1)
    is_unknown = (ids & SLOT_MASK >= slot_count) | (ids > id_limit)
    if is_unknown.any():
        raise ValueError(f"{ids[is_unknown][:5].tolist()} are not ids that this world has issued.")
    return world._create_actors_handle(ids)

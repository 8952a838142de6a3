"""Gathers the replicated fields of many actors and projectiles from the server's world."""

from math import tau
from typing import NamedTuple

import numpy as np

from prowess.kernel.layout import state as layout
from prowess.kernel.layout.enums import NEVER
from prowess.kernel.layout.state import SLOT_MASK, ActorFlag
from prowess.world.replication.schema import (
    FLICKS_PER_MILLISECOND,
    PROJECTILE_KEY,
    YAW_STEPS,
    Access,
    Column,
    EntitySchema,
    encode_floats,
    get_numbers,
    quantize_positions,
)
from prowess.world.state.columns import gather_rows
from prowess.world.state.export import gather_spans
from prowess.world.state.schema import ACTIVATION_STATE, Array
from prowess.world.world import World


class Positions(NamedTuple):
    """Every living actor and then every projectile."""

    keys: Array
    ids: Array
    """An actor's id, or a projectile's sender's."""
    rows: Array
    """An actor's slot, or a projectile's row."""
    x: Array
    z: Array
    zones: Array
    teams: Array


class ItemList(NamedTuple):
    owners: Array
    items: Array
    access: Array


class Entities(NamedTuple):
    motions: Array
    """The quantised x, z and yaw, with one column for each entity."""
    fields: Array
    """One row for each column of the schema, and one column for each entity."""
    lists: list[ItemList]
    truncated_effects: list[int]
    """The effects of which an actor has more instances than its list holds."""


def read_positions(world: World) -> Positions:
    shared = world._engine.shared
    world._engine.check_not_busy()
    handles, projectiles = shared["handles"].used_rows, shared["projectiles"].used_rows
    slots, bodies = np.flatnonzero(handles > 0), shared["bodies"].rows
    x, z, zones, teams = (
        np.append(bodies[field][slots], projectiles[field]) for field in ("x", "z", "zone", "team")
    )
    return Positions(
        np.append(get_numbers(handles[slots]), PROJECTILE_KEY + projectiles["id"] % PROJECTILE_KEY),
        np.append(handles[slots], projectiles["sender"]),
        np.append(slots, np.arange(len(projectiles))),
        x, z, zones, teams,
    )  # fmt: skip


def _convert_to_milliseconds(flicks: Array) -> Array:
    """NEVER becomes -1."""
    return np.where(flicks >= NEVER, -1, np.maximum(flicks, 0) // FLICKS_PER_MILLISECOND)


def _create_list(owners: Array, columns: list[Array], access: Array | None = None) -> ItemList:
    access = np.zeros(len(owners), np.int8) if access is None else access
    return ItemList(owners, np.array(columns, np.int64).T, access)


def _keep_newest_instances(
    rows: Array, owners: Array, max_count: int
) -> tuple[Array, Array, Array]:
    """Keep `max_count` rows for each owner and effect. Also return the effects that had more."""
    groups = owners << 32 | rows["effect"]
    order = np.argsort(groups, kind="stable")
    groups = groups[order]
    dropped = order[:-max_count][groups[:-max_count] == groups[max_count:]]
    return np.delete(rows, dropped), np.delete(owners, dropped), np.unique(rows["effect"][dropped])


def _create_effect_list(rows: Array, owners: Array, schema: EntitySchema) -> ItemList:
    times = [_convert_to_milliseconds(rows[key]) for key in ("start_time", "end_time")]
    columns = [rows["effect"], rows["id"], get_numbers(rows["source"]), rows["level"]]
    columns += [rows["stacks"] * 4 + ACTIVATION_STATE.from_kernel[rows["activation_state"]]]
    columns += [*times, _convert_to_milliseconds(rows["duration"])]
    return _create_list(owners, columns, schema.effect_access[rows["effect"]])


def _gather_activities(heap: Array, headers: Array) -> tuple[ItemList, ItemList]:
    """Return the running abilities and the montage playbacks."""
    active_indices = np.flatnonzero(headers["activity"])
    activities = gather_rows(heap, layout.Activity, headers["activity"][active_indices])
    rows, owners = gather_spans(heap, layout.AbilityInstance, activities["ability_instances"])
    columns = [rows["ability"], rows["id"], rows["level"]]
    columns += [_convert_to_milliseconds(rows["start_time"])]
    columns += [rows["committed"] * 2 + rows["tags_applied"]]
    runs = _create_list(active_indices[owners], columns)
    rows, owners = gather_spans(heap, layout.Playback, activities["playbacks"])
    columns = [rows["montage"], rows["section"], rows["ability"]]
    columns += [_convert_to_milliseconds(rows["position"])]
    columns += [_convert_to_milliseconds(rows["played_at"] - rows["start_time"])]
    columns += [encode_floats(rows["rate"]), rows["paused"], rows["blending"]]
    return runs, _create_list(active_indices[owners], columns)


def _gather_tag_counts(heap: Array, headers: Array, schema: EntitySchema) -> ItemList:
    """Return the tags that an actor has more than once, with their counts."""
    rows, owners = gather_spans(heap, layout.TagCount, headers["tag_counts"])
    indices = np.flatnonzero(rows["count"] > 1)
    tags = rows["tag"][indices]
    return _create_list(owners[indices], [tags, rows["count"][indices]], schema.tag_access[tags])


def _gather_lists(
    heap: Array, headers: Array, schema: EntitySchema, max_instances: int
) -> tuple[list[ItemList], list[int]]:
    rows, owners = gather_spans(heap, layout.EffectInstance, headers["effects"])
    truncated_effects = owners[:0]
    if len(owners) > max_instances and headers["effects"]["count"].max() > max_instances:
        rows, owners, truncated_effects = _keep_newest_instances(rows, owners, max_instances)
    lists = [_create_effect_list(rows, owners, schema), *_gather_activities(heap, headers)]
    return [*lists, _gather_tag_counts(heap, headers, schema)], truncated_effects.tolist()


def _quantize_yaws(yaws: Array) -> Array:
    return np.rint(yaws.clip(-1e9, 1e9) * (YAW_STEPS / tau)).astype(np.int64) & YAW_STEPS - 1


def _fill_attributes_and_tags(
    fields: Array, world: World, schema: EntitySchema, slots: Array
) -> None:
    storage = world._engine.storage
    values = storage.get_rows_by_slot("values").view(float).take(slots, axis=0)
    codes = encode_floats(values)
    bases, currents = codes[:, 0::2], codes[:, 1::2]
    defaults = schema.default_codes.take(fields[Column.KIND], axis=0)
    fields[schema.current_columns] = (currents ^ defaults).T
    fields[schema.base_columns] = (bases ^ currents).T
    tag_words = storage.get_rows_by_slot("tag_bits").take(slots, axis=0).view(np.int32).T
    for access in Access:
        start = schema.first_tag_column + access * schema.tag_word_count
        fields[start : start + schema.tag_word_count] = (
            tag_words[: schema.tag_word_count] & schema.tag_masks[access][:, None]
        )


def _fill_actors(fields: Array, motions: Array, world: World, slots: Array, headers: Array) -> None:
    shared = world._engine.shared
    bodies = gather_rows(shared["bodies"].bytes, layout.Body, slots)
    motions[0], motions[1] = quantize_positions(bodies["x"]), quantize_positions(bodies["z"])
    motions[2] = _quantize_yaws(bodies["yaw"])
    fields[Column.KIND], fields[Column.Y] = bodies["kind"] + 1, quantize_positions(bodies["y"])
    fields[Column.TEAM], fields[Column.ZONE] = bodies["team"], bodies["zone"]
    fields[Column.RADIUS] = quantize_positions(bodies["radius"])
    fields[Column.DISABLED] = shared["actor_flags"].rows[slots] & int(ActorFlag.DISABLED) != 0
    indices = np.flatnonzero(headers["controls"])
    controls = gather_rows(shared["heap"].bytes, layout.Controls, headers["controls"][indices])
    fields[Column.OWNER, indices] = get_numbers(controls["owner"])
    fields[Column.AIMS_AT_POINT, indices] = has_point = controls["aims_at_point"]
    fields[Column.AIM_X, indices] = quantize_positions(controls["aim_x"]) * has_point
    fields[Column.AIM_Z, indices] = quantize_positions(controls["aim_z"]) * has_point


def _fill_projectiles(fields: Array, motions: Array, rows: Array) -> None:
    motions[0], motions[1] = quantize_positions(rows["x"]), quantize_positions(rows["z"])
    motions[2] = _quantize_yaws(np.arctan2(rows["heading_x"], rows["heading_z"]))
    fields[Column.KIND], fields[Column.ABILITY] = rows["delivery"], rows["ability"]
    fields[Column.TEAM], fields[Column.ZONE] = rows["team"], rows["zone"]
    fields[Column.OWNER] = get_numbers(rows["source"])
    fields[Column.Y] = quantize_positions(rows["y"])
    fields[Column.RADIUS] = quantize_positions(rows["radius"])
    fields[Column.SPEED] = quantize_positions(rows["speed"])
    fields[Column.RANGE] = quantize_positions(rows["remaining_distance"])


def gather_entities(
    world: World,
    schema: EntitySchema,
    keys: Array,
    rows: Array,
    player_ids: dict[int, int],
    max_instances: int,
) -> Entities:
    """Return the entities with the sorted `keys`, whose `rows` are from `read_positions`."""
    shared, actor_count = world._engine.shared, int(keys.searchsorted(PROJECTILE_KEY))
    slots, actors, projectiles = rows[:actor_count], slice(actor_count), slice(actor_count, None)
    motions = np.empty((3, len(keys)), np.int32)
    fields = np.zeros((schema.column_count, len(keys)), np.int32)
    headers = gather_rows(shared["actor_headers"].bytes, layout.ActorHeader, slots)
    _fill_actors(fields[:, actors], motions[:, actors], world, slots, headers)
    _fill_attributes_and_tags(fields[:, actors], world, schema, slots)
    if actor_count < len(keys):
        flying = gather_rows(shared["projectiles"].bytes, layout.Projectile, rows[projectiles])
        _fill_projectiles(fields[:, projectiles], motions[:, projectiles], flying)
    seats, ids = np.array(list(player_ids.items()), np.int64).reshape(-1, 2).T
    indices = keys.searchsorted(get_numbers(ids))
    is_found = np.append(slots, 0)[np.minimum(indices, actor_count)] == ids & SLOT_MASK
    is_found &= shared["handles"].rows[ids & SLOT_MASK] == ids
    fields[Column.SEAT, indices[is_found]] = seats[is_found] + 1
    return Entities(
        motions, fields, *_gather_lists(shared["heap"].bytes, headers, schema, max_instances)
    )

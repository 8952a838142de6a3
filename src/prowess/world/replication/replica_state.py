"""Builds and validates a client's state from replicated entities and its player's own actor."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from prowess.kernel.layout.enums import NEVER, NONE
from prowess.world.replication.schema import (
    FLICKS_PER_MILLISECOND,
    POSITION_STEPS,
    Column,
    EntitySchema,
    decode_floats,
)
from prowess.world.state.schema import MAX_ID, TABLES, Array, Columns, State, count_rows

_ACTOR_TABLES = [table for table, schema in TABLES.items() if schema.parent == "actors"]
# Wide types, so that validation sees a value that the field's own type cannot hold.
_WIDE_DTYPES = {
    table: {
        key: np.dtype({"f8": float, "?": np.uint64}.get(field.dtype, np.int64))
        for key, field in schema.fields.items()
    }
    for table, schema in TABLES.items()
}


class RemoteActors(NamedTuple):
    ids: Array
    """Local ids, sorted by slot."""
    fields: Array
    lists: list[tuple[Array, Array]]
    """For each list, the sorted index in `ids` of each item's owner, and the items."""


def _convert_to_flicks(milliseconds: Array) -> Array:
    flicks = np.minimum(milliseconds, 2**40) * FLICKS_PER_MILLISECOND
    return np.where(milliseconds < 0, NEVER, flicks)


def _build_lists(actors: RemoteActors, now: int, find_ids: Callable[[Array], Array]) -> State:
    (effect_owners, effects), (run_owners, runs), (playback_owners, playbacks) = actors.lists[:3]
    tag_owners, tag_counts = actors.lists[3]
    state: State = {}
    if len(effects):
        effect, id, source, level, stacks = effects.T[:5]
        since, end, duration = _convert_to_flicks(effects.T[5:])
        state["effects"] = {
            "owner": effect_owners, "effect": effect, "id": id, "source": find_ids(source),
            "level": level, "stacks": stacks >> 2, "switch": stacks & 3, "since": since,
            "end": np.maximum(end, now), "duration": np.maximum(duration, 1),
            "next_period": np.full(len(id), NEVER),
        }  # fmt: skip
    if len(runs):
        ability, id, level, since, flags = runs.T
        state["runs"] = {
            "owner": run_owners, "ability": ability, "id": id, "level": level,
            "since": _convert_to_flicks(since), "committed": flags >> 1, "holding": flags & 1,
        }  # fmt: skip
    if len(playbacks):
        montage, section, ability, position, age, rate, paused, blending = playbacks.T
        none = np.full(len(montage), NONE)
        state["playbacks"] = {
            "owner": playback_owners, "montage": montage, "section": section, "ability": ability,
            "position": _convert_to_flicks(position), "jump": none, "jump_section": none,
            "since": now - _convert_to_flicks(age), "played_at": np.full(len(montage), now),
            "rate": decode_floats(rate), "paused": paused, "blending": blending,
        }  # fmt: skip
    if len(tag_counts):
        tags, counts = tag_counts.T
        state["loose_tags"] = {"owner": tag_owners, "tag": tags, "count": counts}
    return state


def build_remote_state(
    actors: RemoteActors, schema: EntitySchema, now: int, find_ids: Callable[[Array], Array]
) -> State:
    """Return the non-empty tables, without the columns that are 0. Positions are written later."""
    fields, count = actors.fields, len(actors.ids)
    kinds = fields[Column.KIND]
    if count == 0:
        return {}
    if not 0 <= kinds.min() <= kinds.max() < len(schema.default_codes):
        raise ValueError("an actor has an unknown kind")
    current_codes = fields[schema.current_columns].T ^ schema.default_codes[kinds]
    state = _build_lists(actors, now, find_ids)
    state["actors"] = {
        "id": actors.ids, "kind": kinds - 1, "radius": fields[Column.RADIUS] / POSITION_STEPS,
        "team": fields[Column.TEAM], "zone": fields[Column.ZONE], "next_id": np.full(count, MAX_ID),
        "disabled": fields[Column.DISABLED],
    }  # fmt: skip
    state["attributes"] = {
        "base": decode_floats((current_codes ^ fields[schema.base_columns].T).ravel()),
        "current": decode_floats(current_codes.ravel()),
    }
    owners = np.flatnonzero(
        fields[Column.OWNER] | fields[Column.AIMS_AT_POINT] | fields[Column.DISABLED]
    )
    if len(owners):
        controls = fields[:, owners]
        state["controls"] = {
            "owner": owners, "maker": find_ids(controls[Column.OWNER].astype(np.int64)),
            "aims_at_point": controls[Column.AIMS_AT_POINT],
            "aim_x": controls[Column.AIM_X] / POSITION_STEPS,
            "aim_z": controls[Column.AIM_Z] / POSITION_STEPS,
            "frozen_at": (controls[Column.DISABLED] != 0) * np.int64(now),
        }  # fmt: skip
    return state


def _complete_columns(table: str, parts: list[Columns]) -> Columns:
    """Concatenate one or two `parts`, with 0 for each column that a part lacks."""
    counts = [count_rows(part) for part in parts]
    zeros, columns = np.zeros(sum(counts), np.int64), {}
    for key, dtype in _WIDE_DTYPES[table].items():
        pieces = [part.get(key) for part in parts]
        if len(pieces) == 1 or pieces[0] is pieces[1] is None:
            columns[key] = (zeros if pieces[0] is None else pieces[0]).astype(dtype)
        else:
            pairs = zip(pieces, counts, strict=True)
            arrays = [zeros[:count] if piece is None else piece for piece, count in pairs]
            columns[key] = np.concatenate(arrays, dtype=dtype, casting="unsafe")
    return columns


def merge_states(owned: State, remote: State, has_owned_actor: bool) -> State:
    """Return both states as one. The owned actor must have the lowest slot.

    Remote actors have no rows in the children of their lists, so only `owner` of a list shifts.
    """
    if has_owned_actor:
        for table in _ACTOR_TABLES:
            if table in owned and np.count_nonzero(owned[table]["owner"]):
                raise ValueError(f"the owned {table} belong to another actor")
            if table in remote:
                remote[table] = remote[table] | {"owner": remote[table]["owner"] + 1}
    return {
        table: _complete_columns(
            table, [state[table] for state in (owned, remote) if table in state]
        )
        for table in owned.keys() | remote.keys()
    }

"""The exact state of a player's own actor, as 64-bit words, for prediction.

The words are a row count for each table, then each table's rows. Actors are named by number.
No random stream is included: one stream would reveal the world's seed.
"""

from collections.abc import Callable

import numpy as np

from prowess.arguments import MAX_COORDINATE
from prowess.kernel.layout.state import SLOT_MASK
from prowess.world.replication.schema import find_sorted, get_numbers
from prowess.world.saves.migration import filter_rows
from prowess.world.saves.validation import is_in_range
from prowess.world.state.export import export_state
from prowess.world.state.schema import TABLES, Array, State, count_rows
from prowess.world.world import World

OWNED_TABLES = {
    table: [key for key in schema.fields if key != "random"]
    for table, schema in TABLES.items()
    if table not in ("clock", "graves", "obstacles", "tags")
}
_ROOT_ACTOR_COLUMNS = {"projectiles": "sender", "requests": "actor"}
_TRANSFORM_COLUMNS = ("x", "y", "z", "yaw", "heading_x", "heading_z")
_TABLE_WIDTHS = np.array([len(keys) for keys in OWNED_TABLES.values()])


def get_clock_time(world: World) -> int:
    """Return the exact time, in flicks."""
    return int(world._engine.clock.now)


def _find_viewers(state: State, ids: Array, attribute_count: int) -> dict[str, Array]:
    """Drop the rows of other actors, and return the index in `ids` of each remaining row."""
    order = np.argsort(ids)
    viewers = {"actors": np.arange(len(ids))}
    viewers["attributes"] = np.repeat(viewers["actors"], attribute_count)
    for table, key in _ROOT_ACTOR_COLUMNS.items():
        indices, is_owned = find_sorted(ids[order], state[table][key])
        filter_rows(state, table, is_owned)
        viewers[table] = order[indices[is_owned]]
    for table in OWNED_TABLES:
        if parent := TABLES[table].parent:
            viewers[table] = viewers[parent][state[table]["owner"]]
    return viewers


def _rank_within_viewers(viewers: Array) -> Array:
    order, ranks = np.argsort(viewers, kind="stable"), np.empty_like(viewers)
    ranks[order] = np.arange(len(viewers)) - viewers[order].searchsorted(viewers[order])
    return ranks


def pack_owned_states(
    world: World, ids: Array, is_known: Callable[[Array, Array], Array]
) -> list[bytes]:
    """Return the state of each of the living actors `ids`.

    A reference is cleared unless `is_known(indices in ids, numbers)` is true for it.
    """
    if not len(ids):
        return []
    state = export_state(world._engine, ids & SLOT_MASK)
    viewers = _find_viewers(state, ids, len(world.catalog.attributes))
    counts = np.array([np.bincount(viewers[table], minlength=len(ids)) for table in OWNED_TABLES])
    words, word_viewers = [counts.T.ravel()], [np.repeat(viewers["actors"], len(counts))]
    for table, keys in OWNED_TABLES.items():
        if not len(viewers[table]):
            continue
        rows, schema = np.empty((len(keys), len(viewers[table])), np.int64), TABLES[table]
        for row, key in zip(rows, keys, strict=True):
            column = state[table][key]
            if schema.parent and key == "owner":
                row[:] = _rank_within_viewers(viewers[schema.parent])[column]
            elif (table, key) == ("actors", "id"):
                row[:] = get_numbers(column)
            elif schema.fields[key].is_actor_reference and column.any():
                row[:] = get_numbers(column) * is_known(viewers[table], get_numbers(column))
            else:
                row[:] = column.view(np.int64) if column.dtype.kind == "f" else column
        words.append(rows.T.ravel())
        word_viewers.append(np.repeat(viewers[table], len(keys)))
    order = np.argsort(np.concatenate(word_viewers).astype(np.int16), kind="stable")
    data = np.concatenate(words)[order].tobytes()
    ends = (8 * np.cumsum(len(counts) + _TABLE_WIDTHS @ counts)).tolist()
    return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _check_transforms(state: State) -> None:
    """A save may hold any float in these columns, but `Game.control` computes with them."""
    for table in ("actors", "projectiles"):
        for key, column in state.get(table, {}).items():
            if key in _TRANSFORM_COLUMNS and not is_in_range(
                column, -MAX_COORDINATE, MAX_COORDINATE
            ):
                raise ValueError(f"the owned {table}.{key} is NaN or beyond {MAX_COORDINATE:g}")


def unpack_owned_state(data: bytes, find_ids: Callable[[Array], Array]) -> State:
    """Return the non-empty tables, unvalidated. `find_ids` converts numbers to local ids."""
    words, offset = np.frombuffer(data, np.int64), len(OWNED_TABLES)
    counts = words[:offset].tolist()
    if len(counts) < offset or min(counts) < 0:
        raise ValueError("the row counts of the owned state are invalid")
    state: State = {}
    for (table, keys), count in zip(OWNED_TABLES.items(), counts, strict=True):
        if count:
            rows = words[offset : offset + count * len(keys)].reshape(count, len(keys)).T
            offset += rows.size
            state[table] = columns = {}
            for key, row in zip(keys, rows, strict=True):
                field = TABLES[table].fields[key]
                if field.is_actor_reference or (table, key) == ("actors", "id"):
                    columns[key] = find_ids(row)
                else:
                    columns[key] = row.view(float) if field.dtype == "f8" else row
    if offset != len(words) or count_rows(state.get("actors", {"id": words[:0]})) != 1:
        raise ValueError(f"the owned state has {len(words)} words, expected {offset} for one actor")
    _check_transforms(state)
    return state

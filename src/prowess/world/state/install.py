"""Writes reconciled columns to a world's tables: the inverse of `export.export_state`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from prowess.kernel.layout import state as layout
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import NEVER, NONE
from prowess.kernel.layout.state import CELL_WORDS, SLOT_GROUP_SIZE, SLOT_MASK, ActorFlag, DirtyFlag
from prowess.kernel.layout.tasks import Request, TaskFlag
from prowess.world.runtime.buffers import get_dtype
from prowess.world.runtime.engine import Engine
from prowess.world.state import snapshots
from prowess.world.state.columns import (
    expand_ranges,
    gather_rows,
    select_rows,
    split_into_blocks,
    view_as_raw_items,
)
from prowess.world.state.row_fields import ACTIVITY_LISTS, ACTIVITY_SPAN_FIELDS, ROW_FIELDS
from prowess.world.state.schema import (
    QUEUES,
    TABLES,
    Array,
    Columns,
    EnumField,
    State,
    count_rows,
    count_slots,
)
from prowess.world.state.terrain import (
    count_mover_rows,
    install_stored_obstacles,
    install_terrain_state,
)

_SHARED_LISTS = ("grants", "tag_counts")  # the order of each kind's rows in `shared_lists`


@dataclass(frozen=True)
class _ListLocations:
    """The heap locations of some owners' lists, in units of items."""

    owners: Array
    start: Array
    count: Array
    capacity: Array

    def write_spans(self, heap_lists: Array, row_indices: Array | None = None) -> None:
        if not len(self.owners):
            return
        owners = self.owners if row_indices is None else row_indices[self.owners]
        heap_lists["start"][owners] = self.start
        heap_lists["count"][owners] = self.count
        heap_lists["capacity"][owners] = self.capacity


_NO_LISTS = _ListLocations(*[np.empty(0, np.int64)] * 4)


def _fill_rows(rows: Array, table: str, columns: Columns, computed: Columns | None = None) -> Array:
    """Copy `columns` of `table`, and the row fields in `computed`, into the kernel's `rows`."""
    if not len(rows):
        return rows
    values = dict(computed or {})
    for key, field_name in ROW_FIELDS[table].items():
        field, column = TABLES[table].fields[key], columns[key]
        values[field_name] = field.to_kernel[column] if isinstance(field, EnumField) else column
    blocks = split_into_blocks(len(rows))
    for block in blocks:
        block_rows = rows[block]
        for key, column in values.items():
            block_rows[key] = column[block] if len(blocks) > 1 else column
    return rows


def _create_rows(
    item_type: Any, table: str, columns: Columns, computed: Columns | None = None
) -> Array:
    return _fill_rows(np.zeros(count_rows(columns), get_dtype(item_type)), table, columns, computed)


def _import_mode_flags(columns: Columns) -> Array:
    captured_flags = columns["captured"] * int(TaskFlag.CAPTURED)
    return captured_flags | columns["quiet"] * int(TaskFlag.FROM_REACTION)


def _find_owner_ranges(owners: Array) -> tuple[Array, Array]:
    """Return the first row index and the row count of each distinct owner."""
    is_boundary = np.empty(len(owners) + 1, bool)
    is_boundary[0] = is_boundary[-1] = True
    np.not_equal(owners[1:], owners[:-1], out=is_boundary[1:-1])
    boundaries = is_boundary.nonzero()[0]
    return boundaries[:-1], boundaries[1:] - boundaries[:-1]


class _HeapPlan:
    """Plans the heap's layout, so that nothing is overwritten until it is known to fit."""

    def __init__(self, word_count: int) -> None:
        self.word_count, self.largest_block_words = word_count, 0
        self._writes: list[tuple[Array, int, Callable[[slice], Array]]] = []
        self._spare_cells: list[int] = []

    def allocate_lists(self, owners: Array, items: Array) -> _ListLocations:
        return self.allocate_lazy_lists(owners, items.itemsize, items.__getitem__)

    def allocate_lazy_lists(
        self, owners: Array, itemsize: int, create_items: Callable[[slice], Array]
    ) -> _ListLocations:
        """Allocate a block for each owner's items as the kernel does: a power of two of cells."""
        if len(owners) == 0:
            return _NO_LISTS
        first_rows, counts = _find_owner_ranges(owners)
        item_words = itemsize // 8
        block_words = np.int64(CELL_WORDS) << np.frexp((counts * item_words - 1) // CELL_WORDS)[1]
        # Single cells come last, which leaves every larger block aligned for the widest item.
        is_single_cell = block_words == CELL_WORDS
        large_block_ends = (block_words * ~is_single_cell).cumsum()
        ends = self.word_count + np.where(
            is_single_cell,
            large_block_ends[-1] + is_single_cell.cumsum() * CELL_WORDS,
            large_block_ends,
        )
        self.word_count = int(ends.max())
        if self.word_count % (2 * CELL_WORDS):
            self._spare_cells.append(self.word_count)
            self.word_count += CELL_WORDS
        self.largest_block_words = max(self.largest_block_words, int(block_words.max()))
        starts = (ends - block_words) // item_words
        self._writes.append((expand_ranges(starts, counts), itemsize, create_items))
        return _ListLocations(owners[first_rows], starts, counts, block_words // item_words)

    def allocate_variables(self, rows: Array | Columns, variables: Columns) -> None:
        if not count_rows(variables):
            return
        lists = self.allocate_lists(
            variables["owner"], _create_rows(layout.Variable, "effect_values", variables)
        )
        rows["variable_start"][lists.owners] = lists.start
        rows["variable_count"][lists.owners] = lists.count

    def allocate_entries(self, heap_lists: Array, owners: Array, keys: Array, values: Any) -> None:
        if not len(keys):
            return
        items = np.zeros(len(keys), get_dtype(layout.Variable))
        items["key"], items["value"] = keys, values
        self.allocate_lists(owners, items).write_spans(heap_lists)

    def write_heap(self, engine: Engine) -> None:
        shared, memory = engine.shared, engine.shared["heap"].bytes
        shared["heap"].header.count = self.word_count
        shared["arenas"].bytes[:] = shared["free_lists"].bytes[:] = 0
        shared["arenas"].rows["largest_block_words"][0] = self.largest_block_words
        for cell in self._spare_cells:
            shared["heap"].rows[cell] = shared["free_lists"].rows[0]
            shared["free_lists"].rows[0] = cell
        while self._writes:
            indices, itemsize, create_items = self._writes.pop()
            raw_items = view_as_raw_items(memory, itemsize)
            for block in split_into_blocks(len(indices)):
                raw_items[indices[block]] = create_items(block).view(raw_items.dtype)


def _share_or_allocate_lists(
    engine: Engine,
    heap: _HeapPlan,
    kinds: Array,
    actor_headers: Array,
    list_field: str,
    owners: Array,
    items: Array,
) -> None:
    """An actor whose list equals its kind's initial list shares that list, as after a spawn."""
    if len(owners) == 0 or owners[0] == owners[-1]:  # one list is not worth the comparison
        return heap.allocate_lists(owners, items).write_spans(actor_headers[list_field])
    first_rows, counts = _find_owner_ranges(owners)
    kind, heap_lists = kinds[owners[first_rows]], actor_headers[list_field]
    row = np.where(kind == NONE, -1, len(_SHARED_LISTS) * kind + _SHARED_LISTS.index(list_field))
    shared = engine.shared["shared_lists"].rows[row]
    is_shared = (kind != NONE) & (shared["count"] == counts)
    raw_items, item_words = items.view(f"V{items.itemsize}"), items.itemsize // 8
    if is_shared.any():
        shared_indices = expand_ranges(shared["start"][is_shared], counts[is_shared])
        shared_words = gather_rows(engine.shared["heap"].bytes, items.dtype, shared_indices).view(
            np.int64
        )
        actor_words = raw_items[is_shared.repeat(counts)].view(np.int64)
        starts = item_words * (counts[is_shared].cumsum() - counts[is_shared])
        is_shared[is_shared] = np.logical_and.reduceat(shared_words == actor_words, starts)
    for field in ("start", "count"):
        heap_lists[field][owners[first_rows[is_shared]]] = shared[field][is_shared]
    is_private = (~is_shared).repeat(counts)
    return heap.allocate_lists(owners[is_private], raw_items[is_private]).write_spans(heap_lists)


def _index_owners(count: int, *owners: Array) -> tuple[Array, Array]:
    """Return the actors that occur in `owners`, and each actor's index in that result."""
    is_owner = np.zeros(count, bool)
    for owner_column in owners:
        is_owner[owner_column] = True
    return is_owner.nonzero()[0], is_owner.cumsum() - 1


def _plan_effects(state: State, heap: _HeapPlan, actor_headers: Array) -> None:
    """Effects are most of a large world's state, so their rows are created one block at a time."""
    effects = state["effects"]
    if not count_rows(effects):
        return
    variables = {
        key: np.zeros(count_rows(effects), np.int32) for key in ("variable_start", "variable_count")
    }
    heap.allocate_variables(variables, state["effect_values"])

    def create_items(block: slice) -> Array:
        return _create_rows(
            layout.EffectInstance,
            "effects",
            select_rows(effects, block),
            select_rows(variables, block),
        )

    itemsize = get_dtype(layout.EffectInstance).itemsize
    heap.allocate_lazy_lists(effects["owner"], itemsize, create_items).write_spans(
        actor_headers["effects"]
    )


def _plan_activities(state: State, heap: _HeapPlan, actor_headers: Array) -> None:
    if not any(count_rows(state[table]) for table in ACTIVITY_LISTS):
        return
    actors, row_indices = _index_owners(
        len(actor_headers), *(state[table]["owner"] for table in ACTIVITY_LISTS)
    )
    activities = np.zeros(len(actors), get_dtype(layout.Activity))
    items = {
        table: _create_rows(item_type, table, state[table])
        for table, item_type in ACTIVITY_LISTS.items()
    }
    items["notes"]["reacted"] = True  # between steps, reactions have processed every notification
    owned_effects, links = state["run_effects"], state["links"]
    heap.allocate_variables(items["runs"], state["run_values"])
    heap.allocate_entries(
        items["runs"]["owned_effects"], owned_effects["owner"], owned_effects["id"], 0.0
    )
    heap.allocate_entries(
        items["playbacks"]["links"], links["owner"], links["section"], links["next"]
    )
    for table, rows in items.items():
        heap.allocate_lists(state[table]["owner"], rows).write_spans(
            activities[ACTIVITY_SPAN_FIELDS[table]], row_indices
        )
    actor_headers["activity"][actors] = heap.allocate_lists(actors, activities).start


def _plan_controls(state: State, heap: _HeapPlan, actor_headers: Array) -> None:
    columns, timers = state["controls"], state["timers"]
    # These actors keep a time in their controls even if it is 0, which has no stored row.
    timed_actors = np.flatnonzero(state["actors"]["disabled"] | state["actors"]["doomed"])
    actors, controls = columns["owner"], _create_rows(layout.Controls, "controls", columns)
    if len(timed_actors) or count_rows(timers):
        actors, row_indices = _index_owners(
            len(actor_headers), actors, timers["owner"], timed_actors
        )
        stored_controls, controls = controls, np.zeros(len(actors), controls.dtype)
        raw_dtype = f"V{controls.itemsize}"
        controls.view(raw_dtype)[row_indices[columns["owner"]]] = stored_controls.view(raw_dtype)
        timer_lists = heap.allocate_lists(timers["owner"], timers["due"])
        timer_lists.write_spans(controls["timers"], row_indices)
    actor_headers["controls"][actors] = heap.allocate_lists(actors, controls).start


def _plan_actor_headers(engine: Engine, state: State, heap: _HeapPlan) -> Array:
    actors, loose, grants = state["actors"], state["loose_tags"], state["grants"]
    actor_headers = np.zeros(count_rows(actors), get_dtype(layout.ActorHeader))
    actor_headers["next_id"] = actors["next_id"]
    actor_headers["random_state"] = actors["random"]
    actor_headers["flags"] = actors["listens"] * int(DirtyFlag.HAS_WAITS)
    counts = _create_rows(layout.TagCount, "loose_tags", loose, {"count": loose["count"]})
    grant_rows = _create_rows(layout.Grant, "grants", grants)
    _share_or_allocate_lists(
        engine, heap, actors["kind"], actor_headers, "grants", grants["owner"], grant_rows
    )
    _share_or_allocate_lists(
        engine, heap, actors["kind"], actor_headers, "tag_counts", loose["owner"], counts
    )
    _plan_effects(state, heap, actor_headers)
    _plan_activities(state, heap, actor_headers)
    _plan_controls(state, heap, actor_headers)
    return actor_headers


def import_requests(state: State, mask: Array) -> tuple[Array, Array]:
    """Return the requests in `mask` as kernel rows and variables, with offsets from 0."""
    if not len(mask):
        return np.zeros(0, get_dtype(Request)), np.zeros(0, get_dtype(layout.Variable))
    columns, variables = select_rows(state["requests"], mask), state["request_values"]
    counts = np.bincount(variables["owner"], minlength=len(mask))[mask]
    starts = np.cumsum(counts) - counts
    computed = {
        "flags": _import_mode_flags(columns),
        "variable_start": starts,
        "variable_count": counts,
    }
    rows = _create_rows(Request, "requests", columns, computed)
    selected_variables = select_rows(variables, mask[variables["owner"]])
    return rows, _create_rows(layout.Variable, "request_values", selected_variables)


def _plan_tables(state: State, heap: _HeapPlan) -> Columns:
    projectile_columns, hit_targets = state["projectiles"], state["victims"]
    projectiles = _create_rows(
        layout.Projectile,
        "projectiles",
        projectile_columns,
        {"flags": _import_mode_flags(projectile_columns)},
    )
    heap.allocate_variables(projectiles, state["projectile_values"])
    heap.allocate_lists(hit_targets["owner"], hit_targets["actor"]).write_spans(
        projectiles["hit_targets"]
    )
    tables = {
        "projectiles": projectiles,
        "free_slots": _create_rows(
            layout.FreeSlot,
            "graves",
            state["graves"],
            {"time": state["clock"]["now"][0] - state["graves"]["age"]},
        ),
    }
    for queue_index, queue in enumerate(QUEUES):
        queue_rows = import_requests(state, state["requests"]["queue"] == queue_index)
        tables[f"{queue}.rows"], tables[f"{queue}.variables"] = queue_rows
    return tables


def _write_actors(engine: Engine, state: State, actor_headers: Array, generations: Array) -> None:
    shared, storage, actors = engine.shared, engine.storage, state["actors"]
    slot_count, tag_word_count = count_slots(state), storage.tag_word_count
    slots = np.abs(actors["id"]) & SLOT_MASK
    for name in ("handles", "group_alive_counts", "actor_flags"):
        shared[name].rows[: shared["handles"].header.count] = 0
    for name, row_count in storage.rows_per_slot.items():
        shared[name].header.count = slot_count * row_count
    # A preview that exceeded a limit leaves its copy in slot 0.
    shared["handles"].rows[0], shared["actor_flags"].rows[0] = NONE, 0
    shared["actor_headers"].bytes[: actor_headers.itemsize] = 0
    shared["handles"].rows[slots] = actors["id"]
    alive_counts = np.bincount(slots[actors["id"] > 0] // SLOT_GROUP_SIZE)
    shared["group_alive_counts"].rows[: len(alive_counts)] = alive_counts
    bodies = _create_rows(layout.Body, "actors", actors, {"generation": generations})
    values = _create_rows(layout.AttributeValue, "attributes", state["attributes"])
    for name, rows in (("actor_headers", actor_headers), ("bodies", bodies), ("values", values)):
        raw_dtype = f"V{rows.itemsize}"
        raw_rows = rows.view(raw_dtype).reshape(len(slots), storage.rows_per_slot[name])
        storage.get_rows_by_slot(name).view(raw_dtype)[slots] = raw_rows
    shared["next_timer_times"].rows[:slot_count] = NEVER
    shared["single_playback_rows"].rows[:slot_count] = 0
    actor_flags = actors["disabled"] * int(ActorFlag.DISABLED)
    actor_flags |= actors["doomed"] * int(ActorFlag.DESPAWN_PENDING)
    shared["actor_flags"].rows[slots] = actor_flags
    # REBUILD_CACHES recomputes the tags of living actors.
    tags, states = state["tags"], state["states"]
    shared["tag_bits"].used_rows[:] = 0
    if not (count_rows(tags) or count_rows(states)):
        return
    tags = select_rows(tags, actors["id"][tags["owner"]] < 0)
    owners = np.append(tags["owner"], states["owner"]).astype(np.int64)
    bits = np.append(tags["tag"], states["state"] + len(engine.catalog.tags)).astype(np.int64)
    tag_bits = shared["tag_bits"].used_rows
    np.bitwise_or.at(tag_bits, slots[owners] * tag_word_count + (bits >> 6), 1 << (bits & 63))


def run_operation_until_done(engine: Engine, operation: ActorOperation, ids: Array) -> None:
    """Repeat `operation` on the actors whose result is 0, which means that a table had to grow."""
    while len(ids):
        ids = ids[engine.run_actor_operation_batch(operation, ids) == 0]


def install_state(
    engine: Engine, state: State, generations: Array, keeps_obstacles: bool = False
) -> None:
    """Replace the whole state. If the tables cannot grow enough, the world is unchanged."""
    heap = _HeapPlan(engine.reserved_heap_words)
    actor_headers, tables = _plan_actor_headers(engine, state, heap), _plan_tables(state, heap)
    counts = {name: len(rows) for name, rows in tables.items()}
    counts["movers"] = count_mover_rows(engine, state)
    snapshots.reserve_capacity(
        engine,
        counts | {"handles": count_slots(state), "heap": heap.word_count},
        heap.largest_block_words,
    )

    shared, ids = engine.shared, state["actors"]["id"]
    heap.write_heap(engine)
    shared["clock"].bytes[:] = 0
    _fill_rows(
        shared["clock"].rows, "clock", state["clock"], {"alive_count": np.array([(ids > 0).sum()])}
    )
    for name, rows in tables.items():
        shared[name].bytes[: rows.nbytes] = rows.view(np.uint8)
        shared[name].header.count = len(rows)
    _write_actors(engine, state, actor_headers, generations)
    snapshots.reset_transient_state(engine)
    if not keeps_obstacles:
        install_stored_obstacles(engine, state["obstacles"])
    install_terrain_state(engine, state)
    run_operation_until_done(engine, ActorOperation.REBUILD_CACHES, ids[ids > 0])

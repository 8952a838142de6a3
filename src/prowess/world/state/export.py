"""Exports a world's state as the columns of `schema`, without heap offsets or caches."""

from typing import Any

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout import state as layout
from prowess.kernel.layout.enums import NONE, CasterMode
from prowess.kernel.layout.state import ActorFlag, DirtyFlag
from prowess.kernel.layout.tasks import TaskFlag, TaskType
from prowess.world.runtime.buffers import get_dtype
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.storage import Slots
from prowess.world.state.columns import expand_ranges, gather_rows, select_rows, split_into_blocks
from prowess.world.state.row_fields import ACTIVITY_LISTS, ACTIVITY_SPAN_FIELDS, ROW_FIELDS
from prowess.world.state.schema import (
    QUEUES,
    TABLES,
    UNHASHED_COLUMNS,
    Array,
    Columns,
    EnumField,
    State,
    create_zero_columns,
)
from prowess.world.state.snapshots import check_idle, count_state_bytes
from prowess.world.state.terrain import export_moves, export_obstacles

_EMPTY_STATE = {name: create_zero_columns(name) for name in TABLES}


def get_timer_ranges(catalog: Catalog) -> Array:
    """Return each kind's (start, stop) range among all `every` casters."""
    timer_offsets = np.append(0, np.cumsum(catalog.tables["casters"]["mode"] == CasterMode.EVERY))
    caster_ranges = catalog.tables["kinds"]["casters"]
    # The last row is for actors without a kind, whose index is NONE.
    return np.append(
        np.column_stack(
            [timer_offsets[caster_ranges["start"]], timer_offsets[caster_ranges["stop"]]]
        ),
        [[0, 0]],
        0,
    )


def _gather_lists(
    memory: Array, item_type: Any, starts: Array, counts: Array
) -> tuple[Array, Array]:
    """Return the items of all the lists, and the list index of each item."""
    list_indices = (counts != 0).nonzero()[0]
    if len(list_indices) == 0:
        return np.empty(0, get_dtype(item_type)), list_indices
    counts = counts[list_indices]
    items = gather_rows(memory, item_type, expand_ranges(starts[list_indices], counts))
    return items, np.repeat(list_indices, counts)


def gather_spans(heap: Array, item_type: Any, heap_lists: Array) -> tuple[Array, Array]:
    return _gather_lists(heap, item_type, heap_lists["start"], heap_lists["count"])


def _export_mode_flags(rows: Array) -> Columns:
    flags = rows["flags"]
    return {
        "captured": flags & int(TaskFlag.CAPTURED) != 0,
        "quiet": flags & int(TaskFlag.FROM_REACTION) != 0,
    }


class _StateBuilder:
    """Builds the state, allocating its columns from one memory block until that is full.

    The allocator returns many small freed blocks to the operating system, and the page faults in
    the next checksum then cost twice as much as filling the columns.
    """

    def __init__(self, expected_bytes: int) -> None:
        self.state = dict(_EMPTY_STATE)
        self._block, self._used_bytes = np.empty(expected_bytes, np.uint8), 0

    def allocate_table(self, table: str, count: int) -> Columns:
        columns = self.state[table] = {}
        for key, field in TABLES[table].fields.items():
            byte_count = (count + -count % 8) * field.itemsize  # padded to align the next column
            if self._used_bytes + byte_count > len(self._block):
                self._block, self._used_bytes = np.empty(byte_count, np.uint8), 0
            columns[key] = np.ndarray(count, field.dtype, self._block, self._used_bytes)
            self._used_bytes += byte_count
        return columns

    def fill_block(self, table: str, block: slice, rows: Array, computed_columns: Columns) -> None:
        """Copy each column from `computed_columns` if it is there, and otherwise from `rows`."""
        for key, field in TABLES[table].fields.items():
            column = (
                computed_columns[key][block]
                if key in computed_columns
                else rows[ROW_FIELDS[table][key]]
            )
            if isinstance(field, EnumField):
                column = field.from_kernel.take(column)
            self.state[table][key][block] = column

    def add_table(self, table: str, rows: Array, **computed_columns: Array) -> None:
        if len(rows):
            self.allocate_table(table, len(rows))
            for block in split_into_blocks(len(rows)):
                self.fill_block(table, block, rows[block], computed_columns)

    def add_variables(self, table: str, memory: Array, rows: Array | Columns) -> None:
        variables, owners = _gather_lists(
            memory, layout.Variable, rows["variable_start"], rows["variable_count"]
        )
        self.add_table(table, variables, owner=owners)

    def add_requests(self, rows: Array, variables: Array, queues: Array) -> None:
        self.add_table("requests", rows, queue=queues, **_export_mode_flags(rows))
        self.add_variables("request_values", variables.view(np.uint8), rows)


def _add_actors(builder: _StateBuilder, engine: Engine, slots: Slots, actor_headers: Array) -> None:
    shared, storage = engine.shared, engine.storage
    actor_flags = shared["actor_flags"].rows[slots]
    builder.add_table(
        "actors",
        shared["bodies"].rows[slots],
        id=shared["handles"].rows[slots],
        next_id=actor_headers["next_id"],
        random=actor_headers["random_state"],
        listens=actor_headers["flags"] & int(DirtyFlag.HAS_WAITS) != 0,
        disabled=actor_flags & int(ActorFlag.DISABLED) != 0,
        doomed=actor_flags & int(ActorFlag.DESPAWN_PENDING) != 0,
    )
    builder.add_table("attributes", storage.get_rows_by_slot("values")[slots].reshape(-1))
    free_slots = shared["free_slots"].used_rows[engine.clock.first_free_slot :]
    builder.add_table("graves", free_slots, age=engine.clock.now - free_slots["time"])


def _add_tags(builder: _StateBuilder, engine: Engine, slots: Slots) -> None:
    tag_word_count, tag_count = engine.storage.tag_word_count, len(engine.catalog.tags)
    tag_bytes = engine.storage.get_rows_by_slot("tag_bits")[slots].reshape(-1).view(np.uint8)
    nonzero_bytes = (tag_bytes != 0).nonzero()[0]
    bit_indices = np.unpackbits(tag_bytes[nonzero_bytes], bitorder="little").view(bool).nonzero()[0]
    # Not `divmod`: NumPy optimises division by a constant only in `//`.
    byte_owners = nonzero_bytes // (8 * tag_word_count)
    first_bits = ((nonzero_bytes - byte_owners * (8 * tag_word_count)) * 8).astype(np.int32)
    byte_indices = bit_indices >> 3
    owners = byte_owners.astype(np.int32).take(byte_indices)
    bits = first_bits.take(byte_indices) + (bit_indices.astype(np.int32) & 7)
    is_tag = bits < tag_count
    builder.state["tags"] = {"owner": owners[is_tag], "tag": bits[is_tag]}
    builder.state["states"] = {"owner": owners[~is_tag], "state": bits[~is_tag] - tag_count}


def _add_loose_tags(builder: _StateBuilder, engine: Engine, actor_headers: Array) -> None:
    counts, owners = gather_spans(
        engine.shared["heap"].bytes, layout.TagCount, actor_headers["tag_counts"]
    )
    if len(counts):
        order = np.argsort(owners * len(engine.catalog.tags) + counts["tag"], kind="stable")
        order = order[counts["loose"][order] > 0]
        loose = gather_rows(counts.view(np.uint8), layout.TagCount, order)
        builder.add_table("loose_tags", loose, owner=owners[order])


def _add_effects(builder: _StateBuilder, heap: Array, heap_lists: Array) -> None:
    """Effects are most of a large world's state, so their rows are copied one block at a time."""
    counts = heap_lists["count"].astype(np.int64)
    indices = expand_ranges(heap_lists["start"], counts)
    computed_columns = {"owner": np.repeat(np.arange(len(counts), dtype=np.int32), counts)}
    variable_lists = {
        key: np.empty(len(indices), np.int32) for key in ("variable_start", "variable_count")
    }
    builder.allocate_table("effects", len(indices))
    for block in split_into_blocks(len(indices)):
        rows = gather_rows(heap, layout.EffectInstance, indices[block])
        builder.fill_block("effects", block, rows, computed_columns)
        for key, column in variable_lists.items():
            column[block] = rows[key]
    builder.add_variables("effect_values", heap, variable_lists)


def _export_jumps(catalog: Catalog, playbacks: Array) -> Columns:
    """The kernel encodes a jump to an empty section as a position past the montage's end."""
    montages, jump = catalog.tables["montages"], playbacks["jump"].copy()
    offset_past_end = jump - montages["length"][playbacks["montage"]]
    is_section_jump = playbacks["jump_emits_event"] & (offset_past_end >= 0)
    sections = np.where(
        is_section_jump, montages["sections"]["start"][playbacks["montage"]] + offset_past_end, NONE
    )
    jump[is_section_jump] = catalog.tables["sections"]["start"][sections[is_section_jump]]
    return {"jump": jump, "jump_section": sections}


def _add_activities(builder: _StateBuilder, engine: Engine, actor_headers: Array) -> None:
    heap, actor_indices = engine.shared["heap"].bytes, (actor_headers["activity"] != 0).nonzero()[0]
    if len(actor_indices) == 0:
        return
    activities = gather_rows(heap, layout.Activity, actor_headers["activity"][actor_indices])
    items = {}
    for table, item_type in ACTIVITY_LISTS.items():
        rows, owners = gather_spans(heap, item_type, activities[ACTIVITY_SPAN_FIELDS[table]])
        jumps = _export_jumps(engine.catalog, rows) if table == "playbacks" and len(rows) else {}
        builder.add_table(table, rows, owner=actor_indices[owners], **jumps)
        items[table] = rows
    builder.add_variables("run_values", heap, items["runs"])
    owned_effects, owners = gather_spans(heap, layout.Variable, items["runs"]["owned_effects"])
    builder.add_table("run_effects", owned_effects, owner=owners)
    links, owners = gather_spans(heap, layout.Variable, items["playbacks"]["links"])
    builder.add_table("links", links, owner=owners)


def _add_controls(builder: _StateBuilder, engine: Engine, actor_headers: Array) -> None:
    heap, actor_indices = engine.shared["heap"].bytes, (actor_headers["controls"] != 0).nonzero()[0]
    if len(actor_indices) == 0:
        return
    controls = gather_rows(heap, layout.Controls, actor_headers["controls"][actor_indices])
    builder.add_table("controls", controls, owner=actor_indices)
    rows = builder.state["controls"]
    is_used = np.logical_or.reduce([column != 0 for key, column in rows.items() if key != "owner"])
    if not is_used.all():
        builder.state["controls"] = select_rows(rows, is_used)
    due_times, owners = gather_spans(heap, np.int64, controls["timers"])
    if len(due_times):
        first_casters = get_timer_ranges(engine.catalog)[
            builder.state["actors"]["kind"][actor_indices], 0
        ]
        casters = expand_ranges(first_casters, controls["timers"]["count"])
        builder.add_table(
            "timers", due_times, owner=actor_indices[owners], caster=casters, due=due_times
        )


def _add_projectiles(builder: _StateBuilder, engine: Engine) -> None:
    heap, projectiles = engine.shared["heap"].bytes, engine.shared["projectiles"]
    if projectiles.header.count == 0:
        return
    order = np.lexsort((projectiles.used_rows["sender"], projectiles.used_rows["frame"]))
    rows = gather_rows(projectiles.bytes, layout.Projectile, order)
    builder.add_table("projectiles", rows, **_export_mode_flags(rows))
    builder.add_variables("projectile_values", heap, rows)
    hit_targets, owners = gather_spans(heap, np.int64, rows["hit_targets"])
    builder.add_table("victims", hit_targets, owner=owners, actor=hit_targets)


def _add_queues(builder: _StateBuilder, engine: Engine) -> None:
    counts = [engine.shared[f"{name}.rows"].header.count for name in QUEUES]
    if not any(counts):
        return
    ability_requests, effect_requests, deferred = (
        engine.shared[f"{name}.rows"].used_rows for name in QUEUES
    )
    # Deferred requests have a defined order only within one sender and one category.
    conditions = [
        deferred["task_type"] == TaskType.DELIVER,
        deferred["task_type"] == TaskType.SPAWN,
    ]
    categories = np.select(
        [*conditions, deferred["actor_handle"] == deferred["sender"]], [0, 1, 2], 3
    )
    queues = (
        ability_requests,
        effect_requests,
        deferred[np.lexsort((categories, deferred["sender"]))],
    )
    variable_lists = [engine.shared[f"{name}.variables"].used_rows for name in QUEUES]
    rows = np.concatenate([queue.view(f"V{queue.itemsize}") for queue in queues]).view(
        deferred.dtype
    )
    rows["variable_start"] += np.repeat(np.cumsum([0, *map(len, variable_lists[:-1])]), counts)
    builder.add_requests(
        rows, np.concatenate(variable_lists), np.repeat(np.arange(len(QUEUES)), counts)
    )


def export_requests(rows: Array, variables: Array) -> State:
    """Return the request tables for the kernel's request `rows` and their `variables`."""
    builder = _StateBuilder(0)
    builder.add_requests(rows, variables, np.zeros(len(rows)))
    return builder.state


def export_in_flight_columns(engine: Engine) -> Columns:
    """Return the columns of the projectiles and the queued requests."""
    builder = _StateBuilder(0)
    builder.state = {}
    _add_projectiles(builder, engine)
    _add_queues(builder, engine)
    return flatten_state(builder.state)


def export_state(engine: Engine, only_slots: Array | None = None) -> State:
    """Return a copy of all state that affects later frames, except tracked arrays.

    With `only_slots`, the other actors and the obstacles are left out.
    """
    check_idle(engine, "Reading the whole state")
    shared = engine.shared
    slots = engine.storage.find_occupied_slots() if only_slots is None else only_slots
    heap, actor_headers = shared["heap"].bytes, shared["actor_headers"].rows[slots]
    vacant_count = shared["handles"].header.count - 1 - len(actor_headers)
    builder = _StateBuilder(0 if vacant_count > len(actor_headers) else count_state_bytes(engine))
    builder.add_table("clock", shared["clock"].rows, vacant=np.array([vacant_count]))
    _add_actors(builder, engine, slots, actor_headers)
    _add_tags(builder, engine, slots)
    _add_loose_tags(builder, engine, actor_headers)
    grants, owners = gather_spans(heap, layout.Grant, actor_headers["grants"])
    builder.add_table("grants", grants, owner=owners)
    _add_effects(builder, heap, actor_headers["effects"])
    _add_activities(builder, engine, actor_headers)
    _add_controls(builder, engine, actor_headers)
    _add_projectiles(builder, engine)
    _add_queues(builder, engine)
    if engine.config.is_scripted:  # the waits of ability code are stored with that code
        waits = builder.state["waits"]
        builder.state["waits"] = select_rows(waits, waits["wait"] < shared["waits"].header.count)
    if engine.catalog_flags.has_movement:
        builder.state["moves"] = export_moves(engine, builder.state["actors"]["id"])
    if len(engine.obstacles) and only_slots is None:
        builder.state["obstacles"] = export_obstacles(engine.obstacles.rows)
    return builder.state


def _has_only_defaults(table: str, key: str, column: Array) -> bool:
    field = TABLES[table].fields.get(key) if table in TABLES else None
    return field is not None and field.default is not None and (column == field.default).all()


def flatten_state(state: State) -> Columns:
    """Return the columns, named `table.field`, except empty ones and unused optional ones."""
    return {
        f"{table}.{key}": column
        for table, rows in state.items()
        for key, column in rows.items()
        if len(column) and not _has_only_defaults(table, key, column)
    }


def export_columns(engine: Engine) -> Columns:
    """Return the whole state as flat columns, including tracked arrays."""
    return flatten_state(export_state(engine)) | engine.tracked_arrays.export_columns()


def remove_unhashed_columns(columns: Columns) -> Columns:
    """Omit what earlier checksums imply, such as `graves.age`, which follows from the clock."""
    return {name: column for name, column in columns.items() if name not in UNHASHED_COLUMNS}

"""Owns the buffers of one world's tables, and publishes their addresses to the kernel."""

import ctypes
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from prowess.bake import Catalog
from prowess.kernel.layout import tables as layout
from prowess.kernel.layout.catalog import CatalogTables
from prowess.kernel.layout.enums import MAX_FORMULA_STACK, NEVER, NONE
from prowess.kernel.layout.runtime import (
    BvhState,
    CatalogFlags,
    FrameState,
    Partition,
    ThreadState,
    WorldConfig,
)
from prowess.kernel.layout.state import (
    MAX_PARTITIONS,
    MIN_BLOCK_SLOTS,
    RECIPROCAL_BITS,
    SIZE_CLASS_COUNT,
    SLOT_GROUP_SIZE,
    Clock,
    Variable,
)
from prowess.kernel.layout.tasks import Request, RequestQueue
from prowess.kernel.layout.types import Table, TableHeader, get_ctype
from prowess.world.errors import LimitError
from prowess.world.runtime import capacity
from prowess.world.runtime.buffers import Buffer, get_address
from prowess.world.runtime.table_groups import GroupTemplate, TableGroup

BLANK_ROW_WORDS = 32  # the heap's first cells are the blank Activity and Controls
SHARED_QUEUES = ("ability_requests", "effect_requests", "deferred_requests")
PARTITION_QUEUES = (
    "trigger_queue",
    "delivery_queue",
    "hit_queue",
    "outbox",
    "inbox",
    "spawn_queue",
)
FIXED_ROW_COUNTS = {
    "arenas": MAX_PARTITIONS,
    "free_lists": MAX_PARTITIONS * SIZE_CLASS_COUNT,
    "operands": 2 * MAX_FORMULA_STACK + 64,
    "traversal_stack": 128,
}
# Written once by `catalog_setup`. Like the catalog's tables, all worlds share them.
CATALOG_DERIVED_TABLES = (
    "shared_lists", "fast_paths", "ability_infos", "tag_tests", "formula_steps", "first_steps",
    "on_value_change",
)  # fmt: skip
Slots = slice | NDArray[np.intp]
INITIAL_ROW_COUNT = 4
INITIAL_HEAP_WORDS = 2048
MIN_SPARSE_SLOTS = 4096
SPARSE_SLOT_RATIO = 4


@cache
def get_field_types(*table_groups: type) -> dict[str, Any]:
    return {
        name: annotation
        for group in table_groups
        for name, annotation in get_type_hints(group, include_extras=True).items()
    }


@cache
def _get_buffer_types(*table_groups: type) -> dict[str, tuple[Any, bool]]:
    """Return (item type, is a table) for each buffer of `table_groups`, by name."""
    buffer_types: dict[str, tuple[Any, bool]] = {}
    for name, annotation in get_field_types(*table_groups).items():
        if annotation is RequestQueue:
            buffer_types[f"{name}.rows"], buffer_types[f"{name}.variables"] = (
                (Request, True),
                (Variable, True),
            )
        elif get_origin(annotation) is Table:
            buffer_types[name] = (get_ctype(get_args(annotation)[0]), True)
        else:
            buffer_types[name] = (annotation, False)
    return buffer_types


def _create_buffers(margins: capacity.Margins, *table_groups: type) -> dict[str, Buffer]:
    return {
        name: Buffer(item_type, FIXED_ROW_COUNTS.get(name, 1))
        if name in FIXED_ROW_COUNTS or name in CATALOG_DERIVED_TABLES or not is_table
        else Buffer(item_type, INITIAL_ROW_COUNT, margins.by_table.get(name, margins.default))
        for name, (item_type, is_table) in _get_buffer_types(*table_groups).items()
    }


@cache
def _get_pointer_order(shared_names: tuple[str, ...], partition_names: tuple[str, ...]) -> Any:
    """Return, for each field of `Tables`, its index in the array that `_list_addresses` returns."""
    names = [*shared_names, *partition_names]
    names += [name.removesuffix(".rows") for name in names] + ["partitions", "queues"]
    heap_views = get_field_types(layout.HeapViews)
    fields = get_field_types(layout.Tables)
    return np.array([names.index("heap" if name in heap_views else name) for name in fields])


class StorageTemplate(NamedTuple):
    """The initial tables of every world with one catalog."""

    margins: capacity.Margins
    rows_per_slot: dict[str, int]
    shared: GroupTemplate
    partition: GroupTemplate


def create_blank_template(catalog: Catalog) -> StorageTemplate:
    """Return a template without the tables and flags that `catalog_setup` derives."""
    margins = capacity.compute_margins(catalog)
    tag_word_count = (len(catalog.tags) + len(catalog.states)) // 64 + 1
    rows_per_slot = dict.fromkeys(_get_buffer_types(layout.ActorTables), 1)
    rows_per_slot.update(values=len(catalog.attributes), tag_bits=tag_word_count)
    rows_per_slot["top_owners"] = int(catalog.tables["catalog_info"]["top_owner_term"][0] != NONE)
    shared = _create_buffers(margins, layout.StateTables, layout.SharedTables)
    for name, (item_type, _) in _get_buffer_types(layout.ActorTables).items():
        shared[name] = Buffer(item_type, SLOT_GROUP_SIZE * rows_per_slot[name])
    for name, (item_type, _) in _get_buffer_types(CatalogTables).items():
        table = catalog.tables[name]
        buffer = shared[name] = Buffer(item_type, len(table))
        buffer.bytes[:] = table.view(np.uint8)
        buffer.header.count = len(table)
    shared["shared_lists"].resize(2 * len(catalog.kinds) + 1, 0)
    shared["catalog_flags"].rows["tag_word_count"] = tag_word_count
    shared["thread_state"].rows["slots_per_block"] = MIN_BLOCK_SLOTS
    shared["thread_state"].rows["block_reciprocal"] = (1 << RECIPROCAL_BITS) // MIN_BLOCK_SLOTS
    shared["handles"].header.count = 1
    shared["handles"].rows[0] = NONE  # so that the null handle 0 is never alive
    shared["next_timer_times"].rows[0] = NEVER
    heap = shared["heap"]
    heap.margin = capacity.compute_heap_margin(shared, 1, margins.default, INITIAL_HEAP_WORDS)
    heap.resize(INITIAL_HEAP_WORDS, 0)
    heap.header.count = BLANK_ROW_WORDS
    partition = _create_buffers(margins, layout.ResultTables, layout.PartitionTables)
    shared_template = GroupTemplate(shared, _get_buffer_types(CatalogTables))
    return StorageTemplate(margins, rows_per_slot, shared_template, GroupTemplate(partition))


class _ByteViews(dict[str, tuple[TableHeader, memoryview]]):
    """A memoryview is sliced and copied in half the time of a small array."""

    __slots__ = ("_buffers",)

    def __init__(self, buffers: TableGroup) -> None:
        self._buffers = buffers

    def __missing__(self, name: str) -> tuple[TableHeader, memoryview]:
        buffer = self._buffers[name]
        return self.setdefault(name, (buffer.header, buffer.bytes.data))


class Storage:
    """`shared[name]` and `partitions[index][name]` are the buffers named in `layout.tables`.

    Partitions are added as the slot capacity grows, up to `max_partition_count`.
    """

    def __init__(self, template: StorageTemplate, max_partition_count: int) -> None:
        self._template, self.max_partition_count = template, max_partition_count
        self.margin, _, self.max_variable_count = template.margins
        self.rows_per_slot = template.rows_per_slot
        self.attribute_count = self.rows_per_slot["values"]
        self.tag_word_count = self.rows_per_slot["tag_bits"]
        self.shared = TableGroup(template.shared)
        self.clock: Clock = self.shared.get_row("clock")
        self.config: WorldConfig = self.shared.get_row("config")
        self.catalog_flags: CatalogFlags = self.shared.get_row("catalog_flags")
        self.frame_state: FrameState = self.shared.get_row("frame_state")
        self.bvh_state: BvhState = self.shared.get_row("bvh_state")
        self.thread_state: ThreadState = self.shared.get_row("thread_state")
        self.max_memory = capacity.DEFAULT_MAX_MEMORY
        self.state_memory_error: LimitError | None = None
        """Whenever `grow_tables` returns an error: the one that remains without the results."""
        self.on_reallocate: Callable[[], None] = lambda: None
        self._python_views: list[Any] = []
        self.byte_views = _ByteViews(self.shared)
        """By name: the header and bytes of a shared table. Valid until the next growth."""
        self._header_lists: dict[tuple[str, ...], list[TableHeader]] = {}
        self.partitions: list[TableGroup] = []
        self.partition_rows: list[Partition] = []
        self._table_sets: list[Any] = []
        self._partition_list = Buffer(ctypes.c_int64, max_partition_count)
        queue_count = len(SHARED_QUEUES) + max_partition_count * len(PARTITION_QUEUES)
        self._queue_list = Buffer(ctypes.c_int64, queue_count)
        self._queue_list.rows[: len(SHARED_QUEUES)] = self._locate_queues(
            self.shared, SHARED_QUEUES
        )
        self._add_partition()

    def create_template(self) -> StorageTemplate:
        """Return a template of the current tables. This storage must not be used afterwards."""
        shared_names = (*_get_buffer_types(CatalogTables), *CATALOG_DERIVED_TABLES)
        for name in shared_names:
            self.shared[name].rows.flags.writeable = False
        shared = GroupTemplate(dict(self.shared.items()), shared_names)
        return self._template._replace(shared=shared)

    def unshare_catalog(self) -> None:
        """Give this world writable copies of the catalog's tables."""
        self.shared.copy_shared_buffers()
        self.update_table_pointers()

    @staticmethod
    def get_row(buffer: Buffer, index: int = 0) -> Any:
        """Return a ctypes view of one row, which keeps the buffer's memory alive."""
        return buffer.item_type.from_buffer(buffer.bytes, index * buffer.itemsize)

    @staticmethod
    def _locate_queues(group: TableGroup, names: tuple[str, ...]) -> list[int]:
        """A queue is two adjacent entries of `group.addresses`: its rows and its variables."""
        address, indices = get_address(group.addresses), group.template.indices
        return [address + 8 * indices[f"{name}.rows"] for name in names]

    def _list_addresses(self, partition: TableGroup) -> Any:
        """Return the table addresses, the address of each of those entries, and the two lists."""
        parts = [self.shared.addresses, partition.addresses]
        parts += [np.arange(0, part.nbytes, 8) + get_address(part) for part in parts]
        return np.concatenate([*parts, (self._partition_list.address, self._queue_list.address)])

    def _build_table_set(self, partition: TableGroup) -> Any:
        order = _get_pointer_order(tuple(self.shared), tuple(partition))
        return self._list_addresses(partition)[order]

    def _add_partition(self) -> None:
        index, partition = len(self.partitions), TableGroup(self._template.partition)
        table_set, row = self._build_table_set(partition), partition.get_row("partition")
        row.index = index
        self._partition_list.rows[index] = get_address(table_set)
        start = len(SHARED_QUEUES) + index * len(PARTITION_QUEUES)
        queue_addresses = self._locate_queues(partition, PARTITION_QUEUES)
        self._queue_list.rows[start : start + len(PARTITION_QUEUES)] = queue_addresses
        self._table_sets.append(table_set)
        self.partition_rows.append(row)
        self.partitions.append(partition)
        self.thread_state.partition_count = 1 << len(self.partitions).bit_length() - 1

    def _add_required_partitions(self) -> None:
        """Keep a partition for each block of slots, so that a new one takes over no actor."""
        block_count = -(-self.shared["handles"].header.limit // MIN_BLOCK_SLOTS)
        required_count = min(1 << (block_count - 1).bit_length(), self.max_partition_count)
        while len(self.partitions) < required_count:
            self._add_partition()

    def get_table_set_address(self, partition_index: int) -> int:
        """Return the address of a partition's table pointers. It does not change on growth."""
        return int(self._partition_list.rows[partition_index])

    def update_table_pointers(self) -> None:
        """Publish the current address of every table, after a reallocation."""
        self.shared.update_addresses()
        for table_set, partition in zip(self._table_sets, self.partitions, strict=False):
            partition.update_addresses()
            table_set[:] = self._build_table_set(partition)
        self._python_views, self._header_lists = [], {}
        self.byte_views.clear()
        self.on_reallocate()

    def get_partition_headers(self, names: tuple[str, ...]) -> list[TableHeader]:
        """Return the headers of the tables `names` in every partition, until the next growth."""
        if (headers := self._header_lists.get(names)) is None:
            headers = [partition[name].header for partition in self.partitions for name in names]
            self._header_lists[names] = headers
        return headers

    def get_python_view(self, partition_index: int = 0) -> layout.Tables:
        """Return the tables for interpreted kernel functions. Valid until the next growth."""
        if not self._python_views:
            shared = self._create_python_tables(self.shared, CatalogTables, layout.ActorTables)
            shared |= self._create_python_tables(
                self.shared, layout.StateTables, layout.SharedTables
            )
            heap = self.shared["heap"]
            for name, (item_type, _) in _get_buffer_types(layout.HeapViews).items():
                shared[name] = Table(
                    item_type, heap.address, len(heap.bytes) // ctypes.sizeof(item_type)
                )
            partition_groups = (layout.ResultTables, layout.PartitionTables)
            views = [
                SimpleNamespace(**shared, **self._create_python_tables(buffer, *partition_groups))
                for buffer in self.partitions
            ]
            queues = [shared[name] for name in SHARED_QUEUES]
            queues += [getattr(view, name) for view in views for name in PARTITION_QUEUES]
            memory = [
                buffer.bytes
                for buffers in (self.shared, *self.partitions)
                for buffer in buffers.values()
            ]
            for view in views:
                view.partitions, view.queues, view.kept_alive = views, queues, memory
            self._python_views = views
        return cast(layout.Tables, self._python_views[partition_index])

    def _create_python_tables(
        self, buffers: dict[str, Buffer], *table_groups: type
    ) -> dict[str, Any]:
        tables: dict[str, Any] = {}
        for name, (item_type, is_table) in _get_buffer_types(*table_groups).items():
            buffer = buffers[name]
            table = (
                Table(item_type, buffer.address, buffer.header.capacity)
                if is_table
                else self.get_row(buffer)
            )
            queue, _, field_name = name.partition(".")
            if field_name:
                setattr(tables.setdefault(queue, SimpleNamespace()), field_name, table)
            else:
                tables[name] = table
        return tables

    def _count_occupied_slots(self) -> int:
        readable_count = self.shared["free_slots"].header.count - self.clock.first_free_slot
        return int(self.clock.alive_count + readable_count)

    def is_sparse(self) -> bool:
        """Return True if the world has many slots, and most of them are vacant."""
        slot_count = self.shared["handles"].header.count
        return (
            slot_count > MIN_SPARSE_SLOTS
            and slot_count > SPARSE_SLOT_RATIO * self._count_occupied_slots()
        )

    def list_occupied_slots(self) -> NDArray[np.intp]:
        """Return the slots whose actors are alive or still readable, in ascending order."""
        handles = self.shared["handles"]
        if not self.is_sparse():
            return (handles.used_rows[1:] != 0).nonzero()[0] + 1
        group_count = -(-handles.header.count // SLOT_GROUP_SIZE)
        groups = self.shared["group_alive_counts"].rows[:group_count].nonzero()[0]
        slots = (groups[:, None] * SLOT_GROUP_SIZE + np.arange(SLOT_GROUP_SIZE)).ravel()
        readable_slots = self.shared["free_slots"].used_rows["slot"][self.clock.first_free_slot :]
        return np.sort(np.append(slots[handles.rows[slots] > 0], readable_slots))

    def find_occupied_slots(self) -> Slots:
        """As `list_occupied_slots`, but return a slice if no slot is vacant."""
        slot_count = self.shared["handles"].header.count
        if self._count_occupied_slots() == slot_count - 1:
            return slice(1, slot_count)
        return self.list_occupied_slots()

    def get_rows_by_slot(self, name: str) -> NDArray[Any]:
        """Return a view of a table of `ActorTables`, with the shape (slot, row of that slot)."""
        slot_count, row_count = self.shared["handles"].header.count, self.rows_per_slot[name]
        return self.shared[name].rows[: slot_count * row_count].reshape(slot_count, row_count)

    def request_capacity(self, name: str, row_count: int) -> None:
        """Make the next `grow_tables` allocate capacity for `row_count` rows in total."""
        header = self.shared[name].header
        header.requested_count = max(header.requested_count, row_count)

    def grow_tables(self, can_refuse: bool = True) -> LimitError | None:
        """Grow each table that is at its limit, or for which more capacity was requested.

        Above `max_memory`, refuse requested capacity by raising LimitError if `can_refuse`.
        Otherwise grant it, and return the error. Rows that are in use always get their margin.
        """
        if any(partition.overrun for partition in self.partition_rows):
            raise RuntimeError(
                "A kernel function overran a table's margin. Please report this bug."
            )
        try:
            memory_error = self._resize_tables(can_refuse)
            self.update_table_pointers()
            return memory_error
        except BaseException as error:
            # Even after Ctrl-C, the kernel must not be left with the old addresses.
            self.update_table_pointers()
            if isinstance(error, MemoryError):
                raise LimitError(
                    f"The machine has no more memory for this world. "
                    f"{capacity.UNBOUNDED_GROWTH_HINT}"
                ) from error
            raise

    def _compute_heap_margin(self, heap_limit: int) -> int:
        partition_count = len(self.partitions)
        return capacity.compute_heap_margin(self.shared, partition_count, self.margin, heap_limit)

    def _resize_tables(self, can_refuse: bool) -> LimitError | None:
        capacity.grow_actor_tables(self.shared, self.rows_per_slot)
        self._add_required_partitions()
        heap = self.shared["heap"]
        heap.margin = self._compute_heap_margin(heap.header.limit)
        heap.header.limit = min(heap.header.limit, heap.header.capacity - heap.margin)
        requirements = capacity.pop_requirements([self.shared, *self.partitions])
        unmet = [item for item in requirements if item.row_count > item.buffer.header.limit]
        if not unmet:
            return None
        if error := capacity.find_memory_error(self.shared, requirements, self.max_memory):
            kept = [it for it in requirements if it.table_name not in capacity.DISCARDABLE_RESULTS]
            self.state_memory_error = capacity.find_memory_error(self.shared, kept, self.max_memory)
        for name, buffer, row_count, is_reservation in unmet:
            if error and can_refuse and is_reservation:
                row_count = buffer.header.count
                if row_count <= buffer.header.limit:
                    continue
            # The BVH's tables are filled before their counts are set, so their rows are lost.
            self.bvh_state.is_valid &= name not in ("bvh_proxies", "bvh_nodes")
            limit = capacity.compute_new_limit(buffer, row_count, error is not None)
            if buffer is heap:
                heap.margin = self._compute_heap_margin(limit)
            buffer.resize(limit, buffer.header.count)
        if error and can_refuse and any(item.is_reservation for item in unmet):
            raise error
        return error

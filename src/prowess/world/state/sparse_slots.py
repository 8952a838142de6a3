"""Snapshots of a world whose slots are mostly vacant, in time and memory that follow its actors."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.enums import NEVER
from prowess.kernel.layout.state import SLOT_GROUP_SIZE
from prowess.world.errors import LimitError
from prowess.world.runtime.engine import Engine
from prowess.world.state.schema import Array

MIN_COMPACTED_HEAP_WORDS = 1 << 16


class SparseSlots(NamedTuple):
    """The rows of slot 0 and of each occupied slot, for each table that is indexed by slot."""

    slots: NDArray[np.intp]
    rows: dict[str, Array]

    @property
    def nbytes(self) -> int:
        return self.slots.nbytes + sum(rows.nbytes for rows in self.rows.values())


def _view_slot_tables(engine: Engine) -> dict[str, Array]:
    """Return each table that is indexed by slot, with one raw item for each slot."""
    row_counts = engine.storage.rows_per_slot | {"movers": engine.catalog_flags.has_movement}
    return {
        name: engine.shared[name].bytes.view(f"V{row_count * engine.shared[name].itemsize}")
        for name, row_count in row_counts.items()
        if row_count and name != "group_alive_counts"
    }


def compact_heap_if_shrunk(engine: Engine) -> None:
    """Compact the heap if it has doubled, or the actors have halved, since the last compaction."""
    heap, (word_count, alive_count) = engine.shared["heap"], engine.last_compaction
    if heap.header.count > MIN_COMPACTED_HEAP_WORDS and (
        heap.header.count > 2 * word_count or 2 * engine.clock.alive_count < alive_count
    ):
        with suppress(LimitError):  # without memory for the copy, the snapshot is only larger
            engine._run_command(Command.COMPACT_HEAP, engine.reserved_heap_words)
        engine.last_compaction = heap.header.count, engine.clock.alive_count


def gather_sparse_slots(engine: Engine) -> SparseSlots:
    slots = np.append(0, engine.storage.list_occupied_slots())
    return SparseSlots(
        slots, {name: table[slots] for name, table in _view_slot_tables(engine).items()}
    )


def install_sparse_slots(engine: Engine, sparse: SparseSlots, slot_count: int) -> None:
    """Vacate all of the first `slot_count` slots, and then write those of `sparse`."""
    shared = engine.shared
    occupied_slots = engine.storage.list_occupied_slots()
    added_slots = slice(shared["handles"].header.count, slot_count)
    timer_times, alive_counts = shared["next_timer_times"].rows, shared["group_alive_counts"].rows
    tables = _view_slot_tables(engine)
    for table in tables.values():
        table[occupied_slots] = table[added_slots] = np.zeros((), table.dtype)
    timer_times[occupied_slots] = timer_times[added_slots] = NEVER
    for name, table in tables.items():
        table[sparse.slots] = sparse.rows[name]
    alive_slots = sparse.slots[shared["handles"].rows[sparse.slots] > 0]
    alive_counts[: len(alive_counts) // SLOT_GROUP_SIZE] = 0
    np.add.at(alive_counts, alive_slots // SLOT_GROUP_SIZE, 1)

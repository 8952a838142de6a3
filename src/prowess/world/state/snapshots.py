"""In-memory copies of a world's state, for rollback."""

from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from prowess.kernel.layout.runtime import Pass
from prowess.kernel.layout.tables import ActorTables, FightTables, ResultTables
from prowess.world.runtime.capacity import get_largest_block_words
from prowess.world.runtime.effect_epochs import EpochState
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.obstacle_sets import ObstacleSet
from prowess.world.runtime.storage import (
    FIXED_ROW_COUNTS,
    PARTITION_QUEUES,
    SHARED_QUEUES,
    get_field_types,
)
from prowess.world.runtime.tracked_arrays import StoredArray
from prowess.world.state.position_history import PositionHistory, install_position_history
from prowess.world.state.schema import MAX_INT
from prowess.world.state.sparse_slots import (
    SparseSlots,
    compact_heap_if_shrunk,
    gather_sparse_slots,
    install_sparse_slots,
)
from prowess.world.state.terrain import install_obstacles

_VARIABLE_SIZE_TABLES = (
    "heap",
    "free_slots",
    "projectiles",
    "movers",
    *(f"{queue}.{table}" for queue in SHARED_QUEUES for table in ("rows", "variables")),
)
_FIXED_SIZE_TABLES = {
    "clock": 1,
    "arenas": FIXED_ROW_COUNTS["arenas"],
    "free_lists": FIXED_ROW_COUNTS["free_lists"],
}
_TRANSIENT_TABLES = (
    *get_field_types(ResultTables),
    "tasks",
    "scratch",
    "evaluated_modifiers",
    "jobs",
    "candidates",
    "compaction_queue",
    "refreshed_slots",
    "max_changes",
    "launched_projectiles",
    *(f"{queue}.{table}" for queue in PARTITION_QUEUES for table in ("rows", "variables")),
)
_SLOT_TABLES = frozenset({*get_field_types(ActorTables), "movers"})
_GROWABLE_TABLES = ("handles", *_VARIABLE_SIZE_TABLES)
_IDLE = int(Pass.IDLE)
_generation_counter = count(1)


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """A world's whole state. It can be restored repeatedly, to any world with the same catalog."""

    fingerprint: str
    frame: int
    _row_counts: dict[str, int]
    _byte_counts: dict[str, int]  # of the tables in `_bytes`
    _bytes: NDArray[np.uint8]
    _largest_block_words: int
    _arrays: dict[str, StoredArray]
    _time_scale: float
    _applies_root_motion: bool
    _epoch_state: EpochState
    _obstacles: ObstacleSet
    _fights_token: object = None
    _position_history: PositionHistory | None = None
    _sparse_slots: SparseSlots | None = None
    _partition_count: int = 1

    @property
    def nbytes(self) -> int:
        array_bytes = sum(len(array.bytes) for array in self._arrays.values())
        sparse_bytes = self._sparse_slots.nbytes if self._sparse_slots else 0
        return len(self._bytes) + array_bytes + sparse_bytes

    def __repr__(self) -> str:
        return f"<Snapshot of frame {self.frame}: {self.nbytes:,} bytes>"


def check_idle(engine: Engine, operation_name: str) -> None:
    engine.check_not_busy()
    if (
        engine.frame_state.current_pass != _IDLE
        or engine.storage.partitions[0]["tasks"].header.count
    ):
        raise RuntimeError(
            f"{operation_name} works between steps and in result systems, not during a step."
        )


def _count_used_rows(engine: Engine) -> dict[str, int]:
    shared = engine.shared
    slot_count = shared["handles"].header.count
    row_counts = {
        name: slot_count * row_count for name, row_count in engine.storage.rows_per_slot.items()
    }
    for name in _VARIABLE_SIZE_TABLES:
        row_counts[name] = shared[name].header.count
    row_counts |= _FIXED_SIZE_TABLES
    if engine.fights_token:
        row_counts |= {name: shared[name].header.count for name in get_field_types(FightTables)}
    return row_counts


def count_state_bytes(engine: Engine) -> int:
    return sum(
        row_count * engine.shared[name].itemsize
        for name, row_count in _count_used_rows(engine).items()
    )


def take_snapshot(engine: Engine, time_scale: float) -> Snapshot:
    check_idle(engine, "snapshot()")
    sparse_slots = None
    if engine.storage.is_sparse() and not engine.fights_token:
        compact_heap_if_shrunk(engine)
        sparse_slots = gather_sparse_slots(engine)
    shared, row_counts = engine.shared, _count_used_rows(engine)
    byte_counts = {
        name: row_count * shared[name].itemsize
        for name, row_count in row_counts.items()
        if row_count and not (sparse_slots and name in _SLOT_TABLES)
    }
    data = np.empty(sum(byte_counts.values()), np.uint8)
    stored, views, offset = data.data, engine.storage.byte_views, 0
    for name, byte_count in byte_counts.items():
        stored[offset : offset + byte_count] = views[name][1][:byte_count]
        offset += byte_count
    snapshot = object.__new__(Snapshot)  # a frozen constructor would add a quarter to a small one
    vars(snapshot).update(
        fingerprint=engine.catalog.fingerprint,
        frame=engine.clock.frame,
        _row_counts=row_counts,
        _byte_counts=byte_counts,
        _bytes=data,
        _largest_block_words=get_largest_block_words(shared),
        _arrays=engine.tracked_arrays.copy_arrays(),
        _time_scale=time_scale,
        _applies_root_motion=engine.config.applies_root_motion,
        _epoch_state=engine.effect_epochs.state,
        _obstacles=engine.obstacles,
        _fights_token=engine.fights_token,
        _position_history=engine.position_history,
        _sparse_slots=sparse_slots,
        _partition_count=len(engine.storage.partitions),
    )
    return snapshot


def allocate_generation() -> int:
    """Return a new generation, which separates new actors from those that a restore discarded."""
    return next(_generation_counter) % MAX_INT + 1


def reset_transient_state(engine: Engine) -> None:
    """Discard results and any unfinished frame, and force handles to revalidate."""
    for header in engine.storage.get_partition_headers(_TRANSIENT_TABLES):
        if header.count or engine.fatal_error is not None:
            header.count = header.requested_count = 0
    for partition in engine.storage.partition_rows:
        partition.stop_status = partition.hook = partition.first_unbudgeted_index = 0
        partition.postponed_compaction_count = partition.query_count = 0
        partition.direct_request_done = partition.needs_capacity = False
    engine.frame_state.current_pass = _IDLE
    engine.frame_state.is_overloaded = False
    engine.invalidate_bvh()
    if engine.position_history is not None:
        install_position_history(engine, None)
    engine.frame_state.generation = allocate_generation()
    engine.fatal_error, engine.frame_state.is_busy = None, False
    engine.invalidate_view_cache()


def check_replaceable(engine: Engine, operation_name: str) -> None:
    """As `check_idle`, but allow a fatal error: replacing the state is how to recover from it."""
    if engine.fatal_error is None:
        check_idle(engine, operation_name)


def _discard_failed_state(engine: Engine, row_counts: dict[str, int]) -> None:
    """Truncate tables that exceeded a limit, so that they do not count against the new state."""
    reset_transient_state(engine)
    for name in (
        *_VARIABLE_SIZE_TABLES,
        "direct_requests.rows",
        "direct_requests.variables",
        "staged_variables",
    ):
        header = engine.shared[name].header
        header.count = min(header.count, row_counts.get(name, 0))
    engine.shared["arenas"].rows["largest_block_words"] = 0


def reserve_capacity(engine: Engine, row_counts: dict[str, int], largest_block_words: int) -> None:
    """Reserve `row_counts` rows in each table, and a heap block of `largest_block_words`."""
    shared, fatal_error = engine.shared, engine.fatal_error
    if fatal_error is not None:
        _discard_failed_state(engine, row_counts)
    needs_capacity = any(row_counts[name] >= shared[name].header.limit for name in _GROWABLE_TABLES)
    if (
        needs_capacity
        or fatal_error is not None
        or largest_block_words > get_largest_block_words(shared)
    ):
        for name in _GROWABLE_TABLES:
            engine.storage.request_capacity(name, row_counts[name] + 1)
        block_words = shared["arenas"].rows["largest_block_words"]
        block_words[0] = max(block_words[0], largest_block_words)
        try:
            # The rows in use are about to be replaced, so they do not count against `max_memory`.
            engine.grow_tables(can_refuse=False)
        except Exception:
            if fatal_error is not None:
                engine.fatal_error, engine.frame_state.is_busy = fatal_error, True
            raise


def check_restorable(engine: Engine, snapshot: Snapshot) -> None:
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"restore() takes the result of snapshot(), not {snapshot!r:.60}.")
    if snapshot.fingerprint != engine.catalog.fingerprint:
        raise ValueError("That snapshot is from a world with another catalog. Use a save instead.")
    if snapshot._fights_token is not engine.fights_token:
        raise ValueError("A snapshot of fights is valid only in its own world, until a reset.")
    engine.tracked_arrays.check_compatibility(snapshot._arrays)
    check_replaceable(engine, "restore()")


def restore_snapshot(engine: Engine, snapshot: Snapshot) -> None:
    check_restorable(engine, snapshot)
    shared, row_counts = engine.shared, snapshot._row_counts
    reserve_capacity(engine, row_counts, snapshot._largest_block_words)
    handles = shared["handles"]
    slot_count, sparse_slots = row_counts["handles"], snapshot._sparse_slots
    if sparse_slots:
        install_sparse_slots(engine, sparse_slots, slot_count)
    elif slot_count < handles.header.count:
        handles.rows[slot_count : handles.header.count] = 0
        shared["group_alive_counts"].rows[slot_count : handles.header.count] = 0
    stored, views, offset = snapshot._bytes.data, engine.storage.byte_views, 0
    for name, row_count in row_counts.items():
        views[name][0].count = row_count
    for name, byte_count in snapshot._byte_counts.items():
        views[name][1][:byte_count] = stored[offset : offset + byte_count]
        offset += byte_count
    if max(len(engine.storage.partitions), snapshot._partition_count) > 1:
        # The snapshot may be from a world with another assignment of slots to partitions.
        arenas = shared["arenas"].rows
        arenas["actor_flags"] = np.bitwise_or.reduce(arenas["actor_flags"])
    engine.tracked_arrays.restore_arrays(snapshot._arrays)
    engine.config.applies_root_motion = snapshot._applies_root_motion
    engine.effect_epochs.begin_epoch(engine.storage, snapshot._epoch_state)
    reset_transient_state(engine)
    install_obstacles(engine, snapshot._obstacles)
    if snapshot._position_history is not None:
        install_position_history(engine, snapshot._position_history)

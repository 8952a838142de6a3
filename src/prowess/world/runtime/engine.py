"""Calls the kernel, and handles each status with which it returns to Python."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any, NoReturn, Self
from weakref import WeakMethod

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.commands import NO_CAPACITY, ActorOperation, Command
from prowess.kernel.layout.enums import VariableKey
from prowess.kernel.layout.runtime import (
    BvhState,
    CatalogFlags,
    FrameState,
    Partition,
    Pass,
    Status,
    ThreadState,
    WorldConfig,
)
from prowess.kernel.layout.state import SLOT_BITS, Clock
from prowess.kernel.layout.terrain import POINT_Y_NAME
from prowess.world.errors import LimitError
from prowess.world.runtime.buffers import Buffer
from prowess.world.runtime.catalog_setup import get_storage_template
from prowess.world.runtime.commands import KernelCommands
from prowess.world.runtime.cpu_backend import CpuBackend
from prowess.world.runtime.cpu_quota import get_partition_limit
from prowess.world.runtime.effect_epochs import EffectEpochs
from prowess.world.runtime.exported_arrays import ExportedArrays
from prowess.world.runtime.interrupts import defer_interrupts, run_atomically
from prowess.world.runtime.obstacle_sets import EMPTY_OBSTACLES, ObstacleSet
from prowess.world.runtime.overload import Overload
from prowess.world.runtime.storage import Storage
from prowess.world.runtime.tracked_arrays import TrackedArrays

PARALLEL_JOB_THRESHOLD = 500  # jobs in a pass above which worker threads are worth waking

# Plain integers, because reading an enum member is slow. The kernel returns statuses negated.
RESUME_FRAME = int(Command.RESUME_FRAME)
RESUME_DIRECT_REQUESTS = int(Command.RESUME_DIRECT_REQUESTS)
GROW, BUSY, PARALLELIZE = -Status.GROW, -Status.BUSY, -Status.PARALLELIZE
HOOK, PAUSE, NESTED = -Status.HOOK, -Status.PAUSE, -Status.NESTED
_BYTE_VIEW_TABLES = ("actor_flags", "actor_headers", "heap", "tag_bits")
RESUME_ONLY = -99  # a pseudo-status: resume the kernel without handling anything


def create_weak_callback(method: Callable[..., None]) -> Callable[..., None]:
    """Wrap `method` without a reference cycle, so that a world is freed with its last reference."""
    reference = WeakMethod(method)

    def invoke_method(*args: int) -> None:
        if bound_method := reference():
            bound_method(*args)

    return invoke_method


class ViewCache:
    """Memory views for fast reads by handles. A restore marks it stale and creates a new one."""

    __slots__ = (
        "actor_flags", "bodies", "current_value_offsets", "generation", "handles", "headers",
        "heap", "is_stale", "tag_bytes", "values",
    )  # fmt: skip

    def __init__(self, current_value_offsets: dict[str, int], generation: int = 0) -> None:
        self.current_value_offsets, self.generation = current_value_offsets, generation
        self.is_stale = False
        self.set_views()

    def set_views(self, *views: Any) -> None:
        """Take the views in the order of `get_views`. With none, release the memory."""
        self.handles, self.values, self.bodies, self.actor_flags, *byte_views = views or ((),) * 7
        self.headers, self.heap, self.tag_bytes = byte_views

    def get_views(self) -> tuple[Any, ...]:
        typed_views = self.handles, self.values, self.bodies, self.actor_flags
        return *typed_views, self.headers, self.heap, self.tag_bytes


class Engine(KernelCommands):
    """One world's tables, and the loop that drives the kernel over them."""

    __slots__ = ("call_kernel",)  # all that a step reads; `__dict__` would add cache misses
    _shares_catalog = True  # False if this world writes to the catalog's tables

    def __init__(self, catalog: Catalog, partition_count: int) -> None:
        self.tracked_arrays = TrackedArrays()
        self.on_pause: Callable[[int], None] = lambda stage: None
        self.on_hook: Callable[[int], None] = lambda hook: None
        self.before_read: Callable[[Any], None] | None = None  # receives the actor or actors
        self.has_exported_arrays = False
        self.exported_arrays: ExportedArrays | None = None
        self.effect_epochs = EffectEpochs()
        self._is_frame_running = False
        self.fatal_error: BaseException | None = None
        self._spawn_count_at_start: int | None = None  # of the spawn in progress, if any
        self._create_tables(catalog, partition_count)

    @property
    def _engine(self) -> Self:
        """For `hold_lock`."""
        return self

    def _create_tables(self, catalog: Catalog, partition_count: int) -> None:
        self.catalog = catalog
        self.thread_count = partition_count
        self._overload: Overload | None = None
        storage = Storage(
            get_storage_template(catalog), min(partition_count, get_partition_limit())
        )
        if not self._shares_catalog:
            storage.unshare_catalog()
        if hasattr(self, "frame_state"):
            storage.frame_state.owner_thread = self.frame_state.owner_thread
            storage.frame_state.is_locked = self.frame_state.is_locked
        self.storage: Storage = storage
        self.shared: dict[str, Buffer] = storage.shared
        self.clock: Clock = storage.clock
        self.config: WorldConfig = storage.config
        self.catalog_flags: CatalogFlags = storage.catalog_flags
        self.frame_state: FrameState = storage.frame_state
        self.bvh_state: BvhState = storage.bvh_state
        self.thread_state: ThreadState = storage.thread_state
        self.main_partition: Partition = storage.partition_rows[0]
        self.backend = CpuBackend(storage)
        self.call_kernel = self.backend.entry_points[0]
        self.view_cache: ViewCache = ViewCache(
            {name: 2 * index + 1 for index, name in enumerate(catalog.attributes)}
        )
        self.obstacles: ObstacleSet = EMPTY_OBSTACLES
        self.position_history: Any = None  # see `state/position_history.py`
        self.point_y_key = int(catalog.tables["catalog_info"]["point_y_key"][0])
        self.wait_descriptions: Any = catalog.wait_descriptions
        self.fights_token: object = None
        """A unique object if this world holds fights, and otherwise None."""
        storage.on_reallocate = create_weak_callback(self._update_view_cache)
        self.thread_state.parallel_job_threshold = PARALLEL_JOB_THRESHOLD
        self.reserved_heap_words: int = self.shared["heap"].header.count
        self.last_compaction = 0, 0
        """The heap's words and the living actors after it."""
        self._update_view_cache()

    @contextmanager
    def switch_catalog(self, catalog: Catalog) -> Iterator[None]:
        """Switch to empty tables for `catalog`. Restore the old tables if the block raises."""
        self.invalidate_view_cache()
        storage, old_view_cache = self.storage, self.view_cache
        config, thread_state = self.config, self.thread_state
        previous_attributes = {
            name: getattr(self, name) for name in (*vars(self), *Engine.__slots__)
        }
        slot_capacity = self.shared["handles"].header.limit
        try:
            self._create_tables(catalog, self.thread_count)
            self.config.max_actors = config.max_actors
            self.config.pause_mask = config.pause_mask
            self.config.is_scripted = config.is_scripted
            self.thread_state.parallel_job_threshold = thread_state.parallel_job_threshold
            self.storage.max_memory = storage.max_memory
            # Handles from before a restore still read their slots.
            self.storage.request_capacity("handles", slot_capacity)
            self.storage.grow_tables()
            yield
        except BaseException:
            for name, value in previous_attributes.items():
                setattr(self, name, value)
            self._update_view_cache()
            raise
        old_view_cache.is_stale = True

    def _update_view_cache(self) -> None:
        shared, bodies = self.shared, self.shared["bodies"]
        if self.exported_arrays is not None:
            self.exported_arrays.revoke_stale_views(bodies)
        self.view_cache.set_views(
            shared["handles"].rows.data,
            shared["values"].bytes.view(np.float64).data,
            (bodies.item_type * bodies.header.capacity).from_buffer(bodies.bytes),
            *(shared[name].bytes.data for name in _BYTE_VIEW_TABLES),
        )

    def invalidate_view_cache(self) -> None:
        """Force every handle to revalidate its actor's generation."""
        old_cache = self.view_cache
        cache = ViewCache(old_cache.current_value_offsets, self.frame_state.generation)
        cache.set_views(*old_cache.get_views())
        self.view_cache, old_cache.is_stale = cache, True
        old_cache.set_views()

    def get_value_key(self, name: str) -> int:
        """Return the variable key of the caller value `name`. Only `event` is also built in."""
        key = -1 - self.catalog.values.id(name)
        if VariableKey.ABILITY <= key < VariableKey.EVENT or name == POINT_Y_NAME:
            raise ValueError(f"The value {name!r} is reserved for the runtime. Use another name.")
        return key

    def invalidate_bvh(self) -> None:
        """Mark the BVH as out of date, after a write to a body."""
        self.bvh_state.is_valid = False
        self.bvh_state.pending_count = self.main_partition.query_count = 0

    def mark_body_changed(self, slot: int) -> None:
        """Record a write to one body, which the next query applies to the BVH in place."""
        state = self.bvh_state
        if state.is_valid or state.pending_count:
            pending = self.shared["pending_bodies"]
            if state.pending_count >= pending.header.limit:
                self.invalidate_bvh()
                return
            pending.rows[state.pending_count] = slot
            state.pending_count, state.is_valid = state.pending_count + 1, False

    def check_not_busy(self) -> None:
        state = self.frame_state
        if state.is_busy or (state.owner_thread and state.owner_thread != get_ident()):
            self.raise_busy_error()

    def raise_busy_error(self) -> NoReturn:
        if self.fatal_error is not None:
            raise RuntimeError(
                f"This world stopped halfway through a step: {self.fatal_error} Restore a snapshot."
            )
        raise RuntimeError("This world is in use on another thread. Use a lock.")

    @run_atomically
    def grow_tables(self, can_refuse: bool = True) -> None:
        """Grow the tables outside a frame or a direct request."""
        if self.frame_state.is_busy:
            self.raise_busy_error()
        try:
            self.frame_state.is_busy = True
            self.storage.grow_tables(can_refuse)
        except Exception as error:
            # Otherwise the next request would receive these variables.
            self.shared["staged_variables"].header.count = 0
            if isinstance(error.__cause__ or error, MemoryError | RuntimeError) and (
                not self._is_consistent()
            ):
                self.fatal_error = error
            raise
        finally:
            self.frame_state.is_busy = self.fatal_error is not None

    def _is_consistent(self) -> bool:
        """Return False if a task or spawn is incomplete, or the heap's margin is in use."""
        heap, tasks = self.shared["heap"].header, self.storage.partitions[0]["tasks"].header
        is_mid_spawn = self._spawn_count_at_start not in (None, self.clock.spawn_count)
        return heap.count <= heap.limit and tasks.count == 0 and not is_mid_spawn

    @contextmanager
    def guard_spawn(self, created_count: int = 0) -> Iterator[None]:
        """If the block exceeds a limit, despawn its actors, and the last `created_count` before."""
        outer_spawn_count = self._spawn_count_at_start
        self._spawn_count_at_start = self.clock.spawn_count - created_count
        try:
            yield
        except LimitError:
            if self.fatal_error is None and self.clock.spawn_count != self._spawn_count_at_start:
                handles = self.shared["handles"].used_rows
                new_handles = handles[handles >> SLOT_BITS > self._spawn_count_at_start]
                self.run_actor_operation_batch(ActorOperation.DESPAWN, new_handles)
            raise
        finally:
            self._spawn_count_at_start = outer_spawn_count

    @defer_interrupts
    def grow_tables_for_task(self) -> None:
        """Grow the tables for a suspended task, which must finish even above `max_memory`."""
        if self._overload:
            self._overload.discard_new_results()
        try:
            memory_error = self.storage.grow_tables(False)
        except Exception as error:
            self.fatal_error, self.frame_state.is_busy, self._overload = error, True, None
            raise
        if memory_error:
            self._overload = self._overload or Overload(self.storage, memory_error)
            if self.storage.state_memory_error:
                self._overload.stop_jobs(self.storage.state_memory_error)

    def raise_if_overloaded(self) -> None:
        """Raise the error of an overload, once the outermost step or request has ended."""
        overload = self._overload
        is_idle = self.frame_state.current_pass == Pass.IDLE
        if overload and is_idle and self.storage.partitions[0]["tasks"].header.count == 0:
            self._overload = None
            overload.finish()
            raise overload.error

    def handle_capacity_status(self, status: int) -> None:
        if status == BUSY:
            self.raise_busy_error()
        self.grow_tables()

    def finish_direct_request(self, status: int) -> int:
        """Handle statuses until the direct request completes, and return its outcome code."""
        if status == BUSY:
            self.raise_busy_error()
        return self._handle_status(status, RESUME_DIRECT_REQUESTS)

    def finish_interrupted_request(self) -> None:
        """After an exception, complete this thread's request, or discard its staged variables."""
        if self.frame_state.owner_thread == get_ident():
            self._finish_own_request()

    @run_atomically
    def _finish_own_request(self) -> None:
        self.shared["staged_variables"].header.count = 0
        if self.fatal_error is None and (self.frame_state.is_busy or self.main_partition.hook):
            self._handle_status(HOOK if self.main_partition.hook else GROW, RESUME_DIRECT_REQUESTS)

    def retry_direct_request(self, status: int, *args: float) -> int:
        """Complete a single request whose first call, with `args`, returned `status`."""
        while status == NO_CAPACITY:
            self.grow_tables()
            status = self.call_kernel(*args)
        return self.finish_direct_request(status)

    @defer_interrupts
    def finish_spawn(self, status: int) -> int:
        """Complete a SPAWN_ACTOR command that returned `status`, and return the new handle."""
        if status == BUSY:
            self.raise_busy_error()
        handle = self.main_partition.spawned_handle
        with self.guard_spawn(1):
            self.finish_direct_request(status)
        return handle

    def run_frame(self, status: int) -> None:
        """Handle statuses until the frame ends. After an exception, call `finish_frame`."""
        if status == BUSY:
            self.raise_busy_error()
        if status == NESTED:
            raise RuntimeError("step() was called during a step or a request of the same world.")
        try:
            self._is_frame_running = True
            self._handle_status(status, RESUME_FRAME)
        finally:
            self._is_frame_running = False

    def finish_frame(self) -> None:
        """After an exception, run the rest of this thread's frame without systems."""
        if self.frame_state.owner_thread == get_ident() and not self._is_frame_running:
            self._finish_own_frame()

    @run_atomically
    def _finish_own_frame(self) -> None:
        pause_mask, self.config.pause_mask = self.config.pause_mask, 0
        try:
            if self.fatal_error is None and self.frame_state.current_pass != Pass.IDLE:
                self.run_frame(GROW if self.frame_state.is_busy else RESUME_ONLY)
        finally:
            self.config.pause_mask = pause_mask

    def _handle_status(self, status: int, resume_command: int) -> int:
        """With GROW and PARALLELIZE the kernel sets `is_busy`: it cannot resume until handled."""
        while status < 0:
            if status == PAUSE:
                self.on_pause(self.frame_state.current_pass)
            elif status == HOOK:
                hook, self.main_partition.hook = self.main_partition.hook, 0
                self.on_hook(hook)
            elif status == PARALLELIZE:
                if status := self.backend.run_frame_parallel(self.call_kernel):
                    continue
            elif status == GROW:
                self.grow_tables_for_task()
                self.frame_state.is_busy = False
            elif status == BUSY or self.fatal_error is not None:
                self.raise_busy_error()
            status = self.call_kernel(resume_command)
        if self._overload:
            self.raise_if_overloaded()
        return status

"""Binds a world's tables to the compiled or interpreted kernel, and runs frames on threads."""

import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

from prowess.kernel.compiler.settings import JIT_DISABLED
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.runtime import Status
from prowess.kernel.targets.cpu.loader import load_kernel
from prowess.world.runtime.interrupts import defer_interrupts
from prowess.world.runtime.storage import Storage
from prowess.world.runtime.thread_pool import submit_worker_tasks
from prowess.world.runtime.threading_policy import ThreadingPolicy

MIN_SLOTS_PER_THREAD = 4096  # with fewer, waking a worker thread costs more than it saves
DEFAULT_ARGUMENTS = (0, 0, 0, 0, 0, 0.0, 0, 0, 0)  # the command, then `CommandArguments`
_RUN_FRAME_PARALLEL, _GROW = int(Command.RUN_FRAME_PARALLEL), -Status.GROW

EntryPoint = Callable[..., int]


def warm() -> Path | None:
    """Load the kernel now, compiling it if no prebuilt library matches.

    Return the directory of its machine code, or None if that is not on disk.
    """
    path = None if JIT_DISABLED else load_kernel().path
    return path and path.parent


@defer_interrupts
def _call_interpreted_kernel(storage: Storage, partition_index: int, *args: Any) -> int:
    # Deferred: a prebuilt kernel starts without importing the modules that it was compiled from.
    from prowess.kernel.targets.cpu.entry import enter_kernel

    tables = storage.get_python_view(partition_index)
    return int(enter_kernel(tables, *args, *DEFAULT_ARGUMENTS[len(args) :]))


class CpuBackend:
    """The kernel's entry points for one `Storage`: one for each partition."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._is_interpreted = JIT_DISABLED
        self._threading_policy = ThreadingPolicy()
        self.entry_points = [self._bind_partition(0)]

    def _bind_partition(self, index: int) -> EntryPoint:
        if self._is_interpreted:
            return partial(_call_interpreted_kernel, self._storage, index)
        return load_kernel().bind(self._storage.get_table_set_address(index))

    def get_c_entry_point(self) -> tuple[EntryPoint, int]:
        """Return the entry point in a form that Numba code can call, and its first argument."""
        if self._is_interpreted:
            return partial(_call_interpreted_kernel, self._storage), 0
        argument_types = (
            ctypes.c_double if type(default) is float else ctypes.c_int64
            for default in DEFAULT_ARGUMENTS
        )
        prototype = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, *argument_types)
        return prototype(load_kernel().c_address), self._storage.get_table_set_address(0)

    def run_frame_parallel(self, call_kernel: EntryPoint) -> int:
        """Continue the frame through `call_kernel`, with worker threads if they are faster.

        Return the kernel's negated status, or 0 when the frame is complete.
        """
        storage, start_time = self._storage, perf_counter()
        if self._threading_policy.should_use_threads and not self._is_interpreted:
            thread_count = max(storage.clock.alive_count // MIN_SLOTS_PER_THREAD, 2)
            for index in range(len(self.entry_points), len(storage.partitions)):
                self.entry_points.append(self._bind_partition(index))
            submit_worker_tasks(self.entry_points[1:thread_count], storage)
        status = call_kernel(_RUN_FRAME_PARALLEL)
        if status != _GROW:
            job_count = storage.thread_state.parallel_job_count
            self._threading_policy.record_frame(perf_counter() - start_time, job_count)
        return status

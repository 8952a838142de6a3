"""The worker threads for large frames. All worlds share them."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue

from prowess.kernel.layout.commands import Command

# An entry point, and the owner of its tables: a worker may start after the frame has ended.
WorkerTask = tuple[Callable[[int], int], object]

_task_queue: SimpleQueue[WorkerTask] = SimpleQueue()
_threads: list[threading.Thread] = []


def _reset_pool() -> None:
    global _task_queue
    _task_queue = SimpleQueue()
    _threads.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_pool)


def _run_worker_task(task: WorkerTask) -> None:
    task[0](Command.RUN_WORKER)


def _run_worker_loop(task_queue: SimpleQueue[WorkerTask]) -> None:
    while True:
        _run_worker_task(task_queue.get())


def submit_worker_tasks(entry_points: Sequence[Callable[[int], int]], storage: object) -> None:
    """Queue one task for each of `entry_points`. The frame completes even if none of them runs."""
    if len(_threads) < len(entry_points):
        _start_threads(len(entry_points))
    if _task_queue.qsize() < 2 * len(_threads):
        for entry_point in entry_points:
            _task_queue.put((entry_point, storage))


def _start_threads(thread_count: int) -> None:
    with suppress(RuntimeError):  # the operating system's thread limit
        while len(_threads) < thread_count:
            thread = threading.Thread(
                target=_run_worker_loop, args=(_task_queue,), name="prowess", daemon=True
            )
            thread.start()
            _threads.append(thread)

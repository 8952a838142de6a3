"""Ends a step or direct request that exceeded `max_memory`, leaving the world consistent."""

from prowess.world.errors import LimitError
from prowess.world.runtime.capacity import DISCARDABLE_RESULTS
from prowess.world.runtime.storage import Storage

DISCARD_INTERVAL_ROWS = 16_384  # the minimum capacity for new rows between two discards


class Overload:
    """While it exists, new results are discarded.

    If that is enough, the work is completed, so the state does not depend on threads. Otherwise the
    kernel finishes its current jobs and starts no others.
    """

    def __init__(self, storage: Storage, error: LimitError) -> None:
        self._storage, self.error = storage, error
        self._result_counts = [
            (partition[name], partition[name].header.count)
            for partition in storage.partitions
            for name in DISCARDABLE_RESULTS
        ]

    def stop_jobs(self, error: LimitError) -> None:
        if not self._storage.frame_state.is_overloaded:
            self._storage.frame_state.is_overloaded, self.error = True, error

    def discard_new_results(self) -> None:
        for buffer, row_count in self._result_counts:
            buffer.header.count = min(buffer.header.count, row_count)
            if buffer.header.requested_count:
                buffer.header.requested_count = row_count + DISCARD_INTERVAL_ROWS

    def finish(self) -> None:
        self.discard_new_results()
        for buffer, _ in self._result_counts:
            buffer.header.requested_count = 0
        self._storage.frame_state.is_overloaded = False

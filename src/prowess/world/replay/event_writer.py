"""Buffers a recording's events, and stores them as compressed segments."""

import os
import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from threading import RLock, Timer
from typing import Any

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE
from prowess.version import VERSION
from prowess.world.replay.schema import RULES_VERSION, TABLES, EventType
from prowess.world.replay.segment_store import SegmentStore
from prowess.world.runtime.interrupts import defer_interrupts
from prowess.world.saves import container
from prowess.world.saves.container import FilePath
from prowess.world.saves.name_mapping import get_name_lists

FLUSH_SECONDS = 0.5  # of wall time, or of the world's time
SEGMENT_BYTES = 8 << 20  # before compression
MAX_QUEUED_BYTES = 256 << 20  # compressed bytes kept in memory while the disk refuses writes
_EVENT_BYTES = 128  # the memory of one buffered event


class EventWriter:
    """Hold `lock` while adding events: a timer flushes those of a game that has gone idle."""

    def __init__(self, path: Path | None, catalog: Catalog) -> None:
        self._path, self._catalog, self._store = path, catalog, SegmentStore(path)
        self._project_path = catalog.path and catalog.path.resolve()
        self.lock = RLock()
        self.is_at_boundary = False
        """False during a frame or a spawn, where a replay must not end."""
        self.has_overflowed = False
        """True once MAX_QUEUED_BYTES was exceeded. Later events are discarded."""
        self._string_table: dict[str, int] = {}
        self._timer: Timer | None = None
        self._is_flush_due = self._has_segments = self._has_warned = self._is_closed = False
        self._clear_buffers()

    def _clear_buffers(self) -> None:
        self._columns: dict[tuple[str, str], bytearray] = defaultdict(bytearray)
        self._events: list[tuple[int, ...]] = []
        self._stored_string_count = len(self._string_table)
        self._buffered_bytes = self._buffered_flicks = self._step_count = 0

    def intern_string(self, text: str | None) -> int:
        if text is None:
            return NONE
        return self._string_table.setdefault(text, len(self._string_table))

    def add_event(
        self, event_type: EventType, count: int, number: int, *strings: str | None
    ) -> None:
        self._events.append((event_type, count, number, *map(self.intern_string, strings)))
        self._buffered_bytes += _EVENT_BYTES
        if event_type == EventType.STEP:
            self._buffered_flicks += number
            self._step_count += 1

    def append_rows(self, table: str, columns: dict[str, Any]) -> None:
        fields = TABLES[table].fields
        for key, column in columns.items():
            values = np.ascontiguousarray(column, fields[key].dtype)
            self._columns[table, key] += values.data
            self._buffered_bytes += values.nbytes

    def count_requests(self) -> int:
        """Return the number of requests in the current segment."""
        itemsize = TABLES["requests"].fields["verb"].itemsize
        return len(self._columns.get(("requests", "verb"), b"")) // itemsize

    def _get_project_path(self, path: FilePath | None) -> str | None:
        if path is None or (project := self._project_path) is None:
            return None
        directory = Path(path).resolve().parent
        if project.drive == directory.drive:
            project = Path(os.path.relpath(project, directory))
        return project.as_posix()

    def _encode_segment(self, path: FilePath | None, is_last: bool) -> bytes:
        columns = {
            f"{table}.{key}": np.frombuffer(data, TABLES[table].fields[key].dtype)
            for (table, key), data in self._columns.items()
        }
        fields = TABLES["events"].fields
        events = np.array(self._events, np.int64).reshape(-1, len(fields)).T
        columns |= {f"events.{key}": column for key, column in zip(fields, events, strict=True)}
        header: dict[str, Any] = {
            "words": list(islice(self._string_table, self._stored_string_count, None)),
            "steps": self._step_count,
            "last": is_last and not self.has_overflowed,
        }
        if is_last or not self._has_segments:
            header["project"] = self._get_project_path(path)
        if not self._has_segments:
            header |= {
                "release": VERSION,
                "catalog": self._catalog.fingerprint,
                "names": get_name_lists(self._catalog),
                "rules": RULES_VERSION,
                "streamed": self._path is not None,
            }
        return b"".join(container.encode_container("replay", header, columns, compress=True))

    def create_file(self) -> None:
        if self._path:
            self._store.create_file(self._encode_segment(self._path, False))
            self._has_segments = True
            self._clear_buffers()

    def mark_boundary(self) -> None:
        """Note that a replay may end here, and flush if the buffers are large or old enough."""
        self.is_at_boundary = True
        if self._buffered_bytes >= SEGMENT_BYTES:
            self._flush_events()
        elif self._path and self._events:
            if self._is_flush_due or self._buffered_flicks >= FLUSH_SECONDS * FLICKS_PER_SECOND:
                self._flush_events()
            elif self._timer is None:
                self._timer = Timer(FLUSH_SECONDS, self._handle_timeout)
                self._timer.daemon = True
                self._timer.start()

    def _handle_timeout(self) -> None:
        with self.lock:
            self._timer, self._is_flush_due = None, True
            if self.is_at_boundary and self._events and not self._is_closed:
                self._flush_events()

    def _queue_segment(self) -> None:
        if not self.has_overflowed:
            self._store.queue_segment(self._encode_segment(self._path, False))
        self._has_segments, self._is_flush_due = True, False
        self._clear_buffers()

    @defer_interrupts
    def _flush_events(self) -> None:
        """Store the buffered events. A write error must not abort the game's own call."""
        self._queue_segment()
        try:
            self._store.write_queued_segments()
        except OSError as error:
            self.has_overflowed |= self._store.queued_bytes > MAX_QUEUED_BYTES
            if not self._has_warned:
                self._has_warned = True
                message = (
                    f"{self._path} cannot be written: {error}. The recording keeps up to "
                    f"{MAX_QUEUED_BYTES >> 20} MiB in memory, and retries."
                )
                warnings.warn(message, RuntimeWarning, stacklevel=1)

    def read_chunks(self, path: FilePath | None) -> Iterator[bytes]:
        """Yield a complete replay, whose project is relative to `path`."""
        if self.has_overflowed:
            self._clear_buffers()
        yield from self._store.read_chunks()
        yield self._encode_segment(path, True)

    def save_copy(self, path: FilePath) -> None:
        if self._store.is_stored_at(path):  # replacing it would detach the open file
            self._queue_segment()
            self._store.write_queued_segments()
        else:
            container.write_file(path, self.read_chunks(path))

    def close_file(self) -> None:
        self._is_closed = True
        if self._timer is not None:
            self._timer.cancel()
        if self.has_overflowed:
            self._clear_buffers()
        if self._path:
            self._store.close_file(self._encode_segment(self._path, True))

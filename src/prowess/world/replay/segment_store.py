"""The encoded segments of a recording, in a file or in memory."""

import io
import os
from collections import deque
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from prowess.world.errors import SaveError
from prowess.world.saves import container

_COPY_BYTES = 1 << 20
_TRAILER_BYTES = 4  # a segment's CRC


class SegmentStore:
    """Append-only storage. A segment stays queued until written, so a write can be retried."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._file: BinaryIO | None = None if path else io.BytesIO()
        self._queue: deque[bytes] = deque()
        self._written_bytes = 0
        self._trailer = b""

    @property
    def queued_bytes(self) -> int:
        return sum(map(len, self._queue))

    def create_file(self, first_segment: bytes) -> None:
        """Replace the file atomically, so that it is playable from the start."""
        assert self._path is not None
        container.write_file(self._path, [first_segment])
        self._file = open(self._path, "r+b", buffering=0)
        self._written_bytes, self._trailer = len(first_segment), first_segment[-_TRAILER_BYTES:]

    def queue_segment(self, segment: bytes) -> None:
        self._queue.append(segment)

    def _write_at_end(self, segment: bytes) -> None:
        """Write over any part of a segment that a failed write left."""
        assert self._file is not None
        self._file.seek(self._written_bytes)
        self._file.truncate()
        remaining = memoryview(segment)
        while remaining:
            remaining = remaining[self._file.write(remaining) :]

    def write_queued_segments(self) -> None:
        while self._queue:
            self._write_at_end(self._queue[0])
            self._written_bytes += len(self._queue[0])
            self._trailer = self._queue.popleft()[-_TRAILER_BYTES:]

    def is_stored_at(self, path: container.FilePath) -> bool:
        if self._path is None or self._file is None or not os.path.exists(path):
            return False
        return os.path.samestat(os.fstat(self._file.fileno()), os.stat(path))

    def close_file(self, last_segment: bytes) -> None:
        """Complete the file on disk. After an OSError, this can be called again."""
        if self._path is None or self._file is None:
            return
        if self.is_stored_at(self._path):
            self.write_queued_segments()
            self._write_at_end(last_segment)
            os.fsync(self._file.fileno())
        else:  # the file was deleted or moved, but is still open
            container.write_file(self._path, chain(self.read_chunks(), [last_segment]))
            while self._queue:
                self._written_bytes += len(self._queue[0])
                self._trailer = self._queue.popleft()[-_TRAILER_BYTES:]
        file, self._file = self._file, None
        file.close()

    def read_chunks(self) -> Iterator[bytes]:
        """Yield the bytes of all segments, except the one passed to `close_file`."""
        with nullcontext(self._file) if self._file else open(str(self._path), "rb") as file:
            file.seek(self._written_bytes - len(self._trailer))
            if file.read(len(self._trailer)) != self._trailer:
                raise SaveError(f"{self._path} has been overwritten since it was recorded.")
            file.seek(0)
            for offset in range(0, self._written_bytes, _COPY_BYTES):
                yield file.read(min(_COPY_BYTES, self._written_bytes - offset))
        yield from self._queue

"""The memory behind one table."""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.kernel.layout.types import HEADER_BYTES, TableHeader

ALIGNMENT = 128


@cache
def get_dtype(item_type: Any) -> np.dtype[Any]:
    return np.dtype(item_type)


def get_address(array: NDArray[Any]) -> int:
    """Return the address of a writable array, faster than `array.ctypes.data`."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array.data))


class Buffer:
    """Zeroed rows, preceded by a `TableHeader`. Pages that are never written are not resident."""

    __slots__ = ("address", "bytes", "header", "item_type", "itemsize", "margin", "rows")

    def __init__(self, item_type: Any, capacity: int, margin: int = 0) -> None:
        self.item_type = item_type
        self.itemsize: int = ctypes.sizeof(item_type)
        self.margin = margin
        self.bytes, self.address, self.header = self._allocate(capacity + margin)
        self.rows: NDArray[Any] = self.bytes.view(get_dtype(item_type))

    @classmethod
    def create_view(
        cls, memory: NDArray[np.uint8], address: int, item_type: Any, offset: int, margin: int
    ) -> Buffer:
        """Wrap the existing table whose rows are at `offset` in `memory`, which is at `address`."""
        buffer = cls.__new__(cls)
        buffer.item_type, buffer.itemsize = item_type, ctypes.sizeof(item_type)
        buffer.margin, buffer.address = margin, address + offset
        buffer.header = TableHeader.from_buffer(memory, offset - HEADER_BYTES)  # type: ignore[attr-defined]
        buffer.bytes = memory[offset : offset + buffer.header.byte_size]
        buffer.rows = buffer.bytes.view(get_dtype(item_type))
        return buffer

    def _allocate(self, capacity: int) -> tuple[NDArray[np.uint8], int, TableHeader]:
        byte_count = capacity * self.itemsize
        # One spare row makes an overrun by a kernel function harmless.
        memory = np.zeros(HEADER_BYTES + ALIGNMENT + byte_count + self.itemsize, np.uint8)
        base_address = get_address(memory)
        offset = HEADER_BYTES + -(base_address + HEADER_BYTES) % ALIGNMENT
        header_offset = offset - HEADER_BYTES
        header = TableHeader.from_buffer(memory, header_offset)  # type: ignore[attr-defined]
        header.capacity, header.limit, header.byte_size = (
            capacity,
            capacity - self.margin,
            byte_count,
        )
        return memory[offset : offset + byte_count], base_address + offset, header

    @property
    def used_rows(self) -> NDArray[Any]:
        return self.rows[: self.header.count]

    @property
    def required_row_count(self) -> int:
        """The number of rows that must fit below the limit."""
        return int(max(self.header.count + 1, self.header.requested_count))

    def resize(self, row_count: int, keep_count: int | None = None) -> None:
        """Reallocate for `row_count` rows plus the margin. Copy `keep_count` rows, or all."""
        memory, address, header = self._allocate(row_count + self.margin)
        byte_count = (
            len(self.bytes)
            if keep_count is None
            else min(keep_count * self.itemsize, len(self.bytes))
        )
        memory[:byte_count] = self.bytes[:byte_count]
        header.count = self.header.count
        typed_rows = memory.view(get_dtype(self.item_type))
        self.bytes, self.rows, self.address, self.header = memory, typed_rows, address, header

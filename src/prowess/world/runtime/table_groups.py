"""Groups of tables that start in one allocation, as a copy of a template.

A small world touches few of its tables from Python, so a `Buffer` is created on first access.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from prowess.kernel.layout.types import HEADER_BYTES
from prowess.world.runtime.buffers import ALIGNMENT, Buffer, get_address

_HEADER_WORDS = np.arange(4)[:, None]  # count, limit, capacity and requested_count


class GroupTemplate:
    """The packed contents of `buffers`. Those in `shared_names` are referenced, not copied."""

    def __init__(self, buffers: dict[str, Buffer], shared_names: Iterable[str] = ()) -> None:
        self.indices = {name: index for index, name in enumerate(buffers)}
        self.shared_buffers = {name: buffers[name] for name in shared_names}
        self.layouts: dict[str, tuple[Any, int, int]] = {}  # item type, offset and margin
        self.addresses = np.array([buffer.address for buffer in buffers.values()], np.int64)
        self.is_relative = np.array([name not in self.shared_buffers for name in buffers], np.int64)
        chunks, offset = [], 0
        # Sorted by size, so that the headers that every frame reads lie in few pages.
        for name in sorted(buffers, key=lambda name: len(buffers[name].bytes)):
            if name not in self.shared_buffers:
                buffer = buffers[name]
                self.layouts[name] = buffer.item_type, offset + HEADER_BYTES, buffer.margin
                self.addresses[self.indices[name]] = offset + HEADER_BYTES
                header: Any = buffer.header
                chunk = bytes(header).ljust(HEADER_BYTES, b"\0") + buffer.bytes.tobytes()
                spare_bytes = buffer.itemsize + -(len(chunk) + buffer.itemsize) % ALIGNMENT
                chunks.append(chunk + bytes(spare_bytes))
                offset += len(chunks[-1])
        words = np.frombuffer(b"".join(chunks), np.int64)
        self.byte_count, self.word_indices = offset, words.nonzero()[0]
        self.word_values = words[self.word_indices]
        self.growable_names = [name for name, layout in self.layouts.items() if layout[2]]
        offsets = np.array([self.layouts[name][1] for name in self.growable_names], np.int64)
        self.header_word_indices = (offsets - HEADER_BYTES) // 8 + _HEADER_WORDS


class TableGroup(dict[str, Buffer]):
    """The buffers of one copy of a template, by name."""

    __slots__ = ("_memory", "_memory_address", "addresses", "template")

    def __init__(self, template: GroupTemplate) -> None:
        self.template = template
        memory = np.zeros(template.byte_count + ALIGNMENT, np.uint8)
        address = get_address(memory)
        padding = -(address + HEADER_BYTES) % ALIGNMENT
        self._memory = memory[padding : padding + template.byte_count]
        self._memory_address = address + padding
        self._memory.view(np.int64)[template.word_indices] = template.word_values
        self.addresses = template.addresses + template.is_relative * self._memory_address

    def __missing__(self, name: str) -> Buffer:
        if name in self.template.shared_buffers:
            return self.template.shared_buffers[name]
        buffer = Buffer.create_view(
            self._memory, self._memory_address, *self.template.layouts[name]
        )
        return self.setdefault(name, buffer)

    def __iter__(self) -> Iterator[str]:
        return iter(self.template.indices)

    def __contains__(self, name: object) -> bool:
        return name in self.template.indices

    def items(self) -> list[tuple[str, Buffer]]:  # type: ignore[override]
        return [(name, self[name]) for name in self]

    def values(self) -> list[Buffer]:  # type: ignore[override]
        return [self[name] for name in self]

    def get_row(self, name: str) -> Any:
        """Return a ctypes view of a single-row table, which is never reallocated."""
        item_type, offset, _ = self.template.layouts[name]
        return item_type.from_buffer(self._memory, offset)

    def copy_shared_buffers(self) -> None:
        """Replace the buffers that all copies of the template share with writable copies."""
        for name, original in self.template.shared_buffers.items():
            buffer = self[name] = Buffer(original.item_type, original.header.capacity)
            buffer.bytes[:], buffer.header.count = original.bytes, original.header.count

    def list_growth_candidates(self) -> list[tuple[str, Buffer]]:
        """Return the buffers with a margin that are full or have been accessed."""
        count, limit, _, requested = self._memory.view(np.int64)[self.template.header_word_indices]
        for index in (np.maximum(count + 1, requested) > limit).nonzero()[0].tolist():
            _ = self[self.template.growable_names[index]]
        return [(name, buffer) for name, buffer in dict.items(self) if buffer.margin]

    def update_addresses(self) -> None:
        for name, buffer in dict.items(self):
            self.addresses[self.template.indices[name]] = buffer.address

"""Reads kernel rows as tuples. For a few rows, `struct` is much faster than NumPy or ctypes."""

from operator import itemgetter
from struct import Struct
from typing import Any

from prowess.world.runtime.buffers import get_dtype

_FORMAT_CODES = {"b1": "?", "i1": "b", "i2": "h", "u2": "H", "i4": "i", "i8": "q", "f8": "d"}


class RowFormat:
    """Unpacks `field_names` of `row_type`, in the order of their offsets. A name may be dotted."""

    def __init__(self, row_type: Any, *field_names: str) -> None:
        self.dtype = get_dtype(row_type)
        self.itemsize: int = self.dtype.itemsize
        fields = sorted((*self._locate_field(name), name) for name in set(field_names))
        text, end_offset = "<", 0
        for offset, byte_count, code, _ in fields:
            text += f"{offset - end_offset}x{code}"
            end_offset = offset + byte_count
        row_struct = Struct(f"{text}{self.itemsize - end_offset}x")
        self.unpack_from, self.iter_unpack = row_struct.unpack_from, row_struct.iter_unpack
        self.indices = {field[-1]: index for index, field in enumerate(fields)}
        """The index of each field in an unpacked row."""
        self.reorder = self.create_getter(*field_names)
        """Converts an unpacked row to the order of `field_names`."""

    def _locate_field(self, name: str) -> tuple[int, int, str]:
        dtype: Any = self.dtype
        offset = 0
        for part in name.split("."):
            dtype, offset = dtype[part], offset + dtype.fields[part][1]
        return offset, dtype.itemsize, _FORMAT_CODES[dtype.str[1:]]

    def create_getter(self, *field_names: str) -> Any:
        return itemgetter(*(self.indices[name] for name in field_names))

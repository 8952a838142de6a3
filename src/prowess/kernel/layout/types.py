"""Rows and tables: plain C structures that Python, NumPy and compiled code share."""

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, get_origin

i8 = Annotated[int, ctypes.c_int8]
u8 = Annotated[int, ctypes.c_uint8]
u16 = Annotated[int, ctypes.c_uint16]
i16 = Annotated[int, ctypes.c_int16]
i32 = Annotated[int, ctypes.c_int32]
i64 = Annotated[int, ctypes.c_int64]
f64 = Annotated[float, ctypes.c_double]
flag = Annotated[bool, ctypes.c_bool]
# Fields of features that most games lack. The compiler predicts that they are false, or equal to
# the value that they are compared with.
_RARE = "rare"
rare_flag = Annotated[bool, ctypes.c_bool, _RARE]
rare_i32 = Annotated[int, ctypes.c_int32, _RARE]
rare_i64 = Annotated[int, ctypes.c_int64, _RARE]


class HostFloat32(ctypes.c_float):
    """An item of a caller's array, which has no `TableHeader` to check bounds against."""


class HostByte(ctypes.c_int8):
    """The int8 counterpart of `HostFloat32`."""


host_f32 = Annotated[float, HostFloat32]
host_i8 = Annotated[int, HostByte]

if TYPE_CHECKING:

    class Row:
        """Base of every row. Type checkers see only the annotated fields."""

else:

    class _RowType(type(ctypes.Structure)):
        """Omits the instance dictionary, so that assigning an unknown field raises."""

        def __new__(cls, name, bases, namespace):
            return super().__new__(cls, name, bases, namespace | {"__slots__": ()})

    class Row(ctypes.Structure, metaclass=_RowType):
        pass


HEADER_BYTES = 64
"""The offset from a table's header to its first row, which keeps rows aligned to cache lines."""


def get_ctype(annotation: Any) -> Any:
    """Return the ctypes type for the annotation of a field or table item."""
    return annotation.__metadata__[0] if get_origin(annotation) is Annotated else annotation


def is_rare_field(row_type: type, field_name: str) -> bool:
    return _RARE in getattr(row_type.__annotations__.get(field_name), "__metadata__", ())


def row[T](cls: type[T]) -> type[T]:
    """Define the fields of a `Row` subclass from its annotations."""
    fields = [(name, get_ctype(annotation)) for name, annotation in cls.__annotations__.items()]
    cls._fields_ = fields  # type: ignore[attr-defined]
    return cls


def readonly_row[T](cls: type[T]) -> type[T]:
    """Like `row`, for a row that the kernel never writes: LLVM may reuse its loads across calls."""
    cls._is_readonly_ = True  # type: ignore[attr-defined]
    return row(cls)


def padded_row[T](byte_size: int) -> Callable[[type[T]], type[T]]:
    """Like `row`, padded to `byte_size` so that rows tile the heap's cells."""

    def decorate(cls: type[T]) -> type[T]:
        unpadded: Any = row(type("Bare", (Row,), {"__annotations__": cls.__annotations__}))
        padding = ctypes.c_uint8 * (byte_size - ctypes.sizeof(unpadded))
        cls._fields_ = [*unpadded._fields_, ("padding", padding)]  # type: ignore[attr-defined]
        return cls

    return decorate


@row
class TableHeader(Row):
    """The length and capacity of a table."""

    count: i64
    limit: i64  # above this many rows, the kernel stops so that Python can grow the table
    capacity: i64
    requested_count: i64  # the minimum `limit` that a stopped task needs
    byte_size: i64  # for bounds checks


class Table[T]:
    """A table for uncompiled code. In compiled code it is a bare pointer to the first row."""

    __slots__ = ("_rows", "header")

    def __init__(self, item_type: Any, address: int, row_count: int) -> None:
        self._rows = (item_type * row_count).from_address(address)
        self.header: TableHeader = TableHeader.from_address(address - HEADER_BYTES)  # type: ignore[attr-defined]

    def __getitem__(self, index: int) -> T:
        if index < 0:
            raise IndexError(index)
        return self._rows[index]

    def __setitem__(self, index: int, value: T) -> None:
        if index < 0:
            raise IndexError(index)
        self._rows[index] = value


class TableSet:
    """Base of a set of named tables. Compiled, it is an array with one pointer for each field."""


@padded_row(64)
class AtomicCounter(Row):
    """An integer that threads share, padded to a cache line to prevent false sharing."""

    count: i64


@readonly_row
class Range(Row):
    """Rows `start` to `stop - 1` of another table."""

    start: i32
    stop: i32

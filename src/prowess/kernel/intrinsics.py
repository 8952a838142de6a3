"""The kernel function decorators, and the Python reference version of each intrinsic."""

import ctypes
import math
import struct
import threading
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.kernel.layout.types import HEADER_BYTES, AtomicCounter, Table, TableHeader

_UINT64_MASK = (1 << 64) - 1


def kernel_function[F: Callable[..., Any]](function: F) -> F:
    """Mark `function` for compilation. Its annotations define its only compiled signature.

    It stays an ordinary function, so Python can call, debug and profile it.
    """
    function.is_kernel_function = True  # type: ignore[attr-defined]
    return function


def inline_function[F: Callable[..., Any]](function: F) -> F:
    """Like `kernel_function`, and always inline `function` into its callers."""
    function.is_inlined = True  # type: ignore[attr-defined]
    return kernel_function(function)


def outlined_function[F: Callable[..., Any]](function: F) -> F:
    """Like `kernel_function`, but never inlined, so that it has its own register allocation."""
    function.is_outlined = True  # type: ignore[attr-defined]
    return kernel_function(function)


def cold_function[F: Callable[..., Any]](function: F) -> F:
    """Like `outlined_function`, for a rare call. It saves the caller's registers itself."""
    function.is_cold = True  # type: ignore[attr-defined]
    return outlined_function(function)


def predict_result[F: Callable[..., bool]](usual_result: bool) -> Callable[[F], F]:
    """Return a decorator for a predicate, whose branches are then laid out for `usual_result`."""

    def decorate(function: F) -> F:
        function.usual_result = usual_result  # type: ignore[attr-defined]
        return function

    return decorate


def get_symbol_name(function: Callable[..., Any]) -> str:
    """Return the name of `function` in compiled code."""
    return f"{function.__module__}.{function.__name__}"


# Defined in `layout` so that the bake can import it, and `layout` cannot import the decorator.
kernel_function(convert_to_flicks)


@predict_result(True)
@inline_function
def expect_true(condition: bool) -> bool:
    """Return `condition`. A branch on the result is laid out for True."""
    return condition


@predict_result(False)
@inline_function
def expect_false(condition: bool) -> bool:
    """Return `condition`. A branch on the result is laid out for False."""
    return condition


def scan_at_most(table: Table[int], start: int, max_value: int) -> int:
    """Return a mask of the 64 rows from `start`: those that are at most `max_value`."""
    return wrap_int64(
        sum(1 << offset for offset in range(64) if table[start + offset] <= max_value)
    )


def scan_masked_equal(table: Table[int], start: int, mask: int, expected: int) -> int:
    """Return a mask of the 64 bytes from `start`: those where `byte & mask == expected`."""
    return wrap_int64(
        sum(1 << offset for offset in range(64) if table[start + offset] & mask == expected)
    )


def scan_within_limits(table: Table[float], start: int, limits: Table[float]) -> int:
    """Return a mask of the 16 rows from `start`: those at most the matching row of `limits`."""
    return sum(1 << offset for offset in range(16) if table[start + offset] <= limits[offset])


def scan_overlaps(table: Table[Any], start: int, x: float, z: float, radius: float) -> int:
    """Return a mask of the 4 rows from `start`: those that overlap a circle.

    A row is four words, of which the first three are the floats `x`, `z` and `radius`.
    """
    mask = 0
    for offset in range(4):
        row = table[start + offset]
        delta_x, delta_z, distance = x - row.x, z - row.z, radius + row.radius
        mask |= (delta_x * delta_x + delta_z * delta_z < distance * distance) << offset
    return mask


def count_trailing_zeros(bits: int) -> int:
    """Return the index of the lowest set bit. `bits` must not be 0."""
    return (bits & -bits).bit_length() - 1


def prefetch(table: Table[Any], index: int) -> None:
    """Start loading a row into the cache. Any index is safe."""


def prefetch_for_write(table: Table[Any], index: int) -> None:
    """Like `prefetch`, and also invalidate the row in other cores' caches."""


def atomic_add(counter: TableHeader | AtomicCounter, value: int) -> int:
    """Atomically add `value` to `counter.count`, and return the previous count."""
    counter.count += value
    return counter.count - value


def atomic_load(counter: AtomicCounter) -> int:
    """Return `counter.count`. All writes made before it was set become visible."""
    return counter.count


def atomic_exchange(counter: AtomicCounter, value: int) -> int:
    """Atomically set `counter.count` to `value`, and return the previous count."""
    previous, counter.count = counter.count, value
    return previous


def yield_thread() -> None:
    """Yield the core to another runnable thread, if there is one."""


def get_row_index[T](table: Table[T], row: T) -> int:
    """Return the index of `row` in `table`."""
    first_row: Any = table[0]
    return (ctypes.addressof(cast(Any, row)) - ctypes.addressof(first_row)) // ctypes.sizeof(
        first_row
    )


def copy_row[T](destination: T, source: T) -> None:
    ctypes.pointer(destination)[0] = source  # type: ignore[type-var]


def copy_four_items(
    destination: Table[float], index: int, source: Table[float], source_index: int
) -> None:
    """Copy four consecutive numbers between two tables of one type, with one vector move."""
    for offset in range(4):
        destination[index + offset] = source[source_index + offset]


def clear_row(target: Any) -> None:
    ctypes.memset(ctypes.addressof(target), 0, ctypes.sizeof(target))


def get_rows_address(header: TableHeader) -> int:
    """Return the address of the first row of the table with this `header`."""
    return ctypes.addressof(cast(Any, header)) + HEADER_BYTES


def view_host_integers(address: int) -> Table[int]:
    """Return the host array of int64 at `address` as a table with no header."""
    return Table(ctypes.c_int64, address, 1 << 40)


def view_host_floats(address: int) -> Table[float]:
    """Return the host array of float64 at `address` as a table with no header."""
    return Table(ctypes.c_double, address, 1 << 40)


def view_host_float32s(address: int) -> Table[float]:
    """Return the host array of float32 at `address` as a table with no header."""
    return Table(ctypes.c_float, address, 1 << 40)


def view_host_bytes(address: int) -> Table[int]:
    """Return the host array of int8 at `address` as a table with no header."""
    return Table(ctypes.c_int8, address, 1 << 40)


def wrap_int64(number: int) -> int:
    """Wrap `number` to the range of int64. A NumPy int64 array wraps by itself."""
    if isinstance(cast(object, number), np.ndarray):
        return number
    return ((number + (1 << 63)) & _UINT64_MASK) - (1 << 63)


def fold_product(first: int, second: int) -> int:
    """Return the high half XOR the low half of the unsigned 128-bit product of two words."""
    product = (first & _UINT64_MASK) * (second & _UINT64_MASK)
    return wrap_int64(product >> 64 ^ product)


def get_float_bits(number: float) -> int:
    """Return the IEEE 754 representation of `number`, as an int64."""
    return int.from_bytes(struct.pack("<d", number), "little", signed=True)


def floor(number: float) -> float:
    return float(math.floor(number)) if math.isfinite(number) else number


def sqrt(number: float) -> float:
    return math.sqrt(number) if number >= 0 else math.nan


def get_thread_id() -> int:
    return threading.get_ident()


def release_gil() -> int:
    """Return the thread state to pass to `acquire_gil`. Uncompiled code keeps the GIL."""
    return 0


def acquire_gil(thread_state: int) -> None:
    pass

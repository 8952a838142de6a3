"""Argument validation. The kernel checks nothing, so every number is checked here first."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_INTEGER = 2**31 - 1
MAX_COORDINATE = 1e15
MAX_FLOAT = 1.7e308
SMALL_ARRAY_SIZE = 32  # up to this size, a Python loop is faster than a NumPy reduction


def _is_numeric_instance(value: Any, number_type: type) -> bool:
    return isinstance(value, number_type) and not isinstance(value, bool)


def check_number(value: Any, name: str, minimum: float = -np.inf, maximum: float = np.inf) -> float:
    if type(value) is not float and type(value) is not int:
        if not _is_numeric_instance(value, Real):
            raise TypeError(f"{name} must be a number, not {value!r:.60}.")
        # NumPy would compare a narrow float with limits that it had rounded to infinity.
        value = value.item() if isinstance(value, np.generic) else value
    if not (minimum <= value <= maximum and abs(value) <= MAX_FLOAT):
        raise ValueError(
            f"{name} must be {_describe_range('finite', minimum, maximum)}, not {value!r:.60}."
        )
    return float(value)


def check_integer(value: Any, name: str, minimum: int = 0, maximum: int = MAX_INTEGER) -> int:
    if type(value) is not int and not _is_numeric_instance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r:.60}.")
    if not minimum <= value <= maximum:
        raise ValueError(f"{name} must be from {minimum:,} to {maximum:,}, not {value!r:.60}.")
    return int(value)


def check_level(value: Any) -> int:
    return check_integer(value, "level", -MAX_INTEGER)


def _describe_range(description: str, minimum: float, maximum: float) -> str:
    if maximum < np.inf:
        return f"{description} and from {minimum:,g} to {maximum:,g}"
    return f"{description} and at least {minimum:g}" if minimum > -np.inf else description


def _is_in_range(array: NDArray[Any], minimum: float, maximum: float) -> bool:
    """Return False for any NaN, which fails comparisons and propagates to `min` and `max`."""
    if array.size <= SMALL_ARRAY_SIZE:
        return all(minimum <= item <= maximum for item in array.ravel().tolist())
    return bool(minimum <= array.min().item() <= array.max().item() <= maximum)


def check_not_masked(value: Any, name: str) -> None:
    """NumPy drops the mask in a conversion, which would expose the masked entries."""
    # By attribute, because `np.ma` is imported on first use.
    if hasattr(value, "_mask") and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries. Replace them with `filled`, or omit them.")


def _check_array(
    value: Any, name: str, dtype_kinds: str, minimum: float, maximum: float
) -> NDArray[Any]:
    check_not_masked(value, name)
    array = np.asarray(value)
    description = "finite" if "f" in dtype_kinds else "integers"
    if array.size and array.dtype.kind not in dtype_kinds:
        expected = "finite numbers" if "f" in dtype_kinds else "integers"
        raise TypeError(f"{name} must be {expected}, not {value!r:.60}.")
    lower, upper = max(minimum, -MAX_FLOAT), min(maximum, MAX_FLOAT)
    if not _is_in_range(array, lower, upper):
        invalid = next(item for item in array.ravel().tolist() if not lower <= item <= upper)
        expected = _describe_range(description, minimum, maximum)
        raise ValueError(f"{name} must be {expected}, not {invalid!r}.")
    return array


def check_length(shape: tuple[int, ...], count: int, name: str) -> None:
    if shape not in ((), (count,)):
        actual = shape[0] if len(shape) == 1 else f"the shape {shape}"
        raise ValueError(
            f"{name} takes one value, or one for each of {count} actors; got {actual}."
        )


def check_booleans(value: Any, count: int, name: str) -> NDArray[np.bool_]:
    check_not_masked(value, name)
    array = np.asarray(value, bool)
    check_length(array.shape, count, name)
    return array


def check_numbers(
    value: Any, count: int, name: str, minimum: float = -np.inf, maximum: float = np.inf
) -> Floats:
    """Validate a scalar, or one number for each of `count` actors."""
    array = _check_array(value, name, "fiu", minimum, maximum)
    check_length(array.shape, count, name)
    return array.astype(np.float64, copy=False)


def check_integers(
    value: Any, count: int, name: str, minimum: int = 0, maximum: int = MAX_INTEGER
) -> Integers:
    array = _check_array(value, name, "iu", minimum, maximum)
    check_length(array.shape, count, name)
    return array.astype(np.int64, copy=False)


def check_points(value: Any, count: int, name: str) -> Floats:
    """Validate one (x, z) or (x, y, z), or one for each of `count` actors."""
    array = _check_array(value, name, "fiu", -MAX_COORDINATE, MAX_COORDINATE)
    if array.shape[-1:] not in ((2,), (3,)):
        raise ValueError(f"{name} must be (x, z) or (x, y, z), not the shape {array.shape}.")
    check_length(array.shape[:-1], count, name)
    return array.astype(np.float64, copy=False)


def check_ground_point(value: Any, name: str) -> tuple[float, float]:
    """Validate one point, and return its (x, z)."""
    if type(value) is not tuple or len(value) not in (2, 3):
        value = check_points(value, 1, name).ravel().tolist()
    return (
        check_number(value[0], name, -MAX_COORDINATE, MAX_COORDINATE),
        check_number(value[-1], name, -MAX_COORDINATE, MAX_COORDINATE),
    )

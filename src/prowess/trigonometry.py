"""Sine, cosine and arctangent with bit-identical results on every platform.

They use only IEEE 754 addition, multiplication and division, each rounded separately.
"""

import math
from types import SimpleNamespace
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prowess.kernel.core import math as kernel_math

FloatArray = NDArray[np.float64]

# atan(index / 8), correctly rounded.
_ARCTANGENT_TABLE = (
    *(0.0, 0.12435499454676144, 0.24497866312686414, 0.35877067027057225, 0.4636476090008061),
    *(0.5585993153435624, 0.6435011087932844, 0.7188299996216245, 0.7853981633974483),
)


def _compute_sin_cos(angle: Any) -> tuple[Any, Any]:
    result: Any = SimpleNamespace()
    if isinstance(angle, int | float):
        tables: Any = SimpleNamespace(partition=SimpleNamespace(sin_cos=result))
        kernel_math.compute_sin_cos(tables, angle + 0.0 if abs(angle) < 1e300 else math.inf)
        return float(result.sine), float(result.cosine)
    # The kernel's range reduction, without its branches.
    angles = np.asarray(angle, np.float64)
    angles = np.where(np.abs(angles) < kernel_math.MAX_ANGLE, angles, 0.0)
    turns = np.floor(angles * (1 / kernel_math.HALF_PI) + 0.5)
    turns = np.where(np.abs(angles) < kernel_math.HALF_PI / 2, 0.0, turns)
    reduced: Any = angles - turns * kernel_math.HALF_PI_HIGH - turns * kernel_math.HALF_PI_LOW
    kernel_math.compute_sin_cos_reduced(result, reduced)
    quadrants = turns.astype(np.int64)
    signs = 1.0 - (quadrants & 2)
    swap_factors = signs * (quadrants & 1)
    keep_factors = signs - swap_factors
    return (
        result.sine * keep_factors + result.cosine * swap_factors,
        result.cosine * keep_factors - result.sine * swap_factors,
    )


@overload
def sin(angle: float) -> float: ...
@overload
def sin(angle: ArrayLike) -> FloatArray: ...
def sin(angle: Any) -> Any:
    """Return the kernel's sine of `angle` in radians. NaN or an angle beyond ±1e9 counts as 0."""
    return _compute_sin_cos(angle)[0]


@overload
def cos(angle: float) -> float: ...
@overload
def cos(angle: ArrayLike) -> FloatArray: ...
def cos(angle: Any) -> Any:
    """Return the kernel's cosine of `angle` in radians. NaN or an angle beyond ±1e9 counts as 0."""
    return _compute_sin_cos(angle)[1]


def _compute_small_arctangent(ratio: Any, centre: Any) -> Any:
    """Return atan(`ratio`) - atan(`centre`), for arguments at most 1/16 apart."""
    x = (ratio - centre) / (1.0 + ratio * centre)
    x2 = x * x
    series = 1 / 5 - x2 * (1 / 7 - x2 * (1 / 9 - x2 * (1 / 11 - x2 * (1 / 13))))
    return x - x * x2 * (1 / 3 - x2 * series)


def _compute_scalar_atan2(y: float, x: float) -> float:
    if y != y or x != x:
        return math.nan
    low, high = sorted((abs(y), abs(x)))
    ratio = float(low > 0) if low == high else low / high
    index = int(ratio * 8 + 0.5)
    angle = _ARCTANGENT_TABLE[index] + _compute_small_arctangent(ratio, index / 8)
    angle = kernel_math.HALF_PI - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if math.copysign(1.0, x) < 0 else angle, y)


@overload
def atan2(y: float, x: float) -> float: ...
@overload
def atan2(y: ArrayLike, x: ArrayLike) -> FloatArray: ...
def atan2(y: Any, x: Any) -> Any:
    """Return the angle of the point (`x`, `y`) in radians, from -π to π, like `math.atan2`."""
    if isinstance(y, int | float) and isinstance(x, int | float):
        return _compute_scalar_atan2(float(y), float(x))
    y, x = np.asarray(y, np.float64), np.asarray(x, np.float64)
    low, high = np.minimum(np.abs(y), np.abs(x)), np.maximum(np.abs(y), np.abs(x))
    with np.errstate(all="ignore"):
        ratios = np.where(low == high, low > 0, low / high)
    indices = np.nan_to_num(ratios * 8 + 0.5).astype(np.intp)
    angles = np.take(_ARCTANGENT_TABLE, indices) + _compute_small_arctangent(ratios, indices / 8)
    angles = np.where(np.abs(y) > np.abs(x), kernel_math.HALF_PI - angles, angles)
    return np.copysign(np.where(np.signbit(x), math.pi - angles, angles), y)

"""Numeric helpers and trigonometry with bit-identical results on every machine."""

from prowess.kernel.intrinsics import floor, inline_function, kernel_function, predict_result
from prowess.kernel.layout.enums import UNLIMITED
from prowess.kernel.layout.runtime import SinCos
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Range

HALF_PI = 1.5707963267948966
HALF_PI_HIGH = 1.5707963267341256  # its product with an integer quadrant count is exact
HALF_PI_LOW = 6.077100506506192e-11
RADIANS_PER_DEGREE = 0.017453292519943295
COUNT_EPSILON = 1e-9  # a count this far below an integer rounds up to it
MAX_ANGLE = 1e9  # radians; range reduction of a larger angle is inexact


@kernel_function
def is_missing(value: float) -> bool:
    return value != value


@kernel_function
def replace_non_finite(value: float) -> float:
    """Return `value`, or 0.0 if it is infinite or NaN."""
    return value if value - value == 0.0 else 0.0


@kernel_function
def round_half_up(value: float) -> int:
    return int(floor(value + 0.5))


@kernel_function
def convert_to_count(value: float) -> int:
    """Round the magnitude `value` down to an integer from 0 to UNLIMITED, with a 1e-9 tolerance."""
    return int(min(max(value + COUNT_EPSILON, 0.0), UNLIMITED))


@inline_function
def compute_sin_cos(tables: Tables, angle: float) -> SinCos:
    """Return the sine and cosine of `angle` in radians. The next call overwrites the row."""
    result = tables.partition.sin_cos
    if abs(angle) < HALF_PI / 2:
        compute_sin_cos_reduced(result, angle)
        return result
    if not -MAX_ANGLE < angle < MAX_ANGLE:
        angle = 0.0
    quarter_turns = floor(angle * (1 / HALF_PI) + 0.5)
    compute_sin_cos_reduced(
        result, angle - quarter_turns * HALF_PI_HIGH - quarter_turns * HALF_PI_LOW
    )
    sine = result.sine
    cosine = result.cosine
    # Multiply instead of branching, because the quadrant is unpredictable.
    quadrant = int(quarter_turns)
    sign = float(1 - (quadrant & 2))
    swap_factor = sign * (quadrant & 1)
    keep_factor = sign - swap_factor
    result.sine = sine * keep_factor + cosine * swap_factor
    result.cosine = cosine * keep_factor - sine * swap_factor
    return result


@inline_function
def compute_sin_cos_reduced(result: SinCos, angle: float) -> None:
    # For |angle| <= pi / 4, the Taylor series is accurate to about 1 ulp. Terms are summed in pairs
    # for instruction-level parallelism.
    x2 = angle * angle
    x4 = x2 * x2
    odd = (-1 / 6 + x2 * (1 / 120)) + x4 * (-1 / 5040 + x2 * (1 / 362880))
    odd += x4 * x4 * ((-1 / 39916800 + x2 * (1 / 6227020800)) - x4 * (1 / 1307674368000))
    even = (-1 / 2 + x2 * (1 / 24)) + x4 * (-1 / 720 + x2 * (1 / 40320))
    even += x4 * x4 * ((-1 / 3628800 + x2 * (1 / 479001600)) - x4 * (1 / 87178291200))
    result.sine = angle + angle * x2 * odd
    result.cosine = 1.0 + x2 * even


@kernel_function
def compute_sine(tables: Tables, angle: float) -> float:
    return compute_sin_cos(tables, angle).sine


@kernel_function
def compute_cosine(tables: Tables, angle: float) -> float:
    return compute_sin_cos(tables, angle).cosine


@predict_result(True)
@kernel_function
def is_empty(rows: Range) -> bool:
    return rows.start == rows.stop


@inline_function
def contains_sorted_id(tables: Tables, ids: Range, value: int) -> bool:
    """Return True if the ascending range `ids` contains `value`."""
    low = ids.start
    high = ids.stop
    while low < high:
        middle = (low + high) >> 1
        if tables.ids[middle] == value:
            return True
        if tables.ids[middle] < value:
            low = middle + 1
        else:
            high = middle
    return False

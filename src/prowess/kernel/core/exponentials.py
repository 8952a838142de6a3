"""Exponentials, logarithms and remainders with bit-identical results on every machine.

They use only correctly rounded IEEE operations. Intermediate results are double-doubles, so the
error is below one ulp, and a power such as `8 ** (1 / 3)` that has an exact result gives it.
"""

from prowess.kernel.intrinsics import cold_function, floor, kernel_function
from prowess.kernel.layout.tables import Tables

LN2_HIGH = 0.6931471803691238  # its product with a binary exponent is exact
LN2_LOW = 1.9082149292705877e-10
INVERSE_LN2 = 1.4426950408889634
SQRT2 = 1.4142135623730951
SPLIT_FACTOR = 134217729.0  # 2 ** 27 + 1
TWO_TO_32 = 4294967296.0
MAX_EXP_ARGUMENT = 750.0  # beyond it, the result overflows or underflows
MAX_SQUARING_EXPONENT = 64.0
INFINITY = float("inf")


@kernel_function
def get_product_error(left: float, right: float) -> float:
    """Return the rounding error of `left * right`, by Dekker's algorithm."""
    left_high = left * SPLIT_FACTOR - (left * SPLIT_FACTOR - left)
    right_high = right * SPLIT_FACTOR - (right * SPLIT_FACTOR - right)
    left_low = left - left_high
    right_low = right - right_high
    error = left_high * right_high - left * right
    return error + left_high * right_low + left_low * right_high + left_low * right_low


@kernel_function
def get_sum_error(left: float, right: float) -> float:
    """Return the rounding error of `left + right`, by Knuth's algorithm."""
    total = left + right
    rounded_right = total - left
    return (left - (total - rounded_right)) + (right - rounded_right)


@kernel_function
def compute_integer_power(base: float, exponent: int) -> float:
    """Return `base ** exponent` for `exponent` >= 0, by repeated squaring."""
    result = 1.0
    while exponent > 0:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


@kernel_function
def compute_exp(argument: float, argument_error: float) -> float:
    """Return e to the power of the double-double `argument + argument_error`."""
    if not -MAX_EXP_ARGUMENT < argument < MAX_EXP_ARGUMENT:
        return INFINITY if argument > 0.0 else 0.0
    binary_exponent = floor(argument * INVERSE_LN2 + 0.5)
    high = argument - binary_exponent * LN2_HIGH
    low = argument_error - binary_exponent * LN2_LOW
    reduced = high + low
    series = 1.0
    for offset in range(12):
        series = 1.0 + series * reduced / (14 - offset)
    tail = get_sum_error(high, low) * (1.0 + reduced) + reduced * reduced * series * 0.5
    mantissa = (1.0 + reduced) + (get_sum_error(1.0, reduced) + tail)
    # Scale in two halves, because 2 ** 1024 overflows even where the result does not.
    factor = 2.0 if binary_exponent > 0.0 else 0.5
    shift = int(abs(binary_exponent))
    half_scaled = mantissa * compute_integer_power(factor, shift >> 1)
    return half_scaled * compute_integer_power(factor, shift - (shift >> 1))


@kernel_function
def compute_log(tables: Tables, value: float) -> float:
    """Return the natural logarithm of `value`, or 0 unless it is positive.

    The result's rounding error is left in `partition.log_error`.
    """
    tables.partition.log_error = 0.0
    if not 0.0 < value < INFINITY:
        return value if value > 0.0 else 0.0
    binary_exponent = 0.0
    while value < SQRT2 / 2:
        value *= TWO_TO_32
        binary_exponent -= 32.0
    while value > SQRT2:
        is_large = value > TWO_TO_32
        value *= 1 / TWO_TO_32 if is_large else 0.5
        binary_exponent += 32.0 if is_large else 1.0
    # log(value) = 2 atanh(ratio)
    denominator = value + 1.0
    ratio = (value - 1.0) / denominator
    residual = (value - 1.0) - ratio * denominator - get_product_error(ratio, denominator)
    ratio_error = (residual - ratio * get_sum_error(value, 1.0)) / denominator
    square = ratio * ratio
    series = 0.0
    for offset in range(12):
        series = (series + 1.0 / (25 - 2 * offset)) * square
    high = binary_exponent * LN2_HIGH + 2.0 * ratio
    low = get_sum_error(binary_exponent * LN2_HIGH, 2.0 * ratio) + binary_exponent * LN2_LOW
    low += 2.0 * (ratio_error * (1.0 + square) + ratio * series)
    tables.partition.log_error = get_sum_error(high, low)
    return high + low


@cold_function
def compute_power(tables: Tables, base: float, exponent: float) -> float:
    """Return `base ** exponent`, or 0 if there is no real result."""
    is_integer_exponent = floor(exponent) == exponent
    is_exact_product = exponent <= 2.0 or (
        floor(base) == base and exponent <= MAX_SQUARING_EXPONENT
    )
    if is_integer_exponent and exponent >= 0.0 and is_exact_product:
        return compute_integer_power(base, int(exponent))
    if not (base > 0.0 or (base < 0.0 and is_integer_exponent)):
        return 0.0
    sign = -1.0 if base < 0.0 and floor(exponent * 0.5) != exponent * 0.5 else 1.0
    logarithm = compute_log(tables, abs(base))
    if logarithm == 0.0:
        return sign
    error = get_product_error(exponent, logarithm) + exponent * tables.partition.log_error
    return sign * compute_exp(exponent * logarithm, error)


@cold_function
def compute_modulo(dividend: float, divisor: float) -> float:
    """Return `dividend % divisor` as Python does, or 0 if `divisor` is 0."""
    remainder = abs(dividend)
    modulus = abs(divisor)
    if not (modulus > 0.0 and remainder < INFINITY):
        return 0.0
    # Binary long division, in which every subtraction is exact.
    multiple = modulus
    while multiple * 2.0 <= remainder:
        multiple *= 2.0
    while remainder >= modulus:
        if remainder >= multiple:
            remainder -= multiple
        multiple *= 0.5
    if remainder == 0.0:
        return 0.0
    if (dividend < 0.0) != (divisor < 0.0):
        remainder = modulus - remainder
    return remainder if divisor > 0.0 else -remainder

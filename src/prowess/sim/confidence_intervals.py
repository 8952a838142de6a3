"""Estimates with 95% confidence intervals. Fights are independent, so each is one observation."""

import math
from typing import Any, NamedTuple

import numpy as np

Z_CRITICAL_VALUE = 1.959963984540054
# For 1 to 30 degrees of freedom. A library for this one quantile would take 5 to 110 MB.
_T_CRITICAL_VALUES = (
    12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836, 2.446911851,
    2.364624252, 2.306004135, 2.262157163, 2.228138852, 2.200985160, 2.178812830,
    2.160368656, 2.144786688, 2.131449546, 2.119905299, 2.109815578, 2.100922040,
    2.093024054, 2.085963447, 2.079613845, 2.073873068, 2.068657610, 2.063898562,
    2.059538553, 2.055529439, 2.051830516, 2.048407142, 2.045229642, 2.042272456,
)  # fmt: skip


class Estimate(NamedTuple):
    """A value and its 95% confidence interval. With no observation, the value is NaN."""

    value: float
    low: float
    high: float

    @property
    def error(self) -> float:
        """Half the interval's width."""
        return (self.high - self.low) / 2

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high

    def scaled(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, *sorted((self.low * factor, self.high * factor)))

    def __str__(self) -> str:
        return f"{self.value:.4g} ± {self.error:.2g}"


UNKNOWN_ESTIMATE = Estimate(math.nan, -math.inf, math.inf)


def get_t_critical_value(degrees_of_freedom: int) -> float:
    """Return the t for which P(|T| <= t) is 95% under Student's t distribution."""
    if degrees_of_freedom <= len(_T_CRITICAL_VALUES):
        return _T_CRITICAL_VALUES[degrees_of_freedom - 1]
    # The Cornish-Fisher expansion, whose error is below 1e-7 from here on.
    z, square, n = Z_CRITICAL_VALUE, Z_CRITICAL_VALUE * Z_CRITICAL_VALUE, degrees_of_freedom
    first = (square + 1) / 4
    second = ((5 * square + 16) * square + 3) / 96
    third = (((3 * square + 19) * square + 17) * square - 15) / 384
    fourth = ((((79 * square + 776) * square + 1482) * square - 1920) * square - 945) / 92160
    return z * (1 + (first + (second + (third + fourth / n) / n) / n) / n)


def _build_t_interval(value: float, sum_of_squares: float, count: int) -> Estimate:
    """Return a t interval. `sum_of_squares` sums the squared influences of the observations."""
    error = math.inf
    if count > 1:
        error = get_t_critical_value(count - 1) * math.sqrt(
            max(sum_of_squares, 0.0) / (count - 1) / count
        )
    return Estimate(float(value), float(value - error), float(value + error))


def estimate_proportion(success_count: int, count: int) -> Estimate:
    """Return Wilson's score interval, which is also valid near 0 and 1."""
    proportion, weight = success_count / count, Z_CRITICAL_VALUE * Z_CRITICAL_VALUE / count
    centre = (proportion + weight / 2) / (1 + weight)
    error = (
        Z_CRITICAL_VALUE
        * math.sqrt(proportion * (1 - proportion) / count + weight / (4 * count))
        / (1 + weight)
    )
    return Estimate(
        proportion,
        centre - error if success_count else 0.0,
        centre + error if success_count < count else 1.0,
    )


def estimate_mean(values: Any) -> Estimate:
    if len(values) == 0:
        return UNKNOWN_ESTIMATE
    return _build_t_interval(np.mean(values), float(np.var(values)) * len(values), len(values))


def estimate_mean_from_sums(total: float, sum_of_squares: float, count: int) -> Estimate:
    return _build_t_interval(total / count, sum_of_squares - total * total / count, count)


def estimate_ratio_from_sums(
    sum_x: float, sum_xx: float, sum_xy: float, sum_y: float, sum_yy: float, count: int
) -> Estimate:
    """Return Σx / Σy, with the delta method's interval."""
    if sum_y == 0:
        return UNKNOWN_ESTIMATE
    rate = sum_x / sum_y
    return _build_t_interval(
        rate, (sum_xx - 2 * rate * sum_xy + rate * rate * sum_yy) / (sum_y / count) ** 2, count
    )


class Ratio(NamedTuple):
    """A ratio of two sums over the fights, with one array element per fight."""

    numerators: Any
    denominators: Any

    def compute_influences(self) -> tuple[float, Any]:
        """Return the ratio and each fight's first-order influence on it."""
        mean_denominator = float(np.mean(self.denominators))
        if mean_denominator == 0:
            return math.nan, np.zeros(len(self.numerators))
        value = float(np.mean(self.numerators)) / mean_denominator
        return value, (self.numerators - value * self.denominators) / mean_denominator

    def estimate_value(self) -> Estimate:
        value, influences = self.compute_influences()
        return (
            UNKNOWN_ESTIMATE
            if math.isnan(value)
            else _build_t_interval(value, np.square(influences).sum(), len(influences))
        )

    def estimate_difference(self, other: Ratio) -> Estimate:
        """Return this ratio minus `other`, paired by seed."""
        (value, influences), (other_value, other_influences) = (
            self.compute_influences(),
            other.compute_influences(),
        )
        if math.isnan(value - other_value):
            return UNKNOWN_ESTIMATE
        return _build_t_interval(
            value - other_value, np.square(influences - other_influences).sum(), len(influences)
        )


def estimate_ratio_of_changes(first: Ratio, second: Ratio, baseline: Ratio) -> Estimate:
    """Return (`first` - `baseline`) / (`second` - `baseline`), paired by seed."""
    baseline_value, baseline_influences = baseline.compute_influences()
    changes = [
        value - baseline_value + influences - baseline_influences
        for value, influences in (first.compute_influences(), second.compute_influences())
    ]
    return Ratio(*changes).estimate_value()


def estimate_paired_proportion_difference(first: Any, second: Any) -> Estimate:
    """Return P(`first`) - P(`second`), with Bonett and Price's interval of nonzero width."""
    gain_count, loss_count, count = (
        int((first & ~second).sum()),
        int((second & ~first).sum()),
        len(first),
    )
    gain_rate, loss_rate = (gain_count + 1) / (count + 2), (loss_count + 1) / (count + 2)
    error = Z_CRITICAL_VALUE * math.sqrt(
        (gain_rate + loss_rate - (gain_rate - loss_rate) ** 2) / (count + 2)
    )
    return Estimate(
        (gain_count - loss_count) / count,
        max(gain_rate - loss_rate - error, -1),
        min(gain_rate - loss_rate + error, 1),
    )

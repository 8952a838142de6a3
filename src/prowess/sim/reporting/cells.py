"""The tables and cells that the terminal, the HTML report and the JSON summary share."""

import math
from typing import NamedTuple

from prowess.sim.confidence_intervals import Estimate
from prowess.sim.result import Result

METRIC_LABELS = {
    "win_rate": "Win rate",
    "time_to_kill": "Time to kill",
    "seconds": "Length",
    "dps": "Damage/s",
    "hps": "Healing/s",
    "dtps": "Taken/s",
}
METRIC_UNITS = {"win_rate": "%", "time_to_kill": "s", "seconds": "s"}


class EstimateCell(NamedTuple):
    """An estimate with its display format. The unit `%` shows a fraction as a percentage."""

    estimate: Estimate
    unit: str = ""
    is_signed: bool = False
    is_precise: bool = True

    @property
    def formatted_parts(self) -> tuple[str, str]:
        """The formatted value and error."""
        scaled = self.estimate.scaled(100 if self.unit == "%" else 1)
        if math.isnan(scaled.value):
            return "n/a", ""
        error = max(scaled.high - scaled.value, scaled.value - scaled.low)
        magnitude = max(abs(scaled.value), error if error < math.inf else 0)
        # Use the same precision throughout a column, unless a small value would round to zero.
        digits = 1 if self.unit == "%" or not self.is_precise else 2
        if self.unit == "%" and self.is_precise and error < 0.2:
            digits = 2
        if self.is_signed and 1e-9 < abs(scaled.value) and magnitude < 1:
            digits = min(1 - math.floor(math.log10(magnitude)), 6)
        # Round up, so that a nonzero error is never shown as zero.
        error = math.ceil(error * 10**digits - 1e-3) / 10**digits if error < math.inf else error
        value = f"{round(scaled.value, digits) + 0.0:{'+' if self.is_signed else ''},.{digits}f}"
        return value + self.unit, "± ?" if error == math.inf else f"± {error:,.{digits}f}"

    def __str__(self) -> str:
        return " ".join(self.formatted_parts).strip()


Cell = str | EstimateCell | None


class Table(NamedTuple):
    key: str
    title: str
    note: str
    headings: list[str]
    rows: list[list[Cell]]
    label_column_count: int = 1
    """The number of leading columns that label a row."""
    bar_column_index: int | None = None
    """The column that the HTML report draws as bars."""


def build_metric_cell(result: Result, metric: str, who: str) -> EstimateCell:
    return EstimateCell(result.estimate(metric, who), METRIC_UNITS.get(metric, ""))


def build_change_cell(estimate: Estimate, metric: str) -> EstimateCell:
    return EstimateCell(estimate, METRIC_UNITS.get(metric, ""), is_signed=True)

"""Clock sync: estimate the tick at which a client's input reaches the server in time."""

from collections import deque
from statistics import median

from prowess.net.messages import CLOCK_STEPS, Pong

SAMPLE_COUNT = 12
MAX_SLEW_RATE = 0.05
"""The maximum fraction by which the client's tick rate changes to follow the server."""
STEP_THRESHOLD_SECONDS = 0.15


class ClockSync:
    """Estimates the offset between a ping's send time and the server's clock at its arrival.

    This measures the upstream delay directly, so it is also correct on an asymmetric link.
    """

    def __init__(self, tick_rate: int, margin_ticks: float) -> None:
        self._tick_rate, self._margin_ticks = tick_rate, margin_ticks
        self._offset_samples: deque[float] = deque(maxlen=SAMPLE_COUNT)
        self._round_trip_samples: deque[float] = deque(maxlen=SAMPLE_COUNT)
        self._offset: float | None = None
        self._last_update_time = 0.0

    @property
    def round_trip(self) -> float | None:
        return median(self._round_trip_samples) if self._round_trip_samples else None

    def add_sample(self, pong: Pong, now: float) -> None:
        self._offset_samples.append(
            pong.arrival_time / CLOCK_STEPS - pong.sent_ms / 1000 * self._tick_rate
        )
        self._round_trip_samples.append(max(0.0, now - (pong.sent_ms + pong.delay_ms) / 1000))

    def update_target_tick(self, now: float) -> float | None:
        """Move the offset toward its estimate and return the tick, or None before any sample."""
        if not self._offset_samples:
            return None
        # The 75th percentile allows for jitter, but ignores a single outlier.
        target_offset = (
            sorted(self._offset_samples)[len(self._offset_samples) * 3 // 4] + self._margin_ticks
        )
        if (
            self._offset is None
            or abs(target_offset - self._offset) > STEP_THRESHOLD_SECONDS * self._tick_rate
        ):
            self._offset = target_offset
        else:
            max_adjustment = MAX_SLEW_RATE * (now - self._last_update_time) * self._tick_rate
            self._offset += max(-max_adjustment, min(max_adjustment, target_offset - self._offset))
        self._last_update_time = now
        return now * self._tick_rate + self._offset

"""A fixed-step game loop that any engine's frame callback can drive."""

from collections.abc import Callable
from time import perf_counter

from prowess.arguments import check_integer, check_number
from prowess.presentation.subscription import check_callback

SNAP_TOLERANCE_TICKS = 0.05
"""A frame time within this of a whole number of ticks is timer jitter, and is rounded to it."""


class FixedStepLoop:
    """Calls `tick(dt)` `tick_rate` times per second, at any frame rate.

    A frame runs at most `max_ticks_per_frame` ticks. Beyond that, the game slows down instead of
    accumulating a backlog.
    """

    def __init__(
        self, tick: Callable[[float], object], tick_rate: float = 60, max_ticks_per_frame: int = 5
    ) -> None:
        check_callback(tick)
        self._tick = tick
        self.dt = 1 / check_number(tick_rate, "tick_rate", 1e-3, 1e4)
        """The duration of one tick, in seconds."""
        self._max_ticks = check_integer(max_ticks_per_frame, "max_ticks_per_frame", 1, 1_000_000)
        self.paused = False
        """While True, `advance` discards its time."""
        self._pending_ticks = self._jitter_ticks = 0.0
        self._last_time: float | None = None

    @property
    def alpha(self) -> float:
        """The time since the last tick as a fraction of `dt`, for `Scene.update`."""
        return min(self._pending_ticks, 1.0)

    @property
    def seconds_until_tick(self) -> float:
        """How long a loop that draws once per tick can sleep."""
        elapsed = 0.0 if self._last_time is None else perf_counter() - self._last_time
        return max((1 - self._pending_ticks - self._jitter_ticks) * self.dt - elapsed, 0.0)

    def advance(self, seconds: float | None = None) -> int:
        """Run the ticks that are due after `seconds`, and return their count.

        `seconds` defaults to the real time since the previous call.
        """
        now = perf_counter()
        if seconds is None:
            seconds = 0.0 if self._last_time is None else now - self._last_time
        seconds, self._last_time = check_number(seconds, "seconds", 0, 1e9), now
        if self.paused:
            return 0
        self._pending_ticks += min(self._remove_jitter(seconds / self.dt), self._max_ticks)
        tick_count = 0
        # The epsilon handles a sum that is a rounding error below a whole tick.
        while self._pending_ticks >= 1 - 1e-9 and tick_count < self._max_ticks and not self.paused:
            self._pending_ticks = max(self._pending_ticks - 1, 0.0)
            tick_count += 1
            self._tick(self.dt)
        self._pending_ticks = min(self._pending_ticks, 1.0)
        return tick_count

    def _remove_jitter(self, ticks: float) -> float:
        """Round `ticks`, so that frames at the tick rate do not alternate between 0 and 2 ticks.

        The difference is carried to the next frame, so that no time is lost.
        """
        ticks += self._jitter_ticks
        whole_ticks = round(ticks)
        is_jitter = whole_ticks > 0 and abs(ticks - whole_ticks) < SNAP_TOLERANCE_TICKS
        used_ticks = whole_ticks if is_jitter else max(ticks, 0.0)
        self._jitter_ticks = ticks - used_ticks
        return used_ticks

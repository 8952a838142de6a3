"""Decides whether to use worker threads. Results never depend on the decision.

In short frames, the benefit depends on cache-line latency between cores. That varies severalfold
between pairs of cores, and changes as the operating system migrates threads, so it is measured.
"""

WINDOW_FRAME_COUNT = 64  # frames over which a cost is measured
WINDOWS_BETWEEN_TRIALS = 15
LONG_FRAME_SECONDS = 1.5e-3  # worker threads are always faster for frames this long


class ThreadingPolicy:
    """Uses the mode with the lower measured cost per job, and periodically tries the other."""

    def __init__(self) -> None:
        self.should_use_threads = True
        self._median_costs = {True: 0.0, False: 0.0}
        self._window_costs: list[float] = []
        self._window_seconds = 0.0
        self._window_count = 0
        # One stall can make threads look slow, so they are retried with exponential backoff.
        self._retry_interval = 1

    def record_frame(self, seconds: float, job_count: int) -> None:
        self._window_costs.append(seconds / (job_count or 1))
        self._window_seconds += seconds
        frame_count = len(self._window_costs)
        if (
            frame_count < WINDOW_FRAME_COUNT
            and self._window_seconds < WINDOW_FRAME_COUNT * LONG_FRAME_SECONDS
        ):
            return
        used_threads, costs = self.should_use_threads, self._median_costs
        # The median, so that one stall does not decide.
        costs[used_threads] = sorted(self._window_costs)[frame_count // 2]
        self._window_count += 1
        is_slower = costs[not used_threads] < costs[used_threads]
        if used_threads and not is_slower:
            self._retry_interval = 1
        trial_is_due = self._window_count > (
            WINDOWS_BETWEEN_TRIALS if used_threads else self._retry_interval
        )
        if self._window_seconds >= frame_count * LONG_FRAME_SECONDS:
            self.should_use_threads = True
        elif is_slower or trial_is_due:
            self.should_use_threads, self._window_count = not used_threads, 0
            if trial_is_due and not used_threads:
                self._retry_interval = min(2 * self._retry_interval + 1, WINDOWS_BETWEEN_TRIALS)
        self._window_costs, self._window_seconds = [], 0.0

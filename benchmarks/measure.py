"""Shared benchmark utilities: the C baseline, frame timing and Markdown tables."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

BENCHMARK_DIRECTORY = Path(__file__).parent
REPEAT_COUNT = 3
_build_directory = tempfile.TemporaryDirectory()


@cache
def _compile_c_baseline() -> str:
    program = str(Path(_build_directory.name) / "swarm_baseline")
    source = BENCHMARK_DIRECTORY / "swarm_baseline.c"
    subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
    return program


def time_c_baseline(actor_count: int) -> float:
    """Return the minimum nanoseconds per actor-frame of the swarm hard-coded in C."""
    command = [_compile_c_baseline(), str(actor_count)]
    runs = [
        subprocess.check_output(command)
        for _ in range(REPEAT_COUNT if actor_count < 500_000 else 2)
    ]
    return float(min(json.loads(run)["ns_per_actor_frame"] for run in runs))


@dataclass(frozen=True)
class FrameTimes:
    """The duration of each timed frame, in seconds."""

    actor_count: int
    seconds: np.ndarray

    @property
    def ns_per_actor(self) -> float:
        """Mean nanoseconds per actor-frame."""
        return float(self.seconds.mean() * 1e9 / self.actor_count)

    def format_percentiles(self) -> str:
        """Return the median and 99th percentile frame times, in milliseconds."""
        median, p99 = np.percentile(self.seconds, [50, 99]) * 1e3
        return f"{median:.3g} / {p99:.3g}"


def time_frames(
    actor_count: int, run_frame: Callable[[int], object], warmup_frames: int, timed_frames: int
) -> FrameTimes:
    for frame_index in range(warmup_frames):
        run_frame(frame_index)
    times = [time.perf_counter()]
    for frame_index in range(warmup_frames, warmup_frames + timed_frames):
        run_frame(frame_index)
        times.append(time.perf_counter())
    return FrameTimes(actor_count, np.diff(times))


def run_fastest(run: Callable[[], FrameTimes], repeat_count: int = REPEAT_COUNT) -> FrameTimes:
    return min((run() for _ in range(repeat_count)), key=lambda frames: frames.ns_per_actor)


def format_target_status(value: float, limit: float) -> str:
    return "met" if value <= limit else "**missed**"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()

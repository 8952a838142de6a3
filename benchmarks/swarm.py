"""The swarm workload through the public API with default settings, compared with C and esper.

N fighters, 64 steps per second: 128 warm-up frames, then 512 timed. In frame f < 32 those with
i % 32 == f get Regen. In every frame those with (i + f) % 16 == 0 request Strike on fighter
(7919 i + 13) % N; the cooldown rejects three in four. Queueing is timed with the step.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

import numpy as np

import prowess
from benchmarks import esper_swarm
from benchmarks.measure import (
    BENCHMARK_DIRECTORY,
    FrameTimes,
    format_target_status,
    print_table,
    run_fastest,
    time_c_baseline,
    time_frames,
)

TARGET_RATIOS = {1_000: 5, 10_000: 6, 100_000: 5, 1_000_000: 5}
TARGET_P99_MILLISECONDS = 13  # at a million actors
DT = 1 / 64


def run_workload(
    actor_count: int,
    threads: int | None = None,
    staggered: bool = False,
    catalog: prowess.Catalog | None = None,
) -> FrameTimes:
    """Run the swarm. Strikes hit in 16 of every 64 frames, or in all frames if `staggered`."""
    world = prowess.World(
        catalog or prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"), threads=threads
    )
    actors = world.spawn_many("Fighter", actor_count)
    attacker_indices = (np.arange(-f % 16, actor_count, 16) for f in range(16))
    strikes = [
        (actors[indices], actors[(indices * 7919 + 13) % actor_count])
        for indices in attacker_indices
    ]

    def run_frame(frame_index: int) -> None:
        if frame_index < 32:
            actors[frame_index::32].apply("Regen")
        attackers, targets = strikes[frame_index % 16]
        if staggered and frame_index < 64:
            attackers, targets = attackers[frame_index // 16 :: 4], targets[frame_index // 16 :: 4]
        attackers.activate("Strike", target=targets)
        world.step(DT)

    frames = time_frames(actor_count, run_frame, 128, 512)
    if not staggered and catalog is None and actors["Health"].sum() != 957 * actor_count:
        raise RuntimeError(f"The swarm ended with {actors['Health'].mean()} health each, not 957.")
    return frames


def run_idle(actor_count: int) -> FrameTimes:
    world = prowess.World(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"))
    world.spawn_many("Fighter", actor_count).now.apply("Burn")
    return time_frames(actor_count, lambda _: world.step(1e-4), 16, 512)


def measure_peak_memory(actor_count: int) -> int:
    """Return the peak resident bytes of a process that runs the workload."""
    code = (
        f"import resource, benchmarks.swarm as s; s.run_workload({actor_count});"
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    max_rss = int(subprocess.check_output([sys.executable, "-c", code]))
    return max_rss if sys.platform == "darwin" else max_rss * 1024


def measure_rows() -> Iterator[tuple[object, ...]]:
    for actor_count, target in TARGET_RATIOS.items():
        baseline_ns = time_c_baseline(actor_count)
        frames = run_fastest(partial(run_workload, actor_count), 3 if actor_count < 500_000 else 1)
        ratio = frames.ns_per_actor / baseline_ns
        esper_text = (
            f"{esper_swarm.run_workload(actor_count).ns_per_actor:.0f}"
            if actor_count <= 10_000
            else ""
        )
        cells = f"{baseline_ns:.2f}", f"{frames.ns_per_actor:.1f}", f"{ratio:.1f}"
        yield (
            f"{actor_count:,}",
            *cells,
            f"{target}: {format_target_status(ratio, target)}",
            esper_text,
            frames.format_percentiles(),
        )
    speedup = run_workload(actor_count, threads=1).ns_per_actor / frames.ns_per_actor
    idle_ratio = run_idle(actor_count).ns_per_actor / baseline_ns
    staggered_times = run_workload(actor_count, staggered=True).format_percentiles()
    print(f"\nAt a million actors, two threads are {speedup:.2f} x one (target: at least 1.5).")
    p99_milliseconds = np.percentile(frames.seconds, 99) * 1e3
    p99_status = format_target_status(p99_milliseconds, TARGET_P99_MILLISECONDS)
    print(
        f"Its 99th percentile frame is {p99_milliseconds:.1f} ms "
        f"(target: {TARGET_P99_MILLISECONDS}, {p99_status})."
    )
    print(f"With staggered strikes, the median / 99th percentile frame is {staggered_times} ms.")
    print(f"With nothing due, a frame takes {idle_ratio:.3f} x the C baseline's (target: 0.2).")


def main() -> None:
    # Measured first: on Linux a child starts from its parent's peak.
    memory = (measure_peak_memory(1_000_000) - measure_peak_memory(1_000)) / 999_000
    header = ["Actors", "C baseline, ns", "Prowess, ns", "Ratio", "Target", "esper, ns"]
    print_table([*header, "Median / 99th percentile frame, ms"], measure_rows())
    print(f"Peak memory is {memory:.0f} bytes an actor (target: 578).")


if __name__ == "__main__":
    main()

"""100,000 actors that each repeat a three-hit combo continuously."""

from collections.abc import Iterator
from functools import partial

import prowess
from benchmarks.measure import (
    BENCHMARK_DIRECTORY,
    FrameTimes,
    format_target_status,
    print_table,
    run_fastest,
    time_c_baseline,
    time_frames,
)

ACTOR_COUNT = 100_000
TARGET_RATIO = 40
COMBO_PERIOD = 113  # frames from one activation to the next


def run_workload(
    actor_count: int = ACTOR_COUNT, threads: int | None = None, apply_root_motion: bool = False
) -> FrameTimes:
    world = prowess.World(
        prowess.load(BENCHMARK_DIRECTORY / "combo.yaml"),
        threads=threads,
        root_motion=apply_root_motion,
    )
    actors = world.spawn_many("Dancer", actor_count)

    def run_frame(frame_index: int) -> None:
        if frame_index < COMBO_PERIOD:
            actors[frame_index::COMBO_PERIOD].activate("Combo")
        world.step(1 / 64)

    frames = time_frames(actor_count, run_frame, 2 * COMBO_PERIOD, 2 * COMBO_PERIOD)
    if actors["Swings"].min() < 9:
        raise RuntimeError(f"Expected at least 9 swings per actor, got {actors['Swings'].min()}.")
    return frames


def measure_rows() -> Iterator[tuple[object, ...]]:
    baseline_ns = time_c_baseline(ACTOR_COUNT)
    for title, apply_root_motion in (("reported (the default)", False), ("also applied", True)):
        frames = run_fastest(partial(run_workload, apply_root_motion=apply_root_motion), 2)
        ratio = frames.ns_per_actor / baseline_ns
        cells = f"{baseline_ns:.2f}", f"{frames.ns_per_actor:.1f}", f"{ratio:.1f}"
        yield (
            title,
            *cells,
            f"{TARGET_RATIO}: {format_target_status(ratio, TARGET_RATIO)}",
            frames.format_percentiles(),
        )


def main() -> None:
    header = ["Root motion", "C baseline, ns", "Prowess, ns", "Ratio", "Target"]
    print_table([*header, "Median / 99th, ms"], measure_rows())


if __name__ == "__main__":
    main()

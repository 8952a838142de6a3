"""Two teams of moving actors that cast projectiles and area effects.

One projectile is in flight per 10 actors, and one area is cast per frame per 200. Movement,
queueing and stepping are all timed.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

import prowess
from benchmarks.measure import (
    BENCHMARK_DIRECTORY,
    FrameTimes,
    format_target_status,
    print_table,
    time_c_baseline,
    time_frames,
)

ACTOR_COUNT = 100_000
TARGET_RATIO = 80
AREA_PER_ACTOR = 10.0  # square units
DISTRIBUTIONS = ("even", "half at one point", "a few far away", "a few huge")


def run_workload(
    actor_count: int = ACTOR_COUNT,
    distribution: str = "even",
    timed_frames: int = 96,
    threads: int | None = None,
    walls: ArrayLike = (),
) -> FrameTimes:
    rng = np.random.default_rng(1)
    position = rng.uniform(0, (actor_count * AREA_PER_ACTOR) ** 0.5, (actor_count, 2))
    velocity = rng.normal(0, 2, (actor_count, 2)) / 64
    radius = np.full(actor_count, 0.5)
    if distribution == "half at one point":
        position[: actor_count // 2], velocity[: actor_count // 2] = position[0], 0
    elif distribution == "a few far away":
        position[:20] *= 1e9
    elif distribution == "a few huge":
        radius[:5] = 40
    world = prowess.World(prowess.load(BENCHMARK_DIRECTORY / "horde.yaml"), threads=threads)
    world.obstacles.add_segments(walls)
    yaw = rng.uniform(-np.pi, np.pi, actor_count)
    team = np.arange(actor_count) % 2 + 1
    horde = world.spawn_many("Soldier", actor_count, position, yaw=yaw, team=team, radius=radius)
    casters = horde[rng.permutation(actor_count)]
    next_caster_index = 0

    def run_frame(frame_index: int) -> None:
        nonlocal next_caster_index, position
        position += velocity
        horde.position = position
        casters[frame_index % 200 :: 200].activate("Nova")
        launch_count = min(actor_count // 10 - world.projectile_count, actor_count // 100)
        next_caster_index = (
            0 if next_caster_index + launch_count > actor_count else next_caster_index
        )
        casters[next_caster_index : next_caster_index + launch_count].activate("Bolt")
        next_caster_index += launch_count
        world.step(1 / 64)

    frames = time_frames(actor_count, run_frame, 32, timed_frames)
    if (
        distribution == "even"
        and not len(world.obstacles)
        and len(world.projectiles) < 0.9 * actor_count / 10
    ):
        raise RuntimeError(
            f"Expected about {actor_count // 10} projectiles, got {len(world.projectiles)}."
        )
    return frames


def measure_rows() -> Iterator[tuple[object, ...]]:
    baseline_ns = time_c_baseline(ACTOR_COUNT)
    cases = [
        (10_000, "even", 192),
        *((ACTOR_COUNT, distribution, 96) for distribution in DISTRIBUTIONS),
    ]
    for actor_count, distribution, timed_frames in [*cases, (1_000_000, "even", 32)]:
        frames = run_workload(actor_count, distribution, timed_frames)
        ratio = frames.ns_per_actor / baseline_ns
        target = (
            f"{TARGET_RATIO}: {format_target_status(ratio, TARGET_RATIO)}"
            if (actor_count, distribution) == (ACTOR_COUNT, "even")
            else ""
        )
        yield (
            f"{actor_count:,}",
            distribution,
            f"{frames.ns_per_actor:.1f}",
            f"{ratio:.1f}",
            target,
            frames.format_percentiles(),
        )


def main() -> None:
    header = ["Actors", "Distribution", "Prowess, ns", "Ratio to C at 100,000", "Target"]
    print_table([*header, "Median / 99th, ms"], measure_rows())


if __name__ == "__main__":
    main()

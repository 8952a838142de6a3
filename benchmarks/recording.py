"""The size and CPU cost of recording a crowd that the game moves, and of reloading it."""

import tempfile
import time
from pathlib import Path

import numpy as np

import prowess
from benchmarks.measure import print_table

ACTOR_COUNT, FRAME_COUNT = 100_000, 120


def load_rules(speed: float) -> prowess.Catalog:
    return prowess.load({"attribute_sets": {"Stats": {"Speed": speed}}, "actors": {"Mob": {}}})


def measure_recording(path: Path, steering: float) -> tuple[str, str, str]:
    """Return MB per second at 60 Hz, ms added to each frame, and ms per frame of playback."""
    rng, world = np.random.default_rng(0), prowess.World(load_rules(1), threads=1)
    world.spawn_many("Mob", ACTOR_COUNT, rng.uniform(-500, 500, (ACTOR_COUNT, 2)))
    velocities = rng.normal(0, 0.05, (ACTOR_COUNT, 2))

    def run_frames() -> float:
        start = time.process_time()
        for _ in range(FRAME_COUNT):
            if steering:
                velocities[:] += rng.normal(0, steering, velocities.shape)
            world.arrays.position[1 : ACTOR_COUNT + 1, ::2] += velocities
            world.step(1 / 60)
        return time.process_time() - start

    baseline_seconds = run_frames()
    with world.record(path, every=60):
        added_seconds = run_frames() - baseline_seconds
    start = time.process_time()
    assert prowess.Replay.load(path).play(world.catalog, threads=1).checksum() == world.checksum()
    return (
        f"{path.stat().st_size / 1e6 * 60 / FRAME_COUNT:.1f}",
        f"{1000 * added_seconds / FRAME_COUNT:.1f}",
        f"{1000 * (time.process_time() - start) / FRAME_COUNT:.1f}",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        rows = [
            (name, *measure_recording(Path(directory, "crowd.replay"), steering))
            for name, steering in (("steady", 0.0), ("random steering", 0.01))
        ]
    print_table(("100,000 moving actors", "MB/s", "Record ms/frame", "Play ms/frame"), rows)
    world, catalog = prowess.World(load_rules(1), threads=1), load_rules(2)
    mobs = world.spawn_many("Mob", ACTOR_COUNT)
    start = time.process_time()
    world.reload(catalog)
    print(f"Reload with an edited base value: {1000 * (time.process_time() - start):.0f} ms")
    assert (mobs["Speed"] == 2).all()


if __name__ == "__main__":
    main()

"""Snapshots, rollback, checksums and saves, on the swarm workload in steady state.

A snapshot and a restore each copy the state's bytes once, so the baseline copies one flat array
out and back.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table

DT = 1 / 64
Row = tuple[str, str, str, str]


class Swarm:
    def __init__(self, count: int, frames: int) -> None:
        self.world = world = prowess.World(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"))
        actors = world.spawn_many("Fighter", count)
        attacker_indices = (np.arange(-f % 16, count, 16) for f in range(16))
        self.strikes = [
            (actors[indices], actors[(indices * 7919 + 13) % count]) for indices in attacker_indices
        ]
        for frame_index in range(frames):
            if frame_index < 32:
                actors[frame_index::32].apply("Regen")
            self.run_frame()

    def run_frame(self) -> None:
        attackers, targets = self.strikes[self.world.frame % 16]
        attackers.activate("Strike", target=targets)
        self.world.step(DT)


def time_call(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def time_median(action: Callable[[], object], repeats: int = 200) -> float:
    return float(np.median([time_call(action) for _ in range(repeats)]))


def measure_rollback(count: int) -> Iterator[Row]:
    swarm = Swarm(count, 128)
    world = swarm.world
    snapshot = world.snapshot()
    buffer = np.ones(snapshot.nbytes, np.uint8)
    copy_seconds = time_median(lambda: np.copyto(buffer, buffer.copy()))
    snapshot_seconds = time_median(lambda: world.restore(world.snapshot()))
    yield (
        f"Plain copy of {len(buffer) / 1e6:.1f} MB, out and back",
        f"{copy_seconds * 1e3:.2f} ms",
        "",
        "",
    )
    time_text = f"{snapshot_seconds * 1e3:.2f} ms ({snapshot_seconds / copy_seconds:.2f}x)"
    yield (
        f"Snapshot and restore, {count:,} actors",
        time_text,
        "2x",
        format_target_status(snapshot_seconds / copy_seconds, 2),
    )

    def roll_back() -> None:
        world.restore(snapshot)
        for _ in range(8):
            swarm.run_frame()

    roll_back()
    expected, rollback_seconds = world.checksum(), time_median(roll_back)
    if world.checksum() != expected:
        raise RuntimeError("A rollback ended in another state.")
    yield (
        "Eight-frame rollback",
        f"{rollback_seconds * 1e3:.2f} ms",
        "4 ms",
        format_target_status(rollback_seconds, 0.004),
    )
    yield "Checksum", f"{time_median(world.checksum, 30) * 1e3:.2f} ms", "", ""


def write_and_sync(path: Path, data: bytes) -> None:
    with open(path, "wb") as file:
        file.write(data)
        os.fsync(file.fileno())


def measure_save_load(count: int) -> Iterator[Row]:
    world, loaded = Swarm(count, 48).world, []
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "swarm.prowess"
        save_seconds = time_call(lambda: world.save(path))
        load_seconds = time_call(lambda: loaded.append(prowess.World.load(path, world.catalog)))
        data = path.read_bytes()
        write_seconds = time_call(lambda: write_and_sync(path.with_suffix(".plain"), data))
    if loaded[0].checksum() != world.checksum():
        raise RuntimeError("The loaded world is not the saved one.")
    yield (
        f"Save {count:,} actors",
        f"{save_seconds:.2f} s",
        "3 s",
        format_target_status(save_seconds, 3),
    )
    yield f"Plain write of those {len(data) / 1e6:.0f} MB to disk", f"{write_seconds:.2f} s", "", ""
    yield (
        f"Load {count:,} actors",
        f"{load_seconds:.2f} s",
        "3 s",
        format_target_status(load_seconds, 3),
    )


def main() -> None:
    rows = [*measure_rollback(10_000), *measure_save_load(1_000_000)]
    print_table(("Storage", "Time", "Target", ""), rows)


if __name__ == "__main__":
    main()

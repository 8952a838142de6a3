"""Costs that must follow the present, and not the peak or the core count."""

import time
import timeit
import tracemalloc
from collections.abc import Callable

import numpy as np

import prowess
from benchmarks.measure import format_target_status, print_table

CATALOG = prowess.load("examples/swarm")


def measure_ms(function: Callable[[], object], repeat_count: int = 9) -> float:
    return 1e3 * min(
        timeit.repeat(function, timer=time.process_time, number=1, repeat=repeat_count)
    )


def create_world(actor_count: int = 10, threads: int = 32) -> prowess.World:
    world = prowess.World(CATALOG, threads=threads)
    world.spawn_many("Grunt", actor_count)
    world.step(1 / 60)
    return world


def main() -> None:
    create_world()
    tracemalloc.start()
    world = create_world()
    kilobytes = tracemalloc.get_traced_memory()[0] / 1e3
    tracemalloc.stop()
    matches = [create_world() for _ in range(5000)]
    rows = [
        ("Ten-actor world, KB", kilobytes, 300),
        ("Creating a world, ms", measure_ms(lambda: prowess.World(CATALOG), 99), 0.2),
        ("5,000 matches, ms a frame", measure_ms(lambda: [it.step(1 / 60) for it in matches]), 16),
    ]
    matches.clear()
    world = create_world(1_000_000)
    world.actors[np.arange(1_000_000) % 100_000 > 0].despawn()
    for _ in range(3):
        world.step(4)
    rows.append(
        ("Ten survivors of a million, ms a frame", measure_ms(lambda: world.step(0.01)), 0.05)
    )
    rows.append(("Their save, KB", len(world.to_bytes()) / 1e3, 20))
    print_table(
        ("Work", "Result", "Target", "Status"),
        [
            (name, f"{value:.3g}", limit, format_target_status(value, limit))
            for name, value, limit in rows
        ],
    )


if __name__ == "__main__":
    main()

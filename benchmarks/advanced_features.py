"""The world of the procs, builds and terrain benchmarks: fighters among as many short walls."""

from functools import cache
from typing import Any

import numpy as np

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY


@cache
def load_catalog() -> prowess.Catalog:
    return prowess.load(BENCHMARK_DIRECTORY / "advanced_features.yaml")


def generate_points(count: int, seed: int = 1) -> np.ndarray:
    """Return points at a constant density of one for each ten square metres."""
    return np.random.default_rng(seed).uniform(0, (10 * count) ** 0.5, (count, 2))


def generate_walls(count: int) -> np.ndarray:
    starts = generate_points(count, seed=2)
    return np.stack([starts, starts + np.random.default_rng(3).uniform(0.2, 1, (count, 2))], 1)


def spawn_among_walls(
    count: int,
    kind: str = "Fighter",
    world_type: Any = prowess.World,
    wall_count: int | None = None,
) -> prowess.Actors:
    world = world_type(load_catalog())
    world.obstacles.add_segments(generate_walls(count)[:wall_count])
    return world.spawn_many(kind, count, generate_points(count), team=np.arange(count) % 2 + 1)

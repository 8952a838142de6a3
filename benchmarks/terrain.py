"""Walking among walls, line of sight, pathfinding, and single spatial queries. One thread."""

import timeit
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

import prowess
from benchmarks import horde
from benchmarks.measure import (
    BENCHMARK_DIRECTORY,
    FrameTimes,
    format_target_status,
    print_table,
    time_c_baseline,
    time_frames,
)

ACTOR_COUNT = 100_000
WALL_COUNT = 10_000
CHASER_COUNT = 10_000
MAZE_CELLS = 24  # on each side
TILE_SIZE = 3.0
DT = 1 / 64


def create_world() -> prowess.World:
    return prowess.World(prowess.load(BENCHMARK_DIRECTORY / "terrain.yaml"), threads=1)


def generate_walls(extent: float) -> NDArray[np.float64]:
    """Return segments 2 to 6 units long, at random positions and angles."""
    rng = np.random.default_rng(2)
    starts, angles = rng.uniform(0, extent, (WALL_COUNT, 2)), rng.uniform(0, np.pi, WALL_COUNT)
    offsets = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(2, 6, (WALL_COUNT, 1))
    return np.stack([starts, starts + offsets], axis=1)


def generate_maze(cell_count: int) -> NDArray[np.bool]:
    """Return the solid tiles of a maze with exactly one path between any two cells."""
    rng = np.random.default_rng(3)
    is_solid = np.ones((2 * cell_count + 1,) * 2, bool)
    is_solid[1, 1], stack = False, [(1, 1)]
    while stack:
        row, column = stack[-1]
        neighbours = [
            cell
            for cell in ((row + 2, column), (row - 2, column), (row, column + 2), (row, column - 2))
            if min(cell) > 0 and max(cell) < 2 * cell_count and is_solid[cell]
        ]
        if not neighbours:
            stack.pop()
            continue
        cell = neighbours[rng.integers(len(neighbours))]
        is_solid[cell] = is_solid[(row + cell[0]) // 2, (column + cell[1]) // 2] = False
        stack.append(cell)
    return is_solid


def create_crowd(actor_count: int) -> tuple[prowess.World, prowess.Actors, float]:
    """Return a world of walkers among walls, the walkers, and the side of their square."""
    world, extent = create_world(), (actor_count * horde.AREA_PER_ACTOR) ** 0.5
    world.obstacles.add_segments(generate_walls(extent))
    positions = np.random.default_rng(1).uniform(0, extent, (actor_count, 2))
    return world, world.spawn_many("Walker", actor_count, positions), extent


def run_walking() -> FrameTimes:
    world, walkers, _ = create_crowd(ACTOR_COUNT)
    angles = np.random.default_rng(4).uniform(0, 2 * np.pi, ACTOR_COUNT)
    walkers.move = np.column_stack([np.cos(angles), np.sin(angles)])
    return time_frames(ACTOR_COUNT, lambda _: world.step(DT), 32, 64)


def run_maze() -> FrameTimes:
    """The hero walks back and forth, so its flow field is recomputed several times a second."""
    world, rng, is_solid = create_world(), np.random.default_rng(5), generate_maze(MAZE_CELLS)
    world.obstacles.add_tiles(is_solid, TILE_SIZE)
    tiles = rng.choice(np.argwhere(~is_solid)[:, ::-1], CHASER_COUNT)
    world.spawn_many(
        "Chaser", CHASER_COUNT, (tiles + rng.uniform(0.2, 0.8, tiles.shape)) * TILE_SIZE
    )
    hero = world.spawn("Hero", (1.5 * TILE_SIZE,) * 2)

    def run_frame(frame_index: int) -> None:
        hero.move = (1, 1) if frame_index % 128 < 64 else (-1, -1)
        world.step(DT)

    return time_frames(CHASER_COUNT, run_frame, 128, 256)


def time_call(call: Callable[[], object]) -> float:
    """Return the microseconds of one call."""
    return min(timeit.repeat(call, number=2000, repeat=15)) / 2000 * 1e6


def time_interleaving(actor_count: int) -> float:
    """Return the microseconds of one move followed by one query."""
    world, walkers, extent = create_crowd(actor_count)
    rng = np.random.default_rng(6)
    actors = list(walkers[rng.integers(actor_count, size=actor_count // 4)])
    points = list(map(tuple, rng.uniform(0, extent, (len(actors), 2)).tolist()))

    def move_and_query() -> None:
        for actor, point in zip(actors, points, strict=True):
            actor.position = point
            world.within(point, 3.0)

    return timeit.timeit(move_and_query, number=1) / len(actors) * 1e6


def measure_rows() -> Iterator[tuple[str, float, str, float | None]]:
    walking_ratio = run_walking().ns_per_actor / time_c_baseline(ACTOR_COUNT)
    yield "100,000 actors walk and collide among 10,000 walls", walking_ratio, "x C", 60
    walls = generate_walls((ACTOR_COUNT * horde.AREA_PER_ACTOR) ** 0.5)
    with_walls, without_walls = (
        horde.run_workload(timed_frames=48, threads=1, walls=segments).ns_per_actor
        for segments in (walls, ())
    )
    yield "The horde with those walls", with_walls / without_walls, "x without", 1.4
    yield "10,000 actors chase through a maze", run_maze().seconds.mean() * 1e3, "ms", 1
    world, _, _ = create_crowd(ACTOR_COUNT)
    yield "One `within`", time_call(lambda: world.within((500.0, 500.0), 3.0)), "µs", 2
    yield "One `can_see`", time_call(lambda: world.can_see((50.0, 50.0), (56.0, 58.0))), "µs", 1
    snapshot = world.snapshot()
    restore_time = timeit.timeit(lambda: world.restore(snapshot), number=8) / 8

    def roll_back_door() -> None:
        world.obstacles.add_segment((0, 0), (1, 0))
        world.restore(snapshot)

    door_time = timeit.timeit(roll_back_door, number=8) / 8
    yield "A restore of that world after adding a door", door_time / restore_time, "x without", None
    for count in (10_000, ACTOR_COUNT):
        yield f"One move and one query among {count:,}", time_interleaving(count), "µs", None


def main() -> None:
    rows = (
        (
            work,
            f"{value:.3g} {unit}",
            f"{limit}: {format_target_status(value, limit)}" if limit else "",
        )
        for work, value, unit, limit in measure_rows()
    )
    print_table(["Work", "Measured", "Target"], rows)


if __name__ == "__main__":
    main()

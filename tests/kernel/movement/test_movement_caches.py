"""The caches of movement produce the same positions as a world in which they are never valid."""

import numpy as np
import pytest

import prowess

PROJECT = {"actors": {"Walker": {"radius": 0.5, "movement": {"speed": 3, "collide": True}}}}
WALKER_COUNT = 300


def create_crowd(extent):
    world, rng = prowess.World(prowess.load(PROJECT), threads=1), np.random.default_rng(0)
    corners = rng.uniform(0, extent, (30, 1, 2)) + rng.uniform(-4, 4, (30, 3, 2))
    world.obstacles.add_segments(np.concatenate([corners[:, :2], corners[:, 1:]]))
    world.obstacles.add_circles(rng.uniform(0, extent, (10, 2)), rng.uniform(0.2, 2, 10))
    walkers = world.spawn_many("Walker", WALKER_COUNT, rng.uniform(0, extent, (WALKER_COUNT, 2)))
    walkers.move = rng.uniform(-1, 1, (WALKER_COUNT, 2))
    return world, walkers


def change_walkers(walkers, frame):
    """Make each kind of change that must invalidate a cache."""
    if frame == 12:
        walkers[0].position = walkers[1].position
    elif frame == 56:
        walkers[2].radius = 6
    elif frame == 64:
        walkers[3:40].zone = 1
    elif frame == 72:
        walkers[3:20].zone = 0
        walkers.move = -walkers.move
    elif frame == 80:
        walkers[50].enabled = False
    elif frame == 88:
        walkers[50].enabled, walkers[200].enabled = True, False


@pytest.mark.parametrize("extent", [20, 60])
def test_crowd_with_discs_and_neighbour_list_matches_uncached_crowd(extent):
    (world, walkers), (uncached_world, uncached_walkers) = (create_crowd(extent) for _ in range(2))
    distant = uncached_world.spawn("Walker", (-1e4, 0))
    for frame in range(100):
        # A new obstacle invalidates the discs, and a teleport the neighbour list.
        uncached_world.obstacles.add_circle((1e4, frame), 0.1)
        distant.position = (-1e4, 10 * frame)
        for each_world, each_walkers in ((world, walkers), (uncached_world, uncached_walkers)):
            change_walkers(each_walkers, frame)
            each_world.step(1 / 64)
        assert np.array_equal(walkers.position, uncached_walkers.position), frame


@pytest.mark.parametrize("speed", ["3", "1 + distance / 20"])
def test_crowd_on_threads_matches_crowd_on_one_thread(speed):
    chaser = {"team": 2, "radius": 0.4, "move": {"range": 1}}
    chaser["movement"] = {"speed": speed, "collide": True}
    catalog = prowess.load({"actors": {"Chaser": chaser, "Post": {"team": 1}}})
    checksums = set()
    for threads in (1, 2, 4):
        world, rng = prowess.World(catalog, threads=threads), np.random.default_rng(0)
        world._engine.thread_state.parallel_job_threshold = 0
        world.obstacles.add_segments([[(20, 20), (20, 60)], [(50, 30), (90, 40)]])
        world.spawn_many("Post", 3, rng.uniform(0, 120, (3, 2)))
        chasers = world.spawn_many("Chaser", 2500, rng.uniform(0, 120, (2500, 2)))
        chasers[::7].despawn()
        for _ in range(6):
            world.step(1 / 32)
        checksums.add(world.checksum())
    assert len(checksums) == 1

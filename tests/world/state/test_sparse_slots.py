"""Snapshots of worlds whose slots are mostly vacant."""

import numpy as np
import pytest

from prowess import World
from tests.support.fuzz.requests import populate_world
from tests.support.fuzz.variants import assert_traces_equal, get_cached_catalog, record_trace
from tests.support.sample_project import create_sample_world


def vacate_slots(world):
    for _ in range(4):
        world.step(4)


def create_shrunk_world(seed, threads):
    world = World(get_cached_catalog(seed), seed, threads, max_actors=7000)
    populate_world(world, 6000, seed)
    world.actors.now.apply("E0")
    world.step(0.1)
    actors = world.actors
    actors[np.arange(len(actors)) % 400 > 0].despawn()
    world.max_actors = 60
    record_trace(world, seed, 3)
    vacate_slots(world)
    record_trace(world, seed, 5)
    return world


@pytest.mark.parametrize("seed", range(4))
def test_sparse_snapshot_in_any_world_continues_like_uninterrupted_run(seed):
    world, reference = (create_shrunk_world(seed, threads) for threads in (1 + seed % 2 * 3, 1))
    snapshot = world.snapshot()
    assert snapshot.nbytes < 300_000
    world.validate()
    expected = record_trace(reference, seed, 10)
    assert_traces_equal(record_trace(world, seed, 10), expected)
    empty_world, larger_world = World(world.catalog), World(world.catalog)
    populate_world(larger_world, 9000, seed)
    for target in (world, empty_world, larger_world):
        target.restore(snapshot)
        target.max_actors = 60
        target.validate()
        assert_traces_equal(record_trace(target, seed, 10), expected)


def test_snapshot_size_after_mass_despawn_follows_living_actors():
    world = create_sample_world()
    actors = world.spawn_many("Grunt", 50_000)
    actors.now.apply("Haste")
    full_snapshot, full_checksum = world.snapshot(), world.checksum()
    actors[np.arange(len(actors)) % 5000 > 0].despawn()
    vacate_slots(world)
    snapshot = world.snapshot()
    assert snapshot.nbytes < 50_000 < 100 * len(actors) < full_snapshot.nbytes
    world.restore(full_snapshot)
    assert world.checksum() == full_checksum
    world.restore(snapshot)
    assert world.actors["Speed"].tolist() == [25] * 10
    assert world.spawn_many("Grunt", 3000).now.apply("Burn").all()
    world.validate()

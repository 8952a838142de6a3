"""SyncTest: detecting nondeterminism by rolling back on every frame."""

import random

import numpy as np
import pytest

import prowess
from prowess import DesyncError, SyncTest, World
from tests.support.fuzz.projects import generate_catalog
from tests.support.fuzz.requests import collect_results, populate_world, run_random_frame
from tests.support.replay_helpers import create_burn_project


def test_sync_test_of_deterministic_game_matches_plain_run():
    catalog = generate_catalog(2)
    reference, tested = (World(catalog, 2, max_actors=200) for _ in range(2))
    for world in (reference, tested):
        populate_world(world, 9, 2)
    sync_test = SyncTest(tested, lambda world, seed: run_random_frame(world, seed), distance=3)
    for frame in range(15):
        run_random_frame(reference, frame)
        sync_test.step(frame)
    assert (tested.checksum(), collect_results(tested)) == (
        reference.checksum(),
        collect_results(reference),
    )


def test_sync_test_detects_untracked_state():
    def run_sync_test(is_tracked):
        world = World(prowess.load(create_burn_project()))
        mob, charge = world.spawn_many("Mob", 3), np.zeros(1)
        if is_tracked:
            world.track("charge", charge)

        @world.add_request_system
        def increase_speed(world):
            if world.frame >= 4:
                charge[0] += 1
                mob[1].set_base("Speed", charge[0])

        sync_test = SyncTest(world)
        for _ in range(10):
            sync_test.step(0.1)
        return mob[1]["Speed"]

    assert run_sync_test(is_tracked=True) == 7
    with pytest.raises(DesyncError, match=r"It was 1.0 for actor #2, and then 2.0") as error_info:
        run_sync_test(is_tracked=False)
    assert (error_info.value.frame, error_info.value.field) == (4, "attributes.Speed.base")


def test_sync_test_reports_tracked_array_index():
    world, grid, rng = (
        World(prowess.load(create_burn_project())),
        np.zeros((3, 4)),
        random.Random(1),
    )
    world.track("grid", grid)
    world.add_result_system(lambda _: grid.__setitem__((2, 1), rng.random()))
    with pytest.raises(DesyncError, match=r"arrays.grid. It was 0.134\d+ at \[2, 1\]"):
        SyncTest(world).step(0.1)


def test_sync_test_detects_change_between_steps():
    world = World(prowess.load(create_burn_project()))
    mob, sync_test = world.spawn("Mob"), SyncTest(world)
    sync_test.step(0.1)
    mob.position = (1, 0)
    with pytest.raises(DesyncError, match=r"actors.x changed between two steps"):
        sync_test.step(0.1)

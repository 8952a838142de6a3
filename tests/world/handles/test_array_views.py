"""`world.arrays`: NumPy views of the state."""

import numba
import numpy as np
import pytest

from prowess.world import GoneError
from tests.support.sample_project import create_duel, load_sample_catalog


def test_array_views_work_in_numba_function():
    @numba.njit
    def move_actors(position, current, speed, dt):
        for slot in range(len(position)):
            position[slot, 0] += current[slot, speed] * dt

    world, hero, grunt = create_duel()
    grunt.now.apply("Slow")
    speed = load_sample_catalog().attributes.id("Speed")
    world.add_request_system(
        lambda current_world: move_actors(
            current_world.arrays.position, current_world.arrays.current, speed, current_world.dt
        )
    )
    world.step(0.5)
    assert (hero.position[0], grunt.position[0]) == (5, 4)
    assert world.arrays.ids[world.actors.slots].tolist() == [hero.id, grunt.id]
    with pytest.raises(ValueError, match="read-only"):
        world.arrays.current[1, 0] = 0


def test_position_view_write_affects_next_direct_delivery():
    world, hero, grunt = create_duel()
    world.spawn_many("Grunt", 100, (50, 50))
    slot = world.select([grunt]).slots[0]
    for _ in range(6):  # enough to build the spatial index
        hero.now.activate("Nova")
    world.arrays.position[slot] = 20
    hero.now.activate("Nova")
    assert grunt["Health"] == 40


def test_retained_array_views_become_read_only_after_growth():
    world, hero, grunt = create_duel()
    arrays, column, health = world.arrays, world.actors.position, world.actors["Health"]
    derived_view = arrays.position[1:][:, 0]
    derived_view += 0
    world.spawn_many("Grunt", 50_000).now.apply("Burn")
    hero.now.apply("Damage")
    for view in (arrays.position, arrays.yaw, derived_view):
        with pytest.raises(ValueError, match=r"read `world\.arrays` again"):
            view[:] = 7
        with pytest.raises(ValueError, match="read-only"):
            np.add(view, 1, out=view)
    assert arrays.current[1:, 0].tolist() == health.tolist() == [100, 100]
    assert grunt.position == tuple(column[1]) == (0, 0, 2) and hero["Health"] == 90
    grunt.despawn()
    with pytest.raises(GoneError):
        grunt["Health"]
    del world, hero, grunt
    assert arrays.position.sum() == 2


def test_non_finite_positions_are_never_hit():
    world, hero, grunt = create_duel()
    non_finite_actors = world.spawn_many("Grunt", 300)
    world.arrays.position[non_finite_actors.slots] = np.resize(
        [np.nan, np.inf, -np.inf], (3, 300)
    ).T
    for _ in range(8):
        hero.activate("Nova")
        hero.activate("Arrow", non_finite_actors[0])
    world.step(0)
    assert list(world.results.hits.target) == [grunt] * 8
    world.step(5)
    assert (non_finite_actors["Health"] == 100).all()


def test_write_through_plain_array_of_stale_view_raises_at_next_step():
    world, hero, _ = create_duel()
    plain = np.asarray(world.arrays.position)[1:]
    world.spawn_many("Grunt", 1000)
    world.step(0)
    plain[0, 0] = 7
    with pytest.raises(ValueError, match=r"read `world\.arrays` again"):
        world.step(1)
    assert world.time == 0 and hero.position == (0, 0, 0)
    np.asarray(world.arrays.position)[1, 0] = 7
    world.step(1)
    assert hero.position == (7, 0, 0)

"""The world clock: `time_scale` and per-actor time."""

import math

from tests.support.sample_project import create_duel


def test_time_scale_multiplies_dt():
    world, hero, _ = create_duel()
    hero.now.apply("Burn")
    hero.now.apply("Haste")
    world.time_scale = 0.5
    world.step(1)
    assert (world.time, hero["Health"], hero.remaining("Haste")) == (0.5, 99, math.inf)


def test_advance_with_per_actor_clock_moves_only_that_actor():
    world, hero, grunt = create_duel(clock="per_actor")
    world.actors.now.apply("Burn")
    world.step(5)
    hero.advance(1)
    assert (hero["Health"], grunt["Health"]) == (98, 100)
    world.actors.advance([1, 0.5])
    assert world.actors.remaining("Burn").tolist() == [0, 1.5]

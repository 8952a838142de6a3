"""Per-actor clocks."""

import pytest

import prowess
from tests.support.sample_project import build_additive_effect, create_duel


def test_projectile_with_per_actor_clock_covers_full_range_in_one_frame():
    world, hero, grunt = create_duel(clock="per_actor")
    hero.now.activate("Arrow", grunt)
    hero.now.activate("Arrow", point=(1, 0))
    world.restore_bytes(world.to_bytes())
    hero.advance(0.01)
    assert (grunt["Health"], len(world.projectiles)) == (90, 0)


@pytest.mark.parametrize("clock", ["shared", "per_actor"])
def test_repeating_delay_skips_only_iterations_blocked_by_require(clock):
    wait = {"delay": 1, "repeat": True, "require": "Ready", "do": {"apply": "Tick"}}
    project = {
        "attribute_sets": {"S": {"Count": 0}},
        "effects": {"Tick": build_additive_effect("Count", 1)},
        "abilities": {"Spin": {"waits": [wait]}},
    }
    world = prowess.World(prowess.load(project), clock=clock)
    actor = world.spawn(abilities=["Spin"], tags=["Ready"])
    advance = world.step if clock == "shared" else actor.advance
    actor.now.activate("Spin")
    advance(3)
    assert actor["Count"] == 3
    actor.now.remove_tag("Ready")
    advance(4)
    actor.now.add_tag("Ready")
    advance(0.5)
    assert actor["Count"] == 4
    advance(2)
    assert actor["Count"] == 6

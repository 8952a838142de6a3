"""One kernel step that touches hundreds of rows still fits the tables' margins."""

import pytest

import prowess
from tests.support.fuzz.variants import reallocate_tables

WORLD_TYPES = [prowess.World, prowess.ScriptedWorld]


@pytest.mark.parametrize("world_type", WORLD_TYPES)
def test_hit_that_empties_many_pools_reports_each_removal(world_type):
    shield = {"duration": 10, "absorb": {"attribute": "Health", "amount": 1}, "cues": ["Shield"]}
    effects = {"Shield": shield, "Hit": {"modifiers": [{"attribute": "Health", "add": -520}]}}
    project = {"attribute_sets": {"Stats": {"Health": 100}}, "effects": effects}
    world = world_type(prowess.load(project))
    actor = world.spawn()
    for _ in range(500):
        actor.now.apply("Shield")
    world.step(0.1)
    world.step(0.1)
    reallocate_tables(world)

    actor.now.apply("Hit")

    assert (actor["Health"], len(actor.effects)) == (80, 0)
    assert [cue.kind for cue in world.results.cues] == ["removed"] * 500
    world.validate()


@pytest.mark.parametrize("world_type", WORLD_TYPES)
def test_maximum_of_many_attributes_scales_each(world_type):
    pool = {"base": 50, "max": "Maximum", "on_max_change": "scale"}
    pools = {f"Pool{index}": pool for index in range(300)}
    world = world_type(prowess.load({"attribute_sets": {"Stats": {"Maximum": 100, **pools}}}))
    actor = world.spawn()

    actor.now.set_base("Maximum", 200)

    assert {actor[name] for name in pools} == {100}
    world.validate()

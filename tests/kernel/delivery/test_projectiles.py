"""Projectiles."""

from tests.support.scenario_runner import create_scenario_world


def test_projectile_fan_launches_lowest_yaw_first():
    world = create_scenario_world("delivery_edge_cases")
    caster = world.spawn("Caster")
    right, left = world.spawn("Foe", position=(5, 0)), world.spawn("Foe", position=(-5, 0))
    right.radius = left.radius = 1
    caster.activate("Fan")
    world.step(0)
    world.step(0.25)
    assert [hit.target for hit in world.results.hits] == [left, right]

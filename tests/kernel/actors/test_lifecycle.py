"""Spawned actors."""

import pytest

import prowess
from tests.support.paths import RECIPES_DIRECTORY
from tests.support.scenario_runner import load_catalog


@pytest.fixture
def world():
    return prowess.World(load_catalog(RECIPES_DIRECTORY), seed=1)


def test_summon_inherits_team_and_despawns_after_lifetime(world):
    hero = world.spawn("Hero", team=7)
    hero.grant("CallWolf")
    hero.activate("CallWolf", point=(3, 4))
    world.step(0)
    (spawned,) = world.results.spawns
    wolf = spawned.actor
    assert (wolf.owner, wolf.team, list(wolf.position)) == (hero, 7, [3, 0, 4])
    world.step(2.25)
    assert wolf.alive
    world.step(0.25)
    assert not wolf.alive
    assert [row.actor for row in world.results.despawns] == [wolf]


def test_untargetable_spawned_actor_receives_no_hits(world):
    hero, enemy = world.spawn("Hero", position=(0, 20)), world.spawn("Foe")
    hero.grant("Firepit")
    hero.activate("Firepit", point=(0, 1))
    world.step(0)
    (spawned,) = world.results.spawns
    enemy.grant("Shockwave")
    enemy.activate("Shockwave")
    enemy.activate("Attack", target=spawned.actor)
    world.step(0.25)
    assert [row.outcome for row in world.results.activations] == ["activated", "target"]
    assert len(world.results.hits) == 0

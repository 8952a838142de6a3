"""Reactions."""

import pytest

import prowess
from tests.support.paths import RECIPES_DIRECTORY
from tests.support.scenario_runner import load_catalog


@pytest.fixture
def world():
    return prowess.World(load_catalog(RECIPES_DIRECTORY), seed=1)


def test_reaction_frequency_matches_chance(world):
    heroes, enemies = world.spawn_many("Hero", 400), world.spawn_many("Foe", 400)
    heroes.apply("Trinket")
    heroes.activate("Attack", target=enemies)
    world.step(0)
    assert 0.15 < (heroes["Power"] == 15).mean() < 0.35

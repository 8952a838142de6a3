"""Fixtures for the save tests."""

import pytest

import prowess
from prowess import World
from tests.support.save_project import PROJECT


@pytest.fixture(scope="module")
def catalog():
    return prowess.load(PROJECT)


@pytest.fixture
def game(catalog):
    world = World(catalog, seed=5)
    hero = world.spawn("Hero", tags=["Blessed.Twice"])
    rat = world.spawn("Rat", (0, 6))
    for effect in ("Might", "Haste"):
        hero.now.apply(effect)
    hero.now.activate("Channel")
    hero.now.activate("Bolt", target=rat)
    world.step(1)
    return world, hero, rat

"""Outcome masks and coded arrays."""

import pickle

import pytest

import prowess

PROJECT = {
    "montages": {"Wave": {"clips": [{"name": "wave", "length": 2}]}},
    "abilities": {"Greet": {"montages": ["Wave"], "waits": [{"montage_done": True, "do": "end"}]}},
}


@pytest.fixture
def world():
    world = prowess.World(prowess.load(PROJECT))
    world.spawn(abilities=["Greet"]).now.activate("Greet")
    world.spawn(abilities=["Greet"])
    world.spawn()
    return world


def test_outcomes_indexing_preserves_reasons(world):
    outcomes = world.actors.now.activate("Greet")
    assert outcomes[~outcomes].reasons.names == ["already_active", "not_granted"]
    assert outcomes[1:].reasons.names == ["activated", "not_granted"]
    assert "[False,  True, False]" in repr(outcomes)


def test_coded_array_pickle_preserves_names(world):
    names = pickle.loads(pickle.dumps(world.actors.montage().name))
    assert names.names == ["Wave", None, None]

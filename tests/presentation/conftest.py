"""A small project, and a world of each runtime."""

import pytest

import prowess

PROJECT = {
    "attribute_sets": {"Vitals": {"Health": {"base": 100, "min": 0}, "MaxHealth": 100}},
    "actors": {"Hero": {"abilities": ["Swing", "Wave", "Twin", "Blink"]}},
    "effects": {
        "Hit": {"modifiers": [{"attribute": "Health", "add": -5}], "cues": ["Cue.Hurt.Hit"]},
        "Burn": {
            "duration": 1,
            "tags": ["Debuff.Fire"],
            "stacking": {"limit": 3},
            "grant_tags": ["State.Burning"],
            "cues": ["Cue.Hurt.Burn"],
        },
        "Glow": {"duration": "infinite", "cues": ["Cue.Hurtless"]},
    },
    "abilities": {
        "Swing": {"cooldown": {"duration": 2, "tags": ["Cooldown.Arm"]}, "montages": ["Swing"]},
        "Twin": {"cooldown": {"duration": 9, "tags": ["Cooldown.Arm"]}},
        "Blink": {"cooldown": {"duration": 2, "charges": 2}},
        "Wave": {"montages": ["Wave"]},
    },
    "montages": {
        "Swing": {"clips": [{"name": "swing", "length": 1}]},
        "Wave": {"slot": "Arms", "clips": [{"name": "wave", "length": 0.5}]},
    },
}
RUNTIMES = ["World", "ScriptedWorld"]


@pytest.fixture(scope="module")
def catalog():
    return prowess.load(PROJECT)


@pytest.fixture(params=RUNTIMES)
def world(request, catalog):
    return getattr(prowess, request.param)(catalog)


@pytest.fixture
def hero(world):
    return world.spawn("Hero")

"""The top owner of a spawned actor."""

import pytest

import prowess

PROJECT = {
    "attribute_sets": {"S": {"Experience": 0}},
    "actors": {"Hero": {"abilities": ["Summon"]}},
    "effects": {
        "Reward": {"modifiers": [{"attribute": "Experience", "add": 1}]},
        "Bounty": {"conditional": {"effect": "Reward", "to": "source_owner"}},
    },
    "abilities": {"Summon": {"on_activate": {"spawn": "Hero"}}},
}


@pytest.mark.parametrize("operation", ["none", "load", "restore", "clone"])
def test_source_owner_is_top_owner_after_state_is_copied(operation, tmp_path):
    catalog = prowess.load(PROJECT)
    world = prowess.World(catalog)
    world.spawn("Hero")
    for summoner_index in range(2):
        world.actors[summoner_index].activate("Summon")
        world.step(0.1)
    if operation == "load":
        world.save(tmp_path / "slot.prowess")
        world = prowess.World.load(tmp_path / "slot.prowess", catalog)
    elif operation == "restore":
        snapshot = world.snapshot()
        world.actors[2].despawn()
        for _ in range(3):
            world.step(20)
        world.spawn("Hero")  # reuses the slot
        world.restore(snapshot)
    source = world.clone(world.actors[2]) if operation == "clone" else world.actors[2]
    world.spawn("Hero").apply("Bounty", source=source)
    world.step(0.1)
    assert world.actors["Experience"].tolist() == [1] + [0] * (len(world.actors) - 1)

"""Existing actors follow edits to their kind."""

import prowess
from prowess import World


def load_rules(speed=1, **boss):
    health = {"base": 10, "max": "MaxHealth"}
    return prowess.load(
        {
            "attribute_sets": {"Stats": {"Speed": speed, "MaxHealth": 10, "Health": health}},
            "effects": {
                name: {"duration": "infinite", "modifiers": [{"attribute": "Speed", "add": bonus}]}
                for name, bonus in (("Slow", -1), ("Fast", 2))
            },
            "abilities": {"Bite": {}, "Roar": {"stay_active": True}, "Stomp": {}},
            "tags": ["Calm", "Angry"],
            "actors": {"Boss": boss},
        }
    )


def test_load_updates_only_values_that_are_still_authored(tmp_path):
    world = World(load_rules(attributes={"Speed": 3}, radius=1, team=2))
    world.spawn("Boss")
    world.spawn("Boss", attributes={"Speed": 4, "Health": 7}, radius=5, team=3)
    world.spawn()
    world.save(tmp_path / "slot")
    attributes = {"Speed": 6, "MaxHealth": 20, "Health": 20}
    loaded = World.load(tmp_path / "slot", load_rules(2, attributes=attributes, radius=2, team=1))
    actors = loaded.actors
    assert (actors["Speed"].tolist(), actors["Health"].tolist()) == ([6, 4, 2], [20, 7, 10])
    assert (actors.radius.tolist(), actors.team.tolist()) == ([2, 5, 0], [1, 3, 0])
    loaded.validate()


def test_reload_updates_abilities_and_cancels_revoked_ones():
    world = World(load_rules(abilities=["Bite", "Roar"]))
    boss, veteran = world.spawn_many("Boss", 2)
    veteran.now.grant("Bite", level=5)
    boss.now.activate("Roar")
    world.reload(load_rules(abilities={"Bite": 2, "Stomp": 1}))
    assert (boss.abilities, veteran.abilities) == ({"Bite": 2, "Stomp": 1}, {"Bite": 5, "Stomp": 1})
    assert not boss.is_running("Roar")
    world.validate()


def test_reload_updates_tags_and_infinite_effects_of_disabled_actors_too():
    world = World(load_rules(tags=["Calm"], effects=["Slow"]))
    bosses = world.spawn_many("Boss", 2)
    bosses[1].enabled = False
    world.reload(load_rules(tags=["Angry"], effects=["Fast"]))
    assert [(boss.tags, boss["Speed"]) for boss in bosses] == [({"Angry": 1}, 3)] * 2
    assert [boss.enabled for boss in bosses] == [True, False]
    world.validate()

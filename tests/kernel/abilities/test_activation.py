"""Ability activation."""

import pytest

import prowess


@pytest.mark.parametrize("level", [-7, -2, -1, 0])
def test_level_below_1_uses_first_table_entry_and_is_unchanged_in_formulas(level):
    modifiers = [
        {"attribute": "Listed", "add": {"levels": [10, 20]}},
        {"attribute": "Read", "add": "level"},
    ]
    catalog = prowess.load(
        {
            "attribute_sets": {"Stats": {"Listed": 0, "Read": 0}},
            "effects": {"Mark": {"duration": 5, "modifiers": modifiers}},
            "abilities": {"Cast": {"self_effects": ["Mark"], "stay_active": True}},
        }
    )
    world = prowess.World(catalog)
    actors = world.spawn_many(None, 4, abilities={"Cast": 2})
    actors[0].apply("Mark", level=level)
    actors[1].activate("Cast", level=level)
    actors[2:3].activate("Cast", level=level)
    actors[3:].activate("Cast", level=[level])
    actors[0].grant("Cast", level)
    world.restore_bytes(world.to_bytes())
    world.step(0)
    world.restore_bytes(world.to_bytes())
    actors = world.actors
    assert (actors["Listed"].tolist(), actors["Read"].tolist()) == ([10] * 4, [level] * 4)
    assert (actors[0].abilities, actors[1].running[0].level) == ({"Cast": 1}, level)


def test_state_that_reads_remaining_follows_backdated_self_effect():
    project = {
        "states": {"Fresh": {"when": 'target.remaining("Buff") > 0.9'}},
        "effects": {"Buff": {"duration": 1}},
        "abilities": {"Renew": {"cooldown": 1, "self_effects": "Buff"}},
        "actors": {"Hero": {"abilities": "Renew", "casters": {"ability": "Renew", "auto": True}}},
    }
    world = prowess.World(prowess.load(project))
    hero = world.spawn("Hero")

    for _ in range(4):
        world.step(0.4)

    assert hero.remaining("Buff") == pytest.approx(0.8)
    assert not hero.has("Fresh")
    world.validate()

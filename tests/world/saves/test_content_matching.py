"""Unnamed list items keep their state when their list is edited."""

import pytest

import prowess
from prowess import World
from prowess.world.saves import container

REWARD, END = {"delay": 2, "do": ["Reward"]}, {"delay": 60, "do": "end"}
GLOW = {"delay": 1, "do": ["Glow"]}


def load_rules(reward="Reward", effects=(), **ability):
    def add_to(attribute):
        return {"modifiers": [{"attribute": attribute, "add": 1}]}

    return prowess.load(
        {
            "attribute_sets": {"Stats": {"Gold": 0, "Light": 0}},
            "effects": {reward: add_to("Gold"), "Glow": add_to("Light"), **dict(effects)},
            "abilities": {"Act": ability},
        }
    )


def start_ability(catalog, seconds):
    world = World(catalog)
    hero = world.spawn(abilities=["Act"], team=1)
    hero.now.activate("Act", point=(0, 50))
    world.step(seconds)
    return world, hero


@pytest.mark.parametrize(
    ("waits", "light"),
    [
        ([GLOW, REWARD, END], 1),
        ([END, REWARD], 0),
        ([END], 0),
        ([GLOW | {"delay": 2}, REWARD | {"delay": 5}, END], 1),
    ],
)
def test_reload_with_edited_waits_pays_reward_once(waits, light):
    world, hero = start_ability(load_rules(waits=[REWARD, END]), 3)
    world.reload(load_rules(waits=waits))
    world.step(56)
    assert (hero["Gold"], hero["Light"], hero.is_running("Act")) == (1, light, True)
    world.step(1)
    assert not hero.is_running("Act")


def test_reload_with_rename_matches_renamed_content():
    world, hero = start_ability(load_rules(waits=[REWARD, END]), 3)
    waits = [GLOW, END, {"delay": 4, "do": ["Prize"]}]
    world.reload(load_rules("Prize", waits=waits), rename={"Reward": "Prize"})
    world.step(10)
    assert (hero["Gold"], hero["Light"]) == (1, 1)


def test_restore_bytes_without_contents_pays_reward_once():
    world, hero = start_ability(load_rules(waits=[REWARD, END]), 3)
    header, columns = container.decode_container("save", world.to_bytes(), container.MAX_BYTES)
    del header["contents"], header["authored"]  # as in format version 1
    loaded = World(load_rules(waits=[GLOW, REWARD, END]))
    loaded.restore_bytes(b"".join(container.encode_container("save", header, columns)))
    loaded.step(57)
    assert (loaded.actor(hero.id)["Gold"], loaded.actor(hero.id).is_running("Act")) == (1, False)


def test_reload_with_reordered_reactions_keeps_cooldowns():
    def load_passive(*reactions):
        return load_rules(effects={"Passive": {"duration": "infinite", "reactions": [*reactions]}})

    rare = {"event": "Rare", "cooldown": 100, "do": ["Reward"]}
    common = {"event": "Common", "cooldown": 1, "do": ["Glow"]}
    world, hero = start_ability(load_passive(rare, common), 0)
    hero.now.apply("Passive")
    hero.now.send("Rare")
    world.reload(load_passive(common, rare | {"cooldown": 50}))
    hero.now.send("Rare")
    hero.now.send("Common")
    assert (hero["Gold"], hero["Light"]) == (1, 1)


def test_reload_with_inserted_delivery_keeps_projectile_payload():
    def shoot(effect):
        shape = {"shape": "projectile", "speed": 10, "range": 50, "radius": 1, "affects": "all"}
        return {"deliver": shape | {"effects": [effect]}}

    world, _ = start_ability(load_rules(on_activate=[shoot("Reward")]), 0.25)
    target = world.spawn(position=(0, 20), team=2)
    world.reload(load_rules(on_activate=[shoot("Glow"), shoot("Reward")]))
    world.step(3)
    assert (target["Gold"], target["Light"]) == (1, 0)

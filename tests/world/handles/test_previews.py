"""Previews of effect applications."""

import pytest

import prowess
from tests.support.paths import RECIPES_DIRECTORY
from tests.support.sample_project import create_duel
from tests.support.scenario_runner import load_catalog


@pytest.fixture
def world():
    return prowess.World(load_catalog(RECIPES_DIRECTORY), seed=1)


def test_preview_matches_application_and_preserves_state(world):
    hero, enemy = world.spawn("Hero"), world.spawn("Foe")
    for effect in ("Barrier", "Plate", "Plate", "Thorns"):
        hero.now.apply(effect)
    checksum, initial = world.checksum(), hero.attributes

    preview = hero.preview("Damage", source=enemy, values={"Damage": 100})

    assert preview.changes == {"Health": -20, "Armor": -50}
    assert preview.stacks == {"Barrier": -1, "Plate": -1}
    assert (world.checksum(), enemy["Health"]) == (checksum, 100)
    hero.now.apply("Damage", source=enemy, values={"Damage": 100})
    assert {name: hero[name] - initial[name] for name in preview.changes} == preview.changes
    assert (enemy["Health"], hero.absorb("Health")) == (75, 0)


def test_blocked_preview_preserves_shield_and_results(world):
    hero = world.spawn("Hero")
    hero.now.apply("SpellShield")
    preview = hero.preview("SpellDamage", values={"Damage": 10})
    assert not preview
    assert (preview.changes, preview.stacks) == ({}, {"SpellShield": -1})
    assert hero.stacks("SpellShield") == 1
    assert len(world.results.refusals) == 0


def test_preview_of_lethal_damage_has_no_side_effects(world):
    hero, goblin = world.spawn("Hero"), world.spawn("Goblin")
    assert goblin.preview("Damage", source=hero, values={"Damage": 99}).changes == {"Health": -15}
    world.step(1)
    assert goblin.alive and hero["Experience"] == 0


def test_preview_returns_changes_and_preserves_checksum():
    world, hero, grunt = create_duel()
    grunt.now.apply("Ward")
    checksum_before = world.checksum()
    curse = hero.preview("Curse")
    assert (curse.changes, curse.stacks) == ({"Health": -5, "Power": 5, "Fury": 10}, {"Might": 1})
    assert grunt.preview("Strike", hero).changes == {"Health": -10}
    assert hero.preview("Damage", values={"Amount": -500}).changes == {"Health": -100}
    assert not grunt.preview("Burn") and grunt.preview("Burn").outcome == "immune"
    assert hero.preview("Summon")
    assert world.checksum() == checksum_before and len(world.results.cues) == 0
    world.step(0)
    assert len(world) == 2
    world.validate()


def test_ability_preview_includes_reactions_of_caster_and_target():
    def add_to(attribute, amount, **keys):
        return {"modifiers": [{"attribute": attribute, "add": amount}], **keys}

    def react(cause, tag, **action):
        return {"duration": "infinite", "reactions": [{cause: tag, "do": action}]}

    effects = {
        "Hit": add_to("Health", -10, tags=["Melee"]),
        "Spikes": add_to("Health", "-source.Power"),
        "Heal": add_to("Health", 4),
        "Poison": add_to("Speed", -1, duration=5),
        "Lifesteal": react("dealt", "Melee", effect="Heal"),
        "Venom": react("dealt", "Melee", effect="Poison", to="target"),
        "Thorns": react("received", "Melee", effect="Spikes", to="source"),
    }
    strike = {"cost": {"Mana": 5}, "delivery": {"shape": "target", "effects": ["Hit"]}}
    attributes = {"S": {"Health": 50, "Mana": 20, "Speed": 5, "Power": 1}}
    project = {"attribute_sets": attributes, "effects": effects, "abilities": {"Strike": strike}}
    world = prowess.World(prowess.load(project))
    hero, enemy = world.spawn(abilities=["Strike"]), world.spawn(attributes={"Power": 7})
    for actor, effect in ((hero, "Lifesteal"), (hero, "Venom"), (enemy, "Thorns")):
        actor.now.apply(effect)
    checksum = world.checksum()

    preview = hero.preview("Strike", target=enemy)

    assert world.checksum() == checksum
    assert preview.source_changes == {"Health": 4 - 7, "Mana": -5}
    assert (preview.changes, preview.stacks) == ({"Health": -10, "Speed": -1}, {"Poison": 1})
    hero.now.activate("Strike", enemy)
    assert (hero["Health"], enemy["Health"], enemy["Speed"]) == (47, 40, 4)

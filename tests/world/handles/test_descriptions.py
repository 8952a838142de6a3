"""`describe`, ability previews and the details of refused targets."""

import pytest

import prowess
from prowess.scripted import ScriptedWorld
from prowess.world import TargetRefusal

PROJECT = {
    "attribute_sets": {"Stats": {"Health": 100, "Mana": 100, "Power": 10}},
    "states": {"State.Dead": {"when": "target.Health <= 0", "untargetable": True}},
    "actors": {
        "Mage": {"team": 1, "abilities": ["Bolt", "Cast", "Purge", "Sting", "Gamble"]},
        "Foe": {"team": 2, "radius": 0.5},
    },
    "effects": {
        "Damage": {"modifiers": {"attribute": "Health", "add": "-caller.Damage"}},
        "Curse": {"duration": 5, "grant_tags": "State.Cursed", "chance": 0.4},
        "Hit": {"modifiers": {"attribute": "Health", "add": "-source.Power"}},
        "Empower": {"duration": 5, "modifiers": {"attribute": "Power", "add": 5}},
        "Gem": {
            "duration": "infinite",
            "ability_modifiers": [
                {"abilities": "Bolt", "property": "cooldown", "compound": 0.5},
                {"abilities": "Bolt", "property": "cost", "add": -5, "group": "discount"},
                {"abilities": "Bolt", "property": "values.Damage", "multiply": 2},
                {"abilities": "Bolt", "add_effects": "Curse"},
            ],
        },
    },
    "abilities": {
        "Bolt": {
            "cooldown": {"levels": [4, 2]},
            "cost": {"Mana": 20},
            "values": {"Damage": "target.Health / 10"},
            "delivery": {"range": 10, "effects": "Damage"},
        },
        "Cast": {
            "commit": "explicit",
            "cost": {"Mana": 30},
            "self_effects": "Empower",
            "waits": [{"delay": 2, "do": ["commit", "end"]}],
            "delivery": {"shape": "projectile", "speed": 5, "range": 10, "effects": "Hit"},
        },
        "Purge": {"require_target": "State.Cursed"},
        "Sting": {"on_activate": {"effect": "Hit", "to": "target"}},
        "Gamble": {"values": {"Damage": "100 * random()"}, "self_effects": "Damage"},
    },
}


@pytest.fixture(params=[prowess.World, ScriptedWorld])
def world(request):
    return request.param(prowess.load(PROJECT))


def test_describe_with_modifiers_gives_numbers_and_sources(world):
    mage, donor = world.spawn("Mage"), world.spawn("Mage")
    foe = world.spawn("Foe", attributes={"Health": 50})
    mage.now.apply("Gem", source=donor)
    mage.now.apply("Gem")
    checksum = world.checksum()

    bolt = mage.describe("Bolt", level=2, target=foe)

    assert bolt.numbers == {
        "cooldown": 0.5, "charges": 1, "cost.Mana": 15, "range": 10, "hops": 0, "values.Damage": 15,
    }  # fmt: skip
    assert (bolt.bases["cooldown"], bolt.bases["cost.Mana"], bolt.radius) == (2, 20, None)
    discounts = [(item.effect, item.source, item.counts) for item in bolt.modifiers["cost.Mana"]]
    assert discounts == [("Gem", donor, True), ("Gem", mage, False)]
    assert bolt.added_effects == ["Curse", "Curse"]
    assert f"compound 0.5 from Gem by {donor}" in str(mage.explain("Bolt"))
    assert mage.describe("Gamble").values == {"Damage": 50}
    assert world.checksum() == checksum


def test_describe_with_long_effect_list_lists_every_modifier(world):
    mage = world.spawn("Mage")
    for _ in range(3000):
        mage.now.apply("Gem")
    bolt = mage.describe("Bolt", values={"Damage": 1})
    assert (bolt.cost, bolt.values) == ({"Mana": 15}, {"Damage": 3001})
    assert len(bolt.modifiers["cooldown"]) == 3000


def test_describe_many_actors_gives_columns(world):
    mages = world.spawn_many("Mage", 3000)
    mages[::2].now.apply("Gem")
    assert mages.describe("Bolt")["cooldown"].tolist() == [2, 4] * 1500


@pytest.mark.parametrize("ability", ["Bolt", "Cast", "Sting"])
def test_preview_ability_matches_activation(world, ability):
    mage, foe = world.spawn("Mage"), world.spawn("Foe", position=(0, 3))
    checksum = world.checksum()

    preview = mage.preview(ability, target=foe)

    assert foe.preview(ability, source=mage) == preview
    assert (world.checksum(), len(world.results.activations)) == (checksum, 0)
    mage.activate(ability, foe)
    for _ in range(16):
        world.step(0.25)
    assert preview.changes == {"Health": foe["Health"] - 100}
    assert preview.source_changes.get("Mana", 0) == mage["Mana"] - 100


def test_preview_with_random_argument_decides_chance_and_formulas(world):
    mage = world.spawn("Mage")
    outcomes = [mage.preview("Curse", random=value).outcome for value in (0.39, 0.4)]
    assert (outcomes, mage.preview("Curse").outcome) == (["applied", "chance"], "chance")
    assert mage.preview("Gamble", random=0.25).changes == {"Health": -25}


def test_refused_target_in_every_interface_gives_cause(world):
    mage = world.spawn("Mage")
    dead = world.spawn("Foe", attributes={"Health": 0})
    distant = world.spawn("Foe", position=(0, 20))
    cases = [
        ("Bolt", None, TargetRefusal("missing")),
        ("Bolt", distant, TargetRefusal("out_of_range", 19.5, 10)),
        ("Bolt", dead, TargetRefusal("untargetable", tag="State.Dead")),
        ("Purge", distant, TargetRefusal("require_target")),
    ]
    for ability, target, expected in cases:
        assert mage.can_activate(ability, target).detail == expected
        assert world.select([mage]).can_activate(ability, target).details == [expected]
    for ability, target, _ in cases:
        mage.activate(ability, target)
    world.step(0.1)
    details = [expected for *_, expected in cases]
    assert [row.outcome.detail for row in world.results.activations] == details
    assert world.results.target_refusals.cause.names == [detail.cause for detail in details]
    for ability, target, expected in cases:
        assert mage.now.activate(ability, target).detail == expected
        assert world.select([mage]).now.activate(ability, target).details == [expected]


def test_refused_target_behind_obstacle_is_out_of_sight(world):
    mage, foe = world.spawn("Mage"), world.spawn("Foe", position=(0, 6))
    world.obstacles.add_segment((-5, 3), (5, 3))
    assert mage.can_activate("Bolt", foe).detail.cause == "out_of_sight"

"""The effects that `add_effects` ability modifiers append to a delivery."""

import pytest

import prowess

PROJECT = {
    "attribute_sets": {"S": {"Count": 0, "Last": 0}},
    "actors": {"Mage": {"abilities": ["Bolt"]}},
    "effects": {
        "MarkA": {
            "modifiers": [{"attribute": "Count", "add": 1}, {"attribute": "Last", "override": 1}]
        },
        "MarkB": {
            "modifiers": [{"attribute": "Count", "add": 1000}, {"attribute": "Last", "override": 2}]
        },
        **{
            f"Gem{name}": {
                "duration": "infinite",
                "ability_modifiers": {"abilities": "Bolt", "add_effects": f"Mark{name}"},
            }
            for name in "AB"
        },
        "Nothing": {},
    },
    "abilities": {
        "Bolt": {
            "delivery": {
                "shape": "projectile",
                "speed": 10,
                "range": 20,
                "affects": "all",
                "effects": "Nothing",
            }
        }
    },
}


@pytest.mark.parametrize(
    ("gem_count", "expected_count", "expected_last"),
    [(51, 25_026, 1), (52, 26_026, 2), (53, 26_027, 2), (701, 350_351, 2)],
)
def test_firing_applies_every_added_effect_after_a_load(
    gem_count, expected_count, expected_last, tmp_path
):
    catalog = prowess.load(PROJECT)
    world = prowess.World(catalog)
    mage, target = world.spawn("Mage"), world.spawn(position=(0, 5))
    for index in range(gem_count):
        mage.now.apply("GemB" if index % 2 else "GemA")
    mage.activate("Bolt", target=target)
    world.step(0.1)
    assert target["Count"] == 0
    world.save(tmp_path / "slot.prowess")
    world = prowess.World.load(tmp_path / "slot.prowess", catalog)
    for _ in range(10):
        world.step(0.1)
    assert (world.actors[1]["Count"], world.actors[1]["Last"]) == (expected_count, expected_last)
    world.validate()

"""Actors with long effect lists, for which the kernel uses segment trees and a stack hash table."""

import random

import numpy as np
import pytest

import prowess

MARK_MODIFIER = {"attribute": "Armor", "add": "stacks"}
SLOW_MODIFIER = {"attribute": "Speed", "multiply": "caller.Multiplier", "group": "Slow"}
SHRED_MODIFIER = {"attribute": "Speed", "add": "-target.Speed / 1000"}
PROJECT = {
    "attribute_sets": {"Stats": {"Armor": 0, "Speed": 100}},
    "effects": {
        "Mark": {
            "duration": 1,
            "modifiers": [MARK_MODIFIER],
            "stacking": {"by": "source", "limit": 2},
        },
        "Shred": {"duration": "caller.Duration", "modifiers": [SHRED_MODIFIER]},
        "Brand": {"duration": 1, "stacking": {"by": "target"}},
        "Slow": {"duration": 1, "modifiers": [SLOW_MODIFIER]},
    },
}


def test_stacking_by_source_with_many_sources_keeps_separate_stacks():
    world = prowess.World(prowess.load(PROJECT))
    sources = world.spawn_many(None, 3000)
    boss, targets = sources[0], sources[np.zeros(len(sources), int)]
    for effect_name in ("Mark", "Brand", "Mark", "Mark"):
        targets.apply(effect_name, source=sources)
    boss.remove("Mark")
    targets[:500].apply("Mark", source=sources[:500])
    targets[:200].apply("Mark", source=sources[:200])
    world.step(0)
    assert (boss.stacks("Mark"), boss.stacks("Brand"), boss["Armor"]) == (700, 3000, 700)
    assert len(boss.effects) == 501
    targets.now.apply("Mark", source=sources)
    assert boss.stacks("Mark") == 3500
    world.validate()


def test_captures_in_long_effect_list_see_earlier_applications_and_removals():
    world = prowess.World(prowess.load(PROJECT))
    boss = world.spawn()
    targets = world.select([boss] * 300)
    handle = boss.now.apply("Shred", values={"Duration": 1}).handle
    targets.apply("Shred", values={"Duration": 1})
    boss.remove(handle)
    targets.apply("Shred", values={"Duration": 1})
    world.step(0)
    assert boss["Speed"] == pytest.approx((100 * 0.999**301 + 0.1) * 0.999**300, rel=1e-12)
    world.validate()


def test_modifier_group_in_long_effect_list_applies_only_strongest():
    world = prowess.World(prowess.load(PROJECT))
    boss = world.spawn()
    multipliers = np.random.default_rng(1).permutation(np.linspace(0.25, 1, 500))
    world.select([boss] * len(multipliers)).apply("Slow", values={"Multiplier": multipliers})
    world.step(0)
    assert boss["Speed"] == 25
    assert [modifier.amount for modifier in boss.explain("Speed").modifiers if modifier.counts] == [
        0.25
    ]


def make_held_effect(attribute, operation, **options):
    modifier = {"attribute": attribute, operation: "caller.Amount", **options}
    return {"duration": "caller.Duration", "modifiers": [modifier], "tags": [f"Held.{operation}"]}


# These formulas need more segment trees than an actor has cache slots, which forces evictions.
EXTRA_ATTRIBUTES = [f"Extra{index}" for index in range(24)]
HELD_EFFECTS = {
    "Add": ("Speed", "add", None),
    "Scale": ("Speed", "multiply", None),
    "Chill": ("Speed", "multiply", "Cold"),
    "Weight": ("Speed", "add", "Cold"),
    "Haste": ("Speed", "multiply", "Quick"),
    "Fix": ("Armor", "override", None),
    "Pin": ("Armor", "override", "Pinned"),
    **{name: (name, "add", None) for name in EXTRA_ATTRIBUTES},
}
READ_FORMULAS = [
    *(f"target.{name}" for name in ("Speed", "Armor", *EXTRA_ATTRIBUTES)),
    *(f'target.{read}("{name}")' for read in ("stacks", "remaining") for name in ("Add", "Fix")),
]
BOSS_PROJECT = {
    "attribute_sets": {
        "Stats": {"Speed": 64, "Armor": 0, "Log": 0} | dict.fromkeys(EXTRA_ATTRIBUTES, 0)
    },
    "effects": {
        **{
            name: make_held_effect(attribute, operation, **{"group": group} if group else {})
            | {"inhibited_by": "Inhibited"}
            for name, (attribute, operation, group) in HELD_EFFECTS.items()
        },
        **{
            f"Read{index}": {
                "modifiers": [{"attribute": "Log", "override": formula}],
                "cues": ["Read"],
                "tags": ["Reading"],
            }
            for index, formula in enumerate(READ_FORMULAS)
        },
        "Ward": {"duration": "caller.Duration", "immune_to": "Held.override"},
        "Thorns": {
            "duration": "caller.Duration",
            "reactions": [{"received": "Reading", "do": {"event": "Pricked"}}],
        },
    },
}


class ReferenceModel:
    """The same rules on a plain list of (effect name, amount, end time)."""

    def __init__(self):
        self.effects, self.now, self.is_inhibited = [], 0, False

    def find_effects(self, *names):
        return [entry for entry in self.effects if entry[0] in names]

    def apply_effect(self, name, amount, duration):
        if not (name in ("Fix", "Pin") and self.find_effects("Ward")):
            self.effects.append((name, amount, self.now + duration))

    def remove_effects(self, names, count=None):
        indices = [index for index, entry in enumerate(self.effects) if entry[0] in names]
        removed_indices = set(indices[::-1][:count])
        self.effects = [
            entry for index, entry in enumerate(self.effects) if index not in removed_indices
        ]

    def get_amounts(self, attribute, operation):
        neutral, counted, max_strengths = operation == "multiply", {}, {}
        for index, (name, amount, _) in enumerate([] if self.is_inhibited else self.effects):
            if HELD_EFFECTS.get(name, ())[:2] == (attribute, operation):
                group = HELD_EFFECTS[name][2] or index
                if abs(amount - neutral) > max_strengths.get(group, -1):
                    max_strengths[group], counted[group] = abs(amount - neutral), (index, amount)
        return [amount for _, amount in sorted(counted.values())]

    def evaluate_formula(self, formula):
        function_or_attribute, _, name = formula.removeprefix("target.").strip('")').partition('("')
        if function_or_attribute == "stacks":
            return len(self.find_effects(name))
        if function_or_attribute == "remaining":
            return max((end - self.now for *_, end in self.find_effects(name)), default=0)
        scale = 1 + sum(
            amount - 1 for amount in self.get_amounts(function_or_attribute, "multiply")
        )
        value = (
            64 * (function_or_attribute == "Speed")
            + sum(self.get_amounts(function_or_attribute, "add"))
        ) * scale
        return [*self.get_amounts(function_or_attribute, "override"), value][0]


@pytest.mark.parametrize("seed", range(4))
def test_segment_tree_queries_match_reference_model(seed):
    rng, reference = random.Random(seed), ReferenceModel()
    world = prowess.World(prowess.load(BOSS_PROJECT))
    boss, logged_value, max_effect_count = world.spawn(), 0, 0
    for frame in range(24):
        requester, expected_changes, expected_event_count = boss.now if frame % 2 else boss, [], 0
        for _ in range(150):
            roll = rng.random()
            if roll < 0.7:
                name = rng.choice([*HELD_EFFECTS, *list(HELD_EFFECTS)[:7] * 6])
                name = rng.choice(["Ward", "Thorns"]) if roll < 0.005 else name
                amount, duration = rng.randint(1, 32) / 16, rng.randint(1, 8)
                requester.apply(name, values={"Amount": amount, "Duration": duration})
                reference.apply_effect(name, amount, duration)
            elif roll < 0.72:
                requester.remove_tagged("Held.multiply", count=3)
                reference.remove_effects(("Scale", "Chill", "Haste"), 3)
            elif roll < 0.73:
                name = rng.choice(["Fix", "Ward", "Weight"])
                requester.remove(name)
                reference.remove_effects([name])
            elif roll < 0.73 + (0.05 if reference.is_inhibited else 0.005):
                (requester.remove_tag if reference.is_inhibited else requester.add_tag)("Inhibited")
                reference.is_inhibited = not reference.is_inhibited
            else:
                index = rng.choice([0, 1, -1, -2, -3, -4, rng.randrange(len(READ_FORMULAS))])
                requester.apply(f"Read{index % len(READ_FORMULAS)}")
                expected_changes.append(
                    reference.evaluate_formula(READ_FORMULAS[index]) - logged_value
                )
                logged_value += expected_changes[-1]
                expected_event_count += len(reference.find_effects("Thorns"))
        if requester is boss:
            world.step(0)
        assert world.results.cues.change.tolist() == expected_changes
        assert len(world.results.events) == expected_event_count
        max_effect_count = max(max_effect_count, len(boss.effects))
        world.step(1)
        reference.now += 1
        reference.effects = [entry for entry in reference.effects if entry[2] > reference.now]
        assert [entry.effect for entry in boss.effects] == [entry[0] for entry in reference.effects]
        world.validate()
        if frame % 5 == 4:
            world.restore_bytes(world.to_bytes())
            boss = world.actors[-1]
        elif frame % 5 == 2:
            assert boss.stacks("Add") == len(reference.find_effects("Add"))
            boss = world.clone(boss)
    assert max_effect_count > 300


def test_base_clamps_to_lowest_maximum_during_many_expiries():
    """Both effects expire in one frame. Health is clamped to the lowest intermediate maximum."""
    stats = {"Health": {"base": 5000, "max": "MaxHealth"}, "MaxHealth": 5000}
    effects = {
        "Up": make_held_effect("MaxHealth", "add"),
        "Down": make_held_effect("MaxHealth", "add"),
    }
    world = prowess.World(prowess.load({"attribute_sets": {"S": stats}, "effects": effects}))
    boss = world.spawn()
    targets = world.select([boss] * 3000)
    targets.apply("Up", values={"Amount": 1, "Duration": 1})
    targets.apply("Down", values={"Amount": -1, "Duration": 1})
    world.step(0)
    assert (boss["Health"], boss["MaxHealth"]) == (5000, 5000)
    world.step(1)
    assert (boss["Health"], boss["MaxHealth"]) == (2000, 5000)


def test_expiry_of_many_effects_revokes_each_own_grant():
    effect = {"duration": "caller.Duration", "grant_abilities": ["Panic"]}
    world = prowess.World(prowess.load({"effects": {"Fear": effect}, "abilities": {"Panic": {}}}))
    boss = world.spawn()
    durations = np.random.default_rng(1).integers(1, 9, 600)
    world.select([boss] * len(durations)).now.apply(
        "Fear", level=np.arange(600), values={"Duration": durations}
    )
    for second in range(1, 8):
        world.step(1)
        assert boss.abilities == {"Panic": np.flatnonzero(durations > second)[-1]}
        world.validate()
    world.step(1)
    assert boss.abilities == {}

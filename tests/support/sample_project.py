"""A small project shared by the tests of the world API."""

from functools import cache

import prowess


def build_additive_effect(attribute, amount, **keys):
    return {"modifiers": [{"attribute": attribute, "add": amount}], **keys}


SLASH = {
    "slot": "Upper",
    "blend_in": 0.2,
    "blend_out": 0.2,
    "clips": [
        {"name": "raise", "length": 0.5},
        {"name": "cut", "length": 0.5, "root_motion": [[0, 0, 0, 0, 0], [0.5, 0, 0, 2, 0]]},
    ],
    "sections": [{"name": "Windup", "at": 0}, {"name": "Cut", "at": 0.5}],
    "notifies": [{"name": "Hit", "at": 0.6}],
}
EFFECTS = {
    "Damage": build_additive_effect(
        "Health", {"caller": "Amount", "default": -10}, cues=["Cue.Hit"]
    ),
    "Strike": {"calculation": "Strike", "cues": ["Cue.Strike"]},
    "Burn": build_additive_effect(
        "Health", -1, duration=2, period=0.5, tags=["Debuff"], grant_tags=["State.Hot"]
    ),
    "Might": build_additive_effect("Power", "5 * stacks", duration=4, stacking={"limit": 3}),
    "Slow": {
        "duration": 3,
        "tags": ["Debuff"],
        "modifiers": [{"attribute": "Speed", "multiply": {"levels": [0.8, 0.5]}, "group": "slow"}],
    },
    "Haste": build_additive_effect("Speed", 20, duration="infinite", inhibited_by="State.Stunned"),
    "Ward": {"duration": "infinite", "immune_to": "Debuff"},
    "Curse": build_additive_effect("Health", -5, conditional=["Might"]),
    "Summon": {"conditional": [{"spawn": "Wolf", "lifetime": 1}]},
}
ABILITIES = {
    "Bolt": {
        "cost": {"Mana": 10},
        "cooldown": {"duration": 1, "charges": 2},
        "blocked_by": "State.Stunned",
        "delivery": {"shape": "target", "range": 10, "effects": ["Strike"]},
    },
    "Nova": {"delivery": {"shape": "area", "radius": 3, "effects": ["Damage"]}},
    "Arrow": {"delivery": {"shape": "projectile", "speed": 10, "range": 20, "effects": ["Damage"]}},
    "Channel": {
        "commit": "explicit",
        "cost": {"Mana": 5},
        "owned_tags": ["State.Casting"],
        "input": "fire",
        "waits": [{"delay": 2, "do": "end"}, {"event": "Event.Go", "do": "commit"}],
    },
    "Slash": {"montages": ["Slash"], "waits": [{"montage_done": True, "do": "end"}]},
}
PROJECT = {
    "attribute_sets": {
        "Stats": {
            "Health": {"base": 100, "min": 0, "max": "MaxHealth"},
            "MaxHealth": 100,
            "Mana": {"base": 30, "min": 0},
            "Power": 10,
            "Speed": {"base": 10, "max": 25},
            "Fury": {"derived": "Power * 2"},
        }
    },
    "tags": ["State.Stunned"],
    "effects": EFFECTS,
    "calculations": {
        "Strike": {
            "let": {"hit": "source.Power"},
            "modifiers": [{"attribute": "Health", "add": "-hit"}],
        }
    },
    "abilities": ABILITIES,
    "montages": {"Slash": SLASH},
    "actors": {
        "Hero": {"abilities": list(ABILITIES), "team": 1, "tags": ["Team.Player"]},
        "Grunt": {"abilities": ["Bolt"], "team": 2, "radius": 0.5},
        "Wolf": {},
    },
}


@cache
def load_sample_catalog():
    return prowess.load(PROJECT)


def create_sample_world(**options):
    return prowess.World(load_sample_catalog(), **options)


def create_duel(**options):
    world = create_sample_world(**options)
    return world, world.spawn("Hero"), world.spawn("Grunt", (0, 2))

"""A small project for the tests of ability code."""

from functools import cache

import prowess

PROJECT = {
    "attribute_sets": {
        "Stats": {
            "Health": {"base": 100, "min": 0, "max": "MaxHealth"},
            "MaxHealth": 100,
            "Mana": {"base": 50, "min": 0},
            "Power": 10,
        }
    },
    "tags": ["State.Stunned", "State.Hidden", "Event.A", "Event.B"],
    "buttons": ["jump"],
    "values": ["Bonus"],
    "actors": {
        "Hero": {
            "team": 1,
            "abilities": ["Act", "Other", "Many", "Bolt", "Swing", "Echo", "Timed", "Plain"],
        },
        "Foe": {"team": 2},
    },
    "effects": {
        "Cut": {"modifiers": [{"attribute": "Health", "add": {"caller": "Hit", "default": -10}}]},
        "Root": {"duration": "infinite", "grant_tags": ["State.Rooted"]},
        "Doom": {"conditional": [{"despawn": True}]},
        "Crit": {"calculation": "Crit", "cues": ["Cue.Crit"], "on_execute": [{"effect": "Leech"}]},
        "Leech": {"modifiers": [{"attribute": "Mana", "add": "caller.crit"}]},
        "Bleed": {"duration": 3, "period": 1, "calculation": "Bleed", "stacking": {"by": "target"}},
    },
    "calculations": {
        "Crit": {
            "code": "crit",
            "let": {"power": "source.Power", "crit": 0},
            "modifiers": [{"attribute": "Health", "add": -1}],
        },
        "Bleed": {"code": "bleed"},
    },
    "abilities": {
        "Act": {
            "cost": {"Mana": 10},
            "cooldown": 5,
            "owned_tags": ["State.Acting"],
            "while_active": ["Root"],
            "cancelled_by": "State.Stunned",
            "input": "fire",
        },
        "Other": {"input": "alt"},
        "Plain": {},
        "Many": {"instancing": "per_execution"},
        "Echo": {"instancing": "per_execution", "triggers": [{"event": "Event.Echo"}]},
        "Timed": {"waits": [{"delay": 1, "do": "end"}]},
        "Bolt": {
            "values": {"Hit": "-source.Power"},
            "delivery": {"shape": "area", "radius": 1, "center": "owner", "effects": ["Cut"]},
        },
        "Swing": {"montages": ["Slash"]},
    },
    "montages": {
        "Slash": {
            "clips": [{"name": "slash", "length": 1}],
            "notifies": [{"name": "Start", "at": 0}, {"name": "Hit", "at": 0.5}],
            "notify_states": [{"name": "Window", "from": 0.25, "to": 0.75}],
        },
        "Beam": {
            "clips": [{"name": "beam", "length": 3}],
            "sections": [
                {"name": "In", "at": 0},
                {"name": "Loop", "at": 1, "next": "Loop"},
                {"name": "Out", "at": 2},
            ],
        },
    },
}


@cache
def load_catalog():
    return prowess.load(PROJECT, scripted=True)


def create_world(**options):
    """Return a world, its hero at the origin, and an empty log."""
    world = prowess.ScriptedWorld(load_catalog(), **options)
    return world, world.spawn("Hero"), []


def step_for(world, seconds, dt=0.25):
    for _ in range(round(seconds / dt)):
        world.step(dt)


def get_endings(world):
    return [(ending.ability, ending.cancelled) for ending in world.results.endings]

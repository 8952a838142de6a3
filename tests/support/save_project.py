"""The project that the save and migration tests share."""

PROJECT = {
    "attribute_sets": {
        "Stats": {"Health": {"base": 100, "max": "MaxHealth"}, "MaxHealth": 100, "Speed": 4}
        | {"Power": 10}
    },
    "tags": ["Blessed.Twice"],
    "states": {"State.Low": {"when": "target.Health < 30"}},
    "effects": {
        "Haste": {"duration": 10, "grant_tags": ["Fast"],
                  "modifiers": [{"attribute": "Speed", "add": 2}]},
        "Might": {"duration": 10, "modifiers": [{"attribute": "Power", "add": "source.Speed"}]},
        "Luck": {"duration": 10, "modifiers": [{"attribute": "Power", "add": 0.5}]},
        "Burn": {"duration": 10, "period": 1, "modifiers": [{"attribute": "Health", "add": -1}]},
    },
    "montages": {
        "Swing": {
            "clips": [{"name": "swing", "length": 4}],
            "sections": [{"name": "Up", "at": 0}, {"name": "Down", "at": 2}],
            "notify_states": [{"name": "Guard", "from": 0.5, "to": 1.5, "grant_tags": ["Safe"]}],
        }
    },
    "abilities": {
        "Channel": {"cooldown": 8, "owned_tags": ["Busy"], "while_active": ["Burn"],
                    "montages": ["Swing"], "waits": [{"delay": 3, "do": ["end"]}]},
        "Bolt": {"delivery": {"shape": "projectile", "speed": 2, "range": 20, "radius": 0.5,
                              "effects": ["Haste"]}},
    },
    "actors": {"Hero": {"team": 1, "abilities": ["Channel", "Bolt"]}, "Rat": {"team": 2}},
}  # fmt: skip

"""Adds ability modifiers, variable charges, live times and the newer formulas to a project."""

import random

from tests.support.fuzz.magnitudes import EFFECTS

_SIZES = ("range", "radius", "angle", "count", "spread", "speed", "pierce", "blast")
_FACTORS = (
    "1 + time % 1",
    "1.1 ** min(source.Power / 10, 4)",
    "1 + exp(-abs(source.Armor))",
    "round(log(3 + abs(source.Mana))) / 3",
)


def _list_properties(ability):
    delivery = ability.get("delivery", {})
    properties = ["values.Amount", *(size for size in _SIZES if size in delivery)]
    properties += ["cooldown", "charges"] * ("cooldown" in ability)
    properties += ["cost", "cost.Mana"] * isinstance(ability.get("cost"), dict)
    properties += ["delay"] * ("waits" in ability) + ["rate"] * ("montages" in ability)
    return properties + ["hops"] * (delivery.get("count") == 1)


def _generate_modifier(generator, abilities, features):
    name = generator.choice(sorted(abilities))
    if "delivery" in abilities[name] and generator.random() < 0.25:
        return {"abilities": name, "add_effects": EFFECTS[-1]}
    formula = f"clamp({generator.choice(_FACTORS)}, 0.8, 1.5)"
    amounts = [1, 1.25, *[formula] * ("captures" in features)]
    amounts += [{"formula": formula, "live": True}] * ({"captures", "live"} <= features)
    return {
        "abilities": [name, *abilities[name].get("tags", [])],
        "property": generator.choice(_list_properties(abilities[name])),
        generator.choice(["add", "multiply", "compound", "override"]): generator.choice(amounts),
    } | ({"group": "best"} if "groups" in features and generator.random() < 0.3 else {})


def _vary_ability(generator, ability, features):
    live_time = {"formula": "0.4 + clamp(source.Mana / 100, 0, 1)", "live": True}
    if "cooldown" in ability and generator.random() < 0.25:
        ability["cooldown"]["charges"] = generator.choice(["level", "1 + (source.Mana > 45)"])
    if "live" in features and "cooldown" in ability and generator.random() < 0.2:
        ability["cooldown"]["duration"] = live_time
    if "live" in features and "waits" in ability and generator.random() < 0.2:
        ability["waits"][-1]["delay"] = live_time
    if "callers" in features and generator.random() < 0.2:
        ability["values"] = {"Amount": "clamp(target.Health / 30, 0.5, 3)"}


def add_builds(project, seed, features):
    """Edit `project` in place. It has its own generator, so the other features do not change."""
    generator, abilities = random.Random(f"builds {seed}"), project["abilities"]
    for name in EFFECTS:
        effect = project["effects"][name]
        if "duration" in effect and generator.random() < 0.4:
            effect["ability_modifiers"] = [
                _generate_modifier(generator, abilities, features)
                for _ in range(generator.randint(1, 3))
            ]
    if "captures" not in features:
        return
    for ability in abilities.values():
        _vary_ability(generator, ability, features)
    for kind in project["actors"].values():
        for caster in (*kind.get("casters", ()), *kind.get("priorities", ())):
            conditions = [f'source.charges("{caster["ability"]}") > 0 and time % 2 < 1.5']
            conditions += ["enemies_within(6) + allies_within(2)"] * ("searches" in features)
            if generator.random() < 0.2:
                caster["when"] = generator.choice(conditions)

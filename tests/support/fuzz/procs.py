"""Adds proc policies, state actions, locks, absorb pools and stack counts to a project."""

import random

from tests.support.fuzz.magnitudes import ABILITIES, EFFECTS, LABELS, SKILLS

_CONDITIONS = (
    f'not ability.has("{SKILLS[0]}")',
    f'effect.has("{LABELS[0]}") or absorbed < 3',
    'target.absorb("Health") < 15',
    f'target.stacks("{EFFECTS[0]}", "own") + target.remaining("{EFFECTS[0]}", "all") < 2',
)


def _generate_action(generator, effects, names, features):
    name = generator.choice(names)
    action = {"effect": name}
    if "stacking" in effects[name] and generator.random() < 0.5:
        action["stacks"] = generator.choice([2, "level - 1"])
    if "to_others" in features and generator.random() < 0.3:
        action["to"] = generator.choice(["source", "source_owner"])
    if "captures" in features and generator.random() < 0.3:
        action["when"] = generator.choice(_CONDITIONS)
    return action


def _vary_lasting_effect(generator, project, name, features):
    effects = project["effects"]
    effect, later_names = effects[name], EFFECTS[EFFECTS.index(name) + 1 :]
    if generator.random() < 0.25:
        tags = {"effects": generator.choice(LABELS)} if generator.random() < 0.5 else {}
        effect["absorb"] = {"attribute": "Health", "amount": "6 * level * stacks", **tags}
    if "stacking" in effect and "captures" in features and generator.random() < 0.3:
        effect["stacking"] |= generator.choice(
            [{"strength": "source.Power"}, {"limit": "clamp(source.Power / 5, 0, 4)"}]
        )
    for reaction in effect.get("reactions", ()):
        reaction["procs"] = generator.choice([True, True, False, "all"])
    if later_names and "follow_ups" in features and generator.random() < 0.3:
        effect["on_remove"] = _generate_action(generator, effects, later_names, features)
    if later_names and "reactions" in features and generator.random() < 0.25:
        causes = [{"gaining": state} for state in project.get("states", ())]
        cause = generator.choice([{"activated": generator.choice(ABILITIES + SKILLS)}, *causes])
        action = _generate_action(generator, effects, later_names, features)
        effect.setdefault("reactions", []).append({**cause, "cooldown": 0.1, "do": action})


def add_procs(project, seed, features):
    """Edit `project` in place. It has its own generator, so the other features do not change."""
    generator, effects = random.Random(f"procs {seed}"), project["effects"]
    policy = generator.choice(["clamp", "fill", "shift", "scale"])
    project["attribute_sets"]["Stats"]["Health"]["on_max_change"] = policy
    for name in EFFECTS:
        effect = effects[name]
        if "duration" in effect:
            _vary_lasting_effect(generator, project, name, features)
        elif generator.random() < 0.3:
            effect["revives"] = True
        for action in (*effect.get("conditional", ()), *effect.get("on_execute", ())):
            if "spawn" in action and generator.random() < 0.5:
                action["credit"] = "owner"
    for state in project.get("states", {}).values():
        if generator.random() < 0.2:
            state["locks"] = generator.choice([[], ["Mana"]])
        for key in ("on_gain", "on_loss"):
            if "follow_ups" in features and generator.random() < 0.4:
                state[key] = _generate_action(generator, effects, EFFECTS[-2:], features)
    for ability in project["abilities"].values():
        entries = ability.get("delivery", {}).get("effects", [])
        for index, name in enumerate(entries):
            if "stacking" in effects[name] and generator.random() < 0.3:
                entries[index] = {"effect": name, "stacks": "1 + level"}

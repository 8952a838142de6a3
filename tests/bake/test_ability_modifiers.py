"""The problems and notes of ability modifiers, `live`, formula names and missing values."""

import pytest
import yaml

import prowess

BASE = """
attribute_sets: {Stats: {Health: 100, Mana: 100}}
effects: {Damage: {modifiers: {attribute: Health, add: -caller.Damage}}}
abilities: {Zap: {tags: Skill.Spell, values: {Damage: 1}, delivery: {range: 5, effects: Damage}}}
"""


def list_problems(text):
    project = yaml.safe_load(BASE)
    for key, value in yaml.safe_load(text).items():
        project[key] = project.get(key, {}) | value if isinstance(value, dict) else value
    report = prowess.load(project, lenient=True).report
    return [(problem.code, problem.cause) for problem in report.problems]


def make_gem(fields):
    return f"effects: {{Gem: {{duration: 1, ability_modifiers: {{abilities: {fields}}}}}}}"


LIVE = "{formula: source.Mana, live: true}"


@pytest.mark.parametrize(
    ("text", "code", "fragment"),
    [
        (make_gem("Skill, property: cooldown, add: 1"), "useless-key", "`cooldown`: 'Zap'"),
        (make_gem("Zap, property: cost.Mana, add: 1"), "useless-key", "cost.Mana"),
        (make_gem("Zap, property: values.Heal, add: 1"), "useless-key", "values.Heal"),
        (make_gem("Zap, property: radius, add: 1"), "useless-key", "radius"),
        (make_gem("Zap, property: rang, add: 1"), "unknown-name", "rang"),
        (make_gem("Zip, property: range, add: 1"), "unknown-name", "Zip"),
        (make_gem("Zap, add: 1"), "missing-key", "property"),
        (make_gem("Zap, property: range, add: 'random()'"), "bad-formula", "random"),
        (
            make_gem("Zap, add_effects: Damage").replace("duration: 1, ", ""),
            "useless-key",
            "instant",
        ),
        (f"effects: {{E: {{chance: {LIVE}}}}}", "useless-key", "only once"),
        (f"abilities: {{A: {{cost: {{Mana: {LIVE}}}}}}}", "useless-key", "only once"),
        ("effects: {E: {duration: {formula: 2 * level, live: true}}}", "useless-key", "no value"),
        ("effects: {E: {chance: elapsed}}", "bad-formula", "always 0"),
        ("abilities: {A: {cooldown: elapsed}}", "bad-formula", "always 0"),
        (
            "actors: {K: {abilities: Zap, priorities: {ability: Zap, when: elapsed}}}",
            "bad-formula",
            "always 0",
        ),
        (
            "actors: {K: {abilities: Zap, priorities: {ability: Zap, when: hop}}}",
            "bad-formula",
            "always 0",
        ),
        ("effects: {E: {chance: enemies_within(3)}}", "bad-formula", "caster"),
        (
            "abilities: {A: {cooldown: {duration: 1, charges: source.charges('A')}}}",
            "bad-formula",
            "charges",
        ),
        ("abilities: {A: {delivery: {effects: Damage}}}", "missing-value", "'Damage'"),
        (
            "{effects: {E: {conditional: Damage}}, abilities: {A: {self_effects: E}}}",
            "missing-value",
            "'Damage'",
        ),
    ],
)
def test_load_with_one_mistake_reports_it(text, code, fragment):
    ((found_code, cause),) = list_problems(text)
    assert (found_code, fragment in cause) == (code, True)


@pytest.mark.parametrize(
    "text",
    [
        "{values: [Damage], abilities: {A: {self_effects: Damage}}}",
        "abilities: {A: {on_activate: {effect: Damage, values: {Damage: 1}}}}",
        "abilities: {A: {self_effects: Damage}, B: {on_activate: {activate: A}}}",
        make_gem("Zap, property: hops, add: 1"),
    ],
)
def test_load_with_supplied_value_or_default_size_reports_nothing(text):
    assert list_problems(text) == []

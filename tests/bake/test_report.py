"""Tests of each diagnostic, and of the recovery in a lenient bake."""

import copy
import random
import re

import pytest
import yaml

from prowess.bake import BakeError, check, load
from prowess.kernel.layout.enums import NONE
from tests.support.paths import CONFORMANCE_FILES, REPOSITORY_ROOT

STATS = "attribute_sets: {Stats: {Health: 100, Speed: 5, Twice: {derived: Speed * 2}}}\n"
CLIP = "clips: [{length: 1}]"


def make_effect(keys):
    return f"effects: {{E: {{{keys}}}}}"


def make_held_effect(modifier):
    return make_effect(f"duration: 1, modifiers: [{{{modifier}}}]")


def make_ability(keys):
    return f"abilities: {{A: {{{keys}}}}}"


def make_montage(keys):
    return f"montages: {{M: {{{keys}}}}}"


def make_montage_ability(keys):
    timeline = make_montage(f"{CLIP}, notifies: [{{name: Hit, at: 0}}]")
    return timeline + "\n" + make_ability(f"montages: [M], {keys}")


def make_scenario(moment):
    return f"actors: {{K: }}\nscenarios: [{{name: s, spawn: {{hero: K}}, timeline: [{moment}]}}]"


ERRORS = [
    ("effects: {\u00c9: {on_execute: E\u0301}}", "unknown-name", "Unicode normalization"),
    (make_effect("chance: source.def"), "bad-formula", 'source["def"]'),
    (make_effect("chance: 2 * target.Move Speed"), "bad-formula", 'target["Move Speed"]'),
    (make_effect("chance: level ^ 2"), "bad-formula", "power"),
    (make_ability("cost: 10"), "wrong-type", "{Mana: 10}"),
    (make_effect("duraton: 1, grant_tags: [T]"), "unknown-key", "'duration'"),
    (make_effect("modifiers: [{atribute: Health, add: 1}]"), "unknown-key", "'attribute'"),
    (make_effect("modifiers: [null]"), "wrong-type", "found null"),
    (make_effect("modifiers: [{attribute: Helth, add: 1}]"), "unknown-name", "'Health'"),
    (make_effect("modifiers: [{attribute: Health}]"), "missing-key", "add, multiply"),
    (make_held_effect("attribute: Speed, add: 1, divide: 2"), "conflicting-keys", "add and divide"),
    (make_effect("chance: {levels: []}"), "bad-value", "at least 1"),
    (make_effect("chance: {caller: ''}"), "wrong-type", "a name"),
    (make_effect("chance: {capture: Health}"), "bad-formula", "source.Name"),
    (make_effect("chance: {curve: {file: no.csv, row: R}}"), "bad-import", "no.csv"),
    (make_effect("chance: Health"), "unknown-name", "source.Health"),
    (make_effect("chance: source.Sped"), "unknown-name", "'Speed'"),
    (make_effect("chance: 'print(1)'"), "bad-formula", "cannot call"),
    (make_effect("chance: 7 // 3"), "bad-formula", "floor"),
    (make_effect("chance: min(1)"), "bad-formula", "arguments"),
    (make_effect("chance: 1 +"), "bad-formula", "not a valid formula"),
    (make_effect("chance: " + "-" * 200 + "level"), "bad-formula", "deep"),
    (make_effect("chance: " + "-" * 3990 + "level"), "bad-formula", "deep"),
    (make_effect("chance: " + "1+" * 5000 + "1"), "bad-formula", "limit 4,000"),
    (make_held_effect("attribute: Speed, add: random()"), "bad-formula", "held modifier"),
    (make_effect("duration: infinte"), "unknown-name", "'infinite'"),
    (make_effect("duration: 1, period: 0"), "bad-value", "greater than 0"),
    (make_effect("duration: 1, period: {levels: [1, 0]}"), "bad-value", "greater than 0"),
    (make_effect("duration: 1, period: nonsense"), "unknown-name", "nonsense"),
    (make_effect("period: 1"), "useless-key", "instant"),
    (make_effect("duration: 1, on_execute: E"), "useless-key", "`period`"),
    (make_effect("duration: infinite, on_expire: E"), "useless-key", "infinite"),
    (make_effect("duration: 1, stacking: {by: sorce}"), "bad-value", "'source'"),
    (make_effect("duration: 1, stacking: {overflow: {deny: true}}"), "useless-key", "`limit`"),
    (make_effect("conditional: end"), "useless-key", "outside an ability"),
    (make_effect("conditional: {cancel: Nobody}"), "unknown-name", "Nobody"),
    (make_effect("conditional: {effect: E, stacks: 1}"), "useless-key", "remove"),
    (make_effect("tags: State..Wet"), "bad-tag", "State..Wet"),
    ("calculations: {C: {let: {a: b, b: a}}}", "cycle", "a -> b -> a"),
    ("calculations: {C: {code: crit}}", "needs-scripted", "scripted=True"),
    (make_effect("duration: 1") + "\n" + make_ability("cost: E"), "bad-value", "instant"),
    ("effects: {A.cooldown: }\n" + make_ability("cooldown: 1"), "duplicate-name", "A.cooldown"),
    (make_ability("delivery: {shape: arc, radius: 1}"), "missing-key", "`angle`"),
    (make_ability("delivery: {shape: area, radius: 1, speed: 2}"), "useless-key", "area"),
    (make_ability("delivery: {shape: area, radius: -1}"), "bad-value", "at least 0"),
    (make_ability("waits: [{delay: -1, do: end}]"), "bad-value", "at least 0"),
    (make_ability("waits: [{delay: 0, repeat: true, do: end}]"), "bad-value", "greater than 0"),
    (make_ability("waits: [{delay: 1, do: ned}]"), "unknown-name", "'end'"),
    (make_ability("input: b, waits: [{input_held: 0, do: end}]"), "bad-value", "greater than 0"),
    (make_ability("waits: [{input_pressed: true, do: end}]"), "missing-key", "input"),
    (make_ability("waits: [{delay: 1, do: stop_montage}]"), "useless-key", "montages"),
    (make_ability("waits: [{delay: 1, do: deliver}]"), "useless-key", "delivery"),
    (make_montage_ability("waits: [{delay: 1, do: {jump: Out}}]"), "unknown-name", "'Out'"),
    (make_montage_ability("montage_events: [{notify: hit, event: E}]"), "unknown-name", "'Hit'"),
    (
        make_montage_ability("montage_events: [{notify: Hit, end_event: E}]"),
        "useless-key",
        "notify state",
    ),
    (make_montage_ability("montage_events: [{notify: Hit}]"), "missing-key", "`event`"),
    (make_montage("notifies: [{name: N, at: 1}]"), "missing-key", "no clips"),
    (make_montage("clips: [{length: 1, root_motion: true}]"), "bad-value", "no root motion"),
    (make_montage(CLIP + ", sections: [{name: S, at: 0, next: T}]"), "unknown-name", "'T'"),
    (
        make_montage(CLIP + ", sections: [{name: S, at: 1, next: S}]"),
        "bad-value",
        "zero-length loop",
    ),
    (make_montage(CLIP + ", notifies: [{name: N, at: 2}]"), "bad-value", "never fires"),
    ("slot_groups: {A: [S], B: [S]}", "duplicate-name", "'S'"),
    (f"buttons: {[f'b{i}' for i in range(63)]}", "too-big", "62"),
    ("catalog: {effects: [Gone]}", "unknown-name", "Gone"),
    (make_scenario("{at: 0.3}"), "bad-time", "0.25"),
    (make_scenario("{at: 0, expect: {her: {}}}"), "unknown-name", "'hero'"),
    (make_scenario("{at: 0, do: [{actor: hero, apply: Gone}]}"), "unknown-name", "Gone"),
]
NOTES = [
    (
        make_held_effect("attribute: Health, add: 5") + "\n" + make_ability("cost: {Health: 1}"),
        "held-add-on-pool",
    ),
    (make_held_effect("attribute: Speed, multiply: 0.5"), "slows-sum-to-zero"),
    (make_ability("stay_active: true"), "never-ends"),
    (make_ability("require: State.Armed"), "never-granted"),
    (make_effect("modifiers: [{attribute: Twice, add: 1}]"), "derived-write"),
    (make_effect("chance: 25"), "chance-over-one"),
    (make_effect("duration: 0"), "never-lands"),
    (make_ability("waits: [{delay: 1, do: []}, {delay: 2, do: end}]"), "idle-wait"),
    ("scenarios: [{name: s}, {name: s}]", "same-scenario-name"),
    (make_ability("triggers: [{tag_added: Stun}]") + "\ntags: [Stun.Hard]", "never-granted"),
    (make_ability("") + "\nactors: {K: {casters: [{ability: A, every: 1}]}}", "never-granted"),
    ("effects: {Cure: {remove_effects: Burn}, Burn: {duration: 1}}", "matches-nothing"),
    (make_effect("duration: 1, tags: Fire, immune_to: Fire.Hot"), "matches-nothing"),
    (make_effect("duration: 1, reactions: [{incoming: Spell, block: true}]"), "matches-nothing"),
    (make_effect("on_execute: [{remove_tagged: Debuff}]"), "matches-nothing"),
    (make_ability("cancel_abilities: Cast") + "\n" + make_effect("tags: Cast"), "matches-nothing"),
    (make_effect("duration: 1, stacking: {period: reset}"), "idle-key"),
    (make_effect("duration: infinite, stacking: {expiry: remove_one}"), "idle-key"),
    (make_ability("waits: [{delay: 1, do: [commit, end]}]"), "idle-key"),
]
VALID_PROJECTS = [
    make_effect("duration: 1, grant_tags: Fire.Hot, immune_to: Fire"),
    make_effect("remove_effects: Rest")
    + "\n"
    + make_ability("cooldown: {duration: 1, tags: Rest.Long}"),
    make_ability("commit: explicit, waits: [{delay: 1, do: [commit, end]}]"),
    make_ability("")
    + "\nactors: {K: {casters: [{ability: A, every: 1}]}}\n"
    + make_effect("duration: 1, grant_abilities: A"),
    make_held_effect("attribute: Speed, multiply: 0.5, group: Slow"),
    make_ability("stay_active: true, cancelled_by: Stun") + "\ntags: [Stun.Hard]",
    make_ability("require: Dead") + "\nstates: {Dead: {when: target.Health <= 0}}",
]


@pytest.fixture
def write_project(tmp_path):
    def write_file(text, stats=STATS):
        (tmp_path / "game.yaml").write_text(stats + text, encoding="utf-8")
        return tmp_path / "game.yaml"

    return write_file


@pytest.mark.parametrize(("text", "code", "expected_text"), ERRORS, ids=lambda value: value[:60])
def test_load_single_mistake_reports_one_error_and_lenient_recovers(
    write_project, text, code, expected_text
):
    with pytest.raises(BakeError) as exception_info:
        load(write_project(text))
    (problem,) = exception_info.value.report.errors
    assert (problem.code, problem.file) == (code, str(write_project(text)))
    assert problem.line >= 2
    assert expected_text in f"{problem.cause} {problem.remedy}"
    assert str(problem) in str(exception_info.value)
    assert load(write_project(text), lenient=True).report.errors == [problem]


@pytest.mark.parametrize(("text", "code"), NOTES)
def test_lint_probable_mistake_reports_note(write_project, text, code):
    assert [problem.code for problem in load(write_project(text)).report.problems] == [code]


@pytest.mark.parametrize("text", VALID_PROJECTS)
def test_lint_corrected_project_reports_nothing(write_project, text):
    assert load(write_project(text)).report.problems == []


def test_report_sorts_structure_and_name_errors_by_line(write_project):
    text = """\
attribute_sets:
  One: {Health: {max: Cap}, Cap: {derived: Health}}
  Two: {Health: 1}
effects:
  Burn:
    modifiers:
      - null
      - attribute: Helth
        add: 1
    colour: red
"""
    actual = [(problem.line, problem.code) for problem in check(write_project(text, ""))[1].errors]
    assert actual == [
        (2, "cycle"),
        (3, "duplicate-name"),
        (7, "wrong-type"),
        (8, "unknown-name"),
        (10, "unknown-key"),
    ]


def test_lenient_load_skips_or_zeroes_only_invalid_parts(write_project):
    text = """\
effects:
  E:
    modifiers:
      - {attribute: Nope, add: 1}
      - {attribute: Health, add: {levels: [1, x]}}
      - {attribute: Health, add: source.Nope}
      - {attribute: Health, add: 4}
montages: {M: {clips: [{length: 2}], sections: [{name: A, at: 0, next: Z}, {name: B, at: 1}]}}
abilities:
  A: {waits: [{delay: 1, do: [{apply: Nope}, end]}, {event: Hit, do: end}]}
"""
    catalog = load(write_project(text), lenient=True)
    assert catalog.tables["modifiers"]["amount"]["constant"].tolist() == [0, 0, 4]
    assert not catalog.tables["modifiers"]["amount"]["code"]["stop"].any()
    assert catalog.tables["sections"]["next"].tolist() == [1, NONE]
    assert catalog.wait_descriptions == ("event Hit",)


def test_code_calculation_is_baked_only_when_scripted(write_project):
    path = write_project("calculations: {Crit: {code: crit}}\n" + make_effect("calculation: Crit"))
    assert load(path, scripted=True).code_calculations == ("crit",)
    assert load(path, scripted=True).tables["effects"]["code_calculation"].tolist() == [0]
    assert load(path, lenient=True).tables["effects"]["code_calculation"].tolist() == [NONE]


def test_docs_list_every_problem_code():
    manual = (REPOSITORY_ROOT / "docs" / "problems.md").read_text(encoding="utf-8")
    documented_codes = set(re.findall(r"^\| `([a-z-]+)` \|", manual, re.MULTILINE))
    source = "".join(
        file.read_text(encoding="utf-8")
        for package in ("assets", "bake")
        for file in (REPOSITORY_ROOT / "src" / "prowess" / package).rglob("*.py")
    )
    logged_codes = re.findall(
        r'(?:add_error|add_note|report_error)(?:_at)?\(\s*"([a-z-]+)"', source
    )
    assert documented_codes == {*logged_codes, "bad-formula"}


def iterate_entries(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from iterate_entries(node[key])


EDGE_VALUES = [None, True, False, -1, 0, 1e308, 5e-324, 10**400, "", "self", "\0", "\ud800", [], {}]


def corrupt_project(data, rng):
    data = copy.deepcopy(data)
    entries = list(iterate_entries(data))
    for node, key in rng.sample(entries, 12):
        other, other_key = rng.choice(entries)
        value = copy.deepcopy(rng.choice([other[other_key], rng.choice(EDGE_VALUES)]))
        node[other_key if isinstance(node, dict) and rng.random() < 0.3 else key] = value
    return data


@pytest.mark.parametrize("file", CONFORMANCE_FILES)
def test_lenient_load_of_corrupt_project_never_raises(file):
    data = yaml.safe_load(file.read_bytes())
    data["scenarios"] = data["scenarios"][:2]
    rng = random.Random(file.name)
    reports = [load(corrupt_project(data, rng), lenient=True).report for _ in range(25)]
    assert all(str(report).encode() for report in reports)
    assert sum(bool(report.errors) for report in reports) > 20

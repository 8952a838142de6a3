"""Tests of loading projects from files, directories and Python objects."""

import json
from pathlib import Path

import pytest

from prowess import assets
from prowess.bake import BakeError, check, load

PROJECT = """\
attribute_sets:
  Vitals:
    Health: {base: 100, min: 0}
effects:
  Brûlure:
    duration: 3
    period: 0.5
    modifiers: [{attribute: Health, add: {curve: {1: -1, 5: -3}}}]
"""


def write_files(directory, files):
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def collect_errors(directory, content):
    catalog, report = check(write_files(directory, {"game.yaml": content}) / "game.yaml")
    assert catalog is None
    return report.errors


@pytest.mark.parametrize(
    "content",
    [
        PROJECT.encode("utf-8-sig"),
        PROJECT.encode("utf-16"),
        f"{PROJECT}\t\n".encode("utf-16"),
        PROJECT.replace("\n", "\r\n").encode(),
        PROJECT.rstrip().encode(),
        f"---\n{PROJECT}...\n".encode(),
    ],
    ids=["bom", "utf-16", "utf-16-trailing-tab", "crlf", "no-last-newline", "document-markers"],
)
def test_load_encoding_and_newline_variants_have_same_fingerprint(tmp_path, content):
    write_files(tmp_path, {"clean.yaml": PROJECT, "saved.yaml": content})
    assert load(tmp_path / "saved.yaml").fingerprint == load(tmp_path / "clean.yaml").fingerprint


def test_check_unsupported_encoding_reports_line(tmp_path):
    (problem,) = collect_errors(tmp_path, PROJECT.encode("cp1252"))
    assert (problem.code, problem.line) == ("encoding", 5)


def test_check_control_character_reports_code_point_and_line(tmp_path):
    (problem,) = collect_errors(tmp_path, PROJECT.replace("0.5", "0.5\x1b"))
    assert (problem.code, problem.line) == ("encoding", 7)
    assert "U+001B" in problem.cause


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("colon", [": ", "\n: "])
def test_load_json_accepts_any_key_and_whitespace(tmp_path, encoding, colon):
    names = ["N" * 5000, "\U0001f525", 'a "b": c', "\\ud83d", *("M" * n for n in range(1019, 1026))]
    text = json.dumps({"effects": dict.fromkeys(names)}, indent="\t", separators=(",", colon))
    assert list(load(write_files(tmp_path, {"game.json": text.encode(encoding)})).effects) == names


def test_check_long_implicit_key_suggests_explicit_key(tmp_path):
    name = "N" * 2000
    (problem,) = collect_errors(tmp_path, f"effects:\n  {name}: {{}}\n")
    assert "`? Name`" in problem.remedy
    assert (
        name
        in load(write_files(tmp_path, {"game.yaml": f"effects:\n  ? {name}\n  : {{}}\n"})).effects
    )


def test_load_yaml_json_dict_and_model_have_same_fingerprint(tmp_path):
    modifier = {"attribute": "Health", "add": {"curve": {1: -1, 5: -3}}}
    data = {
        "attribute_sets": {"Vitals": {"Health": {"base": 100, "min": 0}}},
        "effects": {"Brûlure": {"duration": 3, "period": 0.5, "modifiers": [modifier]}},
    }
    model_project = assets.Project(
        attribute_sets={"Vitals": {"Health": assets.Attribute(base=100, min=0)}}
    )
    model_project.effects["Brûlure"] = assets.Effect(duration=3, period=0.5)
    model_project.effects["Brûlure"].modifiers.append(assets.Modifier(**modifier))
    write_files(tmp_path, {"a.yaml": PROJECT, "a.json": json.dumps(data, indent="\t")})
    sources = [tmp_path / "a.yaml", str(tmp_path / "a.json"), data, model_project]
    assert len({load(source).fingerprint for source in sources}) == 1


def test_load_directory_merges_in_path_order_and_skips_hidden_files(tmp_path):
    files = {
        "b.yml": "effects: {Second: {}}",
        "a/deep.json": '{"$schema": "x", "effects": {"First": {}}}',
        "c.YAML": "effects: {Third: {}}\n---\neffects: {Fourth: {}}",
        "empty.yaml": "",
        ".draft.yaml": "nonsense: [",
        ".git/config.yaml": "nonsense: [",
        "notes.txt": "nonsense: [",
    }
    catalog = load(write_files(tmp_path, files))
    assert list(catalog.effects) == ["First", "Second", "Third", "Fourth"]
    assert catalog.location("effects", "Fourth") == (str(tmp_path / "c.YAML"), 3)


def test_load_directory_does_not_parse_referenced_file_as_assets(tmp_path):
    frame = {"filename": "0", "duration": 250}
    files = {
        "art/sheet.json": json.dumps({"frames": [frame, frame], "meta": {"frameTags": []}}),
        "rules/walk.yaml": "montages: {Walk: {clips: [{file: ../art/sheet.json}]}}",
    }
    assert load(write_files(tmp_path, files)).clip_frames == (((0.0, 0), (0.25, 1)),)


def test_check_duplicate_name_reports_both_files(tmp_path):
    write_files(tmp_path, {"a.yaml": "effects:\n  Burn: {}", "b.yaml": "\neffects:\n  Burn: {}"})
    (problem,) = check(tmp_path)[1].errors
    assert (problem.code, Path(problem.file).name, problem.line) == ("duplicate-name", "b.yaml", 3)
    assert "a.yaml:2" in problem.cause


def test_load_yaml_1_1_keywords_and_numeric_keys_are_strings(tmp_path):
    text = "buttons: [on, no, y, 1_000, 2024-01-01]\neffects: {404: {}, true: {}}"
    catalog = load(write_files(tmp_path, {"game.yaml": text}))
    assert list(catalog.buttons) == ["on", "no", "y", "1_000", "2024-01-01"]
    assert list(catalog.effects) == ["404", "true"]


def test_load_aliases_and_merge_keys_copy_values(tmp_path):
    text = "effects:\n  A: &a {duration: 1, tags: [T]}\n  B: {<<: *a, duration: 2}\n  C: *a"
    effects = load(write_files(tmp_path, {"game.yaml": text})).project.effects
    assert [(effect.duration, effect.tags) for effect in effects.values()] == [
        (1, ["T"]),
        (2, ["T"]),
        (1, ["T"]),
    ]


def test_check_formula_split_at_comma_suggests_quotes(tmp_path):
    text = PROJECT + "  Hit: {modifiers: [{add: clamp(level, 1, 1) * 2, attribute: Health}]}"
    (problem,) = collect_errors(tmp_path, text)
    assert (problem.code, problem.line) == ("split-formula", 9)
    assert 'add: "clamp(level, 1, 1) * 2"' in problem.remedy


def make_alias_bomb():
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]" for i in range(1, 30)]
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (make_alias_bomb(), "too-big"),
        ("tags: " + "[" * 100_000, "too-big"),
        ("tags: &a [*a]", "syntax"),
        ("tags: !!python/object/apply:print [ran]", "syntax"),
        ("effects: {[a]: 1}", "syntax"),
        ("effects:\n\tBurn: {}", "syntax"),
        ("effects: {Burn: {", "syntax"),
        ("- a list", "wrong-type"),
        ("effects: {A: {duration: true}}", "wrong-type"),
        ("effects: {A: {duration: .nan}}", "wrong-type"),
        ("effects: {A: {duration: " + "9" * 5000 + "}}", "wrong-type"),
        ("effects: {A: {}, A: {}}", "duplicate-key"),
        (b"\x89PNG\r\n\x1a\n\0", "encoding"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_check_invalid_file_reports_one_error_with_line(tmp_path, text, code):
    (problem,) = collect_errors(tmp_path, text)
    assert problem.code == code
    assert problem.line >= 1


def test_load_json_decodes_surrogate_pair_escapes(tmp_path):
    names = ["\U00020000", "\\ud840\\udc00"]
    catalog = load(write_files(tmp_path, {"game.json": json.dumps({"buttons": names})}))
    assert list(catalog.buttons) == names


def test_load_missing_or_empty_project_raises_when_lenient(tmp_path):
    write_files(tmp_path, {"blank/game.yaml": "# to do", "notes/plan.txt": ""})
    for path in (tmp_path / "nowhere", tmp_path / "blank", tmp_path / "notes"):
        with pytest.raises(BakeError, match="unreadable"):
            load(path, lenient=True)


def test_check_self_referential_data_reports_too_big():
    query = {"all": []}
    query["all"].append(query)
    (problem,) = check({"effects": {"A": {"require": query}}})[1].errors
    assert problem.code == "too-big"


def test_report_escapes_control_characters_in_names():
    report = check({"effects": {"\x1b[2J": {"calculation": "\x07"}}})[1]
    assert report.errors
    assert str(report).replace("\n", "").isprintable()


def test_json_schema_describes_every_key_and_allows_shorthand():
    schema = assets.Project.model_json_schema()
    for name, model in {"Project": schema, **schema["$defs"]}.items():
        assert model["additionalProperties"] is False
        for key, spec in model["properties"].items():
            assert spec.get("description"), (name, key)
    forms = schema["$defs"]["Effect"]["properties"]["tags"]["anyOf"]
    assert [form["type"] for form in forms] == ["string", "array"]


def test_include_merges_file_once_without_scenarios(tmp_path):
    files = {
        "base.yaml": "include: spells/fire.yaml\n" + PROJECT + "scenarios: [{name: base}]",
        "spells/fire.yaml": "include: [../base.yaml]\neffects: {Fire: {on_execute: Brûlure}}",
        "spells/ice.yaml": "include: [fire.yaml, ..\\base.yaml]\neffects: {Ice: {}}",
    }
    file_catalog, directory_catalog = (
        load(write_files(tmp_path, files) / "spells/ice.yaml"),
        load(tmp_path),
    )
    assert (
        sorted(file_catalog.effects)
        == sorted(directory_catalog.effects)
        == ["Brûlure", "Fire", "Ice"]
    )
    assert (len(file_catalog.scenarios), len(directory_catalog.scenarios)) == (0, 1)


@pytest.mark.parametrize(
    ("included", "code"),
    [("gone.yaml", "unreadable"), (".", "unreadable"), ("[{a: 1}]", "wrong-type")],
)
def test_include_invalid_path_reports_line(tmp_path, included, code):
    (error,) = collect_errors(tmp_path, f"tags: [A]\ninclude: {included}")
    assert (error.code, error.line) == (code, 2)


@pytest.mark.parametrize("name", ["is it so?", "a?b", "at 12:30", "Fire::Ball", ":x", "C:\\x"])
def test_check_flow_scalar_accepts_colon_and_question_mark(tmp_path, name):
    text = f"{PROJECT}scenarios: [{{name: {name}, seed: 3}}]\nactors:\n  A: {{effects: Gone}}"
    catalog, report = check(write_files(tmp_path, {"game.yaml": text}), lenient=True)
    assert [(scenario.name, scenario.seed) for scenario in catalog.scenarios] == [(name, 3)]
    assert [(error.code, error.line) for error in report.errors] == [("unknown-name", 11)]


def test_check_missing_space_after_colon_suggests_fix(tmp_path):
    (error,) = collect_errors(tmp_path, "tags: [A]\nattribute_sets: {Vitals: {Health:100}}")
    assert (error.code, error.line) == ("syntax", 2)
    assert error.remedy.endswith("Health: 100")


@pytest.mark.parametrize(
    ("line", "expected_hint"),
    [
        ("\tMarker: {}", "tab"),
        ("  Marker:\xa0{duration: 1, chance: 1}", "no-break space"),
        ("```", "Markdown"),
        ("  Marker: {chance: caller['A.B']}", "quotes"),
    ],
)
def test_check_syntax_error_hint_names_cause_and_line(tmp_path, line, expected_hint):
    (error,) = collect_errors(tmp_path, f"{PROJECT}{line}\nactors: {{}}")
    assert error.remedy.startswith("Line 9 ") and expected_hint in error.remedy


@pytest.mark.parametrize("suffix", ['x: "\\U99999999"', "...\n%YAML 2.0\n---\na: 1"])
def test_check_fallback_parser_failure_reports_syntax_error(tmp_path, suffix):
    (error,) = collect_errors(tmp_path, "scenarios: [{name: a, actors:}]\n" + suffix)
    assert error.code == "syntax"


def test_load_accepts_tabs_on_blank_lines_and_integral_floats(tmp_path):
    text = "actors:\n\t\n\t# Ours.\n  Hero: {team: 2.0}\n \t"
    assert load(write_files(tmp_path, {"game.yaml": text})).project.actors["Hero"].team == 2
    assert collect_errors(tmp_path, "actors: {Hero: {team: 2.5}}")[0].code == "wrong-type"


def test_load_blank_key_reports_note_and_null_does_not(tmp_path):
    text = "effects:\n  Plain:\n  Explicit: {duration: null}\n  Blank:\n    duration:\n"
    (note,) = load(write_files(tmp_path, {"game.yaml": text})).report.problems
    assert (note.code, note.severity, note.line) == ("blank-key", "note", 5)

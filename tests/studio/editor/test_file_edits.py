"""Writing a new ability, through the command line."""

import json
import os

import pytest
from click.testing import CliRunner

import prowess
from prowess.cli import cli

VITALS = "attribute_sets: {Vitals: {Mana: 5}}\n"


def run_new_ability(*arguments, exit_code=0, answers=None):
    command = ["new", "ability", *map(str, arguments)]
    result = CliRunner().invoke(cli, command, answers, catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output


def read_files(directory):
    return {file.name: file.read_bytes() for file in directory.iterdir()}


def test_new_ability_adds_only_new_lines(project):
    before = {name: data.decode() for name, data in read_files(project).items()}
    options = "--cost Mana=5;8 --shape area --radius 3 --change Health=-7 --actor Mage --level 2"
    output = run_new_ability(
        "Nova", "-p", project, *options.split(), "--wait", "delay=0.5:deliver,end"
    )
    assert "After 0.5 s, hits enemies within 3 with NovaHit and ends. Costs 8 Mana." in output
    ability = """
  Nova:
    cost: {Mana: {levels: [5, 8]}}
    waits: [{delay: 0.5, do: [deliver, end]}]
    delivery: {shape: area, radius: 3, effects: [NovaHit]}
"""
    effect = "  NovaHit:\n    modifiers: [{attribute: Health, add: -7}]\n"
    assert {name: data.decode() for name, data in read_files(project).items()} == before | {
        "abilities.yaml": before["abilities.yaml"]
        .replace("do: end}\n", "do: end}\n" + ability)
        .replace("montages:\n  Slash", effect + "montages:\n  Slash"),
        "actors.yaml": before["actors.yaml"].replace("Swing: 1}", "Swing: 1, Nova: 2}"),
    }


LAYOUTS = {
    "no abilities": "actors:\n  Imp:\n    team: 1 # kept",
    "blank keys": "abilities: # kept\nactors:\n  Imp:\n",
    "nulls": "abilities: ~ # kept\nactors:\n  Imp: null\n",
    "empty flow": "abilities: {} # kept\nactors: {Imp: {abilities: []}}\n",
    "bare name": "abilities: {Old: }\nactors:\n  Imp:\n    abilities: Old # kept\n",
    "block list": "abilities:\n  Old:\nactors:\n  Imp:\n    abilities:\n    - Old # kept\n",
    "block map": "abilities:\n  Old:\nactors:\n  Imp:\n    abilities:\n      Old: 1 # kept\n",
    "wide": "abilities:\n    Old:\n        input: >\n            go\n# kept\nactors: {Imp: {}}",
    "documents": "---\nabilities:\n  Old: {}\n...\n---\n# kept\nactors: {Imp: {}}\n---\n",
    "other scripts": "# 火の玉 🔥 kept\nabilities:\n  Öl: {}\nactors: {Imp: {abilities: [Öl,]}}\n",
    "alias": "abilities: {Old: {}}\nactors:\n  A: {abilities: &a [Old]}\n  Imp:\n"
    "    abilities: *a # kept\n",
    "colon in flow": "abilities: {Old: {input: a:b}, Odd:}\nactors: {Imp: {}} # kept\n",
    "tab before comment": "abilities:\n  Old: {}\n\t# kept\nactors: {Imp: {}}\n",
    "merge": "abilities: {Old: {}}\nactors:\n  A: &a {abilities: [Old]}\n  Imp:\n"
    "    <<: *a # kept\n",
}


@pytest.mark.parametrize("level", [1, 3])
@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_new_ability_preserves_comments_and_line_endings(tmp_path, layout, windows, level):
    file, text = tmp_path / "game.yaml", VITALS + LAYOUTS[layout]
    file.write_bytes(("\ufeff" + text.replace("\n", "\r\n") if windows else text).encode())
    before = prowess.load(file).project
    run_new_ability("1e3: #?", "-p", file, "--cost", "Mana=2", "--actor", "Imp", "--level", level)
    after, written = prowess.load(file).project, file.read_bytes().decode()
    assert list(after.abilities) == [*before.abilities, "1e3: #?"]
    assert after.actors["Imp"].abilities == before.actors["Imp"].abilities | {"1e3: #?": level}
    assert after.actors.get("A") == before.actors.get("A")
    assert "kept" in written
    assert written.startswith("\ufeff") == windows
    assert written.count("\r\n") == written.count("\n") * windows


def test_new_ability_in_json_file_writes_json(tmp_path):
    file = tmp_path / "game.json"
    file.write_text(json.dumps({"actors": {"Imp": {"team": 1}}}, indent=2))
    run_new_ability("Jab", "-p", tmp_path, "--file", "game.json", "--cooldown", 2, "--actor", "Imp")
    assert json.loads(file.read_text()) == {
        "actors": {"Imp": {"team": 1, "abilities": ["Jab"]}},
        "abilities": {"Jab": {"cooldown": 2}},
    }


def test_new_ability_with_shared_anchor_is_rejected(tmp_path):
    text = "abilities: {Old: {}}\nactors: {Imp: {abilities: &a [Old]}, Elf: {abilities: *a}}"
    (tmp_path / "game.yaml").write_text(text)
    assert "anchor" in run_new_ability("Jab", "-p", tmp_path, "--actor", "Imp", exit_code=2)
    assert read_files(tmp_path) == {"game.yaml": text.encode()}


@pytest.mark.parametrize(
    ("options", "exit_code", "expected_output"),
    [
        ("--cost Manna=1", 2, "Did you mean 'Mana'?"),
        ("--cost Mana", 2, "ATTRIBUTE=AMOUNT"),
        ("--cost Mana=1 --cost Mana=2", 2, "'Mana' twice"),
        ("--cooldown -1", 2, "0 or more seconds"),
        ("--wait delay", 2, "A wait is"),
        ("--actor Mag", 2, "Did you mean 'Mage'?"),
        ("--shape area", 2, "radius"),
        ("--cooldown 1 --dry-run", 0, "+    cooldown: 1"),
    ],
)
def test_new_ability_with_error_or_dry_run_writes_nothing(
    project, options, exit_code, expected_output
):
    before = read_files(project)
    assert expected_output in run_new_ability(
        "Jab", "-p", project, *options.split(), exit_code=exit_code
    )
    assert read_files(project) == before


def test_new_ability_without_name_prompts_for_fields(project):
    answers = "Jab|Mana=3||1.5|arc|2|90|Hurt||||Slash|||Imp|y|".replace("|", "\n")
    run_new_ability("-p", project, answers=answers)
    loaded_project = prowess.load(project).project
    jab = loaded_project.abilities["Jab"]
    assert (jab.cost, jab.cooldown.duration, jab.montages) == ({"Mana": 3}, 1.5, ["Slash"])
    assert (jab.delivery.angle, jab.delivery.effects) == (90, ["Hurt"])
    assert loaded_project.actors["Imp"].abilities == {"Jab": 1}


def test_write_failure_on_second_file_restores_first(project, monkeypatch):
    replace = os.replace

    def replace_unless_locked(source, target):
        if target.name == "actors.yaml":
            raise PermissionError(13, "It is open in another program", str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_locked)
    before = read_files(project)
    assert "another program" in run_new_ability("Jab", "-p", project, "--actor", "Imp", exit_code=2)
    assert read_files(project) == before

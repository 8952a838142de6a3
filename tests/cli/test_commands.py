"""The command line."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from prowess.cli import COMMANDS, cli
from prowess.cli.options import require_extra
from prowess.cli.terminal import CommandError
from prowess.version import VERSION
from tests.support.paths import REPOSITORY_ROOT

SWARM = REPOSITORY_ROOT / "examples" / "swarm"
GAME = """\
attribute_sets: {Vitals: {Health: 100}}
actors: {Imp: {abilities: [Jab]}}
abilities: {Jab: {delivery: {shape: target, range: 2, effects: [Cut]}}}
effects: {Cut: {modifiers: [{attribute: Health, add: -1}]}}
"""
SCENARIOS = """\
scenarios:
  - name: cut removes one health
    spawn: {imp: Imp}
    timeline: [{at: 0, do: [{actor: imp, apply: Cut}], expect: {imp: {base: {Health: 99}}}}]
  - {name: scripted only, runtime: scripted, spawn: {imp: Imp}, timeline: [{at: 0}]}
"""
GAME_WITH_TYPO = GAME.replace("attribute: Health", "attribute: Helth")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke_cli(*arguments, exit_code=0):
    result = CliRunner().invoke(
        cli, [str(argument) for argument in arguments], catch_exceptions=False
    )
    assert result.exit_code == exit_code, result.output
    return result


def write_file(text, name="game.yaml"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def get_run_summary(*arguments):
    return json.loads(invoke_cli("run", "--json", *arguments).stdout)


def test_cli_prints_help_version_and_command_suggestion():
    assert all(f"\n  {name} " in invoke_cli("--help").output for name in COMMANDS)
    assert invoke_cli("--version").output == f"prowess {VERSION}\n"
    assert "'check'" in invoke_cli("chek", exit_code=2).output


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        (["--help"], {"pydantic", "numpy"}),
        (["check", SWARM], {"numba", "llvmlite", "chardet", "python_calamine"}),
    ],
)
def test_help_and_check_skip_unused_imports(monkeypatch, arguments, unused):
    monkeypatch.undo()  # so that a relative PYTHONPATH still holds
    command = [sys.executable, "-X", "importtime", "-m", "prowess", *arguments]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "click" in imported
    assert not imported & unused


def test_check_command_reports_location_and_suggestion():
    output = invoke_cli("check", write_file(GAME_WITH_TYPO), exit_code=1).output
    assert "game.yaml:4: error [unknown-name]" in output
    assert "Did you mean 'Health'?" in output
    assert "baked: 1 error" in invoke_cli("check", "game.yaml", "--lenient").output


def test_check_command_outputs_json():
    valid = json.loads(invoke_cli("check", write_file(GAME), "--json").stdout)
    assert (valid["ok"], valid["problems"], valid["catalog"]["kinds"]) == (True, [], ["Imp"])
    invalid = json.loads(
        invoke_cli("check", write_file(GAME_WITH_TYPO), "--json", exit_code=1).stdout
    )
    assert (invalid["ok"], invalid["errors"], invalid["problems"][0]["line"]) == (False, 1, 4)


def test_check_and_studio_read_catalog_file_and_refuse_damaged_one():
    invoke_cli("bake", write_file(GAME), "-o", "game.catalog")
    assert "Jab" in invoke_cli("check", "game.catalog").output
    Path("game.catalog").write_bytes(Path("game.catalog").read_bytes()[:-9])
    for arguments in (["check"], ["studio", "--no-browser"]):
        output = invoke_cli(*arguments, "game.catalog", exit_code=2).output
        assert "Run `prowess bake` again" in output


def test_test_command_exit_code_reflects_worst_result():
    passing = write_file(GAME + SCENARIOS, "passing.yaml")
    failing = write_file(GAME + SCENARIOS.replace("99", "98"), "failing.yaml")
    assert "1 passed, 0 failed, 1 skipped" in invoke_cli("test", passing).output
    output = invoke_cli("test", passing, failing, exit_code=1).output
    assert "at 0 s, imp base.Health: expected 98, got 99" in output
    assert "no scenario" in invoke_cli("test", write_file(GAME), exit_code=2).output
    output = invoke_cli("test", write_file(GAME_WITH_TYPO + SCENARIOS), failing, exit_code=2).output
    assert "Did you mean 'Health'?" in output
    assert "1 failed, 1 skipped; 1 project not run" in output
    assert "0 passed" in invoke_cli("test", failing, "-k", "SCRIPTED").output
    assert "No scenario's name" in invoke_cli("test", passing, "-k", "nothing", exit_code=2).output


def test_output_escapes_markup_and_control_characters():
    name = r'"[/b]:smile:\e[2J"'
    write_file(GAME + SCENARIOS.replace("cut removes one health", name))
    assert r"[/b]:smile:\x1b[2J" in invoke_cli("test", "game.yaml").output
    write_file(GAME.replace("Imp", name))
    assert invoke_cli("run", "game.yaml", "--seconds", 0.1).output.count(r"[/b]:smile:\x1b[2J") == 2


def test_run_command_targets_neighbours():
    summary = get_run_summary(write_file(GAME), "--actors", 200, "--seconds", 3)
    # The last actor on the spiral is out of range of the first.
    assert summary["activations"] == {"Jab": {"activated": 597, "target": 3}}
    assert (summary["frames"], summary["results"]["hits"]) == (180, 597)
    assert summary["attributes"]["Imp"]["Health"] == pytest.approx(100 - 597 / 200)


def test_run_command_generates_no_requests_for_casters():
    game_with_caster = GAME.replace(
        "[Jab]}", "[Jab], casters: [{ability: Jab, every: 2, target: nearest}]}"
    )
    summary = get_run_summary(write_file(game_with_caster), "--actors", 50, "--seconds", 3)
    assert summary["activations"] == {"Jab": {"activated": 50}}


def test_run_command_allocates_actors_by_share():
    def get_actor_counts(*options):
        return get_run_summary(SWARM, "--seconds", 0.1, *options)["actors"]

    assert get_actor_counts("-n", 101) == {"Hero": 51, "Grunt": 50}
    assert get_actor_counts("-n", 100, "--kind", "Hero", "--kind", "Grunt=9") == {
        "Hero": 10,
        "Grunt": 90,
    }
    assert get_actor_counts("-n", 1) == {"Hero": 1}


def test_run_command_checksum_depends_on_seed_not_threads():
    def get_checksum(*options):
        return get_run_summary(SWARM, "--seconds", 1, *options)["checksum"]

    assert get_checksum("--threads", 1) == get_checksum("--threads", 2) != get_checksum("--seed", 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere"], "no such file or directory"),
        (["run", SWARM, "--actors", 0], "--actors"),
        (["run", SWARM, "--seconds", "nan"], "--seconds"),
        (["run", SWARM, "--kind", "Hreo"], "Did you mean 'Hero'?"),
        (["run", SWARM, "--kind", "Hero=lots"], "--kind Hero=lots"),
        (["new", "abilty", "Zap"], "`ability`"),
        (["run", "game.yaml"], "nothing to spawn"),
        (["schema", "-o", "no/such/directory.json"], "no/such/directory.json"),
        (["new", "game.yaml"], "already exists"),
    ],
)
def test_cli_invalid_input_exits_with_message(arguments, message):
    write_file("attribute_sets: {Vitals: {Health: 1}}")
    assert message in invoke_cli(*arguments, exit_code=2).stderr


def test_starter_and_example_pass_check_test_and_run():
    invoke_cli("new", "my game")
    for project in ("my game", SWARM):
        assert "0 errors, 0 notes" in invoke_cli("check", project).output
        assert " 0 failed, 0 skipped" in invoke_cli("test", project).output
        assert "activated" in invoke_cli("run", project, "-n", 100, "--seconds", 2).output


def test_new_command_defaults_to_game_and_help_writes_nothing():
    assert "Usage: prowess new [OPTIONS] [DIRECTORY]" in invoke_cli("new", "game", "--help").output
    assert not Path("game").exists()
    invoke_cli("new")
    assert Path("game/actors.yaml").is_file()


def test_run_command_reports_limit_on_unbounded_growth():
    write_file(
        "actors: {Imp: {effects: [Grow]}}\n"
        "effects: {Grow: {duration: infinite, period: 1, on_execute: [Grow, Grow, Grow]}}"
    )
    assert (
        "without end"
        in invoke_cli("run", "game.yaml", "-n", 1, "--fps", 1, "--seconds", 12, exit_code=2).stderr
    )


def test_new_command_preserves_existing_files():
    Path("game/.git").mkdir(parents=True)
    invoke_cli("new", "game")
    write_file("mine", "game/actors.yaml")
    invoke_cli("new", "game", exit_code=2)
    assert Path("game/actors.yaml").read_text() == "mine"


def test_schema_command_outputs_asset_schema():
    schema = json.loads(invoke_cli("schema").stdout)
    assert {"effects", "abilities", "scenarios"} <= set(schema["properties"])
    assert "period" in schema["$defs"]["Effect"]["properties"]


def test_warm_command_prints_cache_directory():
    cache_directory = invoke_cli("warm").stdout.strip().partition("code is in ")[2]
    assert any(Path(cache_directory).iterdir())
    assert Path(cache_directory).is_absolute()


def test_require_extra_missing_module_reports_install_command():
    require_extra("demo", "json")
    with pytest.raises(CommandError, match=r'pip install "\.\[demo\]"'):
        require_extra("demo", "json", "prowess_absent_module")

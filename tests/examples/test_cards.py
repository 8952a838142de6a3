"""The card battler, played as a subprocess through its standard input."""

import re
import subprocess
import sys

import pytest

import prowess
from prowess.scenario import run_scenario
from tests.support.paths import REPOSITORY_ROOT

CARDS_DIRECTORY = REPOSITORY_ROOT / "examples" / "cards"


def run_game(commands, seed=1):
    process = subprocess.run(
        [sys.executable, CARDS_DIRECTORY / "main.py", "--seed", str(seed)],
        input="".join(f"{command}\n" for command in commands),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout


@pytest.mark.parametrize("runtime", ["batch", "scripted"])
def test_scenarios_pass(runtime):
    catalog = prowess.load(CARDS_DIRECTORY)
    results = [run_scenario(catalog, scenario, runtime) for scenario in catalog.scenarios]
    assert results and all(result.passed for result in results), results


def test_game_playing_affordable_cards_wins():
    output = run_game("11112233e" * 40, seed=2)
    assert re.findall(r"The (\w+) is defeated", output) == ["Slime", "Knight", "Dragon"]
    assert "Not enough Energy for" in output
    assert output.endswith("You win!\n")


def test_game_playing_no_cards_loses_as_predicted():
    output = run_game("e" * 40)
    assert "Next: Tackle (you: -11 Health)" in output
    assert "Slime uses Tackle.\n  Hero: -11 Health\n" in output
    assert output.count("Triggered: PhoenixFeather") == 1
    assert output.endswith("The Slime defeats you. You lose.\n")


def test_card_text_follows_relics_and_statuses():
    before, after = run_game("3q").split("Hero uses Bash.\n")
    assert re.search(r"Jab +\[1\] 4 Damage, 1 Draw +-> -5 Health, \+1 Poison\n", before)
    assert after.startswith("  Triggered: VenomFang > SnakeSkin > SpikedShield\n")
    assert re.search(r"Jab +\[1\] 4 Damage, 1 Draw +-> -7 Health, \+1 Poison\n", after)


def test_game_invalid_commands_change_nothing_and_end_of_input_quits():
    commands = ["", "0", "6", "-1", "1.5", "strike", "9" * 5000]
    output = run_game(commands)
    assert output.count("Expected a card number from 1 to 5") == len(commands)
    assert "Hero uses" not in output
    assert output.endswith("You quit.\n")

"""`Lab` and `prowess sim`: workers, overrides, interrupts and invalid options."""

import json
import shutil
import signal
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import prowess
from prowess.cli import cli
from prowess.sim import Lab, LocalExecutor, save, statistics, vary
from tests.support.paths import REPOSITORY_ROOT

ARENA = REPOSITORY_ROOT / "examples" / "arena"
POWER_PATH = "actors.Mage.attributes.Power"


@pytest.fixture(scope="module")
def arena():
    return prowess.load(ARENA)


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_sim_command(*arguments, exit_code=0):
    result = CliRunner().invoke(cli, ["sim", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def test_run_is_independent_of_worker_count_and_batch(arena):
    one, four = (
        Lab(arena, "Skirmish", fights=700, executor=LocalExecutor(n)).run() for n in (1, 4)
    )
    assert statistics(one) == statistics(four)
    lab = Lab(arena, "Skirmish", fights=77)
    (subset,) = lab.run_matchups([lab.matchup], seed_offset=500)
    assert len(set(subset.seconds)) > 10
    assert np.array_equal(subset.seconds, one.seconds[500:577])
    assert np.array_equal(subset.total("damage", "Blue"), one.total("damage", "Blue")[500:577])


def test_replay_of_best_and_worst_seed_matches_result(arena):
    result = Lab(arena, fights=300, numbers={POWER_PATH: 20}).run()
    for seed, winner in ((result.best(), 0), (result.worst(), 1)):
        fights = result.replay(seed)
        while not fights.done[0]:
            fights.world.step(fights.dt)
        assert (fights.winner[0], fights.seconds[0]) == (winner, result.seconds[seed])
    assert result.total("left")[result.best()] == result.total("left").max()


@pytest.fixture(scope="module")
def cleric_result(arena):
    return Lab(arena, fights=50, lineup={"Red": "Cleric"}).run()


def test_damage_and_healing_totals_match_remaining_health(cleric_result):
    initial_health = 1000
    damage_taken = cleric_result.total("damage", "Blue")
    healing_received = cleric_result.total("healing", "Red")
    assert healing_received.min() > 0
    expected_health = initial_health - damage_taken + healing_received
    assert np.allclose(expected_health, cleric_result.total("left", "Red"), atol=1e-3)


def test_damage_rates_by_effect_sum_to_dps(cleric_result):
    details = cleric_result.details("damage", "Blue")
    rate_sum = sum(detail.per_second.value for detail in details if detail.effect != "*")
    assert rate_sum == pytest.approx(cleric_result.dps("Blue").value)


def test_vary_overrides_numbers_and_preserves_original(arena):
    changes = {
        "abilities.Fireball.cooldown": 4.5,
        "actors.Warrior.attributes.Power": 33,
        "effects.FireHit.modifiers.0.add#2": -3,
        "encounters.Duel.tactics.Mage.move.speed": 0.25,
        "encounters.Duel.teams.Red.count": 2,
    }
    project = vary(arena, changes).project
    assert project.abilities["Fireball"].cooldown.duration == 4.5
    assert project.actors["Warrior"].attributes["Power"] == 33
    assert "((-3) if random()" in project.effects["FireHit"].modifiers[0].add
    assert project.encounters["Duel"].tactics["Mage"].move.speed == "(0.25) * source.Speed"
    assert project.encounters["Skirmish"].tactics["Mage"].move.speed == "0.6 * source.Speed"
    assert project.encounters["Duel"].teams["Red"][0].count == 2
    assert vary(arena, {}).fingerprint == arena.fingerprint


def test_vary_resolves_imported_files(tmp_path):
    shutil.copytree(ARENA, "game")
    Path("game/more").mkdir()
    Path("game/more/curves.csv").write_text("Name,1,2\nZap,-5,-9\n", "utf-8")
    zap = "{attribute: Health, add: {curve: {file: curves.csv, row: Zap}}}"
    Path("game/more/zap.yaml").write_text(f"effects: {{Zap: {{modifiers: [{zap}]}}}}", "utf-8")
    world = prowess.World(vary(prowess.load("game"), {"actors.Mage.attributes.Health": 50}))
    mage = world.spawn("Mage")
    mage.now.apply("Zap", level=2)
    assert mage["Health"] == 41


def test_solve_on_integer_field_tries_only_integers(arena):
    solution = Lab(arena, fights=60).solve("encounters.Duel.teams.Red.count", 1, 4)
    assert set(solution.tried) <= {1, 2, 3, 4}
    assert not solution.is_met
    assert (solution.value.low, solution.value.high) == (1, 2)


def test_sweep_interrupted_keeps_same_seeds_for_all_variants(arena):
    def interrupt_after_2000(finished_count, total_count):
        if finished_count > 2000:
            raise KeyboardInterrupt

    sweep = Lab(arena, fights=10**6, progress=interrupt_after_2000).sweep(POWER_PATH, [20, 22])
    assert sweep.baseline.interrupted
    uninterrupted = Lab(arena, fights=len(sweep.baseline)).sweep(POWER_PATH, [20, 22])
    assert statistics(sweep) == statistics(uninterrupted)


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a terminal and signals.")
def test_sim_command_on_sigint_saves_finished_fights():
    import os
    import pty
    import re

    pty_master, pty_slave = pty.openpty()
    command = [sys.executable, "-m", "prowess", "sim", ARENA, "-n", "50000000", "-o", "kept.json"]
    paths = os.pathsep.join(sys.path)
    process = subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=pty_slave,
        env=os.environ | {"TERM": "xterm", "PYTHONPATH": paths},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    os.close(pty_slave)
    try:
        output, deadline = b"", time.monotonic() + 200
        while not re.search(rb"\d,\d\d\d fights", output) and time.monotonic() < deadline:
            output += os.read(pty_master, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    finally:
        process.kill()
        os.close(pty_master)
    saved = json.loads(Path("kept.json").read_text("utf-8"))
    assert saved["interrupted"] and 1000 <= saved["variants"]["baseline"]["fights"] < 10**6


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["-e", "Dual"], "Did you mean 'Duel'"),
        (["--lineup", "Red=Magi"], "Did you mean 'Mage'"),
        (["--who", "Green"], "No team or fighter"),
        (["--set", "actors.Mgae.attributes.Power=1"], "Did you mean 'Mage'"),
        (["--set", "actors.Mage.attributes.Powr=1"], "Did you mean 'Power'"),
        (["--set", "effects.FireHit.modifiers.0.add=1"], "#2 for 2"),
        (["--set", "abilities.Fireball.cost=1"], "one of: Energy"),
        (["--sweep", "effects.Burn.period=1,0,2"], "does not bake"),
        (["--sweep", f"{POWER_PATH}=1:2:0"], "FROM:TO:STEP"),
        (["--sweep", f"{POWER_PATH}=nan"], "FROM:TO:STEP"),
        (["--error", "5"], "0.5%"),
        (["--weigh", "Energy"], "starts at its maximum"),
        (["-e", "Skirmish", "--matrix"], "roster"),
        (["--variants"], "`variants`"),
        (["--search"], "Add `slots`"),
        (["--build", "Staff"], "No variant or option"),
        (["--tune", f"{POWER_PATH}=3:3"], "two different ends"),
        (["--normalize", "Powr"], "Did you mean 'Power'"),
        (["-o", "report.pdf"], ".html"),
        (["-o", "missing/report.html"], "cannot be written"),
        (["-o", ARENA / "results.json"], "part of the project"),
        (["--open", "-1"], "seed"),
        (["-n", 2_000_000_000], "at most"),
    ],
)
def test_sim_command_rejects_invalid_option_before_running(arguments, expected_message):
    result = run_sim_command(ARENA, *arguments, exit_code=2)
    assert expected_message in result.stderr and result.stdout == ""


def test_sim_command_without_encounters_reports_hint():
    assert (
        "Add one under `encounters`" in run_sim_command(ARENA.parent / "swarm", exit_code=2).stderr
    )


def test_sim_command_open_replays_fight_in_studio(arena, monkeypatch):
    from prowess import studio
    from prowess.studio.server.app import Studio

    recorded = {}
    open_fight = studio.open_fight

    def record_and_open(fights, **options):
        recorded["fights"] = fights
        return open_fight(fights, **options)

    def fetch_page(self):
        with urllib.request.urlopen(self.url) as page:
            recorded.update(status=page.status, title=self.title)

    monkeypatch.setattr(studio, "open_fight", record_and_open)
    monkeypatch.setattr(Studio, "wait", fetch_page)
    run_sim_command(ARENA, "-n", 200, "--open", "best", "--no-browser")
    result = Lab(arena, fights=200).run()
    assert (recorded["status"], recorded["title"]) == (200, f"Duel, seed {result.best()}")
    fights = recorded["fights"].run()
    assert fights.seconds[0] == result.seconds[result.best()]
    assert fights.fighters("Blue.Mage")[0]["Health"] == 0


def test_unknown_measure_or_kind_raises_with_suggestion(arena):
    lab = Lab(arena, fights=2)
    with pytest.raises(prowess.UnknownName, match="damage"):
        lab.run().details("damages")
    matrix = lab.matrix(["Mage", "Rogue"])
    with pytest.raises(prowess.UnknownName, match="Rogue"):
        matrix.overall("Rouge")
    with pytest.raises(TypeError, match="Lab's methods"):
        save("figures.csv", lab)

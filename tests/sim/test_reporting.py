"""The output formats of the lab: HTML, JSON, CSV and Parquet."""

import csv
import json
import shutil
import sys
from html.parser import HTMLParser
from pathlib import Path

import pyarrow.parquet
import pytest
from click.testing import CliRunner

import prowess
from prowess.cli import cli
from prowess.sim import Lab, save, statistics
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


def test_output_formats_contain_equal_statistics(arena):
    output_options = [
        argument for suffix in ("json", "csv", "parquet") for argument in ("-o", f"out.{suffix}")
    ]
    per_fight_options = ["--each-fight", "fights.parquet", "--each-fight", "fights.csv"]
    run_sim_command(
        ARENA,
        "-e",
        "Skirmish",
        "-n",
        80,
        "--sweep",
        f"{POWER_PATH}=18:20:2",
        *output_options,
        *per_fight_options,
    )
    lab = Lab(arena, "Skirmish", fights=80)
    result = lab.run()
    expected = statistics(result, lab.sweep(POWER_PATH, [18, 20]))
    assert json.loads(Path("out.json").read_text("utf-8"))["statistics"] == expected
    assert pyarrow.parquet.read_table("out.parquet").to_pylist() == expected
    with open("out.csv", encoding="utf-8") as file:
        values = [float(row["value"]) if row["value"] else None for row in csv.DictReader(file)]
    assert values == [row["value"] for row in expected]
    fights = pyarrow.parquet.read_table("fights.parquet").to_pydict()
    assert fights["variant"][::80] == ["baseline", f"{POWER_PATH}=18", f"{POWER_PATH}=20"]
    assert fights["Blue.Mage.damage"][:80] == result.total("damage", "Blue.Mage").tolist()
    assert fights["winner"][:80] == [[*result.teams, None][index] for index in result.winner]
    assert len(Path("fights.csv").read_text("utf-8").splitlines()) == 241


class ReportParser(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_html_report_is_self_contained_and_includes_all_studies():
    shutil.copytree(ARENA, "other")
    studies = ["--sweep", f"{POWER_PATH}=18,22", "--weigh", "Armor", "--compare", "other"]
    output = run_sim_command(
        ARENA, "-n", 40, *studies, "--solve", f"{POWER_PATH}=10:30", "-o", "report.html"
    ).stdout
    page = ReportParser("report.html")
    assert page.tags.count("svg") == 6 and "script" not in page.tags
    assert page.links and all(link.startswith("#") for link in page.links)
    for title in ("Outcome", "Matchups", "Sweep of", "Comparison", "Stat weights", "Solving"):
        assert title in page.text and title in output
    for title in ("Damage by ability", "Uptimes", "Resources", "Why abilities were refused"):
        assert title in page.text
    for title in ("Damage by target", "Resources over time", "Cast timeline", "Average hit"):
        assert title in page.text
    assert "Red (Warrior) wins" in page.text and "Blue.Mage: Fireball" in page.text


def test_html_report_without_matplotlib_has_tables_and_names_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run_sim_command(ARENA, "-n", 20, "--no-matrix", "-o", "report.html")
    page = ReportParser("report.html")
    assert "svg" not in page.tags and "Damage by ability" in page.text
    assert "'sim' extra" in page.text and "'sim' extra" in result.stderr


def test_sim_command_on_raid_prints_dps_crit_rate_variants_and_search():
    output = run_sim_command(ARENA.parent / "raid", "-n", 40, "--variants", "--search", "--details")
    for text in ("Raid (Mage)", "Crit rate", "Scholar", "Best builds", "Weapon.Staff"):
        assert text in output.stdout
    assert "Win rate" not in output.stdout and "Raid.events" not in output.stdout


def test_report_and_csv_escape_names(arena):
    name = "=1+1 <img src=x> [bold]"
    data = arena.project.model_dump(exclude_unset=True)
    teams = data["encounters"]["Duel"]["teams"]
    teams[name] = teams.pop("Blue")
    result = Lab(data, fights=20).run()
    save("report.html", result)
    assert (
        "img" not in ReportParser("report.html").tags and name in ReportParser("report.html").text
    )
    for each_fight in (False, True):
        save("out.csv", result, each_fight=each_fight)
        with open("out.csv", encoding="utf-8") as file:
            cells = {cell for row in csv.reader(file) for cell in row}
        assert f"'{name}" in cells and not any(cell.startswith("=") for cell in cells)


def test_sim_command_with_policy_lets_it_play_the_team(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("waiting_agent.py").write_text(
        "def wait(observations, masks):\n    return [0] * len(masks)\nlimit = 3\n"
    )
    options = ["-n", 8, "--no-matrix", "-o", "out.html"]
    result = run_sim_command(ARENA, "--policy", "Red=waiting_agent:wait", *options)
    assert "--policy Red=waiting_agent:wait" in Path("out.html").read_text(encoding="utf-8")
    assert "Frostbolt" in result.output
    assert "Slash" not in result.output
    for reference, message in {
        "waiting_agent:missing": "cannot import waiting_agent:missing",
        "missing_agent:wait": "No module named 'missing_agent'",
        "waiting_agent:limit": "is 3, not a Policy",
    }.items():
        result = run_sim_command(ARENA, "--policy", f"Red={reference}", exit_code=2)
        assert message in " ".join(result.output.split())
    assert "WHO=MODULE:NAME" in run_sim_command(ARENA, "--policy", "Red=a.py", exit_code=2).output


def test_lab_with_catalog_file_reports_that_it_has_no_encounters(arena):
    prowess.save_catalog(arena, "arena.catalog")
    with pytest.raises(ValueError, match="a catalog file stores none"):
        Lab("arena.catalog")

"""Weights, rankings, searches and tuning, checked against closed forms."""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import prowess
from prowess.cli import cli
from prowess.sim import Lab, trace_casts, trace_resources, vary
from prowess.sim.yaml_diff import format_yaml_diff
from tests.support.paths import REPOSITORY_ROOT

FIXTURES = Path(__file__).parent / "fixtures"
ARENA, RAID = (REPOSITORY_ROOT / "examples" / name for name in ("arena", "raid"))


@pytest.fixture(scope="module")
def raid():
    return prowess.load(RAID)


def compute_frost_dps(power=500, haste=250, intellect=300):
    """Return the dps of the variant Frost: the expected damage of each bolt, over 240 seconds."""
    hit_times = np.arange(1, 400) * 2 / (1 + haste / 1000)
    exposures = np.where((hit_times - 20) % 40 < 10, 1.5, 1.0)
    hit_probabilities = np.clip((288 - hit_times) / 96, 0, 1)
    return 2 * power * (1 + intellect / 1500) * (exposures * hit_probabilities).sum() / 240


@pytest.mark.parametrize("dt", [0.02, 0.05, 0.25, 0.7])
def test_haste_weight_matches_closed_form_at_any_dt(dt):
    lab = Lab(FIXTURES / "haste_weight.yaml", fights=40, numbers={"encounters.E.dt": dt})
    assert lab.metric == "dps"
    assert lab.weights("CastSpeed").per_point("CastSpeed").value == pytest.approx(400, rel=0.005)


@pytest.mark.parametrize("dt", [0.05, 0.25])
def test_weights_of_geared_fighter_match_closed_form(dt):
    lab = Lab(FIXTURES / "gear_weight.yaml", fights=1500, numbers={"encounters.E.dt": dt})
    weights = lab.weights(["Power", "Haste", "Intellect"], reference="Power")
    assert weights.steps == {"Power": 50, "Haste": 30, "Intellect": 30}
    rate = (1 + 300 / 3279) / 2.5
    expected = {"Power": 1.3 * rate, "Haste": 650 / 2.5 / 3279, "Intellect": 0.5 * rate}
    for name, weight in expected.items():
        estimates = {weight: weights.per_point(name)}
        estimates[weight / expected["Power"]] = weights.normalized(name)
        # The end of a fight cuts half a cast short on average, which is 0.4% of its damage.
        for value, estimate in estimates.items():
            assert estimate.error < 0.03 * value
            assert estimate.value == pytest.approx(value, rel=0.01, abs=2 * estimate.error)


@pytest.mark.parametrize("dt", [0.05, 0.3])
def test_raid_dps_crit_rate_and_average_hit_match_closed_form(raid, dt):
    numbers = {"encounters.Raid.dt": dt, "abilities.Frostbolt.cost.Mana": 0}
    result = Lab(raid, fights=600, builds="Frost", numbers=numbers).run()
    assert result.dps().value == pytest.approx(compute_frost_dps(), rel=0.004)
    (crit,) = result.details("let")
    assert crit.per_time.covers(300 / 1500) and crit.per_time.error < 0.004
    hit = result.details("damage")[0].per_time
    assert hit.value == pytest.approx(2 * 500 * 1.2 * (1 + 0.5 * 6 / 25), rel=0.006)
    (dealt,) = result.details("dealt")
    assert dealt.detail == "Enemy.Boss"
    assert dealt.per_second.value == pytest.approx(result.dps().value)


def test_traces_show_opener_sequence_and_mana(raid):
    result = Lab(raid, fights=20).run()
    casts = [cast.ability for cast in trace_casts(result, 3)]
    assert casts[:2] == ["Pyroblast", "Frostbolt"]
    assert casts[casts.index("Combustion") :][1:4] == ["Pyroblast", "Pyroblast", "Frostbolt"]
    curves = {(curve.group, curve.attribute): curve for curve in trace_resources(result)}
    mana = curves["Raid.Mage", "Mana"]
    assert mana.mean[0] == 1000 and 100 < mana.mean.min() < 300


def test_study_seeds_share_no_fight_and_reopen_by_fight_seed():
    seeds = (0, 1, 2, 2**40, 2**62)
    results = [Lab(ARENA, fights=50, seed=seed).run() for seed in seeds]
    assert len(np.unique([result.seeds for result in results])) == 50 * len(seeds)
    for result in results:
        reopened = Lab(ARENA).replay(int(result.seeds[7])).run()
        assert reopened.seconds[0] == result.seconds[7]


def test_matrix_with_dps_metric_reports_dps():
    arguments = ["sim", str(ARENA), "-n", "30", "--matrix", "--metric", "dps", "--json"]
    tables = json.loads(CliRunner().invoke(cli, arguments).stdout)["tables"]
    warrior_row = next(table for table in tables if table["key"] == "matrix")["rows"][0]
    assert warrior_row[2]["value"] == Lab(ARENA, fights=30).run().dps().value
    dps_values = [cell["value"] for cell in warrior_row[2:5]]
    assert min(dps_values) < warrior_row[5]["value"] < max(dps_values)


@pytest.mark.parametrize(
    "path",
    [
        "actors.Mage.attributes.Crit",
        "attribute_sets.Ratings.Crit.base",
        "encounters.Raid.teams.Raid.attributes.Crit",
    ],
)
def test_override_of_derived_attribute_raises(raid, path):
    with pytest.raises(ValueError, match="derived as 'Intellect / 1500'"):
        vary(raid, {path: 0.5})


def test_rank_orders_variants_on_paired_seeds(raid):
    ranking = Lab(raid, fights=200).rank()
    assert list(ranking.variants) == ["Fire", "Scholar", "Frost"]
    gain = ranking.change("Scholar")
    assert gain.value / ranking.baseline.dps().value == pytest.approx(1.3 / 1.2 - 1, rel=0.1)
    assert gain.error < ranking.baseline.dps().error


def test_search_finds_best_build_with_fewer_fights_than_exhaustive(raid):
    bonuses = {
        "Weapon": {"Staff": (60, 0, 0), "Wand": (0, 90, 0), "Orb": (0, 0, 120)},
        "Ring": {"Ruby": (25, 0, 0), "Opal": (0, 40, 0), "Pearl": (0, 0, 50)},
        "Flask": {"Might": (15, 0, 0), "Speed": (0, 70, 0)},
    }

    def compute_dps(options):
        chosen = (bonuses[slot][option] for slot, option in zip(bonuses, options, strict=True))
        return compute_frost_dps(*np.sum([(500, 250, 300), *chosen], axis=0))

    expected = max(product(*bonuses.values()), key=compute_dps)
    ranking = Lab(raid, fights=300, builds="Frost").search()
    assert ranking.best == tuple(map(".".join, zip(bonuses, expected, strict=True)))
    assert ranking.tried_count == 18 and ranking.search_fight_count < 18 * 300 / 4


def test_search_of_too_many_combinations_improves_each_slot():
    data = prowess.load(FIXTURES / "gear_weight.yaml").project.model_dump(exclude_unset=True)
    options = {
        name: {"bonuses": {"Power": power}} for name, power in zip("abc", (1, 9, 4), strict=True)
    }
    data["encounters"]["E"] |= {"time_limit": 10, "slots": {f"S{i}": options for i in range(8)}}
    ranking = Lab(data, fights=4).search()
    assert ranking.best == tuple(f"S{index}.b" for index in range(8))
    assert ranking.tried_count < 100


def apply_diff(diff):
    for line in diff.splitlines():
        if line.startswith("--- "):
            file = Path(line[4:])
        elif line.startswith("@@"):
            index = int(line.split("+")[1].split(",")[0]) - 1
        elif not line.startswith(("+++", "#")):
            lines = file.read_text("utf-8").splitlines()
            lines[index : index + (line[0] != "+")] = [line[1:]] * (line[0] != "-")
            index += line[0] != "-"
            file.write_text("\n".join(lines) + "\n", "utf-8")


def test_tune_evens_roster_on_fresh_seeds_and_diff_applies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ARENA, "game")
    ranges = {"actors.Mage.attributes.Power": (15, 30), "effects.StabHit.modifiers.0.add#1": (1, 2)}
    lab = Lab("game", fights=100, numbers={"effects.StabHit.modifiers.0.add#1": 1.8})
    tuning = lab.tune(ranges, ["Warrior", "Mage", "Rogue"])
    assert tuning.before.score("Mage", "Warrior").value > 0.9
    assert tuning.imbalance < 0.13
    expected = vary(prowess.load("game"), tuning.numbers)
    apply_diff(tuning.diff)
    assert prowess.load("game").fingerprint == expected.fingerprint


def test_yaml_diff_adds_missing_keys_and_lists_numbers_under_anchors(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ARENA, "game")
    numbers = {"actors.Warrior.attributes.Power": 22.5, "actors.Mage.height": 2}
    catalog, aliased_path = prowess.load("game"), "encounters.Duel.tactics.Mage.move.speed"
    diff = format_yaml_diff(catalog, numbers | {aliased_path: 0.25})
    assert f"# Set {aliased_path} to 0.25\n" in diff
    apply_diff(diff)
    assert prowess.load("game").fingerprint == vary(catalog, numbers).fingerprint

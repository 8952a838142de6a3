"""The lab's confidence intervals, against duels with a closed-form outcome."""

import math
import statistics

import mpmath
import numpy as np
import pytest

import prowess
from prowess.sim import Lab, LocalExecutor, Result, fight
from prowess.sim.confidence_intervals import estimate_mean, get_t_critical_value
from prowess.sim.result import BatchAccumulator
from prowess.sim.work_units import Unit

RED_HIT_CHANCE, BLUE_HIT_CHANCE = 0.3, 0.2
RUN_COUNT, FIGHTS_PER_RUN = 400, 200

# Both fighters shoot once per second, simultaneously, and one hit kills.
DUEL = {
    "attribute_sets": {"Stats": {"Health": {"base": 1, "min": 0}, "Aim": 0, "Charm": 5}},
    "effects": {
        "Shot": {"chance": "source.Aim", "modifiers": [{"attribute": "Health", "add": -1}]}
    },
    "abilities": {"Shoot": {"cooldown": 1, "delivery": {"effects": ["Shot"]}}},
    "actors": {
        name: {"attributes": {"Aim": aim}, "abilities": "Shoot", "priorities": {"ability": "Shoot"}}
        for name, aim in (("Ace", RED_HIT_CHANCE), ("Kid", BLUE_HIT_CHANCE))
    },
    "encounters": {"Noon": {"teams": {"Red": "Ace", "Blue": "Kid"}, "dt": 1}},
}
AIM_PATH = "actors.Ace.attributes.Aim"


def compute_end_probability(red, blue=BLUE_HIT_CHANCE):
    """Return the probability that a round ends the duel."""
    return 1 - (1 - red) * (1 - blue)


def compute_win_probability(red, blue=BLUE_HIT_CHANCE):
    return red * (1 - blue) / compute_end_probability(red, blue)


def run_independent_samples(matchup):
    """Yield `RUN_COUNT` results on disjoint seed ranges."""
    for first_seed in range(0, RUN_COUNT * FIGHTS_PER_RUN, FIGHTS_PER_RUN):
        batch = fight(Unit(matchup, range(first_seed, first_seed + FIGHTS_PER_RUN)))
        yield Result(matchup, first_seed, BatchAccumulator(None, batch), False)


@pytest.fixture(scope="module")
def runs():
    return list(run_independent_samples(Lab(DUEL).matchup))


def assert_covered(estimates, expected):
    # 95% of 400 is 380, with a standard deviation of 4.4. Too wide and too narrow both fail.
    assert 367 <= sum(estimate.covers(expected) for estimate in estimates) <= 393


def get_shot_damage(result):
    return next(detail for detail in result.details("damage", "Red") if detail.effect == "Shot")


@pytest.mark.parametrize(
    ("get_estimate", "expected"),
    [
        (Result.win_rate, compute_win_probability(RED_HIT_CHANCE)),
        (
            Result.draw_rate,
            RED_HIT_CHANCE * BLUE_HIT_CHANCE / compute_end_probability(RED_HIT_CHANCE),
        ),
        (Result.time_to_kill, 1 / compute_end_probability(RED_HIT_CHANCE)),
        (Result.dps, RED_HIT_CHANCE),
        (lambda result: get_shot_damage(result).per_second, RED_HIT_CHANCE),
        (
            lambda result: get_shot_damage(result).per_fight,
            RED_HIT_CHANCE / compute_end_probability(RED_HIT_CHANCE),
        ),
    ],
    ids=["win rate", "draws", "time to kill", "dps", "an effect's dps", "damage in a fight"],
)
def test_interval_covers_true_value_in_95_percent_of_runs(runs, get_estimate, expected):
    assert_covered(map(get_estimate, runs), expected)


def test_paired_difference_interval_covers_and_is_narrower_than_unpaired(runs):
    pairs = list(
        zip(run_independent_samples(Lab(DUEL).create_variant({AIM_PATH: 0.4})), runs, strict=True)
    )
    assert_covered(
        (after.estimate_difference(before) for after, before in pairs),
        compute_win_probability(0.4) - compute_win_probability(RED_HIT_CHANCE),
    )
    assert_covered(
        (after.estimate_difference(before, "dps") for after, before in pairs), 0.4 - RED_HIT_CHANCE
    )
    after, before = pairs[0]
    unpaired = math.hypot(after.win_rate().error, before.win_rate().error)
    assert after.estimate_difference(before).error < 0.6 * unpaired


def test_t_critical_value_matches_table():
    table = {1: 12.706, 4: 2.776, 5: 2.571, 10: 2.228, 30: 2.042, 1000: 1.962}
    assert {n: get_t_critical_value(n) for n in table} == pytest.approx(table, abs=1e-3)
    values = [3.0, 5.0, 4.0, 9.0, 6.0]
    error = 2.776445 * statistics.stdev(values) / math.sqrt(5)
    assert estimate_mean(np.array(values)) == pytest.approx((5.4, 5.4 - error, 5.4 + error))


def test_t_critical_value_at_each_sample_size_covers_95_percent():
    for n in (*range(1, 65), 199, 9999):
        square = get_t_critical_value(n) ** 2
        coverage = mpmath.betainc(0.5, n / 2, 0, square / (n + square), regularized=True)
        assert float(coverage) == pytest.approx(0.95, abs=1e-8), n


def test_interval_for_certain_outcome_or_single_fight_has_nonzero_width():
    certain_loss = Lab(DUEL, fights=100, numbers={AIM_PATH: 0}).run()
    assert certain_loss.win_rate() == pytest.approx((0, 0, 0.037), abs=1e-3)
    assert math.isnan(certain_loss.time_to_kill().value)
    assert certain_loss.estimate_difference(certain_loss).error > 0
    assert Lab(DUEL, fights=1).run().dps().error == math.inf


def test_adaptive_run_stops_at_target_error_for_any_worker_count():
    one, three = (Lab(DUEL, error=0.01, executor=LocalExecutor(n)).run() for n in (1, 3))
    assert 0.009 < one.win_rate().error <= 0.01
    assert len(one) == len(three)
    dps = Lab(DUEL, error=0.03, metric="dps").run().dps()
    assert 0.02 < dps.error / dps.value <= 0.03


def test_sweep_matches_closed_form():
    sweep = Lab(DUEL, fights=4000).sweep(AIM_PATH, [0.1, RED_HIT_CHANCE, 0.6])
    for aim, result, change in zip(sweep.values, sweep.results, sweep.changes(), strict=True):
        assert result.win_rate().value == pytest.approx(compute_win_probability(aim), abs=0.03)
        assert change.value == pytest.approx(
            compute_win_probability(aim) - compute_win_probability(RED_HIT_CHANCE), abs=0.03
        )
    assert sweep.changes()[1].value == 0


def test_weights_match_slopes_and_are_zero_for_unused_attribute():
    weights = Lab(DUEL, fights=20_000).weights({"Aim": 0.05, "Charm": None})
    assert weights.per_point("Aim").covers(
        (compute_win_probability(RED_HIT_CHANCE + 0.05) - compute_win_probability(RED_HIT_CHANCE))
        / 0.05
    )
    assert weights.per_point("Aim", "dps").covers(1)
    assert (weights.steps["Charm"], weights.per_point("Charm").value) == (0.5, 0)


def test_solve_matches_closed_form():
    solution = Lab(DUEL, fights=4000).solve(AIM_PATH, 0.05, 0.9, win_rate=0.6)
    expected_aim = 0.6 * BLUE_HIT_CHANCE / ((1 - 0.6) * (1 - BLUE_HIT_CHANCE))
    assert solution.is_met and solution.value.covers(expected_aim)
    assert solution.value.error < 0.04
    assert solution.check.win_rate().value == pytest.approx(0.6, abs=0.04)
    with pytest.raises(ValueError, match=r"90\.0% is not between"):
        Lab(DUEL, fights=500).solve(AIM_PATH, 0.05, 0.9, win_rate=0.9)


def test_matrix_and_compare_match_closed_form():
    lab = Lab(DUEL, fights=4000)
    matrix = lab.matrix(["Ace", "Kid"])
    for kind, aim in (("Ace", RED_HIT_CHANCE), ("Kid", BLUE_HIT_CHANCE)):
        for other, other_aim in (("Ace", RED_HIT_CHANCE), ("Kid", BLUE_HIT_CHANCE)):
            assert matrix.win_rate(kind, other).value == pytest.approx(
                compute_win_probability(aim, other_aim), abs=0.03
            )
    assert matrix.overall("Kid").value == pytest.approx(
        compute_win_probability(BLUE_HIT_CHANCE, RED_HIT_CHANCE), abs=0.02
    )
    comparison = lab.compare(prowess.sim.vary(lab.matchup.catalog, {AIM_PATH: 0.5}))
    assert comparison.change().covers(
        compute_win_probability(0.5) - compute_win_probability(RED_HIT_CHANCE)
    )
    assert comparison.change("win_rate", "Blue").high < 0


@pytest.mark.parametrize("degrees_of_freedom", [10**5, 10**7, 2 * 10**8])
def test_t_critical_value_for_large_sample_approaches_normal_quantile(degrees_of_freedom):
    z = statistics.NormalDist().inv_cdf(0.975)
    expected = z + (z**3 + z) / (4 * degrees_of_freedom)
    assert get_t_critical_value(degrees_of_freedom) == pytest.approx(expected, abs=1e-9)

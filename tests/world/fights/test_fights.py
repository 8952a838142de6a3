"""`Fights`: end conditions, metrics, and determinism by seed."""

import copy

import numpy as np
import pytest

import prowess
from prowess.sim import Fights
from tests.support.fuzz.projects import generate_project
from tests.support.fuzz.variants import force_growth_each_step
from tests.support.paths import REPOSITORY_ROOT

ARENA = REPOSITORY_ROOT / "examples" / "arena"

BASE_PROJECT = {
    "attribute_sets": {
        "Vitals": {
            "Health": {"base": 100, "min": 0, "max": 100},
            "Mana": {"base": 20, "min": 0, "max": 20},
        }
    },
    "effects": {
        "Hit": {"modifiers": [{"attribute": "Health", "add": -30}]},
        "Gamble": {"modifiers": [{"attribute": "Health", "add": "-20 * random()"}]},
        "Burn": {"duration": 3, "period": 1, "modifiers": [{"attribute": "Health", "add": -1}]},
        "Luck": {"duration": 5, "chance": 0.5, "modifiers": [{"attribute": "Mana", "add": -5}]},
    },
    "abilities": {
        "Strike": {"cooldown": 1, "delivery": {"range": 2, "effects": ["Hit"]}},
        "Scorch": {"cooldown": 2, "cost": {"Mana": 10}, "delivery": {"effects": ["Burn"]}},
        "Shoot": {
            "cooldown": 0.5,
            "delivery": {"shape": "projectile", "speed": 9, "range": 30, "effects": ["Gamble"]},
        },
        "Call": {"cooldown": 1, "on_activate": [{"spawn": "Wolf", "lifetime": 2}]},
        "Bite": {
            "cooldown": 0.5,
            "delivery": {"shape": "nearest", "range": 2, "effects": ["Burn"]},
        },
    },
    "actors": {
        "Dummy": {},
        "Brute": {"abilities": ["Strike"], "priorities": [{"ability": "Strike"}]},
        "Witch": {"abilities": ["Scorch"], "priorities": [{"ability": "Scorch"}]},
        "Wolf": {"abilities": ["Bite"], "priorities": [{"ability": "Bite", "target": "nearest"}]},
        "Hunter": {
            "abilities": ["Shoot", "Call"],
            "effects": ["Luck"],
            "radius": 0.5,
            "priorities": [{"ability": "Call"}, {"ability": "Shoot"}],
        },
    },
}
WALK = {"move": {"speed": 4, "range": 2}}


def build_project(red, blue, **encounter):
    teams = {"Red": red, "Blue": blue}
    return copy.deepcopy(BASE_PROJECT) | {
        "encounters": {"Test": {"teams": teams, "dt": 0.25, **encounter}}
    }


def create_fights(red, blue, seeds=(0,), options=None, **encounter):
    return Fights(prowess.load(build_project(red, blue, **encounter)), seeds=seeds, **options or {})


def get_metric_totals(fights, index=0):
    columns, totals, _ = fights.tallies
    rows = zip(columns, totals[:, index].tolist(), strict=True)
    return {" ".join(filter(None, column)): total for column, total in rows if total}


def get_fight_result(fights, index):
    return fights.winner[index], fights.seconds[index], get_metric_totals(fights, index)


def test_fighter_moves_into_range_and_wins_at_expected_time():
    fights = create_fights({"actor": "Brute", **WALK}, "Dummy").run()
    # 8 metres at 4 metres per second, then 4 hits at intervals of 1 second.
    assert (fights.winner[0], fights.seconds[0]) == (0, 5.0)
    totals = get_metric_totals(fights)
    assert totals["Red.Brute damage Strike Hit Health"] == 100
    assert totals["Red.Brute overkill Strike Hit Health"] == 20
    assert totals["Red.Brute casts Strike"] == 4
    assert totals["Red.Brute refused Strike target"] == 1.75
    assert totals["Red.Brute refused Strike cooldown"] == 2.25
    assert totals["Blue.Dummy defeats"] == 1


def test_simultaneous_defeat_is_draw():
    fights = create_fights("Brute", "Brute", tactics={"Brute": WALK}).run()
    assert (fights.winner[0], fights.seconds[0]) == (-1, 4.0)


def test_metrics_merge_overlapping_uptime_and_record_cost_refusals():
    fights = create_fights("Witch", "Dummy", time_limit=10, on_time_limit="Blue").run()
    totals = get_metric_totals(fights)
    assert (fights.winner[0], fights.seconds[0]) == (1, 10)
    assert totals["Blue.Dummy uptime Burn"] == 5
    assert totals["Red.Witch damage Scorch Burn Health"] == 6
    assert totals["Red.Witch refused Scorch cost"] == 10 - 4.25
    assert totals["Red.Witch spent Scorch Scorch.cost Mana"] == 20


def test_fighter_retreats_to_min_range_within_bounds():
    retreating = {"actor": "Dummy", "move": {"speed": 5, "range": 20, "min_range": 14}}
    for bounds, z in ((None, -9), (7, -7)):
        fights = create_fights(retreating, "Dummy", time_limit=5, bounds=bounds).run()
        assert fights.fighters("Red.Dummy").position[0] == pytest.approx([0, 0, z], abs=1e-4)
        assert abs(fights.fighters(1).yaw[0]) == pytest.approx(np.pi, abs=1e-4)


def test_ranked_vital_target_defeat_ends_fight():
    hunter = {"actor": "Brute", "foe": {"lowest": "target.Health"}, **WALK}
    weak = {"actor": "Dummy", "name": "King", "position": [0, 9], "attributes": {"Health": 50}}
    fights = create_fights(hunter, ["Dummy", weak | {"vital": True}]).run()
    assert fights.winner[0] == 0
    assert get_metric_totals(fights)["Blue.Dummy left Health"] == 100


def test_victorious_formula_ends_fight():
    fights = create_fights("Witch", "Dummy", victorious="target.Mana <= 0").run()
    assert (fights.winner[0], fights.seconds[0]) == (0, 2.25)


def test_encounter_priorities_override_kind_priorities():
    conditional_caster = {
        "actor": "Witch",
        "priorities": [{"ability": "Scorch", "when": "source.Mana > 10"}],
    }
    assert (
        get_metric_totals(create_fights(conditional_caster, "Dummy", time_limit=9).run())[
            "Red.Witch casts Scorch"
        ]
        == 1
    )


def test_controlled_fighters_act_only_on_request():
    options = {"controlled": ["Red"], "rooted": ["Red"]}
    fights = create_fights("Witch", "Dummy", (1, 2), options, tactics={"Witch": WALK})
    witches = fights.fighters(0)
    witches[:1].activate("Scorch", target=fights.foes(0)[:1])
    fights.step(20)
    assert fights.fighters(1)["Health"].tolist() == [97, 100]
    assert witches.position[:, 2].tolist() == [-5, -5]


def create_hunter_fights(seeds):
    hunter = {"actor": "Hunter", "scatter": 2}
    return create_fights(
        hunter, hunter, seeds, time_limit=20, tactics={"Wolf": {"move": {"speed": 8}}}
    )


def test_fight_with_summons_and_projectiles_depends_only_on_seed():
    batch = create_hunter_fights(np.arange(300)).run()
    assert len(set(batch.fighters(0)["Health"])) > 100
    assert get_metric_totals(batch)["Red.Hunter damage Bite Burn Health"] > 0
    for seed in (0, 17, 299):
        assert get_fight_result(create_hunter_fights([seed]).run(), 0) == get_fight_result(
            batch, seed
        )


def test_reset_matches_new_fight_and_preserves_other_fights():
    fights, expected = create_hunter_fights([1, 2]), create_hunter_fights([9, 2]).run()
    fights.step(7)
    fights.reset([0], [9])
    fights.run()
    assert [get_fight_result(fights, i) for i in (0, 1)] == [
        get_fight_result(expected, i) for i in (0, 1)
    ]


def test_world_step_with_restore_matches_batch_run():
    catalog = prowess.load(ARENA)
    batch, single = Fights(catalog, "Skirmish", range(40)).run(), Fights(catalog, "Skirmish", [31])
    for _ in range(50):
        single.world.step(single.dt)
    snapshot = single.world.snapshot()
    for _ in range(2):
        single.world.restore(snapshot)
        while not single.done[0]:
            single.world.step(single.dt)
        assert get_fight_result(single, 0) == get_fight_result(batch, 31)
    with pytest.raises(ValueError, match="snapshot of fights"):
        prowess.World(catalog).restore(snapshot)


def test_sleeping_casters_match_awake_casters():
    """A caster bound to a button prevents all of the actor's casters from sleeping."""
    data = prowess.load(ARENA).project.model_dump(exclude_unset=True)
    sleeping = Fights(prowess.load(data), "Skirmish", range(30)).run()
    for kind in data["actors"].values():
        kind["casters"] = [{"ability": next(iter(kind["abilities"])), "input": "unused"}]
    awake = Fights(prowess.load(data), "Skirmish", range(30)).run()
    assert [get_fight_result(sleeping, i) for i in range(30)] == [
        get_fight_result(awake, i) for i in range(30)
    ]


@pytest.mark.parametrize(
    ("red", "encounter", "expected_text"),
    [
        ("Brut", {}, "Did you mean 'Brute'"),
        ([], {}, "no fighter"),
        ({"actor": "Brute", "priorities": [{"ability": "Scorch"}]}, {}, "never granted"),
        ({"actor": "Brute", "move": {"speed": 1, "min_range": 5}}, {}, "exceeds `range`"),
        ({"actor": "Brute", "count": 5000}, {}, "(limits 32 and"),
        ("Brute", {"defeated": "target.Helth < 1"}, "Did you mean 'Health'"),
        ("Brute", {"on_time_limit": "Green"}, "no team is named"),
        ("Brute", {"dt": 0}, "below the minimum"),
        ("Brute", {"time_limit": 1e9}, "frames"),
    ],
)
def test_invalid_encounter_is_reported_and_excluded(red, encounter, expected_text):
    catalog, report = prowess.check(build_project(red, "Dummy", **encounter), lenient=True)
    assert expected_text in str(report)
    assert not catalog.encounters


def load_random_encounter(seed, keep_casters_awake=False):
    """Return a random catalog in which each kind casts all its abilities by priority."""
    data = generate_project(seed)
    for kind in data["actors"].values():
        names = list(kind.get("abilities", ())) or list(data["abilities"])[:1]
        kind["priorities"] = [{"ability": name} for name in names]
        if keep_casters_awake:
            kind["casters"] = [*kind.get("casters", ()), {"ability": names[0], "input": "unused"}]
    kinds = list(data["actors"])
    teams = {
        team: [
            {"actor": kinds[(team_index + offset) % len(kinds)], "scatter": 3}
            for offset in range(2)
        ]
        for team_index, team in enumerate("ABC")
    }
    tactics = {kind: {"move": {"speed": 3, "range": 2, "min_range": 1}} for kind in kinds}
    encounter = {"teams": teams, "tactics": tactics, "time_limit": 8}
    return prowess.load(data | {"encounters": {"Melee": encounter | {"dt": 0.1}}})


@pytest.mark.parametrize("seed", range(8))
def test_fight_in_random_project_depends_only_on_seed(seed):
    catalog = load_random_encounter(seed)
    batch = Fights(catalog, seeds=range(60))
    batch.step(23)
    batch.reset([5, 6], [59, 0])
    batch.run().world.validate()
    assert get_fight_result(batch, 5) == get_fight_result(batch, 59)
    assert get_fight_result(batch, 6) == get_fight_result(batch, 0)
    expected = get_fight_result(batch, 59)
    assert get_fight_result(batch.restart(np.arange(60)[::-1]).run(), 0) == expected
    single = Fights(load_random_encounter(seed, keep_casters_awake=True), seeds=[59])
    while not single.done[0]:
        single.world.step(single.dt)
    assert get_fight_result(single, 0) == expected
    growing = Fights(catalog, seeds=[59])
    force_growth_each_step(growing.world)
    assert get_fight_result(growing.run(), 0) == expected

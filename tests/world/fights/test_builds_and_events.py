"""Builds, inheritance, sequences, timed events, random lengths and skipped frames."""

import signal

import numpy as np
import pytest

import prowess
from prowess.sim import Fights, vary
from tests.support.paths import REPOSITORY_ROOT

PROJECT = {
    "attribute_sets": {"Stats": {"Health": 1000, "Power": 1, "Crit": {"derived": "Power / 9"}}},
    "effects": {
        "Hit": {"modifiers": {"attribute": "Health", "add": "-source.Power"}},
        "Pause": {"duration": 1, "grant_tags": "Busy"},
        "Ring": {"duration": "infinite", "modifiers": {"attribute": "Power", "multiply": 2}},
    },
    "abilities": {
        name: {
            "blocked_by": "Busy",
            "self_effects": "Pause",
            "delivery": {"effects": "Hit"},
            **({"cooldown": cooldown} if cooldown else {}),
        }
        for name, cooldown in {"A": 0, "B": 0, "C": 6, "D": 3, "X": 0}.items()
    },
}
FILLER = {"ability": "A"}


def load_catalog(kind=None, fighter=None, kinds=None, **encounter):
    hero = {"abilities": list("ABCD"), "priorities": [FILLER]} | (kind or {})
    teams = {"Red": {"actor": "Hero"} | (fighter or {}), "Blue": "Dummy"}
    return prowess.load(
        PROJECT
        | {
            "actors": {"Hero": hero, "Dummy": {}} | (kinds or {}),
            "encounters": {"Test": {"teams": teams, "dt": 0.25, "time_limit": 9} | encounter},
        }
    )


def list_casts(world, frame_count=36):
    casts = ""
    for _ in range(frame_count):
        world.step(0.25)
        casts += "".join(str(row.ability) for row in world.results.activations)
    return casts


@pytest.mark.parametrize(
    ("keys", "expected_casts"),
    [
        ({"opener": ["B", "C", "B"]}, "BCBAAAAAA"),
        ({"opener": ["D", "D"]}, "DDAAAAA"),
        ({"opener": ["X", "B", "X"]}, "BAAAAAAAA"),
        ({"priorities": [{"sequence": ["C", "B", "B"]}, FILLER]}, "CBBAAACBB"),
        ({"priorities": [{"sequence": ["C", "D", "D"]}, FILLER]}, "CDDACD"),
        ({"priorities": [{"sequence": ["C", "D", "D"], "strict": False}, FILLER]}, "CDAADACDA"),
        ({"priorities": [{"sequence": ["B", "D"], "when": "1.5 < time < 3"}, FILLER]}, "AABDAAAAA"),
        ({"priorities": [{"ability": "D"}, {"sequence": ["A", "B", "B"]}]}, "DABDBADBB"),
    ],
)
def test_priority_list_with_sequences_casts_in_expected_order(keys, expected_casts):
    assert list_casts(Fights(load_catalog(keys)).world) == expected_casts


def test_sequence_position_survives_save_and_restore(tmp_path):
    catalog = load_catalog({"opener": ["B", "C", "B", "D"]})
    world = prowess.World(catalog)
    hero = world.spawn("Hero")
    hero.aim = world.spawn("Dummy")
    assert list_casts(world, 6) == "BC"
    world.save(tmp_path / "game.save")
    snapshot = world.snapshot()
    assert list_casts(world, 12) == "BDA"
    world.restore(snapshot)
    assert list_casts(world, 12) == "BDA"
    assert list_casts(prowess.World.load(tmp_path / "game.save", catalog), 12) == "BDA"


def test_builds_combine_opener_priorities_gear_and_abilities():
    variants = {
        "Talent": {"abilities": "X", "priorities": {"ability": "X"}, "bonuses": {"Power": 4}},
    }
    catalog = load_catalog({"opener": "C"}, {"effects": "Ring"}, variants=variants)
    fights = Fights(catalog, builds={"Red": "Talent"})
    assert list_casts(fights.world) == "CXXXXXXXX"
    assert fights.fighters("Blue.Dummy")["Health"][0] == 1000 - 9 * (1 + 4) * 2
    assert list_casts(Fights(catalog).world) == "CAAAAAAAA"


def test_extends_inherits_keys_tactics_and_overrides_of_parent():
    kinds = {"Elite": {"extends": "Hero", "effects": "Ring", "abilities": "X", "opener": "X"}}
    tactics = {"Hero": {"priorities": {"ability": "B"}}}
    catalog = vary(load_catalog(kinds=kinds, tactics=tactics), {"actors.Hero.attributes.Power": 3})
    fights = Fights(catalog, lineup={"Red": "Elite"})
    assert list_casts(fights.world) == "XBBBBBBBB"
    assert fights.fighters(0)["Power"][0] == 6


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ({"kind": {"extends": "Hero"}}, "inheritance cycle"),
        ({"kind": {"extends": "Dumy"}}, "Did you mean 'Dummy'"),
        ({"kind": {"opener": ["A"] * 200}}, "limit of 63"),
        ({"kind": {"priorities": [{"sequence": "A"}] * 9}}, "limit of 8"),
        ({"kind": {"priorities": {"sequence": []}}}, "no step"),
        ({"fighter": {"effects": "Rinng"}}, "Did you mean 'Ring'"),
        ({"fighter": {"opener": "X"}}, "never granted"),
        ({"events": [{"who": "Bleu", "at": 1, "do": {"apply": "Hit"}}]}, "'Bleu'"),
        ({"events": [{"who": "Red", "at": 1, "do": {"apply": "Hitt"}}]}, "Did you mean 'Hit'"),
        ({"events": [{"who": "Red", "at": -1, "do": {"apply": "Hit"}}]}, "before the start"),
        ({"slots": {"Weapon": []}}, "no option"),
        ({"time_variation": 9}, "must be below 9 s"),
    ],
)
def test_invalid_build_or_event_is_reported(options, expected_text):
    with pytest.raises(prowess.BakeError, match=expected_text):
        load_catalog(**options)


@pytest.mark.parametrize(
    ("times", "expected_times"),
    [
        ({"at": 2}, [2]),
        ({"every": 4}, [4, 8]),
        ({"at": 1, "every": 3}, [1, 4, 7]),
        ({"at": 0, "every": 4}, [0.25, 4, 8]),
    ],
)
def test_timed_event_runs_at_expected_times(times, expected_times):
    fights = Fights(load_catalog(events=[{"who": "Red.Hero", "do": {"apply": "Hit"}} | times]))
    event_times = []
    while not fights.done[0]:
        fights.step()
        if fights.fighters(0)["Health"][0] < 1000 - len(event_times):
            event_times.append(fights.seconds[0])
    assert event_times == expected_times


def test_timed_event_activates_ability_at_fighters_foe():
    events = [{"who": "Red", "at": 2, "do": {"activate": "C"}}]
    fights = Fights(load_catalog({"priorities": []}, events=events)).run()
    assert [fights.fighters(seat)["Health"][0] for seat in (0, 1)] == [1000, 999]


def test_time_variation_is_uniform_and_depends_only_on_seed():
    catalog = load_catalog(time_variation=4, on_time_limit="Blue")
    fights = Fights(catalog, seeds=range(800)).run()
    counts = np.histogram(fights.seconds, 4, (5.1, 13.1))[0]
    assert fights.timed_out.all() and counts.sum() == 800 and counts.min() > 160
    assert Fights(catalog, seeds=[77]).run().seconds[0] == fights.seconds[77]


@pytest.mark.parametrize(
    ("example", "encounter"),
    [("arena", "Duel"), ("arena", "Skirmish"), ("arena", "Siege"), ("raid", "Raid")],
)
@pytest.mark.parametrize("seeds", [[5], range(6)])
def test_run_with_skipped_frames_equals_single_steps(example, encounter, seeds):
    catalog = prowess.load(REPOSITORY_ROOT / "examples" / example)
    skipping, stepping = (Fights(catalog, encounter, seeds) for _ in range(2))
    skipping.run()
    while stepping.live:
        stepping.step()
    assert skipping.world.checksum() == stepping.world.checksum()
    assert np.array_equal(skipping.tallies.totals, stepping.tallies.totals)


def test_restart_defers_signal_handler_until_all_fighters_exist():
    fights = Fights(load_catalog(), seeds=range(3))
    observed_counts = []

    class InterruptingSeeds:
        def __array__(self, dtype=None, copy=None):
            signal.raise_signal(signal.SIGINT)
            return np.array([7, 8, 9])

    previous = signal.signal(signal.SIGINT, lambda *_: observed_counts.append(fights.live))
    try:
        fights.run().restart(InterruptingSeeds())
    finally:
        signal.signal(signal.SIGINT, previous)
    assert observed_counts == [3] and fights.seeds.tolist() == [7, 8, 9]

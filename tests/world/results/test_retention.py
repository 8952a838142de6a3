"""Results from between steps stay in the next step's, and caps are reported."""

import pytest

import prowess
from prowess.world import CueFeed

PROJECT = {
    "attribute_sets": {"Stats": {"Health": 100, "Mana": 0}},
    "effects": {
        "Hit": {
            "modifiers": [{"attribute": "Health", "add": "-level"}],
            "cues": ["Cue.Hit"],
        },
        "Dot": {"duration": 1, "period": "1 / source.Mana"},
    },
    "abilities": {
        "Fan": {"delivery": {"shape": "projectile", "speed": 1, "range": 9, "count": 5000}},
        "Chain": {"delivery": {"shape": "nearest", "range": 2, "hops": 400}},
    },
}
for ability in PROJECT["abilities"].values():
    ability["delivery"]["effects"] = ["Hit"]


@pytest.fixture
def world():
    return prowess.World(prowess.load(PROJECT))


def test_direct_results_precede_next_step_and_are_seen_once(world):
    actor, feed, seen = world.spawn(), CueFeed(world, ["Cue.Hit"]), []
    world.add_result_system(lambda world: actor.now.apply("Hit", level=3))
    for _ in range(3):
        actor.apply("Hit", level=2)
        actor.now.apply("Hit", level=1)
        world.step(0.1)
        seen += [cue.changes["Health"] for cue in world.results.cues]
    assert seen == [-1, -2, -3] * 3
    assert [cue.changes["Health"] for table in feed.take() for cue in table] == seen


def test_direct_requests_without_step_keep_only_newest_results(world):
    actors = world.spawn_many(None, 100)
    for level in range(1, 3001):
        actors.now.apply("Hit", level=level)
    cues = world.results.cues
    assert 50_000 <= len(cues) <= 102_000
    assert cues[-1].changes == {"Health": -3000} and cues[0].changes == {"Health": -cues[0].level}
    assert world.results.problems.counts("trouble") == {"too_many_results": 1}


def test_capped_fan_is_reported(world):
    world.spawn(abilities=["Fan"]).now.activate("Fan")
    assert world.results.problems.counts("trouble", "ability") == {
        ("too_many_projectiles", "Fan"): 1
    }


@pytest.mark.parametrize(("target_count", "problem_count"), [(200, 0), (300, 1)])
def test_capped_chain_is_reported(world, target_count, problem_count):
    world.spawn(abilities=["Chain"], team=1).activate("Chain")
    world.spawn_many(None, target_count, [(0, z + 1) for z in range(target_count)], team=2)
    problems = []
    for _ in range(300):
        world.step(0.01)
        problems += [(row.trouble, row.ability) for row in world.results.problems]
    assert problems == [("too_many_hops", "Chain")] * problem_count


def test_raised_period_is_reported_once_per_pass(world):
    world.spawn().now.apply("Dot")
    world.step(0.5)
    assert world.results.problems.counts("trouble", "effect") == {("interval_too_short", "Dot"): 2}

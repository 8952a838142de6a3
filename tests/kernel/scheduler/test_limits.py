"""At each documented limit, the kernel stops the work and reports the reason."""

import pytest

from tests.support.counter_project import create_world, make_counter_effect
from tests.support.scenario_runner import create_scenario_world


def count_problems(world):
    return world.results.problems.counts("trouble")


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("to", ["target", "source"])
def test_follow_up_chain_at_depth_16_stops_and_reports_effects(to, direct):
    ping, pong = (
        make_counter_effect(conditional=[{"effect": name, "to": to}]) for name in ("Pong", "Ping")
    )
    world, actor = create_world(effects={"Ping": ping, "Pong": pong})
    (actor.now if direct else actor).apply("Ping", world.spawn())
    if not direct:
        world.step(0)
    assert world.actors["Count"].sum() == 17
    [problem] = world.results.problems
    assert problem.trouble == "too_deep" and "Ping -> Pong" in problem.message


@pytest.mark.parametrize("to", ["target", "source"])
def test_follow_up_chain_is_limited_to_4096_actions(to):
    world, actor = create_world(
        effects={"Fork": make_counter_effect(conditional=[{"effect": "Fork", "to": to}] * 3)}
    )
    other = world.spawn()
    actor.apply("Fork", other)
    actor.apply("Fork", other)
    world.step(0)
    assert 2 * 1000 < world.actors["Count"].sum() <= 2 * 4097
    assert "too_many_follow_ups" in count_problems(world)


def test_reaction_to_own_event_terminates():
    echo = {"event": "Again", "do": [{"send": "Again"}, {"send": "Again"}]}
    world, actor = create_world(effects={"Echo": {"duration": "infinite", "reactions": [echo]}})
    actor.now.apply("Echo")
    actor.now.send("Again")
    assert len(world.results.events) == 3 and not count_problems(world)


def test_oscillating_effects_stay_inactive():
    first = {"duration": "infinite", "grant_tags": ["A"], "inhibited_by": "B"}
    second = {"duration": "infinite", "grant_tags": ["B"], "ongoing": "A"}
    world, actor = create_world(effects={"First": first, "Second": second})
    actor.now.apply("First")
    actor.now.apply("Second")
    assert "keeps_switching" in count_problems(world) and not actor.has("B")
    world.validate()


def test_oscillating_state_is_reported():
    world, _ = create_world(states={"Odd": {"when": 'not target.has("Odd")'}})
    assert "state_keeps_switching" in count_problems(world)


def test_periods_above_one_million_per_step_are_skipped():
    world, actor = create_world(
        effects={"Tick": make_counter_effect(duration="infinite", period=0.001)}
    )
    actor.now.apply("Tick")
    world.step(1000)
    assert actor["Count"] == 1_000_000 and not count_problems(world)
    world.step(1e6)
    assert actor["Count"] == 1_000_001 and count_problems(world) == {"too_many_periods": 1}
    world.step(1)
    assert actor["Count"] == 1_001_001


def test_nonpositive_period_formula_is_clamped():
    world, actor = create_world(
        effects={"Tick": make_counter_effect(duration=1, period="level - 5")}
    )
    actor.now.apply("Tick")
    world.step(1)
    assert actor["Count"] == 1000


def test_delays_above_one_million_per_step_are_skipped():
    wait = {"delay": 1e-6, "repeat": True, "do": {"apply": "Tick"}}
    world, actor = create_world(
        effects={"Tick": make_counter_effect()}, abilities={"Spin": {"waits": [wait]}}
    )
    actor.now.activate("Spin")
    world.step(1e6)
    assert actor["Count"] == 1 and count_problems(world) == {"too_many_delays": 1}


def test_montage_is_limited_to_100_000_sections_per_step():
    loop = {"clips": [{"name": "c", "length": 1e-3}], "sections": [{"name": "A", "at": 0}]}
    loop["sections"][0]["next"] = "A"
    world, actor = create_world(montages={"Loop": loop}, abilities={"Spin": {"montages": ["Loop"]}})
    actor.now.activate("Spin")
    world.step(1e6)
    assert world.results.montage_events[0].kind == "started"
    assert len(world.results.montage_events) == 1 + 100_000
    assert count_problems(world) == {"too_many_laps": 1} and actor.montage().playing


def test_recursive_spawns_stop_at_max_actors():
    spawn_effect = {"conditional": [{"spawn": "Rat"}, {"spawn": "Rat"}]}
    world, actor = create_world(
        effects={"Breed": spawn_effect}, actors={"Rat": {"effects": ["Breed"]}}
    )
    actor.apply("Breed")
    for _ in range(9):
        world.step(0)
    assert len(world) == 1000 and "too_many_actors" in count_problems(world)


def test_active_abilities_are_limited_to_4096_per_actor():
    world, actor = create_world(
        abilities={"Hum": {"instancing": "per_execution", "stay_active": True}}
    )
    outcomes = world.select([actor] * 5000).now.activate("Hum")
    assert outcomes.sum() == 4096 and outcomes.reasons.names[-1] == "already_active"


def test_projectile_fan_is_limited_to_4096():
    fan = {"shape": "projectile", "speed": 1, "range": 1, "count": "level", "effects": ["Tick"]}
    world, actor = create_world(
        effects={"Tick": make_counter_effect()}, abilities={"Fan": {"delivery": fan}}
    )
    actor.now.activate("Fan", level=10**9)
    assert len(world.projectiles) == 4096


def test_chain_delivery_is_limited_to_250_hops():
    chain = {"shape": "nearest", "range": 1, "hops": "level", "effects": ["Tick"]}
    world, actor = create_world(
        effects={"Tick": make_counter_effect()}, abilities={"Zap": {"delivery": chain}}
    )
    world.spawn_many(None, 400)
    actor.activate("Zap", level=10**9)
    for _ in range(300):
        world.step(0)
    assert world.actors["Count"].sum() == 251


def test_unbounded_chain_problem_names_effect():
    world = create_scenario_world("frame_edge_cases")
    world.spawn("Plain").now.apply("Endless")
    (problem,) = world.results.problems
    assert "Endless" in str(problem)


def test_oscillation_problem_names_effect():
    world = create_scenario_world("effects_edge_cases")
    actor = world.spawn("Plain")
    actor.now.apply("Chaser")
    actor.now.apply("Fleer")
    assert any("Chaser" in str(problem) for problem in world.results.problems)

"""The scenario runner: each kind of expectation can fail, and reports the difference."""

import math

import pytest

import prowess
from prowess.assets import Scenario
from prowess.scenario import ScenarioRun, run_scenario

ASSETS = {
    "attribute_sets": {"Vitals": {"Health": 100}},
    "tags": ["State.Calm", "Event.Ping"],
    "actors": {"Hero": {"abilities": ["Slash"]}},
    "effects": {
        "Ward": {
            "duration": "infinite",
            "modifiers": [{"attribute": "Health", "add": 5}],
            "grant_tags": ["State.Warded"],
            "cues": ["Cue.Ward"],
        },
        "Soothe": {"require": "State.Calm", "modifiers": [{"attribute": "Health", "add": 1}]},
    },
    "abilities": {"Slash": {"cooldown": 2, "stay_active": True, "montages": ["Swing"]}},
    "montages": {"Swing": {"clips": [{"name": "swing", "length": 1}]}},
}
SAMPLE_ACTIONS = [
    {"actor": "hero", "activate": "Slash"},
    {"actor": "hero", "apply": "Ward"},
    {"actor": "hero", "apply": "Soothe"},
    {"actor": "hero", "send": "Event.Ping"},
]


def bake_scenario(*timeline, **options):
    spawn = {"hero": {"actor": "Hero", "position": [1, 2]}}
    scenario = {"name": "case", "spawn": spawn, "timeline": list(timeline), **options}
    return prowess.load({**ASSETS, "scenarios": [scenario]})


def get_failure_messages(*timeline):
    return [str(failure) for failure in run_scenario(bake_scenario(*timeline), "case").failures]


@pytest.mark.parametrize(
    ("expect", "difference"),
    [
        ({"attributes": {"Health": 104.5}}, "attributes.Health: expected 104.5, got 105"),
        ({"base": {"Health": 105}}, "base.Health: expected 105, got 100"),
        ({"has": ["State.Calm"]}, "has State.Calm: expected true, got false"),
        ({"lacks": ["State.Warded"]}, "lacks State.Warded: expected true, got false"),
        ({"stacks": {"Ward": 0}}, "stacks.Ward: expected 0, got 1"),
        ({"remaining": {"Ward": 1}}, "remaining.Ward: expected 1, got .inf"),
        ({"cooldown": {"Slash": math.inf}}, "cooldown.Slash: expected .inf, got 2"),
        ({"running": []}, "running: expected [], got [Slash]"),
        ({"granted": []}, "granted: expected [], got [Slash]"),
        ({"activations": []}, "activations: expected [], got [{Slash: activated}]"),
        ({"refused": []}, "refused: expected [], got [{Soothe: requirements}]"),
        ({"cues": []}, "cues: expected [], got [{Cue.Ward: added}]"),
        ({"events": []}, "events: expected [], got [Event.Ping]"),
        ({"montage_events": []}, "montage_events: expected [], got [{started: Swing}]"),
        ({"montage": {"name": None}}, "montage.name: expected null, got Swing"),
        ({"montage": {"position": 0.5}}, "montage.position: expected 0.5, got 0"),
        (
            {"root_motion": {"delta": [0, 0, 1]}},
            "root_motion.delta: expected [0, 0, 1], got [0, 0, 0]",
        ),
        ({"position": [2, 1]}, "position: expected [2, 1], got [1, 2]"),
        ({"alive": False}, "alive: expected false, got true"),
    ],
    ids=lambda value: value.partition(":")[0] if isinstance(value, str) else "",
)
def test_failed_expectation_reports_expected_and_actual(expect, difference):
    moment = {"at": 0.5, "do": SAMPLE_ACTIONS, "expect": {"hero": expect}}
    assert get_failure_messages(moment) == [f"at 0.5 s, hero {difference}"]


def test_expectation_matches_within_tolerance():
    def expect_health(value):
        return {"at": 0, "expect": {"hero": {"attributes": {"Health": value}}}}

    assert get_failure_messages(expect_health(100.0000009), expect_health(100.000002)) == [
        "at 0 s, hero attributes.Health: expected 100.000002, got 100"
    ]


def test_expectation_on_despawned_actor_reads_results_but_not_state():
    actions = [{"actor": "hero", "despawn": True}, *SAMPLE_ACTIONS[:2], SAMPLE_ACTIONS[-1]]
    expectation = {
        "alive": False,
        "activations": [{"Slash": "gone"}],
        "refused": [{"Ward": "gone"}],
    }
    assert get_failure_messages({"at": 0, "do": actions, "expect": {"hero": expectation}}) == []
    [difference] = get_failure_messages(
        {"at": 0, "do": actions, "expect": {"hero": {"base": {"Health": 100}}}}
    )
    assert "despawned" in difference


def test_scenario_run_step_exposes_intermediate_state():
    last_moment = {"at": 0.5, "expect": {"hero": {"stacks": {"Ward": 2}}}}
    run = ScenarioRun(bake_scenario(last_moment, {"at": 0.25, "do": SAMPLE_ACTIONS}), "case")
    assert (run.step(), run.world.time, run.actors["hero"]["Health"]) == ([], 0, 100)
    assert (run.step(), run.world.time, run.actors["hero"]["Health"]) == ([], 0.25, 105)
    assert not run.done
    [failure] = run.step()
    assert (failure.time, failure.key, failure.expected, failure.actual) == (
        0.5,
        "stacks.Ward",
        2,
        1,
    )
    assert run.done
    assert (run.result.status, run.result.checks) == ("failed", 1)


def test_run_scenario_skips_other_runtime():
    result = run_scenario(
        bake_scenario({"at": 0, "do": SAMPLE_ACTIONS}, runtime="scripted"), "case"
    )
    assert (result.status, result.passed) == ("skipped", False)


def test_run_scenario_unknown_name_suggests_match():
    catalog = bake_scenario({"at": 0, "do": SAMPLE_ACTIONS})
    with pytest.raises(prowess.UnknownName, match="'case'"):
        run_scenario(catalog, "cases")
    with pytest.raises(prowess.UnknownName, match="'batch'"):
        run_scenario(catalog, "case", runtime="bach")


def test_run_scenario_over_frame_limit_raises():
    with pytest.raises(ValueError, match="frames"):
        run_scenario(prowess.load(ASSETS), Scenario(name="endless", timeline=[{"at": 1e8}]))


@pytest.mark.parametrize("runtime", ["batch", "scripted"])
def test_run_scenario_supports_long_names_and_large_assets(runtime):
    name = "Ñ" * 300
    by_level = {"levels": list(range(1, 501))}
    montage = {
        "clips": [{"length": 400}],
        "sections": [{"name": f"S{seconds}", "at": seconds} for seconds in range(400)],
        "notify_states": [
            {"name": f"W{n}", "from": 0, "to": 399, "grant_tags": f"{name}{n}"} for n in range(200)
        ],
    }
    start_actions = [{"actor": "a", "apply": "Many"}, {"actor": "a", "activate": "Play"}]
    link_actions = [{"actor": "a", "apply": "High", "level": 450}] + [
        {"actor": "a", "montage": {"link": {"section": f"S{seconds}", "next": f"S{seconds + 30}"}}}
        for seconds in range(0, 300, 30)
    ]
    timeline = [
        {
            "at": 0,
            "do": start_actions,
            "expect": {"a": {"base": {name: 1000}, "has": f"{name}199"}},
        },
        {"at": 1, "do": link_actions, "expect": {"a": {"base": {name: 450}}}},
        {"at": 10, "expect": {"a": {"montage": {"section": "S300"}}}},
    ]
    assets = {
        "attribute_sets": {name: {name: 0}},
        "actors": {name: {"abilities": "Play"}},
        "effects": {
            "Many": {"modifiers": [{"attribute": name, "add": 1}] * 1000},
            "High": {"modifiers": [{"attribute": name, "override": by_level}]},
        },
        "abilities": {"Play": {"montages": name, "stay_active": True}},
        "montages": {name: montage},
        "scenarios": [{"name": "large", "dt": 1, "spawn": {"a": name}, "timeline": timeline}],
    }
    result = run_scenario(prowess.load(assets), "large", runtime)
    assert (result.failures, result.checks) == ([], 4)

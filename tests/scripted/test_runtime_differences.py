"""Each documented difference between the two runtimes, and their equality otherwise."""

import dataclasses

import pytest

import prowess
from prowess import Actor, ScriptedWorld, World
from tests.support.fuzz.projects import generate_project
from tests.support.fuzz.requests import collect_results, populate_world, run_random_frame


def create_live_effect(attribute, source):
    amount = {"capture": source, "live": True}
    return {"duration": "infinite", "modifiers": [{"attribute": attribute, "add": amount}]}


def create_add_effect(attribute, amount, **more):
    return {"modifiers": [{"attribute": attribute, "add": amount, **more}]}


PROJECT = {
    "attribute_sets": {"Stats": {"Health": 100, "Count": 0, "X": 0, "Y": 0, "Z": 0}},
    "actors": {"Unit": {"abilities": ["OnEvent", "OnTag", "Rage", "Hold", "Loop", "Pay"]}},
    "effects": {
        "Tick": create_add_effect("Count", 1),
        "YFromX": create_live_effect("Y", "source.X"),
        "ZFromY": create_live_effect("Z", "source.Y"),
        "CountY": create_add_effect("Count", "source.Y"),
        "CountOwnY": create_add_effect("Count", "target.Y"),
        "Mirror": create_add_effect("Health", "-source.Health"),
        "Smite": create_add_effect(
            "Health", -10, source_tags="Holy", target_tags={"none": ["Blessed"]}
        ),
    },
    "tags": ["Holy.Light"],
    "abilities": {
        "OnEvent": {"triggers": [{"event": "Ping"}], "self_effects": ["Tick"]},
        "OnTag": {"triggers": [{"tag_added": "Low"}], "self_effects": ["Tick"]},
        "Rage": {"triggers": [{"tag_present": "Angry"}], "stay_active": True},
        "Hold": {"input": "fire", "waits": [{"input_held": 1, "do": {"apply": "Tick"}}]},
        "Pay": {"cost": {"Y": 5}},
        "Loop": {
            "instancing": "per_execution",
            "triggers": [{"event": "Again"}],
            "on_activate": [{"send": "Again"}],
        },
    },
}
CATALOG = prowess.load(PROJECT)


@pytest.fixture(params=[World, ScriptedWorld])
def world(request):
    return request.param(CATALOG)


def select_by_runtime(world, batch, scripted):
    return scripted if isinstance(world, ScriptedWorld) else batch


def test_requests_execute_synchronously_when_scripted(world):
    one, many = world.spawn("Unit"), world.spawn_many("Unit", 3)
    assert one.apply("Tick") == select_by_runtime(world, None, "applied")
    many[1:].apply("Tick"), world.actors[:1].apply("Tick")
    assert world.actors["Count"].tolist() == select_by_runtime(world, [0] * 4, [2, 0, 1, 1])
    world.step(0)
    assert world.actors["Count"].tolist() == [2, 0, 1, 1]


def test_triggers_fire_synchronously_when_scripted(world):
    unit = world.spawn("Unit")
    unit.now.send("Ping"), unit.now.add_tag("Angry")
    assert (unit["Count"], unit.is_running("Rage")) == select_by_runtime(
        world, (0, False), (1, True)
    )
    world.step(0), world.step(0)
    assert (unit["Count"], unit.is_running("Rage")) == (1, True)
    unit.now.remove_tag("Angry")
    assert unit.is_running("Rage") == select_by_runtime(world, True, False)


def test_tag_added_and_removed_in_one_frame_triggers_when_scripted(world):
    unit = world.spawn("Unit")
    unit.add_tag("Low"), unit.remove_tag("Low")
    world.step(0), world.step(0)
    assert unit["Count"] == select_by_runtime(world, 0, 1)


def test_immediate_triggers_count_toward_depth_limit(world):
    world.spawn("Unit").now.activate("Loop")
    assert [p.ability for p in world.results.problems] == select_by_runtime(world, [], ["Loop"])


@pytest.mark.parametrize("across_actors", [False, True])
def test_live_captures_are_refreshed_before_a_read(world, across_actors):
    first = world.spawn("Unit")
    second, third = world.spawn_many("Unit", 2) if across_actors else (first, first)
    second.now.apply("YFromX", first), third.now.apply("ZFromY", second)
    first.now.set_base("X", 7)
    assert third["Z"] == select_by_runtime(world, 0, 7)
    first.now.set_base("X", 8)
    assert world.select([third])["Z"][0] == select_by_runtime(world, 0, 8)


def test_live_captures_are_refreshed_once_each_oldest_first(world):
    unit = world.spawn("Unit")
    unit.now.apply("ZFromY"), unit.now.apply("YFromX"), unit.now.set_base("X", 7)
    assert [unit["Z"], unit["Z"]] == select_by_runtime(world, [0, 0], [0, 7])


def test_live_captures_are_refreshed_before_an_execution_or_a_cost(world):
    unit, other = world.spawn_many("Unit", 2)
    unit.now.apply("YFromX"), unit.now.set_base("X", 7)
    other.now.apply("CountY", unit)
    unit.now.set_base("X", -3), unit.now.set_base("Y", 5)
    assert unit.now.activate("Pay") == select_by_runtime(world, "activated", "cost")
    unit.now.set_base("X", 9), unit.now.set_base("Y", 0)
    unit.now.apply("CountOwnY")
    assert (other["Count"], unit["Count"]) == select_by_runtime(world, (0, 0), (7, 9))


def test_apply_sees_previous_results_when_scripted(world):
    first, second = world.spawn_many("Unit", 2)
    first.apply("Mirror", second), second.apply("Mirror", first)
    world.step(0)
    assert (first["Health"], second["Health"]) == select_by_runtime(world, (0, 0), (0, 100))


def test_apply_accepts_filter_tags_when_scripted(world):
    priest, unit = world.spawn("Unit", tags=["Holy"]), world.spawn("Unit")

    def measure_damage(source, **tags):
        before = unit["Health"]
        unit.now.apply("Smite", source, **tags)
        return before - unit["Health"]

    assert (measure_damage(priest), measure_damage(unit)) == (10, 0)
    if type(world) is World:
        with pytest.raises(TypeError, match="source_tags"):
            measure_damage(unit, source_tags=["Holy"])
    else:
        assert (
            measure_damage(unit, source_tags="Holy.Light"),
            measure_damage(priest, source_tags=[]),
        ) == (10, 0)
        assert (measure_damage(priest, target_tags=["Blessed"]), measure_damage(priest)) == (0, 10)


def test_input_held_is_cancelled_on_release_when_scripted(world):
    unit = world.spawn("Unit")
    unit.press("fire"), unit.activate("Hold")
    for change in (unit.press, unit.release, unit.press, unit.press, unit.press):
        change("fire")
        world.step(0.5)
    assert unit["Count"] == select_by_runtime(world, 1, 0)


def test_ability_with_code_runs_until_code_returns(world):
    unit = world.spawn("Unit")
    if isinstance(world, ScriptedWorld):

        @world.ability("OnEvent")
        async def linger(run):
            await run.delay(1)

    unit.now.activate("OnEvent")
    assert unit.is_running("OnEvent") == select_by_runtime(world, False, True)


def remove_instance_ids(value):
    """Return `value` without instance ids, which may differ between the runtimes."""
    if dataclasses.is_dataclass(value):
        return {
            k: remove_instance_ids(v) for k, v in vars(value).items() if k not in ("id", "handle")
        }
    if isinstance(value, list):
        return [remove_instance_ids(item) for item in value]
    return value.id if isinstance(value, Actor) else value


def get_world_state(world):
    parts = ("id", "attributes", "tags", "effects", "abilities", "running", "position")
    return [[remove_instance_ids(getattr(actor, part)) for part in parts] for actor in world.actors]


# Triggers, live captures and holds always differ. So does the time at which a source is read, so
# either no effect reads its source, or only direct requests cross between actors.
EXCLUDED_FEATURES = {"triggers", "live", "input"}
EXCLUDED_FEATURE_SETS = [
    EXCLUDED_FEATURES | {"captures", "conditions"},
    EXCLUDED_FEATURES | {"to_others", "deliveries"},
]


@pytest.mark.parametrize("seed", range(12))
def test_random_projects_match_on_both_runtimes(seed):
    project = generate_project(seed, EXCLUDED_FEATURE_SETS[seed % 2])
    # Within a frame, only the scripted runtime can look at the target of an `activate` action.
    activated = project["abilities"]["Act1"]
    activated.pop("require_target", None)
    activated.pop("values", None)
    if activated.get("delivery", {}).get("shape") == "target":
        activated["delivery"] |= {"shape": "nearest", "range": 3}
    catalog = prowess.load(project)
    worlds = [make(catalog, seed, max_actors=60) for make in (World, ScriptedWorld)]
    for world in worlds:
        populate_world(world, 6, seed)
    effects_seen = 0
    for _ in range(40):
        for world in worlds:
            run_random_frame(
                world, seed, excluded_operations={"queued"}, mean_operation_count=16, population=9
            )
        assert get_world_state(worlds[0]) == get_world_state(worlds[1])
        assert collect_results(worlds[0]) == collect_results(worlds[1])
        effects_seen += sum(len(actor.effects) for actor in worlds[1].actors)
    assert effects_seen > 0


@pytest.mark.parametrize(("runtime", "changes"), [(World, {}), (ScriptedWorld, {"Count": 1})])
def test_preview_triggers_affect_only_the_copy(runtime, changes):
    project = {
        "attribute_sets": {"Stats": {"Count": 0}},
        "effects": {
            "Tick": create_add_effect("Count", 1),
            "Mark": {"duration": 1, "grant_tags": ["Marked"]},
        },
        "abilities": {
            "Answer": {"triggers": [{"tag_added": "Marked"}], "on_activate": [{"apply": "Tick"}]}
        },
    }
    world = runtime(prowess.load(project))
    actor = world.spawn(abilities=["Answer"])
    before = world.checksum()
    assert actor.preview("Mark").changes == changes
    assert world.checksum() == before

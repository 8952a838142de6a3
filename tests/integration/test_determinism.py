"""Fuzzed worlds stay valid, and every variant of a run produces equal results."""

import os
import random
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest

from prowess import ScriptedWorld, World, load
from tests.stress import soak
from tests.support.fuzz import variants
from tests.support.fuzz.magnitudes import ABILITIES, ATTRIBUTES, EFFECTS, TAGS
from tests.support.fuzz.projects import FEATURES, generate_catalog, generate_project
from tests.support.fuzz.requests import RESULT_TABLE_NAMES, populate_world, run_random_operation
from tests.support.fuzz.variants import (
    STAGES,
    assert_traces_equal,
    compute_trace_digest,
    create_fuzz_world,
    disable_fast_paths,
    force_growth_each_step,
    reallocate_tables,
    record_trace,
)

SEEDS = range(8)
FRAME_COUNT = 40
PADDING_SLOT_COUNT = 3300  # enough for four partitions


@cache
def get_baseline_trace(seed, padding_slot_count=0):
    return record_trace(
        create_fuzz_world(seed, padding_slot_count=padding_slot_count), seed, FRAME_COUNT
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_random_play_keeps_state_valid_in_every_frame(seed):
    assert_traces_equal(
        record_trace(create_fuzz_world(seed), seed, FRAME_COUNT, World.validate),
        get_baseline_trace(seed),
    )


def test_random_play_covers_all_result_tables():
    frames = [frame for seed in SEEDS for frame in get_baseline_trace(seed)]
    rows = Counter(
        name for frame in frames for name in (*RESULT_TABLE_NAMES, "projectiles") if frame[name]
    )
    assert set(rows) == {*RESULT_TABLE_NAMES, "projectiles"}


@pytest.mark.parametrize("seed", [10, 12])  # a scripted world, and one that reloads its catalog
def test_soak_run_covers_all_variants(seed, monkeypatch):
    monkeypatch.setattr(soak, "SEGMENT_FRAME_COUNT", 70)
    soak_run = soak.FuzzRun(seed)
    soak_run.run_segments()
    assert all(soak_run.counts[name] for name in ("requests", "results", "effects", *soak.VARIANTS))


def test_random_project_without_any_one_feature_bakes():
    for seed, feature in enumerate(sorted(FEATURES)):
        assert generate_catalog(seed, {feature}).abilities
    assert not generate_catalog(0, FEATURES).montages


@pytest.mark.parametrize("threads", [2, 8])
@pytest.mark.parametrize("seed", SEEDS)
def test_thread_count_preserves_results(seed, threads):
    world = create_fuzz_world(seed, threads, PADDING_SLOT_COUNT)
    assert_traces_equal(
        record_trace(world, seed, FRAME_COUNT), get_baseline_trace(seed, PADDING_SLOT_COUNT)
    )
    world.validate()


def test_caster_query_retry_preserves_random_range():
    zap = {"delivery": {"shape": "nearest", "range": "3 * random()", "effects": ["Zap"]}}
    caster = {"abilities": ["Zap"], "casters": [{"ability": "Zap", "auto": True}]}
    caster["casters"][0]["target"] = "nearest"
    catalog = load({"effects": {"Zap": {}}, "abilities": {"Zap": zap}, "actors": {"Mage": caster}})
    checksums = set()
    for threads in (1, 4):
        world = World(catalog, threads=threads)
        world._engine.thread_state.parallel_job_threshold = 0
        world.spawn_many("Mage", 2500, [(index, 0) for index in range(2500)])
        world.step(0)
        checksums.add(world.checksum())
    assert len(checksums) == 1


def test_thread_count_with_many_actors_preserves_results():
    traces = []
    for threads in (1, 2, 8):
        world = World(variants.get_cached_catalog(3), 3, threads, root_motion=True)
        world._engine.thread_state.parallel_job_threshold = 0
        populate_world(world, 2200, 3)
        traces.append(record_trace(world, 3, 6))
    world.validate()
    assert_traces_equal(traces[1], traces[0])
    assert_traces_equal(traces[2], traces[0])


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_thread_count_with_stage_systems_preserves_results(seed):
    traces = []
    for threads in (1, 4):
        world = create_fuzz_world(seed, threads, PADDING_SLOT_COUNT)
        for index, stage in enumerate(STAGES):
            world.add_stage_system(
                stage, lambda world, n=index: run_random_operation(world, 100 * seed + n)
            )
        traces.append(record_trace(world, seed, FRAME_COUNT // 2))
        world.validate()
    assert_traces_equal(*traces)


@pytest.mark.parametrize("seed", SEEDS)
def test_rollback_reproduces_results(seed):
    world = create_fuzz_world(seed)
    record_trace(world, seed, 15)
    snapshot = world.snapshot()
    record_trace(world, seed + 1, 10)
    world.restore(snapshot)
    world.validate()
    assert_traces_equal(record_trace(world, seed, FRAME_COUNT - 15), get_baseline_trace(seed)[15:])


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_restore_with_different_thread_count_preserves_results(seed):
    first, second = (
        create_fuzz_world(seed, 8, PADDING_SLOT_COUNT),
        create_fuzz_world(seed, 2, PADDING_SLOT_COUNT),
    )
    record_trace(first, seed, 15)
    second.restore(first.snapshot())
    assert_traces_equal(
        record_trace(second, seed, FRAME_COUNT - 15),
        get_baseline_trace(seed, PADDING_SLOT_COUNT)[15:],
    )
    second.validate()


@pytest.mark.parametrize("seed", SEEDS)
def test_save_and_load_in_every_frame_preserves_results(seed):
    def save_and_load(world):
        world.restore_bytes(world.to_bytes())
        if world.frame % 5 == 0:
            world.validate()

    assert_traces_equal(
        record_trace(create_fuzz_world(seed), seed, 20, save_and_load),
        get_baseline_trace(seed)[:20],
    )


@pytest.mark.parametrize("effect", ["Aura", "Dash.cooldown"])
def test_state_updates_immediately_when_effect_end_time_changes(effect):
    project = {
        "effects": {
            "Aura": {"duration": 1, "stacking": {"expiry": "refresh"}},
            "Drag": {"conditional": [{"cooldown": "Dash", "add": 1}]},
        },
        "abilities": {"Dash": {"cooldown": 1.25}},
        "states": {"Fresh": {"when": f'target.remaining("{effect}") > 0.5'}},
    }
    world = World(load(project))
    actor = world.spawn(abilities=["Dash"])
    actor.now.apply("Aura")
    actor.now.activate("Dash")
    world.step(1)
    if effect != "Aura":
        actor.now.apply("Drag")
    assert actor.has("Fresh")
    world.validate()


def test_load_preserves_live_capture_timing_of_scripted_caster():
    link = {"attribute": "Power", "add": {"capture": "source.Mana", "live": True}}
    drain = {"duration": "infinite", "period": 1, "modifiers": [{"attribute": "Mana", "add": -1}]}
    project = {
        "attribute_sets": {"S": {"Power": 0, "Mana": 9, "Gold": 0}},
        "effects": {"Link": {"duration": "infinite", "modifiers": [link]}, "Drain": drain},
        "abilities": {"Buy": {"cost": {"Gold": 1}}},
        "actors": {"Buyer": {"abilities": ["Buy"], "casters": [{"ability": "Buy", "auto": True}]}},
    }
    world, copy = ScriptedWorld(load(project)), ScriptedWorld(load(project))
    source = world.spawn()
    source.apply("Drain")
    world.spawn("Buyer").apply("Link", source)
    for _ in range(8):
        copy.restore_bytes(world.to_bytes())
        world.step(0.25)
        copy.step(0.25)
        assert copy.checksum() == world.checksum()


@pytest.mark.parametrize("seed", SEEDS)
def test_table_growth_in_every_task_preserves_results(seed):
    world = create_fuzz_world(seed)
    force_growth_each_step(world)
    assert_traces_equal(record_trace(world, seed, 15), get_baseline_trace(seed)[:15])


def test_transiently_full_table_grows_once(monkeypatch):
    names = [f"A{index}" for index in range(100)]
    modifiers = [
        {"attribute": "A0", "add": " + ".join(f"source.{n}" for n in names[i : i + 50])}
        for i in (0, 50)
    ]
    project = {"attribute_sets": {"S": dict.fromkeys(names, 0)}}
    world = World(load(project | {"effects": {"Sum": {"modifiers": modifiers}}}))
    actor = world.spawn()
    actor.now.apply("Sum")
    monkeypatch.setattr(
        world._engine.storage, "grow_tables", lambda: pytest.fail("Unexpected second table growth.")
    )
    assert actor.now.apply("Sum")


@pytest.mark.parametrize(("seed", "threads"), [(0, 1), (1, 1), (2, 1), (3, 4), (4, 4)])
def test_table_reallocation_in_every_frame_preserves_results(seed, threads):
    padding_slot_count = PADDING_SLOT_COUNT if threads > 1 else 0
    world = create_fuzz_world(seed, threads, padding_slot_count)
    assert_traces_equal(
        record_trace(world, seed, 20, reallocate_tables),
        get_baseline_trace(seed, padding_slot_count)[:20],
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_inspection_preserves_results(seed):
    def inspect_world(world):
        actors = world.actors
        actor, other = actors[world.frame % len(actors)], actors[-1]
        for effect in EFFECTS[world.frame % 4 :: 4]:
            actor.preview(effect, other)
        for ability in ABILITIES:
            actors.can_activate(ability, other)
        assert [actor.explain(name).current for name in actor.attributes] == [
            *actor.attributes.values()
        ]
        assert all(actor.stacks(effect.effect) for effect in actor.effects)
        assert all(actor.is_running(run.ability) for run in actor.running)
        world.nearest_each(actors)

    assert_traces_equal(
        record_trace(create_fuzz_world(seed), seed, 20, inspect_world),
        get_baseline_trace(seed)[:20],
    )


def trace_project(project, seed, before_frame=lambda world: None):
    world = World(load(project), seed, root_motion=True, max_actors=60)
    populate_world(world, 12, seed)
    frames = record_trace(world, seed, FRAME_COUNT, before_frame)
    world.validate()
    values = [world.actors[name].tolist() for name in ATTRIBUTES]
    return [frame | {"checksum": values} for frame in frames]


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_unused_tags_and_attributes_preserve_results(seed):
    padded = generate_project(seed)
    padded["tags"] += [f"{tag}.pad{n}" for tag in TAGS for n in range(37)]
    padded["attribute_sets"] = {"Pad": {f"P{n}": n for n in range(13)}, **padded["attribute_sets"]}
    assert_traces_equal(trace_project(padded, seed), trace_project(generate_project(seed), seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_fast_paths_match_general_path(seed):
    rng = random.Random(seed)
    excluded_features = {
        "levels",
        "callers",
        "captures",
        "random",
        *rng.sample(sorted(FEATURES), 10),
    }
    project = generate_project(seed, excluded_features - {"periods", "stacking", "cooldowns"})
    assert World(load(project))._engine.shared["fast_paths"].rows["can_apply_immediately"].any()
    assert_traces_equal(
        trace_project(project, seed, disable_fast_paths), trace_project(project, seed)
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_fast_paths_match_general_path_with_all_features(seed):
    project = generate_project(seed)
    assert_traces_equal(
        trace_project(project, seed, disable_fast_paths), trace_project(project, seed)
    )


@pytest.mark.parametrize(
    ("variable_name", "seed_count", "frame_count"),
    [("NUMBA_DISABLE_JIT", 3, 20), ("NUMBA_BOUNDSCHECK", 12, 60)],
)
def test_interpreted_and_bounds_checked_builds_preserve_results(
    variable_name, seed_count, frame_count
):
    command = [sys.executable, "-m", variants.__name__, "0", str(seed_count), str(frame_count)]
    environment = {**os.environ, variable_name: "1"}
    process = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stderr
    assert process.stdout.split() == [
        compute_trace_digest(seed, frame_count) for seed in range(seed_count)
    ]

"""`max_memory`, and memory use over time."""

import subprocess
import sys

import numpy as np
import pytest

import prowess
from prowess.world import LimitError
from tests.stress.soak import run_churn_frames
from tests.support.counter_project import create_world, make_counter_effect
from tests.support.sample_project import create_sample_world


def test_request_above_max_memory_raises_and_keeps_world_usable():
    world, actor = create_world(effects={"Tick": make_counter_effect()}, values=["Amount"])
    world.max_memory = 1 << 20
    with pytest.raises(LimitError, match="max_memory"):
        world.select([actor.id] * 100_000).apply("Tick", values={"Amount": 1})
    world.select([actor] * 1000).apply("Tick")
    world.step(0)
    assert actor["Count"] == 1000


def test_step_above_max_memory_raises_and_keeps_world_usable():
    world, actor = create_world(
        effects={"Tick": make_counter_effect(duration=100, period=0.001, cues=["Cue"])}
    )
    world.max_memory = 1 << 20
    actor.now.apply("Tick")
    saved = world.to_bytes()
    with pytest.raises(LimitError, match="cues"):
        world.step(100)
    world.validate()
    assert world.time == 100 and len(world.results.cues) > 0 and world.to_bytes() != saved
    actor.despawn()
    world.step(1)
    world.restore_bytes(saved)
    world.step(1)
    assert actor["Count"] == 1000
    world.validate()


def test_step_with_results_above_max_memory_gives_same_state_for_any_thread_count():
    tick = make_counter_effect(duration=100, period=0.001, cues=["A", "B"])
    catalog = prowess.load({"attribute_sets": {"S": {"Count": 0}}, "effects": {"Tick": tick}})
    for threads in (1, 4):
        world = prowess.World(catalog, threads=threads)
        world.max_memory = 1 << 20
        actors = world.spawn_many(None, 3000)
        actors.now.apply("Tick")
        with pytest.raises(LimitError, match="cues"):
            world.step(0.3)
        assert (actors["Count"] == 300).all()
        cue_bytes = sum(part["cues"].bytes.nbytes for part in world._engine.storage.partitions)
        assert cue_bytes < 70 << 20  # all cues would take 137 MB
        world.validate()


def test_preview_above_max_memory_raises_and_changes_nothing():
    fork = make_counter_effect(
        duration=1, conditional=["Fork"] * 2, cues=[f"Cue{index}" for index in range(20)]
    )
    world, actor = create_world(effects={"Fork": fork, "Tick": make_counter_effect()})
    world.max_memory = 1 << 20
    checksum = world.checksum()
    with pytest.raises(LimitError, match="max_memory"):
        actor.preview("Fork")
    assert world.checksum() == checksum
    world.validate()
    assert actor.preview("Tick").changes == {"Count": 1} and actor["Count"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="requires Linux resource limits")
def test_unbounded_growth_is_stopped_within_memory_and_cpu_limits():
    command = [sys.executable, "-m", "tests.stress.unbounded_growth", "100", "3000"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stdout + process.stderr
    lines = process.stdout.splitlines()
    assert len(lines) == 8 and all("without end" in line or "refused" in line for line in lines)
    assert "no more memory" not in process.stdout


@pytest.mark.parametrize("threads", [1, 4])
def test_application_above_effect_limit_is_refused_and_reported(threads):
    catalog = prowess.load({"effects": {"Mark": {"duration": "infinite"}}})
    world = prowess.World(catalog, threads=threads)
    actors = world.spawn_many(None, 3000)
    world.select(np.full(262_145, actors[0].id)).apply("Mark")
    actors[-1].apply("Mark")
    world.step(0)
    assert [row.trouble for row in world.results.problems] == ["too_many_effects"]
    assert (actors[0].stacks("Mark"), actors[-1].stacks("Mark")) == (262_144, 1)
    assert actors[0].now.apply("Mark") == "limit"
    world.validate()


def test_state_size_under_churn_is_bounded():
    world = create_sample_world()
    run_churn_frames(world, 10_000)  # until slots are being reused
    steady_state_bytes = world.snapshot().nbytes
    run_churn_frames(world, 30_000)
    assert world.snapshot().nbytes < 1.1 * steady_state_bytes


def test_restore_above_max_memory_replaces_the_excess_rows():
    world, actor = create_world(effects={"Buff": make_counter_effect(duration=100)})
    other_world = prowess.World(world.catalog)
    other_world.spawn_many(None, 200)
    world.select([actor.id] * 100_000).now.apply("Buff")
    world.max_memory = 1 << 20

    world.restore(other_world.snapshot())

    assert world.checksum() == other_world.checksum()

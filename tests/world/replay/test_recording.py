"""Recording a world."""

import numpy as np
import pytest

import prowess
from prowess import Replay, World
from prowess.kernel.layout.commands import ActorOperation
from prowess.world.replay.schema import RECORDED_OPERATIONS
from tests.support.fuzz.projects import generate_catalog
from tests.support.fuzz.requests import populate_world
from tests.support.replay_helpers import add_mutating_systems, create_burn_project


def test_recording_captures_bulk_calls_across_table_growth():
    catalog = prowess.load(create_burn_project())
    world = World(catalog)
    with world.record() as recording:
        mob = world.spawn_many("Mob", 9000, attributes={"Health": np.arange(9000.0)}, zone=2)
        mob.now.apply("Burn", level=np.arange(9000) % 3)
        mob.aim = mob[::-1]
        world.clone_many(mob[7], 300, (2, 2))
        world.step(1)
    assert Replay(recording.to_bytes()).play(catalog).checksum() == world.checksum()


def test_recording_captures_parallel_frames_with_systems():
    catalog = generate_catalog(3)
    world = World(catalog, 3, threads=2, max_actors=1500)
    world._engine.thread_state.parallel_job_threshold = 0
    populate_world(world, 1100, 3)
    add_mutating_systems(world)
    with world.record() as recording:
        for _ in range(4):
            world.step(0.05)
    replay = Replay(recording.to_bytes())
    assert replay.play(catalog, threads=1).checksum() == world.checksum()


def test_recording_omits_rejected_step():
    world = World(prowess.load(create_burn_project()))
    world.add_request_system(lambda world: world.step(1))
    with world.record() as recording, pytest.raises(RuntimeError, match="during a step"):
        world.step(1)
    assert Replay(recording.to_bytes()).play(world.catalog).frame == 1


def test_recorded_operations_cover_every_game_write():
    excluded = {
        ActorOperation.GET_PLAYBACK,
        ActorOperation.GET_WEIGHT,
        ActorOperation.REBUILD_CACHES,
        ActorOperation.RECONCILE,
        ActorOperation.START_WAIT,
        ActorOperation.CANCEL_WAIT,
    }
    operations = {
        operation for operation in ActorOperation if operation >= ActorOperation.SET_BUTTON
    }
    assert operations - excluded == set(RECORDED_OPERATIONS.values())


def test_active_recording_blocks_record_and_reload():
    world = World(prowess.load(create_burn_project()))
    with world.record() as recording:
        with pytest.raises(RuntimeError, match="already"):
            world.record()
        with pytest.raises(RuntimeError, match="Stop the recording"):
            world.reload(world.catalog)
        world.step(1)
    world.step(1)
    world.reload(world.catalog)
    with world.record() as second:
        world.step(1)
    assert Replay(recording.to_bytes()).steps == Replay(second.to_bytes()).steps == 1


def test_record_rejects_invalid_path_immediately(tmp_path):
    world = World(prowess.load(create_burn_project()))
    with pytest.raises(IsADirectoryError, match="Name a file"):
        world.record(tmp_path)
    with pytest.raises(FileNotFoundError, match="no directory"):
        world.record(tmp_path / "nowhere" / "run.replay")
    with pytest.raises(TypeError, match=r"use Replay\.load"):
        Replay("run.replay")


def test_recording_is_written_when_game_raises(tmp_path):
    world = World(prowess.load(create_burn_project()))
    world.add_stage_system("effects", lambda world: 1 / (3 - world.frame))
    with pytest.raises(ZeroDivisionError), world.record(tmp_path / "crash.replay"):
        world.spawn("Mob").apply("Burn")
        for _ in range(5):
            world.step(1)
    assert Replay.load(tmp_path / "crash.replay").play(world.catalog).checksum() == world.checksum()

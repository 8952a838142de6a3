"""Recordings on disk: interruptions, write failures, size, and renamed assets."""

import shutil
import time
from contextlib import contextmanager

import numpy as np
import pytest
from click.testing import CliRunner

import prowess
from prowess import Replay, SaveError, World
from prowess.cli import cli
from prowess.world.replay import event_writer

RULES = """
attribute_sets: {Stats: {Health: 100}}
actors: {Mob: {}, Pet: {}}
effects: {Burn: {modifiers: [{attribute: Health, add: -1}]}}
"""


@pytest.fixture
def world(tmp_path):
    (tmp_path / "rules.yaml").write_text(RULES)
    return World(prowess.load(tmp_path / "rules.yaml"))


def test_unstopped_recording_plays_to_last_second_at_any_truncation(world, tmp_path):
    path = tmp_path / "run.replay"
    with world.record(path):
        start_size = path.stat().st_size
        for _ in range(30):
            world.spawn("Mob").apply("Burn")
            world.step(0.1)
        data = path.read_bytes()
    assert Replay(data).steps >= 25 and Replay.load(path).is_complete
    for size in range(start_size, len(data), 1999):
        replay = Replay(data[:size])
        played = replay.play(world.catalog)
        assert not replay.is_complete and played.frame == replay.steps
    assert Replay.load(path).play(world.catalog).checksum() == world.checksum()


def test_idle_recording_is_flushed(world, tmp_path):
    with world.record(tmp_path / "run.replay"):
        world.step(0.01)
        deadline = time.monotonic() + 30
        while not Replay.load(tmp_path / "run.replay").steps:
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_stop_after_failure_can_be_retried(world, tmp_path):
    (directory := tmp_path / "out").mkdir()
    recording = world.record(directory / "run.replay")
    world.spawn("Mob").apply("Burn")
    world.step(1)
    shutil.rmtree(directory)
    with pytest.raises(FileNotFoundError):
        recording.stop()
    directory.mkdir()
    recording.stop()
    recording.save(tmp_path / "copy.replay")
    for path in (directory / "run.replay", tmp_path / "copy.replay"):
        replay = Replay.load(path)
        assert replay.project.samefile(tmp_path / "rules.yaml")
        assert replay.play(world.catalog).checksum() == world.checksum()


def test_steady_movement_takes_under_two_bytes_per_write(world, tmp_path):
    rng = np.random.default_rng(0)
    mobs = world.spawn_many("Mob", 1000, rng.uniform(-100, 100, (1000, 2)))
    velocities = rng.normal(0, 0.05, (1000, 3))
    with world.record(tmp_path / "run.replay", every=60):
        for _ in range(60):
            world.arrays.position[mobs.slots] += velocities
            world.step(1 / 60)
    assert (tmp_path / "run.replay").stat().st_size < 2 * 60 * velocities.size
    assert Replay.load(tmp_path / "run.replay").play(world.catalog).checksum() == world.checksum()


def test_play_with_rename_and_drop_maps_assets(world, tmp_path):
    path = tmp_path / "run.replay"
    with world.record(path):
        world.spawn("Pet").apply("Burn")
        world.spawn("Mob", attributes={"Health": 50}).apply("Burn")
        world.step(1)
    rules = RULES.replace("Burn", "Scorch").replace("Health", "Life").replace("Mob", "Orc")
    (tmp_path / "rules.yaml").write_text(rules)
    catalog = prowess.load(tmp_path / "rules.yaml")
    with pytest.raises(SaveError, match="rename="):
        Replay.load(path).play(catalog)
    rename = {"Burn": "Scorch", "Health": "Life", "Mob": "Orc"}
    assert Replay.load(path).play(catalog, rename=rename).actors["Life"].tolist() == [99, 49]
    played = Replay.load(path).play(catalog, check=False, rename=rename, drop=["Pet"])
    assert played.actors["Life"].tolist() == [49]

    command = ["replay", str(path), *(f"--rename={old}={new}" for old, new in rename.items())]
    assert "matched" in CliRunner().invoke(cli, command).output
    assert "1 actors" in CliRunner().invoke(cli, [*command, "--drop=Pet", "--no-check"]).output
    assert "OLD=NEW" in CliRunner().invoke(cli, ["replay", str(path), "--rename=Burn"]).output


@contextmanager
def limit_file_size(max_bytes):
    """Make writes past `max_bytes` fail after a partial write, as on a full disk."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def run_steps(world, step_count):
    for _ in range(step_count):
        world.spawn("Mob").apply("Burn")
        world.step(1)


def test_recording_on_full_disk_warns_once_and_loses_nothing(world, tmp_path):
    path = tmp_path / "run.replay"
    recording = world.record(path)
    run_steps(world, 2)
    with limit_file_size(path.stat().st_size + 50):
        with pytest.warns(RuntimeWarning, match="cannot be written") as warnings:
            run_steps(world, 5)
        assert len(warnings) == 1 and Replay.load(path).steps == 2
        assert Replay(recording.to_bytes()).steps == 7
        with pytest.raises(OSError, match="too large"):
            recording.stop()
    recording.stop()
    replay = Replay.load(path)
    assert replay.is_complete and replay.play(world.catalog).checksum() == world.checksum()


def test_recording_on_full_disk_past_memory_limit_keeps_its_start(world, tmp_path, monkeypatch):
    monkeypatch.setattr(event_writer, "MAX_QUEUED_BYTES", 1)
    path = tmp_path / "run.replay"
    recording = world.record(path)
    run_steps(world, 2)
    with limit_file_size(path.stat().st_size + 50), pytest.warns(RuntimeWarning):
        run_steps(world, 3)
    run_steps(world, 2)
    with pytest.raises(OSError, match="playable but incomplete"):
        recording.stop()
    replay = Replay.load(path)
    assert not replay.is_complete and replay.play(world.catalog).frame == replay.steps == 3


def test_step_past_time_limit_raises_and_is_not_recorded(world):
    with world.record() as recording:
        world.step(1e9)
        for dt in (1e9, 2e9):
            with pytest.raises(prowess.world.LimitError, match="time ends"):
                world.step(dt)
        world.step(1)
    assert (world.frame, world.time) == (2, 1e9 + 1)
    assert Replay(recording.to_bytes()).play(world.catalog).checksum() == world.checksum()

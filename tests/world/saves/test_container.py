"""Save files: contents, rejection of invalid files, atomic writes and handles."""

import os
import signal
import struct
import subprocess
import sys

import pytest

import prowess
from prowess import GoneError, SaveError, World
from prowess.sim import Fights
from tests.support.paths import REPOSITORY_ROOT

ARENA_DIRECTORY = REPOSITORY_ROOT / "examples" / "arena"


def test_load_restores_state_and_settings(tmp_path, game, catalog):
    world, hero, _ = game
    world.time_scale, world.root_motion = 0.5, True
    world.save(tmp_path / "slot.prowess")
    loaded = World.load(tmp_path / "slot.prowess", catalog)
    assert loaded.checksum() == world.checksum()
    assert (loaded.time_scale, loaded.root_motion, loaded.dt, loaded.seed) == (0.5, True, 1, 5)
    assert loaded.actor(hero.id).tags == {"Blessed.Twice": 1, "Busy": 1, "Fast": 1, "Safe": 1}
    assert os.listdir(tmp_path) == ["slot.prowess"]


def test_restore_bytes_accepts_empty_project():
    world = World(prowess.load({}))
    world.restore_bytes(world.to_bytes())
    world.spawn()
    world.restore_bytes(world.to_bytes())
    assert len(world) == 1


def test_restore_bytes_never_rebinds_handle_to_another_actor(catalog):
    world = World(catalog)
    old, start = world.spawn("Rat"), world.to_bytes()
    first, with_first = world.spawn("Rat", (1, 1)), world.to_bytes()
    world.restore_bytes(start)
    second = world.spawn("Rat", (2, 2))
    assert first.id == second.id and old.alive and not first.alive
    world.restore_bytes(with_first)
    assert old.alive and first.position == (1, 0, 1)
    with pytest.raises(GoneError):
        second.apply("Haste")


def overwrite_bytes(data, offset, value):
    return data[:offset] + value + data[offset + len(value) :]


@pytest.mark.parametrize(
    ("corrupt_bytes", "reason"),
    [
        (lambda data: b"", "it is empty"),
        (lambda data: data[:5], "truncated"),
        (lambda data: data[:-9], r"truncated: it has [\d,]+ of its"),
        (lambda data: data + b"\n", "corrupt"),
        (lambda data: b"effects: {}\n" * 9, "not a Prowess save"),
        (lambda data: overwrite_bytes(data, 8, struct.pack("<I", 3)), "version 3, which is newer"),
        (
            lambda data: overwrite_bytes(data, len(data) // 2, b"\xfe\xfe"),
            "checksum does not match",
        ),
    ],
)
def test_load_of_corrupt_file_raises_with_reason(tmp_path, game, corrupt_bytes, reason):
    world, data = game[0], game[0].to_bytes()
    (tmp_path / "bad.prowess").write_bytes(corrupt_bytes(data))
    with pytest.raises(SaveError, match=f"bad.prowess cannot be loaded: .*{reason}"):
        World.load(tmp_path / "bad.prowess", world.catalog)
    with pytest.raises(SaveError, match=reason):
        world.restore_bytes(corrupt_bytes(data))
    assert world.to_bytes() == data


def test_save_and_load_reject_oversized_files_and_invalid_paths(tmp_path, game, catalog):
    game[0].save(tmp_path / "big")
    os.truncate(tmp_path / "big", 5 << 30)
    with pytest.raises(SaveError, match="too large: 5,368,709,120 bytes"):
        World.load(tmp_path / "big", catalog)
    with pytest.raises(SaveError, match="2 actors, and max_actors is 1"):
        World(catalog, max_actors=1).restore_bytes(game[0].to_bytes())
    with pytest.raises(SaveError, match="not a regular file"):
        World.load(tmp_path, catalog)
    with pytest.raises(SaveError, match="not a regular file"):
        game[0].save(tmp_path)
    with pytest.raises(FileNotFoundError, match=r"nowhere.slot"):
        game[0].save(tmp_path / "nowhere" / "slot")


def test_restore_bytes_rejects_non_integer_max_bytes(game):
    with pytest.raises(TypeError, match="max_bytes must be an integer"):
        game[0].restore_bytes(game[0].to_bytes(), max_bytes=None)


def test_to_bytes_rejects_fight_world():
    fights = Fights(prowess.load(ARENA_DIRECTORY), "Skirmish", range(2))
    with pytest.raises(ValueError, match="fights cannot be saved"):
        fights.world.to_bytes()


def test_to_bytes_during_step_raises(game):
    world = game[0]
    world.add_request_system(World.to_bytes)
    with pytest.raises(RuntimeError, match="between steps"):
        world.step(1)


SAVE_SCRIPT = """
import resource, signal, sys, prowess
world = prowess.World(prowess.load({"attribute_sets": {"Stats": {"Health": 1}}}))
world.spawn_many(None, 5000)
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
world.save(sys.argv[1])
"""


@pytest.mark.skipif(not hasattr(signal, "SIGXFSZ"), reason="needs a limit on file size")
@pytest.mark.parametrize("killed", [True, False], ids=["killed", "disk full"])
def test_interrupted_save_preserves_previous_file(tmp_path, game, killed):
    world, path = game[0], tmp_path / "slot.prowess"
    world.save(path)
    command = [sys.executable, "-c", SAVE_SCRIPT, path, "SIG_DFL" if killed else "SIG_IGN"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    temporary_file_sizes = [file.stat().st_size for file in tmp_path.iterdir() if file != path]
    if killed:
        assert (process.returncode, temporary_file_sizes) == (-signal.SIGXFSZ, [100_000])
    else:
        assert "File too large" in process.stderr and temporary_file_sizes == []
    assert World.load(path, world.catalog).checksum() == world.checksum()

"""Saves and replays of format version 1 still load."""

import json

import numpy as np
import pytest

import prowess
from tools import generate_golden_checksums as goldens

VERSION_1_DIRECTORY = goldens.TESTS_DIRECTORY / "fixtures" / "version1"


@pytest.fixture(scope="module")
def version_1():
    return prowess.load(VERSION_1_DIRECTORY / "project.yaml"), json.loads(
        (VERSION_1_DIRECTORY / "facts.json").read_text()
    )


def test_version_1_save_loads(version_1):
    catalog, expected = version_1
    world, scores = (
        prowess.World.load(VERSION_1_DIRECTORY / "game.prowess", catalog),
        np.zeros(3, np.int64),
    )
    world.track("scores", scores)
    assert (world.frame, scores.tolist()) == (expected["frame"], [3, 1, 4])
    assert goldens.describe_actors(world) == expected["actors"]
    assert world.checksum(version=1) == expected["saved"]
    world.step(0.5)
    world.validate()


def test_version_1_replay_plays(version_1):
    catalog, _ = version_1
    replay = prowess.Replay.load(VERSION_1_DIRECTORY / "game.replay")
    assert replay.project.samefile(VERSION_1_DIRECTORY / "project.yaml")
    # From frame 3, a queued delivery no longer stores its constant parameters.
    with pytest.raises(prowess.DesyncError, match="recorded under rules version 1,") as error:
        replay.play(catalog)
    assert error.value.frame == 3
    replay.play(catalog, check=False).validate()


def test_replay_of_older_rules_version_reports_version_on_desync():
    catalog = prowess.load(VERSION_1_DIRECTORY / "boss.yaml")
    with pytest.raises(prowess.DesyncError, match="recorded under rules version 1,"):
        prowess.Replay.load(VERSION_1_DIRECTORY / "boss.replay").play(catalog)


def test_replay_of_older_rules_version_plays_under_current_rules(tmp_path):
    catalog = prowess.load(VERSION_1_DIRECTORY / "boss.yaml")
    world = prowess.Replay.load(VERSION_1_DIRECTORY / "boss.replay").play(catalog, check=False)
    boss = world.actors[0]
    assert boss["Speed"] == pytest.approx(0.37173361197004995, rel=1e-12)
    assert (boss["Rage"], boss.has("Fading")) == (3, True)

    world.save(tmp_path / "boss.prowess")
    loaded_world = prowess.World.load(tmp_path / "boss.prowess", catalog)
    world.step(0.25)
    loaded_world.step(0.25)
    assert loaded_world.checksum() == world.checksum()


def test_replay_of_current_rules_version_updates_time_dependent_values():
    catalog = prowess.load(VERSION_1_DIRECTORY / "boss.yaml")
    world = prowess.World(catalog)
    with world.record() as recording:
        world.spawn().now.apply("Anger")
        world.step(1.5)
    boss = prowess.Replay(recording.to_bytes()).play(catalog).actors[0]
    assert (boss["Rage"], boss.has("Fading")) == (3, True)

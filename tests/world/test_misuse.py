"""Calls that could give a wrong answer give the right one, or raise."""

import copy

import numpy as np
import pytest

import prowess
from tests.support.sample_project import create_duel


def test_query_without_match_as_source_raises_and_changes_nothing():
    world, hero, _ = create_duel()
    actors, checksum = world.actors, world.checksum()
    no_match = world.nearest_each(actors, radius=0.1)
    for requester, source in ((actors, no_match), (actors.now, no_match[0]), (hero, no_match[0])):
        with pytest.raises(prowess.GoneError, match="found no actor"):
            requester.apply("Damage", source)
    assert world.checksum() == checksum
    hero.now.send("Event.Go", no_match[0])
    assert world.results.events[0].instigator is None
    assert not len(world.results.about(no_match[0]).events)


def test_restore_restores_time_scale_and_root_motion():
    world, _, _ = create_duel()
    world.time_scale = 0.5
    snapshot = world.snapshot()
    world.time_scale, world.root_motion = 2, True
    world.restore(snapshot)
    world.step(1)
    assert (world.time, world.root_motion) == (0.5, False)


def test_masked_arrays_are_rejected():
    actors, masked = create_duel()[0].actors, np.ma.array([1, 1], mask=[0, 1])
    with pytest.raises(ValueError, match="masked"):
        actors.set_base("Health", masked)
    with pytest.raises(ValueError, match="masked"):
        actors.enabled = masked
    with pytest.raises(ValueError, match="masked"):
        actors[masked]


def test_position_assignment_from_overlapping_view_reads_old_values():
    world, _, grunt = create_duel()
    world.actors.position = world.arrays.position[1:, ::-1]
    assert grunt.position == (2, 0, 0)


def test_copy_of_world_and_results_about_foreign_actor_raise():
    world, _, _ = create_duel()
    with pytest.raises(TypeError, match="snapshot"):
        copy.copy(world)
    with pytest.raises(ValueError, match="another world"):
        world.results.about(create_duel()[1])


def test_assigned_limits_apply_and_are_saved(tmp_path):
    world, _, _ = create_duel()
    world.max_actors, world.max_memory = 2, 5 << 30
    with pytest.raises(prowess.LimitError):
        world.spawn()
    world.save(tmp_path / "save")
    loaded = prowess.World.load(tmp_path / "save", world.catalog)
    assert (loaded.max_actors, loaded.max_memory) == (2, 5 << 30)


def test_curve_with_equal_levels_reports_duplicate_key():
    modifier = {"attribute": "Health", "add": {"curve": {"1": 10, "1.0": 99}}}
    project = {"attribute_sets": {"S": {"Health": 0}}, "effects": {"E": {"modifiers": [modifier]}}}
    assert [problem.code for problem in prowess.check(project)[1].problems] == ["duplicate-key"]


def test_row_assignment_to_unknown_field_raises():
    with pytest.raises(AttributeError):
        create_duel()[0]._engine.config.unknown_field = 1

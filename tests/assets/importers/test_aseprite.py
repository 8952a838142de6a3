"""Tests of the Aseprite importer."""

import json

import pytest

from prowess.assets.importers import read_aseprite_clip
from tests.support.importer_samples import CURVES_JSON, expect_import_problem, make_sheet_json


def test_read_aseprite_clip_unknown_tag_lists_available_tags(write_file):
    path = write_file("a.json", make_sheet_json())
    assert "'walk on'" in expect_import_problem(read_aseprite_clip, path, "jump").remedy


@pytest.mark.parametrize("layout", ["array", "hash"])
@pytest.mark.parametrize(
    ("tag", "order", "length"),
    [
        ({"direction": "forward"}, [1, 2, 3], 0.6),
        ({"direction": "reverse"}, [3, 2, 1], 0.6),
        ({"direction": "pingpong"}, [1, 2, 3, 2], 0.8),
        ({"direction": "pingpong_reverse"}, [3, 2, 1, 2], 0.8),
        ({"direction": "pingpong", "to": 1}, [1], 0.1),
        ({"direction": "pingpong", "repeat": "2"}, [1, 2, 3, 2, 1], 0.9),
        ({"repeat": "2"}, [1, 2, 3, 1, 2, 3], 1.2),
    ],
)
def test_read_aseprite_clip_orders_frames_by_direction(write_file, layout, tag, order, length):
    clip = read_aseprite_clip(write_file("a.json", make_sheet_json(layout, **tag)), "walk on")
    assert ([index for _, index in clip.frames], clip.length) == (order, length)


def test_read_aseprite_clip_without_tag_returns_all_frames(write_file):
    clip = read_aseprite_clip(write_file("hero.json", make_sheet_json()))
    assert (clip.name, clip.length) == ("hero", 0.65)
    assert clip.frames == [(0, 0), (0.05, 1), (0.15, 2), (0.35, 3)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (make_sheet_json(to=4), "valid range is 0 to 3"),
        (make_sheet_json(direction="sideways"), "direction"),
        (make_sheet_json(repeat="99999999"), "frames after repeats"),
        (make_sheet_json("hash").replace("run 10", "run 9"), "duplicate key"),
        (make_sheet_json()[:40], "truncated"),
        (CURVES_JSON, "not an Aseprite export"),
        ("[" * 100_000, "nested too deeply"),
        ("version https://git-lfs", "Git LFS"),
        ("", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_read_aseprite_clip_invalid_sheet_raises(write_file, content, cause):
    assert (
        cause
        in expect_import_problem(read_aseprite_clip, write_file("a.json", content), "walk on").cause
    )


def test_read_aseprite_clip_with_sorted_hash_keys_raises(write_file):
    path = write_file("a.json", json.dumps(json.loads(make_sheet_json("hash")), sort_keys=True))
    assert "'run 9' after number 12" in expect_import_problem(read_aseprite_clip, path).cause


def test_read_aseprite_clip_with_whole_numbers_as_decimals_reads_them(write_file):
    path = write_file("a.json", make_sheet_json(**{"from": 1.0, "to": 2.0}))
    assert read_aseprite_clip(path, "walk on").frames == [(0, 1), (0.1, 2)]


def test_read_aseprite_clip_with_tag_on_only_second_sprite_uses_its_frames(write_file):
    frames = {"Bird 0.ase": {"duration": 50}, "Hero 0.ase": {"duration": 100}}
    sheet = {"frames": frames, "meta": {"frameTags": [{"name": "Hero_Run", "from": 0, "to": 0}]}}
    clip = read_aseprite_clip(write_file("a.json", json.dumps(sheet)), "Hero_Run")
    assert clip.frames == [(0, 1)]

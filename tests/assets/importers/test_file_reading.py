"""Tests of missing and corrupt files, for all text importers."""

import os
import random

import pytest

from prowess.assets.importers import ImportProblem, read_aseprite_clip, read_curve, read_tags
from tests.support.importer_samples import (
    CURVES,
    CURVES_JSON,
    TAGS,
    expect_import_problem,
    make_sheet_json,
)


def test_importer_missing_or_non_regular_file_raises(tmp_path):
    assert "is missing" in expect_import_problem(read_tags, tmp_path / "none.ini").cause
    assert "not a regular file" in expect_import_problem(read_tags, tmp_path).cause
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe.ini")
        assert "not a regular file" in expect_import_problem(read_tags, tmp_path / "pipe.ini").cause


@pytest.mark.parametrize(
    ("name", "content", "read_file"),
    [
        ("a.csv", CURVES, lambda path: read_curve(path, "Health")),
        ("a.json", CURVES_JSON, lambda path: read_curve(path, "Health")),
        ("a.ini", TAGS, read_tags),
        (
            "b.json",
            make_sheet_json(direction="pingpong"),
            lambda path: read_aseprite_clip(path, "walk on"),
        ),
    ],
    ids=["csv", "json", "ini", "aseprite"],
)
def test_importer_corrupt_file_returns_result_or_raises_import_problem(
    write_file, name, content, read_file
):
    rng = random.Random(1)
    fragments = [
        b"",
        b'"',
        b",",
        b";",
        b"\n",
        b"\0",
        b"\xff",
        b"-",
        b"[]",
        b"{}",
        b"null",
        b"9e999",
    ]
    rejected_count = 0
    for _ in range(400):
        data = bytearray(content.encode())
        for _ in range(rng.randint(1, 3)):
            offset = rng.randrange(len(data) + 1)
            data[offset : offset + rng.choice([0, 1, 3, 999])] = rng.choice(fragments)
        try:
            assert read_file(write_file(name, bytes(data)))
        except ImportProblem as problem:
            assert name in str(problem)
            assert problem.remedy
            rejected_count += 1
    assert 0 < rejected_count < 400


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("hero.aseprite", b"\x10\x02\0\0\xe0\xa5", "an Aseprite source file"),
        ("hero.fbx", b"Kaydara FBX Binary  \0", "an FBX file"),
        ("hero.xml", b'<?xml version="1.0"?><!-- Created with TexturePacker -->', "TexturePacker"),
        ("hero.atlas", b"hero.png\nsize: 64, 64", "Spine"),
    ],
)
def test_importer_with_other_tools_file_names_it(write_file, name, content, expected):
    assert expected in expect_import_problem(read_aseprite_clip, write_file(name, content)).cause

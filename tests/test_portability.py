"""Tests of behaviour that must not differ between platforms."""

import math
import os
import re
import sys

import numpy as np
import pytest

import prowess
from prowess.atomic_write import open_atomically
from prowess.cli.terminal import format_command
from tests.support.paths import REPOSITORY_ROOT


def test_trigonometry_arrays_equal_scalars_and_are_accurate():
    xs, ys = np.random.default_rng(1).uniform(-50, 50, (2, 1000))
    for name, arrays in (("sin", [xs]), ("cos", [xs]), ("atan2", [ys, xs])):
        function, lists = getattr(prowess, name), [array.tolist() for array in arrays]
        assert function(*arrays).tolist() == list(map(function, *lists, strict=True))
        expected = list(map(getattr(math, name), *lists, strict=True))
        assert np.abs(function(*arrays) - expected).max() < 2e-15


def test_bake_and_run_sources_use_no_platform_dependent_math():
    pattern = (
        r"\b(np|math)\.(a?(rc)?(sin|cos|tan)2?|exp|log\d*|pow(er)?|interp|dot|linalg\.\w+)\([^`]*$"
    )
    source = REPOSITORY_ROOT / "src" / "prowess"
    files = [file for name in ("assets", "bake", "cli") for file in (source / name).rglob("*.py")]
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    assert not [line for line in lines if re.search(pattern, line)]


@pytest.mark.parametrize("character", ["\u2028", "\x85"])
def test_load_yaml_1_1_line_break_is_ordinary_text(tmp_path, character):
    (tmp_path / "game.yaml").write_text(f"# a{character}b\nvalues: [a{character}b]", "utf-8")
    assert f"a{character}b" in prowess.load(tmp_path).values


def test_open_atomically_locked_target_keeps_new_data(tmp_path, monkeypatch):
    def refuse_replacement(source, target):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "replace", refuse_replacement)
    with pytest.raises(PermissionError) as error, open_atomically(tmp_path / "a.csv") as file:
        file.write(b"new")
    (kept_path,) = tmp_path.iterdir()
    assert kept_path.read_bytes() == b"new" and kept_path.name in str(error.value)


def test_format_command_on_windows_uses_double_quotes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert format_command(["run", "C:\\game", "my game"]) == 'run C:\\game "my game"'

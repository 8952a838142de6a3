"""The kernel's trigonometry and time conversion."""

import math

import numpy as np
import pytest

import prowess
from prowess.kernel.layout.enums import FLICKS_PER_SECOND
from prowess.kernel.layout.limits import MAX_SECONDS
from prowess.kernel.layout.time_units import convert_to_flicks


@pytest.mark.parametrize(("max_yaw", "tolerance"), [(7, 1e-14), (1e5, 1e-14), (1e9, 1e-6)])
def test_projectile_heading_matches_sine_and_cosine_of_yaw(max_yaw, tolerance):
    ability = {"delivery": {"shape": "projectile", "speed": 1, "range": 1, "effects": ["E"]}}
    world = prowess.World(prowess.load({"abilities": {"Shot": ability}, "effects": {"E": {}}}))
    yaws = np.random.default_rng(0).uniform(-max_yaw, max_yaw, 3000)
    yaws[:17] = np.arange(-8, 9) * math.pi / 4
    world.spawn_many(None, len(yaws), abilities=["Shot"], yaw=yaws).activate("Shot")
    world.step(0)
    expected = np.column_stack([np.sin(yaws), np.cos(yaws)])
    assert np.abs(world.projectiles.heading - expected).max() < tolerance


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(1 / 1024, 689_063), (3 / 1024, 2_067_188), (-1 / 1024, -689_062), (-3 / 2048, -1_033_594)],
)
def test_convert_to_flicks_rounds_halves_up(seconds, expected):
    # 1 / 1024 seconds is exactly 689,062.5 flicks.
    assert convert_to_flicks(seconds) == expected


@pytest.mark.parametrize("sign", [1, -1])
def test_convert_to_flicks_clamps_to_max_seconds(sign):
    assert convert_to_flicks(sign * math.inf) == sign * MAX_SECONDS * FLICKS_PER_SECOND

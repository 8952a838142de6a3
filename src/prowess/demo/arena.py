"""The arena's geometry. It uses only arithmetic, which is bit-identical on every machine."""

from math import pi

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

ARENA_RADIUS = 80.0
WALL_SEGMENTS_PER_QUADRANT = 32


def build_wall(radius: float) -> Floats:
    """Return the segments of a ring, from a rational parametrisation of the circle."""
    t = np.arange(WALL_SEGMENTS_PER_QUADRANT) / WALL_SEGMENTS_PER_QUADRANT
    x, z = radius * (1 - t * t) / (1 + t * t), radius * 2 * t / (1 + t * t)
    points = np.column_stack([np.concatenate([x, -z, -x, z]), np.concatenate([z, x, -z, -x])])
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1)


def compute_yaw(x: float, z: float) -> float:
    """Approximate atan2(x, z) within 0.25 degrees. The library's differs between machines."""
    ratio = min(abs(x), abs(z)) / max(abs(x), abs(z), 1e-12)
    angle = ratio * (pi / 4 + 0.273 * (1 - ratio))
    angle = pi / 2 - angle if abs(x) > abs(z) else angle
    angle = pi - angle if z < 0 else angle
    return -angle if x < 0 else angle

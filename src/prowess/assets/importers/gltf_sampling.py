"""glTF keyframe interpolation, and extraction of yaw from orientations."""

from dataclasses import dataclass

import numpy as np

from prowess.assets.importers.gltf_file import FloatArray, check_format
from prowess.assets.importers.portable_math import (
    compute_dot_products,
    interpolate_linearly,
    multiply_matrices,
)
from prowess.trigonometry import atan2, sin

TIME_EPSILON = 1e-6
"""Tolerance for float32 key times, which can fall just beside a sample time."""
_MOTION_EPSILON = 1e-5


@dataclass(frozen=True)
class Track:
    """The keys of one node's translation, rotation or scale."""

    times: FloatArray
    values: FloatArray
    """For cubic keys, three rows each: in-tangent, value and out-tangent."""
    interpolation: str

    @property
    def is_animated(self) -> bool:
        midpoints = (self.times[:-1] + self.times[1:]) / 2
        values = self.sample_values(np.concatenate([self.times, midpoints]))
        if values.shape[1] == 4:
            values = compute_rotation_matrices(values)  # because q and -q are the same rotation
        return bool(np.ptp(values, axis=0).max() > _MOTION_EPSILON)

    def sample_values(self, sample_times: FloatArray) -> FloatArray:
        """Return the values at `sample_times`, clamped to the first and last keys."""
        last = len(self.times) - 1
        before = np.clip(np.searchsorted(self.times, sample_times + TIME_EPSILON) - 1, 0, last)
        if self.interpolation == "STEP":
            return self.values[before]
        after = np.minimum(before + 1, last)
        span = (self.times[after] - self.times[before])[:, None]
        fraction = np.clip(
            (sample_times - self.times[before])[:, None] / np.where(span > 0, span, np.inf), 0, 1
        )
        if self.interpolation == "CUBICSPLINE":
            in_tangents, value, out_tangents = (self.values[offset::3] for offset in range(3))
            eased = fraction * fraction * (3 - 2 * fraction)
            tangent_term = (1 - fraction) * out_tangents[before] - fraction * in_tangents[after]
            blend = (1 - eased) * value[before] + eased * value[after]
            return blend + span * fraction * (1 - fraction) * tangent_term
        if self.values.shape[1] == 4:
            return _slerp(
                _normalize_quaternions(self.values[before]),
                _normalize_quaternions(self.values[after]),
                fraction,
            )
        return (1 - fraction) * self.values[before] + fraction * self.values[after]


def _normalize_quaternions(quaternions: FloatArray) -> FloatArray:
    lengths = np.sqrt(compute_dot_products(quaternions, quaternions))[:, None]
    check_format(bool((lengths > 0).all()), "a rotation quaternion has zero length")
    return quaternions / lengths


def _slerp(start: FloatArray, end: FloatArray, fraction: FloatArray) -> FloatArray:
    """Interpolate along the shortest arc at constant speed. The result is not normalized."""
    cosine = compute_dot_products(start, end)[:, None]
    sine = np.sqrt(np.maximum(1 - cosine * cosine, 0))
    angle = np.maximum(atan2(sine, np.abs(cosine)), 1e-9)
    return sin((1 - fraction) * angle) * start + np.copysign(sin(fraction * angle), cosine) * end


def compute_rotation_matrices(quaternions: FloatArray) -> FloatArray:
    x, y, z, w = _normalize_quaternions(quaternions).T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), 2, 0)


def _compute_twist(rotations: FloatArray) -> FloatArray:
    """Return the twist angle of each rotation about +Y, in radians."""
    sine = rotations[:, 0, 2] - rotations[:, 2, 0]
    return atan2(sine, rotations[:, 0, 0] + rotations[:, 2, 2])


def compute_unwrapped_yaw(times: FloatArray, orientations: FloatArray) -> FloatArray:
    """Return each pose's yaw about +Y relative to the first, accumulated over full rotations.

    The twist is singular for an upside-down pose, and sweeps a full circle near one. So this sums
    the small twists between samples, and corrects the drift of that sum at upright poses.
    """
    relative_rotations = multiply_matrices(orientations, orientations[0].T)
    steps = multiply_matrices(orientations[1:], orientations[:-1].transpose(0, 2, 1))
    summed_yaw = np.concatenate([[0.0], np.cumsum(_compute_twist(steps))])
    is_upright = relative_rotations[:, 1, 1] > 0.25
    drift = np.unwrap(_compute_twist(relative_rotations[is_upright]) - summed_yaw[is_upright])
    return summed_yaw + interpolate_linearly(times, times[is_upright], drift)

"""Array operations in a fixed order. NumPy's versions may use BLAS or fused multiply-adds."""

from functools import reduce

import numpy as np
from numpy.typing import ArrayLike, NDArray

FloatArray = NDArray[np.float64]

_POLAR_ITERATION_COUNT = 20


def interpolate_linearly(times: ArrayLike, key_times: ArrayLike, values: FloatArray) -> FloatArray:
    """Return `np.interp(times, key_times, values)`, with each operation rounded separately."""
    samples, keys = np.asarray(times, np.float64), np.asarray(key_times, np.float64)
    before = np.maximum(np.searchsorted(keys, samples, side="right") - 1, 0)
    after = np.minimum(before + 1, len(keys) - 1)
    is_between = (samples > keys[before]) & (after > before)
    slopes = (values[after] - values[before]) / np.where(is_between, keys[after] - keys[before], 1)
    return np.where(is_between, slopes * (samples - keys[before]) + values[before], values[before])


def compute_dot_products(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return the dot products along the last axis."""
    return reduce(np.add, np.moveaxis(left * right, -1, 0))


def multiply_matrices(left: FloatArray, right: FloatArray) -> FloatArray:
    return compute_dot_products(left[..., :, None, :], right.swapaxes(-1, -2)[..., None, :, :])


def _compute_cofactors(matrix: FloatArray) -> FloatArray:
    return np.cross(matrix[[1, 2, 0]], matrix[[2, 0, 1]])


def compute_polar_rotation(matrix: FloatArray) -> FloatArray:
    """Return the orthogonal matrix nearest to the 3 by 3 `matrix`, by Newton's iteration."""
    for _ in range(_POLAR_ITERATION_COUNT):
        cofactors = _compute_cofactors(matrix)
        if not cofactors.any():
            return np.eye(3)  # A matrix of rank 0 or 1 defines no orientation.
        sign = -1.0 if compute_dot_products(matrix[0], cofactors[0]) < 0 else 1.0
        matrix = matrix / np.abs(matrix).max() + sign * cofactors / np.abs(cofactors).max()
    return matrix / np.sqrt(compute_dot_products(matrix[0], matrix[0]))

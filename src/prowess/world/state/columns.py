"""NumPy helpers for converting between kernel rows and columns."""

from typing import Any

import numpy as np

from prowess.world.runtime.buffers import get_dtype
from prowess.world.state.schema import Array, Columns

_BLOCK_ROW_COUNT = 4096  # rows that stay in the cache while each of their fields is copied


def split_into_blocks(count: int) -> list[slice]:
    return [slice(start, start + _BLOCK_ROW_COUNT) for start in range(0, count, _BLOCK_ROW_COUNT)]


def expand_ranges(starts: Array, counts: Array) -> Array:
    """Return the concatenated indices of the ranges given by `starts` and `counts`."""
    ends = counts.cumsum(dtype=np.int64)
    indices: Array = (starts - (ends - counts)).repeat(counts)
    indices += np.arange(len(indices))
    return indices


def view_as_raw_items(memory: Array, itemsize: int) -> Array:
    """View bytes as unstructured items, which NumPy copies many times faster than records."""
    return memory[: len(memory) - len(memory) % itemsize].view(f"V{itemsize}")


def gather_rows(memory: Array, item_type: Any, indices: Array) -> Array:
    """Return a copy of the rows at `indices`, viewing `memory` as an array of `item_type`."""
    dtype = get_dtype(item_type)
    return view_as_raw_items(memory, dtype.itemsize).take(indices).view(dtype)


def select_rows(columns: Columns, selection: Array | slice) -> Columns:
    return {key: column[selection] for key, column in columns.items()}


def pack_owner_keys(columns: Columns, key: str) -> Array:
    """Return one integer for each (owner, `key`) pair."""
    return columns["owner"].astype(np.int64) << 32 | columns[key]

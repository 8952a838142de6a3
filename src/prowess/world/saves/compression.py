"""Zstandard compression of a container's columns.

`compression.zstd` is optional in CPython builds from source, so it is imported on first use.
"""

from collections.abc import Iterable

import numpy as np

from prowess.world.state.schema import Array

COMPRESSION_LEVEL = 1


def compress_columns(columns: Iterable[Array]) -> bytes:
    """Return one frame in which each column is split into byte planes, which compress better."""
    from compression import zstd

    planes = (column.view(np.uint8).reshape(-1, column.itemsize).T for column in columns)
    return zstd.compress(b"".join(plane.tobytes() for plane in planes), COMPRESSION_LEVEL)


def decompress_frame(frame: memoryview, byte_count: int) -> bytes | None:
    """Return the contents of `frame`, or None unless they are exactly `byte_count` bytes."""
    from compression import zstd

    decompressor = zstd.ZstdDecompressor()
    try:
        data = decompressor.decompress(frame, byte_count + 1)
    except zstd.ZstdError:
        return None
    is_valid = decompressor.eof and not decompressor.unused_data and len(data) == byte_count
    return data if is_valid else None


def join_byte_planes(planes: memoryview, dtype: np.dtype) -> Array:
    column = np.empty(len(planes) // dtype.itemsize, dtype)
    column_bytes = column.view(np.uint8).reshape(-1, dtype.itemsize)
    for index, plane in enumerate(np.frombuffer(planes, np.uint8).reshape(dtype.itemsize, -1)):
        column_bytes[:, index] = plane
    return column

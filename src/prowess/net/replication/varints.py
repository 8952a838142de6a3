"""Zigzag varints for whole arrays."""

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Integers
from prowess.net.messages import ProtocolError

MAX_VARINT_BYTES = 8


def encode_varints(values: Integers) -> tuple[bytes, Integers]:
    """Return the bytes, and the offset of each value followed by the total size."""
    codes = values << 1 ^ values >> 63
    sizes = np.ones(len(codes), np.int64)
    longer: list[NDArray[np.intp]] = [np.flatnonzero(codes > 0x7F)]
    while len(indices := longer[-1]):
        sizes[indices] += 1
        longer.append(indices[codes[indices] >> 7 * len(longer) > 0x7F])
    offsets = np.zeros(len(codes) + 1, np.int64)
    np.cumsum(sizes, out=offsets[1:])
    data = np.empty(offsets[-1], np.uint8)
    data[offsets[:-1]] = codes | 0x80
    for byte_index, indices in enumerate(longer[:-1], 1):
        data[offsets[indices] + byte_index] = codes[indices] >> 7 * byte_index | 0x80
    data[offsets[1:] - 1] &= 0x7F
    return data.tobytes(), offsets


def decode_varints(data: bytes) -> Integers:
    raw = np.frombuffer(data, np.uint8)
    if len(raw) == 0:
        return np.empty(0, np.int64)
    if raw[-1] & 0x80:
        raise ProtocolError("the last integer of an array is truncated")
    ends = np.flatnonzero(raw < 0x80) + 1
    starts = np.concatenate(((0,), ends[:-1]))
    shifts = np.arange(len(raw)) - starts.repeat(ends - starts)
    if shifts.max() >= MAX_VARINT_BYTES:
        raise ProtocolError(f"an integer of an array is longer than {MAX_VARINT_BYTES} bytes")
    codes = np.add.reduceat((raw & 0x7F).astype(np.int64) << 7 * shifts, starts)
    return codes >> 1 ^ -(codes & 1)

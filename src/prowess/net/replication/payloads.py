"""The payloads of `OwnState` and `ObstacleChanges` messages."""

import struct
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Integers
from prowess.net.codec import decompress_bytes
from prowess.net.messages import ProtocolError

MAX_OWN_STATE_BYTES = 1 << 24
MAX_OBSTACLE_BYTES = 1 << 28
_OWN_HEADER = struct.Struct("<qqqd??6x")
_OBSTACLE_DTYPE = np.dtype(
    [
        ("id", "<i8"),
        *((key, "<f8") for key in ("start_x", "start_z", "end_x", "end_z", "radius")),
        ("blocks", "i1"),
        ("zone", "<i4"),
    ]
)


class OwnHeader(NamedTuple):
    actor_number: int
    now: int
    frame: int
    time_scale: float
    root_motion: bool
    has_shared_clock: bool


def pack_own_header(header: OwnHeader) -> bytes:
    return _OWN_HEADER.pack(*header)


def split_own_state(data: bytes) -> tuple[OwnHeader, bytes]:
    if len(data) < _OWN_HEADER.size:
        raise ProtocolError(f"OwnState has {len(data)} bytes, expected {_OWN_HEADER.size} or more")
    return OwnHeader(*_OWN_HEADER.unpack_from(data)), data[_OWN_HEADER.size :]


def _xor_prefix(data: bytes, baseline: bytes) -> bytes:
    baseline = baseline[: len(data)]
    value = int.from_bytes(data, "little") ^ int.from_bytes(baseline, "little")
    return value.to_bytes(len(data), "little")


def encode_delta(data: bytes, baseline: bytes) -> bytes:
    """Compress the bits in which `data` differs from `baseline`."""
    # Clearing the tables of the default memory level takes longer than compressing a small state.
    compressor = zlib.compressobj(1, wbits=9, memLevel=4)
    return compressor.compress(_xor_prefix(data, baseline)) + compressor.flush()


def decode_delta(delta: bytes, baseline: bytes) -> bytes:
    return _xor_prefix(decompress_bytes(delta, MAX_OWN_STATE_BYTES), baseline)


def encode_obstacles(removed_ids: Integers, columns: dict[str, Any], mask: Any) -> bytes:
    rows = np.empty(np.count_nonzero(mask), _OBSTACLE_DTYPE)
    for key, column in columns.items():
        rows[key] = column[mask]
    ids = np.append(len(removed_ids), removed_ids).astype("<i8")
    return zlib.compress(ids.tobytes() + rows.tobytes(), 1)


def decode_obstacles(payload: bytes) -> tuple[Integers, dict[str, NDArray[Any]]]:
    """Return the removed ids and the added columns. Invalid data raises `ValueError`."""
    data = decompress_bytes(payload, MAX_OBSTACLE_BYTES)
    end = min(8 + 8 * int.from_bytes(data[:8], "little"), len(data))
    rows = np.frombuffer(data[end:], _OBSTACLE_DTYPE)
    return np.frombuffer(data[8:end], "<i8"), {key: rows[key] for key in rows.dtype.names or ()}

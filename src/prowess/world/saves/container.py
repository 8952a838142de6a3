"""The container of saves and replays: a version, a JSON header, named columns and a checksum."""

import json
import os
import stat
import struct
import sys
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from prowess.arguments import check_integer
from prowess.atomic_write import open_atomically
from prowess.world.errors import SaveError
from prowess.world.saves.compression import compress_columns, decompress_frame, join_byte_planes
from prowess.world.state.schema import Array, Columns

FORMAT_VERSION = 2
MAX_BYTES = 4 << 30
MAX_HEADER_BYTES = 16 << 20
MAGIC = {"save": b"PROWSAVE", "replay": b"PROWPLAY", "catalog": b"PROWBAKE"}

_PREFIX = struct.Struct("<8sIIQ")  # magic, version, header bytes, total bytes
_CHECKSUM = struct.Struct("<I")
_COLUMN_DTYPES = {code: np.dtype(f"<{code}") for code in ("u1", "i1", "i2", "i4", "i8", "f8")}

BytesLike = bytes | bytearray | memoryview
FilePath = str | os.PathLike[str]


def _narrow_column(column: Array) -> Array:
    if column.dtype.kind == "i" and column.itemsize > 1 and len(column):
        magnitude = max(-1 - int(column.min()), int(column.max()))
        itemsize = next(itemsize for itemsize in (1, 2, 4, 8) if magnitude < 1 << 8 * itemsize - 1)
        return column.astype(f"<i{itemsize}", copy=False)
    return column.view(np.uint8) if column.dtype == bool else column


def encode_container(
    kind: str, header: dict[str, Any], columns: Columns, compress: bool = False
) -> list[BytesLike]:
    """Return the file as byte chunks. `kind` is a key of MAGIC."""
    stored = {
        name: np.ascontiguousarray(_narrow_column(column)) for name, column in columns.items()
    }
    descriptors = [[name, column.dtype.str[1:], len(column)] for name, column in stored.items()]
    if compress:
        header = header | {"compression": "zstd"}
    header_json = json.dumps(header | {"columns": descriptors}, separators=(",", ":")).encode()
    chunks: list[BytesLike] = [header_json + b" " * (-len(header_json) % 8)]
    if compress:
        chunks.append(compress_columns(stored.values()))
    else:
        for column in stored.values():
            chunks += [column.view(np.uint8).data, bytes(-column.nbytes % 8)]
    total_bytes = _PREFIX.size + sum(map(len, chunks)) + _CHECKSUM.size
    chunks.insert(0, _PREFIX.pack(MAGIC[kind], FORMAT_VERSION, len(chunks[0]), total_bytes))
    crc = 0
    for chunk in chunks:
        crc = zlib.crc32(chunk, crc)
    return [*chunks, _CHECKSUM.pack(crc)]


def _check_prefix(kind: str, prefix: BytesLike, length: int, max_bytes: int) -> tuple[int, int]:
    """Validate the `prefix` of a file of `length` bytes. Return its header and total lengths."""
    magic = bytes(prefix[: len(MAGIC[kind])])
    if magic != MAGIC[kind][: len(magic)]:
        actual_kind = next(
            (name for name, known_magic in MAGIC.items() if known_magic == magic), None
        )
        raise SaveError(
            f"it is a {actual_kind}, not a {kind}" if actual_kind else f"it is not a Prowess {kind}"
        )
    if length < _PREFIX.size + _CHECKSUM.size:
        raise SaveError(f"it is truncated: it has only {length} bytes" if length else "it is empty")
    _, version, header_bytes, total_bytes = _PREFIX.unpack(prefix[: _PREFIX.size])
    if version > FORMAT_VERSION:
        raise SaveError(
            f"it has format version {version}, which is newer than this release's "
            f"{FORMAT_VERSION}. Upgrade Prowess"
        )
    if length > check_integer(max_bytes, "max_bytes", 0, sys.maxsize):
        raise SaveError(f"it is too large: {length:,} bytes, where max_bytes is {max_bytes:,}")
    if length < total_bytes:
        raise SaveError(f"it is truncated: it has {length:,} of its {total_bytes:,} bytes")
    # From version 2, a replay is a sequence of containers.
    if length > total_bytes and (kind != "replay" or version < 2):
        raise SaveError(f"it is corrupt: it has {length:,} bytes, but should have {total_bytes:,}")
    if (
        version < 1
        or header_bytes % 8
        or header_bytes > min(MAX_HEADER_BYTES, total_bytes - _PREFIX.size - _CHECKSUM.size)
    ):
        raise create_corruption_error(
            f"its format version {version} or its header length {header_bytes:,} is invalid"
        )
    return int(header_bytes), int(total_bytes)


def create_corruption_error(reason: str) -> SaveError:
    return SaveError(f"it is corrupt: {reason}")


def is_truncated(data: memoryview) -> bool:
    """Return True if `data` ends inside the container with which it begins."""
    return len(data) < _PREFIX.size or len(data) < _PREFIX.unpack_from(data)[3]


def read_container(
    kind: str, data: BytesLike, max_bytes: int
) -> tuple[dict[str, Any], memoryview, memoryview]:
    """Return the first container's header and encoded columns, and the bytes that follow it."""
    memory = memoryview(data).cast("B")
    header_bytes, total_bytes = _check_prefix(kind, memory, len(memory), max_bytes)
    body, offset = memory[: total_bytes - _CHECKSUM.size], _PREFIX.size + header_bytes
    if _CHECKSUM.pack(zlib.crc32(body)) != memory[len(body) : total_bytes]:
        raise create_corruption_error("its checksum does not match its contents")
    try:
        header = json.loads(str(body[_PREFIX.size : offset], "utf-8"))
    except ValueError, RecursionError:
        raise create_corruption_error("its header is not JSON") from None
    if not isinstance(header, dict) or not isinstance(header.get("columns"), list):
        raise create_corruption_error("its header lists no columns")
    return header, body[offset:], memory[total_bytes:]


def decode_columns(header: dict[str, Any], payload: memoryview, max_bytes: int) -> Columns:
    """Return the columns in `payload`, and remove the keys that describe them from `header`."""
    compression = header.pop("compression", None)
    if compression not in (None, "zstd"):
        raise create_corruption_error(f"its compression {compression!r:.60} is unknown")
    ranges: dict[str, tuple[slice, np.dtype]] = {}
    offset = 0
    for descriptor in header.pop("columns"):
        match descriptor:
            case [str(name), str(code), int(count)] if (
                code in _COLUMN_DTYPES and name not in ranges
            ):
                nbytes = count * _COLUMN_DTYPES[code].itemsize
            case _:
                raise create_corruption_error(f"{descriptor!r:.60} does not describe a column")
        if count < 0 or (not compression and offset + nbytes > len(payload)):
            raise create_corruption_error(f"the column {name!r:.60} runs past the end")
        ranges[name] = slice(offset, offset + nbytes), _COLUMN_DTYPES[code]
        offset += nbytes if compression else nbytes + -nbytes % 8
    if not compression:
        if offset != len(payload):
            raise create_corruption_error(f"its columns take {offset:,} of {len(payload):,} bytes")
        return {name: np.frombuffer(payload[span], dtype) for name, (span, dtype) in ranges.items()}
    if offset >= max_bytes:
        raise SaveError(
            f"it is too large: {offset:,} bytes when decompressed, where max_bytes is {max_bytes:,}"
        )
    if (planes := decompress_frame(payload, offset)) is None:
        raise create_corruption_error(f"its columns do not decompress to {offset:,} bytes")
    return {
        name: join_byte_planes(memoryview(planes)[span], dtype)
        for name, (span, dtype) in ranges.items()
    }


def decode_container(kind: str, data: BytesLike, max_bytes: int) -> tuple[dict[str, Any], Columns]:
    """Return the first container's header and columns. Uncompressed columns are views of `data`."""
    header, payload, _ = read_container(kind, data, max_bytes)
    return header, decode_columns(header, payload, max_bytes)


def read_file(kind: str, path: FilePath, max_bytes: int) -> BytesLike:
    """Return the file's bytes. The prefix is validated before the rest is read."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise SaveError("it is not a regular file")
    with open(path, "rb") as file:
        length = os.fstat(file.fileno()).st_size
        _check_prefix(kind, file.read(_PREFIX.size), length, max_bytes)
        file.seek(0)
        return np.fromfile(file, np.uint8, length).data


def write_file(path: FilePath, chunks: Iterable[BytesLike]) -> None:
    """Replace the file at `path` atomically."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise SaveError(f"{os.fspath(path)} cannot be written: it is not a regular file.")
    with open_atomically(path) as file:
        file.writelines(chunks)

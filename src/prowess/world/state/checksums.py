"""The two versions of a world's checksum. Both depend on exactly the canonical state."""

import hashlib
from weakref import WeakKeyDictionary

from prowess.world.runtime.engine import Engine
from prowess.world.runtime.obstacle_sets import ObstacleSet
from prowess.world.state.export import (
    export_columns,
    export_in_flight_columns,
    remove_unhashed_columns,
)
from prowess.world.state.schema import Columns
from prowess.world.state.snapshots import check_idle
from prowess.world.state.terrain import export_obstacles

CHECKSUM_VERSION = 2
_obstacle_digests: WeakKeyDictionary[ObstacleSet, bytes] = WeakKeyDictionary()


def _hash_columns(prefix: bytes, columns: Columns) -> int:
    digest = hashlib.sha256(prefix)
    for name in sorted(remove_unhashed_columns(columns)):
        digest.update(f"{name}:{len(columns[name])}:".encode())
        digest.update(columns[name].data)
    return int.from_bytes(digest.digest()[:8], "little")


def _get_obstacle_digest(obstacles: ObstacleSet) -> bytes:
    """A set is immutable, so it is hashed once."""
    if obstacles not in _obstacle_digests:
        digest = _hash_columns(b"", export_obstacles(obstacles.rows))
        _obstacle_digests[obstacles] = digest.to_bytes(8, "little") if len(obstacles) else b""
    return _obstacle_digests[obstacles]


def compute_checksum(engine: Engine, code_columns: Columns, version: int) -> int:
    """Version 1 exports and hashes every column. In version 2 the kernel hashes the actors."""
    if version == 1:
        return _hash_columns(b"", export_columns(engine) | code_columns)
    check_idle(engine, "checksum()")
    columns = (
        export_in_flight_columns(engine) | engine.tracked_arrays.export_columns() | code_columns
    )
    state_digest = engine.compute_state_digest().to_bytes(8, "little", signed=True)
    return _hash_columns(state_digest + _get_obstacle_digest(engine.obstacles), columns)

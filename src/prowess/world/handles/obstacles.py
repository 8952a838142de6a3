"""`world.obstacles`: the walls and pillars of a world."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import (
    Floats,
    Integers,
    check_ground_point,
    check_integers,
    check_number,
    check_numbers,
)
from prowess.assets import UnknownName
from prowess.kernel.layout.limits import MAX_OBSTACLE_COORDINATE, MAX_OBSTACLES, MIN_OBSTACLE_SIZE
from prowess.kernel.layout.terrain import Blocks
from prowess.world.errors import LimitError
from prowess.world.runtime.interrupts import run_atomically
from prowess.world.runtime.obstacle_sets import OBSTACLE_DTYPE
from prowess.world.state import terrain

if TYPE_CHECKING:
    from prowess.assets import Obstacle as ObstacleAsset

BLOCKS_BY_NAME = {
    "movement": Blocks.MOVEMENT,
    "projectiles": Blocks.PROJECTILES,
    "sight": Blocks.SIGHT,
}
ALL_BLOCKS = tuple(BLOCKS_BY_NAME)
_ALL_BLOCK_BITS = int(sum(BLOCKS_BY_NAME.values()))
BlockNames = str | Iterable[str]


class ObstacleRecord(NamedTuple):
    """A segment from `start` to `end`, or a circle of `radius` whose `start` equals its `end`."""

    id: int
    start: tuple[float, float]
    end: tuple[float, float]
    radius: float
    blocks: tuple[str, ...]
    zone: int


def encode_blocks(blocks: BlockNames) -> int:
    if blocks is ALL_BLOCKS:
        return _ALL_BLOCK_BITS
    if not isinstance(blocks, Iterable):
        raise TypeError(f"blocks must be one or more of {ALL_BLOCKS}, not {blocks!r:.60}.")
    bits = 0
    for name in [blocks] if isinstance(blocks, str) else blocks:
        if not isinstance(name, str) or name not in BLOCKS_BY_NAME:
            raise UnknownName("value of blocks", name, BLOCKS_BY_NAME)
        bits |= BLOCKS_BY_NAME[name]
    if not bits:
        raise ValueError(f"blocks is empty. Pass one or more of {ALL_BLOCKS}.")
    return bits


def _check_coordinates(value: Any, name: str, item_shape: tuple[int, ...]) -> Floats:
    array = np.asarray(value)
    if array.size and array.shape[1:] != item_shape:
        expected = ", ".join(map(str, ("n", *item_shape)))
        raise ValueError(f"{name} must have the shape ({expected}), not {array.shape}.")
    limit = MAX_OBSTACLE_COORDINATE
    return check_numbers(array.ravel(), array.size, name, -limit, limit).reshape(-1, *item_shape)


def _trace_edge_runs(is_solid: NDArray[np.bool]) -> Integers:
    """Return (row, start column, stop column) for each straight run of edges between two rows."""
    padded = np.pad(is_solid, 1)
    steps = np.diff((padded[1:] != padded[:-1]).astype(np.int8), axis=1)
    return np.column_stack([*np.nonzero(steps == 1), np.nonzero(steps == -1)[1]])


class Obstacles:
    """The obstacles of a world, oldest first. Changes take effect immediately.

    `blocks` is any of `movement`, `projectiles` and `sight`. Ids are never reused.
    """

    def __init__(self, world: Any) -> None:
        self._world, self._engine = world, world._engine

    def __len__(self) -> int:
        return len(self._engine.obstacles)

    def __repr__(self) -> str:
        return f"<{len(self):,} obstacles>"

    def __contains__(self, id: object) -> bool:
        is_valid_id = isinstance(id, int | np.integer) and 0 < int(id) < 2**63
        return is_valid_id and self._engine.obstacles.has_id(cast(int, id))

    def __iter__(self) -> Iterator[ObstacleRecord]:
        fields = ["id", "start_x", "start_z", "end_x", "end_z", "radius", "blocks", "zone"]
        for id, *points, radius, bits, zone in self._engine.obstacles.rows[fields].tolist():
            blocks = tuple(name for name, bit in BLOCKS_BY_NAME.items() if bits & bit)
            start, end = (points[0], points[1]), (points[2], points[3])
            yield ObstacleRecord(id, start, end, radius, blocks, zone)

    @property
    def ids(self) -> Integers:
        return self._engine.obstacles.rows["id"]

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """A copy as arrays. In `blocks`, movement is 1, projectiles 2 and sight 4."""
        return terrain.export_obstacles(self._engine.obstacles.rows)

    @property
    def revision(self) -> int:
        """A number that differs whenever the obstacles do, for caches of drawn geometry."""
        return int(self._engine.obstacles.revision)

    def add_segment(
        self, start: Any, end: Any, *, blocks: BlockNames = ALL_BLOCKS, zone: int = 0
    ) -> int:
        """Add a wall between two (x, z) points, and return its id."""
        segment = check_ground_point(start, "start"), check_ground_point(end, "end")
        return int(self.add_segments([segment], blocks=blocks, zone=zone)[0])

    def add_circle(
        self, center: Any, radius: float, *, blocks: BlockNames = ALL_BLOCKS, zone: int = 0
    ) -> int:
        """Add a solid circle, and return its id."""
        centers = [check_ground_point(center, "center")]
        return int(self.add_circles(centers, radius, blocks=blocks, zone=zone)[0])

    def add_segments(
        self, segments: Any, *, blocks: BlockNames = ALL_BLOCKS, zone: Any = 0
    ) -> Integers:
        """Add `segments` of the shape (n, 2, 2), and return their ids."""
        points = _check_coordinates(segments, "segments", (2, 2))
        return self._add_shapes(points[:, 0], points[:, 1], 0.0, encode_blocks(blocks), zone)

    def add_circles(
        self, centers: Any, radii: Any, *, blocks: BlockNames = ALL_BLOCKS, zone: Any = 0
    ) -> Integers:
        """Add circles at `centers` of the shape (n, 2), and return their ids."""
        points = _check_coordinates(centers, "centers", (2,))
        limits = MIN_OBSTACLE_SIZE, MAX_OBSTACLE_COORDINATE
        radii = check_numbers(radii, len(points), "radius", *limits)
        return self._add_shapes(points, points, radii, encode_blocks(blocks), zone)

    def add_tiles(
        self,
        is_solid: Any,
        tile_size: float = 1.0,
        origin: Any = (0.0, 0.0),
        *,
        blocks: BlockNames = ALL_BLOCKS,
        zone: int = 0,
    ) -> Integers:
        """Add the outline of the solid tiles as merged segments, and return their ids.

        `is_solid[row, column]` is the tile whose lowest corner is at x = column, z = row, scaled by
        `tile_size` and offset by `origin`.
        """
        grid = np.asarray(is_solid)
        if grid.ndim != 2 or (grid.size and grid.dtype.kind not in "biu"):
            raise TypeError(
                f"is_solid must be a 2D array of booleans, not {grid.ndim}D of {grid.dtype}."
            )
        tile_size = check_number(tile_size, "tile_size", MIN_OBSTACLE_SIZE, MAX_OBSTACLE_COORDINATE)
        along_x = _trace_edge_runs(grid != 0)[:, [[1, 0], [2, 0]]]
        along_z = _trace_edge_runs(grid.T != 0)[:, [[0, 1], [0, 2]]]
        segments = np.vstack([along_x, along_z]) * tile_size + check_ground_point(origin, "origin")
        return self.add_segments(segments, blocks=blocks, zone=zone)

    def add_assets(self, assets: Iterable[ObstacleAsset]) -> Integers:
        """Add the `obstacles` of a scenario or an encounter, and return their ids."""
        shapes = list(assets)
        points = np.array([shape.segment or [shape.circle or []] * 2 for shape in shapes], float)
        starts, ends = points.reshape(-1, 2, 2).swapaxes(0, 1)
        radii = [shape.radius or 0.0 for shape in shapes]
        bits = [encode_blocks(shape.blocks) for shape in shapes]
        return self._add_shapes(starts, ends, radii, bits, [shape.zone for shape in shapes])

    @run_atomically
    def _add_shapes(
        self, starts: Floats, ends: Floats, radii: Any, bits: Any, zone: Any
    ) -> Integers:
        self._engine.check_not_busy()
        if len(self) + len(starts) > MAX_OBSTACLES:
            raise LimitError(
                f"Cannot add {len(starts):,} obstacles to {len(self):,}: the limit is "
                f"{MAX_OBSTACLES:,}. Merge collinear segments, or remove distant ones."
            )
        rows = np.zeros(len(starts), OBSTACLE_DTYPE)
        (rows["start_x"], rows["start_z"]), (rows["end_x"], rows["end_z"]) = starts.T, ends.T
        rows["radius"], rows["blocks"] = radii, bits
        rows["zone"] = check_integers(zone, len(rows), "zone")
        for index in np.flatnonzero(terrain.find_invalid_shapes(rows))[:1]:
            raise ValueError(
                f"Segment {index} from {starts[index].tolist()} to {ends[index].tolist()} is "
                f"shorter than {MIN_OBSTACLE_SIZE:g}. Remove it, or add a circle instead."
            )
        if len(rows):
            terrain.add_obstacle_rows(self._engine, rows)
            if self._world._recording:
                self._world._recording._record_added_obstacles(terrain.export_obstacles(rows))
        return rows["id"].copy()

    @run_atomically
    def remove(self, ids: Any) -> None:
        """Remove one obstacle or several, by id. If any is absent, none is removed."""
        self._engine.check_not_busy()
        ids = np.unique(check_integers(np.ravel(ids), np.size(ids), "ids", 1, 2**62))
        obstacles = self._engine.obstacles.remove_ids(ids)
        if len(self) - len(obstacles) != len(ids):
            absent_ids = np.setdiff1d(ids, self.ids)[:5].tolist()
            raise ValueError(f"No obstacle has an id in {absent_ids}. Test with `in` first.")
        terrain.install_obstacles(self._engine, obstacles)
        if self._world._recording:
            self._world._recording._record_removed_obstacles(ids)

    def clear(self) -> None:
        self.remove(self.ids)

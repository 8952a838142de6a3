"""Immutable sets of obstacles. Snapshots share them, so a rollback copies none."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Integers
from prowess.kernel.layout.terrain import Obstacle
from prowess.world.runtime.buffers import get_dtype

MAX_RECENT_CHANGES = 256  # obstacles added or removed before the base layer is rebuilt

Rows = NDArray[Any]
OBSTACLE_DTYPE = get_dtype(Obstacle)
_RAW_DTYPE = np.dtype(f"V{OBSTACLE_DTYPE.itemsize}")
_revision_counter = count()


def _view_raw(rows: Rows) -> Rows:
    """NumPy copies and joins raw items many times faster than records."""
    return rows.view(_RAW_DTYPE)


def _join_rows(first: Rows, second: Rows) -> Rows:
    return np.concatenate((_view_raw(first), _view_raw(second))).view(OBSTACLE_DTYPE)


def _take_rows(rows: Rows, indices: Integers) -> Rows:
    return _view_raw(rows)[indices].view(OBSTACLE_DTYPE)


def _delete_rows(rows: Rows, indices: Any) -> Rows:
    return np.delete(_view_raw(rows), indices).view(OBSTACLE_DTYPE)


class ObstacleLayer:
    """Obstacles sorted by zone and then id, as the kernel indexes them."""

    def __init__(self, rows: Rows) -> None:
        self.rows = _take_rows(rows, np.lexsort((rows["id"], rows["zone"])))
        self.blocks = int(np.bitwise_or.reduce(rows["blocks"]))
        self._order = np.argsort(self.rows["id"], kind="stable")
        self._sorted_ids = self.rows["id"][self._order]

    def find_rows(self, ids: Integers) -> Integers:
        """Return the row index of each of `ids` that this layer holds."""
        if not len(self.rows):
            return self._order
        positions = np.minimum(np.searchsorted(self._sorted_ids, ids), len(self.rows) - 1)
        return self._order[positions[self._sorted_ids[positions] == ids]]


EMPTY_LAYER = ObstacleLayer(np.zeros(0, OBSTACLE_DTYPE))


@dataclass(frozen=True, eq=False)
class ObstacleSet:
    """A large `base` layer less its `removed_rows`, plus a small layer of `recent` obstacles."""

    base: ObstacleLayer = EMPTY_LAYER
    removed_rows: frozenset[int] = frozenset()
    recent: ObstacleLayer = EMPTY_LAYER
    revision: int = field(default_factory=lambda: next(_revision_counter))

    def __len__(self) -> int:
        return len(self.base.rows) - len(self.removed_rows) + len(self.recent.rows)

    @cached_property
    def rows(self) -> Rows:
        """All obstacles, sorted by id."""
        rows = _join_rows(_delete_rows(self.base.rows, list(self.removed_rows)), self.recent.rows)
        rows = _take_rows(rows, np.argsort(rows["id"], kind="stable"))
        rows.flags.writeable = False
        return rows

    def has_id(self, obstacle_id: int) -> bool:
        ids = np.array([obstacle_id])
        base_rows = self.base.find_rows(ids).tolist()
        return bool(len(self.recent.find_rows(ids))) or not self.removed_rows.issuperset(base_rows)

    def add_rows(self, rows: Rows) -> ObstacleSet:
        if len(self.recent.rows) + len(rows) > min(MAX_RECENT_CHANGES, len(self.base.rows)):
            return ObstacleSet(ObstacleLayer(_join_rows(self.rows, rows)))
        recent = ObstacleLayer(_join_rows(self.recent.rows, rows))
        return ObstacleSet(self.base, self.removed_rows, recent)

    def remove_ids(self, ids: Integers) -> ObstacleSet:
        """Return the set without `ids`. Those that it lacks are ignored."""
        recent, recent_rows = self.recent, self.recent.find_rows(ids)
        if len(recent_rows):
            recent = ObstacleLayer(_delete_rows(recent.rows, recent_rows))
        removed_rows = self.removed_rows.union(self.base.find_rows(ids).tolist())
        result = ObstacleSet(self.base, removed_rows, recent)
        if len(removed_rows) > MAX_RECENT_CHANGES or not len(result):
            return ObstacleSet(ObstacleLayer(result.rows))
        return result


EMPTY_OBSTACLES = ObstacleSet()

"""Combines a fighter's tactics from those of its builds, its entry, its encounter and its kind."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from prowess.bake.baked_encounter import BakedTactics
from prowess.bake.table_builder import ZERO, IndexRange
from prowess.kernel.layout.enums import CasterMode
from prowess.kernel.layout.fights import OPENER_INDEX
from prowess.world.runtime.engine import Engine

_NO_MOVEMENT = (ZERO, 0.0, 1e100)


class TacticsBuilder:
    """Builds rows of `tactics`. A combination of casters that the bake lacks is appended."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._casters = engine, engine.catalog.tables["casters"]
        self._appended_indices: list[int] = []

    def _combine_casters(self, parts: Sequence[Sequence[int]]) -> IndexRange:
        indices = [index for part in parts for index in part]
        start = indices[0] if indices else 0
        if indices != list(range(start, start + len(indices))):
            start = len(self._casters) + len(self._appended_indices)
            self._appended_indices += indices
        return start, start + len(indices)

    def build_row(
        self, kind: str, layers: Sequence[BakedTactics], is_controlled: bool, is_rooted: bool
    ) -> tuple[Any, ...]:
        """Return the row for `kind`. For each key, the last of `layers` that sets it wins."""

        def get_override(key: str) -> Any:
            return next(filter(None, (getattr(layer, key) for layer in reversed(layers))), None)

        catalog = self._engine.catalog
        kind_row = catalog.tables["kinds"][catalog.kinds.id(kind)]
        parts: dict[str, list[int]] = {"casters": [], "opener": [], "priorities": []}
        for index in range(*kind_row["casters"].item()):
            caster = self._casters[index]
            is_opener = caster["step_count"] and caster["sequence_index"] == OPENER_INDEX
            key = "opener" if is_opener else "priorities"
            parts[key if caster["mode"] == CasterMode.PRIORITY else "casters"].append(index)
        for key in ("opener", "priorities"):
            if row_range := (0, 0) if is_controlled else get_override(key):
                parts[key] = list(range(*row_range))
        move = get_override("move")
        if kind_row["has_movement"] and (move or kind_row["follows_foe"]):
            ranges = move[1:] if move else (kind_row["min_range"], kind_row["max_range"])
            move = (kind_row["speed"].item(), *ranges)
        speed, min_range, max_range = _NO_MOVEMENT if move is None or is_rooted else move
        score = get_override("score") or kind_row["foe_score"].item()
        return speed, score, min_range, max_range, self._combine_casters(list(parts.values()))

    def write_appended_casters(self) -> None:
        if not self._appended_indices:
            return
        storage = self._engine.storage
        storage.unshare_catalog()
        rows = self._casters[np.r_[: len(self._casters), self._appended_indices]]
        buffer = storage.shared["casters"]
        buffer.resize(len(rows) + 1, 0)
        buffer.rows[: len(rows)], buffer.header.count = rows, len(rows)
        storage.update_table_pointers()

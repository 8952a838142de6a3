"""Buffers cues across steps, so that a consumer reads each cue exactly once."""

from collections.abc import Iterable
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from prowess.world.handles.world_protocol import WorldProtocol
from prowess.world.results.results import build_cue_table
from prowess.world.results.tables import Table, select_rows


class CueFeed:
    """Buffers the cues emitted after its creation until `take`, even across steps.

    A restore discards the buffered cues, like all results.
    """

    def __init__(self, world: WorldProtocol, tags: Iterable[str] = ()) -> None:
        self._world, self._catalog = world, world._engine.catalog
        self._tag_mask = np.zeros(len(world.catalog.tags), bool)
        self._tables: list[Table] = []
        self._view_cache = world._engine.view_cache
        self._read_counts = self._count_emitted_cues()
        self.follow(tags)
        world._has_step_observers = True
        world._cue_feeds.append(self)

    def follow(self, tags: Iterable[str], *, descendants: bool = False) -> None:
        """From now on, buffer the cues with exactly these `tags`. Other cues are never copied.

        With `descendants`, also buffer the tags below them, including those that a reload adds.
        """
        tags = list(tags)
        for tag in tags:
            self._world.catalog.tags.id(tag)
        self._collect_cues()
        self._tags = set(tags)
        self._prefixes = tuple(f"{tag}." for tag in tags) if descendants else ()
        self._tag_mask = self._compute_tag_mask()

    def _compute_tag_mask(self) -> NDArray[np.bool_]:
        names = self._world._engine.catalog.tags
        return np.array(
            [tag in self._tags or tag.startswith(self._prefixes) for tag in names], bool
        )

    def _count_emitted_cues(self) -> list[int]:
        """Return each partition's cue count, including the discarded cues."""
        storage = self._world._engine.storage
        return [
            row.discarded_cue_count + partition["cues"].header.count
            for row, partition in zip(storage.partition_rows, storage.partitions, strict=True)
        ]

    def _collect_cues(self) -> None:
        engine = self._world._engine
        engine.check_not_busy()
        partitions = engine.storage.partitions
        if self._view_cache is not engine.view_cache:
            self._tables.clear()
            if self._catalog is not engine.catalog:
                self._catalog, self._tag_mask = engine.catalog, self._compute_tag_mask()
            self._view_cache, self._read_counts = engine.view_cache, []
        counts = self._count_emitted_cues()
        if counts == self._read_counts:
            return
        new_rows = []
        count_pairs = zip_longest(counts, self._read_counts, fillvalue=0)
        for partition, (count, read_count) in zip(partitions, count_pairs, strict=True):
            rows = partition["cues"].used_rows
            new_rows.append(rows[max(len(rows) - (count - read_count), 0) :])
        partition_rows = []
        for rows in new_rows:
            is_followed = self._tag_mask[rows["cue"]]
            partition_rows.append(rows if is_followed.all() else select_rows(rows, is_followed))
        self._read_counts = counts
        if any(map(len, partition_rows)):
            self._tables.append(build_cue_table(self._world, partition_rows))

    def _add_tables(self, tables: list[Table]) -> None:
        """Buffer `tables` instead of the cues that the world has emitted since the last read."""
        self._view_cache = self._world._engine.view_cache
        self._read_counts = self._count_emitted_cues()
        followed = (cues[self._tag_mask[cues._rows["cue"]]] for cues in tables)
        self._tables += [cues for cues in followed if len(cues)]

    def take(self) -> list[Table]:
        """Return and clear the buffered cues, oldest first, as tables like `results.cues`."""
        self._collect_cues()
        tables, self._tables = self._tables, []
        return tables

    def close(self) -> None:
        self.follow(())
        self._tables.clear()
        if self in self._world._cue_feeds:
            self._world._cue_feeds.remove(self)

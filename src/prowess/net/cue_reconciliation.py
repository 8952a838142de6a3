"""Deduplicate cues across resimulation, and withdraw mispredicted ones."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.net.game_messages import Message
from prowess.world import CueFeed, Table, World

MATCH_WINDOW_SECONDS = 0.15
"""The maximum time by which a correction can move a cue without making it a new cue."""
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class CueBatch(NamedTuple):
    """The new cues of one tick, with an id for each."""

    tick: int
    ids: NDArray[np.int64]
    cues: Table


@dataclass
class Update:
    """The result of one `Session.update` call."""

    ticks: int = 0
    """The number of ticks that the world advanced."""
    batches: list[CueBatch] = field(default_factory=list)
    """The new cues as column tables, for bulk processing."""
    withdrawn: list[int] = field(default_factory=list)
    """The ids of previously reported cues that were mispredicted."""
    messages: list[Message] = field(default_factory=list)
    """The server's messages to the local player, in order."""

    @property
    def cues(self) -> Iterator[tuple[int, Any]]:
        """The id and record of each new cue."""
        for batch in self.batches:
            yield from zip(batch.ids.tolist(), batch.cues, strict=True)


def hash_cues(cues: Table) -> NDArray[np.uint64]:
    """Hash each cue's identity. Magnitudes are excluded, because a correction may change them."""
    keys = np.zeros(len(cues), np.uint64)
    for column in (cues.actor.ids, cues.source.ids, cues.cue, cues.effect, cues.kind):
        keys = (keys ^ np.asarray(column).astype(np.uint64)) * _HASH_MULTIPLIER
        keys ^= keys >> np.uint64(29)
    return keys


class CueHistory:
    """The cues published for unconfirmed ticks, for matching against resimulated ones."""

    def __init__(self, world: World, tick_rate: int) -> None:
        self._feed = CueFeed(world, world.catalog.tags)
        self._match_window_ticks = max(1, round(MATCH_WINDOW_SECONDS * tick_rate))
        self._next_id = 0
        self._published: dict[int, tuple[NDArray[np.uint64], NDArray[np.int64]]] = {}
        """The keys and ids of each unconfirmed tick, as last simulated."""
        self._recorded: dict[int, list[Table]] = {}
        """The cues of ticks simulated since the last `publish_cues`."""
        self._unmatched: dict[int, list[tuple[int, int]]] = {}
        """By key, the tick and id of published cues that resimulation has not yet reproduced."""

    def follow_all_tags(self, world: World) -> None:
        """Call after a reload. It discards the cues that have not been recorded."""
        self._feed.close()
        self._feed = CueFeed(world, world.catalog.tags)

    def record_tick(self, tick: int) -> list[Table]:
        """Store and return the cues of the tick that was just simulated."""
        self._recorded[tick] = self._feed.take()
        return self._recorded[tick]

    def publish_cues(self, update: Update, tick: int, confirmed_tick: int) -> None:
        """Match recorded against published cues, and add new and withdrawn ones to `update`."""
        unmatched_rows = {
            cue_tick: self._match_same_tick(cue_tick, tables)
            for cue_tick, tables in self._recorded.items()
            if tables or cue_tick in self._published
        }
        for cue_tick, new_rows in unmatched_rows.items():
            keys, ids = self._published[cue_tick]
            if self._unmatched:
                ids[new_rows] = [
                    self._pop_nearest_match(key, cue_tick) for key in keys[new_rows].tolist()
                ]
                new_rows = new_rows[ids[new_rows] < 0]
            ids[new_rows] = np.arange(self._next_id, self._next_id + len(new_rows))
            self._next_id += len(new_rows)
            start = 0
            for cues in self._recorded[cue_tick]:
                rows = new_rows[(new_rows >= start) & (new_rows < start + len(cues))]
                if len(rows):
                    update.batches.append(CueBatch(cue_tick, ids[rows], cues[rows - start]))
                start += len(cues)
        self._recorded.clear()
        self._withdraw_unmatched(update, tick - self._match_window_ticks)
        self._published = {
            cue_tick: entry
            for cue_tick, entry in self._published.items()
            if cue_tick > confirmed_tick
        }

    def withdraw_predicted_cues(self, update: Update, confirmed_tick: int) -> None:
        """Withdraw all cues predicted after `confirmed_tick`."""
        for cue_tick in [cue_tick for cue_tick in self._published if cue_tick > confirmed_tick]:
            update.withdrawn += self._published.pop(cue_tick)[1].tolist()
        self._withdraw_unmatched(update, 2**63)

    def _match_same_tick(self, tick: int, tables: list[Table]) -> NDArray[np.intp]:
        """Match a tick's cues with those published for it, and return the unmatched rows."""
        keys = np.concatenate([np.empty(0, np.uint64), *map(hash_cues, tables)])
        ids = np.full(len(keys), -1, np.int64)
        if tick in self._published:
            old_keys, old_ids = self._published[tick]
            if np.array_equal(keys, old_keys):
                return np.empty(0, np.intp)
            _, new_rows, old_rows = np.intersect1d(keys, old_keys, return_indices=True)
            ids[new_rows] = old_ids[old_rows]
            # These include duplicate keys, which `_pop_nearest_match` matches at distance 0.
            for key, cue_id in zip(
                *(np.delete(column, old_rows).tolist() for column in self._published[tick]),
                strict=True,
            ):
                self._unmatched.setdefault(key, []).append((tick, cue_id))
        self._published[tick] = keys, ids
        return np.flatnonzero(ids < 0)

    def _pop_nearest_match(self, key: int, tick: int) -> int:
        candidates = self._unmatched.get(key)
        if candidates:
            nearest = min(candidates, key=lambda cue: abs(cue[0] - tick))
            if abs(nearest[0] - tick) <= self._match_window_ticks:
                candidates.remove(nearest)
                return nearest[1]
        return -1

    def _withdraw_unmatched(self, update: Update, last_tick: int) -> None:
        for key, candidates in list(self._unmatched.items()):
            update.withdrawn += [cue_id for cue_tick, cue_id in candidates if cue_tick <= last_tick]
            candidates[:] = [cue for cue in candidates if cue[0] > last_tick]
            if not candidates:
                del self._unmatched[key]

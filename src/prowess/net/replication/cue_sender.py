"""Selects and encodes the cues that each client may see."""

from collections.abc import Callable, Iterator

import numpy as np

from prowess.arguments import Floats, Integers
from prowess.net.codec import encode_integers
from prowess.net.replication.baselines import KEY_BITS, KEY_MASK
from prowess.net.replication.varints import encode_varints
from prowess.world import Table
from prowess.world.replication import (
    CUE_WIDTH,
    Access,
    CueColumn,
    CueRows,
    EntitySchema,
    expand_ranges,
    export_cues,
)

ESTIMATED_CUE_BYTES = 28


def _merge_cues(tables: list[tuple[int, Table]], schema: EntitySchema) -> tuple[CueRows, Integers]:
    parts = [export_cues(table, schema) for _, table in tables]
    ticks = np.repeat([tick for tick, _ in tables], [len(table) for _, table in tables])
    return CueRows(*map(np.concatenate, zip(*parts, strict=True))), ticks


def encode_cues(
    tables: list[tuple[int, Table]],
    schema: EntitySchema,
    tick: int,
    pair_keys: Integers,
    pair_access: Integers,
    origins: Integers,
    max_bytes: Floats,
    is_known: Callable[[Integers], Integers],
) -> Iterator[tuple[int, bytes]]:
    """Yield each seat's cues about its pairs. Past its `max_bytes`, the farthest are left out.

    A payload is varints: the cue count, each cue's row and age in ticks, then the details.
    """
    cues, ticks = _merge_cues(tables, schema)
    order = np.argsort(cues.rows[:, CueColumn.ACTOR], kind="stable")
    numbers, keys = cues.rows[order, CueColumn.ACTOR], pair_keys & KEY_MASK
    starts = numbers.searchsorted(keys)
    counts = numbers.searchsorted(keys, "right") - starts
    indices = order[expand_ranges(starts, counts)]
    seats, access = (pair_keys >> KEY_BITS).repeat(counts), pair_access.repeat(counts)
    offsets = cues.rows[indices][:, (CueColumn.X, CueColumn.Z)].T - origins[:, seats]
    distances = np.abs(offsets).sum(axis=0) * (access != Access.OWNER)
    kept = np.flatnonzero(cues.access[indices] <= access)
    kept = kept[np.lexsort((distances[kept], seats[kept]))]
    ranks = np.arange(len(kept)) - seats[kept].searchsorted(seats[kept])
    kept = kept[
        (ranks < max_bytes[seats[kept]] // ESTIMATED_CUE_BYTES) | (access[kept] == Access.OWNER)
    ]
    kept = kept[np.lexsort((indices[kept], seats[kept]))]
    indices, seats, access = indices[kept], seats[kept], access[kept]

    all_counts = cues.rows[:, CueColumn.DETAIL_COUNT]
    counts = all_counts[indices]
    details = expand_ranges((np.cumsum(all_counts) - all_counts)[indices], counts)
    owners = np.arange(len(indices)).repeat(counts)
    is_readable = cues.detail_access[details] <= access[owners]
    rows = np.column_stack([cues.rows[indices], tick - ticks[indices]])
    rows[:, CueColumn.DETAIL_COUNT] = np.bincount(owners[is_readable], minlength=len(rows))
    rows[:, CueColumn.SOURCE] *= is_known(seats << KEY_BITS | rows[:, CueColumn.SOURCE])
    row_data, row_offsets = encode_varints(rows.ravel())
    detail_data, detail_offsets = encode_varints(cues.details[details[is_readable]].ravel())
    bounds = np.flatnonzero(np.diff(seats, prepend=-1, append=-1))
    row_ends = row_offsets[bounds * (CUE_WIDTH + 1)].tolist()
    detail_counts = np.append(0, np.cumsum(rows[:, CueColumn.DETAIL_COUNT]))
    detail_ends = detail_offsets[2 * detail_counts[bounds]].tolist()
    for index, count in enumerate(np.diff(bounds).tolist()):
        payload = encode_integers((count,)) + row_data[row_ends[index] : row_ends[index + 1]]
        payload += detail_data[detail_ends[index] : detail_ends[index + 1]]
        yield int(seats[bounds[index]]), payload

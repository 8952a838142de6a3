"""The encoding of entity records. A packet of them is decodable on its own.

A packet is varints: the previous key, the origin's x and z, and the record count. Then, for each
record, its key's increment and type, x, z and yaw; the length of each DELTA or FULL record's
details; and those details: a count and (column, value) pairs, then for each list 0 if it is
unchanged, or else its row count plus 1 and its rows.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from prowess.arguments import Integers
from prowess.net.codec import encode_integers
from prowess.net.messages import MAX_UNRELIABLE_BYTES, ProtocolError
from prowess.net.replication.baselines import KEY_BITS, KEY_MASK
from prowess.net.replication.changes import ChangeLog
from prowess.net.replication.varints import decode_varints, encode_varints
from prowess.world.replication import (
    LIST_WIDTHS,
    PROJECTILE_KEY,
    SOURCE_COLUMN,
    EntitySchema,
    expand_ranges,
)

MOVED, DELTA, FULL, REMOVED = range(4)
MAX_RECORD_BYTES = MAX_UNRELIABLE_BYTES - 48  # of one packet, less its headers


class Selection(NamedTuple):
    """The records to send, sorted by pair key."""

    pair_keys: Integers
    types: Integers
    entities: Integers
    """Indices in the change log; unused for a removal."""
    baselines: Integers
    access: Integers


class Records(NamedTuple):
    keys: Integers
    types: Integers
    motions: Integers
    cells: tuple[Integers, Integers, Integers]
    """The record index, column and value of each changed field."""
    lists: list[tuple[Integers, Integers, Integers]]
    """For each list: the records that replace it, the record index of each row, and the rows."""


def _encode_details(
    log: ChangeLog,
    schema: EntitySchema,
    selection: Selection,
    is_known: Callable[[Integers], Integers],
) -> tuple[Integers, Integers]:
    """Return the length of each record's details, and all their words."""
    pair_keys, _, entities, baselines, access = selection
    values = log.fields.take(entities, axis=1)
    is_sent = log.field_serials.take(entities, axis=1) > baselines
    is_sent &= (schema.column_access[log.columns, None] <= access) & (
        (values != 0) | (baselines >= 0)
    )
    records, columns = np.nonzero(is_sent.T)
    cells = np.column_stack([log.columns[columns], values[columns, records]])
    counts = np.bincount(records, minlength=len(entities))
    sections = [(counts, counts * 2, cells)]
    for list_index, (owners, items, item_access) in enumerate(log.entities.lists):
        is_changed = log.list_serials[list_index][access, entities] > baselines
        starts = owners.searchsorted(entities)
        counts = (owners.searchsorted(entities, "right") - starts) * is_changed
        indices, records = expand_ranges(starts, counts), np.arange(len(counts)).repeat(counts)
        is_readable = item_access[indices] <= access[records]
        rows, records = items[indices[is_readable]], records[is_readable]
        if list_index == 0:
            source_keys = pair_keys[records] & ~KEY_MASK | rows[:, SOURCE_COLUMN]
            rows[:, SOURCE_COLUMN] *= is_known(source_keys)
        counts = np.bincount(records, minlength=len(entities))
        sections.append(((counts + 1) * is_changed, counts * items.shape[1], rows))
    lengths = np.sum([sizes for _, sizes, _ in sections], axis=0) + len(sections)
    words, cursors = np.empty(lengths.sum(), np.int64), np.cumsum(lengths) - lengths
    for headers, sizes, rows in sections:
        words[cursors] = headers
        words[expand_ranges(cursors + 1, sizes)] = rows.ravel()
        cursors += sizes + 1
    return lengths, words


def encode_packets(
    log: ChangeLog,
    schema: EntitySchema,
    selection: Selection,
    origins: Integers,
    is_known: Callable[[Integers], Integers],
) -> Iterator[tuple[int, Integers, bytes]]:
    """Yield the seat, pair keys and bytes of each packet. `origins` has x and z by seat."""
    pair_keys, types = selection.pair_keys, selection.types
    seats, keys = pair_keys >> KEY_BITS, pair_keys & KEY_MASK
    first_records = np.flatnonzero(np.diff(seats, prepend=-1))
    previous_keys = np.roll(keys, 1)
    previous_keys[first_records] = 0
    heads = np.zeros((4, len(keys)), np.int64)
    if len(log.keys):
        heads[1:] = log.entities.motions.take(selection.entities, axis=1)
        heads[1:3] -= origins.take(seats, axis=1)
        heads[1:] *= types != REMOVED
    heads[0] = (keys - previous_keys) << 2 | types
    has_details = (types == DELTA) | (types == FULL)
    detailed = np.flatnonzero(has_details)
    lengths, words = _encode_details(
        log, schema, Selection(*(column[detailed] for column in selection)), is_known
    )
    (head_data, head_offsets), (length_data, length_offsets), (word_data, word_offsets) = map(
        encode_varints, (heads.T.ravel(), lengths, words)
    )
    detail_counts = np.append(0, np.cumsum(has_details))
    word_offsets = word_offsets[np.append(0, np.cumsum(lengths))]
    offsets = np.array(
        [head_offsets[::4], length_offsets[detail_counts], word_offsets[detail_counts]]
    )
    totals, bounds = offsets.sum(axis=0), [*first_records.tolist(), len(keys)]
    for seat, start, end in zip(seats[first_records].tolist(), bounds, bounds[1:], strict=False):
        origin = origins[:, seat].tolist()
        while start < end:
            stop = end
            if totals[end] - totals[start] > MAX_RECORD_BYTES:
                stop = int(totals.searchsorted(totals[start] + MAX_RECORD_BYTES, "right")) - 1
                stop = max(stop, start + 1)
            parts = [encode_integers((int(previous_keys[start]), *origin, stop - start))]
            spans = map(slice, offsets[:, start].tolist(), offsets[:, stop].tolist(), strict=True)
            parts += map(bytes.__getitem__, (head_data, length_data, word_data), spans, strict=True)
            yield seat, pair_keys[start:stop], b"".join(parts)
            start = stop


def _read_sections(
    words: Integers, lengths: Integers
) -> Iterator[tuple[Integers, Integers, Integers]]:
    """Yield, for the cells and each list: the headers, each row's record, and the rows."""
    ends = lengths.cumsum()
    cursors = ends - lengths
    for index, width in enumerate((2, *LIST_WIDTHS)):
        if np.count_nonzero(cursors >= ends):
            raise ProtocolError("the details of an entity are truncated")
        headers = words[cursors]
        counts = np.maximum(headers - 1, 0) if index else headers
        if not np.count_nonzero(counts):
            cursors += 1
            yield headers, counts[:0], np.empty((0, width), np.int64)
            continue
        if counts.min() < 0 or (counts > (ends - cursors - 1) // width).any():
            raise ProtocolError("the details of an entity have an invalid count")
        rows = words[expand_ranges(cursors + 1, counts * width)].reshape(-1, width)
        cursors += counts * width + 1
        yield headers, np.arange(len(counts)).repeat(counts), rows


def decode_records(data: bytes, column_count: int) -> Records:
    """Return the records of one packet. Invalid data raises only `ProtocolError`."""
    words = decode_varints(data)
    if len(words) < 8 or not 0 < words[3] <= len(words) // 4 - 1:
        raise ProtocolError(f"a packet of {len(words)} integers has an invalid record count")
    end = 4 + 4 * int(words[3])
    heads = words[4:end].reshape(-1, 4).T
    steps, types = heads[0] >> 2, heads[0] & 3
    keys = words[0] + steps.cumsum()
    if words[0] < 0 or steps.min() < 1 or max(steps.max(), keys[-1]) >= 2 * PROJECTILE_KEY:
        raise ProtocolError("the entity keys are unsorted or out of range")
    motions = heads[1:] + np.array([[words[1]], [words[2]], [0]])
    detailed = ((types == DELTA) | (types == FULL)).nonzero()[0]
    lengths, details = words[end : end + len(detailed)], words[end + len(detailed) :]
    if (
        len(lengths) != len(detailed)
        or lengths.sum() != len(details)
        or ((lengths < 0) | (lengths > len(details))).any()
    ):
        raise ProtocolError(f"the entity details do not add up to {len(details)} integers")
    if not len(detailed):
        return Records(keys, types, motions, (detailed, detailed, detailed), [])
    (_, cell_records, cells), *sections = _read_sections(details, lengths)
    if len(cells) and not 0 <= cells[:, 0].min() <= cells[:, 0].max() < column_count:
        raise ProtocolError(f"an entity has a column outside 0 to {column_count - 1}")
    lists = [(detailed[headers > 0], detailed[owners], rows) for headers, owners, rows in sections]
    return Records(keys, types, motions, (detailed[cell_records], cells[:, 0], cells[:, 1]), lists)


def _concatenate_columns(parts: Sequence[tuple[Integers, ...]]) -> Any:
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def merge_records(packets: list[Records]) -> Records:
    """Return the records of one snapshot's `packets` as one, which is faster to apply."""
    if len(packets) == 1:
        return packets[0]
    keys, types = _concatenate_columns([(packet.keys, packet.types) for packet in packets])
    if not np.diff(np.sort(keys)).all():
        raise ProtocolError("a snapshot has two records of one entity")
    cells, offset = [], 0
    lists: list[list[tuple[Integers, ...]]] = [[] for _ in LIST_WIDTHS]
    for packet in packets:
        cells.append((packet.cells[0] + offset, *packet.cells[1:]))
        for parts, (replaced, owners, rows) in zip(lists, packet.lists, strict=False):
            parts.append((replaced + offset, owners + offset, rows))
        offset += len(packet.keys)
    motions = np.hstack([packet.motions for packet in packets])
    merged_lists = [_concatenate_columns(parts) for parts in lists if parts]
    return Records(keys, types, motions, _concatenate_columns(cells), merged_lists)

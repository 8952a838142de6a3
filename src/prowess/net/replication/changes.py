"""Records the snapshot in which each field of each relevant entity last changed."""

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Integers
from prowess.net.replication.baselines import merge_sorted
from prowess.world.replication import LIST_WIDTHS, Access, Entities, EntitySchema

_HASH_FACTORS = np.random.default_rng(0).integers(1, 2**62, max(LIST_WIDTHS)) | 1


def _hash_lists(entities: Entities) -> Integers:
    """Return a digest of each list as each access sees it, by list, access and entity."""
    entity_count = entities.motions.shape[1]
    hashes = np.zeros((len(LIST_WIDTHS), len(Access), entity_count), np.int64)
    for list_hashes, (owners, items, access) in zip(hashes, entities.lists, strict=True):
        if len(owners):
            row_hashes = items @ _HASH_FACTORS[: items.shape[1]] + 1
            row_hashes = (row_hashes ^ row_hashes >> 29) * _HASH_FACTORS[0]
            np.add.at(list_hashes.ravel(), access * np.int64(entity_count) + owners, row_hashes)
            list_hashes[Access.TEAM] += list_hashes[Access.PUBLIC]
            list_hashes[Access.OWNER] += list_hashes[Access.TEAM]
    return hashes


class ChangeLog:
    """One snapshot's entities. Each `*_serials` holds the serial numbers of the last changes."""

    def __init__(
        self,
        schema: EntitySchema,
        serial: int,
        keys: Integers,
        entities: Entities,
        previous: ChangeLog | None,
    ) -> None:
        self.keys, self.entities, self._list_hashes = keys, entities, _hash_lists(entities)
        is_used = np.bitwise_or.reduce(entities.fields, axis=1) != 0
        if previous is not None:
            is_used[previous.columns] = True
        self.columns: Integers = np.flatnonzero(is_used)
        """The columns that have ever been nonzero. `fields` and `field_serials` have only these."""
        self.fields = entities.fields[self.columns]
        current = (entities.motions, self.fields, self._list_hashes)
        if previous is None or not len(previous.keys):
            serials = [np.full(values.shape, serial, np.int32) for values in current]
        else:
            # A new entity is compared with an arbitrary one: every client gets it in full anyway.
            indices, _ = merge_sorted(previous.keys, keys)
            previous._add_columns(self.columns)
            old = (previous.entities.motions, previous.fields, previous._list_hashes)
            serials = [old_serials.take(indices, axis=-1) for old_serials in previous._serials]
            for values, old_values, new_serials in zip(current, old, serials, strict=True):
                np.putmask(new_serials, values != old_values.take(indices, axis=-1), serial)
        self._serials: list[NDArray[np.int32]] = serials
        motion_serials, self.field_serials, self.list_serials = serials
        self.motion_serials = motion_serials.max(axis=0)
        self.detail_serials = self.list_serials.max(axis=0)
        """By access and entity, the last change of any readable field or list."""
        for access, access_serials in zip(Access, self.detail_serials, strict=True):
            readable_serials = self.field_serials[schema.column_access[self.columns] == access]
            np.maximum(access_serials, readable_serials.max(axis=0, initial=0), out=access_serials)
            if access:
                np.maximum(access_serials, self.detail_serials[access - 1], out=access_serials)

    def count_changed_rows(
        self, indices: Integers, access: Integers, serials: Integers
    ) -> Integers:
        """Return, for each pair, the readable rows of its lists that changed after its serial."""
        counts, entity_count = np.zeros(len(indices), np.int64), len(self.keys)
        cells = access * entity_count + indices
        for list_serials, (owners, _, row_access) in zip(
            self.list_serials, self.entities.lists, strict=True
        ):
            if len(owners):
                changed = np.flatnonzero(list_serials.take(cells) > serials)
                keys = np.sort(owners * len(Access) + row_access, kind="stable")
                starts = indices[changed] * len(Access)
                stops = keys.searchsorted(starts + access[changed], "right")
                counts[changed] += stops - keys.searchsorted(starts)
        return counts

    def _add_columns(self, columns: Integers) -> None:
        """Extend the fields to `columns`, a superset, with zeros that have never changed."""
        if len(columns) > len(self.columns):
            field_serials = np.zeros((len(columns), len(self.keys)), np.int32)
            field_serials[columns.searchsorted(self.columns)] = self.field_serials
            self.fields, self._serials[1] = self.entities.fields[columns], field_serials

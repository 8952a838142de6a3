"""What each client has acknowledged of each entity, as arrays sorted by (seat, entity key)."""

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Integers
from prowess.world.replication import find_sorted

KEY_BITS = 38
KEY_MASK = (1 << KEY_BITS) - 1
NO_BASELINE = -1
_ACKNOWLEDGED, _FIRST, _LAST_SENT, _ACCESS, _ID = range(5)


def merge_sorted(old_keys: Integers, keys: Integers) -> tuple[Integers, NDArray[np.bool]]:
    """Like `find_sorted`, for sorted `keys`. A stable sort merges two runs in linear time."""
    if not len(old_keys):
        return find_sorted(old_keys, keys)
    merged = np.concatenate([old_keys << 1, keys << 1 | 1])
    merged.sort(kind="stable")
    indices = np.maximum((merged & 1 != 0).nonzero()[0] - np.arange(1, len(keys) + 1), 0)
    return indices, old_keys[indices] == keys


class Baselines:
    """A pair key is `seat << KEY_BITS | entity key`. Times are serial numbers of snapshots."""

    def __init__(self) -> None:
        self.keys: Integers = np.empty(0, np.int64)
        self._columns = np.empty((5, 0), np.int64)
        self.removed_keys: Integers = np.empty(0, np.int64)
        """The pairs that are no longer relevant, until the client acknowledges that."""
        self._removal_serials = np.empty(0, np.int64)
        self.dropped_pairs = self.keys, self.access
        """The keys and access of the pairs that the last `replace_pairs` dropped."""
        self._acknowledgements: list[tuple[int, Integers]] = []

    @property
    def acknowledged_serials(self) -> Integers:
        return self._columns[_ACKNOWLEDGED]

    @property
    def last_sent_serials(self) -> Integers:
        """Negative for a pair that has never been sent: minus its first serial."""
        return self._columns[_LAST_SENT]

    @property
    def access(self) -> Integers:
        return self._columns[_ACCESS]

    def acknowledge(self, serial: int, pair_keys: Integers) -> None:
        self._acknowledgements.append((serial, pair_keys))

    def forget_seat(self, seat: int) -> None:
        self._apply_acknowledgements()
        is_kept = self.keys >> KEY_BITS != seat
        self.keys, self._columns = self.keys[is_kept], self._columns[:, is_kept]
        self._select_removals(self.removed_keys >> KEY_BITS != seat)

    def _select_removals(self, selection: NDArray[np.bool] | Integers) -> None:
        self.removed_keys = self.removed_keys[selection]
        self._removal_serials = self._removal_serials[selection]

    def _apply_acknowledgements(self) -> None:
        if not self._acknowledgements:
            return
        packet_serials, packet_keys = zip(*self._acknowledgements, strict=True)
        self._acknowledgements = []
        keys = np.concatenate(packet_keys)
        serials = np.repeat(packet_serials, list(map(len, packet_keys)))
        indices, is_found = find_sorted(self.keys, keys)
        if len(self.keys):
            is_found &= serials >= self._columns[_FIRST][indices]
            np.maximum.at(self._columns[_ACKNOWLEDGED], indices[is_found], serials[is_found])
        if len(self.removed_keys):
            keys, serials = keys[~is_found], serials[~is_found]
            indices, is_found = find_sorted(self.removed_keys, keys)
            is_kept = np.ones(len(self.removed_keys), bool)
            is_kept[indices[is_found & (serials >= self._removal_serials[indices])]] = False
            self._select_removals(is_kept)

    def replace_pairs(self, serial: int, keys: Integers, access: Integers, ids: Integers) -> None:
        """Make the sorted `keys` the relevant pairs. A change of access discards a baseline."""
        self._apply_acknowledgements()
        indices, is_old = merge_sorted(self.keys, keys)
        is_dropped = np.ones(len(self.keys), bool)
        is_dropped[indices[is_old]] = False
        self.dropped_pairs = self.keys[is_dropped], self.access[is_dropped]
        is_dropped &= self.last_sent_serials > 0
        returned_indices, has_returned = find_sorted(keys, self.removed_keys)
        self._select_removals(~has_returned)
        self.removed_keys = np.append(self.removed_keys, self.keys[is_dropped])
        self._removal_serials = np.append(self._removal_serials, np.full(is_dropped.sum(), serial))
        self._select_removals(np.argsort(self.removed_keys, kind="stable"))

        is_empty = len(self.keys) == 0
        columns = np.zeros((5, len(keys)), np.int64) if is_empty else self._columns.take(indices, 1)
        is_reset = ~is_old | (columns[_ACCESS] != access) | (columns[_ID] != ids)
        columns[_ACKNOWLEDGED][is_reset], columns[_FIRST][is_reset] = NO_BASELINE, serial
        columns[_LAST_SENT][~is_old] = -serial
        # The client may still hold an entity whose removal it has not acknowledged.
        columns[_LAST_SENT][returned_indices[has_returned]] = serial - 1
        columns[_ACCESS], columns[_ID] = access, ids
        self.keys, self._columns = keys, columns

    def find_access(self, pair_keys: Integers) -> Integers:
        """Return the access of each pair, or -1 if it is not relevant."""
        indices, is_found = find_sorted(self.keys, pair_keys)
        return np.where(is_found, self.access[indices] if len(self.keys) else 0, -1)

    def find_id(self, seat: int, number: int) -> int:
        """Return the server's id of an actor that is relevant to `seat`, and otherwise 0."""
        key = seat << KEY_BITS | number & KEY_MASK
        index = self.keys.searchsorted(key)
        is_found = index < len(self.keys) and self.keys[index] == key
        return int(self._columns[_ID, index]) if is_found else 0

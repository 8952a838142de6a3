"""The client's copy of its relevant entities, and the interpolation of their transforms."""

from math import pi, tau

import numpy as np

from prowess.arguments import Floats, Integers
from prowess.net.messages import ProtocolError
from prowess.net.replication.channel import HISTORY_LENGTH
from prowess.net.replication.lag_compensation import TELEPORT_SPEED
from prowess.net.replication.records import FULL, REMOVED, Records
from prowess.world.replication import (
    LIST_WIDTHS,
    OWN_SLOT,
    POSITION_STEPS,
    PROJECTILE_KEY,
    YAW_STEPS,
    Column,
    create_ids,
    find_sorted,
)

MAX_ENTITIES = 1 << 21
MAX_INTERPOLATION_SECONDS = 0.5
_MOTION_SCALE = np.array([[1 / POSITION_STEPS], [1 / POSITION_STEPS], [tau / YAW_STEPS]])
_KEY, _SERIAL, _IS_ALIVE, _SAMPLE_TICK, _SAMPLE_GAP = range(5)
_START, _END, _START_TICK, _END_TICK = slice(0, 4), slice(4, 8), 8, 9


class EntityTable:
    """Columns are indexed by local slot, so their size does not depend on the server's world.

    A removed entity keeps its slot for a while, so that a late packet cannot revive it.
    """

    def __init__(self, column_count: int, tick_rate: int) -> None:
        self._tick_rate = tick_rate
        self._status = np.zeros((5, OWN_SLOT + 1), np.int64)
        self._segments = np.zeros((10, OWN_SLOT + 1))
        self.fields = np.zeros((column_count, OWN_SLOT + 1), np.int32)
        self.lists = [np.empty((0, 1 + width), np.int64) for width in LIST_WIDTHS]
        """Each row starts with its owner's slot."""
        self.own_number = self.newest_serial = self.max_number = 0
        self._index_keys()

    @property
    def slot_count(self) -> int:
        return self._status.shape[1]

    def _index_keys(self) -> None:
        slots = np.flatnonzero(self._status[_KEY])
        self._sorted_slots = slots[np.argsort(self._status[_KEY][slots], kind="stable")]
        self._sorted_keys = self._status[_KEY][self._sorted_slots]

    def _find_slots(self, keys: Integers) -> Integers:
        """Return the slot of each key, or 0."""
        indices, is_found = find_sorted(self._sorted_keys, keys)
        return self._sorted_slots[indices] * is_found if len(self._sorted_keys) else indices

    def find_ids(self, numbers: Integers) -> Integers:
        """Return the local id of each actor number, or 0 if it is unknown."""
        if not np.count_nonzero(numbers):
            return numbers
        if len(numbers) == 1 and numbers[0] == self.own_number:  # most of an own state's columns
            return np.array([create_ids(self.own_number, OWN_SLOT)])
        slots = np.where(numbers == self.own_number, OWN_SLOT, self._find_slots(numbers))
        ids: Integers = create_ids(numbers, slots)
        return ids * ((slots > 0) & (numbers > 0) & (numbers < PROJECTILE_KEY))

    def reserve_slots(self, keys: Integers) -> Integers:
        """Return a slot for each of the distinct `keys`. A new one is not alive."""
        slots = self._find_slots(keys)
        is_new = slots == 0
        if new_count := np.count_nonzero(is_new):
            is_free = (self._status[_IS_ALIVE] == 0) & (
                (self._status[_SERIAL] < self.newest_serial - 2 * HISTORY_LENGTH)
                | (self._status[_KEY] == 0)
            )
            is_free[: OWN_SLOT + 1] = is_free[slots] = False
            free_slots, old_count = np.flatnonzero(is_free), self.slot_count
            if (missing_count := new_count - len(free_slots)) > 0:
                if old_count + missing_count > MAX_ENTITIES:
                    raise ProtocolError(f"more than {MAX_ENTITIES:,} entities")
                padding = ((0, 0), (0, int(missing_count) + old_count // 8 + 8))
                self._status = np.pad(self._status, padding)
                self._segments = np.pad(self._segments, padding)
                self.fields = np.pad(self.fields, padding)
                free_slots = np.append(free_slots, np.arange(old_count, self.slot_count))
            slots[is_new] = new_slots = free_slots[:new_count]
            self._status[:, new_slots] = 0
            self._status[_KEY, new_slots] = keys[is_new]
            self._status[_SERIAL, new_slots] = self.newest_serial - HISTORY_LENGTH
            numbers = keys[keys < PROJECTILE_KEY]
            self.max_number = int(numbers.max(initial=self.max_number))
            self._index_keys()
        return slots

    def remove_all(self) -> None:
        """Start a new connection. Actors that the server sends again keep their ids."""
        self._status[_SERIAL:] = self.newest_serial = 0

    def apply_records(self, records: Records, serial: int, tick: int, render_tick: float) -> None:
        self.newest_serial = max(self.newest_serial, serial)
        all_slots, types = self.reserve_slots(records.keys), records.types
        was_alive = self._status[_IS_ALIVE][all_slots] != 0
        is_applied = (self._status[_SERIAL][all_slots] < serial) & (was_alive | (types >= FULL))
        slots = all_slots[is_applied]
        self._status[_SERIAL][slots] = serial
        self._status[_IS_ALIVE][slots] = types[is_applied] != REMOVED
        self.fields[:, all_slots[is_applied & (types == FULL)]] = 0
        indices, columns, values = records.cells
        is_kept = is_applied[indices]
        self.fields[columns[is_kept], all_slots[indices[is_kept]]] = values[is_kept]
        for list_index, (replaced, owners, rows) in enumerate(records.lists):
            old_rows = self.lists[list_index]
            if len(replaced) and len(rows) + len(old_rows):
                is_replaced = np.zeros(self.slot_count, bool)
                is_replaced[all_slots[replaced[is_applied[replaced]]]] = True
                new_rows = np.column_stack([all_slots[owners], rows])[is_applied[owners]]
                self.lists[list_index] = np.vstack(
                    [old_rows[~is_replaced[old_rows[:, 0]]], new_rows]
                )
        motions = records.motions[:, is_applied] * _MOTION_SCALE
        self._add_samples(slots, motions, ~was_alive[is_applied], tick, render_tick)

    def _add_samples(
        self, slots: Integers, motions: Floats, is_new: Integers, tick: int, render_tick: float
    ) -> None:
        """Start a segment from each entity's displayed transform to its new one."""
        segments = self._segments.take(slots, axis=1)
        starts, ends = self.interpolate(segments, render_tick), segments[_END]
        old_ends = ends[:2].copy()
        ends[:2], ends[3] = motions[:2], motions[2]
        ends[2] = self.fields[Column.Y][slots] / POSITION_STEPS
        starts[3] = ends[3] + (starts[3] - ends[3] + pi) % tau - pi
        max_gap = MAX_INTERPOLATION_SECONDS * self._tick_rate
        gaps = np.minimum(np.maximum(tick - self._status[_SAMPLE_TICK][slots], 1), max_gap)
        max_steps = np.minimum(gaps * (TELEPORT_SPEED / self._tick_rate), TELEPORT_SPEED / 4)
        snaps = is_new | (np.hypot(*(ends[:2] - old_ends)) > max_steps)
        segments[_START], segments[_START_TICK] = np.where(snaps, ends, starts), render_tick
        # An entity that the budget updates rarely takes until its next update to arrive.
        usual_gaps = np.minimum(gaps, self._status[_SAMPLE_GAP][slots])
        segments[_END_TICK] = np.maximum(render_tick + np.maximum(usual_gaps, 1), tick)
        self._segments[:, slots] = segments
        self._status[_SAMPLE_TICK][slots], self._status[_SAMPLE_GAP][slots] = tick, gaps

    def select_alive(self) -> tuple[Integers, Integers, Floats]:
        """Return the slots, keys and segments of the other actors, then of the projectiles."""
        keys, is_alive = self._status[_KEY], self._status[_IS_ALIVE] != 0
        is_alive &= keys != self.own_number
        is_actor = keys < PROJECTILE_KEY
        slots = np.append(np.flatnonzero(is_alive & is_actor), np.flatnonzero(is_alive & ~is_actor))
        return slots, keys[slots], self.select_segments(slots)

    def select_segments(self, slots: Integers) -> Floats:
        return self._segments.take(slots, axis=1)

    def select_lists(self, slots: Integers) -> list[tuple[Integers, Integers]]:
        """Return, for each list, the sorted index in `slots` of each row's owner, and the rows."""
        indices = np.full(self.slot_count, -1)
        indices[slots] = np.arange(len(slots))
        lists = []
        for list_index, rows in enumerate(self.lists):
            if len(rows):
                rows = rows[indices[rows[:, 0]] >= 0]
                self.lists[list_index] = rows = rows[np.argsort(rows[:, 0], kind="stable")]
            lists.append((indices[rows[:, 0]], rows[:, 1:]))
        return lists

    @staticmethod
    def interpolate(segments: Floats, tick: float) -> Floats:
        """Return the x, z, y and yaw of each of `segments` at `tick`."""
        durations = np.maximum(segments[_END_TICK] - segments[_START_TICK], 1e-9)
        fractions = np.minimum(np.maximum((tick - segments[_START_TICK]) / durations, 0.0), 1.0)
        return segments[_START] + (segments[_END] - segments[_START]) * fractions

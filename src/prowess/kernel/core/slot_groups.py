"""Skipping of slot ranges without living actors, so that a scan follows the living."""

from prowess.kernel.intrinsics import (
    count_trailing_zeros,
    inline_function,
    outlined_function,
    scan_masked_equal,
)
from prowess.kernel.layout.state import SLOT_GROUP_SIZE
from prowess.kernel.layout.tables import Tables


@inline_function
def find_live_slot_group(tables: Tables, start_slot: int, end_slot: int) -> int:
    """Return the first slot of the next group with a living actor, or at least `end_slot`."""
    while start_slot < end_slot and tables.group_alive_counts[start_slot // SLOT_GROUP_SIZE] == 0:
        live_mask = ~scan_masked_equal(
            tables.group_alive_counts, start_slot // SLOT_GROUP_SIZE, 255, 0
        )
        start_slot += SLOT_GROUP_SIZE * (count_trailing_zeros(live_mask) if live_mask else 64)
    return start_slot


@inline_function
def find_live_slot(tables: Tables, slot: int) -> int:
    """Return `slot`, or a later one if it starts a group with no living actor."""
    if slot & (SLOT_GROUP_SIZE - 1) != 0:
        return slot
    return skip_vacant_groups(tables, slot)


@outlined_function
def skip_vacant_groups(tables: Tables, start_slot: int) -> int:
    return find_live_slot_group(tables, start_slot, tables.handles.header.count)

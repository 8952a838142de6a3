"""Move the heap's live blocks to its start, so that its used size follows the living actors."""

from prowess.kernel.actors.cloning import (
    clone_heap_blocks,
    clone_list,
    clone_variables,
    try_reserve_clone_capacity,
)
from prowess.kernel.core.slot_groups import find_live_slot_group
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.state import (
    CELL_WORDS,
    INTEGER_WORDS,
    MAX_PARTITIONS,
    MAX_SLAB_WORDS,
    SIZE_CLASS_COUNT,
    SLOT_GROUP_SIZE,
    SLOT_MASK,
)
from prowess.kernel.layout.tables import Tables


@kernel_function
def copy_live_blocks(tables: Tables) -> bool:
    """Copy every live block to the heap's end, and abandon all other blocks.

    Return False if the heap needs more capacity. It is then still consistent.
    """
    for index in range(MAX_PARTITIONS):
        tables.arenas[index].next_word = tables.arenas[index].end_word = 0
    for index in range(MAX_PARTITIONS * SIZE_CLASS_COUNT):
        tables.free_lists[index] = 0
    slot_count = tables.handles.header.count
    first_slot = find_live_slot_group(tables, 0, slot_count)
    while first_slot < slot_count:
        for actor_slot in range(first_slot, min(first_slot + SLOT_GROUP_SIZE, slot_count)):
            if tables.handles[actor_slot] > 0:
                if not try_reserve_clone_capacity(tables, actor_slot):
                    return False
                clone_heap_blocks(tables, actor_slot, tables.handles[actor_slot])
                tables.single_playback_rows[actor_slot] = 0
        first_slot = find_live_slot_group(tables, first_slot + SLOT_GROUP_SIZE, slot_count)
    for index in range(tables.projectiles.header.count):
        if tables.heap.header.count > tables.heap.header.limit:
            return False
        projectile = tables.projectiles[index]
        sender_slot = projectile.sender & SLOT_MASK
        clone_list(tables, sender_slot, projectile.hit_targets, INTEGER_WORDS)
        projectile.variable_start = clone_variables(
            tables, sender_slot, projectile.variable_start, projectile.variable_count
        )
    return tables.heap.header.count <= tables.heap.header.limit


@kernel_function
def compact_heap(tables: Tables, first_word: int) -> bool:
    """Copy the live blocks to the end, then back to `first_word`. Return False to grow and retry.

    They stay at the end if the second copy could reach the first.
    """
    heap = tables.heap.header
    copy_start = heap.count
    if not copy_live_blocks(tables):
        return False
    slab_words = tables.thread_state.partition_count * MAX_SLAB_WORDS
    if first_word + 2 * (heap.count - copy_start) + slab_words + CELL_WORDS <= copy_start:
        heap.count = first_word
        copy_live_blocks(tables)
    return True

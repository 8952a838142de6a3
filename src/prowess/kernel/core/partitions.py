"""The mapping from actor slots to partitions."""

from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.state import (
    MAX_BLOCK_SLOTS,
    MIN_BLOCK_SLOTS,
    RECIPROCAL_BITS,
    SLOT_GROUP_SIZE,
)
from prowess.kernel.layout.tables import Tables


@kernel_function
def get_slot_block_index(tables: Tables, actor_slot: int) -> int:
    return actor_slot * tables.thread_state.block_reciprocal >> RECIPROCAL_BITS


@kernel_function
def assign_slots_to_partitions(tables: Tables) -> None:
    """Choose the block size for the current slot count. Call this between frames.

    Blocks are large because, at each block boundary, a core prefetches another partition's rows.
    """
    thread_state = tables.thread_state
    slot_count = tables.handles.header.count // thread_state.partition_count
    slot_count //= slot_count // MAX_BLOCK_SLOTS + 1  # equal numbers of blocks per partition
    slots_per_block = max(
        slot_count + SLOT_GROUP_SIZE - slot_count % SLOT_GROUP_SIZE, MIN_BLOCK_SLOTS
    )
    if slots_per_block != thread_state.slots_per_block:
        thread_state.slots_per_block = slots_per_block
        thread_state.block_reciprocal = (1 << RECIPROCAL_BITS) // slots_per_block + 1
        actor_flags = 0
        for partition_index in range(thread_state.partition_count):
            actor_flags |= tables.arenas[partition_index].actor_flags
        for partition_index in range(thread_state.partition_count):
            tables.arenas[partition_index].actor_flags = actor_flags


@kernel_function
def get_partition_index(tables: Tables, actor_slot: int) -> int:
    """Return the partition that processes `actor_slot`. `partition_count` is a power of two."""
    return get_slot_block_index(tables, actor_slot) & (tables.thread_state.partition_count - 1)

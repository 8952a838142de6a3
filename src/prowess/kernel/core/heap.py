"""The block allocator of the shared heap, and the lists stored in its blocks."""

from prowess.kernel.core.partitions import get_partition_index
from prowess.kernel.intrinsics import (
    atomic_add,
    clear_row,
    cold_function,
    expect_false,
    inline_function,
    kernel_function,
)
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.state import (
    CELL_WORDS,
    MAX_SLAB_WORDS,
    MIN_SLAB_WORDS,
    SIZE_CLASS_COUNT,
    HeapList,
)
from prowess.kernel.layout.tables import Tables


@kernel_function
def get_size_class(word_count: int) -> int:
    """Return the smallest n for which a block of 2 ** n cells holds `word_count` words."""
    size_class = 0
    while CELL_WORDS << size_class < word_count:
        size_class += 1
    return size_class


@kernel_function
def free_slab_cells(tables: Tables, actor_slot: int, end_word: int) -> None:
    """Move the cells of the partition's slab before `end_word` to the smallest free list."""
    arena = tables.arenas[get_partition_index(tables, actor_slot)]
    while arena.next_word < end_word:
        free_block(tables, actor_slot, arena.next_word, CELL_WORDS)
        arena.next_word += CELL_WORDS


@cold_function
def allocate_from_slab(tables: Tables, actor_slot: int, word_count: int) -> int:
    """Bump-allocate a block, aligned for the largest item, and return its first word."""
    arena = tables.arenas[get_partition_index(tables, actor_slot)]
    if word_count > arena.largest_block_words:
        # The heap's margin depends on the largest block, so Python must recompute it.
        arena.largest_block_words = word_count
        tables.partition.stop_status = Status.GROW
    if word_count > CELL_WORDS and arena.next_word & CELL_WORDS:
        free_slab_cells(tables, actor_slot, arena.next_word + CELL_WORDS)
    if arena.next_word + word_count > arena.end_word:
        # Large slabs reduce false sharing between partitions, but waste their unused part.
        scaled_words = tables.heap.header.count // (64 * MIN_SLAB_WORDS) * MIN_SLAB_WORDS
        slab_words = max(min(max(scaled_words, MIN_SLAB_WORDS), MAX_SLAB_WORDS), word_count)
        start = atomic_add(tables.heap.header, slab_words)
        if start + slab_words > tables.heap.header.limit:
            tables.partition.stop_status = Status.GROW
            if start + slab_words > tables.heap.header.capacity:
                tables.partition.overrun = 1
        if slab_words == word_count:
            return start
        free_slab_cells(tables, actor_slot, arena.end_word)
        arena.next_word = start
        arena.end_word = start + slab_words
    arena.next_word += word_count
    return arena.next_word - word_count


@kernel_function
def allocate_block(tables: Tables, actor_slot: int, word_count: int) -> int:
    """Allocate a block from the arena of the actor's partition, and return its first word."""
    size_class = get_size_class(word_count)
    free_list_index = get_partition_index(tables, actor_slot) * SIZE_CLASS_COUNT + size_class
    start = tables.free_lists[free_list_index]
    if start == 0:
        return allocate_from_slab(tables, actor_slot, CELL_WORDS << size_class)
    tables.free_lists[free_list_index] = tables.heap[start]
    return start


@kernel_function
def free_block(tables: Tables, actor_slot: int, start: int, word_count: int) -> None:
    if word_count > 0:
        free_list_index = get_partition_index(
            tables, actor_slot
        ) * SIZE_CLASS_COUNT + get_size_class(word_count)
        tables.heap[start] = tables.free_lists[free_list_index]
        tables.free_lists[free_list_index] = start


@kernel_function
def copy_block(
    tables: Tables, actor_slot: int, start: int, word_count: int, capacity_words: int
) -> int:
    """Allocate `capacity_words`, copy `word_count` words from `start`, and return the new start."""
    copy_start = allocate_block(tables, actor_slot, capacity_words)
    for offset in range(word_count):
        tables.heap[copy_start + offset] = tables.heap[start + offset]
    return copy_start


@kernel_function
def clear_list(tables: Tables, actor_slot: int, heap_list: HeapList, item_words: int) -> None:
    free_block(tables, actor_slot, heap_list.start * item_words, heap_list.capacity * item_words)
    clear_row(heap_list)


@cold_function
def reallocate_list(
    tables: Tables, actor_slot: int, heap_list: HeapList, item_words: int, item_count: int
) -> None:
    """Move `heap_list` to a new, unshared block with capacity for `item_count` items."""
    capacity_words = CELL_WORDS << get_size_class(item_count * item_words)
    start = copy_block(
        tables,
        actor_slot,
        heap_list.start * item_words,
        heap_list.count * item_words,
        capacity_words,
    )
    free_block(tables, actor_slot, heap_list.start * item_words, heap_list.capacity * item_words)
    heap_list.start = start // item_words
    heap_list.capacity = capacity_words // item_words


@kernel_function
def ensure_unique_list(
    tables: Tables, actor_slot: int, heap_list: HeapList, item_words: int
) -> None:
    """Copy `heap_list` before a write if it is shared, which a capacity of 0 indicates."""
    if heap_list.capacity < heap_list.count:
        reallocate_list(tables, actor_slot, heap_list, item_words, heap_list.count)


@inline_function
def append_list_item(tables: Tables, actor_slot: int, heap_list: HeapList, item_words: int) -> int:
    """Append an item and return its row index. Earlier references into the list become invalid."""
    if expect_false(heap_list.count >= heap_list.capacity):
        reallocate_list(tables, actor_slot, heap_list, item_words, heap_list.count + 1)
    heap_list.count += 1
    return heap_list.start + heap_list.count - 1


@kernel_function
def delete_list_item(tables: Tables, heap_list: HeapList, item_words: int, index: int) -> None:
    heap_list.count -= 1
    for word in range(
        (heap_list.start + index) * item_words, (heap_list.start + heap_list.count) * item_words
    ):
        tables.heap[word] = tables.heap[word + item_words]

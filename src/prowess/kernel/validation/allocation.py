"""Check that each heap cell has one owner, and that each slot is alive, free or vacant."""

from prowess.kernel.core.heap import get_size_class
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.state import (
    ABILITY_INSTANCE_WORDS,
    ACTIVITY_WORDS,
    CELL_WORDS,
    CONTROLS_WORDS,
    EFFECT_INSTANCE_WORDS,
    GRANT_WORDS,
    INTEGER_WORDS,
    MAX_PARTITIONS,
    NOTIFICATION_WORDS,
    PLAYBACK_WORDS,
    SIZE_CLASS_COUNT,
    SLOT_GROUP_SIZE,
    TAG_COUNT_WORDS,
    VARIABLE_WORDS,
    WAIT_WORDS,
    HeapList,
)
from prowess.kernel.validation.violations import (
    ValidationContext,
    ViolationKind,
    check_equal,
    check_invariant,
    report_violation,
)


@kernel_function
def mark_block(context: ValidationContext, start: int, word_count: int) -> bool:
    """Mark a block as visited. Return False if it is outside the heap or overlaps another."""
    if word_count == 0:
        return True
    if (
        start < 0
        or word_count < 0
        or start + word_count > context.tables.heap.header.count
        or start % CELL_WORDS
    ):
        report_violation(context, ViolationKind.OUTSIDE_HEAP, start, 0.0, 0.0)
        return False
    for cell in range(start // CELL_WORDS, (start + word_count + CELL_WORDS - 1) // CELL_WORDS):
        if context.visited[cell]:
            report_violation(context, ViolationKind.OVERLAP, cell * CELL_WORDS, 0.0, 0.0)
            return False
        context.visited[cell] = True
    return True


@kernel_function
def mark_list(context: ValidationContext, heap_list: HeapList, item_words: int) -> bool:
    check_invariant(
        context,
        0 <= heap_list.count <= heap_list.capacity,
        ViolationKind.OVERFULL,
        heap_list.start * item_words,
    )
    return (
        mark_block(context, heap_list.start * item_words, heap_list.capacity * item_words)
        and heap_list.count <= heap_list.capacity
    )


@kernel_function
def mark_list_unless_shared(
    context: ValidationContext, heap_list: HeapList, item_words: int, shared_words: int
) -> None:
    if (
        heap_list.capacity != 0
        or not 0 <= heap_list.start <= shared_words // item_words - heap_list.count
    ):
        mark_list(context, heap_list, item_words)


@kernel_function
def mark_variables(context: ValidationContext, variable_start: int, variable_count: int) -> None:
    if variable_count != 0:
        mark_block(
            context,
            variable_start * VARIABLE_WORDS,
            CELL_WORDS << get_size_class(variable_count * VARIABLE_WORDS),
        )


@kernel_function
def mark_actor_blocks(context: ValidationContext, actor_slot: int, shared_words: int) -> None:
    tables = context.tables
    header = tables.actor_headers[actor_slot]
    mark_list_unless_shared(context, header.grants, GRANT_WORDS, shared_words)
    mark_list_unless_shared(context, header.tag_counts, TAG_COUNT_WORDS, shared_words)
    if mark_list(context, header.effects, EFFECT_INSTANCE_WORDS):
        for index in range(header.effects.start, header.effects.start + header.effects.count):
            mark_variables(
                context,
                tables.instances[index].variable_start,
                tables.instances[index].variable_count,
            )
    if header.controls != 0 and mark_block(
        context, header.controls * CONTROLS_WORDS, CONTROLS_WORDS
    ):
        mark_list(context, tables.controls[header.controls].timers, INTEGER_WORDS)
    if header.activity == 0 or not mark_block(
        context, header.activity * ACTIVITY_WORDS, ACTIVITY_WORDS
    ):
        return
    activity = tables.activities[header.activity]
    mark_list(context, activity.waits, WAIT_WORDS)
    mark_list(context, activity.notifications, NOTIFICATION_WORDS)
    if mark_list(context, activity.ability_instances, ABILITY_INSTANCE_WORDS):
        for index in range(
            activity.ability_instances.start,
            activity.ability_instances.start + activity.ability_instances.count,
        ):
            mark_variables(
                context,
                tables.ability_instances[index].variable_start,
                tables.ability_instances[index].variable_count,
            )
            mark_list(context, tables.ability_instances[index].owned_effects, VARIABLE_WORDS)
    playbacks = activity.playbacks
    if mark_list(context, playbacks, PLAYBACK_WORDS):
        for index in range(playbacks.start, playbacks.start + playbacks.count):
            mark_list(context, tables.playbacks[index].links, VARIABLE_WORDS)


@kernel_function
def validate_heap(context: ValidationContext, shared_words: int) -> None:
    tables = context.tables
    cell_count = tables.heap.header.count // CELL_WORDS
    for cell in range(cell_count):
        context.visited[cell] = False
    mark_block(context, 0, shared_words)
    for partition_index in range(MAX_PARTITIONS):
        mark_block(
            context,
            tables.arenas[partition_index].next_word,
            tables.arenas[partition_index].end_word - tables.arenas[partition_index].next_word,
        )
        for size_class in range(SIZE_CLASS_COUNT):
            start = tables.free_lists[partition_index * SIZE_CLASS_COUNT + size_class]
            while start != 0 and mark_block(context, start, CELL_WORDS << size_class):
                start = tables.heap[start]
    for index in range(tables.projectiles.header.count):
        mark_list(context, tables.projectiles[index].hit_targets, INTEGER_WORDS)
        mark_variables(
            context,
            tables.projectiles[index].variable_start,
            tables.projectiles[index].variable_count,
        )
    for actor_slot in range(1, tables.handles.header.count):
        if tables.handles[actor_slot] > 0:
            context.task.actor_slot = actor_slot
            mark_actor_blocks(context, actor_slot, shared_words)
    context.task.actor_slot = 0
    for cell in range(1, cell_count):
        if context.visited[cell - 1] and not context.visited[cell]:
            report_violation(context, ViolationKind.LEAK, cell * CELL_WORDS, 0.0, 0.0)


@kernel_function
def validate_slots(context: ValidationContext) -> None:
    tables = context.tables
    slot_count = tables.handles.header.count
    alive_count = 0
    for slot in range(1, slot_count):
        context.visited[slot] = tables.handles[slot] >= 0
        alive_count += tables.handles[slot] > 0
    for group in range((slot_count + SLOT_GROUP_SIZE - 1) // SLOT_GROUP_SIZE):
        group_count = 0
        for slot in range(group * SLOT_GROUP_SIZE, min((group + 1) * SLOT_GROUP_SIZE, slot_count)):
            group_count += tables.handles[slot] > 0
        check_equal(
            context, tables.group_alive_counts[group], group_count, ViolationKind.ALIVE_COUNT, 0
        )
    check_equal(context, tables.clock.alive_count, alive_count, ViolationKind.ALIVE_COUNT, 0)
    for index in range(tables.clock.first_free_slot, tables.free_slots.header.count):
        slot = tables.free_slots[index].slot
        if 0 < slot < slot_count and not context.visited[slot]:
            context.visited[slot] = True
        else:
            report_violation(context, ViolationKind.SLOT_OWNERSHIP, slot, 0.0, 0.0)
    for slot in range(1, slot_count):
        check_invariant(context, context.visited[slot], ViolationKind.SLOT_OWNERSHIP, slot)

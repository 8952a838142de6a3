"""Copy all of an actor's state to another slot."""

from prowess.kernel.actors.clock import set_actor_enabled
from prowess.kernel.actors.lifecycle import allocate_actor_slot
from prowess.kernel.core.actor_rows import get_activity, get_attribute_value, get_controls
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.dirty_flags import set_actor_flag
from prowess.kernel.core.heap import copy_block, reallocate_list
from prowess.kernel.core.owners import cache_top_owner
from prowess.kernel.core.random import derive_random_state
from prowess.kernel.evaluation.segment_trees import invalidate_segment_trees
from prowess.kernel.intrinsics import copy_row, kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import (
    ABILITY_INSTANCE_WORDS,
    ACTIVITY_WORDS,
    CONTROLS_WORDS,
    EFFECT_INSTANCE_WORDS,
    GRANT_WORDS,
    INTEGER_WORDS,
    MIN_SLAB_WORDS,
    NOTIFICATION_WORDS,
    PLAYBACK_WORDS,
    TAG_COUNT_WORDS,
    VARIABLE_WORDS,
    WAIT_WORDS,
    HeapList,
)
from prowess.kernel.layout.tables import Tables


@kernel_function
def clone_list(tables: Tables, actor_slot: int, heap_list: HeapList, item_words: int) -> None:
    if heap_list.capacity > 0:
        capacity = heap_list.capacity
        heap_list.capacity = 0
        reallocate_list(tables, actor_slot, heap_list, item_words, capacity)


@kernel_function
def clone_variables(
    tables: Tables, actor_slot: int, variable_start: int, variable_count: int
) -> int:
    if variable_count == 0:
        return 0
    word_count = variable_count * VARIABLE_WORDS
    block_start = copy_block(
        tables, actor_slot, variable_start * VARIABLE_WORDS, word_count, word_count
    )
    return block_start // VARIABLE_WORDS


@kernel_function
def clone_activity(tables: Tables, actor_slot: int, original_handle: int) -> None:
    header = tables.actor_headers[actor_slot]
    header.activity = (
        copy_block(
            tables, actor_slot, header.activity * ACTIVITY_WORDS, ACTIVITY_WORDS, ACTIVITY_WORDS
        )
        // ACTIVITY_WORDS
    )
    activity = get_activity(tables, actor_slot)
    clone_list(tables, actor_slot, activity.ability_instances, ABILITY_INSTANCE_WORDS)
    clone_list(tables, actor_slot, activity.waits, WAIT_WORDS)
    clone_list(tables, actor_slot, activity.notifications, NOTIFICATION_WORDS)
    clone_list(tables, actor_slot, activity.playbacks, PLAYBACK_WORDS)
    for row_index in range(
        activity.ability_instances.start,
        activity.ability_instances.start + activity.ability_instances.count,
    ):
        ability_instance = tables.ability_instances[row_index]
        ability_instance.variable_start = clone_variables(
            tables, actor_slot, ability_instance.variable_start, ability_instance.variable_count
        )
        clone_list(tables, actor_slot, ability_instance.owned_effects, VARIABLE_WORDS)
        if ability_instance.target == original_handle:
            ability_instance.target = tables.handles[actor_slot]
    for index in range(activity.playbacks.count):
        clone_list(
            tables,
            actor_slot,
            tables.playbacks[activity.playbacks.start + index].links,
            VARIABLE_WORDS,
        )


@kernel_function
def try_reserve_clone_capacity(tables: Tables, original_slot: int) -> bool:
    """Reserve heap for the variables of each row. The lists themselves fit the heap's margin."""
    word_count = 0
    effects = tables.actor_headers[original_slot].effects
    for row_index in range(effects.start, effects.start + effects.count):
        word_count += tables.instances[row_index].variable_count * VARIABLE_WORDS
    ability_instances = get_activity(tables, original_slot).ability_instances
    for row_index in range(
        ability_instances.start, ability_instances.start + ability_instances.count
    ):
        word_count += (
            tables.ability_instances[row_index].variable_count
            + tables.ability_instances[row_index].owned_effects.capacity
        ) * VARIABLE_WORDS
    # Size-class rounding and unused slab remainders can take several times as many words.
    return try_reserve_rows(tables, tables.heap.header, 8 * word_count + MIN_SLAB_WORDS)


@kernel_function
def clone_heap_blocks(tables: Tables, actor_slot: int, original_handle: int) -> None:
    """Replace each heap block of the actor with a copy that refers to it, not to the original."""
    header = tables.actor_headers[actor_slot]
    clone_list(tables, actor_slot, header.effects, EFFECT_INSTANCE_WORDS)
    invalidate_segment_trees(tables, actor_slot)
    clone_list(tables, actor_slot, header.grants, GRANT_WORDS)
    clone_list(tables, actor_slot, header.tag_counts, TAG_COUNT_WORDS)
    for row_index in range(header.effects.start, header.effects.start + header.effects.count):
        instance = tables.instances[row_index]
        instance.variable_start = clone_variables(
            tables, actor_slot, instance.variable_start, instance.variable_count
        )
        if instance.source == original_handle:
            instance.source = tables.handles[actor_slot]
    if header.activity != 0:
        clone_activity(tables, actor_slot, original_handle)
    if header.controls != 0:
        block_start = copy_block(
            tables, actor_slot, header.controls * CONTROLS_WORDS, CONTROLS_WORDS, CONTROLS_WORDS
        )
        header.controls = block_start // CONTROLS_WORDS
        clone_list(tables, actor_slot, get_controls(tables, actor_slot).timers, INTEGER_WORDS)


@kernel_function
def copy_actor_state(tables: Tables, actor_slot: int, original_slot: int) -> None:
    """Copy all state of `original_slot` to the empty `actor_slot`, which already has a handle."""
    header = tables.actor_headers[actor_slot]
    copy_row(header, tables.actor_headers[original_slot])
    copy_row(tables.bodies[actor_slot], tables.bodies[original_slot])
    for attribute_index in range(tables.catalog_info.attribute_count):
        copy_row(
            get_attribute_value(tables, actor_slot, attribute_index),
            get_attribute_value(tables, original_slot, attribute_index),
        )
    word_count = tables.catalog_flags.tag_word_count
    for word_index in range(word_count):
        tables.tag_bits[actor_slot * word_count + word_index] = tables.tag_bits[
            original_slot * word_count + word_index
        ]
    set_actor_flag(tables, actor_slot, tables.actor_flags[original_slot])
    tables.next_timer_times[actor_slot] = tables.next_timer_times[original_slot]
    clone_heap_blocks(tables, actor_slot, tables.handles[original_slot])
    cache_top_owner(tables, actor_slot)
    set_actor_enabled(tables, actor_slot, True)


@kernel_function
def clone_actor(tables: Tables, original_slot: int) -> int:
    """Return the slot of the clone, or NONE if a table needs more capacity."""
    actor_slot = (
        allocate_actor_slot(tables) if try_reserve_clone_capacity(tables, original_slot) else NONE
    )
    if actor_slot != NONE:
        copy_actor_state(tables, actor_slot, original_slot)
        if tables.catalog_flags.has_movement:
            tables.movers[actor_slot].move_x = tables.movers[original_slot].move_x
            tables.movers[actor_slot].move_z = tables.movers[original_slot].move_z
        tables.bodies[actor_slot].generation = tables.frame_state.generation
        tables.actor_headers[actor_slot].random_state = derive_random_state(
            tables.clock.seed, tables.clock.spawn_count
        )
    return actor_slot

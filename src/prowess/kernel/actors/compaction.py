"""Remove an actor's ended effects, abilities, waits and montages from its lists.

Ended rows are only marked, so that the indices in unfinished tasks stay valid. Compaction runs when
no task refers to the actor.
"""

from prowess.kernel.effects.attributes import LAZY_RECOMPUTE_THRESHOLD
from prowess.kernel.evaluation.current_values import get_current_value
from prowess.kernel.evaluation.effect_queries import is_conditional_effect
from prowess.kernel.evaluation.segment_trees import invalidate_segment_trees
from prowess.kernel.intrinsics import (
    cold_function,
    copy_row,
    expect_false,
    expect_true,
    inline_function,
    outlined_function,
)
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import ActivationState, Activity, DirtyFlag, HeapList
from prowess.kernel.layout.tables import Tables


@inline_function
def compact_effects(tables: Tables, actor_slot: int) -> None:
    header = tables.actor_headers[actor_slot]
    invalidate_segment_trees(tables, actor_slot)
    first_index = header.effects.start
    retained_count = 0
    conditional_end_index = 0
    active_modifier_mask = 0
    previous_end_index = header.conditional_end_index
    for index in range(header.effects.count):
        instance = tables.instances[first_index + index]
        if instance.activation_state != ActivationState.REMOVED:
            active_modifier_mask |= tables.fast_paths[instance.effect].active_modifier_mask
            if expect_false(index < previous_end_index) and is_conditional_effect(
                tables.effects[instance.effect]
            ):
                conditional_end_index = retained_count + 1
            if retained_count != index:
                copy_row(tables.instances[first_index + retained_count], instance)
            retained_count += 1
    header.effects.count = retained_count
    header.conditional_end_index = conditional_end_index
    header.active_modifier_mask = active_modifier_mask


@outlined_function
def compact_grants(tables: Tables, grants: HeapList) -> None:
    write_index = grants.start
    for row_index in range(write_index, write_index + grants.count):
        if tables.grants[row_index].ability != NONE:
            copy_row(tables.grants[write_index], tables.grants[row_index])
            write_index += 1
    grants.count = write_index - grants.start


@outlined_function
def compact_activity(tables: Tables, activity: Activity) -> None:
    write_index = activity.ability_instances.start
    for row_index in range(write_index, write_index + activity.ability_instances.count):
        if not tables.ability_instances[row_index].is_removed:
            copy_row(tables.ability_instances[write_index], tables.ability_instances[row_index])
            write_index += 1
    activity.ability_instances.count = write_index - activity.ability_instances.start
    write_index = activity.waits.start
    for row_index in range(write_index, write_index + activity.waits.count):
        if not tables.pending_waits[row_index].is_finished:
            copy_row(tables.pending_waits[write_index], tables.pending_waits[row_index])
            write_index += 1
    activity.waits.count = write_index - activity.waits.start
    write_index = activity.playbacks.start
    for row_index in range(write_index, write_index + activity.playbacks.count):
        if not tables.playbacks[row_index].is_removed:
            copy_row(tables.playbacks[write_index], tables.playbacks[row_index])
            write_index += 1
    activity.playbacks.count = write_index - activity.playbacks.start


@cold_function
def recompute_stale_values(tables: Tables, actor_slot: int) -> None:
    for attribute_index in range(tables.catalog_info.attribute_count):
        get_current_value(tables, actor_slot, attribute_index)


@outlined_function
def compact_actor(tables: Tables, actor_slot: int) -> None:
    header = tables.actor_headers[actor_slot]
    if header.flags & DirtyFlag.ENDED_EFFECTS:
        compact_effects(tables, actor_slot)
        # With no capacity, the list is shared and has no removed rows.
        if expect_false(header.grants.capacity > 0):
            compact_grants(tables, header.grants)
    if header.activity != 0:
        compact_activity(tables, tables.activities[header.activity])
        tables.activities[header.activity].work_count = 0
    if expect_false(header.flags & DirtyFlag.STALE_VALUES != 0):
        recompute_stale_values(tables, actor_slot)
    header.flags &= ~(DirtyFlag.NEEDS_COMPACTION | DirtyFlag.STALE_VALUES | DirtyFlag.ENDED_EFFECTS)


@outlined_function
def compact_actors(tables: Tables, is_end_of_pass: bool) -> None:
    """Compact the queued actors.

    Those with long effect lists wait for the end of the pass, so many hits cost one compaction.
    """
    postponed_count = 0 if is_end_of_pass else tables.partition.postponed_compaction_count
    for row_index in range(postponed_count, tables.compaction_queue.header.count):
        actor_slot = tables.compaction_queue[row_index]
        if (
            is_end_of_pass
            or tables.actor_headers[actor_slot].effects.count <= LAZY_RECOMPUTE_THRESHOLD
        ):
            compact_actor(tables, actor_slot)
        else:
            tables.compaction_queue[postponed_count] = actor_slot
            postponed_count += 1
    tables.partition.postponed_compaction_count = postponed_count
    tables.compaction_queue.header.count = postponed_count


@inline_function
def compact_job_actors(tables: Tables) -> None:
    """Like `compact_actors` within a pass, where a job usually queues only its own actor."""
    queue = tables.compaction_queue
    postponed_count = tables.partition.postponed_compaction_count
    if queue.header.count > postponed_count:
        actor_slot = queue[postponed_count]
        if expect_true(queue.header.count == postponed_count + 1) and expect_true(
            tables.actor_headers[actor_slot].effects.count <= LAZY_RECOMPUTE_THRESHOLD
        ):
            queue.header.count = postponed_count
            compact_actor(tables, actor_slot)
        else:
            compact_actors(tables, False)

"""End and cancel active abilities."""

from enum import IntEnum

from prowess.kernel.abilities.timer_lag import notify_unblocked_casters
from prowess.kernel.core.actor_rows import (
    find_ability_instance,
    find_playback,
    get_ability_instance,
    get_activity,
    get_playback,
)
from prowess.kernel.core.dirty_flags import enqueue_compaction, wake_casters
from prowess.kernel.core.heap import clear_list, free_block
from prowess.kernel.core.results import report_ending
from prowess.kernel.core.tags import any_tag_matches_labels, change_tag_counts
from prowess.kernel.core.tasks import pop_task_with_outcome, push_detached_task
from prowess.kernel.core.variables import has_item
from prowess.kernel.effects.states import push_propagation_if_dirty
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.runtime import Hook
from prowess.kernel.layout.state import VARIABLE_WORDS, AbilityInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Phase, Task, TaskFlag, TaskType


class EndAbilityPhase(IntEnum):
    STOP = 0
    REMOVE_OWNED_EFFECTS = 1  # the `while_active` effects
    PROPAGATE = 2


@kernel_function
def stop_ability_instance(tables: Tables, task: Task, ability_instance: AbilityInstance) -> None:
    actor_slot = task.actor_slot
    ability = tables.abilities[ability_instance.ability]
    ability_instance.is_removed = True
    wake_casters(tables, actor_slot)
    notify_unblocked_casters(tables, actor_slot, ability_instance.ability)
    enqueue_compaction(tables, actor_slot)
    free_block(
        tables,
        actor_slot,
        ability_instance.variable_start * VARIABLE_WORDS,
        ability_instance.variable_count * VARIABLE_WORDS,
    )
    ability_instance.variable_count = 0
    if ability_instance.tags_applied:
        ability_instance.tags_applied = False
        change_tag_counts(tables, actor_slot, ability.owned_tags, -1)
    waits = get_activity(tables, actor_slot).waits
    for row_index in range(waits.start, waits.start + waits.count):
        if tables.pending_waits[row_index].ability_instance_id == ability_instance.id:
            tables.pending_waits[row_index].is_finished = True
    playback_index = find_playback(tables, actor_slot, ability_instance.id)
    if (
        playback_index != NONE
        and ability.stop_montage_on_end
        and task.flags & TaskFlag.KEEP_MONTAGE == 0
    ):
        get_playback(tables, actor_slot, playback_index).stopping = True
    report_ending(tables, actor_slot, ability_instance.ability, task.amount != 0.0)


@kernel_function
def end_ability_instance(tables: Tables, task: Task) -> None:
    """End the instance whose id is `task.asset_index`. A nonzero `task.amount` cancels it."""
    if task.phase == EndAbilityPhase.STOP:
        task.phase = EndAbilityPhase.REMOVE_OWNED_EFFECTS
        task.row_index = find_ability_instance(tables, task.actor_slot, task.asset_index)
        if task.row_index == NONE:
            pop_task_with_outcome(tables, task, Outcome.NOTHING)
            return
        stop_ability_instance(
            tables, task, get_ability_instance(tables, task.actor_slot, task.row_index)
        )
    ability_instance = get_ability_instance(tables, task.actor_slot, task.row_index)
    if task.phase == EndAbilityPhase.REMOVE_OWNED_EFFECTS:
        if task.cursor < ability_instance.owned_effects.count:
            owned_effect = tables.variables[ability_instance.owned_effects.start + task.cursor]
            task.cursor += 1
            removal_task = push_detached_task(
                tables, task, TaskType.REMOVE_INSTANCE, owned_effect.key
            )
            removal_task.amount = 1.0
            removal_task.flags |= TaskFlag.PARENT_PROPAGATES
            return
        task.phase = EndAbilityPhase.PROPAGATE
        clear_list(tables, task.actor_slot, ability_instance.owned_effects, VARIABLE_WORDS)
        if tables.abilities[ability_instance.ability].scripted:
            tables.partition.hook = Hook.ENDED
            return
    if task.flags & TaskFlag.PARENT_PROPAGATES or not push_propagation_if_dirty(tables, task):
        pop_task_with_outcome(tables, task, Outcome.DONE)


@kernel_function
def matches_end_request(tables: Tables, task: Task, ability_instance: AbilityInstance) -> bool:
    if task.task_type == TaskType.CANCEL_LISTED:
        return has_item(tables, task, ability_instance.ability)
    if task.task_type == TaskType.END_MATCHING:
        cancelled_tags = tables.abilities[task.asset_index].cancel_abilities
        return ability_instance.id != task.ability_instance_id and any_tag_matches_labels(
            tables, cancelled_tags, tables.abilities[ability_instance.ability].tags
        )
    return ability_instance.ability == task.asset_index


@kernel_function
def end_matching_abilities(tables: Tables, task: Task) -> None:
    """End or cancel each active instance that matches the request."""
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        task.outcome = Outcome.NOTHING
        task.end_index = get_activity(tables, task.actor_slot).ability_instances.count
    while task.cursor < task.end_index:
        ability_instance = get_ability_instance(tables, task.actor_slot, task.cursor)
        task.cursor += 1
        if not ability_instance.is_removed and matches_end_request(tables, task, ability_instance):
            task.outcome = Outcome.DONE
            end_task = push_detached_task(tables, task, TaskType.END_INSTANCE, ability_instance.id)
            end_task.amount = float(task.task_type != TaskType.END)
            return
    pop_task_with_outcome(tables, task, task.outcome)

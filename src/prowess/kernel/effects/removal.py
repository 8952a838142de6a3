"""Removing effects by asset, instance id or tag, and shifting cooldowns."""

from prowess.kernel.core.actor_limits import add_work_count
from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.dirty_flags import schedule_timer_check
from prowess.kernel.core.math import convert_to_count
from prowess.kernel.core.tasks import must_yield, pop_task_with_outcome
from prowess.kernel.effects.instances import set_stack_count
from prowess.kernel.effects.states import on_end_time_changed, push_propagation_if_dirty
from prowess.kernel.evaluation.effect_lookup import (
    aggregate_effects,
    find_instance_by_id,
    find_stack,
)
from prowess.kernel.evaluation.effect_queries import matches_effect_query
from prowess.kernel.evaluation.segment_trees import has_long_effect_list, invalidate_instance
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NEVER, NONE, UNLIMITED, VariableKey
from prowess.kernel.layout.segment_trees import NO_INDEX, EffectQuery
from prowess.kernel.layout.state import ActivationState, EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Phase, Task, TaskFlag, TaskType
from prowess.kernel.layout.time_units import convert_to_flicks


@kernel_function
def matches_removal_request(tables: Tables, task: Task, instance: EffectInstance) -> bool:
    if task.task_type == TaskType.REMOVE:
        return matches_effect_query(tables, instance, EffectQuery.EFFECT, task.asset_index)
    if task.task_type == TaskType.REMOVE_INSTANCE:
        return (
            instance.id == task.asset_index and instance.activation_state != ActivationState.REMOVED
        )
    query_type = (
        EffectQuery.EFFECT if task.task_type == TaskType.SHIFT_COOLDOWNS else EffectQuery.HAS_LABEL
    )
    for scratch_index in range(task.variable_start, tables.scratch.header.count):
        item = tables.scratch[scratch_index]
        if item.key == VariableKey.ITEM and matches_effect_query(
            tables, instance, query_type, int(item.value)
        ):
            return True
    return False


@kernel_function
def extend_scan_range(task: Task, first_index: int, last_index: int) -> None:
    if last_index != NONE:
        task.cursor = min(task.cursor, first_index)
        task.end_index = max(task.end_index, last_index + 1)


@kernel_function
def narrow_scan_range(tables: Tables, task: Task) -> None:
    """Limit the task's scan to the range from the first matching instance to the last."""
    task.cursor = NO_INDEX
    task.end_index = 0
    if task.task_type == TaskType.REMOVE:
        matches = aggregate_effects(tables, task.actor_slot, EffectQuery.EFFECT, task.asset_index)
        extend_scan_range(task, matches.first_index, matches.last_index)
    elif task.task_type == TaskType.REMOVE_INSTANCE:
        index = find_instance_by_id(tables, task.actor_slot, task.asset_index)
        extend_scan_range(task, index, index)
    for scratch_index in range(task.variable_start, tables.scratch.header.count):
        item = tables.scratch[scratch_index]
        if item.key == VariableKey.ITEM and task.task_type == TaskType.SHIFT_COOLDOWNS:
            index = find_stack(tables, task.actor_slot, int(item.value), 0)
            extend_scan_range(task, index, index)
        elif item.key == VariableKey.ITEM and task.task_type == TaskType.REMOVE_TAGGED:
            matches = aggregate_effects(
                tables, task.actor_slot, EffectQuery.HAS_LABEL, int(item.value)
            )
            extend_scan_range(task, matches.first_index, matches.last_index)


@kernel_function
def shift_cooldown(tables: Tables, actor_slot: int, index: int, seconds: float) -> None:
    """Add `seconds` to a cooldown's end. A reduction beyond one charge applies to the next."""
    instance = get_instance(tables, actor_slot, index)
    instance.end_time = min(instance.end_time + convert_to_flicks(seconds), NEVER)
    if instance.end_time <= tables.clock.now:
        restored_charges = min(
            (tables.clock.now - instance.end_time) // instance.duration + 1, instance.stacks
        )
        instance.end_time += restored_charges * instance.duration
        set_stack_count(tables, actor_slot, index, instance.stacks - restored_charges)
    invalidate_instance(tables, actor_slot, instance)
    on_end_time_changed(tables, actor_slot)
    schedule_timer_check(tables, actor_slot, instance.end_time)


@kernel_function
def remove_effects(tables: Tables, task: Task) -> None:
    """Run a removal or cooldown shift task. The instance at `task.instance_index` is skipped."""
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        task.processed_count = 0
        task.end_index = tables.actor_headers[task.actor_slot].effects.count
        if has_long_effect_list(tables, task.actor_slot):
            narrow_scan_range(tables, task)
            add_work_count(tables, task.actor_slot, max(task.end_index - task.cursor, 0))
    newest_first = task.task_type == TaskType.REMOVE_TAGGED and task.asset_index < UNLIMITED
    while task.cursor < task.end_index and not (
        newest_first and task.processed_count >= task.asset_index
    ):
        if newest_first:
            task.end_index -= 1
            index = task.end_index
        else:
            index = task.cursor
            task.cursor += 1
        instance = get_instance(tables, task.actor_slot, index)
        if index != task.instance_index and matches_removal_request(tables, task, instance):
            task.processed_count += 1
            if task.task_type == TaskType.SHIFT_COOLDOWNS:
                shift_cooldown(tables, task.actor_slot, index, task.amount)
            else:
                set_stack_count(
                    tables, task.actor_slot, index, instance.stacks - convert_to_count(task.amount)
                )
            if must_yield(tables, task):
                return
    if task.flags & TaskFlag.PARENT_PROPAGATES or not push_propagation_if_dirty(tables, task):
        pop_task_with_outcome(
            tables, task, Outcome.DONE if task.processed_count > 0 else Outcome.NOTHING
        )

"""Propagation of an actor's changes to tag conditions, cancellations, clamps and states."""

from enum import IntEnum

from prowess.kernel.core.actor_limits import add_work_count
from prowess.kernel.core.actor_rows import get_ability_instance, get_activity, get_instance
from prowess.kernel.core.dirty_flags import schedule_timer_check
from prowess.kernel.core.proc_chains import copy_proc_chain
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.core.tasks import must_yield, pop_task, push_detached_task
from prowess.kernel.core.variables import push_variable
from prowess.kernel.effects.attributes import apply_max_changes, clamp_base_values
from prowess.kernel.effects.instances import (
    compute_activation_state,
    remove_instance,
    set_activation_state,
)
from prowess.kernel.effects.state_changes import (
    evaluate_states,
    try_hold_states,
    try_start_removal_actions,
    try_start_state_actions,
)
from prowess.kernel.effects.timers import begin_period
from prowess.kernel.evaluation.effect_lookup import find_next_instance
from prowess.kernel.evaluation.segment_trees import invalidate_instance
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function
from prowess.kernel.layout.enums import NONE, UNLIMITED, ReactionCause, VariableKey
from prowess.kernel.layout.limits import EVALUATION_WORK_COUNT, MAX_TOGGLES
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.segment_trees import SEGMENT_TREE_THRESHOLD, EffectQuery
from prowess.kernel.layout.state import ActivationState, DirtyFlag, NotificationType
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType


class PropagatePhase(IntEnum):
    START = 0
    BEFORE_STATES = 1  # an execution's `gaining` reactions have not run yet
    RUNNING = 2


@outlined_function
def toggle_instance(tables: Tables, task: Task, index: int, new_state: int) -> None:
    actor_slot = task.actor_slot
    instance = get_instance(tables, actor_slot, index)
    if new_state == ActivationState.REMOVED:
        remove_instance(tables, actor_slot, instance)
        return
    if (new_state == ActivationState.ACTIVE) != (
        instance.activation_state == ActivationState.ACTIVE
    ):
        instance.toggle_count += 1
        if instance.toggle_count >= MAX_TOGGLES:
            report_problem(tables, actor_slot, ProblemKind.KEEPS_SWITCHING, instance.effect, NONE)
            new_state = (
                ActivationState.INHIBITED if new_state == ActivationState.ACTIVE else new_state
            )
    is_period_overdue = (
        instance.activation_state == ActivationState.SUSPENDED
        and instance.next_period <= min(tables.clock.now, instance.end_time)
    )
    set_activation_state(tables, actor_slot, instance, new_state)
    if is_period_overdue and new_state != ActivationState.SUSPENDED:
        instance.next_period = tables.clock.now
        begin_period(tables, task, index)
    schedule_timer_check(tables, actor_slot, instance.next_period)


@kernel_function
def try_toggle_oldest_instance(tables: Tables, task: Task) -> bool:
    """Update the oldest instance whose activation state is outdated. Return False if none is."""
    actor_slot = task.actor_slot
    end_index = tables.actor_headers[actor_slot].conditional_end_index
    start = (
        tables.partition.evaluated_effect_count
        if tables.partition.evaluated_actor_slot == actor_slot
        and not tables.catalog_flags.has_variable_charges
        else 0
    )
    index = find_next_instance(tables, actor_slot, EffectQuery.HAS_CONDITIONS, 0, start, end_index)
    while index < end_index:
        instance = get_instance(tables, actor_slot, index)
        new_state = compute_activation_state(tables, actor_slot, instance)
        reached_toggle_limit = (
            instance.toggle_count >= MAX_TOGGLES and new_state != ActivationState.REMOVED
        )
        if new_state != instance.activation_state and not reached_toggle_limit:
            tables.partition.evaluated_actor_slot = actor_slot
            tables.partition.evaluated_effect_count = index
            toggle_instance(tables, task, index, new_state)
            return True
        if index > SEGMENT_TREE_THRESHOLD:
            add_work_count(tables, actor_slot, EVALUATION_WORK_COUNT)
        index = find_next_instance(
            tables, actor_slot, EffectQuery.HAS_CONDITIONS, 0, index + 1, end_index
        )
    return False


@inline_function
def reset_toggle_counts(tables: Tables, actor_slot: int) -> None:
    end_index = tables.actor_headers[actor_slot].conditional_end_index
    index = find_next_instance(tables, actor_slot, EffectQuery.TOGGLED, 0, 0, end_index)
    while index < end_index:
        instance = get_instance(tables, actor_slot, index)
        if instance.toggle_count >= MAX_TOGGLES:
            tables.partition.evaluated_effect_count = 0
        instance.toggle_count = 0
        invalidate_instance(tables, actor_slot, instance)
        index = find_next_instance(tables, actor_slot, EffectQuery.TOGGLED, 0, index + 1, end_index)


@outlined_function
def try_cancel_oldest_ability(tables: Tables, task: Task) -> bool:
    for index in range(get_activity(tables, task.actor_slot).ability_instances.count):
        ability_instance = get_ability_instance(tables, task.actor_slot, index)
        if not ability_instance.is_removed and (
            ability_instance.cancel_pending
            or matches_tag_query(
                tables, task.actor_slot, tables.abilities[ability_instance.ability].cancelled_by
            )
        ):
            end_task = push_detached_task(tables, task, TaskType.END_INSTANCE, ability_instance.id)
            end_task.amount = 1.0
            end_task.flags |= TaskFlag.PARENT_PROPAGATES
            return True
    return False


@outlined_function
def try_process_oldest_notification(tables: Tables, task: Task) -> bool:
    """Pass the oldest new notification to reactions and scripted triggers, if there is one."""
    notifications = get_activity(tables, task.actor_slot).notifications
    index = notifications.count
    while index > 0 and not tables.notifications[notifications.start + index - 1].reacted:
        index -= 1
    if index == notifications.count:
        return False
    notification = tables.notifications[notifications.start + index]
    notification.reacted = True
    if tables.config.is_scripted and notification.kind != NotificationType.EFFECT_APPLIED:
        push_detached_task(tables, task, TaskType.TRIGGERS, index)
    if notification.kind == NotificationType.EVENT and tables.catalog_flags.has_reactions:
        reaction_task = push_detached_task(tables, task, TaskType.REACT, notification.asset_index)
        reaction_task.cause = ReactionCause.EVENT
        if notification.instigator != 0:
            reaction_task.source_handle = notification.instigator
        push_variable(tables, VariableKey.EVENT, notification.magnitude)
        if notification.sender_depth != 0:
            sender_task = tables.tasks[notification.sender_depth - 1]
            reaction_task.ability_index = sender_task.ability_index
            sender_stop = tables.tasks[notification.sender_depth].scratch_start
            copy_proc_chain(tables, sender_task.variable_start, sender_stop)
    return True


@outlined_function
def update_states(tables: Tables, task: Task) -> None:
    actor_slot = task.actor_slot
    header = tables.actor_headers[actor_slot]
    header.flags &= ~DirtyFlag.STATES
    if task.phase == PropagatePhase.BEFORE_STATES:
        task.phase = PropagatePhase.RUNNING
        if try_hold_states(tables, task):
            return
    task.processed_count += 1
    max_evaluation_count = MAX_TOGGLES * (tables.states.header.count + 1)
    if task.processed_count < max_evaluation_count:
        evaluate_states(tables, task)
    else:
        header.flags |= DirtyFlag.STATES_UNEVALUATED
        if task.processed_count == max_evaluation_count:
            report_problem(tables, actor_slot, ProblemKind.STATE_KEEPS_SWITCHING, NONE, NONE)


@inline_function
def begin_propagation(tables: Tables, task: Task) -> None:
    holds_states = task.flags & TaskFlag.AFTER_EXECUTION != 0 and (
        tables.catalog_flags.has_gaining_reactions or tables.catalog_flags.has_removal_actions
    )
    task.phase = PropagatePhase.BEFORE_STATES if holds_states else PropagatePhase.RUNNING
    task.processed_count = 0
    task.cursor = task.scratch_start  # the next state action
    task.inner_cursor = UNLIMITED  # with `end_index`, the instances whose `on_remove` it claimed
    task.end_index = 0
    reset_toggle_counts(tables, task.actor_slot)


@kernel_function
def propagate_changes(tables: Tables, task: Task) -> None:
    """Process the actor's dirty flags until none is set.

    With PARENT_PROPAGATES, process only tag conditions and cancellations.
    """
    actor_slot = task.actor_slot
    header = tables.actor_headers[actor_slot]
    if task.phase == PropagatePhase.START:
        begin_propagation(tables, task)
    while not must_yield(tables, task):
        if header.flags & DirtyFlag.CONDITIONS:
            if not try_toggle_oldest_instance(tables, task):
                header.flags &= ~DirtyFlag.CONDITIONS
        elif header.flags & DirtyFlag.CANCELLATIONS:
            if not try_cancel_oldest_ability(tables, task):
                header.flags &= ~DirtyFlag.CANCELLATIONS
        elif task.flags & TaskFlag.PARENT_PROPAGATES:
            pop_task(tables, task)
        elif header.flags & DirtyFlag.CLAMP_BASES:
            apply_max_changes(tables, actor_slot)
            clamp_base_values(tables, actor_slot)
        elif header.flags & DirtyFlag.STATES:
            update_states(tables, task)
        elif (
            tables.catalog_flags.has_removal_actions and try_start_removal_actions(tables, task)
        ) or try_start_state_actions(tables, task):
            return
        elif header.flags & DirtyFlag.NOTIFICATIONS == 0:
            pop_task(tables, task)
        elif not try_process_oldest_notification(tables, task):
            header.flags &= ~DirtyFlag.NOTIFICATIONS

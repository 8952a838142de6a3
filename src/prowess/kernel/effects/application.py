"""The state machine that applies an effect."""

from enum import IntEnum

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.math import convert_to_count, is_empty
from prowess.kernel.core.results import report_refusal
from prowess.kernel.core.tasks import (
    must_yield,
    pop_task_with_outcome,
    push_child_task,
    push_detached_task,
)
from prowess.kernel.core.variables import push_items
from prowess.kernel.effects.application_checks import capture_source_and_target, check_application
from prowess.kernel.effects.execution import (
    advance_execution,
    clear_gained_states,
    push_follow_ups,
    trigger_reactions,
)
from prowess.kernel.effects.instances import remove_instance
from prowess.kernel.effects.stacking import (
    add_instance_or_stack,
    notify_effect_applied,
    try_apply_fast_path,
)
from prowess.kernel.effects.states import (
    push_execution_propagation,
    push_propagation_if_dirty,
    try_propagate_inline,
)
from prowess.kernel.evaluation.effect_lookup import find_stack
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import (
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
)
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import NONE, UNLIMITED, Lifetime, ReactionCause
from prowess.kernel.layout.state import ActivationState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag, TaskType


class ApplyPhase(IntEnum):
    COUNT_STACKS = -1  # as CHECK, with a formula for the number of stacks
    CHECK = 0
    REACTED = 1
    STACK = 2
    OVERFLOWED = 3
    DENIED = 4
    REMOVE = 5
    REMOVED = 6
    ADD_INSTANCE = 7
    PROPAGATED = 8
    EXECUTE = 9
    APPLIED = 10
    DONE = 11
    APPLIED_BY_FAST_PATH = 12


@kernel_function
def reject_application(tables: Tables, task: Task, reason: int) -> None:
    if task.flags & TaskFlag.COST == 0:
        report_refusal(
            tables, tables.handles[task.actor_slot], task.source_handle, task.asset_index, reason
        )
    tables.partition.applied_instance_id = 0
    pop_task_with_outcome(tables, task, reason)


@predict_result(False)
@inline_function
def apply_effect_from_task(tables: Tables, task: Task, effect_index: int, flags: int) -> bool:
    """Apply an effect with `task` as its parent. Return True if `task` must yield."""
    if try_apply_fast_path(tables, task, effect_index, flags):
        if try_propagate_inline(tables, task.actor_slot):
            return tables.partition.stop_status != 0
        push_fast_path_propagation(tables, task, effect_index)
        return True
    start_application_task(tables, task, effect_index, flags)
    return must_yield(tables, task)


@outlined_function
def apply_uncommon_effect(tables: Tables, task: Task, effect_index: int, flags: int) -> bool:
    """Like `apply_effect_from_task`, where its inlined code would not be worth its size."""
    return apply_effect_from_task(tables, task, effect_index, flags)


@outlined_function
def push_fast_path_propagation(tables: Tables, task: Task, effect_index: int) -> None:
    """Push a PROPAGATE task, under a task that then restores the application's outcome."""
    application_task = push_child_task(tables, task, TaskType.APPLY, effect_index)
    start_fast_path_propagation(tables, application_task)


@kernel_function
def start_fast_path_propagation(tables: Tables, task: Task) -> None:
    task.phase = ApplyPhase.APPLIED_BY_FAST_PATH
    task.applied_instance_id = tables.partition.applied_instance_id
    if tables.effects[task.asset_index].lifetime == Lifetime.INSTANT:
        push_execution_propagation(tables, task, task.asset_index)
    else:
        push_detached_task(tables, task, TaskType.PROPAGATE, 0)


@kernel_function
def push_stacked_application(
    tables: Tables, task: Task, effect_index: int, stacks_index: int
) -> None:
    """Push a hit's application, whose `stacks` is that row of `delivery_parameters`."""
    application_task = push_child_task(tables, task, TaskType.APPLY, effect_index)
    application_task.flags |= TaskFlag.HAS_ORIGIN
    application_task.phase = ApplyPhase.COUNT_STACKS
    application_task.row_index = stacks_index


@outlined_function
def start_application_task(tables: Tables, task: Task, effect_index: int, flags: int) -> None:
    application_task = push_child_task(tables, task, TaskType.APPLY, effect_index)
    application_task.flags |= flags
    apply_effect(tables, application_task)


@outlined_function
def try_apply_in_own_task(tables: Tables, task: Task) -> bool:
    return try_apply_fast_path(tables, task, task.asset_index, task.flags)


@inline_function
def begin_application(tables: Tables, task: Task, effect: Effect) -> bool:
    """Capture terms and run the checks. Return False if `task` was popped or must yield."""
    task.instance_index = NONE
    task.stacks = 1
    task.start_time = tables.clock.now
    task.ability_instance_id = 0
    capture_source_and_target(tables, task, effect)
    task.flags |= TaskFlag.CAPTURED
    if tables.catalog_flags.tracks_gained_states:
        clear_gained_states(tables, task, False)
    if task.phase == ApplyPhase.COUNT_STACKS:
        stacks = evaluate_magnitude(tables, task, tables.delivery_parameters[task.row_index])
        task.amount = convert_to_count(stacks) - 1.0
    if task.amount < 0.0:
        tables.partition.applied_instance_id = 0
        pop_task_with_outcome(tables, task, Outcome.NOTHING)
        return False
    if (
        tables.fast_paths[task.asset_index].can_apply_immediately
        and task.amount == 0.0
        and try_apply_in_own_task(tables, task)
    ):
        if try_propagate_inline(tables, task.actor_slot):
            pop_task_with_outcome(tables, task, Outcome.APPLIED)
        else:
            start_fast_path_propagation(tables, task)
        return False
    outcome = check_application(tables, task, effect)
    if outcome != Outcome.APPLIED:
        reject_application(tables, task, outcome)
        return False
    if effect.has_incoming_reaction and task.flags & TaskFlag.COST == 0:
        task.phase = ApplyPhase.REACTED
        reaction_task = push_child_task(tables, task, TaskType.REACT, task.asset_index)
        reaction_task.cause = ReactionCause.INCOMING
        return False
    handles_overflow = (
        effect.overflow_clear or effect.overflow_deny or not is_empty(effect.overflow)
    )
    skips_pre_application = is_empty(effect.remove_effects) and not handles_overflow
    task.phase = ApplyPhase.ADD_INSTANCE if skips_pre_application else ApplyPhase.STACK
    return True


@outlined_function
def run_pre_application(tables: Tables, task: Task, effect: Effect) -> bool:
    """Run incoming reactions, stack overflow and removals. Return True when all have finished."""
    if task.phase == ApplyPhase.REACTED:
        task.phase = ApplyPhase.STACK
        if tables.partition.outcome == Outcome.BLOCKED:
            reject_application(tables, task, Outcome.BLOCKED)
            return False
    if effect.lifetime != Lifetime.INSTANT:
        task.instance_index = find_stack(
            tables, task.actor_slot, task.asset_index, task.source_handle
        )
    if task.phase == ApplyPhase.STACK:
        task.phase = ApplyPhase.REMOVE
        if (
            task.instance_index != NONE
            and get_instance(tables, task.actor_slot, task.instance_index).stacks >= task.end_index
        ):
            task.phase = ApplyPhase.OVERFLOWED
            push_follow_ups(tables, task, effect.overflow)
            return False
    if task.phase == ApplyPhase.OVERFLOWED:
        task.phase = ApplyPhase.REMOVE
        if effect.overflow_clear or effect.overflow_deny:
            task.phase = ApplyPhase.DENIED
            if effect.overflow_clear and task.instance_index != NONE:
                remove_instance(
                    tables,
                    task.actor_slot,
                    get_instance(tables, task.actor_slot, task.instance_index),
                )
            if push_propagation_if_dirty(tables, task):
                return False
    if task.phase == ApplyPhase.DENIED:
        reject_application(tables, task, Outcome.OVERFLOW)
        return False
    if task.phase == ApplyPhase.REMOVE and not is_empty(effect.remove_effects):
        task.phase = ApplyPhase.REMOVED
        removal_task = push_detached_task(tables, task, TaskType.REMOVE_TAGGED, UNLIMITED)
        removal_task.amount = UNLIMITED
        removal_task.instance_index = task.instance_index
        removal_task.flags |= TaskFlag.PARENT_PROPAGATES
        push_items(tables, effect.remove_effects)
        return False
    if task.phase == ApplyPhase.REMOVED and effect.lifetime == Lifetime.INSTANT:
        task.phase = ApplyPhase.ADD_INSTANCE
        # The execution sees activation changes caused by the removals, but bases not yet clamped.
        push_detached_task(tables, task, TaskType.PROPAGATE, 0).flags |= TaskFlag.PARENT_PROPAGATES
        return False
    task.phase = ApplyPhase.ADD_INSTANCE
    return True


@kernel_function
def apply_effect(tables: Tables, task: Task) -> None:
    """Run or resume the APPLY task `task`."""
    effect = tables.effects[task.asset_index]
    if task.phase <= ApplyPhase.CHECK and not begin_application(tables, task, effect):
        return
    if task.phase < ApplyPhase.ADD_INSTANCE and not run_pre_application(tables, task, effect):
        return
    if task.phase == ApplyPhase.ADD_INSTANCE:
        task.phase = ApplyPhase.EXECUTE
        if effect.lifetime != Lifetime.INSTANT:
            executes_on_apply = (
                effect.execute_on_apply and effect.periodic and task.instance_index == NONE
            )
            task.phase = ApplyPhase.PROPAGATED if executes_on_apply else ApplyPhase.APPLIED
            add_instance_or_stack(tables, task, effect)
            if push_propagation_if_dirty(tables, task):
                return
    if task.phase == ApplyPhase.PROPAGATED:
        is_active = (
            get_instance(tables, task.actor_slot, task.instance_index).activation_state
            == ActivationState.ACTIVE
        )
        task.phase = ApplyPhase.EXECUTE if is_active else ApplyPhase.APPLIED
    if task.phase == ApplyPhase.EXECUTE:
        if not advance_execution(tables, task):
            return
        task.phase = ApplyPhase.APPLIED
    if task.phase == ApplyPhase.APPLIED:
        task.phase = ApplyPhase.DONE
        if task.flags & TaskFlag.COST == 0:
            notify_effect_applied(tables, task, task.asset_index)
        is_held = effect.lifetime != Lifetime.INSTANT and not effect.periodic
        pushed_reaction = (
            is_held
            and tables.catalog_flags.has_reactions
            and trigger_reactions(tables, task, effect)
        )
        if not is_empty(effect.conditional):
            push_follow_ups(tables, task, effect.conditional)
            return
        if pushed_reaction:
            return
    if task.phase == ApplyPhase.APPLIED_BY_FAST_PATH:
        tables.partition.applied_instance_id = task.applied_instance_id
    else:
        tables.partition.applied_instance_id = (
            0
            if task.instance_index == NONE
            else get_instance(tables, task.actor_slot, task.instance_index).id
        )
    pop_task_with_outcome(tables, task, Outcome.APPLIED)

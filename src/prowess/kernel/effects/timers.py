"""The timers stage: periodic execution and expiry of effect instances."""

from prowess.kernel.core.actor_limits import is_over_work_limit
from prowess.kernel.core.actor_rows import get_activity, get_instance
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.dirty_flags import set_actor_flag
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.messages import begin_chain
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.tasks import (
    load_instance_context,
    must_yield,
    pop_task,
    push_detached_task,
    push_task,
)
from prowess.kernel.core.trace import trace_instance
from prowess.kernel.effects.direct_writes import (
    add_constants_directly,
    can_write_directly,
    reports_changes,
)
from prowess.kernel.effects.execution import (
    execute_additive_effect,
    execute_period,
    publish_let_values,
)
from prowess.kernel.effects.instances import discard_instance, set_stack_count
from prowess.kernel.effects.pushes import advance_push
from prowess.kernel.effects.states import (
    on_end_time_changed,
    propagate_execution,
    push_execution_propagation,
    push_propagation_if_dirty,
    try_propagate_inline,
)
from prowess.kernel.evaluation.formulas import evaluate_interval
from prowess.kernel.evaluation.segment_trees import has_long_effect_list, invalidate_instance
from prowess.kernel.intrinsics import (
    cold_function,
    expect_false,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
)
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import NEVER, NONE, StackExpiryPolicy
from prowess.kernel.layout.fast_paths import FastPathInfo
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS, MAX_REPEATS
from prowess.kernel.layout.results import ProblemKind, TraceKind
from prowess.kernel.layout.state import ActivationState, ActorFlag, DirtyFlag, EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType


@inline_function
def begin_period(tables: Tables, parent: Task, index: int) -> Task:
    """Advance the instance by one period. If it is active, leave its EXECUTE task on the stack."""
    begin_chain(tables, MAX_FOLLOW_UPS)
    task = push_task(tables, TaskType.EXECUTE, parent.actor_slot, 0)
    task.flags = parent.flags & TaskFlag.DIRECT
    load_instance_context(tables, task, index)
    instance = get_instance(tables, task.actor_slot, index)
    # `elapsed` is measured at the period's due time, so that it is independent of the step length.
    task.start_time += tables.clock.now - instance.next_period
    period_flicks = evaluate_interval(tables, task, tables.effects[instance.effect].period)
    instance.next_period += period_flicks
    overdue_flicks = min(tables.clock.now, instance.end_time) - instance.next_period
    if overdue_flicks > 0 and (
        instance.activation_state != ActivationState.ACTIVE
        or overdue_flicks // period_flicks > MAX_REPEATS
        or tables.frame_state.is_overloaded
    ):
        instance.next_period += (overdue_flicks // period_flicks + 1) * period_flicks
        if instance.activation_state == ActivationState.ACTIVE:
            report_problem(
                tables, task.actor_slot, ProblemKind.TOO_MANY_PERIODS, instance.effect, NONE
            )
    if instance.activation_state != ActivationState.ACTIVE:
        pop_task(tables, task)
    return task


@cold_function
def record_expiry(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    """Record the lag of an expiry that may unblock one of the actor's casters in this frame."""
    has_casters = (
        tables.actor_flags[actor_slot] & ActorFlag.CASTERS != 0
        or tables.actor_headers[actor_slot].flags & DirtyFlag.CASTERS_SLEEPING != 0
    )
    if has_casters and instance.activation_state == ActivationState.ACTIVE:
        expired = tables.expired_effects[allocate_row(tables, tables.expired_effects.header)]
        expired.actor_slot = actor_slot
        expired.effect = instance.effect
        # Limited, so that steps longer than the timer do not accumulate a backlog.
        expired.lag_flicks = min(
            tables.clock.now - instance.end_time, max(tables.clock.dt, instance.duration)
        )


@outlined_function
def push_expiry_actions(tables: Tables, task: Task, effect: Effect) -> Task:
    begin_chain(tables, MAX_FOLLOW_UPS)
    actions_task = push_task(tables, TaskType.ACTIONS, task.actor_slot, 0)
    load_instance_context(tables, actions_task, task.cursor)
    publish_let_values(tables, actions_task, effect)
    actions_task.cursor = effect.on_expire.start
    actions_task.end_index = effect.on_expire.stop
    return actions_task


@inline_function
def expire_instance(tables: Tables, task: Task, instance: EffectInstance) -> None:
    effect = tables.effects[instance.effect]
    if effect.blocks_casters and effect.expiry != StackExpiryPolicy.REFRESH:
        record_expiry(tables, task.actor_slot, instance)
    if tables.config.records_trace and (
        effect.expiry == StackExpiryPolicy.CLEAR
        or (effect.expiry == StackExpiryPolicy.REMOVE_ONE and instance.stacks <= 1)
    ):
        trace_instance(tables, task.actor_slot, instance, TraceKind.EXPIRED, 0)
    if expect_false(effect.expiry == StackExpiryPolicy.REFRESH):
        # No action runs on a refresh, so all overdue durations are skipped together.
        instance.end_time += (
            (tables.clock.now - instance.end_time) // instance.duration + 1
        ) * instance.duration
        invalidate_instance(tables, task.actor_slot, instance)
        on_end_time_changed(tables, task.actor_slot)
        push_propagation_if_dirty(tables, task)
    elif effect.expiry == StackExpiryPolicy.REMOVE_ONE and instance.stacks > 1:
        instance.end_time += instance.duration
        set_stack_count(tables, task.actor_slot, task.cursor, instance.stacks - 1)
        push_propagation_if_dirty(tables, task)
    else:
        top_task = task if is_empty(effect.on_expire) else push_expiry_actions(tables, task, effect)
        discard_instance(tables, task.actor_slot, instance)
        push_propagation_if_dirty(tables, top_task)


@predict_result(False)
@inline_function
def reads_period_context(tables: Tables) -> bool:
    """Return True if a constant execution can lead to code that reads its instance's variables."""
    return (
        tables.config.records_changes
        or tables.catalog_flags.has_gaining_reactions
        or tables.catalog_flags.has_indirect_actions
    )


@inline_function
def is_constant_period(tables: Tables, instance: EffectInstance, fast_path: FastPathInfo) -> bool:
    """Return True if the due period of `instance` is its last in this frame and needs no task."""
    return (
        fast_path.only_adds_constants
        and expect_true(instance.next_period + fast_path.period > tables.clock.now)
        and expect_true(instance.activation_state == ActivationState.ACTIVE)
        and (expect_true(instance.variable_count == 0) or not reads_period_context(tables))
    )


@outlined_function
def push_timer_propagation(
    tables: Tables, task: Task, instance: EffectInstance, is_period: bool
) -> None:
    if is_period:
        task.source_handle = instance.source
        task.level = instance.level
        push_execution_propagation(tables, task, instance.effect)
    else:
        push_detached_task(tables, task, TaskType.PROPAGATE, 0)


@outlined_function
def run_due_period(tables: Tables, task: Task, instance: EffectInstance) -> None:
    """Run one due period of `instance`, which is at `task.cursor`."""
    fast_path = tables.fast_paths[instance.effect]
    if is_constant_period(tables, instance, fast_path):
        instance.next_period += fast_path.period
        task.source_handle = instance.source
        task.level = instance.level
        execute_additive_effect(tables, task, instance.effect)
        propagate_execution(tables, task, instance.effect)
    else:
        period_task = begin_period(tables, task, task.cursor)
        if tables.tasks.header.count > task.stack_depth:
            execute_period(tables, period_task)


@inline_function
def process_instance_timer(tables: Tables, task: Task, instance: EffectInstance) -> bool:
    """Run the next period or the expiry of `instance`. Return False if neither is due."""
    if tables.catalog_flags.has_pushes and tables.effects[instance.effect].pushes:
        advance_push(tables, task.actor_slot, instance)
        task.time_flicks = min(task.time_flicks, tables.clock.now + 1)
    is_period_next = (
        instance.activation_state != ActivationState.SUSPENDED
        and instance.next_period <= instance.end_time
    )
    due_time = instance.next_period if is_period_next else instance.end_time
    if expect_false(due_time > tables.clock.now):
        task.time_flicks = min(task.time_flicks, due_time)
        return False
    if is_period_next:
        run_due_period(tables, task, instance)
    else:
        expire_instance(tables, task, instance)
    return True


@predict_result(True)
@inline_function
def try_run_direct_period(tables: Tables, actor_slot: int, instance: EffectInstance) -> bool:
    """Run the due period of `instance`, if it writes directly and is its last in this frame."""
    fast_path = tables.fast_paths[instance.effect]
    if not (
        is_constant_period(tables, instance, fast_path)
        and can_write_directly(tables, actor_slot, fast_path)
    ):
        return False
    instance.next_period += fast_path.period
    add_constants_directly(tables, actor_slot, fast_path)
    return True


@outlined_function
def try_expire_directly(tables: Tables, actor_slot: int, instance: EffectInstance) -> bool:
    """Remove the ended `instance`, if it has one stack, no period left, and no expiry steps."""
    if expect_false(
        not tables.fast_paths[instance.effect].expires_directly
        or instance.stacks > 1
        or instance.next_period <= instance.end_time
        or instance.activation_state != ActivationState.ACTIVE
    ):
        return False
    discard_instance(tables, actor_slot, instance)
    return True


@outlined_function
def try_finish_timers(tables: Tables, task: Task) -> bool:
    """Run the actor's due timers from `task.cursor`. Return False if `task` must yield.

    `task.time_flicks` accumulates the actor's next due time.
    """
    actor_slot = task.actor_slot
    effect_list = tables.actor_headers[actor_slot].effects
    # Pushes are due in every frame, so with them every instance is a candidate.
    horizon = NEVER if tables.catalog_flags.has_pushes else tables.clock.now
    index = task.cursor
    while index < effect_list.count:
        instance = tables.instances[effect_list.start + index]
        due_time = min(instance.end_time, instance.next_period)
        if due_time > horizon:
            task.time_flicks = min(task.time_flicks, due_time)
        elif instance.activation_state != ActivationState.REMOVED:
            task.cursor = index
            if process_instance_timer(tables, task, instance):
                if must_yield(tables, task):
                    return False
                if has_long_effect_list(tables, actor_slot) and is_over_work_limit(
                    tables, actor_slot
                ):
                    task.time_flicks = tables.clock.now  # the rest run in the next frame
                    break
                continue
        index += 1
    tables.next_timer_times[actor_slot] = min(tables.next_timer_times[actor_slot], task.time_flicks)
    return True


@inline_function
def begin_timers(
    tables: Tables, task: Task, actor_slot: int, index: int, earliest_time: int
) -> None:
    """Start `task` at the instance `index`. Earlier ones are next due at `earliest_time`."""
    begin_chain(tables, MAX_FOLLOW_UPS)
    task.actor_slot = actor_slot
    task.cursor = index
    task.time_flicks = earliest_time
    # Effects that are applied or resumed during this task lower it again.
    tables.next_timer_times[actor_slot] = NEVER


@inline_function
def wake_due_waits(tables: Tables, actor_slot: int) -> int:
    """Flag the actor if a wait is due. Return the time of its next wait, or NEVER."""
    if tables.actor_headers[actor_slot].activity == 0:
        return NEVER
    next_wait_time = get_activity(tables, actor_slot).next_wait_time
    if next_wait_time > tables.clock.now:
        return next_wait_time
    set_actor_flag(tables, actor_slot, ActorFlag.WAITS)
    return NEVER


@outlined_function
def try_run_timers(tables: Tables, task: Task, actor_slot: int) -> bool:
    """Run the TIMERS task `task` on `actor_slot`. Return False if it must yield."""
    # A hook may have despawned or disabled the actor since its job was listed.
    if tables.next_timer_times[actor_slot] > tables.clock.now:
        return True
    begin_timers(tables, task, actor_slot, 0, wake_due_waits(tables, actor_slot))
    if tables.catalog_flags.states_read_time:
        tables.actor_headers[actor_slot].flags |= DirtyFlag.STATES
        if push_propagation_if_dirty(tables, task):
            return False
    return try_finish_timers(tables, task)


@inline_function
def can_run_timers_directly(tables: Tables) -> bool:
    return not (
        reports_changes(tables)
        or tables.config.is_scripted
        or tables.catalog_flags.has_pushes
        or tables.catalog_flags.states_read_time
    )


@inline_function
def try_run_timers_directly(tables: Tables, task: Task, actor_slot: int, now: int) -> bool:
    """Like `try_run_timers`, but `task` is started only for a timer that needs it."""
    if has_long_effect_list(tables, actor_slot):
        return try_run_timers(tables, task, actor_slot)
    header = tables.actor_headers[actor_slot]
    earliest_time = wake_due_waits(tables, actor_slot)
    for row_index in range(header.effects.start, header.effects.start + header.effects.count):
        instance = tables.instances[row_index]
        due_time = min(instance.end_time, instance.next_period)
        if due_time <= now:
            is_period = instance.end_time > now
            if is_period:
                has_run = try_run_direct_period(tables, actor_slot, instance)
            else:
                has_run = try_expire_directly(tables, actor_slot, instance)
            if expect_false(not has_run or not try_propagate_inline(tables, actor_slot)):
                index = row_index - header.effects.start
                begin_timers(tables, task, actor_slot, index, earliest_time)
                if not has_run:
                    return try_finish_timers(tables, task)
                push_timer_propagation(tables, task, instance, is_period)
                return False
            if not is_period:
                if tables.partition.stop_status != 0:
                    begin_timers(tables, task, actor_slot, 0, earliest_time)
                    return False
                continue
            due_time = min(instance.end_time, instance.next_period)
        earliest_time = min(earliest_time, due_time)
    tables.next_timer_times[actor_slot] = earliest_time
    return True


@kernel_function
def resume_timers(tables: Tables, task: Task) -> None:
    if try_finish_timers(tables, task):
        pop_task(tables, task)

"""Stage 8: evaluate waits (declarative ability tasks), then execute their actions."""

from prowess.kernel.core.actor_limits import add_work_count, is_over_work_limit
from prowess.kernel.core.actor_rows import (
    ensure_activity,
    find_ability_instance,
    get_ability_instance,
    get_activity,
    get_controls,
)
from prowess.kernel.core.dirty_flags import enqueue_compaction, schedule_timer_check, set_actor_flag
from prowess.kernel.core.heap import append_list_item
from prowess.kernel.core.math import is_missing
from prowess.kernel.core.messages import begin_chain
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.tags import has_tag_exact, matches_tag_query
from prowess.kernel.core.tasks import pop_task, push_task
from prowess.kernel.core.variables import get_variable, load_variables, push_variable
from prowess.kernel.effects.live_durations import scale_end_time
from prowess.kernel.evaluation.current_values import get_current_value
from prowess.kernel.evaluation.formulas import evaluate_interval, evaluate_magnitude
from prowess.kernel.intrinsics import kernel_function, outlined_function
from prowess.kernel.layout.catalog import Wait
from prowess.kernel.layout.enums import (
    FLICKS_PER_SECOND,
    NEVER,
    NONE,
    QUERY_TRUE,
    VariableKey,
    WaitType,
)
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS, MAX_REPEATS
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.runtime import Hook
from prowess.kernel.layout.segment_trees import SEGMENT_TREE_THRESHOLD
from prowess.kernel.layout.state import (
    MISSING,
    WAIT_WORDS,
    AbilityInstance,
    Activity,
    ActorFlag,
    DirtyFlag,
    Notification,
    NotificationType,
    PendingWait,
    VisibilityState,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Phase, Task, TaskFlag, TaskType
from prowess.kernel.layout.time_units import convert_to_flicks


@kernel_function
def load_ability_context(tables: Tables, task: Task, ability_instance: AbilityInstance) -> None:
    """Load the instance's ability, level, start time, target and variables into `task`."""
    task.ability_instance_id = ability_instance.id
    task.ability_index = ability_instance.ability
    task.level = ability_instance.level
    task.start_time = ability_instance.start_time
    task.target_handle = ability_instance.target
    if ability_instance.aimed:
        task.flags |= TaskFlag.AIMED
    load_variables(tables, ability_instance.variable_start, ability_instance.variable_count)


@kernel_function
def load_ability_context_with_overrides(
    tables: Tables, task: Task, ability_instance: AbilityInstance
) -> None:
    """Like `load_ability_context`, but keep the target, point and values already in `task`."""
    target_handle = task.target_handle
    overrides_target = target_handle != 0 or not is_missing(
        get_variable(tables, task, VariableKey.POINT_X)
    )
    override_end_index = tables.scratch.header.count
    load_ability_context(tables, task, ability_instance)
    values = tables.abilities[ability_instance.ability].values
    for row_index in range(task.variable_start, override_end_index):
        push_variable(tables, tables.scratch[row_index].key, tables.scratch[row_index].value)
        for value_index in range(values.start, values.stop):
            if tables.ability_values[value_index].key == tables.scratch[row_index].key:
                push_variable(tables, tables.ability_values[value_index].term, MISSING)
                push_variable(tables, tables.ability_values[value_index].input_term, MISSING)
    if overrides_target:
        task.target_handle = target_handle
        task.flags &= ~TaskFlag.AIMED


@kernel_function
def is_button_down(tables: Tables, actor_slot: int, button_index: int) -> bool:
    return (
        button_index != NONE and (get_controls(tables, actor_slot).buttons >> button_index) & 1 != 0
    )


@kernel_function
def get_wait_signal(tables: Tables, actor_slot: int, wait: Wait) -> bool:
    """Return the state of the wait's tag or button, or False if it has neither."""
    if WaitType.TAG_PRESENT <= wait.kind <= WaitType.TAG_REMOVED:
        return has_tag_exact(tables, actor_slot, wait.asset_index)
    if WaitType.INPUT_HELD <= wait.kind <= WaitType.INPUT_DOUBLE_TAP:
        return is_button_down(tables, actor_slot, wait.asset_index)
    return False


@kernel_function
def evaluate_wait_amount(tables: Tables, task: Task, wait: Wait) -> float:
    is_buffered = wait.kind == WaitType.INPUT_PRESSED or wait.kind == WaitType.INPUT_RELEASED
    return evaluate_magnitude(tables, task, wait.buffer if is_buffered else wait.amount)


@kernel_function
def register_wait_watcher(tables: Tables, actor_slot: int, wait: Wait) -> None:
    """Watch tags and attributes. Other waits wake on a timer, notification, button or montage."""
    if WaitType.TAG_PRESENT <= wait.kind <= WaitType.ATTRIBUTE_BELOW or wait.require != QUERY_TRUE:
        tables.actor_headers[actor_slot].flags |= DirtyFlag.HAS_WATCHERS


@kernel_function
def start_wait(tables: Tables, task: Task, wait_index: int) -> PendingWait:
    actor_slot = task.actor_slot
    wait = tables.waits[wait_index]
    pending_wait = tables.pending_waits[
        append_list_item(tables, actor_slot, ensure_activity(tables, actor_slot).waits, WAIT_WORDS)
    ]
    pending_wait.ability_instance_id = task.ability_instance_id
    pending_wait.wait = wait_index
    pending_wait.fire_count = 0
    pending_wait.is_finished = False
    pending_wait.previous_state = get_wait_signal(tables, actor_slot, wait)
    pending_wait.amount = evaluate_wait_amount(tables, task, wait)
    pending_wait.timestamp = NEVER
    if wait.kind == WaitType.DELAY:
        pending_wait.timestamp = tables.clock.now + convert_to_flicks(
            pending_wait.amount if pending_wait.amount > 0.0 else 0.0
        )
    elif wait.kind == WaitType.INPUT_DOUBLE_TAP or (
        wait.kind == WaitType.INPUT_HELD and pending_wait.previous_state
    ):
        pending_wait.timestamp = tables.clock.now
    if wait.is_live:
        set_actor_flag(tables, actor_slot, ActorFlag.CAPTURES)
    tables.actor_headers[actor_slot].flags |= DirtyFlag.HAS_WAITS
    register_wait_watcher(tables, actor_slot, wait)
    set_actor_flag(tables, actor_slot, ActorFlag.WAITS)
    return pending_wait


@outlined_function
def start_waits(tables: Tables, task: Task, lag_flicks: int) -> None:
    """Start the ability's waits. Its delays count from `lag_flicks` before now."""
    waits = tables.abilities[task.ability_index].waits
    for wait_index in range(waits.start, waits.stop):
        pending_wait = start_wait(tables, task, wait_index)
        if tables.waits[wait_index].kind == WaitType.DELAY:
            pending_wait.timestamp -= lag_flicks


@kernel_function
def rescale_live_delays(tables: Tables, actor_slot: int) -> None:
    """Stage 2: evaluate each live delay again, and scale its remaining time."""
    activity = get_activity(tables, actor_slot)
    for row_index in range(activity.waits.start, activity.waits.start + activity.waits.count):
        pending_wait = tables.pending_waits[row_index]
        wait = tables.waits[pending_wait.wait]
        if pending_wait.is_finished or not wait.is_live:
            continue
        tables.actor_flags[actor_slot] |= ActorFlag.CAPTURES
        task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, NONE)
        index = find_ability_instance(tables, actor_slot, pending_wait.ability_instance_id)
        load_ability_context(tables, task, get_ability_instance(tables, actor_slot, index))
        seconds = evaluate_magnitude(tables, task, wait.amount)
        pop_task(tables, task)
        if seconds != pending_wait.amount:
            pending_wait.timestamp = scale_end_time(
                tables,
                pending_wait.timestamp,
                convert_to_flicks(pending_wait.amount),
                convert_to_flicks(seconds),
            )
            pending_wait.amount = seconds
            set_actor_flag(tables, actor_slot, ActorFlag.WAITS)


@kernel_function
def matches_wait(notification: Notification, wait: Wait) -> bool:
    if wait.kind == WaitType.EVENT:
        return (
            notification.kind == NotificationType.EVENT
            and notification.asset_index == wait.asset_index
        )
    return notification.kind == NotificationType.EFFECT_APPLIED and (
        wait.asset_index == NONE or notification.asset_index == wait.asset_index
    )


@kernel_function
def satisfies_wait(notification: Notification, wait: Wait) -> bool:
    return notification.wait_visibility == VisibilityState.VISIBLE and matches_wait(
        notification, wait
    )


@outlined_function
def evaluate_input_wait(
    tables: Tables, pending_wait: PendingWait, kind: int, is_down: bool, was_down: bool
) -> bool:
    now = tables.clock.now
    elapsed_flicks = now - pending_wait.timestamp
    window_flicks = convert_to_flicks(pending_wait.amount)
    if kind == WaitType.INPUT_HELD:
        if is_down != was_down:
            pending_wait.timestamp = now if is_down else NEVER
            pending_wait.is_finished = was_down and tables.config.is_scripted
        return is_down and now - pending_wait.timestamp >= window_flicks
    if is_down != was_down and is_down == (kind != WaitType.INPUT_RELEASED):
        pending_wait.timestamp = now
        return kind != WaitType.INPUT_DOUBLE_TAP or (
            elapsed_flicks >= 0 and elapsed_flicks <= window_flicks
        )
    return (
        kind != WaitType.INPUT_DOUBLE_TAP
        and window_flicks > 0
        and elapsed_flicks >= 0
        and elapsed_flicks <= window_flicks
    )


@kernel_function
def evaluate_wait(tables: Tables, actor_slot: int, pending_wait: PendingWait) -> int:
    """Return how many times the wait is satisfied, ignoring its `require`."""
    wait = tables.waits[pending_wait.wait]
    kind = wait.kind
    if kind == WaitType.DELAY:
        return int(pending_wait.timestamp <= tables.clock.now)
    if kind == WaitType.EVENT or kind == WaitType.EFFECT_APPLIED:
        notifications = get_activity(tables, actor_slot).notifications
        add_work_count(tables, actor_slot, notifications.count - SEGMENT_TREE_THRESHOLD)
        if is_over_work_limit(tables, actor_slot):
            return 0
        fire_count = 0
        for row_index in range(notifications.start, notifications.start + notifications.count):
            fire_count += satisfies_wait(tables.notifications[row_index], wait)
        return fire_count
    if kind == WaitType.MONTAGE_DONE:
        instance_index = find_ability_instance(tables, actor_slot, pending_wait.ability_instance_id)
        return int(get_ability_instance(tables, actor_slot, instance_index).montage_done)
    if kind == WaitType.ATTRIBUTE_ABOVE:
        return int(get_current_value(tables, actor_slot, wait.asset_index) >= pending_wait.amount)
    if kind == WaitType.ATTRIBUTE_BELOW:
        return int(get_current_value(tables, actor_slot, wait.asset_index) <= pending_wait.amount)
    previous_signal = pending_wait.previous_state
    signal = get_wait_signal(tables, actor_slot, wait)
    pending_wait.previous_state = signal
    if kind >= WaitType.INPUT_HELD:
        return int(evaluate_input_wait(tables, pending_wait, kind, signal, previous_signal))
    has_expected_signal = signal == (kind == WaitType.TAG_PRESENT or kind == WaitType.TAG_ADDED)
    return int(has_expected_signal and (kind <= WaitType.TAG_ABSENT or signal != previous_signal))


@kernel_function
def set_notification_states(
    tables: Tables, activity: Activity, old_state: int, new_state: int
) -> None:
    for row_index in range(
        activity.notifications.start, activity.notifications.start + activity.notifications.count
    ):
        notification = tables.notifications[row_index]
        # The actor's casters consume an UNBLOCKED notification.
        if (
            notification.wait_visibility == old_state
            and notification.kind != NotificationType.UNBLOCKED
        ):
            notification.wait_visibility = new_state


@kernel_function
def evaluate_waits(tables: Tables, actor_slot: int, activity: Activity) -> None:
    tables.actor_flags[actor_slot] &= ~ActorFlag.WAITS
    tables.actor_headers[actor_slot].flags &= ~DirtyFlag.HAS_WATCHERS
    set_notification_states(tables, activity, VisibilityState.PENDING, VisibilityState.VISIBLE)
    for row_index in range(activity.waits.start, activity.waits.start + activity.waits.count):
        pending_wait = tables.pending_waits[row_index]
        if not pending_wait.is_finished:
            register_wait_watcher(tables, actor_slot, tables.waits[pending_wait.wait])
            fire_count = evaluate_wait(tables, actor_slot, pending_wait)
            pending_wait.fire_count = (
                fire_count
                if matches_tag_query(tables, actor_slot, tables.waits[pending_wait.wait].require)
                else 0
            )
            if (
                pending_wait.fire_count < fire_count
                and tables.waits[pending_wait.wait].kind == WaitType.DELAY
            ):
                pending_wait.previous_state = True
            if pending_wait.is_finished:
                enqueue_compaction(tables, actor_slot)


@outlined_function
def rearm_wait(tables: Tables, task: Task, pending_wait: PendingWait, wait: Wait) -> None:
    """Prepare a repeating wait for its next iteration."""
    now = tables.clock.now
    if wait.kind == WaitType.DELAY:
        period = evaluate_interval(tables, task, wait.amount)
        if wait.is_live:
            pending_wait.amount = period / FLICKS_PER_SECOND
        task.start_time += now - pending_wait.timestamp
        pending_wait.timestamp += period
        overdue_count = (now - pending_wait.timestamp) // period + 1
        if overdue_count > MAX_REPEATS:
            report_problem(
                tables, task.actor_slot, ProblemKind.TOO_MANY_DELAYS, NONE, task.ability_index
            )
        # Iterations that `require` blocked are skipped.
        if overdue_count > MAX_REPEATS or (overdue_count > 0 and pending_wait.previous_state):
            pending_wait.timestamp += overdue_count * period
        pending_wait.previous_state = False
        pending_wait.fire_count = int(pending_wait.timestamp <= now)
    elif wait.kind != WaitType.EVENT and wait.kind != WaitType.EFFECT_APPLIED:
        pending_wait.amount = evaluate_wait_amount(tables, task, wait)
        pending_wait.timestamp = now if wait.kind == WaitType.INPUT_HELD else NEVER
        set_actor_flag(tables, task.actor_slot, ActorFlag.WAITS)


@outlined_function
def fire_wait(tables: Tables, parent_task: Task, pending_wait: PendingWait) -> None:
    """Push the task that executes the wait's actions once.

    `parent_task.inner_cursor` is the index of the next notification to examine. The lag of a
    delay, or NONE, is left in `parent_task.time_flicks`.
    """
    actor_slot = parent_task.actor_slot
    wait = tables.waits[pending_wait.wait]
    parent_task.ability_instance_id = pending_wait.ability_instance_id
    parent_task.time_flicks = NONE
    if wait.kind == WaitType.DELAY and not pending_wait.previous_state:
        # Limited, so that steps longer than the delay do not accumulate a backlog.
        parent_task.time_flicks = min(
            tables.clock.now - pending_wait.timestamp,
            max(tables.clock.dt, convert_to_flicks(pending_wait.amount)),
        )
    begin_chain(tables, MAX_FOLLOW_UPS)
    task = push_task(tables, TaskType.ACTIONS, actor_slot, NONE)
    task.cursor = wait.actions.start
    task.end_index = wait.actions.stop
    instance_index = find_ability_instance(tables, actor_slot, pending_wait.ability_instance_id)
    load_ability_context(tables, task, get_ability_instance(tables, actor_slot, instance_index))
    if wait.kind == WaitType.EVENT or wait.kind == WaitType.EFFECT_APPLIED:
        notification_start = get_activity(tables, actor_slot).notifications.start
        while not satisfies_wait(
            tables.notifications[notification_start + parent_task.inner_cursor], wait
        ):
            parent_task.inner_cursor += 1
        notification = tables.notifications[notification_start + parent_task.inner_cursor]
        parent_task.inner_cursor += 1
        if notification.instigator != 0:
            task.source_handle = notification.instigator
        if wait.kind == WaitType.EVENT:
            push_variable(tables, VariableKey.EVENT, notification.magnitude)
    if pending_wait.wait >= tables.waits.header.count:  # scripted waits follow the catalog's rows
        task.asset_index = pending_wait.wait
        tables.partition.hook = Hook.WAIT_SATISFIED
    pending_wait.fire_count -= 1
    if wait.repeat:
        rearm_wait(tables, task, pending_wait, wait)
    else:
        pending_wait.is_finished = True
        enqueue_compaction(tables, actor_slot)


@kernel_function
def schedule_waits(tables: Tables, actor_slot: int, activity: Activity) -> None:
    next_wait_time = NEVER
    for row_index in range(activity.waits.start, activity.waits.start + activity.waits.count):
        pending_wait = tables.pending_waits[row_index]
        kind = tables.waits[pending_wait.wait].kind
        if not pending_wait.is_finished and (kind == WaitType.DELAY or kind == WaitType.INPUT_HELD):
            due_time = pending_wait.timestamp + (
                convert_to_flicks(pending_wait.amount) if kind == WaitType.INPUT_HELD else 0
            )
            if due_time > tables.clock.now:
                next_wait_time = min(next_wait_time, due_time)
    activity.next_wait_time = next_wait_time
    schedule_timer_check(tables, actor_slot, next_wait_time)


@kernel_function
def run_waits(tables: Tables, task: Task) -> None:
    actor_slot = task.actor_slot
    activity = get_activity(tables, actor_slot)
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        task.inner_cursor = 0
        evaluate_waits(tables, actor_slot, activity)
    while task.cursor < activity.waits.count:
        pending_wait = tables.pending_waits[activity.waits.start + task.cursor]
        if pending_wait.fire_count > 0 and not pending_wait.is_finished:
            fire_wait(tables, task, pending_wait)
            return
        task.cursor += 1
        task.inner_cursor = 0
    if tables.actor_headers[actor_slot].activity != 0:
        set_notification_states(tables, activity, VisibilityState.VISIBLE, VisibilityState.CONSUMED)
        schedule_waits(tables, actor_slot, activity)
    pop_task(tables, task)

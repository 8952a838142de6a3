"""Timer lag: the time from the instant at which a timer ran out to the frame that observes it.

An automatic cast, and the commit of a `delay` wait, start that much earlier, so that repetition
rates do not depend on the step. An expiry in stage 3 reaches the casters of the same frame through
`expired_effects`. A delay that ends an ability in stage 8 reaches them in a notification.
"""

from prowess.kernel.core.actor_rows import get_activity, get_controls, get_instance
from prowess.kernel.core.dirty_flags import schedule_timer_check
from prowess.kernel.core.math import contains_sorted_id
from prowess.kernel.core.metrics import is_fighter
from prowess.kernel.core.results import add_notification
from prowess.kernel.effects.states import on_end_time_changed
from prowess.kernel.evaluation.effect_lookup import find_instance_by_id
from prowess.kernel.evaluation.segment_trees import invalidate_instance
from prowess.kernel.intrinsics import cold_function, kernel_function
from prowess.kernel.layout.catalog import Caster
from prowess.kernel.layout.enums import NEVER, NONE, CasterMode, StackBy, StackDurationPolicy
from prowess.kernel.layout.state import ActivationState, NotificationType, VisibilityState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.layout.types import Range

WAITS_TASK_INDEX = 1  # in stage 8, the actor's WAITS task is directly above the PASS task


@kernel_function
def get_casters(tables: Tables, actor_slot: int) -> Range:
    if is_fighter(tables, actor_slot):
        return tables.tactics[tables.fighters[actor_slot].tactics_index].casters
    return tables.kinds[tables.bodies[actor_slot].kind].casters


@kernel_function
def find_expiry_lag(tables: Tables, actor_slot: int, caster: Caster) -> int:
    """Return the lag of this frame's last expiry that unblocked `caster`, or NEVER."""
    expired = tables.expired_effects  # ascending by slot
    low = 0
    high = expired.header.count
    while low < high:
        middle = (low + high) >> 1
        if expired[middle].actor_slot < actor_slot:
            low = middle + 1
        else:
            high = middle
    lag_flicks = NEVER
    while low < expired.header.count and expired[low].actor_slot == actor_slot:
        if contains_sorted_id(tables, caster.blocking_effects, expired[low].effect):
            lag_flicks = min(lag_flicks, expired[low].lag_flicks)
        low += 1
    return lag_flicks


@kernel_function
def find_caster_lag(tables: Tables, actor_slot: int, caster: Caster) -> int:
    """Return the lag of the last timer that blocked `caster`, or 0 if no timer did."""
    if caster.mode < CasterMode.AUTO or (
        caster.button != NONE
        and (get_controls(tables, actor_slot).previous_buttons >> caster.button) & 1 == 0
    ):
        return 0
    lag_flicks = find_expiry_lag(tables, actor_slot, caster)
    notifications = get_activity(tables, actor_slot).notifications
    for row_index in range(notifications.start, notifications.start + notifications.count):
        notification = tables.notifications[row_index]
        if (
            notification.kind == NotificationType.UNBLOCKED
            and notification.asset_index == caster.ability
            and notification.wait_visibility != VisibilityState.CONSUMED
        ):
            stored_lag = int(min(max(notification.magnitude, 0.0), NEVER // 4))
            lag_flicks = min(lag_flicks, stored_lag + tables.clock.dt)
    return 0 if lag_flicks == NEVER else lag_flicks


@kernel_function
def consume_unblocked_notifications(tables: Tables, actor_slot: int) -> None:
    notifications = get_activity(tables, actor_slot).notifications
    for row_index in range(notifications.start, notifications.start + notifications.count):
        if tables.notifications[row_index].kind == NotificationType.UNBLOCKED:
            tables.notifications[row_index].wait_visibility = VisibilityState.CONSUMED


@kernel_function
def advance_unblocked_notifications(tables: Tables, actor_slot: int, dt_flicks: int) -> None:
    """Add a step of the actor's own clock to the lag in its notifications."""
    notifications = get_activity(tables, actor_slot).notifications
    for row_index in range(notifications.start, notifications.start + notifications.count):
        if tables.notifications[row_index].kind == NotificationType.UNBLOCKED:
            tables.notifications[row_index].magnitude += dt_flicks


@kernel_function
def notify_unblocked_casters(tables: Tables, actor_slot: int, ability_index: int) -> None:
    """If a delay is ending `ability_index`, pass its lag to the casters that it blocked."""
    if tables.tasks.header.count <= WAITS_TASK_INDEX or tables.bodies[actor_slot].kind == NONE:
        return
    waits_task = tables.tasks[WAITS_TASK_INDEX]
    if (
        waits_task.task_type != TaskType.WAITS
        or waits_task.actor_slot != actor_slot
        or waits_task.time_flicks == NONE
    ):
        return
    casters = get_casters(tables, actor_slot)
    for row_index in range(casters.start, casters.stop):
        caster = tables.casters[row_index]
        if contains_sorted_id(tables, caster.blocking_abilities, ability_index):
            lag_flicks = min(waits_task.time_flicks, find_expiry_lag(tables, actor_slot, caster))
            add_notification(
                tables, actor_slot, NotificationType.UNBLOCKED, caster.ability, 0, float(lag_flicks)
            )


@kernel_function
def find_commit_lag(tables: Tables, actor_slot: int, ability_instance_id: int) -> int:
    """Return the lag of the activation or delay that is committing the instance, or 0."""
    for task_index in range(tables.tasks.header.count):
        task = tables.tasks[task_index]
        if (
            (task.task_type == TaskType.WAITS or task.task_type == TaskType.ACTIVATE)
            and task.actor_slot == actor_slot
            and task.ability_instance_id == ability_instance_id
        ):
            return max(task.time_flicks, 0)
    return 0


@cold_function
def backdate_applied_effect(tables: Tables, actor_slot: int, lag_flicks: int) -> None:
    """Make the timers that the last application started count from `lag_flicks` earlier."""
    if tables.partition.applied_instance_id == 0:
        return
    index = find_instance_by_id(tables, actor_slot, tables.partition.applied_instance_id)
    if index == NONE:
        return
    instance = get_instance(tables, actor_slot, index)
    if instance.activation_state == ActivationState.REMOVED:
        return
    effect = tables.effects[instance.effect]
    is_new = effect.stack_by == StackBy.INSTANCE or (
        instance.start_time == tables.clock.now
        and instance.end_time == min(tables.clock.now + instance.duration, NEVER)
    )
    if is_new:
        instance.start_time -= lag_flicks
    if instance.end_time < NEVER and (is_new or effect.on_stack == StackDurationPolicy.REFRESH):
        instance.end_time -= lag_flicks
    if effect.periodic and (is_new or effect.reset_period):
        instance.next_period -= lag_flicks
    invalidate_instance(tables, actor_slot, instance)
    on_end_time_changed(tables, actor_slot)
    schedule_timer_check(tables, actor_slot, min(instance.end_time, instance.next_period))

"""Stage 9: convert events and tag changes into activation requests."""

from enum import IntEnum

from prowess.kernel.core.actor_rows import get_activity
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.messages import add_request_variable, allocate_request, push_request_task
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.tags import has_tag_exact
from prowess.kernel.core.tasks import pop_task
from prowess.kernel.intrinsics import copy_row, kernel_function
from prowess.kernel.layout.catalog import Trigger
from prowess.kernel.layout.enums import NONE, TriggerType, VariableKey
from prowess.kernel.layout.limits import MAX_DEPTH
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.state import ActorFlag, Notification, NotificationType, VisibilityState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType


class TriggerPhase(IntEnum):
    START = 0
    ENQUEUE = 1
    PROCESS = 2


@kernel_function
def enqueue_trigger_request(
    tables: Tables,
    actor_slot: int,
    ability_index: int,
    trigger: Trigger,
    notification: Notification,
) -> None:
    """Enqueue the request, if any, that `trigger` makes for `notification`."""
    if notification.triggered or notification.asset_index != trigger.tag:
        return
    actor_handle = tables.handles[actor_slot]
    if trigger.on == TriggerType.EVENT:
        if notification.kind == NotificationType.EVENT:
            request = allocate_request(
                tables, tables.trigger_queue, TaskType.ACTIVATE, actor_handle, ability_index
            )
            request.other_handle = notification.instigator
            add_request_variable(
                tables, tables.trigger_queue, request, VariableKey.EVENT, notification.magnitude
            )
    elif notification.kind == NotificationType.TAG:
        was_owned = notification.magnitude != 0.0
        if tables.config.is_scripted or has_tag_exact(tables, actor_slot, trigger.tag) != was_owned:
            if not was_owned:
                allocate_request(
                    tables, tables.trigger_queue, TaskType.ACTIVATE, actor_handle, ability_index
                )
            elif trigger.on == TriggerType.TAG_PRESENT:
                allocate_request(
                    tables, tables.trigger_queue, TaskType.END, actor_handle, ability_index
                )


@kernel_function
def is_first_grant(tables: Tables, first_grant_index: int, index: int) -> bool:
    earliest_index = 0
    while (
        tables.grants[first_grant_index + earliest_index].ability
        != tables.grants[first_grant_index + index].ability
    ):
        earliest_index += 1
    return earliest_index == index


@kernel_function
def enqueue_triggers(tables: Tables, task: Task, start_index: int, end_index: int) -> bool:
    """Enqueue trigger requests for the notifications from `start_index` to `end_index`.

    Resume at the grant `task.cursor`. Return False if the queue needs more capacity.
    """
    actor_slot = task.actor_slot
    grants = tables.actor_headers[actor_slot].grants
    notification_start = get_activity(tables, actor_slot).notifications.start
    while task.cursor < grants.count:
        ability_index = tables.grants[grants.start + task.cursor].ability
        if ability_index == NONE:
            task.cursor += 1
            continue
        triggers = tables.abilities[ability_index].triggers
        max_request_count = (triggers.stop - triggers.start) * (end_index - start_index)
        if max_request_count > 0 and is_first_grant(tables, grants.start, task.cursor):
            queue = tables.trigger_queue
            if not (
                try_reserve_rows(tables, queue.rows.header, max_request_count)
                and try_reserve_rows(tables, queue.variables.header, max_request_count)
            ):
                return False
            for row_index in range(triggers.start, triggers.stop):
                for index in range(start_index, end_index):
                    enqueue_trigger_request(
                        tables,
                        actor_slot,
                        ability_index,
                        tables.triggers[row_index],
                        tables.notifications[notification_start + index],
                    )
        task.cursor += 1
    for index in range(start_index, end_index):
        tables.notifications[notification_start + index].triggered = True
    return True


@kernel_function
def remove_processed_notifications(tables: Tables, actor_slot: int) -> None:
    notifications = get_activity(tables, actor_slot).notifications
    retained_count = 0
    for row_index in range(notifications.start, notifications.start + notifications.count):
        if tables.notifications[row_index].wait_visibility != VisibilityState.CONSUMED:
            copy_row(
                tables.notifications[notifications.start + retained_count],
                tables.notifications[row_index],
            )
            retained_count += 1
    notifications.count = retained_count
    if retained_count == 0:
        tables.actor_flags[actor_slot] &= ~ActorFlag.NOTIFICATIONS


@kernel_function
def run_triggers_immediately(tables: Tables, task: Task) -> None:
    """Process the triggers of the notification `task.asset_index` now (scripted runtime only)."""
    queue = tables.trigger_queue
    if task.phase == TriggerPhase.START:
        task.phase = TriggerPhase.ENQUEUE
        task.first_row_index = task.inner_cursor = queue.rows.header.count
    if task.phase == TriggerPhase.ENQUEUE:
        if not enqueue_triggers(tables, task, task.asset_index, task.asset_index + 1):
            return
        task.phase = TriggerPhase.PROCESS
    while task.inner_cursor < queue.rows.header.count and tables.handles[task.actor_slot] > 0:
        request = queue.rows[task.inner_cursor]
        task.inner_cursor += 1
        if task.chain_depth < MAX_DEPTH and tables.partition.budget > 0:
            tables.partition.budget -= 1
            tables.partition.direct_follow_up_count += 1
            request_task = push_request_task(tables, queue, request)
            # A preview's copy of the actor is not in the slot that its handle refers to.
            request_task.actor_slot = task.actor_slot
            request_task.chain_depth = task.chain_depth + 1
            request_task.flags = task.flags & TaskFlag.DIRECT
            return
        problem_kind = (
            ProblemKind.TOO_DEEP if tables.partition.budget > 0 else ProblemKind.TOO_MANY_FOLLOW_UPS
        )
        report_problem(tables, task.actor_slot, problem_kind, NONE, request.asset_index)
    if task.first_row_index < queue.rows.header.count:
        queue.variables.header.count = queue.rows[task.first_row_index].variable_start
        queue.rows.header.count = task.first_row_index
    pop_task(tables, task)


@kernel_function
def run_triggers(tables: Tables, task: Task) -> None:
    if task.asset_index != NONE:
        run_triggers_immediately(tables, task)
    elif enqueue_triggers(
        tables, task, 0, get_activity(tables, task.actor_slot).notifications.count
    ):
        remove_processed_notifications(tables, task.actor_slot)
        pop_task(tables, task)

"""The preview of an ability, which runs on the copy of an actor in slot 0.

The caster's copy activates the ability. What either copy sends to the other actor is kept in
`deferred_requests`, and runs on that actor's next copy.
"""

from enum import IntEnum

from prowess.kernel.abilities.waits import load_ability_context
from prowess.kernel.core.actor_rows import get_ability_instance, get_activity
from prowess.kernel.core.messages import enqueue_task_as_request, push_request_task
from prowess.kernel.core.tasks import (
    must_yield,
    pop_task,
    pop_task_with_outcome,
    push_child_task,
    push_detached_task,
)
from prowess.kernel.delivery.hits import can_hit_target, capture_hit_variables
from prowess.kernel.evaluation.formulas import capture_terms
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.catalog import Wait
from prowess.kernel.layout.enums import ActionType, WaitType
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Request, Task, TaskFlag, TaskType


class PreviewPhase(IntEnum):
    ACTIVATE = 0
    ACTIVATED = 1
    WAITS = 2
    MESSAGES = 3


@kernel_function
def is_previewed_wait(tables: Tables, wait: Wait) -> bool:
    """Return True if `wait` commits or delivers, or is a delay that does more than end."""
    for row_index in range(wait.actions.start, wait.actions.stop):
        kind = tables.actions[row_index].kind
        if kind == ActionType.COMMIT or kind == ActionType.DELIVER:
            return True
        if wait.kind == WaitType.DELAY and kind > ActionType.LINK:
            return True
    return False


@kernel_function
def push_wait_actions(tables: Tables, task: Task, wait: Wait) -> None:
    """Push the actions of `wait` for the newest instance of the previewed ability, if it runs."""
    index = get_activity(tables, task.actor_slot).ability_instances.count
    while index > 0:
        index -= 1
        instance = get_ability_instance(tables, task.actor_slot, index)
        if instance.ability == task.asset_index and not instance.is_removed:
            actions_task = push_detached_task(tables, task, TaskType.ACTIONS, task.asset_index)
            actions_task.cursor = wait.actions.start
            actions_task.end_index = wait.actions.stop
            load_ability_context(tables, actions_task, instance)
            return


@kernel_function
def keep_request(tables: Tables, task: Task, request: Request) -> None:
    """Keep a message to either actor, or the hit that a delivery would be, with its captures."""
    copy = push_request_task(tables, tables.outbox, request)
    copy.actor_slot = task.actor_slot
    task_type, receiver_handle = request.task_type, request.actor_handle
    is_kept = receiver_handle == task.target_handle or receiver_handle == task.source_handle
    if task_type == TaskType.DELIVER:
        delivery = tables.deliveries[request.asset_index]
        body = tables.bodies[task.actor_slot]
        task_type, receiver_handle = TaskType.HIT, task.target_handle
        copy.source_handle = task.source_handle
        copy.target_handle = task.target_handle
        is_kept = task.task_type == TaskType.PREVIEW_ABILITY and can_hit_target(
            tables, copy, delivery
        )
        capture_hit_variables(tables, copy, delivery, task.actor_slot, body.x, body.z)
        copy.flags |= TaskFlag.CAPTURED
    elif task_type == TaskType.APPLY and copy.source_handle == task.source_handle:
        terms = tables.effects[request.asset_index].source_terms
        capture_terms(tables, copy, task.actor_slot, terms)
        copy.flags |= TaskFlag.CAPTURED
    if is_kept:
        kept = enqueue_task_as_request(
            tables, tables.deferred_requests, copy, task_type, receiver_handle, True
        )
        kept.amount = request.amount
        kept.depth = request.depth
    pop_task(tables, copy)


@kernel_function
def preview_received_requests(tables: Tables, task: Task) -> None:
    """Keep the copy's messages, and run the kept ones that are addressed to it.

    `first_outbox_index` and `first_row_index` are the cursors in `outbox` and `deferred_requests`.
    """
    while task.first_outbox_index < tables.outbox.rows.header.count:
        task.first_outbox_index += 1
        keep_request(tables, task, tables.outbox.rows[task.first_outbox_index - 1])
        if must_yield(tables, task):
            return
    if (
        task.first_row_index == tables.deferred_requests.rows.header.count
        or task.processed_count == MAX_FOLLOW_UPS
    ):
        pop_task_with_outcome(tables, task, Outcome.ACTIVATED)
        return
    request = tables.deferred_requests.rows[task.first_row_index]
    task.first_row_index += 1
    if request.actor_handle == tables.handles[task.actor_slot] and (
        request.task_type != TaskType.DELIVER and request.task_type != TaskType.SPAWN
    ):
        task.processed_count += 1
        request_task = push_request_task(tables, tables.deferred_requests, request)
        request_task.actor_slot = task.actor_slot
        request_task.flags |= TaskFlag.DIRECT


@kernel_function
def preview_ability(tables: Tables, task: Task) -> None:
    """Activate the ability, run its waits once without waiting, and then exchange messages."""
    if task.phase == PreviewPhase.ACTIVATE:
        task.phase = PreviewPhase.ACTIVATED
        push_child_task(tables, task, TaskType.ACTIVATE, task.asset_index).amount = 0.0
        return
    if task.phase == PreviewPhase.ACTIVATED:
        if tables.partition.outcome != Outcome.ACTIVATED:
            pop_task(tables, task)
            return
        task.phase = PreviewPhase.WAITS
    waits = tables.abilities[task.asset_index].waits
    while task.phase == PreviewPhase.WAITS:
        wait_index = waits.start + task.cursor
        task.cursor += 1
        if wait_index == waits.stop:
            task.phase = PreviewPhase.MESSAGES
        elif is_previewed_wait(tables, tables.waits[wait_index]):
            push_wait_actions(tables, task, tables.waits[wait_index])
            return
    preview_received_requests(tables, task)

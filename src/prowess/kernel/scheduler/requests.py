"""Accept or reject one request, and run the request types that take a single step."""

from prowess.kernel.abilities.target_checks import find_refusing_state, is_invalid_target
from prowess.kernel.actors.clock import resume_actor_clock
from prowess.kernel.actors.lifecycle import schedule_despawn
from prowess.kernel.core.actor_rows import get_activity, is_alive, is_alive_and_enabled, is_readable
from prowess.kernel.core.grants import (
    cancel_if_ungranted,
    grant_permanently,
    remove_permanent_grants,
)
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.messages import (
    add_request_variable,
    begin_chain,
    copy_request,
    push_request_task,
)
from prowess.kernel.core.results import emit_event, report_activation, report_refusal
from prowess.kernel.core.tags import change_tag_count, remove_loose_tag
from prowess.kernel.core.tasks import pop_task, pop_task_with_outcome
from prowess.kernel.effects.attributes import set_base_value
from prowess.kernel.effects.states import push_propagation_if_dirty
from prowess.kernel.evaluation.formulas import capture_terms
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import SLOT_MASK, ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import (
    Outcome,
    Phase,
    Request,
    RequestQueue,
    Task,
    TaskFlag,
    TaskType,
)


@kernel_function
def reject_request(tables: Tables, request: Request, reason: int) -> None:
    tables.partition.outcome = reason
    tables.partition.applied_instance_id = 0
    if request.task_type <= TaskType.COMMIT:
        report_activation(tables, request.actor_handle, request.asset_index, reason)
    elif request.task_type <= TaskType.SET_BASE:
        effect_index = request.asset_index if request.task_type == TaskType.APPLY else NONE
        report_refusal(tables, request.actor_handle, request.other_handle, effect_index, reason)


@kernel_function
def has_lost_source(tables: Tables, request: Request) -> bool:
    """Return True if `request` must capture from a source that is no longer readable."""
    if (
        request.task_type != TaskType.APPLY
        or request.other_handle == 0
        or request.flags & TaskFlag.CAPTURED
    ):
        return False
    return not (
        is_empty(tables.effects[request.asset_index].source_terms)
        or is_readable(tables, request.other_handle)
    )


@inline_function
def start_request(tables: Tables, queue: RequestQueue, request: Request, flags: int) -> Task:
    begin_chain(tables, request.budget)
    task = push_request_task(tables, queue, request)
    task.flags |= flags
    return task


@outlined_function
def accept_request(tables: Tables, queue: RequestQueue, request: Request, flags: int) -> None:
    """Push the task of `request`, or reject it if its actor is despawned or disabled."""
    if tables.frame_state.is_overloaded and request.task_type != TaskType.INITIALIZE:
        reject_request(tables, request, Outcome.LIMIT)
        return
    if request.task_type != TaskType.DELIVER and request.task_type != TaskType.SPAWN:
        if not is_alive(tables, request.actor_handle) or has_lost_source(tables, request):
            reject_request(tables, request, Outcome.GONE)
            return
        if tables.actor_flags[request.actor_handle & SLOT_MASK] & ActorFlag.DISABLED:
            if not flags & TaskFlag.DIRECT or request.sender != request.actor_handle:
                reject_request(tables, request, Outcome.DISABLED)
                return
            resume_actor_clock(tables, request.actor_handle & SLOT_MASK)
    start_request(tables, queue, request, flags)


@inline_function
def flag_invalid_target(tables: Tables, request: Request) -> None:
    if request.task_type == TaskType.ACTIVATE and is_alive_and_enabled(
        tables, request.other_handle
    ):
        ability = tables.abilities[request.asset_index]
        if is_invalid_target(tables, ability, request.other_handle):
            request.flags |= TaskFlag.INVALID_TARGET
            # An activation does not use `ability`, and `Request` has no spare field.
            request.ability = find_refusing_state(tables, ability, request.other_handle)


@kernel_function
def needs_capture(tables: Tables, request: Request) -> bool:
    return (
        request.task_type == TaskType.APPLY
        and request.other_handle != request.actor_handle
        and not tables.config.is_scripted
        and not is_empty(tables.effects[request.asset_index].source_terms)
        and is_readable(tables, request.other_handle)
    )


@outlined_function
def route_to_inbox(tables: Tables, queue: RequestQueue, request: Request) -> None:
    """Copy `request` to the inbox, with the target check and captures of the other actor.

    The other actor is read now, because a pass that writes to one actor must not read another.
    """
    copy = copy_request(tables, tables.inbox, queue, request)
    flag_invalid_target(tables, copy)
    if needs_capture(tables, copy):
        capture_task = push_request_task(tables, queue, request)
        first_captured_index = tables.scratch.header.count
        capture_terms(
            tables,
            capture_task,
            copy.other_handle & SLOT_MASK,
            tables.effects[copy.asset_index].source_terms,
        )
        for index in range(first_captured_index, tables.scratch.header.count):
            add_request_variable(
                tables, tables.inbox, copy, tables.scratch[index].key, tables.scratch[index].value
            )
        copy.flags |= TaskFlag.CAPTURED
        pop_task(tables, capture_task)


@kernel_function
def apply_simple_request(tables: Tables, task: Task) -> bool:
    """Apply a single-step request. Return False if it had nothing to remove."""
    actor_slot = task.actor_slot
    task_type = task.task_type
    if task_type == TaskType.SEND_EVENT:
        emit_event(
            tables,
            actor_slot,
            task.asset_index,
            task.source_handle if task.target_handle else 0,
            task.amount,
        )
        if tables.tags[task.asset_index].has_listeners:
            notifications = get_activity(tables, actor_slot).notifications
            last_index = notifications.start + notifications.count - 1
            tables.notifications[last_index].sender_depth = task.stack_depth
    elif task_type == TaskType.ADD_TAG:
        change_tag_count(tables, actor_slot, task.asset_index, 1, 1)
    elif task_type == TaskType.REMOVE_TAG:
        return remove_loose_tag(tables, actor_slot, task.asset_index)
    elif task_type == TaskType.SET_BASE:
        set_base_value(tables, actor_slot, task.asset_index, task.amount)
    elif task_type == TaskType.GRANT:
        grant_permanently(tables, actor_slot, task.asset_index, task.level)
    elif task_type == TaskType.REVOKE:
        was_revoked = remove_permanent_grants(tables, actor_slot, task.asset_index)
        cancel_if_ungranted(tables, actor_slot, task.asset_index)
        return was_revoked
    elif task_type == TaskType.SCHEDULE_DESPAWN:
        schedule_despawn(tables, actor_slot, tables.clock.now)
    return True


@kernel_function
def run_simple_request(tables: Tables, task: Task) -> None:
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        task.outcome = Outcome.DONE if apply_simple_request(tables, task) else Outcome.NOTHING
        if push_propagation_if_dirty(tables, task):
            return
    pop_task_with_outcome(tables, task, task.outcome)

"""Run direct requests to completion, including their deliveries and follow-ups."""

from enum import IntEnum

from prowess.kernel.actors.compaction import compact_actors
from prowess.kernel.core.capacity import allocate_row, try_reserve_rows
from prowess.kernel.core.messages import begin_chain, truncate_queue
from prowess.kernel.core.sorting import try_sort_entries
from prowess.kernel.core.tasks import must_yield, pop_task, push_task
from prowess.kernel.effects.captures import push_refreshed_actor_propagation
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType
from prowess.kernel.scheduler.requests import accept_request, route_to_inbox


class DirectRequestPhase(IntEnum):
    NEXT = 0
    PROCESSED = 1
    SORT = 2
    ROUTE = 3
    PROCESS_INBOX = 4
    PREVIEWED = 5


@kernel_function
def push_direct_task(tables: Tables, first_row_index: int) -> Task:
    """Push the task that processes `direct_requests` from `first_row_index` to the end.

    A hook may push one during another or during a frame, so the task does not touch earlier rows
    of `direct_requests`, `outbox` and `inbox`.
    """
    begin_chain(tables, MAX_FOLLOW_UPS)
    task = push_task(tables, TaskType.DIRECT, 0, 0)
    task.first_row_index = task.cursor = first_row_index
    task.end_index = tables.direct_requests.rows.header.count
    task.first_outbox_index = tables.outbox.rows.header.count
    task.first_inbox_index = task.inner_cursor = tables.inbox.rows.header.count
    task.outcome = task.applied_instance_id = 0
    # These belong to the enclosing request, if any, and are restored when this one ends.
    task.processed_count = tables.partition.direct_follow_up_count
    task.row_index = tables.partition.defers_deliveries
    tables.partition.direct_follow_up_count = tables.partition.defers_deliveries = 0
    tables.frame_state.batch += 1
    return task


@kernel_function
def sort_messages(tables: Tables, task: Task) -> bool:
    tables.candidates.header.count = 0
    if not try_reserve_rows(
        tables, tables.candidates.header, tables.outbox.rows.header.count - task.first_outbox_index
    ):
        return False
    for index in range(task.first_outbox_index, tables.outbox.rows.header.count):
        entry = tables.candidates[allocate_row(tables, tables.candidates.header)]
        entry.sort_key = 0.0
        entry.handle = tables.outbox.rows[index].sender
        entry.row_index = index
    return try_sort_entries(tables, 0)


@kernel_function
def run_message_rounds(tables: Tables, task: Task) -> bool:
    """Process the messages that the request caused, in rounds. Return True when none is left."""
    while True:
        if task.phase == DirectRequestPhase.SORT:
            if task.stack_depth == 1 and push_refreshed_actor_propagation(tables, TaskFlag.DIRECT):
                return False
            begin_chain(tables, MAX_FOLLOW_UPS)
            if tables.outbox.rows.header.count == task.first_outbox_index:
                return True
            if not sort_messages(tables, task):
                return False
            task.phase = DirectRequestPhase.ROUTE
            task.inner_cursor = 0
        while task.phase == DirectRequestPhase.ROUTE:
            if task.inner_cursor == tables.candidates.header.count:
                tables.candidates.header.count = 0
                truncate_queue(tables.outbox, task.first_outbox_index)
                tables.partition.first_unbudgeted_index = task.first_outbox_index
                task.phase = DirectRequestPhase.PROCESS_INBOX
                task.inner_cursor = task.first_inbox_index
            else:
                task.inner_cursor += 1
                route_to_inbox(
                    tables,
                    tables.outbox,
                    tables.outbox.rows[tables.candidates[task.inner_cursor - 1].row_index],
                )
                if must_yield(tables, task):
                    return False
        while task.inner_cursor < tables.inbox.rows.header.count:
            task.inner_cursor += 1
            accept_request(
                tables, tables.inbox, tables.inbox.rows[task.inner_cursor - 1], TaskFlag.DIRECT
            )
            if must_yield(tables, task):
                return False
        truncate_queue(tables.inbox, task.first_inbox_index)
        task.phase = DirectRequestPhase.SORT


@kernel_function
def follows_other_request(tables: Tables, row_index: int) -> bool:
    """Return True for the grants and tags of one spawn, whose results sort as separate calls'."""
    rows = tables.direct_requests.rows
    request, previous = rows[row_index], rows[row_index - 1]
    return request.task_type != previous.task_type or request.asset_index != previous.asset_index


@kernel_function
def run_direct_requests(tables: Tables, task: Task) -> None:
    """Process the task's requests, and leave the result of the last one in the partition."""
    while task.phase != DirectRequestPhase.PREVIEWED:
        if task.phase == DirectRequestPhase.PROCESSED:
            task.phase = DirectRequestPhase.SORT
            task.outcome = tables.partition.outcome
            task.applied_instance_id = tables.partition.applied_instance_id
            if task.cursor <= tables.direct_outcomes.header.count:
                tables.direct_outcomes[task.cursor - 1] = task.outcome
        if task.phase != DirectRequestPhase.NEXT and not run_message_rounds(tables, task):
            return
        if task.cursor == task.end_index:
            tables.partition.outcome = task.outcome
            tables.partition.applied_instance_id = task.applied_instance_id
            break
        if task.stack_depth == 1:
            compact_actors(tables, False)
        task.phase = DirectRequestPhase.PROCESSED
        task_type = tables.direct_requests.rows[task.cursor].task_type
        if task.cursor > task.first_row_index and follows_other_request(tables, task.cursor):
            tables.frame_state.batch += 1
        tables.partition.direct_follow_up_count = 0
        # Other actors of the same spawn or load may not be ready to be hit.
        tables.partition.defers_deliveries = int(
            task_type == TaskType.INITIALIZE or task_type == TaskType.REFRESH_CAPTURES
        )
        task.cursor += 1
        accept_request(
            tables,
            tables.direct_requests,
            tables.direct_requests.rows[task.cursor - 1],
            TaskFlag.DIRECT,
        )
        if must_yield(tables, task):
            return
    if task.stack_depth == 1:
        compact_actors(tables, True)
    truncate_queue(tables.outbox, task.first_outbox_index)
    tables.partition.first_unbudgeted_index = task.first_outbox_index
    truncate_queue(tables.direct_requests, task.first_row_index)
    tables.frame_state.batch += 1
    tables.partition.direct_follow_up_count = task.processed_count
    tables.partition.defers_deliveries = task.row_index
    tables.partition.direct_request_done = True
    pop_task(tables, task)

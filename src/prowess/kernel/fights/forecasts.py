"""Advance a copy of an actor in slot 0, to predict its own timers and delays."""

from prowess.kernel.actors.cloning import copy_actor_state, try_reserve_clone_capacity
from prowess.kernel.actors.compaction import compact_actors
from prowess.kernel.actors.lifecycle import free_actor_state
from prowess.kernel.core.actor_rows import get_activity
from prowess.kernel.core.messages import begin_chain
from prowess.kernel.core.tasks import push_task
from prowess.kernel.fights.seats import get_next_wait_time
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import RequestQueue, TaskType
from prowess.kernel.layout.types import TableHeader
from prowess.kernel.scheduler.dispatcher import dispatch_tasks

FORECAST_SLOT = 0


@inline_function
def transfer_row_count(tables: Tables, header: TableHeader, index: int, restores: bool) -> int:
    if restores:
        header.count = tables.saved_row_counts[index]
    else:
        tables.saved_row_counts[index] = header.count
    return index + 1


@inline_function
def transfer_queue_counts(tables: Tables, queue: RequestQueue, index: int, restores: bool) -> int:
    index = transfer_row_count(tables, queue.rows.header, index, restores)
    return transfer_row_count(tables, queue.variables.header, index, restores)


@kernel_function
def transfer_row_counts(tables: Tables, restores: bool) -> None:
    """Save or restore the length of each table to which an actor's tasks can append."""
    index = transfer_row_count(tables, tables.activations.header, 0, restores)
    index = transfer_row_count(tables, tables.target_refusals.header, index, restores)
    index = transfer_row_count(tables, tables.endings.header, index, restores)
    index = transfer_row_count(tables, tables.refusals.header, index, restores)
    index = transfer_row_count(tables, tables.cues.header, index, restores)
    index = transfer_row_count(tables, tables.details.header, index, restores)
    index = transfer_row_count(tables, tables.events.header, index, restores)
    index = transfer_row_count(tables, tables.hits.header, index, restores)
    index = transfer_row_count(tables, tables.montage_events.header, index, restores)
    index = transfer_row_count(tables, tables.changes.header, index, restores)
    index = transfer_row_count(tables, tables.problems.header, index, restores)
    index = transfer_row_count(tables, tables.trace.header, index, restores)
    index = transfer_row_count(tables, tables.expired_effects.header, index, restores)
    index = transfer_queue_counts(tables, tables.deferred_requests, index, restores)
    index = transfer_queue_counts(tables, tables.trigger_queue, index, restores)
    index = transfer_queue_counts(tables, tables.delivery_queue, index, restores)
    index = transfer_queue_counts(tables, tables.hit_queue, index, restores)
    index = transfer_queue_counts(tables, tables.outbox, index, restores)
    transfer_queue_counts(tables, tables.spawn_queue, index, restores)


@inline_function
def has_event_due(tables: Tables, actor_slot: int, time_flicks: int) -> bool:
    """Return True if a timer or delay can change the actor before a request at `time_flicks`."""
    return (
        tables.next_timer_times[actor_slot] <= time_flicks
        or get_next_wait_time(tables, actor_slot) <= time_flicks - tables.agent_config.dt
    )


@kernel_function
def try_begin_forecast(tables: Tables, actor_slot: int) -> bool:
    if not try_reserve_clone_capacity(tables, actor_slot):
        return False
    transfer_row_counts(tables, False)
    tables.handles[FORECAST_SLOT] = tables.handles[actor_slot]
    copy_actor_state(tables, FORECAST_SLOT, actor_slot)
    return True


@kernel_function
def try_finish_forecast_tasks(tables: Tables) -> bool:
    """Run the copy's tasks. Return False if a table needs more capacity first."""
    now = tables.clock.now
    tables.clock.now = tables.agent_config.forecast_time
    tables.partition.stop_status = dispatch_tasks(tables, True)
    tables.clock.now = now
    return tables.partition.stop_status == Status.DONE


@kernel_function
def try_run_forecast_task(tables: Tables, task_type: int, due_time: int, time_flicks: int) -> bool:
    if due_time > time_flicks:
        return True
    tables.agent_config.forecast_time = time_flicks
    begin_chain(tables, MAX_FOLLOW_UPS)
    push_task(tables, task_type, FORECAST_SLOT, NONE)
    return try_finish_forecast_tasks(tables)


@kernel_function
def try_advance_forecast(tables: Tables, time_flicks: int) -> bool:
    """Bring the copy to the stage in which a request at `time_flicks` is served."""
    previous_time = time_flicks - tables.agent_config.dt
    wait_time = get_activity(tables, FORECAST_SLOT).next_wait_time
    if tables.clock.now < previous_time and wait_time <= previous_time:
        # A delay may commit an ability, whose cooldown counts from that instant.
        wait_time = max(wait_time, tables.clock.now + tables.agent_config.dt)
        timer_time = tables.next_timer_times[FORECAST_SLOT]
        if not (
            try_run_forecast_task(tables, TaskType.TIMERS, timer_time, wait_time)
            and try_run_forecast_task(tables, TaskType.WAITS, wait_time, wait_time)
        ):
            return False
    timer_time = tables.next_timer_times[FORECAST_SLOT]
    return try_run_forecast_task(tables, TaskType.TIMERS, timer_time, time_flicks)


@kernel_function
def end_forecast(tables: Tables) -> None:
    """Free the copy, and discard its results and requests."""
    compact_actors(tables, True)
    free_actor_state(tables, FORECAST_SLOT)
    tables.handles[FORECAST_SLOT] = NONE
    transfer_row_counts(tables, True)
    tables.partition.first_unbudgeted_index = tables.outbox.rows.header.count

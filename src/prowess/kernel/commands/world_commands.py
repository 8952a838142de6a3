"""Handlers of the request, preview and spatial query commands."""

from prowess.kernel.actors.cloning import copy_actor_state, try_reserve_clone_capacity
from prowess.kernel.actors.lifecycle import free_actor_state
from prowess.kernel.commands.actor_operations import run_actor_operation
from prowess.kernel.core.capacity import allocate_row, pop_stop_status, try_reserve_rows
from prowess.kernel.core.messages import add_request_variable, allocate_request
from prowess.kernel.core.tasks import push_task
from prowess.kernel.core.variables import push_variable
from prowess.kernel.intrinsics import (
    copy_row,
    inline_function,
    kernel_function,
    outlined_function,
    prefetch_for_write,
    view_host_floats,
    view_host_integers,
)
from prowess.kernel.layout.commands import NO_CAPACITY, Command, CommandArguments
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import QUEUE_PREFETCH_DISTANCE, RequestQueue, TaskFlag, TaskType
from prowess.kernel.scheduler.direct_requests import DirectRequestPhase, push_direct_task
from prowess.kernel.scheduler.dispatcher import dispatch_tasks
from prowess.kernel.scheduler.result_retention import limit_pending_results
from prowess.kernel.spatial.bvh_updates import update_bvh
from prowess.kernel.spatial.queries import try_run_spatial_query


@outlined_function
def enqueue_uniform_requests(
    tables: Tables, queue: RequestQueue, task_type: int, arguments: CommandArguments
) -> None:
    """Add `count` requests without variables, as copies of the first with other actors."""
    first_row_index = queue.rows.header.count
    first_request = allocate_request(tables, queue, task_type, 0, arguments.asset_index)
    first_request.other_handle = arguments.other_handle
    first_request.level = arguments.level
    first_request.amount = arguments.amount
    actor_handles, others_address = (
        view_host_integers(arguments.actor_handle),
        arguments.others_address,
    )
    queue.rows.header.count = first_row_index + arguments.count
    for index in range(1, arguments.count):
        prefetch_for_write(queue.rows, first_row_index + index + QUEUE_PREFETCH_DISTANCE)
        request = queue.rows[first_row_index + index]
        copy_row(request, first_request)
        request.actor_handle = request.sender = actor_handles[index]
        if others_address:
            request.other_handle = view_host_integers(others_address)[index]
    first_request.actor_handle = first_request.sender = actor_handles[0]
    if others_address:
        first_request.other_handle = view_host_integers(others_address)[0]


@inline_function
def enqueue_host_requests(
    tables: Tables, queue: RequestQueue, task_type: int, arguments: CommandArguments
) -> bool:
    """Add `max(count, 1)` requests. Return False, adding none, if `queue` needs more capacity."""
    request_count = max(arguments.count, 1)
    variable_count = tables.staged_variables.header.count
    if not (
        try_reserve_rows(tables, queue.rows.header, request_count)
        and try_reserve_rows(tables, queue.variables.header, request_count * variable_count)
    ):
        return False
    if variable_count == 0 and request_count > 1:
        enqueue_uniform_requests(tables, queue, task_type, arguments)
        return True
    for index in range(request_count):
        actor_handle = (
            view_host_integers(arguments.actor_handle)[index]
            if arguments.count
            else arguments.actor_handle
        )
        request = allocate_request(tables, queue, task_type, actor_handle, arguments.asset_index)
        request.other_handle = (
            view_host_integers(arguments.others_address)[index]
            if arguments.others_address
            else arguments.other_handle
        )
        request.level = arguments.level
        request.amount = arguments.amount
        for variable_index in range(variable_count):
            add_request_variable(
                tables,
                queue,
                request,
                tables.staged_variables[variable_index].key,
                tables.staged_variables[variable_index].value,
            )
    tables.staged_variables.header.count = 0
    return True


@kernel_function
def record_capacity_stop(tables: Tables) -> bool:
    """Move a stop status to `needs_capacity`. Return True if a batch command must stop."""
    tables.partition.needs_capacity |= pop_stop_status(tables) != 0
    return tables.partition.needs_capacity


@kernel_function
def resume_direct_requests(tables: Tables) -> int:
    status = dispatch_tasks(tables, True)
    tables.frame_state.is_busy = status == Status.GROW
    return tables.partition.outcome if status == Status.DONE else -status


@inline_function
def submit_requests(tables: Tables, command: int, arguments: CommandArguments) -> int:
    task_type = command & (Command.DIRECT_REQUEST - 1)
    queue = tables.ability_requests if task_type < TaskType.APPLY else tables.effect_requests
    if command >= Command.DIRECT_REQUEST:
        queue = tables.direct_requests
        limit_pending_results(tables)
    first_row_index = queue.rows.header.count
    if not enqueue_host_requests(tables, queue, task_type, arguments):
        pop_stop_status(tables)
        return NO_CAPACITY
    if command < Command.DIRECT_REQUEST or arguments.count > 0:
        return first_row_index
    push_direct_task(tables, first_row_index)
    return resume_direct_requests(tables)


@inline_function
def run_actor_operations(tables: Tables, operation: int, arguments: CommandArguments) -> int:
    if arguments.count == 0:
        tables.frame_state.command_result = run_actor_operation(
            tables,
            operation,
            arguments.actor_handle,
            arguments.asset_index,
            arguments.other_handle,
            arguments.level,
            arguments.amount,
        )
        return -pop_stop_status(tables)
    amounts = view_host_floats(arguments.output_address)
    for index in range(arguments.count):
        actor_handle = view_host_integers(arguments.actor_handle)[index]
        other_handle = (
            view_host_integers(arguments.others_address)[index]
            if arguments.others_address
            else arguments.other_handle
        )
        amounts[index] = run_actor_operation(
            tables,
            operation,
            actor_handle,
            arguments.asset_index,
            other_handle,
            arguments.level,
            amounts[index],
        )
        if record_capacity_stop(tables):
            return index + 1
    return arguments.count


@kernel_function
def stage_variable(tables: Tables, key: int, value: float) -> int:
    variable = tables.staged_variables[allocate_row(tables, tables.staged_variables.header)]
    variable.key = key
    variable.value = value
    return -pop_stop_status(tables)


@kernel_function
def begin_preview(tables: Tables, arguments: CommandArguments) -> int:
    actor_handle, task_type = arguments.actor_handle, int(arguments.amount)
    if not try_reserve_clone_capacity(tables, actor_handle & SLOT_MASK):
        pop_stop_status(tables)
        return NO_CAPACITY
    tables.handles[0] = actor_handle
    copy_actor_state(tables, 0, actor_handle & SLOT_MASK)
    direct_task = push_direct_task(tables, tables.direct_requests.rows.header.count)
    direct_task.phase = DirectRequestPhase.PREVIEWED
    task = push_task(tables, task_type, 0, arguments.asset_index)
    task.level = arguments.level
    task.flags = TaskFlag.DIRECT
    if task_type != TaskType.APPLY:
        task.target_handle = arguments.other_handle
        task.first_row_index = arguments.count
        task.first_outbox_index = tables.outbox.rows.header.count
        task.processed_count = 0
    elif arguments.other_handle != 0:
        task.source_handle = arguments.other_handle
    for index in range(tables.staged_variables.header.count):
        push_variable(
            tables, tables.staged_variables[index].key, tables.staged_variables[index].value
        )
    tables.staged_variables.header.count = 0
    return 0


@kernel_function
def end_preview(tables: Tables) -> int:
    free_actor_state(tables, 0)
    tables.handles[0] = NONE
    record_capacity_stop(tables)
    return 0


@kernel_function
def run_host_query(tables: Tables) -> bool:
    """Run the query that Python wrote to the partition. Return False if it needs more capacity."""
    tables.candidates.header.count = 0
    if try_run_spatial_query(tables, tables.partition.spatial_query):
        return True
    if tables.partition.stop_status == Status.BUILD_BVH:
        tables.partition.stop_status = 0
        update_bvh(tables)
    return tables.partition.stop_status == 0 and try_run_spatial_query(
        tables, tables.partition.spatial_query
    )


@kernel_function
def find_nearest_actors(
    tables: Tables, actors_address: int, points_address: int, count: int, output_address: int
) -> int:
    """Query from each actor, with its team and zone, or else from each (x, z) point.

    Return the number of queries completed.
    """
    query = tables.partition.spatial_query
    for index in range(count):
        if actors_address:
            query.origin_handle = view_host_integers(actors_address)[index]
            body = tables.bodies[query.origin_handle & SLOT_MASK]
            query.x = body.x
            query.z = body.z
            query.team = body.team
            query.zone = body.zone
        else:
            query.x = view_host_floats(points_address)[2 * index]
            query.z = view_host_floats(points_address)[2 * index + 1]
        if not run_host_query(tables):
            return index
        view_host_integers(output_address)[index] = (
            tables.candidates[0].handle if tables.candidates.header.count > 0 else 0
        )
    return count


@kernel_function
def end_host_query(tables: Tables, result: int) -> int:
    tables.candidates.header.count = 0
    record_capacity_stop(tables)
    return result

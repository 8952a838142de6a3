"""Move requests between the partitions' queues and the deferred queue."""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.messages import copy_request
from prowess.kernel.core.partitions import get_partition_index, get_slot_block_index
from prowess.kernel.intrinsics import copy_row, inline_function, kernel_function
from prowess.kernel.layout.enums import VariableKey
from prowess.kernel.layout.runtime import Pass
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import OUTBOX, QUEUES_PER_PARTITION, TRIGGER_QUEUE, Tables
from prowess.kernel.layout.tasks import Request, RequestQueue, TaskType


@kernel_function
def count_active_partitions(tables: Tables) -> int:
    return min(
        tables.thread_state.partition_count,
        get_slot_block_index(tables, tables.handles.header.count - 1) + 1,
    )


@inline_function
def count_queued_requests(tables: Tables, queue_kind: int) -> int:
    request_count = 0
    for partition_index in range(count_active_partitions(tables)):
        request_count += tables.queues[
            queue_kind + QUEUES_PER_PARTITION * partition_index
        ].rows.header.count
    return request_count


@kernel_function
def remove_processed_requests(queue: RequestQueue, processed_count: int) -> None:
    """Remove the first `processed_count` requests of `queue`, and their variables."""
    rows = queue.rows
    rows.header.count -= processed_count
    variable_count = 0
    for index in range(rows.header.count):
        request = rows[index]
        copy_row(request, rows[processed_count + index])
        for offset in range(request.variable_count):
            copy_row(
                queue.variables[variable_count + offset],
                queue.variables[request.variable_start + offset],
            )
        request.variable_start = variable_count
        variable_count += request.variable_count
    queue.variables.header.count = variable_count


@kernel_function
def clear_queues(tables: Tables, queue_kind: int) -> None:
    for partition_index in range(count_active_partitions(tables)):
        queue = tables.queues[queue_kind + QUEUES_PER_PARTITION * partition_index]
        queue.rows.header.count = queue.variables.header.count = 0
        if queue_kind == OUTBOX:
            tables.partitions[partition_index].partition.first_unbudgeted_index = 0


@kernel_function
def try_reserve_queue(tables: Tables, destination: RequestQueue, queue: RequestQueue) -> bool:
    return try_reserve_rows(
        tables, destination.rows.header, queue.rows.header.count
    ) and try_reserve_rows(tables, destination.variables.header, queue.variables.header.count)


@kernel_function
def is_deferred_hop(tables: Tables, request: Request) -> bool:
    for index in range(request.variable_start, request.variable_start + request.variable_count):
        if tables.deferred_requests.variables[index].key == VariableKey.ITEM:
            return True
    return False


@kernel_function
def select_deferred_request_queue(tables: Tables, request: Request) -> RequestQueue:
    """Return the partition queue that holds the deferred `request` during the frame."""
    partition_tables = tables.partitions[get_partition_index(tables, request.sender & SLOT_MASK)]
    if request.task_type == TaskType.DELIVER:
        # A hop from this frame's direct request waits in a queue whose pass is over.
        if tables.frame_state.current_pass == Pass.DELIVERY and is_deferred_hop(tables, request):
            return partition_tables.trigger_queue
        return partition_tables.delivery_queue
    if request.task_type == TaskType.SPAWN:
        return partition_tables.spawn_queue
    return (
        partition_tables.trigger_queue
        if request.actor_handle == request.sender
        else partition_tables.outbox
    )


@kernel_function
def distribute_deferred_requests(tables: Tables) -> bool:
    """Move deferred requests to the partitions. Return False if a queue needs more capacity."""
    deferred = tables.deferred_requests
    for index in range(deferred.rows.header.count):
        if not try_reserve_queue(
            tables, select_deferred_request_queue(tables, deferred.rows[index]), deferred
        ):
            return False
    for index in range(deferred.rows.header.count):
        copy_request(
            tables,
            select_deferred_request_queue(tables, deferred.rows[index]),
            deferred,
            deferred.rows[index],
        )
    deferred.rows.header.count = deferred.variables.header.count = 0
    for partition_index in range(count_active_partitions(tables)):
        partition_tables = tables.partitions[partition_index]
        outbox_count = partition_tables.outbox.rows.header.count
        partition_tables.partition.first_unbudgeted_index = outbox_count
    return True


@kernel_function
def defer_requests(tables: Tables) -> bool:
    """Move the next frame's requests to `deferred_requests`, which snapshots include."""
    for queue_index in range(
        TRIGGER_QUEUE, TRIGGER_QUEUE + QUEUES_PER_PARTITION * count_active_partitions(tables)
    ):
        queue = tables.queues[queue_index]
        if queue.rows.header.count > 0:
            if not try_reserve_queue(tables, tables.deferred_requests, queue):
                return False
            for index in range(queue.rows.header.count):
                copy_request(tables, tables.deferred_requests, queue, queue.rows[index])
            queue.rows.header.count = queue.variables.header.count = 0
    clear_queues(tables, OUTBOX)
    return True

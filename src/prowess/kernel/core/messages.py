"""Writing and reading queued requests, including messages between actors."""

from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.tasks import push_task
from prowess.kernel.core.variables import is_inherited_key, is_newest_variable, push_variable
from prowess.kernel.intrinsics import (
    cold_function,
    copy_row,
    expect_false,
    inline_function,
    kernel_function,
    prefetch_for_write,
)
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import (
    QUEUE_PREFETCH_DISTANCE,
    Request,
    RequestQueue,
    Task,
    TaskFlag,
    TaskType,
)


@kernel_function
def truncate_queue(queue: RequestQueue, row_count: int) -> None:
    if row_count < queue.rows.header.count:
        queue.variables.header.count = queue.rows[row_count].variable_start
        queue.rows.header.count = row_count


@kernel_function
def copy_request(
    tables: Tables, destination: RequestQueue, queue: RequestQueue, request: Request
) -> Request:
    copy = destination.rows[allocate_row(tables, destination.rows.header)]
    copy_row(copy, request)
    copy.variable_start = destination.variables.header.count
    copy.variable_count = 0
    for index in range(request.variable_start, request.variable_start + request.variable_count):
        add_request_variable(
            tables, destination, copy, queue.variables[index].key, queue.variables[index].value
        )
    return copy


@inline_function
def add_request_variable(
    tables: Tables, queue: RequestQueue, request: Request, key: int, value: float
) -> None:
    """Add a variable to `request`, which must be the last row of `queue`."""
    prefetch_for_write(queue.variables, queue.variables.header.count + QUEUE_PREFETCH_DISTANCE)
    variable = queue.variables[allocate_row(tables, queue.variables.header)]
    variable.key = key
    variable.value = value
    request.variable_count += 1


@inline_function
def allocate_request(
    tables: Tables, queue: RequestQueue, task_type: int, actor_handle: int, asset_index: int
) -> Request:
    # Another core may have read these rows in the last frame, and invalidating its cache is slow.
    prefetch_for_write(queue.rows, queue.rows.header.count + QUEUE_PREFETCH_DISTANCE)
    request = queue.rows[allocate_row(tables, queue.rows.header)]
    request.actor_handle = actor_handle
    request.other_handle = 0
    request.sender = actor_handle
    request.amount = 0.0
    request.asset_index = asset_index
    request.level = NONE
    request.ability = NONE
    request.variable_start = queue.variables.header.count
    request.variable_count = 0
    request.budget = MAX_FOLLOW_UPS
    request.task_type = task_type
    request.depth = 0
    request.flags = 0
    return request


@inline_function
def enqueue_task_as_request(
    tables: Tables,
    queue: RequestQueue,
    task: Task,
    task_type: int,
    receiver_handle: int,
    copy_all_variables: bool,
) -> Request:
    """Append the top task to `queue` as a request, with all its variables or the inherited ones."""
    request = allocate_request(tables, queue, task_type, receiver_handle, task.asset_index)
    request.other_handle = task.source_handle
    request.sender = abs(tables.handles[task.actor_slot])
    request.level = task.level
    request.ability = task.ability_index
    request.flags = task.flags & (
        TaskFlag.FROM_REACTION | TaskFlag.CAPTURED if copy_all_variables else TaskFlag.FROM_REACTION
    )
    for index in range(task.variable_start, tables.scratch.header.count):
        variable = tables.scratch[index]
        if (copy_all_variables or is_inherited_key(tables, variable.key)) and is_newest_variable(
            tables, index
        ):
            add_request_variable(tables, queue, request, variable.key, variable.value)
    return request


@inline_function
def push_request_task(tables: Tables, queue: RequestQueue, request: Request) -> Task:
    task = push_task(
        tables, request.task_type, request.actor_handle & SLOT_MASK, request.asset_index
    )
    task.target_handle = request.other_handle
    if request.other_handle != 0:
        task.source_handle = request.other_handle
    task.amount = request.amount
    task.level = request.level
    task.ability_index = request.ability
    task.chain_depth = request.depth
    task.flags = request.flags
    for index in range(request.variable_start, request.variable_start + request.variable_count):
        push_variable(tables, queue.variables[index].key, queue.variables[index].value)
    return task


@kernel_function
def may_cause_follow_ups(tables: Tables, request: Request) -> bool:
    if (
        tables.catalog_flags.has_reactions
        or tables.catalog_flags.has_indirect_actions
        or tables.config.is_scripted
        or request.task_type == TaskType.ACTIVATE
    ):
        return True
    if request.task_type != TaskType.APPLY:
        return False
    effect = tables.effects[request.asset_index]
    return not (
        is_empty(effect.conditional) and is_empty(effect.on_execute) and is_empty(effect.overflow)
    )


@cold_function
def distribute_follow_up_budget(tables: Tables) -> None:
    """Divide the chain's remaining budget among its messages.

    MAX_FOLLOW_UPS then bounds a chain that spans several actors.
    """
    messages = tables.outbox.rows
    chain_count = 0
    for index in range(tables.partition.first_unbudgeted_index, messages.header.count):
        chain_count += may_cause_follow_ups(tables, messages[index])
    for index in range(tables.partition.first_unbudgeted_index, messages.header.count):
        request = messages[index]
        if (
            request.task_type != TaskType.HIT
            and request.task_type != TaskType.DELIVER
            and may_cause_follow_ups(tables, request)
        ):
            request.budget = (
                tables.partition.budget // chain_count if tables.partition.budget > 0 else 0
            )
    tables.partition.first_unbudgeted_index = messages.header.count


@inline_function
def begin_chain(tables: Tables, budget: int) -> None:
    """Distribute the previous chain's budget, and start a chain of at most `budget` follow-ups."""
    if expect_false(tables.outbox.rows.header.count != tables.partition.first_unbudgeted_index):
        distribute_follow_up_budget(tables)
    tables.partition.budget = budget

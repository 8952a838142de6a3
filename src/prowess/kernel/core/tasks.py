"""The task stack, which replaces recursion between kernel functions.

For ability tasks, see `kernel/abilities/waits.py` and `scripted/tasks.py`.
"""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.variables import get_variable_or_default, load_variables
from prowess.kernel.intrinsics import inline_function, kernel_function, predict_result
from prowess.kernel.layout.enums import NONE, VariableKey
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Phase, Task, TaskFlag, TaskType
from prowess.kernel.layout.types import Range


@inline_function
def allocate_task(tables: Tables, task_type: int, asset_index: int) -> Task:
    task = tables.tasks[allocate_row(tables, tables.tasks.header)]
    task.task_type = task_type
    task.phase = Phase.START
    task.asset_index = asset_index
    task.cursor = 0
    task.amount = 0.0
    task.scratch_start = tables.scratch.header.count
    task.stack_depth = tables.tasks.header.count
    return task


@inline_function
def push_task(tables: Tables, task_type: int, actor_slot: int, asset_index: int) -> Task:
    """Push a root task: the actor is its own source, and there are no variables."""
    task = allocate_task(tables, task_type, asset_index)
    task.actor_slot = actor_slot
    task.source_handle = tables.handles[actor_slot]
    task.target_handle = 0
    task.level = 1
    task.stacks = 1
    task.start_time = tables.clock.now
    task.variable_start = task.scratch_start
    task.instance_index = NONE
    task.ability_instance_id = 0
    task.ability_index = NONE
    task.chain_depth = 0
    task.flags = 0
    return task


@inline_function
def push_child_task(tables: Tables, parent: Task, task_type: int, asset_index: int) -> Task:
    """Push a task that inherits the context and variables of `parent`."""
    task = allocate_task(tables, task_type, asset_index)
    task.actor_slot = parent.actor_slot
    task.source_handle = parent.source_handle
    task.target_handle = parent.target_handle
    task.level = parent.level
    task.stacks = parent.stacks
    task.start_time = parent.start_time
    task.variable_start = parent.variable_start
    task.instance_index = parent.instance_index
    task.ability_instance_id = parent.ability_instance_id
    task.ability_index = parent.ability_index
    task.chain_depth = parent.chain_depth
    task.flags = parent.flags & TaskFlag.INHERITED_MASK
    return task


@kernel_function
def push_detached_task(tables: Tables, parent: Task, task_type: int, asset_index: int) -> Task:
    """Push a task that inherits only the actor, chain depth and origin flags of `parent`."""
    task = push_task(tables, task_type, parent.actor_slot, asset_index)
    task.chain_depth = parent.chain_depth
    task.flags = parent.flags & (TaskFlag.FROM_REACTION | TaskFlag.DIRECT)
    return task


@kernel_function
def push_actions_task(tables: Tables, parent: Task, actions: Range) -> Task:
    task = push_child_task(tables, parent, TaskType.ACTIONS, parent.asset_index)
    task.cursor = actions.start
    task.end_index = actions.stop
    return task


@inline_function
def pop_task(tables: Tables, task: Task) -> None:
    tables.tasks.header.count = task.stack_depth - 1
    tables.scratch.header.count = task.scratch_start


@inline_function
def pop_task_with_outcome(tables: Tables, task: Task, outcome: int) -> None:
    tables.partition.outcome = outcome
    pop_task(tables, task)


@predict_result(False)
@kernel_function
def must_yield(tables: Tables, task: Task) -> bool:
    """Return True if `task` must return to the dispatcher, for a child task or a stop status."""
    return tables.tasks.header.count != task.stack_depth or tables.partition.stop_status != 0


@kernel_function
def load_instance_context(tables: Tables, task: Task, instance_index: int) -> None:
    """Set the context and variables of `task` to those of the actor's effect instance."""
    instance = get_instance(tables, task.actor_slot, instance_index)
    task.asset_index = instance.effect
    task.instance_index = instance_index
    task.source_handle = instance.source
    task.level = instance.level
    task.stacks = instance.stacks
    task.start_time = instance.start_time
    task.flags |= TaskFlag.CAPTURED
    if instance.variable_count > 0:
        load_variables(tables, instance.variable_start, instance.variable_count)
        task.ability_index = int(get_variable_or_default(tables, task, VariableKey.ABILITY, NONE))

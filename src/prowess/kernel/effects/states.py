"""States (tags that an actor owns while a formula is true), and the start of propagation."""

from prowess.kernel.core.dirty_flags import schedule_timer_check
from prowess.kernel.core.targetability import is_in_state
from prowess.kernel.core.tasks import push_child_task, push_detached_task
from prowess.kernel.evaluation.formulas import evaluate_without_task, evaluate_without_task_inline
from prowess.kernel.intrinsics import expect_false, inline_function, kernel_function, predict_result
from prowess.kernel.layout.state import DirtyFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType


@kernel_function
def on_end_time_changed(tables: Tables, actor_slot: int) -> None:
    if tables.catalog_flags.states_read_time:
        tables.actor_headers[actor_slot].flags |= DirtyFlag.STATES


@kernel_function
def schedule_state_evaluation(tables: Tables, actor_slot: int) -> None:
    """Evaluate states again in the next frame if they read `time` or a remaining time."""
    if tables.catalog_flags.states_read_time and (
        tables.catalog_flags.states_read_clock or tables.actor_headers[actor_slot].effects.count > 0
    ):
        schedule_timer_check(tables, actor_slot, tables.clock.now + 1)


@inline_function
def is_state_true(tables: Tables, actor_slot: int, state_index: int) -> bool:
    return evaluate_without_task(tables, actor_slot, tables.states[state_index].when) != 0.0


@kernel_function
def is_attribute_locked(tables: Tables, actor_slot: int, attribute_index: int) -> bool:
    states = tables.attributes[attribute_index].locking_states
    index = states.start
    while index < states.stop and not is_in_state(tables, actor_slot, tables.ids[index]):
        index += 1
    return index < states.stop


@kernel_function
def try_clear_state_flags(tables: Tables, actor_slot: int) -> bool:
    """Clear the state dirty flags and return True if no state changed, which is the usual case."""
    for index in range(tables.states.header.count):
        is_true = evaluate_without_task_inline(tables, actor_slot, tables.states[index].when) != 0.0
        if expect_false(is_true != is_in_state(tables, actor_slot, index)):
            return False
    tables.actor_headers[actor_slot].flags &= ~(DirtyFlag.STATES | DirtyFlag.STATES_UNEVALUATED)
    schedule_state_evaluation(tables, actor_slot)
    return True


@predict_result(True)
@inline_function
def try_propagate_inline(tables: Tables, actor_slot: int) -> bool:
    """Clear the dirty flags that need no task. Return False if a PROPAGATE task is required."""
    dirty_flags = tables.actor_headers[actor_slot].flags & DirtyFlag.PROPAGATION_MASK
    return dirty_flags == 0 or (
        dirty_flags == DirtyFlag.STATES and try_clear_state_flags(tables, actor_slot)
    )


@kernel_function
def try_push_propagation_task(tables: Tables, task: Task) -> bool:
    if try_propagate_inline(tables, task.actor_slot):
        return False
    push_detached_task(tables, task, TaskType.PROPAGATE, 0)
    return True


@predict_result(False)
@inline_function
def push_propagation_if_dirty(tables: Tables, task: Task) -> bool:
    """Push a PROPAGATE task if the actor's changes require one. Return True if it was pushed."""
    is_dirty = tables.actor_headers[task.actor_slot].flags & DirtyFlag.PROPAGATION_MASK != 0
    return is_dirty and try_push_propagation_task(tables, task)


@kernel_function
def push_execution_propagation(tables: Tables, task: Task, effect_index: int) -> None:
    """Push a PROPAGATE task whose state changes are caused by the execution in `task`."""
    push_child_task(
        tables, task, TaskType.PROPAGATE, effect_index
    ).flags |= TaskFlag.AFTER_EXECUTION


@predict_result(False)
@inline_function
def propagate_execution(tables: Tables, task: Task, effect_index: int) -> bool:
    """Like `push_propagation_if_dirty`, after an execution of the effect."""
    if try_propagate_inline(tables, task.actor_slot):
        return False
    push_execution_propagation(tables, task, effect_index)
    return True

"""Evaluation of states, `gaining` reactions, and the actions of states and of removed effects.

A PROPAGATE task lists its pending state actions as ITEM variables. A HOLD_STATES task lists the
states that must not be evaluated while it is on the stack.
"""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.tags import change_tag_count, toggle_tag_bit
from prowess.kernel.core.targetability import is_in_state
from prowess.kernel.core.tasks import (
    load_instance_context,
    pop_task,
    push_child_task,
    push_detached_task,
)
from prowess.kernel.core.variables import get_variable, push_variable
from prowess.kernel.effects.execution import publish_let_values
from prowess.kernel.effects.instances import free_instance_variables
from prowess.kernel.effects.states import (
    is_state_true,
    push_propagation_if_dirty,
    schedule_state_evaluation,
)
from prowess.kernel.evaluation.effect_lookup import find_next_instance
from prowess.kernel.evaluation.formulas import capture_terms
from prowess.kernel.evaluation.segment_trees import invalidate_instance
from prowess.kernel.intrinsics import kernel_function, outlined_function
from prowess.kernel.layout.enums import NONE, ReactionCause, VariableKey
from prowess.kernel.layout.segment_trees import EffectQuery
from prowess.kernel.layout.state import SLOT_MASK, ActivationState, ActorFlag, DirtyFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Phase, Task, TaskFlag, TaskType


@kernel_function
def is_state_held(tables: Tables, actor_slot: int, state_index: int) -> bool:
    for task_index in range(tables.tasks.header.count):
        task = tables.tasks[task_index]
        if task.task_type == TaskType.HOLD_STATES and task.actor_slot == actor_slot:
            for index in range(task.scratch_start, task.end_index):
                if tables.scratch[index].value == state_index:
                    return True
    return False


@kernel_function
def is_state_changing(tables: Tables, actor_slot: int, state_index: int) -> bool:
    return is_state_true(tables, actor_slot, state_index) != is_in_state(
        tables, actor_slot, state_index
    ) and not is_state_held(tables, actor_slot, state_index)


@kernel_function
def record_gained_state(tables: Tables, task: Task, gained_term: int) -> None:
    """Set the `gained` variable of the execution that pushed the PROPAGATE task `task`."""
    if gained_term != NONE and not tables.fast_paths[task.asset_index].only_adds:
        index = task.scratch_start - 1
        while tables.scratch[index].key != gained_term:
            index -= 1
        tables.scratch[index].value = 1.0


@kernel_function
def toggle_state(tables: Tables, task: Task, state_index: int) -> None:
    actor_slot = task.actor_slot
    state = tables.states[state_index]
    is_gained = not is_in_state(tables, actor_slot, state_index)
    toggle_tag_bit(tables, actor_slot, tables.catalog_info.tag_count + state_index)
    if state.tag != NONE:
        change_tag_count(tables, actor_slot, state.tag, 1 if is_gained else -1, 0)
    if not is_gained:
        if not is_empty(state.on_loss):
            push_variable(tables, VariableKey.ITEM, 2 * state_index)
        return
    if task.flags & TaskFlag.AFTER_EXECUTION:
        record_gained_state(tables, task, state.gained_term)
    if not is_empty(state.on_gain) and task.flags & TaskFlag.SPAWNING == 0:
        push_variable(tables, VariableKey.ITEM, 2 * state_index + 1)


@kernel_function
def evaluate_states(tables: Tables, task: Task) -> None:
    actor_slot = task.actor_slot
    schedule_state_evaluation(tables, actor_slot)
    tables.actor_headers[actor_slot].flags &= ~DirtyFlag.STATES_UNEVALUATED
    is_untargetable = False
    for index in range(tables.states.header.count):
        if is_state_changing(tables, actor_slot, index):
            toggle_state(tables, task, index)
        is_untargetable |= tables.states[index].untargetable and is_in_state(
            tables, actor_slot, index
        )
    if is_untargetable != (tables.actor_flags[actor_slot] & ActorFlag.UNTARGETABLE != 0):
        tables.actor_flags[actor_slot] ^= ActorFlag.UNTARGETABLE


@kernel_function
def try_hold_states(tables: Tables, task: Task) -> bool:
    """Push a task that holds the states that an execution is about to change, if there are any."""
    hold_task = push_child_task(tables, task, TaskType.HOLD_STATES, task.asset_index)
    hold_task.end_index = hold_task.cursor = hold_task.scratch_start
    for index in range(tables.states.header.count):
        if is_state_changing(tables, task.actor_slot, index):
            push_variable(tables, VariableKey.ITEM, index)
    hold_task.end_index = tables.scratch.header.count
    if hold_task.end_index > hold_task.scratch_start:
        return True
    pop_task(tables, hold_task)
    return False


@kernel_function
def run_gaining_reactions(tables: Tables, task: Task) -> None:
    """Run a HOLD_STATES task: the pending `on_remove` actions, then the `gaining` reactions."""
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        if push_propagation_if_dirty(tables, task):
            return
    while task.cursor < task.end_index:
        state_index = int(tables.scratch[task.cursor].value)
        task.cursor += 1
        if not is_in_state(tables, task.actor_slot, state_index):
            reaction_task = push_child_task(tables, task, TaskType.REACT, task.asset_index)
            reaction_task.cause = ReactionCause.GAINING
            reaction_task.row_index = state_index
            return
    tables.actor_headers[task.actor_slot].flags |= DirtyFlag.STATES
    pop_task(tables, task)


@kernel_function
def try_start_state_actions(tables: Tables, task: Task) -> bool:
    """Push the next `on_gain` or `on_loss` of the PROPAGATE task. Return False if none is left."""
    if task.cursor == tables.scratch.header.count:
        return False
    item = int(tables.scratch[task.cursor].value)
    task.cursor += 1
    state = tables.states[item >> 1]
    actions_task = push_detached_task(tables, task, TaskType.ACTIONS, NONE)
    actions_task.cursor = state.on_gain.start if item & 1 else state.on_loss.start
    actions_task.end_index = state.on_gain.stop if item & 1 else state.on_loss.stop
    actions_task.source_handle = task.source_handle
    actions_task.flags = task.flags & TaskFlag.DIRECT | TaskFlag.CAPTURED
    if task.source_handle == tables.handles[task.actor_slot]:
        capture_terms(tables, actions_task, task.actor_slot, state.source_terms)
    elif task.flags & TaskFlag.CAPTURED == 0:
        capture_terms(tables, actions_task, task.source_handle & SLOT_MASK, state.source_terms)
    else:
        for index in range(state.source_terms.start, state.source_terms.stop):
            key = tables.ids[index]
            push_variable(tables, key, get_variable(tables, task, key))
    capture_terms(tables, actions_task, task.actor_slot, state.target_terms)
    return True


@kernel_function
def claim_pending_removals(tables: Tables, task: Task) -> None:
    """Assign the pending `on_remove` lists to `task`, so that they do not nest in one another."""
    effect_count = tables.actor_headers[task.actor_slot].effects.count
    query_type, index = int(EffectQuery.AWAITS_ON_REMOVE), NONE
    while True:
        index = find_next_instance(tables, task.actor_slot, query_type, 0, index + 1, effect_count)
        if index >= effect_count:
            return
        instance = get_instance(tables, task.actor_slot, index)
        instance.duration = -task.stack_depth
        invalidate_instance(tables, task.actor_slot, instance)
        task.inner_cursor = min(task.inner_cursor, index)
        task.end_index = max(task.end_index, index + 1)


@outlined_function
def try_start_removal_actions(tables: Tables, task: Task) -> bool:
    """Push the next `on_remove` of the PROPAGATE task. Return False if none is left."""
    actor_slot = task.actor_slot
    pending_flags = DirtyFlag.NOTIFICATIONS | DirtyFlag.ENDED_EFFECTS
    if tables.actor_headers[actor_slot].flags & pending_flags == pending_flags:
        claim_pending_removals(tables, task)
    while task.inner_cursor < task.end_index:
        instance = get_instance(tables, actor_slot, task.inner_cursor)
        task.inner_cursor += 1
        if (
            instance.activation_state == ActivationState.REMOVED
            and instance.duration == -task.stack_depth
        ):
            instance.duration = 1
            effect = tables.effects[instance.effect]
            actions_task = push_detached_task(tables, task, TaskType.ACTIONS, NONE)
            actions_task.flags &= TaskFlag.DIRECT
            actions_task.cursor = effect.on_remove.start
            actions_task.end_index = effect.on_remove.stop
            load_instance_context(tables, actions_task, task.inner_cursor - 1)
            publish_let_values(tables, actions_task, effect)
            free_instance_variables(tables, actor_slot, instance)
            return True
    return False

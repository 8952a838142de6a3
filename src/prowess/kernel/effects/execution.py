"""Effect executions, which change base values and then run follow-ups and reactions."""

from enum import IntEnum

from prowess.kernel.core.actor_rows import get_attribute_value, get_instance
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.dirty_flags import mark_changed
from prowess.kernel.core.math import is_empty, is_missing, replace_non_finite
from prowess.kernel.core.messages import enqueue_task_as_request
from prowess.kernel.core.metrics import record_let_metric
from prowess.kernel.core.results import add_cue_detail, emit_cues
from prowess.kernel.core.tasks import pop_task, push_actions_task, push_child_task
from prowess.kernel.core.trace import trace_task
from prowess.kernel.core.variables import (
    get_instance_variable,
    get_variable,
    push_variable,
    set_instance_variable,
)
from prowess.kernel.effects.absorption import absorb_loss, publish_absorbed, try_remove_empty_pools
from prowess.kernel.effects.attributes import set_base_value
from prowess.kernel.effects.captures import refresh_captures_for_execution
from prowess.kernel.effects.direct_writes import (
    add_constants_directly,
    add_directly,
    can_write_directly,
    reports_changes,
)
from prowess.kernel.effects.instances import passes_modifier_filters
from prowess.kernel.effects.maxima import pop_max_change
from prowess.kernel.effects.states import is_attribute_locked, propagate_execution
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.evaluation.modifiers import add_to_totals, apply_totals, clear_totals
from prowess.kernel.intrinsics import (
    copy_row,
    expect_false,
    inline_function,
    kernel_function,
    outlined_function,
)
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import NONE, ReactionCause
from prowess.kernel.layout.results import CueKind, TraceKind
from prowess.kernel.layout.runtime import Hook
from prowess.kernel.layout.state import MISSING
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType
from prowess.kernel.layout.types import Range


class ExecutePhase(IntEnum):
    EVALUATE = 0
    SORT = 1
    WRITE = 2
    REMOVE_POOLS = 3
    FOLLOW_UPS = 4
    REACT = 5
    DONE = 6


@outlined_function
def evaluate_modifiers(tables: Tables, task: Task, effect: Effect) -> None:
    """Evaluate every magnitude into `evaluated_modifiers`, before any base value is written."""
    for index in range(effect.lets.start, effect.lets.stop):
        push_variable(
            tables,
            tables.bindings[index].term,
            evaluate_magnitude(tables, task, tables.bindings[index].amount),
        )
    for index in range(effect.modifiers.start, effect.modifiers.stop):
        modifier = tables.modifiers[index]
        if passes_modifier_filters(tables, task, modifier):
            amount = evaluate_magnitude(tables, task, modifier.amount)
            evaluated = tables.evaluated_modifiers[
                allocate_row(tables, tables.evaluated_modifiers.header)
            ]
            evaluated.amount = amount
            evaluated.attribute = modifier.attribute
            evaluated.operation = modifier.operation


@kernel_function
def sort_evaluated_modifiers(tables: Tables, first_index: int) -> None:
    """Insertion-sort by attribute dependency order, after a scripted calculation added rows."""
    temporary = tables.evaluated_modifiers[tables.evaluated_modifiers.header.count]
    for unsorted_index in range(first_index + 1, tables.evaluated_modifiers.header.count):
        copy_row(temporary, tables.evaluated_modifiers[unsorted_index])
        dependency_order = tables.attributes[temporary.attribute].dependency_order
        index = unsorted_index
        while (
            index > first_index
            and tables.attributes[tables.evaluated_modifiers[index - 1].attribute].dependency_order
            > dependency_order
        ):
            copy_row(tables.evaluated_modifiers[index], tables.evaluated_modifiers[index - 1])
            index -= 1
        copy_row(tables.evaluated_modifiers[index], temporary)


@kernel_function
def sum_evaluated_modifiers(tables: Tables, index: int) -> int:
    """Sum one attribute's rows from `index` into `partition.totals`. Return the next index."""
    totals = clear_totals(tables.partition.totals)
    attribute_index = tables.evaluated_modifiers[index].attribute
    while (
        index < tables.evaluated_modifiers.header.count
        and tables.evaluated_modifiers[index].attribute == attribute_index
    ):
        add_to_totals(
            totals,
            tables.evaluated_modifiers[index].operation,
            tables.evaluated_modifiers[index].amount,
        )
        index += 1
    return index


@inline_function
def report_change(
    tables: Tables,
    task: Task,
    effect_index: int,
    attribute_index: int,
    previous_base: float,
    unclamped_base: float,
) -> None:
    new_base = get_attribute_value(tables, task.actor_slot, attribute_index).base
    if not is_empty(tables.effects[effect_index].cues):
        add_cue_detail(tables, attribute_index, new_base - previous_base)
    if tables.config.records_trace:
        row = trace_task(tables, task, TraceKind.CHANGED, effect_index, new_base - previous_base)
        row.attribute = attribute_index
    if tables.config.records_changes:
        result = tables.changes[allocate_row(tables, tables.changes.header)]
        result.actor = tables.handles[task.actor_slot]
        result.batch = tables.frame_state.batch
        result.source = task.source_handle
        result.change = new_base - previous_base
        result.wasted = unclamped_base - new_base
        result.attribute = attribute_index
        result.effect = effect_index
        result.ability = task.ability_index


@inline_function
def apply_write_rules(
    tables: Tables, actor_slot: int, effect_index: int, attribute_index: int, new_base: float
) -> float:
    """Return `new_base` as limited by locks, and cancel the attribute's `on_max_change`."""
    if expect_false(tables.max_changes.header.count > 0):
        pop_max_change(tables, actor_slot, attribute_index)
    base = get_attribute_value(tables, actor_slot, attribute_index).base
    is_blocked = (
        new_base > base
        and not tables.effects[effect_index].revives
        and is_attribute_locked(tables, actor_slot, attribute_index)
    )
    return base if is_blocked else new_base


@inline_function
def write_base_value(
    tables: Tables, actor_slot: int, effect_index: int, attribute_index: int, new_base: float
) -> None:
    if tables.attributes[attribute_index].has_write_rules:
        new_base = apply_write_rules(tables, actor_slot, effect_index, attribute_index, new_base)
    set_base_value(tables, actor_slot, attribute_index, new_base)


@kernel_function
def apply_evaluated_modifiers(tables: Tables, task: Task, first_index: int) -> float:
    """Write the base values. Return the total that pools absorbed."""
    may_be_absorbed = (
        tables.effects[task.asset_index].may_be_absorbed and task.flags & TaskFlag.COST == 0
    )
    absorbed = 0.0
    index = first_index
    while index < tables.evaluated_modifiers.header.count:
        attribute_index = tables.evaluated_modifiers[index].attribute
        index = sum_evaluated_modifiers(tables, index)
        previous_base = get_attribute_value(tables, task.actor_slot, attribute_index).base
        unclamped_base = apply_totals(tables.partition.totals, previous_base)
        loss = previous_base - unclamped_base
        if may_be_absorbed and loss > 0.0 and is_missing(tables.partition.totals.override):
            remaining_loss = absorb_loss(tables, task, attribute_index, loss)
            if remaining_loss < loss:
                absorbed += loss - remaining_loss
                unclamped_base = previous_base - remaining_loss
        write_base_value(tables, task.actor_slot, task.asset_index, attribute_index, unclamped_base)
        report_change(
            tables, task, task.asset_index, attribute_index, previous_base, unclamped_base
        )
    return absorbed


@outlined_function
def add_with_write_rules(tables: Tables, task: Task, effect_index: int) -> None:
    """Execute an effect whose modifiers only add, with locks, maxima, reports and cues."""
    actor_slot = task.actor_slot
    effect = tables.effects[effect_index]
    first_detail_index = tables.details.header.count
    for index in range(effect.modifiers.start, effect.modifiers.stop):
        modifier = tables.modifiers[index]
        amount = evaluate_magnitude(tables, task, modifier.amount)
        previous_base = get_attribute_value(tables, actor_slot, modifier.attribute).base
        unclamped_base = replace_non_finite(previous_base + amount)
        write_base_value(tables, actor_slot, effect_index, modifier.attribute, unclamped_base)
        report_change(tables, task, effect_index, modifier.attribute, previous_base, unclamped_base)
    if not is_empty(effect.cues):
        emit_cues(
            tables,
            actor_slot,
            task.source_handle,
            effect_index,
            task.level,
            CueKind.EXECUTED,
            first_detail_index,
        )


@inline_function
def execute_additive_effect(tables: Tables, task: Task, effect_index: int) -> None:
    """Execute an effect whose modifiers only add, in the context of any `task`."""
    actor_slot = task.actor_slot
    fast_path = tables.fast_paths[effect_index]
    if not can_write_directly(tables, actor_slot, fast_path) or reports_changes(tables):
        add_with_write_rules(tables, task, effect_index)
    elif fast_path.only_adds_constants:
        add_constants_directly(tables, actor_slot, fast_path)
    else:
        modifier = tables.modifiers[fast_path.modifiers.start]  # it has only one
        amount = evaluate_magnitude(tables, task, modifier.amount)
        add_directly(tables, actor_slot, modifier.attribute, amount)
        mark_changed(tables, actor_slot, fast_path.write_dirty_flags)


@kernel_function
def publish_let_values(tables: Tables, task: Task, effect: Effect) -> None:
    """Push the last execution's `let` values as caller values, for its follow-ups."""
    for index in range(effect.lets.start, effect.lets.stop):
        value = get_variable(tables, task, tables.bindings[index].term)
        if not is_missing(value):
            push_variable(tables, tables.bindings[index].key, value)


@kernel_function
def record_let_values(tables: Tables, task: Task, effect: Effect) -> None:
    for index in range(effect.lets.start, effect.lets.stop):
        binding = tables.bindings[index]
        value = get_variable(tables, task, binding.term)
        if task.instance_index != NONE:
            set_instance_variable(
                tables,
                get_instance(tables, task.actor_slot, task.instance_index),
                binding.term,
                value,
            )
        if not is_empty(effect.cues):
            add_cue_detail(tables, binding.key, value)
        if tables.fight_controller.records_metrics:
            record_let_metric(tables, task, binding.key, value)
    publish_let_values(tables, task, effect)


@kernel_function
def push_follow_ups(tables: Tables, task: Task, actions: Range) -> None:
    """Push `actions` of an application, with the `let` values that its instance last stored."""
    push_actions_task(tables, task, actions)
    effect = tables.effects[task.asset_index]
    if task.instance_index != NONE:
        instance = get_instance(tables, task.actor_slot, task.instance_index)
        for index in range(effect.lets.start, effect.lets.stop):
            value = get_instance_variable(tables, instance, tables.bindings[index].term)
            if not is_missing(value):
                push_variable(tables, tables.bindings[index].term, value)
                push_variable(tables, tables.bindings[index].key, value)


@kernel_function
def clear_gained_states(tables: Tables, task: Task, before_execution: bool) -> None:
    """Hide inherited `gained` variables. An execution needs its own, which propagation sets."""
    for state_index in range(tables.states.header.count):
        term_index = tables.states[state_index].gained_term
        if term_index != NONE and (
            before_execution or not is_missing(get_variable(tables, task, term_index))
        ):
            push_variable(tables, term_index, MISSING)


@outlined_function
def trigger_reactions(tables: Tables, task: Task, effect: Effect) -> bool:
    """Trigger `received` and `dealt` reactions. Return True if a task was pushed."""
    if task.flags & TaskFlag.COST:
        return False
    is_self = task.source_handle == tables.handles[task.actor_slot]
    if effect.has_dealt_reaction:
        if is_self:
            push_child_task(tables, task, TaskType.DEALT, task.asset_index)
        else:
            message = enqueue_task_as_request(
                tables, tables.outbox, task, TaskType.DEALT, task.source_handle, False
            )
            message.other_handle = message.sender
            message.depth = task.chain_depth
    if effect.has_received_reaction:
        reaction_task = push_child_task(tables, task, TaskType.REACT, task.asset_index)
        reaction_task.cause = ReactionCause.RECEIVED
    return effect.has_received_reaction or (is_self and effect.has_dealt_reaction)


@outlined_function
def commit_execution(tables: Tables, task: Task, effect: Effect, first_index: int) -> bool:
    """Write the evaluated modifiers. Return True if pools absorbed part of them."""
    if tables.catalog_flags.tracks_gained_states:
        clear_gained_states(tables, task, True)
    first_detail_index = tables.details.header.count
    absorbed = apply_evaluated_modifiers(tables, task, first_index)
    if not is_empty(effect.lets):
        record_let_values(tables, task, effect)
    if tables.catalog_info.absorbed_term != NONE and not effect.defines_absorbed:
        publish_absorbed(tables, task, effect, absorbed)
    if not is_empty(effect.cues):
        emit_cues(
            tables,
            task.actor_slot,
            task.source_handle,
            task.asset_index,
            task.level,
            CueKind.EXECUTED,
            first_detail_index,
        )
    return absorbed > 0.0


@inline_function
def advance_execution(tables: Tables, task: Task) -> bool:
    """Run the execution from the `ExecutePhase` in `task.cursor`. Return True when it is done.

    It runs in the caller's task, so that the `let` values remain available to the follow-ups.
    """
    effect = tables.effects[task.asset_index]
    if task.cursor == ExecutePhase.EVALUATE:
        if tables.config.is_scripted:
            refresh_captures_for_execution(tables, task)
        if tables.fast_paths[task.asset_index].only_adds:
            task.cursor = ExecutePhase.DONE
            execute_additive_effect(tables, task, task.asset_index)
            return not propagate_execution(tables, task, task.asset_index)
        task.first_row_index = tables.evaluated_modifiers.header.count
        evaluate_modifiers(tables, task, effect)
        task.cursor = ExecutePhase.WRITE
        if effect.code_calculation != NONE:
            task.cursor = ExecutePhase.SORT
            tables.partition.hook = Hook.CALCULATE
            return False
    if task.cursor <= ExecutePhase.REMOVE_POOLS:
        if task.cursor == ExecutePhase.SORT:
            sort_evaluated_modifiers(tables, task.first_row_index)
        if task.cursor == ExecutePhase.REMOVE_POOLS or commit_execution(
            tables, task, effect, task.first_row_index
        ):
            task.cursor = ExecutePhase.REMOVE_POOLS
            for index in range(task.first_row_index, tables.evaluated_modifiers.header.count):
                attribute_index = tables.evaluated_modifiers[index].attribute
                if not try_remove_empty_pools(tables, task, attribute_index):
                    return False
        tables.evaluated_modifiers.header.count = task.first_row_index
        task.cursor = ExecutePhase.FOLLOW_UPS
        if propagate_execution(tables, task, task.asset_index):
            return False
    if task.cursor == ExecutePhase.FOLLOW_UPS:
        task.cursor = ExecutePhase.REACT
        if not is_empty(effect.on_execute):
            push_actions_task(tables, task, effect.on_execute)
            return False
    if task.cursor == ExecutePhase.REACT and tables.catalog_flags.has_reactions:
        task.cursor = ExecutePhase.DONE
        return not trigger_reactions(tables, task, effect)
    return True


@kernel_function
def execute_period(tables: Tables, task: Task) -> None:
    if advance_execution(tables, task):
        pop_task(tables, task)

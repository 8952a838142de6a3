"""Reactions: actions that an effect instance runs when something happens to its actor."""

from prowess.kernel.core.actor_limits import add_work_count, is_over_work_limit
from prowess.kernel.core.actor_rows import get_instance, is_alive
from prowess.kernel.core.proc_chains import count_proc_chain, is_reaction_suppressed
from prowess.kernel.core.random import roll_chance
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.tags import any_tag_matches_labels, is_tag_or_ancestor
from prowess.kernel.core.tasks import (
    load_instance_context,
    pop_task,
    pop_task_with_outcome,
    push_child_task,
    push_detached_task,
)
from prowess.kernel.core.trace import trace_task
from prowess.kernel.core.variables import (
    get_instance_variable,
    has_term_type,
    is_inherited_key,
    push_variable,
    remove_variables,
    set_instance_variable,
)
from prowess.kernel.effects.states import is_state_true
from prowess.kernel.evaluation.effect_lookup import find_next_instance
from prowess.kernel.evaluation.effect_terms import has_effect_tag
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.catalog import Reaction
from prowess.kernel.layout.enums import NONE, ReactionCause, TermType, VariableKey
from prowess.kernel.layout.limits import EVALUATION_WORK_COUNT, MAX_PROC_CHAIN
from prowess.kernel.layout.results import ProblemKind, TraceKind
from prowess.kernel.layout.segment_trees import SEGMENT_TREE_THRESHOLD, EffectQuery
from prowess.kernel.layout.state import ActivationState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Phase, Task, TaskFlag, TaskType
from prowess.kernel.layout.time_units import convert_to_flicks


@kernel_function
def reaction_matches_cause(tables: Tables, task: Task, reaction: Reaction) -> bool:
    if reaction.cause != task.cause:
        return False
    if reaction.cause == ReactionCause.GAINING or reaction.cause == ReactionCause.ACTIVATED:
        subject = task.row_index if reaction.cause == ReactionCause.GAINING else task.asset_index
        index = reaction.tags.start
        while index < reaction.tags.stop and tables.ids[index] != subject:
            index += 1
        return index < reaction.tags.stop
    if reaction.cause != ReactionCause.EVENT:
        return any_tag_matches_labels(
            tables, reaction.tags, tables.effects[task.asset_index].labels
        )
    index = reaction.tags.start
    while index < reaction.tags.stop and not is_tag_or_ancestor(
        tables, tables.ids[index], task.asset_index
    ):
        index += 1
    return index < reaction.tags.stop


@kernel_function
def load_reaction_context(tables: Tables, task: Task, actions_task: Task) -> None:
    """Load the reacting instance, and then the values, tags and proc chain of the cause `task`."""
    load_instance_context(tables, actions_task, task.cursor)
    remove_variables(tables, actions_task, TermType.PROC)
    for index in range(task.variable_start, actions_task.variable_start):
        variable = tables.scratch[index]
        if is_inherited_key(tables, variable.key) and variable.key != VariableKey.ITEM:
            push_variable(tables, variable.key, variable.value)
    has_cause_effect = task.cause != ReactionCause.EVENT and task.cause != ReactionCause.ACTIVATED
    terms = tables.effects[actions_task.asset_index].target_terms
    for index in range(terms.start, terms.stop):
        key = tables.ids[index]
        if has_term_type(tables, key, TermType.EFFECT_TAG):
            has_tag = has_cause_effect and has_effect_tag(
                tables, task.asset_index, tables.terms[key]
            )
            push_variable(tables, key, 1.0 if has_tag else 0.0)
    actions_task.source_handle = task.source_handle
    actions_task.ability_index = task.ability_index
    actions_task.flags |= TaskFlag.REACTION_ACTIONS


@kernel_function
def try_start_reaction(tables: Tables, task: Task, reaction: Reaction) -> bool:
    """Push the reaction's actions. Return False if its cooldown, `when` or chance prevents it."""
    instance = get_instance(tables, task.actor_slot, task.cursor)
    age_flicks = tables.clock.now - instance.start_time
    if reaction.ready_time_term != NONE and age_flicks < get_instance_variable(
        tables, instance, reaction.ready_time_term
    ):
        return False
    actions_task = push_detached_task(tables, task, TaskType.ACTIONS, NONE)
    load_reaction_context(tables, task, actions_task)
    if evaluate_magnitude(tables, actions_task, reaction.when) == 0.0 or not roll_chance(
        tables, task.actor_slot, evaluate_magnitude(tables, actions_task, reaction.chance)
    ):
        pop_task(tables, actions_task)
        return False
    if reaction.ready_time_term != NONE:
        set_instance_variable(
            tables,
            instance,
            reaction.ready_time_term,
            age_flicks
            + convert_to_flicks(evaluate_magnitude(tables, actions_task, reaction.cooldown)),
        )
    if reaction.proc_term != NONE:
        if count_proc_chain(tables, actions_task) >= MAX_PROC_CHAIN:
            report_problem(tables, task.actor_slot, ProblemKind.TOO_DEEP, instance.effect, NONE)
            pop_task(tables, actions_task)
            return False
        push_variable(tables, reaction.proc_term, 1.0)
    if tables.config.records_trace:
        result = trace_task(tables, task, TraceKind.REACTED, instance.effect, 0.0)
        if task.cause != ReactionCause.EVENT and task.cause != ReactionCause.ACTIVATED:
            result.cause_effect = task.asset_index
    actions_task.cursor = reaction.actions.start
    actions_task.end_index = reaction.actions.stop
    return True


@kernel_function
def run_reactions(tables: Tables, task: Task) -> None:
    """Run matching reactions of the instances that existed when `task` started.

    `task.source_handle` is the other actor involved in the cause.
    """
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        task.outcome = Outcome.DONE
        task.inner_cursor = 0
        task.end_index = tables.actor_headers[task.actor_slot].conditional_end_index
        if task.task_type == TaskType.DEALT:
            task.cause = ReactionCause.DEALT
    while task.outcome != Outcome.BLOCKED and (
        task.cause != ReactionCause.GAINING
        or is_state_true(tables, task.actor_slot, task.row_index)
    ):
        if task.inner_cursor == 0:
            task.cursor = find_next_instance(
                tables,
                task.actor_slot,
                EffectQuery.HAS_REACTION,
                task.cause,
                task.cursor,
                task.end_index,
            )
        if task.cursor >= task.end_index:
            break
        instance = get_instance(tables, task.actor_slot, task.cursor)
        reaction_range = tables.effects[instance.effect].reactions
        if (
            instance.activation_state != ActivationState.ACTIVE
            or reaction_range.start + task.inner_cursor >= reaction_range.stop
        ):
            task.cursor += 1
            task.inner_cursor = 0
            continue
        reaction_index = reaction_range.start + task.inner_cursor
        reaction = tables.reactions[reaction_index]
        task.inner_cursor += 1
        if task.cursor > SEGMENT_TREE_THRESHOLD:
            add_work_count(tables, task.actor_slot, EVALUATION_WORK_COUNT)
            if is_over_work_limit(tables, task.actor_slot):
                break
        if (
            reaction_matches_cause(tables, task, reaction)
            and not is_reaction_suppressed(tables, task, reaction_index)
            and try_start_reaction(tables, task, reaction)
        ):
            if reaction.block:
                task.outcome = Outcome.BLOCKED
            return
    pop_task_with_outcome(tables, task, task.outcome)


@kernel_function
def push_activated_reactions(tables: Tables, task: Task) -> None:
    """Push the task that runs the `activated` reactions to the commit in `task`."""
    reaction_task = push_child_task(tables, task, TaskType.REACT, task.ability_index)
    reaction_task.cause = ReactionCause.ACTIVATED
    if is_alive(tables, task.target_handle):
        reaction_task.source_handle = task.target_handle

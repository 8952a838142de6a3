"""Capture of source and target terms, and immunity and other checks that reject an application."""

from prowess.kernel.core.actor_limits import add_work_count, is_at_effect_limit, is_over_work_limit
from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.math import convert_to_count, is_empty, is_missing
from prowess.kernel.core.random import roll_chance
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.tags import any_tag_matches_labels, matches_tag_query
from prowess.kernel.core.variables import (
    get_instance_variable,
    get_variable,
    passes_term_filter,
    push_variable,
)
from prowess.kernel.effects.captures import refresh_live_captures
from prowess.kernel.evaluation.effect_lookup import find_next_instance, find_stack
from prowess.kernel.evaluation.formulas import capture_terms, evaluate_magnitude
from prowess.kernel.intrinsics import (
    cold_function,
    inline_function,
    kernel_function,
    predict_result,
)
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import NEVER, NONE, Lifetime, StackBy
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.segment_trees import SEGMENT_TREE_THRESHOLD, EffectQuery
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag
from prowess.kernel.layout.time_units import convert_to_flicks


@cold_function
def refresh_source_and_target(tables: Tables, task: Task, effect: Effect) -> None:
    """Refresh live captures before terms are captured. Only the scripted runtime does this."""
    reads_source = task.flags & TaskFlag.CAPTURED == 0 and not is_empty(effect.source_terms)
    is_self = task.source_handle == tables.handles[task.actor_slot]
    if reads_source and not is_self:
        refresh_live_captures(tables, task, task.source_handle & SLOT_MASK)
    if (reads_source and is_self) or not is_empty(effect.target_terms):
        refresh_live_captures(tables, task, task.actor_slot)


@cold_function
def restore_request_filters(tables: Tables, task: Task, request_variables_end: int) -> None:
    """Restore the filter results of a request with explicit tags, which override captured ones."""
    for index in range(task.scratch_start, request_variables_end):
        variable = tables.scratch[index]
        if 0 <= variable.key < tables.terms.header.count and tables.terms[variable.key].is_filter:
            push_variable(tables, variable.key, variable.value)


@inline_function
def capture_source_and_target(tables: Tables, task: Task, effect: Effect) -> None:
    request_variables_end = tables.scratch.header.count
    if tables.config.is_scripted:
        refresh_source_and_target(tables, task, effect)
    if task.flags & TaskFlag.CAPTURED == 0:
        is_self = task.source_handle == tables.handles[task.actor_slot]
        capture_terms(
            tables,
            task,
            task.actor_slot if is_self else task.source_handle & SLOT_MASK,
            effect.source_terms,
        )
    capture_terms(tables, task, task.actor_slot, effect.target_terms)
    if tables.config.is_scripted:
        restore_request_filters(tables, task, request_variables_end)


@predict_result(False)
@inline_function
def is_required_value_missing(tables: Tables, task: Task, effect: Effect) -> bool:
    if not is_empty(effect.required_keys):
        for index in range(effect.required_keys.start, effect.required_keys.stop):
            if is_missing(get_variable(tables, task, tables.ids[index])):
                return True
    return False


@predict_result(False)
@inline_function
def is_immune(tables: Tables, actor_slot: int, effect: Effect) -> bool:
    return (
        effect.has_immunity
        and tables.actor_headers[actor_slot].conditional_end_index > 0
        and has_matching_immunity(tables, actor_slot, effect)
    )


@cold_function
def has_matching_immunity(tables: Tables, actor_slot: int, effect: Effect) -> bool:
    end_index = tables.actor_headers[actor_slot].conditional_end_index
    index = find_next_instance(tables, actor_slot, EffectQuery.GRANTS_IMMUNITY, 0, 0, end_index)
    while index < end_index:
        if any_tag_matches_labels(
            tables,
            tables.effects[get_instance(tables, actor_slot, index).effect].immune_to,
            effect.labels,
        ):
            return True
        add_work_count(tables, actor_slot, index > SEGMENT_TREE_THRESHOLD)
        index = find_next_instance(
            tables, actor_slot, EffectQuery.GRANTS_IMMUNITY, 0, index + 1, end_index
        )
    return False


@cold_function
def exceeds_actor_limit(tables: Tables, task: Task, effect: Effect) -> bool:
    """For an actor at a limit, return True if the application must be refused, and report it."""
    if is_over_work_limit(tables, task.actor_slot):
        return True
    if (
        effect.lifetime == Lifetime.INSTANT
        or find_stack(tables, task.actor_slot, task.asset_index, task.source_handle) != NONE
    ):
        return False
    report_problem(tables, task.actor_slot, ProblemKind.TOO_MANY_EFFECTS, task.asset_index, NONE)
    return True


@kernel_function
def compute_stack_count(tables: Tables, task: Task) -> int:
    """Return the stack count after the application. `task.end_index` is the stack limit."""
    old_count = (
        0
        if task.instance_index == NONE
        else get_instance(tables, task.actor_slot, task.instance_index).stacks
    )
    if tables.effects[task.asset_index].stack_by == StackBy.INSTANCE:
        return 1
    return min(old_count + 1 + convert_to_count(task.amount), task.end_index)


@kernel_function
def is_weaker_than_stack(tables: Tables, task: Task, effect: Effect) -> bool:
    """Push the application's strength. Return True if the stack that it would join is stronger."""
    strength = evaluate_magnitude(tables, task, effect.strength)
    push_variable(tables, effect.strength_term, strength)
    return task.instance_index != NONE and strength < get_instance_variable(
        tables, get_instance(tables, task.actor_slot, task.instance_index), effect.strength_term
    )


@inline_function
def check_requirements(tables: Tables, task: Task, effect: Effect) -> int:
    actor_slot = task.actor_slot
    if (
        not matches_tag_query(tables, actor_slot, effect.require)
        or not passes_term_filter(tables, task, effect.require_source)
        or matches_tag_query(tables, actor_slot, effect.remove_when)
    ):
        return Outcome.REQUIREMENTS
    if is_required_value_missing(tables, task, effect):
        return Outcome.MISSING_VALUE
    is_drawn = roll_chance(tables, actor_slot, evaluate_magnitude(tables, task, effect.chance))
    return Outcome.APPLIED if is_drawn else Outcome.CHANCE


@kernel_function
def check_application(tables: Tables, task: Task, effect: Effect) -> int:
    """Return the `Outcome` of the first check that fails, or APPLIED.

    For a lasting effect, also set `instance_index`, `stacks`, `end_index` (the stack limit) and
    `time_flicks` (the duration) of `task`.
    """
    actor_slot = task.actor_slot
    if task.flags & TaskFlag.COST == 0:
        if is_at_effect_limit(tables, actor_slot) and exceeds_actor_limit(tables, task, effect):
            return Outcome.LIMIT
        if is_immune(tables, actor_slot, effect):
            return Outcome.IMMUNE
        if not tables.fast_paths[task.asset_index].has_no_requirements:
            outcome = check_requirements(tables, task, effect)
            if outcome != Outcome.APPLIED:
                return outcome
    if effect.lifetime != Lifetime.INSTANT:
        task.instance_index = find_stack(tables, actor_slot, task.asset_index, task.source_handle)
        task.end_index = effect.stack_limit
        if not is_empty(effect.stack_limit_formula.code):
            limit = evaluate_magnitude(tables, task, effect.stack_limit_formula)
            task.end_index = max(convert_to_count(limit), 1)
        task.stacks = compute_stack_count(tables, task)
        task.time_flicks = NEVER
        if effect.lifetime == Lifetime.TIMED:
            task.time_flicks = convert_to_flicks(evaluate_magnitude(tables, task, effect.duration))
            if task.time_flicks <= 0:
                return Outcome.DURATION
        if effect.strength_term != NONE and is_weaker_than_stack(tables, task, effect):
            return Outcome.WEAKER
    return Outcome.APPLIED

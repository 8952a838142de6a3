"""Ability cost checks. `activation.advance_commit` commits the cost and the cooldown."""

from prowess.kernel.abilities.values import evaluate_ability_values
from prowess.kernel.core.actor_rows import get_attribute_value
from prowess.kernel.core.math import is_empty, replace_non_finite
from prowess.kernel.effects.application_checks import (
    capture_source_and_target,
    is_required_value_missing,
)
from prowess.kernel.effects.captures import refresh_live_captures
from prowess.kernel.effects.execution import evaluate_modifiers, sum_evaluated_modifiers
from prowess.kernel.evaluation.current_values import get_current_value
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.evaluation.modifiers import apply_totals
from prowess.kernel.intrinsics import (
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
)
from prowess.kernel.layout.catalog import Ability, Effect
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag

COST_EPSILON = 1e-9  # rounding tolerance for a cost that is exactly affordable


@predict_result(True)
@inline_function
def can_afford_base_value(
    tables: Tables, actor_slot: int, attribute_index: int, new_base: float
) -> bool:
    """Return True unless `new_base` lowers the base or current value below the cost floor."""
    base = get_attribute_value(tables, actor_slot, attribute_index).base
    # The base is checked too: otherwise a temporary bonus would pay for every activation.
    remaining_value = min(
        new_base, get_current_value(tables, actor_slot, attribute_index) - base + new_base
    )
    return (
        new_base >= base
        or remaining_value >= tables.attributes[attribute_index].cost_floor - COST_EPSILON
    )


@inline_function
def can_afford_additive_cost(tables: Tables, task: Task, effect: Effect) -> bool:
    """Check a cost that only adds context-free amounts."""
    actor_slot = task.actor_slot
    for row_index in range(effect.modifiers.start, effect.modifiers.stop):
        modifier = tables.modifiers[row_index]
        amount = modifier.amount.constant
        if not is_empty(modifier.amount.code):
            task.flags |= TaskFlag.COST  # so that ability modifiers apply
            amount = evaluate_magnitude(tables, task, modifier.amount)
            task.flags &= ~TaskFlag.COST
        base = get_attribute_value(tables, actor_slot, modifier.attribute).base
        if not can_afford_base_value(
            tables, actor_slot, modifier.attribute, replace_non_finite(base + amount)
        ):
            return False
    return True


@kernel_function
def can_afford_cost(tables: Tables, task: Task, effect: Effect) -> bool:
    first_index = tables.evaluated_modifiers.header.count
    evaluate_modifiers(tables, task, effect)
    affordable = True
    row_index = first_index
    while row_index < tables.evaluated_modifiers.header.count:
        attribute_index = tables.evaluated_modifiers[row_index].attribute
        row_index = sum_evaluated_modifiers(tables, row_index)
        new_base = apply_totals(
            tables.partition.totals,
            get_attribute_value(tables, task.actor_slot, attribute_index).base,
        )
        affordable &= can_afford_base_value(tables, task.actor_slot, attribute_index, new_base)
    tables.evaluated_modifiers.header.count = first_index
    return affordable


@outlined_function
def check_general_cost(tables: Tables, task: Task, cost: Effect) -> int:
    if is_required_value_missing(tables, task, cost):
        return Outcome.MISSING_VALUE
    scratch_start = tables.scratch.header.count
    capture_source_and_target(tables, task, cost)
    task.flags |= TaskFlag.COST  # so that ability modifiers apply to its amounts
    affordable = can_afford_cost(tables, task, cost)
    task.flags &= ~TaskFlag.COST
    tables.scratch.header.count = scratch_start
    return Outcome.ACTIVATED if affordable else Outcome.COST


@inline_function
def check_cost(tables: Tables, task: Task, ability: Ability) -> int:
    """Evaluate the ability's values. Return MISSING_VALUE, COST, or ACTIVATED if affordable."""
    if tables.config.is_scripted:
        refresh_live_captures(tables, task, task.actor_slot)
    if not is_empty(ability.values):
        evaluate_ability_values(tables, task, ability)
    if ability.cooldown != NONE and is_required_value_missing(
        tables, task, tables.effects[ability.cooldown]
    ):
        return Outcome.MISSING_VALUE
    if ability.cost == NONE:
        return Outcome.ACTIVATED
    cost = tables.effects[ability.cost]
    if not expect_true(tables.fast_paths[ability.cost].only_adds_context_free):
        return check_general_cost(tables, task, cost)
    return Outcome.ACTIVATED if can_afford_additive_cost(tables, task, cost) else Outcome.COST

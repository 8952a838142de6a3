"""Check attribute values against a reference implementation of the modifier formula."""

from prowess.kernel.core.actor_rows import get_attribute_value, get_instance
from prowess.kernel.core.math import is_missing, replace_non_finite
from prowess.kernel.evaluation.current_values import may_have_active_modifiers
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.catalog import Modifier
from prowess.kernel.layout.enums import NONE, ModifierOperation
from prowess.kernel.layout.state import MISSING, ActivationState, EffectInstance, ModifierTotals
from prowess.kernel.layout.tables import Tables
from prowess.kernel.validation.violations import (
    ValidationContext,
    ViolationKind,
    check_equal,
    check_invariant,
    report_violation,
)

RELATIVE_TOLERANCE = 1e-9


@kernel_function
def has_active_modifiers(tables: Tables, instance: EffectInstance) -> bool:
    return (
        instance.activation_state == ActivationState.ACTIVE
        and not tables.effects[instance.effect].periodic
    )


@kernel_function
def get_reference_amount(tables: Tables, instance: EffectInstance, modifier: Modifier) -> float:
    """Return the amount of `modifier`, or MISSING if a filter excludes it."""
    if modifier.amount_term == NONE:
        return modifier.amount.constant
    for index in range(instance.variable_start, instance.variable_start + instance.variable_count):
        if tables.variables[index].key == modifier.amount_term:
            return tables.variables[index].value
    return MISSING


@kernel_function
def is_strongest_in_group(tables: Tables, actor_slot: int, index: int, modifier_index: int) -> bool:
    """Return True if the modifier is the strongest in its group. The oldest wins a tie."""
    modifier = tables.modifiers[modifier_index]
    neutral = (
        0.0
        if modifier.operation == ModifierOperation.ADD
        or modifier.operation == ModifierOperation.OVERRIDE
        else 1.0
    )
    strength = abs(
        get_reference_amount(tables, get_instance(tables, actor_slot, index), modifier) - neutral
    )
    for other_index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, other_index)
        modifier_range = tables.effects[instance.effect].modifiers
        for other_modifier_index in range(modifier_range.start, modifier_range.stop):
            other = tables.modifiers[other_modifier_index]
            is_same_operation = (
                other.attribute == modifier.attribute and other.operation == modifier.operation
            )
            if (
                is_same_operation
                and other.group == modifier.group
                and has_active_modifiers(tables, instance)
            ):
                other_strength = abs(get_reference_amount(tables, instance, other) - neutral)
                is_older = other_index < index or (
                    other_index == index and other_modifier_index < modifier_index
                )
                if other_strength > strength or (other_strength == strength and is_older):
                    return False
    return True


@kernel_function
def accumulate_reference_modifier(totals: ModifierTotals, operation: int, amount: float) -> None:
    if operation == ModifierOperation.ADD:
        totals.add += amount
    if operation == ModifierOperation.MULTIPLY:
        totals.multiply += amount - 1.0
    if operation == ModifierOperation.DIVIDE:
        totals.divide += amount - 1.0
    if operation == ModifierOperation.COMPOUND:
        totals.compound *= amount
    if operation == ModifierOperation.OVERRIDE and is_missing(totals.override):
        totals.override = amount


@kernel_function
def compute_reference_totals(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    for attribute_index in range(tables.catalog_info.attribute_count):
        totals = context.totals[attribute_index]
        totals.add = 0.0
        totals.multiply = totals.divide = totals.compound = 1.0
        totals.override = MISSING
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        if not has_active_modifiers(tables, instance):
            continue
        modifier_range = tables.effects[instance.effect].modifiers
        for modifier_index in range(modifier_range.start, modifier_range.stop):
            modifier = tables.modifiers[modifier_index]
            check_invariant(
                context,
                may_have_active_modifiers(tables, actor_slot, modifier.attribute),
                ViolationKind.MODIFIER_MASK,
                modifier.attribute,
            )
            amount = get_reference_amount(tables, instance, modifier)
            if not is_missing(amount) and (
                modifier.group == NONE
                or is_strongest_in_group(tables, actor_slot, index, modifier_index)
            ):
                accumulate_reference_modifier(
                    context.totals[modifier.attribute], modifier.operation, amount
                )


@kernel_function
def compute_reference_value(totals: ModifierTotals, base: float) -> float:
    if not is_missing(totals.override):
        return totals.override
    if abs(totals.divide) < 1e-12:
        return 0.0
    return replace_non_finite(
        (base + totals.add) * totals.multiply / totals.divide * totals.compound
    )


@kernel_function
def clamp_reference_value(
    tables: Tables, actor_slot: int, attribute_index: int, value: float
) -> float:
    bounds = tables.attributes[attribute_index]
    if bounds.max_attribute != NONE:
        value = min(value, get_attribute_value(tables, actor_slot, bounds.max_attribute).current)
    return max(min(value, bounds.max_value), bounds.min_value)


@kernel_function
def validate_values(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    # Check this first: a formula that reads a MISSING value computes it, which writes to the world.
    for attribute_index in range(tables.catalog_info.attribute_count):
        value = get_attribute_value(tables, actor_slot, attribute_index)
        if value.current != replace_non_finite(value.current):
            report_violation(
                context,
                ViolationKind.CURRENT,
                attribute_index,
                value.current,
                replace_non_finite(value.base),
            )
            return
    compute_reference_totals(context, actor_slot)
    for attribute_index in range(tables.catalog_info.attribute_count):
        value = get_attribute_value(tables, actor_slot, attribute_index)
        base = value.base
        if tables.attributes[attribute_index].derived:
            base = evaluate_magnitude(
                tables, context.task, tables.attributes[attribute_index].formula
            )
        base = clamp_reference_value(tables, actor_slot, attribute_index, base)
        current = clamp_reference_value(
            tables,
            actor_slot,
            attribute_index,
            compute_reference_value(context.totals[attribute_index], base),
        )
        check_equal(context, value.base, base, ViolationKind.BASE, attribute_index)
        # Segment trees sum in another order, and the list may have shrunk since they were used.
        if not abs(value.current - current) <= RELATIVE_TOLERANCE * max(abs(current), 1.0):
            report_violation(
                context, ViolationKind.CURRENT, attribute_index, value.current, current
            )

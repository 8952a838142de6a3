"""The aggregation formula that combines an attribute's base value with its modifiers."""

from prowess.kernel.core.math import is_missing, replace_non_finite
from prowess.kernel.core.variables import find_stored_variable
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Modifier
from prowess.kernel.layout.enums import NONE, ModifierOperation
from prowess.kernel.layout.state import MISSING, ActivationState, EffectInstance, ModifierTotals
from prowess.kernel.layout.tables import Tables

OPERATION_COUNT = len(ModifierOperation)


@kernel_function
def clear_totals(totals: ModifierTotals) -> ModifierTotals:
    totals.add = 0.0
    totals.multiply = 1.0
    totals.divide = 1.0
    totals.compound = 1.0
    totals.override = MISSING
    return totals


@kernel_function
def add_to_totals(totals: ModifierTotals, operation: int, amount: float) -> None:
    if operation == ModifierOperation.ADD:
        totals.add += amount
    elif operation == ModifierOperation.MULTIPLY:
        totals.multiply += amount - 1.0
    elif operation == ModifierOperation.DIVIDE:
        totals.divide += amount - 1.0
    elif operation == ModifierOperation.COMPOUND:
        totals.compound *= amount
    elif is_missing(totals.override):
        totals.override = amount


@kernel_function
def merge_totals(totals: ModifierTotals, newer: ModifierTotals) -> None:
    add_to_totals(totals, ModifierOperation.ADD, newer.add)
    add_to_totals(totals, ModifierOperation.MULTIPLY, newer.multiply)
    add_to_totals(totals, ModifierOperation.DIVIDE, newer.divide)
    add_to_totals(totals, ModifierOperation.COMPOUND, newer.compound)
    add_to_totals(totals, ModifierOperation.OVERRIDE, newer.override)


@kernel_function
def apply_totals(totals: ModifierTotals, base: float) -> float:
    """Return the override if there is one, else (base + add) * multiply / divide * compound."""
    if not is_missing(totals.override):
        return totals.override
    value = (base + totals.add) * totals.multiply
    if totals.divide != 1.0:
        # Sums such as 1 - 0.7 - 0.3 miss zero by a rounding error.
        value = 0.0 if abs(totals.divide) < 1e-12 else value / totals.divide
    return replace_non_finite(value * totals.compound)


@kernel_function
def get_attribute_bit(attribute_index: int) -> int:
    """Return the attribute's bit in an `active_modifier_mask`."""
    return 1 << (attribute_index & 15)


@inline_function
def get_active_modifier_amount(
    tables: Tables, instance: EffectInstance, modifier: Modifier
) -> float:
    """Return the amount of `modifier`, or MISSING if `instance` does not currently apply it."""
    if (
        instance.activation_state != ActivationState.ACTIVE
        or tables.effects[instance.effect].periodic
    ):
        return MISSING
    if modifier.amount_term == NONE:
        return modifier.amount.constant
    index = find_stored_variable(
        tables, instance.variable_start, instance.variable_count, modifier.amount_term
    )
    return MISSING if index == NONE else tables.variables[index].value


@kernel_function
def get_modifier_group_key(modifier: Modifier) -> int:
    """Return the key shared by modifiers of which only the strongest applies, or NONE."""
    return NONE if modifier.group == NONE else modifier.group * OPERATION_COUNT + modifier.operation


@kernel_function
def get_modifier_strength(modifier: Modifier, amount: float) -> float:
    is_multiplicative = (
        modifier.operation != ModifierOperation.ADD
        and modifier.operation != ModifierOperation.OVERRIDE
    )
    return abs(amount - (1.0 if is_multiplicative else 0.0))

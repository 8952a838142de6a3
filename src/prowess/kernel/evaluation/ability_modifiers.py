"""Ability modifiers: changes that an actor's active effects make to its abilities' numbers.

The bake appends a MODIFY instruction to each number that some modifier can match, so the code that
reads a cooldown, cost, delay or delivery parameter needs no special case.
"""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.math import contains_sorted_id, convert_to_count, is_missing
from prowess.kernel.core.variables import get_instance_variable
from prowess.kernel.evaluation.effect_lookup import find_next_instance
from prowess.kernel.evaluation.modifiers import (
    add_to_totals,
    apply_totals,
    clear_totals,
    get_modifier_group_key,
    get_modifier_strength,
)
from prowess.kernel.evaluation.segment_trees import has_long_effect_list
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.catalog import AbilityModifier, Instruction
from prowess.kernel.layout.enums import NONE, Opcode
from prowess.kernel.layout.segment_trees import EffectQuery
from prowess.kernel.layout.state import MISSING, ActivationState, EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag


@inline_function
def find_next_modifying_instance(
    tables: Tables, actor_slot: int, ability_property: int, index: int
) -> int:
    """Return the first active instance from `index` that may modify `ability_property`.

    The result is at least the actor's effect count if there is none.
    """
    effect_list = tables.actor_headers[actor_slot].effects
    if has_long_effect_list(tables, actor_slot):
        return find_next_instance(
            tables, actor_slot, EffectQuery.MODIFIES_ABILITIES, 0, index, effect_list.count
        )
    while index < effect_list.count:
        instance = tables.instances[effect_list.start + index]
        if (
            tables.effects[instance.effect].ability_property_mask >> ability_property
        ) & 1 and instance.activation_state == ActivationState.ACTIVE:
            break
        index += 1
    return index


@inline_function
def get_matching_amount(
    tables: Tables,
    instance: EffectInstance,
    row: AbilityModifier,
    ability_index: int,
    ability_property: int,
    key: int,
) -> float:
    """Return the amount of `row`, or MISSING unless it applies to this number of the ability."""
    is_every_cost = ability_property == AbilityProperty.COST and row.key == NONE
    if not (
        row.property == ability_property
        and (row.key == key or is_every_cost)
        and contains_sorted_id(tables, row.abilities, ability_index)
    ):
        return MISSING
    if row.modifier.amount_term == NONE:
        return row.modifier.amount.constant
    return get_instance_variable(tables, instance, row.modifier.amount_term)


@kernel_function
def supersedes_ability_modifier(
    tables: Tables,
    actor_slot: int,
    other_index: int,
    index: int,
    row_index: int,
    ability_index: int,
    key: int,
) -> bool:
    """Return True if the instance at `other_index` has a stronger, or equal and older, modifier."""
    other_instance = get_instance(tables, actor_slot, other_index)
    if other_instance.activation_state != ActivationState.ACTIVE:
        return False
    row = tables.ability_modifiers[row_index]
    instance = get_instance(tables, actor_slot, index)
    rows = tables.effects[other_instance.effect].ability_modifiers
    for other_row_index in range(rows.start, rows.stop):
        other = tables.ability_modifiers[other_row_index]
        if get_modifier_group_key(other.modifier) == get_modifier_group_key(row.modifier):
            amount = get_matching_amount(tables, instance, row, ability_index, row.property, key)
            other_amount = get_matching_amount(
                tables, other_instance, other, ability_index, row.property, key
            )
            strength = get_modifier_strength(row.modifier, amount)
            other_strength = get_modifier_strength(other.modifier, other_amount)
            is_older = other_index < index or (other_index == index and other_row_index < row_index)
            if other_strength > strength or (other_strength == strength and is_older):
                return True
    return False


@kernel_function
def is_ability_modifier_superseded(
    tables: Tables, actor_slot: int, index: int, row_index: int, ability_index: int, key: int
) -> bool:
    """Search its group outward from `index`, which takes O(n log n) over all modifiers."""
    if tables.ability_modifiers[row_index].modifier.group == NONE:
        return False
    count = tables.actor_headers[actor_slot].effects.count
    for step in range(2 * count):
        other_index = index + (step + 1) // 2 if step & 1 else index - step // 2
        if 0 <= other_index < count and supersedes_ability_modifier(
            tables, actor_slot, other_index, index, row_index, ability_index, key
        ):
            return True
    return False


@kernel_function
def modify_ability_number(
    tables: Tables,
    actor_slot: int,
    ability_index: int,
    ability_property: int,
    key: int,
    base: float,
) -> float:
    """Return `base` with the actor's matching ability modifiers applied."""
    totals = clear_totals(tables.partition.totals)
    index = find_next_modifying_instance(tables, actor_slot, ability_property, 0)
    while index < tables.actor_headers[actor_slot].effects.count:
        instance = get_instance(tables, actor_slot, index)
        rows = tables.effects[instance.effect].ability_modifiers
        for row_index in range(rows.start, rows.stop):
            row = tables.ability_modifiers[row_index]
            amount = get_matching_amount(
                tables, instance, row, ability_index, ability_property, key
            )
            if not is_missing(amount) and (
                row.modifier.group == NONE
                or not is_ability_modifier_superseded(
                    tables, actor_slot, index, row_index, ability_index, key
                )
            ):
                add_to_totals(totals, row.modifier.operation, amount)
        index = find_next_modifying_instance(tables, actor_slot, ability_property, index + 1)
    return limit_ability_number(ability_property, apply_totals(totals, base))


@kernel_function
def limit_ability_number(ability_property: int, value: float) -> float:
    """Round a count down, and raise `value` to the minimum of `ability_property`."""
    if ability_property == AbilityProperty.VALUE:
        return value
    if ability_property == AbilityProperty.CHARGES:
        return float(max(convert_to_count(value), 1))
    if ability_property >= AbilityProperty.COUNT:
        return float(convert_to_count(value))
    return max(value, 0.0)


@kernel_function
def run_modify_instruction(
    tables: Tables, task: Task, instruction: Instruction, value: float
) -> float:
    """Apply a MODIFY or MODIFY_COST `instruction` to `value`."""
    key = int(instruction.number)
    if instruction.op == Opcode.MODIFY:
        return modify_ability_number(
            tables, task.actor_slot, instruction.operand, instruction.count, key, value
        )
    is_payment = value < 0.0 or (value == 0.0 and instruction.count != 0)
    if task.flags & TaskFlag.COST == 0 or not is_payment:
        return value
    return 0.0 - modify_ability_number(
        tables, task.actor_slot, task.ability_index, AbilityProperty.COST, key, -value
    )

"""Write an ability's current numbers, and the modifiers behind them, for `describe`.

`descriptions` receives two variables for each of the ability's `numbers`: (modifier count, current
value) and (0, base value). Two follow for each matching modifier: (source, amount) and (effect,
operation). The operation is stored as -1 - operation if its group supersedes the modifier.
An added effect is listed as a modifier whose amount is its index.
"""

from prowess.kernel.abilities.values import evaluate_unmodified_values, modify_values
from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.grants import get_granted_level
from prowess.kernel.core.math import is_missing
from prowess.kernel.core.tasks import pop_task, push_task
from prowess.kernel.core.variables import get_variable
from prowess.kernel.effects.application_checks import capture_source_and_target
from prowess.kernel.effects.descriptions import add_description_row, begin_description
from prowess.kernel.effects.execution import evaluate_modifiers
from prowess.kernel.evaluation.ability_modifiers import (
    find_next_modifying_instance,
    get_matching_amount,
    is_ability_modifier_superseded,
    limit_ability_number,
    modify_ability_number,
)
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.catalog import AbilityNumber
from prowess.kernel.layout.enums import NONE, ModifierOperation
from prowess.kernel.layout.state import MISSING
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType


@kernel_function
def evaluate_cost_amount(tables: Tables, task: Task, attribute_index: int, flags: int) -> float:
    """Return what the ability's cost takes from the attribute: modified with TaskFlag.COST."""
    cost = tables.effects[tables.abilities[task.ability_index].cost]
    scratch_start = tables.scratch.header.count
    first_index = tables.evaluated_modifiers.header.count
    task.flags |= flags
    capture_source_and_target(tables, task, cost)
    evaluate_modifiers(tables, task, cost)
    task.flags &= ~flags
    amount = 0.0
    for row_index in range(first_index, tables.evaluated_modifiers.header.count):
        evaluated = tables.evaluated_modifiers[row_index]
        if evaluated.attribute == attribute_index and evaluated.operation == ModifierOperation.ADD:
            amount -= evaluated.amount
    tables.evaluated_modifiers.header.count = first_index
    tables.scratch.header.count = scratch_start
    return amount


@kernel_function
def describe_modifiers(tables: Tables, task: Task, number: AbilityNumber) -> int:
    """Append the modifiers of `number`, oldest first, and return their count."""
    actor_slot = task.actor_slot
    modifier_count = 0
    index = find_next_modifying_instance(tables, actor_slot, number.property, 0)
    while index < tables.actor_headers[actor_slot].effects.count:
        instance = get_instance(tables, actor_slot, index)
        rows = tables.effects[instance.effect].ability_modifiers
        for row_index in range(rows.start, rows.stop):
            row = tables.ability_modifiers[row_index]
            amount = get_matching_amount(
                tables, instance, row, task.ability_index, number.property, number.key
            )
            row_count = max(row.added_terms.stop - row.added_terms.start, 1)
            if is_missing(amount) or not try_reserve_rows(
                tables, tables.descriptions.header, 2 * row_count
            ):
                continue
            operation = row.modifier.operation
            if is_ability_modifier_superseded(
                tables, actor_slot, index, row_index, task.ability_index, number.key
            ):
                operation = -1 - operation
            for offset in range(row_count):
                if number.property == AbilityProperty.ADDED_EFFECTS:
                    term = tables.terms[tables.ids[row.added_terms.start + offset]]
                    amount = float(term.asset_index)
                add_description_row(tables, instance.source, amount)
                add_description_row(tables, instance.effect, float(operation))
            modifier_count += row_count
        index = find_next_modifying_instance(tables, actor_slot, number.property, index + 1)
    return modifier_count


@kernel_function
def describe_number(tables: Tables, task: Task, number: AbilityNumber, number_index: int) -> None:
    """Fill the two rows of `number` from `number_index`. A value's base is already there."""
    current_row = tables.descriptions[number_index]
    base_row = tables.descriptions[number_index + 1]
    if number.property == AbilityProperty.VALUE:
        current_row.value = get_variable(tables, task, number.key)
    elif number.property == AbilityProperty.ADDED_EFFECTS:
        current_row.value = base_row.value = MISSING
    elif number.property == AbilityProperty.COST:
        base_row.value = evaluate_cost_amount(tables, task, number.key, 0)
        current_row.value = evaluate_cost_amount(tables, task, number.key, TaskFlag.COST)
    else:
        base = base_row.value = evaluate_magnitude(tables, task, number.amount)
        current_row.value = limit_ability_number(number.property, base)
        if number.is_modified:
            current_row.value = modify_ability_number(
                tables, task.actor_slot, task.ability_index, number.property, number.key, base
            )


@kernel_function
def describe_ability(
    tables: Tables,
    actor_slot: int,
    ability_index: int,
    target_handle: int,
    level: int,
    lists_modifiers: bool,
) -> float:
    """Append the ability's description to `descriptions`. Return 1, or 0 to retry.

    If a table needs more capacity, the description is incomplete and must be repeated.
    """
    ability = tables.abilities[ability_index]
    number_count = ability.numbers.stop - ability.numbers.start
    first_index = tables.descriptions.header.count
    if not try_reserve_rows(tables, tables.descriptions.header, 2 * number_count):
        return 0.0
    task = push_task(tables, TaskType.ACTIVATE, actor_slot, ability_index)
    task.ability_index = ability_index
    task.target_handle = target_handle
    task.flags = TaskFlag.DIRECT
    task.level = level + (level < NONE)  # negative levels are encoded one lower, to reserve NONE
    if level == NONE:
        task.level = max(get_granted_level(tables, actor_slot, ability_index), 1)
    had_fixed_random = begin_description(tables)
    evaluate_unmodified_values(tables, task, ability)
    for row_index in range(ability.numbers.start, ability.numbers.stop):
        add_description_row(tables, 0, 0.0)
        add_description_row(
            tables, 0, get_variable(tables, task, tables.ability_numbers[row_index].key)
        )
    modify_values(tables, task, ability)
    for offset in range(number_count):
        number = tables.ability_numbers[ability.numbers.start + offset]
        describe_number(tables, task, number, first_index + 2 * offset)
        if lists_modifiers and number.is_modified:
            tables.descriptions[first_index + 2 * offset].key = describe_modifiers(
                tables, task, number
            )
    tables.partition.has_fixed_random = had_fixed_random
    pop_task(tables, task)
    return 1.0

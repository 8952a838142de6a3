"""An ability's `values`: their precedence, their evaluation and their modifiers.

Besides its caller key, each value has two variables. `term` is set unless the request supplied
the value. `input_term` is the number that was supplied or inherited, where the caller key is
overwritten, so that each firing starts from it.
"""

from prowess.kernel.core.math import is_missing
from prowess.kernel.core.variables import get_variable, push_variable
from prowess.kernel.evaluation.ability_modifiers import modify_ability_number
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import cold_function, kernel_function, outlined_function
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.catalog import Ability
from prowess.kernel.layout.state import MISSING
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task


@kernel_function
def replace_variable(tables: Tables, task: Task, key: int, value: float) -> None:
    """Push `value` under `key`, unless both it and the old value are missing."""
    if not (is_missing(value) and is_missing(get_variable(tables, task, key))):
        push_variable(tables, key, value)


@cold_function
def mark_inherited_values(tables: Tables, task: Task, ability: Ability) -> None:
    """Mark the values that an `activate` action inherited, which the ability's own replace.

    The action's amount is 1, plus twice a mask of the values that it does not supply itself.
    """
    inherited_mask = int(task.amount) >> 1
    for row_index in range(ability.values.start, ability.values.stop):
        row = tables.ability_values[row_index]
        value = get_variable(tables, task, row.key) if inherited_mask & 1 else MISSING
        replace_variable(tables, task, row.term, MISSING if is_missing(value) else 1.0)
        replace_variable(tables, task, row.input_term, value)
        inherited_mask >>= 1


@kernel_function
def evaluate_unmodified_values(tables: Tables, task: Task, ability: Ability) -> None:
    """Restore the supplied values, and evaluate the others in listed order."""
    for row_index in range(ability.values.start, ability.values.stop):
        row = tables.ability_values[row_index]
        input_value = get_variable(tables, task, row.input_term)
        if not is_missing(input_value):
            push_variable(tables, row.key, input_value)
    for row_index in range(ability.values.start, ability.values.stop):
        row = tables.ability_values[row_index]
        is_marked = not is_missing(get_variable(tables, task, row.term))
        if row.is_defined and (is_marked or is_missing(get_variable(tables, task, row.key))):
            push_variable(tables, row.key, evaluate_magnitude(tables, task, row.amount))
            push_variable(tables, row.term, 1.0)


@kernel_function
def modify_values(tables: Tables, task: Task, ability: Ability) -> None:
    """Apply the actor's ability modifiers to each value that is not inherited."""
    for row_index in range(ability.values.start, ability.values.stop):
        row = tables.ability_values[row_index]
        if row.is_modified:
            value = get_variable(tables, task, row.key)
            is_supplied = is_missing(get_variable(tables, task, row.term))
            if not is_missing(value) and (is_supplied or row.is_defined):
                if is_supplied:
                    push_variable(tables, row.input_term, value)
                value = modify_ability_number(
                    tables,
                    task.actor_slot,
                    task.ability_index,
                    AbilityProperty.VALUE,
                    row.key,
                    value,
                )
                push_variable(tables, row.key, value)


@outlined_function
def evaluate_ability_values(tables: Tables, task: Task, ability: Ability) -> None:
    """Push the ability's values as they are now. A repeated call does not modify them twice."""
    evaluate_unmodified_values(tables, task, ability)
    modify_values(tables, task, ability)

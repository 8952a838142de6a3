"""The effects that `add_effects` ability modifiers append to a delivery's own.

A firing stores one variable for each added effect, so the list survives saves, and renames of its
effects. A positive value is a mask of the positions at which the effect is applied. A list that is
too long for masks is stored as runs: the value is -(first position * RUN_FACTOR + copy count).
"""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.math import contains_sorted_id
from prowess.kernel.core.variables import get_variable_or_default, is_newest_variable, push_variable
from prowess.kernel.evaluation.ability_modifiers import find_next_modifying_instance
from prowess.kernel.intrinsics import cold_function, inline_function, kernel_function
from prowess.kernel.layout.abilities import MAX_ORDERED_ADDED_EFFECTS, AbilityProperty
from prowess.kernel.layout.enums import NONE, TermType
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task

RUN_FACTOR = 1 << 26


@kernel_function
def holds_added_effect(tables: Tables, scratch_index: int) -> bool:
    key = tables.scratch[scratch_index].key
    return (
        0 <= key < tables.terms.header.count
        and tables.terms[key].term_type == TermType.ADDED_EFFECT
        and 1.0 <= abs(tables.scratch[scratch_index].value) < 1 << MAX_ORDERED_ADDED_EFFECTS
        and is_newest_variable(tables, scratch_index)
    )


@kernel_function
def count_added_copy(tables: Tables, first_index: int, term: int) -> None:
    """Add 1 to the variable of `term` among those from `first_index`, or push it."""
    for scratch_index in range(first_index, tables.scratch.header.count):
        if tables.scratch[scratch_index].key == term:
            tables.scratch[scratch_index].value += 1.0
            return
    push_variable(tables, term, 1.0)


@kernel_function
def try_push_added_terms(tables: Tables, task: Task, counts_copies: bool) -> bool:
    """Push each added effect's mask, or its copy count. Return False if the masks overflow."""
    actor_slot = task.actor_slot
    first_index = tables.scratch.header.count
    position = 0
    index = find_next_modifying_instance(tables, actor_slot, AbilityProperty.ADDED_EFFECTS, 0)
    while index < tables.actor_headers[actor_slot].effects.count:
        rows = tables.effects[get_instance(tables, actor_slot, index).effect].ability_modifiers
        for row_index in range(rows.start, rows.stop):
            row = tables.ability_modifiers[row_index]
            if contains_sorted_id(tables, row.abilities, task.ability_index):
                for id_index in range(row.added_terms.start, row.added_terms.stop):
                    term = tables.ids[id_index]
                    if counts_copies:
                        count_added_copy(tables, first_index, term)
                    elif position == MAX_ORDERED_ADDED_EFFECTS:
                        return False
                    else:
                        mask = get_variable_or_default(tables, task, term, 0.0)
                        push_variable(tables, term, mask + float(1 << position))
                        position += 1
        index = find_next_modifying_instance(
            tables, actor_slot, AbilityProperty.ADDED_EFFECTS, index + 1
        )
    return True


@cold_function
def push_added_effects(tables: Tables, task: Task) -> None:
    """Record the effects that the owner's modifiers add to the delivery that `task` fires."""
    for scratch_index in range(task.variable_start, tables.scratch.header.count):
        if holds_added_effect(tables, scratch_index):  # inherited from the hit that led here
            push_variable(tables, tables.scratch[scratch_index].key, 0.0)
    first_index = tables.scratch.header.count
    if not try_push_added_terms(tables, task, False):
        tables.scratch.header.count = first_index
        try_push_added_terms(tables, task, True)
        position = 0.0
        for scratch_index in range(first_index, tables.scratch.header.count):
            copy_count = tables.scratch[scratch_index].value
            tables.scratch[scratch_index].value = -(position * RUN_FACTOR + copy_count)
            position += copy_count


@inline_function
def includes_position(encoded_positions: int, position: int) -> bool:
    if encoded_positions < 0:
        offset = position - abs(encoded_positions) // RUN_FACTOR
        return 0 <= offset < abs(encoded_positions) % RUN_FACTOR
    return position < MAX_ORDERED_ADDED_EFFECTS and (encoded_positions >> position) & 1 != 0


@cold_function
def find_added_effect(tables: Tables, task: Task, position: int) -> int:
    """Return the effect that the hit `task` applies at `position` after its own, or NONE."""
    for scratch_index in range(task.variable_start, tables.scratch.header.count):
        variable = tables.scratch[scratch_index]
        if (
            abs(variable.value) < 1 << MAX_ORDERED_ADDED_EFFECTS
            and includes_position(int(variable.value), position)
            and holds_added_effect(tables, scratch_index)
        ):
            return tables.terms[variable.key].asset_index
    return NONE

"""The key and value variables of tasks (in `scratch`) and of instances (in the heap)."""

from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.heap import allocate_block
from prowess.kernel.core.math import is_missing
from prowess.kernel.intrinsics import copy_row, inline_function, kernel_function
from prowess.kernel.layout.enums import NONE, TermType, VariableKey
from prowess.kernel.layout.state import MISSING, VARIABLE_WORDS, EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task
from prowess.kernel.layout.types import Range


@kernel_function
def store_variables(tables: Tables, actor_slot: int, scratch_start: int) -> int:
    """Move `scratch` from `scratch_start` to the heap. Return its first row in `variables`."""
    variable_count = tables.scratch.header.count - scratch_start
    if variable_count == 0:
        return 0
    variable_start = (
        allocate_block(tables, actor_slot, variable_count * VARIABLE_WORDS) // VARIABLE_WORDS
    )
    for offset in range(variable_count):
        copy_row(tables.variables[variable_start + offset], tables.scratch[scratch_start + offset])
    tables.scratch.header.count = scratch_start
    return variable_start


@kernel_function
def has_term_type(tables: Tables, key: int, term_type: int) -> bool:
    return key >= 0 and tables.terms[key].term_type == term_type


@inline_function
def is_persistent_key(tables: Tables, key: int) -> bool:
    """Return True for a caller value or a chain entry, which a lasting effect stores."""
    return key < 0 or TermType.PROC <= tables.terms[key].term_type <= TermType.MARKER


@kernel_function
def remove_variables(tables: Tables, task: Task, term_type: int) -> None:
    """Remove the variables of `term_type` from the top task. It must not share its variables."""
    write_index = task.variable_start
    for index in range(task.variable_start, tables.scratch.header.count):
        if not has_term_type(tables, tables.scratch[index].key, term_type):
            copy_row(tables.scratch[write_index], tables.scratch[index])
            write_index += 1
    tables.scratch.header.count = write_index


@kernel_function
def copy_caller_values(tables: Tables, task: Task) -> None:
    """Push one copy of each of the task's caller values and chain entries."""
    for index in range(task.variable_start, tables.scratch.header.count):
        variable = tables.scratch[index]
        if (
            is_persistent_key(tables, variable.key)
            and variable.key != VariableKey.ABILITY
            and is_newest_variable(tables, index)
        ):
            push_variable(tables, variable.key, variable.value)


@kernel_function
def set_instance_variable(tables: Tables, instance: EffectInstance, key: int, value: float) -> bool:
    """Set a variable that `instance` already stores. Return True if its value changed."""
    index = find_stored_variable(tables, instance.variable_start, instance.variable_count, key)
    if index == NONE:
        return False
    previous_value = tables.variables[index].value
    tables.variables[index].value = value
    return previous_value != value and not (is_missing(previous_value) and is_missing(value))


@kernel_function
def get_instance_variable(tables: Tables, instance: EffectInstance, key: int) -> float:
    index = find_stored_variable(tables, instance.variable_start, instance.variable_count, key)
    return MISSING if index == NONE else tables.variables[index].value


@kernel_function
def passes_term_filter(tables: Tables, task: Task, term_index: int) -> bool:
    return term_index == NONE or get_variable_or_default(tables, task, term_index, 0.0) != 0.0


@inline_function
def push_variable(tables: Tables, key: int, value: float) -> None:
    """Add a variable to the top task. It shadows older variables with the same `key`."""
    variable = tables.scratch[allocate_row(tables, tables.scratch.header)]
    variable.key = key
    variable.value = value


@kernel_function
def push_items(tables: Tables, items: Range) -> None:
    for index in range(items.start, items.stop):
        push_variable(tables, VariableKey.ITEM, tables.ids[index])


@kernel_function
def has_item(tables: Tables, task: Task, item: int) -> bool:
    for index in range(task.variable_start, tables.scratch.header.count):
        if tables.scratch[index].key == VariableKey.ITEM and tables.scratch[index].value == item:
            return True
    return False


@inline_function
def get_variable(tables: Tables, task: Task, key: int) -> float:
    for index in range(tables.scratch.header.count - 1, task.variable_start - 1, -1):
        if tables.scratch[index].key == key:
            return tables.scratch[index].value
    return MISSING


@kernel_function
def get_variable_or_default(tables: Tables, task: Task, key: int, default: float) -> float:
    value = get_variable(tables, task, key)
    return value if value == value else default


@kernel_function
def is_newest_variable(tables: Tables, index: int) -> bool:
    """Return True if no newer variable shadows the one at `index` in `scratch`."""
    key = tables.scratch[index].key
    if key != VariableKey.ITEM:
        for newer_index in range(index + 1, tables.scratch.header.count):
            if tables.scratch[newer_index].key == key:
                return False
    return True


@kernel_function
def is_inherited_key(tables: Tables, key: int) -> bool:
    """Return True if `key` is copied to a follow-up that captures its source and target again."""
    return key < 0 or tables.terms[key].is_inherited


@kernel_function
def find_stored_variable(tables: Tables, variable_start: int, variable_count: int, key: int) -> int:
    """Return the row of `variables` in the given range that has `key`, or NONE."""
    for index in range(variable_start, variable_start + variable_count):
        if tables.variables[index].key == key:
            return index
    return NONE


@kernel_function
def load_variables(tables: Tables, variable_start: int, variable_count: int) -> None:
    for index in range(variable_start, variable_start + variable_count):
        push_variable(tables, tables.variables[index].key, tables.variables[index].value)

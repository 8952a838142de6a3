"""Write an effect's current numbers to `descriptions`, in the order of `bake/number_names.py`."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.capacity import allocate_row, try_reserve_rows
from prowess.kernel.core.math import convert_to_count, is_empty, is_missing
from prowess.kernel.core.tasks import load_instance_context, pop_task, push_task
from prowess.kernel.core.variables import get_variable, push_variable
from prowess.kernel.effects.application_checks import capture_source_and_target
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import cold_function, kernel_function
from prowess.kernel.layout.catalog import Effect, Magnitude
from prowess.kernel.layout.enums import NONE, Opcode
from prowess.kernel.layout.state import MISSING, ActivationState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskType

FIXED_NUMBER_COUNT = 8


@kernel_function
def add_description_row(tables: Tables, key: int, value: float) -> None:
    row = tables.descriptions[allocate_row(tables, tables.descriptions.header)]
    row.key = key
    row.value = value


@kernel_function
def begin_description(tables: Tables) -> bool:
    """Push the caller's values and fix `random()`. Return the `has_fixed_random` to restore."""
    for row_index in range(tables.staged_variables.header.count):
        staged = tables.staged_variables[row_index]
        push_variable(tables, staged.key, staged.value)
    had_fixed_random = tables.partition.has_fixed_random
    tables.partition.has_fixed_random = True
    if not had_fixed_random:
        tables.partition.fixed_random = 0.5
    return bool(had_fixed_random)


@cold_function
def is_required_key(tables: Tables, effect: Effect, key: int) -> bool:
    """Return True if `key` is a `let` of `effect`, or a caller value that has no default."""
    for index in range(effect.required_keys.start, effect.required_keys.stop):
        if tables.ids[index] == key:
            return True
    for index in range(effect.lets.start, effect.lets.stop):
        if tables.bindings[index].term == key:
            return True
    return False


@cold_function
def describe_magnitude(tables: Tables, task: Task, effect: Effect, magnitude: Magnitude) -> float:
    """Append and return the value of `magnitude`, or MISSING if it lacks a caller value."""
    value = evaluate_magnitude(tables, task, magnitude)
    for index in range(magnitude.code.start, magnitude.code.stop):
        instruction = tables.code[index]
        if (
            instruction.op == Opcode.LOAD_VARIABLE
            and is_missing(get_variable(tables, task, instruction.operand))
            and is_required_key(tables, effect, instruction.operand)
        ):
            value = MISSING
    add_description_row(tables, 0, value)
    return value


@cold_function
def load_newest_instance(tables: Tables, task: Task) -> None:
    """Load the context of the actor's newest instance of the task's effect, if it has one."""
    index = tables.actor_headers[task.actor_slot].effects.count
    while index > 0:
        index -= 1
        instance = get_instance(tables, task.actor_slot, index)
        if (
            instance.effect == task.asset_index
            and instance.activation_state != ActivationState.REMOVED
        ):
            load_instance_context(tables, task, index)
            return


@cold_function
def describe_effect(
    tables: Tables, actor_slot: int, effect_index: int, stacks: int, level: int
) -> float:
    """Append the effect's numbers to `descriptions`. Return 1, or 0 to retry with more capacity.

    `stacks` is negated to ignore the actor's instance, and 0 for the stack count of that instance.
    """
    effect = tables.effects[effect_index]
    lets, modifiers, ability_modifiers = effect.lets, effect.modifiers, effect.ability_modifiers
    row_count = FIXED_NUMBER_COUNT + lets.stop - lets.start + modifiers.stop - modifiers.start
    row_count += ability_modifiers.stop - ability_modifiers.start
    if not try_reserve_rows(tables, tables.descriptions.header, row_count):
        return 0.0
    task = push_task(tables, TaskType.APPLY, actor_slot, effect_index)
    capture_source_and_target(tables, task, effect)
    if stacks >= 0:
        load_newest_instance(tables, task)
    if stacks != 0:
        task.stacks = abs(stacks)
    if level != NONE:
        task.level = level + (level < NONE)  # negative levels are encoded one lower
    had_fixed_random = begin_description(tables)
    add_description_row(tables, 0, float(task.level))
    add_description_row(tables, 0, float(task.stacks))
    describe_magnitude(tables, task, effect, effect.duration)
    describe_magnitude(tables, task, effect, effect.period)
    describe_magnitude(tables, task, effect, effect.chance)
    describe_magnitude(tables, task, effect, effect.absorb_amount)
    describe_magnitude(tables, task, effect, effect.push)
    limit = describe_magnitude(tables, task, effect, effect.stack_limit_formula)
    limit_row = tables.descriptions[tables.descriptions.header.count - 1]
    if is_empty(effect.stack_limit_formula.code):
        limit_row.value = float(effect.stack_limit)
    elif not is_missing(limit):
        limit_row.value = float(max(convert_to_count(limit), 1))
    for index in range(lets.start, lets.stop):
        binding = tables.bindings[index]
        push_variable(
            tables, binding.term, describe_magnitude(tables, task, effect, binding.amount)
        )
    for index in range(modifiers.start, modifiers.stop):
        describe_magnitude(tables, task, effect, tables.modifiers[index].amount)
    for index in range(ability_modifiers.start, ability_modifiers.stop):
        describe_magnitude(tables, task, effect, tables.ability_modifiers[index].modifier.amount)
    tables.partition.has_fixed_random = had_fixed_random
    pop_task(tables, task)
    return 1.0

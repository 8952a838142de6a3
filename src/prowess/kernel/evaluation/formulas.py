"""The formula interpreter: reading terms from actors, and running formula steps."""

from prowess.kernel.core.actor_rows import get_attribute_value, get_instance, is_readable
from prowess.kernel.core.grants import get_granted_level
from prowess.kernel.core.math import is_empty, replace_non_finite
from prowess.kernel.core.random import next_random
from prowess.kernel.core.results import report_problem_once
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.core.tasks import pop_task, push_task
from prowess.kernel.core.variables import get_variable_or_default, load_variables, push_variable
from prowess.kernel.evaluation.ability_modifiers import limit_ability_number, run_modify_instruction
from prowess.kernel.evaluation.clocks import get_actor_time, get_time_left
from prowess.kernel.evaluation.cooldown_lookup import count_recharging, find_cooldown_end_time
from prowess.kernel.evaluation.current_values import get_current_value
from prowess.kernel.evaluation.effect_lookup import aggregate_effects, find_stack
from prowess.kernel.evaluation.effect_terms import aggregate_own_instances, read_context_term
from prowess.kernel.evaluation.operators import apply_binary_operator, apply_function
from prowess.kernel.evaluation.snapshot_lookup import find_target_snapshot, read_target_snapshot
from prowess.kernel.intrinsics import (
    cold_function,
    expect_false,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    sqrt,
)
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.catalog import Ability, Instruction, Magnitude, Term
from prowess.kernel.layout.enums import (
    FLICKS_PER_SECOND,
    NEVER,
    NONE,
    BuiltinTerm,
    Opcode,
    TermType,
    VariableKey,
)
from prowess.kernel.layout.fast_paths import FormulaStep, Operand, OperandKind
from prowess.kernel.layout.limits import MIN_INTERVAL_SECONDS
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.segment_trees import EffectQuery
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType
from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.kernel.layout.types import Range

INFINITY = float("inf")


@kernel_function
def get_stack_count(tables: Tables, actor_slot: int, effect_index: int) -> int:
    return aggregate_effects(tables, actor_slot, EffectQuery.EFFECT, effect_index).stacks


@kernel_function
def get_seconds_until(tables: Tables, time_flicks: int) -> float:
    return (
        INFINITY
        if time_flicks >= NEVER
        else max(time_flicks - tables.clock.now, 0) / FLICKS_PER_SECOND
    )


@kernel_function
def get_remaining_seconds(tables: Tables, actor_slot: int, effect_index: int) -> float:
    return get_seconds_until(
        tables, aggregate_effects(tables, actor_slot, EffectQuery.EFFECT, effect_index).end_time
    )


@kernel_function
def compute_distance_to_point(tables: Tables, actor_slot: int, x: float, z: float) -> float:
    offset_x = tables.bodies[actor_slot].x - x
    offset_z = tables.bodies[actor_slot].z - z
    return sqrt(offset_x * offset_x + offset_z * offset_z)


@kernel_function
def read_term(tables: Tables, task: Task, actor_slot: int, term: Term) -> float:
    term_type = term.term_type
    if term_type == TermType.CURRENT:
        return get_current_value(tables, actor_slot, term.asset_index)
    if term_type == TermType.BASE:
        return get_attribute_value(tables, actor_slot, term.asset_index).base
    if term_type == TermType.QUERY:
        return 1.0 if matches_tag_query(tables, actor_slot, term.asset_index) else 0.0
    if term_type == TermType.STACKS:
        return float(get_stack_count(tables, actor_slot, term.asset_index))
    if term_type == TermType.REMAINING:
        return get_remaining_seconds(tables, actor_slot, term.asset_index)
    if term_type == TermType.OWN_STACKS or term_type == TermType.RELATIVE_STACKS:
        return float(aggregate_own_instances(tables, task, actor_slot, term).stacks)
    if term_type == TermType.OWN_REMAINING or term_type == TermType.RELATIVE_REMAINING:
        return get_seconds_until(
            tables, aggregate_own_instances(tables, task, actor_slot, term).end_time
        )
    if TermType.ABSORB <= term_type <= TermType.TOP_OWNER:
        return read_context_term(tables, task, actor_slot, term)
    body = tables.bodies[actor_slot]
    if term_type == TermType.DISTANCE:
        x = get_variable_or_default(tables, task, BuiltinTerm.ORIGIN_X, body.x)
        return replace_non_finite(
            compute_distance_to_point(
                tables,
                actor_slot,
                x,
                get_variable_or_default(tables, task, BuiltinTerm.ORIGIN_Z, body.z),
            )
        )
    if term_type == TermType.TEAM:
        return float(body.team)
    coordinate = replace_non_finite(body.x if term_type == TermType.X else body.z)
    if task.flags & TaskFlag.HAS_ORIGIN:
        return get_variable_or_default(
            tables, task, BuiltinTerm.ORIGIN_X + term_type - TermType.X, coordinate
        )
    return coordinate


@cold_function
def evaluate_max_charges(tables: Tables, actor_slot: int, ability: Ability, level: int) -> int:
    """Return the charges of the ability's cooldown at `level`. NONE is the granted level."""
    cooldown = tables.effects[ability.cooldown]
    if not ability.has_variable_charges:
        return cooldown.charges
    task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, NONE)
    task.level = level
    if level == NONE:
        task.level = max(get_granted_level(tables, actor_slot, cooldown.charges_ability), 1)
    index = find_stack(tables, actor_slot, ability.cooldown, 0)
    if index != NONE:
        instance = get_instance(tables, actor_slot, index)
        load_variables(tables, instance.variable_start, instance.variable_count)
    first_step = tables.first_steps[ability.charges.code.start]
    charges = run_formula(tables, task, max(first_step, ~first_step))
    pop_task(tables, task)
    return int(limit_ability_number(AbilityProperty.CHARGES, charges))


@cold_function
def get_cooldown_end_time(tables: Tables, actor_slot: int, ability: Ability, level: int) -> int:
    """Return when the cooldown allows `ability` at `level`, or NONE if it does now."""
    if ability.cooldown == NONE:
        return NONE
    max_charges = evaluate_max_charges(tables, actor_slot, ability, level)
    return find_cooldown_end_time(tables, actor_slot, ability, max_charges)


@cold_function
def get_cooldown_seconds(tables: Tables, actor_slot: int, ability: Ability) -> float:
    end_time = get_cooldown_end_time(tables, actor_slot, ability, NONE)
    return 0.0 if end_time == NONE else get_seconds_until(tables, end_time)


@cold_function
def get_remaining_charges(tables: Tables, actor_slot: int, ability: Ability) -> int:
    if ability.cooldown == NONE:
        return 1
    max_charges = evaluate_max_charges(tables, actor_slot, ability, NONE)
    return max(max_charges - count_recharging(tables, actor_slot, ability), 0)


@inline_function
def capture_term(tables: Tables, task: Task, actor_slot: int, term: Term) -> float:
    """Like `read_term`, for any term. It may run a formula, so `run_formula` cannot call it."""
    if expect_true(term.term_type == TermType.CURRENT):
        return get_current_value(tables, actor_slot, term.asset_index)
    return capture_other_term(tables, task, actor_slot, term)


@outlined_function
def capture_other_term(tables: Tables, task: Task, actor_slot: int, term: Term) -> float:
    if not TermType.COOLDOWN <= term.term_type <= TermType.CHARGES:
        return read_term(tables, task, actor_slot, term)
    ability = tables.abilities[term.asset_index]
    if term.term_type == TermType.COOLDOWN:
        return get_cooldown_seconds(tables, actor_slot, ability)
    return float(get_remaining_charges(tables, actor_slot, ability))


@inline_function
def capture_terms(tables: Tables, task: Task, actor_slot: int, terms: Range) -> None:
    for index in range(terms.start, terms.stop):
        key = tables.ids[index]
        push_variable(tables, key, capture_term(tables, task, actor_slot, tables.terms[key]))


@kernel_function
def compute_distance_to_target(tables: Tables, task: Task) -> float:
    if is_readable(tables, task.target_handle):
        body = tables.bodies[task.target_handle & SLOT_MASK]
        return compute_distance_to_point(tables, task.actor_slot, body.x, body.z)
    body = tables.bodies[task.actor_slot]
    x = get_variable_or_default(tables, task, VariableKey.POINT_X, body.x)
    return compute_distance_to_point(
        tables,
        task.actor_slot,
        x,
        get_variable_or_default(tables, task, VariableKey.POINT_Z, body.z),
    )


@cold_function
def interpolate_curve(tables: Tables, low: int, high: int, level: int) -> float:
    """Return the value at `level`, which lies between the points `low` and `high`."""
    while high - low > 1:
        middle = (low + high) >> 1
        if tables.curve_points[middle].level <= level:
            low = middle
        else:
            high = middle
    start = tables.curve_points[low]
    end = tables.curve_points[high]
    fraction = (level - start.level) / (end.level - start.level)
    return start.value + (end.value - start.value) * fraction


@inline_function
def evaluate_curve(tables: Tables, instruction: Instruction, level: int) -> float:
    low = instruction.operand
    high = low + instruction.count - 1
    if level <= tables.curve_points[low].level:
        return tables.curve_points[low].value
    if level >= tables.curve_points[high].level:
        return tables.curve_points[high].value
    return interpolate_curve(tables, low, high, level)


@kernel_function
def load_cold_operand(tables: Tables, task: Task, instruction: Instruction) -> float:
    """Load a value that has no `OperandKind`."""
    opcode = instruction.op
    if opcode == Opcode.READ or opcode == Opcode.READ_TARGET:
        if instruction.count > 0:
            snapshot_index = find_target_snapshot(tables, task, instruction.count - 1)
            if snapshot_index != NONE:
                return read_target_snapshot(
                    tables, task, snapshot_index, tables.terms[instruction.operand]
                )
        is_self = opcode == Opcode.READ or not is_readable(tables, task.target_handle)
        actor_slot = task.actor_slot if is_self else task.target_handle & SLOT_MASK
        return read_term(tables, task, actor_slot, tables.terms[instruction.operand])
    if opcode == Opcode.ELAPSED:
        return (tables.clock.now - task.start_time) / FLICKS_PER_SECOND
    if opcode == Opcode.DISTANCE:
        return compute_distance_to_target(tables, task)
    if opcode == Opcode.TIME:
        return get_actor_time(tables, task.actor_slot) / FLICKS_PER_SECOND
    return get_time_left(tables, task.actor_slot)


@cold_function
def run_cold_step(
    tables: Tables, task: Task, step: FormulaStep, left: float, right: float
) -> float:
    instruction = tables.code[step.instruction]
    if step.op == Opcode.RANDOM:
        return next_random(tables, task.actor_slot)
    if step.op < Opcode.RANDOM:
        return load_cold_operand(tables, task, instruction)
    if step.op >= Opcode.MODIFY:
        return run_modify_instruction(tables, task, instruction, replace_non_finite(left))
    return apply_function(tables, step.op, left, right)


@inline_function
def load_operand(tables: Tables, task: Task, operand: Operand) -> float:
    if operand.kind <= OperandKind.REGISTER:
        return load_own_operand(tables, task.actor_slot, operand)
    if operand.kind == OperandKind.VARIABLE:
        value = get_variable_or_default(tables, task, operand.index, operand.default)
    else:
        value = float(task.stacks if operand.kind == OperandKind.STACKS else task.level)
    return operand.coefficient * value


@inline_function
def run_formula_step(tables: Tables, task: Task, step: FormulaStep) -> float:
    opcode = step.op
    if opcode == Opcode.CURVE:
        return evaluate_curve(tables, tables.code[step.instruction], task.level)
    left = load_operand(tables, task, step.left)
    if opcode == Opcode.NUMBER:
        return left
    right = load_operand(tables, task, step.right)
    if Opcode.ADD <= opcode <= Opcode.OR:
        return apply_binary_operator(opcode, left, right)
    if opcode == Opcode.SELECT:
        return left if tables.operands[step.register] != 0.0 else right
    return run_cold_step(tables, task, step, left, right)


@outlined_function
def run_remaining_steps(tables: Tables, task: Task, step_index: int, value: float) -> float:
    """Continue a formula whose step `step_index` computed `value`."""
    while not tables.formula_steps[step_index].is_last:
        tables.operands[tables.formula_steps[step_index].register] = value
        step_index += 1
        value = run_formula_step(tables, task, tables.formula_steps[step_index])
    return replace_non_finite(value)


@outlined_function
def run_formula(tables: Tables, task: Task, step_index: int) -> float:
    """Run `formula_steps` from `step_index` to the formula's last step."""
    # Most formulas have one step, so the first avoids the set-up of the loop.
    step = tables.formula_steps[step_index]
    value = run_formula_step(tables, task, step)
    if step.is_last:
        return replace_non_finite(value)
    return run_remaining_steps(tables, task, step_index, value)


@cold_function
def run_formula_with_captures(tables: Tables, task: Task, code_index: int) -> float:
    """Push the variables of the CAPTURE instructions from `code_index`, and run their formula."""
    scratch_start = tables.scratch.header.count
    first_step = ~tables.first_steps[code_index]
    while tables.code[code_index].op == Opcode.CAPTURE:
        key = tables.code[code_index].operand
        push_variable(tables, key, capture_term(tables, task, task.actor_slot, tables.terms[key]))
        code_index += 1
    value = run_formula(tables, task, first_step)
    tables.scratch.header.count = scratch_start
    return value


@inline_function
def evaluate_magnitude(tables: Tables, task: Task, magnitude: Magnitude) -> float:
    """Return the value of `magnitude` in the context of `task`, which must be the top task."""
    if magnitude.code.start == magnitude.code.stop:
        return magnitude.constant
    first_step = tables.first_steps[magnitude.code.start]
    if first_step < 0:
        return run_formula_with_captures(tables, task, magnitude.code.start)
    return run_formula(tables, task, first_step)


@outlined_function
def evaluate_without_task(tables: Tables, actor_slot: int, magnitude: Magnitude) -> float:
    """Evaluate the formula of a state or derived attribute, which reads only its own actor."""
    scratch_task = tables.partition.scratch_task
    scratch_task.actor_slot = actor_slot
    scratch_task.level = 1
    return evaluate_magnitude(tables, scratch_task, magnitude)


@inline_function
def load_own_operand(tables: Tables, actor_slot: int, operand: Operand) -> float:
    """Load a NUMBER, ATTRIBUTE or REGISTER operand."""
    if operand.kind == OperandKind.ATTRIBUTE:
        return operand.coefficient * get_current_value(tables, actor_slot, operand.index)
    if operand.kind == OperandKind.NUMBER:
        return operand.coefficient
    return operand.coefficient * tables.operands[operand.index]


@inline_function
def evaluate_without_task_inline(tables: Tables, actor_slot: int, magnitude: Magnitude) -> float:
    """Like `evaluate_without_task`, with no call for arithmetic on attributes."""
    step_index = (
        NONE
        if magnitude.code.start == magnitude.code.stop
        else tables.first_steps[magnitude.code.start]
    )
    if expect_false(step_index < 0 or not tables.formula_steps[step_index].needs_no_task):
        return evaluate_without_task(tables, actor_slot, magnitude)
    while True:
        step = tables.formula_steps[step_index]
        value = load_own_operand(tables, actor_slot, step.left)
        if step.op != Opcode.NUMBER:
            right = load_own_operand(tables, actor_slot, step.right)
            value = apply_binary_operator(step.op, value, right)
        if expect_true(step.is_last):
            return replace_non_finite(value)
        tables.operands[step.register] = value
        step_index += 1


@inline_function
def evaluate_interval(tables: Tables, task: Task, magnitude: Magnitude) -> int:
    """Return a repeat interval in flicks.

    The minimum is one flick for a constant, and MIN_INTERVAL_SECONDS, reported, for a formula.
    """
    if is_empty(magnitude.code):
        return max(convert_to_flicks(magnitude.constant), 1)
    return evaluate_interval_formula(tables, task, magnitude)


@kernel_function
def evaluate_interval_formula(tables: Tables, task: Task, magnitude: Magnitude) -> int:
    seconds = evaluate_magnitude(tables, task, magnitude)
    if seconds < MIN_INTERVAL_SECONDS:
        is_period = (
            0 <= task.asset_index < tables.effects.header.count
            and tables.effects[task.asset_index].period.code.start == magnitude.code.start
            and tables.effects[task.asset_index].period.code.stop == magnitude.code.stop
        )
        report_problem_once(
            tables,
            task.actor_slot,
            ProblemKind.INTERVAL_TOO_SHORT,
            task.asset_index if is_period else NONE,
            task.ability_index,
        )
    return convert_to_flicks(max(seconds, MIN_INTERVAL_SECONDS))


@inline_function
def is_instruction_cacheable(tables: Tables, instruction: Instruction) -> bool:
    if instruction.op == Opcode.READ or (
        instruction.op == Opcode.LOAD_VARIABLE and instruction.operand >= 0
    ):
        return tables.terms[instruction.operand].term_type < TermType.REMAINING
    return not (
        instruction.op == Opcode.READ_TARGET or Opcode.ELAPSED <= instruction.op <= Opcode.RANDOM
    )


@kernel_function
def is_cacheable(tables: Tables, magnitude: Magnitude) -> bool:
    """Return True if `magnitude` is not random, and changes only when its own actor changes."""
    for index in range(magnitude.code.start, magnitude.code.stop):
        if not is_instruction_cacheable(tables, tables.code[index]):
            return False
    return True


@kernel_function
def are_bindings_cacheable(tables: Tables, bindings: Range) -> bool:
    index = bindings.start
    while index < bindings.stop and is_cacheable(tables, tables.bindings[index].amount):
        index += 1
    return index == bindings.stop


@inline_function
def evaluate_for_actor(
    tables: Tables, actor_slot: int, target_handle: int, magnitude: Magnitude
) -> float:
    """Evaluate `magnitude` in a temporary task whose target is `target_handle`."""
    if magnitude.code.start == magnitude.code.stop:
        return magnitude.constant
    task = push_task(tables, TaskType.CASTERS, actor_slot, NONE)
    task.target_handle = target_handle
    value = evaluate_magnitude(tables, task, magnitude)
    pop_task(tables, task)
    return value

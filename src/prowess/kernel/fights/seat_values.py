"""Cache the values of `seat_formulas` for an observation pass, or until their actor changes."""

from prowess.kernel.core.math import is_empty
from prowess.kernel.evaluation.formulas import (
    evaluate_for_actor,
    is_cacheable,
    is_instruction_cacheable,
)
from prowess.kernel.intrinsics import (
    get_row_index,
    inline_function,
    kernel_function,
    outlined_function,
)
from prowess.kernel.layout.agents import STATIC_BLOCK_BIT, SeatState
from prowess.kernel.layout.catalog import Magnitude
from prowess.kernel.layout.enums import Opcode, TermType
from prowess.kernel.layout.state import SLOT_MASK, DirtyFlag
from prowess.kernel.layout.tables import Tables


@kernel_function
def reads_only_effect_timers(tables: Tables, formula: Magnitude) -> bool:
    """Return True if `formula` is cacheable but for `remaining` and `cooldown` terms."""
    for index in range(formula.code.start, formula.code.stop):
        instruction = tables.code[index]
        if not is_instruction_cacheable(tables, instruction):
            if instruction.op != Opcode.READ and instruction.op != Opcode.LOAD_VARIABLE:
                return False
            term_type = tables.terms[instruction.operand].term_type
            if term_type != TermType.REMAINING and term_type != TermType.COOLDOWN:
                return False
    return True


@kernel_function
def prepare_seat_values(tables: Tables) -> None:
    """Discard all values if the agents' tables are new, or the world was restored."""
    config = tables.agent_config
    if config.generation == tables.frame_state.generation + 1:
        return
    config.generation = tables.frame_state.generation + 1
    config.persistent_value_mask = STATIC_BLOCK_BIT
    config.timer_value_mask = 0
    for index in range(tables.seat_formulas.header.count):
        if is_cacheable(tables, tables.seat_formulas[index].formula):
            config.persistent_value_mask |= 1 << index
        elif reads_only_effect_timers(tables, tables.seat_formulas[index].formula):
            config.timer_value_mask |= 1 << index
    for index in range(tables.seat_states.header.count):
        tables.seat_states[index].cached_value_mask = 0


@inline_function
def expire_seat_values(tables: Tables, seat: SeatState) -> None:
    """Start an observation pass: keep only the persistent values of an unchanged fighter."""
    config = tables.agent_config
    if config.is_attached:
        seat.cached_value_mask = 0
        return
    actor_slot = seat.handle & SLOT_MASK
    fighter = tables.fighters[actor_slot]
    is_unchanged = fighter.is_observed & (
        tables.actor_headers[actor_slot].flags & DirtyFlag.CHANGED == 0
    )
    has_effects = tables.actor_headers[actor_slot].effects.count > 0
    timer_mask = 0 if has_effects | seat.had_effects else config.timer_value_mask
    seat.cached_value_mask &= (config.persistent_value_mask | timer_mask) * is_unchanged
    seat.had_effects = has_effects
    fighter.is_observed = True


@outlined_function
def compute_seat_value(tables: Tables, seat: SeatState, formula_index: int) -> float:
    formula = tables.seat_formulas[formula_index].formula
    seat.cached_value_mask |= 1 << formula_index
    return evaluate_for_actor(tables, seat.handle & SLOT_MASK, 0, formula)


@inline_function
def get_seat_value(tables: Tables, seat: SeatState, formula_index: int) -> float:
    """Return the value of a row of `seat_formulas` for the seat's actor, which must be alive."""
    formula = tables.seat_formulas[formula_index].formula
    if is_empty(formula.code):
        return formula.constant
    seat_row = get_row_index(tables.seat_states, seat)
    value_index = seat_row * tables.seat_formulas.header.count + formula_index
    if seat.cached_value_mask >> formula_index & 1 == 0:
        tables.seat_values[value_index] = compute_seat_value(tables, seat, formula_index)
    return tables.seat_values[value_index]

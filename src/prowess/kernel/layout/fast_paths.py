"""Rows that are derived from a catalog, so that the kernel decodes less at run time.

They are computed when a catalog's first world is created, and no file stores them.
"""

from enum import IntEnum

from prowess.kernel.layout.types import Range, Row, f64, flag, i8, i32, i64, readonly_row, u16


@readonly_row
class FastPathInfo(Row):
    """Precomputed facts about an effect, which let common effects skip steps.

    A context-free magnitude reads only the level and the effect's actor, and draws no random
    number, so any task with that level and actor can evaluate it.
    """

    duration: i64  # valid if `can_apply_immediately`; 0 for a context-free formula
    period: i64  # 0 unless it is periodic with a constant period
    # With `has_simple_activation`: the bits of its granted tags, in the word `tag_word`.
    tag_mask: i64
    # With `writes_directly`: the bits of the states that can block its writes, in `lock_word`.
    lock_mask: i64
    modifiers: Range  # as in `Effect`
    tag_word: i32
    lock_word: i32
    written_mask: u16  # as the next, for the attributes whose base values it writes
    active_modifier_mask: u16  # its bits for `ActorHeader.active_modifier_mask`
    write_dirty_flags: u16  # the union of those attributes' `on_value_change`
    writes_directly: flag  # `only_adds`, with no cues, push or `on_max_change`
    only_adds: flag  # its executions trigger nothing, and its modifiers can be applied one by one
    only_adds_constants: flag  # `only_adds`, and each amount is a constant
    only_adds_context_free: flag  # `only_adds`, and each amount is context-free
    can_apply_immediately: flag  # only immunity can reject it; no follow-ups or stored terms
    expires_directly: flag  # its expiry runs no actions, is not a refresh and unblocks no caster
    has_no_requirements: flag  # no tag requirement, required value or chance can reject it
    has_simple_activation: flag  # no ability modifiers, grants, or watched or repeated tags


@readonly_row
class AbilityInfo(Row):
    needs_instance: flag  # it outlasts its activation, or something can observe its instance


@readonly_row
class TagTest(Row):
    """Test one word of an actor's tag bits, then go to another test or to a query result.

    The table has a row for each `QueryStep`, then one for each tag, then those for further words.
    """

    mask: i64
    word: i32
    if_any_set: i32
    if_none_set: i32


class OperandKind(IntEnum):
    NUMBER = 0
    ATTRIBUTE = 1  # index: an attribute of the task's actor
    REGISTER = 2  # index: a row of `operands`
    VARIABLE = 3  # index: a term or caller key
    STACKS = 4
    LEVEL = 5


@readonly_row
class Operand(Row):
    """The product of `coefficient` and the value that `kind` selects, which is 1 for NUMBER."""

    coefficient: f64
    default: f64  # of a variable
    index: i32
    kind: i8  # OperandKind


@readonly_row
class FormulaStep(Row):
    """One three-address operation of a formula. `bake/formula_steps.py` translates bytecode.

    Opcode.NUMBER copies `left`. SELECT reads its condition from `register`.
    """

    left: Operand
    right: Operand
    op: i32  # Opcode
    register: i32  # the row of `operands` that receives the result
    instruction: i32  # its row in `code`
    is_last: flag
    needs_no_task: flag  # from here on, only NUMBER to REGISTER operands and binary operators

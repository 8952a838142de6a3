"""Verifies that formulas stay within their operand stack."""

from dataclasses import dataclass

import numpy as np

from prowess.bake.catalog import Catalog
from prowess.bake.validation.rules import Array, Rows
from prowess.kernel.layout.enums import MAX_FORMULA_STACK, Opcode

_OPCODE_NAMES_BY_STACK_EFFECT = {
    (0, 1): "NUMBER LOAD_VARIABLE READ READ_TARGET CURVE LEVEL STACKS ELAPSED DISTANCE RANDOM "
    "TIME TIME_LEFT",
    (0, 0): "CAPTURE",
    (1, 1): "NEGATE NOT ABS FLOOR CEIL SQRT EXP LOG ROUND MODIFY MODIFY_COST",
    (2, 1): "ADD SUBTRACT MULTIPLY DIVIDE MIN MAX AND OR DROP POWER MODULO "
    "LESS LESS_EQUAL GREATER GREATER_EQUAL EQUAL NOT_EQUAL",
    (3, 1): "SELECT",
    (3, 2): "CHAIN",
}
STACK_EFFECTS = {
    Opcode[name]: effect
    for effect, names in _OPCODE_NAMES_BY_STACK_EFFECT.items()
    for name in names.split()
}
"""The number of operands that each opcode pops, and then pushes."""


@dataclass(frozen=True)
class Formula:
    """The rule of a magnitude's `code` range."""

    def find_valid(self, values: Array, rows: Array, catalog: Catalog) -> Array:
        is_valid = Rows("code").find_valid(values, rows, catalog)
        opcodes = catalog.tables["code"]["op"]
        for index in np.flatnonzero(is_valid & (values["start"] < values["stop"])).tolist():
            is_valid[index] = _is_balanced(opcodes[slice(*values[index].item())].tolist())
        return is_valid


def _is_balanced(opcodes: list[Opcode]) -> bool:
    depth = 0
    for opcode in opcodes:
        pop_count, push_count = STACK_EFFECTS.get(opcode, (MAX_FORMULA_STACK, 0))
        if opcode == Opcode.CAPTURE and depth > 0:
            return False
        if depth < pop_count or (depth := depth - pop_count + push_count) >= MAX_FORMULA_STACK:
            return False
    return depth == 1

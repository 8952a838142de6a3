"""Translates formulas from postfix bytecode to the three-address steps that the kernel runs.

Loads, negations and constant factors fold into operands, so most formulas take one step. Each
fold is exact, and random draws keep their order.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.bake.validation.bytecode import STACK_EFFECTS
from prowess.kernel.layout.enums import Opcode, TermType
from prowess.kernel.layout.fast_paths import FormulaStep, OperandKind

type Instruction = tuple[int, int, int, float]


class _Operand(NamedTuple):
    coefficient: float
    default: float = 0.0
    source_index: int = 0
    kind: int = OperandKind.NUMBER


_ZERO = _Operand(0.0)
_TASK_FIELD_KINDS: dict[int, int] = {
    Opcode.STACKS: OperandKind.STACKS,
    Opcode.LEVEL: OperandKind.LEVEL,
}


def _create_register_operand(register: int) -> _Operand:
    return _Operand(1.0, 0.0, register, OperandKind.REGISTER)


def _fold_product(left: _Operand, right: _Operand) -> _Operand | None:
    """Return one operand that equals `left * right` exactly, or None."""
    for factor, other in ((left, right), (right, left)):
        if factor.kind == OperandKind.NUMBER and abs(other.coefficient) == 1.0:
            return other._replace(coefficient=factor.coefficient * other.coefficient)
    return None


class _Translator:
    """Runs bytecode on a stack of operands. The result at stack depth `n` uses register `n`."""

    def __init__(self, terms: NDArray[Any]) -> None:
        is_current = terms["term_type"] == TermType.CURRENT
        self._attributes_by_term = dict(
            zip(
                np.flatnonzero(is_current).tolist(),
                terms["asset_index"][is_current].tolist(),
                strict=True,
            )
        )
        self._stack: list[_Operand] = []
        self.steps: list[tuple[Any, ...]] = []

    def _emit_step(self, opcode: int, left: _Operand, right: _Operand, code_index: int = 0) -> None:
        """Append a step, and push its result."""
        self.steps.append((left, right, opcode, len(self._stack), code_index))
        self._stack.append(_create_register_operand(len(self._stack)))

    def _push_operand(self, operand: _Operand) -> None:
        """Push `operand`. One in a deeper register is copied, since later steps overwrite that."""
        if operand.kind == OperandKind.REGISTER and operand.source_index != len(self._stack):
            self._emit_step(Opcode.NUMBER, operand, _ZERO)
        else:
            self._stack.append(operand)

    def _translate_load(self, instruction: Instruction, code_index: int) -> None:
        opcode, operand, _, number = instruction
        if opcode == Opcode.NUMBER:
            self._stack.append(_Operand(number))
        elif opcode == Opcode.LOAD_VARIABLE:
            self._stack.append(_Operand(1.0, number, operand, OperandKind.VARIABLE))
        elif opcode == Opcode.READ and operand in self._attributes_by_term:
            attribute_index = self._attributes_by_term[operand]
            self._stack.append(_Operand(1.0, 0.0, attribute_index, OperandKind.ATTRIBUTE))
        elif opcode in _TASK_FIELD_KINDS:
            self._stack.append(_Operand(1.0, kind=_TASK_FIELD_KINDS[opcode]))
        else:
            self._emit_step(opcode, _ZERO, _ZERO, code_index)

    def _translate_instruction(self, instruction: Instruction, code_index: int) -> None:
        opcode, stack = instruction[0], self._stack
        pop_count = STACK_EFFECTS[opcode][0]  # type: ignore[index]
        if pop_count == 0:
            self._translate_load(instruction, code_index)
            return
        right = stack.pop() if pop_count > 1 else _ZERO
        left = stack.pop()
        if opcode == Opcode.NEGATE:
            stack.append(left._replace(coefficient=-left.coefficient))
        elif opcode == Opcode.DROP:
            stack.append(left)
        elif opcode == Opcode.SELECT:
            if stack[-1] != _create_register_operand(len(stack) - 1):
                self._emit_step(Opcode.NUMBER, stack.pop(), _ZERO)
            stack.pop()
            self._emit_step(opcode, left, right)
        elif opcode == Opcode.CHAIN:
            self._emit_step(instruction[1], left, right)
            comparison = stack.pop()
            self._emit_step(Opcode.AND, stack.pop(), comparison)
            self._push_operand(right)
        elif opcode == Opcode.MULTIPLY and (product := _fold_product(left, right)):
            self._push_operand(product)
        else:
            self._emit_step(opcode, left, right, code_index)

    def translate_formula(self, code: list[Instruction], start: int, stop: int) -> None:
        first_step_index = len(self.steps)
        for code_index in range(start, stop):
            self._translate_instruction(code[code_index], code_index)
        result = self._stack.pop()
        if result != _create_register_operand(0) or self.steps[-1][3] != 0:
            self.steps.append((result, _ZERO, Opcode.NUMBER, 0, 0))
        needs_no_task = True
        for index in reversed(range(first_step_index, len(self.steps))):
            left, right, opcode = self.steps[index][:3]
            needs_no_task &= max(left.kind, right.kind) <= OperandKind.REGISTER and (
                opcode == Opcode.NUMBER or Opcode.ADD <= opcode <= Opcode.OR
            )
            self.steps[index] += (index == len(self.steps) - 1, needs_no_task)


def _find_code_ranges(rows: NDArray[Any]) -> Iterator[tuple[int, int]]:
    """Yield the code range of each magnitude in `rows` that is not a constant."""
    if rows.dtype.names == ("code", "constant"):
        ranges = rows["code"]
        yield from ranges[ranges["start"] < ranges["stop"]].tolist()
    elif len(rows) > 0:
        for name in rows.dtype.names or ():
            if rows.dtype[name].names not in (None, ("start", "stop")):
                yield from _find_code_ranges(rows[name])


def compute_formula_steps(tables: dict[str, NDArray[Any]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the tables `formula_steps` and `first_steps`."""
    code: list[Instruction] = tables["code"].tolist()
    first_steps, translator = [0] * len(code), _Translator(tables["terms"])
    for start, stop in sorted(
        {item for rows in tables.values() for item in _find_code_ranges(rows)}
    ):
        first_step, first_operand_index = len(translator.steps), start
        while code[first_operand_index][0] == Opcode.CAPTURE:
            first_operand_index += 1
        first_steps[start] = first_step if first_operand_index == start else ~first_step
        translator.translate_formula(code, first_operand_index, stop)
    return np.array(translator.steps, np.dtype(FormulaStep)), np.array(first_steps, np.int32)

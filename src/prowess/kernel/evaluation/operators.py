"""The arithmetic, comparison and logical operators of formulas."""

from prowess.kernel.core.exponentials import compute_exp, compute_log, compute_modulo, compute_power
from prowess.kernel.intrinsics import floor, inline_function, kernel_function, sqrt
from prowess.kernel.layout.enums import Opcode
from prowess.kernel.layout.tables import Tables


@kernel_function
def apply_function(tables: Tables, opcode: int, value: float, second_value: float) -> float:
    """Apply a unary operator, or POWER or MODULO, which use `second_value`."""
    if opcode == Opcode.NOT:
        return 1.0 if value == 0.0 else 0.0
    if opcode == Opcode.ABS:
        return abs(value)
    if opcode == Opcode.FLOOR:
        return floor(value) + 0.0
    if opcode == Opcode.CEIL:
        return 0.0 - floor(-value)
    if opcode == Opcode.SQRT:
        return sqrt(value) if value > 0.0 else 0.0
    if opcode == Opcode.POWER:
        return compute_power(tables, value, second_value)
    if opcode == Opcode.MODULO:
        return compute_modulo(value, second_value)
    if opcode == Opcode.EXP:
        return compute_exp(value, 0.0)
    if opcode == Opcode.LOG:
        return compute_log(tables, value)
    # Not floor(value + 0.5), whose sum can round up.
    return floor(value) + (1.0 if value - floor(value) >= 0.5 else 0.0)


@inline_function
def apply_binary_operator(opcode: int, left: float, right: float) -> float:
    """Apply an operator from ADD to OR."""
    if opcode == Opcode.ADD:
        return left + right
    if opcode == Opcode.SUBTRACT:
        return left - right
    if opcode == Opcode.MULTIPLY:
        return left * right
    if opcode == Opcode.DIVIDE:
        return 0.0 if right == 0.0 else left / right
    if opcode == Opcode.MIN:
        return min(left, right)
    if opcode == Opcode.MAX:
        return max(left, right)
    if opcode == Opcode.LESS:
        return 1.0 if left < right else 0.0
    if opcode == Opcode.LESS_EQUAL:
        return 1.0 if left <= right else 0.0
    if opcode == Opcode.GREATER:
        return 1.0 if left > right else 0.0
    if opcode == Opcode.GREATER_EQUAL:
        return 1.0 if left >= right else 0.0
    if opcode == Opcode.EQUAL:
        return 1.0 if left == right else 0.0
    if opcode == Opcode.NOT_EQUAL:
        return 1.0 if left != right else 0.0
    if opcode == Opcode.AND:
        return left if left == 0.0 else right
    return right if left == 0.0 else left

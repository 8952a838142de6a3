"""LLVM lowerings of the built-ins and intrinsics that are the same on every target."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.registry import cpu_target

from prowess.kernel import intrinsics
from prowess.kernel.compiler.numba_types import INT8, INT64, POINTER, emit_size

INT32, DOUBLE = ir.IntType(32), ir.DoubleType()


class Lowering(NamedTuple):
    """How to compile a call of one built-in or intrinsic."""

    return_type: Any  # a Numba type, or None for the common type of the arguments
    emit: Callable[[Any, Any, Any], Any]  # (builder, signature, arguments) -> LLVM value


type LoweringTable = dict[Callable[..., Any], Lowering]


def emit_call(
    builder: Any, symbol: str, return_type: Any, arguments: Any, calling_convention: str = ""
) -> Any:
    """Declare the C function `symbol` if necessary, and call it."""
    function_type = ir.FunctionType(return_type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, symbol)
    function.calling_convention = calling_convention
    return builder.call(function, arguments)


def lower_to_call(numba_type: Any, symbol: str, llvm_type: Any) -> Lowering:
    """Return a lowering that passes its arguments to `symbol`, which returns `llvm_type`."""
    return Lowering(
        numba_type, lambda builder, _, arguments: emit_call(builder, symbol, llvm_type, arguments)
    )


def _emit_copy_row(builder: Any, signature: Any, arguments: Any) -> None:
    byte_size = emit_size(signature.args[0].target)
    memcpy = builder.module.declare_intrinsic("llvm.memcpy", [POINTER, POINTER, INT64])
    builder.call(memcpy, [*arguments, byte_size, cgutils.false_bit])


def _emit_copy_four_items(builder: Any, signature: Any, arguments: Any) -> None:
    item_size = emit_size(signature.args[0].target)
    addresses = [
        builder.gep(table, [builder.mul(index, item_size)])
        for table, index in (arguments[:2], arguments[2:])
    ]
    memcpy = builder.module.declare_intrinsic("llvm.memcpy", [POINTER, POINTER, INT64])
    builder.call(memcpy, [*addresses, builder.mul(item_size, INT64(4)), cgutils.false_bit])


def _emit_clear_row(builder: Any, signature: Any, arguments: Any) -> None:
    byte_size = emit_size(signature.args[0].target)
    memset = builder.module.declare_intrinsic("llvm.memset", [POINTER, INT64])
    builder.call(memset, [*arguments, INT8(0), byte_size, cgutils.false_bit])


def _emit_cast(builder: Any, signature: Any, arguments: Any) -> Any:
    context = cpu_target.target_context
    return context.cast(builder, arguments[0], signature.args[0], signature.return_type)


def _emit_bool(builder: Any, signature: Any, arguments: Any) -> Any:
    (value,) = arguments
    compare = builder.fcmp_unordered if value.type == DOUBLE else builder.icmp_signed
    return compare("!=", value, value.type(0))


def _emit_abs(builder: Any, signature: Any, arguments: Any) -> Any:
    (value,) = arguments
    if value.type == DOUBLE:
        return emit_call(builder, "llvm.fabs.f64", DOUBLE, arguments)
    return builder.select(builder.icmp_signed("<", value, INT64(0)), builder.neg(value), value)


def _emit_min_max(operator: str, builder: Any, signature: Any, arguments: Any) -> Any:
    """Select `second` only if `second <operator> first`. As in Python, a NaN `second` loses."""
    first, second = arguments
    compare = builder.fcmp_ordered if first.type == DOUBLE else builder.icmp_signed
    return builder.select(compare(operator, second, first), second, first)


def _emit_row_index(builder: Any, signature: Any, arguments: Any) -> Any:
    table, row = (builder.ptrtoint(argument, INT64) for argument in arguments)
    return builder.udiv(builder.sub(row, table), emit_size(signature.args[0].target))


def _emit_trailing_zeros(builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.true_bit)


def _emit_folded_product(builder: Any, signature: Any, arguments: Any) -> Any:
    wide_type = ir.IntType(128)
    product = builder.mul(*(builder.zext(argument, wide_type) for argument in arguments))
    return builder.trunc(builder.xor(builder.lshr(product, wide_type(64)), product), INT64)


def _emit_float_bits(builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(arguments[0], INT64)


# Numba's own versions of the built-ins are separately compiled functions, which cost seconds.
PORTABLE_LOWERINGS: LoweringTable = {
    bool: Lowering(types.boolean, _emit_bool),
    int: Lowering(types.int64, _emit_cast),
    float: Lowering(types.float64, _emit_cast),
    abs: Lowering(None, _emit_abs),
    min: Lowering(None, partial(_emit_min_max, "<")),
    max: Lowering(None, partial(_emit_min_max, ">")),
    intrinsics.get_row_index: Lowering(types.int64, _emit_row_index),
    intrinsics.count_trailing_zeros: Lowering(types.int64, _emit_trailing_zeros),
    intrinsics.copy_row: Lowering(types.none, _emit_copy_row),
    intrinsics.copy_four_items: Lowering(types.none, _emit_copy_four_items),
    intrinsics.clear_row: Lowering(types.none, _emit_clear_row),
    intrinsics.wrap_int64: Lowering(types.int64, lambda builder, _, arguments: arguments[0]),
    intrinsics.fold_product: Lowering(types.int64, _emit_folded_product),
    intrinsics.get_float_bits: Lowering(types.int64, _emit_float_bits),
    intrinsics.floor: lower_to_call(types.float64, "llvm.floor.f64", DOUBLE),
    intrinsics.sqrt: lower_to_call(types.float64, "llvm.sqrt.f64", DOUBLE),
}

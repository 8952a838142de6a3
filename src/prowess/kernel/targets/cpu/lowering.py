"""LLVM lowerings of the CPU intrinsics: prefetches, vector scans, atomics, yield and the GIL."""

import ctypes
import sys
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import types

from prowess.kernel import intrinsics
from prowess.kernel.compiler.lowering import (
    DOUBLE,
    INT32,
    PORTABLE_LOWERINGS,
    Lowering,
    emit_call,
    lower_to_call,
)
from prowess.kernel.compiler.numba_types import (
    INT64,
    POINTER,
    HostFloat,
    HostInteger,
    TablePointer,
    emit_item_address,
)
from prowess.kernel.compiler.pipeline import Target
from prowess.kernel.layout.types import HEADER_BYTES, HostByte, HostFloat32
from prowess.kernel.targets.cpu.symbols import PYTHON_API_SYMBOLS, YIELD_SYMBOL


def _emit_prefetch(for_write: bool, builder: Any, signature: Any, arguments: Any) -> None:
    table, index = arguments
    address = emit_item_address(builder, table, signature.args[0].target, index, checked=False)
    all_cache_levels, data_cache = INT32(3), INT32(1)
    operands = [address, INT32(int(for_write)), all_cache_levels, data_cache]
    emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), operands)


def _emit_atomic(operation: str, builder: Any, signature: Any, arguments: Any) -> Any:
    count_address = builder.bitcast(arguments[0], INT64.as_pointer())
    if operation == "load":
        return builder.load_atomic(count_address, "seq_cst", 8)
    return builder.atomic_rmw(operation, count_address, arguments[1], "seq_cst")


def _emit_vector_load(builder: Any, signature: Any, table: Any, start: Any) -> Any:
    """Load 64 integer rows of `table`, from index `start`, as one vector."""
    item_type = signature.args[0].target
    vector_type = ir.VectorType(ir.IntType(8 * ctypes.sizeof(item_type)), 64)
    address = emit_item_address(builder, table, item_type, start, checked=False)
    return builder.load(builder.bitcast(address, vector_type.as_pointer()), align=1)


def _emit_splat(builder: Any, vector_type: Any, value: Any) -> Any:
    element = builder.trunc(value, vector_type.element)
    vector = builder.insert_element(vector_type(None), element, INT32(0))
    return builder.shuffle_vector(vector, vector_type(None), ir.VectorType(INT32, 64)([0] * 64))


def _emit_scan_at_most(builder: Any, signature: Any, arguments: Any) -> Any:
    table, start, max_value = arguments
    rows = _emit_vector_load(builder, signature, table, start)
    matches = builder.icmp_signed("<=", rows, _emit_splat(builder, rows.type, max_value))
    return builder.bitcast(matches, INT64)


def _emit_scan_masked_equal(builder: Any, signature: Any, arguments: Any) -> Any:
    table, start, mask, expected = arguments
    rows = _emit_vector_load(builder, signature, table, start)
    masked = builder.and_(rows, _emit_splat(builder, rows.type, mask))
    matches = builder.icmp_unsigned("==", masked, _emit_splat(builder, rows.type, expected))
    return builder.bitcast(matches, INT64)


def _emit_scan_within_limits(builder: Any, signature: Any, arguments: Any) -> Any:
    table, start, limits_table = arguments
    vector_pointer = ir.VectorType(DOUBLE, 16).as_pointer()
    address = emit_item_address(builder, table, ctypes.c_double, start, checked=False)
    rows = builder.load(builder.bitcast(address, vector_pointer), align=8)
    limits = builder.load(builder.bitcast(limits_table, vector_pointer), align=8)
    matches = builder.fcmp_ordered("<=", rows, limits)
    return builder.zext(builder.bitcast(matches, ir.IntType(16)), INT64)


def _emit_scan_overlaps(builder: Any, signature: Any, arguments: Any) -> Any:
    table, start, *circle = arguments
    address = emit_item_address(builder, table, signature.args[0].target, start, checked=False)
    words = builder.load(builder.bitcast(address, ir.VectorType(DOUBLE, 16).as_pointer()), align=8)

    def emit_square(field_index: int, operation: Any) -> Any:
        index_type = ir.VectorType(INT32, 4)
        vector = builder.insert_element(words.type(None), circle[field_index], INT32(0))
        result = operation(
            builder.shuffle_vector(vector, vector, index_type([0] * 4)),
            builder.shuffle_vector(words, words, index_type(list(range(field_index, 16, 4)))),
        )
        return builder.fmul(result, result)

    distance_squared = builder.fadd(emit_square(0, builder.fsub), emit_square(1, builder.fsub))
    matches = builder.fcmp_ordered("<", distance_squared, emit_square(2, builder.fadd))
    return builder.zext(builder.bitcast(matches, ir.IntType(4)), INT64)


def _emit_rows_address(builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.add(builder.ptrtoint(arguments[0], INT64), INT64(HEADER_BYTES))


def _emit_host_pointer(builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.inttoptr(arguments[0], POINTER)


CPU_TARGET = Target(
    lowerings={
        **PORTABLE_LOWERINGS,
        intrinsics.prefetch: Lowering(types.none, partial(_emit_prefetch, False)),
        intrinsics.prefetch_for_write: Lowering(types.none, partial(_emit_prefetch, True)),
        intrinsics.scan_at_most: Lowering(types.int64, _emit_scan_at_most),
        intrinsics.scan_masked_equal: Lowering(types.int64, _emit_scan_masked_equal),
        intrinsics.scan_within_limits: Lowering(types.int64, _emit_scan_within_limits),
        intrinsics.scan_overlaps: Lowering(types.int64, _emit_scan_overlaps),
        intrinsics.atomic_add: Lowering(types.int64, partial(_emit_atomic, "add")),
        intrinsics.atomic_load: Lowering(types.int64, partial(_emit_atomic, "load")),
        intrinsics.atomic_exchange: Lowering(types.int64, partial(_emit_atomic, "xchg")),
        intrinsics.yield_thread: lower_to_call(types.none, YIELD_SYMBOL, INT32),
        intrinsics.view_host_integers: Lowering(TablePointer(HostInteger), _emit_host_pointer),
        intrinsics.view_host_float32s: Lowering(TablePointer(HostFloat32), _emit_host_pointer),
        intrinsics.view_host_bytes: Lowering(TablePointer(HostByte), _emit_host_pointer),
        intrinsics.view_host_floats: Lowering(TablePointer(HostFloat), _emit_host_pointer),
        intrinsics.get_rows_address: Lowering(types.int64, _emit_rows_address),
        intrinsics.get_thread_id: lower_to_call(types.int64, "PyThread_get_thread_ident", INT64),
        intrinsics.release_gil: lower_to_call(types.int64, "PyEval_SaveThread", INT64),
        intrinsics.acquire_gil: lower_to_call(types.none, "PyEval_RestoreThread", ir.VoidType()),
    },
    imported_symbols=frozenset({*PYTHON_API_SYMBOLS, YIELD_SYMBOL}),
    lowering_module=sys.modules[__name__],
)

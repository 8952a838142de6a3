"""Add the Python entry point to the kernel's LLVM IR, optimise it, and emit object code."""

import inspect
import sys
from collections.abc import Callable, Iterator
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils
from numba.core.registry import cpu_target

from prowess.kernel.compiler.cache import (
    compute_cache_key,
    load_or_compile_intermediate,
    remove_expired_intermediates,
)
from prowess.kernel.compiler.ir_cache import load_or_compile_ir
from prowess.kernel.compiler.lowering import DOUBLE, emit_call
from prowess.kernel.compiler.numba_types import INT64, POINTER
from prowess.kernel.compiler.pipeline import (
    KernelFunction,
    create_module,
    emit_kernel_call,
    find_reachable_functions,
    get_signature,
    link_modules,
)
from prowess.kernel.compiler.settings import FAULT_SYMBOL
from prowess.kernel.intrinsics import get_symbol_name
from prowess.kernel.targets.cpu.lowering import CPU_TARGET
from prowess.kernel.targets.cpu.symbols import (
    C_ENTRY_SYMBOL,
    ENTRY_SYMBOL,
    WINDOWS_YIELD_SYMBOL,
    YIELD_SYMBOL,
)


def _create_python_entry_ir(entry: KernelFunction) -> str:
    """Return a METH_FASTCALL function that calls `entry`.

    Its `self` is the address of the table set. Omitted arguments are 0.
    """
    context = cpu_target.target_context
    module = create_module(ENTRY_SYMBOL)
    ir.GlobalVariable(module, INT64, FAULT_SYMBOL).initializer = INT64(0)
    function_type = ir.FunctionType(POINTER, [POINTER, POINTER.as_pointer(), INT64])
    function = ir.Function(module, function_type, ENTRY_SYMBOL)
    tables_address, python_arguments, argument_count = function.args
    builder = ir.IRBuilder(function.append_basic_block())
    arguments = [emit_call(builder, "PyLong_AsVoidPtr", POINTER, [tables_address])]
    for index, parameter_type in enumerate(get_signature(entry).args[1:]):
        value_type = context.get_value_type(parameter_type)
        value = cgutils.alloca_once_value(builder, value_type(0))
        with builder.if_then(builder.icmp_signed(">", argument_count, INT64(index))):
            converter = "PyFloat_AsDouble" if value_type == DOUBLE else "PyLong_AsLongLong"
            argument = builder.load(builder.gep(python_arguments, [INT64(index)]))
            builder.store(emit_call(builder, converter, value_type, [argument]), value)
        arguments.append(builder.load(value))
    error = emit_call(builder, "PyErr_Occurred", POINTER, [])
    with builder.if_then(cgutils.is_not_null(builder, error)):
        builder.ret(POINTER(None))
    result = emit_kernel_call(context, builder, entry, arguments)
    builder.ret(emit_call(builder, "PyLong_FromLongLong", POINTER, [result]))
    return str(module)


def generate_ir(
    entry: KernelFunction, on_progress: Callable[[float], None] = lambda fraction: None
) -> str:
    """Return the linked IR of `entry` and its callees, which is the same for every platform.

    `on_progress` receives values from 0 to 1.
    """
    remove_expired_intermediates()
    functions = find_reachable_functions(entry)

    def generate_modules() -> Iterator[str]:
        for compiled_count, function in enumerate(functions):
            on_progress(compiled_count / len(functions))
            yield load_or_compile_ir(function, CPU_TARGET)
        yield _create_python_entry_ir(entry)

    module = link_modules(generate_modules(), {ENTRY_SYMBOL, get_symbol_name(entry)}, CPU_TARGET)
    module.get_function(get_symbol_name(entry)).name = C_ENTRY_SYMBOL
    return str(module)


def _optimize_and_emit(kernel_ir: str, target_machine: Any) -> bytes:
    if "windows" in target_machine.triple:
        kernel_ir = kernel_ir.replace(f"@{YIELD_SYMBOL}(", f"@{WINDOWS_YIELD_SYMBOL}(")
        # Code that uses floating point refers to this symbol of the C runtime, which is not linked.
        kernel_ir += "\n@_fltused = global i32 0\n"
    module = llvm.parse_assembly(kernel_ir, llvm.create_context())
    module.triple, module.data_layout = target_machine.triple, str(target_machine.target_data)
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    # The kernel's loops are short: unrolling or vectorising them only adds overhead.
    options.loop_unrolling = False
    options.loop_vectorization = options.loop_interleaving = False
    options.slp_vectorization = False
    pass_builder = llvm.create_pass_builder(target_machine, options)
    pass_builder.getModulePassManager().run(module, pass_builder)
    return bytes(target_machine.emit_object(module))


def emit_object_code(kernel_ir: str, target_machine: Any, machine_key: str) -> bytes:
    """Return object code for `kernel_ir`. `machine_key` is the cache key of `target_machine`."""
    generator_source = inspect.getsource(sys.modules[__name__])
    key = compute_cache_key(kernel_ir, machine_key, llvm.llvm_version_info, generator_source)
    return load_or_compile_intermediate(key, lambda: _optimize_and_emit(kernel_ir, target_machine))

"""Compile kernel functions to LLVM IR one at a time, and link the results.

Plain `njit` links and optimises every callee again in each caller, which takes minutes for a
kernel of this size. Here a call is typed from the callee's annotations and lowered to a bare
declaration, and Numba's pipeline is reduced to the passes that the kernel needs. This depends on
Numba's internals, so only tested Numba versions are allowed.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any, TypeIs, get_type_hints

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, compiler, lowering, typed_passes, types, untyped_passes
from numba.core import ir as numba_ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.funcdesc import PythonFunctionDescriptor
from numba.core.registry import cpu_target
from numba.extending import models, register_model

from prowess.kernel.compiler.branch_hints import LIKELY_WEIGHT, BranchPredictor
from prowess.kernel.compiler.lowering import Lowering, LoweringTable, emit_call
from prowess.kernel.compiler.numba_types import INT64, get_numba_type, resolve_layout_placeholders
from prowess.kernel.intrinsics import get_symbol_name
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task

type KernelFunction = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Target:
    """What the front end needs to know about a target."""

    lowerings: LoweringTable  # every built-in and intrinsic that kernel functions may call
    imported_symbols: frozenset[str]  # the external functions that its loader resolves
    lowering_module: ModuleType  # defines `lowerings`; an edit to it invalidates the cached IR


@cache
def get_signature(function: KernelFunction) -> Any:
    """Return the Numba signature that the annotations of `function` define."""
    hints = get_type_hints(function, include_extras=True)
    return_type = get_numba_type(hints.pop("return"))
    return return_type(*(get_numba_type(hint) for hint in hints.values()))


def _get_calling_convention(function: KernelFunction) -> str:
    return "preserve_mostcc" if hasattr(function, "is_cold") else ""


def emit_kernel_call(context: Any, builder: Any, function: KernelFunction, arguments: Any) -> Any:
    """Call `function` by its symbol. Kernel functions never raise, so there is no error status."""
    return_type = context.get_value_type(get_signature(function).return_type)
    symbol, convention = get_symbol_name(function), _get_calling_convention(function)
    return emit_call(builder, symbol, return_type, arguments, convention)


def create_module(name: str) -> Any:
    return cpu_target.target_context.codegen()._create_empty_module(name)


def is_kernel_function(value: Any) -> TypeIs[FunctionType]:
    return isinstance(value, FunctionType) and hasattr(value, "is_kernel_function")


def find_reachable_functions(entry: KernelFunction) -> list[KernelFunction]:
    """Return `entry` and every kernel function that it calls, directly or indirectly."""
    functions = [entry]
    for caller in functions:
        for name in caller.__code__.co_names:
            callee = caller.__globals__.get(name)
            if is_kernel_function(callee) and callee not in functions:
                functions.append(callee)
    return functions


class _CalleeType(types.Callable, types.Dummy):
    """The Numba type of one kernel function or, if `lowering` is set, of one intrinsic."""

    def __init__(self, function: KernelFunction, lowering: Lowering | None) -> None:
        self.function, self.lowering = function, lowering
        super().__init__(get_symbol_name(function))

    @property
    def key(self) -> Any:
        """Numba interns types by this key."""
        return self.function, self.lowering

    def get_call_type(self, context: Any, argument_types: Any, keywords: Any) -> Any:
        if self.lowering:
            if self.lowering.return_type:
                return self.lowering.return_type(*argument_types)
            common_type = types.float64 if types.float64 in argument_types else types.int64
            return common_type(*[common_type] * len(argument_types))
        signature = get_signature(self.function)
        is_compatible = len(argument_types) == len(signature.args) and not any(
            context.can_convert(actual, expected) is None
            or (actual == types.float64 and expected != types.float64)
            for actual, expected in zip(argument_types, signature.args, strict=True)
        )
        return signature if is_compatible else None

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> KernelFunction:
        return self.function


register_model(_CalleeType)(models.OpaqueModel)


class _ModuleCollector:
    """Replaces Numba's code library: it stores the IR unoptimised, and carries the target."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.modules: list[Any] = []

    def create_ir_module(self, name: str) -> Any:
        return create_module(name)

    def add_ir_module(self, module: Any) -> None:
        self.modules.append(module)

    def add_linking_library(self, library: Any) -> None:
        """Ignore Numba's runtime library. `link_modules` rejects a function that uses it."""


@register_pass(mutates_CFG=False, analysis_only=False)
class _ResolveGlobalsPass(FunctionPass):
    """Replace numeric globals and enum members with constants, and functions with callees."""

    _name = "prowess_resolve_globals"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        lowerings = state.library.target.lowerings
        enums: dict[str, Any] = {}
        for _, block in sorted(state.func_ir.blocks.items()):
            for assignment in block.find_insts(numba_ir.Assign):
                node = assignment.value
                if isinstance(node, numba_ir.Global | numba_ir.Const):
                    value = node.value
                elif getattr(node, "op", "") == "getattr" and node.value.name in enums:
                    value = enums[node.value.name][node.attr].value
                else:
                    continue
                if isinstance(value, type) and issubclass(value, IntEnum):
                    enums[assignment.target.name], value = value, 0
                if isinstance(value, int | float):
                    assignment.value = numba_ir.Const(value, node.loc, use_literal_type=False)
                elif is_kernel_function(value) or (callable(value) and value in lowerings):
                    callee = SimpleNamespace(_numba_type_=_CalleeType(value, lowerings.get(value)))
                    assignment.value = numba_ir.Global(node.name, callee, node.loc)
        return True


class _KernelLower(lowering.Lower):
    def emit_environment_object(self) -> None:
        """Emit nothing: kernel functions use no Python objects."""

    def incref(self, numba_type: Any, value: Any) -> None:
        """Emit nothing: kernel values have no reference counts."""

    decref = incref

    def lower_inst(self, instruction: Any) -> None:
        super().lower_inst(instruction)
        if isinstance(instruction, numba_ir.Branch):
            predictor = BranchPredictor(self.func_ir, self.fndesc.typemap)
            prediction = predictor.predict_condition(instruction.cond)
            if prediction is not None:
                weights = [LIKELY_WEIGHT, 1] if prediction else [1, LIKELY_WEIGHT]
                self.builder.block.terminator.set_weights(weights)

    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        if expression.op == "iternext":
            return self._lower_range_step(result_type, expression)
        return super().lower_expr(result_type, expression)

    def _lower_range_step(self, result_type: Any, expression: Any) -> Any:
        """Compare the index with `stop`. Numba also counts down, which takes a second register."""
        builder, name = self.builder, expression.value.name
        iterator = self.context.make_helper(builder, self.typeof(name), self.loadvar(name))
        index, step, stop = builder.load(iterator.iter), iterator.step, iterator.stop
        builder.store(builder.add(index, step, flags=["nsw"]), iterator.iter)
        is_valid = builder.select(
            builder.icmp_signed(">", step, INT64(0)),
            builder.icmp_signed("<", index, stop),
            builder.icmp_signed(">", index, stop),
        )
        return cgutils.make_anonymous_struct(builder, [index, is_valid])

    def lower_binop(self, result_type: Any, expression: Any, function: Any) -> Any:
        """Divide by a power of two with a shift or mask. LLVM keeps Numba's sign corrections."""
        result = super().lower_binop(result_type, expression, function)
        is_quotient = function in (operator.floordiv, operator.ifloordiv)
        operand_types = {self.typeof(operand.name) for operand in (expression.lhs, expression.rhs)}
        if operand_types != {types.int64} or not (is_quotient or function is operator.mod):
            return result
        builder = self.builder
        dividend, divisor = self.loadvar(expression.lhs.name), self.loadvar(expression.rhs.name)
        mask = builder.sub(divisor, INT64(1))
        # LLVM resolves `llvm.is.constant` after inlining, so only one of the results remains.
        is_constant = emit_call(builder, "llvm.is.constant.i64", ir.IntType(1), [divisor])
        is_power_of_two = builder.and_(
            builder.icmp_signed(">", divisor, INT64(0)),
            builder.icmp_signed("==", builder.and_(divisor, mask), INT64(0)),
        )
        shifted = builder.ashr(dividend, builder.cttz(divisor, cgutils.false_bit))
        return builder.select(
            builder.and_(is_constant, is_power_of_two),
            shifted if is_quotient else builder.and_(dividend, mask),
            result,
        )

    def lower_call(self, result_type: Any, call: Any) -> Any:
        callee = self.typeof(call.func.name)
        if not isinstance(callee, _CalleeType):
            return super().lower_call(result_type, call)
        signature = self.fndesc.calltypes[call]
        arguments = list(map(self._cast_var, call.args, signature.args, strict=True))
        if callee.lowering:
            result = callee.lowering.emit(self.builder, signature, arguments)
        else:
            result = emit_kernel_call(self.context, self.builder, callee.function, arguments)
        if signature.return_type == types.none:
            result = self.context.get_dummy_value()
        return self.context.cast(self.builder, result, signature.return_type, result_type)


@register_pass(mutates_CFG=False, analysis_only=False)
class _EmitIrPass(FunctionPass):
    _name = "prowess_emit"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        context = state.targetctx
        descriptor = PythonFunctionDescriptor.from_specialized_function(
            state.func_ir, state.typemap, state.return_type, state.calltypes,
            mangler=context.mangler, inline=False, noalias=False, abi_tags=(),
        )  # fmt: skip
        with context.push_code_library(state.library):
            _KernelLower(context, state.library, descriptor, state.func_ir, state.metadata).lower()
        state["cr"] = descriptor
        return True


class _KernelPipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pass_manager = PassManager("kernel")
        for pass_class in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            _ResolveGlobalsPass,
            typed_passes.NopythonTypeInference,
            _EmitIrPass,
        ):
            pass_manager.add_pass(pass_class)
        pass_manager.finalize()
        return [pass_manager]


class _CachingTypingContext:
    """A typing context that resolves each operator and field only once."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._call_types: dict[Any, Any] = {}
        self.resolve_getattr = cache(context.resolve_getattr)
        self.resolve_setattr = cache(context.resolve_setattr)
        self.can_convert = cache(context.can_convert)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, argument_types: Any, keywords: Any) -> Any:
        key = (function, *argument_types)
        if key not in self._call_types:
            resolve = self._context.resolve_function_type
            self._call_types[key] = resolve(function, argument_types, keywords)
        return self._call_types[key]

    def resolve_getitem(self, target: Any, index: Any) -> Any:
        return self._context.resolve_getitem(target, index)


@cache
def _get_typing_context() -> _CachingTypingContext:
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return _CachingTypingContext(cpu_target.typing_context)


@cache
def compile_to_ir(function: KernelFunction, target: Target) -> str:
    """Return the LLVM IR of `function`, behind a wrapper with a plain C signature."""
    flags = compiler.Flags()
    flags.nrt, flags.error_model, flags.boundscheck, flags.debuginfo = False, "numpy", False, False
    context = cpu_target.target_context
    signature, collector = get_signature(function), _ModuleCollector(target)
    with global_compiler_lock:
        descriptor = compiler.compile_extra(
            _get_typing_context(), context, function, signature.args, signature.return_type,
            flags, {}, library=collector, pipeline_class=_KernelPipeline,
        )  # fmt: skip
    module = collector.modules[0]
    implementation = module.get_global(descriptor.mangled_name)
    implementation.linkage = "internal"
    implementation.attributes.add("alwaysinline")
    wrapper_type = ir.FunctionType(
        context.get_value_type(signature.return_type), map(context.get_value_type, signature.args)
    )
    wrapper = ir.Function(module, wrapper_type, get_symbol_name(function))
    wrapper.calling_convention = _get_calling_convention(function)
    if hasattr(function, "is_cold"):
        wrapper.attributes.add("cold")
    if hasattr(function, "is_inlined"):
        wrapper.attributes.add("alwaysinline")
    elif hasattr(function, "is_outlined"):
        wrapper.attributes.add("noinline")
    elif signature == types.none(get_numba_type(Tables), get_numba_type(Task)):
        # Inlining every task function would make the dispatcher too large to keep its values in
        # registers.
        wrapper.attributes.add("noinline")
    builder = ir.IRBuilder(wrapper.append_basic_block())
    _, result = context.call_conv.call_function(
        builder, implementation, signature.return_type, signature.args, wrapper.args
    )
    builder.ret(result)
    return str(module)


def link_modules(ir_modules: Iterator[str], exported_symbols: set[str], target: Target) -> Any:
    """Link `ir_modules`. Functions not in `exported_symbols` may then be inlined or dropped."""
    modules = [llvm.parse_assembly(resolve_layout_placeholders(text)) for text in ir_modules]
    # Each link scans its destination, so linking in pairs avoids a quadratic cost.
    while len(modules) > 1:
        for destination, source in zip(modules[::2], modules[1::2], strict=False):
            destination.link_in(source)
        modules = modules[::2]
    linked = modules[0]
    for function in linked.functions:
        if not function.is_declaration:
            if function.name not in exported_symbols:
                function.linkage = "internal"
        elif not function.name.startswith("llvm.") and function.name not in target.imported_symbols:
            raise TypeError(
                f"The kernel calls the undefined symbol {function.name}. Kernel functions may call "
                "only other kernel functions, and the intrinsics that the target lowers."
            )
    return linked

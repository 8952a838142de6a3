"""Caches each function's LLVM IR, so that an edit recompiles only the functions that it affects."""

import ctypes
import inspect
import sys
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import Any

import numba

from prowess.kernel.compiler import branch_hints, lowering, numba_types, pipeline
from prowess.kernel.compiler.cache import compute_cache_key, load_or_compile_intermediate
from prowess.kernel.compiler.numba_types import (
    PointerType,
    RowPointer,
    TablePointer,
    get_numba_type,
    get_table_set_fields,
)
from prowess.kernel.compiler.pipeline import (
    KernelFunction,
    Target,
    compile_to_ir,
    get_signature,
    is_kernel_function,
)
from prowess.kernel.compiler.settings import CHECK_BOUNDS
from prowess.kernel.intrinsics import get_symbol_name
from prowess.kernel.layout import types as layout_types


@cache
def _compute_compiler_key(target: Target) -> str:
    modules = (sys.modules[__name__], branch_hints, lowering, numba_types, pipeline, layout_types)
    sources = [inspect.getsource(module) for module in (*modules, target.lowering_module)]
    return compute_cache_key(sources, numba.__version__, sys.version_info[:2], CHECK_BOUNDS)


def _describe_function(function: KernelFunction) -> object:
    """Return the name, the signature and the attributes that the kernel's decorators set."""
    return get_symbol_name(function), str(get_signature(function)), sorted(vars(function).items())


def _describe_global(value: object, names: tuple[str, ...], target: Target) -> object:
    """Return what the IR of a function that uses `names` depends on in `value`, if it is known."""
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, type) and issubclass(value, IntEnum):
        return [(name, value[name].value) for name in names if name in value.__members__]
    if is_kernel_function(value):
        return _describe_function(value)
    if callable(value) and value in target.lowerings:
        return get_symbol_name(value)
    if inspect.ismodule(value):
        members = [
            _describe_global(vars(value)[name], (), target) for name in names if name in vars(value)
        ]
        return members if all(isinstance(member, str) for member in members) else None
    return None


def _describe_fields(root_types: list[Any], names: tuple[str, ...]) -> Iterator[object]:
    """Yield the type of each field in `names` that is reachable from `root_types`.

    Offsets and sizes are omitted, because the IR has placeholders for them.
    """
    reachable_types = list(dict.fromkeys(root_types))
    for pointer in reachable_types:
        if not isinstance(pointer, PointerType):
            continue
        if isinstance(pointer, TablePointer):
            fields = {"[]": pointer.target, "header": layout_types.TableHeader}
        elif isinstance(pointer, RowPointer):
            fields = dict(pointer.target._fields_)
        else:
            fields = get_table_set_fields(pointer.target)
        for name in ("[]", *names):
            if (field := fields.get(name)) and not _is_padding(field):
                is_rare = layout_types.is_rare_field(pointer.target, name)
                is_readonly = hasattr(pointer.target, "_is_readonly_")
                yield pointer.name, is_readonly, is_rare, name, repr(field)
                if (field_type := get_numba_type(field)) not in reachable_types:
                    reachable_types.append(field_type)


def _is_padding(field: object) -> bool:
    return isinstance(field, type) and issubclass(field, ctypes.Array)


def _compute_function_key(function: KernelFunction, target: Target) -> str | None:
    """Return a digest of every input to the IR of `function`, or None if one is not known."""
    code, signature = function.__code__, get_signature(function)
    names = code.co_names
    values = {name: function.__globals__[name] for name in names if name in function.__globals__}
    descriptions = {name: _describe_global(value, names, target) for name, value in values.items()}
    if function.__closure__ or None in descriptions.values():
        return None
    callees = filter(is_kernel_function, values.values())
    root_types = [*signature.args, *(get_signature(callee).return_type for callee in callees)]
    return compute_cache_key(
        _compute_compiler_key(target),
        _describe_function(function),
        (code.co_code, code.co_consts, names, code.co_varnames),
        descriptions,
        list(_describe_fields(root_types, names)),
    )


def load_or_compile_ir(function: KernelFunction, target: Target) -> str:
    """Return `compile_to_ir(function, target)`, from the disk cache if possible."""
    key = _compute_function_key(function, target)
    if key is None:
        return compile_to_ir(function, target)
    return load_or_compile_intermediate(
        key, lambda: compile_to_ir(function, target).encode()
    ).decode()

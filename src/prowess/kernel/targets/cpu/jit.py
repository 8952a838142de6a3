"""Compiles a kernel for this processor and loads it with LLVM, where no prebuilt library fits."""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import llvmlite.binding as llvm

from prowess.kernel.compiler.cache import compute_cache_key, load_or_compile
from prowess.kernel.compiler.settings import CHECK_BOUNDS, FAULT_SYMBOL
from prowess.kernel.compiler.sources import compute_source_digest
from prowess.kernel.targets.cpu.binding import LoadedKernel
from prowess.kernel.targets.cpu.symbols import PYTHON_API_SYMBOLS
from prowess.progress import is_progress_visible, show_progress


def _create_target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    return llvm.Target.from_triple(triple).create_target_machine(
        cpu=llvm.get_host_cpu_name(),
        features=llvm.get_host_cpu_features().flatten(),
        opt=2,
        reloc="static" if triple.startswith("x86_64") else "default",
        codemodel="jitdefault",
        jit=True,
    )


def _compile_with_progress(entry: Callable[..., int], name: str, machine_key: str) -> bytes:
    from prowess.kernel.targets.cpu.codegen import emit_object_code, generate_ir

    title = f"Compiling the Prowess {name} (once)"
    if not is_progress_visible():
        print(f"{title}...", file=sys.stderr)
    with show_progress(title) as update_progress:
        # The front end takes about half of the time.
        kernel_ir = generate_ir(entry, lambda fraction: update_progress(int(50 * fraction), 100))
        return emit_object_code(kernel_ir, _create_target_machine(), machine_key)


class JitKernel(LoadedKernel):
    """The machine code of the function `entry`, cached on disk under `name`.

    Loading it from the cache does not import Numba.
    """

    def __init__(self, entry: Callable[..., int], name: str = "kernel") -> None:
        host = f"{llvm.get_process_triple()} {llvm.get_host_cpu_features().flatten()}"
        key = compute_cache_key(
            compute_source_digest(), host, sys.version, version("numba"), CHECK_BOUNDS
        )
        code, path = load_or_compile(name, key, partial(_compile_with_progress, entry, name, host))
        for symbol in PYTHON_API_SYMBOLS:
            function = getattr(ctypes.pythonapi, symbol)
            llvm.add_symbol(symbol, ctypes.cast(function, ctypes.c_void_p).value)
        # Not `use_lmm`, which would allow direct calls: on x86-64 it aborts on some sizes of code.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _create_target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        super().__init__(self._engine.get_function_address, path)
        self._fault_flag = ctypes.c_int64.from_address(
            self._engine.get_global_value_address(FAULT_SYMBOL)
        )

    def bind(self, tables_address: int) -> Callable[..., int]:
        call = super().bind(tables_address)

        def call_checked(*args: float) -> int:
            result = call(*args)
            if self._fault_flag.value:
                self._fault_flag.value = 0
                raise IndexError(
                    f"Out-of-range table index in the kernel call with arguments {args}. "
                    "Please report this bug."
                )
            return result

        return call_checked if CHECK_BOUNDS else call

"""Builds the shared libraries that wheels carry. The front end runs once for all platforms.

Usage: python -m prowess.kernel.targets.cpu.libraries OUTPUT_DIRECTORY PLATFORM...
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from pkgutil import resolve_name

from prowess.kernel.targets.cpu.linking import link_library
from prowess.kernel.targets.cpu.platforms import PLATFORMS, Platform, Processor
from prowess.kernel.targets.cpu.prebuilt import get_library_filename
from prowess.kernel.targets.cpu.symbols import ENTRY_FUNCTIONS

_MODULE_NAME = "prowess.kernel.targets.cpu.libraries"
_MAX_WORKERS = 8  # each holds the whole kernel's IR


def build_libraries(output_directory: Path, platform_names: Sequence[str]) -> None:
    """Write each platform's libraries to `output_directory / platform_name`.

    A new process builds them, so the caller's NUMBA_BOUNDSCHECK and the like have no effect.
    """
    environment = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    source_root = str(Path(__file__).parents[_MODULE_NAME.count(".")])
    search_paths = filter(None, [source_root, environment.get("PYTHONPATH")])
    environment["PYTHONPATH"] = os.pathsep.join(search_paths)
    command = [sys.executable, "-P", "-m", _MODULE_NAME, str(output_directory), *platform_names]
    subprocess.run(command, env=environment, check=True)


def _generate_library_ir(name: str) -> str:
    from prowess.kernel.targets.cpu.codegen import generate_ir

    return generate_ir(resolve_name(ENTRY_FUNCTIONS[name]))


def _write_library(kernel_ir: str, platform: Platform, processor: Processor, path: Path) -> None:
    import llvmlite.binding as llvm

    from prowess.kernel.targets.cpu.codegen import emit_object_code

    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(platform.triple).create_target_machine(
        cpu=processor.name, features=processor.features, opt=2, reloc="pic", codemodel="small"
    )
    object_code = emit_object_code(kernel_ir, machine, f"{platform.triple} {processor}")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(link_library(object_code, platform, path.name))


def _build_in_parallel(output_directory: Path, platform_names: Sequence[str]) -> None:
    with ProcessPoolExecutor(min(os.process_cpu_count() or 1, _MAX_WORKERS)) as pool:
        futures = []
        library_irs = pool.map(_generate_library_ir, ENTRY_FUNCTIONS)
        for name, kernel_ir in zip(ENTRY_FUNCTIONS, library_irs, strict=True):
            for platform_name in platform_names:
                platform = PLATFORMS[platform_name]
                for processor in platform.processors:
                    filename = get_library_filename(name, platform, processor)
                    path = output_directory / platform_name / filename
                    futures.append(
                        pool.submit(_write_library, kernel_ir, platform, processor, path)
                    )
        for future in futures:
            future.result()


if __name__ == "__main__":
    _build_in_parallel(Path(sys.argv[1]), sys.argv[2:])

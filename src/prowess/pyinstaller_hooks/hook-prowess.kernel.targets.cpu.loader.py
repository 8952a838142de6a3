"""Bundle the prebuilt kernel and validator instead of the compiler."""

from pathlib import Path

from PyInstaller.config import CONF

from prowess.extras import require_extra
from prowess.kernel.compiler.sources import compute_source_digest
from prowess.kernel.targets.cpu.libraries import build_libraries
from prowess.kernel.targets.cpu.platforms import PLATFORMS, get_host_platform_name
from prowess.kernel.targets.cpu.prebuilt import LIBRARY_DIRECTORY, find_prebuilt_library


def _find_or_build_library_directory() -> Path:
    if find_prebuilt_library("kernel"):
        return LIBRARY_DIRECTORY
    platform_name = get_host_platform_name()
    if platform_name is None:
        raise RuntimeError(
            "Prowess has no prebuilt kernel for this interpreter. Freeze the game with 64-bit "
            f"CPython, with the GIL, on one of: {', '.join(PLATFORMS)}."
        )
    reason = "This is an editable or edited install, so the game's kernel must be built."
    require_extra("wheels", "numba", "ziglang", reason=reason)
    output_directory = Path(CONF["workpath"], f"prowess-{compute_source_digest()}")
    build_libraries(output_directory, [platform_name])
    return output_directory / platform_name


excludedimports = ["prowess.kernel.targets.cpu.jit"]
binaries = [
    (str(path), "prowess/kernel/targets/cpu/lib")
    for path in _find_or_build_library_directory().iterdir()
]

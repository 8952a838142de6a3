"""The platforms that have a prebuilt kernel. The build backend imports this without NumPy."""

from typing import NamedTuple


class Processor(NamedTuple):
    """The instruction set of one build, in LLVM's names."""

    name: str
    features: str = ""
    numpy_feature: str | None = None  # NumPy's name for what it needs beyond the baseline


class Platform(NamedTuple):
    triple: str
    wheel_tag: str
    library_suffix: str
    processors: tuple[Processor, ...]  # fastest first; the last is the baseline


# x86-64-v2 is also NumPy's baseline. The first AVX2 processors ignore PREFETCHW.
_X86_PROCESSORS = (Processor("x86-64-v3", "+prfchw", "X86_V3"), Processor("x86-64-v2"))

# The Linux libraries use no versioned symbol, so one build serves glibc and musl.
PLATFORMS = {
    "linux-x86_64": Platform(
        "x86_64-unknown-linux-gnu",
        "manylinux_2_17_x86_64.musllinux_1_2_x86_64",
        ".so",
        _X86_PROCESSORS,
    ),
    "linux-aarch64": Platform(
        "aarch64-unknown-linux-gnu",
        "manylinux_2_17_aarch64.musllinux_1_2_aarch64",
        ".so",
        (Processor("generic"),),
    ),
    "windows-x86_64": Platform("x86_64-pc-windows-msvc", "win_amd64", ".dll", _X86_PROCESSORS),
    "macos-arm64": Platform(
        "arm64-apple-macosx11.0", "macosx_11_0_arm64", ".dylib", (Processor("apple-m1"),)
    ),
    "macos-x86_64": Platform(
        "x86_64-apple-macosx11.0", "macosx_11_0_x86_64", ".dylib", _X86_PROCESSORS
    ),
}


def get_host_platform_name() -> str | None:
    """Return this interpreter's key in `PLATFORMS`, or None if it cannot load any of them."""
    import platform
    import sys
    import sysconfig

    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    # On Windows, `platform.machine` gives the processor even if the interpreter is emulated.
    machine = sysconfig.get_platform() if system == "windows" else platform.machine()
    name = f"{system}-{machine.replace('win-amd64', 'x86_64')}"
    has_stable_abi = sys.implementation.name == "cpython" and not sysconfig.get_config_var(
        "Py_GIL_DISABLED"
    )
    return name if name in PLATFORMS and has_stable_abi and sys.maxsize > 2**32 else None

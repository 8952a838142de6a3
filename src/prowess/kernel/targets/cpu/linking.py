"""Links object code into a shared library for any platform, with the linkers in `ziglang`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from prowess.kernel.targets.cpu.platforms import Platform
from prowess.kernel.targets.cpu.symbols import (
    C_ENTRY_SYMBOL,
    ENTRY_SYMBOL,
    PYTHON_API_SYMBOLS,
    WINDOWS_YIELD_SYMBOL,
)

_OBJECT_FILENAME = "kernel.o"
_WINDOWS_IMPORTS = {
    "python3": PYTHON_API_SYMBOLS,
    "kernel32": (WINDOWS_YIELD_SYMBOL,),
    # LLVM emits calls to these for row copies, and for stack frames larger than a page.
    "msvcrt": ("memcpy", "memmove", "memset"),
    "ntdll": ("__chkstk",),
}


def _run_zig(directory: Path, *arguments: str) -> None:
    caches = dict.fromkeys(("ZIG_GLOBAL_CACHE_DIR", "ZIG_LOCAL_CACHE_DIR"), str(directory))
    command = [sys.executable, "-m", "ziglang", *arguments]
    subprocess.run(command, cwd=directory, env=os.environ | caches, check=True)


def _link_linux(directory: Path, filename: str) -> None:
    """Undefined symbols resolve in the interpreter's process, as for an extension module."""
    options = ("-shared", "-Bsymbolic", "--eh-frame-hdr", "-z", "noexecstack", "-z", "now")
    _run_zig(directory, "ld.lld", *options, "-o", filename, _OBJECT_FILENAME)


def _link_windows(directory: Path, filename: str) -> None:
    for dll, symbols in _WINDOWS_IMPORTS.items():
        lines = (f"LIBRARY {dll}.dll", "EXPORTS", *symbols, "")
        (directory / f"{dll}.def").write_text("\n".join(lines), encoding="ascii")
        _run_zig(directory, "dlltool", "-m", "i386:x86-64", "-d", f"{dll}.def", "-l", f"{dll}.lib")
    _run_zig(
        directory,
        *("lld-link", "/dll", "/noentry", "/nodefaultlib", "/Brepro", f"/out:{filename}"),
        *(f"/export:{symbol}" for symbol in (ENTRY_SYMBOL, C_ENTRY_SYMBOL)),
        _OBJECT_FILENAME,
        *(f"{dll}.lib" for dll in _WINDOWS_IMPORTS),
    )


def _link_macos(directory: Path, filename: str, triple: str) -> None:
    """Zig adds the ad hoc code signature that Apple silicon requires."""
    target = triple.replace("arm64", "aarch64").replace("apple-macosx", "macos.")
    _run_zig(
        directory,
        *("build-lib", "-dynamic", "-target", target, "-fallow-shlib-undefined", "-fstrip"),
        # PyInstaller rewrites the load commands, which needs the padding.
        *("-fno-compiler-rt", "-headerpad_max_install_names", f"-femit-bin={filename}"),
        _OBJECT_FILENAME,
    )


def link_library(object_code: bytes, platform: Platform, filename: str) -> bytes:
    """Return the contents of a shared library named `filename`."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        (directory / _OBJECT_FILENAME).write_bytes(object_code)
        match platform.library_suffix:
            case ".dll":
                _link_windows(directory, filename)
            case ".dylib":
                _link_macos(directory, filename, platform.triple)
            case _:
                _link_linux(directory, filename)
        return (directory / filename).read_bytes()

"""Loads each library once: the prebuilt one if it matches the sources, or else a new compile."""

import os
import threading
from functools import cache

from prowess.extras import require_extra
from prowess.kernel.compiler.settings import CHECK_BOUNDS
from prowess.kernel.compiler.sources import compute_source_digest
from prowess.kernel.targets.cpu.binding import LoadedKernel
from prowess.kernel.targets.cpu.prebuilt import (
    LIBRARY_DIRECTORY,
    find_prebuilt_library,
    load_prebuilt_library,
)
from prowess.kernel.targets.cpu.symbols import ENTRY_FUNCTIONS

_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    # Otherwise a child could inherit a held lock and a partly run compiler, without their thread.
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@cache
def _load_library(name: str) -> LoadedKernel:
    has_sources = compute_source_digest() is not None
    if not (CHECK_BOUNDS and has_sources) and (path := find_prebuilt_library(name)):
        return load_prebuilt_library(path)
    if not has_sources:
        raise ImportError(
            f"The Prowess {name} library is missing from {LIBRARY_DIRECTORY}. "
            "Install the program again; its bundle must include that directory."
        )
    reason = (
        "NUMBA_BOUNDSCHECK is set"
        if CHECK_BOUNDS
        else "No prebuilt library matches this platform and the kernel's source files"
    )
    require_extra("compiler", "numba", reason=f"{reason}, so the {name} must be compiled.")
    from pkgutil import resolve_name

    from prowess.kernel.targets.cpu.jit import JitKernel

    return JitKernel(resolve_name(ENTRY_FUNCTIONS[name]), name)


def load_kernel(name: str = "kernel") -> LoadedKernel:
    """Return the library `name`, a key of `ENTRY_FUNCTIONS`."""
    with _lock:
        return _load_library(name)

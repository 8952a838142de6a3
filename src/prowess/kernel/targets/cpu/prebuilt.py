"""Finds and loads the shared libraries that a wheel carries."""

import ctypes
from pathlib import Path

import numpy as np

from prowess.kernel.compiler.sources import compute_source_digest
from prowess.kernel.targets.cpu.binding import LoadedKernel
from prowess.kernel.targets.cpu.platforms import (
    PLATFORMS,
    Platform,
    Processor,
    get_host_platform_name,
)

LIBRARY_DIRECTORY = Path(__file__).with_name("lib")


def get_library_filename(name: str, platform: Platform, processor: Processor) -> str:
    """The source digest is in the name, so a library built from other sources is never found.

    A frozen program has no sources to edit. There the result is a pattern that matches any digest.
    """
    digest = compute_source_digest() or "*"
    return f"{name}-{processor.name}-{digest}{platform.library_suffix}"


def find_prebuilt_library(name: str) -> Path | None:
    """Return the fastest build of the library `name` that this processor can run, if any."""
    platform_name = get_host_platform_name() if LIBRARY_DIRECTORY.is_dir() else None
    if platform_name is None:
        return None
    platform = PLATFORMS[platform_name]
    # NumPy also checks that the operating system saves the vector registers.
    extensions = np.show_config(mode="dicts").get("SIMD Extensions", {})
    features = {None, *extensions.get("baseline", ()), *extensions.get("found", ())}
    for processor in platform.processors:
        paths = list(LIBRARY_DIRECTORY.glob(get_library_filename(name, platform, processor)))
        if len(paths) > 1:
            raise ImportError(
                f"{LIBRARY_DIRECTORY} has libraries from {len(paths)} releases of Prowess; "
                "expected 1. Install the program again, into an empty directory."
            )
        if paths and processor.numpy_feature in features:
            return paths[0]
    return None


def load_prebuilt_library(path: Path) -> LoadedKernel:
    library = ctypes.CDLL(str(path))  # ctypes never unloads it
    return LoadedKernel(
        lambda symbol: ctypes.cast(library[symbol], ctypes.c_void_p).value or 0, path
    )

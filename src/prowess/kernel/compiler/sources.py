"""The digest of the kernel's source files, which identifies the code compiled from them."""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from prowess import kernel

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable


def _read_sources(directory: Traversable) -> Iterator[bytes]:
    for entry in sorted(directory.iterdir(), key=lambda entry: entry.name):
        # An editor's lock file, such as ".#frame.py", is not a module.
        if entry.name.endswith(".py") and entry.name[:-3].isidentifier():
            yield entry.read_bytes()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _read_sources(entry)


@cache
def compute_source_digest() -> str | None:
    """Return the digest, or None in a frozen program, which has no source files."""
    directory = Path(kernel.__path__[0])
    root: Traversable = directory
    if not directory.is_dir():
        # A zip archive. This import would otherwise lengthen every start.
        from importlib.resources import files

        root = files(kernel)
    if not root.joinpath("intrinsics.py").is_file():
        return None
    return hashlib.sha256(b"\0".join(_read_sources(root))).hexdigest()[:16]

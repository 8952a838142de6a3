"""Finds the files of a project, and tracks those that a bake reads, for hot reloading."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

ASSET_SUFFIXES = (".yaml", ".yml", ".json")

_tracked_paths: ContextVar[dict[Path, None] | None] = ContextVar("tracked_paths", default=None)


def walk_asset_files(
    root: Path, on_error: Callable[[OSError], object] | None = None
) -> Iterator[Path]:
    """Yield the YAML and JSON files under the directory `root`, except hidden ones."""
    for directory, subdirectories, names in os.walk(root, onerror=on_error):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        for name in names:
            if name.lower().endswith(ASSET_SUFFIXES) and not name.startswith("."):
                yield Path(directory, name)


@contextmanager
def collect_file_reads() -> Iterator[dict[Path, None]]:
    """Yield an ordered set that receives the absolute path of each file read in the block."""
    paths: dict[Path, None] = {}
    with _tracked_paths.set(paths):
        yield paths


def track_file(path: Path) -> None:
    """Add `path`, even if it is missing: creating it changes the bake."""
    if (paths := _tracked_paths.get()) is not None:
        paths[Path(os.path.abspath(path))] = None

"""`prowess.load`, which bakes a project or reads a catalog file."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from prowess import bake

if TYPE_CHECKING:
    from prowess.assets.loading.loader import ProjectLike

CATALOG_SUFFIX = ".catalog"


def is_catalog_file(project: object) -> bool:
    """Return True if `project` is a path that names a catalog file, which need not exist."""
    return (
        isinstance(project, str | os.PathLike)
        and os.fspath(project).lower().endswith(CATALOG_SUFFIX)
        and not os.path.isdir(project)
    )


def load(project: ProjectLike, *, lenient: bool = False, scripted: bool = False) -> bake.Catalog:
    """Bake a file, a directory, a `Project` or a dict. Raise `BakeError` with all problems.

    `lenient` skips or zeroes invalid parts instead, and lists them in `Catalog.report`.
    `scripted` allows calculations that name Python functions. A `.catalog` file from
    `prowess bake` is read instead of baked, and raises `SaveError` if it is invalid.
    """
    if is_catalog_file(project):
        from prowess.world import load_catalog

        return load_catalog(str(project))
    return bake.load(project, lenient=lenient, scripted=scripted)

"""Loading of a project from files, plain data or models."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prowess.assets.diagnostics import ProblemLog
from prowess.assets.loading.files import merge_document, read_project_files
from prowess.assets.loading.source_tree import NodeBudget, SizeLimitError, SourceTree, copy_tree
from prowess.assets.loading.tables import expand_tables
from prowess.assets.loading.validation import validate_project
from prowess.assets.models.project import Project

ProjectLike = str | os.PathLike[str] | Project | Mapping[str, Any]


@dataclass(frozen=True)
class LoadedProject:
    """The structurally valid part of a project, and the problems found in the rest."""

    project: Project
    log: ProblemLog
    path: Path | None
    is_complete: bool
    """False if a file was unreadable, in which case names may be missing."""


def load_project(
    project: ProjectLike, unsaved: Mapping[Path, bytes] | None = None
) -> LoadedProject:
    """Load `project` without modifying it. Invalid content is logged and never raises."""
    log = ProblemLog(SourceTree())
    path = None
    is_complete = False
    if isinstance(project, str | os.PathLike):
        path = Path(project)
        is_complete = read_project_files(path, log, unsaved or {})
    elif isinstance(project, Project | Mapping):
        try:
            log.source.root = copy_tree(project, NodeBudget())
            expansion = expand_tables(log.source.root, Path(), log, NodeBudget())
            is_complete = expansion is not None
            for document in expansion[0] if expansion else ():
                merge_document(document, 0, log)
            if log.source.root.pop("include", None):
                hint = "Load a file that includes the others, or their directory."
                log.add_error_at("useless-key", 0, "`include` has no effect outside a file", hint)
        except SizeLimitError as error:
            log.add_error_at("too-big", 0, str(error), "Check for self-referential data.")
    else:
        cause = f"expected a path, a Project or a dict, found {type(project).__name__}"
        log.add_error_at("wrong-type", 0, cause, "Pass one of those types.")
    return LoadedProject(validate_project(log), log, path, is_complete)

"""The result and error types of the importers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from prowess.text import format_source_location

REEXPORT_HINT = "Export the file again."


class ImportProblem(Exception):
    """A file is invalid, or lacks the requested item. `line` is a line of that file."""

    def __init__(
        self, cause: str, remedy: str, line: int | None = None, path: Path | None = None
    ) -> None:
        super().__init__(cause, remedy, line, path)
        self.path = path
        self.cause = cause
        self.remedy = remedy
        self.line = line

    def __str__(self) -> str:
        return f"{format_source_location(self.path, self.line)}{self.cause}. {self.remedy}"


@dataclass(frozen=True)
class ImportedClip:
    """The animation data that the simulation uses."""

    name: str
    length: float
    root_motion: Sequence[Sequence[float]] = field(default_factory=list)
    """(t, x, y, z, yaw) relative to the first pose: x right, y up, z forward, yaw toward +x."""
    frames: list[tuple[float, int]] = field(default_factory=list)
    """Each frame's start time in seconds, and its index in the sprite sheet."""


def make_import_problem(
    path: Path, cause: str, hint: str, line: int | None = None
) -> ImportProblem:
    """Return an ImportProblem. `cause` continues a sentence that starts with "the file"."""
    return ImportProblem(f"the file {cause}", hint, line, path)

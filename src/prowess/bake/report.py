"""The bake report, and the exception that contains it."""

from dataclasses import dataclass, field
from pathlib import Path

from prowess.assets.diagnostics import Problem
from prowess.text import format_count


@dataclass(frozen=True)
class Report:
    """All problems of a project: errors before notes, each sorted by file and line."""

    problems: list[Problem]
    files: tuple[Path, ...] = field(default=(), compare=False)
    """The absolute path of each file that the bake read or looked for."""

    @classmethod
    def from_problems(cls, problems: list[Problem]) -> Report:
        return cls(
            sorted(
                problems,
                key=lambda problem: (problem.severity, problem.file or "", problem.line or 0),
            )
        )

    @property
    def errors(self) -> list[Problem]:
        """Problems that change behaviour. They fail the bake unless it is lenient."""
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def notes(self) -> list[Problem]:
        """Warnings about valid data that is probably a mistake."""
        return [problem for problem in self.problems if problem.severity == "note"]

    @property
    def summary(self) -> str:
        return f"{format_count(len(self.errors), 'error')}, {format_count(len(self.notes), 'note')}"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.problems), self.summary])


class BakeError(ValueError):
    """A project has errors; `report` lists them."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        return f"The project failed to bake.\n{self.report}"

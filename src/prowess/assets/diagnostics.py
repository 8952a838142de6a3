"""Diagnostics for a project, and the log that collects them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from prowess.assets.loading.source_tree import KeyPath, SourceTree, unpack_cell_position
from prowess.assets.name_lookup import (
    MAX_COMPARISONS,
    find_closest_name,
    normalize_nfc,
    quote_value,
)
from prowess.text import escape_control_characters, format_cell_address, format_source_location

Severity = Literal["error", "note"]

_MAX_LISTED_NAMES = 12
_MAX_REPEATED_PROBLEMS = 5


@dataclass(frozen=True)
class Problem:
    """One diagnostic. `file` and `line` are None for assets built in Python."""

    code: str
    severity: Severity
    file: str | None
    line: int | None
    cause: str
    remedy: str

    def __str__(self) -> str:
        location = escape_control_characters(format_source_location(self.file, self.line))
        return f"{location}{self.severity} [{self.code}] {self.cause}\n    {self.remedy}"


class ProblemLog:
    """Collects unique problems, and resolves their source locations."""

    def __init__(self, source: SourceTree) -> None:
        self.source = source
        self._problems: dict[Problem, None] = {}
        self.error_count = 0
        self._comparison_count = 0
        self._repeat_counts: Counter[tuple[int, str]] = Counter()

    @property
    def problems(self) -> list[Problem]:
        return list(self._problems)

    def add_problem(self, problem: Problem) -> None:
        self.error_count += problem.severity == "error" and problem not in self._problems
        self._problems[problem] = None

    def add_error_at(self, code: str, position: int, cause: str, hint: str) -> None:
        """Add an error at a packed source `position`, for use before the tree has key paths."""
        self._add_at_position(code, "error", position, cause, hint)

    def add_note_at(self, code: str, position: int, cause: str, hint: str) -> None:
        self._add_at_position(code, "note", position, cause, hint)

    def add_error(self, code: str, path: KeyPath, cause: str, hint: str) -> None:
        self._add_at_path(code, "error", path, cause, hint)

    def add_note(self, code: str, path: KeyPath, cause: str, hint: str) -> None:
        self._add_at_path(code, "note", path, cause, hint)

    def report_unknown_name(
        self, noun: str, name: str, known_names: Collection[str], path: KeyPath
    ) -> None:
        hint = self.suggest_name(name, known_names) or f"Define the {noun}, or correct the name."
        self.add_error("unknown-name", path, f"no {noun} is named {quote_value(name)}", hint)

    def find_closest_name(
        self, name: object, known_names: Collection[str], cutoff: float = 0.6
    ) -> str | None:
        self._comparison_count += len(known_names)
        if self._comparison_count > MAX_COMPARISONS:
            return None
        return find_closest_name(name, known_names, cutoff)

    def suggest_name(self, name: object, known_names: Collection[str]) -> str:
        """Return a hint with the closest match, else all `known_names` if few, else ""."""
        if match := self.find_closest_name(name, known_names):
            if normalize_nfc(match) == normalize_nfc(str(name)):
                return (
                    "A defined name differs only in the Unicode normalization of its accents. "
                    "Copy it from its definition."
                )
            return f"Did you mean {quote_value(match)}?"
        return (
            f"Choose from: {', '.join(known_names)}."
            if 0 < len(known_names) <= _MAX_LISTED_NAMES
            else ""
        )

    def _add_at_path(
        self, code: str, severity: Severity, path: KeyPath, cause: str, hint: str
    ) -> None:
        position = self.source.get_position(path)
        if self.source.tables and position:
            # A mistake in a template repeats in every row.
            repeat_key = unpack_cell_position(position)[2] or position, cause
            self._repeat_counts[repeat_key] += 1
            if self._repeat_counts[repeat_key] > _MAX_REPEATED_PROBLEMS:
                return
        _, line = self.source.decode_position(position)
        # List indices are redundant when the message has a line number.
        keys = [
            key for _, key in self.source.resolve_path(path) if not (line and isinstance(key, int))
        ]
        label = "".join(f"[{key}]" if isinstance(key, int) else f".{key!s:.80}" for key in keys)
        self._add_at_position(
            code, severity, position, f"{label[1:]}: {cause}" if label else cause, hint
        )

    def _add_at_position(
        self, code: str, severity: Severity, position: int, cause: str, hint: str
    ) -> None:
        location = self.source.decode_position(position)
        row_position, column_index, template_position = unpack_cell_position(position)
        if column_index >= 0:
            line = location[1] or 0
            sheet, headings = self.source.tables[row_position - line]
            if headings is None:
                cause = f"cell {format_cell_address(sheet, line, column_index)}: {cause}"
            else:
                cause = f"row {line}, column {quote_value(headings[column_index])}: {cause}"
                location = location[0], None
            if template_position:
                file, template_line = self.source.decode_position(template_position)
                hint += f" The template is at {file}:{template_line}."
        self.add_problem(
            Problem(
                code,
                severity,
                *location,
                escape_control_characters(cause),
                escape_control_characters(hint),
            )
        )

"""Lookup of named entries in an imported file."""

from pathlib import Path

from prowess.assets.importers.results import make_import_problem
from prowess.assets.name_lookup import (
    MAX_COMPARISONS,
    find_closest_name,
    normalize_nfc,
    quote_value,
)

_MAX_LISTED_NAMES = 200


class NameIndex:
    """The names of a file's rows, tags, nodes or animations."""

    def __init__(self, path: Path, noun: str, names: list[str]) -> None:
        self._path = path
        self._noun = noun
        self.names = names
        self._comparison_count = 0
        self._indices_by_name: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            self._indices_by_name.setdefault(normalize_nfc(name), []).append(index)

    def __str__(self) -> str:
        if not self.names:
            return f"The file has no {self._noun}s."
        listed_names = ", ".join(map(quote_value, self.names[:_MAX_LISTED_NAMES]))
        unlisted_count = len(self.names) - _MAX_LISTED_NAMES
        suffix = f" and {unlisted_count:,} more" if unlisted_count > 0 else ""
        return f"Available {self._noun}s: {listed_names}{suffix}."

    def get_indices(self, name: str) -> list[int]:
        """Return the indices of all entries named `name`. Raise ImportProblem if there is none."""
        if indices := self._indices_by_name.get(normalize_nfc(str(name))):
            return indices
        self._comparison_count += len(self.names)
        match = (
            find_closest_name(name, self.names)
            if self._comparison_count <= MAX_COMPARISONS
            else None
        )
        hint = f"Did you mean {quote_value(match)}? " if match else ""
        raise make_import_problem(
            self._path, f"has no {self._noun} named {quote_value(name)}", f"{hint}{self}"
        )

    def get_unique_index(self, name: str) -> int:
        """Return the index of `name`. Raise ImportProblem unless exactly one entry has it."""
        first, *duplicates = self.get_indices(name)
        if duplicates:
            cause = f"has {len(duplicates) + 1} {self._noun}s named {quote_value(name)}"
            raise make_import_problem(self._path, cause, "Rename all but one.")
        return first

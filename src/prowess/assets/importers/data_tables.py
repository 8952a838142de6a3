"""Importer for tables with named columns: CSV, xlsx, and Unreal's DataTable exports."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from prowess.assets.importers.cells import Record
from prowess.assets.importers.file_reading import parse_json
from prowess.assets.importers.foreign_formats import reject_foreign_format
from prowess.assets.importers.grids import MAX_CELLS, Grid, read_grid_or_text
from prowess.assets.importers.name_index import NameIndex
from prowess.assets.importers.results import make_import_problem
from prowess.assets.name_lookup import normalize_nfc

_MAX_TITLE_ROWS = 50
_MAX_STRUCT_DEPTH = 16
_TOTAL_LABELS = ("total", "totals", "grand total")
_QUOTED = r'"((?:[^"\\]|\\.)*+)"'
_LOCALIZED_TEXT = re.compile(rf'(?:NSLOCTEXT\("[^"]*", *"[^"]*", *|INVTEXT\(){_QUOTED}\)')
_STRUCT_START = re.compile(r'\(+(?:\w+=(?!=)|"|\)|-?[\d.]++,-?[\d.,-]++\)$)')
_STRUCT_TOKEN = re.compile(rf'(\w++)=|{_LOCALIZED_TEXT.pattern}|{_QUOTED}|([()])|([^,()"]++)')


def normalize_heading(heading: object) -> str:
    return " ".join(normalize_nfc(format_cell(heading)).casefold().split())


def format_cell(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "r": "\r"}.get(match[1], match[1]), text)


def parse_unreal_value(cell: Any) -> Any:
    """Convert Unreal's text for a struct, an array, a tag or localized text to plain data."""
    if isinstance(cell, str):
        if match := _LOCALIZED_TEXT.fullmatch(cell):
            return _unescape(match[1])
        if _STRUCT_START.match(cell) and cell.endswith(")"):
            cell = _parse_struct(cell)
    if isinstance(cell, dict) and "GameplayTags" in cell:
        return cell["GameplayTags"]
    if isinstance(cell, dict) and cell.keys() == {"TagName"}:
        return "" if cell["TagName"] == "None" else cell["TagName"]
    return "" if cell is None else cell


def _parse_struct(text: str) -> Any:
    stack: list[tuple[str, list[tuple[str, Any]]]] = [("", [])]
    key = ""
    for name, localized, quoted, bracket, bare in _STRUCT_TOKEN.findall(text):
        if name:
            key = name
            continue
        if bracket == "(" and len(stack) <= _MAX_STRUCT_DEPTH:
            stack.append((key, []))
        elif bracket == ")" and len(stack) > 1:
            key, entries = stack.pop()
            is_struct = any(entry_key for entry_key, _ in entries)
            stack[-1][1].append((key, dict(entries) if is_struct else [v for _, v in entries]))
        elif bracket:
            return text
        elif not bare.isspace():
            stack[-1][1].append((key, bare.strip() or _unescape(localized or quoted)))
        key = ""
    return stack[0][1][0][1] if len(stack) == len(stack[0][1]) == 1 else text


class DataTable:
    """A table's rows. Its header is the first row that has the most of `column_names`."""

    def __init__(self, path: Path, sheet: str | None, column_names: Collection[str]) -> None:
        grid = read_grid_or_text(path, sheet)
        self.path, self.is_json = path, isinstance(grid, str)
        self.grid = _convert_json(path, grid) if isinstance(grid, str) else grid
        if not self.grid.records:
            raise make_import_problem(path, "has no rows", "Add a row of column names.")
        expected = {
            normalize_heading(part) for name in column_names for part in (name, name.split(".")[0])
        }
        header = max(
            self.grid.records[:_MAX_TITLE_ROWS],
            key=lambda record: (
                len(expected.intersection(map(normalize_heading, record.cells)))
                + ("---" in record.cells and "name" in expected)
            ),
        )
        self.headings = [format_cell(cell) for cell in header.cells]
        self._keys = [normalize_heading(cell) for cell in header.cells]
        if "---" in self._keys and "name" not in self._keys:
            self._keys[self._keys.index("---")] = "name"  # as in Unreal's JSON export
        self.records = [
            record
            for record in self.grid.records
            if record.line > header.line and record.cells != header.cells
        ]
        last_cells = self.records[-1].cells if self.records and not self.is_json else []
        if (
            next((normalize_heading(cell) for cell in last_cells if cell != ""), "")
            in _TOTAL_LABELS
        ):
            self.records.pop()
        width = len(self.headings)
        for line, cells in self.records:
            if len(cells) < len(header.cells) - _count_trailing_blanks(header.cells) or any(
                cell != "" for cell in cells[width:]
            ):
                cause = f"has {len(cells)} cells in row {line}; expected {width}"
                hint = "Write a separator for each empty cell, and quote text that contains one."
                raise make_import_problem(path, cause, hint, line)
            cells += [""] * (width - len(cells))

    def find_column(self, name: str) -> tuple[int, list[str]]:
        """Return the index of the column `name`, and the struct fields that follow its name."""
        heading, *fields = [name] if normalize_heading(name) in self._keys else name.split(".")
        key = normalize_heading(heading)
        if self._keys.count(key) == 1:
            return self._keys.index(key), fields
        # The lookup raises the error for a missing or repeated name.
        pairs = zip(self._keys, self.headings, strict=True)
        names = [heading if other == key else text for other, text in pairs if text]
        return NameIndex(self.path, "column", names).get_unique_index(heading), fields


def _count_trailing_blanks(cells: list[Any]) -> int:
    return next(index for index, cell in enumerate(reversed(cells)) if cell != "")


def _strip_text(cell: Any) -> Any:
    return cell.strip() if isinstance(cell, str) else cell


def _convert_json(path: Path, text: str) -> Grid:
    entries = parse_json(path, text)
    reject_foreign_format(path, entries, "a DataTable")
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        hint = 'Expected a list of rows such as {"Name": "Sword", "Damage": 5}.'
        raise make_import_problem(path, "is not a DataTable", hint)
    headings = list({key: None for entry in entries for key in entry})
    if not 0 < (cell_count := len(headings) * len(entries)) <= MAX_CELLS:
        cause = f"has {cell_count:,} cells; expected 1 to {MAX_CELLS:,}"
        raise make_import_problem(path, cause, "Export another table.")
    rows = [
        Record(number, [_strip_text(entry.get(key, "")) for key in headings])
        for number, entry in enumerate(entries, 1)
    ]
    return Grid([Record(0, headings), *rows], ".")

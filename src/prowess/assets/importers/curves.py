"""Importer for Unreal's curve tables, in CSV, xlsx or JSON."""

from dataclasses import dataclass
from itertools import dropwhile, zip_longest
from pathlib import Path
from typing import Any

from prowess.assets.importers.cells import InvalidCell, parse_number
from prowess.assets.importers.data_tables import format_cell
from prowess.assets.importers.file_reading import FilePath, parse_json
from prowess.assets.importers.foreign_formats import reject_foreign_format
from prowess.assets.importers.grids import Grid, read_grid_or_text
from prowess.assets.importers.name_index import NameIndex
from prowess.assets.importers.results import ImportProblem, make_import_problem
from prowess.assets.name_lookup import quote_value
from prowess.text import format_cell_address

_CSV_FORMAT_HINT = (
    "Write the levels in the first row, as in `---,1,5,10`, then a name and values in each row."
)
_JSON_FORMAT_HINT = 'Expected a list of rows such as {"Name": "Health", "1": 5, "10": 40}.'


@dataclass(frozen=True)
class _Row:
    name: str
    cells: list[tuple[Any, Any]]
    """Unparsed (level, value) pairs."""
    line: int | None = None
    error: str | None = None
    """A format error, which is raised only if this row is requested."""


@dataclass(frozen=True)
class _Table:
    rows: list[_Row]
    decimal_mark: str | None
    """None if the file's numbers do not determine it."""
    sheet: str | None = None
    first_value_column: int = 0


class CurveTable:
    """A parsed curve table, from which any number of rows can be read."""

    def __init__(self, path: Path, sheet: str | None = None) -> None:
        grid = read_grid_or_text(path, sheet)
        self._path = path
        self._table = _parse_json(path, grid) if isinstance(grid, str) else _parse_grid(path, grid)
        self._names = NameIndex(path, "row", [row.name for row in self._table.rows])

    def get_curve(self, name: str) -> dict[float, float]:
        *duplicates, row = (self._table.rows[index] for index in self._names.get_indices(name))
        if duplicates:
            raise self._make_row_problem(
                row, f"{len(duplicates) + 1} times", "Rename or remove all but one."
            )
        if row.error:
            raise self._make_row_problem(row, row.error, _CSV_FORMAT_HINT)
        keys = [
            (self._parse_number(row, level, index), self._parse_number(row, value, index))
            for index, (level, value) in enumerate(row.cells)
            if value != ""
        ]
        if not keys:
            raise self._make_row_problem(
                row, "with no values", "Add a value for at least one level."
            )
        if len(dict(keys)) < len(keys):
            raise self._make_row_problem(
                row, "with two values for one level", "Remove the duplicate level."
            )
        return dict(sorted(keys))

    def _parse_number(self, row: _Row, cell: Any, index: int) -> float:
        value: Any = parse_number(cell, self._table.decimal_mark) if isinstance(cell, str) else cell
        if type(value) in (int, float):
            return float(value)
        if not isinstance(value, InvalidCell):
            cause = f"{quote_value(cell)} is not a number"
            value = InvalidCell(cause, "Write a finite number, such as 1234.5.")
        error_text = f"in which {value.cause}"
        if row.line:
            column = self._table.first_value_column + index
            error_text += f" (cell {format_cell_address(self._table.sheet, row.line, column)})"
        raise self._make_row_problem(row, error_text, value.remedy)

    def _make_row_problem(self, row: _Row, error_text: str, hint: str) -> ImportProblem:
        return make_import_problem(
            self._path, f"has a row {quote_value(row.name)} {error_text}", hint, row.line
        )


def read_curve(path: FilePath, row: str, sheet: str | None = None) -> dict[float, float]:
    """Read one row of a curve table as {level: value}, in ascending order of level."""
    return CurveTable(Path(path), sheet).get_curve(row)


def _parse_json(path: Path, text: str) -> _Table:
    entries = parse_json(path, text)
    reject_foreign_format(path, entries, "a curve table")
    if not isinstance(entries, list):
        raise make_import_problem(path, "is not a curve table", _JSON_FORMAT_HINT)
    rows = []
    for entry_number, entry in enumerate(entries, start=1):
        name = entry.pop("Name", None) if isinstance(entry, dict) else None
        if not isinstance(name, str):
            raise make_import_problem(
                path, f'has no "Name" in entry {entry_number}', _JSON_FORMAT_HINT
            )
        cells = [
            (key.strip(), str(value).strip()) for key, value in entry.items() if value is not None
        ]
        rows.append(_Row(name.strip(), cells))
    return _Table(rows, ".")


def _parse_grid(path: Path, grid: Grid) -> _Table:
    # Skip title rows. The header has a level after its first cell.
    records = list(dropwhile(lambda record: not _is_header(record.cells), grid.records))
    if not records:
        cause = "is not a curve table: no row lists levels"
        raise make_import_problem(path, cause, _CSV_FORMAT_HINT)
    (header_line, header), *body = records
    first_column = min(
        next(index for index, cell in enumerate(cells) if cell != "") for _, cells in records
    )
    levels = header[first_column + 1 :]
    while levels and levels[-1] == "":
        levels.pop()
    for level in levels:
        if isinstance(level, InvalidCell):
            cause = f"has a heading in which {level.cause}"
            raise make_import_problem(path, cause, level.remedy, header_line)
        if level != "" and not _is_number(level):
            cause = f"has the heading {quote_value(level)}; expected a numeric level"
            raise make_import_problem(path, cause, _CSV_FORMAT_HINT, header_line)

    rows = []
    for line, cells in body:
        name, *values = cells[first_column:]
        pairs = list(zip_longest(levels, values, fillvalue=""))
        error_text = None
        if any(value != "" and level == "" for level, value in pairs):
            error_text = "with a value in a column that has no level"
        elif len(values) < len(levels):
            error_text = f"that is truncated: {len(values)} cells for {len(levels)} levels"
        if name != "":
            rows.append(_Row(format_cell(name), pairs, line, error_text))
    return _Table(rows, grid.decimal_mark, grid.sheet, first_column + 1)


def _is_number(cell: Any) -> bool:
    return isinstance(cell, int | float) or parse_number(str(cell), ".") is not None


def _is_header(cells: list[Any]) -> bool:
    return any(map(_is_number, cells[1:]))

"""Reading of a CSV file or an xlsx sheet as rows of cells."""

import csv
import io
import posixpath
import re
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from prowess.assets.importers.cells import ERROR_CELL, InvalidCell, Record, detect_decimal_mark
from prowess.assets.importers.file_reading import MAX_TEXT_BYTES, decode_table, read_bytes
from prowess.assets.importers.name_index import NameIndex
from prowess.assets.importers.results import REEXPORT_HINT, ImportProblem, make_import_problem
from prowess.assets.name_lookup import quote_value
from prowess.extras import require_extra

MAX_CELLS = 2_000_000
MAX_UNPACKED_BYTES = 64 * 2**20

_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[\r\n]')
_SIZE_HINT = "Move the data to a smaller file, and delete stray cells far from it."
_FORMULA_WITHOUT_RESULT = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)><(?!/)')


class Grid(NamedTuple):
    records: list[Record]
    """The rows that are neither empty nor a comment."""
    decimal_mark: str | None
    sheet: str | None = None
    separator: str = ","


def read_grid_or_text(path: Path, sheet: str | None) -> Grid | str:
    """Return the grid of a workbook or a CSV file, or the text of a JSON file."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(path, data, sheet)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        cause = "is an Excel 97 workbook, or has a password"
        raise make_import_problem(path, cause, "Save it as .xlsx, with no password.")
    if sheet is not None:
        cause = f"is not a workbook, so it has no sheet {quote_value(sheet)}"
        raise make_import_problem(path, cause, "Remove `sheet`.")
    text = decode_table(path, data)
    is_json = path.suffix.lower() == ".json" or re.match(r"\s*\[\s*\{", text)
    return text if is_json else _parse_csv(path, text)


def _is_data_row(cells: list[Any]) -> bool:
    first_cell = str(cells[0]) if cells else ""
    is_comment = first_cell[:1] == "#" != first_cell and not ERROR_CELL.fullmatch(first_cell)
    return not is_comment and cells.count("") < len(cells)


def _split_records(path: Path, text: str, separator: str) -> list[Record]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        # Rows are numbered as a spreadsheet shows them, even if a cell has several lines.
        records = [Record(line, [*map(str.strip, row)]) for line, row in enumerate(reader, 1)]
    except csv.Error as error:
        hint = "Check its quotes."
        raise make_import_problem(path, f"is not CSV: {error}", hint, reader.line_num) from None
    return [record for record in records if _is_data_row(record.cells)]


def _parse_csv(path: Path, text: str) -> Grid:
    def score_separator(separator: str) -> tuple[bool, int, bool, int]:
        widths = [len(cells) for _, cells in _split_records(path, text[:65536], separator)[:50]]
        counts = Counter(width for width in widths if width > 1)
        width, row_count = counts.most_common(1)[0] if counts else (0, 0)
        # The comma loses a tie, because it can be the decimal mark of the other separators.
        return bool(counts), row_count, separator != ",", width

    hint = _SEPARATOR_HINT.match(text)
    separator = hint[1] if hint and hint[1] in "\t;|," else max("\t;|,", key=score_separator)
    if (cell_count := text.count(separator) + text.count("\n")) > MAX_CELLS:
        raise _make_size_problem(path, cell_count)
    records = _split_records(path, text, separator)[bool(hint) :]
    cells = (cell for record in records for cell in record.cells)
    return Grid(records, detect_decimal_mark(cells, separator), None, separator)


def _make_size_problem(path: Path, cell_count: int) -> ImportProblem:
    cause = f"is too large: {cell_count:,} cells (limit {MAX_CELLS:,})"
    return make_import_problem(path, cause, _SIZE_HINT)


def _check_archive(path: Path, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
            cause = f"is too large: {size:,} bytes unpacked (limit {MAX_UNPACKED_BYTES >> 20} MB)"
            raise make_import_problem(path, cause, _SIZE_HINT)
        for member in archive.infolist():
            # Reading also verifies the declared size.
            if match := _FORMULA_WITHOUT_RESULT.search(archive.read(member)):
                cause = f"has no stored result for the formula in cell {match[1].decode()}"
                raise make_import_problem(path, cause, "Open it in a spreadsheet, and save it.")


def _check_sheet_extent(path: Path, data: bytes, sheet: str) -> None:
    """Reject a stray distant cell before the reader allocates the whole rectangle up to it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = next(element.attrib for element in sheets if element.get("name") == sheet)
        link_id = next(value for key, value in attributes.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
        cells = _FILLED_CELL.findall(archive.read(posixpath.join("/xl", target)[1:]))
    row_count = max((int(row) for _, row in cells), default=0)
    column_count = 0
    for letter in max((column.rjust(3) for column, _ in cells), default=b"").strip():
        column_count = 26 * column_count + letter - ord("A") + 1
    if row_count * column_count > MAX_CELLS:
        raise _make_size_problem(path, row_count * column_count)


def _read_workbook(path: Path, data: bytes, sheet: str | None) -> Grid:
    try:
        require_extra("xlsx", "python_calamine")
    except ModuleNotFoundError as error:
        raise make_import_problem(path, "is an xlsx workbook", str(error)) from None
    import python_calamine as calamine

    def convert_cell(cell: Any) -> Any:
        if isinstance(cell, calamine.CellError):
            return InvalidCell(f"the cell has the error {cell.value}", "Correct its formula.")
        if isinstance(cell, str):
            return cell.strip()
        if isinstance(cell, int | float):
            return cell
        return InvalidCell(f"the cell is the date or time {cell}", "Format it as a number.")

    try:
        _check_archive(path, data)
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            names = NameIndex(path, "sheet", workbook.sheet_names)
            if sheet is None and len(names.names) != 1:
                hint = f"Select one with `sheet`. {names}"
                raise make_import_problem(path, f"has {len(names.names)} sheets", hint)
            index = 0 if sheet is None else names.get_unique_index(sheet)
            _check_sheet_extent(path, data, names.names[index])
            worksheet = workbook.get_sheet_by_index(index, load_merged_cells=False)
            last_row, last_column = worksheet.end or (0, 0)
            if (cell_count := (last_row + 1) * (last_column + 1)) > MAX_CELLS:
                raise _make_size_problem(path, cell_count)
            rows: Any = worksheet.to_python(skip_empty_area=False, preserve_errors=True)
    except ImportProblem:
        raise
    except Exception as error:  # zipfile, its codecs and calamine share no base class.
        cause = f"is not a readable xlsx workbook: {error!s:.200}"
        raise make_import_problem(path, cause, REEXPORT_HINT) from None
    records = [Record(line, [*map(convert_cell, row)]) for line, row in enumerate(rows, 1)]
    records = [record for record in records if _is_data_row(record.cells)]
    cells = (cell for record in records for cell in record.cells)
    return Grid(records, detect_decimal_mark(cells, ","), names.names[index])

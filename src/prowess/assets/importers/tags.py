"""Importer for Unreal's DefaultGameplayTags.ini, and its tag DataTables.

configparser cannot parse it: keys repeat, and a prefix selects add, remove or clear.
"""

import io
import re
from pathlib import Path

from prowess.assets.importers.data_tables import DataTable, format_cell, parse_unreal_value
from prowess.assets.importers.file_reading import FilePath, read_text
from prowess.assets.importers.results import make_import_problem

_ENTRY = re.compile(r"\s*+([-+.!]?)(?:Restricted)?GameplayTagList\s*+=(.*)", re.IGNORECASE)
_FIELD = re.compile(r'(?<!\w)(\w++)\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"|([^,()"]*+))')
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_FORMAT_HINT = 'Each tag has a line such as +GameplayTagList=(Tag="State.Stunned",DevComment="").'


def read_tags(path: FilePath) -> list[str]:
    """Read the unique tags of the file, in file order."""
    path = Path(path)
    if path.suffix.lower() in (".csv", ".tsv", ".json", ".xlsx"):
        table = DataTable(path, None, ["Tag"])
        column, _ = table.find_column("Tag")
        cells = (parse_unreal_value(record.cells[column]) for record in table.records)
        return list({format_cell(cell): None for cell in cells if cell != ""})
    tags: dict[str, None] = {}
    for line_number, line in enumerate(io.StringIO(read_text(path), newline=None), start=1):
        entry = _ENTRY.match(line)
        if entry is None:
            if line.startswith("+") and "=" not in line:
                raise make_import_problem(path, "has a truncated entry", _FORMAT_HINT, line_number)
        elif entry[1] == "!":
            tags.clear()
        elif entry[1] == "-":
            tags.pop(_parse_tag_entry(path, entry[2], line_number), None)
        else:
            tags[_parse_tag_entry(path, entry[2], line_number)] = None
    if not tags:
        raise make_import_problem(path, "lists no gameplay tags", _FORMAT_HINT)
    return list(tags)


def _parse_tag_entry(path: Path, value: str, line: int) -> str:
    unquoted = _QUOTED.sub("", value)
    if "(" not in unquoted or ")" not in unquoted:
        raise make_import_problem(path, "has a truncated entry", _FORMAT_HINT, line)
    for key, quoted_value, unquoted_value in _FIELD.findall(value):
        if key.lower() == "tag" and (tag := (quoted_value or unquoted_value).strip()):
            return tag
    raise make_import_problem(path, "has an entry with no tag", _FORMAT_HINT, line)

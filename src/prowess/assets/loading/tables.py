"""Expansion of `tables`: each row of a spreadsheet fills in a template of assets."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from prowess.assets.diagnostics import ProblemLog
from prowess.assets.importers.cells import InvalidCell, Record, detect_decimal_mark, parse_number
from prowess.assets.importers.data_tables import DataTable, format_cell, parse_unreal_value
from prowess.assets.importers.results import ImportProblem
from prowess.assets.loading.source_tree import (
    MappingNode,
    NodeBudget,
    SequenceNode,
    SizeLimitError,
    TableSource,
    pack_cell_position,
    resolve_relative_path,
)
from prowess.assets.models.project import TableImport
from prowess.assets.name_lookup import quote_value
from prowess.text import format_source_location

_PLACEHOLDER = re.compile(r"\$(?:\$|\{([^{}]+)\}|([^\W\d]\w*))")
_OPERATOR = r"[-+*/%<>=]"
_ENDS_WITH_OPERATOR, _STARTS_WITH_OPERATOR = (
    re.compile(rf"{_OPERATOR}\s*$"),
    re.compile(rf"\s*{_OPERATOR}"),
)
_SPACED_OPERATOR = re.compile(rf"\s(?:{_OPERATOR}++|!=|if|and|or)\s")
_FORMULA_TERM = re.compile(r"\b(?:(?:source|target|caller)\.\w++|level\b|stacks\b|[a-z]++\()")
_TEXT_KEYS = ("text", "file", "name")
_BOOLEANS = {"true": True, "false": False}
_OMITTED = object()


class _CellError(Exception):
    """The arguments are a column index, a cause and a remedy."""


def _find_columns(node: Any) -> list[str]:
    if isinstance(node, str):
        return [name for match in _PLACEHOLDER.finditer(node) if (name := match[1] or match[2])]
    if isinstance(node, dict):
        node = [part for pair in node.items() for part in pair]
    return [name for item in node for name in _find_columns(item)] if isinstance(node, list) else []


def _needs_parentheses(cell_text: str, placeholder: re.Match[str]) -> bool:
    """Return True if `cell_text` is a formula whose meaning an adjacent operator could change."""
    template = placeholder.string
    before, after = template[: placeholder.start()], template[placeholder.end() :]
    if not (_ENDS_WITH_OPERATOR.search(before) or _STARTS_WITH_OPERATOR.match(after)):
        return False
    if cell_text.startswith("-") and after.lstrip().startswith("**"):
        return True
    if _SPACED_OPERATOR.search(cell_text):
        return True
    # Without spaces, other words make it a name or a path, such as Fire-Bolt.
    has_other_words = any(map(str.isalpha, _FORMULA_TERM.sub("", cell_text)))
    return not has_other_words and re.search(_OPERATOR, cell_text[1:]) is not None


def _split_list(text: str, decimal_mark: str | None) -> list[str]:
    if text.startswith("(") and text.endswith(")") and text.count("(") == 1:
        text = text[1:-1]  # as Unreal exports an array
    parts = [part.strip() for part in re.split(r"[;|\n]", text)]
    # Beside another separator, the comma in 1,5 belongs to the number.
    if len(parts) > 1 and all(
        parse_number(part, decimal_mark) is not None for part in parts if part
    ):
        return parts
    return [item.strip() for part in parts for item in part.split(",")]


def expand_tables(
    document: Any, directory: Path, log: ProblemLog, budget: NodeBudget
) -> tuple[list[MappingNode], list[str]] | None:
    """Remove `tables` from `document`. Return the new documents and the files that they reference.

    Return None if a table was unreadable.
    """
    if not isinstance(document, MappingNode) or "tables" not in document:
        return [], []
    entries, position = document.pop("tables") or SequenceNode(), document.positions["tables"]
    is_list = isinstance(entries, SequenceNode)
    pairs: list[tuple[Any, int]]
    pairs = list(zip(entries, entries.positions, strict=True)) if is_list else [(entries, position)]
    documents, files = [], list[str]()
    for entry, position in pairs:
        try:
            options = TableImport.model_validate(entry)
            expander = _TableExpander(options, directory, log, budget, files)
            documents.append(expander.expand_template(entry["template"]))
        except ValidationError as failure:
            for error in failure.errors():
                cause = f"{'.'.join(map(str, ('tables', *error['loc'])))}: {error['msg']}"
                hint = f"Valid keys: {', '.join(TableImport.model_fields)}."
                log.add_error_at("bad-value", position, cause, hint)
        except ImportProblem as problem:
            location = format_source_location(options.file, problem.line)
            log.add_error_at("bad-import", position, location + problem.cause, problem.remedy)
        except SizeLimitError as error:
            log.add_error_at("too-big", position, str(error), "Use fewer rows.")
    return (documents, files) if len(documents) == len(pairs) else None


class _TableExpander:
    def __init__(
        self,
        options: TableImport,
        directory: Path,
        log: ProblemLog,
        budget: NodeBudget,
        referenced_files: list[str],
    ) -> None:
        names = dict.fromkeys(_find_columns(options.template))
        if not names:
            raise ImportProblem("the template names no column", "Name each asset, as in $Name.")
        path = resolve_relative_path(directory, options.file)
        self._table = table = DataTable(path, options.sheet, names)
        self._columns = {name: table.find_column(name) for name in names}
        self._defaults = {table.find_column(name)[0]: v for name, v in options.defaults.items()}
        self._list_columns = {table.find_column(name)[0] for name in options.lists}
        self._decimal_mark = table.grid.decimal_mark
        if self._list_columns and not table.is_json:  # The list 10,20 shows no decimal mark.
            cells = (
                cell
                for record in table.records
                for column, cell in enumerate(record.cells)
                if column not in self._list_columns
            )
            self._decimal_mark = detect_decimal_mark(cells, table.grid.separator)
        self._log, self._budget, self._referenced_files = log, budget, referenced_files
        self._base_position = log.source.add_file(path)
        log.source.tables[self._base_position] = TableSource(
            table.grid.sheet, table.headings if table.is_json else None
        )
        self._record = Record(0, [])
        self._cell_column: int | None = None
        """The first column that the entry being built has read."""

    def expand_template(self, node: Any) -> Any:
        """Repeat the outermost keys and list items that name a column, once for each row."""
        if not isinstance(node, MappingNode | SequenceNode) or not _find_columns(node):
            return self._fill_node(node, 0)
        output = type(node)()
        for key, value in node.items() if isinstance(node, MappingNode) else enumerate(node):
            position = node.positions[key]
            if isinstance(output, SequenceNode):
                for record in self._table.records[: None if _find_columns(value) else 1]:
                    self._add_entry_or_report(record, output, key, value, position)
            elif _find_columns(key):
                for record in self._table.records:
                    self._add_entry_or_report(record, output, key, value, position)
            elif isinstance(value, str) and _find_columns(value):
                cause = (
                    f"{quote_value(value)} is not inside a key or a list item that names a column"
                )
                raise ImportProblem(cause, "Name the asset after a column, as in $Name.")
            else:
                output.set_entry(key, self.expand_template(value), position)
        return output

    def _add_entry_or_report(
        self, record: Record, output: Any, key: Any, value: Any, position: int
    ) -> None:
        self._record = record
        try:
            self._add_entry(output, key, value, position)
        except _CellError as error:
            column, cause, remedy = error.args
            cell = pack_cell_position(self._base_position + self._record.line, column, position)
            self._log.add_error_at("bad-cell", cell, cause, remedy)

    def _add_entry(self, output: Any, key: Any, template: Any, position: int) -> None:
        outer_column, self._cell_column = self._cell_column, None
        if type(key) is str and "$" in key:
            key = self._fill_text(key)
            if key in output:
                line = self._log.source.decode_position(output.positions[key])[1]
                cause = f"{quote_value(key)} is already defined by row {line}"
                raise _CellError(self._cell_column or 0, cause, "Rename or remove one of them.")
        value = self._fill_node(template, position, is_text=key in _TEXT_KEYS)
        if (column := self._cell_column) is not None:
            position = pack_cell_position(self._base_position + self._record.line, column, position)
        if outer_column is not None:
            self._cell_column = outer_column
        if value is _OMITTED:
            return
        if type(output) is MappingNode:
            output[key], output.positions[key] = value, position
            if key == "file" and type(value) is str:
                self._referenced_files.append(value)
        else:
            for item in value if type(value) is SequenceNode and type(template) is str else [value]:
                output.append_item(item, position)

    def _fill_node(self, node: Any, position: int, *, is_text: bool = False) -> Any:
        if type(node) is str:
            if "$" not in node:
                return node
            match = _PLACEHOLDER.fullmatch(node)
            if match and (name := match[1] or match[2]):
                return self._convert_cell(*self._read_cell(name), position)
            return self._fill_text(node, may_be_formula=not is_text)
        if type(node) is not MappingNode and type(node) is not SequenceNode:
            return node
        self._budget.consume_nodes(len(node) + 1)
        output = type(node)()
        for key, value in node.items() if isinstance(node, MappingNode) else enumerate(node):
            self._add_entry(output, key, value, node.positions[key])
        return output

    def _read_cell(self, name: str) -> tuple[int, Any]:
        column, fields = self._columns[name]
        if self._cell_column is None:
            self._cell_column = column
        cell = parse_unreal_value(self._record.cells[column])
        for field in fields if cell != "" else ():
            if not isinstance(cell, dict) or field not in cell:
                cause = f"{quote_value(cell)} has no field {quote_value(field)}"
                raise _CellError(column, cause, "Correct the cell or the template.")
            cell = parse_unreal_value(cell[field])
        if type(cell) is InvalidCell:
            raise _CellError(column, *cell)
        return column, self._defaults.get(column, "") if cell == "" else cell

    def _convert_cell(self, column: int, cell: Any, position: int) -> Any:
        if cell == "":
            return _OMITTED
        if column in self._list_columns and not isinstance(cell, list):
            cell = _split_list(format_cell(cell), self._decimal_mark)
        if not isinstance(cell, list):
            return self._convert_scalar(column, cell)
        items = SequenceNode()
        position = pack_cell_position(self._base_position + self._record.line, column, position)
        for item in map(parse_unreal_value, cell):
            if item != "":
                items.append_item(self._convert_scalar(column, item), position)
        return items

    def _convert_scalar(self, column: int, cell: Any) -> Any:
        if isinstance(cell, dict | list):
            cause = f"the cell holds the struct {quote_value(cell)}"
            raise _CellError(column, cause, "Name one field, as in ${Column.Field}.")
        if type(cell) is not str:
            return cell
        number = parse_number(cell, self._decimal_mark)
        if isinstance(number, InvalidCell):
            raise _CellError(column, *number)
        return _BOOLEANS.get(cell.lower(), cell) if number is None else number

    def _fill_text(self, text: str, *, may_be_formula: bool = False) -> str:
        def replace_placeholder(match: re.Match[str]) -> str:
            cell_text = self._format_placeholder(match)
            is_operand = may_be_formula and not cell_text.isalnum()
            return (
                f"({cell_text})"
                if is_operand and _needs_parentheses(cell_text, match)
                else cell_text
            )

        return _PLACEHOLDER.sub(replace_placeholder, text)

    def _format_placeholder(self, match: re.Match[str]) -> str:
        if not (name := match[1] or match[2]):
            return "$"
        column, cell = self._read_cell(name)
        if cell == "":
            cause = f"the cell is empty, but {quote_value(match.string)} needs its value"
            raise _CellError(column, cause, "Fill it in, or add the column to `defaults`.")
        value = self._convert_scalar(column, cell)
        # Names such as 007 and TRUE keep their spelling; 2,5 and 25% become formula syntax.
        return cell if type(cell) is str and cell.isalnum() else format_cell(value)

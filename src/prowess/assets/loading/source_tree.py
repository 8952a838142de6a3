"""Project data with the source location of each entry."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pydantic import BaseModel

MAX_DEPTH = 64
MAX_NODES = 5_000_000
"""For a whole project. 5,000 effects and abilities need about 200,000."""

KeyPath = tuple[str | int, ...]
"""The keys and indices that lead to an entry, such as ("effects", "Burn", "modifiers", 0)."""
Location = tuple[str | None, int | None]
"""A file and a line; both are None for assets built in Python."""

_SCALAR_TYPES = frozenset((str, int, float, bool))
_LINE_BITS = 32
_COLUMN_SHIFT = 56
_TEMPLATE_SHIFT = 80
_LINE_MASK = (1 << _LINE_BITS) - 1
_ROW_MASK = (1 << _COLUMN_SHIFT) - 1


class TableSource(NamedTuple):
    sheet: str | None
    headings: list[str] | None
    """Set for a JSON table, whose cells have no spreadsheet address."""


def pack_cell_position(row_position: int, column_index: int, template_position: int) -> int:
    """Return the position of a table's cell, which the template at `template_position` read."""
    return row_position | (column_index + 1) << _COLUMN_SHIFT | template_position << _TEMPLATE_SHIFT


def unpack_cell_position(position: int) -> tuple[int, int, int]:
    """Invert `pack_cell_position`. The column index is -1 if `position` is not a cell."""
    template_position, cell = divmod(position, 1 << _TEMPLATE_SHIFT)
    column_number, row_position = divmod(cell, 1 << _COLUMN_SHIFT)
    return row_position, column_number - 1, template_position


class MappingNode(dict[Any, Any]):
    """A mapping with each key's position. `was_pruned` is set if an invalid entry was removed."""

    __slots__ = ("positions", "was_pruned")

    def __init__(self) -> None:
        self.positions: dict[Any, int] = {}
        self.was_pruned = False

    def set_entry(self, key: Any, value: Any, position: int) -> None:
        self[key] = value
        self.positions[key] = position


class SequenceNode(list[Any]):
    """A list with each item's position. `was_pruned` is set if an invalid item was removed."""

    __slots__ = ("positions", "was_pruned")

    def __init__(self) -> None:
        self.positions: list[int] = []
        self.was_pruned = False

    def append_item(self, value: Any, position: int) -> None:
        self.append(value)
        self.positions.append(position)


class SizeLimitError(Exception):
    """The data exceeds a limit on nesting depth or size."""


@dataclass
class NodeBudget:
    """Limits the node count, so that aliases and self-referential data cannot expand forever."""

    remaining_count: int = MAX_NODES

    def __post_init__(self) -> None:
        self._limit = self.remaining_count

    def consume_nodes(self, node_count: int) -> None:
        self.remaining_count -= node_count
        if self.remaining_count < 0:
            raise self.make_error()

    def make_error(self) -> SizeLimitError:
        return SizeLimitError(f"the data expands to more than {self._limit:,} entries")


def make_depth_error() -> SizeLimitError:
    return SizeLimitError(f"the data is nested more than {MAX_DEPTH} levels deep")


def copy_tree(value: Any, budget: NodeBudget, depth: int = 0) -> Any:
    """Return a deep copy of `value` as tree nodes. A model becomes a mapping of its set fields."""
    if type(value) in _SCALAR_TYPES:
        return value
    if hasattr(value, "model_fields_set"):  # a pydantic model
        value = dict(_iterate_set_fields(value))
    if not isinstance(value, Mapping | list | tuple):
        return value
    if depth >= MAX_DEPTH:
        raise make_depth_error()
    budget.consume_nodes(len(value) + 1)
    if isinstance(value, Mapping):
        mapping = MappingNode()
        positions = value.positions if isinstance(value, MappingNode) else {}
        for key, item in value.items():
            mapping.set_entry(key, copy_tree(item, budget, depth + 1), positions.get(key, 0))
        return mapping
    items = SequenceNode()
    items.extend(copy_tree(item, budget, depth + 1) for item in value)
    items.positions = list(value.positions) if isinstance(value, SequenceNode) else [0] * len(value)
    return items


def _iterate_set_fields(model: BaseModel) -> Iterator[tuple[str, Any]]:
    for name, field_info in type(model).model_fields.items():
        value = model.__dict__.get(name)
        # A default list or dict that was mutated after construction is not in `model_fields_set`.
        if name in model.model_fields_set or (isinstance(value, list | dict) and value):
            yield field_info.alias or name, value


@dataclass
class SourceTree:
    """A project's merged data and its files.

    A position packs a 1-based file number and a line into one integer; 0 means no location.
    """

    root: MappingNode = field(default_factory=MappingNode)
    files: list[Path] = field(default_factory=list)
    blank_keys: list[tuple[MappingNode, str]] = field(default_factory=list)
    """Keys that were written with no value, as opposed to an explicit `null`."""
    tables: dict[int, TableSource] = field(default_factory=dict)
    """The spreadsheets among `files`, by base position."""

    def add_file(self, file: Path) -> int:
        """Register `file` and return its base position. Adding a line number yields a position."""
        self.files.append(file)
        return len(self.files) << _LINE_BITS

    def decode_position(self, position: int) -> Location:
        if not position:
            return None, None
        file_number = (position & _ROW_MASK) >> _LINE_BITS
        return str(self.files[file_number - 1]), position & _LINE_MASK or None

    def resolve_path(self, path: KeyPath) -> list[tuple[MappingNode | SequenceNode, Any]]:
        """Return each (container, key) along `path`, skipping keys that shorthand omits."""
        steps: list[tuple[MappingNode | SequenceNode, Any]] = []
        node: Any = self.root
        for key in path:
            in_list = isinstance(node, SequenceNode) and isinstance(key, int) and key < len(node)
            if in_list or (isinstance(node, MappingNode) and key in node):
                steps.append((node, key))
                node = node[key]
        return steps

    def get_position(self, path: KeyPath) -> int:
        steps = self.resolve_path(path)
        return steps[-1][0].positions[steps[-1][1]] if steps else 0

    def get_location(self, path: KeyPath) -> Location:
        """Return the file and line of the entry at `path`, or of its nearest existing ancestor."""
        return self.decode_position(self.get_position(path))

    def was_pruned(self, path: KeyPath) -> bool:
        """Return True if validation removed a child of this entry, so it may appear incomplete."""
        steps = self.resolve_path(path)
        node = steps[-1][0][steps[-1][1]] if steps else self.root
        return isinstance(node, MappingNode | SequenceNode) and node.was_pruned

    def resolve_file(self, path: KeyPath, relative_path: str) -> Path:
        """Resolve `relative_path` against the file that defines `path`, or the cwd if none does."""
        position, column_index, template_position = unpack_cell_position(self.get_position(path))
        file, _ = self.decode_position(position if column_index < 0 else template_position)
        return resolve_relative_path(Path(file).parent if file else Path(), relative_path)


def resolve_relative_path(directory: Path, relative_path: str) -> Path:
    # Accept backslashes, so that projects authored on Windows load on every platform.
    return directory / relative_path.replace("\\", "/")

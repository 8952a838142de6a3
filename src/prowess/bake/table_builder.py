"""Collects rows, and packs them into the arrays that the kernel's layout defines."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, SupportsIndex, get_args

import numpy as np

from prowess.assets.loading.source_tree import SizeLimitError
from prowess.kernel.layout.catalog import CatalogTables
from prowess.kernel.layout.types import get_ctype

MAX_ROWS = 5_000_000

RowFields = dict[str, Any]
"""Field name to value. Packing requires every field, so a layout change cannot go unnoticed."""
IndexRange = tuple[int, int]
EMPTY_RANGE: IndexRange = (0, 0)


class BakedMagnitude(NamedTuple):
    """A range of bytecode, or a constant if that range is empty."""

    code: IndexRange
    constant: float

    @property
    def is_constant(self) -> bool:
        return self.code == EMPTY_RANGE


def make_constant(value: float) -> BakedMagnitude:
    return tuple.__new__(BakedMagnitude, (EMPTY_RANGE, float(value)))  # twice as fast as a call


ZERO = make_constant(0)
ONE = make_constant(1)


def define_sparse_row(defaults: RowFields) -> type[RowFields]:
    """Return a row type that stores only the fields that are set, and reads others in `defaults`.

    Wide rows are mostly defaults, which would take most of a bake's memory and packing time.
    """
    return type(
        "SparseRow",
        (dict,),
        {"__slots__": (), "__missing__": defaults.__getitem__, "defaults": defaults},
    )


class TableBuilder(dict[str, list[Any]]):
    """The rows of every catalog table during the bake."""

    def __init__(self) -> None:
        super().__init__({name: [] for name in CatalogTables.__annotations__})

    def add_row(self, table_name: str, row: RowFields) -> int:
        return self.add_rows(table_name, (row,))[0]

    def add_rows(self, table_name: str, rows: Iterable[Any]) -> IndexRange:
        table_rows = self[table_name]
        start = len(table_rows)
        table_rows += rows
        stop = len(table_rows)
        if stop > MAX_ROWS:
            raise SizeLimitError(f"the catalog needs more than {MAX_ROWS:,} rows of {table_name}")
        return (start, stop) if stop > start else EMPTY_RANGE

    def add_ids(self, ids: Iterable[SupportsIndex]) -> IndexRange:
        return self.add_rows("ids", ids) if ids else EMPTY_RANGE

    def pack_table(self, name: str) -> np.ndarray:
        annotation = CatalogTables.__annotations__[name]
        (item,) = get_args(annotation) or (annotation,)
        return _pack_rows(self[name], np.dtype(get_ctype(item)))

    def pack_tables(self) -> dict[str, np.ndarray]:
        return {name: self.pack_table(name) for name in self}


@cache
def _has_floats(dtype: np.dtype) -> bool:
    return dtype.kind == "f" or any(_has_floats(dtype[name]) for name in dtype.names or ())


def _pack_column(column: np.ndarray, values: Sequence[Any]) -> None:
    """Write `values`, or repeat a single one. NumPy converts tuples slowly, so this splits them."""
    first, dtype = values[0], column.dtype
    # Most columns hold one value. Floats are left out because -0.0 equals 0.0.
    if first is values[-1] and not _has_floats(dtype) and values.count(first) == len(values):
        values = [first]
    if dtype.names:
        for index, field in enumerate(dtype.names):
            _pack_column(column[field], [value[index] for value in values])
    else:
        column[:] = np.fromiter(values, dtype, len(values))


def _pack_dict_rows(array: np.ndarray, rows: list[RowFields]) -> None:
    # Rows with the same keys are concatenated, so that a slice yields a column.
    groups: dict[tuple[str, ...], tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
    for index, row in enumerate(rows):
        indices, values = groups[tuple(row)]
        indices.append(index)
        values += row.values()
    columns: dict[str, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for fields, (indices, values) in groups.items():
        index_array = np.array(indices)
        for offset, field in enumerate(fields):
            columns[field][0].append(index_array)
            columns[field][1].extend(values[offset :: len(fields)])
    for field in array.dtype.names or ():
        index_arrays, values = columns[field]
        if len(values) < len(rows):
            _pack_column(array[field], [getattr(rows[0], "defaults", {})[field]])
        if values:
            packed_values = np.zeros(len(values), array.dtype[field])
            _pack_column(packed_values, values)
            array[field][np.concatenate(index_arrays)] = packed_values


def _pack_rows(rows: list[Any], dtype: np.dtype) -> np.ndarray:
    # Copy each field into a zeroed array, so that padding bytes cannot change the fingerprint.
    array = np.zeros(len(rows), dtype)
    if rows and isinstance(rows[0], dict):
        _pack_dict_rows(array, rows)
    elif rows:
        _pack_column(array, rows)
    array.flags.writeable = False
    return array

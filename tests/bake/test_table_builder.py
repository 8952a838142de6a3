"""Packing of rows that store only some fields."""

import numpy as np
import pytest

from prowess.bake.table_builder import TableBuilder, define_sparse_row, make_constant

DEFAULTS = {"amount": make_constant(0), "property": 1, "key": -1, "is_modified": False}
OVERRIDES = [{}, {"key": 3, "property": 2}, {"amount": make_constant(-0.0)}, {"key": 3}, {}]


def pack_rows(rows):
    tables = TableBuilder()
    tables.add_rows("ability_numbers", rows)
    return tables.pack_tables()["ability_numbers"]


def test_pack_tables_with_sparse_rows_matches_numpy_assignment():
    packed = pack_rows(map(define_sparse_row(DEFAULTS), OVERRIDES))
    expected = np.zeros(len(OVERRIDES), packed.dtype)
    for index, fields in enumerate(OVERRIDES):
        for field, value in (DEFAULTS | fields).items():
            expected[field][index] = value
    assert packed.view(np.uint8).tolist() == expected.view(np.uint8).tolist()


def test_pack_tables_with_unset_field_raises():
    with pytest.raises(KeyError, match="amount"):
        pack_rows([DEFAULTS, {"property": 1, "key": 0, "is_modified": False}])

"""Finds and describes the fields in which two states differ."""

import zlib

import numpy as np

from prowess.kernel.layout.state import SLOT_BITS
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.tracked_arrays import ARRAY_COLUMN_PREFIX
from prowess.world.saves.name_mapping import get_name_lists
from prowess.world.state.export import export_state, flatten_state, remove_unhashed_columns
from prowess.world.state.schema import TABLES, Columns

MAX_REPORTED_FIELDS = 6


class DesyncError(Exception):
    """Two runs have diverged. `fields` lists those that differ at `frame`."""

    def __init__(self, message: str, frame: int = 0, fields: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.frame, self.fields = frame, fields

    @property
    def field(self) -> str:
        return self.fields[0]


def export_named_columns(engine: Engine) -> Columns:
    """Return the state without tracked arrays, with columns such as `attributes.Health.base`."""
    state, attributes = export_state(engine), engine.catalog.attributes
    state["attributes"] = {
        f"{attribute}.{value_field}": np.ascontiguousarray(column[index :: len(attributes)])
        for value_field, column in state["attributes"].items()
        for index, attribute in enumerate(attributes)
    }
    return remove_unhashed_columns(flatten_state(state))


def compute_field_digests(engine: Engine) -> dict[str, int]:
    """Return a CRC-32 for each non-empty field. Replays store these, and 0 for empty fields."""
    columns = export_named_columns(engine)
    return {name: zlib.crc32(column.data, 1) for name, column in columns.items()}


def format_field_list(fields: tuple[str, ...]) -> str:
    """Format the first field, followed by up to MAX_REPORTED_FIELDS - 1 others."""
    others = ", ".join(fields[1:MAX_REPORTED_FIELDS])
    suffix = (
        f" and {len(fields) - MAX_REPORTED_FIELDS} more"
        if len(fields) > MAX_REPORTED_FIELDS
        else ""
    )
    return f"{fields[0]} (also {others}{suffix})" if others else fields[0]


def find_differing_fields(first: Columns, second: Columns) -> tuple[str, ...]:
    return tuple(
        name
        for name in first | second
        if name not in first
        or name not in second
        or not np.array_equal(first[name].view(np.uint8), second[name].view(np.uint8))
    )


def _describe_owning_actor(columns: Columns, table: str, row: int) -> str:
    while table in TABLES and (parent := TABLES[table].parent):
        table, row = parent, int(columns[f"{table}.owner"][row])
    if table not in ("actors", "attributes"):
        return ""
    return f" for actor #{abs(int(columns['actors.id'][row])) >> SLOT_BITS}"


def describe_difference(engine: Engine, field: str, first: Columns, second: Columns) -> str:
    """Return a sentence with the first pair of values in which `field` differs."""
    columns = [state.get(field, np.empty(0)) for state in (first, second)]
    if len(columns[0]) != len(columns[1]):
        return f"It had {len(columns[0]):,} rows, and then {len(columns[1]):,}."
    byte_offset = int(np.argmax(columns[0].view(np.uint8) != columns[1].view(np.uint8)))
    table, _, key = field.partition(".")
    row, location = byte_offset // columns[0].itemsize, ""
    if field.startswith(ARRAY_COLUMN_PREFIX):
        array = engine.tracked_arrays.arrays[key]
        columns, row = (
            [column.view(array.dtype) for column in columns],
            byte_offset // array.itemsize,
        )
        location = f" at {[int(index) for index in np.unravel_index(row, array.shape)]}"
    values = [column[row].item() for column in columns]
    field_schema = TABLES[table].fields.get(key) if table in TABLES else None
    if field_schema and field_schema.name_group:
        names = get_name_lists(engine.catalog)[field_schema.name_group]
        values = [names[index] if index >= 0 else None for index in values]
    location = location or _describe_owning_actor(first, table, row)
    return f"It was {values[0]!r}{location}, and then {values[1]!r}."

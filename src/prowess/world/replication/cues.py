"""Converts cue tables to and from quantised integer rows."""

from collections.abc import Callable
from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np

from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.results import CueKind, CueResult
from prowess.kernel.layout.state import Variable
from prowess.world.replication.schema import (
    POSITION_STEPS,
    EntitySchema,
    decode_floats,
    encode_floats,
    get_numbers,
    quantize_positions,
)
from prowess.world.results.results import create_cue_table
from prowess.world.results.tables import Table
from prowess.world.runtime.buffers import get_dtype
from prowess.world.saves.validation import is_in_range
from prowess.world.state.columns import expand_ranges
from prowess.world.state.schema import MAX_FLOAT, MAX_INT, Array
from prowess.world.world import World


class CueColumn(IntEnum):
    ACTOR = 0
    SOURCE = auto()
    CUE = auto()
    EFFECT = auto()
    KIND = auto()
    LEVEL = auto()
    X = auto()
    Y = auto()
    Z = auto()
    DETAIL_COUNT = auto()


CUE_WIDTH = len(CueColumn)


class CueRows(NamedTuple):
    rows: Array
    access: Array
    details: Array
    """(key, value) for each change and `let` value, in the order of the cues."""
    detail_access: Array


def export_cues(cues: Any, schema: EntitySchema) -> CueRows:
    """Return the rows of a cue table. A cue is as private as its tag and its effect."""
    rows = cues._rows
    columns = [get_numbers(rows["actor"]), get_numbers(rows["source"])]
    columns += [rows[key] for key in ("cue", "effect", "kind", "level")]
    columns += [*(quantize_positions(rows[axis]) for axis in "xyz"), rows["detail_count"]]
    details = cues._details[expand_ranges(rows["details"], rows["detail_count"])]
    keys = details["key"]
    return CueRows(
        np.array(columns, np.int64).T,
        np.maximum(schema.effect_access[rows["effect"]], schema.tag_access[rows["cue"]]),
        np.column_stack([keys, encode_floats(np.nan_to_num(details["value"]))]),
        np.append(schema.attribute_access, 0)[np.maximum(keys, NONE)],
    )


def build_cues(
    world: World, columns: Array, details: Array, find_ids: Callable[[Array], Array]
) -> Table:
    """Return the cue table of untrusted rows, or raise ValueError."""
    catalog, counts = world.catalog, columns[CueColumn.DETAIL_COUNT]
    values = decode_floats(details[:, 1])
    limits = (
        (columns[CueColumn.CUE], 0, len(catalog.tags) - 1),
        (columns[CueColumn.EFFECT], NONE, len(catalog.effects) - 1),
        (columns[CueColumn.KIND], 0, len(CueKind) - 1),
        (columns[CueColumn.LEVEL], -MAX_INT - 1, MAX_INT),
        (counts, 0, len(details)),
        (details[:, 0], -len(catalog.values), len(catalog.attributes) - 1),
        (values, -MAX_FLOAT, MAX_FLOAT),
    )
    if not all(is_in_range(*limit) for limit in limits) or counts.sum() != len(details):
        raise ValueError("a cue has a value out of range")
    rows = np.zeros(len(counts), get_dtype(CueResult))
    rows["batch"] = np.arange(len(rows))
    rows["actor"], rows["source"] = map(find_ids, columns[: CueColumn.CUE])
    for key in ("cue", "effect", "kind", "level", "detail_count"):
        rows[key] = columns[CueColumn[key.upper()]]
    rows["x"], rows["y"], rows["z"] = columns[CueColumn.X : CueColumn.Z + 1] / POSITION_STEPS
    rows["details"] = np.cumsum(counts) - counts
    changes = values * (details[:, 0] >= 0)
    rows["change"] = np.bincount(np.repeat(rows["batch"], counts), changes, len(rows))
    variables = np.zeros(len(details), get_dtype(Variable))
    variables["key"], variables["value"] = details[:, 0], values
    return create_cue_table(world, rows, variables)

"""The progress of running ability code, as saves and snapshots store it."""

import json
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from prowess.kernel.layout.enums import NEVER
from prowess.world.saves.container import create_corruption_error
from prowess.world.saves.json_values import decode_value
from prowess.world.state.schema import Array, Columns, State

CODE_COLUMN = "code"


class SavedWait(NamedTuple):
    """A pending kernel wait, which re-entered code takes over by starting an equal one."""

    description: str
    timestamp: int
    previous_state: bool
    task_value: float  # defined by the task's class
    rank: int = sys.maxsize  # its index in the firing order of all of the actor's waits


class CodeRecord(NamedTuple):
    actor_id: int
    instance_id: int
    numbers: dict[str, bool | int | float] | None  # None: cancel the ability
    waits: list[SavedWait]


def _check_waits(records: list[CodeRecord]) -> None:
    for wait in (wait for record in records for wait in record.waits):
        if not (-(2**61) <= wait.timestamp <= NEVER and abs(wait.task_value) <= sys.float_info.max):
            raise ValueError(f"{wait} has a timestamp or task_value out of range")


def encode_code_records(records: Sequence[CodeRecord]) -> Columns:
    if not records:
        return {}
    text = json.dumps(records, separators=(",", ":"), sort_keys=True)
    return {CODE_COLUMN: np.frombuffer(text.encode(), np.uint8)}


def decode_code_records(column: Array | None, state: State) -> list[CodeRecord]:
    if column is None:
        return []
    try:
        records = decode_value(json.loads(column.tobytes()), list[CodeRecord])
        _check_waits(records)
    except ValueError, RecursionError:
        raise create_corruption_error("its list of running code is invalid") from None
    runs = state["runs"]
    keys = zip(state["actors"]["id"][runs["owner"]].tolist(), runs["id"].tolist(), strict=True)
    if len({record[:2] for record in records}.intersection(keys)) != len(records):
        raise create_corruption_error("it lists code for an ability that is not running")
    return records

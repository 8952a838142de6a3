"""Decodes and validates the segments of a replay, one at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.tasks import TaskType
from prowess.world.errors import SaveError
from prowess.world.replay.schema import (
    EVENT_TABLES,
    RULES_VERSION,
    STRING_FIELDS,
    TABLES,
    EventType,
)
from prowess.world.runtime.systems import STAGES
from prowess.world.saves import container
from prowess.world.saves.container import BytesLike
from prowess.world.saves.validation import (
    check_requests,
    is_in_range,
    read_header_value,
    read_names,
    read_tables,
    require_valid,
)
from prowess.world.state.columns import select_rows, split_into_blocks
from prowess.world.state.schema import MAX_INT, REQUEST_TYPE, State, count_rows, has_request_type


class Event(NamedTuple):
    kind: int
    start: int  # its first row in the table for its type
    row_count: int
    number: int
    stage: str | None
    name: Any
    subject: Any
    section: Any
    next: Any

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.row_count)


def _check_events(tables: State, string_table: list[str]) -> None:
    events, requests = tables["events"], tables["requests"]
    kinds, counts = events["kind"], events["count"]
    starts = events["start"] = np.zeros(len(kinds), np.int64)
    for table in dict.fromkeys(EVENT_TABLES.values()):
        mask = np.isin(
            kinds, [kind for kind, table_name in EVENT_TABLES.items() if table_name == table]
        )
        row_count = count_rows(tables[table])
        is_valid = is_in_range(counts[mask], 0, row_count) and counts[mask].sum() == row_count
        require_valid(is_valid, f"its events do not match its {table}")
        starts[mask] = np.cumsum(counts[mask]) - counts[mask]
    has_stage = events["stage"] != NONE
    stages = {string_table[stage] for stage in np.unique(events["stage"][has_stage])}
    in_frame = np.roll(has_stage | (kinds == EventType.STEP), 1)[has_stage].all()
    is_allowed = (kinds[has_stage] > EventType.CHECK).all() and stages <= set(STAGES) - {"begin"}
    require_valid(in_frame and is_allowed, "an event has an invalid stage")
    is_game_type = requests["verb"] <= REQUEST_TYPE.get_code(TaskType.SET_BASE)
    is_game_type |= has_request_type(requests, (TaskType.INITIALIZE, TaskType.REFRESH_CAPTURES))
    is_unmodified = (requests["sender"] == requests["actor"]) & ~requests["captured"]
    require_valid(is_game_type & is_unmodified, "it has a request that a game cannot make")


def iter_events(tables: State, string_table: list[str]) -> Iterator[Event]:
    strings = np.array([*string_table, None], object)  # NONE indexes the last element
    for block in split_into_blocks(count_rows(tables["events"])):
        block_columns = select_rows(tables["events"], block)
        columns = [block_columns[key].tolist() for key in ("kind", "start", "count", "number")]
        columns += [strings[block_columns[key]].tolist() for key in STRING_FIELDS]
        yield from map(Event, *columns, strict=True)


def _iter_containers(
    data: BytesLike, max_bytes: int
) -> Iterator[tuple[dict[str, Any], memoryview]]:
    """Yield each header and payload. A streamed file may end inside any segment but the first."""
    header, payload, remaining = container.read_container("replay", data, max_bytes)
    is_streamed = header.get("streamed") is True
    yield header, payload
    while header.get("last") is False:
        if container.is_truncated(remaining):
            if is_streamed:
                return
            raise SaveError("it is truncated: its last segment is missing")
        header, payload, remaining = container.read_container("replay", remaining, max_bytes)
        yield header, payload
    require_valid(len(remaining) == 0, f"it has {len(remaining):,} bytes after its last segment")


class ReplayReader:
    """Checks every header, every CRC and the first segment. Others are checked when decoded."""

    def __init__(self, data: BytesLike, max_bytes: int) -> None:
        self._data, self._max_bytes = data, max_bytes
        header, payload, _ = container.read_container("replay", data, max_bytes)
        self.names, self.fingerprint = read_names(header), header.get("catalog")
        self.rules_version = read_header_value({"rules": 1} | header, "rules", int, 1, MAX_INT)
        if self.rules_version > RULES_VERSION:
            raise SaveError(
                f"it has rules version {self.rules_version}, which is newer than this "
                f"release's {RULES_VERSION}. Upgrade Prowess"
            )
        self.string_table: list[str] = []
        self.project: Any = None
        self.step_count = 0
        for index, (segment_header, _) in enumerate(_iter_containers(data, max_bytes)):
            self.string_table += read_header_value(segment_header, "words", list)
            self.project = segment_header.get("project", self.project)
            self.is_complete = segment_header.get("last") is not False
            if index:
                self.step_count += read_header_value(segment_header, "steps", int, 0, MAX_INT)
        texts = [*self.string_table, *([] if self.project is None else [self.project])]
        require_valid(
            all(type(text) is str and text.isprintable() for text in texts),
            "a name is not a printable string",
        )
        kinds = self._decode_segment(header, payload)["events"]["kind"]
        require_valid(
            len(kinds) > 0 and kinds[0] == EventType.RESTORE, "it does not begin with a save"
        )
        self.step_count += int((kinds == EventType.STEP).sum())

    def _decode_segment(self, header: dict[str, Any], payload: memoryview) -> State:
        columns = container.decode_columns(header, payload, self._max_bytes)
        tables = read_tables(columns, TABLES, self.names | {"words": self.string_table})
        require_valid(not columns, f"it has an unknown column {next(iter(columns), '')!r:.60}")
        check_requests(tables, self.names)
        _check_events(tables, self.string_table)
        return tables

    def iter_segments(self) -> Iterator[State]:
        for header, payload in _iter_containers(self._data, self._max_bytes):
            yield self._decode_segment(header, payload)

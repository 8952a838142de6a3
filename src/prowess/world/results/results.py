"""Gathers the results of the current step from the partitions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.assets import UnknownName
from prowess.kernel.layout.enums import NONE
from prowess.world.handles.actor import Actor
from prowess.world.handles.world_protocol import WorldProtocol
from prowess.world.results.schemas import ACTOR_FIELDS
from prowess.world.results.tables import (
    CueTable,
    MontageEventTable,
    ProblemTable,
    ProjectileTable,
    RefusedActivationTable,
    Table,
    select_rows,
    view_as_bytes,
)
from prowess.world.runtime.buffers import Buffer


def _filter_rows_by_actor(actor: int, rows: NDArray[Any]) -> NDArray[Any]:
    matches = rows["actor"] == actor
    for field in ACTOR_FIELDS[1:]:
        if field in (rows.dtype.fields or ()):
            matches |= rows[field] == actor
    return select_rows(rows, matches) if matches.any() else rows[:0]


def _copy_used_bytes(buffers: list[Buffer]) -> bytes:
    return b"".join([buffer.bytes[: buffer.header.count * buffer.itemsize] for buffer in buffers])


def read_projectiles(world: WorldProtocol) -> Table:
    world._engine.check_not_busy()
    data = _copy_used_bytes([world._engine.shared["projectiles"]])
    return ProjectileTable(world, world._result_schemas["projectiles"], data)


def build_cue_table(world: WorldProtocol, partition_rows: list[NDArray[Any]]) -> Table:
    """Build a cue table from `partition_rows`, a subset of each partition's cues."""
    details = [partition["details"] for partition in world._engine.storage.partitions]
    rows = np.concatenate([part.view(np.uint8) for part in partition_rows]).view(
        partition_rows[0].dtype
    )
    row_offset = detail_offset = 0
    for part, buffer in zip(partition_rows, details, strict=True):
        if detail_offset and len(part):
            rows["details"][row_offset : row_offset + len(part)] += detail_offset
        row_offset += len(part)
        detail_offset += buffer.header.count
    return create_cue_table(world, rows, np.frombuffer(_copy_used_bytes(details), np.uint8))


def create_cue_table(world: WorldProtocol, rows: NDArray[Any], details: NDArray[Any]) -> Table:
    cues = CueTable(world, world._result_schemas["cues"], view_as_bytes(rows))
    cues._detail_data = view_as_bytes(details)
    return cues


def concatenate_cue_tables(
    world: WorldProtocol, tables: list[Any], actor_filter: int | None = None
) -> Table:
    """Return the cues of `tables` as one table, in order."""
    tables = tables or [Results(world).cues[:0]]
    rows = np.concatenate([table._rows.view(np.uint8) for table in tables])
    rows = rows.view(tables[0]._rows.dtype)
    offsets = np.cumsum([0, *(len(table._details) for table in tables[:-1])])
    rows["details"] += np.repeat(offsets, [len(table) for table in tables])
    rows["batch"] = np.arange(len(rows))
    rows = _filter_rows_by_actor(actor_filter, rows) if actor_filter else rows
    return create_cue_table(world, rows, np.concatenate([table._details for table in tables]))


class Results:
    """The results of the last step, and of the direct requests just before and after it."""

    __slots__ = ("_actor_filter", "_world")

    def __init__(self, world: WorldProtocol, actor_filter: int | None = None) -> None:
        self._world, self._actor_filter = world, actor_filter

    def about(self, actor: Actor) -> Results:
        """Keep only rows with `actor` in any actor field. In a large world, faster than `of`."""
        if not isinstance(actor, Actor):
            raise TypeError(f"about() takes one Actor, not {actor!r:.60}.")
        handle = actor._get_handle(self._world._engine)
        return type(self)(self._world, handle or NONE)  # 0 would match every absent actor

    def _get_buffers(self, table: str) -> list[Buffer]:
        engine = self._world._engine
        engine.check_not_busy()
        return [partition[table] for partition in engine.storage.partitions]

    def _get_partition_rows(self, table: str) -> list[NDArray[Any]]:
        partition_rows = [buffer.used_rows for buffer in self._get_buffers(table)]
        return [
            _filter_rows_by_actor(self._actor_filter, rows)
            if self._actor_filter and len(rows)
            else rows
            for rows in partition_rows
        ]

    def _build_table[T: Table](self, table: str, table_type: type[T]) -> T:
        world = self._world
        engine = world._engine
        partitions, frame_state = engine.storage.partitions, engine.frame_state
        if self._actor_filter:
            data = b"".join(map(view_as_bytes, self._get_partition_rows(table)))
        elif len(partitions) > 1 or frame_state.is_busy or frame_state.owner_thread:
            data = _copy_used_bytes(self._get_buffers(table))
        else:  # the same for a small, idle world, in which each call counts
            buffer = partitions[0][table]
            byte_count = buffer.header.count * buffer.itemsize
            data = buffer.bytes[:byte_count].tobytes() if byte_count else b""
        return table_type(world, world._result_schemas[table], data)

    def count(self, table: str) -> int:
        """Return the row count of `table` without copying its rows."""
        if not isinstance(getattr(Results, table, None), property):
            table_names = [
                name for name, member in vars(Results).items() if isinstance(member, property)
            ]
            raise UnknownName("result table", table, table_names)
        table = "motions" if table == "root_motion" else table
        row_count = sum(
            partition[table].header.count for partition in self._world._engine.storage.partitions
        )
        return (
            sum(map(len, self._get_partition_rows(table)))
            if row_count and self._actor_filter
            else row_count
        )

    @property
    def activations(self) -> Table:
        """One row for each activate or commit request."""
        for partition in self._world._engine.storage.partitions:
            if partition["target_refusals"].header.count:
                activations = self._build_table("activations", RefusedActivationTable)
                activations._refusals = self._build_table("target_refusals", Table)._unsorted_rows
                return activations
        return self._build_table("activations", Table)

    @property
    def target_refusals(self) -> Table:
        """The cause of each activation with the outcome `target`, as columns."""
        return self._build_table("target_refusals", Table)

    @property
    def endings(self) -> Table:
        return self._build_table("endings", Table)

    @property
    def refusals(self) -> Table:
        """Refused applications, and other requests for despawned or disabled actors."""
        return self._build_table("refusals", Table)

    @property
    def cues(self) -> Table:
        """`changes` is by attribute, `values` by `let` name, and `change` sums `changes`."""
        partitions = self._world._engine.storage.partitions
        if len(partitions) > 1:
            return build_cue_table(self._world, self._get_partition_rows("cues"))
        cues = self._build_table("cues", CueTable)
        if cues._data:
            cues._detail_data = _copy_used_bytes([partitions[0]["details"]])
        return cues

    @property
    def events(self) -> Table:
        return self._build_table("events", Table)

    @property
    def hits(self) -> Table:
        """`actor` is the one that dealt the hit."""
        return self._build_table("hits", Table)

    @property
    def montage_events(self) -> Table:
        """`name` is the montage, section or notify that the event refers to."""
        return self._build_table("montage_events", MontageEventTable)

    @property
    def root_motion(self) -> Table:
        """One row for each actor with active root motion or a push."""
        return self._build_table("motions", Table)

    @property
    def changes(self) -> Table:
        """The change of each base value in each execution. Requires `record_changes=True`."""
        if not self._world._engine.config.records_changes:
            raise ValueError("Changes are recorded only by a World(record_changes=True).")
        return self._build_table("changes", Table)

    @property
    def trace(self) -> Table:
        """Effects, reactions, hits and misses in order. Empty unless `record_trace` is set."""
        return self._build_table("trace", Table)

    @property
    def spawns(self) -> Table:
        """The actors that `spawn` actions created."""
        return self._build_table("spawns", Table)

    @property
    def despawns(self) -> Table:
        """The actors removed by a `despawn` action or at the end of their lifetime."""
        return self._build_table("despawns", Table)

    @property
    def problems(self) -> Table:
        """Chains and loops that a limit stopped."""
        return self._build_table("problems", ProblemTable)

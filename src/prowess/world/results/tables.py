"""A result table, read as columns or as records."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import check_integers
from prowess.kernel.layout.enums import NONE, MontageEventType
from prowess.kernel.layout.limits import (
    MAX_DEPTH,
    MAX_EFFECTS,
    MAX_FAN_PROJECTILES,
    MAX_FOLLOW_UPS,
    MAX_HOPS,
    MAX_MONTAGE_ITERATIONS,
    MAX_NOTIFICATIONS,
    MAX_PENDING_RESULTS,
    MAX_REPEATS,
    MAX_TOGGLES,
    MIN_INTERVAL_SECONDS,
)
from prowess.kernel.layout.results import ProblemKind, TargetRefusalResult
from prowess.kernel.layout.state import Variable
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.handles.coded_arrays import CodedArray
from prowess.world.handles.outcomes import TARGET, create_target_outcome
from prowess.world.handles.target_refusals import RefusalRow
from prowess.world.handles.world_protocol import WorldProtocol
from prowess.world.results.schemas import ACTOR_FIELDS, COMPUTED_FIELDS, NamedSchema
from prowess.world.runtime.row_formats import RowFormat

MAX_PYTHON_SORT_ROWS = 64  # NumPy sorts more rows faster
_NO_RECORDS = iter(())
_REFUSAL_KEYS = ("actor", "batch", "serial")  # identify the activation of a refusal
_REFUSAL_FORMAT = RowFormat(TargetRefusalResult, *_REFUSAL_KEYS, *RefusalRow._fields)
_DETAIL_FORMAT = RowFormat(Variable, "key", "value")
# Not the enum itself: NumPy inspects its class, and swallows a KeyboardInterrupt meanwhile.
_SECTION_CHANGED = int(MontageEventType.SECTION_CHANGED)
_PROBLEM_MESSAGES = {
    ProblemKind.TOO_DEEP: f"A chain of follow-ups was stopped at a depth of {MAX_DEPTH}",
    ProblemKind.TOO_MANY_FOLLOW_UPS: f"A chain was stopped after {MAX_FOLLOW_UPS:,} follow-ups",
    ProblemKind.KEEPS_SWITCHING: (
        f"An effect switched {MAX_TOGGLES} times in one change and stays off"
    ),
    ProblemKind.STATE_KEEPS_SWITCHING: "States keep switching one another, and were left unchanged",
    ProblemKind.TOO_MANY_PERIODS: f"More than {MAX_REPEATS:,} periods in one step were skipped",
    ProblemKind.TOO_MANY_LAPS: (
        f"A montage was stopped after {MAX_MONTAGE_ITERATIONS:,} sections in one step"
    ),
    ProblemKind.TOO_MANY_DELAYS: f"More than {MAX_REPEATS:,} delays in one step were skipped",
    ProblemKind.TOO_MANY_ACTORS: "A spawn was skipped, because the world is at max_actors",
    ProblemKind.TOO_MANY_RESULTS: (
        f"The oldest results were discarded after over {MAX_PENDING_RESULTS:,} rows with no step"
    ),
    ProblemKind.TOO_MANY_PROJECTILES: f"A fan was limited to {MAX_FAN_PROJECTILES:,} projectiles",
    ProblemKind.TOO_MANY_HOPS: f"A chain delivery was stopped after {MAX_HOPS} hops",
    ProblemKind.INTERVAL_TOO_SHORT: (
        f"A formula's period or interval was raised to the minimum of {MIN_INTERVAL_SECONDS:g} s"
    ),
    ProblemKind.TOO_MANY_EFFECTS: f"An effect was refused: the actor has {MAX_EFFECTS:,} effects",
    ProblemKind.TOO_MANY_EVENTS: f"An event was dropped: {MAX_NOTIFICATIONS:,} are pending",
    ProblemKind.TOO_MUCH_WORK: (
        "The actor has too many reactions, conditional effects or event waits, so the rest of its "
        "work in this stage was refused. Set `stacking` on those effects"
    ),
}


def select_rows(rows: NDArray[Any], key: Any) -> NDArray[Any]:
    """Return `rows[key]`. NumPy gathers raw bytes many times faster than records."""
    return rows.view(f"V{rows.itemsize}")[key].view(rows.dtype)


def view_as_bytes(rows: NDArray[Any]) -> Any:
    """Return the bytes of `rows`, without a copy if they are contiguous."""
    return np.ascontiguousarray(rows.view(f"V{rows.itemsize}")).view(np.uint8).data


class Table:
    """Rows in the order of the stages, and within a stage in the actors' spawn order.

    Iterate it for records. Each of `fields` is also a column: `Actors` for actors, a `CodedArray`
    for names, and otherwise a NumPy array. The table is a copy, so it outlives the step.
    """

    _is_sorted = False

    def __init__(self, world: WorldProtocol, schema: NamedSchema, data: bytes) -> None:
        """`data` holds the kernel's rows. A table that is only iterated never makes an array."""
        self._world, self._catalog = world, world.catalog
        self._view_cache = world._engine.view_cache
        self._named_schema, self._data = schema, data

    @property
    def fields(self) -> tuple[str, ...]:
        return self._named_schema.schema.fields

    @property
    def _unsorted_rows(self) -> NDArray[Any]:
        return np.frombuffer(self._data, self._named_schema.schema.row_format.dtype)

    @cached_property
    def _rows(self) -> NDArray[Any]:
        """The rows, sorted on first read, because counting and filtering need no order."""
        rows = self._unsorted_rows
        if len(rows) > 1 and not self._is_sorted:
            keys = [rows[key] for key in self._named_schema.schema.sort_keys]
            rows = select_rows(rows, np.lexsort(keys))
            self._data, self._is_sorted = view_as_bytes(rows), True
        return rows

    def _copy_with_rows(self, rows: NDArray[Any], *, is_sorted: bool) -> Self:
        table = object.__new__(type(self))
        vars(table).update(vars(self), _data=view_as_bytes(rows), _is_sorted=is_sorted)
        vars(table).pop("_rows", None)
        return table

    def __len__(self) -> int:
        return len(self._data) // self._named_schema.itemsize

    def __repr__(self) -> str:
        name = self._named_schema.schema.record_type.__name__
        return f"<{len(self):,} {name} results: {', '.join(self.fields)}>"

    def __getattr__(self, field: str) -> Any:
        if field.startswith("_"):
            raise AttributeError(field)
        if field not in self.fields:
            raise AttributeError(f"Unknown column {field!r}. Expected: {', '.join(self.fields)}.")
        return self._read_column(field)

    def _get_codes(self, field: str) -> NDArray[Any]:
        return self._rows[field]

    def _read_column(self, field: str) -> Any:
        rows, names = self._rows, self._named_schema.names
        if field in ACTOR_FIELDS:
            actors = self._world._create_actors_handle(rows[field].copy())
            view_cache = actors._view_cache = self._view_cache
            if view_cache.is_stale and actors._generations is not None:
                # An actor spawned after a later restore reuses the id, but is another actor.
                actors._generations = np.minimum(actors._generations, view_cache.generation)
            return actors
        if field in names:
            return CodedArray.from_codes(self._get_codes(field).copy(), names[field])
        columns = [rows[source] for source in self._named_schema.schema.sources[field]]
        if field in COMPUTED_FIELDS:
            compute_cell = getattr(self, f"_compute_{field}")
            return list(map(compute_cell, *(column.tolist() for column in columns), strict=True))
        return np.column_stack(columns) if len(columns) > 1 else columns[0].copy()

    def _create_stale_actor(self, world: WorldProtocol, handle: int) -> Any:
        return world._create_actor_handle(handle, self._view_cache)

    def __iter__(self) -> Iterator[Any]:
        if not (data := self._data):
            return _NO_RECORDS
        world, schema = self._world, self._named_schema
        rows: Any = schema.iter_unpack(data)
        if len(data) > schema.itemsize and not self._is_sorted:
            if len(data) > MAX_PYTHON_SORT_ROWS * schema.itemsize:
                rows = schema.iter_unpack(view_as_bytes(self._rows))
            else:
                rows = sorted(rows, key=schema.schema.get_sort_key)
        create_actor = self._create_stale_actor if self._view_cache.is_stale else world._actor_type
        return iter(schema.decode_rows(self, world, create_actor, rows))

    def __getitem__(self, key: Any) -> Any:
        """Return a record by index, a column by name, or a table of a mask or slice."""
        if isinstance(key, str):
            return getattr(self, key)
        is_single_row = isinstance(key, int | np.integer)
        selection = self._copy_with_rows(
            select_rows(self._rows, [key] if is_single_row else key), is_sorted=True
        )
        return next(iter(selection)) if is_single_row else selection

    def of(self, actors: Actor | Actors) -> Table:
        """Return the rows whose `actor` is in `actors`."""
        if actors.world is not self._world:
            raise ValueError(f"{actors!r} belongs to another world.")
        rows = self._unsorted_rows
        ids = rows["actor"]
        matches = ids == actors.id if isinstance(actors, Actor) else np.isin(ids, actors.ids)
        return self._copy_with_rows(select_rows(rows, matches), is_sorted=self._is_sorted)

    def counts(self, *fields: str) -> dict[Any, int]:
        """Return the row count for each name, or each tuple of names, in the columns `fields`."""
        name_tables = self._named_schema.names
        coded_fields = list(name_tables)
        if not fields or any(field not in coded_fields for field in fields):
            raise ValueError(f"Count by one or more of {', '.join(coded_fields)}, not by {fields}.")
        shape = [len(name_tables[field]) + 1 for field in fields]
        unsorted = self._copy_with_rows(self._unsorted_rows, is_sorted=True)
        codes = [unsorted._get_codes(field).astype(np.int64) + 1 for field in fields]
        keys, counts = np.unique(np.ravel_multi_index(codes, shape), return_counts=True)
        codes_by_field = zip(fields, np.unravel_index(keys, shape), strict=True)
        names = [
            CodedArray.from_codes(field_codes - 1, name_tables[field]).names
            for field, field_codes in codes_by_field
        ]
        row_keys = names[0] if len(fields) == 1 else zip(*names, strict=True)
        return dict(zip(row_keys, counts.tolist(), strict=True))


class RefusedActivationTable(Table):
    """Activations, in which the outcome `target` has its `detail` from the rows in `_refusals`."""

    _refusals: NDArray[Any]

    def __iter__(self) -> Iterator[Any]:
        activations, records = self._rows, list(super().__iter__())
        refused_indices = np.flatnonzero(activations["outcome"] == TARGET)
        refusals = self._refusals
        if len(refusals) > len(activations):
            refusals = select_rows(refusals, np.isin(refusals["actor"], activations["actor"]))
        rows = map(_REFUSAL_FORMAT.reorder, _REFUSAL_FORMAT.iter_unpack(view_as_bytes(refusals)))
        causes = {row[:3]: row[3:] for row in rows}
        keys = (activations[field][refused_indices].tolist() for field in _REFUSAL_KEYS)
        for index, key in zip(refused_indices.tolist(), zip(*keys, strict=True), strict=True):
            if cause := causes.get(key):
                outcome = create_target_outcome(self._catalog, RefusalRow(*cause))
                records[index] = records[index]._replace(outcome=outcome)
        return iter(records)


class CueTable(Table):
    _detail_data: Any = b""

    @property
    def _details(self) -> NDArray[Any]:
        return np.frombuffer(self._detail_data, _DETAIL_FORMAT.dtype)

    def _unpack_details(self, start: int, count: int) -> Iterator[tuple[int, float]]:
        size = _DETAIL_FORMAT.itemsize
        return _DETAIL_FORMAT.iter_unpack(self._detail_data[start * size : (start + count) * size])

    def _compute_changes(self, start: int, count: int) -> dict[str, float]:
        names = self._catalog.attributes
        return (
            {names[key]: value for key, value in self._unpack_details(start, count) if key >= 0}
            if count
            else {}
        )

    def _compute_values(self, start: int, count: int) -> dict[str, float]:
        names = self._catalog.values
        return (
            {names[-1 - key]: value for key, value in self._unpack_details(start, count) if key < 0}
            if count
            else {}
        )


class MontageEventTable(Table):
    """The codes of `name` index the montages, then the sections, then the notifies."""

    def _compute_name_code(self, kind: Any, montage: Any, asset_index: Any) -> Any:
        """Take the fields of one row, or the columns of all."""
        catalog = self._catalog
        offset = len(catalog.montages) + len(catalog.section_names) * (kind != _SECTION_CHANGED)
        return (asset_index == NONE) * montage + (asset_index != NONE) * (asset_index + offset)

    def _get_codes(self, field: str) -> NDArray[Any]:
        if field != "name":
            return super()._get_codes(field)
        sources = self._named_schema.schema.sources[field]
        return self._compute_name_code(*(self._rows[source] for source in sources))

    def _compute_name(self, *row_fields: int) -> str | None:
        return self._named_schema.names["name"][self._compute_name_code(*row_fields)]


class ProjectileTable(Table):
    """`position` and `heading` are (x, z); `left` is the remaining distance."""

    def destroy(self, ids: Any = None) -> int:
        """Remove the projectiles with `ids`, by default this table's, without running `on_end`.

        Return how many were still in flight.
        """
        ids = self._unsorted_rows["id"] if ids is None else np.ravel(ids)
        ids = np.unique(check_integers(ids, len(ids), "ids", 1, 2**62))
        return self._world._engine.destroy_projectiles(ids)


class ProblemTable(Table):
    def _compute_message(self, problem_kind: int, *asset_indices: int) -> str:
        name_tables = self._catalog.abilities, self._catalog.effects, self._catalog.effects
        assets = zip(name_tables, asset_indices, strict=True)
        chain = " -> ".join(names[index] for names, index in assets if index >= 0)
        return f"{_PROBLEM_MESSAGES[ProblemKind(problem_kind)]}{': ' * bool(chain)}{chain}."

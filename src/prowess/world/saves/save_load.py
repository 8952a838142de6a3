"""Encodes saves, and decodes them in stages: validate, migrate, reconcile, install."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.state import SLOT_MASK
from prowess.version import VERSION
from prowess.world.errors import LimitError, SaveError
from prowess.world.runtime.capacity import DEFAULT_MAX_MEMORY
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.tracked_arrays import ARRAY_COLUMN_PREFIX, StoredArray
from prowess.world.saves import container
from prowess.world.saves.actor_reconciliation import end_idle_abilities, reconcile_actors
from prowess.world.saves.code_records import (
    CODE_COLUMN,
    CodeRecord,
    decode_code_records,
    encode_code_records,
)
from prowess.world.saves.container import BytesLike
from prowess.world.saves.content_matching import INFERRED, Contents, get_list_name
from prowess.world.saves.kind_defaults import (
    AuthoredValues,
    KindChanges,
    apply_kind_edits,
    get_authored_values,
)
from prowess.world.saves.migration import migrate_state
from prowess.world.saves.name_mapping import (
    Drop,
    NameLists,
    NameMapping,
    Rename,
    get_contents,
    get_name_lists,
)
from prowess.world.saves.reconciliation import reconcile_state
from prowess.world.saves.validation import (
    read_header_value,
    read_names,
    read_optional_header_value,
    read_state,
    require_valid,
)
from prowess.world.state import snapshots
from prowess.world.state.export import export_columns, export_state
from prowess.world.state.install import install_state
from prowess.world.state.schema import (
    LONG_COUNT,
    VARIABLE_TABLES,
    Array,
    Columns,
    State,
    count_rows,
)


@dataclass(frozen=True)
class WorldSettings:
    clock: Literal["shared", "per_actor"]
    dt: int
    time_scale: float
    root_motion: bool
    record_changes: bool
    max_actors: int
    max_memory: int


@dataclass(frozen=True)
class LoadedSave:
    """A validated save that has been migrated to one catalog."""

    state: State
    settings: WorldSettings
    arrays: dict[str, StoredArray]
    has_catalog_changed: bool
    dropped_actor_ids: Array  # the actors whose kind was dropped
    kind_changes: KindChanges
    code_records: list[CodeRecord]
    name_mapping: NameMapping


@contextmanager
def prefix_save_errors(prefix: str) -> Iterator[None]:
    """Turn the reason in a SaveError into a sentence that begins with `prefix`."""
    try:
        yield
    except SaveError as error:
        error.args = (f"{prefix}: {error}.",)
        raise


def _create_header(engine: Engine, time_scale: float) -> dict[str, Any]:
    config = engine.config
    return {
        "release": VERSION,
        "catalog": engine.catalog.fingerprint,
        "names": get_name_lists(engine.catalog),
        "contents": get_contents(engine.catalog),
        "authored": get_authored_values(engine.catalog),
        "clock": "per_actor" if config.has_per_actor_clocks else "shared",
        "dt": engine.clock.dt,
        "time_scale": float(time_scale),
        "root_motion": config.applies_root_motion,
        "record_changes": config.records_changes,
        "max_actors": config.max_actors,
        "max_memory": engine.storage.max_memory,
    }


def encode_save(
    engine: Engine, time_scale: float, code_records: Sequence[CodeRecord] = ()
) -> list[BytesLike]:
    """Return the save file as byte chunks."""
    columns = export_columns(engine) | encode_code_records(code_records)
    header = _create_header(engine, time_scale) | {"arrays": engine.tracked_arrays.get_signatures()}
    return container.encode_container("save", header, columns)


def _read_settings(header: dict[str, Any]) -> WorldSettings:
    require_valid(header.get("clock") in ("shared", "per_actor"), "its header has no valid 'clock'")
    return WorldSettings(
        clock=header["clock"],
        dt=read_header_value(header, "dt", int, LONG_COUNT.minimum, LONG_COUNT.maximum),
        time_scale=read_header_value(header, "time_scale", float, 0, 1e9),
        root_motion=read_header_value(header, "root_motion", bool),
        record_changes=read_header_value(header, "record_changes", bool),
        max_actors=read_header_value(header, "max_actors", int, 1, SLOT_MASK // 2),
        max_memory=read_header_value(
            {"max_memory": DEFAULT_MAX_MEMORY} | header, "max_memory", int, 1 << 20, 2**63 - 1
        ),
    )


def _read_arrays(header: dict[str, Any], columns: Columns) -> dict[str, StoredArray]:
    arrays, signatures = {}, read_header_value(header, "arrays", dict)
    for name in signatures:
        stored = columns.pop(ARRAY_COLUMN_PREFIX + name, None)
        if stored is None or stored.dtype != np.uint8 or not name.isprintable():
            raise container.create_corruption_error(f"it lacks the array {name!r:.60}")
        arrays[name] = StoredArray(read_header_value(signatures, name, str), stored.copy())
    return arrays


def _infer_contents(state: State, names: NameLists, catalog: Catalog) -> Contents:
    """Format version 1 stores no contents, but a pending constant delay shows its length."""
    code = catalog.tables["waits"]["amount"]["code"]
    formula_lists = {
        get_list_name(get_name_lists(catalog)["waits"][index])
        for index in np.flatnonzero(code["stop"] > code["start"])
    }
    waits = {name: [get_list_name(name)] for name in names["waits"]}
    indices, first_rows = np.unique(state["waits"]["wait"], return_index=True)
    for index, seconds in zip(indices, state["waits"]["amount"][first_rows].tolist(), strict=True):
        content = waits[names["waits"][index]]
        if content[0].endswith(": delay") and content[0] not in formula_lists:
            content += [f"delay={seconds}", INFERRED]
    return {"waits": waits}


def _read_contents(
    header: dict[str, Any], state: State, names: NameLists, catalog: Catalog
) -> Contents:
    contents: Contents | None = read_optional_header_value(header, "contents", Contents)
    if contents is None:
        return _infer_contents(state, names, catalog)
    is_valid = all(all(items.values()) for items in contents.values())
    require_valid(is_valid, "its header has no valid 'contents'")
    return contents


def _adapt_to_catalog(
    state: State,
    header: dict[str, Any],
    name_mapping: NameMapping,
    catalog: Catalog,
    arrays: dict[str, StoredArray],
    code_records: list[CodeRecord],
) -> LoadedSave:
    dropped_actor_ids = (
        np.empty(0, np.int64)
        if name_mapping.is_identity
        else migrate_state(state, name_mapping, catalog)
    )
    has_catalog_changed = (
        not name_mapping.is_identity or header.get("catalog") != catalog.fingerprint
    )
    authored = None
    if has_catalog_changed:
        authored = read_optional_header_value(header, "authored", AuthoredValues)
    kind_changes = apply_kind_edits(state, authored, name_mapping, catalog)
    reconcile_state(state, catalog, name_mapping.get_new_wait_mask())
    return LoadedSave(
        state, _read_settings(header), arrays, has_catalog_changed, dropped_actor_ids,
        kind_changes, code_records, name_mapping,
    )  # fmt: skip


def decode_save(
    data: BytesLike,
    catalog: Catalog,
    rename: Rename,
    drop: Drop,
    max_bytes: int = container.MAX_BYTES,
) -> LoadedSave:
    header, columns = container.decode_container("save", data, max_bytes)
    names = read_names(header)
    arrays = _read_arrays(header, columns)
    state = read_state(columns, names)
    code_records = decode_code_records(columns.pop(CODE_COLUMN, None), state)
    require_valid(not columns, f"it has an unknown column {next(iter(columns), '')!r:.60}")
    is_same_catalog = header.get("catalog") == catalog.fingerprint and not rename
    contents = None if is_same_catalog else _read_contents(header, state, names, catalog)
    name_mapping = NameMapping(names, catalog, rename, drop, contents)
    return _adapt_to_catalog(state, header, name_mapping, catalog, arrays, code_records)


def migrate_current_state(
    engine: Engine, time_scale: float, catalog: Catalog, rename: Rename, drop: Drop
) -> LoadedSave:
    """Return the current state as if it had been saved and then decoded under `catalog`."""
    header = _create_header(engine, time_scale)
    name_mapping = NameMapping(header["names"], catalog, rename, drop, header["contents"])
    arrays = engine.tracked_arrays.copy_arrays()
    return _adapt_to_catalog(export_state(engine), header, name_mapping, catalog, arrays, [])


def check_variable_counts(engine: Engine, state: State) -> None:
    """Raise SaveError if a row has more variables than the tables' margins allow for."""
    max_count = engine.storage.max_variable_count
    for table in VARIABLE_TABLES:
        if table in state and count_rows(state[table]) > max_count:
            if (count := np.bincount(state[table]["owner"]).max()) > max_count:
                raise SaveError(
                    f"it is too large: one owner has {count:,} rows in {table}, and the limit "
                    f"under this catalog is {max_count:,}"
                )


def check_save_compatibility(engine: Engine, save: LoadedSave) -> None:
    """Raise SaveError if `save` exceeds the engine's limits or mismatches its tracked arrays."""
    alive_count = np.count_nonzero(save.state["actors"]["id"] > 0)
    if alive_count > engine.config.max_actors:
        raise SaveError(
            f"it is too large: it has {alive_count:,} actors, and max_actors is "
            f"{engine.config.max_actors:,}"
        )
    check_variable_counts(engine, save.state)
    try:
        engine.tracked_arrays.check_compatibility(save.arrays)
    except ValueError as error:
        raise SaveError(str(error).rstrip(".")) from None


def install_save(engine: Engine, save: LoadedSave, generations: Array) -> None:
    """Replace the engine's state with `save`. Call `reconcile_installed_save` afterwards."""
    try:
        install_state(engine, save.state, generations)
    except LimitError as error:
        raise SaveError(f"it is too large. {error}".rstrip(".")) from None
    engine.tracked_arrays.restore_arrays(save.arrays)
    engine.effect_epochs.begin_epoch(engine.storage)
    engine.clock.dt = save.settings.dt
    engine.config.records_changes = save.settings.record_changes
    engine.config.applies_root_motion = save.settings.root_motion


def reconcile_installed_save(engine: Engine, save: LoadedSave) -> None:
    """Apply catalog changes to the installed actors. This can run the game's code."""
    if save.has_catalog_changed:
        reconcile_actors(engine, save.state, save.dropped_actor_ids, save.kind_changes)
        end_idle_abilities(engine, save.state, {record[:2] for record in save.code_records})
        snapshots.reset_transient_state(engine)

"""The fields of each result table, and the names of their codes under one catalog."""

from collections import namedtuple
from collections.abc import Sequence
from functools import cache
from types import CodeType
from typing import Any
from weakref import WeakKeyDictionary

from prowess.bake import Catalog
from prowess.kernel.layout import results
from prowess.kernel.layout.state import Projectile
from prowess.world.handles.outcomes import OUTCOMES
from prowess.world.runtime.row_formats import RowFormat
from prowess.world.state.enum_names import (
    CUE_KIND_NAMES,
    MONTAGE_EVENT_NAMES,
    PROBLEM_KIND_NAMES,
    TARGET_CAUSE_NAMES,
    TRACE_KIND_NAMES,
)

ACTOR_FIELDS = ("actor", "source", "target", "instigator", "owner")
COMPUTED_FIELDS = ("changes", "values", "name", "message")
"""The fields that a method `_compute_NAME` of their table computes from their row fields."""

type NameTables = dict[str, Sequence[str | None]]
"""For each coded field of a result table, the names indexed by code."""


class TableSchema:
    """The fields of a table. `name=a,b` is computed from the row fields `a` and `b`.

    Such a field is a tuple, unless it is in `COMPUTED_FIELDS`. `sort_keys` are row fields, most
    significant last.
    """

    def __init__(
        self, record_name: str, row_type: Any, fields: str, sort_keys: str = "actor batch"
    ) -> None:
        definitions = (field.partition("=") for field in fields.split())
        self.sources = {name: (sources or name).split(",") for name, _, sources in definitions}
        self.fields = tuple(self.sources)
        self.sort_keys = sort_keys.split()
        self.record_type: Any = namedtuple(record_name, self.fields)  # type: ignore[misc]
        source_names = (name for sources in self.sources.values() for name in sources)
        self.row_format = row_format = RowFormat(row_type, *self.sort_keys, *source_names)
        self.get_sort_key = row_format.create_getter(*reversed(self.sort_keys))

    def _format_cell(self, field: str, is_coded: bool) -> str:
        sources = ", ".join(self.sources[field])
        if field in COMPUTED_FIELDS:
            return f"table._compute_{field}({sources})"
        if field in ACTOR_FIELDS:
            return f"create_actor(world, {sources}) if {sources} else None"
        return f"{field}_names[{sources}]" if is_coded else f"({sources})"

    @cache  # noqa: B019 (the schemas are constants)
    def compile_decoder(self, coded_fields: tuple[str, ...]) -> CodeType:
        """Return the code of a function that converts unpacked rows to records.

        As in `namedtuple`, it is generated from the field names: a loop over the fields of each
        row takes three times as long.
        """
        cells = ", ".join(self._format_cell(field, field in coded_fields) for field in self.fields)
        records = f"[new(Record, ({cells})) for {', '.join(self.row_format.indices)} in rows]"
        return compile(f"lambda table, world, create_actor, rows: {records}", __name__, "eval")


TABLE_SCHEMAS = {
    "activations": TableSchema("Activation", results.ActivationResult, "actor ability outcome"),
    "target_refusals": TableSchema(
        "TargetRefusal",
        results.TargetRefusalResult,
        "actor ability target cause distance range tag",
    ),
    "endings": TableSchema("Ending", results.EndingResult, "actor ability cancelled"),
    "refusals": TableSchema("Refusal", results.RefusalResult, "actor effect reason source"),
    "cues": TableSchema(
        "Cue",
        results.CueResult,
        "actor cue kind source effect level position=x,y,z change changes=details,detail_count "
        "values=details,detail_count",
    ),
    "events": TableSchema("Event", results.EventResult, "actor tag instigator magnitude"),
    "hits": TableSchema(
        "Hit", results.HitResult, "actor target ability delivery", "origin_actor actor batch"
    ),
    "montage_events": TableSchema(
        "MontageEvent",
        results.MontageEventResult,
        "actor kind name=kind,montage,asset_index montage ability interrupted",
    ),
    "motions": TableSchema("Motion", results.MotionResult, "actor delta=x,y,z delta_yaw=yaw"),
    "changes": TableSchema(
        "Change", results.ChangeResult, "actor attribute change wasted source effect ability"
    ),
    "trace": TableSchema(
        "Trace",
        results.TraceResult,
        "actor kind effect source target amount attribute delivery cause_effect depth",
    ),
    "spawns": TableSchema("Spawn", results.LifecycleResult, "actor kind owner"),
    "despawns": TableSchema("Despawn", results.LifecycleResult, "actor kind owner"),
    "problems": TableSchema(
        "Problem",
        results.ProblemResult,
        "actor trouble effect next_effect ability message=trouble,ability,effect,next_effect",
    ),
    "projectiles": TableSchema(
        "Projectile",
        Projectile,
        "source target ability delivery position=x,z heading=heading_x,heading_z speed "
        "left=remaining_distance radius team zone id y",
        "sender frame",
    ),
}


class NamedSchema:
    """A schema with the names of one catalog. It does not keep the catalog alive."""

    __slots__ = ("decode_rows", "itemsize", "iter_unpack", "names", "schema")

    def __init__(self, schema: TableSchema, names: NameTables, lookups: dict[int, Any]) -> None:
        """`lookups` has each name table, by its `id`, as a tuple that ends with None."""
        self.schema, self.itemsize = schema, schema.row_format.itemsize
        self.names = {field: names[field] for field in schema.fields if field in names}
        self.iter_unpack = schema.row_format.iter_unpack
        scope = {f"{field}_names": lookups[id(table)] for field, table in self.names.items()}
        scope |= {"new": tuple.__new__, "Record": schema.record_type}
        self.decode_rows = eval(schema.compile_decoder(tuple(self.names)), scope)


def _build_named_schemas(catalog: Catalog) -> dict[str, NamedSchema]:
    common: NameTables = {
        "ability": catalog.abilities,
        "effect": catalog.effects,
        "next_effect": catalog.effects,
        "attribute": catalog.attributes,
        "montage": catalog.montages,
        "delivery": catalog.delivery_names,
        "cue": catalog.tags,
        "tag": catalog.tags,
        "kind": catalog.kinds,
        "outcome": OUTCOMES,
        "reason": OUTCOMES,
        "trouble": PROBLEM_KIND_NAMES,
    }
    event_names = (*catalog.montages, *catalog.section_names, *catalog.notify_names)
    names = dict.fromkeys(TABLE_SCHEMAS, common) | {
        "target_refusals": common | {"cause": TARGET_CAUSE_NAMES, "tag": catalog.states},
        "trace": common | {"kind": TRACE_KIND_NAMES, "cause_effect": catalog.effects},
        "cues": common | {"kind": CUE_KIND_NAMES},
        "montage_events": common | {"kind": MONTAGE_EVENT_NAMES, "name": event_names},
    }
    name_tables = {id(table): table for tables in names.values() for table in tables.values()}
    lookups = {key: (*table, None) for key, table in name_tables.items()}
    return {
        table: NamedSchema(schema, names[table], lookups) for table, schema in TABLE_SCHEMAS.items()
    }


_schemas_by_catalog: WeakKeyDictionary[Catalog, dict[str, NamedSchema]] = WeakKeyDictionary()


def get_named_schemas(catalog: Catalog) -> dict[str, NamedSchema]:
    if catalog not in _schemas_by_catalog:
        _schemas_by_catalog[catalog] = _build_named_schemas(catalog)
    return _schemas_by_catalog[catalog]

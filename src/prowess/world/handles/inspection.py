"""Read-only records of an actor's state, computed by running kernel functions as Python."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf, isnan
from typing import Any

from prowess.bake import Catalog
from prowess.kernel.core.actor_rows import (
    get_activity,
    get_actor_time,
    get_attribute_value,
    get_controls,
)
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.evaluation.current_values import (
    apply_active_modifiers,
    clamp_to_attribute_bounds,
    is_modifier_superseded,
)
from prowess.kernel.evaluation.modifiers import get_active_modifier_amount
from prowess.kernel.layout import state
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NEVER, NONE, VariableKey, WaitType
from prowess.kernel.layout.state import Controls, HeapList
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import POINT_Y_NAME
from prowess.kernel.layout.types import Range, Table
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.row_formats import RowFormat
from prowess.world.state.enum_names import OPERATION_NAMES, WAIT_TYPE_NAMES

_MAX_FINITE_FLICKS = NEVER // 2
_from_bytes = int.from_bytes
_TAG_LIST = RowFormat(state.ActorHeader, "tag_counts.start", "tag_counts.count")
_TAG_COUNT = RowFormat(state.TagCount, "tag", "count")


@dataclass(frozen=True)
class PendingWait:
    kind: str
    text: str
    """A description of the awaited condition."""
    remaining: float | None
    """For a delay, or an input hold in progress: the remaining seconds."""
    repeats: bool
    held_back: bool
    """Whether its `require` fails now."""


@dataclass(frozen=True)
class RunningAbility[Actor = Any]:
    """One running ability instance, with its pending waits."""

    ability: str
    id: int
    level: int
    elapsed: float
    committed: bool
    target: Actor | None
    point: tuple[float, float] | None
    values: dict[str, float]
    owned_tags: tuple[str, ...]
    waits: list[PendingWait]

    def __str__(self) -> str:
        reasons = [wait.text for wait in self.waits]
        if not self.committed:
            reasons.append("a commit")
        return f"{self.ability} is waiting for {', or '.join(reasons) or 'an end request'}"


@dataclass(frozen=True)
class ActiveModifier[Actor = Any]:
    effect: str
    operation: str
    amount: float
    source: Actor
    counts: bool
    """False if an override, or a stronger modifier of its group, supersedes it."""


@dataclass(frozen=True)
class Explanation[Actor = Any]:
    attribute: str
    base: float
    derived: bool
    modifiers: list[ActiveModifier[Actor]]
    unclamped: float
    min: float
    max: float
    current: float

    @property
    def clamped(self) -> bool:
        return self.current != self.unclamped

    def __str__(self) -> str:
        lines = [f"{self.attribute} = {self.current:g}"]
        lines.append(f"  base {self.base:g}{' (derived)' * self.derived}")
        for modifier in self.modifiers:
            note = "" if modifier.counts else " (does not count)"
            lines.append(f"  {modifier.operation} {modifier.amount:g} from {modifier.effect}{note}")
        if self.clamped:
            lines.append(f"  {self.unclamped:g} is clamped to [{self.min:g}, {self.max:g}]")
        return "\n".join(lines)


def _get_rows[T](table: Table[T], heap_list: HeapList) -> list[T]:
    return [
        table[row_index] for row_index in range(heap_list.start, heap_list.start + heap_list.count)
    ]


def convert_to_seconds(flicks: int) -> float:
    return inf if flicks > _MAX_FINITE_FLICKS else flicks / FLICKS_PER_SECOND if flicks > 0 else 0.0


def _get_tag_names(catalog: Catalog, tables: Tables, tag_range: Range) -> tuple[str, ...]:
    indices = range(tag_range.start, tag_range.stop)
    return tuple(catalog.tags[tables.ids[index]] for index in indices)


def read_variables(
    tables: Tables, owner: state.EffectInstance | state.AbilityInstance
) -> dict[int, float]:
    variables = (
        tables.variables[row_index]
        for row_index in range(owner.variable_start, owner.variable_start + owner.variable_count)
    )
    return {variable.key: variable.value for variable in variables}


def get_caller_values(catalog: Catalog, variables: dict[int, float]) -> dict[str, float]:
    """Return the caller values in `variables` by name, excluding the runtime's internal keys."""
    return {
        catalog.values[-1 - key]: value
        for key, value in variables.items()
        if (key == VariableKey.EVENT or key < VariableKey.ABILITY)
        and catalog.values[-1 - key] != POINT_Y_NAME
    }


def get_target_point(variables: dict[int, float]) -> tuple[float, float] | None:
    if VariableKey.POINT_X not in variables:
        return None
    return variables[VariableKey.POINT_X], variables[VariableKey.POINT_Z]


def read_controls(engine: Engine, slot: int) -> Controls:
    return get_controls(engine.storage.get_python_view(), slot)


def read_tags(engine: Engine, slot: int) -> dict[str, int]:
    view_cache, byte_count = engine.view_cache, 8 * engine.storage.tag_word_count
    tag_bytes = view_cache.tag_bytes[slot * byte_count : (slot + 1) * byte_count]
    bits, names, counts = _from_bytes(tag_bytes, "little"), engine.catalog.tags._names, {}
    while bits and (tag := (bits & -bits).bit_length() - 1) < len(names):  # states follow the tags
        counts[names[tag]] = 1
        bits &= bits - 1
    if counts:
        start, count = _TAG_LIST.unpack_from(view_cache.headers, slot * _TAG_LIST.itemsize)
        for index in range(start, start + count):
            row = _TAG_COUNT.unpack_from(view_cache.heap, index * _TAG_COUNT.itemsize)
            tag, tag_count = _TAG_COUNT.reorder(row)
            if names[tag] in counts:
                counts[names[tag]] = tag_count
    return counts


def read_abilities(engine: Engine, slot: int) -> dict[str, int]:
    tables, names = engine.storage.get_python_view(), engine.catalog.abilities
    grants = _get_rows(tables.grants, tables.actor_headers[slot].grants)
    return {names[grant.ability]: grant.level for grant in grants if grant.ability != NONE}


def _describe_wait(engine: Engine, slot: int, pending: state.PendingWait) -> PendingWait:
    if pending.wait >= len(engine.wait_descriptions):
        # A debugger's copy of a scripted world has the state, but not the waits that code created.
        return PendingWait("code", "its code", None, False, False)
    tables = engine.storage.get_python_view()
    wait = tables.waits[pending.wait]
    remaining = None
    if wait.kind in (WaitType.DELAY, WaitType.INPUT_HELD) and pending.timestamp < NEVER:
        hold_seconds = pending.amount if wait.kind == WaitType.INPUT_HELD else 0
        remaining_flicks = pending.timestamp - get_actor_time(tables, slot)
        remaining = max(remaining_flicks / FLICKS_PER_SECOND + hold_seconds, 0)
    text = engine.wait_descriptions[pending.wait]
    is_blocked = not matches_tag_query(tables, slot, wait.require)
    return PendingWait(WAIT_TYPE_NAMES[wait.kind], text, remaining, wait.repeat, is_blocked)


def read_running_abilities[Actor](
    engine: Engine, slot: int, get_actor_or_none: Callable[[int], Actor | None]
) -> list[RunningAbility[Actor]]:
    tables, catalog = engine.storage.get_python_view(), engine.catalog
    activity = get_activity(tables, slot)
    waits = _get_rows(tables.pending_waits, activity.waits)
    records = []
    for instance in _get_rows(tables.ability_instances, activity.ability_instances):
        if instance.is_removed:
            continue
        variables = read_variables(tables, instance)
        owned_tags = _get_tag_names(catalog, tables, tables.abilities[instance.ability].owned_tags)
        records.append(
            RunningAbility(
                ability=catalog.abilities[instance.ability],
                id=instance.id,
                level=instance.level,
                elapsed=convert_to_seconds(get_actor_time(tables, slot) - instance.start_time),
                committed=instance.committed,
                target=get_actor_or_none(instance.target),
                point=get_target_point(variables),
                values=get_caller_values(catalog, variables),
                owned_tags=owned_tags if instance.tags_applied else (),
                waits=[
                    _describe_wait(engine, slot, wait)
                    for wait in waits
                    if wait.ability_instance_id == instance.id and not wait.is_finished
                ],
            )
        )
    return records


def _read_active_modifiers[Actor](
    engine: Engine, slot: int, attribute_index: int, get_actor: Callable[[int], Actor]
) -> list[ActiveModifier[Actor]]:
    tables = engine.storage.get_python_view()
    instances = _get_rows(tables.instances, tables.actor_headers[slot].effects)
    records = []
    for instance_index, instance in enumerate(instances):
        modifier_range = tables.effects[instance.effect].modifiers
        for modifier_index in range(modifier_range.start, modifier_range.stop):
            modifier = tables.modifiers[modifier_index]
            amount = get_active_modifier_amount(tables, instance, modifier)
            if modifier.attribute != attribute_index or isnan(amount):
                continue
            is_superseded = modifier.group != NONE and is_modifier_superseded(
                tables, slot, instance_index, modifier_index
            )
            records.append(
                ActiveModifier(
                    effect=engine.catalog.effects[instance.effect],
                    operation=OPERATION_NAMES[modifier.operation],
                    amount=amount,
                    source=get_actor(instance.source),
                    counts=not is_superseded,
                )
            )
    return apply_override_precedence(records)


def apply_override_precedence[Actor](
    records: list[ActiveModifier[Actor]],
) -> list[ActiveModifier[Actor]]:
    """Return `records`, in which only the first override counts if there is one."""
    overrides = [record for record in records if record.operation == "override" and record.counts]
    if not overrides:
        return records
    return [replace(record, counts=record is overrides[0]) for record in records]


def explain_attribute[Actor](
    engine: Engine, slot: int, attribute_index: int, get_actor: Callable[[int], Actor]
) -> Explanation[Actor]:
    tables = engine.storage.get_python_view()
    value = get_attribute_value(tables, slot, attribute_index)
    return Explanation(
        attribute=engine.catalog.attributes[attribute_index],
        base=value.base,
        derived=tables.attributes[attribute_index].derived,
        modifiers=_read_active_modifiers(engine, slot, attribute_index, get_actor),
        unclamped=apply_active_modifiers(tables, slot, attribute_index, value.base),
        min=tables.attributes[attribute_index].min_value,
        max=clamp_to_attribute_bounds(tables, slot, attribute_index, inf),
        current=value.current,
    )

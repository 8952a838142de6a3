"""Records of an actor's effect instances.

A game's interface reads two or three of their fields in every frame, so a record holds a copy of
the kernel's row and converts a field when it is read.
"""

from dataclasses import dataclass
from typing import Any

from prowess.kernel.core.actor_rows import get_actor_time
from prowess.kernel.layout.state import (
    ActivationState,
    ActorFlag,
    ActorHeader,
    EffectInstance,
    Variable,
)
from prowess.world.handles.effect_handles import EffectHandle, create_effect_handle
from prowess.world.handles.inspection import convert_to_seconds, get_caller_values
from prowess.world.runtime.row_formats import RowFormat

_EFFECT_LIST = RowFormat(ActorHeader, "effects.start", "effects.count")
_VARIABLE = RowFormat(Variable, "key", "value")
_ROW_FIELDS = (
    "effect", "id", "source", "level", "stacks", "activation_state", "duration", "start_time",
    "end_time", "next_period", "variable_start", "variable_count",
)  # fmt: skip
_INSTANCE = RowFormat(EffectInstance, *_ROW_FIELDS)
(
    _EFFECT, _ID, _SOURCE, _LEVEL, _STACKS, _STATE, _DURATION, _START_TIME,
    _END_TIME, _NEXT_PERIOD, _VARIABLE_START, _VARIABLE_COUNT,
) = (_INSTANCE.indices[name] for name in _ROW_FIELDS)  # fmt: skip
_DISABLED, _REMOVED = int(ActorFlag.DISABLED), int(ActivationState.REMOVED)
_new_object = object.__new__


class _ReadContext:
    """What the records of one read share: the actor, and the world as it was then."""

    __slots__ = ("actor", "catalog", "epoch", "now", "view_cache")

    def __init__(self, actor: Any, now: int) -> None:
        engine = actor._engine
        self.actor, self.now, self.catalog = actor, now, engine.catalog
        self.view_cache, self.epoch = engine.view_cache, engine.effect_epochs.current


@dataclass(frozen=True)
class ActiveEffect[Actor = Any]:
    """One active effect instance. Times are in seconds."""

    effect: str
    handle: EffectHandle
    source: Actor
    level: int
    stacks: int
    duration: float
    remaining: float
    elapsed: float
    next_period: float | None
    """Seconds until its next periodic execution."""
    off: str | None
    """Why it is inactive: `inhibited`, `ongoing`, or `charges` for a cooldown with charges left."""
    is_cooldown: bool
    grant_tags: tuple[str, ...]
    values: dict[str, float]


class _LazyActiveEffect(ActiveEffect[Any]):
    """An `ActiveEffect` over a copy of the kernel's row. A copy of it is a plain one."""

    __slots__ = ("_context", "_row", "_variable_bytes")
    __setattr__ = object.__setattr__  # for the slots; the fields are read-only properties
    _context: _ReadContext
    _row: tuple[int, ...]
    _variable_bytes: bytes  # set only if the instance has variables

    def __new__(cls, **fields: Any) -> Any:
        """For `dataclasses.replace`."""
        return ActiveEffect(**fields)

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return {name: getattr(self, name) for name in ActiveEffect.__match_args__}

    def __reduce__(self) -> tuple[Any, ...]:
        return ActiveEffect, tuple(vars(self).values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ActiveEffect) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return repr(ActiveEffect(**vars(self)))

    def _get_definition(self, field: str) -> Any:
        return self._context.catalog.tables["effects"][field][self._row[_EFFECT]]

    @property
    def effect(self) -> str:
        return self._context.catalog.effects._names[self._row[_EFFECT]]

    @property
    def handle(self) -> EffectHandle:
        context, row = self._context, self._row
        origin = context.actor, row[_ID], row[_EFFECT], context.catalog, context.epoch
        return create_effect_handle(origin)

    @property
    def source(self) -> Any:
        context = self._context
        return context.actor.world._create_actor_handle(self._row[_SOURCE], context.view_cache)

    @property
    def level(self) -> int:
        return self._row[_LEVEL]

    @property
    def stacks(self) -> int:
        return self._row[_STACKS]

    @property
    def duration(self) -> float:
        return convert_to_seconds(self._row[_DURATION])

    @property
    def remaining(self) -> float:
        return convert_to_seconds(self._row[_END_TIME] - self._context.now)

    @property
    def elapsed(self) -> float:
        return convert_to_seconds(self._context.now - self._row[_START_TIME])

    @property
    def next_period(self) -> float | None:
        if not self._get_definition("periodic"):
            return None
        return convert_to_seconds(self._row[_NEXT_PERIOD] - self._context.now)

    @property
    def off(self) -> str | None:
        if not (state := self._row[_STATE]):
            return None
        if state == ActivationState.SUSPENDED:
            return "ongoing"
        return "charges" if self.is_cooldown else "inhibited"

    @property
    def is_cooldown(self) -> bool:
        return bool(self._get_definition("charges") > 0)

    @property
    def grant_tags(self) -> tuple[str, ...]:
        catalog, (start, stop) = self._context.catalog, self._get_definition("grant_tags").item()
        return tuple(catalog.tags[tag] for tag in catalog.tables["ids"][start:stop].tolist())

    @property
    def values(self) -> dict[str, float]:
        if not self._row[_VARIABLE_COUNT]:
            return {}
        variables = dict(_VARIABLE.iter_unpack(self._variable_bytes))
        return get_caller_values(self._context.catalog, variables)


def unpack_instances(view_cache: Any, slot: int) -> Any:
    """Iterate over the rows of the slot's effect list, including removed ones."""
    start, count = _EFFECT_LIST.unpack_from(view_cache.headers, slot * _EFFECT_LIST.itemsize)
    size = _INSTANCE.itemsize
    return _INSTANCE.iter_unpack(view_cache.heap[start * size : (start + count) * size])


def count_stacks(view_cache: Any, slot: int) -> dict[int, int]:
    """Return the total stacks of each effect in the slot's list, by effect index."""
    counts: dict[int, int] = {}
    for row in unpack_instances(view_cache, slot):
        if row[_STATE] != _REMOVED:
            counts[row[_EFFECT]] = counts.get(row[_EFFECT], 0) + row[_STACKS]
    return counts


def read_effects(actor: Any, slot: int) -> list[ActiveEffect[Any]]:
    engine = actor._engine
    view_cache, now = engine.view_cache, engine.clock.now
    if view_cache.actor_flags[slot] & _DISABLED:
        now = get_actor_time(engine.storage.get_python_view(), slot)
    context = _ReadContext(actor, now)
    records: list[ActiveEffect[Any]] = []
    for row in unpack_instances(view_cache, slot):
        if row[_STATE] != _REMOVED:
            record = _new_object(_LazyActiveEffect)
            record._context, record._row = context, row
            if row[_VARIABLE_COUNT]:
                start = row[_VARIABLE_START] * _VARIABLE.itemsize
                stop = start + row[_VARIABLE_COUNT] * _VARIABLE.itemsize
                record._variable_bytes = view_cache.heap[start:stop].tobytes()
            records.append(record)
    return records

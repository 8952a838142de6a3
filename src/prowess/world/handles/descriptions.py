"""The numbers of an ability or an effect as they are now, for tooltips."""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import isnan
from struct import iter_unpack
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.bake.keywords import ABILITY_PROPERTIES
from prowess.bake.number_names import ADDED_EFFECTS, list_ability_numbers, list_effect_numbers
from prowess.kernel.layout.commands import ActorOperation, Command
from prowess.world.handles.inspection import ActiveModifier, apply_override_precedence
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import hold_lock
from prowess.world.state.enum_names import OPERATION_NAMES

_EXPLAIN_ABILITY = int(Command.ACTOR_OPERATION) + int(ActorOperation.EXPLAIN_ABILITY)
_DESCRIBE_EFFECT = int(Command.ACTOR_OPERATION) + int(ActorOperation.DESCRIBE_EFFECT)
_COUNT_NAMES = ("charges", "count", "pierce", "hops", "level", "stacks", "stack_limit")
_number_names: WeakKeyDictionary[Catalog, dict[int, list[str]]] = WeakKeyDictionary()
_effect_number_names: WeakKeyDictionary[Catalog, dict[int, list[str]]] = WeakKeyDictionary()


def get_number_names(catalog: Catalog, ability_index: int) -> list[str]:
    """Return the property of each of the ability's numbers. A repeated one is `delay.2`."""
    cache = _number_names.setdefault(catalog, {})
    if ability_index not in cache:
        cache[ability_index] = list_ability_numbers(
            catalog.tables, ability_index, catalog.attributes, catalog.values
        )
    return cache[ability_index]


class AbilityDescription[Actor = Any]:
    """An ability's numbers with its owner's modifiers applied. `str` explains each.

    Read one as `description["cost.Mana"]`, or as an attribute such as `description.cooldown`,
    which is None if the ability lacks it.
    """

    def __init__(
        self, catalog: Catalog, ability_index: int, data: bytes, get_actor: Callable[[int], Actor]
    ) -> None:
        self._catalog, self._ability_index = catalog, ability_index
        self._data, self._get_actor = data, get_actor

    @property
    def ability(self) -> str:
        return self._catalog.abilities[self._ability_index]

    def _read_numbers(self, word_offset: int) -> dict[str, float]:
        names = get_number_names(self._catalog, self._ability_index)
        values = memoryview(self._data).cast("d")[word_offset : 4 * len(names) : 4].tolist()
        return {
            name: int(value) if name in _COUNT_NAMES else value
            for name, value in zip(names, values, strict=True)
            if value == value
        }

    @cached_property
    def numbers(self) -> dict[str, float]:
        """Each number by property."""
        return self._read_numbers(1)

    @cached_property
    def bases(self) -> dict[str, float]:
        """Each number before the modifiers."""
        return self._read_numbers(3)

    @cached_property
    def _modifier_rows(self) -> dict[str, list[tuple[int, float, int, float]]]:
        """For each property: (source, amount, effect, operation) of each of its modifiers."""
        names = get_number_names(self._catalog, self._ability_index)
        rows = list(iter_unpack("qdqd", self._data))
        modifier_rows, start = {}, len(names)
        for name, (modifier_count, *_) in zip(names, rows, strict=False):
            if modifier_count:
                modifier_rows[name] = rows[start : start + modifier_count]
                start += modifier_count
        return modifier_rows

    @cached_property
    def modifiers(self) -> dict[str, list[ActiveModifier[Actor]]]:
        """The modifiers of each property that has any, oldest effect first."""
        return {
            name: apply_override_precedence(
                [
                    ActiveModifier(
                        effect=self._catalog.effects[effect],
                        operation=name
                        if name == ADDED_EFFECTS
                        else OPERATION_NAMES[int(max(operation, -1 - operation))],
                        amount=1.0 if name == ADDED_EFFECTS else amount,
                        source=self._get_actor(source),
                        counts=operation >= 0,
                    )
                    for source, amount, effect, operation in rows
                ]
            )
            for name, rows in self._modifier_rows.items()
        }

    @property
    def added_effects(self) -> list[str]:
        """The effects that `add_effects` modifiers append to the delivery's own."""
        rows = self._modifier_rows.get(ADDED_EFFECTS, ())
        return [self._catalog.effects[int(row[1])] for row in rows]

    def _select_numbers(self, prefix: str) -> dict[str, float]:
        return {
            name.removeprefix(prefix): value
            for name, value in self.numbers.items()
            if name.startswith(prefix)
        }

    @property
    def cost(self) -> dict[str, float]:
        return self._select_numbers("cost.")

    @property
    def values(self) -> dict[str, float]:
        return self._select_numbers("values.")

    def __getattr__(self, name: str) -> float | None:
        if name not in ABILITY_PROPERTIES:
            raise AttributeError(name)
        return self.numbers.get(name)

    def __getitem__(self, name: str) -> float:
        if name not in self.numbers:
            raise UnknownName(f"property of {self.ability}", name, self.numbers)
        return self.numbers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.numbers)

    def __repr__(self) -> str:
        return f"<{self.ability}: {self.numbers}>"

    def __str__(self) -> str:
        lines = [self.ability]
        for name, value in self.numbers.items():
            lines.append(f"  {name} = {value:g}")
            if name in self.modifiers:
                lines.append(f"    base {self.bases[name]:g}")
            for modifier in self.modifiers.get(name, ()):
                note = "" if modifier.counts else " (does not count)"
                origin = f"{modifier.effect} by {modifier.source}{note}"
                lines.append(f"    {modifier.operation} {modifier.amount:g} from {origin}")
        added = zip(self.added_effects, self.modifiers.get(ADDED_EFFECTS, ()), strict=True)
        for effect, modifier in added:
            lines.append(f"  adds {effect} from {modifier.effect} by {modifier.source}")
        return "\n".join(lines)


@hold_lock
def read_description(
    engine: Engine,
    handle: int,
    ability_index: int,
    target_handle: int,
    level: int,
    variables: list[tuple[int, float]],
    command: int = _EXPLAIN_ABILITY,
) -> bytes:
    """Return the rows that the kernel writes to `descriptions` for one actor."""
    buffer = engine.shared["descriptions"]
    try:
        if variables:
            engine.stage_variables(variables)
        while True:
            buffer.header.count = 0
            status = engine.call_kernel(command, handle, ability_index, target_handle, level)
            if not status:
                return buffer.bytes[: buffer.header.count * buffer.itemsize].tobytes()
            engine.handle_capacity_status(status)
    finally:
        buffer.header.count = 0
        if variables:
            engine.shared["staged_variables"].header.count = 0


def read_effect_numbers(
    engine: Engine,
    handle: int,
    effect_index: int,
    stacks: int,
    level: int,
    variables: list[tuple[int, float]],
) -> dict[str, float]:
    """Return each number of the effect by name, except those that lack a caller value."""
    catalog = engine.catalog
    cache = _effect_number_names.setdefault(catalog, {})
    if effect_index not in cache:
        cache[effect_index] = list_effect_numbers(
            catalog.tables, effect_index, catalog.attributes, catalog.values
        )
    data = read_description(
        engine, handle, effect_index, stacks, level, variables, _DESCRIBE_EFFECT
    )
    return {
        name: int(value) if name in _COUNT_NAMES else value
        for name, value in zip(cache[effect_index], memoryview(data).cast("d")[1::2], strict=True)
        if name and not isnan(value)
    }


@hold_lock
def read_description_columns(
    engine: Engine,
    handles: NDArray[Any],
    ability_index: int,
    targets: Any,
    level: int,
    variables: list[tuple[int, float]],
) -> dict[str, NDArray[np.float64]]:
    """Return each number of the ability, with one value for each of the living `handles`."""
    names = get_number_names(engine.catalog, ability_index)
    buffer = engine.shared["descriptions"]
    row_count = 2 * len(names) * len(handles)
    if row_count >= buffer.header.limit:
        engine.storage.request_capacity("descriptions", row_count + 1)
        engine.grow_tables()
    try:
        engine.stage_variables(variables)
        operation = ActorOperation.DESCRIBE_ABILITY
        engine.run_actor_operation_batch(operation, handles, ability_index, targets, 0.0, level)
        values = buffer.used_rows["value"][::2].reshape(len(handles), len(names)).T.copy()
    finally:
        buffer.header.count = engine.shared["staged_variables"].header.count = 0
    return {
        name: column
        for name, column in zip(names, values, strict=True)
        if name != ADDED_EFFECTS and not (len(column) and isnan(column[0]))
    }

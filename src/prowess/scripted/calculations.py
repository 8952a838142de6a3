"""Calculations written in Python."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from prowess.arguments import check_number
from prowess.assets import UnknownName
from prowess.scripted.engine import ScriptedEngine
from prowess.scripted.handles import DespawnedActorView, ScriptedActor
from prowess.world import World
from prowess.world.handles.inspection import get_caller_values
from prowess.world.runtime import hooks
from prowess.world.runtime.hooks import ExecutionRecord, ModifierOperation

Calculation = Callable[["Execution"], object]


def _convert_to_number(value: Any, name: str) -> float:
    """Validate `value`, converting a boolean to 0 or 1 as formulas do."""
    return float(value) if isinstance(value, bool | np.bool_) else check_number(value, name)


class Execution:
    """One execution of an effect. Code adds modifiers to those of the asset.

    All are combined and clamped once, after the code has returned.
    """

    source: ScriptedActor
    target: ScriptedActor

    def __init__(self, world: World, engine: ScriptedEngine, record: ExecutionRecord) -> None:
        self.world = world
        catalog = world.catalog
        self.name = catalog.code_calculations[record.calculation_index]
        self.effect = catalog.effects[record.effect_index]
        self.source = DespawnedActorView(world, record.source_handle)
        self.target = DespawnedActorView(world, record.target_handle)
        self.level, self.stacks = record.level, record.stacks
        self.is_preview = record.target_slot == 0
        """True if `actor.preview` runs this execution on a copy of the target."""
        self.values = get_caller_values(catalog, record.variables)
        self.lets = {catalog.let_names[term]: record.variables[term] for term in record.let_indices}
        """The calculation's `let` values. Values written here reach cues and follow-ups."""
        self._let_indices = dict(zip(self.lets, record.let_indices.values(), strict=True))
        self._engine, self._record = engine, record
        self._modifiers: list[tuple[float, int, int]] | None = []

    def random(self) -> float:
        """Return the target's next random number in [0, 1), from the world's seed."""
        return hooks.draw_random(self._engine, self._record.target_slot)

    def add(self, attribute: str, amount: float) -> None:
        self._add_modifier(attribute, ModifierOperation.ADD, amount)

    def multiply(self, attribute: str, amount: float) -> None:
        self._add_modifier(attribute, ModifierOperation.MULTIPLY, amount)

    def divide(self, attribute: str, amount: float) -> None:
        self._add_modifier(attribute, ModifierOperation.DIVIDE, amount)

    def compound(self, attribute: str, amount: float) -> None:
        self._add_modifier(attribute, ModifierOperation.COMPOUND, amount)

    def override(self, attribute: str, amount: float) -> None:
        self._add_modifier(attribute, ModifierOperation.OVERRIDE, amount)

    def _add_modifier(self, attribute: str, operation: int, amount: float) -> None:
        if self._modifiers is None:
            raise RuntimeError(
                f"This execution of {self.effect} has finished. Add modifiers before returning."
            )
        index = self.world.catalog.attributes.id(attribute)
        self._modifiers.append(
            (check_number(amount, f"The change of {attribute}"), index, operation)
        )

    def _run_calculation(self, code: Calculation | None) -> None:
        """Call `code`. If it raises, the asset's own modifiers still execute."""
        engine = self._engine
        engine.call_stack.append(self)
        try:
            if code is None:
                raise ValueError(
                    f"{self.effect} needs the calculation {self.name!r}. "
                    f"Register it with @world.calculation({self.name!r})."
                )
            result = code(self)
            if result is not None:
                raise TypeError(
                    f"{self.name} returned {result!r:.60}. A calculation returns None, "
                    'and adds modifiers with calls such as execution.add("Health", -5).'
                )
            self._submit_results()
        finally:
            self._modifiers = None
            engine.call_stack.pop()
            hooks.finish_calculation(engine, self._record)

    def _submit_results(self) -> None:
        for name in self.lets:
            if name not in self._let_indices:
                raise UnknownName(f"`let` of {self.effect}'s calculation", name, self._let_indices)
        lets = {
            self._let_indices[name]: _convert_to_number(self.lets[name], name) for name in self.lets
        }
        hooks.submit_calculation(self._engine, lets, self._modifiers or [])

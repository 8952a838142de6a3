"""Kernel queries for a game's Numba functions, called through a pointer to the loaded kernel.

Each takes `rules_of(world)`, an actor's id, and an index from the catalog, such as
`catalog.tags.id("State.Stunned")`. They work in `numba.njit` functions and in plain Python, on one
thread at a time.
"""

import ctypes
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess import extras
from prowess.kernel.layout.commands import DESPAWNED_RESULT, ActorOperation, Command
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tasks import Outcome
from prowess.world import GoneError, World

try:
    from numba.extending import register_jitable
except ModuleNotFoundError:
    extras.require_extra("compiler", "numba")
    raise

__all__ = [
    "Rules",
    "can_activate",
    "cooldown",
    "has",
    "is_running",
    "remaining",
    "rules_of",
    "stacks",
]

_ACTIVATED = int(Outcome.ACTIVATED)
_ACTOR_OPERATION = int(Command.ACTOR_OPERATION)
_BUSY = -int(Status.BUSY)


class Rules(NamedTuple):
    """A handle on one world's kernel. Get a new one after a spawn, a restore or a reload."""

    entry_point: Any
    tables_address: int
    operation_result: NDArray[np.float64]
    slot_count: int
    tag_count: int
    effect_count: int
    ability_count: int


def rules_of(world: World) -> Rules:
    engine, catalog = world._engine, world.catalog
    engine.check_not_busy()
    frame_state: Any = engine.frame_state
    result: Any = ctypes.c_double.from_buffer(frame_state, type(frame_state).command_result.offset)
    result.storage = engine.storage  # keeps the tables alive as long as the array over `result`
    entry_point, tables_address = engine.backend.get_c_entry_point()
    sizes = len(catalog.tags), len(catalog.effects), len(catalog.abilities)
    return Rules(
        entry_point,
        tables_address,
        np.frombuffer(result),
        engine.shared["handles"].header.count,
        *sizes,
    )


@register_jitable
def _query_actor(
    rules: Rules, operation: int, actor: int, asset_index: int, asset_count: int, target: int
) -> float:
    if not 0 <= asset_index < asset_count:
        raise IndexError("The tag, effect or ability index is out of range for the catalog.")
    if (
        actor & SLOT_MASK >= rules.slot_count
        or target & SLOT_MASK >= rules.slot_count
        or target < 0
    ):
        raise GoneError("The actor id is not valid. Call rules_of(world) again after a spawn.")
    command = _ACTOR_OPERATION + operation
    status = rules.entry_point(
        rules.tables_address, command, actor, asset_index, target, NONE, 0.0, 0, 0, 0
    )
    if status == _BUSY:
        raise RuntimeError("This world is being stepped on another thread.")
    if rules.operation_result[0] == DESPAWNED_RESULT:
        raise GoneError("That actor was despawned. In `world.arrays.ids`, skip ids of 0 or less.")
    return rules.operation_result[0]


@register_jitable
def has(rules: Rules, actor: int, tag: int) -> bool:
    return _query_actor(rules, ActorOperation.HAS_TAG.value, actor, tag, rules.tag_count, 0) != 0


@register_jitable
def stacks(rules: Rules, actor: int, effect: int) -> int:
    return int(
        _query_actor(rules, ActorOperation.GET_STACKS.value, actor, effect, rules.effect_count, 0)
    )


@register_jitable
def remaining(rules: Rules, actor: int, effect: int) -> float:
    return _query_actor(
        rules, ActorOperation.GET_REMAINING.value, actor, effect, rules.effect_count, 0
    )


@register_jitable
def cooldown(rules: Rules, actor: int, ability: int) -> float:
    return _query_actor(
        rules, ActorOperation.GET_COOLDOWN.value, actor, ability, rules.ability_count, 0
    )


@register_jitable
def is_running(rules: Rules, actor: int, ability: int) -> bool:
    operation = ActorOperation.IS_RUNNING.value
    return _query_actor(rules, operation, actor, ability, rules.ability_count, 0) != 0


@register_jitable
def can_activate(rules: Rules, actor: int, ability: int, target: int = 0) -> bool:
    operation = ActorOperation.CAN_ACTIVATE.value
    return _query_actor(rules, operation, actor, ability, rules.ability_count, target) == _ACTIVATED

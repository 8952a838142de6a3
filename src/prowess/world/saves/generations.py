"""Assigns generations to loaded actors, which determines the handles that stay valid."""

import numpy as np

from prowess.kernel.layout.state import SLOT_MASK
from prowess.world.runtime.engine import Engine
from prowess.world.saves.container import BytesLike
from prowess.world.state.schema import Array, Columns, count_rows
from prowess.world.state.snapshots import allocate_generation

MAX_CACHED_SAVES = 32


def get_generations(engine: Engine) -> Array:
    """Return the generation of each occupied slot."""
    return engine.shared["bodies"].rows["generation"][engine.storage.find_occupied_slots()]


def _get_save_key(data: BytesLike) -> tuple[int, bytes]:
    """Return the save's length and its trailing CRC."""
    return len(data), bytes(data[-4:])


class GenerationCache:
    """The actors' generations in a world's most recent saves. Save files do not store them."""

    def __init__(self) -> None:
        self._generations: dict[tuple[int, bytes], Array] = {}

    def add_save(self, engine: Engine, data: BytesLike) -> None:
        """Cache the current generations for `data`, which is a save of the current state."""
        cache, generations = self._generations, get_generations(engine)
        cache[_get_save_key(data)] = (
            generations.copy() if generations.any() else np.zeros(1, np.int32)
        )
        if len(cache) > MAX_CACHED_SAVES:
            del cache[next(iter(cache))]

    def resolve_generations(self, engine: Engine, data: BytesLike, actors: Columns) -> Array:
        """Return a generation for each of the `actors` that were decoded from `data`.

        If `data` is not cached, an actor keeps the generation of the current actor with the same
        id and kind. The others get a new generation, which invalidates existing handles.
        """
        actor_count = count_rows(actors)
        cached = self._generations.get(_get_save_key(data))
        if cached is not None and len(cached) in (1, actor_count):
            return np.broadcast_to(cached, actor_count)
        generations = np.full(actor_count, allocate_generation(), np.int32)
        ids, shared = np.abs(actors["id"]), engine.shared
        slots = np.minimum(ids & SLOT_MASK, shared["handles"].header.count - 1)
        bodies = shared["bodies"].rows[slots]
        is_same_actor = np.abs(shared["handles"].rows[slots]) == ids
        is_same_actor &= bodies["kind"] == actors["kind"]
        generations[is_same_actor] = bodies["generation"][is_same_actor]
        return generations

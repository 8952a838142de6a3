"""Lag compensation on the server's world, as a recorded operation."""

import numpy as np

from prowess.world.runtime.interrupts import hold_lock
from prowess.world.state.position_history import advance_position_history
from prowess.world.world import World


@hold_lock
def set_rewinds(
    world: World, step_counts: dict[int, int], max_step_count: int, max_distance: float
) -> None:
    """Call before each step. `step_counts` has, by actor id, how far its targets are rewound.

    An actor that moves over `max_distance` in one step has teleported, and is not rewound.
    """
    ids = np.fromiter(step_counts, np.int64, len(step_counts))
    counts = np.fromiter(step_counts.values(), np.int64, len(step_counts))
    max_step_count *= bool(step_counts)
    if world._recording:
        world._recording._record_rewinds(ids, counts, max_step_count, max_distance)
    advance_position_history(world._engine, ids, counts, max_step_count, max_distance)

"""The range test that deliveries, activation checks, casters and agents share."""

from prowess.kernel.evaluation.formulas import compute_distance_to_point
from prowess.kernel.intrinsics import inline_function
from prowess.kernel.layout.enums import UNLIMITED_RANGE
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.spatial.queries import DISTANCE_EPSILON
from prowess.kernel.spatial.rewinding import get_perceived_body


@inline_function
def is_distance_in_range(distance: float, max_distance: float) -> bool:
    """Return True if `distance` is at most `max_distance`, allowing for rounding error."""
    return distance <= max_distance + DISTANCE_EPSILON


@inline_function
def is_target_in_range(
    tables: Tables, actor_slot: int, target_handle: int, max_distance: float
) -> bool:
    """Return True if the target's edge is within `max_distance` of the actor's centre."""
    if max_distance >= UNLIMITED_RANGE:
        return True
    body = get_perceived_body(tables, actor_slot, target_handle & SLOT_MASK)
    distance = compute_distance_to_point(tables, actor_slot, body.x, body.z) - body.radius
    return is_distance_in_range(distance, max_distance)

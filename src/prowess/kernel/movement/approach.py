"""Plan a step that keeps a foe in range. The tactics of kinds and of encounters share it."""

from prowess.kernel.intrinsics import inline_function, sqrt
from prowess.kernel.layout.state import SLOT_MASK, ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Approach, Blocks
from prowess.kernel.movement.navigation import find_waypoint, is_direct_path_clear
from prowess.kernel.movement.walking import set_move
from prowess.kernel.spatial.obstacle_queries import is_line_clear

RANGE_MARGIN = 1e-6  # an actor stops this far inside its range, to allow for rounding error


@inline_function
def is_valid_foe(tables: Tables, foe_handle: int) -> bool:
    actor_slot = foe_handle & SLOT_MASK
    excluding_flags = tables.actor_flags[actor_slot] & (ActorFlag.DISABLED | ActorFlag.UNTARGETABLE)
    return foe_handle != 0 and tables.handles[actor_slot] == foe_handle and excluding_flags == 0


@inline_function
def choose_step_direction(
    tables: Tables, approach: Approach, actor_slot: int, min_range: float, max_range: float
) -> bool:
    """Plan a straight step toward or away from `approach.foe_handle`, with length 1 or -1.

    Return False if the foe is in range and no obstacle shields it, so that the actor stands.
    """
    body = tables.bodies[actor_slot]
    foe = tables.bodies[approach.foe_handle & SLOT_MASK]
    x = foe.x - body.x
    z = foe.z - body.z
    distance_squared = x * x + z * z
    max_distance = max_range + foe.radius
    min_distance = min_range + foe.radius if min_range > 0.0 else 0.0
    approach.step_length = 0.0
    if distance_squared <= max_distance * max_distance:
        if not is_line_clear(
            tables, body.zone, body.x, body.z, foe.x, foe.z, Blocks.SIGHT | Blocks.PROJECTILES
        ):
            max_distance = min_distance = 0.0
        elif distance_squared >= min_distance * min_distance:
            return False
    distance = sqrt(distance_squared)
    if distance_squared > 0.0:
        scale = 1.0 / distance
        approach.direction_x = x * scale
        approach.direction_z = z * scale
    else:
        approach.direction_x = 0.0
        # Opposite directions, so that coincident actors separate.
        approach.direction_z = 1.0 if tables.handles[actor_slot] < approach.foe_handle else -1.0
    # The squares decide, as above: rounded, `distance` can equal a `max_distance` that it exceeds.
    is_advancing = distance_squared > max_distance * max_distance
    approach.step_length = 1.0 if is_advancing else -1.0
    approach.remaining_distance = (
        min(distance - max_distance + RANGE_MARGIN, distance)
        if is_advancing
        else min_distance - distance + RANGE_MARGIN
    )
    approach.is_detour = False
    return True


@inline_function
def needs_navigation(tables: Tables) -> bool:
    terrain = tables.terrain
    return terrain.blocks & Blocks.MOVEMENT != 0 and terrain.revision != terrain.open_room_revision


@inline_function
def set_step_length(
    tables: Tables, approach: Approach, actor_slot: int, length: float, keeps_detour: bool
) -> None:
    """Scale the planned step to `length`, and turn an advance onto the path round obstacles.

    With `keeps_detour`, an actor whose straight path is blocked continues along its `move`.
    """
    approach.step_length *= length
    if not needs_navigation(tables) or approach.step_length <= 0.0:
        return
    body = tables.bodies[actor_slot]
    foe = tables.bodies[approach.foe_handle & SLOT_MASK]
    if is_direct_path_clear(tables, approach, body, foe):
        return
    if keeps_detour:
        approach.direction_x = tables.movers[actor_slot].move_x
        approach.direction_z = tables.movers[actor_slot].move_z
        approach.remaining_distance = length
        approach.is_detour = True
        return
    waypoint = find_waypoint(tables, body, foe, length)
    x = waypoint.x - body.x
    z = waypoint.z - body.z
    distance = sqrt(x * x + z * z)
    if distance > 0.0 and (waypoint.x != foe.x or waypoint.z != foe.z):
        approach.direction_x = x / distance
        approach.direction_z = z / distance
        approach.remaining_distance = distance
        approach.is_detour = True


@inline_function
def get_step_length(approach: Approach, foe_approach: Approach, actor_handle: int) -> float:
    """Return the signed length of the planned step, shortened to stop at the range."""
    remaining_distance = approach.remaining_distance
    if approach.step_length <= 0.0:
        return max(approach.step_length, -remaining_distance)
    is_mutual = foe_approach.step_length > 0.0 and foe_approach.foe_handle == actor_handle
    if is_mutual and not approach.is_detour:
        # Both approach, so split the distance, or they would pass through each other.
        remaining_distance = max(
            remaining_distance / 2,
            remaining_distance - min(foe_approach.step_length, foe_approach.remaining_distance),
        )
    return min(approach.step_length, remaining_distance)


@inline_function
def write_planned_move(tables: Tables, approach: Approach, actor_slot: int, length: float) -> None:
    """Write the `move` with which the actor goes `length` along its planned direction."""
    fraction = length / abs(approach.step_length) if approach.step_length != 0.0 else 0.0
    set_move(
        tables.movers[actor_slot], approach.direction_x * fraction, approach.direction_z * fraction
    )

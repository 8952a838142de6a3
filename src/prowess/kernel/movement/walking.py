"""Move one actor whose kind has `movement`."""

from prowess.kernel.core.actor_rows import get_controls, is_readable
from prowess.kernel.evaluation.current_values import get_current_value
from prowess.kernel.evaluation.formulas import evaluate_for_actor
from prowess.kernel.intrinsics import (
    inline_function,
    kernel_function,
    outlined_function,
    prefetch,
    sqrt,
)
from prowess.kernel.layout.catalog import ActorKind
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Blocks, Mover, Obstacle
from prowess.kernel.spatial.obstacle_grid import advance_obstacle_scan, begin_obstacle_scan
from prowess.kernel.spatial.obstacle_queries import compute_squared_axis_distance
from prowess.kernel.spatial.sliding import displace_body, slide_body_among

MAX_MOVE_SPEED = 1e12
LOOKAHEAD_STEPS = 48.0  # a clear disc is sought for this many steps of the current length
CLEARANCE_MARGIN = 1e-4  # exceeds the skin of a sweep anywhere that obstacles can be


@inline_function
def has_movement(tables: Tables, body: Body) -> bool:
    return body.kind != NONE and tables.kinds[body.kind].has_movement


@inline_function
def clamp_move_component(value: float) -> float:
    # Adding 0 turns a negative zero, which a save does not keep, into a positive one.
    return min(max(value, -1.0), 1.0) + 0.0


@inline_function
def set_move(mover: Mover, x: float, z: float) -> None:
    mover.move_x = clamp_move_component(x)
    mover.move_z = clamp_move_component(z)


@kernel_function
def set_move_component(tables: Tables, actor_slot: int, axis: int, value: float) -> None:
    if has_movement(tables, tables.bodies[actor_slot]):
        value = clamp_move_component(value)
        if axis == 0:
            tables.movers[actor_slot].move_x = value
        else:
            tables.movers[actor_slot].move_z = value


@kernel_function
def evaluate_speed_formula(tables: Tables, actor_slot: int, kind: ActorKind) -> float:
    """Evaluate the kind's speed, with the actor's aim as `target`, or else the actor itself."""
    target_handle = get_controls(tables, actor_slot).aim
    if not is_readable(tables, target_handle):
        target_handle = tables.handles[actor_slot]
    return evaluate_for_actor(tables, actor_slot, target_handle, kind.speed)


@inline_function
def compute_speed(tables: Tables, actor_slot: int, kind: ActorKind) -> float:
    speed = kind.speed.constant
    if kind.speed_attribute != NONE:
        speed = get_current_value(tables, actor_slot, kind.speed_attribute)
    elif kind.speed.code.start != kind.speed.code.stop:
        speed = evaluate_speed_formula(tables, actor_slot, kind)
    return max(min(speed, MAX_MOVE_SPEED), 0.0)


@inline_function
def is_step_in_disc(mover: Mover, body: Body, step_length: float, disc_radius: float) -> bool:
    x = body.x - mover.clear_x
    z = body.z - mover.clear_z
    max_offset = max(disc_radius - body.radius - step_length, 0.0)
    return x * x + z * z < max_offset * max_offset


@inline_function
def are_discs_current(tables: Tables, mover: Mover, body: Body) -> bool:
    return mover.clear_revision == tables.terrain.revision and mover.clear_zone == body.zone


@inline_function
def is_step_in_open_room(tables: Tables, body: Body, step_length: float) -> bool:
    terrain = tables.terrain
    wall_distance = min(
        min(body.x - terrain.room_min_x, terrain.room_max_x - body.x),
        min(body.z - terrain.room_min_z, terrain.room_max_z - body.z),
    )
    return wall_distance > body.radius + step_length + CLEARANCE_MARGIN


@outlined_function
def find_clear_discs(tables: Tables, mover: Mover, body: Body, step_length: float) -> None:
    """Centre the discs on the actor, and extend them to the three nearest obstacles."""
    max_distance = body.radius + LOOKAHEAD_STEPS * min(step_length, body.radius / 4 + 0.05)
    nearest_distance = second_distance = third_distance = max_distance
    nearest_index = second_index = NONE
    scan = begin_obstacle_scan(tables, body.zone, body.x, body.z, 0.0, 0.0, max_distance)
    while advance_obstacle_scan(tables, scan):
        for item in range(scan.start, scan.stop):
            index = tables.obstacle_items[item]
            obstacle = tables.obstacles[index]
            is_new = index != nearest_index and index != second_index
            if is_new and obstacle.blocks & Blocks.MOVEMENT:
                distance = sqrt(compute_squared_axis_distance(obstacle, body.x, body.z))
                distance -= obstacle.radius
                third_distance = min(third_distance, max(distance, second_distance))
                if distance < nearest_distance:
                    second_distance, second_index = nearest_distance, nearest_index
                    nearest_distance, nearest_index = distance, index
                elif distance < second_distance:
                    second_distance, second_index = distance, index
    mover.clear_x = body.x
    mover.clear_z = body.z
    mover.open_radius = nearest_distance - CLEARANCE_MARGIN
    mover.clear_radius = second_distance - CLEARANCE_MARGIN
    mover.wide_radius = third_distance - CLEARANCE_MARGIN
    mover.clear_revision = tables.terrain.revision
    mover.clear_zone = body.zone
    mover.nearest_obstacle = nearest_index
    mover.second_obstacle = second_index


@inline_function
def is_in_reach(obstacle: Obstacle, axis_distance_squared: float, reach: float) -> bool:
    min_distance = reach + obstacle.radius + CLEARANCE_MARGIN
    return axis_distance_squared <= min_distance * min_distance


@inline_function
def recenter_discs(mover: Mover, body: Body, nearest_distance: float) -> None:
    """Shrink the discs to ones around the actor, which renews the open disc without a search."""
    x = body.x - mover.clear_x
    z = body.z - mover.clear_z
    offset = sqrt(x * x + z * z)
    mover.clear_x = body.x
    mover.clear_z = body.z
    mover.clear_radius -= offset
    mover.wide_radius -= offset
    mover.open_radius = min(nearest_distance - CLEARANCE_MARGIN, mover.clear_radius)


@outlined_function
def displace_near_obstacles(
    tables: Tables, mover: Mover, body: Body, delta_x: float, delta_z: float
) -> None:
    """Displace an actor whose step may leave its open disc."""
    step_length = abs(delta_x) + abs(delta_z)
    reach = body.radius + step_length
    if not (
        are_discs_current(tables, mover, body)
        and is_step_in_disc(mover, body, step_length, mover.wide_radius)
    ):
        displace_body(tables, body, delta_x, delta_z)
        # The discs are a cache. Among many obstacles none fits, so they are not sought every step.
        if mover.wide_radius > reach or tables.clock.frame & 3 == 0:
            find_clear_discs(tables, mover, body, step_length)
        return
    # A disc is larger than the previous one only if its obstacle exists.
    first_index = second_index = NONE
    nearest = tables.obstacles[mover.nearest_obstacle]
    distance_squared = compute_squared_axis_distance(nearest, body.x, body.z)
    if is_in_reach(nearest, distance_squared, reach):
        first_index = mover.nearest_obstacle
    if not is_step_in_disc(mover, body, step_length, mover.clear_radius):
        second = tables.obstacles[mover.second_obstacle]
        if is_in_reach(second, compute_squared_axis_distance(second, body.x, body.z), reach):
            first_index, second_index = mover.second_obstacle, first_index
    elif first_index == NONE:
        recenter_discs(mover, body, sqrt(distance_squared) - nearest.radius)
    if first_index == NONE:
        body.x += delta_x
        body.z += delta_z
    else:
        slide_body_among(tables, body, delta_x, delta_z, first_index, second_index)


@inline_function
def is_step_unobstructed(tables: Tables, mover: Mover, body: Body, step_length: float) -> bool:
    terrain = tables.terrain
    if terrain.blocks & Blocks.MOVEMENT == 0:
        return True
    if terrain.revision == terrain.open_room_revision and is_step_in_open_room(
        tables, body, step_length
    ):
        return True
    return is_step_in_disc(mover, body, step_length, mover.open_radius) and are_discs_current(
        tables, mover, body
    )


@inline_function
def displace_mover(
    tables: Tables, mover: Mover, body: Body, delta_x: float, delta_z: float
) -> None:
    """As `displace_body`, but a step inside the mover's discs tests two obstacles at most."""
    if is_step_unobstructed(tables, mover, body, abs(delta_x) + abs(delta_z)):
        body.x += delta_x
        body.z += delta_z
    else:
        displace_near_obstacles(tables, mover, body, delta_x, delta_z)


@inline_function
def prefetch_nearest_obstacle(tables: Tables, actor_slot: int) -> None:
    prefetch(tables.obstacles, tables.movers[actor_slot].nearest_obstacle)

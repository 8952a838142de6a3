"""Line of sight, sweeps and distances against obstacles.

A sweep stops where the circle touches an obstacle, but only a path that would enter it by more than
the skin counts as a contact. A circle that slides along a wall therefore passes its joints.
"""

from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function, sqrt
from prowess.kernel.layout.state import Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Blocks, Contact, Obstacle, ObstacleScan
from prowess.kernel.spatial.obstacle_grid import advance_obstacle_scan, begin_obstacle_scan

SKIN = 1e-9  # the minimum distance between a centre and an obstacle
RELATIVE_ERROR = 4e-16  # bounds the rounding error of a position, relative to its coordinates
SIGHT_TOLERANCE = 1e-11  # a line this close to an obstacle meets it, regardless of rounding
NO_CONTACT = 2.0
FIRST_RAY_PREFIX = 16.0  # a length, which affects only the speed


@inline_function
def compute_rounding_error(x: float, z: float, delta_x: float, delta_z: float) -> float:
    return RELATIVE_ERROR * (abs(x) + abs(z) + abs(delta_x) + abs(delta_z))


@inline_function
def compute_squared_axis_distance(obstacle: Obstacle, x: float, z: float) -> float:
    """Return the squared distance from (`x`, `z`) to a segment, or to a circle's centre."""
    x -= obstacle.start_x
    z -= obstacle.start_z
    along = x * obstacle.direction_x + z * obstacle.direction_z
    overhang = along - min(max(along, 0.0), obstacle.length)
    side = x * obstacle.direction_z - z * obstacle.direction_x
    return overhang * overhang + side * side


@inline_function
def compute_squared_path_distance(scan: ObstacleScan, x: float, z: float) -> float:
    """Return the squared distance from (`x`, `z`) to the path of `scan`."""
    x -= scan.x
    z -= scan.z
    length_squared = max(scan.delta_x * scan.delta_x + scan.delta_z * scan.delta_z, 1e-300)
    fraction = min(max((x * scan.delta_x + z * scan.delta_z) / length_squared, 0.0), 1.0)
    x -= fraction * scan.delta_x
    z -= fraction * scan.delta_z
    return x * x + z * z


@inline_function
def compute_side(x: float, z: float, direction_x: float, direction_z: float) -> float:
    """Return the cross product of the offset (`x`, `z`) and a direction."""
    return x * direction_z - z * direction_x


@inline_function
def crosses_obstacle(
    obstacle: Obstacle, x: float, z: float, delta_x: float, delta_z: float
) -> bool:
    """Return True if the path from (`x`, `z`) crosses the obstacle between the ends of both."""
    # Segments that share an end compute the same value for it, so no line passes between them.
    start_side = compute_side(obstacle.start_x - x, obstacle.start_z - z, delta_x, delta_z)
    end_side = compute_side(obstacle.end_x - x, obstacle.end_z - z, delta_x, delta_z)
    origin_side = compute_side(
        x - obstacle.start_x, z - obstacle.start_z, obstacle.direction_x, obstacle.direction_z
    )
    goal_side = origin_side + delta_x * obstacle.direction_z - delta_z * obstacle.direction_x
    is_collinear = abs(origin_side) + abs(goal_side) <= SIGHT_TOLERANCE
    return start_side * end_side < 0.0 and origin_side * goal_side < 0.0 and not is_collinear


@inline_function
def is_obstacle_near_path(
    obstacle: Obstacle, scan: ObstacleScan, distance: float, path_length: float
) -> bool:
    """Return True if the path of `scan` comes within `distance` of `obstacle`."""
    distance += obstacle.radius
    x, z, delta_x, delta_z = scan.x, scan.z, scan.delta_x, scan.delta_z
    start_side = compute_side(obstacle.start_x - x, obstacle.start_z - z, delta_x, delta_z)
    end_side = compute_side(obstacle.end_x - x, obstacle.end_z - z, delta_x, delta_z)
    if max(min(start_side, end_side), -max(start_side, end_side)) > distance * path_length:
        return False
    origin_side = compute_side(
        x - obstacle.start_x, z - obstacle.start_z, obstacle.direction_x, obstacle.direction_z
    )
    goal_side = origin_side + delta_x * obstacle.direction_z - delta_z * obstacle.direction_x
    if max(min(origin_side, goal_side), -max(origin_side, goal_side)) > distance:
        return False
    if crosses_obstacle(obstacle, x, z, delta_x, delta_z):
        return True
    return distance * distance >= min(
        min(
            compute_squared_axis_distance(obstacle, scan.x, scan.z),
            compute_squared_axis_distance(obstacle, scan.x + scan.delta_x, scan.z + scan.delta_z),
        ),
        min(
            compute_squared_path_distance(scan, obstacle.start_x, obstacle.start_z),
            compute_squared_path_distance(scan, obstacle.end_x, obstacle.end_z),
        ),
    )


@kernel_function
def is_path_clear(
    tables: Tables,
    zone: int,
    x: float,
    z: float,
    end_x: float,
    end_z: float,
    radius: float,
    blocks: int,
) -> bool:
    """Return True if no obstacle with a bit of `blocks` is within `radius` of the line.

    Otherwise `partition.nearest_obstacle` is the index of one that is.
    """
    scan = begin_obstacle_scan(tables, zone, x, z, end_x - x, end_z - z, radius)
    path_length = sqrt(scan.delta_x * scan.delta_x + scan.delta_z * scan.delta_z)
    radius += SIGHT_TOLERANCE
    while advance_obstacle_scan(tables, scan):
        for item in range(scan.start, scan.stop):
            obstacle = tables.obstacles[tables.obstacle_items[item]]
            if obstacle.blocks & blocks and is_obstacle_near_path(
                obstacle, scan, radius, path_length
            ):
                tables.partition.nearest_obstacle = tables.obstacle_items[item]
                return False
    return True


@inline_function
def is_blocked_by(
    tables: Tables, obstacle_index: int, body: Body, end_x: float, end_z: float, radius: float
) -> bool:
    """Return True if `obstacle_index`, which may be stale, is a movement obstacle on the path."""
    if obstacle_index >= tables.obstacles.header.count:
        return False
    obstacle = tables.obstacles[obstacle_index]
    zone = 0 if tables.terrain.ignores_zones else body.zone
    if obstacle.blocks & Blocks.MOVEMENT == 0 or obstacle.zone != zone:
        return False
    delta_x = end_x - body.x
    delta_z = end_z - body.z
    if crosses_obstacle(obstacle, body.x, body.z, delta_x, delta_z):
        return True
    scan = begin_obstacle_scan(tables, body.zone, body.x, body.z, delta_x, delta_z, radius)
    path_length = sqrt(delta_x * delta_x + delta_z * delta_z)
    return is_obstacle_near_path(obstacle, scan, radius + SIGHT_TOLERANCE, path_length)


@inline_function
def is_line_clear(
    tables: Tables, zone: int, x: float, z: float, end_x: float, end_z: float, blocks: int
) -> bool:
    """Return True if the line meets no obstacle with a bit of `blocks`, ends included."""
    return tables.terrain.blocks & blocks == 0 or is_path_clear(
        tables, zone, x, z, end_x, end_z, 0.0, blocks
    )


@kernel_function
def compute_clearance(tables: Tables, zone: int, x: float, z: float, max_distance: float) -> float:
    """Return the distance to the nearest movement obstacle, negative inside a circle.

    Return `max_distance` if none is nearer. Otherwise `partition.nearest_obstacle` is its index.
    """
    scan = begin_obstacle_scan(tables, zone, x, z, 0.0, 0.0, max_distance)
    nearest_id = 0
    while advance_obstacle_scan(tables, scan):
        for item in range(scan.start, scan.stop):
            obstacle = tables.obstacles[tables.obstacle_items[item]]
            distance = sqrt(compute_squared_axis_distance(obstacle, x, z)) - obstacle.radius
            is_nearer = distance < max_distance or (
                distance == max_distance and obstacle.id < nearest_id
            )
            if is_nearer and obstacle.blocks & Blocks.MOVEMENT:
                max_distance = distance
                nearest_id = obstacle.id
                tables.partition.nearest_obstacle = tables.obstacle_items[item]
    return max_distance


@inline_function
def record_contact(
    contact: Contact, obstacle: Obstacle, fraction: float, normal_along: float, normal_side: float
) -> None:
    """Keep the earliest contact, and of equal ones that of the oldest obstacle.

    The normal is given along the obstacle's direction and across it.
    """
    if fraction < contact.fraction or (
        fraction == contact.fraction and obstacle.id < contact.obstacle_id
    ):
        contact.fraction = fraction
        contact.obstacle_id = obstacle.id
        contact.normal_x = normal_along * obstacle.direction_x + normal_side * obstacle.direction_z
        contact.normal_z = normal_along * obstacle.direction_z - normal_side * obstacle.direction_x


@inline_function
def sweep_obstacle(
    contact: Contact,
    obstacle: Obstacle,
    x: float,
    z: float,
    delta_x: float,
    delta_z: float,
    radius: float,
    is_ray: bool,
) -> None:
    """Record the contact of the moving circle with `obstacle`, in the obstacle's own frame."""
    error = compute_rounding_error(x, z, delta_x, delta_z)
    skin = SKIN + 16 * (error + RELATIVE_ERROR * obstacle.length)
    stop_distance = max(radius, 2 * skin) + obstacle.radius
    min_distance = stop_distance - skin
    x -= obstacle.start_x
    z -= obstacle.start_z
    side = x * obstacle.direction_z - z * obstacle.direction_x
    side_delta = delta_x * obstacle.direction_z - delta_z * obstacle.direction_x
    if max(min(side, side + side_delta), -max(side, side + side_delta)) >= min_distance:
        return
    along = x * obstacle.direction_x + z * obstacle.direction_z
    along_delta = delta_x * obstacle.direction_x + delta_z * obstacle.direction_z
    overhang = along - min(max(along, 0.0), obstacle.length)
    distance = sqrt(overhang * overhang + side * side)
    if distance < min_distance:
        if is_ray and distance <= obstacle.radius + SIGHT_TOLERANCE:
            record_contact(contact, obstacle, 0.0, 0.0, 0.0)
            contact.is_inside = True
        elif distance > 0.0:
            # Within the skin, rounding errors must not accumulate toward the other side.
            min_gain = error if distance < skin else -error
            if overhang * along_delta + side * side_delta < min_gain * distance:
                record_contact(contact, obstacle, 0.0, overhang / distance, side / distance)
        return
    sign = 1.0 if side >= 0.0 else -1.0
    approach = -sign * side_delta
    if abs(side) >= min_distance and approach > 0.0:
        along += along_delta * (abs(side) - min_distance) / approach
        if 0.0 <= along <= obstacle.length:
            fraction = max(abs(side) - stop_distance, 0.0) / approach
            record_contact(contact, obstacle, fraction, 0.0, sign)
            return
    elif abs(side) >= min_distance:
        return
    # Only the end on the side where the path enters the obstacle's strip can be hit first.
    offset = x * obstacle.direction_x + z * obstacle.direction_z
    offset -= obstacle.length if along > obstacle.length else 0.0
    path_length = sqrt(along_delta * along_delta + side_delta * side_delta)
    if path_length == 0.0:
        return
    heading_along = along_delta / path_length
    heading_side = side_delta / path_length
    forward = -offset * heading_along - side * heading_side
    lateral = offset * heading_side - side * heading_along
    shortfall = max(forward - path_length, 0.0)
    if forward <= 0.0 or lateral * lateral + shortfall * shortfall >= min_distance * min_distance:
        return
    back = min(sqrt(stop_distance * stop_distance - lateral * lateral), forward)
    scale = 1.0 / sqrt(back * back + lateral * lateral)
    normal_along = (lateral * heading_side - back * heading_along) * scale
    normal_side = (-lateral * heading_along - back * heading_side) * scale
    if is_ray and radius == 0.0 and obstacle.length > 0.0 and abs(side) >= min_distance:
        # A ray that meets a segment's end is mirrored as on the rest of the segment.
        normal_along = 0.0
        normal_side = sign
    record_contact(contact, obstacle, (forward - back) / path_length, normal_along, normal_side)


@inline_function
def clear_contact(tables: Tables) -> Contact:
    contact = tables.partition.contact
    contact.fraction = NO_CONTACT
    contact.obstacle_id = 0
    contact.is_inside = False
    return contact


@outlined_function
def sweep_circle(
    tables: Tables,
    zone: int,
    x: float,
    z: float,
    delta_x: float,
    delta_z: float,
    radius: float,
    blocks: int,
    is_ray: bool,
) -> Contact:
    """Return the first contact of a moving circle. The next call overwrites the row.

    A circle that overlaps an obstacle may move out of it. With `is_ray`, a centre that starts on or
    in an obstacle is a contact in any direction.
    """
    contact = clear_contact(tables)
    scan = begin_obstacle_scan(tables, zone, x, z, delta_x, delta_z, radius)
    while advance_obstacle_scan(tables, scan):
        for item in range(scan.start, scan.stop):
            obstacle = tables.obstacles[tables.obstacle_items[item]]
            if obstacle.blocks & blocks:
                sweep_obstacle(contact, obstacle, x, z, delta_x, delta_z, radius, is_ray)
    return contact


@outlined_function
def cast_ray(
    tables: Tables,
    zone: int,
    x: float,
    z: float,
    delta_x: float,
    delta_z: float,
    radius: float,
    blocks: int,
) -> Contact:
    """As `sweep_circle` for a ray. It scans growing prefixes, since long rays stop early."""
    contact = clear_contact(tables)
    prefix = min((FIRST_RAY_PREFIX + radius) / (abs(delta_x) + abs(delta_z) + SKIN), 1.0)
    while True:
        scan = begin_obstacle_scan(tables, zone, x, z, prefix * delta_x, prefix * delta_z, radius)
        scan.padding += 64 * compute_rounding_error(x, z, delta_x, delta_z)
        while advance_obstacle_scan(tables, scan):
            for item in range(scan.start, scan.stop):
                obstacle = tables.obstacles[tables.obstacle_items[item]]
                if obstacle.blocks & blocks:
                    sweep_obstacle(contact, obstacle, x, z, delta_x, delta_z, radius, True)
        if prefix == 1.0 or contact.fraction < prefix:
            return contact
        prefix = min(4 * prefix, 1.0)

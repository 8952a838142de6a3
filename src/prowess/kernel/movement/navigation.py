"""Choose the point that an actor heads for to get round obstacles to its foe."""

from prowess.kernel.intrinsics import floor, inline_function, kernel_function, sqrt
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import (
    Approach,
    Blocks,
    FlowField,
    Lattice,
    LatticeNode,
    NodeFlag,
    Point,
)
from prowess.kernel.movement.flow_fields import create_flow_field, get_successor, settle_node
from prowess.kernel.movement.lattices import (
    can_walk_to_node,
    find_or_create_lattice,
    get_placed_node,
)
from prowess.kernel.spatial.obstacle_queries import is_blocked_by, is_path_clear

RADIUS_TOLERANCE = 0.99  # so that an actor that touches a wall has a clear path along it
MAX_SEARCH_RINGS = 4  # rings of waypoints around a point that may serve as its node
MAX_LOOKAHEAD_NODES = 64
NO_DISTANCE = 1e300
NO_KEY = 1 << 62


@inline_function
def get_cell_coordinate(offset: float, spacing: float, node_count: int) -> int:
    return int(min(max(floor(offset / spacing), 0.0), float(node_count - 2)))


@inline_function
def compute_node_distance(node: LatticeNode, body: Body) -> float:
    return sqrt((node.x - body.x) * (node.x - body.x) + (node.z - body.z) * (node.z - body.z))


@inline_function
def is_open_near(lattice: Lattice, node: LatticeNode, body: Body) -> bool:
    """Return True if `body` is inside the disc around `node` that is known to be free."""
    is_open = node.flags & NodeFlag.OPEN != 0
    return is_open and compute_node_distance(node, body) < 1.5 * lattice.spacing


@inline_function
def can_walk_to(tables: Tables, lattice: Lattice, body: Body, node: LatticeNode) -> bool:
    """Apply the test of the lattice's edges, so that an actor on an edge keeps following it."""
    return is_open_near(lattice, node, body) or can_walk_to_node(
        tables, lattice, body.x, body.z, node
    )


@kernel_function
def find_visible_node(tables: Tables, lattice: Lattice, body: Body, field_index: int) -> int:
    """Return the nearest waypoint with no wall between it and `body`, or NONE.

    Unless `field_index` is NONE, the waypoint must have a path in that field.
    """
    column = get_cell_coordinate(body.x - lattice.min_x, lattice.spacing, lattice.column_count)
    row = get_cell_coordinate(body.z - lattice.min_z, lattice.spacing, lattice.row_count)
    best_index = NONE
    best_distance = NO_DISTANCE
    for ring in range(MAX_SEARCH_RINGS):
        for node_row in range(max(row - ring, 0), min(row + ring + 2, lattice.row_count)):
            for node_column in range(
                max(column - ring, 0), min(column + ring + 2, lattice.column_count)
            ):
                node_index = node_row * lattice.column_count + node_column
                node = get_placed_node(tables, lattice, node_index)
                distance = compute_node_distance(node, body)
                if (
                    node.flags & NodeFlag.BLOCKED == 0
                    and distance < best_distance
                    and (
                        field_index == NONE
                        or settle_node(tables, tables.flow_fields[field_index], node_index) != 0
                    )
                    and is_path_clear(
                        tables, body.zone, body.x, body.z, node.x, node.z, 0.0, Blocks.MOVEMENT
                    )
                ):
                    best_index = node_index
                    best_distance = distance
        if best_index != NONE:
            break
    return best_index


@inline_function
def find_next_node(tables: Tables, field_index: int, body: Body) -> int:
    """Return the cheapest corner of the actor's cell, or its successor, that it can walk to."""
    field = tables.flow_fields[field_index]
    lattice = tables.lattices[field.lattice_index]
    column = get_cell_coordinate(body.x - lattice.min_x, lattice.spacing, lattice.column_count)
    row = get_cell_coordinate(body.z - lattice.min_z, lattice.spacing, lattice.row_count)
    first_corner = row * lattice.column_count + column
    previous_key = 0
    for _ in range(4):
        lowest_key = NO_KEY
        for corner in range(4):
            node_index = first_corner + (corner >> 1) * lattice.column_count + (corner & 1)
            if get_placed_node(tables, lattice, node_index).flags & NodeFlag.BLOCKED == 0:
                key = settle_node(tables, field, node_index) << 2 | corner
                if max(previous_key, 3) < key < lowest_key:
                    lowest_key = key
        if lowest_key == NO_KEY:
            break
        previous_key = lowest_key
        node_index = first_corner + (lowest_key >> 1 & 1) * lattice.column_count + (lowest_key & 1)
        if node_index != field.goal_node:
            next_index = get_successor(tables, field, node_index)
            next_node = tables.lattice_nodes[lattice.first_node + next_index]
            if can_walk_to(tables, lattice, body, next_node):
                return next_index
        if can_walk_to(
            tables, lattice, body, tables.lattice_nodes[lattice.first_node + node_index]
        ):
            return node_index
    return find_visible_node(tables, lattice, body, field_index)


@inline_function
def follow_flow_field(
    tables: Tables, field: FlowField, body: Body, node_index: int, step_length: float
) -> int:
    """Return a later waypoint if `node_index` is less than a step away and the way is clear."""
    first_node = tables.lattices[field.lattice_index].first_node
    radius = body.radius * RADIUS_TOLERANCE
    for _ in range(MAX_LOOKAHEAD_NODES):
        distance = compute_node_distance(tables.lattice_nodes[first_node + node_index], body)
        if node_index == field.goal_node or distance >= step_length:
            break
        next_index = get_successor(tables, field, node_index)
        node = tables.lattice_nodes[first_node + next_index]
        if not is_path_clear(
            tables, body.zone, body.x, body.z, node.x, node.z, radius, Blocks.MOVEMENT
        ):
            break
        node_index = next_index
    return node_index


@inline_function
def is_direct_path_clear(tables: Tables, approach: Approach, body: Body, foe: Body) -> bool:
    """Test the obstacle that last blocked the actor first, because it usually still does."""
    radius = body.radius * RADIUS_TOLERANCE
    if is_blocked_by(tables, approach.blocker_index, body, foe.x, foe.z, radius):
        return False
    if is_path_clear(tables, body.zone, body.x, body.z, foe.x, foe.z, radius, Blocks.MOVEMENT):
        return True
    approach.blocker_index = tables.partition.nearest_obstacle
    return False


@kernel_function
def find_waypoint(tables: Tables, body: Body, foe: Body, step_length: float) -> Point:
    """Return the point to head for: the foe itself if it is next, or if no path exists.

    The straight path must be blocked.

    If a table needs more capacity, the partition's `stop_status` is set and the result is void.
    """
    waypoint = tables.partition.waypoint
    waypoint.x = foe.x
    waypoint.z = foe.z
    lattice_index = find_or_create_lattice(tables, body.zone, body.radius)
    if lattice_index == NONE:
        return waypoint
    lattice = tables.lattices[lattice_index]
    if lattice.goal_x != foe.x or lattice.goal_z != foe.z:
        lattice.goal_node = find_visible_node(tables, lattice, foe, NONE)
        lattice.goal_x = foe.x
        lattice.goal_z = foe.z
    if lattice.goal_node == NONE:
        return waypoint
    field_index = tables.lattice_nodes[lattice.first_node + lattice.goal_node].field_number - 1
    if field_index == NONE:
        field_index = create_flow_field(tables, lattice_index, lattice.goal_node)
    node_index = NONE if field_index == NONE else find_next_node(tables, field_index, body)
    if node_index == NONE:
        return waypoint
    goal = tables.lattice_nodes[lattice.first_node + lattice.goal_node]
    is_last_leg = (
        node_index == lattice.goal_node
        and compute_node_distance(goal, body) <= max(1.5 * lattice.spacing, step_length)
        and is_path_clear(tables, body.zone, body.x, body.z, foe.x, foe.z, 0.0, Blocks.MOVEMENT)
    )
    if not is_last_leg:
        field = tables.flow_fields[field_index]
        node_index = follow_flow_field(tables, field, body, node_index, step_length)
        waypoint.x = tables.lattice_nodes[lattice.first_node + node_index].x
        waypoint.z = tables.lattice_nodes[lattice.first_node + node_index].z
    return waypoint

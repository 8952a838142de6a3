"""Waypoint lattices over the movement obstacles, one for each zone and actor radius.

A waypoint that is too close to an obstacle is pushed out, so a lattice finds doors that are not
aligned with it. Lattices are caches: every value depends only on the obstacles and the radius.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.intrinsics import clear_row, floor, inline_function, kernel_function, sqrt
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import MISSING
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Blocks, Lattice, LatticeNode, NodeFlag
from prowess.kernel.spatial.obstacle_grid import UNBOUNDED, get_obstacle_extreme
from prowess.kernel.spatial.obstacle_queries import compute_clearance
from prowess.kernel.spatial.sliding import slide_circle

MAX_LATTICE_NODES = 1 << 20
MAX_CACHED_NODES = 1 << 23  # over all lattices; above it they are discarded
RADIUS_CLASSES_PER_OCTAVE = 32
BORDER_NODES = 3  # the waypoints outside the obstacles' bounds, on each side
MAX_PUSHES = 4
MAX_WALK_STEPS = 4
# Two bits for each of the 8 neighbours: its column or row offset, plus 1. Odd ones are diagonal.
COLUMN_OFFSETS = 0b10_01_00_00_00_01_10_10
ROW_OFFSETS = 0b00_00_00_01_10_10_10_01


@inline_function
def get_column_offset(direction: int) -> int:
    return (COLUMN_OFFSETS >> 2 * direction & 3) - 1


@inline_function
def get_row_offset(direction: int) -> int:
    return (ROW_OFFSETS >> 2 * direction & 3) - 1


@inline_function
def get_neighbour(lattice: Lattice, node_index: int, direction: int) -> int:
    return (
        node_index + get_row_offset(direction) * lattice.column_count + get_column_offset(direction)
    )


@kernel_function
def round_down_to_power_of_two(value: float) -> float:
    power = 1.0
    while power > value:
        power /= 2
    while 2 * power <= value:
        power *= 2
    return power


@inline_function
def get_radius_class(radius: float) -> float:
    """Round `radius` up by at most 3%, so that actors of similar size share a lattice."""
    if radius < 1e-6:
        return 0.0
    step = round_down_to_power_of_two(radius) / RADIUS_CLASSES_PER_OCTAVE
    return -floor(-radius / step) * step


@kernel_function
def choose_lattice_shape(tables: Tables, lattice: Lattice) -> None:
    min_x = min_z = UNBOUNDED
    max_x = max_z = -UNBOUNDED
    for index in range(tables.obstacles.header.count):
        obstacle = tables.obstacles[index]
        if obstacle.zone == lattice.zone and obstacle.blocks & Blocks.MOVEMENT:
            min_x = min(min_x, get_obstacle_extreme(obstacle, True, False))
            max_x = max(max_x, get_obstacle_extreme(obstacle, True, True))
            min_z = min(min_z, get_obstacle_extreme(obstacle, False, False))
            max_z = max(max_z, get_obstacle_extreme(obstacle, False, True))
    extent = max(max_x - min_x, max_z - min_z)
    spacing = 2 * lattice.radius if lattice.radius > 0.0 else min(extent / 64, 0.5)
    spacing = round_down_to_power_of_two(max(max(spacing, extent / MAX_LATTICE_NODES), 1e-6))
    while True:
        lattice.column_count = int((max_x - min_x) / spacing) + 2 * BORDER_NODES + 1
        lattice.row_count = int((max_z - min_z) / spacing) + 2 * BORDER_NODES + 1
        if lattice.column_count * lattice.row_count <= MAX_LATTICE_NODES:
            break
        spacing *= 2
    lattice.spacing = spacing
    # The half step puts waypoints at the centres of tiles.
    lattice.min_x = min_x - (BORDER_NODES - 0.5) * spacing
    lattice.min_z = min_z - (BORDER_NODES - 0.5) * spacing


@kernel_function
def create_lattice(tables: Tables, zone: int, radius: float) -> int:
    """Return the index of a new lattice, or NONE if a table needs more capacity."""
    nodes = tables.lattice_nodes
    if not try_reserve_rows(tables, tables.lattices.header, 1):
        return NONE
    lattice = tables.lattices[tables.lattices.header.count]
    lattice.zone = zone
    lattice.radius = radius
    lattice.first_node = nodes.header.count
    lattice.goal_x = lattice.goal_z = MISSING
    choose_lattice_shape(tables, lattice)
    node_count = lattice.column_count * lattice.row_count
    if not try_reserve_rows(tables, nodes.header, node_count):
        return NONE
    for index in range(lattice.first_node, lattice.first_node + node_count):
        clear_row(nodes[index])
    nodes.header.count += node_count
    tables.lattices.header.count += 1
    return tables.lattices.header.count - 1


@inline_function
def find_or_create_lattice(tables: Tables, zone: int, radius: float) -> int:
    """Return the lattice's index, or NONE if capacity is needed. `zone` must have obstacles."""
    state = tables.movement_state
    zone = 0 if tables.terrain.ignores_zones else zone
    radius = get_radius_class(radius)
    is_current = state.navigation_revision == tables.terrain.revision
    for index in range(tables.lattices.header.count if is_current else 0):
        if tables.lattices[index].radius == radius and tables.lattices[index].zone == zone:
            return index
    if not is_current or tables.lattice_nodes.header.count > MAX_CACHED_NODES:
        state.navigation_revision = tables.terrain.revision
        tables.lattices.header.count = tables.lattice_nodes.header.count = 0
        tables.flow_fields.header.count = tables.flow_words.header.count = 0
    return create_lattice(tables, zone, radius)


@kernel_function
def place_node(tables: Tables, lattice: Lattice, node_index: int) -> None:
    """Set the waypoint's position: its grid point, pushed out of obstacles within its cell."""
    node = tables.lattice_nodes[lattice.first_node + node_index]
    node.x = grid_x = lattice.min_x + node_index % lattice.column_count * lattice.spacing
    node.z = grid_z = lattice.min_z + node_index // lattice.column_count * lattice.spacing
    node.flags = NodeFlag.PLACED
    open_distance = lattice.radius + 1.5 * lattice.spacing
    min_clearance = max(lattice.radius, lattice.spacing / 64)
    clearance = compute_clearance(tables, lattice.zone, node.x, node.z, open_distance)
    if clearance >= open_distance:
        node.flags |= NodeFlag.OPEN
    for _ in range(MAX_PUSHES):
        if clearance >= min_clearance * (1 - 1e-10):
            return
        obstacle = tables.obstacles[tables.partition.nearest_obstacle]
        x = node.x - obstacle.start_x
        z = node.z - obstacle.start_z
        along = min(max(x * obstacle.direction_x + z * obstacle.direction_z, 0.0), obstacle.length)
        x -= along * obstacle.direction_x
        z -= along * obstacle.direction_z
        distance = sqrt(x * x + z * z)
        depth = min_clearance - clearance
        node.x += depth * (x / distance if distance > 0.0 else obstacle.direction_z)
        node.z += depth * (z / distance if distance > 0.0 else -obstacle.direction_x)
        if max(abs(node.x - grid_x), abs(node.z - grid_z)) > 0.51 * lattice.spacing:
            break
        clearance = compute_clearance(tables, lattice.zone, node.x, node.z, min_clearance)
    node.flags |= NodeFlag.BLOCKED


@inline_function
def get_placed_node(tables: Tables, lattice: Lattice, node_index: int) -> LatticeNode:
    node = tables.lattice_nodes[lattice.first_node + node_index]
    if node.flags == 0:
        place_node(tables, lattice, node_index)
    return node


@kernel_function
def can_walk_to_node(
    tables: Tables, lattice: Lattice, x: float, z: float, end: LatticeNode
) -> bool:
    """Return True if an actor that heads from (`x`, `z`) for `end` gets there, by sliding too."""
    for _ in range(MAX_WALK_STEPS):
        point = slide_circle(tables, lattice.zone, x, z, end.x - x, end.z - z, lattice.radius)
        if abs(point.x - end.x) + abs(point.z - end.z) < 1e-3 * lattice.spacing:
            return True
        if abs(point.x - x) + abs(point.z - z) < 1e-3 * lattice.spacing:
            return False
        x = point.x
        z = point.z
    return False


@kernel_function
def link_node(tables: Tables, lattice: Lattice, node_index: int) -> None:
    """Find the neighbours from which an actor can walk to the placed waypoint."""
    node = tables.lattice_nodes[lattice.first_node + node_index]
    column = node_index % lattice.column_count
    row = node_index // lattice.column_count
    node.flags |= NodeFlag.LINKED
    for direction in range(8):
        if (
            0 <= column + get_column_offset(direction) < lattice.column_count
            and 0 <= row + get_row_offset(direction) < lattice.row_count
        ):
            other = get_placed_node(tables, lattice, get_neighbour(lattice, node_index, direction))
            if other.flags & NodeFlag.BLOCKED == 0 and (
                node.flags & NodeFlag.OPEN
                or can_walk_to_node(tables, lattice, other.x, other.z, node)
            ):
                node.edges |= 1 << direction

"""Rows of obstacles, their index, movement and navigation."""

from enum import IntEnum

from prowess.kernel.layout.types import Row, f64, flag, i32, i64, row, u8

POINT_Y_NAME = "<point y>"  # the caller value of `CatalogInfo.point_y_key`
MAX_LISTED_FOES = 32  # up to this many enemies are scanned directly, without the BVH
RAY_FLOATS = 5  # a ray from Python: x, z, end x, end z, zone
CONTACT_FLOATS = 4  # its result: obstacle id, fraction, normal x, normal z
MAX_HOST_COORDINATE = 1e15
MAX_FAST_MATCHES = 512  # FIND_WITHIN writes up to this many handles, and then their generations
UNHANDLED = -101  # a single query's result if it needs the validating, general path


class MovementPhase(IntEnum):
    START = 0
    PLAN = 1
    STEP_IN_PARALLEL = 2  # the partitions run `step_partition_movers`
    COLLIDE = 3


class Blocks(IntEnum):
    """Bits of `Obstacle.blocks`. They are part of the file format."""

    MOVEMENT = 1
    PROJECTILES = 2
    SIGHT = 4


@row
class Obstacle(Row):
    """A segment with `radius` 0, or a circle with `length` 0."""

    start_x: f64
    start_z: f64
    end_x: f64
    end_z: f64
    radius: f64
    direction_x: f64  # this and the next two are derived when the obstacle is indexed
    direction_z: f64
    length: f64
    id: i64
    zone: i32
    blocks: i32  # 0 once it is removed


@row
class ObstacleGrid(Row):
    """A uniform grid over one zone's obstacles in one layer. Its border cells are unbounded."""

    min_x: f64
    min_z: f64
    cell_size: f64
    cells_per_unit: f64
    column_count: i64
    row_count: i64
    first_cell: i64  # in `obstacle_cells`, which holds each cell's first row in `obstacle_items`
    zone: i64


@row
class TerrainState(Row):
    """The status of the obstacle index, which is a cache.

    Layer 0 indexes the obstacles that rarely change, and layer 1 those added since.
    """

    revision: i64  # unique for each set of obstacles in this process
    blocks: i64  # a superset of the bits of all obstacles; 0 in a world with none
    open_room_revision: i64  # the revision whose only obstacles are the walls of a rectangle
    room_min_x: f64  # this and the next three: that rectangle
    room_max_x: f64
    room_min_z: f64
    room_max_z: f64
    base_grid_count: i64  # the grids of layer 0
    base_cell_count: i64
    base_item_count: i64
    ignores_zones: flag  # the obstacles of zone 0 apply in every zone, as fights require


@row
class ObstacleScan(Row):
    """An iterator over the grid rows that a capsule overlaps."""

    x: f64
    z: f64
    delta_x: f64
    delta_z: f64
    padding: f64
    zone: i64
    layer: i64
    grid_index: i64
    row: i64
    row_step: i64
    remaining_row_count: i64
    start: i64  # the current range of cells, or of `obstacle_items`
    stop: i64


@row
class Contact(Row):
    """The first contact of a sweep."""

    fraction: f64  # of the displacement; above 1 with no contact
    normal_x: f64
    normal_z: f64
    obstacle_id: i64  # 0 with no contact
    is_inside: flag  # the sweep starts with its centre on or in the obstacle


@row
class ProjectileLeg(Row):
    """The straight part of its path that a projectile is sweeping."""

    length: f64
    contact: Contact  # with the obstacle that ends it


@row
class Point(Row):
    x: f64
    z: f64


@row
class Approach(Row):
    """The step that tactics plan for one frame."""

    foe_handle: i64
    direction_x: f64
    direction_z: f64
    step_length: f64  # at full speed; negative to retreat, and 0 to stand
    remaining_distance: f64
    speed: f64
    blocker_index: i32  # a search hint: the obstacle that last blocked the straight path
    is_detour: flag  # it heads for a waypoint, not for the foe


@row
class Mover(Row):
    """Indexed by slot, in a world whose catalog has `movement`. Only `move_*` is game state."""

    move_x: f64
    move_z: f64
    offset_x: f64  # this frame's root motion and pushes, in world space
    offset_z: f64
    # Three concentric discs, for one revision and zone. The first holds no movement obstacle, the
    # second only `nearest_obstacle`, and the third also `second_obstacle`.
    clear_x: f64
    clear_z: f64
    open_radius: f64
    clear_radius: f64
    wide_radius: f64
    clear_revision: i64
    clear_zone: i32
    nearest_obstacle: i32  # this and the next: or NONE
    second_obstacle: i32
    has_root_motion: flag


@row
class Collider(Row):
    x: f64
    z: f64
    radius: f64
    actor_slot: i32
    cell: i32


@row
class ColliderPair(Row):
    """Two indices in `colliders`."""

    first_index: i32
    second_index: i32


@row
class NeighbourList(Row):
    """The status of `collider_anchors` and `collider_pairs`, which are a cache."""

    margin: f64  # the list is complete while no collider is farther than this from its anchor
    use_count: i64  # frames since it was built
    delay: i64  # frames until a list is tried again
    is_building: flag
    has_overflowed: flag


@row
class MovementState(Row):
    """The progress of the movement stage."""

    phase: i64
    cursor: i64
    foe_team: i64  # `listed_foes` holds the enemies of this team
    foe_count: i64  # NONE if they are too many to list
    navigation_revision: i64  # the `TerrainState.revision` of the lattices
    neighbour_list: NeighbourList
    uses_tactics: flag  # in this frame
    checks_bodies: flag  # the colliders may differ in zone or y
    has_tactics_actors: flag  # this and `foe_team` are as of the last census
    census_spawn_count: i64
    census_generation: i64
    next_field: i64  # the flow field to replace when no more fit


@row
class Lattice(Row):
    """A grid of waypoints for actors of one radius in one zone."""

    min_x: f64
    min_z: f64
    spacing: f64
    radius: f64
    column_count: i64
    row_count: i64
    first_node: i64
    zone: i64
    goal_x: f64  # the last goal position, and its node
    goal_z: f64
    goal_node: i64


class NodeFlag(IntEnum):
    PLACED = 1
    BLOCKED = 2  # no position near it has room for the radius
    OPEN = 4  # no obstacle affects its edges, or the cell of which it is the lowest corner
    LINKED = 8


@row
class LatticeNode(Row):
    """A waypoint. It is evaluated when a search first reaches it."""

    x: f64
    z: f64
    field_number: i32  # 1 plus the index of the flow field toward it, or 0
    flags: u8
    edges: u8  # a bit for each of the 8 neighbours from which an actor can walk to it


@row
class FlowField(Row):
    """A resumable search from one goal.

    It owns three runs of `flow_words`: each node's cost, and one queue for each edge length.
    """

    lattice_index: i64
    goal_node: i64
    first_word: i64
    node_capacity: i64
    straight_head: i64
    straight_tail: i64
    diagonal_head: i64
    diagonal_tail: i64
    settled_cost: i64  # costs up to this one are final

"""Rows of the bounding volume hierarchy (BVH) and of spatial queries."""

from enum import IntEnum

from prowess.kernel.layout.types import Range, Row, f64, flag, i32, i64, row


@row
class SortEntry(Row):
    sort_key: f64
    handle: i64
    row_index: i32
    queue_index: i32


@row
class BvhProxy(Row):
    x: f64
    z: f64
    radius: f64
    handle: i64
    team: i32
    zone: i32


@row
class BvhLink(Row):
    """A proxy that was added to a leaf after the build."""

    proxy: BvhProxy
    next_index: i64  # the leaf's previous link, or NONE


class RewindWord(IntEnum):
    """The words of one actor's rewind, in a host array."""

    HANDLE = 0
    STEP_COUNT = 1
    POSITIONS_ADDRESS = 2  # of each slot's x and z, as float32, that many steps ago
    MAX_DISPLACEMENT = 3  # a float: no rewound actor is farther from its current position


REWIND_WORDS = len(RewindWord)


@row
class Rewinds(Row):
    """The host arrays of lag compensation. See `kernel/spatial/rewinding.py`."""

    row_count: i64  # 0 unless the world is a server's with remote players
    rows_address: i64
    slot_count: i64
    positions_address: i64  # the newest recorded positions
    track_lengths_address: i64


class HeightMode(IntEnum):
    """The actors whose vertical gap a query limits."""

    IGNORE = 0
    ACTORS_WITH_HEIGHT = 1
    ALL_ACTORS = 2


@row
class BvhNode(Row):
    min_x: f64
    max_x: f64
    min_z: f64
    max_z: f64
    radius: f64
    min_handle: i64
    min_team: i32
    max_team: i32
    min_zone: i32
    max_zone: i32


@row
class SpatialQuery(Row):
    """A query for actors in a disc, an arc of it, or a disc swept along a heading."""

    x: f64
    z: f64
    heading_x: f64
    heading_z: f64
    radius: f64
    sweep_length: f64  # negative unless swept
    min_cosine: f64  # below -1 unless an arc
    max_count: i64
    team: i64
    zone: i64
    affects: i64
    origin_handle: i64
    source_handle: i64
    required_query: i64
    ignored_query: i64
    targetable_states: Range
    skip_start: i64  # ITEM variables in this range of `scratch` are actors to skip
    skip_stop: i64
    hit_targets_start: i64  # so are the handles in this range of heap words
    hit_targets_stop: i64
    first_candidate_index: i64  # its results start at this row of `candidates`
    deepest_node: i64  # the highest-numbered node that it reached
    blocks: i64  # obstacles with any of these bits hide an actor
    height_mode: i64  # HeightMode
    min_y: f64  # the vertical span of its origin
    max_y: f64
    slope: f64  # the rise of that span per unit of a sweep
    max_vertical_gap: f64
    query_aabb: BvhNode
    include_self: flag
    ignores_teams: flag  # it may hit its origin or source, regardless of their team
    include_untargetable: flag
    is_unsorted: flag  # its results may be in any order

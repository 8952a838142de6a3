"""Overlap, arc and sweep queries. Results are sorted nearest first, with ties in spawn order."""

from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.slot_groups import find_live_slot_group
from prowess.kernel.core.sorting import sorts_before, try_sort_entries
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.core.targetability import is_untargetable
from prowess.kernel.intrinsics import (
    clear_row,
    cold_function,
    copy_row,
    count_trailing_zeros,
    inline_function,
    kernel_function,
    prefetch,
    scan_within_limits,
    sqrt,
)
from prowess.kernel.layout.enums import (
    NONE,
    QUERY_FALSE,
    QUERY_TRUE,
    UNLIMITED,
    TeamFilter,
    VariableKey,
)
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.spatial import BvhNode, BvhProxy, HeightMode, SpatialQuery
from prowess.kernel.layout.state import SLOT_BITS, SLOT_GROUP_SIZE, SLOT_MASK, ActorFlag, Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.spatial.bvh import PROXIES_PER_LEAF
from prowess.kernel.spatial.heights import compute_vertical_gap, has_height
from prowess.kernel.spatial.obstacle_queries import is_line_clear

DISTANCE_EPSILON = 1e-9  # touching counts as overlap, regardless of rounding
MISS = -1.0
NO_SWEEP = -1.0  # the `sweep_length` of a query that does not move
FULL_CIRCLE_COSINE = -2.0  # the `min_cosine` of a query that is not an arc
MAX_TOP_K = 32  # up to this `max_count`, candidates are kept sorted and prune the traversal
MAX_LINEAR_SCAN_ACTORS = 48  # scanning this many actors is faster than building the BVH
MAX_QUERIES_WITHOUT_BVH = 4
FIRST_SIGHT_RADIUS = 8.0  # affects only the speed


@kernel_function
def begin_spatial_query(
    tables: Tables, x: float, z: float, radius: float, zone: int
) -> SpatialQuery:
    """Reset the partition's query to an unfiltered disc in `zone`, and return it."""
    query = tables.partition.spatial_query
    clear_row(query)
    query.x = x
    query.z = z
    query.radius = radius
    query.sweep_length = NO_SWEEP
    query.min_cosine = FULL_CIRCLE_COSINE
    query.max_count = UNLIMITED
    query.zone = zone
    query.affects = TeamFilter.ALL
    query.required_query = QUERY_TRUE
    query.ignored_query = QUERY_FALSE
    query.first_candidate_index = tables.candidates.header.count
    return query


@kernel_function
def intersect_circle(query: SpatialQuery, x: float, z: float, radius: float) -> float:
    """Return a circle's sort key, or MISS.

    The key is the squared distance to its centre or, for a sweep, the distance to first contact.
    """
    x -= query.x
    z -= query.z
    distance_squared = x * x + z * z
    max_distance = query.radius + radius + DISTANCE_EPSILON
    if query.sweep_length < 0.0:
        return distance_squared if distance_squared <= max_distance * max_distance else MISS
    if distance_squared <= max_distance * max_distance:
        return 0.0
    forward_offset = x * query.heading_x + z * query.heading_z
    lateral_offset = x * query.heading_z - z * query.heading_x
    if not (forward_offset > 0.0 and abs(lateral_offset) <= max_distance):
        return MISS
    hit_distance = max(
        forward_offset - sqrt(max_distance * max_distance - lateral_offset * lateral_offset), 0.0
    )
    return hit_distance if hit_distance <= query.sweep_length else MISS


@kernel_function
def passes_team_filter(affects: int, team: int, other_team: int) -> bool:
    return affects == TeamFilter.ALL or (team != 0 and team == other_team) == (
        affects == TeamFilter.ALLIES
    )


@kernel_function
def passes_tag_filters(
    tables: Tables, actor_slot: int, required_query: int, ignored_query: int
) -> bool:
    return matches_tag_query(tables, actor_slot, required_query) and not matches_tag_query(
        tables, actor_slot, ignored_query
    )


@kernel_function
def was_already_hit(tables: Tables, query: SpatialQuery, actor_handle: int) -> bool:
    for index in range(query.skip_start, query.skip_stop):
        if (
            tables.scratch[index].key == VariableKey.ITEM
            and tables.scratch[index].value == actor_handle >> SLOT_BITS
        ):
            return True
    index = query.hit_targets_start
    while index < query.hit_targets_stop and tables.heap[index] != actor_handle:
        index += 1
    return index < query.hit_targets_stop


@kernel_function
def passes_target_filters(
    tables: Tables, query: SpatialQuery, actor_handle: int, team: int
) -> bool:
    actor_slot = actor_handle & SLOT_MASK
    if actor_handle == query.origin_handle:
        if not query.include_self:
            return False
    elif actor_handle == query.source_handle:
        if query.affects == TeamFilter.ENEMIES:
            return False
    elif not passes_team_filter(query.affects, query.team, team):
        return False
    if (
        tables.handles[actor_slot] != actor_handle
        or tables.actor_flags[actor_slot] & ActorFlag.DISABLED
        or (
            is_untargetable(tables, actor_slot, query.targetable_states)
            and not query.include_untargetable
        )
    ):
        return False
    return passes_tag_filters(
        tables, actor_slot, query.required_query, query.ignored_query
    ) and not was_already_hit(tables, query, actor_handle)


@kernel_function
def passes_terrain_filters(
    tables: Tables, query: SpatialQuery, body: Body, distance: float
) -> bool:
    """Test the vertical gap and the line of sight, from `distance` along the query's sweep."""
    if query.height_mode == HeightMode.ALL_ACTORS or (
        query.height_mode == HeightMode.ACTORS_WITH_HEIGHT and has_height(tables, body)
    ):
        rise = query.slope * distance
        gap = compute_vertical_gap(tables, body, query.min_y + rise, query.max_y + rise)
        if gap > query.max_vertical_gap + DISTANCE_EPSILON:
            return False
    x = query.x + query.heading_x * distance
    z = query.z + query.heading_z * distance
    return is_line_clear(tables, query.zone, x, z, body.x, body.z, query.blocks)


@kernel_function
def is_outside_top_k(
    tables: Tables, query: SpatialQuery, sort_key: float, actor_handle: int
) -> bool:
    count = tables.candidates.header.count
    is_full = (
        query.max_count <= MAX_TOP_K and count - query.first_candidate_index == query.max_count
    )
    return is_full and not sorts_before(sort_key, actor_handle, tables.candidates[count - 1])


@inline_function
def is_outside_arc(query: SpatialQuery, x: float, z: float, distance_squared: float) -> bool:
    if query.min_cosine > FULL_CIRCLE_COSINE:
        forward_offset = (x - query.x) * query.heading_x + (z - query.z) * query.heading_z
        return forward_offset < (query.min_cosine - DISTANCE_EPSILON) * sqrt(distance_squared)
    return False


@kernel_function
def add_candidate(
    tables: Tables,
    query: SpatialQuery,
    x: float,
    z: float,
    sort_key: float,
    actor_handle: int,
    team: int,
) -> None:
    if is_outside_arc(query, x, z, sort_key):
        return
    if (
        tables.partition.stop_status
        or is_outside_top_k(tables, query, sort_key, actor_handle)
        or not passes_target_filters(tables, query, actor_handle, team)
    ):
        return
    if query.blocks | query.height_mode != 0 and not passes_terrain_filters(
        tables,
        query,
        tables.bodies[actor_handle & SLOT_MASK],
        sort_key if query.sweep_length >= 0.0 else 0.0,
    ):
        return
    index = tables.candidates.header.count - 1
    if query.max_count > MAX_TOP_K or index + 1 - query.first_candidate_index < query.max_count:
        index = allocate_row(tables, tables.candidates.header)
    while (
        query.max_count <= MAX_TOP_K
        and index > query.first_candidate_index
        and sorts_before(sort_key, actor_handle, tables.candidates[index - 1])
    ):
        copy_row(tables.candidates[index], tables.candidates[index - 1])
        index -= 1
    tables.candidates[index].sort_key = sort_key
    tables.candidates[index].handle = actor_handle


@kernel_function
def compute_node_lower_bound(query: SpatialQuery, bounds: BvhNode) -> float:
    """Return a lower bound on the sort key of any actor within `bounds`, or MISS."""
    x = min(max(query.x, bounds.min_x), bounds.max_x)
    z = min(max(query.z, bounds.min_z), bounds.max_z)
    if query.sweep_length < 0.0:
        return intersect_circle(query, x, z, bounds.radius)
    max_distance = query.sweep_length + query.radius + bounds.radius + 2 * DISTANCE_EPSILON
    if (x - query.x) * (x - query.x) + (z - query.z) * (z - query.z) > max_distance * max_distance:
        return MISS
    half_width = (bounds.max_x - bounds.min_x) / 2
    half_depth = (bounds.max_z - bounds.min_z) / 2
    half_diagonal = sqrt(half_width * half_width + half_depth * half_depth)
    if half_diagonal > 1e6:  # at this size, rounding could miss an actor on the boundary
        return 0.0
    padding = half_diagonal + 1e-6 if half_diagonal > 0.0 else 0.0
    return intersect_circle(
        query, bounds.min_x + half_width, bounds.min_z + half_depth, bounds.radius + padding
    )


@inline_function
def compute_query_aabb(tables: Tables, query: SpatialQuery) -> None:
    """Compute `query.query_aabb`, and write it to `operands` in the order of the child bounds."""
    bounds = query.query_aabb
    x = query.x + query.heading_x * max(query.sweep_length, 0.0)
    z = query.z + query.heading_z * max(query.sweep_length, 0.0)
    # Far from the origin, the rounding error exceeds DISTANCE_EPSILON.
    max_distance = query.radius + 2 * DISTANCE_EPSILON + 1e-15 * (abs(x) + abs(z))
    bounds.min_x = min(query.x, x) - max_distance
    bounds.max_x = max(query.x, x) + max_distance
    bounds.min_z = min(query.z, z) - max_distance
    bounds.max_z = max(query.z, z) + max_distance
    for child in range(4):
        tables.operands[child] = bounds.max_x
        tables.operands[child + 4] = -bounds.min_x
        tables.operands[child + 8] = bounds.max_z
        tables.operands[child + 12] = -bounds.min_z


@inline_function
def compute_aabb_distance(bounds: BvhNode, x: float, z: float) -> float:
    distance_x = max(bounds.min_x - x, x - bounds.max_x)
    return max(distance_x, max(bounds.min_z - z, z - bounds.max_z))


@inline_function
def node_may_match_zone_and_team(query: SpatialQuery, bounds: BvhNode) -> bool:
    if query.zone < bounds.min_zone or query.zone > bounds.max_zone:
        return False
    has_one_team = bounds.min_team == bounds.max_team and not query.ignores_teams
    return not has_one_team or passes_team_filter(query.affects, query.team, bounds.min_team)


@inline_function
def query_proxy(tables: Tables, query: SpatialQuery, proxy: BvhProxy) -> None:
    if compute_aabb_distance(query.query_aabb, proxy.x, proxy.z) <= proxy.radius:
        sort_key = intersect_circle(query, proxy.x, proxy.z, proxy.radius)
        if sort_key >= 0.0 and proxy.zone == query.zone:
            add_candidate(tables, query, proxy.x, proxy.z, sort_key, proxy.handle, proxy.team)


@inline_function
def query_leaf(tables: Tables, query: SpatialQuery, leaf: int) -> None:
    for index in range(
        leaf * PROXIES_PER_LEAF, min((leaf + 1) * PROXIES_PER_LEAF, tables.bvh_proxies.header.count)
    ):
        query_proxy(tables, query, tables.bvh_proxies[index])
    link_index = tables.bvh_link_heads[leaf] if tables.bvh_links.header.count > 0 else NONE
    while link_index != NONE:
        query_proxy(tables, query, tables.bvh_links[link_index].proxy)
        tables.partition.link_scan_count += 1
        link_index = tables.bvh_links[link_index].next_index


@kernel_function
def sort_stack_nearest_last(
    tables: Tables, query: SpatialQuery, first_index: int, stack_size: int
) -> None:
    stack = tables.traversal_stack
    for unsorted_index in range(first_index, stack_size):
        node = stack[unsorted_index].row_index
        sort_key = compute_node_lower_bound(query, tables.bvh_nodes[node])
        index = unsorted_index
        while index > first_index and stack[index - 1].sort_key < sort_key:
            copy_row(stack[index], stack[index - 1])
            index -= 1
        stack[index].sort_key = sort_key
        stack[index].row_index = node


@kernel_function
def traverse_bvh(tables: Tables, query: SpatialQuery) -> None:
    """Traverse the BVH depth first. In a top-k query, the candidates so far prune subtrees."""
    stack = tables.traversal_stack
    internal_node_count = (tables.bvh_state.leaf_count - 1) // 3
    is_top_k = query.max_count <= MAX_TOP_K
    compute_query_aabb(tables, query)
    stack[0].row_index = 0
    stack_size = 1
    while stack_size > 0:
        stack_size -= 1
        node = stack[stack_size].row_index
        query.deepest_node = max(query.deepest_node, node)
        if node >= internal_node_count:
            for offset in range(PROXIES_PER_LEAF):
                prefetch(
                    tables.bvh_proxies, (node - internal_node_count) * PROXIES_PER_LEAF + offset
                )
        if not node_may_match_zone_and_team(query, tables.bvh_nodes[node]):
            continue
        if (
            is_top_k
            and tables.candidates.header.count - query.first_candidate_index == query.max_count
        ):
            sort_key = compute_node_lower_bound(query, tables.bvh_nodes[node])
            if sort_key < 0.0 or is_outside_top_k(
                tables, query, sort_key, tables.bvh_nodes[node].min_handle
            ):
                continue
        if node >= internal_node_count:
            query_leaf(tables, query, node - internal_node_count)
            continue
        first_index = stack_size
        comparison_bits = scan_within_limits(tables.bvh_child_bounds, 16 * node, tables.operands)
        overlap_mask = (
            comparison_bits & comparison_bits >> 4 & comparison_bits >> 8 & comparison_bits >> 12
        )
        while overlap_mask != 0:
            child = 4 * node + 4 - count_trailing_zeros(overlap_mask)
            stack[stack_size].row_index = child
            prefetch(tables.bvh_nodes, child)
            if child < internal_node_count:
                prefetch(tables.bvh_child_bounds, 16 * child)
                prefetch(tables.bvh_child_bounds, 16 * child + 8)
            stack_size += 1
            overlap_mask &= overlap_mask - 1
        if is_top_k and query.sweep_length < 0.0 and stack_size - first_index > 1:
            sort_stack_nearest_last(tables, query, first_index, stack_size)


@cold_function
def try_smaller_radii(tables: Tables, query: SpatialQuery) -> bool:
    """Return True if a smaller disc has all of the nearest matches, which are then the candidates.

    Hidden actors prune no subtree, so one wrong turn in a large disc would test thousands of them.
    """
    radius, root, candidates = query.radius, tables.bvh_nodes[0], tables.candidates
    max_radius = min(radius, root.max_x - root.min_x + root.max_z - root.min_z)
    query.radius = FIRST_SIGHT_RADIUS
    is_complete = False
    while 2 * query.radius < max_radius and not is_complete:
        traverse_bvh(tables, query)
        is_complete = (
            candidates.header.count - query.first_candidate_index == query.max_count
            and candidates[candidates.header.count - 1].sort_key <= query.radius * query.radius
        )
        if not is_complete:
            candidates.header.count = query.first_candidate_index
        query.radius *= 4
    query.radius = radius
    return is_complete


@kernel_function
def scan_all_actors(tables: Tables, query: SpatialQuery) -> None:
    slot_count = tables.handles.header.count
    start_slot = find_live_slot_group(tables, 0, slot_count)
    while start_slot < slot_count:
        scan_slots(tables, query, max(start_slot, 1), min(start_slot + SLOT_GROUP_SIZE, slot_count))
        start_slot = find_live_slot_group(tables, start_slot + SLOT_GROUP_SIZE, slot_count)


@kernel_function
def scan_slots(tables: Tables, query: SpatialQuery, start_slot: int, end_slot: int) -> None:
    for slot in range(start_slot, end_slot):
        body = tables.bodies[slot]
        sort_key = intersect_circle(query, body.x, body.z, body.radius)
        if sort_key >= 0.0 and body.zone == query.zone and tables.handles[slot] > 0:
            add_candidate(tables, query, body.x, body.z, sort_key, tables.handles[slot], body.team)


@kernel_function
def scan_fighters(tables: Tables, query: SpatialQuery) -> None:
    """Scan the fighters of the query's fight. For small fights, this is faster than a BVH."""
    slot = tables.fights[query.zone % tables.fight_controller.fight_count].first_slot
    while slot != 0:
        body = tables.bodies[slot]
        sort_key = intersect_circle(query, body.x, body.z, body.radius)
        if sort_key >= 0.0 and body.zone == query.zone:
            add_candidate(
                tables, query, body.x, body.z, sort_key, tables.fighters[slot].handle, body.team
            )
        slot = tables.fighters[slot].next_slot


@kernel_function
def try_run_spatial_query(tables: Tables, query: SpatialQuery) -> bool:
    """Append the matches to `candidates`.

    Return False if the caller must yield and retry, after a table grows or the BVH is built.
    """
    if query.max_count == 0:
        return True
    tables.partition.query_count += 1
    if tables.bvh_state.is_valid:
        needs_sight = tables.terrain.blocks & query.blocks != 0 and query.max_count <= MAX_TOP_K
        if not (needs_sight and query.sweep_length < 0.0 and try_smaller_radii(tables, query)):
            traverse_bvh(tables, query)
    elif (
        tables.fight_controller.owns_zones
        and tables.fights[query.zone % tables.fight_controller.fight_count].fighter_count
        <= MAX_LINEAR_SCAN_ACTORS
    ):
        scan_fighters(tables, query)
    elif tables.clock.alive_count < MAX_LINEAR_SCAN_ACTORS or (
        tables.partition.query_count <= MAX_QUERIES_WITHOUT_BVH
        and not tables.bvh_state.builds_eagerly
        and tables.bvh_state.pending_count == 0
    ):
        scan_all_actors(tables, query)
    elif tables.partition.stop_status == 0:
        tables.partition.stop_status = Status.BUILD_BVH
    if tables.partition.stop_status != 0 or not (
        query.is_unsorted or try_sort_entries(tables, query.first_candidate_index)
    ):
        tables.candidates.header.requested_count = max(
            tables.candidates.header.requested_count, tables.candidates.header.count + 1
        )
        tables.candidates.header.count = query.first_candidate_index
        return False
    tables.candidates.header.count = min(
        tables.candidates.header.count, query.first_candidate_index + query.max_count
    )
    return True

"""A four-way bounding volume hierarchy (BVH) over the actors, sorted along a Hilbert curve.

Node bounds are exact, so the sort order affects only a query's speed, never its result. Grid cells
follow the quantiles of the actors' positions, so they stay small despite clusters and outliers.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.math import replace_non_finite
from prowess.kernel.core.slot_groups import find_live_slot
from prowess.kernel.intrinsics import (
    inline_function,
    kernel_function,
    prefetch,
    prefetch_for_write,
    sqrt,
)
from prowess.kernel.layout.spatial import BvhNode, BvhProxy
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK, Body
from prowess.kernel.layout.tables import Tables

PROXIES_PER_LEAF = 12
LEAVES_PER_SUBTREE = 64  # a subtree is the unit that one thread refits
REBUILD_COST_RATIO = 1.07  # rebuild when the tree cost exceeds its cost at build by this factor
BAND_COUNT = 32  # quantile bands per axis; each band has this many cells
SAMPLE_COUNT = 4 * BAND_COUNT + 1
# Offsets of each axis's samples in `operands`. The band boundaries (knots) follow the samples.
X_SAMPLES_OFFSET = 0
Z_SAMPLES_OFFSET = 2 * SAMPLE_COUNT
SAMPLE_STRIDE = 2654435761  # a prime that spreads the samples over the slots
RADIX_BITS = 11  # key bits per radix sort pass
RADIX_BUCKET_COUNT = 1 << RADIX_BITS
MAX_COORDINATE_BOUND = 1e300
# Two bits for each orientation and quadrant: its index along the curve, and the next orientation.
HILBERT_DIGITS = 0x361E9CB4
HILBERT_STATES = 0x8FE65831


@kernel_function
def sample_axis(tables: Tables, first_index: int, is_x_axis: bool) -> None:
    """Write sorted samples of one coordinate, then the band boundaries, to `operands`."""
    slot_count = tables.handles.header.count
    count = 0
    for attempt in range(8 * SAMPLE_COUNT):
        slot = (attempt * SAMPLE_STRIDE) % slot_count
        if tables.handles[slot] > 0 and count < SAMPLE_COUNT:
            value = replace_non_finite(
                tables.bodies[slot].x if is_x_axis else tables.bodies[slot].z
            )
            index = first_index + count
            while index > first_index and tables.operands[index - 1] > value:
                tables.operands[index] = tables.operands[index - 1]
                index -= 1
            tables.operands[index] = value
            count += 1
    for knot in range(BAND_COUNT + 1):
        tables.operands[first_index + SAMPLE_COUNT + knot] = tables.operands[
            first_index + knot * max(count - 1, 0) // BAND_COUNT
        ]


@inline_function
def quantize_coordinate(tables: Tables, knots_offset: int, value: float) -> int:
    """Return the 10-bit cell index of `value`. A branchless binary search finds its band."""
    band = 16 * (tables.operands[knots_offset + 16] <= value)
    band += 8 * (tables.operands[knots_offset + band + 8] <= value)
    band += 4 * (tables.operands[knots_offset + band + 4] <= value)
    band += 2 * (tables.operands[knots_offset + band + 2] <= value)
    band += tables.operands[knots_offset + band + 1] <= value
    low = tables.operands[knots_offset + band]
    fraction = (value - low) / (tables.operands[knots_offset + band + 1] - low + 1e-300)
    return band * BAND_COUNT + int(min(BAND_COUNT - 1, max(0.0, fraction * BAND_COUNT)))


@inline_function
def compute_hilbert_index(x: int, z: int) -> int:
    """Return the index of cell (`x`, `z`) on the Hilbert curve.

    The curve is continuous, so consecutive indices have small bounds.
    """
    index = 0
    state = 0
    for level in range(10):
        table_shift = state << 3 | (x >> (9 - level) & 1) << 2 | (z >> (9 - level) & 1) << 1
        index = index << 2 | HILBERT_DIGITS >> table_shift & 3
        state = HILBERT_STATES >> table_shift & 3
    return index


@inline_function
def compute_proxy_sort_key(tables: Tables, body: Body) -> int:
    """Sort by zone, team and position, so that a query for enemies skips subtrees of allies."""
    x = quantize_coordinate(tables, X_SAMPLES_OFFSET + SAMPLE_COUNT, body.x)
    cell = compute_hilbert_index(
        x, quantize_coordinate(tables, Z_SAMPLES_OFFSET + SAMPLE_COUNT, body.z)
    )
    return (body.zone & 0x7FFF) << 22 | (body.team & 3) << 20 | cell


@kernel_function
def run_radix_pass(
    tables: Tables, source_start: int, destination_start: int, count: int, shift: int
) -> None:
    keys = tables.sort_keys
    for bucket in range(RADIX_BUCKET_COUNT):
        keys[bucket] = 0
    for index in range(source_start, source_start + count):
        keys[(keys[index] >> shift) & (RADIX_BUCKET_COUNT - 1)] += 1
    for bucket in range(RADIX_BUCKET_COUNT):
        bucket_size = keys[bucket]
        keys[bucket] = destination_start
        destination_start += bucket_size
    for index in range(source_start, source_start + count):
        bucket = (keys[index] >> shift) & (RADIX_BUCKET_COUNT - 1)
        keys[keys[bucket]] = keys[index]
        keys[bucket] += 1


@kernel_function
def sort_proxies(tables: Tables) -> None:
    sample_axis(tables, X_SAMPLES_OFFSET, True)
    sample_axis(tables, Z_SAMPLES_OFFSET, False)
    source_start = RADIX_BUCKET_COUNT
    count = 0
    varying_bits = 0
    slot = find_live_slot(tables, 1)
    while slot < tables.handles.header.count:
        if tables.handles[slot] > 0:
            tables.sort_keys[source_start + count] = (
                compute_proxy_sort_key(tables, tables.bodies[slot]) << SLOT_BITS | slot
            )
            varying_bits |= tables.sort_keys[source_start + count] ^ tables.sort_keys[source_start]
            count += 1
        slot = find_live_slot(tables, slot + 1)
    destination_start = source_start + count
    shift = SLOT_BITS
    while shift < 63:
        if (varying_bits >> shift) & (RADIX_BUCKET_COUNT - 1):
            run_radix_pass(tables, source_start, destination_start, count, shift)
            source_start, destination_start = destination_start, source_start
        shift += RADIX_BITS
    for index in range(count):
        tables.bvh_proxies[index].handle = tables.handles[
            tables.sort_keys[source_start + index] & SLOT_MASK
        ]
    tables.bvh_proxies.header.count = count


@kernel_function
def reset_node_bounds(bounds: BvhNode) -> None:
    bounds.min_x = bounds.min_z = MAX_COORDINATE_BOUND
    bounds.max_x = bounds.max_z = -MAX_COORDINATE_BOUND
    bounds.radius = 0.0
    bounds.min_handle = 1 << 62
    bounds.min_team = bounds.min_zone = 0x7FFFFFFF
    bounds.max_team = bounds.max_zone = -0x7FFFFFFF


@inline_function
def copy_body_to_proxy(proxy: BvhProxy, body: Body) -> None:
    proxy.x = body.x
    proxy.z = body.z
    proxy.radius = body.radius
    proxy.team = body.team
    proxy.zone = body.zone


@inline_function
def extend_node_bounds(bounds: BvhNode, proxy: BvhProxy) -> None:
    bounds.min_x = min(bounds.min_x, proxy.x)
    bounds.max_x = max(bounds.max_x, proxy.x)
    bounds.min_z = min(bounds.min_z, proxy.z)
    bounds.max_z = max(bounds.max_z, proxy.z)
    bounds.radius = max(bounds.radius, proxy.radius)
    bounds.min_handle = min(bounds.min_handle, proxy.handle)
    bounds.min_team = min(bounds.min_team, proxy.team)
    bounds.max_team = max(bounds.max_team, proxy.team)
    bounds.min_zone = min(bounds.min_zone, proxy.zone)
    bounds.max_zone = max(bounds.max_zone, proxy.zone)


@inline_function
def refit_leaf(tables: Tables, bounds: BvhNode, start: int, stop: int) -> None:
    reset_node_bounds(bounds)
    for index in range(start, stop):
        prefetch(
            tables.bodies,
            tables.bvh_proxies[min(index + 40, tables.bvh_proxies.header.count - 1)].handle
            & SLOT_MASK,
        )
        prefetch_for_write(tables.bvh_proxies, index + 64)
        proxy = tables.bvh_proxies[index]
        copy_body_to_proxy(proxy, tables.bodies[proxy.handle & SLOT_MASK])
        extend_node_bounds(bounds, proxy)


@kernel_function
def refit_internal_node(tables: Tables, node: int) -> None:
    prefetch_for_write(tables.bvh_nodes, node + 16)
    prefetch_for_write(tables.bvh_child_bounds, 16 * (node + 16))
    prefetch_for_write(tables.bvh_child_bounds, 16 * (node + 16) + 8)
    bounds = tables.bvh_nodes[node]
    reset_node_bounds(bounds)
    for child_index in range(4 * node + 1, 4 * node + 5):
        child = tables.bvh_nodes[child_index]
        # The maxima are negated, so that one vector comparison tests all sixteen bounds.
        bounds_offset = 16 * node + 4 * node + 4 - child_index
        tables.bvh_child_bounds[bounds_offset] = child.min_x - child.radius
        tables.bvh_child_bounds[bounds_offset + 4] = -child.max_x - child.radius
        tables.bvh_child_bounds[bounds_offset + 8] = child.min_z - child.radius
        tables.bvh_child_bounds[bounds_offset + 12] = -child.max_z - child.radius
        bounds.min_x = min(bounds.min_x, child.min_x)
        bounds.max_x = max(bounds.max_x, child.max_x)
        bounds.min_z = min(bounds.min_z, child.min_z)
        bounds.max_z = max(bounds.max_z, child.max_z)
        bounds.radius = max(bounds.radius, child.radius)
        bounds.min_handle = min(bounds.min_handle, child.min_handle)
        bounds.min_team = min(bounds.min_team, child.min_team)
        bounds.max_team = max(bounds.max_team, child.max_team)
        bounds.min_zone = min(bounds.min_zone, child.min_zone)
        bounds.max_zone = max(bounds.max_zone, child.max_zone)


@kernel_function
def refit_ancestors(tables: Tables, first_index: int, count: int) -> None:
    """Refit the ancestors of `count` consecutive nodes, up to their common ancestor."""
    while count > 1:
        first_index = (first_index - 1) >> 2
        count >>= 2
        for node in range(first_index, first_index + count):
            refit_internal_node(tables, node)


@kernel_function
def get_leaves_per_subtree(tables: Tables) -> int:
    return min(tables.bvh_state.leaf_count, LEAVES_PER_SUBTREE)


@kernel_function
def refit_subtrees(tables: Tables, start: int, stop: int) -> float:
    """Refit subtrees `start` to `stop - 1` to current positions. Return their leaves' cost."""
    leaves_per_subtree = get_leaves_per_subtree(tables)
    internal_node_count = (tables.bvh_state.leaf_count - 1) // 3
    tree_cost = 0.0
    for subtree in range(start, stop):
        for leaf in range(subtree * leaves_per_subtree, (subtree + 1) * leaves_per_subtree):
            prefetch_for_write(tables.bvh_nodes, internal_node_count + leaf + 8)
            bounds = tables.bvh_nodes[internal_node_count + leaf]
            refit_leaf(
                tables,
                bounds,
                leaf * PROXIES_PER_LEAF,
                min((leaf + 1) * PROXIES_PER_LEAF, tables.bvh_proxies.header.count),
            )
            # The fourth root keeps a few outliers from dominating the cost.
            tree_cost += sqrt(
                sqrt(max(0.0, bounds.max_x - bounds.min_x + bounds.max_z - bounds.min_z))
            )
        refit_ancestors(
            tables, internal_node_count + subtree * leaves_per_subtree, leaves_per_subtree
        )
    return tree_cost


@kernel_function
def refit_bvh_part(tables: Tables, part_index: int, part_count: int) -> float:
    """Refit one of `part_count` shares of the non-empty subtrees, and return its cost."""
    used_subtree_count = (
        tables.bvh_proxies.header.count // (get_leaves_per_subtree(tables) * PROXIES_PER_LEAF) + 1
    )
    used_subtree_count = min(
        used_subtree_count, tables.bvh_state.leaf_count // get_leaves_per_subtree(tables)
    )
    return refit_subtrees(
        tables,
        used_subtree_count * part_index // part_count,
        used_subtree_count * (part_index + 1) // part_count,
    )


@kernel_function
def is_proxy_order_current(tables: Tables) -> bool:
    """Return True if no actor was spawned, and no state restored, since the last sort."""
    return (
        tables.bvh_state.spawn_count_at_build == tables.clock.spawn_count
        and tables.bvh_state.generation_at_build == tables.frame_state.generation
    )


@kernel_function
def try_rebuild_bvh(tables: Tables) -> bool:
    """Sort the actors and refit every subtree. Return False if a table needs more capacity."""
    bvh_state = tables.bvh_state
    alive_count = tables.clock.alive_count
    leaf_count = 1
    while leaf_count * PROXIES_PER_LEAF < alive_count:
        leaf_count *= 4
    tables.bvh_proxies.header.count = 0
    bvh_state.spawn_count_at_build = -1
    has_capacity = try_reserve_rows(
        tables, tables.bvh_proxies.header, alive_count
    ) & try_reserve_rows(tables, tables.bvh_nodes.header, leaf_count * 4 // 3 + 1)
    has_capacity &= try_reserve_rows(tables, tables.bvh_child_bounds.header, 6 * leaf_count)
    if not (
        try_reserve_rows(tables, tables.sort_keys.header, RADIX_BUCKET_COUNT + 2 * alive_count)
        and has_capacity
    ):
        return False
    sort_proxies(tables)
    bvh_state.leaf_count = leaf_count
    bvh_state.spawn_count_at_build = tables.clock.spawn_count
    bvh_state.generation_at_build = tables.frame_state.generation
    bvh_state.tree_cost_at_build = refit_subtrees(
        tables, 0, leaf_count // get_leaves_per_subtree(tables)
    )
    return True


@kernel_function
def finish_bvh(tables: Tables, tree_cost: float) -> None:
    """Refit the top levels and mark the BVH valid, after rebuilding it if necessary.

    Actors move little in a frame, so the sort order is reused while `tree_cost` is low.
    """
    tables.bvh_state.pending_count = tables.bvh_links.header.count = 0
    if (
        is_proxy_order_current(tables)
        and tree_cost <= tables.bvh_state.tree_cost_at_build * REBUILD_COST_RATIO
    ) or try_rebuild_bvh(tables):
        subtree_count = tables.bvh_state.leaf_count // get_leaves_per_subtree(tables)
        refit_ancestors(tables, (subtree_count - 1) // 3, subtree_count)
        tables.bvh_state.is_valid = True


@kernel_function
def build_bvh(tables: Tables) -> None:
    """Refit or rebuild the BVH. If its tables are too small, only request capacity."""
    finish_bvh(tables, refit_bvh_part(tables, 0, 1) if is_proxy_order_current(tables) else 0.0)

"""Update the BVH for a few changed actors, so that single moves and spawns cost no rebuild.

The actor's old proxy is disabled, and a new one is linked to the leaf that grows least. The tree is
rebuilt once the linked proxies are too many, or queries have spent a rebuild's time on them.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.spatial import BvhNode, BvhProxy
from prowess.kernel.layout.state import SLOT_MASK, Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.spatial.bvh import (
    build_bvh,
    copy_body_to_proxy,
    extend_node_bounds,
    refit_internal_node,
)

REBUILD_WORK_PER_ACTOR = 16  # linked proxies that queries scan in the time of one actor's rebuild
MISMATCH_COST = 1e30  # of inserting into a node that holds another zone or team


@inline_function
def mark_body_changed(tables: Tables, actor_slot: int) -> None:
    """Record that one actor was spawned or moved. `Engine.mark_body_changed` does the same."""
    state = tables.bvh_state
    has_room = state.pending_count < tables.pending_bodies.header.limit
    if (state.is_valid or state.pending_count > 0) and has_room:
        tables.pending_bodies[state.pending_count] = actor_slot
        state.pending_count += 1
    else:
        state.pending_count = 0
    state.is_valid = False


@inline_function
def compute_insertion_cost(bounds: BvhNode, body: Body) -> float:
    if bounds.min_zone > bounds.max_zone:
        return 4 * MISMATCH_COST
    growth = max(max(bounds.min_x - body.x, body.x - bounds.max_x), 0.0)
    growth += max(max(bounds.min_z - body.z, body.z - bounds.max_z), 0.0)
    cost = growth + 1e-6 * (bounds.max_x - bounds.min_x + bounds.max_z - bounds.min_z)
    if not bounds.min_zone <= body.zone <= bounds.max_zone:
        cost += 2 * MISMATCH_COST
    return cost if bounds.min_team <= body.team <= bounds.max_team else cost + MISMATCH_COST


@kernel_function
def insert_proxy(tables: Tables, actor_slot: int) -> None:
    body = tables.bodies[actor_slot]
    internal_node_count = (tables.bvh_state.leaf_count - 1) // 3
    node = 0
    while node < internal_node_count:
        first_child = node = 4 * node + 1
        lowest_cost = compute_insertion_cost(tables.bvh_nodes[node], body)
        for child in range(first_child + 1, first_child + 4):
            cost = compute_insertion_cost(tables.bvh_nodes[child], body)
            if cost < lowest_cost:
                node = child
                lowest_cost = cost
    link_index = tables.bvh_links.header.count
    tables.bvh_links.header.count += 1
    link = tables.bvh_links[link_index]
    link.next_index = tables.bvh_link_heads[node - internal_node_count]
    tables.bvh_link_heads[node - internal_node_count] = link_index
    tables.bvh_proxy_indices[actor_slot] = tables.bvh_proxies.header.count + link_index
    link.proxy.handle = tables.handles[actor_slot]
    copy_body_to_proxy(link.proxy, body)
    extend_node_bounds(tables.bvh_nodes[node], link.proxy)
    while node > 0:
        node = (node - 1) >> 2
        refit_internal_node(tables, node)


@kernel_function
def try_prepare_links(tables: Tables) -> bool:
    """Map each slot to its proxy. Return False if a table needs more capacity."""
    indices = tables.bvh_proxy_indices
    heads = tables.bvh_link_heads
    is_first_update = tables.bvh_links.header.count == 0
    if is_first_update:
        indices.header.count = heads.header.count = 0
    slot_count = tables.handles.header.count
    leaf_count = tables.bvh_state.leaf_count
    has_capacity = try_reserve_rows(tables, indices.header, slot_count - indices.header.count)
    has_capacity &= try_reserve_rows(tables, heads.header, leaf_count - heads.header.count)
    if not (
        try_reserve_rows(tables, tables.bvh_links.header, tables.bvh_state.pending_count)
        and has_capacity
    ):
        return False
    for slot in range(indices.header.count, slot_count):
        indices[slot] = NONE
    indices.header.count = slot_count
    if is_first_update:
        heads.header.count = leaf_count
        for leaf in range(leaf_count):
            heads[leaf] = NONE
        for index in range(tables.bvh_proxies.header.count):
            indices[tables.bvh_proxies[index].handle & SLOT_MASK] = index
    return True


@inline_function
def get_proxy(tables: Tables, index: int) -> BvhProxy:
    """Return a sorted proxy or, for an `index` past those, a linked one."""
    if index < tables.bvh_proxies.header.count:
        return tables.bvh_proxies[index]
    return tables.bvh_links[index - tables.bvh_proxies.header.count].proxy


@kernel_function
def update_bvh(tables: Tables) -> None:
    """Make the BVH valid. If its tables are too small, only request capacity."""
    state = tables.bvh_state
    alive_count = tables.clock.alive_count
    if (
        state.pending_count == 0
        or 2 * tables.bvh_links.header.count > alive_count
        or tables.partition.link_scan_count > REBUILD_WORK_PER_ACTOR * alive_count
    ):
        tables.partition.link_scan_count = 0
        if state.pending_count > 0:
            state.spawn_count_at_build = NONE  # a refit would keep the actors in their old leaves
        build_bvh(tables)
    elif try_prepare_links(tables):
        previous_slot = 0
        for index in range(state.pending_count):
            actor_slot = tables.pending_bodies[index]
            if actor_slot != previous_slot and tables.handles[actor_slot] > 0:
                if tables.bvh_proxy_indices[actor_slot] != NONE:
                    get_proxy(tables, tables.bvh_proxy_indices[actor_slot]).zone = NONE
                insert_proxy(tables, actor_slot)
            previous_slot = actor_slot
        state.pending_count = 0
        state.is_valid = True

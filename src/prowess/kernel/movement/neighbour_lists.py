"""A Verlet list: the pairs of colliders that are near, reused for frames in place of the grid.

The list holds every pair that can overlap while each collider stays within a margin of its anchor.
Shifts are exact sums, so the result is the same as with the grid, whenever the list was built.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.intrinsics import copy_row, kernel_function, outlined_function, prefetch
from prowess.kernel.layout.tables import Tables
from prowess.kernel.movement.collisions import (
    MAX_PAIRS_PER_COLLIDER,
    apply_shifts,
    are_overlapping,
    clear_shifts,
    process_overlaps,
    resolve_collisions,
    separate_pair,
)

MIN_LISTED_COLLIDERS = 256
MIN_USE_COUNT = 3  # a list that lasts fewer frames costs more than it saves
RETRY_DELAY_FRAMES = 32
MAX_MARGIN_FRACTION = 0.99  # of the margin that a collider may use, to allow for rounding error
PAIR_PREFETCH_DISTANCE = 16


@kernel_function
def try_reserve_neighbour_list(tables: Tables) -> bool:
    count = tables.clock.alive_count
    if count < MIN_LISTED_COLLIDERS:
        return True
    anchors, pairs = tables.collider_anchors.header, tables.collider_pairs.header
    has_capacity = try_reserve_rows(tables, anchors, count - anchors.count)
    pair_count = MAX_PAIRS_PER_COLLIDER * count
    return try_reserve_rows(tables, pairs, pair_count - pairs.count) and has_capacity


@kernel_function
def is_neighbour_list_complete(tables: Tables) -> bool:
    if tables.collider_anchors.header.count != tables.colliders.header.count:
        return False
    max_offset = tables.movement_state.neighbour_list.margin * MAX_MARGIN_FRACTION
    for index in range(tables.colliders.header.count):
        collider, anchor = tables.colliders[index], tables.collider_anchors[index]
        x = collider.x - anchor.x
        z = collider.z - anchor.z
        if not (
            x * x + z * z < max_offset * max_offset
            and collider.radius <= anchor.radius
            and collider.cell == anchor.cell
        ):
            return False
    return True


@kernel_function
def try_build_neighbour_list(tables: Tables) -> bool:
    """List the overlaps of the colliders, enlarged by the margin. Return False if too many do."""
    neighbour_list = tables.movement_state.neighbour_list
    count = tables.colliders.header.count
    total_radius = 0.0
    for index in range(count):
        total_radius += tables.colliders[index].radius
    neighbour_list.margin = total_radius / count
    for index in range(count):
        collider = tables.colliders[index]
        copy_row(tables.collider_anchors[index], collider)
        collider.radius += neighbour_list.margin
        collider.actor_slot = index  # the sort loses the index, which a pair needs
    tables.collider_pairs.header.count = neighbour_list.use_count = 0
    neighbour_list.is_building = True
    neighbour_list.has_overflowed = False
    process_overlaps(tables)
    neighbour_list.is_building = False
    for index in range(count):
        copy_row(tables.colliders[index], tables.collider_anchors[index])
    tables.collider_anchors.header.count = 0 if neighbour_list.has_overflowed else count
    return not neighbour_list.has_overflowed


@kernel_function
def try_update_neighbour_list(tables: Tables) -> bool:
    """Return True if the list is complete. A crowd that is dense or changes fast uses the grid."""
    neighbour_list = tables.movement_state.neighbour_list
    if neighbour_list.delay > 0:
        neighbour_list.delay -= 1
        return False
    if is_neighbour_list_complete(tables):
        return True
    was_brief = (
        tables.collider_anchors.header.count > 0 and neighbour_list.use_count < MIN_USE_COUNT
    )
    if not was_brief and try_build_neighbour_list(tables):
        return True
    tables.collider_anchors.header.count = 0
    neighbour_list.delay = RETRY_DELAY_FRAMES
    return False


@outlined_function
def resolve_world_collisions(tables: Tables) -> None:
    """As `resolve_collisions`, for a caller that passes all colliders in every frame."""
    count = tables.colliders.header.count
    if count < MIN_LISTED_COLLIDERS or not try_update_neighbour_list(tables):
        resolve_collisions(tables)
        return
    tables.movement_state.neighbour_list.use_count += 1
    tables.colliders.header.count = 0  # the pairs index the unsorted rows
    clear_shifts(tables, count)
    pair_count = tables.collider_pairs.header.count
    for pair_index in range(pair_count):
        upcoming = tables.collider_pairs[min(pair_index + PAIR_PREFETCH_DISTANCE, pair_count - 1)]
        prefetch(tables.colliders, upcoming.first_index)
        prefetch(tables.colliders, upcoming.second_index)
        pair = tables.collider_pairs[pair_index]
        if are_overlapping(tables.colliders[pair.first_index], tables.colliders[pair.second_index]):
            separate_pair(tables, pair.first_index, pair.second_index)
    apply_shifts(tables, count)

"""Separate overlapping actors, in one pass over their positions before it.

Colliders are counting-sorted by a hash of their grid cell that keeps a row's cells adjacent. Each
shift is rounded to a fixed step, so sums are exact and do not depend on the order of the pairs.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.intrinsics import (
    clear_row,
    copy_row,
    count_trailing_zeros,
    floor,
    inline_function,
    kernel_function,
    outlined_function,
    prefetch_for_write,
    scan_overlaps,
    sqrt,
)
from prowess.kernel.layout.state import Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Collider
from prowess.kernel.movement.walking import displace_mover
from prowess.kernel.spatial.heights import compute_vertical_gap, get_height

ROUNDING_OFFSET = 98304.0  # adding and subtracting it rounds to a multiple of 2 ** -36
MAX_CELL_COORDINATE = 1e12
ZONE_STRIDE = 2654435761
MAX_RADIUS_RATIO = 2.0  # larger colliders, relative to the mean, search more than adjacent cells
MAX_NEIGHBOURS = 1024  # tested in one row of cells, so that a stack of actors is not quadratic
# A neighbour list is used only far below that limit, where the grid finds every pair too.
MAX_LISTED_NEIGHBOURS = 96
MAX_PAIRS_PER_COLLIDER = 2
OVERLAP_SCAN_ROWS = 4


@kernel_function
def count_hash_cells(collider_count: int) -> int:
    cell_count = 16
    while cell_count < 2 * collider_count:
        cell_count *= 2
    return cell_count


@kernel_function
def try_reserve_colliders(tables: Tables) -> bool:
    count = tables.clock.alive_count
    tables.colliders.header.count = 0
    has_capacity = try_reserve_rows(tables, tables.colliders.header, 2 * count + OVERLAP_SCAN_ROWS)
    has_capacity &= try_reserve_rows(tables, tables.collision_shifts.header, count)
    cell_count = count_hash_cells(count)
    return try_reserve_rows(tables, tables.collision_cells.header, cell_count + 1) and has_capacity


@inline_function
def get_grid_coordinate(value: float) -> int:
    return int(floor(min(max(value, -MAX_CELL_COORDINATE), MAX_CELL_COORDINATE)))


@inline_function
def are_on_same_level(tables: Tables, body: Body, other: Body) -> bool:
    """Return True if the actors share a zone, and their vertical spans touch."""
    return body.zone == other.zone and (
        body.y == other.y
        or compute_vertical_gap(tables, other, body.y, body.y + get_height(tables, body)) <= 1e-9
    )


@inline_function
def separate_pair(tables: Tables, index: int, other_index: int) -> None:
    """Add the shifts of two sorted colliders whose circles overlap, if they collide."""
    first_sorted = tables.colliders.header.count
    collider = tables.colliders[first_sorted + index]
    other = tables.colliders[first_sorted + other_index]
    if tables.movement_state.checks_bodies and not are_on_same_level(
        tables, tables.bodies[collider.actor_slot], tables.bodies[other.actor_slot]
    ):
        return
    x = collider.x - other.x
    z = collider.z - other.z
    distance = sqrt(x * x + z * z)
    half_overlap = (collider.radius + other.radius - distance) / 2
    if distance > 0.0:
        x *= half_overlap / distance
        z *= half_overlap / distance
    else:
        is_older = tables.handles[collider.actor_slot] < tables.handles[other.actor_slot]
        x = -half_overlap if is_older else half_overlap
    x = x + ROUNDING_OFFSET - ROUNDING_OFFSET
    z = z + ROUNDING_OFFSET - ROUNDING_OFFSET
    tables.collision_shifts[index].x += x
    tables.collision_shifts[index].z += z
    tables.collision_shifts[other_index].x -= x
    tables.collision_shifts[other_index].z -= z


@outlined_function
def process_overlap(tables: Tables, index: int, other_index: int) -> None:
    """Separate two sorted colliders or, while a neighbour list is built, add them to it."""
    neighbour_list = tables.movement_state.neighbour_list
    first_sorted = tables.colliders.header.count
    if not neighbour_list.is_building:
        separate_pair(tables, index, other_index)
    elif tables.collider_pairs.header.count < MAX_PAIRS_PER_COLLIDER * first_sorted:
        pair = tables.collider_pairs[tables.collider_pairs.header.count]
        tables.collider_pairs.header.count += 1
        pair.first_index = tables.colliders[first_sorted + index].actor_slot
        pair.second_index = tables.colliders[first_sorted + other_index].actor_slot
    else:
        neighbour_list.has_overflowed = True


@inline_function
def are_overlapping(collider: Collider, other: Collider) -> bool:
    x = collider.x - other.x
    z = collider.z - other.z
    distance = collider.radius + other.radius
    return x * x + z * z < distance * distance


@inline_function
def collide_with_range(
    tables: Tables, index: int, start: int, stop: int, max_radius: float
) -> None:
    """Separate a collider from those in a range that have at most `max_radius`."""
    first_sorted = tables.colliders.header.count
    collider = tables.colliders[first_sorted + index]
    if stop - start > MAX_LISTED_NEIGHBOURS:
        tables.movement_state.neighbour_list.has_overflowed = True
    for other_index in range(start, min(stop, start + MAX_NEIGHBOURS)):
        other = tables.colliders[first_sorted + other_index]
        if are_overlapping(collider, other) and other.radius <= max_radius:
            process_overlap(tables, index, other_index)


@kernel_function
def collide_large_actor(
    tables: Tables, index: int, cell_count: int, row_stride: int, cell_size: float
) -> None:
    """Separate a collider that is wider than a cell from all smaller ones."""
    first_sorted = tables.colliders.header.count
    collider = tables.colliders[first_sorted + index]
    reach = get_grid_coordinate(2 * collider.radius / cell_size) + 1
    first_cell = collider.cell - reach * (row_stride + 1)
    row_count = row_length = 2 * reach + 1
    if row_length > row_stride or row_count * row_stride > cell_count:
        # The rows would wrap onto each other.
        first_cell = 0
        row_count = 1
        row_length = cell_count
    for row in range(row_count):
        cell = (first_cell + row * row_stride) & (cell_count - 1)
        remaining_count = row_length
        while remaining_count > 0:
            run_length = min(remaining_count, cell_count - cell)
            for other_index in range(
                tables.collision_cells[cell], tables.collision_cells[cell + run_length]
            ):
                other = tables.colliders[first_sorted + other_index]
                is_smaller = other.radius < collider.radius or (
                    other.radius == collider.radius and other_index < index
                )
                if is_smaller and are_overlapping(collider, other):
                    process_overlap(tables, index, other_index)
            remaining_count -= run_length
            cell = 0


@kernel_function
def sort_colliders(tables: Tables, cell_count: int, row_stride: int, cell_size: float) -> None:
    """Copy the colliders, sorted by cell, to the rows after them. Set each cell's first index."""
    cells = tables.collision_cells
    count = tables.colliders.header.count
    cells_per_unit = 1.0 / cell_size
    for cell in range(cell_count + 1):
        cells[cell] = 0
    for index in range(count):
        collider = tables.colliders[index]
        cell = collider.cell * ZONE_STRIDE + get_grid_coordinate(collider.x * cells_per_unit)
        cell += get_grid_coordinate(collider.z * cells_per_unit) * row_stride
        collider.cell = cell = cell & (cell_count - 1)
        cells[cell] += 1
    end_index = 0
    for cell in range(cell_count + 1):
        end_index += cells[cell]
        cells[cell] = end_index
    for index in range(count):
        prefetch_for_write(cells, tables.colliders[min(index + 32, count - 1)].cell)
        upcoming_cell = tables.colliders[min(index + 16, count - 1)].cell
        prefetch_for_write(tables.colliders, count + cells[upcoming_cell] - 1)
        collider = tables.colliders[index]
        cells[collider.cell] -= 1
        copy_row(tables.colliders[count + cells[collider.cell]], collider)


@kernel_function
def choose_cell_size(tables: Tables) -> float:
    total_radius = max_radius = 0.0
    for index in range(tables.colliders.header.count):
        total_radius += tables.colliders[index].radius
        max_radius = max(max_radius, tables.colliders[index].radius)
    mean_radius = total_radius / tables.colliders.header.count
    return 2.0001 * min(max_radius, MAX_RADIUS_RATIO * mean_radius)


@kernel_function
def clear_shifts(tables: Tables, count: int) -> None:
    for index in range(count):
        clear_row(tables.collision_shifts[index])


@outlined_function
def apply_shifts(tables: Tables, count: int) -> None:
    """Move the shifted actors. They are listed first, so that their rows can be prefetched."""
    first_row = tables.colliders.header.count
    shifted_indices = tables.collision_cells
    shifted_count = 0
    for index in range(count):
        shift = tables.collision_shifts[index]
        shifted_indices[shifted_count] = index
        shifted_count += abs(shift.x) + abs(shift.z) > 0.0
    for position in range(shifted_count):
        upcoming = tables.colliders[
            first_row + shifted_indices[min(position + 12, shifted_count - 1)]
        ]
        prefetch_for_write(tables.bodies, upcoming.actor_slot)
        prefetch_for_write(tables.movers, upcoming.actor_slot)
        prefetch_for_write(tables.movers, upcoming.actor_slot + 1)
        shift = tables.collision_shifts[shifted_indices[position]]
        actor_slot = tables.colliders[first_row + shifted_indices[position]].actor_slot
        displace_mover(
            tables, tables.movers[actor_slot], tables.bodies[actor_slot], shift.x, shift.z
        )


@inline_function
def resolve_few_collisions(tables: Tables, count: int) -> None:
    """Test all pairs of the first `count` colliders, while `colliders.header.count` is 0."""
    shifted_mask = 0
    for index in range(count):
        clear_row(tables.collision_shifts[index])
    for index in range(1, count):
        collider = tables.colliders[index]
        overlap_mask = start = 0
        while start < index:
            x, z, radius = collider.x, collider.z, collider.radius
            overlap_mask |= scan_overlaps(tables.colliders, start, x, z, radius) << start
            start += OVERLAP_SCAN_ROWS
        overlap_mask &= (1 << index) - 1
        while overlap_mask != 0:
            other_index = count_trailing_zeros(overlap_mask)
            overlap_mask &= overlap_mask - 1
            separate_pair(tables, index, other_index)
            shifted_mask |= 1 << index | 1 << other_index
    while shifted_mask != 0:
        index = count_trailing_zeros(shifted_mask)
        shifted_mask &= shifted_mask - 1
        shift = tables.collision_shifts[index]
        if abs(shift.x) + abs(shift.z) > 0.0:
            actor_slot = tables.colliders[index].actor_slot
            displace_mover(
                tables, tables.movers[actor_slot], tables.bodies[actor_slot], shift.x, shift.z
            )


@outlined_function
def process_overlaps(tables: Tables) -> None:
    """Sort the `colliders`, whose `cell` is their zone on entry, and process each overlap."""
    count = tables.colliders.header.count
    cell_size = choose_cell_size(tables) if count > 1 else 0.0
    if not cell_size > 1e-300:
        return
    cells = tables.collision_cells
    cell_count = count_hash_cells(count)
    row_stride = int(sqrt(float(cell_count))) | 1
    sort_colliders(tables, cell_count, row_stride, cell_size)
    max_radius = cell_size / 2.00005
    neighbour_list = tables.movement_state.neighbour_list
    for index in range(count):
        if neighbour_list.has_overflowed and neighbour_list.is_building:
            return
        collider = tables.colliders[count + index]
        if collider.radius > max_radius:
            collide_large_actor(tables, index, cell_count, row_stride, cell_size)
            continue
        # Each pair is tested once: the rest of this cell, the next one, and three in the next row.
        stop_cell = collider.cell + 2
        collide_with_range(tables, index, index + 1, cells[min(stop_cell, cell_count)], max_radius)
        if stop_cell > cell_count:
            collide_with_range(tables, index, 0, cells[1], max_radius)
        start_cell = (collider.cell + row_stride - 1) & (cell_count - 1)
        stop_cell = start_cell + 3
        collide_with_range(
            tables, index, cells[start_cell], cells[min(stop_cell, cell_count)], max_radius
        )
        if stop_cell > cell_count:
            collide_with_range(tables, index, 0, cells[stop_cell - cell_count], max_radius)


@kernel_function
def resolve_collisions(tables: Tables) -> None:
    count = tables.colliders.header.count
    clear_shifts(tables, count)
    process_overlaps(tables)
    apply_shifts(tables, count)

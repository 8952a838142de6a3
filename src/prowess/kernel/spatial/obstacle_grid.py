"""The obstacle index: a uniform grid for each zone and layer, and scans along a capsule.

Cells are stored row by row, so the obstacles of adjacent cells are one range. A scan may return an
obstacle more than once, and its order never affects a result.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.intrinsics import inline_function, kernel_function, prefetch, sqrt
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Obstacle, ObstacleGrid, ObstacleScan

UNBOUNDED = 1e300
CELLS_PER_OBSTACLE = 4
MAX_MEAN_CELLS = 8  # the mean number of cells that one obstacle crosses
MAX_PREFETCHED_OBSTACLES = 4
TRIM_PASS_COUNT = 4
TRIM_DEVIATIONS = 4.0  # farther outliers share the border cells


@inline_function
def get_cell_coordinate(grid: ObstacleGrid, offset: float, cell_count: int) -> int:
    coordinate = offset * grid.cells_per_unit
    return int(min(coordinate, float(cell_count - 1))) if coordinate > 0.0 else 0  # 0 for NaN too


@inline_function
def begin_obstacle_scan(
    tables: Tables, zone: int, x: float, z: float, delta_x: float, delta_z: float, radius: float
) -> ObstacleScan:
    """Start a scan of the obstacles near a circle of `radius` that moves from (`x`, `z`)."""
    scan = tables.partition.obstacle_scan
    scan.x = x
    scan.z = z
    scan.delta_x = delta_x
    scan.delta_z = delta_z
    scan.padding = radius + 1e-7 + 1e-13 * (abs(x) + abs(z) + abs(delta_x) + abs(delta_z))
    scan.zone = 0 if tables.terrain.ignores_zones else zone
    scan.layer = scan.remaining_row_count = 0
    return scan


@inline_function
def find_obstacle_grid(tables: Tables, layer: int, zone: int) -> int:
    """Return the index of the grid of `zone` in `layer`, or NONE."""
    low = tables.terrain.base_grid_count if layer else 0
    high = tables.obstacle_grids.header.count if layer else tables.terrain.base_grid_count
    while low < high:
        middle = (low + high) >> 1
        if tables.obstacle_grids[middle].zone == zone:
            return middle
        if tables.obstacle_grids[middle].zone < zone:
            low = middle + 1
        else:
            high = middle
    return NONE


@inline_function
def select_grid_rows(grid: ObstacleGrid, scan: ObstacleScan) -> None:
    """Select the rows that the capsule overlaps, starting at its origin."""
    padding = scan.padding if scan.delta_z >= 0.0 else -scan.padding
    offset = scan.z - grid.min_z
    scan.row = get_cell_coordinate(grid, offset - padding, grid.row_count)
    last_row = get_cell_coordinate(grid, offset + scan.delta_z + padding, grid.row_count)
    scan.row_step = 1 if scan.delta_z >= 0.0 else -1
    scan.remaining_row_count = abs(last_row - scan.row) + 1


@inline_function
def select_next_cells(grid: ObstacleGrid, scan: ObstacleScan) -> None:
    """Set `scan.start` and `scan.stop` to the cells that the capsule overlaps in the next row."""
    first_x = scan.x - grid.min_x
    last_x = first_x + scan.delta_x
    if abs(scan.delta_x) > grid.cell_size and scan.delta_z != 0.0:
        row_z = grid.min_z + scan.row * grid.cell_size - scan.z
        low_z = row_z - scan.padding if scan.row > 0 else -UNBOUNDED
        high_z = (
            row_z + grid.cell_size + scan.padding if scan.row < grid.row_count - 1 else UNBOUNDED
        )
        last_x = first_x + scan.delta_x * min(max(high_z / scan.delta_z, 0.0), 1.0)
        first_x += scan.delta_x * min(max(low_z / scan.delta_z, 0.0), 1.0)
    row_start = grid.first_cell + scan.row * grid.column_count
    low_x = min(first_x, last_x) - scan.padding
    high_x = max(first_x, last_x) + scan.padding
    scan.start = row_start + get_cell_coordinate(grid, low_x, grid.column_count)
    scan.stop = row_start + get_cell_coordinate(grid, high_x, grid.column_count) + 1
    scan.row += scan.row_step
    scan.remaining_row_count -= 1


@inline_function
def advance_obstacle_scan(tables: Tables, scan: ObstacleScan) -> bool:
    """Set the next range of `obstacle_items`. Return False when there is none."""
    while scan.remaining_row_count == 0:
        if scan.layer == 2:
            return False
        scan.grid_index = find_obstacle_grid(tables, scan.layer, scan.zone)
        scan.layer += 1
        if scan.grid_index != NONE:
            select_grid_rows(tables.obstacle_grids[scan.grid_index], scan)
    select_next_cells(tables.obstacle_grids[scan.grid_index], scan)
    scan.start = tables.obstacle_cells[scan.start]
    scan.stop = tables.obstacle_cells[scan.stop]
    return True


@inline_function
def prefetch_obstacles(tables: Tables, zone: int, x: float, z: float, depth: int) -> None:
    """Prefetch the cell of a point in layer 0: its offset, items or obstacles for `depth` 0 to 2.

    Each depth reads what the previous one prefetches.
    """
    grid_index = find_obstacle_grid(tables, 0, 0 if tables.terrain.ignores_zones else zone)
    if grid_index == NONE:
        return
    grid = tables.obstacle_grids[grid_index]
    cell = grid.first_cell + get_cell_coordinate(grid, x - grid.min_x, grid.column_count)
    cell += get_cell_coordinate(grid, z - grid.min_z, grid.row_count) * grid.column_count
    if depth == 0:
        prefetch(tables.obstacle_cells, cell)
        return
    start = tables.obstacle_cells[cell]
    if depth == 1:
        prefetch(tables.obstacle_items, start)
        return
    for item in range(
        start, min(tables.obstacle_cells[cell + 1], start + MAX_PREFETCHED_OBSTACLES)
    ):
        prefetch(tables.obstacles, tables.obstacle_items[item])
        prefetch(tables.obstacles, tables.obstacle_items[item] + 1)  # a row spans two cache lines


@inline_function
def get_obstacle_extreme(obstacle: Obstacle, is_x_axis: bool, is_maximum: bool) -> float:
    start = obstacle.start_x if is_x_axis else obstacle.start_z
    end = obstacle.end_x if is_x_axis else obstacle.end_z
    return max(start, end) + obstacle.radius if is_maximum else min(start, end) - obstacle.radius


@kernel_function
def compute_trimmed_bound(
    tables: Tables, start: int, stop: int, is_x_axis: bool, is_maximum: bool
) -> float:
    """Return one side of the bounding box of obstacles `start` to `stop - 1`, less outliers."""
    mean = bound = 0.0
    max_deviation = UNBOUNDED
    for _ in range(TRIM_PASS_COUNT):
        total = total_deviation = 0.0
        inlier_count = 0
        bound = -UNBOUNDED if is_maximum else UNBOUNDED
        for index in range(start, stop):
            value = get_obstacle_extreme(tables.obstacles[index], is_x_axis, is_maximum)
            if abs(value - mean) <= max_deviation:
                total += value
                inlier_count += 1
                bound = max(bound, value) if is_maximum else min(bound, value)
        for index in range(start, stop):
            value = get_obstacle_extreme(tables.obstacles[index], is_x_axis, is_maximum)
            if abs(value - mean) <= max_deviation:
                total_deviation += abs(value - total / inlier_count)
        mean = total / inlier_count
        max_deviation = TRIM_DEVIATIONS * total_deviation / inlier_count + 1e-3
    return bound


@kernel_function
def choose_grid_shape(tables: Tables, grid: ObstacleGrid, start: int, stop: int) -> None:
    """Choose a cell size that keeps the number of cells and items linear in the obstacle count."""
    grid.min_x = compute_trimmed_bound(tables, start, stop, True, False)
    grid.min_z = compute_trimmed_bound(tables, start, stop, False, False)
    width = max(compute_trimmed_bound(tables, start, stop, True, True) - grid.min_x, 1e-6)
    depth = max(compute_trimmed_bound(tables, start, stop, False, True) - grid.min_z, 1e-6)
    total_length = total_area = 0.0
    for index in range(start, stop):
        obstacle = tables.obstacles[index]
        delta_x = obstacle.end_x - obstacle.start_x
        delta_z = obstacle.end_z - obstacle.start_z
        obstacle.length = sqrt(delta_x * delta_x + delta_z * delta_z)
        obstacle.direction_x = delta_x / obstacle.length if obstacle.length > 0.0 else 1.0
        obstacle.direction_z = delta_z / obstacle.length if obstacle.length > 0.0 else 0.0
        total_length += min(obstacle.length + 2 * obstacle.radius, width + depth)
        total_area += min(2 * obstacle.radius, width) * min(2 * obstacle.radius, depth)
    cell_count = CELLS_PER_OBSTACLE * (stop - start)
    item_count = MAX_MEAN_CELLS * (stop - start)
    grid.cell_size = max(
        max(sqrt(width * depth / cell_count), (width + depth) / cell_count),
        max(total_length / item_count, sqrt(total_area / item_count)),
    )
    grid.cells_per_unit = 1.0 / grid.cell_size
    grid.column_count = int(width * grid.cells_per_unit) + 1
    grid.row_count = int(depth * grid.cells_per_unit) + 1


@kernel_function
def rasterize_obstacles(
    tables: Tables, grid: ObstacleGrid, start: int, stop: int, is_counting: bool
) -> None:
    """Count each cell's obstacles, or write them below the cell's end offset."""
    for index in range(start, stop):
        obstacle = tables.obstacles[index]
        scan = begin_obstacle_scan(
            tables,
            grid.zone,
            obstacle.start_x,
            obstacle.start_z,
            obstacle.end_x - obstacle.start_x,
            obstacle.end_z - obstacle.start_z,
            obstacle.radius,
        )
        select_grid_rows(grid, scan)
        while scan.remaining_row_count > 0:
            select_next_cells(grid, scan)
            for cell in range(scan.start, scan.stop):
                if is_counting:
                    tables.obstacle_cells[cell] += 1
                else:
                    tables.obstacle_cells[cell] -= 1
                    tables.obstacle_items[tables.obstacle_cells[cell]] = index


@kernel_function
def try_append_grid(tables: Tables, start: int, stop: int) -> bool:
    """Index obstacles `start` to `stop - 1`, of one zone. Return False if capacity is needed."""
    cells = tables.obstacle_cells
    if not try_reserve_rows(tables, tables.obstacle_grids.header, 1):
        return False
    grid = tables.obstacle_grids[tables.obstacle_grids.header.count]
    grid.zone = tables.obstacles[start].zone
    grid.first_cell = cells.header.count
    choose_grid_shape(tables, grid, start, stop)
    offset_count = grid.column_count * grid.row_count + 1
    if not try_reserve_rows(tables, cells.header, offset_count):
        return False
    for cell in range(grid.first_cell, grid.first_cell + offset_count):
        cells[cell] = 0
    rasterize_obstacles(tables, grid, start, stop, True)
    item_count = 0
    for cell in range(grid.first_cell, grid.first_cell + offset_count):
        item_count += cells[cell]
        cells[cell] = tables.obstacle_items.header.count + item_count
    if not try_reserve_rows(tables, tables.obstacle_items.header, item_count):
        return False
    rasterize_obstacles(tables, grid, start, stop, False)
    tables.obstacle_grids.header.count += 1
    cells.header.count += offset_count
    tables.obstacle_items.header.count += item_count
    return True


@kernel_function
def try_index_obstacles(tables: Tables, layer: int, start: int) -> bool:
    """Rebuild `layer` from the obstacles from `start` on, which are sorted by zone.

    Rebuilding layer 0 empties layer 1. Return False if a table needs more capacity.
    """
    terrain = tables.terrain
    if layer == 0:
        terrain.base_grid_count = terrain.base_cell_count = terrain.base_item_count = 0
    tables.obstacle_grids.header.count = terrain.base_grid_count
    tables.obstacle_cells.header.count = terrain.base_cell_count
    tables.obstacle_items.header.count = terrain.base_item_count
    while start < tables.obstacles.header.count:
        stop = start + 1
        while (
            stop < tables.obstacles.header.count
            and tables.obstacles[stop].zone == tables.obstacles[start].zone
        ):
            stop += 1
        if not try_append_grid(tables, start, stop):
            return False
        start = stop
    if layer == 0:
        terrain.base_grid_count = tables.obstacle_grids.header.count
        terrain.base_cell_count = tables.obstacle_cells.header.count
        terrain.base_item_count = tables.obstacle_items.header.count
    return True

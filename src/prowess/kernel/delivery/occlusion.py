"""The line of sight and the vertical reach of deliveries."""

from prowess.kernel.core.actor_rows import is_alive_and_enabled
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.variables import get_variable_or_default
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Delivery
from prowess.kernel.layout.enums import NONE, DeliveryShape, VariableKey
from prowess.kernel.layout.spatial import HeightMode, SpatialQuery
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.spatial.heights import get_height, has_height
from prowess.kernel.spatial.obstacle_queries import is_line_clear
from prowess.kernel.spatial.queries import (
    DISTANCE_EPSILON,
    begin_spatial_query,
    passes_terrain_filters,
)
from prowess.kernel.spatial.rewinding import get_perceived_body


@inline_function
def uses_terrain(tables: Tables) -> bool:
    """Return True if obstacles or heights can affect a delivery."""
    return tables.terrain.blocks | tables.catalog_info.point_y_key != 0


@inline_function
def get_delivery_blocks(tables: Tables, delivery: Delivery, blocks: int) -> int:
    return 0 if delivery.ignores_obstacles else tables.terrain.blocks & blocks


@kernel_function
def get_point_y(tables: Tables, task: Task, default: float) -> float:
    key = tables.catalog_info.point_y_key
    return default if key == 0 else get_variable_or_default(tables, task, key, default)


@kernel_function
def get_fired_height(tables: Tables, task: Task, delivery: Delivery, reach: float) -> float:
    """Return the delivery's `height` as it was when it fired, or else `reach`."""
    if delivery.height_term != NONE:
        return get_variable_or_default(tables, task, delivery.height_term, reach)
    return delivery.height.constant if delivery.has_height else reach


@kernel_function
def evaluate_height_to_target(
    tables: Tables, task: Task, delivery: Delivery, reach: float
) -> float:
    """Return the largest vertical gap to a target, before the delivery has fired.

    A projectile climbs to its target, and an area there is measured from its centre, so `reach`
    limits both.
    """
    if not delivery.has_height or delivery.at_target or delivery.shape == DeliveryShape.PROJECTILE:
        return reach
    if is_empty(delivery.height.code):
        return delivery.height.constant
    random_state = tables.actor_headers[task.actor_slot].random_state
    height = max(evaluate_magnitude(tables, task, delivery.height), 0.0)
    tables.actor_headers[task.actor_slot].random_state = random_state
    return height


@kernel_function
def set_query_terrain(
    tables: Tables, task: Task, delivery: Delivery, query: SpatialQuery, max_vertical_gap: float
) -> None:
    """Limit `query` by sight, and by the vertical gap from the span of the task's actor."""
    body = tables.bodies[task.actor_slot]
    query.blocks = get_delivery_blocks(tables, delivery, Blocks.SIGHT)
    query.min_y = body.y
    query.max_y = body.y + get_height(tables, body)
    query.max_vertical_gap = max_vertical_gap
    if tables.catalog_info.point_y_key != 0:
        is_always_limited = (
            delivery.has_height
            or has_height(tables, body)
            or has_height(tables, tables.bodies[task.source_handle & SLOT_MASK])
        )
        query.height_mode = (
            HeightMode.ALL_ACTORS if is_always_limited else HeightMode.ACTORS_WITH_HEIGHT
        )


@kernel_function
def can_reach_target(
    tables: Tables, task: Task, delivery: Delivery, max_vertical_gap: float
) -> bool:
    """Return True if the task's target, or else its point, is in sight and in vertical reach.

    It overwrites the partition's query.
    """
    if task.target_handle == tables.handles[task.actor_slot]:
        return True
    body = tables.bodies[task.actor_slot]
    query = begin_spatial_query(tables, body.x, body.z, 0.0, body.zone)
    set_query_terrain(tables, task, delivery, query, max_vertical_gap)
    if is_alive_and_enabled(tables, task.target_handle):
        target = get_perceived_body(tables, task.actor_slot, task.target_handle & SLOT_MASK)
        return passes_terrain_filters(tables, query, target, 0.0)
    y = get_point_y(tables, task, body.y)
    gap = max(y - query.max_y, query.min_y - y)
    if query.height_mode == HeightMode.ALL_ACTORS and gap > max_vertical_gap + DISTANCE_EPSILON:
        return False
    x = get_variable_or_default(tables, task, VariableKey.POINT_X, body.x)
    z = get_variable_or_default(tables, task, VariableKey.POINT_Z, body.z)
    return is_line_clear(tables, body.zone, body.x, body.z, x, z, query.blocks)

"""Launch projectiles, and sweep each along its path."""

from enum import IntEnum

from prowess.kernel.core.actor_rows import is_alive_and_enabled
from prowess.kernel.core.capacity import allocate_row, try_reserve_rows
from prowess.kernel.core.heap import append_list_item, clear_list, free_block
from prowess.kernel.core.math import (
    HALF_PI,
    RADIANS_PER_DEGREE,
    compute_cosine,
    compute_sine,
    convert_to_count,
    is_empty,
)
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.sorting import try_sort_entries
from prowess.kernel.core.tasks import must_yield, pop_task
from prowess.kernel.core.variables import (
    get_variable_or_default,
    is_newest_variable,
    load_variables,
    push_variable,
    store_variables,
)
from prowess.kernel.delivery.hits import (
    capture_hit_variables,
    create_delivery_query,
    enqueue_hit,
    get_fired_parameter,
    is_projectile_end,
    set_query_filters,
    set_query_heading,
)
from prowess.kernel.delivery.occlusion import (
    get_delivery_blocks,
    get_fired_height,
    get_point_y,
    set_query_terrain,
    uses_terrain,
)
from prowess.kernel.intrinsics import clear_row, copy_row, inline_function, kernel_function, sqrt
from prowess.kernel.layout.catalog import Delivery
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE, DeliveryParameter, VariableKey
from prowess.kernel.layout.limits import MAX_BOUNCES, MAX_FAN_PROJECTILES, MAX_HOPS
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.spatial import SpatialQuery
from prowess.kernel.layout.state import INTEGER_WORDS, SLOT_MASK, VARIABLE_WORDS, Projectile
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.spatial.heights import get_middle_y
from prowess.kernel.spatial.obstacle_queries import sweep_circle
from prowess.kernel.spatial.queries import begin_spatial_query
from prowess.kernel.spatial.rewinding import get_perceived_body, try_run_perceived_query


class ProjectilePhase(IntEnum):
    START = 0
    SWEEP = 1
    CONTACT = 2
    ENQUEUE_HITS = 3
    HOP = 4
    END_ACTIONS = 5


UNLIMITED_STEP = 1e300


@kernel_function
def create_projectile_query(
    tables: Tables, task: Task, projectile: Projectile, distance: float, radius: float
) -> SpatialQuery:
    x = projectile.x + projectile.heading_x * distance
    query = begin_spatial_query(
        tables, x, projectile.z + projectile.heading_z * distance, radius, projectile.zone
    )
    query.team = projectile.team
    set_query_filters(tables, task, tables.deliveries[task.asset_index], query, projectile.sender)
    query.hit_targets_start = projectile.hit_targets.start
    query.hit_targets_stop = projectile.hit_targets.start + projectile.hit_targets.count
    if uses_terrain(tables):
        delivery = tables.deliveries[task.asset_index]
        reach = get_fired_parameter(tables, task, delivery, DeliveryParameter.RANGE)
        max_vertical_gap = get_fired_height(tables, task, delivery, reach)
        set_query_terrain(tables, task, delivery, query, max_vertical_gap)
        query.min_y = query.max_y = projectile.y + projectile.slope * distance
        query.slope = projectile.slope
    return query


@inline_function
def set_projectile_slope(projectile: Projectile, x: float, y: float, z: float) -> None:
    """Make the projectile climb evenly toward (`x`, `y`, `z`)."""
    if y == projectile.y:
        projectile.slope = 0.0
        return
    distance = sqrt(
        (x - projectile.x) * (x - projectile.x) + (z - projectile.z) * (z - projectile.z)
    )
    projectile.slope = (y - projectile.y) / distance if distance > 1e-9 else 0.0


@kernel_function
def turn_projectile(tables: Tables, projectile: Projectile, target_handle: int) -> None:
    target = get_perceived_body(tables, projectile.sender & SLOT_MASK, target_handle & SLOT_MASK)
    query = tables.partition.spatial_query
    query.heading_x = projectile.heading_x
    query.heading_z = projectile.heading_z
    set_query_heading(query, target.x - projectile.x, target.z - projectile.z)
    projectile.heading_x = query.heading_x
    projectile.heading_z = query.heading_z
    set_projectile_slope(projectile, target.x, get_middle_y(tables, target), target.z)


@inline_function
def has_hops_left(tables: Tables, task: Task, projectile: Projectile) -> bool:
    delivery = tables.deliveries[task.asset_index]
    max_hops = get_fired_parameter(tables, task, delivery, DeliveryParameter.HOPS)
    return projectile.hop_count < min(convert_to_count(max_hops), MAX_HOPS)


@inline_function
def plan_projectile_leg(tables: Tables, task: Task, projectile: Projectile) -> float:
    """Return the length of the straight path until the step, the range or an obstacle ends it."""
    leg = tables.partition.projectile_leg
    leg.length = min(task.amount, projectile.remaining_distance)
    leg.contact.obstacle_id = 0
    if get_delivery_blocks(tables, tables.deliveries[task.asset_index], Blocks.PROJECTILES):
        contact = sweep_circle(
            tables,
            projectile.zone,
            projectile.x,
            projectile.z,
            projectile.heading_x * leg.length,
            projectile.heading_z * leg.length,
            0.0,
            Blocks.PROJECTILES,
            True,
        )
        copy_row(leg.contact, contact)
        leg.length *= min(contact.fraction, 1.0)
    return leg.length


@kernel_function
def sweep_projectile(tables: Tables, task: Task, projectile: Projectile) -> bool:
    """Query the contacts along the next leg. Return False if capacity is needed."""
    leg_length = plan_projectile_leg(tables, task, projectile)
    query = create_projectile_query(tables, task, projectile, 0.0, projectile.radius)
    query.heading_x = projectile.heading_x
    query.heading_z = projectile.heading_z
    # A projectile never hits the actor that it starts on; only its blast can.
    query.include_self = False
    query.sweep_length = leg_length
    query.max_count = 1 if has_hops_left(tables, task, projectile) else projectile.remaining_hits
    is_complete = try_run_perceived_query(tables, query, task.actor_slot)
    projectile.node = query.deepest_node
    return is_complete


@kernel_function
def query_contact_targets(tables: Tables, task: Task, projectile: Projectile) -> bool:
    """Append the targets of the contact at `task.cursor` to `tables.candidates`.

    Return False if a table needs more capacity.
    """
    contact = tables.candidates[task.cursor]
    x = projectile.origin_x
    z = projectile.origin_z
    if projectile.blast > 0.0:
        query = create_projectile_query(
            tables, task, projectile, contact.sort_key, projectile.blast
        )
        delivery = tables.deliveries[task.asset_index]
        query.blocks = get_delivery_blocks(tables, delivery, Blocks.SIGHT | Blocks.PROJECTILES)
        query.max_vertical_gap = get_fired_height(tables, task, delivery, projectile.blast)
        x = query.x
        z = query.z
        if not try_run_perceived_query(tables, query, task.actor_slot):
            return False
    elif try_reserve_rows(tables, tables.candidates.header, 1):
        copy_row(tables.candidates[task.end_index], contact)
        tables.candidates.header.count += 1
    else:
        return False
    task.scratch_start = tables.scratch.header.count
    if projectile.hop_count > 0:
        push_variable(tables, VariableKey.HOP, float(projectile.hop_count))
    capture_hit_variables(
        tables, task, tables.deliveries[task.asset_index], projectile.source & SLOT_MASK, x, z
    )
    return True


@inline_function
def advance_projectile(task: Task, projectile: Projectile, distance: float) -> None:
    projectile.x += projectile.heading_x * distance
    projectile.z += projectile.heading_z * distance
    projectile.y += projectile.slope * distance
    projectile.remaining_distance -= distance
    task.amount -= distance


@kernel_function
def try_hop(tables: Tables, task: Task, projectile: Projectile) -> bool:
    """Go to the only contact, and turn to the next target if any. False if capacity is needed."""
    contact = tables.candidates[0]
    delivery = tables.deliveries[task.asset_index]
    max_distance = get_fired_parameter(tables, task, delivery, DeliveryParameter.RANGE)
    query = create_projectile_query(tables, task, projectile, contact.sort_key, max_distance)
    query.include_self = False
    query.max_count = 1
    query.max_vertical_gap = max_distance  # it climbs to its target, whatever its own `height`
    if not try_run_perceived_query(tables, query, task.actor_slot):
        return False
    advance_projectile(task, projectile, contact.sort_key)
    if tables.candidates.header.count > 1:
        victim = tables.bodies[contact.handle & SLOT_MASK]
        projectile.origin_x = victim.x
        projectile.origin_z = victim.z
        projectile.remaining_hits += 1
        projectile.remaining_distance = max_distance
        projectile.hop_count += 1
        projectile.target = 0
        turn_projectile(tables, projectile, tables.candidates[1].handle)
    return True


@kernel_function
def try_bounce(tables: Tables, task: Task, projectile: Projectile) -> bool:
    """Mirror the heading about the leg's contact. Return False if no bounce is left."""
    delivery = tables.deliveries[task.asset_index]
    contact = tables.partition.projectile_leg.contact
    max_bounces = delivery.bounce.constant
    if delivery.bounce_term != NONE:
        max_bounces = get_variable_or_default(tables, task, delivery.bounce_term, 0.0)
    if contact.is_inside or projectile.bounce_count >= min(
        convert_to_count(max_bounces), MAX_BOUNCES
    ):
        return False
    projectile.bounce_count += 1
    normal_speed = projectile.heading_x * contact.normal_x + projectile.heading_z * contact.normal_z
    projectile.heading_x -= 2 * normal_speed * contact.normal_x
    projectile.heading_z -= 2 * normal_speed * contact.normal_z
    return True


@inline_function
def process_contacts(tables: Tables, task: Task, projectile: Projectile) -> bool:
    """Enqueue the hits of the contacts from `task.cursor`. Return False if the task must yield."""
    while task.cursor < task.end_index:
        if task.phase == ProjectilePhase.CONTACT:
            if not query_contact_targets(tables, task, projectile):
                return False
            task.phase = ProjectilePhase.ENQUEUE_HITS
            task.inner_cursor = task.end_index
            projectile.remaining_hits -= 1
        while task.inner_cursor < tables.candidates.header.count:
            task.inner_cursor += 1
            enqueue_projectile_hit(
                tables, task, projectile, tables.candidates[task.inner_cursor - 1].handle
            )
            if must_yield(tables, task):
                return False
        tables.candidates.header.count = task.end_index
        tables.scratch.header.count = task.scratch_start
        task.cursor += 1
        task.phase = ProjectilePhase.CONTACT
    return True


@inline_function
def end_projectile_leg(tables: Tables, task: Task, projectile: Projectile) -> int:
    """Move to the end of the leg. Return the next phase, or START if the step is over."""
    leg = tables.partition.projectile_leg
    if projectile.remaining_hits == 0:
        advance_projectile(task, projectile, tables.candidates[task.end_index - 1].sort_key)
        return ProjectilePhase.START
    advance_projectile(task, projectile, leg.length)
    if leg.contact.obstacle_id == 0:
        return ProjectilePhase.START
    if try_bounce(tables, task, projectile):
        return ProjectilePhase.SWEEP
    projectile.remaining_distance = 0.0
    if projectile.blast <= 0.0:
        return ProjectilePhase.START
    # The blast is the projectile's last contact, with no actor.
    projectile.remaining_hits = 1
    tables.candidates[0].sort_key = 0.0
    tables.candidates[0].handle = 0
    tables.candidates.header.count = task.end_index = 1
    task.cursor = 0
    return ProjectilePhase.CONTACT


@kernel_function
def update_projectile(tables: Tables, task: Task) -> None:
    """Move one projectile. Its contacts are `tables.candidates` up to `task.end_index`."""
    projectile = tables.projectiles[task.row_index]
    if task.phase == ProjectilePhase.START:
        task.phase = ProjectilePhase.SWEEP
        task.asset_index = projectile.delivery
        task.source_handle = projectile.source
        task.level = projectile.level
        task.ability_index = projectile.ability
        task.flags = projectile.flags
        task.amount = projectile.speed * tables.clock.dt / FLICKS_PER_SECOND
        if tables.config.has_per_actor_clocks:  # there is no shared time for it to travel in
            task.amount = UNLIMITED_STEP
        if is_alive_and_enabled(tables, projectile.target):
            turn_projectile(tables, projectile, projectile.target)
        load_variables(tables, projectile.variable_start, projectile.variable_count)
    while task.phase != ProjectilePhase.START:
        if task.phase == ProjectilePhase.SWEEP:
            tables.candidates.header.count = task.cursor = 0
            if not sweep_projectile(tables, task, projectile):
                return
            task.phase = ProjectilePhase.CONTACT
            task.end_index = tables.candidates.header.count
        if task.phase != ProjectilePhase.HOP:
            if not process_contacts(tables, task, projectile):
                return
            hit_handle = tables.candidates[0].handle if task.end_index > 0 else 0
            if hit_handle == 0 or not has_hops_left(tables, task, projectile):
                task.phase = end_projectile_leg(tables, task, projectile)
                continue
            task.phase = ProjectilePhase.HOP
            if projectile.blast > 0.0:  # which may have missed the actor that it touched
                add_hit_target(tables, task, projectile, hit_handle)
        if must_yield(tables, task) or not try_hop(tables, task, projectile):
            return
        is_spent = projectile.remaining_hits == 0
        task.phase = ProjectilePhase.START if is_spent else ProjectilePhase.SWEEP
    tables.candidates.header.count = 0
    task.scratch_start = task.variable_start
    if projectile.remaining_hits == 0 or projectile.remaining_distance <= 0.0:
        release_projectile(tables, projectile)
        end_actions = tables.deliveries[task.asset_index].on_end
        if not is_empty(end_actions):
            task.phase = ProjectilePhase.END_ACTIONS
            task.cursor = end_actions.start
            task.end_index = end_actions.stop
            return
    pop_task(tables, task)


@inline_function
def add_hit_target(tables: Tables, task: Task, projectile: Projectile, target_handle: int) -> None:
    row_index = append_list_item(tables, task.actor_slot, projectile.hit_targets, INTEGER_WORDS)
    tables.heap[row_index] = target_handle


@kernel_function
def enqueue_projectile_hit(
    tables: Tables, task: Task, projectile: Projectile, target_handle: int
) -> None:
    enqueue_hit(tables, task, target_handle)
    if target_handle == projectile.target:
        projectile.target = 0
    if projectile.remaining_hits > 0 or has_hops_left(tables, task, projectile):
        add_hit_target(tables, task, projectile, target_handle)


@kernel_function
def release_projectile(tables: Tables, projectile: Projectile) -> None:
    """Free the projectile's lists, and mark its row for removal."""
    actor_slot = projectile.sender & SLOT_MASK
    projectile.remaining_hits = 0
    clear_list(tables, actor_slot, projectile.hit_targets, INTEGER_WORDS)
    free_block(
        tables,
        actor_slot,
        projectile.variable_start * VARIABLE_WORDS,
        projectile.variable_count * VARIABLE_WORDS,
    )


@kernel_function
def remove_spent_projectiles(tables: Tables) -> None:
    table = tables.projectiles
    write_index = 0
    for row_index in range(table.header.count):
        if table[row_index].remaining_hits > 0:
            if write_index != row_index:
                copy_row(table[write_index], table[row_index])
            write_index += 1
    table.header.count = write_index


@kernel_function
def try_assign_projectile_ids(tables: Tables) -> bool:
    """Number the launched projectiles in their senders' spawn order, whatever their partitions."""
    entries = tables.candidates
    entries.header.count = 0
    for partition_index in range(tables.thread_state.partition_count):
        launched = tables.partitions[partition_index].launched_projectiles
        if not try_reserve_rows(tables, entries.header, launched.header.count):
            return False
        for row_index in range(launched.header.count):
            entry = entries[entries.header.count + row_index]
            entry.sort_key = 0.0
            entry.handle = launched[row_index].sender
            entry.queue_index = partition_index
            entry.row_index = row_index
        entries.header.count += launched.header.count
    if not (
        try_sort_entries(tables, 0)
        and try_reserve_rows(tables, tables.projectiles.header, entries.header.count)
    ):
        return False
    for index in range(entries.header.count):
        launched = tables.partitions[entries[index].queue_index].launched_projectiles
        tables.clock.projectile_count += 1
        launched[entries[index].row_index].id = tables.clock.projectile_count
    entries.header.count = 0
    return True


@kernel_function
def merge_launched_projectiles(tables: Tables) -> bool:
    """Add launched projectiles and remove finished ones. Return False if capacity is needed."""
    table = tables.projectiles
    if not try_assign_projectile_ids(tables):
        return False
    for partition_index in range(tables.thread_state.partition_count):
        launched = tables.partitions[partition_index].launched_projectiles
        for row_index in range(launched.header.count):
            copy_row(table[table.header.count + row_index], launched[row_index])
        table.header.count += launched.header.count
        launched.header.count = 0
    remove_spent_projectiles(tables)
    return True


@inline_function
def aim_projectile_vertically(tables: Tables, task: Task, projectile: Projectile) -> None:
    if is_projectile_end(tables, task):
        projectile.y = tables.partition.spatial_query.min_y
        return
    projectile.y = get_middle_y(tables, tables.bodies[task.actor_slot])
    if is_alive_and_enabled(tables, task.target_handle):
        target = tables.bodies[task.target_handle & SLOT_MASK]
        set_projectile_slope(projectile, target.x, get_middle_y(tables, target), target.z)
    elif tables.catalog_info.point_y_key != 0 and task.flags & TaskFlag.CAPTURED == 0:
        x = get_variable_or_default(tables, task, VariableKey.POINT_X, projectile.x)
        z = get_variable_or_default(tables, task, VariableKey.POINT_Z, projectile.z)
        set_projectile_slope(projectile, x, get_point_y(tables, task, projectile.y), z)


@kernel_function
def launch_projectile(
    tables: Tables, task: Task, delivery: Delivery, projectile: Projectile, yaw_offset: float
) -> None:
    query = create_delivery_query(tables, task, delivery, 0.0)
    clear_row(projectile)
    projectile.x = projectile.origin_x = query.x
    projectile.z = projectile.origin_z = query.z
    aim_projectile_vertically(tables, task, projectile)
    if task.flags & TaskFlag.DIRECT:
        tables.clock.projectile_count += 1
        projectile.id = tables.clock.projectile_count
    cosine = compute_cosine(tables, yaw_offset)
    sine = compute_sine(tables, yaw_offset)
    projectile.heading_x = query.heading_x * cosine + query.heading_z * sine
    projectile.heading_z = query.heading_z * cosine - query.heading_x * sine
    projectile.speed = get_fired_parameter(tables, task, delivery, DeliveryParameter.SPEED)
    projectile.remaining_distance = (
        get_fired_parameter(tables, task, delivery, DeliveryParameter.RANGE)
        if projectile.speed
        else 0.0
    )
    projectile.radius = get_fired_parameter(tables, task, delivery, DeliveryParameter.RADIUS)
    projectile.blast = get_fired_parameter(tables, task, delivery, DeliveryParameter.BLAST)
    projectile.remaining_hits = convert_to_count(
        get_fired_parameter(tables, task, delivery, DeliveryParameter.PIERCE) + 1.0
    )
    projectile.source = task.source_handle
    projectile.sender = query.origin_handle
    projectile.target = task.target_handle if delivery.homing else 0
    projectile.frame = tables.clock.frame
    projectile.delivery = task.asset_index
    projectile.ability = task.ability_index
    projectile.level = task.level
    projectile.team = query.team
    projectile.zone = query.zone
    projectile.flags = task.flags & (TaskFlag.CAPTURED | TaskFlag.FROM_REACTION)
    scratch_start = tables.scratch.header.count
    for row_index in range(task.variable_start, scratch_start):
        if is_newest_variable(tables, row_index):
            push_variable(tables, tables.scratch[row_index].key, tables.scratch[row_index].value)
    projectile.variable_count = tables.scratch.header.count - scratch_start
    projectile.variable_start = store_variables(tables, task.actor_slot, scratch_start)


@kernel_function
def launch_projectile_fan(tables: Tables, task: Task, delivery: Delivery) -> None:
    projectile_count = convert_to_count(
        get_fired_parameter(tables, task, delivery, DeliveryParameter.COUNT)
    )
    if projectile_count > MAX_FAN_PROJECTILES:
        projectile_count = MAX_FAN_PROJECTILES
        if task.cursor == 0:
            report_problem(
                tables, task.actor_slot, ProblemKind.TOO_MANY_PROJECTILES, NONE, task.ability_index
            )
    spread = (
        get_fired_parameter(tables, task, delivery, DeliveryParameter.SPREAD) * RADIANS_PER_DEGREE
    )
    table = tables.projectiles if task.flags & TaskFlag.DIRECT else tables.launched_projectiles
    while task.cursor < projectile_count:
        yaw_offset = (
            spread * (task.cursor / (projectile_count - 1) - 0.5) if projectile_count > 1 else 0.0
        )
        if spread >= 360.0 * RADIANS_PER_DEGREE:
            yaw_offset = 4 * HALF_PI * task.cursor / projectile_count
        task.cursor += 1
        launch_projectile(
            tables, task, delivery, table[allocate_row(tables, table.header)], yaw_offset
        )
        if must_yield(tables, task):
            return
    pop_task(tables, task)

"""Handlers of the commands for obstacles, rays and projectiles."""

from prowess.kernel.commands.world_commands import end_host_query, run_host_query
from prowess.kernel.core.capacity import pop_stop_status
from prowess.kernel.delivery.projectiles import release_projectile, remove_spent_projectiles
from prowess.kernel.intrinsics import (
    inline_function,
    kernel_function,
    view_host_floats,
    view_host_integers,
)
from prowess.kernel.layout.commands import NO_CAPACITY, Command, CommandArguments
from prowess.kernel.layout.enums import UNLIMITED, TeamFilter
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import (
    CONTACT_FLOATS,
    MAX_FAST_MATCHES,
    MAX_HOST_COORDINATE,
    RAY_FLOATS,
    UNHANDLED,
)
from prowess.kernel.spatial.obstacle_grid import try_index_obstacles
from prowess.kernel.spatial.obstacle_queries import cast_ray, is_line_clear
from prowess.kernel.spatial.queries import begin_spatial_query


@inline_function
def is_valid_ray(address: int) -> bool:
    """Check one ray or disc, for which validation in Python would cost more than the query."""
    ray = view_host_floats(address)
    is_valid = 0.0 <= ray[RAY_FLOATS - 1] <= UNLIMITED
    for index in range(RAY_FLOATS - 1):
        is_valid &= abs(ray[index]) <= MAX_HOST_COORDINATE
    return is_valid


@kernel_function
def find_within(tables: Tables, arguments: CommandArguments) -> int:
    """Query a disc of (x, z, radius, 0, zone). Return the number of matches, or UNHANDLED."""
    disc = view_host_floats(arguments.actor_handle)
    if not (is_valid_ray(arguments.actor_handle) and disc[2] >= 0.0):
        return UNHANDLED
    query = begin_spatial_query(tables, disc[0], disc[1], disc[2], int(disc[4]))
    query.first_candidate_index = 0
    query.affects = arguments.asset_index
    query.team = arguments.other_handle
    query.origin_handle = arguments.others_address
    query.blocks = arguments.level
    query.include_untargetable = query.affects == TeamFilter.ALL
    if not run_host_query(tables) or tables.candidates.header.count > MAX_FAST_MATCHES:
        return end_host_query(tables, UNHANDLED)
    output = view_host_integers(arguments.output_address)
    for index in range(tables.candidates.header.count):
        handle = output[index] = tables.candidates[index].handle
        output[MAX_FAST_MATCHES + index] = tables.bodies[handle & SLOT_MASK].generation
    return end_host_query(tables, tables.candidates.header.count)


@kernel_function
def cast_rays(tables: Tables, command: int, arguments: CommandArguments) -> int:
    """Run TEST_SIGHT or CAST_RAYS. Return the number of rays that are clear."""
    rays = view_host_floats(arguments.actor_handle)
    output = view_host_floats(arguments.output_address)
    blocks = arguments.asset_index
    if arguments.count == 0 and not is_valid_ray(arguments.actor_handle):
        return UNHANDLED
    clear_count = 0
    for index in range(max(arguments.count, 1)):
        x = rays[RAY_FLOATS * index]
        z = rays[RAY_FLOATS * index + 1]
        end_x = rays[RAY_FLOATS * index + 2]
        end_z = rays[RAY_FLOATS * index + 3]
        zone = int(rays[RAY_FLOATS * index + 4])
        if command == Command.TEST_SIGHT:
            is_clear = is_line_clear(tables, zone, x, z, end_x, end_z, blocks)
            clear_count += is_clear
            if arguments.count > 0:
                output[index] = float(is_clear)
            continue
        contact = cast_ray(tables, zone, x, z, end_x - x, end_z - z, arguments.amount, blocks)
        is_hit = contact.obstacle_id != 0
        clear_count += not is_hit
        output[CONTACT_FLOATS * index] = float(contact.obstacle_id)
        output[CONTACT_FLOATS * index + 1] = min(contact.fraction, 1.0)
        output[CONTACT_FLOATS * index + 2] = contact.normal_x if is_hit else 0.0
        output[CONTACT_FLOATS * index + 3] = contact.normal_z if is_hit else 0.0
    return clear_count


@kernel_function
def destroy_projectiles(tables: Tables, ids_address: int, id_count: int) -> int:
    """Remove the projectiles whose ids are in a sorted array, and return how many there were."""
    ids = view_host_integers(ids_address)
    previous_count = tables.projectiles.header.count
    for row_index in range(previous_count):
        projectile = tables.projectiles[row_index]
        low = 0
        high = id_count - 1
        while low < high:
            middle = (low + high) >> 1
            if ids[middle] < projectile.id:
                low = middle + 1
            else:
                high = middle
        if ids[low] == projectile.id and projectile.remaining_hits > 0:
            release_projectile(tables, projectile)
    remove_spent_projectiles(tables)
    return previous_count - tables.projectiles.header.count


@kernel_function
def process_terrain_command(tables: Tables, command: int, arguments: CommandArguments) -> int:
    if command == Command.DESTROY_PROJECTILES:
        return destroy_projectiles(tables, arguments.actor_handle, arguments.count)
    if command == Command.FIND_WITHIN:
        return find_within(tables, arguments)
    if command != Command.INDEX_OBSTACLES:
        return cast_rays(tables, command, arguments)
    if try_index_obstacles(tables, arguments.asset_index, arguments.actor_handle):
        return 0
    pop_stop_status(tables)
    return NO_CAPACITY

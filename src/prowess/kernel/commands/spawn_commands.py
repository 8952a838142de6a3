"""Handlers of the commands that create actors for the game."""

from prowess.kernel.actors.cloning import clone_actor
from prowess.kernel.actors.lifecycle import create_actor
from prowess.kernel.commands.world_commands import record_capacity_stop, resume_direct_requests
from prowess.kernel.core.actor_rows import get_attribute_value, is_alive
from prowess.kernel.core.capacity import pop_stop_status, try_reserve_rows
from prowess.kernel.core.messages import allocate_request
from prowess.kernel.intrinsics import kernel_function, view_host_floats, view_host_integers
from prowess.kernel.layout.commands import CommandArguments, SpawnField
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.scheduler.direct_requests import push_direct_task
from prowess.kernel.scheduler.result_retention import limit_pending_results


@kernel_function
def create_or_clone_actor(tables: Tables, kind_index: int, template_handle: int) -> int:
    if template_handle == 0:
        return create_actor(tables, kind_index)
    return clone_actor(tables, template_handle & SLOT_MASK)


@kernel_function
def create_actors(
    tables: Tables, kind_index: int, template_handle: int, count: int, output_address: int
) -> int:
    for index in range(count):
        actor_slot = create_or_clone_actor(tables, kind_index, template_handle)
        if actor_slot != NONE:
            view_host_integers(output_address)[index] = tables.handles[actor_slot]
        if record_capacity_stop(tables):
            return index + (actor_slot != NONE)
    return count


@kernel_function
def write_spawn_field(tables: Tables, actor_slot: int, field: int, value: float) -> None:
    body = tables.bodies[actor_slot]
    if field >= SpawnField.FIRST_ATTRIBUTE:
        get_attribute_value(tables, actor_slot, field - SpawnField.FIRST_ATTRIBUTE).base = value
    elif field == SpawnField.X:
        body.x = value
    elif field == SpawnField.Y:
        body.y = value
    elif field == SpawnField.Z:
        body.z = value
    elif field == SpawnField.YAW:
        body.yaw = value
    elif field == SpawnField.RADIUS:
        body.radius = value
    elif field == SpawnField.ROOT_MOTION_SCALE:
        body.root_motion_scale = value
    elif field == SpawnField.TEAM:
        body.team = int(value)
    elif field == SpawnField.ZONE:
        body.zone = int(value)
    elif field == SpawnField.GRANT_LEVEL:
        tables.direct_requests.rows[tables.direct_requests.rows.header.count - 1].level = int(value)
    else:
        task_type = TaskType.GRANT if field == SpawnField.GRANT else TaskType.ADD_TAG
        handle = tables.handles[actor_slot]
        allocate_request(tables, tables.direct_requests, task_type, handle, int(value))


@kernel_function
def spawn_single_actor(tables: Tables, arguments: CommandArguments) -> int:
    """Create and initialise one actor in one call, which no signal handler or thread can split.

    Return its handle, or the negated status of its direct request. Return 0, with no change, if a
    limit, the template or a table's capacity prevents it: CREATE_ACTORS handles those cases.
    """
    template_handle, queue = arguments.other_handle, tables.direct_requests
    if tables.clock.alive_count >= tables.config.max_actors or (
        template_handle != 0
        and (tables.tasks.header.count > 0 or not is_alive(tables, template_handle))
    ):
        return 0
    actor_slot = NONE
    if try_reserve_rows(tables, queue.rows.header, 1 + arguments.count):
        actor_slot = create_or_clone_actor(tables, arguments.asset_index, template_handle)
    if actor_slot == NONE:
        pop_stop_status(tables)
        return 0
    handle = tables.partition.spawned_handle = tables.handles[actor_slot]
    first_row_index = queue.rows.header.count
    if template_handle == 0:
        limit_pending_results(tables)
        allocate_request(tables, queue, TaskType.INITIALIZE, handle, 0)
    for index in range(arguments.count):
        fields = view_host_floats(arguments.others_address)
        write_spawn_field(tables, actor_slot, int(fields[2 * index]), fields[2 * index + 1])
    if template_handle != 0 and tables.partition.stop_status == 0:
        return handle
    push_direct_task(tables, first_row_index)  # for a clone it is empty, and reports the growth
    status = resume_direct_requests(tables)
    return status if status < 0 else handle

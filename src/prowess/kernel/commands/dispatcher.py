"""Map each command to its handler."""

from prowess.kernel.actors.heap_compaction import compact_heap
from prowess.kernel.actors.state_digest import compute_state_digest
from prowess.kernel.commands.fight_commands import process_fight_command
from prowess.kernel.commands.spawn_commands import create_actors, spawn_single_actor
from prowess.kernel.commands.terrain_commands import process_terrain_command
from prowess.kernel.commands.world_commands import (
    begin_preview,
    end_host_query,
    end_preview,
    find_nearest_actors,
    resume_direct_requests,
    run_actor_operations,
    run_host_query,
    stage_variable,
    submit_requests,
)
from prowess.kernel.core.capacity import pop_stop_status
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.commands import NO_CAPACITY, Command, CommandArguments
from prowess.kernel.layout.runtime import Pass, Status
from prowess.kernel.layout.tables import Tables
from prowess.kernel.scheduler.direct_requests import push_direct_task
from prowess.kernel.scheduler.frame import begin_frame, run_frame_serial


@kernel_function
def resume_frame(tables: Tables) -> int:
    status = run_frame_serial(tables)
    tables.frame_state.is_busy = status == Status.GROW or status == Status.PARALLELIZE
    return -status


@kernel_function
def start_step(tables: Tables, dt_flicks: int, max_flicks: int) -> int:
    if max_flicks != 0 and dt_flicks > max_flicks - tables.clock.now:
        return -Status.TIME_LIMIT
    if tables.frame_state.current_pass != Pass.IDLE or tables.tasks.header.count > 0:
        return -Status.NESTED
    begin_frame(tables, dt_flicks)
    return resume_frame(tables)


@kernel_function
def dispatch_cold_command(tables: Tables, command: int, arguments: CommandArguments) -> int:
    if command == Command.STEP:
        return start_step(tables, arguments.actor_handle, arguments.asset_index)
    if command == Command.RESUME_FRAME:
        return resume_frame(tables)
    if Command.TEST_SIGHT <= command <= Command.DESTROY_PROJECTILES:
        return process_terrain_command(tables, command, arguments)
    if command == Command.STAGE_VALUE:
        return stage_variable(tables, arguments.asset_index, arguments.amount)
    if command == Command.START_DIRECT_REQUESTS:
        push_direct_task(tables, arguments.actor_handle)
        return resume_direct_requests(tables)
    if command == Command.RESUME_DIRECT_REQUESTS:
        return resume_direct_requests(tables)
    if command == Command.SPAWN_ACTOR:
        return spawn_single_actor(tables, arguments)
    if command == Command.COMPUTE_DIGEST:
        tables.frame_state.state_digest = compute_state_digest(tables)
        return 0
    if command == Command.COMPACT_HEAP:
        is_complete = compact_heap(tables, arguments.actor_handle)
        status = pop_stop_status(tables)
        return -status if is_complete else NO_CAPACITY
    if command == Command.CREATE_ACTORS:
        return create_actors(
            tables,
            arguments.asset_index,
            arguments.other_handle,
            arguments.count,
            arguments.output_address,
        )
    if command == Command.BEGIN_PREVIEW:
        return begin_preview(tables, arguments)
    if command == Command.END_PREVIEW:
        return end_preview(tables)
    if command == Command.SPATIAL_QUERY:
        return end_host_query(
            tables, tables.candidates.header.count if run_host_query(tables) else NO_CAPACITY
        )
    if command == Command.FIND_NEAREST:
        return end_host_query(
            tables,
            find_nearest_actors(
                tables,
                arguments.actor_handle,
                arguments.others_address,
                arguments.count,
                arguments.output_address,
            ),
        )
    return process_fight_command(tables, command, arguments.actor_handle, arguments.count)


@inline_function
def dispatch_command(tables: Tables, command: int, arguments: CommandArguments) -> int:
    """Run `command`. Return its result, or a negated `Status` if Python must act first."""
    if command < Command.ACTOR_OPERATION:
        return submit_requests(tables, command, arguments)
    if command < Command.STAGE_VALUE:
        return run_actor_operations(tables, command - Command.ACTOR_OPERATION, arguments)
    return dispatch_cold_command(tables, command, arguments)

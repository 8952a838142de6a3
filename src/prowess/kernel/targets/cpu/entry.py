"""The CPU entry point, and all handling of the GIL."""

from prowess.kernel.commands.agent_commands import process_agent_command
from prowess.kernel.commands.dispatcher import dispatch_command
from prowess.kernel.fights.frame_loop import run_fights
from prowess.kernel.intrinsics import (
    acquire_gil,
    atomic_exchange,
    atomic_load,
    get_thread_id,
    inline_function,
    kernel_function,
    release_gil,
)
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.runtime import Pass, Status
from prowess.kernel.layout.tables import Tables
from prowess.kernel.targets.cpu.parallel_frame import run_frame_parallel, run_worker_loop


@kernel_function
def run_worker_without_gil(tables: Tables) -> int:
    if atomic_load(tables.thread_state.is_parallel) != 0:
        python_thread_state = release_gil()
        run_worker_loop(tables)
        acquire_gil(python_thread_state)
    return 0


@kernel_function
def run_frame_without_gil(tables: Tables) -> int:
    tables.thread_state.parallel_job_count = 0
    atomic_exchange(tables.thread_state.is_parallel, 1)
    python_thread_state = release_gil()
    status = run_frame_parallel(tables)
    atomic_exchange(tables.thread_state.is_parallel, 0)
    acquire_gil(python_thread_state)
    tables.frame_state.is_busy = status == Status.GROW
    return -status


@kernel_function
def run_fights_without_gil(tables: Tables) -> int:
    tables.frame_state.is_busy = True
    python_thread_state = release_gil()
    status = run_fights(tables)
    acquire_gil(python_thread_state)
    tables.frame_state.is_busy = False
    return -status


@kernel_function
def run_agents_without_gil(
    tables: Tables, command: int, output_address: int, masks_address: int, option: int
) -> int:
    tables.frame_state.is_busy = True
    python_thread_state = release_gil()
    status = process_agent_command(tables, command, output_address, masks_address, option)
    acquire_gil(python_thread_state)
    tables.frame_state.is_busy = False
    return -status


@inline_function
def update_owner_thread(tables: Tables) -> None:
    """Keep other threads out until this thread's request, frame or locked operation is complete."""
    frame_state = tables.frame_state
    is_incomplete = (
        frame_state.is_locked
        or frame_state.is_busy
        or frame_state.current_pass != Pass.IDLE
        or tables.tasks.header.count > 0
        or tables.staged_variables.header.count > 0
    )
    frame_state.owner_thread = get_thread_id() if is_incomplete else 0


@kernel_function
def enter_kernel(
    tables: Tables,
    command: int,
    actor_handle: int,
    asset_index: int,
    other_handle: int,
    level: int,
    amount: float,
    count: int,
    others_address: int,
    output_address: int,
) -> int:
    """Run `command`. `layout.commands` defines its arguments and its result."""
    if command == Command.RUN_WORKER:
        return run_worker_without_gil(tables)
    if command == Command.RUN_FRAME_PARALLEL:
        status = run_frame_without_gil(tables)
        update_owner_thread(tables)
        return status
    if tables.frame_state.owner_thread != 0 and tables.frame_state.owner_thread != get_thread_id():
        return -Status.BUSY
    if command == Command.SET_LOCK:
        tables.frame_state.is_locked = actor_handle != 0
        update_owner_thread(tables)
        if asset_index != 0:
            tables.frame_state.owner_thread = 0
        return 0
    if tables.frame_state.is_busy:
        return -Status.BUSY
    if command == Command.RUN_FIGHTS:
        return run_fights_without_gil(tables)
    if Command.STEP_AGENTS <= command <= Command.QUEUE_AGENT_ACTIONS:
        return run_agents_without_gil(tables, command, actor_handle, asset_index, other_handle)
    arguments = tables.partition.arguments
    arguments.actor_handle = actor_handle
    arguments.asset_index = asset_index
    arguments.other_handle = other_handle
    arguments.level = level
    arguments.amount = amount
    arguments.count = count
    arguments.others_address = others_address
    arguments.output_address = output_address
    result = dispatch_command(tables, command, arguments)
    update_owner_thread(tables)
    return result

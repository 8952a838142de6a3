"""Run the passes of a frame on worker threads.

Python starts the workers once per frame. After that, passes are handed over through atomics,
because an operating system wake-up costs as much as a small pass. The stepping thread marks each
partition as ready and any free thread claims it, so a worker that starts late delays nothing.
"""

from prowess.kernel.core.capacity import pop_stop_status
from prowess.kernel.intrinsics import (
    atomic_add,
    atomic_exchange,
    atomic_load,
    kernel_function,
    yield_thread,
)
from prowess.kernel.layout.runtime import Pass, Status
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import MovementPhase
from prowess.kernel.movement.stepping import (
    MOVERS_PER_JOB,
    merge_block_colliders,
    step_partition_movers,
)
from prowess.kernel.scheduler.dispatcher import dispatch_tasks
from prowess.kernel.scheduler.frame import (
    begin_pass,
    end_pass,
    run_pass_serial,
    should_parallelize_pass,
)
from prowess.kernel.scheduler.queues import count_active_partitions
from prowess.kernel.spatial.bvh import finish_bvh, is_proxy_order_current, refit_bvh_part


@kernel_function
def try_run_partition(tables: Tables, partition_index: int) -> bool:
    """Claim and run the partition if it is ready. Its status is left in its `stop_status`."""
    partition_tables = tables.partitions[partition_index]
    if (
        atomic_load(partition_tables.partition.is_ready) == 0
        or atomic_exchange(partition_tables.partition.is_ready, 0) == 0
    ):
        return False
    if tables.thread_state.refit_partition_count > 0:
        partition_tables.partition.tree_cost = refit_bvh_part(
            partition_tables, partition_index, tables.thread_state.refit_partition_count
        )
    elif tables.movement_state.phase == MovementPhase.STEP_IN_PARALLEL:
        step_partition_movers(partition_tables)
    else:
        partition_tables.partition.stop_status = dispatch_tasks(partition_tables, False)
    atomic_add(tables.thread_state.pending_partitions, -1)
    return True


@kernel_function
def dispatch_partitions(tables: Tables, partition_count: int) -> int:
    """Run each partition until it stops. Return GROW if any needs it, or else any other status."""
    atomic_exchange(tables.thread_state.pending_partitions, partition_count)
    for partition_index in range(partition_count):
        atomic_exchange(tables.partitions[partition_index].partition.is_ready, 1)
    for partition_index in range(partition_count):
        try_run_partition(tables, partition_index)
    while atomic_load(tables.thread_state.pending_partitions) > 0:
        yield_thread()
    status: int = Status.DONE
    for partition_index in range(partition_count):
        stop_status = pop_stop_status(tables.partitions[partition_index])
        if stop_status != Status.DONE and status != Status.GROW:
            status = stop_status
    return status


@kernel_function
def build_bvh_parallel(tables: Tables, partition_count: int) -> None:
    tree_cost = 0.0
    if is_proxy_order_current(tables):
        tables.thread_state.refit_partition_count = partition_count
        dispatch_partitions(tables, partition_count)
        tables.thread_state.refit_partition_count = 0
        for partition_index in range(partition_count):
            tree_cost += tables.partitions[partition_index].partition.tree_cost
    finish_bvh(tables, tree_cost)


@kernel_function
def run_pass_parallel(tables: Tables, partition_count: int) -> int:
    status = dispatch_partitions(tables, partition_count)
    while status == Status.BUILD_BVH:
        build_bvh_parallel(tables, partition_count)
        status = (
            pop_stop_status(tables)
            if tables.partition.stop_status
            else dispatch_partitions(tables, partition_count)
        )
    return status


@kernel_function
def step_movers_parallel(tables: Tables) -> int:
    tables.thread_state.parallel_job_count += tables.clock.alive_count // MOVERS_PER_JOB
    status = dispatch_partitions(tables, count_active_partitions(tables))
    tables.colliders.header.count = merge_block_colliders(tables)
    tables.movement_state.phase = MovementPhase.COLLIDE
    return status


@kernel_function
def run_frame_parallel(tables: Tables) -> int:
    """Continue the frame, with large passes on threads, until it ends or Python is needed."""
    while tables.frame_state.current_pass != Pass.IDLE:
        status = begin_pass(tables)
        if status == Status.PARALLELIZE:
            status = step_movers_parallel(tables)
            if status == Status.DONE:
                continue
        if status != Status.DONE:
            return status
        if should_parallelize_pass(tables):
            tables.thread_state.parallel_job_count += tables.thread_state.pass_job_count
            status = run_pass_parallel(tables, count_active_partitions(tables))
        else:
            status = run_pass_serial(tables)
        if status != Status.DONE:
            return status
        end_pass(tables)
    return Status.DONE


@kernel_function
def run_worker_loop(tables: Tables) -> None:
    """Claim partitions until the frame stops, this thread's first, to keep rows in one cache."""
    partition_count = tables.thread_state.partition_count
    while atomic_load(tables.thread_state.is_parallel) != 0:
        has_run_partition = False
        if atomic_load(tables.thread_state.pending_partitions) > 0:
            for offset in range(partition_count):
                has_run_partition |= try_run_partition(
                    tables, (tables.partition.index + offset) & (partition_count - 1)
                )
        if not has_run_partition:
            yield_thread()

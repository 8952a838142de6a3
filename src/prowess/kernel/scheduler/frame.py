"""The order of a frame's passes, and the serial frame loop. A barrier follows each pass.

    Stage         Passes
    1 Begin       BEGIN
    2 Captures    READ_CAPTURES, APPLY_CAPTURES
    3 Timers      TIMERS
    4 Abilities   CHECK_TARGETS, ABILITIES, EVALUATE_CASTERS, CAST
    5 Montages    MONTAGES
    6 Delivery    DELIVERY
    7 Effects     EFFECTS, then rounds of ROUTE_MESSAGES and MESSAGES, then SPAWNS
    8 Waits       WAITS
    9 Triggers    TRIGGERS
    10 Results    MOTION, END

A pass writes either only to the current actor or to no actor, so partitions can run it on threads
with the same result. The work between passes runs on one thread.
"""

from enum import IntEnum

from prowess.kernel.actors.slots import vacate_expired_slots
from prowess.kernel.core.capacity import pop_stop_status
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.partitions import assign_slots_to_partitions
from prowess.kernel.core.replicas import cancel_remote_requests
from prowess.kernel.core.tasks import push_task
from prowess.kernel.delivery.projectiles import merge_launched_projectiles
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function
from prowess.kernel.layout.runtime import Pass, Status
from prowess.kernel.layout.state import REPLICA_OWN_SLOT
from prowess.kernel.layout.tables import (
    DELIVERY_QUEUE,
    HIT_QUEUE,
    INBOX,
    OUTBOX,
    QUEUES_PER_PARTITION,
    SPAWN_QUEUE,
    TRIGGER_QUEUE,
    Tables,
)
from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.layout.terrain import MovementPhase
from prowess.kernel.movement.stage import try_run_movement
from prowess.kernel.scheduler.dispatcher import dispatch_tasks
from prowess.kernel.scheduler.job_lists import get_pass_flag
from prowess.kernel.scheduler.queues import (
    clear_queues,
    count_active_partitions,
    count_queued_requests,
    defer_requests,
    distribute_deferred_requests,
    remove_processed_requests,
)
from prowess.kernel.scheduler.result_retention import discard_results
from prowess.kernel.scheduler.target_snapshots import begins_writing_stage, try_snapshot_targets
from prowess.kernel.spatial.bvh_updates import mark_body_changed
from prowess.kernel.spatial.queries import MAX_QUERIES_WITHOUT_BVH

QUERY_JOB_WEIGHT = 8  # the cost of a job that runs a spatial query, in ordinary jobs
# For this many frames after a large pass, passes down to 1 / SMALL_PASS_DIVISOR of the threshold
# also run in parallel, so that each partition's rows stay in one core's cache.
PARALLEL_FRAME_COUNT = 32
SMALL_PASS_DIVISOR = 8


class PassProgress(IntEnum):
    NOT_STARTED = 0
    PREPARING = 1
    RUNNING = 2


@kernel_function
def invalidate_bvh(tables: Tables) -> None:
    if tables.config.is_replica:
        mark_body_changed(tables, REPLICA_OWN_SLOT)  # a frame moves no other actor
        return
    tables.bvh_state.is_valid = False
    tables.bvh_state.pending_count = 0
    for partition_index in range(count_active_partitions(tables)):
        tables.partitions[partition_index].partition.query_count = 0


@kernel_function
def begin_frame(tables: Tables, dt_flicks: int) -> None:
    for partition_index in range(tables.thread_state.partition_count):
        discard_results(tables.partitions[partition_index], tables.frame_state.first_pending_batch)
        tables.partitions[partition_index].expired_effects.header.count = 0
    tables.frame_state.batch += 1
    tables.frame_state.first_step_batch = tables.frame_state.batch
    assign_slots_to_partitions(tables)
    tables.thread_state.parallel_frames_left = max(tables.thread_state.parallel_frames_left - 1, 0)
    tables.clock.dt = dt_flicks
    tables.clock.now += dt_flicks
    tables.clock.frame += 1
    vacate_expired_slots(tables)
    tables.frame_state.current_pass = skip_idle_passes(tables, Pass.BEGIN)
    tables.frame_state.pass_progress = PassProgress.NOT_STARTED


@kernel_function
def discard_pending_work(tables: Tables) -> None:
    """In an overloaded frame, drop what the kernel queued, and keep the game's requests."""
    tables.frame_state.ability_request_count = tables.frame_state.effect_request_count = 0
    tables.deferred_requests.rows.header.count = tables.deferred_requests.variables.header.count = 0
    for queue_kind in range(TRIGGER_QUEUE, TRIGGER_QUEUE + QUEUES_PER_PARTITION):
        clear_queues(tables, queue_kind)


@inline_function
def reads_deferred_requests(tables: Tables, current_pass: int) -> bool:
    return (
        current_pass == Pass.READ_CAPTURES
        or current_pass == Pass.DELIVERY
        or current_pass == Pass.SPAWNS
    ) and tables.deferred_requests.rows.header.count > 0


@inline_function
def prepare_pass(tables: Tables, current_pass: int) -> bool:
    """Do the serial work before `current_pass`. Return False if a table needs more capacity."""
    if tables.frame_state.is_overloaded:
        discard_pending_work(tables)
    if tables.config.is_replica:
        cancel_remote_requests(tables)
    if not is_empty(tables.catalog_info.snapshot_terms) and not try_snapshot_targets(
        tables, current_pass
    ):
        return False
    if current_pass == Pass.READ_CAPTURES:
        tables.frame_state.ability_request_count = tables.ability_requests.rows.header.count
        tables.frame_state.effect_request_count = tables.effect_requests.rows.header.count
        invalidate_bvh(tables)
        tables.bvh_state.builds_eagerly = tables.bvh_state.had_many_queries
        tables.movement_state.phase = MovementPhase.START
    if current_pass == Pass.MOTION:
        return not tables.catalog_flags.has_movement or try_run_movement(tables)
    if current_pass == Pass.END:
        tables.bvh_state.had_many_queries = (
            tables.bvh_state.is_valid or tables.bvh_state.pending_count > 0
        ) and tables.partition.query_count > MAX_QUERIES_WITHOUT_BVH
        tables.bvh_state.builds_eagerly = False
        invalidate_bvh(tables)
        return defer_requests(tables)
    if current_pass == Pass.EFFECTS:
        return merge_launched_projectiles(tables)
    return not reads_deferred_requests(tables, current_pass) or distribute_deferred_requests(tables)


@inline_function
def estimate_job_count(tables: Tables, current_pass: int) -> int:
    """Return the approximate number of jobs in `current_pass`. It is 0 only if there are none."""
    actor_count = tables.clock.alive_count
    actor_flag = get_pass_flag(current_pass)
    if actor_flag != 0:
        actor_flags = 0
        for partition_index in range(count_active_partitions(tables)):
            actor_flags |= tables.arenas[partition_index].actor_flags
        return 1 + actor_count // 4 if actor_flags & actor_flag else 0
    if current_pass == Pass.TIMERS:
        # With no timer due in the last frame, the scan alone does not wake other threads.
        timer_count = tables.partition.timer_job_count * count_active_partitions(tables)
        return 1 + timer_count + (actor_count // 256 if timer_count else 0)
    if current_pass == Pass.ABILITIES or (
        current_pass == Pass.CHECK_TARGETS and tables.catalog_flags.checks_targets
    ):
        return tables.frame_state.ability_request_count + count_queued_requests(
            tables, TRIGGER_QUEUE
        )
    if current_pass == Pass.CAST or current_pass == Pass.MESSAGES:
        return count_queued_requests(tables, INBOX)
    if current_pass == Pass.DELIVERY:
        return (
            tables.projectiles.header.count * QUERY_JOB_WEIGHT
            + count_queued_requests(tables, DELIVERY_QUEUE)
            + tables.frame_state.effect_request_count
        )
    if current_pass == Pass.EFFECTS:
        return tables.frame_state.effect_request_count + 2 * count_queued_requests(
            tables, HIT_QUEUE
        )
    if current_pass == Pass.MOTION and tables.config.applies_root_motion:
        return 1 + tables.motions.header.count // 4
    if current_pass == Pass.ROUTE_MESSAGES:
        return count_queued_requests(tables, OUTBOX)
    return count_queued_requests(tables, SPAWN_QUEUE) if current_pass == Pass.SPAWNS else 0


@inline_function
def has_serial_work(tables: Tables, current_pass: int) -> bool:
    """Return False if `prepare_pass` has nothing to do for a pass that `skip_idle_passes` tests."""
    if not is_empty(tables.catalog_info.snapshot_terms) and begins_writing_stage(current_pass):
        return True
    if current_pass == Pass.MOTION:
        return tables.catalog_flags.has_movement
    if current_pass == Pass.EFFECTS:
        projectile_count = tables.projectiles.header.count
        for partition_index in range(tables.thread_state.partition_count):
            projectile_count += tables.partitions[partition_index].launched_projectiles.header.count
        return projectile_count > 0
    return reads_deferred_requests(tables, current_pass)


@inline_function
def skip_if_idle(tables: Tables, current_pass: int, candidate: int) -> int:
    """Return the next pass if `current_pass` is the literal `candidate` and has no work."""
    if (
        current_pass != candidate
        or has_serial_work(tables, candidate)
        or estimate_job_count(tables, candidate) != 0
    ):
        return current_pass
    return candidate + 1


@outlined_function
def skip_idle_passes(tables: Tables, current_pass: int) -> int:
    """Return the first pass from `current_pass` that may have work.

    This is unrolled so that each pass compiles to its own short test.
    """
    if tables.config.pause_mask != 0 or tables.frame_state.is_overloaded:
        return current_pass
    current_pass = skip_if_idle(tables, current_pass, Pass.BEGIN)
    current_pass = skip_if_idle(tables, current_pass, Pass.APPLY_CAPTURES)
    current_pass = skip_if_idle(tables, current_pass, Pass.CHECK_TARGETS)
    current_pass = skip_if_idle(tables, current_pass, Pass.ABILITIES)
    current_pass = skip_if_idle(tables, current_pass, Pass.EVALUATE_CASTERS)
    current_pass = skip_if_idle(tables, current_pass, Pass.CAST)
    current_pass = skip_if_idle(tables, current_pass, Pass.MONTAGES)
    current_pass = skip_if_idle(tables, current_pass, Pass.DELIVERY)
    current_pass = skip_if_idle(tables, current_pass, Pass.EFFECTS)
    current_pass = skip_if_idle(tables, current_pass, Pass.ROUTE_MESSAGES)
    current_pass = skip_if_idle(tables, current_pass, Pass.MESSAGES)
    current_pass = skip_if_idle(tables, current_pass, Pass.SPAWNS)
    current_pass = skip_if_idle(tables, current_pass, Pass.WAITS)
    current_pass = skip_if_idle(tables, current_pass, Pass.TRIGGERS)
    return skip_if_idle(tables, current_pass, Pass.MOTION)


@inline_function
def release_pass_requests(tables: Tables, current_pass: int) -> None:
    """Remove the requests that `current_pass` processed from their queues."""
    if current_pass == Pass.ABILITIES:
        remove_processed_requests(tables.ability_requests, tables.frame_state.ability_request_count)
        for partition_index in range(count_active_partitions(tables)):
            remove_processed_requests(
                tables.partitions[partition_index].trigger_queue,
                tables.partitions[partition_index].partition.trigger_count,
            )
    elif current_pass == Pass.CAST:
        clear_queues(tables, INBOX)
    elif current_pass == Pass.DELIVERY:
        clear_queues(tables, DELIVERY_QUEUE)
    elif current_pass == Pass.EFFECTS:
        remove_processed_requests(tables.effect_requests, tables.frame_state.effect_request_count)
        clear_queues(tables, HIT_QUEUE)
        clear_queues(tables, INBOX)
    elif current_pass == Pass.ROUTE_MESSAGES:
        clear_queues(tables, OUTBOX)
    elif current_pass == Pass.MESSAGES:
        clear_queues(tables, INBOX)
    elif current_pass == Pass.SPAWNS:
        for partition_index in range(count_active_partitions(tables)):
            remove_processed_requests(
                tables.partitions[partition_index].spawn_queue,
                tables.partitions[partition_index].partition.spawn_count,
            )


@inline_function
def push_pass_tasks(tables: Tables, current_pass: int) -> int:
    """Push each partition's pass task. Return the approximate number of parallelisable jobs."""
    partition_count = count_active_partitions(tables)
    for partition_index in range(partition_count):
        partition_tables = tables.partitions[partition_index]
        partition_tables.partition.trigger_count = partition_tables.trigger_queue.rows.header.count
        partition_tables.partition.spawn_count = partition_tables.spawn_queue.rows.header.count
    job_count = estimate_job_count(tables, current_pass)
    if job_count == 0:
        return 0
    tables.frame_state.batch += 1
    # Spawns and despawns must happen in one order, so one partition runs these two passes.
    if current_pass == Pass.BEGIN or current_pass == Pass.SPAWNS:
        partition_count = 1
    for partition_index in range(partition_count):
        push_task(tables.partitions[partition_index], TaskType.PASS, 0, current_pass)
    return job_count if partition_count > 1 else 0


@inline_function
def begin_pass(tables: Tables) -> int:
    """Prepare the current pass and push its tasks. Return DONE once the pass can run.

    After any other status, call it again: it skips the steps that it has completed.
    """
    frame_state = tables.frame_state
    thread_state = tables.thread_state
    current_pass = frame_state.current_pass
    if frame_state.pass_progress == PassProgress.NOT_STARTED:
        frame_state.pass_progress = PassProgress.PREPARING
        if (tables.config.pause_mask >> current_pass) & 1:
            return Status.PAUSE
    if frame_state.pass_progress == PassProgress.PREPARING:
        if not prepare_pass(tables, current_pass):
            return pop_stop_status(tables)
        frame_state.pass_progress = PassProgress.RUNNING
        thread_state.pass_job_count = push_pass_tasks(tables, current_pass)
    if thread_state.pass_job_count > thread_state.parallel_job_threshold:
        thread_state.parallel_frames_left = PARALLEL_FRAME_COUNT
    return Status.DONE


@inline_function
def should_parallelize_pass(tables: Tables) -> bool:
    thread_state = tables.thread_state
    min_job_count = thread_state.parallel_job_threshold // SMALL_PASS_DIVISOR
    return thread_state.parallel_frames_left > 0 and thread_state.pass_job_count > min_job_count


@inline_function
def run_pass_serial(tables: Tables) -> int:
    """Continue the current pass on this thread until it ends or Python is needed."""
    for partition_index in range(count_active_partitions(tables)):
        partition_tables = tables.partitions[partition_index]
        if partition_tables.tasks.header.count > 0 or partition_tables.partition.stop_status != 0:
            status = dispatch_tasks(partition_tables, True)
            if status != Status.DONE:
                return status
    return Status.DONE


@inline_function
def end_pass(tables: Tables) -> None:
    """Release the current pass's requests, and advance to the next pass."""
    frame_state = tables.frame_state
    current_pass = frame_state.current_pass
    release_pass_requests(tables, current_pass)
    if current_pass == Pass.MESSAGES and count_queued_requests(tables, OUTBOX) > 0:
        frame_state.current_pass = Pass.ROUTE_MESSAGES
    elif current_pass == Pass.END:
        frame_state.current_pass = Pass.IDLE
        frame_state.batch += 1
        frame_state.first_pending_batch = frame_state.batch
    else:
        frame_state.current_pass = skip_idle_passes(tables, current_pass + 1)
    frame_state.pass_progress = PassProgress.NOT_STARTED


@kernel_function
def run_frame_serial(tables: Tables) -> int:
    """Continue the frame on this thread until it ends or Python is needed.

    Return PARALLELIZE at a pass that is large enough for threads.
    """
    while tables.frame_state.current_pass != Pass.IDLE:
        status = begin_pass(tables)
        if status != Status.DONE:
            return status
        if should_parallelize_pass(tables):
            return Status.PARALLELIZE
        status = run_pass_serial(tables)
        if status != Status.DONE:
            return status
        end_pass(tables)
    return Status.DONE

"""Build a partition's job list for a pass."""

from prowess.kernel.core.capacity import allocate_row, try_reserve_rows
from prowess.kernel.core.partitions import get_partition_index
from prowess.kernel.core.slot_groups import find_live_slot_group
from prowess.kernel.core.sorting import try_sort_entries
from prowess.kernel.intrinsics import (
    count_trailing_zeros,
    inline_function,
    kernel_function,
    prefetch,
    scan_at_most,
    scan_masked_equal,
    wrap_int64,
)
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.runtime import Pass
from prowess.kernel.layout.state import SLOT_GROUP_SIZE, SLOT_MASK, ActorFlag
from prowess.kernel.layout.tables import (
    ABILITY_REQUESTS,
    DELIVERY_QUEUE,
    EFFECT_REQUESTS,
    HIT_QUEUE,
    INBOX,
    OUTBOX,
    QUEUES_PER_PARTITION,
    SPAWN_QUEUE,
    TRIGGER_QUEUE,
    Tables,
)
from prowess.kernel.layout.tasks import QUEUE_PREFETCH_DISTANCE, Request, Task
from prowess.kernel.layout.types import Table
from prowess.kernel.movement.stage import apply_root_motion
from prowess.kernel.movement.walking import has_movement
from prowess.kernel.scheduler.queues import count_active_partitions, count_queued_requests

MAX_SENDER = (1 << 63) - 1  # above every handle
PROJECTILE_QUEUE = -1  # the `queue_index` of a job that updates a projectile


@kernel_function
def get_pass_flag(current_pass: int) -> int:
    """Return the `ActorFlag` that selects the actors of `current_pass`, or 0."""
    if current_pass == Pass.READ_CAPTURES or current_pass == Pass.APPLY_CAPTURES:
        return ActorFlag.CAPTURES
    if current_pass == Pass.EVALUATE_CASTERS:
        return ActorFlag.CASTERS
    if current_pass == Pass.MONTAGES:
        return ActorFlag.MONTAGES
    if current_pass == Pass.WAITS:
        return ActorFlag.WAITS
    if current_pass == Pass.TRIGGERS:
        return ActorFlag.NOTIFICATIONS
    return ActorFlag.DESPAWN_PENDING if current_pass == Pass.BEGIN else 0


@inline_function
def list_slot_group(tables: Tables, start_slot: int, slot_count: int, match_mask: int) -> None:
    """Add a job for each of the 64 slots from `start_slot` whose bit is set in `match_mask`."""
    if slot_count - start_slot < SLOT_GROUP_SIZE:
        match_mask &= wrap_int64((1 << (slot_count - start_slot)) - 1)
    job_count = tables.jobs.header.count
    while match_mask != 0:
        tables.jobs[job_count].actor_slot = start_slot + count_trailing_zeros(match_mask)
        job_count += 1
        match_mask &= wrap_int64(match_mask - 1)
    tables.jobs.header.count = job_count


@kernel_function
def list_actor_jobs(tables: Tables, task: Task, actor_flag: int, block_stride: int) -> bool:
    """Add jobs for the partition's slot blocks. `task.cursor` counts the blocks scanned."""
    slot_count = tables.handles.header.count
    while True:
        start_slot = (
            tables.partition.index + task.cursor * block_stride
        ) * tables.thread_state.slots_per_block
        if start_slot >= slot_count:
            break
        end_slot = min(start_slot + tables.thread_state.slots_per_block, slot_count)
        if not try_reserve_rows(tables, tables.jobs.header, end_slot - start_slot):
            return False
        task.cursor += 1
        start_slot = find_live_slot_group(tables, start_slot, end_slot)
        while start_slot < end_slot:
            # With one call, LLVM would merge the two scans as 64 separate booleans.
            if actor_flag == 0:
                due_mask = scan_at_most(tables.next_timer_times, start_slot, tables.clock.now)
                list_slot_group(tables, start_slot, slot_count, due_mask)
            else:
                flag_mask = scan_masked_equal(
                    tables.actor_flags, start_slot, actor_flag | ActorFlag.DISABLED, actor_flag
                )
                list_slot_group(tables, start_slot, slot_count, flag_mask)
            start_slot = find_live_slot_group(tables, start_slot + SLOT_GROUP_SIZE, end_slot)
    if tables.jobs.header.count == 0:
        for partition_index in range(
            tables.partition.index,
            tables.partition.index
            + (tables.thread_state.partition_count if block_stride == 1 else 1),
        ):
            tables.arenas[partition_index].actor_flags &= ~actor_flag
    return True


@kernel_function
def find_flagged_slot(tables: Tables, first_slot: int, actor_flag: int) -> int:
    """Return the first enabled actor's slot from `first_slot` that has `actor_flag`, or 0."""
    slot_count = tables.handles.header.count
    start_slot = find_live_slot_group(tables, first_slot & -SLOT_GROUP_SIZE, slot_count)
    while start_slot < slot_count:
        flag_mask = scan_masked_equal(
            tables.actor_flags, start_slot, actor_flag | ActorFlag.DISABLED, actor_flag
        )
        flag_mask &= wrap_int64(-1 << max(first_slot - start_slot, 0))
        if flag_mask != 0:
            actor_slot = start_slot + count_trailing_zeros(flag_mask)
            return actor_slot if actor_slot < slot_count else 0
        start_slot = find_live_slot_group(tables, start_slot + SLOT_GROUP_SIZE, slot_count)
    return 0


@inline_function
def add_job(tables: Tables, actor_handle: int, queue_index: int, row_index: int) -> None:
    job = tables.jobs[allocate_row(tables, tables.jobs.header)]
    job.actor_slot = actor_handle & SLOT_MASK
    job.queue_index = queue_index
    job.row_index = row_index


@kernel_function
def is_in_partition(tables: Tables, actor_handle: int) -> bool:
    return get_partition_index(tables, actor_handle & SLOT_MASK) == tables.partition.index


@kernel_function
def get_partition_queue_index(tables: Tables, queue_kind: int) -> int:
    return queue_kind + QUEUES_PER_PARTITION * tables.partition.index


@kernel_function
def list_request_jobs(tables: Tables, queue_index: int, request_count: int) -> bool:
    """Add jobs for this partition's requests among the first `request_count`, in queue order."""
    if not try_reserve_rows(tables, tables.jobs.header, request_count + 1):
        return False
    rows = tables.queues[queue_index].rows
    job_count = tables.jobs.header.count
    # The owning partition is unpredictable, so write every job and count only this partition's.
    for index in range(request_count):
        prefetch(rows, index + QUEUE_PREFETCH_DISTANCE)
        job = tables.jobs[job_count]
        job.actor_slot = rows[index].actor_handle & SLOT_MASK
        job.queue_index = queue_index
        job.row_index = index
        job_count += is_in_partition(tables, job.actor_slot)
    tables.jobs.header.count = job_count
    return True


@kernel_function
def list_partition_queue(tables: Tables, queue_kind: int) -> bool:
    queue_index = get_partition_queue_index(tables, queue_kind)
    return list_request_jobs(tables, queue_index, tables.queues[queue_index].rows.header.count)


@inline_function
def get_sender_queue_rows(tables: Tables, queue_kind: int, partition_index: int) -> Table[Request]:
    return tables.queues[queue_kind + QUEUES_PER_PARTITION * partition_index].rows


@kernel_function
def try_merge_sorted_queues(tables: Tables, queue_kind: int) -> bool:
    """Like `list_requests_by_sender`. Return False, adding nothing, if a queue is not sorted.

    `jobs` must have capacity for all requests. `candidates` holds each queue's cursor.
    """
    partition_count = count_active_partitions(tables)
    for partition_index in range(partition_count):
        tables.candidates[partition_index].row_index = 0
    job_count, previous_sender = tables.jobs.header.count, 0
    while True:
        first_partition_index, first_sender, second_sender = NONE, MAX_SENDER, MAX_SENDER
        for partition_index in range(partition_count):
            rows = get_sender_queue_rows(tables, queue_kind, partition_index)
            row_index = tables.candidates[partition_index].row_index
            sender = rows[row_index].sender if row_index < rows.header.count else MAX_SENDER
            second_sender = min(second_sender, max(sender, first_sender))
            if sender < first_sender:
                first_partition_index, first_sender = partition_index, sender
        if first_partition_index == NONE:
            tables.jobs.header.count = job_count
            return True
        rows = get_sender_queue_rows(tables, queue_kind, first_partition_index)
        row_index = tables.candidates[first_partition_index].row_index
        stop_sender = max(second_sender, first_sender + 1)
        while row_index < rows.header.count and rows[row_index].sender < stop_sender:
            if rows[row_index].sender < previous_sender:
                return False
            prefetch(rows, row_index + QUEUE_PREFETCH_DISTANCE)
            previous_sender = rows[row_index].sender
            job = tables.jobs[job_count]
            job.actor_slot = rows[row_index].actor_handle & SLOT_MASK
            job.queue_index = queue_kind + QUEUES_PER_PARTITION * first_partition_index
            job.row_index = row_index
            job_count += is_in_partition(tables, job.actor_slot)
            row_index += 1
        tables.candidates[first_partition_index].row_index = row_index


@kernel_function
def list_requests_by_sender(tables: Tables, queue_kind: int, all_partitions: bool) -> bool:
    """Add jobs for this partition from every queue of `queue_kind`, in senders' spawn order."""
    tables.candidates.header.count = 0
    if not (
        try_reserve_rows(tables, tables.jobs.header, count_queued_requests(tables, queue_kind) + 1)
        and try_reserve_rows(tables, tables.candidates.header, tables.thread_state.partition_count)
    ):
        return False
    if not all_partitions and try_merge_sorted_queues(tables, queue_kind):
        return True
    for partition_index in range(count_active_partitions(tables)):
        queue_index = queue_kind + QUEUES_PER_PARTITION * partition_index
        rows = tables.queues[queue_index].rows
        if not try_reserve_rows(tables, tables.candidates.header, rows.header.count):
            return False
        for index in range(rows.header.count):
            prefetch(rows, index + QUEUE_PREFETCH_DISTANCE)
            if all_partitions or is_in_partition(tables, rows[index].actor_handle):
                entry = tables.candidates[allocate_row(tables, tables.candidates.header)]
                entry.sort_key = 0.0
                entry.handle = rows[index].sender
                entry.queue_index = queue_index
                entry.row_index = index
    if not try_sort_entries(tables, 0):
        return False
    for entry_index in range(tables.candidates.header.count):
        entry = tables.candidates[entry_index]
        add_job(
            tables,
            tables.queues[entry.queue_index].rows[entry.row_index].actor_handle,
            entry.queue_index,
            entry.row_index,
        )
    tables.candidates.header.count = 0
    return True


@kernel_function
def list_projectile_jobs(tables: Tables) -> bool:
    if not try_reserve_rows(tables, tables.jobs.header, tables.projectiles.header.count):
        return False
    for index in range(tables.projectiles.header.count):
        projectile = tables.projectiles[index]
        if is_in_partition(tables, projectile.sender) and projectile.frame < tables.clock.frame:
            add_job(tables, projectile.sender, PROJECTILE_QUEUE, index)
    return True


@kernel_function
def list_jobs(tables: Tables, task: Task, current_pass: int) -> bool:
    """Fill `jobs` for `current_pass`. Return False if a table needs more capacity."""
    if current_pass == Pass.TIMERS or get_pass_flag(current_pass) != 0:
        return list_actor_jobs(
            tables,
            task,
            get_pass_flag(current_pass),
            1 if current_pass == Pass.BEGIN else tables.thread_state.partition_count,
        )
    tables.jobs.header.count = 0
    if current_pass == Pass.CHECK_TARGETS or current_pass == Pass.ABILITIES:
        # Requests that enter `trigger_queue` during this stage wait for the next frame.
        return list_partition_queue(tables, TRIGGER_QUEUE) and list_request_jobs(
            tables, ABILITY_REQUESTS, tables.frame_state.ability_request_count
        )
    if current_pass == Pass.CAST or current_pass == Pass.MESSAGES:
        return list_partition_queue(tables, INBOX)
    if current_pass == Pass.DELIVERY:
        return (
            list_projectile_jobs(tables)
            and list_partition_queue(tables, DELIVERY_QUEUE)
            and list_request_jobs(tables, EFFECT_REQUESTS, tables.frame_state.effect_request_count)
        )
    if current_pass == Pass.EFFECTS:
        return list_request_jobs(
            tables, EFFECT_REQUESTS, tables.frame_state.effect_request_count
        ) and list_requests_by_sender(tables, HIT_QUEUE, False)
    if current_pass == Pass.MOTION:
        for index in range(tables.motions.header.count):
            upcoming_motion = tables.motions[min(index + 16, tables.motions.header.count - 1)]
            prefetch(tables.bodies, upcoming_motion.actor & SLOT_MASK)
            motion = tables.motions[index]
            if not (
                tables.catalog_flags.has_movement
                and has_movement(tables, tables.bodies[motion.actor & SLOT_MASK])
            ):
                apply_root_motion(tables, motion, False)
        return True
    return list_requests_by_sender(
        tables,
        OUTBOX if current_pass == Pass.ROUTE_MESSAGES else SPAWN_QUEUE,
        current_pass == Pass.SPAWNS,
    )

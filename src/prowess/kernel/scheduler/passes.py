"""Run a partition's job list for one pass."""

from enum import IntEnum

from prowess.kernel.abilities.activation import activate_ability
from prowess.kernel.abilities.activation_checks import check_activation_preconditions
from prowess.kernel.abilities.casters import remove_sleeping_caster_jobs, should_casters_sleep
from prowess.kernel.abilities.waits import rescale_live_delays, run_waits
from prowess.kernel.actors.clock import try_begin_turn
from prowess.kernel.actors.compaction import compact_actors, compact_job_actors
from prowess.kernel.actors.lifecycle import despawn_actor
from prowess.kernel.core.actor_rows import get_controls, is_alive_and_enabled
from prowess.kernel.core.capacity import allocate_row, try_reserve_rows
from prowess.kernel.core.dirty_flags import wake_casters
from prowess.kernel.core.grants import get_granted_level
from prowess.kernel.core.messages import begin_chain
from prowess.kernel.core.results import report_activation, report_lifecycle
from prowess.kernel.core.tasks import must_yield, pop_task, push_task
from prowess.kernel.delivery.resolution import apply_hit, resolve_delivery
from prowess.kernel.effects.captures import push_refreshed_actor_propagation, read_captures
from prowess.kernel.effects.timers import (
    can_run_timers_directly,
    try_run_timers,
    try_run_timers_directly,
)
from prowess.kernel.intrinsics import (
    cold_function,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    prefetch,
)
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS
from prowess.kernel.layout.runtime import Pass
from prowess.kernel.layout.state import SLOT_MASK, ActorFlag, DirtyFlag
from prowess.kernel.layout.tables import EFFECT_REQUESTS, Tables
from prowess.kernel.layout.tasks import Outcome, Request, RequestQueue, Task, TaskFlag, TaskType
from prowess.kernel.montages.playback import advance_montages, try_advance_without_events
from prowess.kernel.scheduler.fight_jobs import mark_job_fights_changed
from prowess.kernel.scheduler.job_lists import (
    PROJECTILE_QUEUE,
    find_flagged_slot,
    get_pass_flag,
    list_jobs,
)
from prowess.kernel.scheduler.prefetch import (
    DENSE_PREFETCH_ACTOR_THRESHOLD,
    FAR_PREFETCH_DISTANCE,
    PREFETCH_ACTOR_THRESHOLD,
    find_prefetch_end_index,
    get_job_request,
    prefetch_ability_rows,
    prefetch_delivery_rows,
    prefetch_effect_rows,
    prefetch_flagged_actor_rows,
    prefetch_target_rows,
    prefetch_timer_rows,
)
from prowess.kernel.scheduler.requests import (
    accept_request,
    flag_invalid_target,
    needs_capture,
    route_to_inbox,
    start_request,
)
from prowess.kernel.scheduler.task_types import try_finish_child_tasks


class PassPhase(IntEnum):
    LIST = 0
    FILTER = 1
    PROCESS = 2


@inline_function
def try_finish_job(tables: Tables, task: Task) -> bool:
    """Run the tasks that a job of the pass `task` left. Return False if `task` must yield."""
    if must_yield(tables, task) and not try_finish_child_tasks(tables, task):
        return False
    compact_job_actors(tables)
    return True


@inline_function
def run_timer_jobs(tables: Tables, task: Task, timers_task: Task) -> None:
    """Reuse `timers_task` for each job, until one yields or none is left."""
    is_direct, now = can_run_timers_directly(tables), tables.clock.now
    prefetch_end_index = find_prefetch_end_index(tables, task, PREFETCH_ACTOR_THRESHOLD)
    for job_index in range(task.cursor, task.end_index):
        if job_index < prefetch_end_index:
            prefetch_timer_rows(tables, job_index)
        task.cursor = job_index + 1
        actor_slot = tables.jobs[job_index].actor_slot
        if expect_true(is_direct):
            is_finished = try_run_timers_directly(tables, timers_task, actor_slot, now)
        else:
            is_finished = try_run_timers(tables, timers_task, actor_slot)
        if not is_finished:
            return
        if tables.partition.stop_status != 0:
            break
        compact_job_actors(tables)
    pop_task(tables, timers_task)


@kernel_function
def process_timer_jobs(tables: Tables, task: Task) -> None:
    while task.cursor < task.end_index:
        run_timer_jobs(tables, task, push_task(tables, TaskType.TIMERS, 0, NONE))
        if not try_finish_job(tables, task):
            return


@kernel_function
def advance_eventless_montages(tables: Tables, task: Task) -> bool:
    """Advance the montages that reach no event, and keep only the other actors in `jobs`."""
    if not try_reserve_rows(tables, tables.motions.header, task.end_index):
        return False
    remaining_count = 0
    for index in range(task.end_index):
        upcoming_job = tables.jobs[min(index + FAR_PREFETCH_DISTANCE, task.end_index - 1)]
        prefetch(tables.playbacks, tables.single_playback_rows[upcoming_job.actor_slot])
        actor_slot = tables.jobs[index].actor_slot
        if not try_advance_without_events(tables, actor_slot):
            tables.jobs[remaining_count].actor_slot = actor_slot
            remaining_count += 1
    task.end_index = remaining_count
    return True


@kernel_function
def process_actor(tables: Tables, task: Task, current_pass: int, actor_slot: int) -> None:
    begin_chain(tables, MAX_FOLLOW_UPS)
    if current_pass == Pass.MONTAGES:
        advance_montages(tables, push_task(tables, TaskType.MONTAGES, actor_slot, NONE))
    elif current_pass == Pass.WAITS:
        run_waits(tables, push_task(tables, TaskType.WAITS, actor_slot, NONE))
    elif current_pass == Pass.TRIGGERS:
        push_task(tables, TaskType.TRIGGERS, actor_slot, NONE)
    elif current_pass == Pass.EVALUATE_CASTERS:
        if tables.config.has_per_actor_clocks and not try_begin_turn(tables, actor_slot):
            return
        if not should_casters_sleep(tables, actor_slot):
            wake_casters(tables, actor_slot)
            push_task(tables, TaskType.CASTERS, actor_slot, NONE)
    elif current_pass == Pass.APPLY_CAPTURES:
        if tables.actor_headers[actor_slot].flags & DirtyFlag.RECAPTURED:
            tables.actor_headers[actor_slot].flags &= ~DirtyFlag.RECAPTURED
            push_task(tables, TaskType.CAPTURES, actor_slot, NONE)
    elif current_pass == Pass.READ_CAPTURES:
        read_captures(tables, task, actor_slot)
        if tables.catalog_flags.has_live_delays:
            rescale_live_delays(tables, actor_slot)
    elif get_controls(tables, actor_slot).despawn_at <= tables.clock.now:
        owner_handle = get_controls(tables, actor_slot).owner
        report_lifecycle(
            tables,
            tables.despawns[allocate_row(tables, tables.despawns.header)],
            actor_slot,
            owner_handle,
        )
        despawn_actor(tables, actor_slot)


@kernel_function
def process_flagged_actors(tables: Tables, task: Task) -> None:
    current_pass = task.asset_index
    actor_threshold = (
        PREFETCH_ACTOR_THRESHOLD if current_pass == Pass.WAITS else DENSE_PREFETCH_ACTOR_THRESHOLD
    )
    prefetch_end_index = find_prefetch_end_index(tables, task, actor_threshold)
    for job_index in range(task.cursor, task.end_index):
        if job_index < prefetch_end_index:
            prefetch_flagged_actor_rows(tables, job_index, current_pass)
        task.cursor = job_index + 1
        actor_slot = tables.jobs[job_index].actor_slot
        if (
            tables.handles[actor_slot] > 0
            and tables.actor_flags[actor_slot] & ActorFlag.DISABLED == 0
        ):
            process_actor(tables, task, current_pass, actor_slot)
            if not try_finish_job(tables, task):
                return


@cold_function
def process_scripted_waits(tables: Tables, task: Task) -> None:
    """Visit actors in slot order, also those that ability code wakes during the pass.

    With a fixed list, such an actor's waits would fire in this frame only if it was awake anyway.
    """
    while task.end_index > 0:
        actor_slot = find_flagged_slot(tables, task.inner_cursor + 1, ActorFlag.WAITS)
        if actor_slot == 0:
            return
        task.inner_cursor = actor_slot
        if tables.handles[actor_slot] > 0:
            process_actor(tables, task, Pass.WAITS, actor_slot)
            if not try_finish_job(tables, task):
                return


@inline_function
def start_activation(tables: Tables, queue: RequestQueue, request: Request) -> bool:
    """Start the activation `request`. Return False if it was refused without a task."""
    actor_slot = request.actor_handle & SLOT_MASK
    granted_level = get_granted_level(tables, actor_slot, request.asset_index)
    outcome = check_activation_preconditions(
        tables, actor_slot, request.asset_index, request.level, granted_level
    )
    if outcome == Outcome.ACTIVATED:
        task = start_request(tables, queue, request, TaskFlag.PRECONDITIONS_CHECKED)
        task.row_index = granted_level
        activate_ability(tables, task)
    elif request.flags & TaskFlag.SILENT == 0:
        report_activation(tables, request.actor_handle, request.asset_index, outcome)
    return outcome == Outcome.ACTIVATED


@inline_function
def is_enabled_request(tables: Tables, request: Request, task_type: int) -> bool:
    return expect_true(request.task_type == task_type) and is_alive_and_enabled(
        tables, request.actor_handle
    )


@kernel_function
def process_ability_jobs(tables: Tables, task: Task) -> None:
    prefetch_end_index = find_prefetch_end_index(tables, task, PREFETCH_ACTOR_THRESHOLD)
    for job_index in range(task.cursor, task.end_index):
        if job_index < prefetch_end_index:
            prefetch_ability_rows(tables, job_index)
        task.cursor = job_index + 1
        job = tables.jobs[job_index]
        queue = tables.queues[job.queue_index]
        request = queue.rows[job.row_index]
        if not is_enabled_request(tables, request, TaskType.ACTIVATE):
            accept_request(tables, queue, request, 0)
        elif not start_activation(tables, queue, request) and tables.partition.stop_status == 0:
            continue
        if not try_finish_job(tables, task):
            return


@outlined_function
def start_message_activation(tables: Tables, queue: RequestQueue, request: Request) -> None:
    start_activation(tables, queue, request)


@inline_function
def process_request(tables: Tables, queue: RequestQueue, request: Request) -> None:
    """Call the functions of the most common task types directly, bypassing the dispatcher."""
    if request.task_type == TaskType.DELIVER:
        resolve_delivery(tables, start_request(tables, queue, request, 0))
    elif is_enabled_request(tables, request, TaskType.HIT):
        apply_hit(tables, start_request(tables, queue, request, 0))
    elif is_enabled_request(tables, request, TaskType.ACTIVATE):
        start_message_activation(tables, queue, request)
    else:
        accept_request(tables, queue, request, 0)


@outlined_function
def process_effect_request(tables: Tables, task: Task, request: Request) -> None:
    """`task.inner_cursor` is the inbox index of the game's next captured request."""
    if task.asset_index == Pass.DELIVERY:
        # No partition writes to actors in this pass, so capture the sources for EFFECTS here.
        if needs_capture(tables, request):
            route_to_inbox(tables, tables.effect_requests, request)
    elif task.inner_cursor < tables.inbox.rows.header.count and needs_capture(tables, request):
        task.inner_cursor += 1
        accept_request(tables, tables.inbox, tables.inbox.rows[task.inner_cursor - 1], 0)
    else:
        accept_request(tables, tables.effect_requests, request, 0)


@kernel_function
def process_request_jobs(tables: Tables, task: Task) -> None:
    current_pass = task.asset_index
    prefetch_end_index = find_prefetch_end_index(tables, task, PREFETCH_ACTOR_THRESHOLD)
    for job_index in range(task.cursor, task.end_index):
        if job_index < prefetch_end_index:
            if current_pass == Pass.DELIVERY:
                prefetch_delivery_rows(tables, job_index)
            else:
                prefetch_effect_rows(tables, job_index)
        task.cursor = job_index + 1
        job = tables.jobs[job_index]
        if job.queue_index == PROJECTILE_QUEUE:
            update_task = push_task(tables, TaskType.UPDATE_PROJECTILE, job.actor_slot, NONE)
            update_task.row_index = job.row_index
        else:
            queue = tables.queues[job.queue_index]
            request = queue.rows[job.row_index]
            if job.queue_index == EFFECT_REQUESTS:
                process_effect_request(tables, task, request)
            elif current_pass == Pass.ROUTE_MESSAGES:
                route_to_inbox(tables, queue, request)
            else:
                process_request(tables, queue, request)
        if not try_finish_job(tables, task):
            return


@kernel_function
def check_request_targets(tables: Tables, task: Task) -> None:
    prefetch_end_index = find_prefetch_end_index(tables, task, PREFETCH_ACTOR_THRESHOLD)
    for job_index in range(task.cursor, task.end_index):
        if job_index < prefetch_end_index:
            prefetch_target_rows(tables, job_index)
        task.cursor = job_index + 1
        flag_invalid_target(tables, get_job_request(tables, tables.jobs[job_index]))


@kernel_function
def run_pass(tables: Tables, task: Task) -> None:
    """Run the `Pass` in `task.asset_index`."""
    current_pass = task.asset_index
    if tables.frame_state.is_overloaded:
        task.phase = PassPhase.PROCESS
        task.cursor = task.end_index = 0
    if task.phase == PassPhase.LIST:
        if not list_jobs(tables, task, current_pass):
            return
        if tables.fight_controller.is_skipping and current_pass != Pass.EVALUATE_CASTERS:
            mark_job_fights_changed(tables)
        task.phase = PassPhase.FILTER
        task.cursor = task.inner_cursor = 0
        task.end_index = tables.jobs.header.count
    if task.phase == PassPhase.FILTER:
        if current_pass == Pass.MONTAGES and not advance_eventless_montages(tables, task):
            return
        if current_pass == Pass.EVALUATE_CASTERS and not tables.config.has_per_actor_clocks:
            task.end_index = remove_sleeping_caster_jobs(tables, task.end_index)
        task.phase = PassPhase.PROCESS
    if not try_finish_job(tables, task):
        return
    if current_pass == Pass.TIMERS:
        tables.partition.timer_job_count = task.end_index
        process_timer_jobs(tables, task)
    elif current_pass == Pass.WAITS and tables.config.is_scripted:
        process_scripted_waits(tables, task)
    elif get_pass_flag(current_pass) != 0:
        process_flagged_actors(tables, task)
    elif current_pass == Pass.CHECK_TARGETS:
        check_request_targets(tables, task)
    elif current_pass == Pass.ABILITIES or current_pass == Pass.CAST:
        process_ability_jobs(tables, task)
    else:
        process_request_jobs(tables, task)
    if not (must_yield(tables, task) or push_refreshed_actor_propagation(tables, 0)):
        compact_actors(tables, True)
        begin_chain(tables, MAX_FOLLOW_UPS)
        tables.jobs.header.count = 0
        pop_task(tables, task)

"""Operations that Python ability code requests on its own ability instance."""

from prowess.kernel.abilities.actions import execute_deliver_action
from prowess.kernel.abilities.values import evaluate_ability_values
from prowess.kernel.abilities.waits import (
    load_ability_context,
    load_ability_context_with_overrides,
    matches_wait,
    start_wait,
)
from prowess.kernel.core.actor_rows import (
    find_ability_instance,
    find_playback,
    get_ability_instance,
    get_activity,
    get_actor_time,
    get_playback,
)
from prowess.kernel.core.dirty_flags import enqueue_compaction
from prowess.kernel.core.tasks import pop_task, pop_task_with_outcome, push_task
from prowess.kernel.effects.states import push_propagation_if_dirty
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NEVER, NONE, WaitType
from prowess.kernel.layout.state import VisibilityState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Phase, Task, TaskType
from prowess.kernel.montages.playback import end_playback, start_montage


@kernel_function
def fire_scripted_delivery(tables: Tables, task: Task) -> None:
    index = find_ability_instance(tables, task.actor_slot, task.asset_index)
    if index == NONE:
        pop_task_with_outcome(tables, task, Outcome.NOTHING)
        return
    load_ability_context_with_overrides(
        tables, task, get_ability_instance(tables, task.actor_slot, index)
    )
    evaluate_ability_values(tables, task, tables.abilities[task.ability_index])
    execute_deliver_action(tables, task)


@kernel_function
def play_scripted_montage(tables: Tables, task: Task) -> None:
    """Play the montage with index `task.amount`, interrupting the instance's previous one."""
    actor_slot = task.actor_slot
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        index = find_ability_instance(tables, actor_slot, task.asset_index)
        if index == NONE:
            pop_task_with_outcome(tables, task, Outcome.NOTHING)
            return
        playback_index = find_playback(tables, actor_slot, task.asset_index)
        if playback_index != NONE:
            end_playback(tables, actor_slot, get_playback(tables, actor_slot, playback_index), True)
        get_ability_instance(tables, actor_slot, index).montage_done = False
        load_ability_context(tables, task, get_ability_instance(tables, actor_slot, index))
        start_montage(tables, task, int(task.amount))
        if push_propagation_if_dirty(tables, task):
            return
    pop_task_with_outcome(tables, task, Outcome.DONE)


@kernel_function
def start_scripted_wait(
    tables: Tables,
    actor_slot: int,
    wait_index: int,
    ability_instance_id: int,
    first_notification_index: int,
) -> int:
    """Start a wait, and return how many times it will fire for earlier notifications.

    Code that a notification has just resumed passes the next one as `first_notification_index`, so
    that it misses none.
    """
    task = push_task(tables, TaskType.WAITS, actor_slot, NONE)
    task.ability_instance_id = ability_instance_id
    pending_wait = start_wait(tables, task, wait_index)
    pop_task(tables, task)
    if pending_wait.timestamp < NEVER:
        pending_wait.timestamp += get_actor_time(tables, actor_slot) - tables.clock.now
    wait = tables.waits[wait_index]
    notifications = get_activity(tables, actor_slot).notifications
    stale_count = 0
    if wait.kind == WaitType.EVENT or wait.kind == WaitType.EFFECT_APPLIED:
        for index in range(notifications.count):
            notification = tables.notifications[notifications.start + index]
            if matches_wait(notification, wait):
                if first_notification_index == NONE:
                    stale_count += notification.wait_visibility == VisibilityState.PENDING
                elif notification.wait_visibility == VisibilityState.VISIBLE:
                    pending_wait.fire_count += 1
                    stale_count += index < first_notification_index
    return stale_count


@kernel_function
def cancel_scripted_wait(tables: Tables, actor_slot: int, wait_index: int) -> None:
    waits = get_activity(tables, actor_slot).waits
    for row_index in range(waits.start, waits.start + waits.count):
        if tables.pending_waits[row_index].wait == wait_index:
            tables.pending_waits[row_index].is_finished = True
    enqueue_compaction(tables, actor_slot)

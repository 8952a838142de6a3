"""Enable and disable actors, and shift their timestamps."""

from prowess.kernel.abilities.timer_lag import advance_unblocked_notifications
from prowess.kernel.core.actor_rows import ensure_controls, get_activity, get_controls
from prowess.kernel.core.dirty_flags import schedule_timer_check, set_actor_flag, wake_casters
from prowess.kernel.evaluation.segment_trees import invalidate_segment_trees
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NEVER
from prowess.kernel.layout.state import ActorFlag
from prowess.kernel.layout.tables import Tables


@kernel_function
def shift_time(time_flicks: int, offset_flicks: int) -> int:
    return time_flicks if time_flicks >= NEVER else time_flicks + offset_flicks


@kernel_function
def shift_actor_clock(tables: Tables, actor_slot: int, offset_flicks: int) -> None:
    """Add `offset_flicks` to all the actor's timestamps. A negative offset advances its clock."""
    invalidate_segment_trees(tables, actor_slot)
    effects = tables.actor_headers[actor_slot].effects
    for row_index in range(effects.start, effects.start + effects.count):
        instance = tables.instances[row_index]
        instance.end_time = shift_time(instance.end_time, offset_flicks)
        instance.next_period = shift_time(instance.next_period, offset_flicks)
        instance.start_time += offset_flicks
    activity = get_activity(tables, actor_slot)
    for row_index in range(
        activity.ability_instances.start,
        activity.ability_instances.start + activity.ability_instances.count,
    ):
        tables.ability_instances[row_index].start_time += offset_flicks
    for row_index in range(activity.waits.start, activity.waits.start + activity.waits.count):
        tables.pending_waits[row_index].timestamp = shift_time(
            tables.pending_waits[row_index].timestamp, offset_flicks
        )
        set_actor_flag(tables, actor_slot, ActorFlag.WAITS)
    for index in range(activity.playbacks.count):
        tables.playbacks[activity.playbacks.start + index].played_at += offset_flicks
        tables.playbacks[activity.playbacks.start + index].start_time += offset_flicks
    controls = get_controls(tables, actor_slot)
    for row_index in range(controls.timers.start, controls.timers.start + controls.timers.count):
        tables.heap[row_index] += offset_flicks
    if tables.actor_flags[actor_slot] & ActorFlag.DESPAWN_PENDING:
        controls.despawn_at += offset_flicks
    if effects.count > 0 or tables.catalog_flags.states_read_clock:
        schedule_timer_check(tables, actor_slot, tables.clock.now)


@kernel_function
def advance_actor_clock(tables: Tables, actor_slot: int, dt_flicks: int) -> None:
    shift_actor_clock(tables, actor_slot, -dt_flicks)
    advance_unblocked_notifications(tables, actor_slot, dt_flicks)
    if tables.catalog_flags.reads_clock:
        controls = ensure_controls(tables, actor_slot)
        controls.advanced_flicks = min(controls.advanced_flicks + dt_flicks, NEVER // 2)
    # Its casters run in the next frame only.
    wake_casters(tables, actor_slot)
    if tables.actor_flags[actor_slot] & ActorFlag.CASTERS:
        ensure_controls(tables, actor_slot).is_advancing = True


@kernel_function
def resume_actor_clock(tables: Tables, actor_slot: int) -> None:
    """Shift a disabled actor's timestamps so that the time it was disabled does not count."""
    controls = get_controls(tables, actor_slot)
    shift_actor_clock(tables, actor_slot, tables.clock.now - controls.disabled_at)
    controls.disabled_at = tables.clock.now


@kernel_function
def set_actor_enabled(tables: Tables, actor_slot: int, enabled: bool) -> None:
    if tables.actor_flags[actor_slot] & ActorFlag.DISABLED == 0:
        if not enabled:
            ensure_controls(tables, actor_slot).disabled_at = tables.clock.now
            tables.actor_flags[actor_slot] |= ActorFlag.DISABLED
            tables.next_timer_times[actor_slot] = NEVER
    elif enabled:
        tables.actor_flags[actor_slot] &= ~ActorFlag.DISABLED
        set_actor_flag(tables, actor_slot, tables.actor_flags[actor_slot])
        resume_actor_clock(tables, actor_slot)
        get_controls(tables, actor_slot).disabled_at = 0


@kernel_function
def try_begin_turn(tables: Tables, actor_slot: int) -> bool:
    """Return True once after each `advance_actor_clock`."""
    controls = get_controls(tables, actor_slot)
    if not controls.is_advancing:
        return False
    controls.is_advancing = False
    return True

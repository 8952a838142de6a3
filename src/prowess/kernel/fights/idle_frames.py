"""Skip the frames in which no fight has anything due. Results are the same as without skipping."""

from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.state import ActorFlag
from prowess.kernel.layout.tables import Tables


@kernel_function
def has_work_in_every_frame(tables: Tables) -> bool:
    actor_flags = 0
    for partition_index in range(tables.thread_state.partition_count):
        actor_flags |= tables.arenas[partition_index].actor_flags
    return (
        actor_flags & ~(ActorFlag.DISABLED | ActorFlag.UNTARGETABLE) != 0
        or tables.projectiles.header.count > 0
        or tables.deferred_requests.rows.header.count > 0
        or tables.ability_requests.rows.header.count > 0
        or tables.effect_requests.rows.header.count > 0
    )


@kernel_function
def skip_idle_frames(tables: Tables) -> None:
    """Advance the clock to just before the next frame with work, or the last remaining frame."""
    controller = tables.fight_controller
    clock = tables.clock
    next_frame_time = clock.now + controller.dt
    due_time = controller.next_steering_time
    if due_time <= next_frame_time or has_work_in_every_frame(tables):
        return
    for actor_slot in range(1, tables.handles.header.count):
        if tables.handles[actor_slot] > 0:
            due_time = min(due_time, tables.next_timer_times[actor_slot])
            if due_time <= next_frame_time:
                return
    frame_count = min((due_time - clock.now - 1) // controller.dt, controller.remaining_frames - 1)
    clock.now += frame_count * controller.dt
    clock.frame += frame_count
    controller.remaining_frames -= frame_count

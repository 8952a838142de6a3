"""Flags and queues that record which work an actor needs."""

from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.partitions import get_partition_index
from prowess.kernel.intrinsics import (
    cold_function,
    inline_function,
    kernel_function,
    predict_result,
)
from prowess.kernel.layout.state import ActorFlag, DirtyFlag
from prowess.kernel.layout.tables import Tables


@kernel_function
def set_actor_flag(tables: Tables, actor_slot: int, flag: int) -> None:
    """Set the `ActorFlag` bits of `flag` on the actor and on its partition's arena."""
    tables.actor_flags[actor_slot] |= flag
    tables.arenas[get_partition_index(tables, actor_slot)].actor_flags |= flag


@predict_result(False)
@inline_function
def are_casters_sleeping(tables: Tables, actor_slot: int) -> bool:
    return tables.actor_headers[actor_slot].flags & DirtyFlag.CASTERS_SLEEPING != 0


@kernel_function
def wake_casters(tables: Tables, actor_slot: int) -> None:
    """Resume evaluation of the actor's casters, if they are sleeping."""
    if are_casters_sleeping(tables, actor_slot):
        tables.actor_headers[actor_slot].flags &= ~(
            DirtyFlag.CASTERS_SLEEPING | DirtyFlag.WAKE_ON_ANY_CHANGE
        )
        set_actor_flag(tables, actor_slot, ActorFlag.CASTERS)


@kernel_function
def schedule_timer_check(tables: Tables, actor_slot: int, time_flicks: int) -> None:
    """Make the timers pass process the actor no later than `time_flicks`, if it is enabled."""
    if (
        time_flicks < tables.next_timer_times[actor_slot]
        and tables.actor_flags[actor_slot] & ActorFlag.DISABLED == 0
    ):
        tables.next_timer_times[actor_slot] = time_flicks


@inline_function
def enqueue_compaction(tables: Tables, actor_slot: int) -> None:
    header = tables.actor_headers[actor_slot]
    if header.flags & DirtyFlag.NEEDS_COMPACTION == 0:
        header.flags |= DirtyFlag.NEEDS_COMPACTION
        tables.compaction_queue[allocate_row(tables, tables.compaction_queue.header)] = actor_slot


@cold_function
def notify_watchers(tables: Tables, actor_slot: int) -> None:
    header = tables.actor_headers[actor_slot]
    if header.flags & DirtyFlag.STATES_UNEVALUATED:
        header.flags |= DirtyFlag.STATES
    if header.flags & DirtyFlag.HAS_WATCHERS:
        set_actor_flag(tables, actor_slot, ActorFlag.WAITS)
    if header.flags & DirtyFlag.WAKE_ON_ANY_CHANGE:
        wake_casters(tables, actor_slot)


@inline_function
def mark_changed(tables: Tables, actor_slot: int, dirty_flags: int) -> None:
    """Set `dirty_flags`, and notify the states, waits and casters that depend on the actor."""
    header = tables.actor_headers[actor_slot]
    header.flags |= dirty_flags | tables.catalog_flags.dirty_on_any_change
    if header.flags & (
        DirtyFlag.STATES_UNEVALUATED | DirtyFlag.HAS_WATCHERS | DirtyFlag.WAKE_ON_ANY_CHANGE
    ):
        notify_watchers(tables, actor_slot)


@kernel_function
def mark_conditions_dirty(tables: Tables, actor_slot: int) -> None:
    """Request re-evaluation of effect tag conditions and ability `cancelled_by` queries."""
    tables.actor_headers[actor_slot].flags |= DirtyFlag.CONDITIONS | DirtyFlag.CANCELLATIONS
    tables.partition.evaluated_effect_count = 0

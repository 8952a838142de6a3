"""Check that an actor has no pending work, and that its flags, caches and timers are complete."""

from prowess.kernel.core.actor_rows import get_activity, get_controls, get_instance
from prowess.kernel.core.math import is_empty, replace_non_finite
from prowess.kernel.core.partitions import get_partition_index
from prowess.kernel.core.variables import get_instance_variable
from prowess.kernel.evaluation.effect_queries import is_conditional_effect
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NEVER, NONE, WaitType
from prowess.kernel.layout.state import ActivationState, ActorFlag, DirtyFlag, HeapList
from prowess.kernel.layout.tables import Tables
from prowess.kernel.validation.violations import (
    ValidationContext,
    ViolationKind,
    check_invariant,
    report_violation,
)


@kernel_function
def contains_ability_instance(
    tables: Tables, ability_instances: HeapList, instance_id: int
) -> bool:
    index = ability_instances.start
    while (
        index < ability_instances.start + ability_instances.count
        and tables.ability_instances[index].id != instance_id
    ):
        index += 1
    return index < ability_instances.start + ability_instances.count


@kernel_function
def validate_lists(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    header = tables.actor_headers[actor_slot]
    pending_flags = header.flags & (DirtyFlag.HAS_WAITS - 1)
    check_invariant(context, pending_flags == 0, ViolationKind.PENDING_CHANGES, pending_flags)
    check_invariant(
        context,
        header.conditional_end_index <= header.effects.count,
        ViolationKind.CONDITIONAL_END_INDEX,
        0,
    )
    has_ended_rows = False
    for index in range(header.effects.count):
        instance = get_instance(tables, actor_slot, index)
        effect = tables.effects[instance.effect]
        has_ended_rows |= instance.activation_state == ActivationState.REMOVED
        if not 1 <= instance.stacks <= effect.stack_limit:
            report_violation(
                context, ViolationKind.STACKS, instance.effect, instance.stacks, effect.stack_limit
            )
        check_invariant(
            context,
            effect.absorb_term == NONE
            or get_instance_variable(tables, instance, effect.absorb_term) >= 0.0,
            ViolationKind.ABSORB_POOL,
            instance.effect,
        )
        check_invariant(
            context,
            index < header.conditional_end_index or not is_conditional_effect(effect),
            ViolationKind.CONDITIONAL_END_INDEX,
            0,
        )
    activity = get_activity(tables, actor_slot)
    for index in range(activity.ability_instances.count):
        has_ended_rows |= tables.ability_instances[
            activity.ability_instances.start + index
        ].is_removed
    for index in range(activity.playbacks.count):
        has_ended_rows |= tables.playbacks[activity.playbacks.start + index].is_removed
    for index in range(activity.waits.count):
        wait = tables.pending_waits[activity.waits.start + index]
        has_ended_rows |= wait.is_finished
        check_invariant(
            context,
            contains_ability_instance(tables, activity.ability_instances, wait.ability_instance_id),
            ViolationKind.ORPHANED_WAIT,
            0,
        )
    check_invariant(context, not has_ended_rows, ViolationKind.ENDED_ROW, 0)
    check_invariant(
        context,
        activity.waits.count == 0 or header.flags & DirtyFlag.HAS_WAITS != 0,
        ViolationKind.MISSING_WAIT_FLAG,
        0,
    )
    is_single_playback = (
        activity.playbacks.count == 1
        and tables.single_playback_rows[actor_slot] == activity.playbacks.start
    )
    check_invariant(
        context,
        tables.single_playback_rows[actor_slot] == 0 or is_single_playback,
        ViolationKind.SINGLE_PLAYBACK,
        0,
    )


@kernel_function
def validate_body(context: ValidationContext, actor_slot: int) -> None:
    body = context.tables.bodies[actor_slot]
    is_xz_finite = body.x == replace_non_finite(body.x) and body.z == replace_non_finite(body.z)
    check_invariant(
        context,
        is_xz_finite
        and body.y == replace_non_finite(body.y)
        and body.yaw == replace_non_finite(body.yaw),
        ViolationKind.NON_FINITE_POSITION,
        0,
    )


@kernel_function
def validate_actor_flags(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    required_flags = 0
    for index in range(tables.actor_headers[actor_slot].effects.count):
        if not is_empty(tables.effects[get_instance(tables, actor_slot, index).effect].live_terms):
            required_flags |= ActorFlag.CAPTURES
    if (
        get_activity(tables, actor_slot).playbacks.count > 0
        or get_controls(tables, actor_slot).pushed
    ):
        required_flags |= ActorFlag.MONTAGES
    if get_activity(tables, actor_slot).notifications.count > 0:
        required_flags |= ActorFlag.NOTIFICATIONS
    kind_index = tables.bodies[actor_slot].kind
    casters_sleeping = tables.actor_headers[actor_slot].flags & DirtyFlag.CASTERS_SLEEPING != 0
    if (
        kind_index != NONE
        and not is_empty(tables.kinds[kind_index].casters)
        and not casters_sleeping
    ):
        required_flags |= ActorFlag.CASTERS
    actor_flags = tables.actor_flags[actor_slot]
    check_invariant(
        context,
        required_flags & ~actor_flags == 0,
        ViolationKind.ACTOR_FLAGS,
        required_flags & ~actor_flags,
    )
    unregistered_flags = (
        actor_flags
        & ~tables.arenas[get_partition_index(tables, actor_slot)].actor_flags
        & ~ActorFlag.UNTARGETABLE
    )
    check_invariant(
        context,
        unregistered_flags == 0 or actor_flags & ActorFlag.DISABLED != 0,
        ViolationKind.PARTITION_FLAGS,
        unregistered_flags,
    )


@kernel_function
def validate_timers(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    now = tables.clock.now
    if tables.actor_flags[actor_slot] & ActorFlag.DISABLED:
        return
    earliest_time = NEVER
    activity = get_activity(tables, actor_slot)
    if tables.actor_flags[actor_slot] & ActorFlag.WAITS == 0:
        for index in range(activity.waits.count):
            wait = tables.pending_waits[activity.waits.start + index]
            if tables.waits[wait.wait].kind == WaitType.DELAY and wait.timestamp > now:
                earliest_time = min(earliest_time, wait.timestamp)
        if activity.next_wait_time > earliest_time:
            report_violation(
                context, ViolationKind.LATE_WAITS, 0, activity.next_wait_time, earliest_time
            )
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        earliest_time = min(
            earliest_time, now + 1 if tables.effects[instance.effect].pushes else instance.end_time
        )
        if instance.activation_state != ActivationState.SUSPENDED:
            earliest_time = min(earliest_time, instance.next_period)
    if tables.next_timer_times[actor_slot] > max(earliest_time, now):
        report_violation(
            context,
            ViolationKind.LATE_TIMERS,
            0,
            tables.next_timer_times[actor_slot],
            earliest_time,
        )

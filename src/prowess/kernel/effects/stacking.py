"""Effect stacking: add an instance or a stack, on the general path and on the fast path."""

from prowess.kernel.core.actor_limits import is_at_effect_limit
from prowess.kernel.core.actor_rows import allocate_id, get_instance
from prowess.kernel.core.dirty_flags import mark_changed, schedule_timer_check, set_actor_flag
from prowess.kernel.core.heap import reallocate_list
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.results import add_notification
from prowess.kernel.core.trace import trace_application
from prowess.kernel.core.variables import get_variable, is_persistent_key, set_instance_variable
from prowess.kernel.effects.application_checks import compute_stack_count, is_immune
from prowess.kernel.effects.execution import execute_additive_effect
from prowess.kernel.effects.instances import (
    compute_activation_state,
    get_next_stack_count,
    has_charges_left,
    must_store_ability,
    remove_instance,
    set_activation_state,
    set_stack_count,
    store_instance_variables,
    toggle_activation,
    update_grant_levels,
    update_modifier_amounts,
)
from prowess.kernel.effects.pushes import start_push
from prowess.kernel.evaluation.effect_lookup import find_stack
from prowess.kernel.evaluation.effect_queries import is_conditional_effect
from prowess.kernel.evaluation.formulas import evaluate_interval, evaluate_magnitude
from prowess.kernel.evaluation.segment_trees import (
    invalidate_instance,
    reserve_segment_tree_capacity,
)
from prowess.kernel.intrinsics import (
    cold_function,
    expect_false,
    inline_function,
    kernel_function,
    predict_result,
)
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import NEVER, NONE, Lifetime, StackDurationPolicy
from prowess.kernel.layout.runtime import Pass
from prowess.kernel.layout.segment_trees import SEGMENT_TREE_THRESHOLD
from prowess.kernel.layout.state import (
    EFFECT_INSTANCE_WORDS,
    ActivationState,
    ActorFlag,
    DirtyFlag,
    EffectInstance,
    HeapList,
    NotificationType,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag
from prowess.kernel.layout.time_units import convert_to_flicks

INITIAL_EFFECT_CAPACITY = 4  # large enough that most lists are never reallocated


@cold_function
def reserve_instance(tables: Tables, actor_slot: int, effect_list: HeapList) -> None:
    reserve_segment_tree_capacity(tables, actor_slot, effect_list.count + 1)
    if effect_list.count >= effect_list.capacity:
        item_count = max(effect_list.count + 1, INITIAL_EFFECT_CAPACITY)
        reallocate_list(tables, actor_slot, effect_list, EFFECT_INSTANCE_WORDS, item_count)


@inline_function
def allocate_instance(
    tables: Tables, actor_slot: int, effect_index: int, duration_flicks: int, period_flicks: int
) -> EffectInstance:
    """Append an inhibited instance to the actor's effect list, and return it."""
    effect_list = tables.actor_headers[actor_slot].effects
    if expect_false(effect_list.count >= min(effect_list.capacity, SEGMENT_TREE_THRESHOLD)):
        reserve_instance(tables, actor_slot, effect_list)
    instance = tables.instances[effect_list.start + effect_list.count]
    effect_list.count += 1
    instance.end_time = min(tables.clock.now + duration_flicks, NEVER)
    instance.next_period = tables.clock.now + period_flicks if period_flicks else NEVER
    instance.start_time = tables.clock.now
    instance.effect = effect_index
    instance.id = allocate_id(tables, actor_slot)
    instance.stacks = 1
    instance.variable_start = 0
    instance.variable_count = 0
    instance.activation_state = ActivationState.INHIBITED
    instance.toggle_count = 0
    return instance


@inline_function
def refresh_duration(
    tables: Tables,
    effect: Effect,
    instance: EffectInstance,
    duration_flicks: int,
    period_flicks: int,
) -> None:
    """Apply the effect's duration and period policies for a new stack."""
    if effect.on_stack == StackDurationPolicy.REFRESH:
        instance.end_time = min(tables.clock.now + duration_flicks, NEVER)
    elif effect.on_stack == StackDurationPolicy.EXTEND:
        instance.end_time += min(duration_flicks, NEVER - instance.end_time)
    if period_flicks and effect.reset_period:
        instance.next_period = tables.clock.now + period_flicks


@inline_function
def update_instance_source(
    tables: Tables,
    task: Task,
    actor_slot: int,
    effect: Effect,
    instance: EffectInstance,
    duration_flicks: int,
) -> None:
    """Store the source, level, duration and variables of the latest application in `instance`."""
    instance.source = task.source_handle
    instance.level = task.level
    instance.duration = duration_flicks
    if (
        expect_false(instance.variable_count > 0)
        or must_store_ability(tables, task)
        or not is_empty(effect.stored_terms)
        or has_caller_values(tables, task)
    ):
        store_instance_variables(tables, task, instance, effect.stored_terms)
    invalidate_instance(tables, actor_slot, instance)
    schedule_timer_check(tables, actor_slot, min(instance.end_time, instance.next_period))
    mark_changed(tables, actor_slot, tables.catalog_flags.dirty_on_effect_change)


@predict_result(False)
@inline_function
def has_caller_values(tables: Tables, task: Task) -> bool:
    for index in range(task.variable_start, tables.scratch.header.count):
        key = tables.scratch[index].key
        if key < 0 or (tables.catalog_flags.has_inherited_terms and is_persistent_key(tables, key)):
            return True
    return False


@inline_function
def add_or_refresh_instance(
    tables: Tables,
    task: Task,
    actor_slot: int,
    effect_index: int,
    stack_index: int,
    duration_flicks: int,
    period_flicks: int,
) -> EffectInstance:
    """Refresh the instance at `stack_index`, or add one if that is NONE. Return the instance.

    The caller updates the stack count, because a push magnitude reads the previous count.
    """
    effect = tables.effects[effect_index]
    if stack_index == NONE:
        instance = allocate_instance(
            tables, actor_slot, effect_index, duration_flicks, period_flicks
        )
    else:
        instance = get_instance(tables, actor_slot, stack_index)
        refresh_duration(tables, effect, instance, duration_flicks, period_flicks)
    update_instance_source(tables, task, actor_slot, effect, instance, duration_flicks)
    return instance


@kernel_function
def add_instance_or_stack(tables: Tables, task: Task, effect: Effect) -> None:
    """Add a stack to the instance at `task.instance_index`, or a new instance if that is NONE."""
    actor_slot = task.actor_slot
    stack_index = task.instance_index
    is_stacking = stack_index != NONE
    task.stacks = compute_stack_count(tables, task)
    pool_amount = max(evaluate_magnitude(tables, task, effect.absorb_amount), 0.0)
    starts_period = effect.periodic and (effect.reset_period or not is_stacking)
    period_flicks = evaluate_interval(tables, task, effect.period) if starts_period else 0
    instance = add_or_refresh_instance(
        tables, task, actor_slot, task.asset_index, stack_index, task.time_flicks, period_flicks
    )
    if tables.config.records_trace:
        trace_application(tables, task, task.asset_index, stack_index, task.stacks)
    if not is_stacking:
        header = tables.actor_headers[actor_slot]
        task.instance_index = header.effects.count - 1
        instance.stacks = task.stacks
        # Set the mask even while it is inhibited, as a load does: the aggregation formula
        # converts a base of -0.0 to 0.0.
        header.active_modifier_mask |= tables.fast_paths[task.asset_index].active_modifier_mask
        if is_conditional_effect(effect):
            header.conditional_end_index = header.effects.count
        if not is_empty(effect.live_terms):
            set_actor_flag(tables, actor_slot, ActorFlag.CAPTURES)
    if effect.absorb_term != NONE:
        set_instance_variable(tables, instance, effect.absorb_term, pool_amount)
    if effect.strength_term != NONE:
        strength = get_variable(tables, task, effect.strength_term)
        set_instance_variable(tables, instance, effect.strength_term, strength)
    if effect.pushes:
        start_push(tables, task, instance)
    if is_stacking:
        update_grant_levels(tables, actor_slot, instance, effect.grants)
        set_stack_count(tables, actor_slot, stack_index, task.stacks)
        return
    update_modifier_amounts(tables, actor_slot, task.instance_index)
    state = compute_activation_state(tables, actor_slot, instance)
    if state == ActivationState.REMOVED:
        remove_instance(tables, actor_slot, instance)
    else:
        set_activation_state(tables, actor_slot, instance, state)


@predict_result(True)
@inline_function
def try_execute_immediately(tables: Tables, task: Task, effect_index: int, flags: int) -> bool:
    fast_path = tables.fast_paths[effect_index]
    parent_flags = task.flags
    if not fast_path.only_adds_constants:
        has_current_captures = (
            parent_flags & TaskFlag.CAPTURED != 0 and task.start_time == tables.clock.now
        )
        if tables.config.is_scripted or not (
            has_current_captures or fast_path.only_adds_context_free
        ):
            return False
        # So that ability modifiers apply to a cost.
        task.flags = parent_flags | flags & TaskFlag.COST
    execute_additive_effect(tables, task, effect_index)
    task.flags = parent_flags
    tables.partition.applied_instance_id = 0
    return True


@predict_result(True)
@inline_function
def try_add_instance_immediately(tables: Tables, task: Task, effect_index: int) -> bool:
    actor_slot = task.actor_slot
    fast_path = tables.fast_paths[effect_index]
    effect = tables.effects[effect_index]
    duration_flicks = fast_path.duration
    if expect_false(duration_flicks == 0):
        if tables.config.is_scripted:
            return False
        duration_flicks = convert_to_flicks(evaluate_magnitude(tables, task, effect.duration))
        if duration_flicks <= 0:
            return False
    stack_index = find_stack(tables, actor_slot, effect_index, task.source_handle)
    instance = add_or_refresh_instance(
        tables, task, actor_slot, effect_index, stack_index, duration_flicks, fast_path.period
    )
    if stack_index != NONE:
        instance.stacks = get_next_stack_count(effect, instance)
    if tables.config.records_trace:
        trace_application(tables, task, effect_index, stack_index, instance.stacks)
    is_active = instance.activation_state == ActivationState.ACTIVE
    if not is_active and not expect_false(has_charges_left(effect, instance)):
        instance.activation_state = ActivationState.ACTIVE  # already invalidated above
        toggle_activation(tables, actor_slot, instance, effect_index, True)
    tables.partition.applied_instance_id = instance.id
    return True


@predict_result(True)
@inline_function
def try_apply_fast_path(tables: Tables, task: Task, effect_index: int, flags: int) -> bool:
    """Apply an effect within `task`, without a child task. The caller propagates the changes.

    Return False, with no changes, if the application needs the general path.
    """
    actor_slot = task.actor_slot
    effect = tables.effects[effect_index]
    is_ordinary_application = flags & TaskFlag.COST == 0
    if not tables.fast_paths[effect_index].can_apply_immediately or (
        is_ordinary_application
        and (is_at_effect_limit(tables, actor_slot) or is_immune(tables, actor_slot, effect))
    ):
        return False
    if not (
        try_execute_immediately(tables, task, effect_index, flags)
        if effect.lifetime == Lifetime.INSTANT
        else try_add_instance_immediately(tables, task, effect_index)
    ):
        return False
    if is_ordinary_application:
        notify_effect_applied(tables, task, effect_index)
    tables.partition.outcome = Outcome.APPLIED
    return True


@inline_function
def notify_effect_applied(tables: Tables, task: Task, effect_index: int) -> None:
    # Until the abilities stage ends, any actor can still be granted an ability and start a wait.
    if tables.effects[effect_index].has_waiters and (
        tables.actor_headers[task.actor_slot].flags & DirtyFlag.HAS_WAITS
        or tables.frame_state.current_pass <= Pass.CAST
    ):
        add_notification(
            tables,
            task.actor_slot,
            NotificationType.EFFECT_APPLIED,
            effect_index,
            task.source_handle,
            0.0,
        )

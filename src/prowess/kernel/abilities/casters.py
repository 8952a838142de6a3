"""Casters and priority lists, which request ability activations automatically.

An actor whose casters are all blocked sleeps until a change that could unblock one. Sleeping is
only an optimisation: evaluating a sleeping actor's casters would change nothing.
"""

from enum import IntEnum

from prowess.kernel.abilities.activation_checks import (
    OUT_OF_RANGE,
    check_automatic_activation,
    get_constant_range,
    is_aim_target_beyond,
)
from prowess.kernel.abilities.blocked_casters import (
    compute_active_effect_mask,
    skip_blocked_priorities,
)
from prowess.kernel.abilities.costs import check_cost
from prowess.kernel.abilities.sequences import (
    complete_selected_step,
    is_current_step,
    is_sequence_running,
    select_step,
)
from prowess.kernel.abilities.target_checks import (
    find_refusing_state,
    is_invalid_target,
    validate_target,
)
from prowess.kernel.abilities.timer_lag import (
    consume_unblocked_notifications,
    find_caster_lag,
    get_casters,
)
from prowess.kernel.core.actor_rows import ensure_controls, get_controls, is_alive_and_enabled
from prowess.kernel.core.dirty_flags import set_actor_flag
from prowess.kernel.core.grants import get_granted_level
from prowess.kernel.core.heap import append_list_item
from prowess.kernel.core.messages import enqueue_task_as_request
from prowess.kernel.core.metrics import record_caster_outcome, records_time_metrics
from prowess.kernel.core.tasks import must_yield, pop_task
from prowess.kernel.core.variables import push_variable
from prowess.kernel.delivery.hits import evaluate_delivery_parameter, set_query_filters
from prowess.kernel.delivery.occlusion import (
    evaluate_height_to_target,
    set_query_terrain,
    uses_terrain,
)
from prowess.kernel.evaluation.formulas import (
    are_bindings_cacheable,
    evaluate_interval,
    evaluate_magnitude,
    is_cacheable,
)
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function, prefetch
from prowess.kernel.layout.catalog import Ability, Caster
from prowess.kernel.layout.enums import (
    NONE,
    UNLIMITED_RANGE,
    CasterMode,
    DeliveryParameter,
    DeliveryShape,
    TargetingMode,
    TeamFilter,
    VariableKey,
)
from prowess.kernel.layout.fights import CONDITION_FALSE
from prowess.kernel.layout.state import (
    CELL_WORDS,
    CONTROLS_WORDS,
    INTEGER_WORDS,
    MISSING,
    ActorFlag,
    DirtyFlag,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag, TaskType
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.spatial.queries import begin_spatial_query, try_run_spatial_query
from prowess.kernel.spatial.rewinding import try_run_perceived_query

CONTROLS_PREFETCH_DISTANCE = 12  # in jobs


class CasterPhase(IntEnum):
    START = 0
    CHECK = 1
    QUERY = 2
    COUNT = 3


class WakeCondition(IntEnum):
    """When casters need evaluating again. An actor uses the highest value among its casters."""

    ON_UNBLOCK = 0  # when its tags, cooldowns, grants, buttons or active abilities change
    ON_ANY_CHANGE = 1
    EVERY_FRAME = 2


@kernel_function
def start_casters(tables: Tables, task: Task) -> None:
    casters = tables.kinds[tables.bodies[task.actor_slot].kind].casters
    for row_index in range(casters.start, casters.stop):
        set_actor_flag(tables, task.actor_slot, ActorFlag.CASTERS)
        if tables.casters[row_index].mode == CasterMode.EVERY:
            timer_index = append_list_item(
                tables,
                task.actor_slot,
                ensure_controls(tables, task.actor_slot).timers,
                INTEGER_WORDS,
            )
            tables.heap[timer_index] = tables.clock.now + evaluate_interval(
                tables, task, tables.casters[row_index].every
            )


@kernel_function
def load_aim_target(tables: Tables, task: Task) -> None:
    """Set the task's target and point from the actor's aim, if it has one."""
    controls = get_controls(tables, task.actor_slot)
    if controls.aim != 0 or controls.aims_at_point:
        task.target_handle = controls.aim
    if controls.aims_at_point:
        push_variable(tables, VariableKey.POINT_X, controls.aim_x)
        push_variable(tables, VariableKey.POINT_Z, controls.aim_z)
        if tables.catalog_info.point_y_key != 0:
            push_variable(tables, tables.catalog_info.point_y_key, MISSING)


@outlined_function
def query_cast_candidates(tables: Tables, task: Task, caster: Caster) -> bool:
    """Fill `tables.candidates`. Return False if a table needs more capacity."""
    body = tables.bodies[task.actor_slot]
    delivery_index = tables.abilities[caster.ability].delivery
    max_distance = UNLIMITED_RANGE
    random_state = tables.actor_headers[task.actor_slot].random_state
    if delivery_index != NONE:
        delivery = tables.deliveries[delivery_index]
        is_centred_on_actor = delivery.shape == DeliveryShape.ARC or (
            delivery.shape == DeliveryShape.AREA and not delivery.at_target
        )
        max_distance = evaluate_delivery_parameter(
            tables,
            task,
            delivery,
            DeliveryParameter.RADIUS if is_centred_on_actor else DeliveryParameter.RANGE,
        )
    query = begin_spatial_query(tables, body.x, body.z, max_distance, body.zone)
    query.team = body.team
    query.affects = TeamFilter.ENEMIES
    query.origin_handle = task.source_handle
    if delivery_index != NONE:
        set_query_filters(
            tables, task, tables.deliveries[delivery_index], query, task.source_handle
        )
    if uses_terrain(tables):
        query.blocks = Blocks.SIGHT
        if delivery_index != NONE:
            delivery = tables.deliveries[delivery_index]
            max_vertical_gap = evaluate_height_to_target(tables, task, delivery, max_distance)
            set_query_terrain(tables, task, delivery, query, max_vertical_gap)
    if caster.aim == TargetingMode.NEAREST:
        query.max_count = 1
    if try_run_perceived_query(tables, query, task.actor_slot):
        return True
    # The query will be retried, and a random range must evaluate to the same value then.
    tables.actor_headers[task.actor_slot].random_state = random_state
    return False


@kernel_function
def select_cast_target(tables: Tables, task: Task, caster: Caster) -> None:
    """Set the task's target to the candidate with the lowest score; ties go to the nearest."""
    best_handle = 0
    lowest_score = 0.0
    for row_index in range(tables.candidates.header.count):
        task.target_handle = tables.candidates[row_index].handle
        score = evaluate_magnitude(tables, task, caster.score)
        if best_handle == 0 or score < lowest_score:
            best_handle = task.target_handle
            lowest_score = score
    task.target_handle = best_handle
    tables.candidates.header.count = 0


@kernel_function
def has_cacheable_cost(tables: Tables, ability: Ability) -> bool:
    if ability.cost != NONE:
        cost = tables.effects[ability.cost]
        for row_index in range(cost.modifiers.start, cost.modifiers.stop):
            if not is_cacheable(tables, tables.modifiers[row_index].amount):
                return False
        if not are_bindings_cacheable(tables, cost.lets):
            return False
    for row_index in range(ability.values.start, ability.values.stop):
        if not is_cacheable(tables, tables.ability_values[row_index].amount):
            return False
    return True


@inline_function
def should_casters_sleep(tables: Tables, actor_slot: int) -> bool:
    """Return True if the casters are sleeping and the aim target is beyond `wake_distance`."""
    if tables.actor_headers[actor_slot].flags & DirtyFlag.CASTERS_SLEEPING == 0:
        return False
    wake_distance = get_controls(tables, actor_slot).wake_distance
    return wake_distance >= 0.0 and is_aim_target_beyond(tables, actor_slot, wake_distance)


@outlined_function
def remove_sleeping_caster_jobs(tables: Tables, job_count: int) -> int:
    """Keep only the jobs of actors whose casters must be evaluated, and return their count."""
    remaining_count = 0
    for index in range(job_count):
        upcoming_slot = tables.jobs[
            min(index + CONTROLS_PREFETCH_DISTANCE, job_count - 1)
        ].actor_slot
        first_word = tables.actor_headers[upcoming_slot].controls * CONTROLS_WORDS
        prefetch(tables.heap, first_word)
        prefetch(tables.heap, first_word + CELL_WORDS)
        actor_slot = tables.jobs[index].actor_slot
        tables.jobs[remaining_count].actor_slot = actor_slot
        remaining_count += not should_casters_sleep(tables, actor_slot)
    return remaining_count


@inline_function
def extend_wake_distance(tables: Tables, actor_slot: int, ability: Ability) -> None:
    """Make the actor's casters wake when the aim target comes within the range of `ability`."""
    controls = get_controls(tables, actor_slot)
    controls.wake_distance = max(controls.wake_distance, get_constant_range(tables, ability))


@kernel_function
def check_caster_condition(tables: Tables, task: Task, caster: Caster) -> int:
    """Return ACTIVATED if the caster should select a target, else the reason why not."""
    requires_button = caster.mode == CasterMode.AUTO and caster.button != NONE
    if (
        requires_button
        and (get_controls(tables, task.actor_slot).buttons >> caster.button) & 1 == 0
    ):
        return Outcome.BLOCKED
    # An earlier caster's request can change the outcome, so after one the checks are skipped.
    if caster.mode == CasterMode.PRIORITY or (
        caster.mode == CasterMode.AUTO and task.processed_count == 0
    ):
        outcome = check_automatic_activation(tables, task, caster.aim == TargetingMode.AIM)
        if outcome == OUT_OF_RANGE:
            extend_wake_distance(tables, task.actor_slot, tables.abilities[caster.ability])
        return outcome
    controls = get_controls(tables, task.actor_slot)
    is_triggered = True
    if caster.mode == CasterMode.INPUT:
        is_triggered = ((controls.buttons & ~controls.previous_buttons) >> caster.button) & 1 != 0
    elif caster.mode == CasterMode.EVERY:
        is_triggered = tables.heap[controls.timers.start + task.inner_cursor] <= tables.clock.now
    task.level = get_granted_level(tables, task.actor_slot, caster.ability)
    return Outcome.ACTIVATED if is_triggered else Outcome.NOTHING


@kernel_function
def get_wake_condition(tables: Tables, caster: Caster, outcome: int) -> int:
    if outcome == CONDITION_FALSE:
        if caster.mode < CasterMode.AUTO or caster.aim >= TargetingMode.NEAREST:
            return WakeCondition.EVERY_FRAME
        if not is_cacheable(tables, caster.when):
            return WakeCondition.EVERY_FRAME
    elif outcome < Outcome.NOT_GRANTED or outcome == Outcome.TARGET:
        return WakeCondition.EVERY_FRAME
    elif outcome == Outcome.COOLDOWN and tables.abilities[caster.ability].has_variable_charges:
        is_static = is_cacheable(tables, tables.abilities[caster.ability].charges)
        return WakeCondition.ON_ANY_CHANGE if is_static else WakeCondition.EVERY_FRAME
    elif outcome != Outcome.COST and outcome != Outcome.MISSING_VALUE:
        return WakeCondition.ON_UNBLOCK
    return (
        WakeCondition.ON_ANY_CHANGE
        if has_cacheable_cost(tables, tables.abilities[caster.ability])
        else WakeCondition.EVERY_FRAME
    )


@kernel_function
def try_aim_cast(tables: Tables, task: Task, caster: Caster) -> bool:
    """Set the task's target and point. Return False if the task must yield and retry."""
    task.target_handle = 0
    if caster.aim == TargetingMode.AIM:
        load_aim_target(tables, task)
    elif caster.aim == TargetingMode.SELF:
        task.target_handle = task.source_handle
    elif query_cast_candidates(tables, task, caster):
        select_cast_target(tables, task, caster)
    else:
        return False
    return True


@kernel_function
def try_count_nearby_actors(tables: Tables, task: Task, caster: Caster) -> bool:
    """Push the results of `enemies_within` and `allies_within`. Return False to yield and retry."""
    body = tables.bodies[task.actor_slot]
    scratch_start = tables.scratch.header.count
    random_state = tables.actor_headers[task.actor_slot].random_state
    for row_index in range(caster.nearby_counts.start, caster.nearby_counts.stop):
        nearby = tables.nearby_counts[row_index]
        radius = max(evaluate_magnitude(tables, task, nearby.radius), 0.0)
        query = begin_spatial_query(tables, body.x, body.z, radius, body.zone)
        query.team = body.team
        query.affects = nearby.affects
        query.origin_handle = query.source_handle = task.source_handle
        if not try_run_spatial_query(tables, query):
            tables.scratch.header.count = scratch_start
            tables.actor_headers[task.actor_slot].random_state = random_state
            return False
        push_variable(tables, nearby.term, float(tables.candidates.header.count))
        tables.candidates.header.count = 0
    return True


@kernel_function
def enqueue_cast_request(tables: Tables, task: Task, caster: Caster) -> int:
    """Enqueue the caster's request and return ACTIVATED, or return the reason for not doing so."""
    ability = tables.abilities[caster.ability]
    if caster.aim >= TargetingMode.NEAREST and task.target_handle == 0:
        return Outcome.TARGET
    if ability.reads_target and caster.mode == CasterMode.PRIORITY:
        scratch_start = tables.scratch.header.count
        outcome = check_cost(tables, task, ability)
        tables.scratch.header.count = scratch_start
        if outcome != Outcome.ACTIVATED:
            return outcome
    if evaluate_magnitude(tables, task, caster.when) == 0.0:
        return CONDITION_FALSE
    has_invalid_target = is_alive_and_enabled(tables, task.target_handle) and is_invalid_target(
        tables, ability, task.target_handle
    )
    task.flags = TaskFlag.INVALID_TARGET if has_invalid_target else 0
    if caster.mode == CasterMode.PRIORITY and not validate_target(tables, task, ability, NONE):
        return Outcome.TARGET
    request = enqueue_task_as_request(
        tables, tables.inbox, task, TaskType.ACTIVATE, task.source_handle, False
    )
    request.other_handle = task.target_handle
    request.level = NONE
    request.amount = float(-find_caster_lag(tables, task.actor_slot, caster))
    if has_invalid_target:
        request.ability = find_refusing_state(tables, ability, task.target_handle)
    request.flags = task.flags | (TaskFlag.SILENT if caster.mode >= CasterMode.AUTO else 0)
    if caster.aim == TargetingMode.AIM:
        request.flags |= TaskFlag.AIMED
    if caster.step_count != 0:
        select_step(tables, task.actor_slot, caster)
        request.flags |= TaskFlag.SEQUENCE_STEP
    return Outcome.ACTIVATED


@outlined_function
def advance_caster_timer(tables: Tables, task: Task, caster: Caster) -> None:
    timer_index = get_controls(tables, task.actor_slot).timers.start + task.inner_cursor
    task.inner_cursor += 1
    if tables.heap[timer_index] <= tables.clock.now:
        period = evaluate_interval(tables, task, caster.every)
        tables.heap[timer_index] += (
            (tables.clock.now - tables.heap[timer_index]) // period + 1
        ) * period


@inline_function
def records_caster_outcomes(tables: Tables, actor_slot: int) -> bool:
    return tables.fight_controller.records_metrics and records_time_metrics(tables, actor_slot)


@kernel_function
def clear_caster_outcomes(tables: Tables, task: Task, start_index: int, stop_index: int) -> None:
    """Stop counting the casters in this range, which are not evaluated, as refused."""
    if records_caster_outcomes(tables, task.actor_slot):
        first_row_index = get_casters(tables, task.actor_slot).start
        for index in range(start_index, stop_index):
            ability_index = tables.casters[first_row_index + index].ability
            record_caster_outcome(tables, task.actor_slot, index, ability_index, 0)


@outlined_function
def should_skip_step(tables: Tables, task: Task, caster: Caster) -> bool:
    """Return True unless the step is current. A running sequence passes over an ungranted step."""
    if is_current_step(tables, task.actor_slot, caster):
        is_granted = get_granted_level(tables, task.actor_slot, caster.ability) != 0
        if is_granted or not is_sequence_running(caster):
            return False
        select_step(tables, task.actor_slot, caster)
        complete_selected_step(tables, task.actor_slot)
        task.wake_condition = WakeCondition.EVERY_FRAME
    clear_caster_outcomes(tables, task, task.cursor, task.cursor + 1)
    return True


@kernel_function
def run_casters(tables: Tables, task: Task) -> None:
    """Evaluate the actor's casters.

    `task.inner_cursor` is the next timer's index, and `task.processed_count` counts the requests.
    """
    actor_slot = task.actor_slot
    casters = get_casters(tables, actor_slot)
    if task.phase == CasterPhase.START:
        task.phase = CasterPhase.CHECK
        task.inner_cursor = task.processed_count = 0
        # Scripted cost checks refresh live captures. Never sleep, or a load would alter the timing.
        refreshes_captures = (
            tables.config.is_scripted and tables.actor_flags[actor_slot] & ActorFlag.CAPTURES != 0
        )
        task.wake_condition = (
            WakeCondition.EVERY_FRAME if refreshes_captures else WakeCondition.ON_UNBLOCK
        )
        if tables.actor_headers[actor_slot].controls != 0:
            get_controls(tables, actor_slot).wake_distance = -1.0
    records_outcomes = records_caster_outcomes(tables, actor_slot)
    effect_mask = compute_active_effect_mask(tables, actor_slot)
    while True:
        if task.phase == CasterPhase.CHECK:
            skip_blocked_priorities(tables, task, casters, effect_mask, records_outcomes)
        if casters.start + task.cursor >= casters.stop:
            break
        if tables.partition.stop_status != 0:
            return
        caster = tables.casters[casters.start + task.cursor]
        if caster.step_count != 0 and should_skip_step(tables, task, caster):
            task.cursor += 1
            continue
        task.asset_index = task.ability_index = caster.ability
        outcome: int = Outcome.ACTIVATED
        if task.phase == CasterPhase.CHECK:
            task.target_handle = 0
            outcome = check_caster_condition(tables, task, caster)
        if outcome == Outcome.ACTIVATED:
            if task.phase != CasterPhase.COUNT:
                tables.scratch.header.count = task.variable_start
                task.phase = CasterPhase.QUERY
                if not try_aim_cast(tables, task, caster):
                    return
            task.phase = CasterPhase.COUNT
            if not try_count_nearby_actors(tables, task, caster):
                return
            task.phase = CasterPhase.CHECK
            outcome = enqueue_cast_request(tables, task, caster)
            task.processed_count += outcome == Outcome.ACTIVATED
        if task.wake_condition != WakeCondition.EVERY_FRAME:
            task.wake_condition = max(
                task.wake_condition, get_wake_condition(tables, caster, outcome)
            )
        if records_outcomes and caster.mode >= CasterMode.AUTO:
            reason = Outcome.TARGET if outcome == OUT_OF_RANGE else outcome
            record_caster_outcome(tables, actor_slot, task.cursor, caster.ability, reason)
        if caster.mode == CasterMode.PRIORITY and outcome == Outcome.ACTIVATED:
            break
        if caster.is_strict and is_sequence_running(caster):
            clear_caster_outcomes(tables, task, task.cursor + 1, casters.stop - casters.start)
            break
        if caster.mode == CasterMode.EVERY:
            advance_caster_timer(tables, task, caster)
        tables.scratch.header.count = task.variable_start
        task.cursor += 1
        if must_yield(tables, task):
            return
    if tables.actor_headers[actor_slot].controls != 0:
        get_controls(tables, actor_slot).previous_buttons = get_controls(tables, actor_slot).buttons
    consume_unblocked_notifications(tables, actor_slot)
    if task.wake_condition != WakeCondition.EVERY_FRAME:
        if (
            tables.actor_headers[actor_slot].controls == 0
            or get_controls(tables, actor_slot).wake_distance < 0.0
        ):
            tables.actor_flags[actor_slot] &= ~ActorFlag.CASTERS
        tables.actor_headers[actor_slot].flags |= DirtyFlag.CASTERS_SLEEPING
        if task.wake_condition == WakeCondition.ON_ANY_CHANGE:
            tables.actor_headers[actor_slot].flags |= DirtyFlag.WAKE_ON_ANY_CHANGE
    pop_task(tables, task)

"""The activation check of a request's target, and the cause of each refusal."""

from prowess.kernel.core.actor_rows import is_alive_and_enabled
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.math import is_missing
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.core.targetability import find_untargetable_state, is_untargetable
from prowess.kernel.core.variables import get_variable
from prowess.kernel.delivery.hits import evaluate_delivery_parameter
from prowess.kernel.delivery.occlusion import (
    can_reach_target,
    evaluate_height_to_target,
    uses_terrain,
)
from prowess.kernel.delivery.range_checks import is_distance_in_range, is_target_in_range
from prowess.kernel.evaluation.formulas import compute_distance_to_target
from prowess.kernel.intrinsics import cold_function, copy_row, inline_function, kernel_function
from prowess.kernel.layout.abilities import TargetCause
from prowess.kernel.layout.catalog import Ability, Delivery
from prowess.kernel.layout.enums import (
    NONE,
    QUERY_TRUE,
    UNLIMITED_RANGE,
    DeliveryParameter,
    DeliveryShape,
    VariableKey,
)
from prowess.kernel.layout.state import MISSING, SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag


@kernel_function
def requires_target(tables: Tables, ability: Ability) -> bool:
    if ability.require_target != QUERY_TRUE:
        return True
    return (
        ability.delivery != NONE
        and tables.deliveries[ability.delivery].shape == DeliveryShape.TARGET
    )


@inline_function
def has_target_range(delivery: Delivery) -> bool:
    """Return True if activation requires the target or point to be within the delivery's range."""
    return delivery.shape == DeliveryShape.TARGET or delivery.at_target


@kernel_function
def is_invalid_target(tables: Tables, ability: Ability, target_handle: int) -> bool:
    """Check the target's tags. In a frame, call this only while no partition is writing."""
    actor_slot = target_handle & SLOT_MASK
    if is_untargetable(tables, actor_slot, ability.targetable_states) and requires_target(
        tables, ability
    ):
        return True
    return not matches_tag_query(tables, actor_slot, ability.require_target)


@cold_function
def find_refusing_state(tables: Tables, ability: Ability, target_handle: int) -> int:
    """Return the first state that makes the target untargetable for `ability`, or NONE."""
    return find_untargetable_state(tables, target_handle & SLOT_MASK, ability.targetable_states)


@kernel_function
def refuse_target(tables: Tables, cause: int) -> bool:
    """Record the `TargetCause` in `partition.target_refusal`, and return False."""
    refusal = tables.partition.target_refusal
    refusal.cause = cause
    refusal.tag = NONE
    refusal.distance = refusal.range = MISSING
    return False


@kernel_function
def refuse_target_tags(tables: Tables, state_index: int) -> bool:
    """Refuse a target that is in the untargetable `state_index`, or with NONE, for its tags."""
    refuse_target(
        tables, TargetCause.REQUIRE_TARGET if state_index == NONE else TargetCause.UNTARGETABLE
    )
    tables.partition.target_refusal.tag = state_index
    return False


@cold_function
def refuse_target_distance(tables: Tables, task: Task, max_distance: float) -> bool:
    """Refuse a target whose edge, or a point that is, farther than `max_distance`."""
    refuse_target(tables, TargetCause.OUT_OF_RANGE)
    radius = tables.bodies[task.target_handle & SLOT_MASK].radius if task.target_handle else 0.0
    tables.partition.target_refusal.distance = compute_distance_to_target(tables, task) - radius
    tables.partition.target_refusal.range = max_distance
    return False


@cold_function
def report_target_refusal(tables: Tables, task: Task) -> int:
    """Append the refusal that `validate_target` has just recorded for `task` to the results.

    Return its serial number.
    """
    result = tables.target_refusals[allocate_row(tables, tables.target_refusals.header)]
    copy_row(result, tables.partition.target_refusal)
    result.actor = tables.handles[task.actor_slot]
    result.batch = tables.frame_state.batch
    result.target = task.target_handle
    result.ability = task.asset_index
    result.serial = tables.target_refusals.header.count & 0xFFFF
    return result.serial


@cold_function
def validate_terrain(tables: Tables, task: Task, delivery: Delivery, max_distance: float) -> bool:
    max_vertical_gap = evaluate_height_to_target(tables, task, delivery, max_distance)
    if can_reach_target(tables, task, delivery, max_vertical_gap):
        return True
    is_in_sight = can_reach_target(tables, task, delivery, UNLIMITED_RANGE)
    return refuse_target(tables, TargetCause.HEIGHT if is_in_sight else TargetCause.OUT_OF_SIGHT)


@inline_function
def validate_target(tables: Tables, task: Task, ability: Ability, flagged_state: int) -> bool:
    """Return True if the task's target or point is valid and in range.

    With TaskFlag.INVALID_TARGET, `flagged_state` is the target's untargetable state, or NONE.
    When the range is checked against the point, clear the stale `task.target_handle`.
    """
    has_target = is_alive_and_enabled(tables, task.target_handle)
    if not has_target:
        if requires_target(tables, ability):
            return refuse_target(tables, TargetCause.MISSING)
    elif task.target_handle == tables.handles[task.actor_slot]:
        if not matches_tag_query(tables, task.actor_slot, ability.require_target):
            return refuse_target_tags(tables, NONE)
    elif task.flags & TaskFlag.DIRECT or tables.config.is_scripted:
        if is_invalid_target(tables, ability, task.target_handle):
            return refuse_target_tags(
                tables, find_refusing_state(tables, ability, task.target_handle)
            )
    elif task.flags & TaskFlag.INVALID_TARGET:
        return refuse_target_tags(tables, flagged_state)
    if ability.delivery == NONE:
        return True
    delivery = tables.deliveries[ability.delivery]
    if not has_target_range(delivery):
        return True
    max_distance = evaluate_delivery_parameter(tables, task, delivery, DeliveryParameter.RANGE)
    if has_target:
        is_in_range = is_target_in_range(tables, task.actor_slot, task.target_handle, max_distance)
    else:
        task.target_handle = 0
        if is_missing(get_variable(tables, task, VariableKey.POINT_X)):
            return refuse_target(tables, TargetCause.MISSING)
        is_in_range = is_distance_in_range(compute_distance_to_target(tables, task), max_distance)
    if not is_in_range:
        return refuse_target_distance(tables, task, max_distance)
    return not uses_terrain(tables) or validate_terrain(tables, task, delivery, max_distance)

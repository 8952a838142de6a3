"""Read an actor's properties, and set its buttons and aim."""

from prowess.kernel.abilities.activation_checks import is_ability_active, preview_activation
from prowess.kernel.abilities.descriptions import describe_ability
from prowess.kernel.abilities.waits import is_button_down
from prowess.kernel.core.actor_rows import ensure_controls, get_actor_time
from prowess.kernel.core.dirty_flags import set_actor_flag, wake_casters
from prowess.kernel.core.grants import get_granted_level
from prowess.kernel.core.tags import has_tag
from prowess.kernel.effects.descriptions import describe_effect
from prowess.kernel.evaluation.effect_terms import sum_pools
from prowess.kernel.evaluation.formulas import (
    get_cooldown_seconds,
    get_remaining_charges,
    get_remaining_seconds,
    get_stack_count,
)
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.state import ActorFlag, DirtyFlag
from prowess.kernel.layout.tables import Tables


@kernel_function
def get_actor_property(
    tables: Tables,
    operation: int,
    actor_slot: int,
    asset_index: int,
    target_handle: int,
    level: int,
) -> float:
    if operation == ActorOperation.HAS_TAG:
        return float(has_tag(tables, actor_slot, asset_index))
    if operation == ActorOperation.GET_STACKS:
        return float(get_stack_count(tables, actor_slot, asset_index))
    if operation == ActorOperation.GET_ABSORB:
        return sum_pools(tables, actor_slot, asset_index)
    if operation == ActorOperation.CAN_ACTIVATE:
        reports_refusal = tables.partition.arguments.count > 0  # a batch reads them from the table
        return float(
            preview_activation(
                tables, actor_slot, asset_index, target_handle, level, reports_refusal
            )
        )
    if operation == ActorOperation.DESCRIBE_ABILITY or operation == ActorOperation.EXPLAIN_ABILITY:
        lists_modifiers = operation == ActorOperation.EXPLAIN_ABILITY
        return describe_ability(
            tables, actor_slot, asset_index, target_handle, level, lists_modifiers
        )
    if operation == ActorOperation.DESCRIBE_EFFECT:
        return describe_effect(tables, actor_slot, asset_index, target_handle, level)
    if operation == ActorOperation.GET_CHARGES:
        return float(get_remaining_charges(tables, actor_slot, tables.abilities[asset_index]))
    if operation == ActorOperation.IS_RUNNING:
        return float(is_ability_active(tables, actor_slot, asset_index))
    if operation == ActorOperation.GET_LEVEL:
        return float(get_granted_level(tables, actor_slot, asset_index))
    if operation == ActorOperation.GET_BUTTON:
        return float(is_button_down(tables, actor_slot, asset_index))
    now = tables.clock.now
    tables.clock.now = get_actor_time(tables, actor_slot)
    if operation == ActorOperation.GET_REMAINING:
        seconds = get_remaining_seconds(tables, actor_slot, asset_index)
    else:
        seconds = get_cooldown_seconds(tables, actor_slot, tables.abilities[asset_index])
    tables.clock.now = now
    return seconds


@kernel_function
def set_actor_control(
    tables: Tables,
    operation: int,
    actor_slot: int,
    asset_index: int,
    target_handle: int,
    amount: float,
) -> None:
    controls = ensure_controls(tables, actor_slot)
    if operation == ActorOperation.SET_BUTTON:
        controls.buttons = (
            controls.buttons & ~(1 << asset_index) | int(amount != 0.0) << asset_index
        )
        wake_casters(tables, actor_slot)
        if tables.actor_headers[actor_slot].flags & DirtyFlag.HAS_WAITS:
            set_actor_flag(tables, actor_slot, ActorFlag.WAITS)
    elif operation == ActorOperation.SET_AIM:
        controls.aim = target_handle
        controls.aims_at_point = asset_index != 0
        controls.aim_x = controls.aim_z = 0.0
    elif operation == ActorOperation.SET_AIM_X:
        controls.aim_x = amount
    else:
        controls.aim_z = amount

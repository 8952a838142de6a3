"""Write the agents' action masks. They describe the frames in which an action will be served."""

from prowess.kernel.abilities.activation_checks import check_owner_requirements
from prowess.kernel.abilities.cooldowns import is_on_cooldown
from prowess.kernel.abilities.target_checks import validate_target
from prowess.kernel.abilities.waits import is_button_down
from prowess.kernel.core.grants import get_granted_level
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.core.tasks import pop_task, push_task
from prowess.kernel.delivery.range_checks import is_target_in_range
from prowess.kernel.fights.forecasts import (
    FORECAST_SLOT,
    end_forecast,
    has_event_due,
    try_advance_forecast,
    try_begin_forecast,
)
from prowess.kernel.fights.seats import get_seat, is_squad_active, resolve_target_handle
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.agents import ActionTarget, AgentAction, AgentActionType, AgentSpec
from prowess.kernel.layout.enums import NONE, QUERY_FALSE
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag, TaskType
from prowess.kernel.layout.types import Table, host_i8


@inline_function
def get_closing_step(tables: Tables, actor_handle: int, other_handle: int) -> float:
    """Return the distance per frame that the actor's tactics move it toward the other."""
    approach = tables.fighters[actor_handle & SLOT_MASK].approach
    return approach.step_length if approach.foe_handle == other_handle else 0.0


@inline_function
def passes_owner_checks(tables: Tables, task: Task, ability_index: int) -> bool:
    ability = tables.abilities[ability_index]
    tables.scratch.header.count = task.variable_start
    task.asset_index = task.ability_index = ability_index
    if not tables.agent_config.masks_owner_checks:
        task.level = get_granted_level(tables, task.actor_slot, ability_index)
        return task.level != 0
    if is_on_cooldown(tables, task.actor_slot, ability, NONE):
        return False
    task.level = NONE
    return check_owner_requirements(tables, task) == Outcome.ACTIVATED


@inline_function
def passes_target_checks(
    tables: Tables, task: Task, action: AgentAction, elapsed_frames: int
) -> bool:
    """Check the task's target, at the distance that `elapsed_frames` of tactics will leave."""
    if action.target == ActionTarget.POINT:
        return True
    target_handle = task.target_handle
    body = tables.bodies[target_handle & SLOT_MASK]
    radius = body.radius
    if elapsed_frames > 0 and target_handle != 0 and not tables.agent_config.is_attached:
        closing_step = get_closing_step(tables, task.source_handle, target_handle)
        closing_step += get_closing_step(tables, target_handle, task.source_handle)
        # Ranges are measured to the target's edge, so a larger radius is a shorter distance.
        body.radius += max(closing_step, 0.0) * elapsed_frames
    is_valid = is_target_in_range(
        tables, task.actor_slot, target_handle, action.max_distance
    ) and validate_target(tables, task, tables.abilities[action.asset_index], NONE)
    body.radius = radius
    return is_valid


@kernel_function
def unmask_abilities(
    tables: Tables,
    squad_index: int,
    agent_row: int,
    spec: AgentSpec,
    actor_slot: int,
    frame_number: int,
    masks: Table[host_i8],
) -> None:
    """Unmask what the agent, or its forecast copy, can activate in that frame of the step."""
    config = tables.agent_config
    random_state = tables.actor_headers[actor_slot].random_state
    tables.clock.now += frame_number * config.dt
    task = push_task(tables, TaskType.ACTIVATE, actor_slot, NONE)
    task.flags = TaskFlag.DIRECT
    task.amount = 0.0
    offset = agent_row * config.action_count - spec.actions.start
    elapsed_frames = frame_number - 1
    checked_ability = NONE
    is_ready = is_blocked = False
    checked_query = QUERY_FALSE
    for row_index in range(spec.actions.start, spec.actions.stop):
        action = tables.agent_actions[row_index]
        if action.action_type != AgentActionType.ACTIVATE or masks[offset + row_index] != 0:
            continue
        # Abilities often share one `blocked_by` query, such as for a stun, so reuse its result.
        query = tables.abilities[action.asset_index].blocked_by
        if query != checked_query and config.masks_owner_checks:
            checked_query = query
            is_blocked = matches_tag_query(tables, actor_slot, query)
        if is_blocked:
            continue
        task.target_handle = resolve_target_handle(
            tables, squad_index, agent_row, task.source_handle, action.target
        )
        if task.target_handle == 0 and action.target >= 0:
            continue
        if action.asset_index != checked_ability or tables.abilities[checked_ability].reads_target:
            checked_ability = action.asset_index
            is_ready = passes_owner_checks(tables, task, checked_ability)
        if is_ready and passes_target_checks(tables, task, action, elapsed_frames):
            masks[offset + row_index] = 1
    pop_task(tables, task)
    tables.clock.now -= frame_number * config.dt
    tables.actor_headers[actor_slot].random_state = random_state


@inline_function
def is_control_available(
    tables: Tables, squad_index: int, agent_row: int, actor_handle: int, action: AgentAction
) -> bool:
    if action.action_type == AgentActionType.WALK:
        return True
    if action.action_type == AgentActionType.STANCE:
        return tables.agent_states[agent_row].stance_index != action.asset_index
    if action.action_type == AgentActionType.SELECT_FOE:
        return (
            resolve_target_handle(tables, squad_index, agent_row, actor_handle, action.target) != 0
        )
    if action.action_type == AgentActionType.PRESS or action.action_type == AgentActionType.RELEASE:
        return is_button_down(tables, actor_handle & SLOT_MASK, action.asset_index) != (
            action.action_type == AgentActionType.PRESS
        )
    return False


@inline_function
def may_have_target(tables: Tables, agent_row: int, action: AgentAction) -> bool:
    first_row = agent_row * tables.agent_config.max_block_count
    return action.target < 0 or tables.observed_seats[first_row + action.target] != NONE


@kernel_function
def try_write_action_mask(
    tables: Tables, squad_index: int, agent_row: int, spec: AgentSpec, masks: Table[host_i8]
) -> bool:
    """Unmask each action that is valid in the first or the last frame of the next step.

    Return False if a table needs more capacity. A forecast may then be in progress.
    """
    config = tables.agent_config
    seat = get_seat(tables, squad_index, spec.seat_index)
    is_active = seat.is_present and is_squad_active(tables, squad_index)
    offset = agent_row * config.action_count
    for column in range(config.action_count):
        masks[offset + column] = 0
    has_targets = False
    for row_index in range(spec.actions.start, spec.actions.stop):
        action = tables.agent_actions[row_index]
        if action.action_type == AgentActionType.ACTIVATE:
            has_targets = has_targets or may_have_target(tables, agent_row, action)
        elif action.action_type == AgentActionType.WAIT or (
            is_active and is_control_available(tables, squad_index, agent_row, seat.handle, action)
        ):
            masks[offset + row_index - spec.actions.start] = 1
    if not is_active:
        return True
    actor_slot = seat.handle & SLOT_MASK
    if not config.masks_owner_checks:
        if has_targets:
            unmask_abilities(tables, squad_index, agent_row, spec, actor_slot, 1, masks)
        return True
    frame_number = 1
    while frame_number != 0:
        time_flicks = tables.clock.now + frame_number * config.dt
        # A copy would run the game's ability code in a scripted world.
        if has_event_due(tables, actor_slot, time_flicks) and not tables.config.is_scripted:
            if actor_slot != FORECAST_SLOT and not try_begin_forecast(tables, actor_slot):
                return False
            actor_slot = FORECAST_SLOT
            if not try_advance_forecast(tables, time_flicks):
                return False
        unmask_abilities(tables, squad_index, agent_row, spec, actor_slot, frame_number, masks)
        frame_number = config.frames_per_step if frame_number < config.frames_per_step else 0
    if actor_slot == FORECAST_SLOT:
        end_forecast(tables)
    return True

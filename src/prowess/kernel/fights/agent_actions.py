"""Start the agents' actions, and hold them through the frames of a step."""

from prowess.kernel.abilities.cooldowns import is_on_cooldown
from prowess.kernel.actors.properties import set_actor_control
from prowess.kernel.core.actor_rows import get_controls, get_instance
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.messages import add_request_variable, allocate_request
from prowess.kernel.evaluation.formulas import evaluate_for_actor
from prowess.kernel.fights.seats import (
    compute_seat_distance,
    get_next_wait_time,
    get_seat,
    get_visible_foe,
    is_fighter_active,
    is_squad_active,
    resolve_target_handle,
)
from prowess.kernel.intrinsics import copy_row, inline_function, kernel_function, sqrt
from prowess.kernel.layout.agents import (
    ActionTarget,
    AgentAction,
    AgentActionType,
    AgentSpec,
    AgentState,
    SeatState,
)
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NEVER, NONE, VariableKey
from prowess.kernel.layout.state import SLOT_MASK, ActivationState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import TaskFlag, TaskType
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.movement.approach import choose_step_direction, is_valid_foe
from prowess.kernel.movement.facing import turn_fighter, update_stale_yaw
from prowess.kernel.movement.walking import MAX_MOVE_SPEED, compute_speed, has_movement, set_move
from prowess.kernel.spatial.sliding import displace_body


@inline_function
def get_unit_disc_scale(x: float, z: float) -> float:
    return 1.0 / max(sqrt(x * x + z * z), 1.0)


@kernel_function
def start_action(tables: Tables, squad_index: int, agent_row: int, spec: AgentSpec) -> None:
    """Read the agent's inputs. An index past its own actions is padding, and waits."""
    config = tables.agent_config
    state = tables.agent_states[agent_row]
    seat = get_seat(tables, squad_index, spec.seat_index)
    actor_slot = seat.handle & SLOT_MASK
    state.held_action = NONE
    seat.move_x = seat.move_z = 0.0
    seat.target_handle = 0
    if not is_fighter_active(tables, seat.handle):
        return
    if config.has_move_inputs:
        scale = get_unit_disc_scale(state.move_x, state.move_z)
        seat.move_x = state.move_x * scale
        seat.move_z = state.move_z * scale
    if config.aim_distance > 0.0:
        scale = get_unit_disc_scale(state.aim_x, state.aim_z) * config.aim_distance
        state.point_x = tables.bodies[actor_slot].x + state.aim_x * scale
        state.point_z = tables.bodies[actor_slot].z + state.aim_z * scale
    if not 0 <= state.action_index < spec.actions.stop - spec.actions.start:
        return
    action = tables.agent_actions[spec.actions.start + state.action_index]
    action_type = action.action_type
    if action_type == AgentActionType.WALK:
        seat.move_x = action.direction_x
        seat.move_z = action.direction_z
    elif action_type == AgentActionType.ACTIVATE or action_type == AgentActionType.SELECT_FOE:
        target_handle = resolve_target_handle(
            tables, squad_index, agent_row, seat.handle, action.target
        )
        if action_type == AgentActionType.SELECT_FOE:
            state.selected_foe = target_handle if target_handle != 0 else state.selected_foe
        elif target_handle != 0 or action.target < 0:
            state.held_action = spec.actions.start + state.action_index
            seat.target_handle = target_handle
    elif action_type == AgentActionType.STANCE:
        state.stance_index = action.asset_index
        state.min_distance = action.min_distance
        state.max_distance = action.max_distance
        if not config.is_attached:
            tables.fighters[actor_slot].tactics_index = action.asset_index
    elif action_type == AgentActionType.PRESS or action_type == AgentActionType.RELEASE:
        is_down = float(action_type == AgentActionType.PRESS)
        set_actor_control(
            tables, ActorOperation.SET_BUTTON, actor_slot, action.asset_index, 0, is_down
        )


@kernel_function
def select_seated_foe(tables: Tables, squad_index: int, actor_slot: int, spec: AgentSpec) -> int:
    """Return the enemy seat with the lowest score, then the nearest; with none, the actor's aim."""
    best_handle = 0
    lowest_score = best_distance = 0.0
    for seat_index in range(tables.agent_config.seat_count):
        handle = get_seat(tables, squad_index, seat_index).handle
        is_enemy = tables.seat_specs[seat_index].team != tables.seat_specs[spec.seat_index].team
        if is_enemy and is_valid_foe(tables, handle) and is_fighter_active(tables, handle):
            score = evaluate_for_actor(tables, actor_slot, handle, spec.foe_score)
            distance = compute_seat_distance(tables, squad_index, actor_slot, seat_index)
            is_nearer = score == lowest_score and distance < best_distance
            if best_handle == 0 or score < lowest_score or is_nearer:
                best_handle = handle
                lowest_score = score
                best_distance = distance
    return best_handle if best_handle != 0 else get_controls(tables, actor_slot).aim


@inline_function
def update_foe(
    tables: Tables, squad_index: int, actor_slot: int, spec: AgentSpec, state: AgentState
) -> None:
    """Apply the agent's selection of a foe. In a fight, its tactics select one otherwise."""
    foe_handle = state.selected_foe
    if foe_handle == 0 or not is_valid_foe(tables, foe_handle):
        if not tables.agent_config.is_attached:
            return
        foe_handle = select_seated_foe(tables, squad_index, actor_slot, spec)
    tables.fighters[actor_slot].target_handle = foe_handle
    get_controls(tables, actor_slot).aim = foe_handle


@inline_function
def is_unbounded_mover(tables: Tables, actor_slot: int) -> bool:
    return (
        tables.catalog_flags.has_movement
        and tables.fight_controller.bounds >= MAX_MOVE_SPEED
        and has_movement(tables, tables.bodies[actor_slot])
    )


@inline_function
def move_agent(
    tables: Tables, actor_slot: int, spec: AgentSpec, x: float, z: float, max_length: float
) -> None:
    """Move for one frame along (x, z), whose length is the fraction of the agent's speed."""
    body = tables.bodies[actor_slot]
    is_mover = tables.catalog_flags.has_movement and has_movement(tables, body)
    bounds = tables.fight_controller.bounds
    if is_unbounded_mover(tables, actor_slot) and max_length >= MAX_MOVE_SPEED:
        # Nothing shortens the step, so the speed does not matter.
        tables.movers[actor_slot].move_x = x + 0.0
        tables.movers[actor_slot].move_z = z + 0.0
        return
    if is_mover:
        speed = compute_speed(tables, actor_slot, tables.kinds[body.kind])
    else:
        foe_handle = tables.fighters[actor_slot].target_handle
        speed = evaluate_for_actor(tables, actor_slot, foe_handle, spec.speed)
    length = max(min(speed, MAX_MOVE_SPEED), 0.0) * (tables.agent_config.dt / FLICKS_PER_SECOND)
    delta_x = x * min(length, max_length)
    delta_z = z * min(length, max_length)
    end_x = body.x + delta_x
    end_z = body.z + delta_z
    if not tables.agent_config.is_attached and end_x * end_x + end_z * end_z > bounds * bounds:
        scale = bounds / sqrt(end_x * end_x + end_z * end_z)
        delta_x = end_x * scale - body.x
        delta_z = end_z * scale - body.z
    if is_mover:
        scale = 1.0 / length if length > 0.0 else 0.0
        set_move(tables.movers[actor_slot], delta_x * scale, delta_z * scale)
    elif tables.terrain.blocks & Blocks.MOVEMENT:
        displace_body(tables, body, delta_x, delta_z)
    else:
        body.x += delta_x
        body.z += delta_z


@inline_function
def stop_agent(tables: Tables, actor_slot: int) -> None:
    if tables.catalog_flags.has_movement:
        tables.movers[actor_slot].move_x = tables.movers[actor_slot].move_z = 0.0


@kernel_function
def steer_attached_agent(
    tables: Tables, actor_slot: int, spec: AgentSpec, state: AgentState
) -> None:
    """Face the foe and keep it in range, as the fight controller would."""
    approach = tables.agent_config.approach
    approach.foe_handle = tables.fighters[actor_slot].target_handle
    stop_agent(tables, actor_slot)
    if not is_valid_foe(tables, approach.foe_handle):
        return
    body = tables.bodies[actor_slot]
    foe = tables.bodies[approach.foe_handle & SLOT_MASK]
    turn_fighter(tables, actor_slot, foe.x - body.x, foe.z - body.z)
    update_stale_yaw(tables, actor_slot)
    if choose_step_direction(tables, approach, actor_slot, state.min_distance, state.max_distance):
        x = approach.direction_x * approach.step_length
        z = approach.direction_z * approach.step_length
        move_agent(tables, actor_slot, spec, x, z, approach.remaining_distance)


@inline_function
def find_request_lag(tables: Tables, actor_slot: int, state: AgentState, frame_time: int) -> int:
    """Return the flicks from the actor's last expiry or delay to the frame at `frame_time`, or 0.

    Like a priority list's cast, the activation counts from then, so its rate does not depend on dt.
    """
    lag_flicks = NEVER if state.wait_lag == NONE else state.wait_lag + tables.agent_config.dt
    if tables.next_timer_times[actor_slot] <= frame_time:
        for index in range(tables.actor_headers[actor_slot].effects.count):
            instance = get_instance(tables, actor_slot, index)
            if (
                tables.clock.now < instance.end_time <= frame_time
                and instance.activation_state != ActivationState.REMOVED
            ):
                lag_flicks = min(lag_flicks, frame_time - instance.end_time)
    return 0 if lag_flicks == NEVER else lag_flicks


@inline_function
def request_ability(
    tables: Tables, seat: SeatState, state: AgentState, action: AgentAction, frame_time: int
) -> None:
    actor_slot = seat.handle & SLOT_MASK
    is_attached = tables.agent_config.is_attached
    # An attached actor's next frame may be longer than `dt`.
    if not is_attached and tables.next_timer_times[actor_slot] > frame_time:
        if is_on_cooldown(tables, actor_slot, tables.abilities[action.asset_index], NONE):
            return
    queue = tables.ability_requests
    request = allocate_request(tables, queue, TaskType.ACTIVATE, seat.handle, action.asset_index)
    request.other_handle = seat.target_handle
    request.flags = TaskFlag.SILENT
    if not is_attached:
        request.amount = float(-find_request_lag(tables, actor_slot, state, frame_time))
    if action.target == ActionTarget.FOE:
        request.other_handle = get_visible_foe(tables, seat.handle, state)
        request.flags |= 0 if state.is_foe_hidden else TaskFlag.AIMED
    elif action.target == ActionTarget.POINT:
        add_request_variable(tables, queue, request, VariableKey.POINT_X, state.point_x)
        add_request_variable(tables, queue, request, VariableKey.POINT_Z, state.point_z)


@inline_function
def hold_action(tables: Tables, squad_index: int, state: AgentState, spec: AgentSpec) -> bool:
    """Apply the action for the next frame. Return False if repeating that would change nothing."""
    config = tables.agent_config
    seat = get_seat(tables, squad_index, spec.seat_index)
    actor_slot = seat.handle & SLOT_MASK
    if not is_fighter_active(tables, seat.handle):
        if config.is_steered and tables.handles[actor_slot] == seat.handle:
            stop_agent(tables, actor_slot)
        return False
    update_foe(tables, squad_index, actor_slot, spec, state)
    needs_steering = state.selected_foe != 0
    if not config.controls_movement:
        if config.is_steered:
            steer_attached_agent(tables, actor_slot, spec, state)
    elif seat.move_x != 0.0 or seat.move_z != 0.0:
        move_agent(tables, actor_slot, spec, seat.move_x, seat.move_z, MAX_MOVE_SPEED)
        needs_steering |= not is_unbounded_mover(tables, actor_slot)
    else:
        stop_agent(tables, actor_slot)
    if config.aim_distance > 0.0:
        # A target takes precedence over a point, so the aim of casters is one or the other.
        controls = get_controls(tables, actor_slot)
        controls.aims_at_point = seat.target_handle == 0
        controls.aim = 0 if controls.aims_at_point else tables.fighters[actor_slot].target_handle
        controls.aim_x = state.point_x if controls.aims_at_point else 0.0
        controls.aim_z = state.point_z if controls.aims_at_point else 0.0
    frame_time = tables.clock.now + config.dt
    if state.held_action != NONE:
        request_ability(tables, seat, state, tables.agent_actions[state.held_action], frame_time)
    wait_time = get_next_wait_time(tables, actor_slot)
    state.wait_lag = frame_time - wait_time if tables.clock.now < wait_time <= frame_time else NONE
    if needs_steering and not config.is_attached:
        fight = tables.fights[squad_index]
        fight.next_check_time = fight.next_steering_time = 0
    has_waits = tables.waits.header.count > 0
    return needs_steering or state.held_action != NONE or config.aim_distance > 0.0 or has_waits


@inline_function
def try_reserve_agent_requests(tables: Tables) -> bool:
    request_count = tables.agent_states.header.count
    return try_reserve_rows(
        tables, tables.ability_requests.rows.header, request_count
    ) and try_reserve_rows(tables, tables.ability_requests.variables.header, 2 * request_count)


@kernel_function
def hold_actions(tables: Tables) -> None:
    """Apply each agent's action for the next frame, after `try_reserve_agent_requests`."""
    config, holding = tables.agent_config, tables.holding_agents
    agent_count = tables.agent_specs.header.count
    # While the controller's caches are valid, the agents that were not listed need no work.
    if not tables.fight_controller.is_skipping:
        for squad_index in range(config.squad_count):
            for agent_index in range(agent_count):
                holding[squad_index * agent_count + agent_index].squad_index = squad_index
                holding[squad_index * agent_count + agent_index].agent_index = agent_index
        config.holding_count = config.squad_count * agent_count
    holding_count = 0
    for index in range(config.holding_count):
        squad_index, agent_index = holding[index].squad_index, holding[index].agent_index
        if is_squad_active(tables, squad_index):
            state = tables.agent_states[squad_index * agent_count + agent_index]
            copy_row(holding[holding_count], holding[index])
            holding_count += hold_action(
                tables, squad_index, state, tables.agent_specs[agent_index]
            )
    config.holding_count = holding_count

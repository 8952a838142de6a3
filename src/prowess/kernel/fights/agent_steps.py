"""One step of all agents: start their actions, run the frames, reward and observe."""

from prowess.kernel.core.capacity import pop_stop_status
from prowess.kernel.fights.action_masks import try_write_action_mask
from prowess.kernel.fights.agent_actions import (
    hold_actions,
    start_action,
    try_reserve_agent_requests,
    update_foe,
)
from prowess.kernel.fights.forecasts import FORECAST_SLOT, end_forecast, try_finish_forecast_tasks
from prowess.kernel.fights.frame_loop import run_fights
from prowess.kernel.fights.observations import write_observation
from prowess.kernel.fights.rewards import update_rewards
from prowess.kernel.fights.seats import (
    evaluate_sight,
    get_seat,
    prefetch_effect_lists,
    update_observed_seats,
    update_presence,
)
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.agents import AgentPhase
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Table, host_f32, host_i8
from prowess.kernel.scheduler.frame import invalidate_bvh


@inline_function
def is_squad_initialized(tables: Tables, squad_index: int) -> bool:
    # A fight replaces all its seats at once.
    seat_count = tables.agent_config.seat_count if tables.agent_config.is_attached else 1
    for seat_index in range(seat_count):
        seat = get_seat(tables, squad_index, seat_index)
        if seat.handle != seat.initialized_handle:
            return False
    return True


@kernel_function
def initialize_squad(tables: Tables, squad_index: int) -> None:
    """Reset the state of each agent whose actor is new."""
    agent_count = tables.agent_specs.header.count
    update_presence(tables, squad_index)
    for agent_index in range(agent_count):
        spec = tables.agent_specs[agent_index]
        seat = get_seat(tables, squad_index, spec.seat_index)
        agent_row = squad_index * agent_count + agent_index
        state = tables.agent_states[agent_row]
        if seat.handle != seat.initialized_handle:
            seat.is_agent = True
            seat.target_handle = state.selected_foe = state.outcome = 0
            seat.move_x = seat.move_z = 0.0
            state.is_terminated = state.is_truncated = state.is_foe_hidden = False
            state.held_action = state.wait_lag = NONE
            state.stance_index = spec.tactics_index
            state.min_distance = spec.min_distance
            state.max_distance = spec.max_distance
        if seat.is_present:
            sight = evaluate_sight(tables, seat)
            update_observed_seats(tables, squad_index, agent_row, spec, sight)
    for seat_index in range(tables.agent_config.seat_count):
        seat = get_seat(tables, squad_index, seat_index)
        seat.initialized_handle = seat.handle
    if not tables.agent_config.is_attached:
        update_rewards(tables, squad_index)
        for agent_index in range(agent_count):
            tables.agent_states[squad_index * agent_count + agent_index].reward = 0.0


@kernel_function
def start_actions(tables: Tables) -> None:
    agent_count = tables.agent_specs.header.count
    for squad_index in range(tables.agent_config.squad_count):
        if not is_squad_initialized(tables, squad_index):
            initialize_squad(tables, squad_index)
        for agent_index in range(agent_count):
            agent_row = squad_index * agent_count + agent_index
            start_action(tables, squad_index, agent_row, tables.agent_specs[agent_index])


@kernel_function
def queue_actions(tables: Tables, starts_actions: bool) -> int:
    """Apply the actions to one frame that the caller runs, and return the status."""
    if not try_reserve_agent_requests(tables):
        return pop_stop_status(tables)
    if starts_actions:
        start_actions(tables)
    hold_actions(tables)
    invalidate_bvh(tables)
    return Status.DONE


@inline_function
def try_observe_squad(
    tables: Tables, squad_index: int, observations: Table[host_f32], masks: Table[host_i8]
) -> bool:
    agent_count = tables.agent_specs.header.count
    update_presence(tables, squad_index)
    for agent_index in range(agent_count):
        spec = tables.agent_specs[agent_index]
        agent_row = squad_index * agent_count + agent_index
        seat = get_seat(tables, squad_index, spec.seat_index)
        if seat.is_present:
            state = tables.agent_states[agent_row]
            update_foe(tables, squad_index, seat.handle & SLOT_MASK, spec, state)
        write_observation(tables, squad_index, agent_row, spec, observations)
        if not try_write_action_mask(tables, squad_index, agent_row, spec, masks):
            return False
    return True


@kernel_function
def observe_squads(
    tables: Tables,
    observations: Table[host_f32],
    masks: Table[host_i8],
    skips_initialized: bool,
    computes_rewards: bool,
) -> int:
    """Write observations and masks from `agent_config.cursor` on, and return the status."""
    config = tables.agent_config
    if tables.handles[FORECAST_SLOT] > 0:
        if not try_finish_forecast_tasks(tables):
            return pop_stop_status(tables)
        end_forecast(tables)
    # A squad that lacked capacity is observed again from its start.
    is_repeated = config.phase == AgentPhase.OBSERVING and config.cursor != NONE
    config.phase = AgentPhase.OBSERVING
    for squad_index in range(max(config.cursor, 0), config.squad_count):
        if not is_squad_initialized(tables, squad_index):
            initialize_squad(tables, squad_index)
        elif skips_initialized and not is_repeated:
            continue
        is_repeated = False
        prefetch_effect_lists(tables, squad_index)
        if (
            not try_observe_squad(tables, squad_index, observations, masks)
            or tables.partition.stop_status != 0
        ):
            config.cursor = squad_index
            return pop_stop_status(tables)
        if computes_rewards:
            update_rewards(tables, squad_index)
    config.phase = AgentPhase.IDLE
    config.cursor = NONE
    return Status.DONE


@kernel_function
def step_agents(tables: Tables, observations: Table[host_f32], masks: Table[host_i8]) -> int:
    """Start a step, or resume it after a table has grown, and return the status."""
    config = tables.agent_config
    controller = tables.fight_controller
    if config.phase == AgentPhase.IDLE:
        start_actions(tables)
        controller.remaining_frames = config.frames_per_step
        config.phase = AgentPhase.RUNNING_FRAMES
    if config.phase == AgentPhase.RUNNING_FRAMES:
        pause_mask = tables.config.pause_mask
        tables.config.pause_mask = 0
        controller.owns_zones = controller.may_skip = True
        status = run_fights(tables)
        controller.owns_zones = controller.may_skip = False
        tables.config.pause_mask = pause_mask
        if status != Status.DONE:
            return status
        controller.is_skipping = False
    return observe_squads(tables, observations, masks, False, True)

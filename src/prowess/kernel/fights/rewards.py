"""Rewards: the change of each agent's potential over a step, plus the outcome."""

from prowess.kernel.core.actor_rows import get_attribute_value, is_alive
from prowess.kernel.fights.seat_values import get_seat_value
from prowess.kernel.fights.seats import get_seat
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.agents import AgentState, SeatFormulaIndex, SeatState
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.fights import Fight
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables


@inline_function
def update_seat_values(tables: Tables, seat: SeatState) -> None:
    """A despawned actor keeps the last values of the reward formulas."""
    config = tables.agent_config
    actor_slot = seat.handle & SLOT_MASK
    if not config.has_reward_formulas:
        seat.ally_value = 0.0
        if seat.is_present and config.health_attribute != NONE:
            seat.ally_value = get_attribute_value(
                tables, actor_slot, config.health_attribute
            ).current
        seat.enemy_value = seat.ally_value
    elif is_alive(tables, seat.handle):
        seat.ally_value = get_seat_value(tables, seat, SeatFormulaIndex.ALLY_REWARD)
        seat.enemy_value = get_seat_value(tables, seat, SeatFormulaIndex.ENEMY_REWARD)


@inline_function
def add_outcome(tables: Tables, fight: Fight, team: int, state: AgentState) -> None:
    """Flag the end of the episode, and reward its outcome once."""
    config = tables.agent_config
    is_new = not (state.is_terminated or state.is_truncated)
    state.is_truncated = fight.winner == 0 and fight.timed_out
    state.is_terminated = not state.is_truncated
    if fight.winner != 0:
        state.outcome = 1 if fight.winner == team else -1
        if is_new:
            state.reward += config.win_reward if fight.winner == team else config.loss_reward


@kernel_function
def update_rewards(tables: Tables, squad_index: int) -> None:
    """Set each agent's reward since the last call. `update_presence` must be current."""
    config = tables.agent_config
    for seat_index in range(config.seat_count):
        update_seat_values(tables, get_seat(tables, squad_index, seat_index))
    agent_count = tables.agent_specs.header.count
    summed_team = 0
    ally_total = enemy_total = 0.0
    for agent_index in range(agent_count):
        spec = tables.agent_specs[agent_index]
        team = tables.seat_specs[spec.seat_index].team
        if team != summed_team:
            summed_team = team
            ally_total = enemy_total = 0.0
            for seat_index in range(config.seat_count):
                if tables.seat_specs[seat_index].team == team:
                    ally_total += get_seat(tables, squad_index, seat_index).ally_value
                else:
                    enemy_total += get_seat(tables, squad_index, seat_index).enemy_value
        state = tables.agent_states[squad_index * agent_count + agent_index]
        seat = get_seat(tables, squad_index, spec.seat_index)
        if config.has_reward_formulas and is_alive(tables, seat.handle):
            own_value = get_seat_value(tables, seat, SeatFormulaIndex.OWN_REWARD)
            state.own_value = config.own_weight * own_value
        potential = (
            spec.ally_weight * ally_total + spec.enemy_weight * enemy_total + state.own_value
        )
        state.reward = potential - state.potential
        state.potential = potential
        if not tables.fights[squad_index].is_active:
            add_outcome(tables, tables.fights[squad_index], team, state)

"""The seats of a squad: their actors, who is undefeated, and whom an agent observes."""

from prowess.kernel.core.actor_rows import (
    get_activity,
    get_controls,
    is_alive,
    is_alive_and_enabled,
)
from prowess.kernel.evaluation.formulas import compute_distance_to_point, evaluate_for_actor
from prowess.kernel.fights.seat_values import expire_seat_values, get_seat_value
from prowess.kernel.intrinsics import inline_function, outlined_function, prefetch
from prowess.kernel.layout.agents import (
    ActionTarget,
    AgentSpec,
    AgentState,
    SeatFormulaIndex,
    SeatState,
)
from prowess.kernel.layout.enums import NEVER, NONE, UNLIMITED_RANGE
from prowess.kernel.layout.state import SLOT_MASK, Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.layout.types import Range
from prowess.kernel.spatial.obstacle_queries import is_line_clear

LIST_PREFETCH_DISTANCE = 3  # in squads
MAX_PREFETCHED_EFFECTS = 8


@inline_function
def get_seat(tables: Tables, squad_index: int, seat_index: int) -> SeatState:
    return tables.seat_states[squad_index * tables.agent_config.seat_count + seat_index]


@inline_function
def is_squad_active(tables: Tables, squad_index: int) -> bool:
    return tables.agent_config.is_attached or tables.fights[squad_index].is_active


@inline_function
def is_fighter_active(tables: Tables, actor_handle: int) -> bool:
    actor_slot = actor_handle & SLOT_MASK
    if not tables.agent_config.is_attached:
        return is_alive(tables, actor_handle) and tables.fighters[actor_slot].is_active
    return (
        is_alive_and_enabled(tables, actor_handle)
        and evaluate_for_actor(tables, actor_slot, 0, tables.agent_config.defeated) == 0.0
    )


@inline_function
def is_undefeated(tables: Tables, squad_index: int, actor_handle: int) -> bool:
    """Return True for an active fighter, or one that was deactivated only by the fight's end."""
    if is_squad_active(tables, squad_index) or not is_alive(tables, actor_handle):
        return is_fighter_active(tables, actor_handle)
    actor_slot = actor_handle & SLOT_MASK
    return (
        get_controls(tables, actor_slot).disabled_at >= tables.fights[squad_index].end_time
        and evaluate_for_actor(tables, actor_slot, 0, tables.agent_config.defeated) == 0.0
    )


@inline_function
def get_next_wait_time(tables: Tables, actor_slot: int) -> int:
    """Avoid the cache miss of reading the actor's activity, if the catalog has no waits."""
    return get_activity(tables, actor_slot).next_wait_time if tables.waits.header.count else NEVER


@inline_function
def evaluate_sight(tables: Tables, seat: SeatState) -> float:
    if not tables.agent_config.has_sight:
        return UNLIMITED_RANGE
    return max(get_seat_value(tables, seat, SeatFormulaIndex.SIGHT), 0.0)


@inline_function
def can_see_actor(tables: Tables, body: Body, other_handle: int, sight: float) -> bool:
    """Return True if the other actor's centre is nearer than `sight`, and behind no obstacle."""
    other = tables.bodies[other_handle & SLOT_MASK]
    x = other.x - body.x
    z = other.z - body.z
    if tables.agent_config.has_sight and x * x + z * z >= sight * sight:
        return False
    return not tables.agent_config.needs_line_of_sight or is_line_clear(
        tables, body.zone, body.x, body.z, other.x, other.z, Blocks.SIGHT
    )


@inline_function
def can_see_seat(tables: Tables, body: Body, seat: SeatState, sight: float) -> bool:
    return seat.is_present and can_see_actor(tables, body, seat.handle, sight)


@inline_function
def compute_seat_distance(
    tables: Tables, squad_index: int, actor_slot: int, seat_index: int
) -> float:
    body = tables.bodies[get_seat(tables, squad_index, seat_index).handle & SLOT_MASK]
    return compute_distance_to_point(tables, actor_slot, body.x, body.z)


@inline_function
def select_observed_seats(
    tables: Tables,
    squad_index: int,
    actor_slot: int,
    candidates: Range,
    first_row: int,
    block_count: int,
    sight: float,
) -> None:
    """Fill `block_count` rows of `observed_seats` with visible seats, or NONE.

    Each candidate has a fixed row if all fit. Otherwise the rows hold the nearest, in order.
    """
    observed = tables.observed_seats
    stop_row = first_row + block_count
    body = tables.bodies[actor_slot]
    if candidates.stop - candidates.start == block_count:
        for index in range(block_count):
            seat_index = tables.seat_lists[candidates.start + index]
            is_visible = can_see_seat(
                tables, body, get_seat(tables, squad_index, seat_index), sight
            )
            observed[first_row + index] = seat_index if is_visible else NONE
        return
    for row_index in range(first_row, stop_row):
        observed[row_index] = NONE
    for list_index in range(candidates.start, candidates.stop):
        seat_index = tables.seat_lists[list_index]
        if not can_see_seat(tables, body, get_seat(tables, squad_index, seat_index), sight):
            continue
        if candidates.stop - candidates.start <= block_count:
            observed[first_row + list_index - candidates.start] = seat_index
            continue
        distance = compute_seat_distance(tables, squad_index, actor_slot, seat_index)
        row_index = stop_row
        while row_index > first_row and (
            observed[row_index - 1] == NONE
            or distance < tables.observed_distances[row_index - 1 - first_row]
        ):
            row_index -= 1
            if row_index + 1 < stop_row:
                observed[row_index + 1] = observed[row_index]
                tables.observed_distances[row_index + 1 - first_row] = tables.observed_distances[
                    row_index - first_row
                ]
        if row_index < stop_row:
            observed[row_index] = seat_index
            tables.observed_distances[row_index - first_row] = distance


@outlined_function
def update_observed_seats(
    tables: Tables, squad_index: int, agent_row: int, spec: AgentSpec, sight: float
) -> None:
    actor_slot = get_seat(tables, squad_index, spec.seat_index).handle & SLOT_MASK
    first_row = agent_row * tables.agent_config.max_block_count
    select_observed_seats(
        tables, squad_index, actor_slot, spec.allies, first_row, spec.ally_block_count, sight
    )
    first_row += spec.ally_block_count
    select_observed_seats(
        tables, squad_index, actor_slot, spec.enemies, first_row, spec.enemy_block_count, sight
    )


@inline_function
def prefetch_effect_lists(tables: Tables, squad_index: int) -> None:
    """Prefetch a later squad's effects. Unlike its dense rows, they are scattered over the heap."""
    if squad_index + LIST_PREFETCH_DISTANCE >= tables.agent_config.squad_count:
        return
    for seat_index in range(tables.agent_config.seat_count):
        slot = get_seat(tables, squad_index + LIST_PREFETCH_DISTANCE, seat_index).handle & SLOT_MASK
        effects = tables.actor_headers[slot].effects
        for index in range(min(effects.count, MAX_PREFETCHED_EFFECTS)):
            prefetch(tables.instances, effects.start + index)


@outlined_function
def update_presence(tables: Tables, squad_index: int) -> None:
    for seat_index in range(tables.agent_config.seat_count):
        seat = get_seat(tables, squad_index, seat_index)
        seat.is_present = is_undefeated(tables, squad_index, seat.handle)
        expire_seat_values(tables, seat)


@inline_function
def get_visible_foe(tables: Tables, actor_handle: int, state: AgentState) -> int:
    return 0 if state.is_foe_hidden else tables.fighters[actor_handle & SLOT_MASK].target_handle


@inline_function
def resolve_target_handle(
    tables: Tables, squad_index: int, agent_row: int, actor_handle: int, target: int
) -> int:
    """Return the actor that an `ActionTarget` refers to, as of the last observation, or 0."""
    if target >= 0:
        seat_index = tables.observed_seats[agent_row * tables.agent_config.max_block_count + target]
        return 0 if seat_index == NONE else get_seat(tables, squad_index, seat_index).handle
    if target == ActionTarget.FOE:
        return get_visible_foe(tables, actor_handle, tables.agent_states[agent_row])
    return actor_handle if target == ActionTarget.SELF else 0

"""The tactics of a kind (`foe` and `move`), in a world without fights. The foe is the aim."""

from prowess.kernel.core.actor_rows import ensure_controls, get_controls
from prowess.kernel.core.metrics import is_fighter
from prowess.kernel.core.slot_groups import find_live_slot
from prowess.kernel.evaluation.formulas import evaluate_for_actor
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function
from prowess.kernel.layout.catalog import ActorKind
from prowess.kernel.layout.enums import NONE, UNLIMITED, TeamFilter
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK, ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import MAX_LISTED_FOES
from prowess.kernel.movement.approach import choose_step_direction, is_valid_foe, set_step_length
from prowess.kernel.movement.facing import compute_yaw
from prowess.kernel.movement.foe_search import select_ranked_foe, try_query_foes
from prowess.kernel.movement.walking import compute_speed
from prowess.kernel.spatial.queries import passes_team_filter

MAX_DETOUR_FRAMES = 8  # a power of two
CENSUS_INTERVAL_FRAMES = 64  # teams may change without a spawn, which affects only the speed
STAGGER_FLICKS = 436_084_783  # per spawn number, so that actors select foes in different frames


@inline_function
def is_moved_by_policy(tables: Tables, actor_slot: int) -> bool:
    """In a world without fights, only the agents of an attached policy have rows in `fighters`."""
    return is_fighter(tables, actor_slot) and tables.fighters[actor_slot].is_active


@inline_function
def has_tactics(tables: Tables, actor_slot: int) -> bool:
    kind_index = tables.bodies[actor_slot].kind
    return (
        tables.handles[actor_slot] > 0
        and kind_index != NONE
        and tables.kinds[kind_index].has_tactics
    )


@inline_function
def has_active_tactics(tables: Tables, actor_slot: int) -> bool:
    return (
        has_tactics(tables, actor_slot)
        and not is_moved_by_policy(tables, actor_slot)
        and tables.actor_flags[actor_slot] & ActorFlag.DISABLED == 0
    )


@kernel_function
def update_census(tables: Tables) -> None:
    """After a spawn or a restore, find the majority team among the actors with tactics, if any."""
    state = tables.movement_state
    if (
        state.census_spawn_count == tables.clock.spawn_count
        and state.census_generation == tables.frame_state.generation
        and not (state.has_tactics_actors and tables.clock.frame % CENSUS_INTERVAL_FRAMES == 0)
    ):
        return
    state.census_spawn_count = tables.clock.spawn_count
    state.census_generation = tables.frame_state.generation
    state.has_tactics_actors = False
    team = vote_count = 0
    slot = find_live_slot(tables, 1)
    while slot < tables.handles.header.count:
        if has_tactics(tables, slot):
            state.has_tactics_actors = True
            team = tables.bodies[slot].team if vote_count == 0 else team
            vote_count += 1 if tables.bodies[slot].team == team else -1
        slot = find_live_slot(tables, slot + 1)
    state.foe_team = team


@outlined_function
def list_foes(tables: Tables) -> None:
    """List the enemies of `foe_team`, if they are few. Its actors then need no spatial query."""
    state = tables.movement_state
    state.foe_count = 0
    slot = find_live_slot(tables, 1)
    while slot < tables.handles.header.count:
        is_enemy = passes_team_filter(TeamFilter.ENEMIES, state.foe_team, tables.bodies[slot].team)
        if is_enemy and tables.handles[slot] > 0 and is_valid_foe(tables, tables.handles[slot]):
            if state.foe_count == MAX_LISTED_FOES:
                state.foe_count = NONE
                return
            tables.listed_foes[state.foe_count] = tables.handles[slot]
            state.foe_count += 1
            tables.listed_foes.header.count = state.foe_count
        slot = find_live_slot(tables, slot + 1)


@inline_function
def select_foe(tables: Tables, actor_slot: int, kind: ActorKind) -> int:
    """Return the enemy with the lowest score, then the nearest, then the oldest; or 0.

    Return NONE if a table needs more capacity.
    """
    state = tables.movement_state
    body = tables.bodies[actor_slot]
    is_listed = state.foe_count != NONE and body.team == state.foe_team
    is_ranked = kind.foe_score.code.start != kind.foe_score.code.stop
    if not is_listed:
        ranked_foe = select_ranked_foe(tables, actor_slot, kind.foe_score) if is_ranked else 0
        if ranked_foe != 0:
            return ranked_foe
        if not try_query_foes(tables, actor_slot, UNLIMITED if is_ranked else 1, False):
            return NONE
    best_handle = 0
    lowest_score = best_distance = 0.0
    for index in range(state.foe_count if is_listed else tables.candidates.header.count):
        handle = tables.listed_foes[index] if is_listed else tables.candidates[index].handle
        other = tables.bodies[handle & SLOT_MASK]
        if other.zone != body.zone or handle & SLOT_MASK == actor_slot:
            continue
        score = 0.0
        if is_ranked:
            score = evaluate_for_actor(tables, actor_slot, handle, kind.foe_score)
        distance = (other.x - body.x) * (other.x - body.x) + (other.z - body.z) * (other.z - body.z)
        is_nearer = distance < best_distance or (distance == best_distance and handle < best_handle)
        if best_handle == 0 or score < lowest_score or (score == lowest_score and is_nearer):
            best_handle = handle
            lowest_score = score
            best_distance = distance
    tables.candidates.header.count = 0
    return best_handle


@inline_function
def should_keep_foe(tables: Tables, actor_slot: int, kind: ActorKind) -> bool:
    if kind.rethink_flicks == 0:
        return False
    foe_handle = get_controls(tables, actor_slot).aim
    time_flicks = (
        tables.clock.now + (tables.handles[actor_slot] >> SLOT_BITS & 1023) * STAGGER_FLICKS
    )
    return (
        time_flicks % kind.rethink_flicks >= tables.clock.dt
        and is_valid_foe(tables, foe_handle)
        and tables.bodies[foe_handle & SLOT_MASK].zone == tables.bodies[actor_slot].zone
    )


@inline_function
def can_keep_detour(tables: Tables, actor_slot: int, step_length: float) -> bool:
    """Return True in the frames between two path look-ups, which are less than a radius apart."""
    mover = tables.movers[actor_slot]
    interval_mask = MAX_DETOUR_FRAMES - 1
    while (
        interval_mask > 0 and (interval_mask + 1) * step_length > tables.bodies[actor_slot].radius
    ):
        interval_mask >>= 1
    # Runs of actors share a frame, which keeps the branch predictable.
    phase = tables.clock.frame + (tables.handles[actor_slot] >> SLOT_BITS + 4)
    is_at_full_speed = mover.move_x * mover.move_x + mover.move_z * mover.move_z > 0.99
    return phase & interval_mask != 0 and is_at_full_speed


@inline_function
def plan_actor_tactics(tables: Tables, actor_slot: int, dt_seconds: float) -> None:
    """Select the foe, plan the step and turn. If `stop_status` is set, it must be repeated."""
    body = tables.bodies[actor_slot]
    kind = tables.kinds[body.kind]
    approach = tables.approaches[actor_slot]
    controls = ensure_controls(tables, actor_slot)
    approach.foe_handle = (
        controls.aim
        if should_keep_foe(tables, actor_slot, kind)
        else select_foe(tables, actor_slot, kind)
    )
    if approach.foe_handle == NONE:
        return
    controls.aim = approach.foe_handle
    controls.aims_at_point = False
    if approach.foe_handle == 0:
        return
    if kind.follows_foe and choose_step_direction(
        tables, approach, actor_slot, kind.min_range, kind.max_range
    ):
        approach.speed = compute_speed(tables, actor_slot, kind)
        length = approach.speed * dt_seconds
        keeps_detour = can_keep_detour(tables, actor_slot, length)
        set_step_length(tables, approach, actor_slot, length, keeps_detour)
    if tables.partition.stop_status != 0 or (
        tables.movers[actor_slot].has_root_motion and kind.has_movement
    ):
        return
    foe = tables.bodies[approach.foe_handle & SLOT_MASK]
    if approach.step_length > 0.0:
        body.yaw = compute_yaw(approach.direction_x, approach.direction_z)
    elif foe.x != body.x or foe.z != body.z:
        body.yaw = compute_yaw(foe.x - body.x, foe.z - body.z)


@outlined_function
def try_plan_tactics(tables: Tables, dt_seconds: float) -> bool:
    """Plan every actor's step from `movement_state.cursor`. Return False if capacity is needed."""
    state = tables.movement_state
    tables.foe_rankings.header.count = 0
    actor_slot = find_live_slot(tables, state.cursor)
    while actor_slot < tables.handles.header.count:
        tables.approaches[actor_slot].step_length = 0.0
        if has_active_tactics(tables, actor_slot):
            random_state = tables.actor_headers[actor_slot].random_state
            plan_actor_tactics(tables, actor_slot, dt_seconds)
            if tables.partition.stop_status != 0:
                tables.actor_headers[actor_slot].random_state = random_state
                state.cursor = actor_slot
                return False
        actor_slot = find_live_slot(tables, actor_slot + 1)
    return True

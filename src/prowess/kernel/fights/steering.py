"""Target selection and movement of fighters."""

from prowess.kernel.core.actor_rows import get_controls
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.math import is_empty
from prowess.kernel.evaluation.formulas import (
    compute_distance_to_point,
    evaluate_for_actor,
    is_cacheable,
)
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function, sqrt
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.fights import MAX_FIGHTERS, Fight
from prowess.kernel.layout.state import SLOT_MASK, Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.movement.approach import (
    choose_step_direction,
    get_step_length,
    is_valid_foe,
    needs_navigation,
    set_step_length,
)
from prowess.kernel.movement.facing import turn_fighter, update_stale_yaw
from prowess.kernel.movement.flow_fields import try_reserve_flow_fields
from prowess.kernel.movement.lattices import find_or_create_lattice
from prowess.kernel.movement.walking import MAX_MOVE_SPEED, has_movement, set_move
from prowess.kernel.spatial.sliding import displace_body

# The steps of several fights are applied in one loop, which overlaps their divisions.
MAX_PLANNED_STEPS = 64


@inline_function
def get_move_speed(tables: Tables, actor_slot: int) -> float:
    fighter = tables.fighters[actor_slot]
    if fighter.speed >= 0.0:
        return fighter.speed
    formula = tables.tactics[fighter.tactics_index].speed
    speed = max(
        min(evaluate_for_actor(tables, actor_slot, fighter.target_handle, formula), MAX_MOVE_SPEED),
        0.0,
    )
    if is_cacheable(tables, formula):
        fighter.speed = speed
    return speed


@inline_function
def select_fight_target(tables: Tables, fight: Fight, actor_slot: int) -> None:
    fighter = tables.fighters[actor_slot]
    best_handle = 0
    lowest_score = best_distance = 0.0
    other_slot = fight.first_slot
    while other_slot != 0:
        target_handle = tables.fighters[other_slot].handle
        if tables.bodies[other_slot].team != tables.bodies[actor_slot].team and is_valid_foe(
            tables, target_handle
        ):
            score = evaluate_for_actor(
                tables, actor_slot, target_handle, tables.tactics[fighter.tactics_index].score
            )
            distance = compute_distance_to_point(
                tables, actor_slot, tables.bodies[other_slot].x, tables.bodies[other_slot].z
            )
            if (
                best_handle == 0
                or score < lowest_score
                or (score == lowest_score and distance < best_distance)
            ):
                best_handle = target_handle
                lowest_score = score
                best_distance = distance
        other_slot = tables.fighters[other_slot].next_slot
    fighter.target_handle = get_controls(tables, actor_slot).aim = best_handle
    if best_distance == 0.0:
        update_stale_yaw(tables, actor_slot)  # no turn follows that would replace the facing
    # Root motion may have rotated the fighter, so invalidate the cached facing.
    fighter.facing_x = fighter.facing_z = 0.0


@inline_function
def plan_move_step(tables: Tables, actor_slot: int) -> bool:
    """Face the target and compute this frame's step. Return False if it is sure to stand."""
    fighter = tables.fighters[actor_slot]
    approach = fighter.approach
    tactics = tables.tactics[fighter.tactics_index]
    approach.step_length = 0.0
    approach.foe_handle = fighter.target_handle
    if fighter.target_handle == 0:
        return False
    target = tables.bodies[fighter.target_handle & SLOT_MASK]
    body = tables.bodies[actor_slot]
    turn_fighter(tables, actor_slot, target.x - body.x, target.z - body.z)
    if is_empty(tactics.speed.code) and tactics.speed.constant <= 0.0:
        return False
    if not choose_step_direction(
        tables, approach, actor_slot, tactics.min_distance, tactics.max_distance
    ):
        return False
    length = get_move_speed(tables, actor_slot) * tables.fight_controller.dt_seconds
    set_step_length(tables, approach, actor_slot, length, False)
    return (length != 0.0) | (fighter.speed < 0.0)  # an uncached speed may change


@inline_function
def is_mover(tables: Tables, body: Body) -> bool:
    return tables.catalog_flags.has_movement and has_movement(tables, body)


@inline_function
def apply_move_step(tables: Tables, actor_slot: int) -> None:
    """Displace the fighter or, if its kind has `movement`, write its `move` for the next frame."""
    fighter = tables.fighters[actor_slot]
    approach = fighter.approach
    target = tables.fighters[fighter.target_handle & SLOT_MASK]
    length = get_step_length(approach, target.approach, fighter.handle)
    body = tables.bodies[actor_slot]
    x = body.x + approach.direction_x * length
    z = body.z + approach.direction_z * length
    bounds = tables.fight_controller.bounds
    distance_squared = x * x + z * z
    if distance_squared > bounds * bounds:
        scale = compute_bounds_scale(bounds, distance_squared)
        x *= scale
        z *= scale
    if is_mover(tables, body):
        full_length = abs(approach.step_length)
        set_move(tables.movers[actor_slot], (x - body.x) / full_length, (z - body.z) / full_length)
    elif tables.terrain.blocks & Blocks.MOVEMENT:
        displace_body(tables, body, x - body.x, z - body.z)
    else:
        body.x = x
        body.z = z


@outlined_function
def compute_bounds_scale(bounds: float, distance_squared: float) -> float:
    """Not inlined, or the compiler would run the square root and division for every step."""
    return bounds / sqrt(distance_squared)


@outlined_function
def try_reserve_navigation(tables: Tables, fight: Fight) -> bool:
    """Create the lattices that `plan_fight_steps` needs. Return False if capacity is needed."""
    for _ in range(2):  # the first round may discard the cached lattices
        actor_slot = fight.first_slot
        while actor_slot != 0:
            if find_or_create_lattice(tables, 0, tables.bodies[actor_slot].radius) == NONE:
                return False
            actor_slot = tables.fighters[actor_slot].next_slot
    return try_reserve_flow_fields(tables, fight.fighter_count)


@inline_function
def try_reserve_steps(tables: Tables) -> bool:
    """Reserve the jobs of MAX_PLANNED_STEPS steps and one more fight."""
    job_count = min(tables.fighters.header.count, MAX_PLANNED_STEPS + MAX_FIGHTERS)
    return try_reserve_rows(tables, tables.jobs.header, job_count)


@outlined_function
def update_fight_targets(tables: Tables, fight: Fight, should_retarget: bool) -> None:
    """Replace the fighters' invalid targets or, with `should_retarget`, all of them."""
    if should_retarget:
        fight.retarget_time = tables.clock.now + tables.fight_controller.retarget_interval
    actor_slot = fight.first_slot
    while actor_slot != 0:
        fighter = tables.fighters[actor_slot]
        if fighter.is_active and (
            should_retarget or not is_valid_foe(tables, fighter.target_handle)
        ):
            select_fight_target(tables, fight, actor_slot)
        actor_slot = fighter.next_slot


@inline_function
def plan_fight_steps(tables: Tables, fight: Fight, has_changed: bool) -> None:
    """Add a job for each fighter that steps, after `try_reserve_steps` and any navigation.

    No step is applied before all are planned, so list order favours no fighter. Unless
    `has_changed`, every target is known to be as valid as it was in the last frame.
    """
    if has_changed or tables.clock.now >= fight.retarget_time:
        update_fight_targets(tables, fight, tables.clock.now >= fight.retarget_time)
    has_steps = False
    job_count = tables.jobs.header.count
    actor_slot = fight.first_slot
    while actor_slot != 0:
        fighter = tables.fighters[actor_slot]
        if fighter.is_active:
            previous_length = fighter.approach.step_length
            has_steps |= plan_move_step(tables, actor_slot)
            if abs(fighter.approach.step_length) > 0.0:
                tables.jobs[job_count].actor_slot = actor_slot
                job_count += 1
            elif abs(previous_length) > 0.0 and is_mover(tables, tables.bodies[actor_slot]):
                set_move(tables.movers[actor_slot], 0.0, 0.0)
        actor_slot = fighter.next_slot
    tables.jobs.header.count = job_count
    may_move = has_steps or tables.catalog_flags.has_movement
    fight.next_steering_time = 0 if may_move else min(fight.retarget_time, fight.next_check_time)


@outlined_function
def apply_planned_steps(tables: Tables) -> None:
    for job_index in range(tables.jobs.header.count):
        apply_move_step(tables, tables.jobs[job_index].actor_slot)
    tables.jobs.header.count = 0


@kernel_function
def try_start_steering(tables: Tables, fight: Fight) -> bool:
    """Steer the fighters of a new fight. Return False if capacity is needed."""
    if not try_reserve_steps(tables) or (
        needs_navigation(tables) and not try_reserve_navigation(tables, fight)
    ):
        return False
    plan_fight_steps(tables, fight, True)
    apply_planned_steps(tables)
    actor_slot = fight.first_slot
    while actor_slot != 0:
        update_stale_yaw(tables, actor_slot)
        actor_slot = tables.fighters[actor_slot].next_slot
    return True

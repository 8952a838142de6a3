"""The order of movement in stage 10: root motion and pushes, tactics, steps, then collisions."""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.math import compute_sin_cos, replace_non_finite
from prowess.kernel.core.replicas import keep_own_colliders
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function
from prowess.kernel.layout.enums import FLICKS_PER_SECOND
from prowess.kernel.layout.results import MotionResult
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import MAX_LISTED_FOES, Blocks, MovementPhase
from prowess.kernel.movement.collisions import try_reserve_colliders
from prowess.kernel.movement.fight_movement import move_fighters
from prowess.kernel.movement.neighbour_lists import (
    resolve_world_collisions,
    try_reserve_neighbour_list,
)
from prowess.kernel.movement.stepping import should_step_in_parallel, step_movers
from prowess.kernel.movement.tactics import list_foes, try_plan_tactics, update_census
from prowess.kernel.movement.walking import has_movement
from prowess.kernel.spatial.sliding import displace_body


@inline_function
def apply_root_motion(tables: Tables, motion: MotionResult, is_mover: bool) -> None:
    """Apply a frame's root motion and pushes. A mover's displacement joins its step instead."""
    body = tables.bodies[motion.actor & SLOT_MASK]
    rotation = compute_sin_cos(tables, body.yaw)
    if is_mover or tables.terrain.blocks & Blocks.MOVEMENT:
        delta_x = replace_non_finite(motion.x * rotation.cosine + motion.z * rotation.sine)
        delta_z = replace_non_finite(motion.z * rotation.cosine - motion.x * rotation.sine)
        if is_mover:
            tables.movers[motion.actor & SLOT_MASK].offset_x = delta_x
            tables.movers[motion.actor & SLOT_MASK].offset_z = delta_z
        else:
            displace_body(tables, body, delta_x, delta_z)
    else:
        body.x = replace_non_finite(body.x + motion.x * rotation.cosine + motion.z * rotation.sine)
        body.z = replace_non_finite(body.z + motion.z * rotation.cosine - motion.x * rotation.sine)
    body.y = replace_non_finite(body.y + motion.y)
    body.yaw = replace_non_finite(body.yaw + motion.yaw)


@kernel_function
def collect_mover_motions(tables: Tables) -> None:
    for partition_index in range(tables.thread_state.partition_count):
        motions = tables.partitions[partition_index].motions
        for index in range(motions.header.count):
            if has_movement(tables, tables.bodies[motions[index].actor & SLOT_MASK]):
                apply_root_motion(tables, motions[index], True)


@outlined_function
def separate_colliders(tables: Tables) -> None:
    if tables.config.is_replica:
        keep_own_colliders(tables)
    if tables.clock.dt > 0:
        resolve_world_collisions(tables)
    tables.colliders.header.count = 0


@kernel_function
def try_run_movement(tables: Tables) -> bool:
    """Move the actors whose kind has `movement`.

    Return False if a table needs more capacity, or with PARALLELIZE if threads should step them.
    """
    state = tables.movement_state
    dt_seconds = tables.clock.dt / FLICKS_PER_SECOND
    if state.phase == MovementPhase.COLLIDE:
        separate_colliders(tables)
        return True
    if state.phase == MovementPhase.START:
        # In a fight, the fight controller runs the tactics.
        state.uses_tactics = False
        if tables.catalog_flags.has_tactics and tables.fight_controller.fight_count == 0:
            update_census(tables)
            state.uses_tactics = state.has_tactics_actors
        if state.uses_tactics:
            tables.approaches.header.count = 0
            if not try_reserve_rows(tables, tables.approaches.header, tables.handles.header.count):
                return False
            tables.approaches.header.count = tables.handles.header.count
            tables.listed_foes.header.count = 0
            if not try_reserve_rows(tables, tables.listed_foes.header, MAX_LISTED_FOES):
                return False
            list_foes(tables)
        collect_mover_motions(tables)
        state.phase = MovementPhase.PLAN
        state.cursor = 1
    if state.uses_tactics and not try_plan_tactics(tables, dt_seconds):
        return False
    state.cursor = tables.handles.header.count
    if tables.catalog_flags.has_collisions and not (
        try_reserve_colliders(tables) and try_reserve_neighbour_list(tables)
    ):
        return False
    # An actor that spawned in this frame is not yet in its fight's list.
    if tables.fight_controller.owns_zones and tables.spawns.header.count == 0:
        move_fighters(tables, dt_seconds)
        return True
    state.checks_bodies = False
    if should_step_in_parallel(tables):
        state.phase = MovementPhase.STEP_IN_PARALLEL
        tables.partition.stop_status = Status.PARALLELIZE
        return False
    tables.colliders.header.count = step_movers(tables, 0, tables.handles.header.count)
    separate_colliders(tables)
    return True

"""Move each actor by its `move`, root motion and pushes, and list the colliders."""

from prowess.kernel.core.slot_groups import find_live_slot_group
from prowess.kernel.evaluation.formulas import is_cacheable
from prowess.kernel.intrinsics import copy_row, inline_function, kernel_function, outlined_function
from prowess.kernel.layout.enums import FLICKS_PER_SECOND
from prowess.kernel.layout.state import SLOT_GROUP_SIZE, SLOT_MASK, ActorFlag, Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Mover
from prowess.kernel.movement.approach import get_step_length, write_planned_move
from prowess.kernel.movement.tactics import is_moved_by_policy
from prowess.kernel.movement.walking import (
    compute_speed,
    displace_mover,
    has_movement,
    prefetch_nearest_obstacle,
)

MOVERS_PER_JOB = 4  # steps that cost as much as an ordinary job


@inline_function
def add_collider(tables: Tables, actor_slot: int, body: Body, index: int) -> None:
    collider = tables.colliders[index]
    collider.x = body.x
    collider.z = body.z
    collider.radius = body.radius
    collider.actor_slot = actor_slot
    collider.cell = body.zone


@inline_function
def may_have_motions(tables: Tables) -> bool:
    return tables.catalog_flags.has_pushes or tables.montages.header.count > 0


@inline_function
def walk_mover(
    tables: Tables,
    mover: Mover,
    body: Body,
    speed: float,
    dt_seconds: float,
    offset_x: float,
    offset_z: float,
) -> None:
    delta_x = offset_x + mover.move_x * speed * dt_seconds
    delta_z = offset_z + mover.move_z * speed * dt_seconds
    if abs(delta_x) + abs(delta_z) > 0.0:
        displace_mover(tables, mover, body, delta_x, delta_z)


@inline_function
def step_mover(
    tables: Tables, actor_slot: int, dt_seconds: float, uses_tactics: bool, has_motions: bool
) -> bool:
    """Move an actor by its `move`, root motion and pushes. Return True if it collides."""
    body = tables.bodies[actor_slot]
    if not has_movement(tables, body):
        return False
    kind = tables.kinds[body.kind]
    mover = tables.movers[actor_slot]
    delta_x = delta_z = 0.0
    has_root_motion = False
    if has_motions:
        delta_x, delta_z, has_root_motion = mover.offset_x, mover.offset_z, mover.has_root_motion
        mover.offset_x = mover.offset_z = 0.0
        mover.has_root_motion = False
    actor_flags = tables.actor_flags[actor_slot]
    if tables.handles[actor_slot] <= 0 or actor_flags & ActorFlag.DISABLED:
        return False
    is_steered = uses_tactics and kind.follows_foe and not is_moved_by_policy(tables, actor_slot)
    approach = tables.approaches[actor_slot if is_steered else 0]
    if is_steered:
        foe_approach = tables.approaches[approach.foe_handle & SLOT_MASK]
        length = get_step_length(approach, foe_approach, tables.handles[actor_slot])
        write_planned_move(tables, approach, actor_slot, length)
    speed = 0.0
    if not has_root_motion and abs(mover.move_x) + abs(mover.move_z) > 0.0:
        speed = approach.speed if is_steered else compute_speed(tables, actor_slot, kind)
    walk_mover(tables, mover, body, speed, dt_seconds, delta_x, delta_z)
    return kind.collides and actor_flags & ActorFlag.UNTARGETABLE == 0


@outlined_function
def step_movers(tables: Tables, start_slot: int, end_slot: int) -> int:
    """Move the actors of a slot range. List the colliders from row `start_slot`, and count them."""
    dt_seconds = tables.clock.dt / FLICKS_PER_SECOND
    uses_tactics, has_motions = tables.movement_state.uses_tactics, may_have_motions(tables)
    row_index, zone_bits, y_total = start_slot, 0, 0.0
    group_slot = find_live_slot_group(tables, start_slot, end_slot)
    while group_slot < end_slot:
        for actor_slot in range(max(group_slot, 1), min(group_slot + SLOT_GROUP_SIZE, end_slot)):
            prefetch_nearest_obstacle(tables, min(actor_slot + 8, tables.movers.header.count - 1))
            if step_mover(tables, actor_slot, dt_seconds, uses_tactics, has_motions):
                body = tables.bodies[actor_slot]
                add_collider(tables, actor_slot, body, row_index)
                y_total += abs(body.y)
                zone_bits |= body.zone
                row_index += 1
        group_slot = find_live_slot_group(tables, group_slot + SLOT_GROUP_SIZE, end_slot)
    if y_total != 0.0 or zone_bits != 0:
        tables.movement_state.checks_bodies = True
    return row_index - start_slot


@kernel_function
def should_step_in_parallel(tables: Tables) -> bool:
    """Return True for many actors whose speeds read no other actor, which may be moving."""
    alive_count = tables.clock.alive_count
    if (
        tables.thread_state.partition_count == 1
        or alive_count // MOVERS_PER_JOB <= tables.thread_state.parallel_job_threshold
        or tables.handles.header.count > 2 * alive_count  # the reserved rows of `colliders`
    ):
        return False
    for kind_index in range(tables.kinds.header.count):
        if not is_cacheable(tables, tables.kinds[kind_index].speed):
            return False
    return True


@kernel_function
def step_partition_movers(tables: Tables) -> None:
    """Run `step_movers` on the partition's blocks. `collision_cells` receives their counts."""
    block_size, slot_count = tables.thread_state.slots_per_block, tables.handles.header.count
    block_index = tables.partition.index
    while block_index * block_size < slot_count:
        start_slot = block_index * block_size
        collider_count = step_movers(tables, start_slot, min(start_slot + block_size, slot_count))
        if tables.catalog_flags.has_collisions:
            tables.collision_cells[block_index] = collider_count
        block_index += tables.thread_state.partition_count


@kernel_function
def merge_block_colliders(tables: Tables) -> int:
    """Make the colliders of `step_partition_movers` contiguous, and return their count."""
    if not tables.catalog_flags.has_collisions:
        return 0
    block_size, count = tables.thread_state.slots_per_block, 0
    for block_index in range((tables.handles.header.count - 1) // block_size + 1):
        first_row = block_index * block_size
        for offset in range(tables.collision_cells[block_index] if first_row != count else 0):
            copy_row(tables.colliders[count + offset], tables.colliders[first_row + offset])
        count += tables.collision_cells[block_index]
    return count

"""Move and separate the actors of one fight at a time, which needs no grid if they are few."""

from prowess.kernel.core.math import is_empty
from prowess.kernel.intrinsics import inline_function, outlined_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.fights import Fight
from prowess.kernel.layout.state import ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.movement.collisions import resolve_collisions, resolve_few_collisions
from prowess.kernel.movement.stepping import add_collider, may_have_motions, step_mover, walk_mover
from prowess.kernel.movement.walking import compute_speed, has_movement

MAX_PAIRWISE_COLLIDERS = 32


@outlined_function
def step_fighters(tables: Tables, fight: Fight, dt_seconds: float) -> int:
    """Move the fighters, cache their speeds, and return the number of colliders."""
    has_motions = may_have_motions(tables)
    collider_count = 0
    fight.walk_frame = tables.clock.frame
    actor_slot = fight.first_slot
    while actor_slot != 0:
        fighter, body = tables.fighters[actor_slot], tables.bodies[actor_slot]
        fighter.collides = step_mover(tables, actor_slot, dt_seconds, False, has_motions)
        if fighter.collides:
            add_collider(tables, actor_slot, body, collider_count)
            collider_count += 1
        fighter.walks = (
            has_movement(tables, body)
            and tables.handles[actor_slot] > 0
            and tables.actor_flags[actor_slot] & ActorFlag.DISABLED == 0
        )
        if fighter.walks:
            kind = tables.kinds[body.kind]
            if kind.speed_attribute != NONE or is_empty(kind.speed.code):
                fighter.walk_speed = compute_speed(tables, actor_slot, kind)
            else:
                fight.walk_frame = NONE
        actor_slot = fighter.next_slot
    return collider_count


@inline_function
def step_unchanged_fighters(tables: Tables, fight: Fight, dt_seconds: float) -> int:
    """As `step_fighters`, from its caches, for a fight that had no job since the last frame."""
    collider_count = 0
    fight.walk_frame = tables.clock.frame
    actor_slot = fight.first_slot
    while actor_slot != 0:
        fighter = tables.fighters[actor_slot]
        if fighter.walks:
            mover, body = tables.movers[actor_slot], tables.bodies[actor_slot]
            walk_mover(tables, mover, body, fighter.walk_speed, dt_seconds, 0.0, 0.0)
            if fighter.collides:
                add_collider(tables, actor_slot, body, collider_count)
                collider_count += 1
        actor_slot = fighter.next_slot
    return collider_count


@outlined_function
def move_fighters(tables: Tables, dt_seconds: float) -> None:
    tables.movement_state.checks_bodies = True
    for fight_index in range(tables.fight_controller.fight_count):
        fight = tables.fights[fight_index]
        if not fight.is_active:
            continue
        if (
            tables.fight_controller.is_skipping
            and fight.next_check_time > tables.clock.now
            and fight.walk_frame == tables.clock.frame - 1
        ):
            collider_count = step_unchanged_fighters(tables, fight, dt_seconds)
        else:
            collider_count = step_fighters(tables, fight, dt_seconds)
        if collider_count <= MAX_PAIRWISE_COLLIDERS:
            resolve_few_collisions(tables, collider_count)
        else:
            tables.colliders.header.count = collider_count
            resolve_collisions(tables)
            tables.colliders.header.count = 0

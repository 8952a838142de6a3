"""Update the fights after each frame, and detect the end of each."""

from enum import IntEnum

from prowess.kernel.actors.clock import set_actor_enabled
from prowess.kernel.actors.lifecycle import despawn_actor
from prowess.kernel.actors.slots import vacate_last_released_slot
from prowess.kernel.core.actor_rows import get_controls, is_alive
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.metrics import records_time_metrics
from prowess.kernel.evaluation.formulas import evaluate_for_actor, is_cacheable
from prowess.kernel.fights.scoring import end_metrics, score_frame
from prowess.kernel.fights.spawning import register_summon, try_reserve_fighter_rows
from prowess.kernel.fights.steering import (
    MAX_PLANNED_STEPS,
    apply_planned_steps,
    plan_fight_steps,
    try_reserve_navigation,
    try_reserve_steps,
)
from prowess.kernel.intrinsics import clear_row, kernel_function, outlined_function
from prowess.kernel.layout.enums import NEVER
from prowess.kernel.layout.fights import Fight
from prowess.kernel.layout.state import SLOT_BITS, ActorFlag, DirtyFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.movement.approach import needs_navigation
from prowess.kernel.movement.facing import update_stale_yaws
from prowess.kernel.scheduler.frame import invalidate_bvh


class FightPhase(IntEnum):
    IDLE = 0
    STEPPING = 1
    SCORING = 2
    REGISTERING = 3
    CHECKING_END = 4


@kernel_function
def deactivate_fighter(tables: Tables, actor_slot: int, defeated: bool) -> None:
    """Despawn a summon. Disable any other fighter, so that it stays readable but cannot change."""
    fighter = tables.fighters[actor_slot]
    if fighter.summoned:
        despawn_actor(tables, actor_slot)
    else:
        if tables.fight_controller.records_metrics and records_time_metrics(tables, actor_slot):
            end_metrics(tables, actor_slot, defeated)
        set_actor_enabled(tables, actor_slot, False)
    fighter.is_active = fighter.walks = False
    fighter.approach.step_length = 0.0


@kernel_function
def end_fight(tables: Tables, fight: Fight, winner: int) -> None:
    actor_slot = fight.first_slot
    while actor_slot != 0:
        if tables.fighters[actor_slot].is_active:
            deactivate_fighter(tables, actor_slot, False)
        actor_slot = tables.fighters[actor_slot].next_slot
    fight.is_active = False
    fight.winner = winner
    fight.end_time = tables.clock.now
    fight.next_steering_time = NEVER
    tables.fight_controller.active_fight_count -= 1


@kernel_function
def get_remaining_team_mask(tables: Tables, fight: Fight) -> int:
    """Return a bit for each team that has an active fighter and no defeated vital fighter."""
    active_team_mask = defeated_team_mask = 0
    actor_slot = fight.first_slot
    while actor_slot != 0:
        fighter = tables.fighters[actor_slot]
        team_bit = 1 << tables.fighter_records[fighter.handle >> SLOT_BITS].team
        if fighter.is_active and not fighter.summoned:
            active_team_mask |= team_bit
        elif fighter.vital:
            defeated_team_mask |= team_bit
        actor_slot = fighter.next_slot
    return active_team_mask & ~defeated_team_mask


@kernel_function
def get_sole_team(team_mask: int) -> int:
    """Return the index of the only set bit of `team_mask`, or 0 if there is not exactly one."""
    team = 0
    while team_mask >> team > 1:
        team += 1
    return team if team_mask == 1 << team else 0


@kernel_function
def is_despawn_due(tables: Tables, actor_slot: int) -> bool:
    """Return True if a fighter must be deactivated before it despawns. Summons just despawn."""
    if (
        tables.actor_flags[actor_slot] & ActorFlag.DESPAWN_PENDING == 0
        or tables.fighters[actor_slot].summoned
    ):
        return False
    return get_controls(tables, actor_slot).despawn_at <= tables.clock.now


@kernel_function
def is_polled(tables: Tables) -> bool:
    """Return True if an end condition may change with time alone."""
    return tables.catalog_flags.reads_clock and not (
        is_cacheable(tables, tables.fight_controller.defeated)
        and is_cacheable(tables, tables.fight_controller.victorious)
    )


@outlined_function
def try_update_fight(tables: Tables, fight: Fight) -> bool:
    """Deactivate defeated fighters, and end a decided fight. Return False to grow a table first."""
    if tables.partition.stop_status != 0 or not try_reserve_rows(
        tables, tables.free_slots.header, fight.fighter_count
    ):
        return False
    victor_mask = previous_slot = 0
    has_defeat = False
    actor_slot = fight.first_slot
    while actor_slot != 0:
        fighter = tables.fighters[actor_slot]
        if fighter.is_active and tables.handles[actor_slot] != fighter.handle:
            fighter.is_active = False
            has_defeat = True
        elif fighter.is_active and is_despawn_due(tables, actor_slot):
            deactivate_fighter(tables, actor_slot, True)
            has_defeat = True
        elif fighter.is_active and (
            tables.actor_headers[actor_slot].flags & DirtyFlag.CHANGED != 0
            or tables.catalog_flags.reads_clock
        ):
            tables.actor_headers[actor_slot].flags &= ~DirtyFlag.CHANGED
            fighter.speed = -1.0
            fighter.is_observed = False
            if (
                not fighter.summoned
                and evaluate_for_actor(tables, actor_slot, 0, tables.fight_controller.victorious)
                != 0.0
            ):
                victor_mask |= 1 << tables.fighter_records[fighter.handle >> SLOT_BITS].team
            if evaluate_for_actor(tables, actor_slot, 0, tables.fight_controller.defeated) != 0.0:
                deactivate_fighter(tables, actor_slot, True)
                has_defeat = True
        if fighter.summoned and not fighter.is_active:
            # Its slot will be reused, so unlink it.
            tables.fighters[previous_slot].next_slot = fighter.next_slot
            fight.last_slot = previous_slot if fight.last_slot == actor_slot else fight.last_slot
            fight.fighter_count -= 1
        else:
            previous_slot = actor_slot
        actor_slot = fighter.next_slot
    remaining_mask = get_remaining_team_mask(tables, fight) if has_defeat else -1
    if victor_mask != 0 or (has_defeat and remaining_mask & (remaining_mask - 1) == 0):
        end_fight(tables, fight, get_sole_team(victor_mask if victor_mask != 0 else remaining_mask))
    elif tables.clock.now - fight.start_time >= fight.time_limit:
        fight.timed_out = True
        is_winner_active = (
            get_remaining_team_mask(tables, fight) >> tables.fight_controller.timeout_winner
        ) & 1 != 0
        end_fight(tables, fight, tables.fight_controller.timeout_winner if is_winner_active else 0)
    else:
        fight.next_check_time = 0 if is_polled(tables) else fight.start_time + fight.time_limit
    return True


@outlined_function
def try_update_due_fights(tables: Tables) -> bool:
    """Check and steer the fights from the controller's cursor on. Return False to grow a table."""
    controller = tables.fight_controller
    # Without valid caches, every fight counts as due.
    now = tables.clock.now if controller.is_skipping else NEVER
    if not try_reserve_steps(tables):
        return False
    navigates = needs_navigation(tables)
    fight_index = controller.cursor
    next_steering_time = controller.next_steering_time
    while fight_index < controller.fight_count:
        fight = tables.fights[fight_index]
        if fight.is_active and fight.next_steering_time <= now:
            if navigates and not try_reserve_navigation(tables, fight):
                break
            has_changed = fight.next_check_time <= now
            if has_changed and not try_update_fight(tables, fight):
                break
            if fight.is_active:
                plan_fight_steps(tables, fight, has_changed)
            if tables.jobs.header.count >= MAX_PLANNED_STEPS:
                apply_planned_steps(tables)
        next_steering_time = min(next_steering_time, fight.next_steering_time)
        fight_index += 1
    apply_planned_steps(tables)
    controller.cursor = fight_index
    controller.next_steering_time = next_steering_time
    return fight_index == controller.fight_count


@kernel_function
def update_fights(tables: Tables) -> bool:
    """Register summons, score and update each fight. Return False if capacity is needed."""
    controller = tables.fight_controller
    if controller.phase <= FightPhase.STEPPING:
        controller.phase = FightPhase.REGISTERING
        controller.cursor = 0
    while controller.phase == FightPhase.REGISTERING:
        if controller.cursor == tables.spawns.header.count:
            controller.phase = FightPhase.SCORING
            controller.cursor = 0
        elif tables.partition.stop_status != 0 or not try_reserve_fighter_rows(
            tables, tables.spawns[controller.cursor].actor
        ):
            return False
        else:
            if is_alive(tables, tables.spawns[controller.cursor].actor):
                register_summon(tables, tables.spawns[controller.cursor])
            controller.cursor += 1
    if controller.phase == FightPhase.SCORING:
        if controller.records_metrics and not score_frame(tables):
            return False
        controller.phase = FightPhase.CHECKING_END
        controller.cursor = 0
        controller.next_steering_time = NEVER
    if not try_update_due_fights(tables):
        return False
    controller.is_skipping = controller.may_skip
    if (
        not controller.may_skip
        or min(controller.remaining_frames, controller.active_fight_count) == 0
    ):
        update_stale_yaws(tables)
    invalidate_bvh(tables)
    controller.phase = FightPhase.IDLE
    return True


@kernel_function
def clear_fight(tables: Tables, fight_index: int) -> None:
    """Despawn the fight's remaining actors, and reset it to start at the current time."""
    fight = tables.fights[fight_index]
    actor_slot = fight.first_slot
    while actor_slot != 0 and tables.fighters[actor_slot].fight_index == fight_index:
        if is_alive(tables, tables.fighters[actor_slot].handle):
            despawn_actor(tables, actor_slot)
            # The next fighters then take the same slots, so memory stays in the order of fights.
            vacate_last_released_slot(tables)
        actor_slot = tables.fighters[actor_slot].next_slot
    tables.fight_controller.active_fight_count += not fight.is_active
    clear_row(fight)
    fight.is_active = True
    fight.start_time = tables.clock.now
    fight.time_limit = tables.fight_controller.time_limit
    for column_index in range(tables.metric_columns.header.count):
        clear_row(tables.metrics[column_index * tables.fight_controller.fight_count + fight_index])

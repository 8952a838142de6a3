"""Spawn the fighters of a fight, and register them and their summons with the controller."""

from prowess.kernel.actors.lifecycle import create_actor, despawn_actor
from prowess.kernel.core.actor_rows import ensure_controls
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.dirty_flags import set_actor_flag
from prowess.kernel.core.metrics import get_fighter_group
from prowess.kernel.core.random import derive_random_state
from prowess.kernel.fights.scoring import begin_metrics
from prowess.kernel.intrinsics import clear_row, kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.fights import MAX_FIGHTERS
from prowess.kernel.layout.results import LifecycleResult
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK, ActorFlag, DirtyFlag
from prowess.kernel.layout.tables import Tables


@kernel_function
def try_reserve_fighter_rows(tables: Tables, actor_handle: int) -> bool:
    new_slot_count = max((actor_handle & SLOT_MASK) + 1 - tables.fighters.header.count, 0)
    has_capacity = try_reserve_rows(tables, tables.fighters.header, new_slot_count)
    has_capacity &= try_reserve_rows(
        tables,
        tables.caster_outcomes.header,
        new_slot_count * tables.fight_controller.max_caster_count,
    )
    new_record_count = (actor_handle >> SLOT_BITS) + 1 - tables.fighter_records.header.count
    return (
        try_reserve_rows(tables, tables.fighter_records.header, new_record_count) and has_capacity
    )


@kernel_function
def add_fighter(
    tables: Tables, actor_handle: int, fight_index: int, group: int, tactics_index: int
) -> None:
    actor_slot = actor_handle & SLOT_MASK
    while tables.fighters.header.count <= actor_slot:
        clear_row(tables.fighters[tables.fighters.header.count])
        tables.fighters.header.count += 1
    tables.caster_outcomes.header.count = (
        tables.fighters.header.count * tables.fight_controller.max_caster_count
    )
    first_outcome_index = actor_slot * tables.fight_controller.max_caster_count
    for row_index in range(tables.fight_controller.max_caster_count):
        clear_row(tables.caster_outcomes[first_outcome_index + row_index])
    while tables.fighter_records.header.count <= actor_handle >> SLOT_BITS:
        tables.fighter_records[tables.fighter_records.header.count].group = NONE
        tables.fighter_records.header.count += 1
    tables.fighter_records[actor_handle >> SLOT_BITS].group = group
    tables.fighter_records[actor_handle >> SLOT_BITS].team = tables.bodies[actor_slot].team
    fighter = tables.fighters[actor_slot]
    clear_row(fighter)
    fighter.handle = actor_handle
    fighter.fight_index = fight_index
    fighter.group = group
    fighter.tactics_index = tactics_index
    fighter.is_active = True
    fighter.speed = -1.0
    fight = tables.fights[fight_index]
    if fight.first_slot == 0:
        fight.first_slot = actor_slot
    else:
        tables.fighters[fight.last_slot].next_slot = actor_slot
    fight.last_slot = actor_slot
    fight.fighter_count += 1
    fight.next_check_time = fight.next_steering_time = 0
    ensure_controls(tables, actor_slot)
    tables.actor_headers[actor_slot].flags |= DirtyFlag.CHANGED
    if tables.tactics[tactics_index].casters.start < tables.tactics[tactics_index].casters.stop:
        set_actor_flag(tables, actor_slot, ActorFlag.CASTERS)


@kernel_function
def draw_time_limit(tables: Tables, actor_slot: int) -> int:
    """Return a time limit from the seed of a new fighter, without advancing its random stream."""
    controller = tables.fight_controller
    bits = derive_random_state(tables.actor_headers[actor_slot].random_state, NONE)
    offset = (bits & 0x7FFFFFFFFFFFFFFF) % (2 * controller.time_variation + 1)
    return controller.time_limit - controller.time_variation + offset


@kernel_function
def scatter_coordinate(coordinate: float, scatter: float, seed: int, stream_index: int) -> float:
    """Return `coordinate` plus a uniform offset in [-`scatter`, `scatter`)."""
    bits = derive_random_state(seed, stream_index) >> 11 & 0x1FFFFFFFFFFFFF
    return (
        coordinate + scatter * (bits / 4503599627370496.0 - 1.0) if scatter != 0.0 else coordinate
    )


@kernel_function
def try_spawn_fighter(tables: Tables, seat_index: int, seed: int, zone: int) -> int:
    """Return the slot of a new, uninitialised fighter, or NONE if capacity is needed."""
    max_handle = (tables.clock.spawn_count + 1) << SLOT_BITS | tables.handles.header.count
    if not try_reserve_fighter_rows(tables, max_handle):
        return NONE
    template = tables.fighter_templates[seat_index]
    actor_slot = create_actor(tables, template.kind)
    if actor_slot == NONE:
        return NONE
    body = tables.bodies[actor_slot]
    x = scatter_coordinate(template.x, template.scatter, seed, 2 * seat_index)
    z = scatter_coordinate(template.z, template.scatter, seed, 2 * seat_index + 1)
    body.x = min(max(x, template.min_x), template.max_x)
    body.z = min(max(z, template.min_z), template.max_z)
    body.team = template.team
    body.zone = zone
    tables.actor_headers[actor_slot].random_state = derive_random_state(seed, seat_index)
    fight_index = zone % tables.fight_controller.fight_count
    tactics_index = tables.kinds.header.count + seat_index
    add_fighter(tables, tables.handles[actor_slot], fight_index, template.group, tactics_index)
    tables.fighters[actor_slot].vital = template.vital
    if seat_index == 0:
        tables.fights[fight_index].time_limit = draw_time_limit(tables, actor_slot)
    if tables.fight_controller.records_metrics:
        begin_metrics(tables, tables.fighters[actor_slot])
    return actor_slot


@kernel_function
def register_summon(tables: Tables, spawn: LifecycleResult) -> None:
    """Add a summon with its kind's tactics and its owner's metric group, or despawn it."""
    actor_slot = spawn.actor & SLOT_MASK
    fight_index = tables.bodies[actor_slot].zone % tables.fight_controller.fight_count
    fight = tables.fights[fight_index]
    is_current_fight = (
        fight.is_active and tables.bodies[fight.first_slot].zone == tables.bodies[actor_slot].zone
    )
    if is_current_fight and fight.fighter_count < MAX_FIGHTERS:
        add_fighter(
            tables,
            spawn.actor,
            fight_index,
            max(get_fighter_group(tables, spawn.owner), 0),
            spawn.kind,
        )
        tables.fighters[actor_slot].summoned = True
    else:
        despawn_actor(tables, actor_slot)

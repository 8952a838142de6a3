"""The life cycle of a slot: alive, despawned but readable, and then vacant with the handle 0."""

from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.intrinsics import copy_row, kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_READABLE_FRAMES, MIN_READABLE_FRAMES, READABLE_FLICKS
from prowess.kernel.layout.state import SLOT_GROUP_SIZE, SLOT_MASK, ActorFlag, FreeSlot
from prowess.kernel.layout.tables import Tables

MIN_UNUSED_SLOTS = 1024  # a small world takes new slots, so a slot rarely changes actors


@kernel_function
def release_slot(tables: Tables, actor_slot: int, top_owner: int) -> None:
    tables.handles[actor_slot] = -tables.handles[actor_slot]
    tables.clock.alive_count -= 1
    tables.group_alive_counts[actor_slot // SLOT_GROUP_SIZE] -= 1
    free_slot = tables.free_slots[allocate_row(tables, tables.free_slots.header)]
    free_slot.slot = actor_slot
    free_slot.top_owner = top_owner
    free_slot.frame = tables.clock.frame
    free_slot.time = tables.clock.now


@kernel_function
def vacate_last_released_slot(tables: Tables) -> None:
    """Vacate the slot at once, unless a projectile or a deferred request may still use it."""
    if tables.projectiles.header.count == 0 and tables.deferred_requests.rows.header.count == 0:
        tables.free_slots.header.count -= 1
        actor_slot = tables.free_slots[tables.free_slots.header.count].slot
        tables.handles[actor_slot] = 0
        tables.clock.first_vacant_slot = min(tables.clock.first_vacant_slot, actor_slot)


@kernel_function
def has_expired(tables: Tables, free_slot: FreeSlot) -> bool:
    frame_count = tables.clock.frame - free_slot.frame
    return frame_count > MAX_READABLE_FRAMES or (
        frame_count > MIN_READABLE_FRAMES and tables.clock.now - free_slot.time > READABLE_FLICKS
    )


@kernel_function
def mark_projectile_owners(tables: Tables, actor_flags: int) -> None:
    """Assign `actor_flags` to each despawned sender and source of a projectile."""
    for index in range(tables.projectiles.header.count):
        projectile = tables.projectiles[index]
        for side in range(2):
            handle = projectile.source if side else projectile.sender
            if handle > 0 and tables.handles[handle & SLOT_MASK] == -handle:
                tables.actor_flags[handle & SLOT_MASK] = actor_flags


@kernel_function
def vacate_expired_slots(tables: Tables) -> None:
    """Vacate the slots of actors despawned long enough ago, unless their projectiles fly on."""
    clock = tables.clock
    free_slots = tables.free_slots
    end_index = clock.first_free_slot
    while end_index < free_slots.header.count and has_expired(tables, free_slots[end_index]):
        end_index += 1
    if end_index == clock.first_free_slot:
        return
    mark_projectile_owners(tables, ActorFlag.DISABLED)
    first_index = clock.first_free_slot
    clock.first_free_slot = end_index
    for offset in range(end_index - first_index):
        free_slot = free_slots[end_index - 1 - offset]
        if tables.actor_flags[free_slot.slot] != 0:
            clock.first_free_slot -= 1
            copy_row(free_slots[clock.first_free_slot], free_slot)
        else:
            tables.handles[free_slot.slot] = 0
            clock.first_vacant_slot = min(clock.first_vacant_slot, free_slot.slot)
    mark_projectile_owners(tables, 0)
    if 2 * clock.first_free_slot > free_slots.header.count:
        free_slots.header.count -= clock.first_free_slot
        for index in range(free_slots.header.count):
            copy_row(free_slots[index], free_slots[clock.first_free_slot + index])
        clock.first_free_slot = 0


@kernel_function
def find_reusable_slot(tables: Tables) -> int:
    """Return the lowest vacant slot, or NONE."""
    clock = tables.clock
    unused_count = tables.handles.header.count - 1 - clock.alive_count
    readable_count = tables.free_slots.header.count - clock.first_free_slot
    min_unused_count = 0 if tables.fight_controller.fight_count > 0 else MIN_UNUSED_SLOTS
    if unused_count <= max(readable_count, min_unused_count):
        return NONE
    while tables.handles[clock.first_vacant_slot] != 0:
        clock.first_vacant_slot += 1
    return clock.first_vacant_slot

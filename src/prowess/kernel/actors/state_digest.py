"""A 64-bit digest of the clock and of every actor, read in place from the kernel's rows.

It covers the hashed columns of `world/state/schema.py`, in their order, and no offset or cache.
Each row is hashed on its own, so that the processor overlaps rows, and then joins the digest.
"""

from enum import IntEnum, auto

from prowess.kernel.core.actor_rows import get_activity, get_attribute_value, get_controls
from prowess.kernel.core.random import GOLDEN_GAMMA, MIX_MULTIPLIER_1, MIX_MULTIPLIER_2
from prowess.kernel.intrinsics import (
    count_trailing_zeros,
    fold_product,
    get_float_bits,
    inline_function,
    kernel_function,
    scan_at_most,
    wrap_int64,
)
from prowess.kernel.layout.state import SLOT_GROUP_SIZE, ActorFlag, DirtyFlag, HeapList
from prowess.kernel.layout.tables import Tables


class DigestRow(IntEnum):
    """Distinguishes rows of different tables. Append only: the values enter the checksum."""

    CLOCK = 1
    GRAVES = auto()
    ACTORS = auto()
    LOOSE_TAGS = auto()
    GRANTS = auto()
    EFFECTS = auto()
    VARIABLES = auto()
    RUNS = auto()
    RUN_EFFECTS = auto()
    WAITS = auto()
    NOTES = auto()
    PLAYBACKS = auto()
    LINKS = auto()
    CONTROLS = auto()
    TIMERS = auto()
    MOVES = auto()


@inline_function
def hash_pair(state: int, first: int, second: int) -> int:
    """Return `state` updated with two words. This is the step function of wyhash."""
    return fold_product(first ^ MIX_MULTIPLIER_1, second ^ state)


@inline_function
def begin_row(row_type: int, first: int, second: int) -> int:
    return hash_pair(wrap_int64(row_type * GOLDEN_GAMMA), first, second)


@inline_function
def append_row(digest: int, row_hash: int) -> int:
    return hash_pair(digest, row_hash, MIX_MULTIPLIER_2)


@inline_function
def hash_floats(state: int, first: float, second: float) -> int:
    return hash_pair(state, get_float_bits(first), get_float_bits(second))


@inline_function
def hash_variables(tables: Tables, digest: int, start: int, count: int) -> int:
    for index in range(start, start + count):
        variable = tables.variables[index]
        row = begin_row(DigestRow.VARIABLES, variable.key, get_float_bits(variable.value))
        digest = append_row(digest, row)
    return digest


@inline_function
def hash_actor_row(tables: Tables, actor_slot: int) -> int:
    body, header = tables.bodies[actor_slot], tables.actor_headers[actor_slot]
    flags = tables.actor_flags[actor_slot]
    row = begin_row(DigestRow.ACTORS, tables.handles[actor_slot], body.kind)
    row = hash_floats(row, body.x, body.y)
    row = hash_floats(row, body.z, body.yaw)
    row = hash_floats(row, body.radius, body.root_motion_scale)
    row = hash_pair(row, body.team, body.zone)
    row = hash_pair(row, header.next_id, header.random_state)
    row = hash_pair(
        row, int(header.flags & DirtyFlag.HAS_WAITS != 0), int(flags & ActorFlag.DISABLED != 0)
    )
    return hash_pair(row, int(flags & ActorFlag.DESPAWN_PENDING != 0), 0)


@inline_function
def hash_values_and_tags(tables: Tables, digest: int, actor_slot: int) -> int:
    row = GOLDEN_GAMMA
    for attribute_index in range(tables.catalog_info.attribute_count):
        value = get_attribute_value(tables, actor_slot, attribute_index)
        row = hash_floats(row, value.base, value.current)
    word_count = tables.catalog_flags.tag_word_count
    for index in range(actor_slot * word_count, (actor_slot + 1) * word_count):
        row = hash_pair(row, tables.tag_bits[index], 0)
    tag_counts = tables.actor_headers[actor_slot].tag_counts
    for index in range(tag_counts.start, tag_counts.start + tag_counts.count):
        tag_count = tables.tag_counts[index]
        if tag_count.loose > 0:
            # A sum, because the order of these rows is not state.
            tag_row = begin_row(DigestRow.LOOSE_TAGS, tag_count.tag, tag_count.loose)
            row = wrap_int64(row + append_row(GOLDEN_GAMMA, tag_row))
    return append_row(digest, row)


@inline_function
def hash_grants(tables: Tables, digest: int, grants: HeapList) -> int:
    for index in range(grants.start, grants.start + grants.count):
        grant = tables.grants[index]
        row = begin_row(DigestRow.GRANTS, grant.ability, grant.level)
        digest = append_row(digest, hash_pair(row, grant.granting_effect_id, grant.on_removal))
    return digest


@inline_function
def hash_effects(tables: Tables, digest: int, effects: HeapList) -> int:
    for index in range(effects.start, effects.start + effects.count):
        instance = tables.instances[index]
        row = begin_row(DigestRow.EFFECTS, instance.effect, instance.id)
        row = hash_pair(row, instance.source, instance.level)
        row = hash_pair(row, instance.stacks, instance.activation_state)
        row = hash_pair(row, instance.start_time, instance.end_time)
        digest = append_row(digest, hash_pair(row, instance.duration, instance.next_period))
        digest = hash_variables(tables, digest, instance.variable_start, instance.variable_count)
    return digest


@kernel_function
def hash_ability_instances(tables: Tables, digest: int, instances: HeapList) -> int:
    for index in range(instances.start, instances.start + instances.count):
        instance = tables.ability_instances[index]
        row = begin_row(DigestRow.RUNS, instance.ability, instance.id)
        row = hash_pair(row, instance.target, instance.level)
        row = hash_pair(row, instance.start_time, int(instance.committed))
        row = hash_pair(row, int(instance.tags_applied), int(instance.montage_done))
        digest = append_row(digest, hash_pair(row, int(instance.aimed), 0))
        digest = hash_variables(tables, digest, instance.variable_start, instance.variable_count)
        owned = instance.owned_effects
        for owned_index in range(owned.start, owned.start + owned.count):
            row = begin_row(DigestRow.RUN_EFFECTS, tables.variables[owned_index].key, 0)
            digest = append_row(digest, row)
    return digest


@kernel_function
def hash_playbacks(tables: Tables, digest: int, playbacks: HeapList) -> int:
    for index in range(playbacks.start, playbacks.start + playbacks.count):
        playback = tables.playbacks[index]
        row = begin_row(DigestRow.PLAYBACKS, playback.montage, playback.section)
        row = hash_pair(row, playback.ability, playback.ability_instance_id)
        row = hash_pair(row, playback.position, playback.jump)
        row = hash_pair(row, playback.start_time, playback.played_at)
        row = hash_pair(row, playback.elapsed, get_float_bits(playback.rate))
        row = hash_pair(row, get_float_bits(playback.scale), int(playback.paused))
        row = hash_pair(row, int(playback.stopping), int(playback.blending))
        digest = append_row(digest, hash_pair(row, int(playback.jump_emits_event), 0))
        for link_index in range(playback.links.start, playback.links.start + playback.links.count):
            link = tables.variables[link_index]
            digest = append_row(digest, begin_row(DigestRow.LINKS, link.key, int(link.value)))
    return digest


@kernel_function
def hash_activity(tables: Tables, digest: int, actor_slot: int) -> int:
    activity = get_activity(tables, actor_slot)
    digest = hash_ability_instances(tables, digest, activity.ability_instances)
    for index in range(activity.waits.start, activity.waits.start + activity.waits.count):
        wait = tables.pending_waits[index]
        if wait.wait < tables.waits.header.count:  # the waits of ability code belong to that code
            row = begin_row(DigestRow.WAITS, wait.wait, wait.ability_instance_id)
            row = hash_pair(row, wait.timestamp, get_float_bits(wait.amount))
            digest = append_row(digest, hash_pair(row, int(wait.previous_state), 0))
    notifications = activity.notifications
    for index in range(notifications.start, notifications.start + notifications.count):
        note = tables.notifications[index]
        row = begin_row(DigestRow.NOTES, note.kind, note.asset_index)
        row = hash_pair(row, note.instigator, get_float_bits(note.magnitude))
        digest = append_row(digest, hash_pair(row, note.wait_visibility, int(note.triggered)))
    return hash_playbacks(tables, digest, activity.playbacks)


@kernel_function
def hash_controls(tables: Tables, digest: int, actor_slot: int) -> int:
    controls = get_controls(tables, actor_slot)
    used_bits = controls.buttons | controls.previous_buttons | controls.aim | controls.owner
    used_bits |= controls.disabled_at | controls.despawn_at | controls.advanced_flicks
    used_bits |= controls.top_owner | controls.sequence_cursors
    used_bits |= int(controls.aims_at_point) | int(controls.pushed) | int(controls.credits_owner)
    lengths = abs(controls.aim_x) + abs(controls.aim_z) + abs(controls.push_x)
    # A row of zeros is the same state as no row.
    if used_bits != 0 or lengths + abs(controls.push_z) != 0.0:
        row = begin_row(DigestRow.CONTROLS, controls.buttons, controls.previous_buttons)
        row = hash_pair(row, controls.aim, int(controls.aims_at_point))
        row = hash_floats(row, controls.aim_x, controls.aim_z)
        row = hash_pair(row, controls.owner, controls.disabled_at)
        row = hash_pair(row, controls.despawn_at, get_float_bits(controls.push_x))
        row = hash_pair(row, get_float_bits(controls.push_z), int(controls.pushed))
        row = hash_pair(row, controls.advanced_flicks, int(controls.credits_owner))
        digest = append_row(digest, hash_pair(row, controls.top_owner, controls.sequence_cursors))
    for index in range(controls.timers.start, controls.timers.start + controls.timers.count):
        digest = append_row(digest, begin_row(DigestRow.TIMERS, tables.heap[index], 0))
    return digest


@inline_function
def hash_actor(tables: Tables, digest: int, actor_slot: int) -> int:
    header = tables.actor_headers[actor_slot]
    digest = append_row(digest, hash_actor_row(tables, actor_slot))
    digest = hash_values_and_tags(tables, digest, actor_slot)
    digest = hash_grants(tables, digest, header.grants)
    digest = hash_effects(tables, digest, header.effects)
    if header.activity != 0:
        digest = hash_activity(tables, digest, actor_slot)
    if header.controls != 0:
        digest = hash_controls(tables, digest, actor_slot)
    if tables.catalog_flags.has_movement and tables.handles[actor_slot] > 0:
        mover = tables.movers[actor_slot]
        if mover.move_x != 0.0 or mover.move_z != 0.0:
            x_bits, z_bits = get_float_bits(mover.move_x), get_float_bits(mover.move_z)
            digest = append_row(digest, begin_row(DigestRow.MOVES, x_bits, z_bits))
    return digest


@kernel_function
def compute_state_digest(tables: Tables) -> int:
    """Return the digest of all state except projectiles, queued requests and obstacles."""
    clock, slot_count = tables.clock, tables.handles.header.count
    row = begin_row(DigestRow.CLOCK, clock.now, clock.frame)
    row = hash_pair(row, clock.seed, clock.spawn_count)
    digest = append_row(GOLDEN_GAMMA, hash_pair(row, slot_count, clock.obstacle_count))
    for index in range(clock.first_free_slot, tables.free_slots.header.count):
        free_slot = tables.free_slots[index]
        row = begin_row(DigestRow.GRAVES, free_slot.slot, free_slot.frame)
        digest = append_row(digest, hash_pair(row, free_slot.top_owner, 0))
    for first_slot in range(0, slot_count, SLOT_GROUP_SIZE):
        occupied = ~scan_at_most(tables.handles, first_slot, 0)
        occupied |= scan_at_most(tables.handles, first_slot, -1)
        while occupied != 0:
            actor_slot = first_slot + count_trailing_zeros(occupied)
            occupied = wrap_int64(occupied & (occupied - 1))
            if 0 < actor_slot < slot_count:
                digest = hash_actor(tables, digest, actor_slot)
    return digest

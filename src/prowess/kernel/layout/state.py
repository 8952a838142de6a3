"""Rows of the simulation state. A snapshot is a copy of their tables.

Actors' lists are stored in one heap of 64-byte cells, which has a typed view for each item type.
"""

from enum import IntEnum, unique

from prowess.kernel.layout.types import Row, f64, flag, i8, i16, i32, i64, padded_row, row, u16

SLOT_BITS = 26
SLOT_MASK = (1 << SLOT_BITS) - 1
"""A handle is `spawn_number << SLOT_BITS | slot`, so handles sort in spawn order."""

REPLICA_OWN_SLOT = 1  # of the local player's actor, in a network client's world
SLOT_GROUP_SIZE = 64  # slots in one vector scan; tables and blocks are multiples of it
MIN_BLOCK_SLOTS = 1024
MAX_BLOCK_SLOTS = 8192  # so that a run of idle actors is spread over the partitions
RECIPROCAL_BITS = 44  # enough to divide any slot exactly by any block
MAX_PARTITIONS = 32
CELL_WORDS = 8
SIZE_CLASS_COUNT = 32
MIN_SLAB_WORDS = 512  # words that a partition allocates from the shared heap at a time
MAX_SLAB_WORDS = 16_384
# The `duration` of a removed instance whose `on_remove` has not run. A task that claims the
# instance replaces it with its negated stack depth.
ON_REMOVE_PENDING = 0
MISSING = float("nan")  # a variable with no value, or a current value that must be recomputed


@unique
class ActorFlag(IntEnum):
    """Bits in the dense `actor_flags` table, so that a pass visits only the actors that need it."""

    CAPTURES = 1
    MONTAGES = 2
    WAITS = 4
    NOTIFICATIONS = 8
    CASTERS = 16
    DESPAWN_PENDING = 32
    DISABLED = 64
    UNTARGETABLE = 128


@unique
class DirtyFlag(IntEnum):
    """Bits in `ActorHeader.flags`. Those below HAS_WAITS are clear between requests."""

    CONDITIONS = 1  # a watched tag changed
    CANCELLATIONS = 2  # a running ability may have to be cancelled
    CLAMP_BASES = 4  # a base may exceed its maximum
    STATES = 8
    NOTIFICATIONS = 16  # a notification or an `on_remove` is pending
    PROPAGATION_MASK = 31
    NEEDS_COMPACTION = 32
    STALE_VALUES = 64
    HAS_WAITS = 128  # it has had an ability with waits
    CASTERS_SLEEPING = 256  # skip its casters until its tags, cooldowns or abilities change
    WAKE_ON_ANY_CHANGE = 512  # any other change to the actor also wakes them
    CHANGED = 1024  # since the fight controller last checked it
    RECAPTURED = 2048  # a live capture read a new value in the current stage
    ENDED_EFFECTS = 4096  # rows of removed effects or revoked grants await compaction
    HAS_SEGMENT_TREES = 8192  # its effect list has an initialised `SegmentTreeHeader`
    HAS_WATCHERS = 16384  # a pending wait depends on its tags or attributes
    STATES_UNEVALUATED = 32768  # its states may be stale, so any change re-evaluates them


class ActivationState(IntEnum):
    ACTIVE = 0
    INHIBITED = 1  # also a cooldown with charges left
    SUSPENDED = 2  # by `ongoing`
    REMOVED = 3  # its row remains until compaction, so that indices stay valid


class NotificationType(IntEnum):
    EVENT = 0
    EFFECT_APPLIED = 1
    TAG = 2
    UNBLOCKED = 3  # a delay unblocked a caster; asset: its ability; magnitude: the lag in flicks


class VisibilityState(IntEnum):
    PENDING = 0
    VISIBLE = 1
    CONSUMED = 2


@row
class HeapList(Row):
    """A list in the heap. With capacity 0 it is empty, or shared and copied on write."""

    start: i32
    count: i32
    capacity: i32


@row
class ActorHeader(Row):
    """An actor's most used fields, in one cache line."""

    effects: HeapList
    grants: HeapList
    tag_counts: HeapList
    activity: i32  # this and the next: row 0 is a shared default that is never written
    controls: i32
    next_id: i32
    random_state: i64
    conditional_end_index: i32  # later instances have no immunity, reactions or tag conditions
    active_modifier_mask: u16  # bit (attribute % 16) is set if it may have an active modifier
    flags: u16


@row
class AttributeValue(Row):
    base: f64
    current: f64


@row
class ModifierTotals(Row):
    """Modifiers of one attribute, summed by operation."""

    add: f64
    multiply: f64
    divide: f64
    compound: f64
    override: f64  # MISSING with none


@row
class Body(Row):
    x: f64
    y: f64
    z: f64
    yaw: f64
    radius: f64
    root_motion_scale: f64
    team: i32
    zone: i32  # actors in different zones never find each other
    kind: i32
    generation: i32  # `FrameState.generation` at its spawn; not game state


@row
class Variable(Row):
    key: i64
    value: f64


@row
class TagCount(Row):
    """A tag that is granted once needs no row, only its bit in `tag_bits`."""

    tag: i64
    count: i32
    loose: i32  # how many of them are starting or added tags


@row
class Grant(Row):
    ability: i32  # NONE once revoked, as is `granting_effect_id`
    level: i32
    granting_effect_id: i32  # an instance id, or 0 for a permanent grant
    on_removal: i32


@row
class EffectInstance(Row):
    """A lasting effect on an actor."""

    end_time: i64
    next_period: i64
    source: i64
    start_time: i64
    duration: i64
    effect: i32
    id: i32
    stacks: i32
    level: i32
    variable_start: i32
    variable_count: i16
    activation_state: i8
    toggle_count: i8  # changes of `activation_state` in the current propagation


@padded_row(64)
class Activity(Row):
    ability_instances: HeapList
    waits: HeapList
    notifications: HeapList
    playbacks: HeapList
    next_wait_time: i64
    work_count: i64  # rows that quadratic operations scanned in the current pass


@padded_row(128)
class Controls(Row):
    timers: HeapList  # the next cast time of each of its kind's `every` casters
    aims_at_point: flag
    credits_owner: flag  # its owner is the source of what it delivers
    is_advancing: flag  # with per-actor clocks: its casters run in the next frame
    pushed: flag
    buttons: i64
    previous_buttons: i64
    aim: i64
    aim_x: f64
    aim_z: f64
    owner: i64
    top_owner: i64  # if its owner has an owner, and the catalog uses `source_owner`; else 0
    disabled_at: i64  # the actor's own `now` while it is disabled
    despawn_at: i64
    push_x: f64
    push_z: f64
    advanced_flicks: i64  # the sum of its own clock's steps, if any formula reads `time`
    sequence_cursors: i64  # see `kernel/abilities/sequences.py`
    wake_distance: f64  # a cache: sleeping casters wake when the aim is this near; else negative


@padded_row(64)
class AbilityInstance(Row):
    """A running ability."""

    start_time: i64
    target: i64
    ability: i32
    id: i32
    level: i32
    variable_start: i32
    owned_effects: HeapList  # (effect, instance id) pairs of its `while_active` effects
    variable_count: i16
    committed: flag
    tags_applied: flag  # its owned tags and ability blocks are active
    is_removed: flag
    cancel_pending: flag
    montage_done: flag
    aimed: flag  # its request came from a caster that used the actor's aim


@row
class PendingWait(Row):
    timestamp: i64  # a delay's due time; otherwise the latest press, or NEVER
    amount: f64  # its threshold or seconds, as read when it started or repeated
    ability_instance_id: i32
    wait: i32
    fire_count: i32  # how many times it fires in the current stage
    previous_state: flag  # its tag or button at the last check; for a delay, that it was blocked
    is_finished: flag


@row
class Notification(Row):
    """An event on an actor, stored until waits, triggers and reactions have processed it."""

    instigator: i64
    magnitude: f64  # for a tag, 1 if it was owned before
    asset_index: i64
    kind: i8
    wait_visibility: i8  # VisibilityState
    triggered: flag
    reacted: flag
    sender_depth: i32  # until `reacted`: the stack depth of the task that sent the event, or 0


@padded_row(128)
class Playback(Row):
    position: i64
    next_event_position: i64  # no montage event occurs before this position
    played_at: i64
    elapsed: i64  # real time played at this rate, so that rounding never depends on the step
    rate: f64
    scale: f64
    montage: i32
    section: i32
    paused: flag
    stopping: flag
    blending: flag
    is_removed: flag
    jump_emits_event: flag
    ability: i32
    jump: i64  # a requested position, or NONE; see `request_section_jump`
    start_time: i64
    links: HeapList  # (section, next section) pairs
    ability_instance_id: i32


@row
class Projectile(Row):
    x: f64
    z: f64
    heading_x: f64
    heading_z: f64
    speed: f64
    remaining_distance: f64
    radius: f64
    blast: f64
    origin_x: f64
    origin_z: f64
    source: i64
    sender: i64
    target: i64
    frame: i64  # when it was launched
    id: i64
    y: f64
    slope: f64  # the rise per unit of ground distance
    hit_targets: HeapList
    remaining_hits: i32
    hop_count: i16
    bounce_count: i16
    delivery: i32
    ability: i32
    level: i32
    team: i32
    zone: i32
    variable_start: i32
    node: i32  # a prefetch hint: the deepest BVH node that its last sweep reached
    variable_count: i16
    flags: i16


@row
class FreeSlot(Row):
    """A despawned actor's slot. Its values and tags stay readable until the slot is vacated."""

    slot: i64
    frame: i64
    top_owner: i64  # 0 if it has no owner, or the catalog does not use `source_owner`
    time: i64


@padded_row(64)
class Arena(Row):
    """A partition's heap allocator, on its own cache line."""

    next_word: i64
    end_word: i64
    largest_block_words: i64
    actor_flags: i64  # a superset of the flags of its actors


@row
class Clock(Row):
    now: i64
    dt: i64
    frame: i64
    seed: i64
    spawn_count: i64
    alive_count: i64
    first_free_slot: i64
    first_vacant_slot: i64  # a search hint: no lower slot is vacant
    projectile_count: i64  # this and the next: the ids allocated so far
    obstacle_count: i64


# The size of each item type, in 8-byte words.
VARIABLE_WORDS = 2
TAG_COUNT_WORDS = 2
GRANT_WORDS = 2
INTEGER_WORDS = 1
WAIT_WORDS = 4
NOTIFICATION_WORDS = 4
EFFECT_INSTANCE_WORDS = 8
ACTIVITY_WORDS = 8
ABILITY_INSTANCE_WORDS = 8
CONTROLS_WORDS = 16
PLAYBACK_WORDS = 16

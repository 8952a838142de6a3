"""Result rows. Each partition writes its own; they are ordered by `batch`, then by `actor`."""

from enum import IntEnum

from prowess.kernel.layout.types import Row, f64, flag, i8, i32, i64, row, u16


class CueKind(IntEnum):
    ADDED = 0
    EXECUTED = 1
    REMOVED = 2


class TraceKind(IntEnum):
    APPLIED = 0
    STACKED = 1
    UNSTACKED = 2
    EXPIRED = 3
    REMOVED = 4
    CHANGED = 5
    REACTED = 6
    HIT = 7
    MISSED = 8


class ProblemKind(IntEnum):
    TOO_DEEP = 0
    TOO_MANY_FOLLOW_UPS = 1
    KEEPS_SWITCHING = 2
    STATE_KEEPS_SWITCHING = 3
    TOO_MANY_PERIODS = 4
    TOO_MANY_LAPS = 5
    TOO_MANY_DELAYS = 6
    TOO_MANY_ACTORS = 7
    TOO_MANY_RESULTS = 8
    TOO_MANY_PROJECTILES = 9
    TOO_MANY_HOPS = 10
    INTERVAL_TOO_SHORT = 11
    TOO_MANY_EFFECTS = 12
    TOO_MANY_EVENTS = 13
    TOO_MUCH_WORK = 14


@row
class ActivationResult(Row):
    actor: i64
    batch: i64
    ability: i32
    outcome: i8
    serial: u16  # with the outcome TARGET: that of its `TargetRefusalResult`


@row
class TargetRefusalResult(Row):
    """The cause of one activation result with the outcome TARGET."""

    actor: i64
    batch: i64
    target: i64
    distance: f64  # this and the next: MISSING unless the cause is OUT_OF_RANGE
    range: f64
    ability: i32
    tag: i32  # the index of the untargetable state, or NONE
    cause: i8  # TargetCause
    serial: u16  # tells apart the refusals of one actor and batch


@row
class EndingResult(Row):
    actor: i64
    batch: i64
    ability: i32
    cancelled: flag


@row
class RefusalResult(Row):
    actor: i64
    batch: i64
    source: i64
    effect: i32  # NONE when the request was not an application
    reason: i8


@row
class CueResult(Row):
    actor: i64
    batch: i64
    source: i64
    x: f64
    y: f64
    z: f64
    change: f64  # the sum of its attributes' changes
    cue: i32
    effect: i32
    level: i32
    details: i32  # in `details`: (attribute, change), then (caller key, let value)
    detail_count: i32
    kind: i8


@row
class EventResult(Row):
    actor: i64
    batch: i64
    instigator: i64
    magnitude: f64
    tag: i32


@row
class HitResult(Row):
    actor: i64  # the source
    batch: i64
    origin_actor: i64  # the delivery's origin; one source's origins can be in several partitions
    target: i64
    ability: i32
    delivery: i32


@row
class MontageEventResult(Row):
    actor: i64
    batch: i64
    montage: i32
    asset_index: i32  # a section or a marker
    ability: i32
    kind: i8
    interrupted: flag


@row
class MotionResult(Row):
    actor: i64
    batch: i64
    x: f64
    y: f64
    z: f64
    yaw: f64


@row
class ChangeResult(Row):
    actor: i64
    batch: i64
    source: i64
    change: f64
    wasted: f64  # the part of the change that clamping removed
    attribute: i32
    effect: i32
    ability: i32


@row
class TraceResult(Row):
    actor: i64
    batch: i64
    source: i64
    target: i64  # of a delivery
    amount: f64  # a stack count, an attribute's change, or the reach of a delivery that missed
    effect: i32
    cause_effect: i32  # the effect that a reaction responds to
    attribute: i32
    delivery: i32
    depth: i32  # the number of follow-ups that led to it
    kind: i8


@row
class LifecycleResult(Row):
    """An actor that the kernel spawned or despawned."""

    actor: i64
    batch: i64
    owner: i64
    kind: i32


@row
class ProblemResult(Row):
    actor: i64
    batch: i64
    effect: i32
    next_effect: i32
    ability: i32
    trouble: i8

"""Rows of the fight controller. Its tables are empty in a world without fights."""

from enum import IntEnum

from prowess.kernel.layout.catalog import Magnitude
from prowess.kernel.layout.terrain import Approach
from prowess.kernel.layout.types import Range, Row, f64, flag, i8, i32, i64, row

METRIC_BUCKET_COUNT = 1024
MAX_FIGHTERS = 2048  # in one fight, summons included
SEQUENCE_CURSOR_BITS = 6
MAX_SEQUENCE_STEPS = (1 << SEQUENCE_CURSOR_BITS) - 1
OPENER_INDEX = 0  # the `sequence_index` of an opener; sequences count from 1
MAX_SEQUENCES = 8
SPAWN_ITEM_WORDS = 3  # of SPAWN_FIGHTERS: a seat index (then its handle), a seed and a zone
SELECTED_SEQUENCE_SHIFT = (MAX_SEQUENCES + 1) * SEQUENCE_CURSOR_BITS
TARGET_KIND_SHIFT = 11  # in the detail of DEALT: above the group, a summon's kind plus 1
CONDITION_FALSE = 31  # a caster outcome in addition to `Outcome`: its `when` was false


class Measure(IntEnum):
    """The quantity in a metric column. The first three sum flicks, and the others sum amounts."""

    STANDING = 0
    UPTIME = 1  # effect
    REFUSED = 2  # ability; detail: the caster outcome
    CASTS = 3  # ability
    DAMAGE = 4  # this and the next six: ability, effect; detail: attribute
    OVERKILL = 5
    TAKEN = 6
    HEALING = 7
    SPENT = 8
    GAINED = 9
    WASTED = 10
    RESISTED = 11  # effect; detail: why its application was refused
    DEFEATS = 12
    LEFT = 13  # detail: attribute
    STOPPED = 14  # ability, effect; detail: the limit that stopped it
    LET = 15  # ability, effect; detail: the index of the name among the caller values
    DEALT = 16  # detail: the target


@row
class Tactics(Row):
    """A fighter's movement, target selection and casters."""

    speed: Magnitude
    score: Magnitude  # the target is the enemy with the lowest score, or the nearest on a tie
    min_distance: f64
    max_distance: f64
    casters: Range  # over `casters`; replaces those of its kind


@row
class FighterTemplate(Row):
    """How the fighter of one seat spawns."""

    x: f64
    z: f64
    scatter: f64  # the largest random offset on each axis
    min_x: f64  # this and the next three: the limits of its start position
    max_x: f64
    min_z: f64
    max_z: f64
    kind: i32
    team: i32
    group: i32
    vital: flag


@row
class FighterState(Row):
    """Indexed by slot."""

    handle: i64
    target_handle: i64
    approach: Approach
    next_slot: i32  # the fight's next fighter, or 0
    fight_index: i32
    group: i32
    tactics_index: i32
    facing_x: f64  # the offset to its target when it last turned
    facing_z: f64
    speed: f64  # a cache; negative when it must be recomputed
    walk_speed: f64  # this and the next two: a cache, as of `Fight.walk_frame`
    walks: flag
    collides: flag
    vital: flag
    summoned: flag
    is_observed: flag  # it has not changed since its seat last cached formula values
    has_stale_yaw: flag  # its body's yaw is not yet computed from `facing_x` and `facing_z`
    is_active: flag


@row
class Fight(Row):
    start_time: i64
    end_time: i64
    time_limit: i64
    retarget_time: i64
    next_check_time: i64  # a cache: its end conditions cannot change before this time
    next_steering_time: i64  # a cache: nor can any fighter turn or move
    walk_frame: i64  # the last frame in which its fighters walked at speeds that can be cached
    first_slot: i32
    last_slot: i32
    fighter_count: i32
    winner: i32  # a team, or 0
    timed_out: flag
    is_active: flag


@row
class CasterOutcome(Row):
    """Why one caster of a fighter is blocked."""

    outcome: i8  # 0 if it is not
    metric_outcome: i8  # the last nonzero `outcome`
    metric_index: i32  # the row of `metrics` that sums the time of `metric_outcome`


@row
class MetricColumn(Row):
    key: i64  # detail, group and measure
    cause_key: i64  # ability and effect
    next_column: i64  # in its bucket; columns are numbered from 1 here


@row
class Metric(Row):
    """One row for each column and fight, in column-major order."""

    total: f64
    count: f64


@row
class FighterRecord(Row):
    """Indexed by spawn number, so that metrics can be attributed to a despawned source."""

    group: i32
    team: i32


@row
class FightController(Row):
    fight_count: i64
    active_fight_count: i64
    dt: i64
    time_limit: i64
    time_variation: i64
    next_steering_time: i64  # the minimum over the active fights
    retarget_interval: i64
    timeout_winner: i64
    max_caster_count: i64  # rows of `caster_outcomes` for each slot
    remaining_frames: i64
    phase: i64
    cursor: i64
    dt_seconds: f64
    bounds: f64
    defeated: Magnitude
    victorious: Magnitude
    health: Range  # attributes
    records_metrics: flag
    may_skip: flag  # no code outside the kernel runs between the remaining frames
    is_skipping: flag  # and a frame has run since it did, so the fights' caches are valid
    owns_zones: flag  # every actor is a fighter in the fight that its zone identifies

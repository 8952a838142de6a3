"""Scheduler rows. A partition is a set of actor slots that one thread processes at a time."""

from enum import IntEnum

from prowess.kernel.layout.commands import CommandArguments
from prowess.kernel.layout.results import TargetRefusalResult
from prowess.kernel.layout.segment_trees import EffectTreeNode
from prowess.kernel.layout.spatial import Rewinds, SpatialQuery
from prowess.kernel.layout.state import Body, ModifierTotals
from prowess.kernel.layout.tasks import Task
from prowess.kernel.layout.terrain import Contact, ObstacleScan, Point, ProjectileLeg
from prowess.kernel.layout.types import (
    AtomicCounter,
    Row,
    f64,
    flag,
    i32,
    i64,
    rare_flag,
    rare_i64,
    row,
)


class Status(IntEnum):
    """The reason why the kernel returned to Python."""

    DONE = 0
    GROW = 1
    HOOK = 2
    PARALLELIZE = 3  # the rest of the frame is worth running on threads
    PAUSE = 4
    BUILD_BVH = 5  # a partition needs the BVH
    BUSY = 6  # another thread holds the tables
    NESTED = 7  # a step within a step
    TIME_LIMIT = 8  # the step would pass its time limit, and did not start


class Hook(IntEnum):
    CALCULATE = 1
    STARTED = 2
    ENDED = 3
    WAIT_SATISFIED = 4  # a wait of ability code is satisfied


class Pass(IntEnum):
    """The passes of a frame, in order. A barrier follows each."""

    IDLE = 0
    BEGIN = 1
    READ_CAPTURES = 2
    APPLY_CAPTURES = 3
    TIMERS = 4
    CHECK_TARGETS = 5
    ABILITIES = 6
    EVALUATE_CASTERS = 7
    CAST = 8
    MONTAGES = 9
    DELIVERY = 10
    EFFECTS = 11
    ROUTE_MESSAGES = 12
    MESSAGES = 13
    SPAWNS = 14
    WAITS = 15
    TRIGGERS = 16
    MOTION = 17
    END = 18


@row
class Job(Row):
    actor_slot: i32
    row_index: i32
    queue_index: i32  # in `queues`


@row
class SinCos(Row):
    sine: f64
    cosine: f64


@row
class Partition(Row):
    is_ready: AtomicCounter  # 1 while a thread may claim the partition for the current pass
    stop_status: rare_i64  # a Status that stops the dispatcher after the current step
    index: i64
    outcome: i64
    applied_instance_id: i64  # the instance that the last application added or stacked on, or 0
    budget: i64  # follow-ups that the current chain may still cause
    first_unbudgeted_index: i64  # the current chain's first row in `outbox`
    postponed_compaction_count: i64  # rows of `compaction_queue` that wait for the end of the pass
    direct_follow_up_count: i64  # follow-ups since the current direct request began
    defers_deliveries: i64  # 1 while that request initialises an actor
    hook: rare_i64  # Hook, or 0
    query_count: i64  # spatial queries since the BVH was last invalidated
    link_scan_count: i64  # linked BVH proxies that its queries have scanned
    tree_cost: f64  # of its part of the BVH
    overrun: i64
    discarded_cue_count: i64  # this and the next turn row indices into positions in a stream
    discarded_montage_event_count: i64
    timer_job_count: i64  # in the last frame
    last_removed_grant_index: i64  # a search hint: the index in an actor's grants
    evaluated_actor_slot: i64  # the actor that `evaluated_effect_count` refers to
    evaluated_effect_count: i64  # earlier instances have the right activation state for its tags
    trigger_count: i64  # rows of `trigger_queue` that the ABILITIES pass processes
    spawn_count: i64  # rows of `spawn_queue` that this frame processes
    needs_capacity: flag  # a batch command stopped because a table must grow
    direct_request_done: flag
    moved: flag
    played_root_motion: flag  # `moved` by a montage, not only by pushes
    motion_x: f64
    motion_y: f64
    motion_z: f64
    motion_yaw: f64
    has_fixed_random: rare_flag  # in a preview or description, every draw is `fixed_random`
    fixed_random: f64
    log_error: f64
    target_refusal: TargetRefusalResult  # of the last failed target check
    sin_cos: SinCos
    totals: ModifierTotals
    effect_aggregate: EffectTreeNode
    scratch_task: Task  # for formulas that read only their own actor
    spatial_query: SpatialQuery
    arguments: CommandArguments
    obstacle_scan: ObstacleScan
    contact: Contact
    nearest_obstacle: i64
    slide_end: Point
    waypoint: Point
    projectile_leg: ProjectileLeg
    rewound_body: Body
    spawned_handle: i64  # of the last SPAWN_ACTOR command


@row
class WorldConfig(Row):
    """The options of one world. None of them is game state."""

    max_actors: i64
    pause_mask: i64  # a bit for each pass before which the frame returns to Python
    is_scripted: rare_flag
    records_changes: rare_flag
    records_trace: rare_flag
    applies_root_motion: flag
    has_per_actor_clocks: rare_flag
    is_replica: rare_flag  # a network client: hits apply nothing and nothing spawns
    rewinds: Rewinds


@row
class CatalogFlags(Row):
    """Facts derived from the catalog, which let the kernel skip unused features."""

    tag_word_count: i64  # words of `tag_bits` for each slot
    dirty_on_any_change: i64  # the dirty flags that any change to an actor sets
    dirty_on_tag_change: i64
    dirty_on_effect_change: i64
    checks_targets: flag
    has_side_rows: rare_flag  # cues read bodies, waits read activities, or instances store terms
    has_reactions: flag
    has_activated_reactions: rare_flag
    has_gaining_reactions: rare_flag
    has_removal_actions: rare_flag
    has_indirect_actions: rare_flag  # state actions or `on_remove`, which any request may cause
    reads_ability_tags: rare_flag
    has_inherited_terms: flag
    has_pushes: rare_flag
    has_movement: flag  # or tactics
    has_tactics: flag
    has_collisions: flag
    tracks_gained_states: rare_flag
    reads_elapsed: flag
    states_read_time: rare_flag
    states_read_clock: flag  # they can change with time even on an actor without effects
    reads_clock: flag
    has_variable_charges: rare_flag
    has_live_delays: flag
    casters_read_targets: flag  # this and the next: they start abilities that `reads_target`
    actions_read_targets: flag


@row
class FrameState(Row):
    """The progress of the current frame or command. Snapshots do not include it."""

    current_pass: i64  # Pass
    pass_progress: i64
    batch: i64  # counts passes and direct requests, to order results
    ability_request_count: i64  # the game's queued requests that this frame processes
    effect_request_count: i64
    generation: i64  # changes at each restore, to identify actors spawned before a rollback
    first_step_batch: i64  # the first batch of the current or last step
    first_pending_batch: i64  # the first batch after the last step; the next step keeps its results
    owner_thread: i64  # the only thread that may enter the kernel, or 0 for any
    snapshot_row_count: i64  # the rows of `target_snapshots` that are indexed by slot
    command_result: f64
    state_digest: i64
    is_locked: flag  # set during an operation of several commands
    is_overloaded: (
        rare_flag  # `max_memory` is exceeded: finish the current jobs and start no others
    )
    is_busy: flag  # set while the tables are in use without the GIL, or are being reallocated


@row
class BvhState(Row):
    """The status of the bounding volume hierarchy, which is a cache."""

    leaf_count: i64
    spawn_count_at_build: i64
    generation_at_build: i64
    tree_cost_at_build: f64
    pending_count: i64  # rows of `pending_bodies`; if there are any, only they make it invalid
    is_valid: flag
    had_many_queries: flag  # in the last frame
    builds_eagerly: flag  # the current frame builds the BVH before its first query


@row
class ThreadState(Row):
    """The assignment of slots to partitions, and the counters that threads share."""

    is_parallel: AtomicCounter  # 1 while worker threads should poll for work
    pending_partitions: AtomicCounter  # partitions that have not finished the current pass
    partition_count: i64
    slots_per_block: i64  # slots are assigned to partitions in blocks of this size
    block_reciprocal: i64  # 2 ** RECIPROCAL_BITS / slots_per_block
    parallel_job_threshold: i64  # a pass with more jobs than this runs on threads
    parallel_frames_left: i64
    pass_job_count: i64  # estimated jobs of the current pass that threads could divide
    parallel_job_count: i64  # the sum of `pass_job_count` since `is_parallel` was set
    refit_partition_count: i64  # nonzero while partitions are dispatched to refit the BVH

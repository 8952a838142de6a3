"""The table set of a kernel function: the catalog, the state, and one partition's tables."""

from prowess.kernel.layout import agents, results, state
from prowess.kernel.layout.abilities import ExpiredEffect
from prowess.kernel.layout.catalog import CatalogTables
from prowess.kernel.layout.fast_paths import AbilityInfo, FastPathInfo, FormulaStep, TagTest
from prowess.kernel.layout.fights import (
    CasterOutcome,
    Fight,
    FightController,
    FighterRecord,
    FighterState,
    FighterTemplate,
    Metric,
    MetricColumn,
    Tactics,
)
from prowess.kernel.layout.runtime import (
    BvhState,
    CatalogFlags,
    FrameState,
    Job,
    Partition,
    ThreadState,
    WorldConfig,
)
from prowess.kernel.layout.segment_trees import EffectTreeNode, ModifierTreeNode, SegmentTreeHeader
from prowess.kernel.layout.spatial import BvhLink, BvhNode, BvhProxy, SortEntry
from prowess.kernel.layout.state import Variable
from prowess.kernel.layout.tasks import EvaluatedModifier, MaxChange, RequestQueue, Task
from prowess.kernel.layout.terrain import (
    Approach,
    Collider,
    ColliderPair,
    FlowField,
    Lattice,
    LatticeNode,
    MovementState,
    Mover,
    Obstacle,
    ObstacleGrid,
    Point,
    TerrainState,
)
from prowess.kernel.layout.types import Table, TableSet, f64, host_f32, i8, i32, i64, u8


class ActorTables:
    """Indexed by slot. Slot 0 holds no actor, except during a preview."""

    handles: Table[i64]  # negated once despawned, and 0 once vacant
    group_alive_counts: Table[u8]  # a cache, indexed by slot // SLOT_GROUP_SIZE
    actor_headers: Table[state.ActorHeader]
    bodies: Table[state.Body]
    next_timer_times: Table[i64]  # a lower bound on the time of the actor's next timer
    actor_flags: Table[u8]
    values: Table[state.AttributeValue]  # `attribute_count` for each slot
    # A cache: the row of the actor's only playback while nothing else moves the actor, or 0.
    single_playback_rows: Table[i32]
    # A cache, empty unless the catalog uses `source_owner`: the living actor's top owner, or 0.
    # No parallel pass writes it, so any partition may read any row.
    top_owners: Table[i64]
    tag_bits: Table[i64]  # `tag_word_count` for each slot: exact tags, then one bit for each state


class StateTables:
    clock: state.Clock
    heap: Table[i64]
    arenas: Table[state.Arena]
    free_lists: Table[i64]  # for each arena and size class, the first free block
    free_slots: Table[state.FreeSlot]
    projectiles: Table[state.Projectile]
    movers: Table[Mover]
    ability_requests: RequestQueue  # the game's requests for the ABILITIES pass
    effect_requests: RequestQueue  # the game's requests for the EFFECTS pass
    deferred_requests: RequestQueue  # requests that the kernel made for the next frame


class HeapViews:
    variables: Table[Variable]
    tag_counts: Table[state.TagCount]
    grants: Table[state.Grant]
    instances: Table[state.EffectInstance]
    activities: Table[state.Activity]
    controls: Table[state.Controls]
    ability_instances: Table[state.AbilityInstance]
    pending_waits: Table[state.PendingWait]
    notifications: Table[state.Notification]
    playbacks: Table[state.Playback]
    segment_tree_headers: Table[SegmentTreeHeader]
    modifier_tree_nodes: Table[ModifierTreeNode]
    effect_tree_nodes: Table[EffectTreeNode]


class FightTables:
    fight_controller: FightController
    tactics: Table[Tactics]  # one for each kind, and then one for each fighter index
    fighter_templates: Table[FighterTemplate]  # for each seat
    fights: Table[Fight]
    fighters: Table[FighterState]
    caster_outcomes: Table[CasterOutcome]  # `max_caster_count` for each slot
    fighter_records: Table[FighterRecord]
    metric_buckets: Table[i64]
    metric_columns: Table[MetricColumn]
    metrics: Table[Metric]


class AgentTables:
    agent_config: agents.AgentConfig
    agent_specs: Table[agents.AgentSpec]
    agent_actions: Table[agents.AgentAction]
    observation_features: Table[agents.ObservationFeature]
    seat_specs: Table[agents.SeatSpec]
    seat_formulas: Table[agents.SeatFormula]
    seat_values: Table[f64]  # a cache: for each row of `seat_states`, those of `seat_formulas`
    seat_blocks: Table[host_f32]  # a cache: for each row of `seat_states`, `block_size` features
    seat_lists: Table[i32]
    seat_states: Table[agents.SeatState]
    agent_states: Table[agents.AgentState]
    holding_agents: Table[agents.AgentIndex]  # those whose actions need work in every frame
    observed_seats: Table[i32]  # for each agent and block of its last observation, a seat or NONE
    observed_distances: Table[f64]
    saved_row_counts: Table[i64]  # during a forecast


class TerrainTables:
    """Caches, and the scratch tables of movement. Python holds the obstacles as state."""

    terrain: TerrainState
    obstacles: Table[Obstacle]
    obstacle_grids: Table[ObstacleGrid]
    obstacle_cells: Table[i32]
    obstacle_items: Table[i32]
    movement_state: MovementState
    approaches: Table[Approach]  # indexed by slot
    listed_foes: Table[i64]
    foe_rankings: Table[i64]
    colliders: Table[Collider]
    collider_anchors: Table[Collider]  # the colliders when `collider_pairs` was built
    collider_pairs: Table[ColliderPair]
    collision_cells: Table[i32]
    collision_shifts: Table[Point]
    lattices: Table[Lattice]
    lattice_nodes: Table[LatticeNode]
    flow_fields: Table[FlowField]
    flow_words: Table[i32]


class SharedTables(FightTables, AgentTables, TerrainTables):
    config: WorldConfig
    catalog_flags: CatalogFlags
    frame_state: FrameState
    bvh_state: BvhState
    thread_state: ThreadState
    shared_lists: Table[state.HeapList]  # for each kind, its grants and then its tags
    fast_paths: Table[FastPathInfo]  # for each effect
    ability_infos: Table[AbilityInfo]
    tag_tests: Table[TagTest]
    formula_steps: Table[FormulaStep]
    first_steps: Table[i32]  # by a formula's first row of `code`; inverted if that is a CAPTURE
    on_value_change: Table[u8]  # for each attribute, as `CatalogFlags.dirty_on_any_change`
    direct_requests: RequestQueue
    direct_outcomes: Table[i8]  # for each of the first `count` rows of `direct_requests`
    staged_variables: Table[Variable]  # the variables of the game's next request
    bvh_proxies: Table[BvhProxy]
    bvh_nodes: Table[BvhNode]
    bvh_child_bounds: Table[f64]  # for each internal node, 4 sides of 4 children, grouped by side
    sort_keys: Table[i64]
    pending_bodies: Table[i32]  # the slots that changed since the BVH was last valid
    bvh_links: Table[BvhLink]
    bvh_link_heads: Table[i32]  # for each leaf, its newest link
    bvh_proxy_indices: Table[i32]  # for each slot
    descriptions: Table[Variable]  # the output of DESCRIBE_ABILITY
    target_snapshots: Table[Variable]  # (handle, value) for each slot and snapshot term


class ResultTables:
    activations: Table[results.ActivationResult]
    target_refusals: Table[results.TargetRefusalResult]
    endings: Table[results.EndingResult]
    refusals: Table[results.RefusalResult]
    cues: Table[results.CueResult]
    details: Table[Variable]
    events: Table[results.EventResult]
    hits: Table[results.HitResult]
    montage_events: Table[results.MontageEventResult]
    motions: Table[results.MotionResult]
    changes: Table[results.ChangeResult]
    trace: Table[results.TraceResult]
    spawns: Table[results.LifecycleResult]
    despawns: Table[results.LifecycleResult]
    problems: Table[results.ProblemResult]


class PartitionTables:
    partition: Partition
    tasks: Table[Task]
    scratch: Table[Variable]
    operands: Table[f64]
    evaluated_modifiers: Table[EvaluatedModifier]
    jobs: Table[Job]
    candidates: Table[SortEntry]
    traversal_stack: Table[SortEntry]
    compaction_queue: Table[i32]
    refreshed_slots: Table[i32]  # actors that may need propagation after a scripted refresh
    expired_effects: Table[ExpiredEffect]
    max_changes: Table[MaxChange]
    launched_projectiles: Table[state.Projectile]
    # In this order in `queues`, after the shared three.
    trigger_queue: RequestQueue
    delivery_queue: RequestQueue
    hit_queue: RequestQueue
    outbox: RequestQueue
    inbox: RequestQueue
    spawn_queue: RequestQueue


class Tables(
    CatalogTables,
    ActorTables,
    StateTables,
    HeapViews,
    SharedTables,
    ResultTables,
    PartitionTables,
    TableSet,
):
    partitions: Table[Tables]
    queues: Table[RequestQueue]


# Indices in `queues`. Those from TRIGGER_QUEUE on repeat for each partition.
ABILITY_REQUESTS, EFFECT_REQUESTS, DEFERRED_REQUESTS = range(3)
TRIGGER_QUEUE, DELIVERY_QUEUE, HIT_QUEUE, OUTBOX, INBOX, SPAWN_QUEUE = range(3, 9)
QUEUES_PER_PARTITION = 6

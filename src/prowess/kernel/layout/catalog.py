"""The immutable tables that the bake writes and the kernel reads.

An unset index is NONE. A `Range` with no comment is over `ids`. A list of tags holds tag indices,
each of which matches the tag and its descendants. Times are in flicks, except that magnitudes
always evaluate to seconds.

**Variables.** Requests, tasks and instances carry variables, which are (key, value) pairs. A
negative key is a caller value; any other is a row of `terms`. A formula either loads a variable
(LOAD_VARIABLE) or reads an actor's current state (READ):

- In an effect, `source.X`, `source.has` and `source.stacks` load source terms.
  `{capture: target.X}`, `target.remaining`, and all uses of `target` in a held modifier load target
  terms; other uses of `target` are READ. `distance` loads BuiltinTerm.DISTANCE. A live capture has
  its own term. A `let` name loads its term within the calculation, and its caller key (default 0)
  in follow-ups and reactions. `hop` loads VariableKey.HOP, and `gained` loads a term. A reaction,
  and the parameters of an effect's delivery, are compiled like that effect's follow-ups.
- In an ability (including its generated cost and cooldown), a montage's rate, a state and a derived
  attribute, `source` and `target` are both READ, and `distance` is Opcode.DISTANCE.
- In an ability's `values` and actions, `target` is READ_TARGET instead, from a snapshot.
- In a caster's `when` and `score`, `source` is READ and `target` is READ_TARGET.
"""

from prowess.kernel.layout.types import (
    Range,
    Row,
    Table,
    f64,
    flag,
    i8,
    i32,
    i64,
    rare_flag,
    rare_i32,
    rare_i64,
    readonly_row,
    row,
)


@readonly_row
class Magnitude(Row):
    code: Range  # over `code`; empty for a constant
    constant: f64


@row
class Instruction(Row):
    op: i32  # Opcode
    operand: i32
    count: i32
    number: f64


@row
class CurvePoint(Row):
    """Points ascend by level. `levels` is a curve over 1, 2, 3..."""

    level: f64
    value: f64


@row
class Term(Row):
    asset_index: i32
    term_type: i8  # TermType
    reads_source: flag
    is_inherited: flag  # messages and reactions carry its variable, like a caller value
    is_filter: flag  # a modifier's or follow-up's tag filter; never shared with `has` or `require`


@row
class Tag(Row):
    """Tags, implied parents included, are numbered depth first."""

    stop: i32  # this tag and its descendants are the tags from its own index to `stop - 1`
    is_watched: (
        rare_flag  # it or an ancestor is in ongoing, inhibited_by, remove_when or cancelled_by
    )
    has_triggers: rare_flag  # a tag_added or tag_present trigger names exactly this tag
    has_listeners: (
        rare_flag  # an event wait or trigger names exactly this tag, or a reaction matches it
    )


@row
class QueryStep(Row):
    """Test one tag, then go to another step or to QUERY_TRUE or QUERY_FALSE."""

    tag: i32
    if_owned: i32
    if_not_owned: i32


@readonly_row
class Attribute(Row):
    """Attributes keep their authored order."""

    default: f64
    min_value: f64  # -inf with no `min`
    max_value: f64  # inf with no `max`, or when `max_attribute` is set
    cost_floor: f64  # for costs: `min`, or 0 with none
    formula: Magnitude
    max_attribute: i32  # the attribute that bounds it
    dependency_order: i32  # its index in a topological order of the attributes
    dependents: Range  # the attributes that depend on it, transitively, in dependency order
    adjusted_attributes: Range  # those that it bounds and that have an `on_max_change` policy
    locking_states: Range
    derived: rare_flag
    on_max_change: i8  # MaxChangePolicy
    has_write_rules: rare_flag  # it has `locking_states` or an `on_max_change` policy


@readonly_row
class Modifier(Row):
    """An effect's modifiers, then its calculation's, stably sorted by `dependency_order`."""

    amount: Magnitude
    attribute: i32
    operation: i32  # ModifierOperation
    source_filter: rare_i32  # term
    target_filter: rare_i32  # term
    amount_term: i32  # the STORED term of a held amount that is filtered or not constant
    group: rare_i32  # only a group's strongest modifier applies; numbered across the catalog
    is_live: flag


@row
class ValueBinding(Row):
    """A named value: a calculation's `let`, or one of an ability's or an action's `values`."""

    amount: Magnitude
    key: i32  # the caller key of that name
    term: i32  # a STORED term of its own; NONE for an action's


@readonly_row
class AbilityModifier(Row):
    modifier: Modifier  # without an attribute or filters
    abilities: Range  # ascending
    added_terms: Range  # the ADDED_EFFECT term of each of its `add_effects`
    property: i32  # AbilityProperty
    key: i32


@readonly_row
class AbilityValue(Row):
    """A caller value that an ability defines, or that an ability modifier changes."""

    amount: Magnitude
    key: i32
    term: i32  # STORED, as is the next; see `kernel/abilities/values.py`
    input_term: i32
    is_defined: flag
    is_modified: flag


@readonly_row
class AbilityNumber(Row):
    """One entry of an ability's description."""

    amount: Magnitude  # as authored; unused for a cost or a value
    property: i32  # AbilityProperty
    key: i32
    is_modified: flag


@row
class GrantDef(Row):
    ability: i32
    level: i32  # 0: the granting effect's; at least 1 for a kind's
    on_removal: i32  # GrantRemovalPolicy


@row
class Action(Row):
    when: Magnitude  # omitted: 1
    amount: Magnitude
    ids: Range
    values: Range  # over `bindings`
    asset_index: i32
    source_filter: rare_i32  # term
    target_filter: rare_i32  # term
    kind: i8  # ActionType
    to: i8  # ActionTarget
    spawn_location: i8  # SpawnLocation
    source: i8  # ActionSource
    credits_owner: flag  # a spawn with `credit: owner`
    targets_aim: flag  # an `activate` in an encounter's timed event


@row
class Reaction(Row):
    when: Magnitude  # omitted: 1
    chance: Magnitude  # omitted: 1
    cooldown: Magnitude
    tags: Range  # against the cause's labels or the event's tag; or states, or abilities
    actions: Range  # over `actions`
    ready_time_term: rare_i32  # with a cooldown: a STORED term of its own
    cause: i8  # ReactionCause
    block: flag
    procs: i8  # ProcPolicy
    is_exempt: flag  # no proc chain suppresses it
    is_recursive: flag  # its actions can lead to its own cause
    proc_term: i32  # its entry in proc chains; NONE if no reaction could test that


@readonly_row
class Effect(Row):
    """An effect definition.

    A generated cost is an instant effect that adds each amount negated. A generated cooldown is
    TIMED, stacks by TARGET with the policies KEEP and REMOVE_ONE, and has `stack_limit` and
    `charges` equal to its number of charges.
    """

    lifetime: i8  # Lifetime
    periodic: flag
    execute_on_apply: rare_flag
    stack_by: i8  # StackBy
    on_stack: i8  # StackDurationPolicy
    reset_period: flag
    expiry: i8  # StackExpiryPolicy
    overflow_deny: rare_flag
    overflow_clear: rare_flag
    has_waiters: rare_flag  # an effect_applied wait names it or `any`
    has_immunity: rare_flag  # some effect's `immune_to` matches its labels
    has_incoming_reaction: rare_flag  # some reaction with that cause matches its labels
    has_received_reaction: flag
    has_dealt_reaction: flag
    pushes: rare_flag
    revives: flag
    defines_absorbed: flag  # its calculation has a `let` of that name
    may_be_absorbed: rare_flag  # some pool matches its tags and an attribute that it changes
    stack_limit: i32  # UNLIMITED with none
    charges: i32  # 0 unless it is a cooldown; 1 if the number is variable
    charges_ability: rare_i32  # for a cooldown with a variable number of charges, its ability
    live_duration_term: i32  # with a live duration: a STORED term of its own
    ability_property_mask: (
        rare_i32  # a bit for the AbilityProperty of each of its `ability_modifiers`
    )
    blocks_casters: flag  # it is among some caster's `blocking_effects`
    ability_modifiers: Range  # over `ability_modifiers`
    require: i32  # query; omitted: QUERY_TRUE
    require_source: rare_i32  # a source term
    ongoing: i32  # query; omitted: QUERY_TRUE
    inhibited_by: i32  # query; omitted: QUERY_FALSE
    remove_when: i32  # query; omitted: QUERY_FALSE
    code_calculation: rare_i32  # index in `Catalog.code_calculations`
    modifiers: Range  # over `modifiers`
    lets: Range  # over `bindings`, each after those that it reads
    # Every source term that it reads, and that any effect reached through FOLLOW_UP and
    # DELIVER_FROM_ACTOR actions reads. `distance` and `push` need ORIGIN_X and ORIGIN_Z, and a
    # delivery needs BuiltinTerm.TEAM.
    source_terms: Range
    target_terms: Range  # only those that this effect reads
    # Lasting effects: the two lists above, and its own STORED terms (lets, each `amount_term` and
    # `ready_time_term`; PUSH_X, PUSH_Z and PUSHED if it pushes).
    stored_terms: Range
    live_terms: Range  # lasting effects: the live terms of its own modifiers and lets
    required_keys: Range  # caller keys with no default in its modifiers, lets and magnitudes
    labels: Range  # `tags` and `grant_tags`
    tags: Range
    grant_tags: Range
    grants: Range  # over `grant_defs`
    remove_effects: Range  # tags
    immune_to: Range  # tags
    cues: Range  # tags
    conditional: Range  # over `actions`, as the next four
    on_execute: Range
    on_remove: Range
    on_expire: Range
    overflow: Range
    reactions: Range  # over `reactions`
    chance: Magnitude  # omitted: 1
    duration: Magnitude
    period: Magnitude
    push: Magnitude
    stack_limit_formula: Magnitude  # replaces `stack_limit` unless it is constant
    strength: Magnitude
    strength_term: rare_i32  # with `stacking.strength`: a STORED term of its own
    absorb_term: rare_i32  # with `absorb`: the STORED term that holds the pool
    absorb_attribute: i32
    absorb_tags: Range  # empty: any effect
    absorb_amount: Magnitude


@row
class Wait(Row):
    amount: Magnitude
    buffer: Magnitude
    actions: Range  # over `actions`
    asset_index: i32
    require: i32  # query; omitted: QUERY_TRUE
    kind: i8  # WaitType
    is_live: flag  # a delay that stage 2 evaluates again
    repeat: flag


@row
class Trigger(Row):
    tag: i32
    on: i32  # TriggerType


@row
class NotifyBinding(Row):
    name: i32  # as `NotifyMarker.name`
    event: i32  # tag
    end_event: i32  # tag


@readonly_row
class Ability(Row):
    per_execution: rare_flag
    explicit_commit: rare_flag
    stay_active: flag
    stop_montage_on_end: flag
    delivers_on_commit: flag  # it has a delivery, and no wait has a DELIVER action
    scripted: rare_flag  # false; a scripted world sets it in its own copy
    has_variable_charges: rare_flag
    has_modified_rate: flag
    reads_target: flag  # its values or actions read the request's target
    cost: i32  # effect
    cooldown: i32  # effect
    cooldown_query: i32  # query: any of the cooldown's tags; with none: QUERY_FALSE
    require: i32  # query; omitted: QUERY_TRUE
    blocked_by: i32  # query, `cancelled_by` included; omitted: QUERY_FALSE
    cancelled_by: rare_i32  # query; omitted: QUERY_FALSE
    require_target: i32  # query; omitted: QUERY_TRUE
    delivery: i32
    ended_event: i32  # tag
    tags: Range
    cancel_abilities: Range  # tags
    block_abilities: Range  # tags
    owned_tags: Range
    self_effects: Range  # effects
    while_active: Range  # effects
    values: Range  # over `ability_values`, in listed order
    numbers: Range  # over `ability_numbers`
    charges: Magnitude
    on_activate: Range  # over `actions`
    triggers: Range  # over `triggers`
    waits: Range  # over `waits`
    montages: Range
    notify_bindings: Range  # over `notify_bindings`
    targetable_states: Range  # sorted: the untargetable states that its target may be in
    root_motion_scale: f64


@row
class Delivery(Row):
    shape: i8  # DeliveryShape
    affects: i8  # TeamFilter
    at_target: flag  # `center: target`
    include_self: flag
    homing: flag
    has_variable_parameters: rare_flag  # at least one of its parameters is not constant
    is_chained: rare_flag  # it has `hops`, and none of its effects' follow-ups fires it again
    has_added_effects: rare_flag  # some `add_effects` modifier matches its ability
    chain_term: i32  # if its hits fire it again, in a cycle with `hops`: that chain's CHAIN term
    stack_counts: Range  # over `delivery_parameters`: one for each effect, or empty if all are 1
    first_parameter: i32  # its first row in `delivery_parameters`
    required_query: i32  # query; omitted: QUERY_TRUE
    ignored_query: i32  # query; omitted: QUERY_FALSE
    targetable_states: Range  # sorted: the untargetable states in which it still hits an actor
    effects: Range
    source_terms: Range  # those of all its effects
    on_end: Range  # over `actions`
    height: Magnitude
    bounce: Magnitude
    height_term: i32  # this and the next: a STORED term if the magnitude is not constant
    bounce_term: i32
    has_height: flag
    ignores_obstacles: flag


@readonly_row
class NearbyCount(Row):
    """One `enemies_within` or `allies_within` in a caster's `when`."""

    radius: Magnitude
    term: i32
    affects: i32  # TeamFilter


@row
class Caster(Row):
    every: Magnitude
    when: Magnitude  # omitted: 1
    score: Magnitude
    nearby_counts: Range  # over `nearby_counts`
    blocking_effects: Range  # ascending: those whose expiry can unblock it
    blocking_abilities: Range  # ascending: those whose end can unblock it
    ability: i32
    button: i32
    mode: i8  # CasterMode
    aim: i8  # TargetingMode
    step_count: i8  # of its sequence or opener; 0 if it is in neither
    step_index: i8
    sequence_index: i8
    is_strict: flag  # while its sequence is running, the later priorities wait


@row
class ActorKind(Row):
    """An `actors` entry."""

    radius: f64
    root_motion_scale: f64
    team: i32
    first_base_value: i32  # its first row in `numbers`, which holds one base for each attribute
    grants: Range  # over `grant_defs`
    tags: Range
    effects: Range
    casters: Range  # over `casters`; `priorities` come last
    height: f64
    speed: Magnitude
    speed_attribute: i32  # set if `speed` is just this attribute's current value
    has_height: flag
    has_movement: flag
    collides: flag
    has_tactics: flag  # `foe` or `move`
    follows_foe: flag  # `move`
    foe_score: Magnitude
    min_range: f64
    max_range: f64
    rethink_flicks: i64


@row
class StateDef(Row):
    when: Magnitude
    tag: i32  # NONE when something else grants it
    on_gain: Range  # over `actions`, as the next
    on_loss: Range
    source_terms: Range  # those of its actions, as in `Effect`
    target_terms: Range
    gained_term: i32  # its GAINED term, if any formula uses it
    untargetable: flag


@row
class Section(Row):
    """Sections tile their montage in time order. An unnamed one covers any time before the first.

    Playback passes through a zero-length section immediately.
    """

    start: i64
    stop: i64
    next: i32  # row in `sections`, default resolved; NONE ends the montage


@row
class NotifyMarker(Row):
    """A notify, or one end of a notify state. Sorted by time, event type and then listed order."""

    time_flicks: i64
    start: i64  # a state's [start, stop), on both of its markers; start < stop <= the length
    stop: i64
    grant_tags: Range  # on both of a state's markers
    name: i32  # the same number for the same name, across the catalog
    event_type: i32  # MontageEventType.NOTIFY_END, NOTIFY_BEGIN or NOTIFY


@readonly_row
class Clip(Row):
    """Sorted by start."""

    start: i64
    length: i64
    # Over `poses`; empty with no root motion. Samples are MOTION_SAMPLE_FLICKS apart from the
    # clip's start, and the last is at its end: ceil(length / MOTION_SAMPLE_FLICKS) + 1 in total.
    poses: Range


@readonly_row
class Pose(Row):
    x: f64
    y: f64
    z: f64
    yaw: f64


@readonly_row
class Montage(Row):
    length: i64
    blend_in: i64
    blend_out: i64
    rate: Magnitude
    sections: Range  # over `sections`
    markers: Range  # over `markers`
    clips: Range  # over `clips`
    slot: i32
    group: rare_i32  # the same number for slots that interrupt each other
    has_root_motion: flag  # in any of its clips


@readonly_row
class CatalogInfo(Row):
    """Catalog-wide counts and lists."""

    attribute_count: i64
    tag_count: i64
    absorbed_key: i64  # the caller key of `absorbed`
    # These terms are NONE in a catalog that does not use the feature.
    absorbed_term: rare_i64
    credit_term: rare_i64
    top_owner_term: i64
    point_y_key: i64  # the caller key of a point's y; 0 if nothing has a height
    snapshot_terms: Range  # the columns of `target_snapshots`
    dependent_attributes: Range  # those with a `max_attribute` or a formula, in dependency order


class CatalogTables:
    ids: Table[i32]
    numbers: Table[f64]
    code: Table[Instruction]
    curve_points: Table[CurvePoint]
    terms: Table[Term]
    tags: Table[Tag]
    query_steps: Table[QueryStep]
    attributes: Table[Attribute]
    modifiers: Table[Modifier]
    bindings: Table[ValueBinding]
    grant_defs: Table[GrantDef]
    actions: Table[Action]
    reactions: Table[Reaction]
    effects: Table[Effect]
    waits: Table[Wait]
    triggers: Table[Trigger]
    notify_bindings: Table[NotifyBinding]
    abilities: Table[Ability]
    delivery_parameters: Table[Magnitude]
    deliveries: Table[Delivery]
    casters: Table[Caster]
    kinds: Table[ActorKind]
    states: Table[StateDef]
    sections: Table[Section]
    markers: Table[NotifyMarker]
    clips: Table[Clip]
    poses: Table[Pose]
    montages: Table[Montage]
    ability_modifiers: Table[AbilityModifier]
    nearby_counts: Table[NearbyCount]
    ability_values: Table[AbilityValue]
    ability_numbers: Table[AbilityNumber]
    catalog_info: CatalogInfo

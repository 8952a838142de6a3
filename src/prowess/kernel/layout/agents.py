"""Rows that define agents' observations, actions and rewards. None of them is game state.

A seat is one fighter of an encounter. A squad is one actor for each seat: the fighters of a fight,
or the actors of a running game that a policy is attached to.
"""

from enum import IntEnum, auto

from prowess.kernel.layout.catalog import Magnitude
from prowess.kernel.layout.terrain import Approach
from prowess.kernel.layout.types import Range, Row, f64, flag, i8, i32, i64, row

MAX_OBSERVATION_VALUE = 100.0
MAX_SEAT_FORMULAS = 61
# The bits of `cached_value_mask` above those of the formulas, for the parts of a seat's block.
STATIC_BLOCK_BIT = 1 << 61
DYNAMIC_BLOCK_BIT = 1 << 62
SAVED_COUNT_CAPACITY = 32  # rows of `saved_row_counts`


class ActionTarget(IntEnum):
    """The target of an action. A value from 0 is an index into the agent's `observed_seats`."""

    FOE = -1
    SELF = -2
    POINT = -3


class AgentActionType(IntEnum):
    WAIT = 0
    ACTIVATE = auto()  # asset: ability
    PRESS = auto()  # asset: button
    RELEASE = auto()
    STANCE = auto()  # asset: the row of `tactics` to use from now on
    WALK = auto()
    SELECT_FOE = auto()


class FeatureType(IntEnum):
    """The source of an observation feature. A read-only `ActorOperation` is also valid."""

    ATTRIBUTE = -1
    FORMULA = -2
    CONSTANT = -3
    IS_KIND = -4
    UNTAGGED_COOLDOWN = -5  # asset: a cooldown effect that shares no tag with another effect
    X = -6
    Z = -7
    ORIGIN_DISTANCE = -8
    TIME = -9
    MOVE_X = -10
    MOVE_Z = -11
    TARGET_RANK = -12
    TEAM = -13
    USES_STANCE = -14  # asset: row of `tactics`
    SEAT_FORMULA = -18  # asset: row of `seat_formulas`
    # These depend on the observer.
    OFFSET_X = -15
    OFFSET_Z = -16
    DISTANCE = -17


class SeatFormulaIndex(IntEnum):
    """The first rows of `seat_formulas`. Those of the features follow."""

    SIGHT = 0
    OWN_REWARD = 1
    ALLY_REWARD = 2
    ENEMY_REWARD = 3


class AgentPhase(IntEnum):
    """The progress of a step, which resumes after a table has grown."""

    IDLE = 0
    RUNNING_FRAMES = auto()
    OBSERVING = auto()


@row
class AgentAction(Row):
    action_type: i32
    asset_index: i32
    target: i32  # ActionTarget
    min_distance: f64  # of a stance
    max_distance: f64  # of a stance, or an ability's constant range; otherwise infinite
    direction_x: f64
    direction_z: f64


@row
class ObservationFeature(Row):
    """One number of an observation: `value * scale + bias`."""

    feature_type: i32  # FeatureType or ActorOperation
    asset_index: i32
    scale: f64
    bias: f64
    formula: Magnitude
    column: i32
    run_length: i32  # the number of consecutive rows of its type, from this one on


@row
class SeatFormula(Row):
    """A formula that reads only one seat's actor, so that all its readers share one value."""

    formula: Magnitude


@row
class SeatSpec(Row):
    team: i32  # from 1, as in `Fight.winner`
    target_rank: f64  # its position in its team, from 1, divided by the team's size


@row
class AgentSpec(Row):
    seat_index: i32
    actions: Range  # over `agent_actions`
    own_features: Range  # over `observation_features`
    allies: Range  # this and the next, over `seat_lists`: the seats that it may observe
    enemies: Range
    ally_block_count: i32  # with more seats than blocks, the nearest are observed
    enemy_block_count: i32
    first_block_column: i32
    tactics_index: i32  # at the start of a fight
    min_distance: f64  # this and the next three: of those tactics
    max_distance: f64
    speed: Magnitude
    foe_score: Magnitude
    ally_weight: f64  # this and the next: the reward for each unit of a seat's value
    enemy_weight: f64


@row
class SeatState(Row):
    """Indexed by squad and then seat. The last row stands for a foe that has no seat."""

    handle: i64  # written by Python
    initialized_handle: i64
    target_handle: i64  # of an agent's held action
    move_x: f64
    move_z: f64
    ally_value: f64  # this and the next: its contribution to rewards
    enemy_value: f64
    cached_value_mask: i64  # a bit for each of its valid `seat_values`
    is_present: flag  # undefeated, as of this observation pass
    is_agent: flag
    had_effects: flag  # in the last observation pass


@row
class AgentState(Row):
    """Indexed by squad and then agent."""

    # Python writes these.
    action_index: i64
    move_x: f64
    move_z: f64
    aim_x: f64
    aim_z: f64
    # Python reads these after a step.
    reward: f64
    outcome: i8
    is_terminated: flag
    is_truncated: flag
    is_foe_hidden: flag
    held_action: i32  # in `agent_actions`, or NONE
    stance_index: i32
    potential: f64  # the reward is its change
    own_value: f64
    point_x: f64
    point_z: f64
    min_distance: f64
    max_distance: f64
    selected_foe: i64
    wait_lag: i64  # flicks by which a delay preceded the end of the last frame, or NONE


@row
class AgentIndex(Row):
    squad_index: i32
    agent_index: i32


@row
class AgentConfig(Row):
    squad_count: i64
    seat_count: i64
    observation_size: i64
    action_count: i64  # the length of an action mask
    max_block_count: i64  # rows of `observed_seats` for each agent
    block_size: i64  # the numbers observed of each other fighter
    state_block_size: i64
    own_block_column: i64  # where an agent's own features include a block, or NONE
    # These four are over `observation_features`.
    static_features: Range  # those of a block that change only when its actor does
    dynamic_features: Range
    relative_features: Range  # those of a block that depend on the observer
    state_features: Range
    frames_per_step: i64
    dt: i64
    time_limit: i64
    start_time: i64  # of an attached policy
    health_attribute: i64  # or NONE
    aim_distance: f64  # 0 if agents do not aim at points
    own_weight: f64
    win_reward: f64
    loss_reward: f64
    defeated: Magnitude
    has_sight: flag
    needs_line_of_sight: flag
    scales_by_sight: flag
    observes_foe: flag
    has_reward_formulas: flag
    masks_owner_checks: flag
    controls_movement: flag  # by compass or continuous actions
    has_move_inputs: flag
    is_attached: flag  # the world holds no fights
    is_steered: flag  # an attached actor follows the encounter's tactics
    # Scratch.
    phase: i64  # AgentPhase
    cursor: i64  # the next squad to observe
    forecast_time: i64
    persistent_value_mask: i64  # the `seat_formulas` that change only when their actor does
    timer_value_mask: i64  # those that also change with time, but only while it has effects
    generation: i64  # 1 plus `FrameState.generation` at the last observation
    holding_count: i64  # rows of `holding_agents`
    approach: Approach

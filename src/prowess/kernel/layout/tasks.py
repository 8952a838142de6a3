"""Request and task rows, with their types, flags and outcomes."""

from enum import IntEnum

from prowess.kernel.layout.state import Variable
from prowess.kernel.layout.types import Row, Table, TableSet, f64, i8, i16, i32, i64, row

QUEUE_PREFETCH_DISTANCE = 40  # in rows, ahead of a read or write


class TaskType(IntEnum):
    """The type of a request or task. The comments define its asset index, amount and items."""

    ACTIVATE = 0
    COMMIT = 1
    END = 2
    CANCEL = 3
    GRANT = 4
    REVOKE = 5
    # From here on, queued requests are processed in the Effects stage.
    APPLY = 6  # amount: the stacks to add beyond the first
    REMOVE = 7  # amount: stacks
    REMOVE_INSTANCE = 8  # asset: its id
    REMOVE_TAGGED = 9  # items: tags; asset: how many effects, newest first, or UNLIMITED
    ADD_TAG = 10
    REMOVE_TAG = 11
    SEND_EVENT = 12
    SET_BASE = 13
    # Created by the kernel, or by the game as direct requests only.
    HIT = 14
    DELIVER = 15
    DEALT = 16
    SHIFT_COOLDOWNS = 17  # items: effects
    CANCEL_LISTED = 18  # items: abilities
    SPAWN = 19
    SCHEDULE_DESPAWN = 20
    INITIALIZE = 21  # amount: an InitPhase
    REFRESH_CAPTURES = 22
    END_INSTANCE = 23  # asset: its id; amount: 1 to cancel
    COMMIT_INSTANCE = 24
    DELIVER_INSTANCE = 25
    PLAY_MONTAGE = 26  # amount: the montage
    # Tasks only.
    PASS = 27
    DIRECT = 28
    EXECUTE = 29
    PROPAGATE = 30
    ACTIONS = 31
    REACT = 32
    TIMERS = 33
    APPLY_COMMIT = 34
    MONTAGES = 35
    WAITS = 36
    TRIGGERS = 37
    CASTERS = 38
    UPDATE_PROJECTILE = 39
    END_MATCHING = 40
    CAPTURES = 41
    PREVIEW_ABILITY = 60
    PREVIEW_RECEIVED = 61
    NO_OP = 42  # its actor was despawned from a hook
    HOLD_STATES = 62


class Phase(IntEnum):
    """The phases of a task that only records whether it has started. Others define their own."""

    START = 0
    RUNNING = 1


class InitPhase(IntEnum):
    """A scripted spawn has two steps, because one new actor's code can see the other new actors."""

    ALL = 0
    START = 1
    FINISH = 2


class TaskFlag(IntEnum):
    """Bits of a request or task. Children inherit the first four."""

    CAPTURED = 1  # the source's terms are among the variables
    FROM_REACTION = 2  # a version 1 file stores this in place of a chain; it acts as `procs: false`
    DIRECT = 4
    AIMED = 8
    INHERITED_MASK = 15
    COST = 16  # a cost or cooldown
    SILENT = 32  # a rejection writes no result row
    HAS_ORIGIN = 64  # a hit whose origin variables are those of its delivery
    INVALID_TARGET = 128
    PARENT_PROPAGATES = 256  # the parent task propagates the actor's changes
    KEEP_MONTAGE = 512
    PRECONDITIONS_CHECKED = 1024  # they have just passed, and `row_index` is the granted level
    AFTER_EXECUTION = 2048  # a PROPAGATE task that shares the context of an execution
    SPAWNING = 4096  # the first PROPAGATE task of a new actor
    REACTION_ACTIONS = 8192  # the ACTIONS task of a reaction
    SEQUENCE_STEP = 16384  # an activation that advances a sequence of the priority list


class Outcome(IntEnum):
    ACTIVATED = 0
    COMMITTED = 1
    APPLIED = 2
    DONE = 3
    NOTHING = 4  # there was nothing to remove, end or commit
    NOT_GRANTED = 5
    ALREADY_ACTIVE = 6
    COOLDOWN = 7
    MISSING_VALUE = 8
    COST = 9
    BLOCKED = 10
    MISSING_TAGS = 11
    TARGET = 12
    IMMUNE = 13
    REQUIREMENTS = 14
    CHANCE = 15
    DURATION = 16
    OVERFLOW = 17
    GONE = 18
    DISABLED = 19
    LIMIT = 20
    WEAKER = 21


@row
class Request(Row):
    actor_handle: i64
    other_handle: i64  # the source, instigator or target; 0 for none
    sender: i64
    amount: f64
    asset_index: i32
    level: i32
    ability: i32  # the ability that caused it
    variable_start: i32
    variable_count: i16
    budget: i16  # the follow-ups that it may cause
    task_type: i8
    depth: i8
    flags: i16


class RequestQueue(TableSet):
    rows: Table[Request]
    variables: Table[Variable]


@row
class Task(Row):
    """A frame of the task stack. Its function resumes at `phase`, which replaces recursion."""

    # Fields with the same initial value are adjacent, so that one vector store sets them.
    task_type: i64
    asset_index: i64
    scratch_start: i64  # `scratch` is truncated to this length when the task is popped
    stack_depth: i64
    phase: i64
    cursor: i64  # the next item of the list that it iterates over
    amount: f64
    # The context, which a child inherits.
    ability_instance_id: i64  # the current ability instance, or 0
    flags: i64
    actor_slot: i64
    source_handle: i64
    variable_start: i64  # the top task's variables run from here to the end of `scratch`
    level: i64
    stacks: i64
    instance_index: i64  # the current effect instance, or NONE
    ability_index: i64
    target_handle: i64
    chain_depth: i64
    start_time: i64
    # Each task type sets and uses only some of the rest.
    end_index: i64  # the end of the list that it iterates over
    inner_cursor: i64  # a second cursor, usually within the current item
    first_row_index: i64  # its first row in the table that it appends to
    first_outbox_index: i64
    first_inbox_index: i64
    row_index: i64  # of its ability instance or projectile
    processed_count: i64
    time_flicks: i64  # a duration, a due time, or the remaining time to play
    cause: i64  # ReactionCause
    wake_condition: i64  # WakeCondition
    outcome: i64
    applied_instance_id: i64
    padding: i64  # to 256 bytes, so that indexing is a shift


@row
class EvaluatedModifier(Row):
    """One modifier's contribution to an execution."""

    amount: f64
    attribute: i32
    operation: i32


@row
class MaxChange(Row):
    """A change of an attribute's maximum that `on_max_change` has not yet applied."""

    old_maximum: f64
    actor_slot: i32
    attribute: i32

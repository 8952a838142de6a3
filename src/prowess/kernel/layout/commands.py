"""The commands that Python passes to the kernel's entry point."""

from enum import IntEnum, auto

from prowess.kernel.layout.types import Row, f64, i64, row


@row
class CommandArguments(Row):
    """The entry point's arguments after the command.

    The comments in this module define them for each command, and shorten the names to actor, asset,
    other, others and output.
    """

    actor_handle: i64
    asset_index: i64
    other_handle: i64
    level: i64
    amount: f64
    count: i64
    others_address: i64
    output_address: i64


class Command(IntEnum):
    """A command returns its own result, or a negated `Status` when Python must act first.

    One that lacks the capacity to start returns NO_CAPACITY, and must be repeated after growth.
    """

    # Add a TaskType. With a count, actor and others are addresses of handle arrays.
    QUEUE_REQUEST = 0
    DIRECT_REQUEST = 32  # runs immediately; with a count, at START_DIRECT_REQUESTS
    # Add an ActorOperation. With a count, like QUEUE_REQUEST; results overwrite amounts at output.
    ACTOR_OPERATION = 64

    STAGE_VALUE = 128  # asset: key
    STEP = auto()  # actor: dt in flicks; asset: the limit of the clock, or 0 for none
    RESUME_FRAME = auto()
    START_DIRECT_REQUESTS = auto()  # actor: the row index that DIRECT_REQUEST returned
    RESUME_DIRECT_REQUESTS = auto()
    RUN_FRAME_PARALLEL = auto()  # after PARALLELIZE: continue the frame with any workers that join
    RUN_WORKER = auto()
    SET_LOCK = auto()  # actor: 1 to lock; asset: 1 to admit other threads to an incomplete state
    CREATE_ACTORS = auto()  # asset: kind; other: template; output: handles; returns their count
    SPAWN_ACTOR = auto()  # asset: kind; other: template; others: `count` (SpawnField, value) pairs
    COMPUTE_DIGEST = auto()  # writes `frame_state.state_digest`
    COMPACT_HEAP = auto()  # actor: the first word after the catalog's shared lists
    # amount: a TaskType, which runs on a copy of the actor in slot 0; count: the first row of
    # `deferred_requests` that the copy receives
    BEGIN_PREVIEW = auto()
    END_PREVIEW = auto()
    SPATIAL_QUERY = auto()  # runs `partition.spatial_query`; returns the count in `candidates`
    FIND_NEAREST = auto()  # the same from `count` actors, or points at others; output: handles
    TEST_SIGHT = auto()  # actor: address of `count` rays, or of one; asset: Blocks; output: flags
    # actor: address of a disc; asset: TeamFilter; other: team; level: Blocks; others: origin
    FIND_WITHIN = auto()
    CAST_RAYS = auto()  # as TEST_SIGHT; amount: radius; output: contacts
    INDEX_OBSTACLES = auto()  # asset: layer; actor: its first row in `obstacles`
    DESTROY_PROJECTILES = auto()  # actor: the address of `count` sorted ids

    # Agents. actor: the address of the output; asset: that of the action masks.
    STEP_AGENTS = auto()
    OBSERVE_AGENTS = auto()  # other: 1 to write only the squads that have new actors
    WRITE_AGENT_STATES = auto()
    QUEUE_AGENT_ACTIONS = auto()  # other: 1 to start new actions, or 0 to hold the current ones

    # Fights. The first three take `count` items at actor, and return how many they processed.
    CLEAR_FIGHTS = auto()  # fight indices
    SPAWN_FIGHTERS = auto()  # SPAWN_ITEM_WORDS integers for each fighter
    START_FIGHTS = auto()  # fight indices
    UPDATE_FIGHTS = auto()
    RUN_FIGHTS = auto()


class ActorOperation(IntEnum):
    """Immediate reads and writes that push no task. The kernel dispatches on ranges of values."""

    HAS_TAG = 0
    GET_STACKS = auto()
    GET_ABSORB = auto()
    GET_REMAINING = auto()
    GET_COOLDOWN = auto()
    GET_CHARGES = auto()
    CAN_ACTIVATE = auto()  # in a batch, a refused target adds a row to `target_refusals`
    DESCRIBE_ABILITY = auto()
    EXPLAIN_ABILITY = auto()  # the same, with the modifiers
    DESCRIBE_EFFECT = auto()  # other: the stack count
    IS_RUNNING = auto()
    GET_LEVEL = auto()
    GET_BUTTON = auto()

    # An actor's controls.
    SET_BUTTON = auto()
    SET_MOVE = auto()  # other: 0 for x, 1 for z
    SET_AIM = auto()  # other: the target; asset: 1 to aim at a point
    SET_AIM_X = auto()
    SET_AIM_Z = auto()

    # Its montages. asset: a montage slot, or NONE for the newest playback.
    GET_PLAYBACK = auto()  # returns its row in `playbacks`
    GET_WEIGHT = auto()
    STOP_MONTAGE = auto()
    JUMP_TO_SECTION = auto()  # this and the next: other: address of (section, next) by montage
    LINK_SECTIONS = auto()
    SET_POSITION = auto()
    SET_RATE = auto()
    SET_PAUSED = auto()

    SET_ENABLED = auto()
    ADVANCE_CLOCK = auto()
    RESEED = auto()  # other: the seed; amount: the stream index
    DESPAWN = auto()
    # The waits of ability code. asset: a row that it added to `waits`; other: its instance id.
    START_WAIT = auto()  # level: the first notification that is visible to it now, or NONE
    CANCEL_WAIT = auto()
    # These follow a load, and return 0 if they must be repeated after growth.
    REBUILD_CACHES = auto()
    RECONCILE = auto()


class SpawnField(IntEnum):
    """A number that SPAWN_ACTOR overrides, or a request that follows the initialisation."""

    X = 0
    Y = auto()
    Z = auto()
    YAW = auto()
    RADIUS = auto()
    ROOT_MOTION_SCALE = auto()
    TEAM = auto()
    ZONE = auto()
    TAG = auto()
    GRANT = auto()
    GRANT_LEVEL = auto()  # follows each GRANT
    FIRST_ATTRIBUTE = auto()  # add an attribute index, for its base value


NO_CAPACITY = -100
DESPAWNED_RESULT = -2.0

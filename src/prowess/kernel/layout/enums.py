"""Enums and sentinel values that the bake and the kernel share."""

from enum import IntEnum, auto

FLICKS_PER_SECOND = 705_600_000
NONE = -1  # no such index
NEVER = 1 << 62  # a time that is never reached
UNLIMITED = (1 << 31) - 1  # a count with no cap
MOTION_SAMPLE_FLICKS = FLICKS_PER_SECOND // 30

# A query is the index of its first `QueryStep`, or one of these results.
QUERY_TRUE = -1
QUERY_FALSE = -2

MAX_BUTTONS = 62
MAX_FORMULA_STACK = 256  # maximum depth of a formula's operand stack


class VariableKey(IntEnum):
    """Caller values that the runtime supplies. They start `Catalog.values`: key = -1 - index.

    Their names there are `event`, then `<point x>`, `<point z>`, `<hop>`, `<item>`, `<ability>`.
    """

    EVENT = -1
    POINT_X = -2
    POINT_Z = -3
    HOP = -4
    ITEM = -5  # may repeat: a chain's previous targets, or the tags or assets that a request lists
    ABILITY = -6


class TermType(IntEnum):
    """What a `Term` reads from an actor."""

    STORED = 0  # reads nothing: the kernel writes it
    CURRENT = 1  # asset: attribute
    BASE = 2  # asset: attribute
    QUERY = 3  # asset: query; 1 or 0
    STACKS = 4  # asset: effect
    REMAINING = 5  # asset: effect; seconds
    X = 6
    Z = 7
    TEAM = 8
    DISTANCE = 9  # from ORIGIN_X, ORIGIN_Z
    GAINED = 10  # asset: state; written by executions
    COOLDOWN = 32  # asset: ability; seconds. This and the next are read by `capture_term`
    CHARGES = 33  # asset: ability
    NEARBY_COUNT = 34  # written by a caster before it evaluates its `when`
    ADDED_EFFECT = 35  # asset: effect; written when a delivery fires
    OWN_STACKS = 36  # asset: effect; only the instances from the formula's source
    OWN_REMAINING = 37
    RELATIVE_STACKS = 38  # OWN_STACKS in that effect or between two actors, else STACKS
    RELATIVE_REMAINING = 39
    ABSORB = 40  # asset: attribute
    EFFECT_TAG = 41  # asset: tag, as for the next
    ABILITY_TAG = 42
    TOP_OWNER = 43  # an encoded handle
    PROC = 44  # asset: reaction; present while that reaction is in the proc chain
    CHAIN = 45  # present in the hits of a chain that actions continue
    MARKER = 46  # written by the kernel, and passed on in messages


class BuiltinTerm(IntEnum):
    """The first rows of every catalog's `terms` table."""

    ORIGIN_X = 0  # TermType.X of the source; a hit puts its delivery's origin here
    ORIGIN_Z = 1  # TermType.Z of the source
    TEAM = 2  # TermType.TEAM of the source
    DISTANCE = 3  # TermType.DISTANCE of the target
    PUSH_X = 4  # this and all below: TermType.STORED
    PUSH_Z = 5
    PUSHED = 6
    RANGE = 7  # from here on in the order of `DeliveryParameter`
    RADIUS = 8
    ANGLE = 9
    COUNT = 10
    SPEED = 11
    SPREAD = 12
    PIERCE = 13
    BLAST = 14
    HOPS = 15


class DeliveryParameter(IntEnum):
    """A delivery's magnitudes, in their order in `delivery_parameters`."""

    RANGE = 0  # omitted: UNLIMITED_RANGE
    RADIUS = 1
    ANGLE = 2  # degrees
    COUNT = 3  # omitted: 1 for nearest and projectile, UNLIMITED for area and arc
    SPEED = 4
    SPREAD = 5  # degrees
    PIERCE = 6
    BLAST = 7
    HOPS = 8  # omitted: 0, no chain


UNLIMITED_RANGE = 1e18


class Opcode(IntEnum):
    """Postfix formula code. Operands are pushed left to right."""

    NUMBER = 0  # number
    LOAD_VARIABLE = 1  # operand: a term or caller key; `number` is the default
    READ = 2  # operand: term, read from the task's actor
    READ_TARGET = 3  # operand: term, read from the task's target; count: 1 + its snapshot column
    CURVE = 4  # `count` points from `operand`, linear in the level and constant outside them
    LEVEL = 5
    STACKS = 6
    ELAPSED = 7  # seconds since the effect was applied or the ability started
    DISTANCE = 8  # from an ability's owner to its target or point
    TIME = 9
    TIME_LEFT = 10
    RANDOM = 11
    NEGATE = auto()
    NOT = auto()
    ABS = auto()
    FLOOR = auto()
    CEIL = auto()
    SQRT = auto()
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    MIN = auto()  # two operands, as MAX; clamp(x, lo, hi) is max(min(x, hi), lo)
    MAX = auto()
    LESS = auto()
    LESS_EQUAL = auto()
    GREATER = auto()
    GREATER_EQUAL = auto()
    EQUAL = auto()
    NOT_EQUAL = auto()
    AND = auto()
    OR = auto()
    SELECT = auto()  # condition, then the value if true, then the value if false
    CHAIN = auto()  # a link of `a < b < c`: (result, a, b) to (result and a ? b, b); operand: the ?
    DROP = auto()  # ends a chain, whose code is: NUMBER 1, a, b, CHAIN, c, CHAIN, DROP
    POWER = auto()
    MODULO = auto()
    EXP = auto()  # this and the next four take one operand
    LOG = auto()
    ROUND = auto()
    MODIFY = auto()  # operand: ability; count: AbilityProperty; number: the property's key
    MODIFY_COST = auto()  # of a negative `add`; count: 1 if 0 is an amount too; number: attribute
    CAPTURE = auto()  # only before all other code: pushes the variable of the term in `operand`


class ModifierOperation(IntEnum):
    ADD = 0
    MULTIPLY = 1
    DIVIDE = 2
    COMPOUND = 3
    OVERRIDE = 4


class Lifetime(IntEnum):
    INSTANT = 0
    TIMED = 1
    INFINITE = 2


class StackBy(IntEnum):
    INSTANCE = 0  # no stacking
    TARGET = 1
    SOURCE = 2


class StackDurationPolicy(IntEnum):
    REFRESH = 0
    KEEP = 1
    EXTEND = 2


class StackExpiryPolicy(IntEnum):
    CLEAR = 0
    REMOVE_ONE = 1
    REFRESH = 2


class GrantRemovalPolicy(IntEnum):
    CANCEL = 0
    FINISH = 1
    KEEP = 2


class ReactionCause(IntEnum):
    """The event that triggers a reaction."""

    INCOMING = 0
    RECEIVED = 1
    DEALT = 2
    EVENT = 3
    GAINING = 4
    ACTIVATED = 5


class ProcPolicy(IntEnum):
    """The reactions that the consequences of a reaction may raise."""

    DEFAULT = 0
    ALL = 1  # also other recursive reactions with the same cause
    NONE = 2  # no DEALT or RECEIVED reactions


class MaxChangePolicy(IntEnum):
    CLAMP = 0
    FILL = 1
    SHIFT = 2
    SCALE = 3


class ActionType(IntEnum):
    """The type of an action. The comments define its `asset_index`, `ids` and `amount`."""

    END = 0  # these seven act on the ability whose wait or `on_activate` this is
    CANCEL = 1
    COMMIT = 2
    DELIVER = 3
    STOP_MONTAGE = 4
    JUMP = 5  # ids: for each of the ability's montages, the section (NONE where it lacks it)
    LINK = 6  # ids: for each of the ability's montages, the section and then its next (or NONE)
    FOLLOW_UP = 7  # `effect` in an effect's own lists, which keeps its source; asset: effect
    EFFECT = 8  # `effect` in a wait, `on_activate` or reaction: by the actor, at the task's level
    APPLY = 9  # `apply` anywhere: by the actor, at level 1
    SEND = 10  # `send` and `event`; asset: tag; amount: magnitude
    REMOVE = 11  # asset: effect; amount: stacks (omitted: UNLIMITED)
    REMOVE_SELF = 12  # amount: stacks (omitted: UNLIMITED)
    REMOVE_TAGGED = 13  # ids: tags; amount: how many effects (omitted: UNLIMITED)
    COOLDOWN = 14  # ids: the cooldown effects of the matching abilities; amount: seconds to add
    CANCEL_ABILITIES = 15  # ids: the matching abilities
    ACTIVATE = 16  # asset: ability
    DELIVER_FROM_ACTOR = 17  # asset: delivery
    SPAWN = 18  # asset: kind; amount: lifetime (omitted: 0, permanent); uses `spawn_location`
    DESPAWN = 19


COOLDOWN_RESET_SECONDS = -1e9  # the amount of a cooldown action with `reset`


class ActionTarget(IntEnum):
    """The recipient of an action.

    In an effect's own lists, `to: target` is SELF. In a wait or `on_activate` it is the request's
    TARGET, and SOURCE is the instigator of the awaited event. In a reaction the keywords name the
    roles of the cause: the other actor (`target` for dealt, `source` otherwise) is SOURCE.
    """

    SELF = 0
    SOURCE = 1
    TARGET = 2
    OWNER = 3
    SOURCE_OWNER = 4  # the top owner of SOURCE


class ActionSource(IntEnum):
    """The source of an action's delivery or spawned actor."""

    INHERITED = 0
    HOLDER = 1


class SpawnLocation(IntEnum):
    SELF = 0
    POINT = 1
    TARGET = 2


class WaitType(IntEnum):
    """The type of a wait. The comments define its `asset_index` and `amount`."""

    DELAY = 0  # amount: seconds
    TAG_PRESENT = 1  # asset: tag, as for the next three
    TAG_ABSENT = 2
    TAG_ADDED = 3
    TAG_REMOVED = 4
    ATTRIBUTE_ABOVE = 5  # asset: attribute; amount: threshold
    ATTRIBUTE_BELOW = 6
    EVENT = 7  # asset: tag
    EFFECT_APPLIED = 8  # asset: effect, or NONE for any
    INPUT_HELD = 9  # asset: the ability's button, as for the next three; amount: seconds
    INPUT_PRESSED = 10
    INPUT_RELEASED = 11
    INPUT_DOUBLE_TAP = 12  # amount: seconds
    MONTAGE_DONE = 13


class TriggerType(IntEnum):
    EVENT = 0
    TAG_ADDED = 1
    TAG_PRESENT = 2


class CasterMode(IntEnum):
    INPUT = 0
    EVERY = 1
    AUTO = 2
    PRIORITY = 3  # as AUTO, but only the first that activates


class TargetingMode(IntEnum):
    AIM = 0  # the actor's own `aim`
    SELF = 1
    NEAREST = 2
    LOWEST = 3  # by `score`; `highest` is baked with the score negated


class DeliveryShape(IntEnum):
    TARGET = 0
    AREA = 1
    ARC = 2
    NEAREST = 3
    PROJECTILE = 4


class TeamFilter(IntEnum):
    ENEMIES = 0
    ALLIES = 1
    ALL = 2


class MontageEventType(IntEnum):
    """Montage events, in the order in which simultaneous ones are emitted."""

    STARTED = 0
    SECTION_CHANGED = 1
    NOTIFY_END = 2
    NOTIFY_BEGIN = 3
    NOTIFY = 4
    BLENDING_OUT = 5
    ENDED = 6
    INTERRUPTED = 7

"""Enums and rows of ability modifiers, descriptions, target refusals and timer lag."""

from enum import IntEnum

from prowess.kernel.layout.types import Row, i32, i64, row

# A float64 variable holds a bit mask of this many bits exactly.
MAX_ORDERED_ADDED_EFFECTS = 52  # in one firing; with more, the copies of each effect are grouped
MAX_INHERITED_VALUES = 52  # of an ability that an `activate` action starts
NO_TIME_LIMIT_SECONDS = 1e9  # `time_left` outside an encounter


class AbilityProperty(IntEnum):
    """What an ability modifier changes. The comments define the modifier's `key`."""

    COOLDOWN = 0
    CHARGES = 1
    COST = 2  # an attribute, or NONE for every amount
    DELAY = 3
    RATE = 4
    VALUE = 5  # a caller key
    RANGE = 6
    RADIUS = 7
    ANGLE = 8
    SPEED = 9
    SPREAD = 10
    BLAST = 11
    COUNT = 12  # this and the next two are rounded down, as is CHARGES
    PIERCE = 13
    HOPS = 14
    ADDED_EFFECTS = 15


class TargetCause(IntEnum):
    """Why an activation was refused with `Outcome.TARGET`."""

    MISSING = 0
    OUT_OF_RANGE = 1
    UNTARGETABLE = 2
    REQUIRE_TARGET = 3
    OUT_OF_SIGHT = 4
    HEIGHT = 5


@row
class ExpiredEffect(Row):
    """An effect that expired in the current frame, on an actor with casters."""

    lag_flicks: i64  # from its end time to `now`
    actor_slot: i32
    effect: i32

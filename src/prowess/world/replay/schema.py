"""The tables of a replay. Each event consumes the next `count` rows of the table for its type."""

from enum import IntEnum, IntFlag

from prowess.kernel.layout.commands import ActorOperation
from prowess.world.state.schema import (
    BITS,
    FLOAT,
    LONG_COUNT,
    POSITIVE,
    REQUEST_TABLES,
    Field,
    TableSchema,
    create_name_field,
)
from prowess.world.state.schema import TABLES as STATE_TABLES

RULES_VERSION = 3
"""Incremented by each release that changes a simulation result. A desync error reports it."""


class EventType(IntEnum):
    RESTORE = 0  # saves
    STEP = 1  # number: its length in flicks. Events with a stage follow it
    CHECK = 2  # digests: those that differ from the previous check
    QUEUED_REQUESTS = 3  # requests
    DIRECT_REQUESTS = 4  # requests
    CREATE = 5  # name: the kind; number: the template's id, or 0; count: how many
    BASE_WRITES = 6  # name: the attribute; writes: slots and amounts
    BODY_WRITES = 7  # name: the field; writes: slots and amounts
    ACTOR_OPERATION = 8  # name: a key of RECORDED_OPERATIONS; subject: a button or slot; writes
    SETTINGS = 9  # number: a mask of `SettingFlag`
    ADD_OBSTACLES = 10  # added_obstacles
    REMOVE_OBSTACLES = 11  # writes: ids in `other`
    DESTROY_PROJECTILES = 12  # writes: ids in `other`
    BODY_DELTAS = 13  # name: the field; deltas. It replaces BODY_WRITES from format version 2
    REWINDS = 14  # number: the history's length; writes: step counts, and the teleport distance


class SettingFlag(IntFlag):
    ROOT_MOTION = 1
    RECORD_CHANGES = 2


MONTAGE_OPERATIONS = {
    "STOP": ActorOperation.STOP_MONTAGE,
    "JUMP": ActorOperation.JUMP_TO_SECTION,
    "LINK": ActorOperation.LINK_SECTIONS,
    "POSITION": ActorOperation.SET_POSITION,
    "RATE": ActorOperation.SET_RATE,
    "PAUSE": ActorOperation.SET_PAUSED,
}
RECORDED_OPERATIONS = {
    "SET_BUTTON": ActorOperation.SET_BUTTON,
    "MOVE": ActorOperation.SET_MOVE,
    "AIM": ActorOperation.SET_AIM,
    "AIM_X": ActorOperation.SET_AIM_X,
    "AIM_Z": ActorOperation.SET_AIM_Z,
    "ENABLE": ActorOperation.SET_ENABLED,
    "ADVANCE": ActorOperation.ADVANCE_CLOCK,
    "RESEED": ActorOperation.RESEED,
    "DESPAWN": ActorOperation.DESPAWN,
    **MONTAGE_OPERATIONS,
}
"""The actor operations that change state, by the name that a replay stores."""
EVENT_TABLES = {
    EventType.RESTORE: "saves",
    EventType.CHECK: "digests",
    EventType.ADD_OBSTACLES: "added_obstacles",
    **dict.fromkeys((EventType.REMOVE_OBSTACLES, EventType.DESTROY_PROJECTILES), "writes"),
    EventType.BODY_DELTAS: "deltas",
    EventType.REWINDS: "writes",
    **dict.fromkeys((EventType.QUEUED_REQUESTS, EventType.DIRECT_REQUESTS), "requests"),
    **dict.fromkeys(
        (EventType.BASE_WRITES, EventType.BODY_WRITES, EventType.ACTOR_OPERATION), "writes"
    ),
}

STRING_FIELDS = ("stage", "name", "subject", "section", "next")
TABLES = {
    "events": TableSchema(
        None,
        {
            "kind": Field("i1", 0, len(EventType) - 1),
            "count": LONG_COUNT,
            "number": BITS,
            **dict.fromkeys(STRING_FIELDS, create_name_field("words", optional=True)),
        },
    ),
    "writes": TableSchema(None, {"actor": Field("i8", 0, 2**62), "other": BITS, "amount": FLOAT}),
    # `gap` is a slot minus the previous one. `DeltaCodec` defines `code`.
    "deltas": TableSchema(None, {"gap": POSITIVE, "code": BITS}),
    "digests": TableSchema(
        None, {"field": create_name_field("words"), "crc": Field("i8", 0, 2**32 - 1)}
    ),
    "added_obstacles": STATE_TABLES["obstacles"],
    "saves": TableSchema(None, {"bytes": Field("u1")}),
    **REQUEST_TABLES,
}

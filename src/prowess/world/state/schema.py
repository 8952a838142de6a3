"""The tables of a world's canonical state, which checksums hash and saves and replays store.

This is the file format. It is independent of the kernel's row layouts, and changes only with a new
format version. In a table with a parent, `owner` is the parent's row index, in ascending order.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.kernel.layout.enums import NEVER
from prowess.kernel.layout.limits import MAX_BOUNCES, MAX_HOPS, MAX_OBSTACLE_COORDINATE
from prowess.kernel.layout.state import ActivationState, NotificationType, VisibilityState
from prowess.kernel.layout.tasks import TaskType

Array = NDArray[Any]
Columns = dict[str, Array]
State = dict[str, Columns]

MAX_INT = 2**31 - 1
MAX_ID = 2**30  # far below the id wraparound, so a new id never equals a stored one
MAX_FLOAT = float(np.finfo(float).max)


@dataclass(frozen=True)
class Field:
    dtype: str
    minimum: float | None = None  # a float without bounds may have any value, including NaN
    maximum: float | None = None
    name_group: str = ""  # the name list that the value indexes
    is_actor_reference: bool = False  # an actor's id, or 0
    default: float | None = None  # see `with_default`
    is_hashed: bool = True

    @cached_property
    def itemsize(self) -> int:
        return np.dtype(self.dtype).itemsize


@dataclass(frozen=True)
class EnumField(Field):
    """A kernel enum, stored under codes that belong to the file format."""

    members: tuple[IntEnum, ...] = ()

    @cached_property
    def to_kernel(self) -> Array:
        return np.array(self.members, np.int8)

    @cached_property
    def from_kernel(self) -> Array:
        codes = np.full(128, -1, np.int8)
        codes[self.to_kernel] = np.arange(len(self.members))
        return codes

    def get_code(self, member: IntEnum) -> int:
        return self.members.index(member)


def create_enum_field(*members: IntEnum) -> EnumField:
    """Return a field that stores each member as its index in `members`. Never reorder them."""
    return EnumField("i1", 0, len(members) - 1, members=members)


def with_default[F: Field](field: F, default: float = 0) -> F:
    """Return `field` as an optional column, omitted while every row has the `default`.

    A column added after format version 1 needs this, so that older files load and a world that
    does not use the column keeps its checksum.
    """
    return replace(field, default=default)


def exclude_from_checksums[F: Field](field: F) -> F:
    """Return `field` as an optional column that checksums skip.

    It is for a column that is nonzero even in a world that uses no new rule, so that older replays
    still match.
    """
    return replace(field, default=0, is_hashed=False)


def create_name_field(name_group: str, optional: bool = False) -> Field:
    return Field("i4", -1 if optional else 0, MAX_INT, name_group)


FLAG = Field("?")
INT = Field("i4", -MAX_INT - 1, MAX_INT)
COUNT = Field("i4", 0, MAX_INT)
POSITIVE = Field("i4", 1, MAX_INT)
ID = Field("i4", 1, MAX_ID)
ID_OR_0 = Field("i4", 0, MAX_ID)
BITS = Field("i8", -(2**63), 2**63 - 1)
LONG_COUNT = Field("i8", 0, 2**61)
TIME = Field("i8", -(2**61), NEVER)
ACTOR = Field("i8", 0, 2**62, is_actor_reference=True)
FLOAT = Field("f8")
FINITE = Field("f8", -MAX_FLOAT, MAX_FLOAT)
SIZE = Field("f8", 0.0, np.inf)
ACTIVATION_STATE = create_enum_field(
    ActivationState.ACTIVE, ActivationState.INHIBITED, ActivationState.SUSPENDED
)
REQUEST_TYPE = create_enum_field(
    TaskType.ACTIVATE,
    TaskType.COMMIT,
    TaskType.END,
    TaskType.CANCEL,
    TaskType.GRANT,
    TaskType.REVOKE,
    TaskType.APPLY,
    TaskType.REMOVE,
    TaskType.REMOVE_INSTANCE,
    TaskType.REMOVE_TAGGED,
    TaskType.ADD_TAG,
    TaskType.REMOVE_TAG,
    TaskType.SEND_EVENT,
    TaskType.SET_BASE,
    TaskType.HIT,
    TaskType.DELIVER,
    TaskType.DEALT,
    TaskType.SHIFT_COOLDOWNS,
    TaskType.CANCEL_LISTED,
    TaskType.SPAWN,
    TaskType.SCHEDULE_DESPAWN,
    TaskType.INITIALIZE,
    TaskType.REFRESH_CAPTURES,
    TaskType.END_INSTANCE,
    TaskType.COMMIT_INSTANCE,
    TaskType.DELIVER_INSTANCE,
)
NOTIFICATION_NAME_GROUPS: dict[IntEnum, str] = {
    NotificationType.EVENT: "tags",
    NotificationType.EFFECT_APPLIED: "effects",
    NotificationType.TAG: "tags",
    NotificationType.UNBLOCKED: "abilities",
}
"""The name list that a notification's `subject` indexes."""
NOTIFICATION_KIND = create_enum_field(*NOTIFICATION_NAME_GROUPS)
QUEUES = ("ability_requests", "effect_requests", "deferred_requests")

SUBJECT_NAME_GROUPS = {
    "abilities": (
        TaskType.ACTIVATE,
        TaskType.COMMIT,
        TaskType.END,
        TaskType.CANCEL,
        TaskType.GRANT,
        TaskType.REVOKE,
    ),
    "effects": (TaskType.APPLY, TaskType.REMOVE, TaskType.DEALT),
    "tags": (TaskType.ADD_TAG, TaskType.REMOVE_TAG, TaskType.SEND_EVENT),
    "attributes": (TaskType.SET_BASE,),
    "deliveries": (TaskType.HIT, TaskType.DELIVER),
    "kinds": (TaskType.SPAWN,),
}
"""The name list that a request's `subject` indexes. For other types it is a plain number."""
ITEM_NAME_GROUPS = {
    "tags": (TaskType.REMOVE_TAGGED,),
    "effects": (TaskType.SHIFT_COOLDOWNS,),
    "abilities": (TaskType.CANCEL_LISTED,),
}
"""The name list that a request's `<item>` variables index."""


@dataclass(frozen=True)
class TableSchema:
    parent: str | None
    fields: dict[str, Field]

    @cached_property
    def empty_columns(self) -> Columns:
        return {key: np.empty(0, field.dtype) for key, field in self.fields.items()}


def _define_table(parent: str | None, **fields: Field) -> TableSchema:
    return TableSchema(parent, ({"owner": COUNT} if parent else {}) | fields)


def _define_variable_table(parent: str) -> TableSchema:
    """A negative key is the caller value with index -1 - key. Any other key is a term index."""
    return _define_table(parent, key=INT, value=FLOAT)


BODY_FIELDS = {
    "x": FLOAT, "y": FLOAT, "z": FLOAT, "yaw": FLOAT, "radius": SIZE, "root_motion_scale": SIZE,
    "team": INT, "zone": COUNT,
}  # fmt: skip

_ABILITY, _OPTIONAL_ABILITY = create_name_field("abilities"), create_name_field("abilities", True)
_SECTION, _OPTIONAL_SECTION = create_name_field("sections"), create_name_field("sections", True)
_COORDINATE = Field("f8", -MAX_OBSTACLE_COORDINATE, MAX_OBSTACLE_COORDINATE)
_TAG = create_name_field("tags")
_VISIBILITY = create_enum_field(
    VisibilityState.PENDING, VisibilityState.VISIBLE, VisibilityState.CONSUMED
)

REQUEST_TABLES = {
    "requests": _define_table(
        None, queue=Field("i1", 0, len(QUEUES) - 1), verb=REQUEST_TYPE, actor=ACTOR, other=ACTOR,
        sender=ACTOR, subject=INT, amount=FINITE, level=INT, ability=_OPTIONAL_ABILITY,
        budget=Field("i2", 0, 4096), depth=Field("i1", 0, 64), captured=FLAG, quiet=FLAG,
    ),
    "request_values": _define_variable_table("requests"),
}  # fmt: skip

# Table and column names are part of the format. `row_fields` maps them to the kernel's names.
TABLES = {
    "clock": _define_table(
        None, now=LONG_COUNT, frame=LONG_COUNT, seed=BITS, spawned=Field("i8", 0, 2**36 - 1),
        vacant=with_default(Field("i8", 0, 2**26)),
        projectile_count=exclude_from_checksums(LONG_COUNT),
        obstacle_count=with_default(LONG_COUNT),
    ),
    # One row for each slot from 1 on that is not vacant. A despawned actor's id is negated.
    "actors": _define_table(
        None, id=Field("i8", -(2**62), 2**62), kind=create_name_field("kinds", True), **BODY_FIELDS,
        next_id=ID_OR_0, random=BITS, listens=FLAG, disabled=FLAG, doomed=FLAG,
    ),
    # One row for each attribute of each actor, in actor order.
    "attributes": _define_table(None, base=FINITE, current=FINITE),
    "graves": _define_table(
        None, slot=POSITIVE, frame=LONG_COUNT, age=with_default(LONG_COUNT),
        top_owner=with_default(ACTOR),
    ),
    "tags": _define_table("actors", tag=_TAG),
    "loose_tags": _define_table("actors", tag=_TAG, count=Field("i4", 1, MAX_ID)),
    "states": _define_table("actors", state=create_name_field("states")),
    "grants": _define_table(
        "actors", ability=_ABILITY, level=POSITIVE, holder=ID_OR_0, on_removal=Field("i1", 0, 2),
    ),
    "effects": _define_table(
        "actors", effect=create_name_field("effects"), id=ID, source=ACTOR, level=INT,
        stacks=POSITIVE, switch=ACTIVATION_STATE, since=TIME, end=TIME,
        duration=Field("i8", 1, NEVER), next_period=TIME,
    ),
    "effect_values": _define_variable_table("effects"),
    "runs": _define_table(
        "actors", ability=_ABILITY, id=ID, target=ACTOR, level=INT, since=TIME,
        committed=FLAG, holding=FLAG, montage_done=FLAG, aimed=FLAG,
    ),
    "run_values": _define_variable_table("runs"),
    "run_effects": _define_table("runs", id=ID),
    "waits": _define_table(
        "actors", wait=create_name_field("waits"), run=ID, mark=TIME, amount=FINITE, was=FLAG,
    ),
    "notes": _define_table(
        "actors", kind=NOTIFICATION_KIND, subject=COUNT, instigator=ACTOR, magnitude=FINITE,
        waited=_VISIBILITY, triggered=FLAG,
    ),
    # `jump` is a time. A jump to an empty section also sets `jump_section`.
    "playbacks": _define_table(
        "actors", montage=create_name_field("montages"), section=_SECTION, ability=_ABILITY,
        run=ID_OR_0, position=LONG_COUNT, jump=Field("i8", -1, NEVER), since=TIME, played_at=TIME,
        elapsed=LONG_COUNT, rate=Field("f8", 0.0, 1e6), scale=FLOAT, paused=FLAG, stopping=FLAG,
        blending=FLAG, jump_announces=FLAG, jump_section=_OPTIONAL_SECTION,
    ),
    "links": _define_table("playbacks", section=_SECTION, next=_OPTIONAL_SECTION),
    # At most one row for each actor, and none where every field would be 0.
    "controls": _define_table(
        "actors", buttons=BITS, buttons_seen=BITS, aim=ACTOR, aims_at_point=FLAG, aim_x=FINITE,
        aim_z=FINITE, maker=ACTOR, frozen_at=TIME, despawn_at=TIME, push_x=FLOAT, push_z=FLOAT,
        pushed=FLAG, advanced=with_default(LONG_COUNT), credits_owner=with_default(FLAG),
        top_owner=with_default(ACTOR), sequences=with_default(BITS),
    ),
    "timers": _define_table("actors", caster=create_name_field("timers"), due=TIME),
    "projectiles": _define_table(
        None, delivery=create_name_field("deliveries"), ability=_OPTIONAL_ABILITY, source=ACTOR,
        sender=ACTOR, target=ACTOR, frame=LONG_COUNT, x=FLOAT, z=FLOAT, heading_x=FLOAT,
        heading_z=FLOAT, origin_x=FLOAT, origin_z=FLOAT, speed=SIZE, left=SIZE, radius=SIZE,
        blast=SIZE, hits_left=POSITIVE, level=INT, team=INT, zone=COUNT,
        captured=FLAG, quiet=FLAG, id=exclude_from_checksums(LONG_COUNT),
        y=exclude_from_checksums(FLOAT), slope=exclude_from_checksums(FLOAT),
        hop_count=with_default(Field("i2", 0, MAX_HOPS)),
        bounce_count=with_default(Field("i2", 0, MAX_BOUNCES)),
    ),
    "projectile_values": _define_variable_table("projectiles"),
    "victims": _define_table("projectiles", actor=ACTOR),
    "moves": _define_table("actors", x=Field("f8", -1.0, 1.0), z=Field("f8", -1.0, 1.0)),
    # Sorted by id. `blocks` has the bits 1 for movement, 2 for projectiles and 4 for sight.
    "obstacles": _define_table(
        None, id=LONG_COUNT, start_x=_COORDINATE, start_z=_COORDINATE, end_x=_COORDINATE,
        end_z=_COORDINATE, radius=_COORDINATE, blocks=Field("i1", 1, 7), zone=COUNT,
    ),
    **REQUEST_TABLES,
}  # fmt: skip

UNHASHED_COLUMNS = frozenset(
    f"{table}.{key}"
    for table, schema in TABLES.items()
    for key, field in schema.fields.items()
    if not field.is_hashed
) | {"graves.age"}
PERSISTENT_VARIABLE_TABLES = ("effect_values", "run_values", "projectile_values")
VARIABLE_TABLES = (*PERSISTENT_VARIABLE_TABLES, "request_values")


def create_zero_columns(table: str, count: int = 0) -> Columns:
    return {key: np.zeros(count, field.dtype) for key, field in TABLES[table].fields.items()}


def is_ability_request(requests: Columns) -> Array:
    """Return a mask of the types that are queued in `ability_requests`, not `effect_requests`."""
    return requests["verb"] < REQUEST_TYPE.get_code(TaskType.APPLY)


def count_rows(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def count_slots(state: State) -> int:
    """Return the number of slots, including slot 0 and the vacant ones."""
    return 1 + count_rows(state["actors"]) + int(state["clock"]["vacant"][0])


def has_request_type(requests: Columns, request_types: tuple[TaskType, ...]) -> Array:
    return np.isin(
        requests["verb"], [REQUEST_TYPE.get_code(request_type) for request_type in request_types]
    )

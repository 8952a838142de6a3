"""The protocol's message types and limits."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

PROTOCOL_VERSION = 3
MAX_PLAYERS = 256
MAX_LOCKSTEP_PLAYERS = 64
MAX_BUTTONS = 32
MAX_REQUESTS = 3
MAX_REQUEST_VALUES = 4
MAX_EVENTS = 8
JOIN_EVENT = 0
"""The kind of the event with a player's identity hash and join data. Message kinds follow."""
IDENTITY_HASH_BYTES = 16
MAX_TICKS_PER_MESSAGE = 16
MAX_TEXT_LENGTH = 200
MAX_UNRELIABLE_BYTES = 1000
"""The size limit of unreliable and client messages. It fits one packet on every network."""
MAX_STATE_BYTES = 1 << 29
MOVE_STEPS = 63
AIM_STEPS = 32
MAX_AIM = 2**31
CLOCK_STEPS = 16
"""Subdivisions of a tick in `Pong.arrival_time`."""

Target = tuple[int, ...]
"""Empty, an actor's id, or a point's x and z in units of 1 / AIM_STEPS."""
RequestCode = tuple[int, Target, *tuple[tuple[int, float], ...]]
"""An ability's index, the target, and then the index and number of each caller value."""


class ProtocolError(ValueError):
    """Data that cannot be decoded, or a message that violates the protocol."""


class Command(NamedTuple):
    """One player's input for one tick, as integers so that it is identical on every machine."""

    buttons: int = 0
    move: tuple[int, int] = (0, 0)
    aim: Target = ()
    requests: tuple[RequestCode, ...] = ()
    events: tuple[tuple[int, bytes], ...] = ()
    """Joins and game messages, as (kind, payload). Only the server adds them."""

    def drop_requests(self) -> Command:
        """Return the part of the command that is held into the next tick."""
        return Command(*self[:3]) if self.requests or self.events else self

    def map_targets(self, convert: Callable[[Target], Target]) -> Command:
        requests: Any = tuple((code[0], convert(code[1]), *code[2:]) for code in self.requests)
        return Command(self.buttons, self.move, convert(self.aim), requests, self.events)


IDLE_COMMAND = Command()
Frame = dict[int, Command]
"""One tick's commands by seat. The seats present are the players in the game."""


class PredictionTarget(NamedTuple):
    """What a client's receiver needs to bring the world to `tick`."""

    seat: int
    tick: int
    commands: dict[int, Command]
    """The local player's, by tick."""
    now: float


class Hello(NamedTuple):
    protocol_version: int
    token: str = ""
    identity: str = ""
    catalog_fingerprint: str = ""
    rules_hash: str = ""
    join_data: bytes = b""


class Inputs(NamedTuple):
    first_tick: int
    commands: tuple[Command, ...]


class Ping(NamedTuple):
    sent_ms: int


class Resync(NamedTuple):
    tick: int


class Disconnect(NamedTuple):
    pass


class Welcome(NamedTuple):
    seat: int
    timeout_ms: int


class Rejection(NamedTuple):
    reason: str


class State(NamedTuple):
    tick: int
    actor_ids: dict[int, int]
    compressed_world: bytes


class Frames(NamedTuple):
    first_tick: int
    frames: tuple[Frame, ...]
    checksum: int | None
    """The checksum of the state after the last frame."""


class Pong(NamedTuple):
    sent_ms: int
    arrival_time: int
    """The server's clock when the ping arrived, in units of 1 / CLOCK_STEPS ticks."""
    delay_ms: int


class GameMessage(NamedTuple):
    tick: int
    type_index: int
    payload: bytes


class OwnState(NamedTuple):
    serial: int
    """The snapshot's number. Unlike the tick, it also rises while the server is paused."""
    tick: int
    baseline_age: int
    """How many snapshots before this one the payload's baseline is, or 0 with none."""
    cue_message_count: int
    payload: bytes


class EntityRecords(NamedTuple):
    sequence: int
    serial: int
    tick: int
    payload: bytes


class CueRecords(NamedTuple):
    tick: int
    payload: bytes


class ObstacleChanges(NamedTuple):
    replaces_all: int
    payload: bytes


class Acknowledgement(NamedTuple):
    own_serial: int
    sequence: int
    mask: bytes
    """Bit n is set if the packet `sequence - n` has arrived."""
    view_delay: int
    """The ticks by which the client shows other actors behind its input, or 0 before any."""


Message = (
    Hello | Inputs | Ping | Resync | Disconnect | Welcome | Rejection | State | Frames | Pong
    | GameMessage | OwnState | EntityRecords | CueRecords | ObstacleChanges | Acknowledgement
)  # fmt: skip


@dataclass
class ClientStats:
    rollbacks: int = 0
    resimulated_ticks: int = 0
    corrections: int = 0
    checksums_matched: int = 0
    desyncs: int = 0
    reconnects: int = 0

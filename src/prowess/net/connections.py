"""The server's state for each player and each connection."""

import hashlib
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass, field

from prowess.net.inputs import InputBuffer
from prowess.net.messages import (
    IDENTITY_HASH_BYTES,
    IDLE_COMMAND,
    JOIN_EVENT,
    MAX_EVENTS,
    Command,
    Hello,
    Pong,
)
from prowess.net.rate_limit import TokenBucket

MESSAGES_PER_SECOND, MESSAGE_BURST = 100, 300
REJOINS_PER_SECOND, REJOIN_BURST = 0.1, 6
INPUT_REPEAT_SECONDS = 0.5
"""How long a player's last input is repeated when no new input arrives."""


LOCAL_IDENTITY_HASH = bytes(IDENTITY_HASH_BYTES)
MAX_QUEUED_MESSAGES = 256


def hash_identity(identity: str) -> bytes:
    return hashlib.sha256(identity.encode()).digest()[:IDENTITY_HASH_BYTES]


class PlayerSlot:
    """A player's seat and input. It outlives a connection, so that the player can reconnect."""

    def __init__(self, seat: int, identity_hash: bytes, message_rate_limiter: TokenBucket) -> None:
        self.seat, self.identity_hash = seat, identity_hash
        self.message_rate_limiter = message_rate_limiter
        self.events: deque[tuple[int, int, bytes]] = deque()
        """The due tick, kind and payload of each join and game message that has not yet run."""
        self.connection: Connection | None = None
        self.disconnect_time = 0.0
        self.rejoin_rate_limiter = TokenBucket(REJOINS_PER_SECOND, REJOIN_BURST)
        self.clear_input()

    def clear_input(self) -> None:
        self.input_buffer = InputBuffer()
        self._pending_commands: dict[int, Command] = {}
        self._last_command_tick = self._last_consume_tick = 0

    @property
    def pending_join_payload(self) -> bytes | None:
        """The join data of an accepted join whose tick has not yet run."""
        payloads = [payload for _, kind, payload in self.events if kind == JOIN_EVENT]
        return payloads[-1][IDENTITY_HASH_BYTES:] if payloads else None

    def needs_command(self, tick: int) -> bool:
        return tick > self._last_command_tick and tick not in self._pending_commands

    def add_command(self, tick: int, command: Command) -> None:
        self._pending_commands[tick] = command

    def pop_command(self, tick: int, tick_rate: int) -> Command:
        """Return the command for `tick`, merged with input that arrived too late for its own."""
        for due_tick in sorted(
            pending_tick for pending_tick in self._pending_commands if pending_tick <= tick
        ):
            self.input_buffer.push_command(self._pending_commands.pop(due_tick))
            self._last_command_tick, self._last_consume_tick = due_tick, tick
        if (
            self.identity_hash != LOCAL_IDENTITY_HASH
            and tick - self._last_consume_tick > INPUT_REPEAT_SECONDS * tick_rate
        ):
            self.input_buffer.push_command(
                IDLE_COMMAND._replace(aim=self.input_buffer.held_command.aim)
            )
        command = self.input_buffer.pop_command()
        while self.events and self.events[0][0] <= tick and len(command.events) < MAX_EVENTS:
            command = command._replace(events=(*command.events, self.events.popleft()[1:]))
        return command


@dataclass(eq=False)
class Connection:
    peer: Hashable
    last_receive_time: float
    slot: PlayerSlot | None = None
    pending_hello: Hello | None = None
    """A join that waits for the tick of an earlier one."""
    pending_pong: Pong | None = None
    """The unsent response to the last ping."""
    last_ping_time: float = 0.0
    drop_time: float | None = None
    """Set on rejection. The connection stays open until then, so that the reason is delivered."""
    message_rate_limiter: TokenBucket = field(
        default_factory=lambda: TokenBucket(MESSAGES_PER_SECOND, MESSAGE_BURST)
    )

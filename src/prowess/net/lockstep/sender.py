"""The server's side of lockstep: broadcasts each tick's input, and the world on request."""

import logging
from collections.abc import Hashable
from dataclasses import dataclass, field

from prowess.net.codec import encode_message
from prowess.net.messages import (
    MAX_UNRELIABLE_BYTES,
    Command,
    Frame,
    Frames,
    Message,
    ProtocolError,
    Resync,
)
from prowess.net.rate_limit import TokenBucket
from prowess.net.simulation import Simulation
from prowess.net.transport import Transport
from prowess.world import Table

log = logging.getLogger("prowess.net")

STATE_INTERVAL_SECONDS = 0.25
"""The minimum interval between serialisations of the world, for any number of clients."""
STATES_PER_SECOND, STATE_BURST = 0.5, 4
"""For one client. A resync beyond this rate is delayed."""


@dataclass
class _Recipient:
    peer: Hashable
    needs_state: bool = True
    has_state: bool = False
    has_sent_input: bool = False
    state_rate_limiter: TokenBucket = field(
        default_factory=lambda: TokenBucket(STATES_PER_SECOND, STATE_BURST)
    )


class LockstepSender:
    def __init__(self, simulation: Simulation, transport: Transport) -> None:
        self._simulation, self._transport = simulation, transport
        self._recipients: dict[int, _Recipient] = {}
        self._last_state_time = -STATE_INTERVAL_SECONDS
        self.has_sent = False
        self.reset()

    def reset(self) -> None:
        self._unsent_frames: list[Frame] = []
        self._previous_batch_data = b""

    def add_client(self, seat: int, peer: Hashable) -> None:
        self._recipients[seat] = _Recipient(peer)

    def remove_client(self, seat: int) -> None:
        self._recipients.pop(seat, None)

    def handle_message(self, seat: int, message: Message, now: float) -> None:
        if not isinstance(message, Resync):
            raise ProtocolError(f"a client may not send {type(message).__name__} now")
        if not self._recipients[seat].needs_state:
            log.warning("Seat %d desynced at tick %d.", seat, message.tick)
        self._recipients[seat].needs_state = True

    def resolve_command(self, seat: int, command: Command) -> Command:
        self._recipients[seat].has_sent_input = True
        return command

    def start_tick(self) -> None:
        pass

    def finish_tick(self, frame: Frame, cues: list[Table], now: float) -> None:
        simulation = self._simulation
        self._unsent_frames.append(frame)
        if simulation.tick % simulation.batch_ticks == 0:
            self._send_batch(simulation.compute_checksum_if_due() if self._recipients else None)

    def finish_update(self, tick_count: int, is_paused: bool, now: float) -> None:
        if is_paused:
            self._send_batch(None)
        self._send_states(now)
        self.has_sent = bool(tick_count) and not self._unsent_frames

    def _send_batch(self, checksum: int | None) -> None:
        """Send a batch reliably and repeat the previous one, to avoid head-of-line blocking."""
        if not self._unsent_frames:
            return
        first_tick = self._simulation.tick + 1 - len(self._unsent_frames)
        data = encode_message(Frames(first_tick, tuple(self._unsent_frames), checksum))
        can_repeat = 0 < len(self._previous_batch_data) <= MAX_UNRELIABLE_BYTES
        for recipient in self._recipients.values():
            if recipient.has_state:
                self._transport.send(recipient.peer, data, True)
                if recipient.has_sent_input and can_repeat:
                    self._transport.send(recipient.peer, self._previous_batch_data, False)
        self._unsent_frames, self._previous_batch_data = [], data

    def _send_states(self, now: float) -> None:
        if now - self._last_state_time < STATE_INTERVAL_SECONDS:
            return
        recipients = [
            recipient
            for recipient in self._recipients.values()
            if recipient.needs_state and recipient.state_rate_limiter.try_consume_token(now)
        ]
        if recipients:
            self._send_batch(None)
            self._last_state_time, data = now, encode_message(self._simulation.serialize_state())
            for recipient in recipients:
                recipient.needs_state, recipient.has_state = False, True
                self._transport.send(recipient.peer, data, True)

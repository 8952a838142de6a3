"""The predicting client. All of its I/O goes through its transport."""

import logging
import secrets
from collections import deque
from collections.abc import Hashable
from typing import Any

from prowess.arguments import check_number
from prowess.net import game_messages
from prowess.net.clock_sync import ClockSync
from prowess.net.codec import decode_message, encode_message
from prowess.net.connections import MAX_QUEUED_MESSAGES
from prowess.net.cue_reconciliation import Update
from prowess.net.game import Game
from prowess.net.inputs import Input, InputBuffer
from prowess.net.lockstep.receiver import LockstepReceiver
from prowess.net.messages import (
    MAX_TICKS_PER_MESSAGE,
    MAX_UNRELIABLE_BYTES,
    PROTOCOL_VERSION,
    ClientStats,
    Command,
    Disconnect,
    GameMessage,
    Hello,
    Inputs,
    Message,
    Ping,
    Pong,
    PredictionTarget,
    ProtocolError,
    Rejection,
    Welcome,
)
from prowess.net.rate_limit import TokenBucket
from prowess.net.replication.receiver import Receiver
from prowess.net.session import Session, check_secret
from prowess.net.transport import ClientTransport, Disconnected, Opened, Received

log = logging.getLogger("prowess.net")

INPUT_REDUNDANCY = 4
"""The number of messages that contain each tick's input."""
PING_INTERVAL_SECONDS = 0.2
RECONNECT_INTERVAL_SECONDS = 1.0


class Client(Session):
    """One player's session with a server.

    A client with the same `identity` takes over this player's seat, so keep it secret, and store
    it to rejoin after a restart. The client reconnects after `timeout` seconds without a message,
    and raises `Disconnected` after `patience` seconds. `input_delay` delays local input by that
    many seconds, which reduces prediction by the same amount. `data` is the join data.
    """

    transport: ClientTransport

    def __init__(
        self,
        game: Game,
        transport: ClientTransport,
        token: str,
        *,
        identity: str | None = None,
        data: Any = None,
        timeout: float = 10.0,
        patience: float = 60.0,
        input_delay: float = 0.0,
    ) -> None:
        super().__init__(game, transport, token, timeout, is_server=False)
        identity = secrets.token_urlsafe(16) if identity is None else identity
        self.identity = check_secret(identity, "identity")
        self.stats = ClientStats()
        self._reconnect_timeout = check_number(patience, "patience", 0)
        self._input_delay_ticks = round(
            check_number(input_delay, "input_delay", 0, 0.5) * self._simulation.tick_rate
        )
        simulation = self._simulation
        self._join_data = simulation.join_type.encode_value(data)
        self._receiver = (LockstepReceiver if simulation.is_lockstep else Receiver)(
            simulation, self.stats
        )
        self._outbox: deque[tuple[int, bytes]] = deque()
        self._message_rate_limiter = TokenBucket(game.message_rate, 2 * game.message_rate + 1)
        self._inbox: deque[game_messages.Message] = deque()
        self._rejection_reason: str | None = None
        self._stall_timeout, self._last_update_time = self._timeout, 0.0
        self._input_buffer = InputBuffer()
        self._peer: Hashable | None = None
        self._next_connect_time: float | None = 0.0
        self._last_receive_time = self._last_connect_time = 0.0
        self._reset_connection_state()

    def _reset_connection_state(self) -> None:
        simulation = self._simulation
        self._is_accepted = self._has_advanced = False
        self._receiver.reset()
        # The margin covers the wait for the next input message, and the loss of one message.
        self._clock_sync = ClockSync(simulation.tick_rate, 2 * simulation.input_ticks + 1)
        self._local_commands: dict[int, Command] = {}
        self._input_tick = self._last_sent_tick = 0
        self._last_ping_time = -PING_INTERVAL_SECONDS

    @property
    def ready(self) -> bool:
        """Whether the client is connected and has the server's world."""
        return self._receiver.is_ready and not self._is_closed

    @property
    def confirmed_tick(self) -> int:
        """The last tick that the server has confirmed and this client has simulated."""
        return self._receiver.confirmed_tick

    @property
    def round_trip(self) -> float | None:
        """The median round-trip time in seconds, or None before the first measurement."""
        return self._clock_sync.round_trip

    def rewind(self) -> Update:
        """Discard the prediction, so that the world is the server's as of `confirmed_tick`."""
        update = Update()
        if self.seat is not None:
            self._receiver.rewind(update, self.seat)
        return update

    def send(self, name: str, value: Any = None) -> None:
        """Queue a message. Beyond `Game.message_rate`, or while not `ready`, it waits."""
        if len(self._outbox) >= MAX_QUEUED_MESSAGES:
            raise ValueError(
                f"{len(self._outbox)} messages are waiting, at a message_rate of "
                f"{self.game.message_rate:g} per second. Send fewer, or raise Game.message_rate."
            )
        self._outbox.append(self._simulation.client_messages.encode_message(name, value))

    def _update(self, input: Input | None) -> Update:
        if self._rejection_reason is not None:
            raise self._close_with_error(self._rejection_reason)
        receiver = self._receiver
        if input is not None:
            command = self._simulation.quantizer.quantize_input(input, receiver.id_limit)
            self._input_buffer.push_command(command if self.ready else command.drop_requests())
        previous_tick, update, clock_tick = self.tick, Update(), None
        self._detect_stall()
        self._process_transport_events()
        if self._rejection_reason is not None:
            # Return the server's last messages. The next update raises `Disconnected`.
            return Update(messages=list(self._inbox))
        self._maintain_connection()
        if self.ready:
            self._send_game_messages()
            clock_tick = self._clock_sync.update_target_tick(self._now)
            self._assign_input_to_ticks(clock_tick)
        if self._is_accepted:
            # Send input before the rollback, which may be slow.
            self._send_input_and_ping()
            self.transport.flush(self._now)
        if self.ready:
            try:
                self._advance_simulation(update, previous_tick)
            except ProtocolError as error:
                raise self._close_for_invalid_message(error) from error
            update.ticks = max(0, self.tick - previous_tick)
            alpha = (clock_tick or 0.0) - self._input_delay_ticks - self.tick
            # Within one tick it never decreases, even if the clock estimate does.
            self.alpha = min(max(alpha, 0.0 if update.ticks else self.alpha), 1.0)
        # While reconnecting, no tick will come that the messages could wait for.
        while self._inbox and (self._inbox[0].tick <= self.confirmed_tick or not self._is_accepted):
            update.messages.append(self._inbox.popleft())
        receiver.finish_update(update)
        return update

    def _detect_stall(self) -> None:
        """After a stall the socket holds old packets, which would pass for a live connection."""
        stall_seconds, self._last_update_time = self._now - self._last_update_time, self._now
        if stall_seconds > self._stall_timeout and self._is_accepted:
            self._last_receive_time = self._now
            self._handle_connection_loss(f"no update for {stall_seconds:.1f} s")

    def _close_for_invalid_message(self, error: ValueError) -> Disconnected:
        return self._close_with_error(
            f"The server sent an invalid message: {error}".rstrip(".") + "."
        )

    def _send_game_messages(self) -> None:
        tick = max(self._input_tick, self._receiver.received_tick) + 1
        while self._outbox and self._message_rate_limiter.try_consume_token(self._now):
            self._send_message(self._peer, GameMessage(tick, *self._outbox.popleft()))

    def _process_transport_events(self) -> None:
        for event in self.transport.receive(self._now):
            if self._rejection_reason is not None:
                return
            if isinstance(event, Opened):
                self._peer, self._last_connect_time = event.peer, self._now
                fingerprint, rules_hash = (
                    self.world.catalog.fingerprint,
                    self._simulation.rules_hash,
                )
                hello = Hello(
                    PROTOCOL_VERSION,
                    self._token,
                    self.identity,
                    fingerprint,
                    rules_hash,
                    self._join_data,
                )
                self._send_message(event.peer, hello)
                # In order after the Hello, so that the clock is known when the world arrives.
                self._send_message(event.peer, Ping(int(self._now * 1000)))
            elif isinstance(event, Received):
                if event.peer == self._peer:
                    self._last_receive_time = self._now
                    try:
                        self._handle_message(decode_message(event.data))
                    except ValueError as error:
                        raise self._close_for_invalid_message(error) from error
            elif event.fault:
                raise self._close_with_error(event.reason)
            elif self._peer in (None, event.peer):
                self._handle_connection_loss(event.reason)

    def _handle_message(self, message: Message) -> None:
        if isinstance(message, Rejection):
            if not self._inbox:
                raise self._close_with_error(message.reason)
            self._rejection_reason = message.reason
        elif isinstance(message, Welcome):
            self.seat, self._is_accepted = message.seat, True
            if not self._simulation.is_lockstep:
                data = self._simulation.join_type.decode_value(self._join_data)
                self.game.join_data = {message.seat: data}
            self._stall_timeout = min(self._timeout, message.timeout_ms / 1000)
        elif isinstance(message, Pong):
            self._clock_sync.add_sample(message, self._now)
        elif isinstance(message, GameMessage):
            types = self._simulation.server_messages
            self._inbox.append(types.decode_message(*message[1:], message.tick, None))
        elif self._is_accepted and self.seat is not None:
            # Otherwise a datagram has overtaken the Welcome, which is the same as its loss.
            self._receiver.handle_message(message, self.seat, self._now)

    def _maintain_connection(self) -> None:
        now = self._now
        if (
            self._next_connect_time is None
            and now - max(self._last_receive_time, self._last_connect_time) > self._timeout
        ):
            self._handle_connection_loss(f"no response in {self._timeout:g} s")
        if self._next_connect_time is not None and now >= self._next_connect_time:
            self._next_connect_time, self._last_connect_time = None, now
            self.transport.connect(now)

    def _handle_connection_loss(self, reason: str) -> None:
        if self.seat is None:
            raise self._close_with_error(
                f"Could not join: {reason}. Is the server running at that address?"
            )
        if self._now - self._last_receive_time > self._reconnect_timeout:
            raise self._close_with_error(f"Lost the connection to the server: {reason}.")
        log.warning("Reconnecting: %r.", reason)
        if self._peer is not None:
            self.transport.drop(self._peer)
        self.stats.reconnects += 1
        self._peer = None
        self._next_connect_time = self._last_connect_time + RECONNECT_INTERVAL_SECONDS
        self._reset_connection_state()

    def _close_with_error(self, reason: str) -> Disconnected:
        self.close()
        # `reason` may come from the server and be printed, so remove control characters.
        return Disconnected("".join(char if char.isprintable() else "?" for char in reason))

    def _assign_input_to_ticks(self, clock_tick: float | None) -> None:
        simulation, receiver = self._simulation, self._receiver
        max_tick = receiver.received_tick + simulation.max_prediction_ticks
        due_tick = 0 if clock_tick is None else min(int(clock_tick), max_tick)
        for tick in range(max(self._input_tick, receiver.received_tick) + 1, due_tick + 1):
            self._local_commands[tick] = self._input_buffer.pop_command(
                exact=(tick - 1) % simulation.batch_ticks == 0
            )
            self._input_tick = tick
        discard_tick = min(receiver.confirmed_tick, self._input_tick - MAX_TICKS_PER_MESSAGE)
        while self._local_commands and (oldest := next(iter(self._local_commands))) <= discard_tick:
            del self._local_commands[oldest]

    def _advance_simulation(self, update: Update, previous_tick: int) -> None:
        simulation, receiver = self._simulation, self._receiver
        max_tick = receiver.received_tick + simulation.max_prediction_ticks
        target_tick = min(
            max(
                self._input_tick - self._input_delay_ticks,
                receiver.received_tick,
                previous_tick if self._has_advanced else 0,
            ),
            max_tick,
        )
        assert self.seat is not None
        self._has_advanced = True
        target = PredictionTarget(self.seat, target_tick, self._local_commands, self._now)
        if request := receiver.advance(update, target):
            self._send_message(self._peer, request)

    def _send_input_and_ping(self) -> None:
        interval_ticks, last_tick = self._simulation.input_ticks, self._input_tick
        should_send = (
            last_tick >= self._last_sent_tick + interval_ticks and last_tick in self._local_commands
        )
        if should_send:
            first_tick = last_tick
            max_count = min(
                MAX_TICKS_PER_MESSAGE,
                last_tick - self._last_sent_tick + (INPUT_REDUNDANCY - 1) * interval_ticks,
            )
            while first_tick - 1 in self._local_commands and last_tick - first_tick + 1 < max_count:
                first_tick -= 1
            commands = tuple(
                self._receiver.encode_command(self._local_commands[tick])
                for tick in range(first_tick, last_tick + 1)
            )
            while len(data := encode_message(Inputs(first_tick, commands))) > MAX_UNRELIABLE_BYTES:
                first_tick, commands = first_tick + 1, commands[1:]
            self.transport.send(self._peer, data, False)
            self._last_sent_tick = last_tick
        # While input is being sent, delay a ping so that it can share the next input packet.
        ping_interval = PING_INTERVAL_SECONDS * (1.5 if last_tick and not should_send else 1)
        should_ping = self._now - self._last_ping_time >= ping_interval
        if (should_send or should_ping) and (
            acknowledgement := self._receiver.create_acknowledgement()
        ):
            self._send_message(self._peer, acknowledgement, reliable=False)
        if should_ping:
            self._last_ping_time = self._now
            self._send_message(self._peer, Ping(int(self._now * 1000)), reliable=False)

    def _send_disconnect(self) -> None:
        if self._is_accepted:
            self._send_message(self._peer, Disconnect())

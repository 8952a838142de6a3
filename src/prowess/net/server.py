"""The authoritative server. All of its I/O goes through its transport."""

import hmac
import logging
from collections.abc import Hashable
from typing import Any

import numpy as np

from prowess.arguments import check_number
from prowess.net.codec import decode_message
from prowess.net.connections import (
    LOCAL_IDENTITY_HASH,
    MAX_QUEUED_MESSAGES,
    MESSAGES_PER_SECOND,
    Connection,
    PlayerSlot,
    hash_identity,
)
from prowess.net.cue_reconciliation import CueHistory, Update
from prowess.net.game import Game, overrides_method
from prowess.net.game_messages import Message
from prowess.net.inputs import Input
from prowess.net.lockstep.sender import LockstepSender
from prowess.net.messages import (
    CLOCK_STEPS,
    JOIN_EVENT,
    MAX_TEXT_LENGTH,
    MAX_UNRELIABLE_BYTES,
    PROTOCOL_VERSION,
    Disconnect,
    GameMessage,
    Hello,
    Inputs,
    Ping,
    Pong,
    ProtocolError,
    Rejection,
    Welcome,
)
from prowess.net.rate_limit import TokenBucket
from prowess.net.replication.sender import Sender
from prowess.net.session import Session
from prowess.net.transport import Opened, Received, Transport

log = logging.getLogger("prowess.net")

MAX_CATCH_UP_SECONDS = 0.25
"""The maximum simulated time per update. The rest of a longer stall is skipped."""
LINGER_SECONDS = 2.0
MAX_PONG_DELAY_SECONDS = 0.1


def get_hello_rejection(hello: Hello, is_token_valid: bool) -> str | None:
    if hello.protocol_version != PROTOCOL_VERSION:
        return (
            f"The server uses protocol version {PROTOCOL_VERSION}, not "
            f"{hello.protocol_version}. Install the same version of Prowess as the host."
        )
    return (
        None if is_token_valid else "The token is invalid. Ask the host for the current join code."
    )


class Server(Session):
    """Selects each tick's input, simulates it, and sends the result to the clients.

    With `plays`, seat 0 is a local player, with the join data `data`. A connection is dropped after
    `timeout` seconds without a message, and its seat is then reserved for `grace` seconds.
    """

    def __init__(
        self,
        game: Game,
        transport: Transport,
        token: str,
        *,
        plays: bool = False,
        data: Any = None,
        timeout: float = 10.0,
        grace: float = 60.0,
    ) -> None:
        super().__init__(game, transport, token, timeout, is_server=True)
        self.paused = False
        """While set, no tick runs. Clients stay connected, and can join."""
        self._grace_seconds = check_number(grace, "grace", 0)
        self._connections: dict[Hashable, Connection] = {}
        self._slots: dict[int, PlayerSlot] = {}
        self._local_messages: list[Message] = []
        self._clock_ticks = self._last_update_time = 0.0
        simulation = self._simulation
        self._cue_history = CueHistory(self.world, simulation.tick_rate)
        self._sender = (LockstepSender if simulation.is_lockstep else Sender)(simulation, transport)
        self._restore_slots(plays)
        if plays:
            self.seat, self._slots[0] = 0, self._create_slot(0, LOCAL_IDENTITY_HASH)
            payload = LOCAL_IDENTITY_HASH + simulation.join_type.encode_value(data)
            self._slots[0].events.append((0, JOIN_EVENT, payload))

    def _create_slot(self, seat: int, identity_hash: bytes) -> PlayerSlot:
        # A stalled network delivers at once the messages of up to one timeout.
        rate = self.game.message_rate
        return PlayerSlot(seat, identity_hash, TokenBucket(rate, rate * (self._timeout + 3) + 2))

    def _restore_slots(self, plays: bool) -> None:
        """Reserve the seats that a loaded world holds, as if their players had just timed out."""
        simulation = self._simulation
        seats = simulation.seats
        for seat in np.flatnonzero(seats["actor_id"]).tolist():
            identity_hash = seats["identity_hash"][seat].tobytes()
            if plays and seat == 0 and identity_hash != LOCAL_IDENTITY_HASH:
                raise ValueError("Seat 0 of the loaded world is a client's. Pass plays=False.")
            simulation.actor_ids[seat] = self.world.actor(int(seats["actor_id"][seat])).id
            if seat not in self._slots:
                self._slots[seat] = self._create_slot(seat, identity_hash)
                self._slots[seat].disconnect_time = self._now

    def restore_bytes(self, data: bytes, **options: Any) -> None:
        """Load a save, or restart from `make_world().to_bytes()`, without ending the session.

        Each player takes the saved actor of their seat, or joins again, and clients reconnect by
        themselves. `options` are those of `World.restore_bytes`. A rejected save changes nothing.
        """
        simulation, join_data = self._simulation, self.game.join_data
        if simulation.is_running_tick:
            raise RuntimeError(
                "Call restore_bytes() between updates, not from a method of the game."
            )
        simulation.restore_save(data, **options)
        self._send_game_messages()
        for connection in self._get_player_connections():
            self._remove_connection(connection, "The server loaded a save.", keep_seat=True)
        for seat, old_slot in self._slots.items():
            slot = self._slots[seat] = self._create_slot(seat, old_slot.identity_hash)
            slot.disconnect_time = old_slot.disconnect_time
            if seat in join_data:
                payload = slot.identity_hash + simulation.join_type.encode_value(join_data[seat])
                slot.events.append((0, JOIN_EVENT, payload))
            slot.events.extend(event for event in old_slot.events if event[1] == JOIN_EVENT)
        self._restore_slots(plays=False)
        self._sender.reset()

    def send(self, name: str, value: Any = None) -> None:
        if self.seat is None:
            raise ValueError("This server has no local player. To send to clients, use game.send.")
        index, payload = self._simulation.client_messages.encode_message(name, value)
        self._slots[self.seat].events.append((0, index + 1, payload))

    @property
    def connected(self) -> list[int]:
        """The seats that have a connected client."""
        return sorted(seat for seat, slot in self._slots.items() if slot.connection)

    def kick(self, seat: int, reason: str = "The host removed you from the game.") -> None:
        if seat not in self._slots or seat == self.seat:
            client_seats = sorted(self._slots.keys() - {self.seat})
            raise ValueError(f"No client has seat {seat!r:.60}. Client seats: {client_seats}.")
        if connection := self._slots[seat].connection:
            self._reject_connection(connection, reason)
        else:
            del self._slots[seat]

    def _update(self, input: Input | None) -> Update:
        simulation, update = self._simulation, Update()
        self._handle_reload()
        if input is not None:
            if self.seat is None:
                raise ValueError("This server has no local player. Pass plays=True to send input.")
            command = simulation.quantizer.quantize_input(input, self.world.id_limit)
            self._slots[self.seat].input_buffer.push_command(command)
        if not self.paused:
            self._clock_ticks += (
                min(self._now - self._last_update_time, MAX_CATCH_UP_SECONDS) * simulation.tick_rate
            )
        self._last_update_time = self._now
        self._process_transport_events()
        self._expire_connections_and_slots()
        while self.tick + 1 <= self._clock_ticks + 1e-6:
            self._run_tick()
            update.ticks += 1
        self.alpha = min(max(self._clock_ticks - self.tick, 0.0), 1.0)
        self._sender.finish_update(update.ticks, self.paused, self._now)
        self._send_game_messages()
        update.messages, self._local_messages = self._local_messages, []
        self._send_pongs(immediately=self._sender.has_sent)
        self._cue_history.publish_cues(update, self.tick, self.tick)
        return update

    def _handle_reload(self) -> None:
        """After `world.reload`, clients have the wrong assets. Their seats wait for them."""
        if self.world.catalog.fingerprint == self._simulation.schema.catalog.fingerprint:
            return
        reason = "The server reloaded its assets. Load the same, and join with the same identity."
        for connection in self._get_player_connections():
            self._reject_connection(connection, reason, keep_seat=True)
        for slot in self._slots.values():
            slot.clear_input()
        self._simulation.bind_catalog()
        self._sender.reset()
        self._cue_history.follow_all_tags(self.world)

    def _send_game_messages(self) -> None:
        simulation = self._simulation
        messages, simulation.outbox = simulation.outbox, []
        for message, seats in messages:
            for seat, slot in self._slots.items():
                if seats is not None and seat not in seats:
                    continue
                if slot.connection:
                    self._send_message(slot.connection.peer, message)
                elif seat == self.seat:
                    self._local_messages.append(
                        simulation.server_messages.decode_message(*message[1:], message.tick, None)
                    )

    def _process_transport_events(self) -> None:
        for waiting in list(self._connections.values()):
            if waiting.pending_hello:
                self._handle_hello(waiting, waiting.pending_hello)
        for event in self.transport.receive(self._now):
            if isinstance(event, Opened):
                self._connections[event.peer] = Connection(event.peer, self._now)
            elif (connection := self._connections.get(event.peer)) is None:
                continue
            elif not isinstance(event, Received):
                self._remove_connection(connection, event.reason, keep_seat=not event.fault)
            elif connection.drop_time is None:
                try:
                    self._handle_message(connection, event.data)
                except ProtocolError as error:
                    self._reject_connection(connection, f"Dropped for an invalid message: {error}.")

    def _handle_message(self, connection: Connection, data: bytes) -> None:
        if not connection.message_rate_limiter.try_consume_token(self._now):
            raise ProtocolError(f"rate limit of {MESSAGES_PER_SECOND} messages per second exceeded")
        if len(data) > MAX_UNRELIABLE_BYTES:
            raise ProtocolError(f"size of {len(data)} bytes is over {MAX_UNRELIABLE_BYTES} bytes")
        message, connection.last_receive_time = decode_message(data), self._now
        if isinstance(message, Ping) and (connection.slot or connection.pending_hello):
            connection.pending_pong = Pong(message.sent_ms, int(self._clock_ticks * CLOCK_STEPS), 0)
            connection.last_ping_time = self._now
        elif connection.slot is None:
            if not isinstance(message, Hello):
                raise ProtocolError(f"expected Hello, got {type(message).__name__}")
            self._handle_hello(connection, message)
        elif isinstance(message, Inputs):
            self._add_inputs(connection.slot, message)
        elif isinstance(message, GameMessage):
            self._add_game_message(connection.slot, message)
        elif isinstance(message, Disconnect):
            self._remove_connection(connection, "The client disconnected.", keep_seat=False)
        else:
            self._sender.handle_message(connection.slot.seat, message, self._now)

    def _check_tick(self, tick: int) -> None:
        if tick > (max_tick := self.tick + self._simulation.max_prediction_ticks):
            raise ProtocolError(f"input tick {tick} is too far ahead (limit {max_tick})")

    def _add_inputs(self, slot: PlayerSlot, inputs: Inputs) -> None:
        self._check_tick(inputs.first_tick + len(inputs.commands) - 1)
        for tick, command in enumerate(inputs.commands, inputs.first_tick):
            if command.events:
                raise ProtocolError("a client's command may not have events")
            self._simulation.quantizer.validate_command(command)
            if slot.needs_command(tick):
                slot.add_command(tick, self._sender.resolve_command(slot.seat, command))

    def _add_game_message(self, slot: PlayerSlot, message: GameMessage) -> None:
        self._check_tick(message.tick - 1)
        if not slot.message_rate_limiter.try_consume_token(self._now):
            raise ProtocolError(f"message_rate of {self.game.message_rate:g} per second exceeded")
        try:
            self._simulation.client_messages.decode_message(*message[1:], message.tick, slot.seat)
        except ValueError as error:
            raise ProtocolError(str(error)) from None
        # Messages wait while the server is paused.
        if len(slot.events) >= 4 * MAX_QUEUED_MESSAGES:
            raise ProtocolError(f"{len(slot.events)} messages are waiting for a tick")
        slot.events.append((message.tick, message.type_index + 1, message.payload))

    def _get_rejection_reason(self, hello: Hello) -> str | None:
        is_token_valid = hmac.compare_digest(self._token.encode(), hello.token.encode())
        if reason := get_hello_rejection(hello, is_token_valid):
            return reason
        if hello.catalog_fingerprint != self.world.catalog.fingerprint:
            return "The server has a different catalog. Use the same assets as the host."
        if hello.rules_hash != self._simulation.rules_hash:
            return "The server runs a different version of the game or Prowess. Install the host's."
        try:
            self._simulation.join_type.decode_value(hello.join_data)
        except ValueError as error:
            return f"{error}."
        return None

    def _find_pending_joins(self) -> dict[int, bytes]:
        payloads = {seat: slot.pending_join_payload for seat, slot in self._slots.items()}
        return {seat: payload for seat, payload in payloads.items() if payload is not None}

    def _check_join(self, hello: Hello, slot: PlayerSlot | None) -> str | None:
        """Call `Game.check_join`. Its `join_data` includes the joins that a pause delays."""
        game, decode_value = self.game, self._simulation.join_type.decode_value
        data, stored_data = decode_value(hello.join_data), game.join_data
        pending_joins = self._find_pending_joins().items()
        join_data = stored_data | {seat: decode_value(payload) for seat, payload in pending_joins}
        if slot and slot.seat in join_data and join_data[slot.seat] == data:
            return None  # a rule such as "the name is taken" must not reject a reconnection
        try:
            game.join_data = join_data
            reason = game.check_join(self.world, data)
        finally:
            game.join_data = stored_data
        if not (reason is None or (isinstance(reason, str) and reason)):
            raise TypeError(f"check_join() must return a reason or None, not {reason!r:.60}.")
        return reason

    def _handle_hello(self, connection: Connection, hello: Hello) -> None:
        connection.pending_hello = None
        if rejection_reason := self._get_rejection_reason(hello):
            return self._reject_connection(connection, rejection_reason)
        if (
            overrides_method(self.game, "check_join")
            and not self.paused
            and self._find_pending_joins()
        ):
            # `check_join` must see the world with every player that it has accepted.
            connection.pending_hello = hello
            return None
        identity_hash = hash_identity(hello.identity)
        matching_slots = (
            candidate
            for candidate in self._slots.values()
            if hmac.compare_digest(candidate.identity_hash, identity_hash)
        )
        slot = next(matching_slots, None)
        if rejection_reason := self._check_join(hello, slot):
            return self._reject_connection(connection, rejection_reason)
        if slot is None:
            # A seat is reusable only after a frame without it, which triggers `Game.leave`.
            used_seats = self._slots.keys() | self._simulation.actor_ids.keys()
            free_seats = [
                seat for seat in range(self._simulation.max_players) if seat not in used_seats
            ]
            if not free_seats:
                return self._reject_connection(connection, "The game is full.")
            slot = self._slots[free_seats[0]] = self._create_slot(free_seats[0], identity_hash)
        if not slot.rejoin_rate_limiter.try_consume_token(self._now):
            return self._reject_connection(connection, "Rejoin rate limit exceeded. Wait 10 s.")
        if old_connection := slot.connection:
            old_connection.slot = None
            self._reject_connection(old_connection, "Another client joined with this identity.")
        slot.clear_input()
        slot.connection, connection.slot = connection, slot
        slot.events.append((0, JOIN_EVENT, identity_hash + hello.join_data))
        self._sender.remove_client(slot.seat)
        self._sender.add_client(slot.seat, connection.peer)
        log.info("Seat %d joined.", slot.seat)
        return self._send_message(connection.peer, Welcome(slot.seat, int(self._timeout * 1000)))

    def _detach_slot(self, connection: Connection, reason: str, keep_seat: bool) -> None:
        slot, connection.slot = connection.slot, None
        log.info("%s left: %r", f"Seat {slot.seat}" if slot else "An unauthenticated peer", reason)
        if slot is not None:
            slot.connection, slot.disconnect_time = None, self._now
            self._sender.remove_client(slot.seat)
            if not keep_seat:
                del self._slots[slot.seat]

    def _reject_connection(
        self, connection: Connection, reason: str, keep_seat: bool = False
    ) -> None:
        self._send_game_messages()  # queued messages precede the Rejection
        self._detach_slot(connection, reason, keep_seat)
        self._send_message(connection.peer, Rejection(reason[:MAX_TEXT_LENGTH]))
        connection.pending_hello, connection.drop_time = None, self._now + LINGER_SECONDS

    def _remove_connection(self, connection: Connection, reason: str, keep_seat: bool) -> None:
        if connection.drop_time is None:
            self._detach_slot(connection, reason, keep_seat)
        del self._connections[connection.peer]
        self.transport.drop(connection.peer)

    def _expire_connections_and_slots(self) -> None:
        for connection in list(self._connections.values()):
            if self._now > (connection.drop_time or connection.last_receive_time + self._timeout):
                self._remove_connection(connection, "The connection timed out.", keep_seat=True)
        for slot in list(self._slots.values()):
            is_vacant = slot.connection is None and slot.seat != self.seat
            if is_vacant and self._now > slot.disconnect_time + self._grace_seconds:
                del self._slots[slot.seat]

    def _get_player_connections(self) -> list[Connection]:
        return [slot.connection for slot in self._slots.values() if slot.connection]

    def _run_tick(self) -> None:
        simulation = self._simulation
        tick = self.tick + 1
        frame = {
            seat: slot.pop_command(tick, simulation.tick_rate) for seat, slot in self._slots.items()
        }
        self._sender.start_tick()
        simulation.run_frame(frame)
        self._handle_reload()
        self._sender.finish_tick(frame, self._cue_history.record_tick(tick), self._now)

    def _send_pongs(self, immediately: bool) -> None:
        """Send pongs, delaying each briefly so that it can share a batch's packet."""
        for connection in self._get_player_connections():
            delay = self._now - connection.last_ping_time
            if connection.pending_pong and (immediately or delay >= MAX_PONG_DELAY_SECONDS):
                self._send_message(
                    connection.peer,
                    connection.pending_pong._replace(delay_ms=int(delay * 1000)),
                    reliable=False,
                )
                connection.pending_pong = None

    def _send_disconnect(self) -> None:
        self._send_game_messages()
        for connection in self._get_player_connections():
            self._send_message(connection.peer, Rejection("The host ended the game."))

"""Run a `Game` tick by tick from frames of commands, on the server and on clients."""

import hashlib
import zlib
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import check_integer, check_number
from prowess.assets import UnknownName
from prowess.net.codec import decompress_bytes
from prowess.net.game import Game, Player
from prowess.net.game_messages import (
    MAX_CLIENT_PAYLOAD_BYTES,
    MAX_SERVER_PAYLOAD_BYTES,
    MessageTypes,
    PayloadType,
)
from prowess.net.inputs import InputQuantizer
from prowess.net.messages import (
    IDENTITY_HASH_BYTES,
    JOIN_EVENT,
    MAX_BUTTONS,
    MAX_LOCKSTEP_PLAYERS,
    MAX_PLAYERS,
    MAX_STATE_BYTES,
    Command,
    Frame,
    GameMessage,
    ProtocolError,
    State,
)
from prowess.scripted import ScriptedWorld
from prowess.version import VERSION
from prowess.world import Actor, Snapshot, World
from prowess.world.replication import EntitySchema, ReplicaWorld

MAX_TICK_RATE = 120
SERVER_SEND_RATE = 20  # messages per second
CLIENT_SEND_RATE = 30
MAX_PREDICTION_SECONDS = 1
SEATS_ARRAY = "prowess.net.seats"
_SEAT_DTYPE = np.dtype([("identity_hash", "u1", IDENTITY_HASH_BYTES), ("actor_id", "<i8")])
JOIN_DATA_ARRAY = "prowess.net.join_data"
_JOIN_DATA_DTYPE = np.dtype([("size", "<u2"), ("payload", "u1", MAX_CLIENT_PAYLOAD_BYTES)])


class Checkpoint(NamedTuple):
    """The state at the end of a tick, for rollback."""

    tick: int
    actor_ids: dict[int, int]
    snapshot: Snapshot
    id_limit: int


def _check_replication_options(game: Game) -> None:
    check_number(game.send_rate, "send_rate", 1, 60)
    check_integer(game.byte_budget, "byte_budget", 2000, 10**8)
    check_integer(game.max_relevant, "max_relevant", 1, 10**6)
    check_integer(game.max_effect_instances, "max_effect_instances", 1, 10**5)
    check_number(game.max_rewind, "max_rewind", 0, 1)
    if game.view_distance is not None:
        check_number(game.view_distance, "view_distance", 1e-3, 1e9)


def _create_world(game: Game, is_replica: bool) -> World:
    world = ReplicaWorld(game.load_catalog()) if is_replica else game.make_world()
    if not isinstance(world, World):
        raise TypeError(f"make_world() must return a World, not {world!r:.60}.")
    if isinstance(world, ScriptedWorld) and game.mode == "lockstep":
        raise TypeError(
            "make_world() returned a ScriptedWorld, whose ability code cannot be rolled back. "
            'Use a plain World, or mode = "replication".'
        )
    return world


def _track_join_payloads(world: World, seat_count: int) -> NDArray[Any]:
    """Track an array of `seat_count` rows. A save from the other mode has another row count."""
    stored = np.zeros(MAX_PLAYERS, _JOIN_DATA_DTYPE)
    try:
        world.track(JOIN_DATA_ARRAY, stored)
    except ValueError:
        world.track(JOIN_DATA_ARRAY, stored[:MAX_LOCKSTEP_PLAYERS])
    world.track(JOIN_DATA_ARRAY, payloads := stored[:seat_count])
    return payloads


class Simulation:
    def __init__(self, game: Game, is_server: bool) -> None:
        if not isinstance(game, Game):
            raise TypeError(f"game must be an instance of prowess.net.Game, not {game!r:.60}.")
        if game.mode not in ("replication", "lockstep"):
            raise UnknownName("mode", game.mode, ("replication", "lockstep"))
        self.game, self._is_server, self.is_lockstep = game, is_server, game.mode == "lockstep"
        self.tick_rate = check_integer(game.tick_rate, "tick_rate", 1, MAX_TICK_RATE)
        player_limit = MAX_LOCKSTEP_PLAYERS if self.is_lockstep else MAX_PLAYERS
        self.max_players = check_integer(game.max_players, "max_players", 1, player_limit)
        check_number(game.message_rate, "message_rate", 0.1, 50)
        _check_replication_options(game)
        self.join_type = PayloadType("The join data", game.join_type, MAX_CLIENT_PAYLOAD_BYTES)
        self.client_messages = MessageTypes(
            "client_messages", game.client_messages, MAX_CLIENT_PAYLOAD_BYTES
        )
        self.server_messages = MessageTypes(
            "server_messages", game.server_messages, MAX_SERVER_PAYLOAD_BYTES
        )
        self.outbox: list[tuple[GameMessage, Collection[int] | None]] = []
        game.join_data, game._queue_message = {}, self._queue_message
        self.tick, self.is_running_tick = 0, False
        self.actor_ids: dict[int, int] = {}
        """Each seat's actor id. The dict is never mutated, so checkpoints can share it."""
        self._actors: dict[int, Actor] = {}

        send_rate = SERVER_SEND_RATE if self.is_lockstep else game.send_rate
        self.batch_ticks = max(1, round(self.tick_rate / send_rate))
        self.input_ticks = max(1, round(self.tick_rate / CLIENT_SEND_RATE))
        if not self.is_lockstep:
            self.input_ticks = max(self.input_ticks, min(2, self.batch_ticks))
        self.checksum_ticks = self.tick_rate - self.tick_rate % self.batch_ticks
        self.max_prediction_ticks = max(8, self.tick_rate * MAX_PREDICTION_SECONDS)

        is_replica = not (is_server or self.is_lockstep)
        self.world = _create_world(game, is_replica)
        self.seats = np.zeros(MAX_PLAYERS, _SEAT_DTYPE)
        """Tracked, so that a save of the world holds which actor belongs to which player."""
        if not is_replica:
            self.world.track(SEATS_ARRAY, self.seats)
        has_join_data = game.join_type is not None and not is_replica
        self._join_payloads = (
            _track_join_payloads(self.world, player_limit)
            if has_join_data
            else np.zeros(0, _JOIN_DATA_DTYPE)
        )
        """Tracked, so that `Game.join_data` survives a save, a rollback and a state transfer."""
        seats = np.flatnonzero(self.seats["actor_id"]).tolist()
        if seats and seats[-1] >= player_limit:
            raise ValueError(
                f"The loaded world has a player in seat {seats[-1]}, but lockstep has "
                f'{player_limit} seats. Use mode = "replication".'
            )
        self._restore_join_data(seats)
        self.bind_catalog()

    def _store_join_payload(self, seat: int, payload: bytes) -> None:
        if seat < len(self._join_payloads):
            self._join_payloads[seat] = (
                len(payload),
                list(payload.ljust(MAX_CLIENT_PAYLOAD_BYTES, b"\0")),
            )

    def _restore_join_data(self, seats: Collection[int]) -> None:
        """Rebuild `Game.join_data`. A seat that was saved without join data has None."""
        self.game.join_data = join_data = dict.fromkeys(seats)
        for seat in np.flatnonzero(self._join_payloads["size"]).tolist():
            size, payload = self._join_payloads[seat]
            join_data[seat] = self.join_type.decode_value(payload[:size].tobytes())

    def bind_catalog(self) -> None:
        """Resolve the game's names in the world's catalog, at the start and after a reload."""
        game, catalog = self.game, self.world.catalog
        for names in (game.abilities, game.buttons):
            if isinstance(names, str):
                raise TypeError(
                    f"Game.abilities and Game.buttons must be lists of names, not {names!r:.60}."
                )
        for ability in game.abilities:
            catalog.abilities.id(ability)
        if game.stealth_tag is not None:
            catalog.tags.id(game.stealth_tag)
        buttons = catalog.buttons if game.buttons is None else game.buttons
        if len(buttons) > MAX_BUTTONS:
            raise ValueError(
                f"The game has {len(buttons)} buttons (limit {MAX_BUTTONS}). "
                "List the ones that players use in Game.buttons."
            )
        self.quantizer = InputQuantizer(self.world, buttons, game.abilities, game.request_values)
        self.schema = EntitySchema(
            catalog, game.attribute_visibility, game.tag_visibility, game.effect_visibility
        )
        rules = (
            VERSION, game.version, game.mode, self.tick_rate, self.batch_ticks, self.max_players,
            self.quantizer.buttons, self.quantizer.abilities, self.quantizer.value_ranges,
            self.client_messages.names, self.server_messages.names, game.message_rate,
            self.schema.column_access.tolist(), self.schema.tag_access.tolist(),
        )  # fmt: skip
        self.rules_hash = hashlib.sha256(ascii(rules).encode()).hexdigest()[:32]

    def get_actor(self, actor_id: int) -> Actor:
        """Return a handle. Those of living actors are cached, since a lookup takes microseconds."""
        actor = self._actors.get(actor_id)
        if actor is None or not actor.alive:
            if len(self._actors) > 2 * MAX_PLAYERS:
                self._actors.clear()
            actor = self._actors[actor_id] = self.world.actor(actor_id)
        return actor

    @property
    def players(self) -> dict[int, Actor]:
        return {seat: self.get_actor(actor_id) for seat, actor_id in self.actor_ids.items()}

    def _queue_message(self, name: str, value: Any, seats: Collection[int] | None) -> None:
        if self._is_server:
            if seats is not None and not isinstance(seats, Collection):
                raise TypeError(f"seats must be a list of seats or None, not {seats!r:.60}.")
            index, payload = self.server_messages.encode_message(name, value)
            message = GameMessage(self.tick + self.is_running_tick, index, payload)
            self.outbox.append((message, None if seats is None else frozenset(seats)))

    def validate_command(self, command: Command) -> None:
        self.quantizer.validate_command(command)
        for kind, payload in command.events:
            if kind != JOIN_EVENT:
                self.client_messages.decode_message(kind - 1, payload, 0, None)
            elif len(payload) < IDENTITY_HASH_BYTES:
                raise ProtocolError(f"a join of {len(payload)} bytes has no identity")
            else:
                self.join_type.decode_value(payload[IDENTITY_HASH_BYTES:])

    def _update_players(self, frame: Frame) -> dict[int, Actor]:
        world, game, actors = self.world, self.game, self.players
        for seat in sorted(actors.keys() - frame.keys()):
            game.leave(world, seat, actors.pop(seat))
            game.join_data.pop(seat, None)
            self.seats[seat] = 0
            self._store_join_payload(seat, b"")
        for seat, command in sorted(frame.items()):
            for kind, payload in command.events:
                if kind == JOIN_EVENT:
                    self.seats["identity_hash"][seat] = list(payload[:IDENTITY_HASH_BYTES])
                    join_payload = payload[IDENTITY_HASH_BYTES:]
                    game.join_data[seat] = self.join_type.decode_value(join_payload)
                    self._store_join_payload(seat, join_payload)
            if seat not in actors:
                actors[seat] = game.join(world, seat)
                if not isinstance(actors[seat], Actor):
                    raise TypeError(f"join() must return an Actor, not {actors[seat]!r:.60}.")
                # At once, for a save that follows an exception or Ctrl-C later in this tick.
                self.seats["actor_id"][seat] = actors[seat].id
        return actors

    def run_frame(self, frame: Frame) -> None:
        world, game, self.is_running_tick = self.world, self.game, True
        actors = self._update_players(frame)
        players = [
            Player(seat, actors[seat], self.quantizer.dequantize_command(frame[seat]))
            for seat in sorted(frame)
        ]
        for player in players:
            for kind, payload in frame[player.seat].events:
                if kind != JOIN_EVENT:
                    message = self.client_messages.decode_message(
                        kind - 1, payload, self.tick + 1, player.seat
                    )
                    game.receive(world, player, message)
        for player in players:
            if player.actor.alive:
                game.control(world, player)
        game.tick(world, players, 1 / self.tick_rate)
        self.actor_ids = {player.seat: player.actor.id for player in players}
        self.seats["actor_id"][list(self.actor_ids)] = list(self.actor_ids.values())
        self.tick, self.is_running_tick = self.tick + 1, False

    def compute_checksum_if_due(self) -> int | None:
        if self.tick % self.checksum_ticks:
            return None
        text = repr((self.world.checksum(), sorted(self.actor_ids.items())))
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "little")

    def create_checkpoint(self) -> Checkpoint:
        return Checkpoint(self.tick, self.actor_ids, self.world.snapshot(), self.world.id_limit)

    def restore_checkpoint(self, checkpoint: Checkpoint) -> None:
        self.world.restore(checkpoint.snapshot)
        self.tick, self.actor_ids = checkpoint.tick, checkpoint.actor_ids
        self._restore_join_data(self.actor_ids)

    def restore_save(self, data: bytes, **options: Any) -> None:
        """Load a save and its seats. A save without seats leaves every seat with no actor."""
        seats, join_payloads = self.seats.copy(), self._join_payloads.copy()
        self.seats[:], self._join_payloads[:] = 0, 0
        try:
            self.world.restore_bytes(data, **options)
        except BaseException:
            self.seats[:], self._join_payloads[:] = seats, join_payloads
            raise
        self.actor_ids = {}
        self._restore_join_data(np.flatnonzero(self.seats["actor_id"]).tolist())

    def serialize_state(self) -> State:
        return State(self.tick, self.actor_ids, zlib.compress(self.world.to_bytes(), 1))

    def load_state(self, state: State) -> None:
        self.world.restore_bytes(decompress_bytes(state.compressed_world, MAX_STATE_BYTES))
        self.world.select(list(state.actor_ids.values()))
        self.tick, self.actor_ids = state.tick, state.actor_ids
        self._restore_join_data(self.actor_ids)

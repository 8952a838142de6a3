"""Corrupt replication messages, in both directions, on an in-memory transport."""

import random
import zlib

import numpy as np
import pytest

from prowess.net.codec import decode_message, encode_message
from prowess.net.messages import (
    Acknowledgement,
    CueRecords,
    EntityRecords,
    GameMessage,
    Inputs,
    ObstacleChanges,
    OwnState,
)
from prowess.net.replication.varints import decode_varints, encode_varints
from tests.support.net.arena_game import Bot, ReplicatedArena
from tests.support.net.memory_network import Match
from tests.support.net.random_messages import generate_command, mutate_bytes

FRAME_COUNT = 160
BOUNDARY_INTEGERS = (0, 1, 2, 3, 7, 64, 2**20, 2**31 - 1, 2**31, 2**36, 2**40, 2**54)


class FuzzedArena(ReplicatedArena):
    max_players = 256
    client_messages = server_messages = {"chat": tuple[int, str]}  # noqa: RUF012

    def make_world(self):
        world = super().make_world()
        world.obstacles.add_segments([[(20, -5), (20, 5)]])
        return world

    def receive(self, world, player, message):
        self.send("chat", message.value)


def mutate_integer(rng, value):
    return rng.choice([value + 1, value - 1, -1, -value, *rng.sample(BOUNDARY_INTEGERS, 4)])


def mutate_varints(rng, payload):
    words = decode_varints(payload)
    index = rng.randrange(len(words))
    words[index] = mutate_integer(rng, int(words[index]))
    return encode_varints(words)[0]


def mutate_compressed_words(rng, payload):
    data = bytearray(zlib.decompress(payload))
    if rng.random() < 0.1:
        return zlib.compress(mutate_bytes(rng, data))
    words = np.frombuffer(data, np.int64, len(data) // 8)
    index = rng.randrange(len(words))
    float_bits = np.array([np.nan, np.inf, -1.0, 1e300]).view(np.int64).tolist()
    is_float = rng.random() < 0.2
    words[index] = rng.choice(float_bits) if is_float else mutate_integer(rng, int(words[index]))
    return zlib.compress(data)


def mutate_message(rng, message):
    """Return the encoded `message`, with a change to its bytes, an integer field or its payload."""
    choice = rng.random()
    fields = [field for field, value in message._asdict().items() if isinstance(value, int)]
    if choice < 0.25 and fields:
        field = rng.choice(fields)
        value = rng.choice([*BOUNDARY_INTEGERS, getattr(message, field) + 40, 2**63 - 1])
        return encode_message(message._replace(**{field: value}))
    if choice < 0.9 and isinstance(message, EntityRecords | CueRecords):
        return encode_message(message._replace(payload=mutate_varints(rng, message.payload)))
    if choice < 0.9 and isinstance(message, OwnState | ObstacleChanges):
        payload = mutate_compressed_words(rng, message.payload)
        return encode_message(message._replace(payload=payload))
    if choice < 0.9 and isinstance(message, Inputs):
        return encode_message(message._replace(commands=(generate_command(rng),)))
    return mutate_bytes(rng, encode_message(message))


def run_fuzzed_match(message_type, is_upstream, seed, probability):
    """Corrupt one client's messages of `message_type`, and replace it when it disconnects."""
    rng, match = random.Random(seed), Match(FuzzedArena, delay=0.02, grace=0)
    (valid_client,) = match.join_clients(input_source=Bot(0))
    schedule_event, mutation_count = match.network.schedule_event, 0

    def schedule_mutated_event(peer, receiver, event, reliable=True):
        nonlocal mutation_count
        is_selected = (receiver is match.network.server) == is_upstream
        if is_selected and peer[0] is not valid_client.transport and hasattr(event, "data"):
            message = decode_message(event.data)
            if isinstance(message, message_type) and rng.random() < probability:
                event = type(event)(peer, mutate_message(rng, message))
                mutation_count += 1
        schedule_event(peer, receiver, event, reliable)

    match.network.schedule_event = schedule_mutated_event
    for frame in range(FRAME_COUNT):
        if frame % 40 == 0 and len(match.clients) > 1:
            match.clients.pop().close()
        if len(match.clients) == 1:
            match.add_client(Bot(rng.random()))
        if frame % 10 == 0:
            match.clients[-1].send("chat", (frame, "text"))
            match.server.world.obstacles.add_circles([(30, frame)], 1)
        match.run_frame()
        # Presentation code reads whatever the client has accepted.
        world = match.clients[-1].world
        assert np.isfinite(world.actors.position).all()
        assert np.isfinite(world.projectiles.position).all()
    assert mutation_count >= 5
    assert valid_client not in match.disconnect_reasons and valid_client.stats.reconnects == 0
    assert match.server.tick - valid_client.confirmed_tick < 10
    return list(match.disconnect_reasons.values())


@pytest.mark.parametrize(
    "message_type", [OwnState, EntityRecords, CueRecords, ObstacleChanges, GameMessage]
)
def test_client_with_corrupt_server_messages_raises_only_disconnected(message_type):
    reasons = run_fuzzed_match(message_type, is_upstream=False, seed=0, probability=0.7)
    assert any("The server sent an invalid message" in reason for reason in reasons)


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300])
def test_client_with_out_of_range_own_position_raises_disconnected(value):
    match = Match(ReplicatedArena)
    (client,) = match.join_clients(input_source=Bot(0))
    channel = match.server._sender._channels[client.seat]
    send_own_state, x = channel.send_own_state, np.float64(12.345)
    channel.send_own_state = lambda serial, tick, data: send_own_state(
        serial, tick, data.replace(x.tobytes(), np.float64(value).tobytes())
    )
    match.server.paused, match.server.players[client.seat].position = True, (x, 0)
    match.run_for_seconds(0.5)
    assert "actors.x is NaN or beyond" in match.disconnect_reasons[client]


@pytest.mark.parametrize("message_type", [Acknowledgement, Inputs, GameMessage])
def test_server_with_corrupt_client_messages_disconnects_only_sender(message_type):
    assert run_fuzzed_match(message_type, is_upstream=True, seed=0, probability=0.7)

"""Handling of peers that violate the protocol."""

import random
import zlib

import pytest

import prowess
from prowess import net
from prowess.net.codec import decode_message, encode_message
from prowess.net.messages import PROTOCOL_VERSION, Command, Frames, Hello, Inputs, Ping, State
from tests.support.net.arena_game import Arena, Bot
from tests.support.net.memory_network import Match, MemoryTransport
from tests.support.net.random_messages import generate_command, mutate_bytes
from tests.support.paths import REPOSITORY_ROOT


def encode_inputs(tick, **command):
    return encode_message(Inputs(tick, (Command(**command),)))


def send_raw(client, data):
    client.transport.send(client.transport.peer, data, True)


VIOLATIONS = {
    "garbage": (lambda tick: [b"\xff" * 30], "invalid message"),
    "empty": (lambda tick: [b""], "truncated"),
    "oversized": (lambda tick: [bytes(1001)], "over 1000 bytes"),
    "flood": (lambda tick: [encode_message(Ping(0))] * 400, "rate limit"),
    "a state": (lambda tick: [encode_message(State(1, {}, b""))], "may not send State"),
    "frames": (
        lambda tick: [encode_message(Frames(tick, ({0: Command()},), None))],
        "may not send",
    ),
    "second hello": (lambda tick: [encode_message(Hello(PROTOCOL_VERSION))], "may not send Hello"),
    "unlisted ability": (
        lambda tick: [encode_inputs(tick, requests=((5, ()),))],
        "not in Game.abilities",
    ),
    "unknown button": (lambda tick: [encode_inputs(tick, buttons=2)], "button"),
    "too fast": (lambda tick: [encode_inputs(tick, move=(64, 0))], "out of range"),
    "far ahead": (lambda tick: [encode_inputs(tick + 1000)], "too far ahead"),
    "events": (lambda tick: [encode_inputs(tick, events=((0, bytes(16)),))], "may not have events"),
    "values": (lambda tick: [encode_inputs(tick, requests=((0, (), (0, 1.0)),))], "request_values"),
}


@pytest.mark.parametrize("violation", VIOLATIONS)
def test_protocol_violation_disconnects_only_sender(violation):
    messages, reason = VIOLATIONS[violation]
    match = Match(delay=0.02)
    valid_client, invalid_client = match.join_clients(2)
    match.input_sources[valid_client] = Bot(1)
    for data in messages(invalid_client.tick):
        send_raw(invalid_client, data)
    match.run_for_seconds(0.5)
    assert (
        list(match.disconnect_reasons) == [invalid_client]
        and reason in match.disconnect_reasons[invalid_client]
    )
    assert list(match.server.players) == match.server.connected == [valid_client.seat]
    match.assert_synchronized()


def test_extreme_input_moves_only_own_actor_within_speed_limit():
    match = Match(delay=0.02)
    other, sender = match.join_clients(2)
    match.clients.remove(sender)
    start = match.server.tick
    for tick in range(start, start + 30):
        extreme_command = Command(move=(63, 63), aim=(2**62,), requests=((1, (12345,)),))
        send_raw(sender, encode_message(Inputs(tick, (extreme_command,) * 16)))
        match.run_frame()
    x, _, z = match.server.players[sender.seat].position
    assert 2 < ((x - 1) ** 2 + z**2) ** 0.5 <= 6 * (match.server.tick - start) / 60
    assert match.server.players[other.seat].position == (0, 0, 0)
    match.assert_synchronized()


class OtherCatalogGame(Arena):
    abilities = ()

    def make_world(self):
        return prowess.World(prowess.load(REPOSITORY_ROOT / "examples/swarm"))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"token": "guess"}, "token is invalid"),
        ({"token": "é" * 5, "game": OtherCatalogGame()}, "token is invalid"),
        ({"game": OtherCatalogGame()}, "different catalog"),
        ({"game": Arena(tick_rate=30)}, "different version of the game"),
    ],
)
def test_rejected_client_receives_reason_and_no_state(options, reason):
    match = Match()
    client = match.add_client(**options)
    match.run_for_seconds(0.5)
    assert reason in match.disconnect_reasons[client]
    assert client.seat is None and client.tick == 0 and not match.server.players


def test_join_full_game_is_rejected():
    class Duel(Arena):
        max_players = 2

    match = Match(Duel)
    match.join_clients(2)
    third = match.add_client()
    match.run_for_seconds(0.5)
    assert match.disconnect_reasons == {third: "The game is full."}


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        (encode_inputs(1), "expected Hello"),
        (b"\x00\x63 new", "protocol version"),
        (None, None),
    ],
)
def test_connection_without_valid_hello_is_closed(first, reason):
    match = Match(timeout=1)
    transport = MemoryTransport(match.network)
    transport.connect(0)
    if first:
        transport.send(transport.peer, first, True)
    match.run_for_seconds(3)
    _, *responses, last = transport.receive(0)
    assert isinstance(last, net.Closed)
    assert [reason in decode_message(event.data).reason for event in responses] == [True] * bool(
        first
    )


@pytest.mark.parametrize(
    "data",
    [
        b"\x63",
        encode_message(Ping(1)),
        encode_message(State(5, {}, b"no world")),
        encode_message(State(5, {}, zlib.compress(b"no world"))),
        encode_message(State(5, {}, zlib.compress(b"no world")[:-5])),
    ],
)
def test_client_disconnects_on_invalid_server_message(data):
    match = Match()
    (client,) = match.join_clients()
    match.network.server.send(client.transport.peer, data, True)
    match.run_for_seconds(0.2)
    assert "The server" in match.disconnect_reasons[client] and client.transport.is_closed


def test_fuzzed_input_does_not_affect_server_or_other_client():
    rng, match = random.Random(2), Match(delay=0.01)
    (valid_client,) = match.join_clients()
    fuzzer = match.add_client()
    for _ in range(400):
        if fuzzer in match.disconnect_reasons:
            fuzzer = match.add_client()
        elif fuzzer.ready:
            data = encode_message(Inputs(match.server.tick + 1, (generate_command(rng),)))
            send_raw(fuzzer, mutate_bytes(rng, data) if rng.random() < 0.1 else data)
        match.run_frame()
    assert len(match.disconnect_reasons) > 5 and valid_client not in match.disconnect_reasons
    match.clients = [valid_client]
    match.assert_synchronized()

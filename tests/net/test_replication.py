"""Replication on an in-memory transport."""

from collections import Counter

import numpy as np
import pytest

from prowess import World
from prowess.net import Input
from tests.support.net.arena_game import Bot, ReplicatedArena, load_arena_catalog
from tests.support.net.memory_network import Match
from tests.support.net.outpost_game import create_game_class


def test_clients_on_lossy_network_converge_and_show_each_cue_once():
    match = Match(ReplicatedArena, jitter=0.025, loss=0.1)
    clients = match.join_clients(3)
    match.run_for_seconds(0.5)
    match.input_sources = {client: Bot(seed) for seed, client in enumerate(clients)}
    match.run_for_seconds(5)
    match.input_sources = dict.fromkeys(clients, Input)
    match.run_for_seconds(4)
    expected = match.server.world.actors
    expected_cues = Counter(cue[:2] for cue in match.shown_cues[match.server].values())
    assert expected_cues.total() > 50
    for client in clients:
        assert np.allclose(client.world.actors.position, expected.position, atol=0.01)
        assert np.allclose(client.world.actors["Health"], expected["Health"])
        assert Counter(cue[:2] for cue in match.shown_cues[client].values()) == expected_cues


def test_duplicated_packets_change_nothing():
    match = Match(ReplicatedArena)
    send = match.network.server.send

    def send_twice(peer, data, reliable):
        for _ in range(1 if reliable else 2):
            send(peer, data, reliable)

    match.network.server.send = send_twice
    (client,) = match.join_clients()
    match.run_for_seconds(0.5)
    assert match.disconnect_reasons == {} and len(client.world) == len(match.server.world)


def capture_client_bytes(seed=7, speed=6, health=1000, distant_x=100):
    class HiddenStateGame(ReplicatedArena):
        view_distance, attribute_visibility = 20, {"Speed": "owner"}

        def make_world(self):
            world = World(load_arena_catalog(), seed, threads=1)
            world.spawn("Grunt", (3, 0), attributes={"Speed": speed, "Health": health})
            world.spawn("Grunt", (distant_x, 0))
            world.track("secret", np.array([seed]))
            self.distances = np.zeros(8)
            return world

    match, sent = Match(HiddenStateGame), []
    send = match.network.server.send
    match.network.server.send = lambda *arguments: (sent.append(arguments[1]), send(*arguments))
    match.join_clients()
    match.run_for_seconds(1)
    return sent


def test_sent_bytes_depend_on_public_state_only():
    expected = capture_client_bytes()
    assert capture_client_bytes(seed=12345, speed=77, distant_x=-90) == expected
    assert capture_client_bytes(health=999) != expected


def capture_bytes_after_change(change):
    """Return the bytes sent to seat 0, after `change` of the hero in seat 1, which is an enemy."""
    game = create_game_class(
        attribute_visibility={"Mana": "team", "Gold": "owner"},
        tag_visibility={"Secret": "owner", "Orders": "team"},
        effect_visibility={"Blessing": "team"},
        stealth_tag="State.Stealth",
        line_of_sight=True,
    )
    match, sent = Match(game, delay=0.02), []
    client, _ = (match.join_clients()[0] for _ in range(2))
    world, send = match.server.world, match.network.server.send
    world.obstacles.add_segment((5, -5), (5, 5))
    world.spawn("Grunt", (9, 0))
    world.spawn("Grunt", (2, 0)).add_tag("State.Stealth")
    world.spawn("Grunt", (3, 0), zone=1)
    world.step(0)

    def record_bytes(peer, data, reliable):
        sent.extend([data] * (peer[0] is client.transport))
        send(peer, data, reliable)

    match.network.server.send = record_bytes
    change(match.server.players[1], world.actors[2:])
    match.run_for_seconds(0.5)
    return sent


PRIVATE_CHANGES = {
    "team attribute": lambda hero, _: hero.set_base("Mana", 7),
    "owner attribute": lambda hero, _: hero.set_base("Gold", 7),
    "team tag": lambda hero, _: [hero.add_tag("Orders.Attack") for _ in range(2)],
    "owner tag": lambda hero, _: hero.add_tag("Secret.Role.Traitor"),
    "team effect": lambda hero, _: hero.apply("Blessing"),
    "cooldown": lambda hero, _: hero.activate("Rest"),
    "random stream": lambda hero, _: hero.apply("Gamble"),
    "unseen actors": lambda _, unseen: (unseen.apply("Noise"), unseen.set_base("Health", 3)),
}


@pytest.fixture(scope="module")
def unchanged_bytes():
    return capture_bytes_after_change(lambda hero, unseen: None)


@pytest.mark.parametrize("name", PRIVATE_CHANGES)
def test_sent_bytes_do_not_depend_on_a_private_change(name, unchanged_bytes):
    assert capture_bytes_after_change(PRIVATE_CHANGES[name]) == unchanged_bytes


def test_sent_bytes_depend_on_a_public_change(unchanged_bytes):
    assert capture_bytes_after_change(lambda hero, unseen: hero.apply("Mark")) != unchanged_bytes

"""Random projects under replication: a client's world stays readable, and converges."""

import random
from functools import partial

import numpy as np
import pytest

import prowess
from prowess import net
from tests.support.fuzz.magnitudes import ABILITIES, ATTRIBUTES, KINDS
from tests.support.fuzz.projects import generate_catalog
from tests.support.fuzz.requests import collect_results, populate_world, run_random_operation
from tests.support.net.memory_network import Match


class RandomGame(net.Game):
    abilities = ABILITIES
    tick_rate = 20
    byte_budget, max_effect_instances = 200_000, 10_000
    is_running = True

    def __init__(self, catalog, seed):
        self.catalog, self.seed = catalog, seed
        self.effect_visibility = dict.fromkeys(catalog.effects, "public")

    def make_world(self):
        world = prowess.World(self.catalog, self.seed, 1, root_motion=True, max_actors=200)
        populate_world(world, 12, self.seed)
        return world

    def join(self, world, seat):
        return world.spawn(KINDS[seat % len(KINDS)], (seat, 0))

    def tick(self, world, players, dt):
        if not self.is_running:
            return
        for player in players:
            if not player.actor.alive:
                player.actor = self.join(world, player.seat)
        if len(world) < 100:
            run_random_operation(world, self.seed)
        world.step(dt)


def generate_input(rng):
    point = (rng.uniform(-4, 4), rng.uniform(-4, 4))
    return net.Input(
        buttons=rng.sample(["fire", "jump"], rng.randint(0, 2)),
        move=(rng.uniform(-1, 1), rng.uniform(-1, 1)),
        aim=point,
        requests=[net.Request(rng.choice(ABILITIES), point)] * (rng.random() < 0.1),
    )


def read_all_state(world):
    collect_results(world)
    return [(actor.attributes, actor.tags, actor.effects, actor.running) for actor in world.actors]


def describe_public_state(actor):
    return (
        actor.kind, actor.team, actor.enabled, [run.ability for run in actor.running],
        [(effect.effect, effect.stacks, effect.level) for effect in actor.effects],
        actor.tags,
    )  # fmt: skip


def assert_replica_matches(replica, actor):
    expected = np.clip([actor[name] for name in ATTRIBUTES], -3.4028235e38, 3.4028235e38)
    np.testing.assert_allclose([replica[name] for name in ATTRIBUTES], expected, 1e-6, 1e-30)
    np.testing.assert_allclose(replica.position, np.clip(actor.position, -3e7, 3e7), atol=0.05)
    for value, expected in zip(*map(describe_public_state, (replica, actor)), strict=True):
        assert value == expected, f"{actor}: {value} != {expected}"


def play_replicated_project(seed, frame_count):
    """Return the number of actors that the clients compared with the server's."""
    game = partial(RandomGame, generate_catalog(seed), seed)
    match = Match(game, jitter=0.02, loss=0.1, seed=seed)
    clients = match.join_clients(2, input_source=partial(generate_input, random.Random(seed)))
    for frame in range(frame_count):
        match.run_frame()
        if frame % 10 == 0:
            read_all_state(clients[0].world)
    match.server.game.is_running = False
    match.run_for_seconds(3)
    assert match.disconnect_reasons == {}
    match.server.world.validate()
    compared_count = 0
    for client in clients:
        hero = match.server.players[client.seat]
        for actor in match.server.world.actors if hero.alive else ():
            replica = client.find_actor(actor.number)
            assert actor == hero or (replica is not None) == (actor.zone == hero.zone)
            if replica and actor != hero:
                assert_replica_matches(replica, actor)
                compared_count += 1
    return compared_count


@pytest.mark.parametrize("seed", (0, 2, 11))
def test_client_of_random_project_converges_to_server(seed):
    assert play_replicated_project(seed, 150) > 0

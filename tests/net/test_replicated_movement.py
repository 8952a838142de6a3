"""Prediction of kinds that have `movement`."""

import numpy as np
import pytest

import prowess
from prowess import net
from tests.support.net.memory_network import Match

RULES = """
attribute_sets:
  Vitals: {Health: 100}
actors:
  Hero: {team: 1, radius: 0.5, movement: {speed: 6, collide: true}}
  Grunt: {team: 2, radius: 0.5, movement: {speed: 2, collide: true}, foe: nearest, move: {range: 1}}
"""


@pytest.mark.parametrize("actor_count", [300, 1100])
def test_client_with_many_colliding_actors_converges_to_server(tmp_path, actor_count):
    (tmp_path / "rules.yaml").write_text(RULES)
    catalog = prowess.load(tmp_path)

    class CrowdGame(net.Game):
        byte_budget, max_relevant = 500_000, 2000

        def make_world(self):
            world = prowess.World(catalog, threads=1)
            positions = np.random.default_rng(0).uniform(10, 60, (actor_count, 2))
            for index, position in enumerate(positions.tolist()):
                world.spawn("Grunt", tuple(position), attributes={"Health": index + 1})
            return world

        def join(self, world, seat):
            return world.spawn("Hero")

    match = Match(CrowdGame, jitter=0.02)
    (client,) = match.join_clients()
    match.input_sources[client] = lambda: net.Input(move=(-1, 0))
    match.run_for_seconds(1)
    assert client.actor.position[0] == pytest.approx(-6, abs=0.5)
    match.server.paused = True
    match.run_for_seconds(1)
    assert np.array_equal(client.world.actors["Health"], match.server.world.actors["Health"])
    client.rewind()
    assert np.allclose(client.world.actors.position, match.server.world.actors.position, atol=0.01)

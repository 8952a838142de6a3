"""Hits on moving targets, as a client with 150 ms of latency sees them."""

import copy

import numpy as np
import pytest

import prowess
from prowess import net
from prowess.world.replication import set_rewinds
from tests.support.net.memory_network import Match

RULES = """
attribute_sets:
  Vitals: {Health: 100}
actors:
  Hero: {team: 1, abilities: [Shot, Slash, Smite, Jab, Seek, Zap]}
  Runner: {team: 2, radius: 0.5, movement: {speed: 8}}
effects:
  Hurt: {modifiers: [{attribute: Health, add: -1}]}
abilities:
  Shot: {delivery: {shape: projectile, speed: 600, range: 30, radius: 0.1, effects: [Hurt]}}
  Slash: {delivery: {shape: arc, radius: 6, angle: 20, effects: [Hurt]}}
  Smite: {delivery: {shape: area, center: target, range: 30, radius: 0.2, effects: [Hurt]}}
  Jab: {delivery: {shape: target, range: 5, effects: [Hurt]}}
  Seek:
    delivery:
      {shape: projectile, speed: 200, range: 9, homing: true, hops: 1, blast: 1, effects: [Hurt]}
  Zap: {delivery: {shape: nearest, range: 6, count: 3, effects: [Hurt]}}
"""
ABILITIES = ("Shot", "Slash", "Smite", "Jab", "Seek", "Zap")


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.yaml"
    path.write_text(RULES)
    return prowess.load(path)


class ShootingRange:
    """A target runs along z = 5 at 8 units per second, past the client's hero at the origin."""

    def __init__(self, catalog, delay=0.075, client_options=None, **members):
        members |= {
            "abilities": ABILITIES,
            "make_world": lambda self: prowess.World(catalog, threads=1),
            "join": lambda self, world, seat: world.spawn("Hero"),
        }
        self.match = Match(type("RangeGame", (net.Game,), members), delay=delay)
        (self.client,) = self.match.join_clients(**client_options or {})
        self.target = self.match.server.world.spawn("Runner", (-10, 5))
        self.target.move = (1, 0)
        self.match.run_until(lambda: self.client.find_actor(self.target.number))
        self.shown_target = self.client.find_actor(self.target.number)

    def wait_for_target(self):
        self.match.run_until(lambda: self.shown_target.position[0] >= 0)

    def fire_ability(self, ability, x_offset=0.0):
        """Aim at the target as the client shows it, and return True on a hit."""
        x, _, z = self.shown_target.position
        aim = self.shown_target if ability == "Jab" else (x + x_offset, z)
        self.match.run_frame({self.client: net.Input(requests=[net.Request(ability, aim)])})
        self.match.run_for_seconds(0.6)
        return self.target["Health"] < 100


@pytest.mark.parametrize("max_rewind", [0.5, 0])
@pytest.mark.parametrize("ability", ["Shot", "Slash", "Smite", "Jab"])
def test_delivery_at_shown_position_hits_only_with_compensation(catalog, ability, max_rewind):
    game = ShootingRange(catalog, max_rewind=max_rewind)
    game.wait_for_target()
    assert game.fire_ability(ability) == (max_rewind > 0)


def test_delivery_with_input_delay_hits_the_shown_position(catalog):
    game = ShootingRange(catalog, client_options={"input_delay": 0.15})
    game.wait_for_target()
    assert game.fire_ability("Smite")


@pytest.mark.parametrize(("x_offset", "is_hit"), [(0, False), (3.2, True), (7.2, False)])
def test_rewind_beyond_max_rewind_is_clamped(catalog, x_offset, is_hit):
    game = ShootingRange(catalog, delay=0.33)  # the client shows targets 0.9 s before its input
    game.wait_for_target()
    game.fire_ability("Smite", x_offset)
    game.match.run_for_seconds(0.5)
    assert (game.target["Health"] < 100) == is_hit


def test_reported_delay_that_jumps_does_not_move_the_next_hit(catalog):
    game = ShootingRange(catalog, max_rewind=1)
    game.wait_for_target()
    receiver = game.client._receiver
    create_acknowledgement = receiver.create_acknowledgement
    receiver.create_acknowledgement = lambda: create_acknowledgement()._replace(view_delay=2**60)
    assert game.fire_ability("Smite")


def test_teleported_target_is_not_hit_at_its_old_position(catalog):
    game = ShootingRange(catalog)
    game.wait_for_target()
    game.target.position = (0, 25)
    assert not game.fire_ability("Smite")


def test_replay_of_a_server_reproduces_compensated_hits(catalog):
    game = ShootingRange(catalog)
    world = game.match.server.world
    with world.record() as recording:
        game.wait_for_target()
        assert game.fire_ability("Shot")
        game.match.clients.pop().close()
        game.match.run_for_seconds(0.3)
    replayed = prowess.Replay(recording.to_bytes()).play(catalog)
    assert replayed.actors["Health"].tolist() == world.actors["Health"].tolist() == [99]


@pytest.mark.parametrize("actor_count", [30, 400])
@pytest.mark.parametrize("ability", ABILITIES)
def test_rewound_hits_equal_those_of_a_world_at_the_old_positions(catalog, ability, actor_count):
    rng = np.random.default_rng(actor_count)
    # Multiples of 1/64 are exact in the history's 32-bit floats.
    old_positions = rng.integers(-500, 500, (actor_count, 2)) / 64
    worlds = [prowess.World(catalog, threads=1) for _ in range(2)]
    for world in worlds:
        world.obstacles.add_segment((2, -1), (2, 3))
        world.spawn("Hero")
        world.spawn_many("Runner", actor_count, old_positions)
    rewound = worlds[0]
    for step_index in range(4):
        rewound.actors[1:].position = (
            old_positions + step_index * rng.integers(-30, 30, (actor_count, 2)) / 64
        )
        set_rewinds(rewound, {rewound.actors[0].id: 3}, 10, 100.0)
    snapshot = copy.deepcopy(rewound.snapshot())
    set_rewinds(rewound, {}, 10, 100.0)
    rewound.restore(snapshot)
    for world in worlds:
        for target in world.actors[1:30]:
            world.actors[0].activate(ability, target=target)
            world.step(0.1)
    assert (worlds[1].actors["Health"] < 100).any()
    assert rewound.actors["Health"].tolist() == worlds[1].actors["Health"].tolist()

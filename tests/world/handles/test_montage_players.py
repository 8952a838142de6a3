"""Reading and controlling montage playback through `actor.montage()`."""

import pytest

import prowess
from tests.support.sample_project import create_duel, create_sample_world

PROJECT = {
    "montages": {"Wave": {"clips": [{"name": "wave", "length": 2}]}},
    "abilities": {"Greet": {"montages": ["Wave"], "waits": [{"montage_done": True, "do": "end"}]}},
}


@pytest.fixture
def world():
    world = prowess.World(prowess.load(PROJECT))
    world.spawn(abilities=["Greet"]).now.activate("Greet")
    world.spawn(abilities=["Greet"])
    world.spawn()
    return world


def test_player_assignment_raises_and_names_setter(world):
    player = world.actors[0].montage()
    with pytest.raises(AttributeError, match=r"Call set_rate\(\)"):
        player.rate = 2
    with pytest.raises(AttributeError):
        player.speed = 2
    assert player.set_rate(2) and (player.rate, player.frame) == (2, None)


def test_player_of_despawned_actor_raises_gone_error(world):
    actor = world.actors[0]
    player = actor.montage()
    actor.despawn()
    assert repr(player) == "<nothing playing>"
    with pytest.raises(prowess.GoneError, match="Actor #1 was despawned"):
        player.stop()


def test_player_reads_and_controls_one_actor():
    world, hero, _ = create_duel(root_motion=True)
    player = hero.montage("Upper")
    assert not (player.playing or player.jump("Cut") or player.stop() or player.set_rate(2))
    assert (player.name, player.clip, hero.montages) == (None, None, [])
    hero.now.activate("Slash")
    world.step(0.1)
    assert (player.name, player.section, player.ability) == ("Slash", "Windup", "Slash")
    assert (player.position, player.clip, player.weight, player.frame) == (0.1, "raise", 0.5, None)
    assert [active_player.slot for active_player in hero.montages] == ["Upper"]
    assert player.jump("Cut") and player.link("Cut", "Cut")
    world.step(0.25)
    assert [row[1:3] for row in world.results.montage_events] == [
        ("section_changed", "Cut"),
        ("notify", "Hit"),
    ]
    assert (player.clip, player.clip_time, hero.root_motion.active) == ("cut", 0.25, True)
    assert hero.root_motion.delta == pytest.approx((0, 0, 1)) == hero.position
    assert player.set_paused(True) and player.set_position(0.5)
    world.step(5)
    assert (player.position, player.paused) == (0.5, True)
    assert player.set_paused(False) and player.set_rate(2) and player.link("Cut", "end")
    world.step(0.2)
    assert (player.rate, player.weight) == (2, pytest.approx(0.25))
    assert player.stop()
    world.step(0)
    assert [row.kind for row in world.results.montage_events] == ["interrupted"]
    assert not player.playing and not hero.is_running("Slash")


def test_players_read_and_control_many_actors():
    world = create_sample_world()
    heroes = world.spawn_many("Hero", 3)
    heroes[1:].now.activate("Slash")
    players = heroes.montage()
    assert players.set_rate([1, 1, 3]).tolist() == players.playing.tolist() == [False, True, True]
    world.step(0.25)
    assert players.position.tolist() == [0, 0.25, 0.75]
    assert players.section.names == [None, "Windup", "Cut"]
    assert players.clip.names == [None, "raise", "cut"]
    assert (players.name == "Slash").tolist() == [False, True, True]
    assert heroes.root_motion.delta[:, 2] == pytest.approx([0, 0, 1])
    assert heroes.root_motion.active.tolist() == [False, True, True]
    assert list(world.results.root_motion.actor) == list(heroes[1:])
    assert (heroes.position == 0).all()

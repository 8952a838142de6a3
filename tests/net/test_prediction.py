"""What a replicating client shows of its own actor before the server has answered."""

from itertools import pairwise

import pytest

from prowess import net
from tests.support.net.arena_game import ReplicatedArena
from tests.support.net.memory_network import Match
from tests.support.net.outpost_game import Outpost


def start_match(game=ReplicatedArena, client_count=1):
    match = Match(game)
    clients = match.join_clients(client_count)
    match.run_for_seconds(1)
    return match, *clients


def send_input(match, client, **fields):
    """Run three frames, a third of the round trip."""
    match.run_frame({client: net.Input(**fields)})
    match.run_frame()
    match.run_frame()


def test_movement_is_predicted_without_corrections():
    match, client = start_match()
    send_input(match, client, move=(1, 0))
    assert client.actor.position[0] == pytest.approx(0.3, abs=0.11)
    assert match.server.players[0].position[0] == 0
    match.run_for_seconds(1)
    assert client.stats.corrections == 0


def test_cost_cooldown_and_cue_are_predicted_and_stay():
    match, client = start_match(Outpost)
    send_input(match, client, requests=["Shout"])
    assert match.server.players[0]["Mana"] == 50
    for _ in range(60):
        assert client.actor["Mana"] == 49 and client.actor.cooldown("Shout") > 28
        assert len(match.shown_cues[client]) == 1
        match.run_frame()
    assert match.server.players[0]["Mana"] == 49


def test_montage_and_root_motion_are_predicted_without_corrections():
    match, client = start_match()
    send_input(match, client, requests=["Dash"])
    assert client.actor.montage().position > 0 and client.actor.position[2] > 0
    assert match.server.players[0].position[2] == 0
    match.run_for_seconds(1)
    assert client.actor.position == pytest.approx(match.server.players[0].position)
    assert client.actor.position[2] > 3 and client.stats.corrections == 0


def test_projectile_is_predicted_and_never_doubled():
    match, client = start_match()
    send_input(match, client, buttons=["fire"], aim=(0, 100))
    assert (len(client.world.projectiles), len(match.server.world.projectiles)) == (1, 0)
    distances = []
    match.run_frame({client: net.Input()})
    while len(client.world.projectiles):
        ((_, z),) = client.world.projectiles.position
        distances.append(z)
        match.run_frame()
    assert len(distances) > 10 and distances == sorted(set(distances))


def test_correction_of_the_own_position_is_smoothed():
    match, client = start_match()
    match.server.players[0].position = (2, 0)
    positions = [0.0]
    for _ in range(90):
        match.run_frame()
        positions.append(client.actor.position[0])
    assert positions[-1] == pytest.approx(2, abs=0.01)
    assert max(after - before for before, after in pairwise(positions)) < 0.4


def test_other_actor_moves_and_plays_its_montage_evenly_between_snapshots():
    match, mover, observer = start_match(client_count=2)
    send_input(match, mover, move=(1, 0))
    match.run_for_seconds(1)
    for _ in range(30):
        previous_x = observer.players[mover.seat].position[0]
        match.run_frame()
        step = observer.players[mover.seat].position[0] - previous_x
        assert step == pytest.approx(0.1, abs=0.02)
    send_input(match, mover, requests=["Dash"])
    match.run_until(lambda: observer.players[mover.seat].montage().position > 0)
    for _ in range(12):
        previous_position = observer.players[mover.seat].montage().position
        match.run_frame()
        step = observer.players[mover.seat].montage().position - previous_position
        assert step == pytest.approx(1 / 60, abs=0.002)

"""Offline sessions, and loading a save into a running server."""

import socket

import pytest

import prowess
from prowess import net
from tests.support.net.arena_game import Arena, ReplicatedArena
from tests.support.net.memory_network import Match

both_modes = pytest.mark.parametrize("game", [Arena, ReplicatedArena])


def restore_and_reconnect(match, data):
    reconnect_counts = [client.stats.reconnects for client in match.clients]
    match.server.restore_bytes(data)
    match.run_for_seconds(2.5)
    assert [client.stats.reconnects - 1 for client in match.clients] == reconnect_counts
    assert all(client.ready for client in match.clients) and not match.disconnect_reasons


def test_play_offline_without_sockets_runs_local_player(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    with net.play_offline(ReplicatedArena(enemy_count=1)) as session:
        for frame in range(31):
            session.update(net.Input(move=(1, 0)), now=frame / 60)
        assert session.actor.position[0] == pytest.approx(session.actor["Speed"] / 2)


@both_modes
def test_restore_bytes_with_clients_returns_them_to_saved_actors(game):
    match = Match(game, delay=0.02, plays=True)
    (client,) = match.join_clients()
    saved_x, data = match.server.players[1].position[0], match.server.world.to_bytes()
    match.input_sources[client] = lambda: net.Input(move=(1, 0))
    match.run_for_seconds(1)
    match.input_sources[client] = net.Input
    match.run_for_seconds(0.5)
    assert client.actor.position[0] > saved_x + 1

    restore_and_reconnect(match, data)
    assert client.seat == 1 and client.actor.position[0] == pytest.approx(saved_x)
    assert len(client.world.actors) == len(match.server.world.actors)


@both_modes
def test_restore_bytes_without_seats_joins_players_with_their_data(game):
    class NamedGame(game):
        join_type = str

    match = Match(NamedGame, delay=0.02, plays=True, data="Ada")
    (client,) = match.join_clients(data="Bo")
    restore_and_reconnect(match, game(enemy_count=2).make_world().to_bytes())
    assert match.server.game.join_data == {0: "Ada", 1: "Bo"}
    assert (client.world.actors.kind == "Hero").sum() == 2
    assert len(client.world.actors) == len(match.server.world.actors) == 4


def test_restore_bytes_with_absent_player_reserves_seat_until_grace_ends():
    saved_match = Match(ReplicatedArena, plays=True)
    saved_match.join_clients()
    match = Match(ReplicatedArena, plays=True, grace=1)
    match.run_for_seconds(2)
    match.server.restore_bytes(saved_match.server.world.to_bytes())
    match.run_for_seconds(0.5)
    assert sorted(match.server.players) == [0, 1]
    match.run_for_seconds(1)
    assert sorted(match.server.players) == [0]


def test_restore_bytes_with_invalid_save_changes_nothing():
    match = Match(ReplicatedArena, plays=True)
    (client,) = match.join_clients()
    expected_checksum = match.server.world.checksum()
    with pytest.raises(prowess.SaveError):
        match.server.restore_bytes(b"not a save")
    assert match.server.world.checksum() == expected_checksum
    match.run_for_seconds(0.5)
    assert client.ready and client.stats.reconnects == 0


def test_restore_bytes_during_tick_raises():
    class RestoringGame(ReplicatedArena):
        def tick(self, world, players, dt):
            session.restore_bytes(world.to_bytes())

    session = net.play_offline(RestoringGame())
    session.update(now=0)
    with pytest.raises(RuntimeError, match="between updates"):
        session.update(now=0.1)

"""Prediction, rollback, cues, resynchronisation and reconnection, on an in-memory transport."""

from collections import Counter

import pytest

import prowess
from prowess import net
from prowess.net import Input, Request
from prowess.presentation import CueManager
from tests.support.net.arena_game import Arena, Bot, load_arena_catalog
from tests.support.net.memory_network import Match


def count_shouts(cues):
    return sum(cue == "Cue.Shout" for cue, _, _ in cues)


@pytest.mark.parametrize(("seed", "tick_rate"), [(1, 60), (2, 30), (3, 50)])
def test_clients_on_lossy_network_converge_to_server_state_and_cues(seed, tick_rate):
    match = Match(lambda: Arena(tick_rate=tick_rate), jitter=0.03, loss=0.1, seed=seed)
    clients = match.join_clients(3)
    match.input_sources = {client: Bot(10 * seed + index) for index, client in enumerate(clients)}
    match.run_for_seconds(3)
    match.assert_synchronized()
    expected_cues = Counter(match.shown_cues[match.server].values())
    assert expected_cues.total() > 10
    for client in clients:
        assert client.stats.rollbacks > 10 and client.stats.checksums_matched >= 3
        assert Counter(match.shown_cues[client].values()) == expected_cues
        assert client.game.distances.tolist() == match.server.game.distances.tolist()
    assert match.server.game.distances[:3].min() > 10


def test_prediction_of_single_player_needs_no_rollback():
    match = Match()
    (client,) = match.join_clients()
    match.run_for_seconds(1)
    rollbacks = client.stats.rollbacks
    match.run_frame({client: Input(requests=["Dash"])})
    match.run_frame()
    assert client.actor.montage().name == "Lunge" and client.actor.position[2] > 0
    assert match.server.players[0].position[2] == 0
    match.run_for_seconds(1)
    assert client.actor.position == match.server.players[0].position
    assert client.actor.position[2] > 3.5
    assert client.stats.rollbacks == rollbacks


def test_rollback_reverts_mispredicted_root_motion_and_cue():
    match = Match()
    silenced, other = match.join_clients(2)
    match.run_for_seconds(0.5)
    match.run_frame({other: Input(requests=[Request("Hush", other.players[silenced.seat])])})
    match.run_for_seconds(0.05)
    match.run_frame({silenced: Input(requests=["Dash", "Shout"])})
    match.run_for_seconds(0.05)
    assert silenced.actor.position[2] > 0 and count_shouts(match.shown_cues[silenced].values()) == 1
    match.run_for_seconds(1)
    assert silenced.actor.position[2] == 0 and silenced.actor.montage().name is None
    assert count_shouts(match.withdrawn_cues[silenced]) == 1
    assert (
        count_shouts(match.shown_cues[silenced].values())
        == count_shouts(match.shown_cues[other].values())
        == 0
    )


def test_cue_reaches_cue_manager_once_across_rollbacks():
    match = Match()
    client, other = match.join_clients(2)
    match.input_sources[other] = lambda: Input(aim=(match.server.tick, 0))
    match.run_for_seconds(0.5)
    match.clients.remove(client)
    received, manager = [], CueManager(client.world, auto=False)
    manager.on("Cue.Shout", received.append)
    initial_rollbacks = client.stats.rollbacks
    for frame in range(60):
        match.run_frame()
        update = client.update(Input(requests=["Shout"] * 2 * (frame == 0)), match.network.now)
        manager.discard()
        for batch in update.batches:
            manager.play(batch.cues)
        assert not update.withdrawn
    assert client.stats.rollbacks > initial_rollbacks + 10
    assert [cue.actor for cue in received] == [client.actor] * 2


def test_late_request_executes_without_duplicate_cue():
    match = Match()
    (client,) = match.join_clients()
    match.run_for_seconds(1)
    client.transport.upstream_delay += 0.15
    initial_rollbacks = client.stats.rollbacks
    match.run_frame({client: Input(requests=["Shout"])})
    match.run_for_seconds(1)
    assert match.server.players[0]["Health"] == 999
    assert client.stats.rollbacks > initial_rollbacks
    assert (
        count_shouts(match.shown_cues[client].values()) == 1 and client not in match.withdrawn_cues
    )


def test_redundant_input_delivers_each_request_once():
    match = Match(loss=0.1, jitter=0.02, seed=5)
    (client,) = match.join_clients()
    for _ in range(120):
        match.run_frame({client: Input(requests=["Shout"])})
    match.run_for_seconds(1)
    assert match.server.players[0]["Health"] == 1000 - 120


def test_input_buffer_preserves_tap_shorter_than_tick():
    match = Match(lambda: Arena(enemy_count=0, tick_rate=10))
    (client,) = match.join_clients()
    tick = client.tick
    match.run_until(lambda: client.tick > tick)
    match.run_frame({client: Input(buttons=["fire"], aim=(0, 9))})
    match.run_frame({client: Input(aim=(0, 9))})
    match.run_until(lambda: len(match.server.world.projectiles) == 1, seconds=1)


@pytest.mark.parametrize(("up", "down", "speed"), [(0.2, 0.02, 1.01), (0.02, 0.2, 0.99)])
def test_clock_sync_handles_asymmetric_latency_and_drift(up, down, speed):
    match = Match(lambda: Arena(enemy_count=0))
    client = match.add_client()
    (
        client.transport.upstream_delay,
        client.transport.downstream_delay,
        match.clock_rates[client],
    ) = up, down, speed
    match.run_for_seconds(20)
    margin_ticks = client.tick - match.server.tick - up * 60
    assert 2 <= margin_ticks <= 9
    assert client.round_trip == pytest.approx(up + down, abs=0.04)


def test_input_delay_reduces_predicted_ticks():
    match = Match()
    (undelayed,), delayed = match.join_clients(), match.add_client(input_delay=0.1)
    match.run_for_seconds(3)
    assert undelayed.tick - delayed.tick == pytest.approx(6, abs=1)
    match.assert_synchronized()


def test_late_join_receives_running_game_state():
    match = Match()
    match.add_client(Bot(1))
    match.run_until(lambda: len(match.server.world.projectiles) and match.server.tick > 90)
    (late,) = match.join_clients()
    match.run_for_seconds(1)
    assert sorted(late.players) == [0, 1] and late.game.distances[0] > 0
    match.assert_synchronized()


@pytest.mark.parametrize("corruption", ["attribute", "array"])
def test_checksum_mismatch_triggers_resync(corruption):
    match = Match()
    client, _ = match.join_clients(2)
    match.run_for_seconds(1)
    if corruption == "array":
        client.game.distances[5] = 1
    else:
        client.actor.now.set_base("Health", 5000)
    match.run_until(lambda: client.stats.desyncs)
    matched_count = client.stats.checksums_matched
    match.run_for_seconds(2)
    assert client.stats.checksums_matched > matched_count
    assert client.actor["Health"] == 1000 and client.game.distances[5] == 0
    match.assert_synchronized(desyncs=1)


def test_repeated_desync_is_corrected_without_disconnect():
    class NondeterministicGame(Arena):
        def tick(self, world, players, dt):
            self.distances[7] += 1
            super().tick(world, players, dt)

    match = Match()
    client = match.add_client(game=NondeterministicGame())
    match.run_until(lambda: client.stats.desyncs >= 10)
    assert not match.disconnect_reasons and match.server.connected == [client.seat]


def test_rolled_back_handle_does_not_alias_reused_id():
    match = Match(lambda: Arena(enemy_count=0))
    client, other = match.join_clients(2)
    match.run_for_seconds(0.5)
    match.run_frame({other: Input(requests=["Summon"])})
    match.run_frame()
    match.run_frame({client: Input(requests=["Summon"])})
    match.run_until(lambda: len(client.world) == 3)
    predicted = client.world.actors[2]
    assert predicted.owner == client.actor
    match.run_frame({client: Input(requests=[Request("Zap", predicted)])})
    match.run_for_seconds(1)
    same_id_actor = client.world.actor(predicted.id)
    assert same_id_actor.owner == client.players[other.seat]
    assert not predicted.alive and predicted != same_id_actor
    with pytest.raises(prowess.GoneError):
        predicted["Health"]
    assert match.server.world.actor(predicted.id)["Health"] == 1000

    match.run_frame({client: Input(requests=[Request("Zap", same_id_actor)])})
    match.run_for_seconds(0.5)
    assert match.server.world.actor(predicted.id)["Health"] < 1000


def test_disconnected_player_stops_and_reconnects_to_same_actor():
    match = Match(timeout=1)
    (client,) = match.join_clients(timeout=1)
    match.input_sources[client] = lambda: Input(move=(1, 0))
    match.run_for_seconds(0.5)
    actor_id, client.transport.is_offline = client.actor.id, True
    match.run_for_seconds(3)
    assert not client.ready and match.server.connected == []
    assert client.tick - client.confirmed_tick <= 60
    assert match.server.players[0].position[0] < 8
    client.transport.is_offline = False
    match.run_until(lambda: client.ready)
    match.run_for_seconds(1)
    assert client.stats.reconnects and client.actor.id == actor_id
    assert match.server.players[0].position[0] > 9
    match.assert_synchronized()


def test_join_with_same_identity_replaces_connection():
    match = Match()
    (old,) = match.join_clients(identity="a secret")
    (new,) = match.join_clients(identity="a secret")
    assert (new.seat, new.actor.id) == (0, match.server.players[0].id)
    assert len(match.server.players) == 1 and "this identity" in match.disconnect_reasons[old]


def test_seat_is_freed_on_close_kick_and_grace_expiry():
    match = Match(timeout=1, grace=1)
    closed, kicked, timed_out, remaining = match.join_clients(4, timeout=1, patience=3)
    closed.close()
    match.clients.remove(closed)
    match.server.kick(kicked.seat, "Bye\x1b[2J")
    timed_out.transport.is_offline = True
    match.run_for_seconds(0.5)
    assert sorted(remaining.players) == [timed_out.seat, remaining.seat]
    assert match.disconnect_reasons[kicked] == "Bye?[2J"
    match.run_until(lambda: timed_out in match.disconnect_reasons)
    assert "Lost the connection" in match.disconnect_reasons[timed_out]
    assert list(remaining.players) == [remaining.seat] and len(remaining.world) == 13
    assert match.join_clients()[0].seat == 0
    match.assert_synchronized()


def test_server_with_local_player_notifies_clients_on_close():
    match = Match(plays=True)
    match.input_sources[match.server] = Bot(3)
    (client,) = match.join_clients()
    match.run_for_seconds(1)
    assert (match.server.seat, client.seat) == (0, 1) and client.game.distances[0] > 5
    match.assert_synchronized()
    match.server.close()
    with pytest.raises(net.Disconnected, match="host ended"):
        match.network.now += 1
        client.update(now=match.network.now)


def test_session_recovers_from_server_and_client_stalls():
    match = Match()
    (client,) = match.join_clients(input_source=Bot(1))
    match.network.now += 5
    match.run_for_seconds(3)
    match.clients.remove(client)
    match.run_for_seconds(4)
    match.clients.append(client)
    match.run_for_seconds(3)
    assert 0 < client.tick - match.server.tick < 15 and not client.stats.reconnects
    match.assert_synchronized()


def test_player_with_despawned_actor_stays_connected():
    class DespawningGame(Arena):
        def tick(self, world, players, dt):
            super().tick(world, players, dt)
            if world.frame == 90:
                players[0].actor.despawn()

    match = Match(DespawningGame)
    (client,) = match.join_clients(input_source=Bot(1))
    match.run_for_seconds(2)
    assert not client.actor.alive
    match.assert_synchronized()


@pytest.mark.parametrize(
    ("input", "error", "message"),
    [
        (Input(buttons=["fier"]), prowess.UnknownName, "fire"),
        (Input(buttons="fire"), TypeError, "list"),
        (Input(requests=["Cheat"]), prowess.UnknownName, "Game.abilities"),
        (Input(requests=["Dash"] * 4), ValueError, "at most"),
        (Input(move=(float("nan"), 0)), ValueError, "finite"),
        (Input(aim="north"), TypeError, "aim"),
        ({"move": (1, 0)}, TypeError, "Input"),
    ],
)
def test_update_with_invalid_input_raises_and_preserves_session(input, error, message):
    match = Match()
    (client,) = match.join_clients()
    with pytest.raises(error, match=message):
        client.update(input, match.network.now)
    match.assert_synchronized()


def test_input_buffer_defers_aim_drift_until_button_press():
    match = Match()
    (client,) = match.join_clients()
    match.run_for_seconds(1)
    for step in range(12):
        tick = client.tick
        match.run_frame({client: Input(aim=(step, 5), buttons=["fire"] * (step == 11))})
        if client.tick > tick:
            assert step - client.actor.aim[0] <= (0 if step == 11 else 2)
    assert client.actor.aim == (11, 5)


@pytest.mark.parametrize(
    ("member", "value", "message"),
    [
        ("abilities", ["Dahs"], "Dash"),
        ("buttons", "fire", "lists"),
        ("max_players", 65, "max_players"),
        ("make_world", lambda: None, "must return a World"),
        ("make_world", lambda: prowess.ScriptedWorld(load_arena_catalog()), "plain World"),
    ],
)
def test_session_with_invalid_game_raises(member, value, message):
    game = Arena()
    setattr(game, member, value)
    with pytest.raises((TypeError, ValueError, prowess.UnknownName), match=message):
        Match(lambda: game)

"""Restarts, reloads, scripted servers, and several matches on one loopback port."""

import os
from contextlib import ExitStack

import pytest

import prowess
from prowess import net
from tests.support.net.memory_network import Match
from tests.support.net.outpost_game import (
    ASSET_DIRECTORY,
    Outpost,
    create_game_class,
    load_outpost_catalog,
)


class Loopback(ExitStack):
    """Updates sessions in simulated time."""

    def __init__(self):
        super().__init__()
        self.sessions, self.now = [], 0.0

    def add_session(self, session):
        self.sessions.append(self.enter_context(session))
        return session

    def join_server(self, code, **options):
        client = self.add_session(net.join(Outpost(), str(code), **options))
        self.run_until(lambda: client.actor)
        return client

    def run_until(self, condition):
        for _ in range(30 * 30):
            if condition():
                return
            self.now += 1 / 30
            for session in self.sessions:
                session.update(now=self.now)
        raise AssertionError("The condition was not met within 30 simulated seconds.")


@pytest.fixture
def loopback():
    with Loopback() as loopback:
        yield loopback


def test_host_restarted_with_credentials_and_save_keeps_code_and_seats(loopback, tmp_path):
    credentials_path, save_path = tmp_path / "server.pem", tmp_path / "world.save"
    server = loopback.add_session(net.host(Outpost(), credentials=credentials_path))
    code = server.join_code
    assert os.name == "nt" or credentials_path.stat().st_mode & 0o077 == 0
    loopback.join_server(code, identity="first player")
    client = loopback.join_server(code, identity="second player", timeout=1, data="Bob")
    server.players[1].set_base("Gold", 42)
    server.world.save(save_path)
    server.transport.close()  # like a crash, this does not end the game for the clients
    loopback.sessions = [client]

    game = create_game_class(
        make_world=lambda self: prowess.World.load(save_path, load_outpost_catalog())
    )
    server = loopback.add_session(net.host(game(), port=code.port, credentials=credentials_path))
    assert server.join_code == code
    assert server.game.join_data == {0: None, 1: "Bob"}
    loopback.run_until(lambda: server.connected == [1] and client.ready)
    loopback.run_until(lambda: client.actor["Gold"] == 42)
    server.players[1].set_base("Gold", 43)
    loopback.run_until(lambda: client.actor["Gold"] == 43)
    assert len(server.world.actors) == 2


@pytest.mark.parametrize("size", [0, 100, 700])
def test_host_with_truncated_credentials_raises_and_keeps_the_file(tmp_path, size):
    path = tmp_path / "server.pem"
    net.host(Outpost(), credentials=path).close()
    path.write_bytes(data := path.read_bytes()[:size])
    with pytest.raises(ValueError, match="not a credentials file"):
        net.host(Outpost(), credentials=path)
    assert path.read_bytes() == data


def test_listener_with_two_matches_keeps_them_separate(loopback):
    listener = loopback.add_session(net.Listener())
    matches = [listener.host(Outpost()) for _ in range(2)]
    assert matches[0].join_code.port == matches[1].join_code.port
    clients = [loopback.join_server(match.join_code) for match in matches]
    assert [client.seat for client in clients] == [0, 0]

    matches[0].close()
    with pytest.raises(net.Disconnected, match="ended the game"):
        loopback.run_until(lambda: False)
    loopback.sessions.remove(clients[0])
    with pytest.raises(net.Disconnected, match="token is invalid"):
        loopback.join_server(matches[0].join_code)
    loopback.sessions.pop()
    matches[1].players[0].set_base("Gold", 7)
    loopback.run_until(lambda: clients[1].actor["Gold"] == 7)
    assert listener.matches == matches[1:]


def test_listener_with_credentials_gives_a_named_match_the_same_token(tmp_path):
    tokens = []
    for _ in range(2):
        with net.Listener(credentials=tmp_path / "server.pem") as listener:
            tokens.append([listener.host(Outpost(), name).join_code.token for name in "ab"])
            with pytest.raises(ValueError, match="this name is running"):
                listener.host(Outpost(), "a")
    assert tokens[0] == tokens[1] and len(set(tokens[0])) == 2


@pytest.mark.parametrize("mode", ["replication", "lockstep"])
def test_reload_on_server_disconnects_clients_and_reserves_their_seats(tmp_path, mode):
    text = (ASSET_DIRECTORY / "assets.yaml").read_text()
    (tmp_path / "assets.yaml").write_text(text.replace("{Health: 100", "{Armor: 5, Health: 100"))
    catalog = prowess.load(tmp_path)
    match = Match(create_game_class(mode=mode))
    old_client, _ = match.join_clients(2)
    match.server.players[old_client.seat].set_base("Gold", 42)
    match.server.world.reload(catalog)
    match.run_until(lambda: not match.clients)
    assert "reloaded its assets" in match.disconnect_reasons[old_client]

    stale_client = match.add_client(identity=old_client.identity)
    match.run_until(lambda: not match.clients)
    assert "different catalog" in match.disconnect_reasons[stale_client]
    game = create_game_class(mode=mode, load_catalog=lambda self: catalog)()
    (client,) = match.join_clients(game=game, identity=old_client.identity)
    match.run_frame({client: net.Input(requests=["Shout"])})
    match.run_for_seconds(1)
    assert client.seat == old_client.seat
    assert [client.actor[name] for name in ("Gold", "Armor", "Mana")] == [42, 5, 49]
    assert len(match.shown_cues[client]) == len(match.shown_cues[match.server]) == 1


def test_scripted_world_server_replicates_the_results_of_ability_code():
    catalog = prowess.load(ASSET_DIRECTORY, scripted=True)

    def make_world(self):
        world = prowess.ScriptedWorld(catalog)

        @world.ability("Meditate")
        async def meditate(run):
            run.commit()
            await run.delay(0.5)
            run.actor.set_base("Gold", run.actor["Gold"] + 5)

        return world

    match = Match(create_game_class(make_world=make_world, load_catalog=net.Game.load_catalog))
    clients = match.join_clients(2)
    for gold in (5, 10):
        match.run_frame({clients[0]: net.Input(requests=["Meditate"])})
        match.run_for_seconds(1.2)
        assert [client.players[clients[0].seat]["Gold"] for client in clients] == [gold, gold]

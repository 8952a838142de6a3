"""Join data, game messages and request values, in both modes."""

from collections import defaultdict

import pytest

from prowess import net
from tests.support.net.memory_network import Match
from tests.support.net.outpost_game import Outpost, create_game_class


class MessageMatch(Match):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.message_values = defaultdict(list)

    def _record_cues(self, session, update):
        super()._record_cues(session, update)
        self.message_values[session] += [message.value for message in update.messages]


@pytest.fixture(params=["replication", "lockstep"])
def match(request):
    game = create_game_class(mode=request.param)
    return MessageMatch(game, jitter=0.02, loss=0.1, plays=True, data="Host")


def test_join_data_of_host_and_client_is_stored_until_leave(match):
    (client,) = match.join_clients(data="Zoë")
    assert match.server.game.join_data == {0: "Host", 1: "Zoë"}
    assert client.game.join_data[1] == "Zoë"
    match.clients.remove(client)
    client.close()
    match.run_until(lambda: match.server.game.join_data == {0: "Host"})


def test_join_data_rejected_by_game_disconnects_with_reason(match):
    client = match.add_client(data="Host")
    match.run_until(lambda: client in match.disconnect_reasons)
    assert match.disconnect_reasons[client] == "That name is taken."
    assert list(match.server.players) == [0]


@pytest.mark.parametrize("is_paused", [False, True])
def test_check_join_for_two_joins_in_one_tick_sees_the_first(match, is_paused):
    match.network.loss = match.network.jitter = 0
    match.server.paused = is_paused
    first, second = (match.add_client(data="Ada") for _ in range(2))
    match.run_for_seconds(1)
    assert match.disconnect_reasons == {second: "That name is taken."}
    assert match.server.connected == [first.seat]


def test_check_join_for_simultaneous_joins_sees_each_accepted_actor():
    match = Match(
        create_game_class(check_join=lambda _, world, data: "Full." if len(world) >= 3 else None)
    )
    clients = [match.add_client() for _ in range(5)]
    match.run_for_seconds(1)
    assert match.disconnect_reasons == dict.fromkeys(clients[3:], "Full.")
    assert all(client.actor and client.round_trip for client in clients[:3])


def test_join_data_saved_in_one_mode_loads_in_the_other(match):
    (client,) = match.join_clients(data="Ada")
    data = match.server.world.to_bytes()

    def make_world(self):
        world = Outpost.make_world(self)
        world.restore_bytes(data)
        return world

    mode = "lockstep" if match.game.mode == "replication" else "replication"
    restarted = Match(create_game_class(mode=mode, make_world=make_world), plays=True, data="Host")
    assert restarted.server.game.join_data == {0: "Host", 1: "Ada"}
    (successor,) = restarted.join_clients(data="Ada", identity=client.identity)
    assert successor.seat == 1 and len(restarted.server.world) == 2


def test_check_join_on_reconnection_runs_only_for_changed_data(match):
    (client,) = match.join_clients(data="Ada")
    (successor,) = match.join_clients(data="Ada", identity=client.identity)
    assert successor.seat == client.seat
    renamed = match.add_client(data="Host", identity=client.identity)
    match.run_until(lambda: renamed in match.disconnect_reasons)
    assert match.disconnect_reasons[renamed] == "That name is taken."
    assert match.server.connected == [successor.seat]


def test_join_data_of_wrong_type_is_rejected_by_client_and_server(match):
    with pytest.raises(ValueError, match="join data is invalid"):
        match.add_client(data=5)
    client = match.add_client(game=create_game_class(mode=match.game.mode, join_type=int)(), data=5)
    match.run_until(lambda: client in match.disconnect_reasons)
    assert "join data is invalid" in match.disconnect_reasons[client]


def test_messages_on_lossy_network_arrive_once_in_order_at_their_seats(match):
    (sender,), (listener,) = match.join_clients(data="Ada"), match.join_clients(data="Bob")
    for index in range(30):  # more than one burst at `message_rate`
        sender.send("chat", str(index))
    sender.send("whisper", (listener.seat, "secret"))
    sender.send("ready")
    match.run_until(lambda: len(match.server.game.received_messages) == 32)
    match.server.send("chat", "bye")
    match.run_for_seconds(1.5)
    expected = [("Ada", str(index)) for index in range(30)]
    assert match.message_values[sender] == [*expected, ("Host", "bye")]
    assert match.message_values[match.server] == [*expected, ("Host", "bye")]
    assert match.message_values[listener] == [*expected, ("Ada", "secret"), ("Host", "bye")]
    ready = match.server.game.received_messages[31]
    assert (ready.name, ready.value, ready.seat) == ("ready", None, sender.seat)


def test_messages_sent_before_close_or_kick_are_delivered(match):
    kicked, remaining = match.join_clients(2)
    match.server.game.send("chat", ("Host", "first"))
    match.server.kick(kicked.seat)
    match.run_until(lambda: kicked in match.disconnect_reasons)
    assert match.message_values[kicked] == [("Host", "first")]
    match.server.game.send("chat", ("Host", "last"))
    match.server.close()
    values = match.message_values[remaining]
    with pytest.raises(net.Disconnected, match="ended the game"):
        for _ in range(600):
            match.network.now += 1 / 60
            values += [item.value for item in remaining.update(now=match.network.now).messages]
    assert values == [("Host", "first"), ("Host", "last")]


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [("chta", "hi", "chat"), ("chat", 5, "invalid"), ("chat", "x" * 600, "limit 512")],
)
def test_send_with_invalid_message_raises(match, name, value, error):
    with pytest.raises((ValueError, LookupError), match=error):
        match.add_client().send(name, value)


def test_request_values_in_range_reach_the_effect(match):
    (client,) = match.join_clients()
    match.run_for_seconds(0.5)
    request = net.Request("Strike", client.players[0], {"Charge": 2.5})
    match.run_frame({client: net.Input(requests=[request])})
    match.run_for_seconds(1)
    assert match.server.players[0]["Health"] == client.players[0]["Health"] == 97.5
    for values, error in (({"Charge": 11}, "10"), ({"Power": 1}, "Power")):
        with pytest.raises((ValueError, LookupError), match=error):
            client.update(net.Input(requests=[net.Request("Strike", None, values)]), 0)

"""The QUIC transport on real loopback sockets, in one process and in simulated time."""

import random
import socket
import sys
import time

import pytest

from prowess import net
from prowess.net import hosting, quic
from prowess.net.credentials import create_credentials
from tests.support.net.arena_game import Arena, Bot
from tests.support.net.lossy_relay import Relay


class LoopbackMatch:
    def __init__(self):
        self.server = net.host(Arena(), timeout=2)
        self.relay = Relay(self.server.join_code.port, round_trip=0.05, loss=0)
        self.code = self.server.join_code._replace(port=self.relay.port)
        self.clients, self.disconnect_reasons, self.now = [], {}, 0.0
        self.bot = Bot(1)

    def add_client(self, code=None):
        self.clients.append(net.join(Arena(), str(code or self.code), timeout=2))
        return self.clients[-1]

    def run_until(self, condition):
        for _ in range(60 * 60):
            if condition():
                return
            self.now += 1 / 60
            self.server.update(now=self.now)
            self.relay.forward_packets(self.now)
            for client in list(self.clients):
                try:
                    client.update(self.bot(), self.now)
                except net.Disconnected as error:
                    self.disconnect_reasons[client] = str(error)
                    self.clients.remove(client)
        raise AssertionError("The condition was not met within 60 simulated seconds.")

    def assert_checksum_matches(self, client):
        matched_count = client.stats.checksums_matched
        self.run_until(lambda: client.stats.checksums_matched > matched_count)
        assert client.stats.desyncs == 0


@pytest.fixture
def loopback():
    match = LoopbackMatch()
    yield match
    for resource in (*match.clients, match.server, match.relay):
        resource.close()


def test_host_defaults_to_loopback_and_encrypts_traffic(loopback):
    client = loopback.add_client()
    loopback.assert_checksum_matches(client)
    assert loopback.server.transport.address == loopback.code.address == "127.0.0.1"
    assert len(loopback.relay.captured_bytes) > 5000
    for secret in (loopback.code.token, client.identity, client.world.catalog.fingerprint):
        assert secret.encode() not in loopback.relay.captured_bytes


def test_client_rejects_wrong_certificate_before_sending_token(loopback):
    client = loopback.add_client(loopback.code._replace(fingerprint=bytes(32)))
    loopback.run_until(lambda: loopback.now > 1)
    assert "does not match the join code" in loopback.disconnect_reasons[client]
    assert not loopback.server.players


def test_client_rejects_certificate_with_wrong_private_key(loopback):
    loopback.server.transport._configuration.private_key = create_credentials().private_key
    client = loopback.add_client()
    loopback.run_until(lambda: client in loopback.disconnect_reasons)
    assert "Could not join" in loopback.disconnect_reasons[client] and not loopback.server.players


def test_invalid_token_is_reported_despite_packet_loss(loopback):
    loopback.relay.loss = 0.1
    client = loopback.add_client(loopback.code._replace(token="x" * 22))
    loopback.run_until(lambda: client in loopback.disconnect_reasons)
    assert "token is invalid" in loopback.disconnect_reasons[client]


def test_client_reports_unresponsive_server(loopback):
    loopback.relay.loss = 1
    client = loopback.add_client()
    loopback.run_until(lambda: client in loopback.disconnect_reasons)
    assert "Is the server running" in loopback.disconnect_reasons[client]


def test_client_reconnects_after_outage(loopback):
    client = loopback.add_client()
    loopback.assert_checksum_matches(client)
    actor_id, loopback.relay.loss = client.actor.id, 1
    loopback.run_until(lambda: client.stats.reconnects == 2)
    loopback.relay.loss = 0
    loopback.assert_checksum_matches(client)
    assert client.actor.id == actor_id and len(loopback.server.players) == 1


@pytest.mark.parametrize("violation", ["oversized", "stream", "unread"])
def test_transport_violation_disconnects_only_violator(loopback, violation):
    valid_client, invalid_client = loopback.add_client(), loopback.add_client()
    loopback.run_until(lambda: valid_client.actor and invalid_client.actor)
    (connection,) = invalid_client.transport._connections
    if violation == "oversized":
        invalid_client.transport.send(connection, bytes(100_000), True)
    elif violation == "stream":
        connection.quic.send_stream_data(0, b"hello")
    else:
        peer = loopback.server._slots[invalid_client.seat].connection.peer
        for _ in range(20):
            loopback.server.transport.send(peer, bytes(100_000), True)
    loopback.run_until(lambda: invalid_client in loopback.disconnect_reasons)
    assert "Dropped for" in loopback.disconnect_reasons[invalid_client]
    loopback.assert_checksum_matches(valid_client)
    assert list(loopback.server.players) == [valid_client.seat]


def test_invalid_packets_and_incomplete_handshakes_do_not_block_clients(loopback, monkeypatch):
    monkeypatch.setattr(quic, "MAX_CONNECTIONS", 8)
    first, rng = loopback.add_client(), random.Random(1)
    loopback.run_until(lambda: first.ready)
    initial_packet = bytes(loopback.relay.captured_bytes[:1200])
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.bind(("127.0.0.1", 0))
        for _ in range(20):
            new_connection_packet = initial_packet[:6] + rng.randbytes(8) + initial_packet[14:]
            for packet in (
                b"",
                rng.randbytes(1200),
                initial_packet[: rng.randrange(60)],
                new_connection_packet,
            ):
                sender.sendto(packet, ("127.0.0.1", loopback.server.join_code.port))
    loopback.assert_checksum_matches(loopback.add_client())
    loopback.assert_checksum_matches(first)
    assert first.stats.reconnects == 0


def test_join_code_parse_ignores_whitespace_and_rejects_invalid_codes(loopback):
    code = loopback.code
    text = str(code)
    assert net.JoinCode.parse(f' "{text[:30]}\r\n{text[30:]}"\n') == code
    assert net.JoinCode.parse(str(code._replace(address="::1"))).address == "::1"
    for invalid_code in ("", text[:-1], text + "x", str(code._replace(port=70000)), "a" * 100_000):
        with pytest.raises(ValueError, match="Invalid join code"):
            net.join(Arena(), invalid_code)


@pytest.mark.parametrize(
    ("host_name", "resolved", "expected"),
    [
        ("desk-7.lan", [], "desk-7.lan"),
        ("Zoë-PC", ["127.0.1.1", "192.0.2.7"], "192.0.2.7"),
        ("Zoë-PC", None, "xn--zo-pc-osa"),
    ],
)
def test_join_code_of_a_computer_with_any_name_parses(monkeypatch, host_name, resolved, expected):
    def resolve_name(*arguments):
        if resolved is None:
            raise socket.gaierror
        return [(socket.AF_INET, 0, 0, "", (address, 0)) for address in resolved]

    monkeypatch.setattr(socket, "gethostname", lambda: host_name)
    monkeypatch.setattr(socket, "getaddrinfo", resolve_name)
    code = net.JoinCode(hosting._get_host_address(), 7777, bytes(32), "x" * 22)
    assert net.JoinCode.parse(str(code)).address == expected


def run_in_real_time(loopback, session, condition):
    """Update `session` while the closed peer retransmits, which follows the real clock."""
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)
        loopback.now += 0.002
        loopback.relay.forward_packets(loopback.now)
        session.update(now=loopback.now)


def close_with_lost_packets(loopback, session):
    loopback.relay.forward_packets(loopback.now)
    session.close()
    loopback.relay.loss, lost_count = 1, loopback.relay.lost_count
    loopback.relay.forward_packets(loopback.now)
    assert loopback.relay.lost_count > lost_count
    loopback.relay.loss = 0


def test_server_close_with_lost_packets_still_gives_the_reason(loopback):
    client = loopback.add_client()
    loopback.assert_checksum_matches(client)
    close_with_lost_packets(loopback, loopback.server)
    with pytest.raises(net.Disconnected, match="ended the game"):
        run_in_real_time(loopback, client, lambda: False)
    net.host(Arena(), port=loopback.server.join_code.port).close()


def test_client_close_with_lost_packets_still_frees_the_seat(loopback):
    client = loopback.add_client()
    loopback.assert_checksum_matches(client)
    close_with_lost_packets(loopback, client)
    run_in_real_time(loopback, loopback.server, lambda: not loopback.server.players)


def test_datagrams_over_the_link_capacity_delay_no_later_message(loopback):
    client = loopback.add_client()
    loopback.assert_checksum_matches(client)
    (peer,), ages = loopback.server.transport._connections, {}
    for frame in range(90):
        loopback.now += 1 / 60
        loopback.server.transport.receive(loopback.now)
        for _ in range(150):
            loopback.server.transport.send(peer, bytes([frame]) * 900, False)
        loopback.server.transport.send(peer, bytes([frame]) * 9, False)
        loopback.server.transport.send(peer, bytes([frame]) * 500, True)
        loopback.server.transport.flush(loopback.now)
        loopback.relay.loss = 0.1
        loopback.relay.forward_packets(loopback.now)
        events = client.transport.receive(loopback.now)
        for event in events:
            ages.setdefault(len(event.data), []).append(frame - event.data[0])
        client.transport.send(client._peer, b"input", False)
        client.transport.flush(loopback.now)
        loopback.relay.forward_packets(loopback.now)
    assert 500 < len(ages[900]) < 90 * 150 / 2 and max(ages[900]) < 20
    assert len(ages[9]) > 70 and len(ages[500]) > 70


def test_host_on_used_port_raises(loopback):
    with pytest.raises(OSError, match=r"Cannot listen on 127\.0\.0\.1"):
        net.host(Arena(), port=loopback.server.join_code.port)


def test_host_without_extra_reports_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "aioquic", None)
    with pytest.raises(ModuleNotFoundError, match=r"\[net\]"):
        net.host(Arena())

"""Separate processes on a lossy network. Each phase waits for a condition, never a fixed time."""

import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest

from prowess import net
from tests.support.net.arena_game import Arena
from tests.support.net.lossy_relay import Relay

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The peers select on a pipe.")
TIMEOUT_SECONDS = 300


class PeerProcess:
    def __init__(self, *arguments):
        command = [sys.executable, "-m", "tests.support.net.peer_process", *arguments]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        os.set_blocking(self.process.stdout.fileno(), False)
        self.status, self._partial_line = {}, b""

    def read_status(self):
        assert self.process.poll() is None, f"A peer exited. Last status: {self.status}"
        *lines, self._partial_line = (
            self._partial_line + (self.process.stdout.read() or b"")
        ).split(b"\n")
        for line in lines:
            self.status |= json.loads(line)

    def send_command(self, command):
        os.write(self.process.stdin.fileno(), f"{command}\n".encode())

    def kill(self):
        with self.process:
            self.process.kill()


def run_peers_until(condition, peers, relay):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, [peer.status for peer in peers]
        for peer in peers:
            peer.read_status()
        if relay:
            relay.forward_packets(time.monotonic())
        time.sleep(0.005)


def has_converged(status, expected):
    return all(status[key] == expected[key] for key in ("numbers", "cue_counts")) and all(
        np.allclose(status[key], expected[key], atol=0.01) for key in ("positions", "health")
    )


def test_replicating_clients_converge_to_server_and_show_each_cue_once():
    Arena().make_world()  # Compile the kernel once, not in each process.
    server, clients, relay = PeerProcess("--replication"), [], None

    def wait_until(condition):
        run_peers_until(condition, [server, *clients], relay)

    try:
        wait_until(lambda: "cue_counts" in server.status)
        code = net.JoinCode.parse(server.status["code"])
        relay = Relay(code.port, round_trip=0.15, jitter=0.04, loss=0.1)
        code = str(code._replace(port=relay.port))
        clients += [PeerProcess("--replication", code, f"player {index}") for index in range(2)]
        wait_until(lambda: all(client.status.get("player_count") == 2 for client in clients))
        for client in clients:
            client.send_command("play")
        wait_until(
            lambda: (
                min(server.status["distances"][:2]) > 12
                and sum(server.status["cue_counts"].values()) >= 10
            )
        )
        for client in clients:
            client.send_command("idle")
        wait_until(lambda: all(has_converged(client.status, server.status) for client in clients))
    finally:
        for peer in (server, *clients):
            peer.kill()
        if relay:
            relay.close()

    assert relay.lost_count > 0 and relay.reordered_count > 0


def test_eight_clients_match_server_checksum_after_kill_and_rejoin():
    Arena().make_world()  # Compile the kernel once, not in nine processes.
    server, clients, relay = PeerProcess(), [], None

    def wait_until(condition):
        run_peers_until(condition, [server, *clients], relay)

    def wait_for_gameplay():
        wait_until(lambda: all("seat" in client.status for client in clients))
        initial_distances = server.status["distances"]
        wait_until(
            lambda: all(
                b > a + 6
                for a, b in zip(initial_distances, server.status["distances"], strict=True)
            )
        )
        wait_until(lambda: all(client.status["checksums_matched"] >= 2 for client in clients))

    try:
        wait_until(lambda: "distances" in server.status)
        code = net.JoinCode.parse(server.status["code"])
        relay = Relay(code.port, round_trip=0.15, jitter=0.04, loss=0.1)
        code = str(code._replace(port=relay.port))
        clients += [PeerProcess(code, f"player {index}") for index in range(8)]
        wait_for_gameplay()

        killed = clients.pop(3)
        killed.kill()
        clients.append(PeerProcess(code, "player 3"))
        wait_for_gameplay()
        for key in ("seat", "actor"):
            assert clients[-1].status[key] == killed.status[key]

        server.send_command("stop")
        wait_until(lambda: "checksum" in server.status)
        for client in clients:
            client.send_command(server.status["tick"])
        wait_until(lambda: all("checksum" in client.status for client in clients))
    finally:
        for peer in (server, *clients):
            peer.kill()
        if relay:
            relay.close()

    assert [client.status["checksum"] for client in clients] == [server.status["checksum"]] * 8
    assert sorted(client.status["seat"] for client in clients) == list(range(8))
    assert server.status["players"] == 8
    assert all(
        client.status["desyncs"] == 0 and client.status["rollbacks"] > 0 for client in clients
    )
    assert (
        relay.reordered_count > 0
        and 0.05 < relay.lost_count / (relay.lost_count + relay.passed_count) < 0.15
    )

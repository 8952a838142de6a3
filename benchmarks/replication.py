"""Replication over QUIC on loopback, through a relay with a round trip of 150 ms.

Every actor moves at every tick, about 100 are in each player's view, and each player runs, turns
and fires two burning bolts a second. Every `Game` option but `view_distance` has its default.

Time is simulated, and the costs are CPU time. "QUIC" is the part spent in the transport, with its
system calls. Bytes are counted at the relay, with their IP, UDP and QUIC headers.
"""

import argparse
import math
import time
from contextlib import ExitStack
from functools import cache

import numpy as np

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table
from prowess import net
from tests.support.net.lossy_relay import Relay

VIEW_DISTANCE, ACTORS_IN_VIEW = 30, 100
ROUND_TRIP = 0.15
WARMUP_SECONDS = 1
JOIN_COUNT = 11


@cache
def load_catalog() -> prowess.Catalog:
    return prowess.load(BENCHMARK_DIRECTORY / "replication.yaml")


class Field(net.Game):
    max_players = 128

    def __init__(self, actor_count: int, tick_rate: int, view_distance: float | None) -> None:
        self.actor_count, self.tick_rate, self.view_distance = actor_count, tick_rate, view_distance
        self.extent = VIEW_DISTANCE * math.sqrt(math.pi * actor_count / ACTORS_IN_VIEW) / 2
        self.rng = np.random.default_rng(0)

    def load_catalog(self) -> prowess.Catalog:
        return load_catalog()

    def make_world(self) -> prowess.World:
        world = prowess.World(load_catalog(), threads=1)
        positions = self.rng.uniform(-self.extent, self.extent, (self.actor_count, 2))
        self.grunts = world.spawn_many("Grunt", self.actor_count, positions)
        self.turn_actors(self.grunts)
        return world

    def turn_actors(self, actors: prowess.Actors) -> None:
        angles = self.rng.uniform(0, math.tau, len(actors))
        actors.move = np.column_stack([np.sin(angles), np.cos(angles)])

    def join(self, world: prowess.World, seat: int) -> prowess.Actor:
        limit = max(self.extent - VIEW_DISTANCE, 0)
        return world.spawn("Hero", tuple(self.rng.uniform(-limit, limit, 2)))

    def tick(self, world: prowess.World, players: object, dt: float) -> None:
        interval = 2 * self.tick_rate
        self.turn_actors(self.grunts[world.frame % interval :: interval])
        world.step(dt)


class TimedTransport:
    """Adds up the CPU time of a transport's methods."""

    def __init__(self, transport: net.Transport) -> None:
        self.seconds = 0.0
        for name in ("receive", "send", "flush"):
            setattr(transport, name, self._wrap_method(getattr(transport, name)))

    def _wrap_method(self, method):
        # `thread_time` is a system call, which would cost a fifth as much as `send` itself.
        clock = time.perf_counter if method.__name__ == "send" else time.thread_time

        def call_method(*arguments):
            start = clock()
            result = method(*arguments)
            self.seconds += min(clock() - start, 1e-4 if clock is time.perf_counter else 1)
            return result

        return call_method


class Match(ExitStack):
    """The first client is complete. The others only send input and acknowledge what arrives."""

    def __init__(
        self,
        actor_count: int,
        tick_rate: int,
        loss: float = 0.0,
        view_distance: float | None = VIEW_DISTANCE,
    ) -> None:
        super().__init__()
        self.create_game = lambda: Field(actor_count, tick_rate, view_distance)
        self.server = self.enter_context(net.host(self.create_game()))
        self.relay = Relay(self.server.join_code.port, ROUND_TRIP, jitter=0.005, loss=loss)
        self.callback(self.relay.close)
        self.clients: list[net.Client] = []
        self.now, self.frame_seconds = 0.0, 1 / tick_rate
        self.server_seconds, self.client_seconds = 0.0, []

    def add_client(self) -> net.Client:
        code = self.server.join_code._replace(port=self.relay.port)
        client = self.enter_context(net.join(self.create_game(), code))
        if self.clients:
            receiver = client._receiver
            receiver.advance = lambda *arguments: receiver._cue_messages.clear()
            receiver._apply_pending_records = receiver._pending_records.clear
        self.clients.append(client)
        return client

    def create_input(self, index: int) -> net.Input:
        heading, position = index + self.now, self.server.players.get(index)
        x, _, z = position.position if position else (0, 0, 0)
        aim = (x + 10 * math.sin(-2 * heading), z + 10 * math.cos(-2 * heading))
        return net.Input(["fire"], (math.sin(heading), math.cos(heading)), aim)

    def run_frame(self) -> None:
        self.now += self.frame_seconds
        self.relay.forward_packets(self.now)
        start = time.thread_time()
        self.server.update(now=self.now)
        self.server_seconds += time.thread_time() - start
        self.relay.forward_packets(self.now)
        for index, client in enumerate(self.clients):
            input, start = self.create_input(index), time.thread_time()
            client.update(input, self.now)
            if index == 0:
                self.client_seconds.append(time.thread_time() - start)
        self.relay.forward_packets(self.now)

    def run_for_seconds(self, seconds: float) -> None:
        for _ in range(round(seconds / self.frame_seconds)):
            self.run_frame()

    def start_clients(self, count: int) -> None:
        for _ in range(count):
            self.add_client()
        while not all(client.ready for client in self.clients):
            self.run_frame()
        self.run_for_seconds(WARMUP_SECONDS)
        self.server_seconds, self.client_seconds = 0.0, []
        self.relay.downstream_bytes.clear()

    def check_replication(self) -> None:
        """Fail unless every client is connected, and the first has what is in its view."""
        assert len(self.server.connected) == len(self.clients)
        client = self.clients[0]
        hero = self.server.players[client.seat]
        expected_count = len(self.server.world.within(hero.position, VIEW_DISTANCE))
        expected_count = expected_count if client.game.view_distance else client.game.max_relevant
        assert abs(len(client.world.actors) - expected_count) < 0.2 * expected_count
        assert hero["Mana"] < 1000 and client.stats.reconnects == 0


def format_row(name: str, value: float, unit: str, target: float, detail: str) -> tuple[str, ...]:
    status = format_target_status(value, target)
    return name, f"{value:.3g} {unit}", f"{target:g} {unit}", status, detail


def measure_server(seconds: float) -> list[tuple[str, ...]]:
    rows = []
    for view_distance, view in ((VIEW_DISTANCE, "100 in view"), (None, "the nearest 1,000 each")):
        with Match(20_000, 30, view_distance=view_distance) as match:
            match.start_clients(128)
            transport = TimedTransport(match.server.transport)
            match.run_for_seconds(seconds)
            match.check_replication()
            name = f"Server: 128 clients, 20,000 actors, 30 ticks a second, {view}"
            detail = f"QUIC: {transport.seconds / seconds:.2f} cores"
            rows.append(format_row(name, match.server_seconds / seconds, "cores", 1, detail))
    return rows


def measure_client(seconds: float) -> list[tuple[str, ...]]:
    rows = []
    for actor_count, tick_rate, loss in ((1000, 60, 0), (100_000, 60, 0), (20_000, 30, 0.1)):
        with Match(actor_count, tick_rate, loss) as match:
            match.start_clients(1)
            transport = TimedTransport(match.clients[0].transport)
            match.run_for_seconds(seconds)
            match.check_replication()
            name = f"{actor_count:,} actors, {tick_rate} updates a second, {loss:.0%} loss"
            times = np.array(match.client_seconds) * 1000
            detail = f"QUIC: {transport.seconds * 1000 / len(times):.2f} ms; "
            detail += f"99th percentile: {np.percentile(times, 99):.1f} ms"
            rows.append(format_row(f"Client `update`: {name}", times.mean(), "ms", 1.5, detail))
            rate = match.relay.downstream_bytes.total() / seconds / 1000
            detail = f"{len(match.clients[0].world.actors)} in view"
            rows.append(format_row(f"Downstream: {name}", rate, "KB/s", 20, detail))
    return rows


def time_join(match: Match) -> float:
    """Return the seconds from `net.join` until the hero obeys input, with the client's CPU time."""
    match.client_seconds, start_time, start = [], match.now, time.thread_time()
    client = match.add_client()
    cpu_seconds = time.thread_time() - start
    while client.actor is None or not any(client.actor.move) or len(client.world) < 50:
        match.run_frame()
    match.clients.remove(client)
    match.server.kick(client.seat)
    return match.now - start_time + cpu_seconds + sum(match.client_seconds)


def measure_join(seconds: float) -> list[tuple[str, ...]]:
    rows = []
    with Match(100_000, 60) as match:
        match.run_for_seconds(0.1)
        for match.relay.loss in (0.0, 0.1):
            durations = [time_join(match) for _ in range(JOIN_COUNT)]
            name = f"Joining 100,000 actors, {match.relay.loss:.0%} loss: median time until playing"
            detail = f"longest of {JOIN_COUNT}: {max(durations):.2f} s"
            rows.append(format_row(name, float(np.median(durations)), "s", 1, detail))
    return rows


def main() -> None:
    workloads = {"server": measure_server, "client": measure_client, "join": measure_join}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", choices=workloads, default=list(workloads))
    parser.add_argument("--seconds", type=float, default=3, help="simulated seconds to measure")
    arguments = parser.parse_args()
    rows = [row for name in arguments.workloads for row in workloads[name](arguments.seconds)]
    print_table(("Work", "Measured", "Target", "", "Detail"), rows)


if __name__ == "__main__":
    main()

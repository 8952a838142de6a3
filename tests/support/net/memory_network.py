"""An in-memory transport in simulated time, and a server with clients that use it."""

import heapq
import itertools
import random

from prowess import net
from tests.support.net.arena_game import Arena

TOKEN = "test token"


class MemoryTransport:
    """A server's or a client's transport. A peer is (client transport, connection number)."""

    def __init__(self, network):
        self.network, self.inbox, self.peer = network, [], None
        self.upstream_delay = self.downstream_delay = network.delay
        self.is_offline = self.is_closed = False

    def connect(self, now):
        self.peer = (self, next(self.network.sequence))
        self.network.schedule_event(self.peer, self, net.Opened(self.peer))
        self.network.schedule_event(self.peer, self.network.server, net.Opened(self.peer))

    def receive(self, now):
        while self.inbox and self.inbox[0][0] <= self.network.now:
            yield heapq.heappop(self.inbox)[2]

    def _get_receiver(self, peer):
        return peer[0] if self is self.network.server else self.network.server

    def send(self, peer, data, reliable):
        self.network.schedule_event(
            peer, self._get_receiver(peer), net.Received(peer, data), reliable
        )

    def drop(self, peer):
        self.network.schedule_event(peer, self._get_receiver(peer), net.Closed(peer, "dropped"))

    def flush(self, now):
        pass

    def close(self):
        self.is_closed = True


class MemoryNetwork:
    def __init__(self, delay, jitter, loss, seed):
        self.delay, self.jitter, self.loss = delay, jitter, loss
        self.rng, self.sequence = random.Random(seed), itertools.count()
        self.now, self._last_delivery_times = 0.0, {}
        self.server = MemoryTransport(self)

    def schedule_event(self, peer, receiver, event, reliable=True):
        client = peer[0]
        if client.is_offline:
            return
        delay = client.upstream_delay if receiver is self.server else client.downstream_delay
        delivery_time = self.now + delay + self.rng.uniform(-self.jitter, self.jitter)
        while self.rng.random() < self.loss:
            if not reliable:
                return
            delivery_time += 3 * delay
        if reliable:
            delivery_time = self._last_delivery_times[peer, receiver] = max(
                delivery_time, self._last_delivery_times.get((peer, receiver), 0)
            )
        heapq.heappush(receiver.inbox, (delivery_time, next(self.sequence), event))


class Match:
    def __init__(self, game=Arena, delay=0.075, jitter=0.0, loss=0.0, seed=0, **options):
        self.game, self.network = game, MemoryNetwork(delay, jitter, loss, seed)
        self.server = net.Server(game(), self.network.server, TOKEN, **options)
        self.clients, self.input_sources, self.clock_rates = [], {}, {}
        self.shown_cues, self.withdrawn_cues, self.disconnect_reasons = {}, {}, {}

    def add_client(self, input_source=None, game=None, token=TOKEN, **options):
        client = net.Client(game or self.game(), MemoryTransport(self.network), token, **options)
        self.clients.append(client)
        self.input_sources[client] = input_source
        return client

    def join_clients(self, count=1, **options):
        clients = [self.add_client(**options) for _ in range(count)]
        self.run_until(
            lambda: all(
                client.ready and client.actor and client.tick > self.server.tick
                for client in clients
            )
        )
        return clients

    def run_frame(self, inputs=None):
        self.network.now += 1 / 60
        for session in (self.server, *self.clients):
            input_source = self.input_sources.get(session)
            input = (inputs or {}).get(session) or (input_source and input_source())
            try:
                update = session.update(input, self.network.now * self.clock_rates.get(session, 1))
            except net.Disconnected as error:
                self.disconnect_reasons[session] = str(error)
                self.clients.remove(session)
            else:
                self._record_cues(session, update)

    def _record_cues(self, session, update):
        shown = self.shown_cues.setdefault(session, {})
        for cue_id, cue in update.cues:
            assert cue_id not in shown
            shown[cue_id] = (cue.cue, cue.kind, cue.actor.id)
        for cue_id in update.withdrawn:
            self.withdrawn_cues.setdefault(session, []).append(shown.pop(cue_id))

    def run_for_seconds(self, seconds):
        for _ in range(round(seconds * 60)):
            self.run_frame()

    def run_until(self, condition, seconds=30):
        for _ in range(seconds * 60):
            if condition():
                return
            self.run_frame()
        raise AssertionError(f"The condition was not met within {seconds} simulated seconds.")

    def assert_synchronized(self, desyncs=0):
        """Pause the server, and compare each client's world with the server's."""
        self.server.paused = True
        self.run_until(
            lambda: all(client.confirmed_tick == self.server.tick for client in self.clients)
        )
        for client in self.clients:
            self._record_cues(client, client.rewind())
            assert client.world.checksum() == self.server.world.checksum()
        assert sum(client.stats.desyncs for client in self.clients) == desyncs
        self.server.paused = False

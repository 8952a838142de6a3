"""A UDP relay on loopback that delays, reorders and loses packets, and counts their bytes."""

import heapq
import itertools
import random
import socket
from collections import Counter

IP_UDP_HEADER_BYTES = 28


def _create_loopback_socket():
    udp_socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp_socket.bind(("127.0.0.1", 0))
    udp_socket.setblocking(False)
    return udp_socket


def _receive_packets(source):
    while True:
        try:
            yield source.recvfrom(65536)
        except BlockingIOError, ConnectionError:
            return


class Relay:
    def __init__(self, server_port, round_trip=0.15, jitter=0.025, loss=0.1, seed=0):
        self.round_trip, self.jitter, self.loss = round_trip, jitter, loss
        self.upstream_bytes, self.downstream_bytes = Counter(), Counter()
        """Bytes from and to each client, including headers and lost packets."""
        self.passed_count = self.lost_count = self.reordered_count = 0
        self.captured_bytes = bytearray()
        self._server = ("127.0.0.1", server_port)
        self._client_socket, self._server_sockets = _create_loopback_socket(), {}
        self.port = self._client_socket.getsockname()[1]
        self.rng, self._sequence = random.Random(seed), itertools.count()
        self._in_flight, self._last_sequence = [], {}

    def forward_packets(self, now):
        for packet, client in _receive_packets(self._client_socket):
            if client not in self._server_sockets:
                self._server_sockets[client] = _create_loopback_socket()
            self.upstream_bytes[client] += len(packet) + IP_UDP_HEADER_BYTES
            self._schedule_packet(now, packet, self._server_sockets[client], self._server)
        for client, server_socket in self._server_sockets.items():
            for packet, _ in _receive_packets(server_socket):
                self.downstream_bytes[client] += len(packet) + IP_UDP_HEADER_BYTES
                self._schedule_packet(now, packet, self._client_socket, client)
        while self._in_flight and self._in_flight[0][0] <= now:
            _, sequence, packet, sender, destination = heapq.heappop(self._in_flight)
            self.passed_count += 1
            self.reordered_count += sequence < self._last_sequence.get((sender, destination), 0)
            self._last_sequence[sender, destination] = sequence
            sender.sendto(packet, destination)

    def _schedule_packet(self, now, packet, sender, destination):
        self.captured_bytes += packet
        if self.rng.random() < self.loss:
            self.lost_count += 1
            return
        delay = self.round_trip / 2 + self.rng.uniform(-self.jitter, self.jitter)
        heapq.heappush(
            self._in_flight, (now + delay, next(self._sequence), packet, sender, destination)
        )

    def close(self):
        for udp_socket in (self._client_socket, *self._server_sockets.values()):
            udp_socket.close()

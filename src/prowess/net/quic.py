"""The QUIC transport. aioquic handles encryption and retransmission.

Reliable messages are length-prefixed, on one stream in each direction; unreliable ones are datagram
frames. Sockets are non-blocking, so a game loop drives the transport with no thread or event loop.
Only `close` starts a thread, which retransmits the last messages until they have arrived.
"""

import contextlib
import hmac
import ipaddress
import logging
import socket
import ssl
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from typing import Any

from aioquic.buffer import Buffer
from aioquic.quic import events
from aioquic.quic.configuration import SMALLEST_MAX_DATAGRAM_SIZE, QuicConfiguration
from aioquic.quic.congestion.base import register_congestion_control
from aioquic.quic.congestion.cubic import CubicCongestionControl
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicErrorCode, QuicPacketType, pull_quic_header
from cryptography.hazmat.primitives import hashes

from prowess.arguments import check_integer
from prowess.net.credentials import Credentials
from prowess.net.messages import MAX_STATE_BYTES, MAX_UNRELIABLE_BYTES
from prowess.net.quic_connection import FAULT_ERROR_CODE, Connection
from prowess.net.transport import Closed, Event, Opened, Received

log = logging.getLogger("prowess.net")
logging.getLogger("quic").addHandler(logging.NullHandler())

MAX_CONNECTIONS = 2048
MAX_PACKETS_PER_RECEIVE = 4096
SOCKET_BUFFER_BYTES = 1 << 22
MIN_CONGESTION_WINDOW_BYTES = 32 * SMALLEST_MAX_DATAGRAM_SIZE
MAX_TRANSMIT_DELAY_SECONDS = 0.1
BULK_TRANSFER_SECONDS = 1.0
MAX_PACING_LEAD_SECONDS = 0.1
MAX_HANDSHAKE_PACKETS = 8
LINGER_SECONDS, LINGER_POLL_SECONDS = 2.0, 0.01
_lingering_endpoints: set[_Endpoint] = set()


class _GameCongestionControl(CubicCongestionControl):
    """CUBIC with a floor: at 10% random loss, its window would not carry even the snapshots."""

    def on_packet_acked(self, **arguments: Any) -> None:
        super().on_packet_acked(**arguments)
        self.congestion_window = max(self.congestion_window, MIN_CONGESTION_WINDOW_BYTES)

    def on_packets_lost(self, **arguments: Any) -> None:
        super().on_packets_lost(**arguments)
        self.congestion_window = max(self.congestion_window, MIN_CONGESTION_WINDOW_BYTES)


register_congestion_control("prowess", _GameCongestionControl)


def _create_configuration(is_client: bool) -> QuicConfiguration:
    # The session has its own, shorter timeout.
    return QuicConfiguration(
        is_client=is_client,
        alpn_protocols=["prowess"],
        congestion_control_algorithm="prowess",
        max_datagram_frame_size=SMALLEST_MAX_DATAGRAM_SIZE,
        idle_timeout=600.0,
    )


class _Endpoint(ABC):
    def __init__(self, family: socket.AddressFamily) -> None:
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        with contextlib.suppress(OSError):  # some systems refuse a size instead of reducing it
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, SOCKET_BUFFER_BYTES)
        self._connections: list[Connection] = []
        self._connections_by_id: dict[bytes, Connection] = {}
        self._failure_events: list[Event] = []
        self._now = self._last_flush_time = self._pacing_lead_seconds = 0.0
        self._linger_thread: threading.Thread | None = None
        self._is_closed = self._should_stop_lingering = False

    @abstractmethod
    def _route_packet(self, packet: bytes) -> Connection | None: ...

    def _get_rejection_reason(self, handshake: events.HandshakeCompleted) -> str | None:
        return None

    def receive(self, now: float) -> list[Event]:
        self._now = now
        transport_events, self._failure_events = self._failure_events, []
        for _ in range(MAX_PACKETS_PER_RECEIVE):
            try:
                packet, address = self._socket.recvfrom(65536)
            except BlockingIOError:
                break
            except OSError:
                # Some systems report an earlier packet's delivery failure here.
                continue
            if connection := self._route_packet(packet):
                try:
                    self._receive_packet(connection, packet, address)
                except Exception as error:
                    self._fail_connection(connection, error)
        for connection in list(self._connections):
            try:
                timer = connection.quic.get_timer()
                if timer is not None and timer <= now:
                    connection.quic.handle_timer(now)
                transport_events += self._drain_events(connection)
            except Exception as error:
                self._fail_connection(connection, error)
        return transport_events

    def _receive_packet(self, connection: Connection, packet: bytes, address: Any) -> None:
        connection.quic.receive_datagram(packet, address, self._now)

    def _fail_connection(self, connection: Connection, error: Exception) -> None:
        """Close only `connection` after aioquic raised an exception while processing it."""
        log.warning("A connection failed: %r", error)
        self._failure_events.append(Closed(connection, f"the connection failed ({error!r})"))
        self._remove_connection(connection)

    def _drain_events(self, connection: Connection) -> Iterator[Event]:
        while event := connection.quic.next_event():
            if isinstance(event, events.HandshakeCompleted):
                if rejection_reason := self._get_rejection_reason(event):
                    yield connection.close_with_fault(rejection_reason)
                else:
                    connection.is_open = True
                    yield Opened(connection)
            elif isinstance(event, events.ConnectionIdIssued):
                self._connections_by_id[event.connection_id] = connection
            elif isinstance(event, events.ConnectionIdRetired):
                self._connections_by_id.pop(event.connection_id, None)
            elif isinstance(event, events.ConnectionTerminated):
                self._remove_connection(connection)
                fault = event.error_code == FAULT_ERROR_CODE and event.frame_type is None
                yield Closed(connection, event.reason_phrase or "the connection closed", fault)
            elif not connection.is_open:
                continue
            elif isinstance(event, events.DatagramFrameReceived):
                yield Received(connection, event.data)
            elif isinstance(event, events.StreamDataReceived):
                if len(event.data) >= MAX_UNRELIABLE_BYTES:
                    connection.bulk_transfer_end_time = self._now + BULK_TRANSFER_SECONDS
                yield from connection.read_messages(event)

    def _remove_connection(self, connection: Connection) -> None:
        connection.is_open = False
        self._connections = [other for other in self._connections if other is not connection]
        self._connections_by_id = {
            connection_id: other
            for connection_id, other in self._connections_by_id.items()
            if other is not connection
        }

    def send(self, peer: Any, data: bytes, reliable: bool) -> None:
        if peer.is_open and not peer.quic.is_closing():
            try:
                if not reliable:
                    return peer.queue_datagram(data, self._now)
                self._failure_events += peer.write_message(data, self._now)
            except Exception as error:
                self._fail_connection(peer, error)
            if len(data) >= MAX_UNRELIABLE_BYTES:
                peer.bulk_transfer_end_time = self._now + BULK_TRANSFER_SECONDS
        return None

    def flush(self, now: float) -> None:
        if now > self._last_flush_time:
            # Half of the time until the next flush, if that comes as soon as this one did.
            self._pacing_lead_seconds = min(
                (now - self._last_flush_time) / 2, MAX_PACING_LEAD_SECONDS
            )
            self._last_flush_time = now
        # In steady state an acknowledgement is sent with the next message, because a separate
        # packet costs as much as the input. Handshakes and bulk transfers are not delayed.
        for connection in list(self._connections):
            idle_seconds = now - connection.last_transmit_time
            if (
                connection.has_pending_data
                or connection.has_unsent_datagrams
                or not connection.is_open
                or now < connection.bulk_transfer_end_time
                or idle_seconds >= MAX_TRANSMIT_DELAY_SECONDS
            ):
                self._transmit_packets(connection, now)

    def _transmit_packets(self, connection: Connection, now: float) -> None:
        connection.has_pending_data, connection.last_transmit_time = False, now
        try:
            for packet, address in connection.build_packets(now, self._pacing_lead_seconds):
                # A failed send is equivalent to packet loss, which QUIC handles.
                with contextlib.suppress(OSError):
                    self._socket.sendto(packet, address)
        except Exception as error:
            self._fail_connection(connection, error)

    def drop(self, peer: Hashable) -> None:
        if isinstance(peer, Connection) and peer in self._connections:
            peer.quic.close(QuicErrorCode.NO_ERROR)
            self._transmit_packets(peer, self._now)
            self._remove_connection(peer)

    def close(self) -> None:
        """Close the connections. Those with recent reliable messages linger until those arrive."""
        if self._is_closed:
            return
        self._is_closed = True
        for connection in list(self._connections):
            is_open = connection.is_open and not connection.quic.is_closing()
            if is_open and self._now - connection.last_write_time < LINGER_SECONDS:
                connection.write_checkpoint()
                self._transmit_packets(connection, self._now)
            else:
                self.drop(connection)
        if not self._connections:
            self._socket.close()
            return
        _lingering_endpoints.add(self)
        # Not a daemon, so that a process that exits at once still delivers the messages.
        thread = threading.Thread(target=self._linger, name="prowess-net-close", daemon=False)
        try:
            thread.start()
            self._linger_thread = thread
        except RuntimeError:  # the interpreter is shutting down
            self._linger()

    def _linger(self) -> None:
        start_time, start_now = time.monotonic(), self._now
        try:
            while self._connections and not self._should_stop_lingering:
                time.sleep(LINGER_POLL_SECONDS)
                elapsed_seconds = time.monotonic() - start_time
                self.receive(start_now + elapsed_seconds)
                self.flush(self._now)
                for connection in list(self._connections):
                    if elapsed_seconds > LINGER_SECONDS or not connection.has_unread_data:
                        self.drop(connection)
        finally:
            for connection in list(self._connections):
                self.drop(connection)
            self._socket.close()
            _lingering_endpoints.discard(self)


def _release_port(port: int) -> None:
    """End the lingering of this process's closed servers on `port`, so that it can be bound."""
    for endpoint in list(_lingering_endpoints):
        if isinstance(endpoint, QuicServerTransport) and endpoint.port == port:
            endpoint._should_stop_lingering = True
            if endpoint._linger_thread:
                endpoint._linger_thread.join()


def _resolve_address(address: str, port: int) -> tuple[socket.AddressFamily, Any]:
    try:
        address_infos = socket.getaddrinfo(address, port, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError) as error:
        raise OSError(f"Cannot resolve address {address!r:.80}: {error}") from None
    # Prefer IPv4, so that a dual-stack name resolves identically on the server and its clients.
    family, _, _, _, resolved = min(address_infos, key=lambda info: info[0] != socket.AF_INET)
    return family, resolved


class QuicServerTransport(_Endpoint):
    """A server with a self-signed certificate that clients pin. Port 0 selects a free port."""

    def __init__(self, address: str, port: int, credentials: Credentials) -> None:
        family, resolved = _resolve_address(address, check_integer(port, "port", 0, 65535))
        super().__init__(family)
        _release_port(port)
        try:
            self._socket.bind(resolved)
        except OSError as error:
            self._socket.close()
            raise OSError(f"Cannot listen on {address} port {port}: {error.strerror}.") from None
        self.address: str = self._socket.getsockname()[0]
        self.port: int = self._socket.getsockname()[1]
        self._configuration = configuration = _create_configuration(is_client=False)
        configuration.certificate, configuration.private_key = credentials[:2]
        # Clients send little data, so a small flow-control window limits out-of-order buffering.
        configuration.max_data = configuration.max_stream_data = 16 * MAX_UNRELIABLE_BYTES
        self.fingerprint: bytes = credentials.certificate.fingerprint(hashes.SHA256())

    def _route_packet(self, packet: bytes) -> Connection | None:
        configuration = self._configuration
        try:
            header = pull_quic_header(Buffer(data=packet), configuration.connection_id_length)
        except ValueError:
            return None
        if existing := self._connections_by_id.get(header.destination_cid):
            return existing
        if (
            self._is_closed
            or header.packet_type != QuicPacketType.INITIAL
            or header.version not in configuration.supported_versions
            or len(packet) < SMALLEST_MAX_DATAGRAM_SIZE
        ):
            return None
        if len(self._connections) >= MAX_CONNECTIONS:
            evictable = next((other for other in self._connections if not other.is_open), None)
            if evictable is None:
                return None
            self._remove_connection(evictable)
        quic = QuicConnection(
            configuration=configuration, original_destination_connection_id=header.destination_cid
        )
        connection = Connection(quic, MAX_UNRELIABLE_BYTES)
        self._connections.append(connection)
        for connection_id in (header.destination_cid, quic.host_cid):
            self._connections_by_id[connection_id] = connection
        return connection


class QuicClientTransport(_Endpoint):
    """A client that accepts only the server whose certificate has the SHA-256 `fingerprint`."""

    def __init__(self, address: str, port: int, fingerprint: bytes) -> None:
        family, self._server_address = _resolve_address(
            address, check_integer(port, "port", 1, 65535)
        )
        super().__init__(family)
        self._fingerprint = bytes(fingerprint)
        if ipaddress.ip_address(self._server_address[0]).is_loopback:
            self._socket.bind(("127.0.0.1" if family == socket.AF_INET else "::1", 0))

    def connect(self, now: float) -> None:
        for connection in list(self._connections):
            self.drop(connection)
        configuration = _create_configuration(is_client=True)
        # This disables only certificate authority validation, which the fingerprint replaces.
        # The server must still sign the handshake with its certificate's key.
        configuration.verify_mode = ssl.CERT_NONE
        connection = Connection(QuicConnection(configuration=configuration), MAX_STATE_BYTES)
        connection.quic.connect(self._server_address, now)
        connection.has_pending_data = True
        self._connections.append(connection)

    def _route_packet(self, packet: bytes) -> Connection | None:
        return self._connections[0] if self._connections else None

    def _receive_packet(self, connection: Connection, packet: bytes, address: Any) -> None:
        super()._receive_packet(connection, packet, address)
        if not connection.is_open and address == self._server_address:
            # aioquic discards a packet that overtook its key, which delays the join by a timeout.
            for earlier_packet in connection.handshake_packets:
                super()._receive_packet(connection, earlier_packet, address)
            if len(connection.handshake_packets) < MAX_HANDSHAKE_PACKETS:
                connection.handshake_packets.append(packet)

    def _get_rejection_reason(self, handshake: events.HandshakeCompleted) -> str | None:
        fingerprints = [
            certificate.fingerprint(hashes.SHA256())
            for certificate in handshake.peer_certificates[:1]
        ]
        if fingerprints and hmac.compare_digest(fingerprints[0], self._fingerprint):
            return None
        return (
            "The server's certificate does not match the join code. "
            "Ask the host for the current code."
        )

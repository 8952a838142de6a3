"""One QUIC connection: the framing of reliable messages, and the queue of unreliable ones."""

import secrets
from collections import deque
from collections.abc import Iterator
from math import inf
from typing import Any

from aioquic.quic import events
from aioquic.quic.connection import QuicConnection

from prowess.net.transport import Closed, Event, Received

CHECKPOINT_INTERVAL_BYTES = 1 << 16
MAX_UNREAD_BYTES = 1 << 20
"""Bytes that a peer may leave unread, in addition to twice the largest message sent to it."""
MAX_DATAGRAM_AGE_SECONDS = 0.12
"""On a congested link, an older datagram is discarded, so that it does not delay newer ones."""
MAX_SUBMITTED_DATAGRAMS = 8  # to aioquic, whose queue cannot be shortened
MAX_URGENT_BYTES, MAX_URGENT_DATAGRAMS = 300, 64
"""Small datagrams, such as input, pongs and own states, bypass the queue of large ones."""
FAULT_ERROR_CODE = 1
_LENGTH_PREFIX_BYTES = 4
_PACKET_BYTES = 1200
_MIN_PACKET_OVERHEAD_BYTES = 18  # flags, a packet number and the authentication tag
# A prefix with one of these bits has a nonce instead of a length, and no message follows it.
_CHECKPOINT, _ECHO, _NONCE_BITS = 1 << 31, 1 << 30, 30
# The QUIC ids of each side's first unidirectional stream.
_CLIENT_STREAM_ID, _SERVER_STREAM_ID = 2, 3


class Connection:
    """One QUIC connection. The object itself is the `peer` in transport events."""

    def __init__(self, quic: QuicConnection, max_message_bytes: int) -> None:
        self.quic, self.max_message_bytes = quic, max_message_bytes
        self.is_open = self.has_pending_data = False
        self.bulk_transfer_end_time = self.last_transmit_time = 0.0
        self.last_write_time = -inf
        self.handshake_packets: list[bytes] = []
        self._datagrams: deque[tuple[float, bytes]] = deque()
        self._submitted_sizes: deque[int] = deque()
        """Of the datagrams that aioquic holds."""
        self._largest_sent_bytes = self._unsent_stream_bytes = 0
        self._written_bytes = self._checkpoint_bytes = self._read_bytes = 0
        self._checkpoints: deque[tuple[int, int]] = deque()
        self.send_stream_id = (
            _CLIENT_STREAM_ID if quic.configuration.is_client else _SERVER_STREAM_ID
        )
        self.receive_stream_id = (
            _SERVER_STREAM_ID if quic.configuration.is_client else _CLIENT_STREAM_ID
        )
        self._receive_buffer = bytearray()

    def close_with_fault(self, reason: str) -> Closed:
        self.is_open, self.has_pending_data = False, True
        self.quic.close(FAULT_ERROR_CODE, reason_phrase=reason)
        return Closed(self, reason, fault=True)

    def _write_prefix(self, prefix: int, data: bytes = b"") -> None:
        data = prefix.to_bytes(_LENGTH_PREFIX_BYTES, "little") + data
        self.quic.send_stream_data(self.send_stream_id, data)
        self._unsent_stream_bytes += len(data)
        self._written_bytes, self.has_pending_data = self._written_bytes + len(data), True

    @property
    def has_unsent_datagrams(self) -> bool:
        return bool(self._datagrams or self._submitted_sizes)

    @property
    def has_unread_data(self) -> bool:
        """Whether the peer has yet to echo a checkpoint."""
        return bool(self._checkpoints) and not self.quic.is_closing()

    def queue_datagram(self, data: bytes, now: float) -> None:
        if len(data) <= MAX_URGENT_BYTES and len(self._submitted_sizes) < MAX_URGENT_DATAGRAMS:
            self._submit_datagram(data)
        else:
            self._datagrams.append((now, data))

    def _submit_datagram(self, data: bytes) -> None:
        self._submitted_sizes.append(len(data))
        self.quic.send_datagram_frame(data)

    def build_packets(self, now: float, max_lead_seconds: float) -> Iterator[tuple[bytes, Any]]:
        """Yield the packets to send, and their addresses.

        aioquic's pacer releases at most 16 packets at one instant, and expects to be called again
        within milliseconds. A backlog is therefore paced as of up to `max_lead_seconds` later.
        It also sends datagrams before stream data, so the queue waits for the stream.
        """
        datagrams, sizes, lead_seconds = self._datagrams, self._submitted_sizes, 0.0
        while datagrams and now - datagrams[0][0] > MAX_DATAGRAM_AGE_SECONDS:
            datagrams.popleft()
        while True:
            is_stream_first = self._unsent_stream_bytes > _PACKET_BYTES
            while datagrams and len(sizes) < MAX_SUBMITTED_DATAGRAMS and not is_stream_first:
                self._submit_datagram(datagrams.popleft()[1])
            for packet, address in self.quic.datagrams_to_send(now + lead_seconds):
                # aioquic fills a packet with datagrams in order, before any stream data.
                byte_count = len(packet) - _MIN_PACKET_OVERHEAD_BYTES
                while sizes and sizes[0] < byte_count:
                    byte_count -= sizes.popleft()
                self._unsent_stream_bytes = max(self._unsent_stream_bytes - byte_count, 0)
                yield packet, address
            if sizes or (is_stream_first and self._unsent_stream_bytes > _PACKET_BYTES):
                if lead_seconds >= max_lead_seconds:
                    return
                lead_seconds += max_lead_seconds / 4
            elif not datagrams:
                return

    def write_checkpoint(self) -> None:
        """Ask the peer to prove that it has read everything so far, by echoing a nonce."""
        nonce, self._checkpoint_bytes = secrets.randbits(_NONCE_BITS), self._written_bytes
        self._checkpoints.append((nonce, self._written_bytes))
        self._write_prefix(_CHECKPOINT | nonce)

    def write_message(self, data: bytes, now: float) -> Iterator[Event]:
        self._write_prefix(len(data), data)
        self.last_write_time = now
        self._largest_sent_bytes = max(self._largest_sent_bytes, len(data))
        # aioquic buffers without limit, so the transport must know how far the peer has read.
        if self._written_bytes - self._checkpoint_bytes >= CHECKPOINT_INTERVAL_BYTES:
            self.write_checkpoint()
        unread_bytes = self._written_bytes - self._read_bytes
        limit = MAX_UNREAD_BYTES + 2 * self._largest_sent_bytes
        if unread_bytes > limit:
            yield self.close_with_fault(
                f"Dropped for leaving {unread_bytes:,} bytes unread (limit {limit:,})."
            )

    def _handle_checkpoint(self, prefix: int) -> bool:
        """Return False unless `prefix` is a checkpoint or the expected echo."""
        nonce = prefix % (1 << _NONCE_BITS)
        if prefix & _CHECKPOINT and self._written_bytes - self._read_bytes < MAX_UNREAD_BYTES:
            self._write_prefix(_ECHO | nonce)
            return True
        if self._checkpoints and prefix == _ECHO | self._checkpoints[0][0]:
            self._read_bytes = self._checkpoints.popleft()[1]
            return True
        return False

    def read_messages(self, event: events.StreamDataReceived) -> Iterator[Event]:
        if event.stream_id != self.receive_stream_id:
            yield self.close_with_fault(
                f"Dropped for using stream {event.stream_id}, expected {self.receive_stream_id}."
            )
            return
        buffer = self._receive_buffer
        buffer += event.data
        while len(buffer) >= _LENGTH_PREFIX_BYTES:
            size = int.from_bytes(buffer[:_LENGTH_PREFIX_BYTES], "little")
            if size >= _ECHO and self._handle_checkpoint(size):
                del buffer[:_LENGTH_PREFIX_BYTES]
                continue
            if size > self.max_message_bytes:
                yield self.close_with_fault(
                    f"Dropped for a message of {size:,} bytes (limit {self.max_message_bytes:,})."
                )
                return
            if len(buffer) < _LENGTH_PREFIX_BYTES + size:
                return
            yield Received(self, bytes(buffer[_LENGTH_PREFIX_BYTES : _LENGTH_PREFIX_BYTES + size]))
            del buffer[: _LENGTH_PREFIX_BYTES + size]

"""The transport protocol and its events. `quic.py` implements it, and so can a game."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, Protocol


class Opened(NamedTuple):
    """A connection is established. `peer` is any hashable that is unique to the connection."""

    peer: Hashable


class Received(NamedTuple):
    peer: Hashable
    data: bytes


class Closed(NamedTuple):
    """A connection closed, or failed to open. With `fault`, the client does not retry."""

    peer: Hashable
    reason: str
    fault: bool = False


Event = Opened | Received | Closed


class Transport(Protocol):
    """Non-blocking message delivery, responsible for encryption and server authentication."""

    def receive(self, now: float) -> Iterable[Event]:
        """Return the events since the last call."""

    def send(self, peer: Hashable, data: bytes, reliable: bool) -> None:
        """Queue `data`. Only `reliable` messages are guaranteed to arrive once and in order."""

    def flush(self, now: float) -> None:
        """Send buffered data. It is called at least once in every update."""

    def drop(self, peer: Hashable) -> None:
        """Close one connection. A `Closed` event is optional."""

    def close(self) -> None:
        """Close all connections permanently."""


class ClientTransport(Transport, Protocol):
    def connect(self, now: float) -> None:
        """Open a new connection to the server, replacing any existing one."""


class Disconnected(ConnectionError):
    """The session has ended for this client. The message states the reason."""

"""Shares one transport between several servers. A connection's token selects its server."""

import hashlib
from collections.abc import Hashable, Iterable

from prowess.net.codec import decode_message, encode_message
from prowess.net.messages import Hello, ProtocolError, Rejection
from prowess.net.server import LINGER_SECONDS, get_hello_rejection
from prowess.net.transport import Closed, Event, Opened, Received, Transport

HELLO_TIMEOUT_SECONDS = 10.0


def _hash_token(token: str) -> bytes:
    """Tokens are looked up by digest, so that the time of a lookup reveals nothing of them."""
    return hashlib.sha256(token.encode()).digest()


class MatchTransport:
    """One server's view of the shared transport."""

    def __init__(self, router: Router, token_hash: bytes) -> None:
        self._router, self._token_hash = router, token_hash
        self.events: list[Event] = []

    def receive(self, now: float) -> Iterable[Event]:
        events, self.events = self.events, []
        return events

    def send(self, peer: Hashable, data: bytes, reliable: bool) -> None:
        self._router.transport.send(peer, data, reliable)

    def flush(self, now: float) -> None:
        pass

    def drop(self, peer: Hashable) -> None:
        self._router.routes.pop(peer, None)
        self._router.transport.drop(peer)

    def close(self) -> None:
        del self._router.matches[self._token_hash]
        for peer in [peer for peer, match in self._router.routes.items() if match is self]:
            self._router.drop_after_linger(peer)


class Router:
    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self.matches: dict[bytes, MatchTransport] = {}
        self.routes: dict[Hashable, MatchTransport] = {}
        self._hello_deadlines: dict[Hashable, float] = {}
        self._drop_times: dict[Hashable, float] = {}
        self._now = 0.0

    def add_match(self, token: str) -> MatchTransport:
        token_hash = _hash_token(token)
        if token_hash in self.matches:
            raise ValueError("A match with this name is running. Close it, or use another name.")
        self.matches[token_hash] = match = MatchTransport(self, token_hash)
        return match

    def drop_after_linger(self, peer: Hashable) -> None:
        self.routes.pop(peer, None)
        self._drop_times[peer] = self._now + LINGER_SECONDS

    def route_events(self, now: float) -> None:
        self._now = now
        for event in self.transport.receive(now):
            if match := self.routes.get(event.peer):
                match.events.append(event)
            elif isinstance(event, Opened):
                self._hello_deadlines[event.peer] = now + HELLO_TIMEOUT_SECONDS
            elif self._hello_deadlines.pop(event.peer, None) and not isinstance(event, Closed):
                self._route_hello(event)
        for deadlines in (self._hello_deadlines, self._drop_times):
            for peer in [peer for peer, deadline in deadlines.items() if now > deadline]:
                del deadlines[peer]
                self.transport.drop(peer)

    def _route_hello(self, event: Received) -> None:
        try:
            hello = decode_message(event.data)
            if not isinstance(hello, Hello):
                raise ProtocolError(f"expected Hello, got {type(hello).__name__}")
            match = self.matches.get(_hash_token(hello.token))
            reason = get_hello_rejection(hello, match is not None)
        except ProtocolError as error:
            match, reason = None, f"Dropped for an invalid message: {error}."
        if match and not reason:
            self.routes[event.peer] = match
            match.events += [Opened(event.peer), event]
        else:
            self.transport.send(event.peer, encode_message(Rejection(reason or "")), True)
            self.drop_after_linger(event.peer)

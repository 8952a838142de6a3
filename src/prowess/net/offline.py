"""Single-player sessions, so that one `Game` and one game loop also work with no network."""

from collections.abc import Hashable, Iterable
from typing import Any

from prowess.net.game import Game
from prowess.net.server import Server
from prowess.net.transport import Event


class _NullTransport:
    def receive(self, now: float) -> Iterable[Event]:
        return ()

    def send(self, peer: Hashable, data: bytes, reliable: bool) -> None: ...

    def flush(self, now: float) -> None: ...

    def drop(self, peer: Hashable) -> None: ...

    def close(self) -> None: ...


def play_offline(game: Game, *, data: Any = None) -> Server:
    """Return a server whose only player is local, with the join data `data`.

    It opens no socket, and needs no extra.
    """
    return Server(game, _NullTransport(), "offline", plays=True, data=data, grace=0)

"""The base class of `Server` and `Client`, so that one game loop works with both."""

import time
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, Self

from prowess.arguments import check_number
from prowess.net.codec import encode_message
from prowess.net.cue_reconciliation import Update
from prowess.net.game import Game
from prowess.net.inputs import Input
from prowess.net.messages import MAX_TEXT_LENGTH, Message
from prowess.net.simulation import Simulation
from prowess.net.transport import Transport
from prowess.world import Actor, World


def check_secret(text: str, name: str) -> str:
    if not isinstance(text, str):
        raise ValueError(f"{name} must be a string, not {type(text).__name__}.")
    if not 0 < (size := len(text.encode())) <= MAX_TEXT_LENGTH:
        raise ValueError(f"{name} must be 1 to {MAX_TEXT_LENGTH} bytes long, not {size}.")
    return text


class Session(ABC):
    def __init__(
        self, game: Game, transport: Transport, token: str, timeout: float, is_server: bool
    ) -> None:
        self.game = game
        self.seat: int | None = None
        """The local player's seat."""
        self.transport = transport
        self.alpha = 1.0
        """The time since the last tick as a fraction of a tick, for `Scene.update`."""
        self._token = check_secret(token, "token")
        self._timeout = check_number(timeout, "timeout", 0.1, 1e6)
        self._simulation = Simulation(game, is_server)
        self._start_time: float | None = None
        self._now = 0.0
        self._is_closed = False

    @property
    def world(self) -> World:
        """The current world. Modify it only in the game's methods."""
        return self._simulation.world

    @property
    def tick(self) -> int:
        return self._simulation.tick

    @property
    def players(self) -> dict[int, Actor]:
        """Each seat's actor. A replicating client has only those that are relevant to it."""
        return self._simulation.players

    @property
    def actor(self) -> Actor | None:
        """The local player's actor, or None if there is none yet."""
        actor_id = None if self.seat is None else self._simulation.actor_ids.get(self.seat)
        return None if actor_id is None else self._simulation.get_actor(actor_id)

    def update(self, input: Input | None = None, now: float | None = None) -> Update:
        """Run due ticks without blocking. Call it every frame; `now` defaults to `monotonic()`."""
        if self._is_closed:
            raise RuntimeError("This session is closed. Create a new one to host or join again.")
        now = time.monotonic() if now is None else check_number(now, "now")
        if self._start_time is None:
            self._start_time = now
        self._now = max(self._now, now - self._start_time)
        update = self._update(input)
        self.transport.flush(self._now)
        return update

    def find_actor(self, number: int) -> Actor | None:
        """Return the living actor with this `number`, which is the same on every machine."""
        actors = self.world.actors
        return next(iter(actors[actors.number == number]), None)

    @abstractmethod
    def send(self, name: str, value: Any = None) -> None:
        """Send one of `Game.client_messages` as the local player."""

    @abstractmethod
    def _update(self, input: Input | None) -> Update: ...

    @abstractmethod
    def _send_disconnect(self) -> None: ...

    def _send_message(self, peer: Hashable, message: Message, reliable: bool = True) -> None:
        self.transport.send(peer, encode_message(message), reliable)

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._send_disconnect()
            self.transport.flush(self._now)
            self.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

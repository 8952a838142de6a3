"""The interface that a game implements for network play."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from prowess.bake import Catalog
from prowess.net.game_messages import Message
from prowess.net.inputs import Input, Request
from prowess.world import Actor, Actors, World
from prowess.world.replication import Visibility


@dataclass
class Player:
    """A player during one tick. To respawn it or replace its actor, set `actor`."""

    seat: int
    actor: Actor
    input: Input


class Game(ABC):
    """A game's rules. With replication, the server runs them all, and a client only `control`.

    In lockstep every client runs them all too, so they must be deterministic.
    """

    mode: Literal["replication", "lockstep"] = "replication"
    tick_rate: int = 60
    max_players: int = 8
    abilities: Sequence[str] = ()
    """The abilities that players may request. The world's activation checks still apply."""
    buttons: Sequence[str] | None = None
    """The buttons that players may press. The default is the catalog's buttons."""
    version: str = ""
    """Change it with the game's code: the server rejects a client with a different version."""

    request_values: Mapping[str, Mapping[str, tuple[float, float]]] = {}
    """By ability, the (minimum, maximum) of each caller value that a request may carry."""
    join_type: Any = None
    """The type of the data with which a client joins."""
    client_messages: Mapping[str, Any] = {}
    """The type of each message that a player may send, by name. None means no value."""
    server_messages: Mapping[str, Any] = {}
    message_rate: float = 10.0
    """The messages per second that one player may send."""

    send_rate: float = 15.0
    """This and the members below it apply to replication only. Snapshots per second."""
    byte_budget: int = 16_000
    """Bytes per second to one client."""
    view_distance: float | None = None
    line_of_sight: bool = False
    stealth_tag: str | None = None
    max_relevant: int = 1000
    """The most actors and projectiles that one client receives: the nearest."""
    max_effect_instances: int = 64
    """The most instances of one effect on another actor that a client receives: the newest."""
    max_rewind: float = 0.5
    """The most seconds by which a player's targets are rewound. 0 disables lag compensation."""
    attribute_visibility: Mapping[str, Visibility] = {}
    tag_visibility: Mapping[str, Visibility] = {}
    effect_visibility: Mapping[str, Visibility] = {}

    join_data: dict[int, Any]
    """Each seat's validated join data. A replicating client has only its own."""
    _queue_message: Callable[[str, Any, Collection[int] | None], None]

    @abstractmethod
    def make_world(self) -> World:
        """Return the server's initial world."""

    def load_catalog(self) -> Catalog:
        """Return a replicating client's catalog. Override it to avoid `make_world` on clients."""
        return self.make_world().catalog

    def check_join(self, world: World, data: Any) -> str | None:
        """On the server, return the reason to reject a client with this join data, or None.

        It is not called for a player who reconnects with unchanged data.
        """
        return None

    def receive(self, world: World, player: Player, message: Message) -> None:  # noqa: B027
        """Handle a player's message, at the start of the tick on which it was sent."""

    def send(self, name: str, value: Any = None, seats: Collection[int] | None = None) -> None:
        """Send a message to the players in `seats`, by default all. On a client, do nothing."""
        self._queue_message(name, value, seats)

    def is_relevant(self, world: World, seat: int, viewer: Actor, actors: Actors) -> Any:
        """Return a mask of the `actors` that `seat` receives, of those the other rules pass."""
        return True

    @abstractmethod
    def join(self, world: World, seat: int) -> Actor:
        """Spawn the actor of a new player."""

    def leave(self, world: World, seat: int, actor: Actor) -> None:
        actor.despawn()

    def control(self, world: World, player: Player) -> None:
        """Pass a living player's input to its actor. A client also runs it, to predict."""
        actor, input, catalog = player.actor, player.input, world.catalog
        for button in catalog.buttons:
            if self.buttons is None or button in self.buttons:
                (actor.press if button in input.buttons else actor.release)(button)
        actor.aim = input.aim
        kind = actor.kind
        if kind is not None and catalog.tables["kinds"]["has_movement"][catalog.kinds.id(kind)]:
            actor.move = input.move
        for request in input.requests:
            ability, aim, values = Request(request) if isinstance(request, str) else request
            if isinstance(aim, Actor):
                actor.activate(ability, target=aim, values=values)
            else:
                actor.activate(ability, point=aim, values=values)

    def tick(self, world: World, players: Sequence[Player], dt: float) -> None:
        """Run one tick: for example, spawn enemies, then step the world once."""
        world.step(dt)


def overrides_method(game: Game, name: str) -> bool:
    """Return True if the class of `game`, or the instance itself, replaces the default method."""
    return getattr(getattr(game, name), "__func__", None) is not getattr(Game, name)

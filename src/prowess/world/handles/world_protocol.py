"""The part of `World` that handles and results use, so that they need not import it."""

from typing import Any, Protocol

from prowess.arguments import Integers
from prowess.bake import Catalog
from prowess.world.runtime.engine import Engine


class WorldProtocol[ActorType = Any, ActorsType = Any](Protocol):
    catalog: Catalog
    _result_schemas: dict[str, Any]
    _cue_feeds: list[Any]
    _has_step_observers: bool
    _recording: Any
    _actor_type: Any

    @property
    def _engine(self) -> Engine: ...

    def _create_actor_handle(self, handle: int, view_cache: Any = None, /) -> ActorType: ...

    def _create_actors_handle(self, ids: Integers, generations: Any = None, /) -> ActorsType: ...

"""Scene synchronisation: keeps an engine's objects in step with a world."""

from collections.abc import Callable, Iterable
from math import inf
from typing import Any

from prowess.arguments import check_number
from prowess.presentation.layers import ActorLayer, Layer, ProjectileLayer
from prowess.presentation.subscription import Presenter
from prowess.world import Actor, World
from prowess.world.replication import ReplicaWorld


class Scene(Presenter):
    """Creates, moves and destroys engine objects as actors and projectiles come and go.

    It compares states instead of following events, so it is also correct after a restore, a
    reload or a network correction. An entity that moves over `teleport_distance` in one tick is
    not interpolated.
    """

    def __init__(self, world: World, *, teleport_distance: float = inf) -> None:
        super().__init__(world, auto=False)
        if teleport_distance != inf:
            teleport_distance = check_number(teleport_distance, "teleport_distance", 0, 1e100)
        self._teleport_distance = teleport_distance
        self._layers: list[Layer] = []
        self._is_updating = False

    def add_actor_layer[T](
        self,
        create: Callable[[Actor], T],
        destroy: Callable[[T], object] | None = None,
        update: Callable[[ActorLayer[T]], object] | None = None,
        *,
        kinds: str | Iterable[str] | None = None,
        zone: int | None = None,
    ) -> ActorLayer[T]:
        """Keep the result of `create(actor)` for each enabled actor of `kinds` in `zone`.

        Each `Scene.update` calls `destroy(object)` for those that have gone, `create` for the new
        ones, and then `update(layer)` once.
        """
        layer = ActorLayer(self.world, create, destroy, update, kinds, zone)
        self._layers.append(layer)
        return layer

    def add_projectile_layer[T](
        self,
        create: Callable[[Any], T],
        destroy: Callable[[T], object] | None = None,
        update: Callable[[ProjectileLayer[T]], object] | None = None,
        *,
        abilities: str | Iterable[str] | None = None,
        zone: int | None = None,
    ) -> ProjectileLayer[T]:
        """As `add_actor_layer`, for projectiles. `create` takes a record of `world.projectiles`."""
        layer = ProjectileLayer(self.world, create, destroy, update, abilities, zone)
        self._layers.append(layer)
        return layer

    def remove_layer(self, layer: Layer) -> None:
        """Destroy the objects of `layer`, and stop updating it."""
        if layer not in self._layers:
            raise ValueError("layer is not in this scene.")
        layer.clear()
        self._layers.remove(layer)

    def update(self, alpha: float = 1.0) -> None:
        """Synchronise each layer, at `alpha` between the previous tick (0) and the last one (1)."""
        alpha = self._resolve_alpha(alpha)
        if self._is_updating:
            raise RuntimeError("Scene.update() was called from a callback of the same scene.")
        world, self._is_updating = self.world, True
        predicted_id = world.predicted_id if isinstance(world, ReplicaWorld) else None
        try:
            for layer in tuple(self._layers):
                if layer in self._layers:
                    layer._synchronize(alpha, self._teleport_distance, predicted_id)
        finally:
            self._is_updating = False

    def close(self) -> None:
        """Destroy every object, and remove the layers."""
        for layer in tuple(self._layers):
            self.remove_layer(layer)

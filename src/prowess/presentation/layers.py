"""The layers of a scene: an engine object and a transform for each actor or projectile."""

from collections.abc import Callable, Iterable, Iterator
from math import tau
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import MAX_INTEGER, Floats, Integers, check_integer
from prowess.bake import Catalog, Names
from prowess.presentation.subscription import check_callback
from prowess.world import Actor, Actors, Table, World

Mask = NDArray[np.bool_]
_NO_ROWS: Integers = np.empty(0, np.int64)
_YAW = 3


class Entities(NamedTuple):
    """The actors or projectiles of a layer, in ascending order of id."""

    ids: Integers
    kinds: Any
    transforms: Floats
    """The rows x, y, z and yaw, with a column for each entity."""
    source: Any
    """`Actors`, or a table of projectiles."""


class Layer[T = Any]:
    """Engine objects that follow entities. Its arrays have one row per entity, in order of id."""

    def __init__(
        self,
        world: World,
        create: Callable[[Any], T],
        destroy: Callable[[T], object] | None,
        update: Callable[[Self], object] | None,
        names: str | Iterable[str] | None,
        zone: int | None,
    ) -> None:
        check_callback(create)
        for callback in (destroy, update):
            if callback is not None:
                check_callback(callback)
        self.world = world
        self._create, self._destroy = create, destroy
        self._update: Callable[[Any], object] | None = update
        self._names = None if names is None else [names] if isinstance(names, str) else list(names)
        for name in self._names or ():
            self._get_kind_names(world.catalog).id(name)
        self._zone = None if zone is None else check_integer(zone, "zone", 0, MAX_INTEGER)
        self._kind_mask_cache: tuple[Catalog | None, Mask] = (None, np.empty(0, bool))
        self._entities = self._read_entities(is_empty=True)
        self._catalog, self._frame = world.catalog, world.frame
        self._has_object = np.empty(0, bool)
        self._transforms = self._last_transforms = self._tick_deltas = self._entities.transforms
        self.objects: NDArray[Any] = np.empty(0, object)
        """What `create` returned for each entity."""
        self.created_rows = _NO_ROWS
        """The rows that are new in the last update."""
        self.previous_rows: Integers | None = None
        """Each row's index before the last update, or -1. None if no row was added or removed."""

    def _get_kind_names(self, catalog: Catalog) -> Names:
        raise NotImplementedError

    def _read_entities(self, *, is_empty: bool = False) -> Entities:
        raise NotImplementedError

    def _get_owner_ids(self) -> Integers:
        """Return the id of the actor whose prediction moves each entity on a client."""
        raise NotImplementedError

    def _get_valid_mask(self) -> Mask:
        """Return which rows may keep their objects, if their entities are still present."""
        return self._has_object

    def _iterate_entities(self, entities: Entities, rows: Integers) -> Iterator[Any]:
        return iter(entities.source[rows])

    def __len__(self) -> int:
        return len(self.objects)

    @property
    def ids(self) -> Integers:
        return self._entities.ids

    @property
    def kind(self) -> Any:
        """Each actor's kind or projectile's ability, as codes that compare with names."""
        return self._entities.kinds

    @property
    def position(self) -> Floats:
        """The interpolated (x, y, z) of each entity."""
        return self._transforms[:_YAW].T

    @property
    def yaw(self) -> Floats:
        """The interpolated yaw of each entity, in radians: 0 faces +z, and π/2 faces +x."""
        return self._transforms[_YAW]

    @property
    def moved_rows(self) -> Integers:
        """The rows whose `position` or `yaw` changed in the last update, and the new ones."""
        if len(self.created_rows) == len(self):
            return self.created_rows
        last = self._last_transforms
        if self.previous_rows is not None:
            last = last.take(self.previous_rows, 1)
        is_moved = np.logical_or.reduce(self._transforms != last)
        is_moved[self.created_rows] = True
        return np.flatnonzero(is_moved)

    def _find_row(self, entity: Any) -> int | None:
        if isinstance(entity, Actor) and entity.world is not self.world:
            raise ValueError(f"{entity!r} is an actor of another world.")
        if entity is None:
            return None
        entity_id = check_integer(getattr(entity, "id", entity), "entity", 0, 2**63 - 1)
        row = int(self.ids.searchsorted(entity_id))
        is_found = row < len(self) and self.ids[row] == entity_id and self._has_object[row]
        return row if is_found else None

    def get_object(self, entity: Any) -> T | None:
        """Return the object of an actor, a projectile record or an id, or None."""
        row = self._find_row(entity)
        return None if row is None else self.objects[row]

    def get_position(self, entity: Any) -> tuple[float, float, float] | None:
        """Return the interpolated (x, y, z) of an actor, a projectile record or an id, or None."""
        row = self._find_row(entity)
        if row is None:
            return None
        x, y, z = self._transforms[:_YAW, row].tolist()
        return x, y, z

    def clear(self) -> None:
        """Destroy every object. The next update creates them again."""
        self._destroy_rows(np.flatnonzero(self._has_object))

    def _compute_filter_mask(self, source: Any, kinds: Any) -> Mask | None:
        """Return which entities of `source` match the names and zone, or None with no filter."""
        mask = None if self._zone is None else source.zone == self._zone
        if self._names is None:
            return mask
        catalog = self.world.catalog
        if self._kind_mask_cache[0] is not catalog:
            is_listed = np.isin(list(self._get_kind_names(catalog)), self._names)
            # The extra entry is for the code -1: an entity with no kind or ability.
            self._kind_mask_cache = (catalog, np.append(is_listed, False))
        kind_mask: Mask = self._kind_mask_cache[1][np.asarray(kinds)]
        return kind_mask if mask is None else mask & kind_mask

    def _match_rows(self, entities: Entities) -> Integers | None:
        """Return the row of each of `entities`, or -1. Return None if the rows are unchanged."""
        old, is_valid = self._entities, self._get_valid_mask()
        old_kinds, new_kinds = np.asarray(old.kinds), np.asarray(entities.kinds)
        if self._catalog is not self.world.catalog:
            codes = self._get_kind_names(self.world.catalog).ids
            old_names = self._get_kind_names(self._catalog)
            old_kinds = np.array([*(codes.get(name, -2) for name in old_names), -1])[old_kinds]
        # Usually the valid rows come first, in their old order, and need no search.
        kept_rows = slice(None) if is_valid.all() else np.flatnonzero(is_valid)
        kept_count = len(kept_ids := old.ids[kept_rows])
        if np.array_equal(kept_ids, entities.ids[:kept_count]) and np.array_equal(
            old_kinds[kept_rows], new_kinds[:kept_count]
        ):
            if kept_count == len(old.ids) == len(entities.ids):
                return None
            rows = np.full(len(entities.ids), -1)
            rows[:kept_count] = np.flatnonzero(is_valid)
            return rows
        rows = np.minimum(old.ids.searchsorted(entities.ids), len(old.ids) - 1)
        # After a restore, an id may belong to an entity of another kind.
        is_kept = (old.ids[rows] == entities.ids) & (old_kinds[rows] == new_kinds) & is_valid[rows]
        return np.where(is_kept, rows, -1)

    def _destroy_rows(self, rows: Integers) -> None:
        has_object, objects, destroy = self._has_object, self.objects, self._destroy
        for row in rows.tolist():
            has_object[row] = False  # first, so that an exception does not repeat the call
            if destroy:
                destroy(objects[row])

    def _create_objects(self, entities: Entities, rows: Integers) -> NDArray[Any]:
        """Return an object for each of `rows`. If `create` raises, destroy those made so far."""
        objects: list[T] = []
        try:
            objects.extend(map(self._create, self._iterate_entities(entities, rows)))
        except BaseException:
            for engine_object in objects if self._destroy else ():
                self._destroy(engine_object)  # type: ignore[misc]
            raise
        return np.fromiter(objects, object, len(objects))

    def _replace_rows(self, entities: Entities, previous_rows: Integers) -> None:
        """Destroy and create objects, and reorder the arrays to match `entities`."""
        is_removed = np.append(self._has_object, False)
        is_removed[previous_rows] = False
        self._destroy_rows(np.flatnonzero(is_removed))
        created_rows = np.flatnonzero(previous_rows < 0)
        created_objects = self._create_objects(entities, created_rows)

        def reorder(array: NDArray[Any], created_values: Any) -> NDArray[Any]:
            shape = (*array.shape[:-1], len(previous_rows))
            source = array if len(self) else np.zeros(shape, array.dtype)
            result = source.take(previous_rows, -1, mode="clip")
            result[..., created_rows] = created_values
            return result

        created_transforms = entities.transforms[:, created_rows]
        old_transforms = reorder(self._entities.transforms, created_transforms)
        self._entities = self._entities._replace(transforms=old_transforms)
        if self._frame == self.world.frame:  # otherwise they are computed again
            self._tick_deltas = reorder(self._tick_deltas, 0.0)
        self.objects = reorder(self.objects, created_objects)
        self._has_object, self.created_rows = np.ones(len(previous_rows), bool), created_rows

    def _compute_tick_deltas(
        self, transforms: Floats, tick_count: int, teleport_distance: float
    ) -> Floats:
        """Return the mean change of each transform in one of the last `tick_count` ticks."""
        deltas = transforms - self._entities.transforms
        deltas[_YAW] -= tau * np.rint(deltas[_YAW] * (1 / tau))  # the shorter way round
        if tick_count > 1:
            deltas /= tick_count
        if teleport_distance < np.inf:
            squared_distances = np.einsum("ij,ij->j", deltas[:_YAW], deltas[:_YAW])
            deltas[:, squared_distances > teleport_distance * teleport_distance] = 0
        return deltas

    def _synchronize(
        self, alpha: float, teleport_distance: float, predicted_id: int | None
    ) -> None:
        entities = self._read_entities()
        previous_rows = self._match_rows(entities)
        if previous_rows is None:
            self.created_rows = _NO_ROWS
        else:
            self._replace_rows(entities, previous_rows)
        tick_count = self.world.frame - self._frame
        if tick_count > 0:
            self._tick_deltas = self._compute_tick_deltas(
                entities.transforms, tick_count, teleport_distance
            )
        elif tick_count < 0:
            self._tick_deltas = np.zeros_like(entities.transforms)
        self._entities, self.previous_rows = entities, previous_rows
        self._catalog, self._frame = self.world.catalog, self.world.frame
        if predicted_id is not None:
            # The client has already interpolated the entities that it does not predict.
            self._tick_deltas *= self._get_owner_ids() == predicted_id
        self._last_transforms = self._transforms
        self._transforms = self._tick_deltas * (alpha - 1)
        self._transforms += entities.transforms
        self._transforms.setflags(write=False)
        if self._update:
            self._update(self)


class ActorLayer[T = Any](Layer[T]):
    """A `Layer` of enabled actors."""

    @property
    def actors(self) -> Actors:
        """The actor of each row, for reading attributes, tags and montages in bulk."""
        actors: Actors = self._entities.source
        return actors

    def _get_kind_names(self, catalog: Catalog) -> Names:
        return catalog.kinds

    def _read_entities(self, *, is_empty: bool = False) -> Entities:
        # `world.arrays` would be faster to read, but would invalidate the spatial index.
        actors = self.world.select([]) if is_empty else self.world.actors
        kinds, mask = actors.kind, actors.enabled
        if (filter_mask := self._compute_filter_mask(actors, kinds)) is not None:
            mask &= filter_mask
        if not mask.all():
            actors, kinds = actors[mask], kinds[mask]
        transforms = np.empty((4, len(actors)))
        transforms[:_YAW], transforms[_YAW] = actors.position.T, actors.yaw
        return Entities(actors.ids, kinds, transforms, actors)

    def _get_owner_ids(self) -> Integers:
        return self.ids

    def _get_valid_mask(self) -> Mask:
        # An object may hold its actor's handle, which a restore can invalidate.
        return self._has_object & self.actors.alive


class ProjectileLayer[T = Any](Layer[T]):
    """A `Layer` of projectiles. The yaw of each is its heading."""

    @property
    def projectiles(self) -> Table:
        """The rows of `world.projectiles` that are in this layer."""
        projectiles: Table = self._entities.source
        return projectiles

    def _get_kind_names(self, catalog: Catalog) -> Names:
        return catalog.abilities

    def _read_entities(self, *, is_empty: bool = False) -> Entities:
        projectiles = self.world.projectiles[:0] if is_empty else self.world.projectiles
        if (mask := self._compute_filter_mask(projectiles, projectiles.ability)) is not None:
            projectiles = projectiles[mask]
        projectiles = projectiles[np.argsort(projectiles.id)]
        transforms = np.empty((4, len(projectiles)))
        transforms[:_YAW:2], transforms[1] = projectiles.position.T, projectiles.y
        transforms[_YAW] = np.arctan2(*projectiles.heading.T)
        return Entities(projectiles.id, projectiles.ability, transforms, projectiles)

    def _get_owner_ids(self) -> Integers:
        ids: Integers = self.projectiles.source.ids
        return ids

"""Actor search, and the marker data of the map."""

from collections.abc import Callable, Mapping
from time import monotonic
from typing import Any

import numpy as np

from prowess import Actor, Actors, Catalog, World
from prowess.studio.messages import ViewRequest

LARGE_WORLD_THRESHOLD = 5000
"""Above this many actors, operations that read all actors are throttled."""
MAX_MAP_MARKERS = 1200
MAX_MAP_OBSTACLES = 4000
MAX_LISTED_ACTORS = 60
SEARCH_INTERVAL_SECONDS = 3.0
_BLOCKS_MOVEMENT_BIT = 1


def _sample_actors(actors: Actors) -> Actors:
    if len(actors) <= MAX_MAP_MARKERS:
        return actors
    # A golden-ratio sequence: a constant stride would alias with a grid or a cycle of kinds.
    indices = (np.arange(MAX_MAP_MARKERS) * 0.6180339887498949 % 1 * len(actors)).astype(np.int64)
    return actors[np.unique(indices)]


def _find_health_attribute(catalog: Catalog) -> tuple[str, str | float] | None:
    """Return the name and maximum of the first attribute that has one, usually health."""
    for attributes in catalog.project.attribute_sets.values():
        for name, attribute in attributes.items():
            has_valid_maximum = (
                not isinstance(attribute.max, str) or attribute.max in catalog.attributes
            )
            if attribute.max and has_valid_maximum and name in catalog.attributes:
                return name, attribute.max
    return None


def _compute_health_fractions(actors: Actors) -> list[float] | None:
    if (health_attribute := _find_health_attribute(actors.world.catalog)) is None:
        return None
    name, maximum = health_attribute
    maximums = np.maximum(actors[maximum] if isinstance(maximum, str) else maximum, 1e-9)
    return np.clip(actors[name] / maximums, 0, 1).round(3).tolist()


def serialize_obstacles(world: World, request: ViewRequest) -> dict[str, Any]:
    """Return the obstacles as rows, or only their key if `request` shows that the page has them."""
    obstacles = world.obstacles
    viewport = request.viewport if len(obstacles) > MAX_MAP_OBSTACLES else None
    key = f"{id(world)} {obstacles.revision} {len(obstacles)} {viewport}"
    if key == request.obstacle_key:
        return {"obstacle_key": key}
    columns = obstacles.columns
    blocks_movement = columns["blocks"] & _BLOCKS_MOVEMENT_BIT != 0
    geometry = [columns[name] for name in ("start_x", "start_z", "end_x", "end_z", "radius")]
    rows = np.column_stack([*geometry, blocks_movement])
    if viewport is not None:
        starts, ends, radii = rows[:, :2], rows[:, 2:4], rows[:, 4:5]
        overlaps = (np.maximum(starts, ends) + radii >= viewport[:2]) & (
            np.minimum(starts, ends) - radii <= viewport[2:]
        )
        rows = rows[overlaps.all(axis=1)]
    return {
        "obstacle_key": key,
        "obstacles": rows[:MAX_MAP_OBSTACLES].round(3).tolist(),
        "omitted_obstacle_count": max(len(rows) - MAX_MAP_OBSTACLES, 0),
    }


class ActorList:
    def __init__(self, get_label: Callable[[Actor], str], names: Mapping[int, str]) -> None:
        self._get_label, self._names = get_label, names
        self._cache_key: object = None
        self._cache_expiry_time = 0.0
        self._cached_search: tuple[int, Actors, Actors] | None = None

    def build_view(self, world: World, request: ViewRequest, is_playing: bool) -> dict[str, Any]:
        cache_key = id(world), request.kind, request.tag, request.text, request.viewport
        is_cache_valid = (
            is_playing
            and len(world) > LARGE_WORLD_THRESHOLD
            and monotonic() < self._cache_expiry_time
        )
        if self._cached_search is None or cache_key != self._cache_key or not is_cache_valid:
            self._cache_key = cache_key
            self._cache_expiry_time = monotonic() + SEARCH_INTERVAL_SECONDS
            self._cached_search = self._search_actors(world, request)
        match_count, listed, markers = self._cached_search
        listed, markers = listed[listed.alive], markers[markers.alive]
        projectiles = world.projectiles[:MAX_MAP_MARKERS]
        return {
            **serialize_obstacles(world, request),
            "population": len(world),
            "matches": match_count,
            "listed": self._serialize_actors(listed),
            "markers": self._serialize_actors(markers),
            "is_sampled": len(self._cached_search[2]) > MAX_MAP_MARKERS * 0.9
            and match_count > MAX_MAP_MARKERS,
            "projectiles": np.column_stack(
                [projectiles.position, projectiles.heading, projectiles.team, projectiles.radius]
            )
            .round(2)
            .tolist(),
        }

    def _search_actors(self, world: World, request: ViewRequest) -> tuple[int, Actors, Actors]:
        matching, catalog = world.actors, world.catalog
        if request.kind:
            matching = (
                matching[matching.kind == request.kind]
                if request.kind in catalog.kinds
                else matching[:0]
            )
        if tag_text := request.tag.strip().casefold():
            tags = {tag for tag in catalog.tags if tag_text in tag.casefold()}
            has_tag = np.zeros(len(matching), bool)
            for tag in tags:
                if tag.rpartition(".")[0] not in tags:  # An ancestor covers its descendants.
                    has_tag |= matching.has(tag)
            matching = matching[has_tag]
        if text := request.text.strip().casefold():
            matching = self._filter_by_name(matching, text)
        visible = matching
        if request.viewport is not None and len(matching) > MAX_MAP_MARKERS:
            x, _, z = matching.position.T
            min_x, min_z, max_x, max_z = request.viewport
            visible = matching[(x >= min_x) & (x <= max_x) & (z >= min_z) & (z <= max_z)]
        return len(matching), matching[:MAX_LISTED_ACTORS], _sample_actors(visible)

    def _filter_by_name(self, actors: Actors, text: str) -> Actors:
        """Keep the actors whose name or kind contains `text`, which may end in `#number`."""
        name_text, _, digits = ("", "", text) if text.isdecimal() else text.partition("#")
        if digits.strip().isdecimal() and len(digits) < 16:
            actors, text = actors[actors.number == int(digits)], name_text.strip()
        kinds = actors.world.catalog.kinds
        kind_ids = [kinds.id(kind) for kind in kinds if text in kind.casefold()]
        ids = [actor_id for actor_id, name in self._names.items() if text in name.casefold()]
        return actors[np.isin(actors.kind, kind_ids) | np.isin(actors.ids, ids) | (not text)]

    def _serialize_actors(self, actors: Actors) -> dict[str, Any]:
        position = actors.position.round(2)
        columns = {
            "id": list(map(str, actors.ids.tolist())),
            "x": position[:, 0].tolist(),
            "z": position[:, 2].tolist(),
            "team": actors.team.tolist(),
        }
        if len(actors) > MAX_LISTED_ACTORS:
            return columns
        return columns | {
            "label": [self._get_label(actor) for actor in actors],
            "yaw": actors.yaw.round(3).tolist(),
            "radius": actors.radius.tolist(),
            "health_fraction": _compute_health_fractions(actors),
        }

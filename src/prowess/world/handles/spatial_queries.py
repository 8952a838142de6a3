"""Spatial queries for game code, over the same BVH that deliveries use."""

from typing import Any

import numpy as np

from prowess.arguments import (
    MAX_INTEGER,
    check_ground_point,
    check_integer,
    check_number,
    check_points,
)
from prowess.assets import UnknownName
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.enums import QUERY_FALSE, QUERY_TRUE, UNLIMITED, UNLIMITED_RANGE
from prowess.kernel.layout.terrain import Blocks
from prowess.kernel.spatial.queries import FULL_CIRCLE_COSINE, NO_SWEEP
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.handles.world_protocol import WorldProtocol
from prowess.world.runtime.engine import Engine
from prowess.world.state.enum_names import AFFECTS_BY_NAME

FIND_WITHIN = int(Command.FIND_WITHIN)
AFFECTS_CODES = {name: int(code) for name, code in AFFECTS_BY_NAME.items()}


def _prepare_query(
    engine: Engine, radius: float, max_count: int, affects: str, team: int, zone: int
) -> Any:
    if affects not in AFFECTS_BY_NAME:
        raise UnknownName("value of affects", affects, AFFECTS_BY_NAME)
    engine.check_not_busy()
    query_type: Any = type(engine.main_partition.spatial_query)
    query = query_type(
        radius=UNLIMITED_RANGE if radius == np.inf else check_number(radius, "The radius", 0),
        sweep_length=NO_SWEEP,
        min_cosine=FULL_CIRCLE_COSINE,
        max_count=max_count,
        team=check_integer(team, "team", -MAX_INTEGER),
        zone=check_integer(zone, "zone"),
        affects=AFFECTS_BY_NAME[affects],
        required_query=QUERY_TRUE,
        ignored_query=QUERY_FALSE,
        include_untargetable=affects == "all",
    )
    engine.main_partition.spatial_query = query
    return engine.main_partition.spatial_query


def find_actors_near(
    world: WorldProtocol[Actor, Actors],
    centre: Any,
    radius: float,
    max_count: int | None,
    affects: str,
    team: int,
    zone: int,
    **query_fields: float,
) -> Actors:
    """Return matches nearest first. `query_fields` overrides fields, for an arc or a sweep."""
    engine = world._engine
    max_count = UNLIMITED if max_count is None else check_integer(max_count, "count")
    origin_handle = 0
    if isinstance(centre, Actor):
        origin_handle = centre._get_handle(engine)
        team, zone, centre = centre.team, centre.zone, centre.position
    x, z = check_ground_point(centre, "The point")
    query = _prepare_query(engine, radius, max_count, affects, team, zone)
    query.x, query.z, query.origin_handle = x, z, origin_handle
    for name, value in query_fields.items():
        setattr(query, name, value)
    return world._create_actors_handle(engine.run_spatial_query())


def find_nearest_for_each(
    world: WorldProtocol[Actor, Actors],
    origins: Any,
    radius: float,
    affects: str,
    team: int,
    zone: int,
    visible: bool,
) -> Actors:
    engine = world._engine
    origin_array: Any
    if isinstance(origins, Actors):
        origins._check_handles(engine)
        origins._get_live_slots()
        origin_array = origins.ids
    else:
        points = check_points(origins, len(origins), "The points")
        if points.ndim == 1:
            raise ValueError("nearest_each takes a list of points. For one point, use nearest.")
        origin_array = np.ascontiguousarray(points[:, [0, -1]])
    _prepare_query(engine, radius, 1, affects, team, zone).blocks = Blocks.SIGHT if visible else 0
    return world._create_actors_handle(engine.find_nearest(origin_array))

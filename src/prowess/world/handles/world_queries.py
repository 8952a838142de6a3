"""The spatial methods of `World`: actor queries, obstacles and rays."""

import struct
from typing import Any, cast

import numpy as np

from prowess.arguments import MAX_COORDINATE, MAX_INTEGER, check_number
from prowess.kernel.layout.terrain import MAX_FAST_MATCHES
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.handles.obstacles import ALL_BLOCKS, BlockNames, Obstacles, encode_blocks
from prowess.world.handles.rays import (
    CAST_RAYS,
    SIGHT,
    TEST_SIGHT,
    RayHit,
    cast_rays,
    compute_visibility,
    create_ray_hit,
)
from prowess.world.handles.spatial_queries import (
    AFFECTS_CODES,
    FIND_WITHIN,
    find_actors_near,
    find_nearest_for_each,
)
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.query_buffers import QueryBuffers

_POINT_TYPES = (tuple, list)


class SpatialMethods:
    """A base class of `World`."""

    _engine: Engine
    _actors_type: Any
    _query_buffers: QueryBuffers | None

    def _create_query_buffers(self) -> QueryBuffers:
        self._query_buffers = QueryBuffers()
        return self._query_buffers

    def within(
        self,
        point: Any,
        radius: float,
        *,
        affects: str = "all",
        team: int = 0,
        zone: int = 0,
        visible: bool = False,
    ) -> Actors:
        """Return the enabled actors within `radius` of `point`, nearest first.

        `affects` may be `enemies` or `allies` of `team`; both exclude untargetable actors.
        If `point` is an actor, its team and zone are used and it is excluded.
        With `visible`, actors behind a `sight` obstacle are excluded.
        """
        origin, center = 0, point
        if type(point) is not tuple and isinstance(point, Actor):
            origin, body = point._get_handle(self._engine), point._get_body()
            center, team, zone = (body.x, body.z), body.team, body.zone
        if type(center) is tuple and type(radius) is not bool and type(zone) is type(team) is int:
            # Inlined, and validated by the kernel: each Python call would add a tenth to the time.
            engine, count = self._engine, -1
            buffers = self._query_buffers or self._create_query_buffers()
            try:
                x, z = center if len(center) != 3 else center[::2]
                buffers.write_ray(x, z, radius, 0.0, zone)
                if -MAX_INTEGER <= team <= MAX_INTEGER:
                    count = engine.call_kernel(
                        FIND_WITHIN, buffers.ray_address, AFFECTS_CODES[affects], team,
                        SIGHT if visible else 0, 0.0, 0, origin, buffers.matches_address,
                    )  # fmt: skip
            except struct.error, KeyError, TypeError, ValueError:
                pass
            if count >= 0:
                matches, generations = buffers.matches, None
                if engine.view_cache.generation:
                    generations = matches[MAX_FAST_MATCHES : MAX_FAST_MATCHES + count].copy()
                return self._actors_type(self, matches[:count].copy(), generations)
        return find_actors_near(
            cast(Any, self), point, radius, None, affects, team, zone, blocks=SIGHT * bool(visible)
        )

    def nearest(
        self,
        point: Any,
        count: int = 1,
        *,
        radius: float = np.inf,
        affects: str = "all",
        team: int = 0,
        zone: int = 0,
        visible: bool = False,
    ) -> Actors:
        """As `within`, but return only the nearest `count` actors."""
        return find_actors_near(
            cast(Any, self), point, radius, count, affects, team, zone, blocks=SIGHT * bool(visible)
        )

    def nearest_each(
        self,
        points: Any,
        *,
        radius: float = np.inf,
        affects: str = "all",
        team: int = 0,
        zone: int = 0,
        visible: bool = False,
    ) -> Actors:
        """Return the nearest actor to each point or each of `Actors`. No match is not `alive`."""
        return find_nearest_for_each(cast(Any, self), points, radius, affects, team, zone, visible)

    @property
    def obstacles(self) -> Obstacles:
        """The segments and circles that block movement, projectiles and sight."""
        return Obstacles(self)

    def can_see(self, start: Any, end: Any, zone: Any = 0) -> Any:
        """Return True if the line from `start` to `end` meets no `sight` obstacle.

        Each end is a point, an actor, or many of either; for many, return a mask. An actor's zone
        replaces `zone`, and actors of different zones never see each other.
        """
        engine, buffers = self._engine, self._query_buffers or self._create_query_buffers()
        if ray := self._write_ray(buffers, start, end, zone):
            if ray[-1] != ray[-2]:
                return False
            result = engine.call_kernel(TEST_SIGHT, buffers.ray_address, SIGHT)
            if result >= 0:
                return result == 1
        return compute_visibility(engine, start, end, zone)

    def _write_ray(
        self, buffers: QueryBuffers, start: Any, end: Any, zone: Any
    ) -> tuple[Any, ...] | None:
        """For two points or two actors, write the ray for the kernel, which validates it.

        Return (x, z, end x, end z, zone, end zone), or None for any other arguments.
        """
        try:
            if type(start) in _POINT_TYPES and type(end) in _POINT_TYPES and type(zone) is int:
                (x, z), (end_x, end_z) = (start, end) if len(start) != 3 else (start[::2], end[::2])
                end_zone = zone
            elif isinstance(start, Actor) and isinstance(end, Actor):
                if not start.world is end.world is self:
                    return None
                body, other = start._get_body(), end._get_body()
                x, z, zone = body.x, body.z, body.zone
                end_x, end_z, end_zone = other.x, other.z, other.zone
            else:
                return None
            buffers.write_ray(x, z, end_x, end_z, zone)
        except struct.error, TypeError, ValueError:
            return None
        return x, z, end_x, end_z, zone, end_zone

    def raycast(
        self,
        start: Any,
        end: Any,
        *,
        radius: float = 0.0,
        blocks: BlockNames = ALL_BLOCKS,
        zone: Any = 0,
    ) -> RayHit | None:
        """Return the first obstacle that a circle of `radius` meets from `start` to `end`, or None.

        The ends are as in `can_see`. Only obstacles that block any of `blocks` count.
        """
        radius, bits = check_number(radius, "radius", 0, MAX_COORDINATE), encode_blocks(blocks)
        engine, buffers = self._engine, self._query_buffers or self._create_query_buffers()
        if ray := self._write_ray(buffers, start, end, zone):
            result = engine.call_kernel(
                CAST_RAYS, buffers.ray_address, bits, 0, 0, radius, 0, 0, buffers.matches_address
            )
            if result >= 0:
                return create_ray_hit(ray[:4], buffers.read_contact())
        return cast_rays(engine, start, end, radius, bits, zone)

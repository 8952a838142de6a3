"""Line of sight and raycasts against obstacles, for one pair of points or many."""

from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from prowess.arguments import Floats, check_integers, check_points
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.terrain import CONTACT_FLOATS, RAY_FLOATS, Blocks
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.runtime.engine import Engine

TEST_SIGHT, CAST_RAYS, SIGHT = int(Command.TEST_SIGHT), int(Command.CAST_RAYS), int(Blocks.SIGHT)


class RayHit(NamedTuple):
    """Where a ray stops. For many rays each field is an array, and `obstacle` is 0 for a miss."""

    obstacle: Any
    distance: Any
    point: Any
    """(x, z), just short of the obstacle."""
    normal: Any
    """(x, z); zero for a ray that starts on or in the obstacle."""


def _read_ray_end(engine: Engine, value: Any, name: str) -> tuple[Floats, Any]:
    """Return the (x, z) points of `value`, and its zones or None."""
    if isinstance(value, Actor):
        value._get_handle(engine)
        return np.array(value.position[::2]), value.zone
    if isinstance(value, Actors):
        value._check_handles(engine)
        return value.position[:, ::2], value.zone
    shape = np.shape(value)
    if shape == (0,):
        return np.empty((0, 2)), None
    return check_points(value, shape[0] if shape else 1, name)[..., [0, -1]], None


def _build_rays(engine: Engine, start: Any, end: Any, zone: Any) -> tuple[Floats, Any]:
    """Return the kernel's rays, with one dimension for one pair, and whether zones match."""
    starts, start_zones = _read_ray_end(engine, start, "start")
    ends, end_zones = _read_ray_end(engine, end, "end")
    if starts.ndim == ends.ndim == 2 and len(starts) != len(ends):
        raise ValueError(f"start has {len(starts):,} points, but end has {len(ends):,}.")
    rays = np.empty((*max(starts.shape, ends.shape, key=len)[:-1], RAY_FLOATS))
    zones = [zones for zones in (start_zones, end_zones) if zones is not None]
    zones = zones or [check_integers(zone, rays.size // RAY_FLOATS, "zone")]
    rays[..., :2], rays[..., 2:4], rays[..., 4] = starts, ends, zones[0]
    return rays, zones[0] == zones[-1]


def compute_visibility(engine: Engine, start: Any, end: Any, zone: Any) -> Any:
    rays, is_same_zone = _build_rays(engine, start, end, zone)
    results = np.zeros(rays.shape[:-1])
    if results.size:
        engine.cast_rays(TEST_SIGHT, rays, SIGHT, 0.0, results)
    is_visible = (results != 0) & is_same_zone
    return is_visible if rays.ndim == 2 else bool(is_visible)


def create_ray_hit(ray: Sequence[float], contact: Sequence[float]) -> RayHit | None:
    """Convert the kernel's `contact` of one `ray` of (x, z, end x, end z)."""
    (x, z, end_x, end_z), (obstacle_id, fraction, normal_x, normal_z) = map(float, ray), contact
    if not obstacle_id:
        return None
    offset_x, offset_z = (end_x - x) * fraction, (end_z - z) * fraction
    distance = sqrt(offset_x * offset_x + offset_z * offset_z)
    return RayHit(int(obstacle_id), distance, (x + offset_x, z + offset_z), (normal_x, normal_z))


def cast_rays(
    engine: Engine, start: Any, end: Any, radius: float, block_bits: int, zone: Any
) -> RayHit | None:
    rays, _ = _build_rays(engine, start, end, zone)
    contacts = np.zeros((*rays.shape[:-1], CONTACT_FLOATS))
    if contacts.size:
        engine.cast_rays(CAST_RAYS, rays, block_bits, radius, contacts)
    if rays.ndim == 1:
        return create_ray_hit(rays[:4].tolist(), contacts.tolist())
    offsets = (rays[:, 2:4] - rays[:, :2]) * contacts[:, 1:2]
    distances = np.sqrt((offsets * offsets).sum(-1))
    return RayHit(
        contacts[:, 0].astype(np.int64), distances, rays[:, :2] + offsets, contacts[:, 2:]
    )

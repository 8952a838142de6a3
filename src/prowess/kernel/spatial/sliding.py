"""Move a circle among obstacles: it stops at each contact and slides along the tangent."""

from prowess.kernel.core.math import replace_non_finite
from prowess.kernel.intrinsics import inline_function, outlined_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import Blocks, Point
from prowess.kernel.spatial.obstacle_queries import (
    SKIN,
    clear_contact,
    compute_rounding_error,
    sweep_circle,
    sweep_obstacle,
)

MAX_CONTACTS = 4


@inline_function
def slide_circle_among(
    tables: Tables,
    zone: int,
    x: float,
    z: float,
    delta_x: float,
    delta_z: float,
    radius: float,
    first_obstacle: int,
    second_obstacle: int,
) -> Point:
    """As `slide_circle`. Unless `first_obstacle` is NONE, only those one or two are tested."""
    original_x = delta_x
    original_z = delta_z
    for _ in range(MAX_CONTACTS):
        contact = clear_contact(tables)
        if first_obstacle == NONE:
            sweep_circle(tables, zone, x, z, delta_x, delta_z, radius, Blocks.MOVEMENT, False)
        else:
            obstacle = tables.obstacles[first_obstacle]
            sweep_obstacle(contact, obstacle, x, z, delta_x, delta_z, radius, False)
            if second_obstacle != NONE:
                obstacle = tables.obstacles[second_obstacle]
                sweep_obstacle(contact, obstacle, x, z, delta_x, delta_z, radius, False)
        if contact.obstacle_id == 0:
            x += delta_x
            z += delta_z
            break
        x += delta_x * contact.fraction
        z += delta_z * contact.fraction
        error = compute_rounding_error(x, z, delta_x, delta_z)
        delta_x *= 1.0 - contact.fraction
        delta_z *= 1.0 - contact.fraction
        normal_delta = delta_x * contact.normal_x + delta_z * contact.normal_z
        delta_x -= normal_delta * contact.normal_x
        delta_z -= normal_delta * contact.normal_z
        if (
            delta_x * original_x + delta_z * original_z <= 0.0
            or abs(delta_x) + abs(delta_z) <= 4 * error
        ):
            break
        if radius < 2 * SKIN + 32 * error:
            # A bare centre has no margin, so bias the slide outward by more than its error.
            delta_x += 2 * error * contact.normal_x
            delta_z += 2 * error * contact.normal_z
    end = tables.partition.slide_end
    end.x = x
    end.z = z
    return end


@outlined_function
def slide_circle(
    tables: Tables, zone: int, x: float, z: float, delta_x: float, delta_z: float, radius: float
) -> Point:
    """Return where a displacement of the circle ends. The next call overwrites the row."""
    return slide_circle_among(tables, zone, x, z, delta_x, delta_z, radius, NONE, NONE)


@outlined_function
def slide_body_among(
    tables: Tables,
    body: Body,
    delta_x: float,
    delta_z: float,
    first_obstacle: int,
    second_obstacle: int,
) -> None:
    """As `displace_body`, if no other obstacle is within reach. `second_obstacle` may be NONE."""
    end = slide_circle_among(
        tables,
        0,
        body.x,
        body.z,
        delta_x,
        delta_z,
        body.radius,
        max(first_obstacle, 0),
        second_obstacle,
    )
    body.x = replace_non_finite(end.x)
    body.z = replace_non_finite(end.z)


@inline_function
def displace_body(tables: Tables, body: Body, delta_x: float, delta_z: float) -> None:
    """Move `body` by (`delta_x`, `delta_z`), without entering a movement obstacle."""
    if tables.terrain.blocks & Blocks.MOVEMENT:
        end = slide_circle(tables, body.zone, body.x, body.z, delta_x, delta_z, body.radius)
        body.x = replace_non_finite(end.x)
        body.z = replace_non_finite(end.z)
    else:
        body.x = replace_non_finite(body.x + delta_x)
        body.z = replace_non_finite(body.z + delta_z)

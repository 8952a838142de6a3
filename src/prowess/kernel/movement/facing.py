"""Turn actors toward a direction.

A fighter turns in most frames, but only a job of its own reads its yaw. It therefore stores the
direction, and the yaw is computed before such a job or before the kernel returns.
"""

from prowess.kernel.core.math import HALF_PI, RADIANS_PER_DEGREE
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.tables import Tables


@kernel_function
def compute_yaw(x: float, z: float) -> float:
    """Return the yaw that faces along (x, z), by a polynomial accurate to 2e-5 radians."""
    ratio = min(abs(x), abs(z)) / max(max(abs(x), abs(z)), 1e-300)
    ratio_squared = ratio * ratio
    angle = ratio * (
        0.999866
        + ratio_squared
        * (
            -0.3302995
            + ratio_squared * (0.180141 + ratio_squared * (-0.085133 + ratio_squared * 0.0208351))
        )
    )
    if abs(x) > abs(z):
        angle = HALF_PI - angle
    if z < 0.0:
        angle = 2 * HALF_PI - angle
    return -angle if x < 0.0 else angle


@inline_function
def turn_fighter(tables: Tables, actor_slot: int, x: float, z: float) -> None:
    """Face along (x, z), unless the fighter already does to within one degree."""
    fighter = tables.fighters[actor_slot]
    dot_product = x * fighter.facing_x + z * fighter.facing_z
    cross_product = x * fighter.facing_z - z * fighter.facing_x
    turns = (abs(cross_product) >= RADIANS_PER_DEGREE * dot_product) & (abs(x) + abs(z) > 0.0)
    # A branch would often be mispredicted, so a fighter that does not turn writes the unused row 0.
    fighter = tables.fighters[actor_slot * turns]
    fighter.facing_x = x
    fighter.facing_z = z
    fighter.has_stale_yaw = True


@inline_function
def update_stale_yaw(tables: Tables, actor_slot: int) -> None:
    fighter = tables.fighters[actor_slot]
    if fighter.has_stale_yaw:
        fighter.has_stale_yaw = False
        if abs(tables.handles[actor_slot]) == fighter.handle:
            tables.bodies[actor_slot].yaw = compute_yaw(fighter.facing_x, fighter.facing_z)


@kernel_function
def update_stale_yaws(tables: Tables) -> None:
    for actor_slot in range(1, tables.fighters.header.count):
        update_stale_yaw(tables, actor_slot)

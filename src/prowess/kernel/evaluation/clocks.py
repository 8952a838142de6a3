"""The formula names `time` and `time_left`."""

from prowess.kernel.core.actor_rows import get_controls
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.abilities import NO_TIME_LIMIT_SECONDS
from prowess.kernel.layout.enums import FLICKS_PER_SECOND
from prowess.kernel.layout.tables import Tables


@kernel_function
def get_actor_time(tables: Tables, actor_slot: int) -> int:
    """Return the flicks since the world or the actor's fight began, on the actor's clock."""
    fight_count = tables.fight_controller.fight_count
    if fight_count > 0:
        fight = tables.fights[tables.bodies[actor_slot].zone % fight_count]
        return tables.clock.now - fight.start_time
    return tables.clock.now + get_controls(tables, actor_slot).advanced_flicks


@kernel_function
def get_time_left(tables: Tables, actor_slot: int) -> float:
    """Return the seconds until the time limit of the actor's fight."""
    if tables.fight_controller.fight_count == 0:
        return NO_TIME_LIMIT_SECONDS
    fight = tables.fights[tables.bodies[actor_slot].zone % tables.fight_controller.fight_count]
    remaining_flicks = fight.time_limit - get_actor_time(tables, actor_slot)
    return max(remaining_flicks, 0) / FLICKS_PER_SECOND

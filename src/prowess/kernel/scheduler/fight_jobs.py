"""Prepare the job list of a pass, in a world of fights whose controller relies on its caches."""

from prowess.kernel.intrinsics import outlined_function
from prowess.kernel.layout.tables import Tables
from prowess.kernel.movement.facing import update_stale_yaw


@outlined_function
def mark_job_fights_changed(tables: Tables) -> None:
    """Make the controller update the fight of each listed job. Only jobs change actors."""
    for job_index in range(tables.jobs.header.count):
        actor_slot = tables.jobs[job_index].actor_slot
        if actor_slot < tables.fighters.header.count:
            update_stale_yaw(tables, actor_slot)
            fight = tables.fights[tables.fighters[actor_slot].fight_index]
            if fight.is_active:
                fight.next_check_time = fight.next_steering_time = 0

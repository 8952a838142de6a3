"""Run the frames of all fights without returning to Python between them."""

from prowess.kernel.core.capacity import pop_stop_status
from prowess.kernel.fights.agent_actions import hold_actions, try_reserve_agent_requests
from prowess.kernel.fights.controller import FightPhase, update_fights
from prowess.kernel.fights.idle_frames import skip_idle_frames
from prowess.kernel.intrinsics import outlined_function
from prowess.kernel.layout.agents import AgentPhase
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.tables import Tables
from prowess.kernel.scheduler.frame import begin_frame, run_frame_serial


@outlined_function
def run_fights(tables: Tables) -> int:
    """Run `remaining_frames` frames, or until all fights end or the kernel needs Python.

    During a step of the agents, their actions are applied before each frame.
    """
    controller = tables.fight_controller
    while tables.partition.stop_status == 0:
        if controller.phase == FightPhase.IDLE:
            if controller.remaining_frames == 0 or controller.active_fight_count == 0:
                return Status.DONE
            if tables.agent_config.phase == AgentPhase.RUNNING_FRAMES:
                if not try_reserve_agent_requests(tables):
                    break
                hold_actions(tables)
            elif controller.is_skipping:
                skip_idle_frames(tables)
            controller.remaining_frames -= 1
            controller.phase = FightPhase.STEPPING
            begin_frame(tables, controller.dt)
        if controller.phase == FightPhase.STEPPING:
            status = run_frame_serial(tables)
            if status != Status.DONE:
                return status
        update_fights(tables)
    return pop_stop_status(tables)

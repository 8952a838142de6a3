"""Maps each task type to its function, for all tasks but those that a frame or request starts."""

from prowess.kernel.abilities.actions import run_actions
from prowess.kernel.abilities.activation import activate_ability, process_commit_request
from prowess.kernel.abilities.casters import run_casters
from prowess.kernel.abilities.ending import end_ability_instance, end_matching_abilities
from prowess.kernel.abilities.previews import preview_ability, preview_received_requests
from prowess.kernel.abilities.projectile_ends import run_projectile
from prowess.kernel.abilities.scripted import fire_scripted_delivery, play_scripted_montage
from prowess.kernel.abilities.triggers import run_triggers
from prowess.kernel.abilities.waits import run_waits
from prowess.kernel.actors.lifecycle import initialize_actor, spawn_actor
from prowess.kernel.core.tasks import pop_task_with_outcome
from prowess.kernel.delivery.resolution import apply_hit, resolve_delivery
from prowess.kernel.effects.application import apply_effect
from prowess.kernel.effects.captures import apply_captures
from prowess.kernel.effects.execution import execute_period
from prowess.kernel.effects.propagation import propagate_changes
from prowess.kernel.effects.reactions import run_reactions
from prowess.kernel.effects.removal import remove_effects
from prowess.kernel.effects.state_changes import run_gaining_reactions
from prowess.kernel.effects.timers import resume_timers
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskType
from prowess.kernel.montages.playback import advance_montages
from prowess.kernel.scheduler.requests import run_simple_request


@inline_function
def resume_task(tables: Tables, task: Task) -> None:
    task_type = task.task_type
    if task_type == TaskType.TIMERS:
        resume_timers(tables, task)
    elif task_type == TaskType.ACTIVATE or task_type == TaskType.APPLY_COMMIT:
        activate_ability(tables, task)
    elif task_type == TaskType.APPLY:
        apply_effect(tables, task)
    elif task_type == TaskType.HIT:
        apply_hit(tables, task)
    elif task_type == TaskType.DELIVER:
        resolve_delivery(tables, task)
    elif task_type == TaskType.MONTAGES:
        advance_montages(tables, task)
    elif task_type == TaskType.WAITS:
        run_waits(tables, task)
    elif task_type == TaskType.TRIGGERS:
        run_triggers(tables, task)
    elif task_type == TaskType.CASTERS:
        run_casters(tables, task)
    elif task_type == TaskType.UPDATE_PROJECTILE:
        run_projectile(tables, task)
    elif task_type == TaskType.PROPAGATE:
        propagate_changes(tables, task)
    elif task_type == TaskType.ACTIONS:
        run_actions(tables, task)
    elif task_type == TaskType.EXECUTE:
        execute_period(tables, task)
    elif task_type == TaskType.END_INSTANCE:
        end_ability_instance(tables, task)
    else:
        dispatch_cold_task(tables, task)


@kernel_function
def dispatch_cold_task(tables: Tables, task: Task) -> None:
    task_type = task.task_type
    if task_type == TaskType.REACT or task_type == TaskType.DEALT:
        run_reactions(tables, task)
    elif (
        TaskType.REMOVE <= task_type <= TaskType.REMOVE_TAGGED
        or task_type == TaskType.SHIFT_COOLDOWNS
    ):
        remove_effects(tables, task)
    elif (
        TaskType.END <= task_type <= TaskType.CANCEL
        or task_type == TaskType.CANCEL_LISTED
        or task_type == TaskType.END_MATCHING
    ):
        end_matching_abilities(tables, task)
    elif task_type == TaskType.COMMIT or task_type == TaskType.COMMIT_INSTANCE:
        process_commit_request(tables, task)
    elif task_type == TaskType.CAPTURES or task_type == TaskType.REFRESH_CAPTURES:
        apply_captures(tables, task)
    elif task_type == TaskType.INITIALIZE:
        initialize_actor(tables, task)
    elif task_type == TaskType.SPAWN:
        spawn_actor(tables, task)
    elif task_type == TaskType.DELIVER_INSTANCE:
        fire_scripted_delivery(tables, task)
    elif task_type == TaskType.PLAY_MONTAGE:
        play_scripted_montage(tables, task)
    elif task_type == TaskType.PREVIEW_ABILITY:
        preview_ability(tables, task)
    elif task_type == TaskType.PREVIEW_RECEIVED:
        preview_received_requests(tables, task)
    elif task_type == TaskType.HOLD_STATES:
        run_gaining_reactions(tables, task)
    elif task_type == TaskType.NO_OP:
        pop_task_with_outcome(tables, task, Outcome.GONE)
    else:
        run_simple_request(tables, task)


@outlined_function
def try_finish_child_tasks(tables: Tables, task: Task) -> bool:
    """Run the tasks above `task`. Return False if Python or the BVH is needed first."""
    partition = tables.partition
    while partition.stop_status == 0 and partition.hook == 0:
        if tables.tasks.header.count == task.stack_depth:
            return True
        resume_task(tables, tables.tasks[tables.tasks.header.count - 1])
    return False

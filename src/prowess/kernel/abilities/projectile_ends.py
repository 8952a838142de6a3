"""Run a projectile's `on_end` actions, in stage 6, at the point where it is spent."""

from prowess.kernel.abilities.actions import push_task_with_values
from prowess.kernel.core.messages import enqueue_task_as_request
from prowess.kernel.core.owners import encode_handle
from prowess.kernel.core.tasks import must_yield, pop_task
from prowess.kernel.core.variables import push_variable
from prowess.kernel.delivery.chains import leave_chain
from prowess.kernel.delivery.hits import push_delivery_parameters
from prowess.kernel.delivery.projectiles import ProjectilePhase, update_projectile
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Action
from prowess.kernel.layout.enums import NONE, ActionType, VariableKey
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType


@kernel_function
def enqueue_end_spawn(tables: Tables, task: Task, action: Action) -> None:
    projectile = tables.projectiles[task.row_index]
    lifetime = evaluate_magnitude(tables, task, action.amount)
    child = push_task_with_values(tables, task, action, TaskType.SPAWN, action.asset_index)
    push_variable(tables, VariableKey.POINT_X, projectile.x)
    push_variable(tables, VariableKey.POINT_Z, projectile.z)
    if action.credits_owner:
        push_variable(tables, tables.catalog_info.credit_term, 1.0)
    request = enqueue_task_as_request(
        tables, tables.spawn_queue, child, TaskType.SPAWN, projectile.sender, False
    )
    request.amount = lifetime
    request.sender = projectile.sender
    pop_task(tables, child)


@kernel_function
def run_end_actions(tables: Tables, task: Task) -> None:
    """Run the actions from `task.cursor`. A delivery resolves at once, as a child task."""
    while task.cursor < task.end_index:
        action = tables.actions[task.cursor]
        task.cursor += 1
        if evaluate_magnitude(tables, task, action.when) == 0.0:
            continue
        if action.kind == ActionType.SPAWN:
            enqueue_end_spawn(tables, task, action)
        else:
            child = push_task_with_values(
                tables, task, action, TaskType.DELIVER, action.asset_index
            )
            push_delivery_parameters(tables, child, tables.deliveries[action.asset_index])
            leave_chain(tables, child, tables.deliveries[action.asset_index].is_chained)
            if tables.catalog_info.credit_term != NONE and task.flags & TaskFlag.CAPTURED == 0:
                credit = encode_handle(task.source_handle)  # the sender, or its credited owner
                push_variable(tables, tables.catalog_info.credit_term, credit)
        if must_yield(tables, task):
            return
    pop_task(tables, task)


@inline_function
def run_projectile(tables: Tables, task: Task) -> None:
    if task.phase == ProjectilePhase.END_ACTIONS:
        run_end_actions(tables, task)
    else:
        update_projectile(tables, task)

"""Interpret the action lists of waits, follow-ups and reactions."""

from prowess.kernel.abilities.casters import load_aim_target
from prowess.kernel.abilities.values import evaluate_ability_values
from prowess.kernel.core.actor_rows import (
    find_ability_instance,
    find_playback,
    get_controls,
    get_instance,
    get_playback,
    is_readable,
)
from prowess.kernel.core.math import convert_to_count, is_missing
from prowess.kernel.core.messages import enqueue_task_as_request
from prowess.kernel.core.owners import decode_handle, get_top_owner
from prowess.kernel.core.proc_chains import copy_proc_chain
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.tasks import (
    must_yield,
    pop_task,
    pop_task_with_outcome,
    push_child_task,
    push_detached_task,
)
from prowess.kernel.core.variables import (
    get_variable,
    passes_term_filter,
    push_items,
    push_variable,
)
from prowess.kernel.delivery.chains import leave_chain
from prowess.kernel.delivery.hits import enqueue_ability_delivery, fire_action_delivery
from prowess.kernel.effects.application import apply_effect
from prowess.kernel.evaluation.formulas import capture_terms, evaluate_magnitude
from prowess.kernel.intrinsics import inline_function, kernel_function, outlined_function
from prowess.kernel.layout.catalog import Action
from prowess.kernel.layout.enums import (
    NONE,
    QUERY_TRUE,
    UNLIMITED,
    ActionSource,
    ActionTarget,
    ActionType,
    BuiltinTerm,
    ReactionCause,
    SpawnLocation,
    VariableKey,
)
from prowess.kernel.layout.limits import MAX_DEPTH
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag, TaskType
from prowess.kernel.montages.playback import request_section_jump, set_section_link


@inline_function
def push_task_with_values(
    tables: Tables, task: Task, action: Action, task_type: int, asset_index: int
) -> Task:
    """Push a child task with the action's `values`, each evaluated in the parent's context."""
    child = push_child_task(tables, task, task_type, asset_index)
    first_variable_index = tables.scratch.header.count
    for row_index in range(action.values.start, action.values.stop):
        # Keys are assigned after all values are evaluated, so one value cannot affect the next.
        # No formula reads the placeholder key.
        push_variable(
            tables,
            BuiltinTerm.PUSHED,
            evaluate_magnitude(tables, task, tables.bindings[row_index].amount),
        )
    for row_index in range(action.values.start, action.values.stop):
        tables.scratch[
            first_variable_index + row_index - action.values.start
        ].key = tables.bindings[row_index].key
    return child


@kernel_function
def execute_deliver_action(tables: Tables, task: Task) -> None:
    """Fire the ability's delivery from the top task, using the actor's current aim if needed."""
    ability = tables.abilities[task.ability_index]
    if ability.delivery == NONE:
        pop_task_with_outcome(tables, task, Outcome.NOTHING)
        return
    task.asset_index = ability.delivery
    task.source_handle = tables.handles[task.actor_slot]
    has_no_target = task.target_handle == 0 and is_missing(
        get_variable(tables, task, VariableKey.POINT_X)
    )
    if has_no_target or task.flags & TaskFlag.AIMED:
        load_aim_target(tables, task)
    tables.partition.outcome = Outcome.DONE
    enqueue_ability_delivery(tables, task)
    pop_task(tables, task)


@outlined_function
def execute_montage_action(tables: Tables, task: Task, action: Action) -> None:
    playback_index = find_playback(tables, task.actor_slot, task.ability_instance_id)
    if playback_index == NONE:
        return
    playback = get_playback(tables, task.actor_slot, playback_index)
    montages = tables.abilities[task.ability_index].montages
    montage_offset = min(max(task.level, 1), montages.stop - montages.start) - 1
    if action.kind == ActionType.STOP_MONTAGE:
        playback.stopping = True
    elif action.kind == ActionType.JUMP:
        section = tables.ids[action.ids.start + montage_offset]
        if section != NONE:
            request_section_jump(tables, playback, section)
    else:
        pair_index = action.ids.start + 2 * montage_offset
        if tables.ids[pair_index] != NONE:
            set_section_link(
                tables,
                task.actor_slot,
                playback,
                tables.ids[pair_index],
                tables.ids[pair_index + 1],
            )


@outlined_function
def execute_ability_action(tables: Tables, task: Task, action: Action) -> None:
    if action.kind <= ActionType.CANCEL:
        end_task = push_detached_task(tables, task, TaskType.END_INSTANCE, task.ability_instance_id)
        end_task.amount = float(action.kind == ActionType.CANCEL)
    elif action.kind == ActionType.COMMIT:
        push_detached_task(tables, task, TaskType.COMMIT_INSTANCE, task.ability_instance_id)
    elif action.kind == ActionType.DELIVER:
        evaluate_ability_values(tables, task, tables.abilities[task.ability_index])
        execute_deliver_action(
            tables, push_task_with_values(tables, task, action, TaskType.DELIVER, NONE)
        )
    else:
        execute_montage_action(tables, task, action)


@kernel_function
def push_spawn_position(tables: Tables, task: Task, spawn_location: int) -> None:
    if spawn_location == SpawnLocation.POINT and not is_missing(
        get_variable(tables, task, VariableKey.POINT_X)
    ):
        return
    at_target = (
        spawn_location != SpawnLocation.SELF
        and task.ability_instance_id != 0
        and is_readable(tables, task.target_handle)
    )
    body = tables.bodies[task.target_handle & SLOT_MASK if at_target else task.actor_slot]
    push_variable(tables, VariableKey.POINT_X, body.x)
    push_variable(tables, VariableKey.POINT_Z, body.z)


@kernel_function
def push_action_task(tables: Tables, task: Task, action: Action) -> Task:
    """Push and return the task that executes `action` on the task's actor."""
    kind = action.kind
    amount = evaluate_magnitude(tables, task, action.amount)
    if (
        kind <= ActionType.APPLY
        or kind == ActionType.ACTIVATE
        or kind == ActionType.DELIVER_FROM_ACTOR
    ):
        task_type = TaskType.APPLY if kind <= ActionType.APPLY else TaskType.ACTIVATE
        child = push_task_with_values(tables, task, action, task_type, action.asset_index)
    elif kind == ActionType.SPAWN:
        child = push_task_with_values(tables, task, action, TaskType.SPAWN, action.asset_index)
        push_spawn_position(tables, child, action.spawn_location)
        if action.credits_owner:
            push_variable(tables, tables.catalog_info.credit_term, 1.0)
    else:
        child = push_detached_task(tables, task, TaskType.SEND_EVENT, action.asset_index)
        child.source_handle = child.target_handle = task.source_handle
        push_items(tables, action.ids)
        if kind == ActionType.SEND:
            copy_proc_chain(tables, task.variable_start, child.variable_start)
            if tables.catalog_flags.reads_ability_tags:
                child.ability_index = task.ability_index
    child.amount = convert_to_count(amount) - 1.0 if kind <= ActionType.APPLY else amount
    if task.flags & TaskFlag.REACTION_ACTIONS:
        child.ability_index = NONE
    if kind == ActionType.REMOVE:
        child.task_type = TaskType.REMOVE
    elif kind == ActionType.REMOVE_SELF:
        child.task_type = TaskType.REMOVE_INSTANCE
        child.asset_index = (
            0
            if task.instance_index == NONE
            else get_instance(tables, task.actor_slot, task.instance_index).id
        )
    elif kind == ActionType.REMOVE_TAGGED:
        child.task_type = TaskType.REMOVE_TAGGED
        child.asset_index = convert_to_count(amount)
        child.amount = UNLIMITED
    elif kind == ActionType.COOLDOWN:
        child.task_type = TaskType.SHIFT_COOLDOWNS
    elif kind == ActionType.CANCEL_ABILITIES:
        child.task_type = TaskType.CANCEL_LISTED
    elif kind == ActionType.DESPAWN:
        child.task_type = TaskType.SCHEDULE_DESPAWN
    elif kind == ActionType.APPLY:
        child.level = 1
    elif kind == ActionType.ACTIVATE:
        leave_chain(tables, child, True)
        child.level = NONE
        child.start_time = tables.clock.now
        child.target_handle = (
            task.target_handle if task.ability_instance_id != 0 else task.source_handle
        )
        if action.targets_aim:
            child.target_handle = get_controls(tables, task.actor_slot).aim
        child.instance_index = NONE
        child.ability_instance_id = 0
    return child


@outlined_function
def get_source_owner(tables: Tables, task: Task) -> int:
    """Return the top owner of the actor that `to: source` selects."""
    if task.flags & TaskFlag.REACTION_ACTIONS:
        # The REACT task is just below. In a `dealt` reaction, the source is the holder.
        if tables.tasks[task.stack_depth - 2].cause == ReactionCause.DEALT:
            return get_top_owner(tables, tables.handles[task.actor_slot])
    elif task.ability_instance_id == 0:
        # The snapshot outlasts a despawned source.
        snapshot = get_variable(tables, task, tables.catalog_info.top_owner_term)
        if decode_handle(tables, snapshot) != 0:
            return decode_handle(tables, snapshot)
    return get_top_owner(tables, task.source_handle)


@outlined_function
def execute_delivery_action(tables: Tables, task: Task, action: Action, child: Task) -> None:
    if action.source == ActionSource.HOLDER:
        child.source_handle = tables.handles[task.actor_slot]
        capture_terms(
            tables, child, task.actor_slot, tables.deliveries[action.asset_index].source_terms
        )
        push_variable(tables, BuiltinTerm.TEAM, tables.bodies[task.actor_slot].team)
    elif task.instance_index != NONE:
        child.source_handle = get_instance(tables, task.actor_slot, task.instance_index).source
    elif task.ability_instance_id != 0:
        child.source_handle = tables.handles[task.actor_slot]
    fire_action_delivery(tables, child)


@kernel_function
def get_action_receiver(tables: Tables, task: Task, action: Action) -> int:
    """Return the handle of the actor that `action.to` selects, or 0 if there is none."""
    if action.to == ActionTarget.SOURCE:
        return task.source_handle
    if action.to == ActionTarget.SOURCE_OWNER:
        return get_source_owner(tables, task)
    if action.to == ActionTarget.TARGET:
        return task.target_handle
    return (
        get_controls(tables, task.actor_slot).owner
        if action.to == ActionTarget.OWNER
        else tables.handles[task.actor_slot]
    )


@kernel_function
def enqueue_action_message(tables: Tables, child: Task, receiver_handle: int) -> None:
    """Pop `child` and enqueue it as a message, whose source at the receiver is the sender."""
    queue = tables.outbox
    if child.task_type == TaskType.SPAWN:
        queue = tables.deferred_requests if child.flags & TaskFlag.DIRECT else tables.spawn_queue
    elif receiver_handle == tables.handles[child.actor_slot]:
        queue = tables.trigger_queue
    request = enqueue_task_as_request(tables, queue, child, child.task_type, receiver_handle, False)
    request.other_handle = (
        child.target_handle if receiver_handle == request.sender else request.sender
    )
    request.amount = child.amount
    request.depth = child.chain_depth
    if child.task_type == TaskType.SPAWN:
        request.other_handle = child.source_handle
    pop_task(tables, child)


@outlined_function
def execute_action(tables: Tables, task: Task, action: Action) -> None:
    actor_handle = tables.handles[task.actor_slot]
    receiver_handle = get_action_receiver(tables, task, action)
    if receiver_handle == 0:
        return
    child = push_action_task(tables, task, action)
    # An ability's own actions keep the chain depth of the request that activated it.
    child.chain_depth = (
        task.chain_depth
        if task.ability_instance_id != 0 and action.kind != ActionType.ACTIVATE
        else task.chain_depth + 1
    )
    if action.kind == ActionType.DELIVER_FROM_ACTOR:
        execute_delivery_action(tables, task, action, child)
        return
    if action.kind != ActionType.FOLLOW_UP or action.to != ActionTarget.SELF:
        child.flags &= ~TaskFlag.CAPTURED
        if (
            task.ability_instance_id != 0
            or action.source == ActionSource.HOLDER
            or (action.kind != ActionType.SEND and action.kind != ActionType.SPAWN)
        ):
            child.source_handle = actor_handle
    # Another actor's tags are readable only between passes, so this activation is deferred a frame.
    reads_other_actor = (
        action.kind == ActionType.ACTIVATE
        and child.target_handle != actor_handle
        and tables.abilities[action.asset_index].require_target != QUERY_TRUE
        and not (task.flags & TaskFlag.DIRECT or tables.config.is_scripted)
    )
    if receiver_handle != actor_handle or child.task_type == TaskType.SPAWN or reads_other_actor:
        enqueue_action_message(tables, child, receiver_handle)
    elif child.task_type == TaskType.APPLY and tables.partition.stop_status == 0:
        apply_effect(tables, child)  # directly, which spares a return to the dispatcher


@kernel_function
def try_consume_follow_up_budget(tables: Tables, task: Task, action: Action) -> bool:
    """Count one follow-up. Report a problem and return False above the depth or count limit."""
    if task.chain_depth < MAX_DEPTH or tables.partition.budget <= 0:
        tables.partition.budget -= 1
        tables.partition.direct_follow_up_count += 1
        if tables.partition.budget >= 0:
            return True
    elif task.ability_instance_id == 0:
        task.cursor = task.end_index  # the remaining actions have the same depth: report once
    if tables.partition.budget >= -1:
        problem_kind = (
            ProblemKind.TOO_DEEP
            if tables.partition.budget >= 0
            else ProblemKind.TOO_MANY_FOLLOW_UPS
        )
        effect_index = task.asset_index if task.ability_instance_id == 0 else NONE
        problem = report_problem(
            tables, task.actor_slot, problem_kind, effect_index, task.ability_index
        )
        if action.kind <= ActionType.APPLY:
            problem.next_effect = action.asset_index
    return False


@kernel_function
def run_actions(tables: Tables, task: Task) -> None:
    """Execute the actions from `task.cursor` to `task.end_index`, until their ability ends."""
    while task.cursor < task.end_index and (
        task.ability_instance_id == 0
        or find_ability_instance(tables, task.actor_slot, task.ability_instance_id) != NONE
    ):
        action = tables.actions[task.cursor]
        task.cursor += 1
        if (
            passes_term_filter(tables, task, action.source_filter)
            and passes_term_filter(tables, task, action.target_filter)
            and evaluate_magnitude(tables, task, action.when) != 0.0
        ):
            if action.kind <= ActionType.LINK:
                if task.ability_instance_id != 0:
                    execute_ability_action(tables, task, action)
            elif try_consume_follow_up_budget(tables, task, action):
                execute_action(tables, task, action)
            if must_yield(tables, task):
                return
    pop_task(tables, task)

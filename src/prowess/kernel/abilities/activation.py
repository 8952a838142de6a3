"""Activate and commit abilities."""

from enum import IntEnum

from prowess.kernel.abilities.activation_checks import check_activation_inline
from prowess.kernel.abilities.cooldowns import is_on_cooldown
from prowess.kernel.abilities.costs import check_cost
from prowess.kernel.abilities.sequences import complete_selected_step
from prowess.kernel.abilities.target_checks import report_target_refusal
from prowess.kernel.abilities.timer_lag import backdate_applied_effect, find_commit_lag
from prowess.kernel.abilities.values import evaluate_ability_values
from prowess.kernel.abilities.waits import load_ability_context_with_overrides, start_waits
from prowess.kernel.core.actor_rows import (
    allocate_id,
    ensure_activity,
    find_ability_instance,
    get_ability_instance,
    get_activity,
)
from prowess.kernel.core.heap import append_list_item, free_block
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.results import report_activation, report_ending
from prowess.kernel.core.tags import change_tag_counts
from prowess.kernel.core.tasks import (
    pop_task,
    pop_task_with_outcome,
    push_actions_task,
    push_child_task,
    push_detached_task,
)
from prowess.kernel.core.variables import is_newest_variable, push_variable, store_variables
from prowess.kernel.delivery.hits import enqueue_ability_delivery
from prowess.kernel.effects.application import apply_effect_from_task, apply_uncommon_effect
from prowess.kernel.effects.reactions import push_activated_reactions
from prowess.kernel.effects.states import push_propagation_if_dirty
from prowess.kernel.intrinsics import (
    clear_row,
    expect_false,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
)
from prowess.kernel.layout.catalog import Ability
from prowess.kernel.layout.enums import NONE, QUERY_FALSE, VariableKey
from prowess.kernel.layout.runtime import Hook
from prowess.kernel.layout.state import (
    ABILITY_INSTANCE_WORDS,
    VARIABLE_WORDS,
    AbilityInstance,
    DirtyFlag,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Phase, Task, TaskFlag, TaskType
from prowess.kernel.montages.playback import start_montage


class ActivationPhase(IntEnum):
    """An ACTIVATE task runs all of these. An APPLY_COMMIT task runs CANCEL to DELIVER."""

    CHECK = 0
    COMMIT = 1
    CANCEL = 2
    COST = 3
    COOLDOWN = 4
    OWNED_TAGS = 5
    SELF_EFFECTS = 6
    WHILE_ACTIVE = 7
    RECORD_OWNED_EFFECT = 8
    DELIVER = 9
    START = 10
    SCRIPT = 11
    END = 12
    DONE = 13


@kernel_function
def ends_on_commit(ability: Ability) -> bool:
    return is_empty(ability.waits) and not ability.stay_active


@kernel_function
def store_ability_variables(tables: Tables, task: Task, ability_instance: AbilityInstance) -> None:
    """Replace the instance's stored variables with the task's current ones."""
    scratch_start = tables.scratch.header.count
    for row_index in range(task.variable_start, scratch_start):
        variable = tables.scratch[row_index]
        if variable.key != VariableKey.ITEM and is_newest_variable(tables, row_index):
            push_variable(tables, variable.key, variable.value)
    free_block(
        tables,
        task.actor_slot,
        ability_instance.variable_start * VARIABLE_WORDS,
        ability_instance.variable_count * VARIABLE_WORDS,
    )
    ability_instance.variable_count = tables.scratch.header.count - scratch_start
    ability_instance.variable_start = store_variables(tables, task.actor_slot, scratch_start)


@outlined_function
def add_ability_instance(tables: Tables, task: Task) -> None:
    ability_instance = tables.ability_instances[
        append_list_item(
            tables,
            task.actor_slot,
            ensure_activity(tables, task.actor_slot).ability_instances,
            ABILITY_INSTANCE_WORDS,
        )
    ]
    clear_row(ability_instance)
    ability_instance.start_time = tables.clock.now - task.time_flicks
    ability_instance.target = task.target_handle
    ability_instance.ability = task.asset_index
    ability_instance.id = task.ability_instance_id = allocate_id(tables, task.actor_slot)
    ability_instance.level = task.level
    ability_instance.aimed = task.flags & TaskFlag.AIMED != 0
    store_ability_variables(tables, task, ability_instance)


@kernel_function
def apply_while_active_effects(tables: Tables, task: Task, ability: Ability) -> bool:
    """Apply `while_active`, recording each instance for removal. Return False to yield."""
    while True:
        instance_index = find_ability_instance(tables, task.actor_slot, task.ability_instance_id)
        if (
            task.phase == ActivationPhase.RECORD_OWNED_EFFECT
            and tables.partition.applied_instance_id != 0
        ):
            task.phase = ActivationPhase.WHILE_ACTIVE
            if task.time_flicks > 0:
                backdate_applied_effect(tables, task.actor_slot, task.time_flicks)
            if instance_index == NONE:
                push_detached_task(
                    tables, task, TaskType.REMOVE_INSTANCE, tables.partition.applied_instance_id
                ).amount = 1.0
                return False
            owned_effect = tables.variables[
                append_list_item(
                    tables,
                    task.actor_slot,
                    get_ability_instance(tables, task.actor_slot, instance_index).owned_effects,
                    VARIABLE_WORDS,
                )
            ]
            owned_effect.key = tables.partition.applied_instance_id
            owned_effect.value = 0.0
        row_index = ability.while_active.start + task.cursor
        if instance_index == NONE or row_index == ability.while_active.stop:
            return True
        task.cursor += 1
        task.phase = ActivationPhase.RECORD_OWNED_EFFECT
        if apply_uncommon_effect(tables, task, tables.ids[row_index], 0):
            return False


@outlined_function
def apply_own_effects(tables: Tables, task: Task, ability: Ability) -> bool:
    """Run the commit from OWNED_TAGS to DELIVER. Return False to yield."""
    actor_slot = task.actor_slot
    if task.phase == ActivationPhase.OWNED_TAGS:
        task.phase = ActivationPhase.SELF_EFFECTS
        if task.time_flicks > 0 and ability.cooldown != NONE:
            backdate_applied_effect(tables, actor_slot, task.time_flicks)
        instance_index = find_ability_instance(tables, actor_slot, task.ability_instance_id)
        if instance_index != NONE:
            get_ability_instance(tables, actor_slot, instance_index).tags_applied = True
            change_tag_counts(tables, actor_slot, ability.owned_tags, 1)
            if push_propagation_if_dirty(tables, task):
                return False
    while task.phase == ActivationPhase.SELF_EFFECTS:
        if task.cursor > 0 and task.time_flicks > 0:
            backdate_applied_effect(tables, actor_slot, task.time_flicks)
        row_index = ability.self_effects.start + task.cursor
        task.cursor += 1
        if row_index == ability.self_effects.stop:
            task.phase = ActivationPhase.WHILE_ACTIVE
            task.cursor = 0
        elif apply_uncommon_effect(tables, task, tables.ids[row_index], 0):
            return False
    if not (is_empty(ability.while_active) or apply_while_active_effects(tables, task, ability)):
        return False
    task.phase = ActivationPhase.DELIVER
    # Backdating shortens remaining times, which states can read.
    return not (task.time_flicks > 0 and push_propagation_if_dirty(tables, task))


@inline_function
def advance_commit(tables: Tables, task: Task, ability: Ability) -> bool:
    """Cancel matching abilities; apply the cost, cooldown, owned tags and self effects; deliver.

    The cooldown and cost checks must have passed. The cooldown and the effects count from
    `task.time_flicks` before now. Return False to yield.
    """
    actor_slot = task.actor_slot
    if task.phase == ActivationPhase.CANCEL:
        task.phase = ActivationPhase.COST
        if task.ability_instance_id != 0:
            get_ability_instance(
                tables,
                actor_slot,
                find_ability_instance(tables, actor_slot, task.ability_instance_id),
            ).committed = True
        if not is_empty(ability.cancel_abilities):
            push_detached_task(
                tables, task, TaskType.END_MATCHING, task.asset_index
            ).ability_instance_id = task.ability_instance_id
            return False
    if task.phase == ActivationPhase.COST:
        task.phase = ActivationPhase.COOLDOWN
        if ability.cost != NONE and apply_effect_from_task(
            tables, task, ability.cost, TaskFlag.COST
        ):
            return False
    if task.phase == ActivationPhase.COOLDOWN:
        task.phase = ActivationPhase.OWNED_TAGS
        if ability.cooldown != NONE and apply_effect_from_task(
            tables, task, ability.cooldown, TaskFlag.COST
        ):
            return False
    # An ability without an instance has no owned tags or effects.
    if (
        (task.ability_instance_id != 0 or task.time_flicks > 0)
        and task.phase != ActivationPhase.DELIVER
        and not apply_own_effects(tables, task, ability)
    ):
        return False
    task.phase = ActivationPhase.START
    if ability.delivers_on_commit:
        ability_index, scratch_count = task.asset_index, tables.scratch.header.count
        task.asset_index = ability.delivery
        enqueue_ability_delivery(tables, task)
        task.asset_index, tables.scratch.header.count = ability_index, scratch_count
    if tables.catalog_flags.has_activated_reactions:
        push_activated_reactions(tables, task)
        return False
    return True


@inline_function
def push_commit_task(tables: Tables, task: Task, ability_index: int, lag_flicks: int) -> None:
    commit_task = push_child_task(tables, task, TaskType.APPLY_COMMIT, ability_index)
    commit_task.phase = ActivationPhase.CANCEL
    commit_task.time_flicks = lag_flicks


@inline_function
def start_montage_and_waits(tables: Tables, task: Task, ability: Ability) -> None:
    if not is_empty(ability.montages):
        last_index = ability.montages.stop - 1
        start_montage(
            tables,
            task,
            tables.ids[min(ability.montages.start + max(task.level, 1) - 1, last_index)],
        )
    if not is_empty(ability.waits):
        start_waits(tables, task, task.time_flicks)
    if ability.cancelled_by != QUERY_FALSE:
        tables.actor_headers[task.actor_slot].flags |= DirtyFlag.CANCELLATIONS


@kernel_function
def try_end_after_commit(tables: Tables, task: Task, instance_index: int) -> bool:
    """End a committed ability that has no waits, and return True. Its montage keeps playing."""
    ability_instance = get_ability_instance(tables, task.actor_slot, instance_index)
    if not (
        ability_instance.committed and ends_on_commit(tables.abilities[ability_instance.ability])
    ):
        return False
    end_task = push_detached_task(tables, task, TaskType.END_INSTANCE, ability_instance.id)
    end_task.amount = 0.0
    end_task.flags |= TaskFlag.KEEP_MONTAGE
    return True


@inline_function
def begin_activation(tables: Tables, task: Task, ability: Ability) -> bool:
    """Run the checks, and add the instance. Return False if `task` was popped or must yield."""
    outcome = check_activation_inline(tables, task)
    if expect_false(outcome != Outcome.ACTIVATED):
        refuse_activation(tables, task, outcome)
        return False
    report_activation(tables, task.source_handle, task.asset_index, outcome)
    if expect_false(task.flags & TaskFlag.SEQUENCE_STEP != 0):
        complete_selected_step(tables, task.actor_slot)
    task.time_flicks = int(max(-task.amount, 0.0))  # a caster's request has minus its lag
    task.phase = ActivationPhase.CANCEL
    if tables.ability_infos[task.asset_index].needs_instance or tables.config.is_scripted:
        add_ability_instance(tables, task)
        if ability.explicit_commit:
            task.phase = ActivationPhase.START
        if not is_empty(ability.on_activate):
            task.phase = ActivationPhase.COMMIT
            push_actions_task(tables, task, ability.on_activate)
            return False
    return True


@outlined_function
def refuse_activation(tables: Tables, task: Task, outcome: int) -> None:
    if task.flags & TaskFlag.SILENT == 0:
        report_activation(tables, task.source_handle, task.asset_index, outcome)
        if outcome == Outcome.TARGET:
            result = tables.activations[tables.activations.header.count - 1]
            result.serial = report_target_refusal(tables, task)
    pop_task_with_outcome(tables, task, outcome)


@outlined_function
def prepare_commit(tables: Tables, task: Task, ability: Ability) -> None:
    """Choose the phase after `on_activate`, whose actions may have committed or ended `ability`."""
    task.phase = ActivationPhase.START
    instance_index = find_ability_instance(tables, task.actor_slot, task.ability_instance_id)
    if instance_index == NONE or ability.explicit_commit:
        return
    ability_instance = get_ability_instance(tables, task.actor_slot, instance_index)
    if not ability_instance.committed:
        task.phase = ActivationPhase.CANCEL
        if not is_empty(ability.values):
            evaluate_ability_values(tables, task, ability)  # the actions may have changed them
            store_ability_variables(tables, task, ability_instance)


@inline_function
def start_committed_ability(tables: Tables, task: Task, ability: Ability) -> bool:
    """Run the activation from START. Return False to yield."""
    instance_index = NONE
    if task.ability_instance_id != 0:
        instance_index = find_ability_instance(tables, task.actor_slot, task.ability_instance_id)
        if instance_index == NONE:
            return True
    if task.phase == ActivationPhase.START:
        task.phase = ActivationPhase.SCRIPT
        start_montage_and_waits(tables, task, ability)
        if instance_index == NONE:
            report_ending(tables, task.actor_slot, task.asset_index, False)
        if push_propagation_if_dirty(tables, task):
            return False
    if instance_index == NONE:
        return True
    if task.phase == ActivationPhase.SCRIPT:
        task.phase = ActivationPhase.END
        if ability.scripted:
            tables.partition.hook = Hook.STARTED
            return False
    if task.phase == ActivationPhase.END:
        task.phase = ActivationPhase.DONE
        return not try_end_after_commit(tables, task, instance_index)
    return True


@kernel_function
def activate_ability(tables: Tables, task: Task) -> None:
    """Run the activation checks, commit unless the commit is explicit, and start the ability.

    This also runs the APPLY_COMMIT task of an explicit commit.
    """
    ability = tables.abilities[task.asset_index]
    if expect_true(task.phase == ActivationPhase.CHECK):
        if not begin_activation(tables, task, ability):
            return
    elif task.phase == ActivationPhase.COMMIT:
        prepare_commit(tables, task, ability)
    if task.phase < ActivationPhase.START and not advance_commit(tables, task, ability):
        return
    if expect_false(task.task_type == TaskType.APPLY_COMMIT):
        pop_task(tables, task)
    elif start_committed_ability(tables, task, ability):
        pop_task_with_outcome(tables, task, Outcome.ACTIVATED)


@kernel_function
def find_uncommitted_ability(tables: Tables, task: Task) -> int:
    for instance_index in range(get_activity(tables, task.actor_slot).ability_instances.count):
        ability_instance = get_ability_instance(tables, task.actor_slot, instance_index)
        request_key = (
            ability_instance.ability if task.task_type == TaskType.COMMIT else ability_instance.id
        )
        if request_key == task.asset_index and not (
            ability_instance.is_removed or ability_instance.committed
        ):
            return instance_index
    return NONE


@kernel_function
def process_commit_request(tables: Tables, task: Task) -> None:
    """Commit explicitly: recheck the cooldown and cost, and end the ability if either fails."""
    if task.phase == Phase.START:
        instance_index = find_uncommitted_ability(tables, task)
        if instance_index == NONE:
            pop_task_with_outcome(tables, task, Outcome.NOTHING)
            return
        ability_instance = get_ability_instance(tables, task.actor_slot, instance_index)
        load_ability_context_with_overrides(tables, task, ability_instance)
        task.phase = Phase.RUNNING
        ability = tables.abilities[ability_instance.ability]
        on_cooldown = is_on_cooldown(tables, task.actor_slot, ability, task.level)
        task.outcome = Outcome.COOLDOWN if on_cooldown else check_cost(tables, task, ability)
        if task.outcome == Outcome.ACTIVATED:
            task.outcome = Outcome.COMMITTED
            ability_instance.target = task.target_handle
            ability_instance.aimed = task.flags & TaskFlag.AIMED != 0
            store_ability_variables(tables, task, ability_instance)
            lag_flicks = find_commit_lag(tables, task.actor_slot, ability_instance.id)
            push_commit_task(tables, task, ability_instance.ability, lag_flicks)
        else:
            push_detached_task(
                tables, task, TaskType.END_INSTANCE, ability_instance.id
            ).amount = 0.0
        report_activation(
            tables, tables.handles[task.actor_slot], ability_instance.ability, task.outcome
        )
        return
    instance_index = find_ability_instance(tables, task.actor_slot, task.ability_instance_id)
    if instance_index == NONE or not try_end_after_commit(tables, task, instance_index):
        pop_task_with_outcome(tables, task, task.outcome)

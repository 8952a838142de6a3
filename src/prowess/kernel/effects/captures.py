"""Live captures: terms that an effect instance reads again in every frame."""

from prowess.kernel.core.actor_rows import get_instance, is_alive, is_alive_and_enabled
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.tasks import must_yield, pop_task, pop_task_with_outcome, push_task
from prowess.kernel.core.variables import (
    get_instance_variable,
    push_variable,
    set_instance_variable,
)
from prowess.kernel.effects.instances import recompute_modifier_amounts
from prowess.kernel.effects.live_durations import apply_live_duration, read_live_duration
from prowess.kernel.effects.states import push_propagation_if_dirty
from prowess.kernel.evaluation.formulas import capture_term
from prowess.kernel.intrinsics import cold_function, kernel_function
from prowess.kernel.layout.enums import NONE, UNLIMITED, VariableKey
from prowess.kernel.layout.limits import MAX_UPSTREAM_ACTORS
from prowess.kernel.layout.state import (
    SLOT_MASK,
    ActivationState,
    ActorFlag,
    DirtyFlag,
    EffectInstance,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Phase, Task, TaskType


@kernel_function
def has_live_captures(tables: Tables, instance: EffectInstance) -> bool:
    return instance.activation_state != ActivationState.REMOVED and not is_empty(
        tables.effects[instance.effect].live_terms
    )


@kernel_function
def update_live_terms(tables: Tables, actor_slot: int, instance: EffectInstance) -> bool:
    """Read the live terms again, except those of a despawned source. Return True if any changed."""
    terms = tables.effects[instance.effect].live_terms
    changed = False
    task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, instance.effect)
    task.source_handle = instance.source
    for index in range(terms.start, terms.stop):
        key = tables.ids[index]
        term = tables.terms[key]
        is_self = not term.reads_source or instance.source == tables.handles[actor_slot]
        if is_self or is_alive(tables, instance.source):
            value = capture_term(
                tables, task, actor_slot if is_self else instance.source & SLOT_MASK, term
            )
            changed |= set_instance_variable(tables, instance, key, value)
    pop_task(tables, task)
    return changed


@kernel_function
def read_captures(tables: Tables, task: Task, actor_slot: int) -> None:
    has_any_live = False
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        if has_live_captures(tables, instance):
            if (
                update_live_terms(tables, actor_slot, instance)
                or tables.catalog_flags.reads_elapsed
            ):
                tables.actor_headers[actor_slot].flags |= DirtyFlag.RECAPTURED
            if read_live_duration(tables, actor_slot, index):
                tables.actor_headers[actor_slot].flags |= DirtyFlag.RECAPTURED
            has_any_live = True
    if not has_any_live:
        tables.actor_flags[actor_slot] &= ~ActorFlag.CAPTURES


@kernel_function
def push_capture_sources(tables: Tables, actor_slot: int, scratch_start: int) -> None:
    """Push the slots of the actor's live capture sources that have live captures themselves."""
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        source_slot = instance.source & SLOT_MASK
        if has_live_captures(tables, instance) and is_alive_and_enabled(tables, instance.source):
            scratch_index = scratch_start
            while (
                scratch_index < tables.scratch.header.count
                and tables.scratch[scratch_index].value != source_slot
            ):
                scratch_index += 1
            is_new = (
                scratch_index == tables.scratch.header.count
                and scratch_index - scratch_start < MAX_UPSTREAM_ACTORS
            )
            if is_new and tables.actor_flags[source_slot] & ActorFlag.CAPTURES:
                push_variable(tables, VariableKey.ITEM, source_slot)


@cold_function
def refresh_live_captures(tables: Tables, task: Task, actor_slot: int) -> None:
    """Refresh live captures for the scripted runtime: sources first, oldest instance first."""
    if (
        tables.actor_flags[actor_slot] & (ActorFlag.CAPTURES | ActorFlag.DISABLED)
        != ActorFlag.CAPTURES
    ):
        return
    scratch_start = scratch_index = tables.scratch.header.count
    push_variable(tables, VariableKey.ITEM, actor_slot)
    while scratch_index < tables.scratch.header.count:
        push_capture_sources(tables, int(tables.scratch[scratch_index].value), scratch_start)
        scratch_index += 1
    while scratch_index > scratch_start:
        scratch_index -= 1
        upstream_slot = int(tables.scratch[scratch_index].value)
        for index in range(tables.actor_headers[upstream_slot].effects.count):
            instance = get_instance(tables, upstream_slot, index)
            if has_live_captures(tables, instance):
                update_live_terms(tables, upstream_slot, instance)
                recompute_modifier_amounts(tables, upstream_slot, index, True)
        if tables.actor_headers[upstream_slot].flags & DirtyFlag.PROPAGATION_MASK:
            tables.refreshed_slots[allocate_row(tables, tables.refreshed_slots.header)] = (
                upstream_slot
            )
    tables.scratch.header.count = scratch_start


@kernel_function
def push_refreshed_actor_propagation(tables: Tables, flags: int) -> bool:
    """Push a PROPAGATE task for one refreshed actor. Return False if none needs it.

    Call this after the direct request or pass that caused the refresh.
    """
    while tables.refreshed_slots.header.count > 0:
        tables.refreshed_slots.header.count -= 1
        actor_slot = tables.refreshed_slots[tables.refreshed_slots.header.count]
        if tables.actor_headers[actor_slot].flags & DirtyFlag.PROPAGATION_MASK:
            push_task(tables, TaskType.PROPAGATE, actor_slot, 0).flags = flags
            return True
    return False


@kernel_function
def apply_captures(tables: Tables, task: Task) -> None:
    """Recompute modifiers from updated captures, or process a REFRESH_CAPTURES request."""
    if task.task_type == TaskType.REFRESH_CAPTURES and task.phase == Phase.START:
        task.phase = Phase.RUNNING
        task.cursor = UNLIMITED
        refresh_live_captures(tables, task, task.actor_slot)
    while task.cursor < tables.actor_headers[task.actor_slot].effects.count:
        instance = get_instance(tables, task.actor_slot, task.cursor)
        task.cursor += 1
        if has_live_captures(tables, instance):
            recompute_modifier_amounts(tables, task.actor_slot, task.cursor - 1, True)
            apply_live_duration(tables, task.actor_slot, instance)
            if must_yield(tables, task):
                return
    if not push_propagation_if_dirty(tables, task):
        pop_task_with_outcome(tables, task, Outcome.DONE)


@kernel_function
def refresh_captures_for_execution(tables: Tables, task: Task) -> None:
    """Refresh the actor's live captures before an execution on the scripted runtime."""
    if tables.actor_flags[task.actor_slot] & ActorFlag.CAPTURES:
        refresh_live_captures(tables, task, task.actor_slot)
        if task.instance_index != NONE:
            terms = tables.effects[task.asset_index].live_terms
            for index in range(terms.start, terms.stop):
                instance = get_instance(tables, task.actor_slot, task.instance_index)
                key = tables.ids[index]
                push_variable(tables, key, get_instance_variable(tables, instance, key))

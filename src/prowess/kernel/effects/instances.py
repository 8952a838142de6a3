"""Activation, inhibition, stack counts and removal of effect instances."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.dirty_flags import (
    are_casters_sleeping,
    enqueue_compaction,
    mark_changed,
    mark_conditions_dirty,
    wake_casters,
)
from prowess.kernel.core.grants import (
    add_grant,
    find_effect_grant,
    get_grant,
    get_granted_level,
    revoke_effect_grants,
)
from prowess.kernel.core.heap import free_block
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.metrics import record_uptime_change
from prowess.kernel.core.results import emit_cues
from prowess.kernel.core.tags import (
    change_tag_counts,
    matches_tag_query,
    try_toggle_tag_mask,
    update_tag_count,
)
from prowess.kernel.core.tasks import load_instance_context, pop_task, push_task
from prowess.kernel.core.trace import trace_instance
from prowess.kernel.core.variables import (
    copy_caller_values,
    find_stored_variable,
    get_variable,
    passes_term_filter,
    push_variable,
    set_instance_variable,
    store_variables,
)
from prowess.kernel.effects.attributes import refresh_attribute
from prowess.kernel.evaluation.effect_queries import has_tag_conditions
from prowess.kernel.evaluation.formulas import evaluate_magnitude, evaluate_max_charges
from prowess.kernel.evaluation.modifiers import get_attribute_bit
from prowess.kernel.evaluation.segment_trees import invalidate_instance
from prowess.kernel.intrinsics import (
    cold_function,
    expect_false,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
)
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.catalog import Effect, Modifier
from prowess.kernel.layout.enums import NONE, TermType, VariableKey
from prowess.kernel.layout.results import CueKind, TraceKind
from prowess.kernel.layout.state import (
    MISSING,
    ON_REMOVE_PENDING,
    VARIABLE_WORDS,
    ActivationState,
    DirtyFlag,
    EffectInstance,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskType
from prowess.kernel.layout.types import Range


@predict_result(False)
@inline_function
def must_store_ability(tables: Tables, task: Task) -> bool:
    """Return True if change results or `ability.has` may read the ability of the task's effect."""
    return tables.config.records_changes or (
        tables.catalog_flags.reads_ability_tags and task.ability_index != NONE
    )


@outlined_function
def store_instance_variables(
    tables: Tables, task: Task, instance: EffectInstance, terms: Range
) -> None:
    """Replace the variables of `instance` with those of `task`, preserving its STORED terms."""
    scratch_start = tables.scratch.header.count
    copy_caller_values(tables, task)
    if must_store_ability(tables, task):
        push_variable(tables, VariableKey.ABILITY, task.ability_index)
    for index in range(terms.start, terms.stop):
        key = tables.ids[index]
        if tables.terms[key].term_type != TermType.STORED:
            push_variable(tables, key, get_variable(tables, task, key))
        else:
            stored_index = find_stored_variable(
                tables, instance.variable_start, instance.variable_count, key
            )
            push_variable(
                tables,
                key,
                MISSING if stored_index == NONE else tables.variables[stored_index].value,
            )
    free_instance_variables(tables, task.actor_slot, instance)
    instance.variable_count = tables.scratch.header.count - scratch_start
    instance.variable_start = store_variables(tables, task.actor_slot, scratch_start)


@kernel_function
def passes_modifier_filters(tables: Tables, task: Task, modifier: Modifier) -> bool:
    return passes_term_filter(tables, task, modifier.source_filter) and passes_term_filter(
        tables, task, modifier.target_filter
    )


@inline_function
def refresh_modified_attributes(tables: Tables, actor_slot: int, effect_index: int) -> None:
    """Recompute the attributes of an effect whose modifiers are held."""
    modifier_range = tables.fast_paths[effect_index].modifiers
    for index in range(modifier_range.start, modifier_range.stop):
        attribute_index = tables.modifiers[index].attribute
        tables.actor_headers[actor_slot].active_modifier_mask |= get_attribute_bit(attribute_index)
        refresh_attribute(tables, actor_slot, attribute_index)


@cold_function
def on_ability_modifiers_changed(tables: Tables, actor_slot: int, effect: Effect) -> None:
    wake_casters(tables, actor_slot)
    if (effect.ability_property_mask >> AbilityProperty.CHARGES) & 1:
        mark_conditions_dirty(tables, actor_slot)


@cold_function
def update_ability_modifier_amounts(
    tables: Tables, actor_slot: int, index: int, only_live: bool
) -> None:
    instance = get_instance(tables, actor_slot, index)
    effect = tables.effects[instance.effect]
    task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, 0)
    load_instance_context(tables, task, index)
    for row_index in range(effect.ability_modifiers.start, effect.ability_modifiers.stop):
        modifier = tables.ability_modifiers[row_index].modifier
        is_recomputed = modifier.amount_term != NONE and (modifier.is_live or not only_live)
        if is_recomputed and set_instance_variable(
            tables,
            instance,
            modifier.amount_term,
            evaluate_magnitude(tables, task, modifier.amount),
        ):
            on_ability_modifiers_changed(tables, actor_slot, effect)
    pop_task(tables, task)


@cold_function
def has_variable_charges_left(tables: Tables, actor_slot: int, instance: EffectInstance) -> bool:
    """Compare a cooldown's stacks with the charges at the higher of its own and granted level."""
    ability_index = tables.effects[instance.effect].charges_ability
    level = max(instance.level, get_granted_level(tables, actor_slot, ability_index))
    return instance.stacks < evaluate_max_charges(
        tables, actor_slot, tables.abilities[ability_index], level
    )


@inline_function
def update_modifier_amounts(tables: Tables, actor_slot: int, index: int) -> None:
    if get_instance(tables, actor_slot, index).variable_count > 0:
        recompute_modifier_amounts(tables, actor_slot, index, False)


@kernel_function
def recompute_modifier_amounts(
    tables: Tables, actor_slot: int, index: int, only_live: bool
) -> None:
    """Recompute an instance's non-constant modifier amounts from its stored variables."""
    instance = get_instance(tables, actor_slot, index)
    effect = tables.effects[instance.effect]
    if instance.variable_count > 0 and effect.ability_property_mask != 0:
        update_ability_modifier_amounts(tables, actor_slot, index, only_live)
    if instance.variable_count == 0 or effect.periodic:
        return
    task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, 0)
    load_instance_context(tables, task, index)
    changed = False
    for modifier_index in range(effect.modifiers.start, effect.modifiers.stop):
        modifier = tables.modifiers[modifier_index]
        if modifier.amount_term != NONE and (modifier.is_live or not only_live):
            passes_filters = passes_modifier_filters(tables, task, modifier)
            amount = (
                evaluate_magnitude(tables, task, modifier.amount) if passes_filters else MISSING
            )
            changed |= set_instance_variable(tables, instance, modifier.amount_term, amount)
    pop_task(tables, task)
    if changed and instance.activation_state == ActivationState.ACTIVE:
        invalidate_instance(tables, actor_slot, instance)
        refresh_modified_attributes(tables, actor_slot, instance.effect)


@kernel_function
def compute_activation_state(tables: Tables, actor_slot: int, instance: EffectInstance) -> int:
    """Return the `ActivationState` for the actor's tags, excluding tags that `instance` grants."""
    effect = tables.effects[instance.effect]
    if effect.charges_ability != NONE and has_variable_charges_left(tables, actor_slot, instance):
        return ActivationState.INHIBITED
    if not has_tag_conditions(effect):
        if has_charges_left(effect, instance):
            return ActivationState.INHIBITED
        return ActivationState.ACTIVE
    granted_tags = effect.grant_tags
    end_index = (
        granted_tags.stop
        if instance.activation_state == ActivationState.ACTIVE
        else granted_tags.start
    )
    for index in range(granted_tags.start, end_index):
        update_tag_count(tables, actor_slot, tables.ids[index], -1, 0)
    state: int = ActivationState.ACTIVE
    if matches_tag_query(tables, actor_slot, effect.remove_when):
        state = ActivationState.REMOVED
    elif not matches_tag_query(tables, actor_slot, effect.ongoing):
        state = ActivationState.SUSPENDED
    elif matches_tag_query(tables, actor_slot, effect.inhibited_by):
        state = ActivationState.INHIBITED
    for index in range(granted_tags.start, end_index):
        update_tag_count(tables, actor_slot, tables.ids[index], 1, 0)
    return state


@kernel_function
def grant_effect_abilities(
    tables: Tables, actor_slot: int, instance: EffectInstance, grant_range: Range
) -> None:
    for index in range(grant_range.start, grant_range.stop):
        grant = tables.grant_defs[index]
        level = grant.level if grant.level > 0 else instance.level
        add_grant(tables, actor_slot, grant.ability, level, instance.id, grant.on_removal)


@kernel_function
def update_grant_levels(
    tables: Tables, actor_slot: int, instance: EffectInstance, grant_range: Range
) -> None:
    """Set the level of each grant that follows the effect's level, after a new stack."""
    first_grant_index = (
        NONE if is_empty(grant_range) else find_effect_grant(tables, actor_slot, instance.id)
    )
    for index in range(
        grant_range.start, grant_range.start if first_grant_index == NONE else grant_range.stop
    ):
        if tables.grant_defs[index].level == 0:
            get_grant(
                tables, actor_slot, first_grant_index + index - grant_range.start
            ).level = max(instance.level, 1)


@outlined_function
def toggle_tags_and_grants(
    tables: Tables, actor_slot: int, instance: EffectInstance, is_active: bool
) -> None:
    """Add or remove the ability modifiers, tags and grants of `instance`."""
    effect = tables.effects[instance.effect]
    if effect.ability_property_mask != 0:
        on_ability_modifiers_changed(tables, actor_slot, effect)
    change_tag_counts(tables, actor_slot, effect.grant_tags, 1 if is_active else -1)
    if not is_empty(effect.grants):
        if is_active:
            grant_effect_abilities(tables, actor_slot, instance, effect.grants)
        else:
            revoke_effect_grants(tables, actor_slot, instance.id)


@inline_function
def toggle_activation(
    tables: Tables, actor_slot: int, instance: EffectInstance, effect_index: int, is_active: bool
) -> None:
    """Add or remove everything that `instance` provides while it is active."""
    effect = tables.effects[effect_index]
    fast_path = tables.fast_paths[effect_index]
    if are_casters_sleeping(tables, actor_slot) and effect.charges > 0:
        wake_casters(tables, actor_slot)
    if expect_false(tables.fight_controller.records_metrics):
        record_uptime_change(
            tables, actor_slot, instance, tables.actor_headers[actor_slot].effects.count, is_active
        )
    if not expect_true(fast_path.has_simple_activation) or (
        fast_path.tag_mask != 0
        and not try_toggle_tag_mask(
            tables, actor_slot, fast_path.tag_word, fast_path.tag_mask, is_active
        )
    ):
        toggle_tags_and_grants(tables, actor_slot, instance, is_active)
    if fast_path.active_modifier_mask != 0:
        refresh_modified_attributes(tables, actor_slot, effect_index)
    if not is_empty(effect.cues):
        kind = CueKind.ADDED if is_active else CueKind.REMOVED
        first_detail_index = tables.details.header.count
        emit_cues(
            tables,
            actor_slot,
            instance.source,
            effect_index,
            instance.level,
            kind,
            first_detail_index,
        )


@inline_function
def set_activation_state_inline(
    tables: Tables, actor_slot: int, instance: EffectInstance, state: int
) -> None:
    """Like `set_activation_state`, for a literal `state` on a hot path."""
    is_active = state == ActivationState.ACTIVE
    was_active = instance.activation_state == ActivationState.ACTIVE
    instance.activation_state = state
    invalidate_instance(tables, actor_slot, instance)
    if is_active != was_active:
        toggle_activation(tables, actor_slot, instance, instance.effect, is_active)


@outlined_function
def set_activation_state(
    tables: Tables, actor_slot: int, instance: EffectInstance, state: int
) -> None:
    """Set `state`, and add or remove the tags, modifiers, grants and cues of an active instance."""
    set_activation_state_inline(tables, actor_slot, instance, state)


@inline_function
def free_instance_variables(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    if instance.variable_count > 0:
        free_block(
            tables,
            actor_slot,
            instance.variable_start * VARIABLE_WORDS,
            instance.variable_count * VARIABLE_WORDS,
        )
        instance.variable_count = 0


@inline_function
def mark_instance_removed(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    set_activation_state_inline(tables, actor_slot, instance, ActivationState.REMOVED)
    tables.actor_headers[actor_slot].flags |= DirtyFlag.ENDED_EFFECTS
    enqueue_compaction(tables, actor_slot)
    mark_changed(tables, actor_slot, tables.catalog_flags.dirty_on_effect_change)


@inline_function
def discard_instance(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    """Remove `instance` without running its `on_remove`."""
    mark_instance_removed(tables, actor_slot, instance)
    free_instance_variables(tables, actor_slot, instance)


@kernel_function
def remove_instance(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    """Remove `instance`. With `on_remove`, it keeps its variables until propagation runs that."""
    if tables.config.records_trace:
        trace_instance(tables, actor_slot, instance, TraceKind.REMOVED, 0)
    if is_empty(tables.effects[instance.effect].on_remove):
        discard_instance(tables, actor_slot, instance)
    else:
        mark_instance_removed(tables, actor_slot, instance)
        instance.duration = ON_REMOVE_PENDING
        tables.actor_headers[actor_slot].flags |= DirtyFlag.NOTIFICATIONS


@kernel_function
def set_stack_count(tables: Tables, actor_slot: int, index: int, stack_count: int) -> None:
    """Set the stack count of the instance at `index`. A count of 0 or less removes it."""
    instance = get_instance(tables, actor_slot, index)
    if stack_count <= 0:
        remove_instance(tables, actor_slot, instance)
        return
    if tables.config.records_trace and stack_count < instance.stacks:
        trace_instance(tables, actor_slot, instance, TraceKind.UNSTACKED, stack_count)
    instance.stacks = stack_count
    invalidate_instance(tables, actor_slot, instance)
    update_modifier_amounts(tables, actor_slot, index)
    if tables.effects[instance.effect].charges > 0:
        set_activation_state(
            tables, actor_slot, instance, compute_activation_state(tables, actor_slot, instance)
        )
    mark_changed(tables, actor_slot, tables.catalog_flags.dirty_on_effect_change)


@inline_function
def get_next_stack_count(effect: Effect, instance: EffectInstance) -> int:
    """Return the stack count of `instance` after one more application."""
    return min(instance.stacks + 1, effect.stack_limit)


@inline_function
def has_charges_left(effect: Effect, instance: EffectInstance) -> bool:
    """Return True for a cooldown with unused charges, which stays inhibited."""
    return instance.stacks < effect.charges

"""After a load, rebuild the caches that a save omits, and reconcile with a changed catalog."""

from prowess.kernel.abilities.waits import load_ability_context, start_wait
from prowess.kernel.actors.compaction import compact_effects
from prowess.kernel.core.actor_rows import (
    find_ability_instance,
    get_ability_instance,
    get_activity,
    get_attribute_value,
    get_controls,
    get_instance,
    get_playback,
    is_readable,
)
from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.core.dirty_flags import (
    mark_conditions_dirty,
    schedule_timer_check,
    set_actor_flag,
)
from prowess.kernel.core.grants import mark_if_ability_has_waits, revoke_effect_grants
from prowess.kernel.core.math import is_empty, is_missing
from prowess.kernel.core.owners import cache_top_owner
from prowess.kernel.core.tags import toggle_tag_bit, update_tag_count
from prowess.kernel.core.targetability import is_in_state
from prowess.kernel.core.tasks import load_instance_context, pop_task, push_task
from prowess.kernel.core.variables import (
    find_stored_variable,
    get_instance_variable,
    push_variable,
    set_instance_variable,
)
from prowess.kernel.effects.attributes import clamp_base_values, update_current_value
from prowess.kernel.effects.instances import (
    compute_activation_state,
    grant_effect_abilities,
    store_instance_variables,
    update_modifier_amounts,
)
from prowess.kernel.effects.pushes import start_push
from prowess.kernel.evaluation.current_values import clamp_to_attribute_bounds
from prowess.kernel.evaluation.effect_queries import has_tag_conditions
from prowess.kernel.evaluation.formulas import capture_term, evaluate_interval, evaluate_magnitude
from prowess.kernel.evaluation.segment_trees import (
    invalidate_instance,
    reserve_segment_tree_capacity,
)
from prowess.kernel.intrinsics import copy_row, kernel_function
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import (
    NEVER,
    NONE,
    BuiltinTerm,
    Lifetime,
    MontageEventType,
    Opcode,
    TermType,
)
from prowess.kernel.layout.state import (
    CELL_WORDS,
    SLOT_MASK,
    TAG_COUNT_WORDS,
    VARIABLE_WORDS,
    ActivationState,
    ActorFlag,
    DirtyFlag,
    EffectInstance,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskType
from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.kernel.layout.types import Range
from prowess.kernel.montages.playback import is_notify_state_active

# Words to reserve for each word of a list, which doubles through blocks of every smaller size.
LIST_GROWTH_RESERVE_FACTOR = 8


@kernel_function
def increment_tag_counts(tables: Tables, actor_slot: int, tags: Range) -> None:
    for row_index in range(tags.start, tags.stop):
        update_tag_count(tables, actor_slot, tables.ids[row_index], 1, 0)


@kernel_function
def rebuild_effects(tables: Tables, actor_slot: int) -> None:
    header = tables.actor_headers[actor_slot]
    reserve_segment_tree_capacity(tables, actor_slot, header.effects.count)
    for index in range(header.effects.count):
        instance = get_instance(tables, actor_slot, index)
        effect = tables.effects[instance.effect]
        if not has_tag_conditions(effect):
            activation_state = compute_activation_state(tables, actor_slot, instance)
            if instance.activation_state == ActivationState.SUSPENDED:
                instance.next_period = max(instance.next_period, tables.clock.now)
            instance.activation_state = activation_state
        if not effect.periodic:
            instance.next_period = NEVER
        if instance.activation_state == ActivationState.ACTIVE:
            increment_tag_counts(tables, actor_slot, effect.grant_tags)
        if not is_empty(effect.live_terms):
            set_actor_flag(tables, actor_slot, ActorFlag.CAPTURES)
        schedule_timer_check(
            tables,
            actor_slot,
            tables.clock.now
            if effect.pushes or tables.catalog_flags.states_read_time
            else instance.end_time,
        )
        schedule_timer_check(tables, actor_slot, instance.next_period)
    header.conditional_end_index = header.effects.count
    compact_effects(tables, actor_slot)


@kernel_function
def rebuild_activity(tables: Tables, actor_slot: int) -> None:
    activity = get_activity(tables, actor_slot)
    activity.next_wait_time = NEVER
    for index in range(activity.ability_instances.count):
        if get_ability_instance(tables, actor_slot, index).tags_applied:
            increment_tag_counts(
                tables,
                actor_slot,
                tables.abilities[
                    get_ability_instance(tables, actor_slot, index).ability
                ].owned_tags,
            )
    for index in range(activity.playbacks.count):
        playback = get_playback(tables, actor_slot, index)
        markers = tables.montages[playback.montage].markers
        has_started = tables.sections[playback.section].stop > 0
        for row_index in range(markers.start, markers.stop):
            marker = tables.markers[row_index]
            if (
                has_started
                and marker.event_type == MontageEventType.NOTIFY_BEGIN
                and is_notify_state_active(marker, playback.position)
            ):
                increment_tag_counts(tables, actor_slot, marker.grant_tags)
        set_actor_flag(tables, actor_slot, ActorFlag.MONTAGES)
    if activity.waits.count > 0:
        set_actor_flag(tables, actor_slot, ActorFlag.WAITS)
    for row_index in range(activity.waits.start, activity.waits.start + activity.waits.count):
        if tables.waits[tables.pending_waits[row_index].wait].is_live:
            set_actor_flag(tables, actor_slot, ActorFlag.CAPTURES)
    if activity.notifications.count > 0:
        set_actor_flag(tables, actor_slot, ActorFlag.WAITS | ActorFlag.NOTIFICATIONS)


@kernel_function
def rebuild_actor_caches(tables: Tables, actor_slot: int) -> bool:
    """Rebuild a loaded actor's tag counts and flags. Return False if the heap needs capacity."""
    if not try_reserve_rows(
        tables,
        tables.heap.header,
        LIST_GROWTH_RESERVE_FACTOR * tables.catalog_info.tag_count * TAG_COUNT_WORDS,
    ):
        return False
    tag_counts = tables.actor_headers[actor_slot].tag_counts
    for row_index in range(tag_counts.start, tag_counts.start + tag_counts.count):
        toggle_tag_bit(tables, actor_slot, tables.tag_counts[row_index].tag)
    for index in range(tables.states.header.count):
        if is_in_state(tables, actor_slot, index):
            if tables.states[index].tag != NONE:
                update_tag_count(tables, actor_slot, tables.states[index].tag, 1, 0)
            if tables.states[index].untargetable:
                tables.actor_flags[actor_slot] |= ActorFlag.UNTARGETABLE
    tables.actor_headers[actor_slot].flags |= DirtyFlag.STATES_UNEVALUATED
    if tables.catalog_flags.states_read_clock:
        schedule_timer_check(tables, actor_slot, tables.clock.now)
    cache_top_owner(tables, actor_slot)
    rebuild_effects(tables, actor_slot)
    if tables.actor_headers[actor_slot].activity != 0:
        rebuild_activity(tables, actor_slot)
    if get_controls(tables, actor_slot).pushed:
        set_actor_flag(tables, actor_slot, ActorFlag.MONTAGES)
    kind_index = tables.bodies[actor_slot].kind
    if kind_index != NONE and not is_empty(tables.kinds[kind_index].casters):
        set_actor_flag(tables, actor_slot, ActorFlag.CASTERS)
    set_actor_flag(tables, actor_slot, tables.actor_flags[actor_slot])
    return True


@kernel_function
def must_keep_stored_amounts(tables: Tables, instance: EffectInstance, effect: Effect) -> bool:
    """Return True if all amounts are stored and one reads `elapsed`, so cannot be recomputed."""
    reads_elapsed = False
    modifier_count = effect.modifiers.stop - effect.modifiers.start
    ability_modifiers = effect.ability_modifiers
    for offset in range(modifier_count + ability_modifiers.stop - ability_modifiers.start):
        modifier = (
            tables.modifiers[effect.modifiers.start + offset]
            if offset < modifier_count
            else tables.ability_modifiers[
                ability_modifiers.start + offset - modifier_count
            ].modifier
        )
        if modifier.amount_term != NONE:
            if (
                find_stored_variable(
                    tables, instance.variable_start, instance.variable_count, modifier.amount_term
                )
                == NONE
            ):
                return False
            for instruction_index in range(modifier.amount.code.start, modifier.amount.code.stop):
                reads_elapsed |= Opcode.ELAPSED <= tables.code[instruction_index].op < Opcode.RANDOM
    return reads_elapsed


@kernel_function
def capture_new_terms(tables: Tables, task: Task, instance: EffectInstance, terms: Range) -> None:
    for row_index in range(terms.start, terms.stop):
        key = tables.ids[row_index]
        term = tables.terms[key]
        is_readable_term = term.term_type != TermType.STORED and term.term_type != TermType.GAINED
        if (
            is_readable_term
            and find_stored_variable(tables, instance.variable_start, instance.variable_count, key)
            == NONE
        ):
            reads_source = term.reads_source and is_readable(tables, instance.source)
            actor_slot = instance.source & SLOT_MASK if reads_source else task.actor_slot
            push_variable(tables, key, capture_term(tables, task, actor_slot, term))
    store_instance_variables(tables, task, instance, terms)


@kernel_function
def try_update_effect_grants(
    tables: Tables, actor_slot: int, instance: EffectInstance, grant_defs: Range
) -> bool:
    """Return True if the instance grants exactly `grant_defs`, updating those that match."""
    grants = tables.actor_headers[actor_slot].grants
    row_index = grant_defs.start
    for index in range(grants.start, grants.start + grants.count):
        grant = tables.grants[index]
        if grant.granting_effect_id == instance.id:
            if (
                row_index == grant_defs.stop
                or tables.grant_defs[row_index].ability != grant.ability
            ):
                return False
            grant.on_removal = tables.grant_defs[row_index].on_removal
            if tables.grant_defs[row_index].level > 0:
                grant.level = tables.grant_defs[row_index].level
            row_index += 1
    return row_index == grant_defs.stop


@kernel_function
def reconcile_effect_instance(tables: Tables, actor_slot: int, index: int) -> None:
    instance = get_instance(tables, actor_slot, index)
    effect = tables.effects[instance.effect]
    keeps_amounts = must_keep_stored_amounts(tables, instance, effect)
    has_push_state = (
        find_stored_variable(
            tables, instance.variable_start, instance.variable_count, BuiltinTerm.PUSHED
        )
        != NONE
    )
    instance.stacks = min(instance.stacks, effect.stack_limit)
    task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, 0)
    load_instance_context(tables, task, index)
    capture_new_terms(tables, task, instance, effect.stored_terms)
    if effect.absorb_term != NONE and is_missing(
        get_instance_variable(tables, instance, effect.absorb_term)
    ):
        pool_amount = max(evaluate_magnitude(tables, task, effect.absorb_amount), 0.0)
        set_instance_variable(tables, instance, effect.absorb_term, pool_amount)
    if effect.lifetime == Lifetime.INFINITE:
        instance.end_time = instance.duration = NEVER
    elif instance.duration == NEVER:
        instance.duration = max(
            convert_to_flicks(evaluate_magnitude(tables, task, effect.duration)), 1
        )
        instance.end_time = tables.clock.now + instance.duration
    if effect.periodic and instance.next_period == NEVER:
        instance.next_period = tables.clock.now + evaluate_interval(tables, task, effect.period)
    if effect.pushes and not has_push_state:
        start_push(tables, task, instance)
    pop_task(tables, task)
    invalidate_instance(tables, actor_slot, instance)
    schedule_timer_check(tables, actor_slot, min(instance.end_time, instance.next_period))
    if not keeps_amounts:
        update_modifier_amounts(tables, actor_slot, index)
    if instance.activation_state == ActivationState.ACTIVE and not try_update_effect_grants(
        tables, actor_slot, instance, effect.grants
    ):
        revoke_effect_grants(tables, actor_slot, instance.id)
        grant_effect_abilities(tables, actor_slot, instance, effect.grants)


@kernel_function
def start_added_waits(tables: Tables, actor_slot: int) -> None:
    """Start the waits that the new catalog added to active abilities. Their amount is MISSING."""
    waits = get_activity(tables, actor_slot).waits
    for index in range(waits.count):
        pending_wait = tables.pending_waits[waits.start + index]
        if is_missing(pending_wait.amount):
            task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, 0)
            instance_index = find_ability_instance(
                tables, actor_slot, pending_wait.ability_instance_id
            )
            ability_instance = get_ability_instance(tables, actor_slot, instance_index)
            load_ability_context(tables, task, ability_instance)
            started_wait = start_wait(tables, task, pending_wait.wait)
            copy_row(tables.pending_waits[waits.start + index], started_wait)
            waits.count -= 1
            pop_task(tables, task)


@kernel_function
def estimate_reconcile_word_count(tables: Tables, actor_slot: int) -> int:
    item_count = tables.actor_headers[actor_slot].grants.count
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        effect = tables.effects[instance.effect]
        item_count += instance.variable_count + effect.stored_terms.stop - effect.stored_terms.start
        item_count += effect.grants.stop - effect.grants.start + CELL_WORDS // VARIABLE_WORDS
    return LIST_GROWTH_RESERVE_FACTOR * item_count * VARIABLE_WORDS


@kernel_function
def reconcile_with_catalog(tables: Tables, actor_slot: int) -> bool:
    """Recompute the state that depends on the catalog. Return False if the heap needs capacity.

    The caller must propagate the actor's changes afterwards.
    """
    if not try_reserve_rows(
        tables, tables.heap.header, estimate_reconcile_word_count(tables, actor_slot)
    ):
        return False
    header = tables.actor_headers[actor_slot]
    for index in range(header.effects.count):
        reconcile_effect_instance(tables, actor_slot, index)
    for attribute_index in range(tables.catalog_info.attribute_count):
        if tables.attributes[attribute_index].max_attribute == NONE:
            value = get_attribute_value(tables, actor_slot, attribute_index)
            value.base = clamp_to_attribute_bounds(tables, actor_slot, attribute_index, value.base)
            update_current_value(tables, actor_slot, attribute_index)
    clamp_base_values(tables, actor_slot)
    for row_index in range(header.grants.start, header.grants.start + header.grants.count):
        mark_if_ability_has_waits(tables, actor_slot, tables.grants[row_index].ability)
    start_added_waits(tables, actor_slot)
    mark_conditions_dirty(tables, actor_slot)
    return True

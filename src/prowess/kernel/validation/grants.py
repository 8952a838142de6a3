"""Check an actor's tags, granted abilities and running abilities against their sources."""

from prowess.kernel.core.actor_rows import get_activity, get_instance
from prowess.kernel.core.tags import has_tag_exact
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NONE, QUERY_TRUE
from prowess.kernel.layout.state import ActivationState, ActorFlag, EffectInstance, HeapList
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Range
from prowess.kernel.validation.violations import (
    ValidationContext,
    ViolationKind,
    check_equal,
    check_invariant,
)


@kernel_function
def count_tag_grants(context: ValidationContext, tags: Range, change: int) -> None:
    for index in range(tags.start, tags.stop):
        context.tag_grant_counts[context.tables.ids[index]] += change


@kernel_function
def count_all_tag_grants(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    for tag in range(tables.catalog_info.tag_count):
        context.tag_grant_counts[tag] = 0
    counts = tables.actor_headers[actor_slot].tag_counts
    for row_index in range(counts.start, counts.start + counts.count):
        context.tag_grant_counts[tables.tag_counts[row_index].tag] += tables.tag_counts[
            row_index
        ].loose
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        if instance.activation_state == ActivationState.ACTIVE:
            count_tag_grants(context, tables.effects[instance.effect].grant_tags, 1)
    ability_instances = get_activity(tables, actor_slot).ability_instances
    for row_index in range(
        ability_instances.start, ability_instances.start + ability_instances.count
    ):
        if tables.ability_instances[row_index].tags_applied:
            count_tag_grants(
                context, tables.abilities[tables.ability_instances[row_index].ability].owned_tags, 1
            )
    playbacks = get_activity(tables, actor_slot).playbacks
    for row_index in range(playbacks.start, playbacks.start + playbacks.count):
        markers = tables.montages[tables.playbacks[row_index].montage].markers
        for index in range(markers.start, markers.stop):
            marker = tables.markers[index]
            if (
                marker.time_flicks == marker.start
                and marker.start <= tables.playbacks[row_index].position < marker.stop
            ):
                count_tag_grants(context, marker.grant_tags, 1)
    is_untargetable = False
    for index in range(tables.states.header.count):
        if has_tag_exact(tables, actor_slot, tables.catalog_info.tag_count + index):
            is_untargetable |= tables.states[index].untargetable
            if tables.states[index].tag != NONE:
                context.tag_grant_counts[tables.states[index].tag] += 1
    check_invariant(
        context,
        is_untargetable == (tables.actor_flags[actor_slot] & ActorFlag.UNTARGETABLE != 0),
        ViolationKind.TARGETABLE,
        0,
    )


@kernel_function
def get_stored_tag_count(tables: Tables, actor_slot: int, tag: int) -> int:
    if not has_tag_exact(tables, actor_slot, tag):
        return 0
    counts = tables.actor_headers[actor_slot].tag_counts
    for index in range(counts.start, counts.start + counts.count):
        if tables.tag_counts[index].tag == tag:
            return tables.tag_counts[index].count
    return 1


@kernel_function
def evaluate_query_on_grants(context: ValidationContext, query: int) -> bool:
    while query >= 0:
        step = context.tables.query_steps[query]
        query = step.if_not_owned
        for tag in range(step.tag, context.tables.tags[step.tag].stop):
            if context.tag_grant_counts[tag] > 0:
                query = step.if_owned
    return query == QUERY_TRUE


@kernel_function
def validate_effect_conditions(context: ValidationContext, instance: EffectInstance) -> None:
    """Check that an active instance meets its conditions.

    An inactive one may also meet them: an effect that reaches MAX_TOGGLES stays inactive.
    """
    effect = context.tables.effects[instance.effect]
    count_tag_grants(context, effect.grant_tags, -1)
    is_inhibited = evaluate_query_on_grants(
        context, effect.inhibited_by
    ) or evaluate_query_on_grants(context, effect.remove_when)
    is_allowed = (
        evaluate_query_on_grants(context, effect.ongoing) and instance.stacks >= effect.charges
    )
    check_invariant(
        context, is_allowed and not is_inhibited, ViolationKind.EFFECT_CONDITIONS, instance.effect
    )
    count_tag_grants(context, effect.grant_tags, 1)


@kernel_function
def validate_tags(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    count_all_tag_grants(context, actor_slot)
    for tag in range(tables.catalog_info.tag_count):
        check_equal(
            context,
            get_stored_tag_count(tables, actor_slot, tag),
            context.tag_grant_counts[tag],
            ViolationKind.TAG_COUNT,
            tag,
        )
    for index in range(tables.actor_headers[actor_slot].effects.count):
        if get_instance(tables, actor_slot, index).activation_state == ActivationState.ACTIVE:
            validate_effect_conditions(context, get_instance(tables, actor_slot, index))
    ability_instances = get_activity(tables, actor_slot).ability_instances
    for row_index in range(
        ability_instances.start, ability_instances.start + ability_instances.count
    ):
        ability_instance = tables.ability_instances[row_index]
        cancelled = ability_instance.cancel_pending or evaluate_query_on_grants(
            context, tables.abilities[ability_instance.ability].cancelled_by
        )
        check_invariant(
            context, not cancelled, ViolationKind.MISSED_CANCELLATION, ability_instance.ability
        )


@kernel_function
def find_granted_ability(
    tables: Tables, grants: HeapList, effect_id: int, ability_index: int, start_index: int
) -> int:
    """Search circularly from `start_index`, since grants are mostly in their effects' order."""
    for offset in range(grants.count):
        index = (max(start_index, 0) + offset) % grants.count
        grant = tables.grants[grants.start + index]
        if grant.granting_effect_id == effect_id and grant.ability == ability_index:
            return index
    return NONE


@kernel_function
def validate_ability_grants(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    unmatched_count = grant_index = 0
    grants = tables.actor_headers[actor_slot].grants
    for row_index in range(grants.start, grants.start + grants.count):
        unmatched_count += tables.grants[row_index].granting_effect_id != 0
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        grant_range = tables.effects[instance.effect].grants
        if instance.activation_state == ActivationState.ACTIVE:
            unmatched_count -= grant_range.stop - grant_range.start
            for row_index in range(grant_range.start, grant_range.stop):
                grant_index = find_granted_ability(
                    tables, grants, instance.id, tables.grant_defs[row_index].ability, grant_index
                )
                check_invariant(context, grant_index != NONE, ViolationKind.GRANTED_ABILITIES, 0)
    check_invariant(context, unmatched_count == 0, ViolationKind.GRANTED_ABILITIES, 0)

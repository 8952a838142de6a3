"""Predicates over effects and effect instances."""

from prowess.kernel.core.math import is_empty
from prowess.kernel.core.tags import matches_any_label
from prowess.kernel.core.variables import get_instance_variable
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import NONE, QUERY_FALSE, QUERY_TRUE
from prowess.kernel.layout.segment_trees import EffectQuery
from prowess.kernel.layout.state import ON_REMOVE_PENDING, ActivationState, EffectInstance
from prowess.kernel.layout.tables import Tables


@kernel_function
def has_tag_conditions(effect: Effect) -> bool:
    """Return True if propagation decides its activation state, as for variable charges."""
    return (
        effect.ongoing != QUERY_TRUE
        or effect.inhibited_by != QUERY_FALSE
        or effect.remove_when != QUERY_FALSE
        or effect.charges_ability != NONE
    )


@kernel_function
def is_conditional_effect(effect: Effect) -> bool:
    """Return True if `effect` has tag conditions, immunities, reactions or an absorb pool."""
    return has_tag_conditions(effect) or not (
        is_empty(effect.immune_to) and is_empty(effect.reactions) and effect.absorb_term == NONE
    )


@kernel_function
def has_reaction_for_cause(tables: Tables, effect: Effect, cause: int) -> bool:
    index = effect.reactions.start
    while index < effect.reactions.stop and tables.reactions[index].cause != cause:
        index += 1
    return index < effect.reactions.stop


@kernel_function
def get_pool_amount(tables: Tables, instance: EffectInstance) -> float:
    amount = get_instance_variable(tables, instance, tables.effects[instance.effect].absorb_term)
    return amount if amount > 0.0 else 0.0


@inline_function
def matches_effect_query(
    tables: Tables, instance: EffectInstance, query_type: int, query_argument: int
) -> bool:
    if query_type == EffectQuery.AWAITS_ON_REMOVE:
        return instance.duration == ON_REMOVE_PENDING
    if instance.activation_state == ActivationState.REMOVED:
        return False
    if query_type == EffectQuery.EFFECT:
        return instance.effect == query_argument
    if query_type == EffectQuery.TOGGLED:
        return instance.toggle_count != 0
    effect = tables.effects[instance.effect]
    if query_type == EffectQuery.HAS_LABEL:
        return matches_any_label(tables, query_argument, effect.labels)
    if query_type == EffectQuery.HAS_CONDITIONS:
        return has_tag_conditions(effect)
    if instance.activation_state != ActivationState.ACTIVE:
        return False
    if query_type == EffectQuery.MODIFIES_ABILITIES:
        return effect.ability_property_mask != 0
    if EffectQuery.ABSORBS <= query_type <= EffectQuery.HAS_EMPTY_POOL:
        return effect.absorb_attribute == query_argument and (
            query_type == EffectQuery.ABSORBS
            or (get_pool_amount(tables, instance) > 0.0)
            == (query_type == EffectQuery.HAS_POOL_LEFT)
        )
    return (
        has_reaction_for_cause(tables, effect, query_argument)
        if query_type == EffectQuery.HAS_REACTION
        else not is_empty(effect.immune_to)
    )

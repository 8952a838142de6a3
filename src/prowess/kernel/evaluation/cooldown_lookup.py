"""The state of an ability's cooldown, given its maximum number of charges."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.tags import any_tag_matches_labels, matches_tag_query
from prowess.kernel.evaluation.effect_lookup import find_stack
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Ability
from prowess.kernel.layout.enums import NEVER, NONE
from prowess.kernel.layout.state import ActivationState
from prowess.kernel.layout.tables import Tables


@kernel_function
def count_recharging(tables: Tables, actor_slot: int, ability: Ability) -> int:
    """Return the number of used charges. `ability` must have a cooldown."""
    index = find_stack(tables, actor_slot, ability.cooldown, 0)
    return 0 if index == NONE else get_instance(tables, actor_slot, index).stacks


@inline_function
def find_cooldown_end_time(
    tables: Tables, actor_slot: int, ability: Ability, max_charges: int
) -> int:
    """Return when a charge is available and no other effect grants the cooldown's tags.

    Return NONE if that is so now, and NEVER if the tags are owned without such an effect.
    """
    end_time = NONE
    holds_own_tags = False
    tags = tables.effects[ability.cooldown].grant_tags
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        is_active = instance.activation_state == ActivationState.ACTIVE
        if instance.effect == ability.cooldown:
            holds_own_tags |= is_active
            excess_count = instance.stacks - max_charges
            if excess_count >= 0 and instance.activation_state != ActivationState.REMOVED:
                excess_flicks = int(min(float(excess_count) * instance.duration, NEVER // 2))
                end_time = max(end_time, min(instance.end_time + excess_flicks, NEVER))
        elif (
            not is_empty(tags)
            and is_active
            and any_tag_matches_labels(tables, tags, tables.effects[instance.effect].grant_tags)
        ):
            end_time = max(end_time, instance.end_time)
    if end_time != NONE or holds_own_tags:
        return end_time
    return NEVER if matches_tag_query(tables, actor_slot, ability.cooldown_query) else NONE

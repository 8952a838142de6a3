"""The cooldown check."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.evaluation.effect_lookup import find_stack
from prowess.kernel.evaluation.formulas import get_cooldown_end_time
from prowess.kernel.intrinsics import inline_function
from prowess.kernel.layout.catalog import Ability
from prowess.kernel.layout.enums import NONE, QUERY_FALSE
from prowess.kernel.layout.state import ActivationState
from prowess.kernel.layout.tables import Tables


@inline_function
def is_on_cooldown(tables: Tables, actor_slot: int, ability: Ability, level: int) -> bool:
    """Return True if the cooldown refuses `ability` at `level`. NONE is the granted level."""
    if ability.has_variable_charges:
        return get_cooldown_end_time(tables, actor_slot, ability, level) != NONE
    if ability.cooldown_query != QUERY_FALSE:
        # The ability's own cooldown effect grants these tags whenever no charge remains.
        return matches_tag_query(tables, actor_slot, ability.cooldown_query)
    if ability.cooldown == NONE:
        return False
    instance_index = find_stack(tables, actor_slot, ability.cooldown, 0)
    return (
        instance_index != NONE
        and get_instance(tables, actor_slot, instance_index).activation_state
        == ActivationState.ACTIVE
    )

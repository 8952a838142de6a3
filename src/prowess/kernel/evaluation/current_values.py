"""An attribute's current value: its base value with the actor's active modifiers applied."""

from prowess.kernel.core.actor_rows import get_attribute_value, get_instance
from prowess.kernel.core.math import is_missing
from prowess.kernel.evaluation.modifiers import (
    add_to_totals,
    apply_totals,
    clear_totals,
    get_active_modifier_amount,
    get_attribute_bit,
    get_modifier_group_key,
    get_modifier_strength,
)
from prowess.kernel.evaluation.segment_trees import (
    get_modifier_at_position,
    has_long_effect_list,
    update_segment_tree,
)
from prowess.kernel.intrinsics import (
    cold_function,
    copy_row,
    expect_false,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
)
from prowess.kernel.layout.enums import NONE, ModifierOperation
from prowess.kernel.layout.segment_trees import EffectQuery
from prowess.kernel.layout.state import MISSING, ActivationState, ModifierTotals
from prowess.kernel.layout.tables import Tables


@inline_function
def clamp_to_attribute_bounds(
    tables: Tables, actor_slot: int, attribute_index: int, value: float
) -> float:
    bounds = tables.attributes[attribute_index]
    max_value = bounds.max_value
    # A prediction makes this a branch, which is shorter than computing both addresses.
    if expect_false(bounds.max_attribute != NONE):
        max_value = get_attribute_value(tables, actor_slot, bounds.max_attribute).current
    return max(min(value, max_value), bounds.min_value)


@kernel_function
def supersedes_modifier(
    tables: Tables, actor_slot: int, other_index: int, index: int, modifier_index: int
) -> bool:
    """Return True if the instance at `other_index` has a modifier that supersedes the given one.

    Within a group, the strongest modifier applies. Of equally strong ones, the oldest applies.
    """
    modifier = tables.modifiers[modifier_index]
    group_key = get_modifier_group_key(modifier)
    other_instance = get_instance(tables, actor_slot, other_index)
    modifier_range = tables.effects[other_instance.effect].modifiers
    for other_modifier_index in range(modifier_range.start, modifier_range.stop):
        other = tables.modifiers[other_modifier_index]
        if other.attribute == modifier.attribute and get_modifier_group_key(other) == group_key:
            instance = get_instance(tables, actor_slot, index)
            amount = get_active_modifier_amount(tables, instance, modifier)
            other_amount = get_active_modifier_amount(tables, other_instance, other)
            strength = get_modifier_strength(modifier, amount)
            other_strength = get_modifier_strength(other, other_amount)
            is_older = other_index < index or (
                other_index == index and other_modifier_index < modifier_index
            )
            if other_strength > strength or (other_strength == strength and is_older):
                return True
    return False


@cold_function
def is_modifier_superseded(
    tables: Tables, actor_slot: int, index: int, modifier_index: int
) -> bool:
    """Search outward from `index`, which takes O(n log n) over all modifiers in any order."""
    count = tables.actor_headers[actor_slot].effects.count
    for distance in range(count):
        if distance <= index and supersedes_modifier(
            tables, actor_slot, index - distance, index, modifier_index
        ):
            return True
        if 0 < distance < count - index and supersedes_modifier(
            tables, actor_slot, index + distance, index, modifier_index
        ):
            return True
    return False


@inline_function
def sum_modifiers_in_order(tables: Tables, actor_slot: int, attribute_index: int) -> ModifierTotals:
    totals = clear_totals(tables.partition.totals)
    effect_list = tables.actor_headers[actor_slot].effects
    first_row_index, attribute_bit = effect_list.start, get_attribute_bit(attribute_index)
    for row_index in range(first_row_index, first_row_index + effect_list.count):
        instance = tables.instances[row_index]
        if (
            expect_true(
                tables.fast_paths[instance.effect].active_modifier_mask & attribute_bit == 0
            )
            or instance.activation_state != ActivationState.ACTIVE
        ):
            continue
        index = row_index - first_row_index
        modifier_range = tables.effects[instance.effect].modifiers
        for modifier_index in range(modifier_range.start, modifier_range.stop):
            modifier = tables.modifiers[modifier_index]
            if modifier.attribute == attribute_index:
                amount = get_active_modifier_amount(tables, instance, modifier)
                if not is_missing(amount) and (
                    modifier.group == NONE
                    or not is_modifier_superseded(tables, actor_slot, index, modifier_index)
                ):
                    add_to_totals(totals, modifier.operation, amount)
    return totals


@cold_function
def sum_modifiers_from_segment_trees(
    tables: Tables, actor_slot: int, attribute_index: int
) -> ModifierTotals:
    """Sum the ungrouped modifiers, then add the strongest modifier of each group."""
    root = tables.modifier_tree_nodes[
        update_segment_tree(tables, actor_slot, EffectQuery.MODIFIER_TOTALS, attribute_index, NONE)
    ]
    totals = tables.partition.totals
    copy_row(totals, root.totals)
    override_position = root.position
    has_groups = root.has_groups
    group_key = NONE
    while has_groups:
        strongest = tables.modifier_tree_nodes[
            update_segment_tree(
                tables, actor_slot, EffectQuery.STRONGEST_MODIFIER, attribute_index, group_key
            )
        ]
        if not strongest.has_groups:
            break
        modifier = get_modifier_at_position(tables, strongest.position)
        if (
            modifier.operation == ModifierOperation.OVERRIDE
            and strongest.position < override_position
        ):
            totals.override = MISSING
            override_position = strongest.position
        add_to_totals(totals, modifier.operation, strongest.amount)
        group_key = get_modifier_group_key(modifier)
    return totals


@outlined_function
def apply_active_modifiers(
    tables: Tables, actor_slot: int, attribute_index: int, base: float
) -> float:
    """Return `base` with every active modifier applied, before clamping."""
    if has_long_effect_list(tables, actor_slot):
        return apply_totals(
            sum_modifiers_from_segment_trees(tables, actor_slot, attribute_index), base
        )
    return apply_totals(sum_modifiers_in_order(tables, actor_slot, attribute_index), base)


@predict_result(False)
@kernel_function
def may_have_active_modifiers(tables: Tables, actor_slot: int, attribute_index: int) -> bool:
    return (
        tables.actor_headers[actor_slot].active_modifier_mask & get_attribute_bit(attribute_index)
        != 0
    )


@inline_function
def compute_current_value(tables: Tables, actor_slot: int, attribute_index: int) -> float:
    value = get_attribute_value(tables, actor_slot, attribute_index).base
    if may_have_active_modifiers(tables, actor_slot, attribute_index):
        value = apply_active_modifiers(tables, actor_slot, attribute_index, value)
    return clamp_to_attribute_bounds(tables, actor_slot, attribute_index, value)


@cold_function
def recompute_stale_value(tables: Tables, actor_slot: int, attribute_index: int) -> None:
    value = get_attribute_value(tables, actor_slot, attribute_index)
    value.current = compute_current_value(tables, actor_slot, attribute_index)


@inline_function
def get_current_value(tables: Tables, actor_slot: int, attribute_index: int) -> float:
    """Return the current value, recomputing and caching it if it is stale."""
    value = get_attribute_value(tables, actor_slot, attribute_index)
    if is_missing(value.current):
        recompute_stale_value(tables, actor_slot, attribute_index)
    return value.current

"""The fast path of additions to attributes that no modifier, lock or `on_max_change` involves."""

from prowess.kernel.core.actor_rows import get_attribute_value
from prowess.kernel.core.dirty_flags import mark_changed
from prowess.kernel.core.math import is_empty, replace_non_finite
from prowess.kernel.core.tags import get_tag_word_index
from prowess.kernel.effects.attributes import update_dependents
from prowess.kernel.evaluation.current_values import clamp_to_attribute_bounds
from prowess.kernel.intrinsics import cold_function, inline_function, predict_result
from prowess.kernel.layout.fast_paths import FastPathInfo
from prowess.kernel.layout.tables import Tables


@predict_result(False)
@inline_function
def reports_changes(tables: Tables) -> bool:
    return tables.config.records_changes | tables.config.records_trace


@predict_result(True)
@inline_function
def can_write_directly(tables: Tables, actor_slot: int, fast_path: FastPathInfo) -> bool:
    if (
        not fast_path.writes_directly
        or tables.actor_headers[actor_slot].active_modifier_mask & fast_path.written_mask
    ):
        return False
    return fast_path.lock_mask == 0 or (
        tables.tag_bits[get_tag_word_index(tables, actor_slot, fast_path.lock_word)]
        & fast_path.lock_mask
        == 0
    )


@cold_function
def update_dependents_of_attribute(tables: Tables, actor_slot: int, attribute_index: int) -> None:
    """Keep the call from taking registers from the loops that inline `add_directly`."""
    update_dependents(tables, actor_slot, tables.attributes[attribute_index].dependents, False)


@inline_function
def add_directly(tables: Tables, actor_slot: int, attribute_index: int, amount: float) -> None:
    value = get_attribute_value(tables, actor_slot, attribute_index)
    value.base = value.current = clamp_to_attribute_bounds(
        tables, actor_slot, attribute_index, replace_non_finite(value.base + amount)
    )
    if not is_empty(tables.attributes[attribute_index].dependents):
        update_dependents_of_attribute(tables, actor_slot, attribute_index)


@inline_function
def add_constants_directly(tables: Tables, actor_slot: int, fast_path: FastPathInfo) -> None:
    index = fast_path.modifiers.start
    while True:
        modifier = tables.modifiers[index]
        add_directly(tables, actor_slot, modifier.attribute, modifier.amount.constant)
        index += 1
        if index == fast_path.modifiers.stop:
            break
    mark_changed(tables, actor_slot, fast_path.write_dirty_flags)

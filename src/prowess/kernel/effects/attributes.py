"""Writing base values, and updating current values and dependent attributes."""

from prowess.kernel.core.actor_rows import get_attribute_value
from prowess.kernel.core.dirty_flags import enqueue_compaction, mark_changed
from prowess.kernel.core.math import is_empty, is_missing
from prowess.kernel.effects.maxima import compute_adjusted_base, pop_max_change, record_max_change
from prowess.kernel.effects.states import is_attribute_locked
from prowess.kernel.evaluation.current_values import (
    clamp_to_attribute_bounds,
    compute_current_value,
    may_have_active_modifiers,
)
from prowess.kernel.evaluation.formulas import evaluate_without_task_inline
from prowess.kernel.intrinsics import (
    expect_false,
    expect_true,
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
)
from prowess.kernel.layout.enums import MaxChangePolicy
from prowess.kernel.layout.state import MISSING, DirtyFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Range

LAZY_RECOMPUTE_THRESHOLD = 24
"""With more effects than this, an actor's values are recomputed when read, not at each change."""


@inline_function
def update_current_value(tables: Tables, actor_slot: int, attribute_index: int) -> None:
    header = tables.actor_headers[actor_slot]
    value = get_attribute_value(tables, actor_slot, attribute_index)
    if (
        expect_false(header.effects.count > LAZY_RECOMPUTE_THRESHOLD)
        and may_have_active_modifiers(tables, actor_slot, attribute_index)
        and is_empty(tables.attributes[attribute_index].dependents)
        and not tables.config.is_scripted
    ):
        value.current = MISSING
        header.flags |= DirtyFlag.STALE_VALUES
        enqueue_compaction(tables, actor_slot)
    else:
        old_value = value.current
        value.current = compute_current_value(tables, actor_slot, attribute_index)
        adjusted_attributes = tables.attributes[attribute_index].adjusted_attributes
        if not is_empty(adjusted_attributes) and value.current != old_value:
            record_max_change(tables, actor_slot, adjusted_attributes, old_value)


@outlined_function
def update_dependent_value(tables: Tables, actor_slot: int, attribute_index: int) -> None:
    update_current_value(tables, actor_slot, attribute_index)


@predict_result(True)
@inline_function
def is_current_equal_to_base(tables: Tables, actor_slot: int, attribute_index: int) -> bool:
    """Return True if a clamped base can be copied to the current value, with no further steps."""
    return not may_have_active_modifiers(tables, actor_slot, attribute_index) and is_empty(
        tables.attributes[attribute_index].adjusted_attributes
    )


@outlined_function
def update_dependents(
    tables: Tables, actor_slot: int, dependents: Range, clamp_bases: bool
) -> None:
    """Recompute `dependents`. Clamp their bases if `clamp_bases`, or else flag them for it."""
    for index in range(dependents.start, dependents.stop):
        attribute_index = tables.ids[index]
        value = get_attribute_value(tables, actor_slot, attribute_index)
        if expect_true(tables.attributes[attribute_index].derived):
            formula = tables.attributes[attribute_index].formula
            base = evaluate_without_task_inline(tables, actor_slot, formula)
            value.base = clamp_to_attribute_bounds(tables, actor_slot, attribute_index, base)
            if is_current_equal_to_base(tables, actor_slot, attribute_index):
                value.current = value.base
                continue
        elif clamp_bases:
            value.base = clamp_to_attribute_bounds(tables, actor_slot, attribute_index, value.base)
        elif (
            clamp_to_attribute_bounds(tables, actor_slot, attribute_index, value.base) != value.base
        ):
            tables.actor_headers[actor_slot].flags |= DirtyFlag.CLAMP_BASES
        update_dependent_value(tables, actor_slot, attribute_index)


@outlined_function
def refresh_attribute(tables: Tables, actor_slot: int, attribute_index: int) -> None:
    update_current_value(tables, actor_slot, attribute_index)
    if not is_empty(tables.attributes[attribute_index].dependents):
        update_dependents(tables, actor_slot, tables.attributes[attribute_index].dependents, False)
    mark_changed(tables, actor_slot, tables.on_value_change[attribute_index])


@inline_function
def set_base_value(tables: Tables, actor_slot: int, attribute_index: int, base: float) -> None:
    attribute = tables.attributes[attribute_index]
    if not attribute.derived:
        value = get_attribute_value(tables, actor_slot, attribute_index)
        value.base = clamp_to_attribute_bounds(tables, actor_slot, attribute_index, base)
        if not is_current_equal_to_base(tables, actor_slot, attribute_index):
            refresh_attribute(tables, actor_slot, attribute_index)
        else:
            value.current = value.base
            if not is_empty(attribute.dependents):
                update_dependents(tables, actor_slot, attribute.dependents, False)
            mark_changed(tables, actor_slot, tables.on_value_change[attribute_index])


@kernel_function
def discard_max_changes(tables: Tables, actor_slot: int) -> None:
    if tables.max_changes.header.count > 0:
        for attribute_index in range(tables.catalog_info.attribute_count):
            pop_max_change(tables, actor_slot, attribute_index)


@kernel_function
def apply_max_changes(tables: Tables, actor_slot: int) -> None:
    """Apply `on_max_change` in dependency order, since an adjusted attribute may be a maximum."""
    dependents = tables.catalog_info.dependent_attributes
    for index in range(dependents.start, dependents.stop):
        attribute_index = tables.ids[index]
        attribute = tables.attributes[attribute_index]
        if attribute.on_max_change == MaxChangePolicy.CLAMP:
            continue
        old_maximum = pop_max_change(tables, actor_slot, attribute_index)
        if not is_missing(old_maximum):
            base = get_attribute_value(tables, actor_slot, attribute_index).base
            new_maximum = get_attribute_value(tables, actor_slot, attribute.max_attribute).current
            new_base = compute_adjusted_base(attribute, base, old_maximum, new_maximum)
            if new_base <= base or not is_attribute_locked(tables, actor_slot, attribute_index):
                set_base_value(tables, actor_slot, attribute_index, new_base)


@kernel_function
def clamp_base_values(tables: Tables, actor_slot: int) -> None:
    """Clamp all bases. A change of a maximum that has not been applied is discarded."""
    update_dependents(tables, actor_slot, tables.catalog_info.dependent_attributes, True)
    discard_max_changes(tables, actor_slot)
    tables.actor_headers[actor_slot].flags &= ~DirtyFlag.CLAMP_BASES
    mark_changed(tables, actor_slot, DirtyFlag.STATES)

"""Changes of a maximum, which `on_max_change` passes on to the attributes that it bounds.

A change is recorded with the first old maximum and applied when it is complete, so swapping two
modifiers is one change.
"""

from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.math import replace_non_finite
from prowess.kernel.intrinsics import cold_function, copy_row, kernel_function
from prowess.kernel.layout.catalog import Attribute
from prowess.kernel.layout.enums import NONE, MaxChangePolicy
from prowess.kernel.layout.state import MISSING, DirtyFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Range

NO_MINIMUM = float("-inf")


@kernel_function
def find_max_change(tables: Tables, actor_slot: int, attribute_index: int) -> int:
    for index in range(tables.max_changes.header.count):
        change = tables.max_changes[index]
        if change.actor_slot == actor_slot and change.attribute == attribute_index:
            return index
    return NONE


@cold_function
def record_max_change(
    tables: Tables, actor_slot: int, bounded_attributes: Range, old_maximum: float
) -> None:
    tables.actor_headers[actor_slot].flags |= DirtyFlag.CLAMP_BASES
    for index in range(bounded_attributes.start, bounded_attributes.stop):
        if find_max_change(tables, actor_slot, tables.ids[index]) == NONE:
            change = tables.max_changes[allocate_row(tables, tables.max_changes.header)]
            change.old_maximum = old_maximum
            change.actor_slot = actor_slot
            change.attribute = tables.ids[index]


@cold_function
def pop_max_change(tables: Tables, actor_slot: int, attribute_index: int) -> float:
    """Remove the attribute's recorded change. Return its old maximum, or MISSING if it has none."""
    index = find_max_change(tables, actor_slot, attribute_index)
    if index == NONE:
        return MISSING
    old_maximum = tables.max_changes[index].old_maximum
    tables.max_changes.header.count -= 1
    copy_row(tables.max_changes[index], tables.max_changes[tables.max_changes.header.count])
    return old_maximum


@kernel_function
def compute_adjusted_base(
    attribute: Attribute, base: float, old_maximum: float, new_maximum: float
) -> float:
    """Return `base` after the attribute's `on_max_change` policy, before locks and the clamp."""
    if attribute.on_max_change == MaxChangePolicy.SCALE:
        if old_maximum <= 0.0 or new_maximum == old_maximum:
            return base
        return replace_non_finite(base * new_maximum / old_maximum)
    shifted_base = replace_non_finite(base + (new_maximum - old_maximum))
    if new_maximum >= old_maximum:
        return shifted_base
    if attribute.on_max_change == MaxChangePolicy.FILL:
        return base
    lowest_base = 1.0 if attribute.min_value == NO_MINIMUM else attribute.min_value + 1.0
    return max(shifted_base, min(base, lowest_base))

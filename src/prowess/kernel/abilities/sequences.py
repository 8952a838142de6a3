"""The cursors of the opener and the sequences of a priority list, packed in one integer.

The bits above the cursors select the sequence that the actor's pending request will advance.
"""

from prowess.kernel.core.actor_rows import ensure_controls, get_controls
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.catalog import Caster
from prowess.kernel.layout.fights import (
    MAX_SEQUENCE_STEPS,
    OPENER_INDEX,
    SELECTED_SEQUENCE_SHIFT,
    SEQUENCE_CURSOR_BITS,
)
from prowess.kernel.layout.tables import Tables

CURSORS_MASK = (1 << SELECTED_SEQUENCE_SHIFT) - 1


@kernel_function
def is_current_step(tables: Tables, actor_slot: int, caster: Caster) -> bool:
    cursors = get_controls(tables, actor_slot).sequence_cursors
    cursor = (cursors >> (caster.sequence_index * SEQUENCE_CURSOR_BITS)) & MAX_SEQUENCE_STEPS
    # A sequence restarts after its last step, and an opener does not.
    if cursor >= caster.step_count and caster.sequence_index != OPENER_INDEX:
        cursor = 0
    return cursor == caster.step_index


@kernel_function
def is_sequence_running(caster: Caster) -> bool:
    """Return True if the current step `caster` belongs to the opener or to a started sequence."""
    return caster.step_index > 0 or caster.sequence_index == OPENER_INDEX


@kernel_function
def select_step(tables: Tables, actor_slot: int, caster: Caster) -> None:
    """Make `caster` the step that `complete_selected_step` moves past."""
    shift = caster.sequence_index * SEQUENCE_CURSOR_BITS
    controls = ensure_controls(tables, actor_slot)
    controls.sequence_cursors &= CURSORS_MASK & ~(MAX_SEQUENCE_STEPS << shift)
    controls.sequence_cursors |= caster.step_index << shift
    controls.sequence_cursors |= caster.sequence_index << SELECTED_SEQUENCE_SHIFT


@kernel_function
def complete_selected_step(tables: Tables, actor_slot: int) -> None:
    controls = get_controls(tables, actor_slot)
    shift = (controls.sequence_cursors >> SELECTED_SEQUENCE_SHIFT) * SEQUENCE_CURSOR_BITS
    controls.sequence_cursors = (controls.sequence_cursors + (1 << shift)) & CURSORS_MASK

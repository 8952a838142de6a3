"""Whether an actor is in a state, and whether its states hide it from targeting."""

from prowess.kernel.core.tags import has_tag_exact
from prowess.kernel.intrinsics import cold_function, inline_function, kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Range


@kernel_function
def is_in_state(tables: Tables, actor_slot: int, state_index: int) -> bool:
    return has_tag_exact(tables, actor_slot, tables.catalog_info.tag_count + state_index)


@cold_function
def find_untargetable_state(tables: Tables, actor_slot: int, targetable_states: Range) -> int:
    """Return the actor's first untargetable state outside `targetable_states` (sorted), or NONE."""
    row_index = targetable_states.start
    for state_index in range(tables.states.header.count):
        if row_index < targetable_states.stop and tables.ids[row_index] == state_index:
            row_index += 1
        elif tables.states[state_index].untargetable and is_in_state(
            tables, actor_slot, state_index
        ):
            return state_index
    return NONE


@inline_function
def is_untargetable(tables: Tables, actor_slot: int, targetable_states: Range) -> bool:
    return tables.actor_flags[actor_slot] & ActorFlag.UNTARGETABLE != 0 and (
        targetable_states.start == targetable_states.stop
        or find_untargetable_state(tables, actor_slot, targetable_states) != NONE
    )

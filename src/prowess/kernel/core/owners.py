"""The owners of spawned actors, and actor handles stored in variables."""

from prowess.kernel.core.actor_rows import get_controls, is_alive, is_readable
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables

EXACT_FLOAT_MASK = (1 << 53) - 1


@kernel_function
def encode_handle(actor_handle: int) -> float:
    """Return the low bits of the handle, which a float holds exactly."""
    return float(actor_handle & EXACT_FLOAT_MASK)


@kernel_function
def decode_handle(tables: Tables, value: float) -> int:
    """Return the handle that `value` encodes, or 0 if that actor is no longer readable."""
    if not 0.0 < value <= EXACT_FLOAT_MASK or int(value) & SLOT_MASK >= tables.handles.header.count:
        return 0
    actor_handle = abs(tables.handles[int(value) & SLOT_MASK])
    return actor_handle if encode_handle(actor_handle) == value else 0


@kernel_function
def cache_top_owner(tables: Tables, actor_slot: int) -> None:
    """Update `top_owners` after the actor was created, cloned, loaded or given an owner."""
    if tables.catalog_info.top_owner_term != NONE:
        controls = get_controls(tables, actor_slot)
        tables.top_owners[actor_slot] = (
            controls.top_owner if controls.top_owner != 0 else controls.owner
        )


@kernel_function
def get_top_owner(tables: Tables, actor_handle: int) -> int:
    """Return the first spawner in the actor's chain of owners, or the actor if it has no owner."""
    if tables.catalog_info.top_owner_term == NONE:
        return actor_handle
    if is_alive(tables, actor_handle):
        top_owner = tables.top_owners[actor_handle & SLOT_MASK]
        return top_owner if top_owner != 0 else actor_handle
    if is_readable(tables, actor_handle):
        for index in range(
            tables.free_slots.header.count - 1, tables.clock.first_free_slot - 1, -1
        ):
            free_slot = tables.free_slots[index]
            if free_slot.slot == actor_handle & SLOT_MASK:
                return free_slot.top_owner if free_slot.top_owner != 0 else actor_handle
    return actor_handle

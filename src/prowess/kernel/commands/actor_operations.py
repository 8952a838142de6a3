"""Dispatch an `ActorOperation` on one actor."""

from prowess.kernel.abilities.scripted import cancel_scripted_wait, start_scripted_wait
from prowess.kernel.actors.clock import advance_actor_clock, set_actor_enabled
from prowess.kernel.actors.compaction import compact_actors
from prowess.kernel.actors.lifecycle import despawn_actor
from prowess.kernel.actors.loading import rebuild_actor_caches, reconcile_with_catalog
from prowess.kernel.actors.properties import get_actor_property, set_actor_control
from prowess.kernel.commands.montage_operations import run_montage_operation
from prowess.kernel.core.actor_rows import is_alive
from prowess.kernel.core.random import derive_random_state
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.commands import DESPAWNED_RESULT, ActorOperation
from prowess.kernel.layout.state import SLOT_MASK, ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.kernel.movement.walking import set_move_component


@kernel_function
def run_actor_operation(
    tables: Tables,
    operation: int,
    actor_handle: int,
    asset_index: int,
    other_handle: int,
    level: int,
    amount: float,
) -> float:
    """Return the result of `operation`, or DESPAWNED_RESULT if the actor is not alive."""
    if not is_alive(tables, actor_handle):
        return DESPAWNED_RESULT
    actor_slot = actor_handle & SLOT_MASK
    if operation <= ActorOperation.GET_BUTTON:
        return get_actor_property(tables, operation, actor_slot, asset_index, other_handle, level)
    if ActorOperation.GET_PLAYBACK <= operation <= ActorOperation.SET_PAUSED:
        return run_montage_operation(
            tables, operation, actor_slot, asset_index, other_handle, amount
        )
    if operation == ActorOperation.SET_MOVE:
        set_move_component(tables, actor_slot, other_handle, amount)
    elif operation <= ActorOperation.SET_AIM_Z:
        set_actor_control(tables, operation, actor_slot, asset_index, other_handle, amount)
    elif operation == ActorOperation.SET_ENABLED:
        set_actor_enabled(tables, actor_slot, amount != 0.0)
    elif operation == ActorOperation.ADVANCE_CLOCK:
        if tables.actor_flags[actor_slot] & ActorFlag.DISABLED == 0:
            advance_actor_clock(tables, actor_slot, convert_to_flicks(amount))
    elif operation == ActorOperation.RESEED:
        tables.actor_headers[actor_slot].random_state = derive_random_state(
            other_handle, int(amount)
        )
    elif operation == ActorOperation.DESPAWN:
        despawn_actor(tables, actor_slot)
    elif operation == ActorOperation.START_WAIT:
        return float(start_scripted_wait(tables, actor_slot, asset_index, other_handle, level))
    elif operation == ActorOperation.CANCEL_WAIT:
        cancel_scripted_wait(tables, actor_slot, asset_index)
        if tables.tasks.header.count == 0:  # no request or pass will compact the actor
            compact_actors(tables, True)
    else:
        return float(
            rebuild_actor_caches(tables, actor_slot)
            if operation == ActorOperation.REBUILD_CACHES
            else reconcile_with_catalog(tables, actor_slot)
        )
    return 1.0

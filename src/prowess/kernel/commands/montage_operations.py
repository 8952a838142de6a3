"""Read and control a playing montage: stop, jump, link, rate and pause."""

from prowess.kernel.core.actor_rows import get_activity, get_playback
from prowess.kernel.intrinsics import kernel_function, view_host_integers
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import Playback
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.kernel.montages.playback import (
    compute_blend_weight,
    request_jump,
    request_section_jump,
    set_play_rate,
    set_section_link,
)


@kernel_function
def find_playback_in_slot(tables: Tables, actor_slot: int, montage_slot: int) -> int:
    """Return the index of the newest playback in `montage_slot` (any if NONE), or NONE."""
    playback_index = get_activity(tables, actor_slot).playbacks.count - 1
    while playback_index >= 0:
        playback = get_playback(tables, actor_slot, playback_index)
        if not playback.is_removed and (
            montage_slot == NONE or tables.montages[playback.montage].slot == montage_slot
        ):
            break
        playback_index -= 1
    return playback_index


@kernel_function
def control_montage(
    tables: Tables,
    operation: int,
    actor_slot: int,
    playback: Playback,
    sections_address: int,
    amount: float,
) -> bool:
    """Apply a control. Return False if the montage lacks the requested section.

    For a jump or link, `sections_address` points to a (section, next) pair for each montage.
    """
    if operation == ActorOperation.STOP_MONTAGE:
        playback.stopping = True
    elif operation == ActorOperation.SET_POSITION:
        request_jump(tables, playback, convert_to_flicks(amount), False)
    elif operation == ActorOperation.SET_RATE:
        set_play_rate(playback, amount)
    elif operation == ActorOperation.SET_PAUSED:
        playback.paused = amount != 0.0
    else:
        sections = view_host_integers(sections_address)
        section_index = sections[2 * playback.montage]
        if section_index == NONE:
            return False
        if operation == ActorOperation.JUMP_TO_SECTION:
            request_section_jump(tables, playback, section_index)
        else:
            set_section_link(
                tables, actor_slot, playback, section_index, sections[2 * playback.montage + 1]
            )
    return True


@kernel_function
def run_montage_operation(
    tables: Tables,
    operation: int,
    actor_slot: int,
    montage_slot: int,
    sections_address: int,
    amount: float,
) -> float:
    playback_index = find_playback_in_slot(tables, actor_slot, montage_slot)
    if playback_index == NONE:
        return 0.0
    if operation == ActorOperation.GET_PLAYBACK:
        return float(get_activity(tables, actor_slot).playbacks.start + playback_index)
    if operation == ActorOperation.GET_WEIGHT:
        return compute_blend_weight(tables, get_playback(tables, actor_slot, playback_index))
    return float(
        control_montage(
            tables,
            operation,
            actor_slot,
            get_playback(tables, actor_slot, playback_index),
            sections_address,
            amount,
        )
    )

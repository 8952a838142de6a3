"""Decode the commands of the fight controller."""

from prowess.kernel.core.capacity import pop_stop_status, try_reserve_rows
from prowess.kernel.fights.controller import clear_fight, update_fights
from prowess.kernel.fights.spawning import try_spawn_fighter
from prowess.kernel.fights.steering import try_start_steering
from prowess.kernel.intrinsics import inline_function, kernel_function, view_host_integers
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.fights import SPAWN_ITEM_WORDS
from prowess.kernel.layout.tables import Tables


@inline_function
def try_spawn_item(tables: Tables, items_address: int, item_index: int) -> bool:
    words, first_word = view_host_integers(items_address), item_index * SPAWN_ITEM_WORDS
    actor_slot = try_spawn_fighter(
        tables, words[first_word], words[first_word + 1], words[first_word + 2]
    )
    if actor_slot != NONE:
        words[first_word] = tables.handles[actor_slot]
    return actor_slot != NONE


@kernel_function
def process_fight_command(tables: Tables, command: int, items_address: int, count: int) -> int:
    """Return the number of items processed or, for UPDATE_FIGHTS, the negated status."""
    if command == Command.UPDATE_FIGHTS:
        update_fights(tables)
        return -pop_stop_status(tables)
    processed_count = 0
    while processed_count < count and tables.partition.stop_status == 0:
        item = view_host_integers(items_address)[processed_count]
        if command == Command.CLEAR_FIGHTS:
            if try_reserve_rows(
                tables, tables.free_slots.header, tables.fights[item].fighter_count
            ):
                clear_fight(tables, item)
                processed_count += 1
        elif command == Command.START_FIGHTS:
            processed_count += try_start_steering(tables, tables.fights[item])
        else:
            processed_count += try_spawn_item(tables, items_address, processed_count)
    tables.partition.needs_capacity |= pop_stop_status(tables) != 0
    return processed_count

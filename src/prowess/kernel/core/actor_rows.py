"""Accessors from an actor's handle or slot to its rows."""

from prowess.kernel.core.heap import allocate_block
from prowess.kernel.intrinsics import clear_row, kernel_function, predict_result
from prowess.kernel.layout.enums import NEVER, NONE, UNLIMITED
from prowess.kernel.layout.state import (
    ACTIVITY_WORDS,
    CONTROLS_WORDS,
    SLOT_MASK,
    AbilityInstance,
    Activity,
    ActorFlag,
    AttributeValue,
    Controls,
    EffectInstance,
    Playback,
)
from prowess.kernel.layout.tables import Tables


@predict_result(True)
@kernel_function
def is_alive(tables: Tables, actor_handle: int) -> bool:
    return actor_handle > 0 and tables.handles[actor_handle & SLOT_MASK] == actor_handle


@predict_result(True)
@kernel_function
def is_readable(tables: Tables, actor_handle: int) -> bool:
    """Return True if the actor is alive, or is despawned and its slot is not yet vacant."""
    stored_handle = tables.handles[actor_handle & SLOT_MASK]
    return actor_handle > 0 and (stored_handle == actor_handle or stored_handle == -actor_handle)


@predict_result(True)
@kernel_function
def is_alive_and_enabled(tables: Tables, actor_handle: int) -> bool:
    return (
        is_alive(tables, actor_handle)
        and tables.actor_flags[actor_handle & SLOT_MASK] & ActorFlag.DISABLED == 0
    )


@kernel_function
def get_attribute_value(tables: Tables, actor_slot: int, attribute_index: int) -> AttributeValue:
    return tables.values[actor_slot * tables.catalog_info.attribute_count + attribute_index]


@kernel_function
def get_instance(tables: Tables, actor_slot: int, index: int) -> EffectInstance:
    return tables.instances[tables.actor_headers[actor_slot].effects.start + index]


@kernel_function
def get_activity(tables: Tables, actor_slot: int) -> Activity:
    return tables.activities[tables.actor_headers[actor_slot].activity]


@kernel_function
def get_controls(tables: Tables, actor_slot: int) -> Controls:
    return tables.controls[tables.actor_headers[actor_slot].controls]


@kernel_function
def allocate_id(tables: Tables, actor_slot: int) -> int:
    """Return the actor's next instance id. Ids start at 1 and wrap around after UNLIMITED."""
    header = tables.actor_headers[actor_slot]
    header.next_id = header.next_id + 1 if header.next_id < UNLIMITED else 1
    return header.next_id


@kernel_function
def ensure_activity(tables: Tables, actor_slot: int) -> Activity:
    """Return the actor's writable `Activity` row, allocating it on first use."""
    header = tables.actor_headers[actor_slot]
    if header.activity == 0:
        header.activity = allocate_block(tables, actor_slot, ACTIVITY_WORDS) // ACTIVITY_WORDS
        clear_row(tables.activities[header.activity])
        tables.activities[header.activity].next_wait_time = NEVER
    return tables.activities[header.activity]


@kernel_function
def ensure_controls(tables: Tables, actor_slot: int) -> Controls:
    """Return the actor's writable `Controls` row, allocating it on first use."""
    header = tables.actor_headers[actor_slot]
    if header.controls == 0:
        row_index = allocate_block(tables, actor_slot, CONTROLS_WORDS) // CONTROLS_WORDS
        clear_row(tables.controls[row_index])
        header.controls = row_index
    return tables.controls[header.controls]


@kernel_function
def get_ability_instance(tables: Tables, actor_slot: int, index: int) -> AbilityInstance:
    return tables.ability_instances[
        get_activity(tables, actor_slot).ability_instances.start + index
    ]


@kernel_function
def find_ability_instance(tables: Tables, actor_slot: int, ability_instance_id: int) -> int:
    """Return the list index of the running ability with `ability_instance_id`, or NONE."""
    for index in range(get_activity(tables, actor_slot).ability_instances.count):
        ability_instance = get_ability_instance(tables, actor_slot, index)
        if ability_instance.id == ability_instance_id and not ability_instance.is_removed:
            return index
    return NONE


@kernel_function
def get_playback(tables: Tables, actor_slot: int, index: int) -> Playback:
    return tables.playbacks[get_activity(tables, actor_slot).playbacks.start + index]


@kernel_function
def find_playback(tables: Tables, actor_slot: int, ability_instance_id: int) -> int:
    """Return the list index of the playback that `ability_instance_id` started, or NONE."""
    for index in range(get_activity(tables, actor_slot).playbacks.count):
        playback = get_playback(tables, actor_slot, index)
        if playback.ability_instance_id == ability_instance_id and not playback.is_removed:
            return index
    return NONE


@kernel_function
def get_actor_time(tables: Tables, actor_slot: int) -> int:
    """Return the `now` that the actor's timestamps refer to, which stops while it is disabled."""
    if tables.actor_flags[actor_slot] & ActorFlag.DISABLED:
        return get_controls(tables, actor_slot).disabled_at
    return tables.clock.now

"""The abilities that are granted to an actor, permanently or by an effect."""

from prowess.kernel.core.actor_rows import get_ability_instance, get_activity
from prowess.kernel.core.dirty_flags import enqueue_compaction, mark_conditions_dirty, wake_casters
from prowess.kernel.core.heap import append_list_item, delete_list_item, ensure_unique_list
from prowess.kernel.core.math import is_empty
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NONE, GrantRemovalPolicy
from prowess.kernel.layout.state import GRANT_WORDS, DirtyFlag, Grant
from prowess.kernel.layout.tables import Tables


@kernel_function
def get_grant(tables: Tables, actor_slot: int, index: int) -> Grant:
    return tables.grants[tables.actor_headers[actor_slot].grants.start + index]


@kernel_function
def get_granted_level(tables: Tables, actor_slot: int, ability_index: int) -> int:
    """Return the level of the newest grant of `ability_index`, or 0 if there is none."""
    grants = tables.actor_headers[actor_slot].grants
    for index in range(grants.start + grants.count - 1, grants.start - 1, -1):
        if tables.grants[index].ability == ability_index:
            return tables.grants[index].level
    return 0


@kernel_function
def mark_if_ability_has_waits(tables: Tables, actor_slot: int, ability_index: int) -> None:
    if ability_index != NONE and not is_empty(tables.abilities[ability_index].waits):
        tables.actor_headers[actor_slot].flags |= DirtyFlag.HAS_WAITS


@kernel_function
def add_grant(
    tables: Tables,
    actor_slot: int,
    ability_index: int,
    level: int,
    effect_id: int,
    removal_policy: int,
) -> None:
    grant = tables.grants[
        append_list_item(tables, actor_slot, tables.actor_headers[actor_slot].grants, GRANT_WORDS)
    ]
    grant.ability = ability_index
    grant.level = level if level > 1 else 1
    grant.granting_effect_id = effect_id
    grant.on_removal = removal_policy
    mark_if_ability_has_waits(tables, actor_slot, ability_index)
    if tables.abilities[ability_index].has_variable_charges:  # they may depend on the level
        mark_conditions_dirty(tables, actor_slot)
    wake_casters(tables, actor_slot)


@kernel_function
def remove_permanent_grants(tables: Tables, actor_slot: int, ability_index: int) -> bool:
    """Remove the ability's grants that belong to no effect. Return True if there was one."""
    grants = tables.actor_headers[actor_slot].grants
    previous_count = grants.count
    index = previous_count
    while index > 0:
        index -= 1
        grant = tables.grants[grants.start + index]
        if grant.ability == ability_index and grant.granting_effect_id == 0:
            ensure_unique_list(tables, actor_slot, grants, GRANT_WORDS)
            delete_list_item(tables, grants, GRANT_WORDS, index)
    return grants.count < previous_count


@kernel_function
def grant_permanently(tables: Tables, actor_slot: int, ability_index: int, level: int) -> None:
    # Older permanent grants are revoked together with this one, so they would never apply again.
    remove_permanent_grants(tables, actor_slot, ability_index)
    add_grant(tables, actor_slot, ability_index, level, 0, GrantRemovalPolicy.KEEP)


@kernel_function
def cancel_if_ungranted(tables: Tables, actor_slot: int, ability_index: int) -> None:
    wake_casters(tables, actor_slot)
    if get_granted_level(tables, actor_slot, ability_index) == 0:
        for index in range(get_activity(tables, actor_slot).ability_instances.count):
            if get_ability_instance(tables, actor_slot, index).ability == ability_index:
                get_ability_instance(tables, actor_slot, index).cancel_pending = True
                tables.actor_headers[actor_slot].flags |= DirtyFlag.CANCELLATIONS


@kernel_function
def find_effect_grant(tables: Tables, actor_slot: int, effect_id: int) -> int:
    """Return the index of the first of the contiguous grants of `effect_id`, or NONE.

    Effects usually end in application order, so the search starts at the last removed grant.
    """
    count = tables.actor_headers[actor_slot].grants.count
    for offset in range(count):
        index = (tables.partition.last_removed_grant_index + offset) % count
        if get_grant(tables, actor_slot, index).granting_effect_id == effect_id:
            while (
                index > 0
                and get_grant(tables, actor_slot, index - 1).granting_effect_id == effect_id
            ):
                index -= 1
            return index
    return NONE


@kernel_function
def mark_grant_removed(tables: Tables, actor_slot: int, grant: Grant) -> None:
    grant.ability = grant.granting_effect_id = NONE
    tables.actor_headers[actor_slot].flags |= DirtyFlag.ENDED_EFFECTS
    enqueue_compaction(tables, actor_slot)


@kernel_function
def make_grant_permanent(tables: Tables, actor_slot: int, index: int) -> None:
    """Detach a grant from its effect, and remove the older permanent grant that it shadows."""
    grant = get_grant(tables, actor_slot, index)
    grant.granting_effect_id = 0
    for older_index in range(index):
        older_grant = get_grant(tables, actor_slot, older_index)
        if older_grant.ability == grant.ability and older_grant.granting_effect_id == 0:
            mark_grant_removed(tables, actor_slot, older_grant)
            return


@kernel_function
def revoke_effect_grants(tables: Tables, actor_slot: int, effect_id: int) -> None:
    """Apply the removal policy of each grant that belongs to the effect instance `effect_id`."""
    index = find_effect_grant(tables, actor_slot, effect_id)
    while (
        0 <= index < tables.actor_headers[actor_slot].grants.count
        and get_grant(tables, actor_slot, index).granting_effect_id == effect_id
    ):
        grant = get_grant(tables, actor_slot, index)
        ability_index = grant.ability
        if grant.on_removal == GrantRemovalPolicy.KEEP:
            make_grant_permanent(tables, actor_slot, index)
        else:
            mark_grant_removed(tables, actor_slot, grant)
            if grant.on_removal == GrantRemovalPolicy.CANCEL:
                cancel_if_ungranted(tables, actor_slot, ability_index)
        tables.partition.last_removed_grant_index = index
        index += 1

"""Pass over a run of priorities that a cooldown or `blocked_by` refuses, without their full checks.

Most priorities are refused in most evaluations. The actor's effects are scanned once for all of
them, and consecutive priorities usually share one `blocked_by` query.
"""

from prowess.kernel.abilities.cooldowns import is_on_cooldown
from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.metrics import record_caster_outcome
from prowess.kernel.core.tags import matches_tag_query
from prowess.kernel.intrinsics import inline_function, wrap_int64
from prowess.kernel.layout.catalog import Ability
from prowess.kernel.layout.enums import NONE, QUERY_FALSE, CasterMode
from prowess.kernel.layout.state import ActivationState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task
from prowess.kernel.layout.types import Range

MAX_SCANNED_EFFECTS = 32


@inline_function
def compute_active_effect_mask(tables: Tables, actor_slot: int) -> int:
    """Return a mask with at least the bit `effect % 64` of each active instance."""
    effect_count = tables.actor_headers[actor_slot].effects.count
    if effect_count > MAX_SCANNED_EFFECTS:
        return -1
    mask = 0
    for index in range(effect_count):
        instance = get_instance(tables, actor_slot, index)
        is_active = int(instance.activation_state == ActivationState.ACTIVE)
        mask |= wrap_int64(is_active << (instance.effect & 63))
    return mask


@inline_function
def is_cooldown_active(tables: Tables, actor_slot: int, ability: Ability, effect_mask: int) -> bool:
    """As `is_on_cooldown`, for an ability whose number of charges is constant."""
    if ability.cooldown_query == QUERY_FALSE:
        if ability.cooldown == NONE or effect_mask >> (ability.cooldown & 63) & 1 == 0:
            return False
        if tables.effects.header.count <= 64 and effect_mask != -1:
            return True
    return is_on_cooldown(tables, actor_slot, ability, NONE)


@inline_function
def skip_blocked_priorities(
    tables: Tables, task: Task, casters: Range, effect_mask: int, records_outcomes: bool
) -> None:
    """Advance `task.cursor` to the next caster that needs `check_caster_condition`."""
    actor_slot = task.actor_slot
    checked_query = QUERY_FALSE
    is_blocked = False
    index = task.cursor
    while casters.start + index < casters.stop and tables.partition.stop_status == 0:
        caster = tables.casters[casters.start + index]
        ability = tables.abilities[caster.ability]
        if caster.mode != CasterMode.PRIORITY or caster.step_count or ability.has_variable_charges:
            break
        outcome: int = Outcome.COOLDOWN
        if not is_cooldown_active(tables, actor_slot, ability, effect_mask):
            if ability.blocked_by != checked_query:
                checked_query = ability.blocked_by
                is_blocked = matches_tag_query(tables, actor_slot, checked_query)
            if not is_blocked:
                break
            outcome = Outcome.BLOCKED
        if records_outcomes:
            record_caster_outcome(tables, actor_slot, index, caster.ability, outcome)
        index += 1
    task.cursor = index

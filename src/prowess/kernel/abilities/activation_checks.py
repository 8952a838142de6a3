"""The checks that decide whether an ability can activate, for requests, casters and agents."""

from prowess.kernel.abilities.cooldowns import is_on_cooldown
from prowess.kernel.abilities.costs import check_cost
from prowess.kernel.abilities.target_checks import (
    has_target_range,
    report_target_refusal,
    validate_target,
)
from prowess.kernel.abilities.values import mark_inherited_values
from prowess.kernel.core.actor_rows import (
    get_ability_instance,
    get_activity,
    get_controls,
    is_alive_and_enabled,
)
from prowess.kernel.core.grants import get_granted_level
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.tags import any_tag_matches_labels, matches_tag_query
from prowess.kernel.core.tasks import pop_task, push_task
from prowess.kernel.core.variables import push_variable
from prowess.kernel.delivery.range_checks import is_target_in_range
from prowess.kernel.intrinsics import (
    expect_false,
    inline_function,
    kernel_function,
    outlined_function,
)
from prowess.kernel.layout.catalog import Ability
from prowess.kernel.layout.enums import NONE, UNLIMITED_RANGE, DeliveryParameter
from prowess.kernel.layout.limits import MAX_ABILITY_INSTANCES
from prowess.kernel.layout.state import ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag, TaskType

OUT_OF_RANGE = 32  # internal outcome: Outcome.TARGET, for a reason that only movement can change


@inline_function
def is_ability_active(tables: Tables, actor_slot: int, ability_index: int) -> bool:
    for index in range(get_activity(tables, actor_slot).ability_instances.count):
        ability_instance = get_ability_instance(tables, actor_slot, index)
        if ability_instance.ability == ability_index and not ability_instance.is_removed:
            return True
    return False


@inline_function
def is_ability_blocked(tables: Tables, actor_slot: int, ability: Ability) -> bool:
    """Return True if an active ability's `block_abilities`, or `blocked_by`, blocks `ability`."""
    if ability.tags.start != ability.tags.stop:
        for index in range(get_activity(tables, actor_slot).ability_instances.count):
            ability_instance = get_ability_instance(tables, actor_slot, index)
            if ability_instance.tags_applied and any_tag_matches_labels(
                tables, tables.abilities[ability_instance.ability].block_abilities, ability.tags
            ):
                return True
    return matches_tag_query(tables, actor_slot, ability.blocked_by)


@inline_function
def check_activation_preconditions(
    tables: Tables, actor_slot: int, ability_index: int, level: int, granted_level: int
) -> int:
    """Check the grant, active instances and cooldown, which need no task."""
    ability = tables.abilities[ability_index]
    if expect_false(granted_level == 0):
        return Outcome.NOT_GRANTED
    if ability.per_execution:
        if get_activity(tables, actor_slot).ability_instances.count >= MAX_ABILITY_INSTANCES:
            return Outcome.ALREADY_ACTIVE
    elif tables.actor_headers[actor_slot].activity != 0 and is_ability_active(
        tables, actor_slot, ability_index
    ):
        return Outcome.ALREADY_ACTIVE
    is_refused = is_on_cooldown(tables, actor_slot, ability, level)
    return Outcome.COOLDOWN if is_refused else Outcome.ACTIVATED


@inline_function
def check_owner_requirements(tables: Tables, task: Task) -> int:
    """Run every check except the target's, and set the task's level and values."""
    actor_slot = task.actor_slot
    ability = tables.abilities[task.asset_index]
    if expect_false(task.flags & TaskFlag.PRECONDITIONS_CHECKED == 0):
        task.row_index = get_granted_level(tables, actor_slot, task.asset_index)
        outcome = check_activation_preconditions(
            tables, actor_slot, task.asset_index, task.level, task.row_index
        )
        if outcome != Outcome.ACTIVATED:
            return outcome
    if task.level == NONE:
        task.level = task.row_index
    elif task.level < NONE:
        task.level += 1  # negative levels are encoded one lower, to reserve NONE
    if expect_false(task.amount > 0.0):
        mark_inherited_values(tables, task, ability)
    outcome = check_cost(tables, task, ability)
    if outcome != Outcome.ACTIVATED:
        return outcome
    if is_ability_blocked(tables, actor_slot, ability):
        return Outcome.BLOCKED
    return (
        Outcome.ACTIVATED
        if matches_tag_query(tables, actor_slot, ability.require)
        else Outcome.MISSING_TAGS
    )


@outlined_function
def check_activation(tables: Tables, task: Task) -> int:
    """Return ACTIVATED, or the outcome of the first activation check that fails."""
    return check_activation_inline(tables, task)


@inline_function
def check_activation_inline(tables: Tables, task: Task) -> int:
    task.source_handle = tables.handles[task.actor_slot]
    flagged_state = task.ability_index  # see `flag_invalid_target`
    task.ability_index = task.asset_index
    outcome = check_owner_requirements(tables, task)
    if outcome == Outcome.ACTIVATED and not validate_target(
        tables, task, tables.abilities[task.asset_index], flagged_state
    ):
        return Outcome.TARGET
    return outcome


@kernel_function
def preview_activation(
    tables: Tables,
    actor_slot: int,
    ability_index: int,
    target_handle: int,
    level: int,
    reports_refusal: bool,
) -> int:
    """Return the outcome of `check_activation` without advancing the actor's random state."""
    if tables.actor_flags[actor_slot] & ActorFlag.DISABLED:
        return Outcome.DISABLED
    task = push_task(tables, TaskType.ACTIVATE, actor_slot, ability_index)
    task.target_handle = target_handle
    task.level = level
    task.flags = TaskFlag.DIRECT
    task.amount = 0.0
    for row_index in range(tables.staged_variables.header.count):
        push_variable(
            tables, tables.staged_variables[row_index].key, tables.staged_variables[row_index].value
        )
    random_state = tables.actor_headers[actor_slot].random_state
    outcome = check_activation(tables, task)
    tables.actor_headers[actor_slot].random_state = random_state
    if reports_refusal and outcome == Outcome.TARGET:
        report_target_refusal(tables, task)
    pop_task(tables, task)
    return outcome


@inline_function
def can_activate_on_target(
    tables: Tables, actor_slot: int, ability_index: int, target_handle: int, max_distance: float
) -> bool:
    """Preview an activation, after the cooldown and range checks, which need no task."""
    if is_on_cooldown(tables, actor_slot, tables.abilities[ability_index], NONE):
        return False
    if not is_target_in_range(tables, actor_slot, target_handle, max_distance):
        return False
    outcome = preview_activation(tables, actor_slot, ability_index, target_handle, NONE, False)
    return outcome == Outcome.ACTIVATED


@inline_function
def get_constant_range(tables: Tables, ability: Ability) -> float:
    """Return the range that activation requires; UNLIMITED_RANGE if it is absent or a formula."""
    if ability.delivery == NONE:
        return UNLIMITED_RANGE
    delivery = tables.deliveries[ability.delivery]
    magnitude = tables.delivery_parameters[delivery.first_parameter + DeliveryParameter.RANGE]
    if not has_target_range(delivery) or not is_empty(magnitude.code):
        return UNLIMITED_RANGE
    return max(magnitude.constant, 0.0)


@inline_function
def is_aim_target_beyond(tables: Tables, actor_slot: int, max_distance: float) -> bool:
    """Return True if the actor aims at an enabled actor that is out of range."""
    if max_distance >= UNLIMITED_RANGE:
        return False
    target_handle = get_controls(tables, actor_slot).aim
    if not is_alive_and_enabled(tables, target_handle):
        return False
    return not is_target_in_range(tables, actor_slot, target_handle, max_distance)


@inline_function
def check_automatic_activation(tables: Tables, task: Task, uses_aim: bool) -> int:
    """Run the owner's checks for a caster, and set the task's level and values.

    The order differs from `check_activation`: the cost is last, because the other checks are
    cheaper and change less often, so the caster sleeps longer. Fight metrics record the outcome.
    """
    actor_slot = task.actor_slot
    ability = tables.abilities[task.asset_index]
    if is_on_cooldown(tables, actor_slot, ability, NONE):
        return Outcome.COOLDOWN
    if is_ability_blocked(tables, actor_slot, ability):
        return Outcome.BLOCKED
    if not ability.per_execution and is_ability_active(tables, actor_slot, task.asset_index):
        return Outcome.ALREADY_ACTIVE
    if not matches_tag_query(tables, actor_slot, ability.require):
        return Outcome.MISSING_TAGS
    task.level = get_granted_level(tables, actor_slot, task.asset_index)
    if task.level == 0:
        return Outcome.NOT_GRANTED
    if uses_aim and is_aim_target_beyond(tables, actor_slot, get_constant_range(tables, ability)):
        return OUT_OF_RANGE
    # A cost can depend on values that read the target, which is not selected yet.
    return Outcome.ACTIVATED if ability.reads_target else check_cost(tables, task, ability)

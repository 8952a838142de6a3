"""Absorb pools, which take an execution's loss before the attribute does."""

from prowess.kernel.core.actor_limits import add_work_count, is_over_work_limit
from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.dirty_flags import mark_changed
from prowess.kernel.core.math import is_empty, is_missing
from prowess.kernel.core.results import add_cue_detail
from prowess.kernel.core.tags import any_tag_matches_labels
from prowess.kernel.core.variables import get_variable, push_variable, set_instance_variable
from prowess.kernel.effects.instances import remove_instance
from prowess.kernel.evaluation.effect_lookup import aggregate_effects
from prowess.kernel.evaluation.effect_queries import get_pool_amount
from prowess.kernel.evaluation.effect_terms import find_next_pool
from prowess.kernel.evaluation.segment_trees import can_use_segment_trees, invalidate_instance
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Effect
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.segment_trees import SEGMENT_TREE_THRESHOLD, EffectQuery
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task

POOL_EPSILON = 1e-9  # a pool that rounding leaves below this amount is empty


@kernel_function
def absorbs_task_effect(tables: Tables, task: Task, index: int) -> bool:
    tags = tables.effects[get_instance(tables, task.actor_slot, index).effect].absorb_tags
    return is_empty(tags) or any_tag_matches_labels(
        tables, tags, tables.effects[task.asset_index].tags
    )


@inline_function
def find_next_matching_pool(
    tables: Tables, task: Task, query_type: int, attribute_index: int, start: int
) -> int:
    """Return the index of the next pool from `start` that absorbs the task's effect, or NONE."""
    index = start - 1
    while True:
        index = find_next_pool(tables, task.actor_slot, query_type, attribute_index, index + 1)
        if index == NONE or absorbs_task_effect(tables, task, index):
            return index


@kernel_function
def find_soonest_pool(tables: Tables, task: Task, attribute_index: int) -> int:
    """Return the non-empty matching pool that ends first, the oldest on a tie, or NONE."""
    query_type = int(EffectQuery.HAS_POOL_LEFT)
    if can_use_segment_trees(tables, task.actor_slot):
        pools = aggregate_effects(tables, task.actor_slot, query_type, attribute_index)
        if pools.last_index == NONE:
            return NONE
        if absorbs_task_effect(tables, task, pools.soonest_index):
            return pools.soonest_index
    soonest_index = index = NONE
    soonest_time = 0
    while True:
        index = find_next_matching_pool(tables, task, query_type, attribute_index, index + 1)
        if index == NONE:
            return soonest_index
        instance = get_instance(tables, task.actor_slot, index)
        if soonest_index == NONE or instance.end_time < soonest_time:
            soonest_index = index
            soonest_time = instance.end_time
        add_work_count(tables, task.actor_slot, index > SEGMENT_TREE_THRESHOLD)


@kernel_function
def absorb_loss(tables: Tables, task: Task, attribute_index: int, loss: float) -> float:
    """Subtract `loss` from the pools. Return the part that they could not absorb."""
    while loss > 0.0 and not is_over_work_limit(tables, task.actor_slot):
        index = find_soonest_pool(tables, task, attribute_index)
        if index == NONE:
            break
        instance = get_instance(tables, task.actor_slot, index)
        amount = get_pool_amount(tables, instance)
        set_instance_variable(
            tables,
            instance,
            tables.effects[instance.effect].absorb_term,
            amount - loss if amount - loss > POOL_EPSILON else 0.0,
        )
        invalidate_instance(tables, task.actor_slot, instance)
        loss = max(loss - amount, 0.0)
        mark_changed(tables, task.actor_slot, tables.catalog_flags.dirty_on_effect_change)
    return loss


@kernel_function
def try_remove_empty_pools(tables: Tables, task: Task, attribute_index: int) -> bool:
    """Return False if a table must grow first: one hit can empty any number of pools."""
    query_type, index = int(EffectQuery.HAS_EMPTY_POOL), NONE
    while True:
        index = find_next_matching_pool(tables, task, query_type, attribute_index, index + 1)
        if index == NONE:
            return True
        remove_instance(tables, task.actor_slot, get_instance(tables, task.actor_slot, index))
        if tables.partition.stop_status != 0:
            return False


@kernel_function
def publish_absorbed(tables: Tables, task: Task, effect: Effect, absorbed: float) -> None:
    """Push `absorbed` as a caller value, unless the project's own value has that name.

    A copy under `absorbed_term` identifies a value that an earlier execution published.
    """
    key = tables.catalog_info.absorbed_key
    previous_value = get_variable(tables, task, key)
    if is_missing(previous_value) or previous_value == get_variable(
        tables, task, tables.catalog_info.absorbed_term
    ):
        push_variable(tables, key, absorbed)
        push_variable(tables, tables.catalog_info.absorbed_term, absorbed)
        if not is_empty(effect.cues):
            add_cue_detail(tables, key, absorbed)

"""Terms that depend on the formula's context: own stacks, cause tags, and absorb pools."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.owners import encode_handle, get_top_owner
from prowess.kernel.core.tags import matches_any_label
from prowess.kernel.evaluation.effect_lookup import (
    aggregate_effects,
    find_next_instance,
    find_stack,
)
from prowess.kernel.evaluation.effect_queries import get_pool_amount
from prowess.kernel.intrinsics import inline_function, kernel_function
from prowess.kernel.layout.catalog import Term
from prowess.kernel.layout.enums import NONE, StackBy, TermType
from prowess.kernel.layout.segment_trees import EffectQuery, EffectTreeNode
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType


@inline_function
def find_next_pool(
    tables: Tables, actor_slot: int, query_type: int, attribute_index: int, start: int
) -> int:
    """Return the index of the next active pool of the attribute from `start`, or NONE."""
    stop = tables.actor_headers[actor_slot].conditional_end_index
    index = find_next_instance(tables, actor_slot, query_type, attribute_index, start, stop)
    return index if index < stop else NONE


@kernel_function
def sum_pools(tables: Tables, actor_slot: int, attribute_index: int) -> float:
    total = 0.0
    index = find_next_pool(tables, actor_slot, EffectQuery.ABSORBS, attribute_index, 0)
    while index != NONE:
        total += get_pool_amount(tables, get_instance(tables, actor_slot, index))
        index = find_next_pool(tables, actor_slot, EffectQuery.ABSORBS, attribute_index, index + 1)
    return total


@kernel_function
def get_formula_effect(task: Task) -> int:
    """Return the effect whose formulas `task` evaluates, or NONE."""
    task_type = task.task_type
    is_effect_task = (
        task_type == TaskType.APPLY
        or task_type == TaskType.EXECUTE
        or task_type == TaskType.REFRESH_CAPTURES
        or (task_type == TaskType.ACTIONS and task.ability_instance_id == 0)
    )
    return task.asset_index if is_effect_task else NONE


@kernel_function
def get_formula_source(tables: Tables, task: Task) -> int:
    """Return the handle of the actor that `source` names in the formulas of `task`."""
    if task.flags & TaskFlag.REACTION_ACTIONS:
        return get_instance(tables, task.actor_slot, task.instance_index).source
    if task.ability_instance_id != 0 or task.source_handle == 0:
        return tables.handles[task.actor_slot]
    return task.source_handle


@kernel_function
def aggregate_own_instances(
    tables: Tables, task: Task, actor_slot: int, term: Term
) -> EffectTreeNode:
    """Aggregate the instances of the term's effect that the formula's source applied.

    A RELATIVE term counts all instances if the actor is the source, except in that effect itself.
    """
    source_handle = get_formula_source(tables, task)
    aggregate = aggregate_effects(tables, actor_slot, EffectQuery.EFFECT, term.asset_index)
    is_relative = (
        term.term_type == TermType.RELATIVE_STACKS or term.term_type == TermType.RELATIVE_REMAINING
    )
    if aggregate.stacks == 0 or (
        is_relative
        and source_handle == abs(tables.handles[actor_slot])
        and get_formula_effect(task) != term.asset_index
    ):
        return aggregate
    index = aggregate.first_index
    stop = aggregate.last_index + 1
    if tables.effects[term.asset_index].stack_by == StackBy.SOURCE:
        index = max(find_stack(tables, actor_slot, term.asset_index, source_handle), index)
        stop = index + 1
    stack_count = end_time = 0
    while index < stop:
        instance = get_instance(tables, actor_slot, index)
        if instance.source == source_handle:
            stack_count += instance.stacks
            end_time = max(end_time, instance.end_time)
        index = find_next_instance(
            tables, actor_slot, EffectQuery.EFFECT, term.asset_index, index + 1, stop
        )
    own_aggregate = tables.partition.effect_aggregate
    own_aggregate.stacks = stack_count
    own_aggregate.end_time = end_time
    return own_aggregate


@kernel_function
def has_effect_tag(tables: Tables, effect_index: int, term: Term) -> bool:
    return effect_index != NONE and matches_any_label(
        tables, term.asset_index, tables.effects[effect_index].tags
    )


@kernel_function
def read_context_term(tables: Tables, task: Task, actor_slot: int, term: Term) -> float:
    """Read a term from ABSORB to TOP_OWNER."""
    if term.term_type == TermType.ABSORB:
        return sum_pools(tables, actor_slot, term.asset_index)
    if term.term_type == TermType.EFFECT_TAG:
        return 1.0 if has_effect_tag(tables, get_formula_effect(task), term) else 0.0
    if term.term_type == TermType.TOP_OWNER:
        return encode_handle(get_top_owner(tables, abs(tables.handles[actor_slot])))
    has_ability_tag = task.ability_index != NONE and matches_any_label(
        tables, term.asset_index, tables.abilities[task.ability_index].tags
    )
    return 1.0 if has_ability_tag else 0.0

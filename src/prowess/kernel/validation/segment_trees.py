"""Check that every segment tree node that is marked valid matches its rows."""

from prowess.kernel.core.math import is_missing
from prowess.kernel.evaluation.segment_trees import (
    aggregate_effect_range,
    compute_modifier_leaf,
    get_query_keys_offset,
    get_stack_buckets_offset,
    get_tree_leaf_count,
    get_valid_masks_offset,
)
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.segment_trees import (
    CACHE_SLOT_COUNT,
    LEAF_ROWS,
    EffectQuery,
    EffectTreeNode,
    ModifierTreeNode,
)
from prowess.kernel.layout.state import CELL_WORDS, DirtyFlag
from prowess.kernel.validation.violations import ValidationContext, ViolationKind, check_invariant


@kernel_function
def are_numbers_equal(cached: float, expected: float) -> bool:
    return cached == expected or (is_missing(cached) and is_missing(expected))


@kernel_function
def are_modifier_nodes_equal(
    cached: ModifierTreeNode, expected: ModifierTreeNode, query_type: int
) -> bool:
    if cached.has_groups != expected.has_groups or cached.position != expected.position:
        return False
    if query_type == EffectQuery.STRONGEST_MODIFIER:
        return not expected.has_groups or cached.amount == expected.amount
    return (
        are_numbers_equal(cached.totals.add, expected.totals.add)
        and are_numbers_equal(cached.totals.multiply, expected.totals.multiply)
        and are_numbers_equal(cached.totals.divide, expected.totals.divide)
        and are_numbers_equal(cached.totals.compound, expected.totals.compound)
        and are_numbers_equal(cached.totals.override, expected.totals.override)
    )


@kernel_function
def are_effect_nodes_equal(cached: EffectTreeNode, expected: EffectTreeNode) -> bool:
    same_rows = (
        cached.first_index == expected.first_index and cached.last_index == expected.last_index
    )
    return same_rows and cached.stacks == expected.stacks and cached.end_time == expected.end_time


@kernel_function
def is_leaf_consistent(
    context: ValidationContext, actor_slot: int, cell: int, first_row: int, query_key: int
) -> bool:
    tables = context.tables
    query_type = query_key & 15
    asset_index = (query_key & 0xFFFFFFFF) >> 4
    if query_type <= EffectQuery.STRONGEST_MODIFIER:
        compute_modifier_leaf(
            tables,
            context.modifier_node[0],
            actor_slot,
            first_row,
            query_type,
            asset_index,
            (query_key >> 32) + NONE,
        )
        return are_modifier_nodes_equal(
            tables.modifier_tree_nodes[cell], context.modifier_node[0], query_type
        )
    aggregate_effect_range(
        tables,
        context.effect_node[0],
        actor_slot,
        first_row,
        first_row + LEAF_ROWS,
        query_type,
        asset_index,
    )
    cached, expected = tables.effect_tree_nodes[cell], context.effect_node[0]
    has_soonest = query_type == EffectQuery.HAS_POOL_LEFT and expected.last_index != NONE
    return are_effect_nodes_equal(cached, expected) and not (
        has_soonest and cached.soonest_index != expected.soonest_index
    )


@kernel_function
def validate_segment_trees(context: ValidationContext, actor_slot: int) -> None:
    tables = context.tables
    effect_list = tables.actor_headers[actor_slot].effects
    if tables.actor_headers[actor_slot].flags & DirtyFlag.HAS_SEGMENT_TREES == 0:
        return
    check_invariant(
        context, 2 * effect_list.count <= effect_list.capacity, ViolationKind.SEGMENT_TREE, 0
    )
    leaf_count = get_tree_leaf_count(tables, actor_slot)
    masks_offset = get_valid_masks_offset(tables, actor_slot)
    first_tree_cell = (
        get_stack_buckets_offset(tables, actor_slot) + effect_list.capacity
    ) // CELL_WORDS
    for cache_slot in range(CACHE_SLOT_COUNT):
        query_key = tables.heap[get_query_keys_offset(tables, actor_slot) + cache_slot]
        for node in range(1, 2 * leaf_count):
            if (tables.heap[masks_offset + node] >> cache_slot) & 1 == 0:
                continue
            if node < leaf_count:
                children_mask = (
                    tables.heap[masks_offset + 2 * node] & tables.heap[masks_offset + 2 * node + 1]
                )
                is_consistent = (children_mask >> cache_slot) & 1 != 0
            else:
                cell = first_tree_cell + 2 * leaf_count * cache_slot + node
                is_consistent = is_leaf_consistent(
                    context, actor_slot, cell, (node - leaf_count) * LEAF_ROWS, query_key
                )
            check_invariant(context, is_consistent, ViolationKind.SEGMENT_TREE, query_key)

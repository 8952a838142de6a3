"""Segment trees that cache aggregates of a long effect list.

Without them, many hits on one actor would take quadratic time. A change invalidates the path from
its row to the root, and the next query recomputes only those nodes. `layout/segment_trees.py`
describes their storage.
"""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.heap import reallocate_list
from prowess.kernel.core.math import is_missing
from prowess.kernel.core.partitions import get_partition_index
from prowess.kernel.evaluation.effect_queries import matches_effect_query
from prowess.kernel.evaluation.modifiers import (
    add_to_totals,
    clear_totals,
    get_active_modifier_amount,
    get_modifier_group_key,
    get_modifier_strength,
    merge_totals,
)
from prowess.kernel.intrinsics import (
    atomic_load,
    clear_row,
    cold_function,
    copy_row,
    expect_false,
    get_row_index,
    inline_function,
    kernel_function,
    predict_result,
)
from prowess.kernel.layout.catalog import Modifier
from prowess.kernel.layout.enums import NONE, ModifierOperation
from prowess.kernel.layout.segment_trees import (
    CACHE_SLOT_COUNT,
    LEAF_ROWS,
    NO_INDEX,
    NO_MODIFIER_POSITION,
    QUERY_KEY_WORDS,
    SEGMENT_TREE_THRESHOLD,
    EffectQuery,
    EffectTreeNode,
    ModifierTreeNode,
    SegmentTreeHeader,
)
from prowess.kernel.layout.state import CELL_WORDS, EFFECT_INSTANCE_WORDS, DirtyFlag, EffectInstance
from prowess.kernel.layout.tables import Tables


@predict_result(False)
@kernel_function
def has_long_effect_list(tables: Tables, actor_slot: int) -> bool:
    return tables.actor_headers[actor_slot].effects.count > SEGMENT_TREE_THRESHOLD


@predict_result(False)
@inline_function
def can_use_segment_trees(tables: Tables, actor_slot: int) -> bool:
    """Queries write to the trees, so in a parallel frame only the actor's partition uses them."""
    return has_long_effect_list(tables, actor_slot) and (
        get_partition_index(tables, actor_slot) == tables.partition.index
        or atomic_load(tables.thread_state.is_parallel) == 0
    )


@kernel_function
def invalidate_segment_trees(tables: Tables, actor_slot: int) -> None:
    tables.actor_headers[actor_slot].flags &= ~DirtyFlag.HAS_SEGMENT_TREES


@inline_function
def reserve_segment_tree_capacity(tables: Tables, actor_slot: int, row_count: int) -> None:
    """Reserve capacity for the trees. Call this before the list grows to `row_count` rows."""
    effect_list = tables.actor_headers[actor_slot].effects
    if expect_false(row_count > SEGMENT_TREE_THRESHOLD) and 2 * row_count > effect_list.capacity:
        reallocate_list(tables, actor_slot, effect_list, EFFECT_INSTANCE_WORDS, 2 * row_count)
        invalidate_segment_trees(tables, actor_slot)


@kernel_function
def get_tree_leaf_count(tables: Tables, actor_slot: int) -> int:
    return tables.actor_headers[actor_slot].effects.capacity // (2 * LEAF_ROWS)


@kernel_function
def get_tree_header_cell(tables: Tables, actor_slot: int) -> int:
    effect_list = tables.actor_headers[actor_slot].effects
    return effect_list.start + effect_list.capacity // 2


@kernel_function
def get_query_keys_offset(tables: Tables, actor_slot: int) -> int:
    return (get_tree_header_cell(tables, actor_slot) + 1) * CELL_WORDS


@kernel_function
def get_valid_masks_offset(tables: Tables, actor_slot: int) -> int:
    return get_query_keys_offset(tables, actor_slot) + QUERY_KEY_WORDS


@kernel_function
def get_stack_buckets_offset(tables: Tables, actor_slot: int) -> int:
    return get_valid_masks_offset(tables, actor_slot) + 2 * get_tree_leaf_count(tables, actor_slot)


@kernel_function
def ensure_tree_header(tables: Tables, actor_slot: int) -> SegmentTreeHeader:
    tree_header = tables.segment_tree_headers[get_tree_header_cell(tables, actor_slot)]
    if tables.actor_headers[actor_slot].flags & DirtyFlag.HAS_SEGMENT_TREES == 0:
        tables.actor_headers[actor_slot].flags |= DirtyFlag.HAS_SEGMENT_TREES
        clear_row(tree_header)
        for word in range(
            get_query_keys_offset(tables, actor_slot), get_stack_buckets_offset(tables, actor_slot)
        ):
            tables.heap[word] = 0
    return tree_header


@cold_function
def invalidate_tree_path(tables: Tables, actor_slot: int, index: int) -> None:
    masks_offset = get_valid_masks_offset(tables, actor_slot)
    node = get_tree_leaf_count(tables, actor_slot) + index // LEAF_ROWS
    while node > 0 and tables.heap[masks_offset + node] != 0:
        tables.heap[masks_offset + node] = 0
        node >>= 1


@inline_function
def invalidate_instance(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    """Invalidate the nodes above `instance`. Call this after any change, before the next query."""
    header = tables.actor_headers[actor_slot]
    if expect_false(header.flags & DirtyFlag.HAS_SEGMENT_TREES != 0):
        invalidate_tree_path(
            tables, actor_slot, get_row_index(tables.instances, instance) - header.effects.start
        )


@kernel_function
def acquire_cache_slot(tables: Tables, actor_slot: int, query_key: int) -> int:
    """Return the cache slot of `query_key`. On a miss, evict the slot that was assigned first."""
    tree_header = ensure_tree_header(tables, actor_slot)
    keys_offset = get_query_keys_offset(tables, actor_slot)
    for cache_slot in range(min(tree_header.assignment_count, CACHE_SLOT_COUNT)):
        if tables.heap[keys_offset + cache_slot] == query_key:
            return cache_slot
    cache_slot = tree_header.assignment_count % CACHE_SLOT_COUNT
    tree_header.assignment_count += 1
    tables.heap[keys_offset + cache_slot] = query_key
    for word in range(
        get_valid_masks_offset(tables, actor_slot), get_stack_buckets_offset(tables, actor_slot)
    ):
        tables.heap[word] &= ~(1 << cache_slot)
    return cache_slot


@kernel_function
def get_modifier_at_position(tables: Tables, position: int) -> Modifier:
    return tables.modifiers[position & 0xFFFFFFFF]


@kernel_function
def keep_strongest_modifier(
    tables: Tables, best: ModifierTreeNode, position: int, amount: float
) -> None:
    """Keep in `best` the modifier with the lowest group key, then the strongest, then the first."""
    modifier = get_modifier_at_position(tables, position)
    if best.has_groups:
        best_modifier = get_modifier_at_position(tables, best.position)
        key_difference = get_modifier_group_key(best_modifier) - get_modifier_group_key(modifier)
        is_stronger = get_modifier_strength(modifier, amount) > get_modifier_strength(
            best_modifier, best.amount
        )
        if key_difference < 0 or (key_difference == 0 and not is_stronger):
            return
    best.has_groups = True
    best.position = position
    best.amount = amount


@inline_function
def accumulate_modifier(
    tables: Tables, tree_node: ModifierTreeNode, position: int, amount: float
) -> None:
    modifier = get_modifier_at_position(tables, position)
    if modifier.group != NONE:
        tree_node.has_groups = True
    else:
        add_to_totals(tree_node.totals, modifier.operation, amount)
        if modifier.operation == ModifierOperation.OVERRIDE:
            tree_node.position = min(tree_node.position, position)


@kernel_function
def compute_modifier_leaf(
    tables: Tables,
    tree_node: ModifierTreeNode,
    actor_slot: int,
    first_index: int,
    query_type: int,
    attribute_index: int,
    previous_group_key: int,
) -> None:
    clear_totals(tree_node.totals)
    tree_node.position = NO_MODIFIER_POSITION
    tree_node.has_groups = False
    for index in range(
        first_index, min(first_index + LEAF_ROWS, tables.actor_headers[actor_slot].effects.count)
    ):
        instance = get_instance(tables, actor_slot, index)
        modifier_range = tables.effects[instance.effect].modifiers
        for modifier_index in range(modifier_range.start, modifier_range.stop):
            modifier = tables.modifiers[modifier_index]
            if modifier.attribute != attribute_index:
                continue
            amount = get_active_modifier_amount(tables, instance, modifier)
            if is_missing(amount):
                continue
            if query_type == EffectQuery.MODIFIER_TOTALS:
                accumulate_modifier(tables, tree_node, index << 32 | modifier_index, amount)
            elif get_modifier_group_key(modifier) > previous_group_key:
                keep_strongest_modifier(tables, tree_node, index << 32 | modifier_index, amount)


@kernel_function
def merge_modifier_nodes(
    tables: Tables, tree_node: ModifierTreeNode, newer: ModifierTreeNode, query_type: int
) -> None:
    if query_type == EffectQuery.MODIFIER_TOTALS:
        merge_totals(tree_node.totals, newer.totals)
        tree_node.position = min(tree_node.position, newer.position)
        tree_node.has_groups |= newer.has_groups
    elif newer.has_groups:
        keep_strongest_modifier(tables, tree_node, newer.position, newer.amount)


@inline_function
def aggregate_effect_range(
    tables: Tables,
    tree_node: EffectTreeNode,
    actor_slot: int,
    start: int,
    stop: int,
    query_type: int,
    query_argument: int,
) -> None:
    tree_node.first_index = NO_INDEX
    tree_node.last_index = NONE
    tree_node.stacks = tree_node.end_time = 0
    for index in range(start, min(stop, tables.actor_headers[actor_slot].effects.count)):
        instance = get_instance(tables, actor_slot, index)
        if matches_effect_query(tables, instance, query_type, query_argument):
            if query_type == EffectQuery.HAS_POOL_LEFT and (
                tree_node.last_index == NONE or instance.end_time < tree_node.soonest_time
            ):
                tree_node.soonest_index = index
                tree_node.soonest_time = instance.end_time
            tree_node.first_index = min(tree_node.first_index, index)
            tree_node.last_index = index
            tree_node.stacks += instance.stacks
            tree_node.end_time = max(tree_node.end_time, instance.end_time)


@kernel_function
def merge_effect_nodes(tree_node: EffectTreeNode, newer: EffectTreeNode) -> None:
    if newer.last_index != NONE and (
        tree_node.last_index == NONE or newer.soonest_time < tree_node.soonest_time
    ):
        tree_node.soonest_index = newer.soonest_index
        tree_node.soonest_time = newer.soonest_time
    tree_node.first_index = min(tree_node.first_index, newer.first_index)
    tree_node.last_index = max(tree_node.last_index, newer.last_index)
    tree_node.stacks += newer.stacks
    tree_node.end_time = max(tree_node.end_time, newer.end_time)


@cold_function
def update_segment_tree(
    tables: Tables, actor_slot: int, query_type: int, query_argument: int, previous_group_key: int
) -> int:
    """Recompute a query's invalid nodes. Return its root's cell, valid until the next call."""
    cache_slot = acquire_cache_slot(
        tables, actor_slot, (previous_group_key - NONE) << 32 | query_argument << 4 | query_type
    )
    leaf_count = get_tree_leaf_count(tables, actor_slot)
    masks_offset = get_valid_masks_offset(tables, actor_slot)
    tree_offset = (
        get_stack_buckets_offset(tables, actor_slot)
        + tables.actor_headers[actor_slot].effects.capacity
    ) // CELL_WORDS
    tree_offset += 2 * leaf_count * cache_slot
    valid_bit = 1 << cache_slot
    node = 1
    while tables.heap[masks_offset + 1] & valid_bit == 0:
        left = 2 * node
        if node >= leaf_count:
            first_index = (node - leaf_count) * LEAF_ROWS
            if query_type <= EffectQuery.STRONGEST_MODIFIER:
                compute_modifier_leaf(
                    tables,
                    tables.modifier_tree_nodes[tree_offset + node],
                    actor_slot,
                    first_index,
                    query_type,
                    query_argument,
                    previous_group_key,
                )
            else:
                tree_node = tables.effect_tree_nodes[tree_offset + node]
                aggregate_effect_range(
                    tables,
                    tree_node,
                    actor_slot,
                    first_index,
                    first_index + LEAF_ROWS,
                    query_type,
                    query_argument,
                )
        elif (
            tables.heap[masks_offset + left] & tables.heap[masks_offset + left + 1] & valid_bit == 0
        ):
            node = left + (tables.heap[masks_offset + left] & valid_bit != 0)
            continue
        elif query_type <= EffectQuery.STRONGEST_MODIFIER:
            copy_row(
                tables.modifier_tree_nodes[tree_offset + node],
                tables.modifier_tree_nodes[tree_offset + left],
            )
            merge_modifier_nodes(
                tables,
                tables.modifier_tree_nodes[tree_offset + node],
                tables.modifier_tree_nodes[tree_offset + left + 1],
                query_type,
            )
        else:
            copy_row(
                tables.effect_tree_nodes[tree_offset + node],
                tables.effect_tree_nodes[tree_offset + left],
            )
            merge_effect_nodes(
                tables.effect_tree_nodes[tree_offset + node],
                tables.effect_tree_nodes[tree_offset + left + 1],
            )
        tables.heap[masks_offset + node] |= valid_bit
        node >>= 1
    return tree_offset + 1

"""Finding effect instances by query, id or stack key. Long lists use cached structures."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.random import GOLDEN_GAMMA, mix_bits
from prowess.kernel.evaluation.effect_queries import matches_effect_query
from prowess.kernel.evaluation.segment_trees import (
    aggregate_effect_range,
    can_use_segment_trees,
    ensure_tree_header,
    get_stack_buckets_offset,
    get_tree_leaf_count,
    update_segment_tree,
)
from prowess.kernel.intrinsics import cold_function, inline_function, kernel_function, wrap_int64
from prowess.kernel.layout.enums import NONE, StackBy
from prowess.kernel.layout.segment_trees import LEAF_ROWS, NO_INDEX, EffectTreeNode
from prowess.kernel.layout.state import ActivationState, EffectInstance
from prowess.kernel.layout.tables import Tables

MAX_LINEAR_STACK_LOOKUPS = 8  # fewer lookups do not amortise building the hash table


@inline_function
def aggregate_effects(
    tables: Tables, actor_slot: int, query_type: int, query_argument: int
) -> EffectTreeNode:
    """Return the aggregate of the instances that match the query. The next query invalidates it."""
    if can_use_segment_trees(tables, actor_slot):
        return tables.effect_tree_nodes[
            update_segment_tree(tables, actor_slot, query_type, query_argument, NONE)
        ]
    aggregate_effect_range(
        tables,
        tables.partition.effect_aggregate,
        actor_slot,
        0,
        NO_INDEX,
        query_type,
        query_argument,
    )
    return tables.partition.effect_aggregate


@cold_function
def find_first_match_from_leaf(
    tables: Tables, actor_slot: int, query_type: int, query_argument: int, leaf: int
) -> int:
    tree_offset = update_segment_tree(tables, actor_slot, query_type, query_argument, NONE) - 1
    node = get_tree_leaf_count(tables, actor_slot) + leaf
    while tables.effect_tree_nodes[tree_offset + node].first_index == NO_INDEX:
        while node & 1:
            node >>= 1
        if node == 0:
            return NO_INDEX
        node += 1
    return tables.effect_tree_nodes[tree_offset + node].first_index


@inline_function
def find_next_instance(
    tables: Tables, actor_slot: int, query_type: int, query_argument: int, start: int, stop: int
) -> int:
    """Return the index of the first match from `start`, or at least `stop` if there is none."""
    for index in range(start, stop):
        if (
            index % LEAF_ROWS == 0
            and stop - index > LEAF_ROWS
            and can_use_segment_trees(tables, actor_slot)
        ):
            return find_first_match_from_leaf(
                tables, actor_slot, query_type, query_argument, index // LEAF_ROWS
            )
        if matches_effect_query(
            tables, get_instance(tables, actor_slot, index), query_type, query_argument
        ):
            return index
    return stop


@kernel_function
def find_instance_by_id(tables: Tables, actor_slot: int, instance_id: int) -> int:
    """Return the index of `instance_id`, or NONE.

    Ids ascend until they wrap around, so a binary search precedes the linear scan.
    """
    count = tables.actor_headers[actor_slot].effects.count
    low = 0
    high = count
    while low < high:
        middle = (low + high) >> 1
        middle_id = get_instance(tables, actor_slot, middle).id
        if middle_id == instance_id:
            return middle
        if middle_id < instance_id:
            low = middle + 1
        else:
            high = middle
    for index in range(count):
        if get_instance(tables, actor_slot, index).id == instance_id:
            return index
    return NONE


@inline_function
def matches_stack_key(
    tables: Tables, instance: EffectInstance, effect_index: int, source_handle: int
) -> bool:
    return instance.effect == effect_index and (
        tables.effects[effect_index].stack_by == StackBy.TARGET or instance.source == source_handle
    )


@kernel_function
def find_stack_bucket(
    tables: Tables, actor_slot: int, effect_index: int, source_handle: int
) -> int:
    """Return the heap index of the stack's hash bucket, or of the empty bucket for it."""
    buckets_offset = get_stack_buckets_offset(tables, actor_slot)
    mask = tables.actor_headers[actor_slot].effects.capacity - 1
    key = source_handle if tables.effects[effect_index].stack_by == StackBy.SOURCE else 0
    bucket = mix_bits(wrap_int64(key * GOLDEN_GAMMA + effect_index)) & mask
    while tables.heap[buckets_offset + bucket] != NONE and not matches_stack_key(
        tables,
        get_instance(tables, actor_slot, tables.heap[buckets_offset + bucket]),
        effect_index,
        source_handle,
    ):
        bucket = (bucket + 1) & mask
    return buckets_offset + bucket


@cold_function
def try_update_stack_hash_table(tables: Tables, actor_slot: int) -> bool:
    """Count a lookup. After MAX_LINEAR_STACK_LOOKUPS, update the hash table and return True."""
    tree_header = ensure_tree_header(tables, actor_slot)
    effect_list = tables.actor_headers[actor_slot].effects
    if tree_header.stack_lookup_count < MAX_LINEAR_STACK_LOOKUPS:
        tree_header.stack_lookup_count += 1
        return False
    if tree_header.hashed_row_count == 0:
        for word in range(
            get_stack_buckets_offset(tables, actor_slot),
            get_stack_buckets_offset(tables, actor_slot) + effect_list.capacity,
        ):
            tables.heap[word] = NONE
    for index in range(tree_header.hashed_row_count, effect_list.count):
        instance = get_instance(tables, actor_slot, index)
        if (
            instance.activation_state != ActivationState.REMOVED
            and tables.effects[instance.effect].stack_by
        ):
            tables.heap[find_stack_bucket(tables, actor_slot, instance.effect, instance.source)] = (
                index
            )
    tree_header.hashed_row_count = effect_list.count
    return True


@cold_function
def find_stack_in_hash_table(
    tables: Tables, actor_slot: int, effect_index: int, source_handle: int
) -> int:
    index = tables.heap[find_stack_bucket(tables, actor_slot, effect_index, source_handle)]
    return (
        NONE
        if index == NONE
        or get_instance(tables, actor_slot, index).activation_state == ActivationState.REMOVED
        else index
    )


@inline_function
def find_stack(tables: Tables, actor_slot: int, effect_index: int, source_handle: int) -> int:
    """Return the index of the instance that an application would stack onto, or NONE."""
    if tables.effects[effect_index].stack_by == StackBy.INSTANCE:
        return NONE
    if can_use_segment_trees(tables, actor_slot) and try_update_stack_hash_table(
        tables, actor_slot
    ):
        return find_stack_in_hash_table(tables, actor_slot, effect_index, source_handle)
    effect_list = tables.actor_headers[actor_slot].effects
    for index in range(effect_list.count):
        instance = tables.instances[effect_list.start + index]
        if (
            matches_stack_key(tables, instance, effect_index, source_handle)
            and instance.activation_state != ActivationState.REMOVED
        ):
            return index
    return NONE

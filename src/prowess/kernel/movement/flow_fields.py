"""Flow fields: the shortest paths over a lattice to one goal, shared by all who chase it.

A search runs only as far as its users need. Its edges have two lengths, so two FIFO queues replace
Dijkstra's heap, and a settled node's cost and successor do not depend on when it was settled.
"""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.intrinsics import count_trailing_zeros, inline_function, kernel_function
from prowess.kernel.layout.enums import NONE, UNLIMITED
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.terrain import FlowField, Lattice, NodeFlag
from prowess.kernel.movement.lattices import get_neighbour, link_node

STRAIGHT_COST = 5
DIAGONAL_COST = 7
GOAL_COST = 1  # 0 marks a node that the search has not reached
DIRECTION_BITS = 3  # a node's word is its cost, above the direction of its successor
MAX_FLOW_WORDS = 1 << 24


@inline_function
def get_node_cost(tables: Tables, field: FlowField, node_index: int) -> int:
    return tables.flow_words[field.first_word + node_index] >> DIRECTION_BITS


@inline_function
def get_successor(tables: Tables, field: FlowField, node_index: int) -> int:
    """Return the next node toward the goal from a settled node that is not the goal."""
    direction = tables.flow_words[field.first_word + node_index] & 7
    return get_neighbour(tables.lattices[field.lattice_index], node_index, direction)


@kernel_function
def evict_flow_field(tables: Tables, node_count: int) -> int:
    """Clear the next field in turn that has room for `node_count`. Return its index, or NONE."""
    state = tables.movement_state
    words = tables.flow_words
    for _ in range(tables.flow_fields.header.count):
        state.next_field = (state.next_field + 1) % tables.flow_fields.header.count
        field = tables.flow_fields[state.next_field]
        if field.node_capacity >= node_count:
            first_node = tables.lattices[field.lattice_index].first_node
            tables.lattice_nodes[first_node + field.goal_node].field_number = 0
            for index in range(field.first_word + field.node_capacity, field.straight_tail):
                words[field.first_word + words[index]] = 0
            for index in range(field.first_word + 2 * field.node_capacity, field.diagonal_tail):
                words[field.first_word + words[index]] = 0
            return state.next_field
    return NONE


@kernel_function
def try_reserve_flow_fields(tables: Tables, field_count: int) -> bool:
    """Return True if `field_count` searches on the existing lattices will need no growth."""
    word_count = total_word_count = 0
    for index in range(tables.lattices.header.count):
        lattice = tables.lattices[index]
        word_count = max(word_count, 3 * lattice.column_count * lattice.row_count)
        total_word_count += 3 * lattice.column_count * lattice.row_count
    # A full cache adds a field only for a lattice that is larger than all its fields.
    free_word_count = max(MAX_FLOW_WORDS - tables.flow_words.header.count, 0)
    word_count = min(field_count * word_count, free_word_count + total_word_count)
    has_capacity = try_reserve_rows(tables, tables.flow_fields.header, field_count)
    return try_reserve_rows(tables, tables.flow_words.header, word_count) and has_capacity


@kernel_function
def create_flow_field(tables: Tables, lattice_index: int, goal_node: int) -> int:
    """Start a search from `goal_node`. Return its index, or NONE if capacity is needed."""
    lattice = tables.lattices[lattice_index]
    words = tables.flow_words
    node_count = lattice.column_count * lattice.row_count
    is_full = words.header.count + 3 * node_count > MAX_FLOW_WORDS
    field_index = evict_flow_field(tables, node_count) if is_full else NONE
    if field_index == NONE:
        has_capacity = try_reserve_rows(tables, tables.flow_fields.header, 1)
        if not (try_reserve_rows(tables, words.header, 3 * node_count) and has_capacity):
            return NONE
        field_index = tables.flow_fields.header.count
        tables.flow_fields.header.count += 1
        tables.flow_fields[field_index].first_word = words.header.count
        tables.flow_fields[field_index].node_capacity = node_count
        for index in range(words.header.count, words.header.count + node_count):
            words[index] = 0
        words.header.count += 3 * node_count
    field = tables.flow_fields[field_index]
    field.lattice_index = lattice_index
    field.goal_node = goal_node
    field.straight_head = field.first_word + field.node_capacity
    field.straight_tail = field.straight_head + 1
    field.diagonal_head = field.diagonal_tail = field.first_word + 2 * field.node_capacity
    field.settled_cost = 0
    words[field.straight_head] = goal_node
    words[field.first_word + goal_node] = GOAL_COST << DIRECTION_BITS
    tables.lattice_nodes[lattice.first_node + goal_node].field_number = field_index + 1
    return field_index


@inline_function
def expand_node(tables: Tables, field: FlowField, lattice: Lattice, node_index: int) -> None:
    words = tables.flow_words
    node = tables.lattice_nodes[lattice.first_node + node_index]
    if node.flags & NodeFlag.LINKED == 0:
        link_node(tables, lattice, node_index)
    edges = int(node.edges)
    while edges != 0:
        direction = count_trailing_zeros(edges)
        edges &= edges - 1
        neighbour = get_neighbour(lattice, node_index, direction)
        cost = field.settled_cost + (DIAGONAL_COST if direction & 1 else STRAIGHT_COST)
        old_cost = get_node_cost(tables, field, neighbour)
        if old_cost == 0 or cost < old_cost:
            words[field.first_word + neighbour] = cost << DIRECTION_BITS | (direction + 4) & 7
            if direction & 1:
                words[field.diagonal_tail] = neighbour
                field.diagonal_tail += 1
            else:
                words[field.straight_tail] = neighbour
                field.straight_tail += 1


@kernel_function
def expand_flow_field(tables: Tables, field: FlowField) -> None:
    """Settle the next node. With none left, set `settled_cost` to UNLIMITED."""
    words = tables.flow_words
    straight_cost = diagonal_cost = UNLIMITED
    if field.straight_head < field.straight_tail:
        straight_cost = get_node_cost(tables, field, words[field.straight_head])
    while field.diagonal_head < field.diagonal_tail:
        diagonal_cost = get_node_cost(tables, field, words[field.diagonal_head])
        if diagonal_cost >= field.settled_cost:
            break
        # A straight edge has since reached this node at a lower cost.
        field.diagonal_head += 1
        diagonal_cost = UNLIMITED
    field.settled_cost = min(straight_cost, diagonal_cost)
    if field.settled_cost == UNLIMITED:
        return
    if straight_cost <= diagonal_cost:
        field.straight_head += 1
        node_index = words[field.straight_head - 1]
    else:
        field.diagonal_head += 1
        node_index = words[field.diagonal_head - 1]
    expand_node(tables, field, tables.lattices[field.lattice_index], node_index)


@inline_function
def settle_node(tables: Tables, field: FlowField, node_index: int) -> int:
    """Return the final cost of a node, or 0 if no path leads from it to the goal."""
    while field.settled_cost != UNLIMITED and not (
        0 < get_node_cost(tables, field, node_index) <= field.settled_cost
    ):
        expand_flow_field(tables, field)
    return get_node_cost(tables, field, node_index)

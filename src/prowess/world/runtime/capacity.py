"""Table sizing: margins, the growth policy, and the limit on memory."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.enums import NONE, MaxChangePolicy, TermType
from prowess.kernel.layout.limits import MAX_DEPTH, MAX_HOPS, MAX_PROC_CHAIN, MAX_UPSTREAM_ACTORS
from prowess.kernel.layout.state import MAX_SLAB_WORDS, MIN_SLAB_WORDS, SLOT_GROUP_SIZE
from prowess.kernel.layout.tables import ResultTables
from prowess.world.errors import LimitError
from prowess.world.runtime.buffers import Buffer
from prowess.world.runtime.table_groups import TableGroup

MAX_VALUES = 64  # caller values, or listed tags, in one request
MAX_VARIABLE_COUNT = 30_000
MAX_TABLE_BYTES = 8 << 30  # so that an index into any table fits in 31 bits
DEFAULT_MAX_MEMORY = 1 << 30
BYTES_PER_SLOT = 8 << 10
OVERLOAD_GROWTH_BYTES = 4 << 20  # the most that a table gains at a time above `max_memory`
MIN_MARGIN_BLOCK_WORDS = 64  # so that the first short lists do not enlarge the heap
HEAP_WORDS_PER_ROW = 12  # an effect instance takes 8 words, and a variable at most 4
UNBOUNDED_GROWTH_HINT = "Look for effects, events, deliveries or spawns that multiply without end."


# Filled only after `try_reserve_rows` or `request_capacity`, so they need no margin.
RESERVED_TABLES = (
    "ability_requests.rows", "ability_requests.variables", "effect_requests.rows",
    "effect_requests.variables", "direct_requests.rows", "direct_requests.variables", "jobs",
    "direct_outcomes", "target_snapshots",
    "foe_rankings",
    "metrics", "metric_columns",  # `Fights` sets a margin on these two when it records metrics
    "tactics", "fights", "fighters", "caster_outcomes", "fighter_records", "metric_buckets",
    "agent_specs", "agent_actions", "observation_features", "bvh_proxies", "bvh_nodes",
    "bvh_child_bounds", "sort_keys", "bvh_links", "bvh_link_heads", "bvh_proxy_indices", "movers",
    "obstacles", "obstacle_grids", "obstacle_cells", "obstacle_items", "approaches", "listed_foes",
    "colliders", "collision_cells", "collision_shifts", "lattices", "lattice_nodes", "flow_fields",
    "seat_specs", "seat_lists", "seat_states", "agent_states", "observed_seats",
    "observed_distances", "saved_row_counts", "flow_words", "fighter_templates",
    "holding_agents", "seat_formulas", "seat_values", "seat_blocks", "collider_anchors",
    "collider_pairs",
)  # fmt: skip
# A task yields after each row that it adds to these, so a step adds only a few.
SINGLE_ROW_TABLES = (
    "tasks", "activations", "target_refusals", "endings", "hits", "spawns", "despawns", "motions",
    "trigger_queue.rows", "delivery_queue.rows", "hit_queue.rows", "inbox.rows",
    "spawn_queue.rows", "free_slots",
)  # fmt: skip
SINGLE_ROW_MARGIN = 32
# One function adds rows to each of these, and returns as soon as it has passed the limit.
SINGLE_WRITER_TABLES = ("projectiles", "launched_projectiles", "staged_variables")
SINGLE_WRITER_MARGIN = 4
# A step adds at most one row to these for each item of a few of the catalog's lists.
LIST_ROW_TABLES = (
    "cues", "events", "changes", "refusals", "problems", "montage_events", "outbox.rows",
    "deferred_requests.rows", "evaluated_modifiers", "trace",
)  # fmt: skip
# The fight controller and ability code depend on the others, and one job adds few rows to them.
DISCARDABLE_RESULTS = frozenset(ResultTables.__annotations__) - {
    "spawns", "despawns", "montage_events", "motions",
}  # fmt: skip


class Margins(NamedTuple):
    """For each table, more rows than one step of one task can add."""

    default: int
    by_table: dict[str, int]
    max_variable_count: int  # in one request


def compute_margins(catalog: Catalog) -> Margins:
    max_range_rows = dict.fromkeys(
        ("effects", "abilities", "deliveries", "actions", "montages", "kinds", "states"), 0
    )
    for name in max_range_rows:
        table = catalog.tables[name]
        range_fields = [
            field
            for field in table.dtype.names or ()
            if table.dtype[field].names == ("start", "stop")
        ]
        max_range_rows[name] = int(
            np.max(
                sum(table[field]["stop"] - table[field]["start"] for field in range_fields),
                initial=0,
            )
        )
    marker_tags = catalog.tables["markers"]["grant_tags"]
    bindings = catalog.tables["abilities"]["notify_bindings"]
    max_notify_rows = np.max(marker_tags["stop"] - marker_tags["start"], initial=0) + np.max(
        bindings["stop"] - bindings["start"], initial=0
    )
    variable_count = MAX_VALUES + len(catalog.values) + 2 * len(catalog.states)
    deliveries = catalog.tables["deliveries"]
    if (deliveries["is_chained"] | (deliveries["chain_term"] != NONE)).any():
        variable_count += MAX_HOPS
    variable_count += min(len(catalog.tables["reactions"]), MAX_PROC_CHAIN)
    variable_count += int(
        np.count_nonzero(catalog.tables["terms"]["term_type"] == TermType.ADDED_EFFECT)
    )
    variable_count += (
        min(len(catalog.term_names), (MAX_DEPTH + 2) * max_range_rows["effects"])
        + max_range_rows["actions"]
    )
    if variable_count > MAX_VARIABLE_COUNT:
        raise LimitError(
            f"One request could carry {variable_count:,} values; the limit is "
            f"{MAX_VARIABLE_COUNT:,}. Use fewer caller values, states or captured terms."
        )
    list_rows = 4 * sum(max_range_rows.values())
    list_rows += 2 * max_range_rows["montages"] * int(max_notify_rows)
    by_table = dict.fromkeys(RESERVED_TABLES, 1)
    by_table |= dict.fromkeys(SINGLE_ROW_TABLES, SINGLE_ROW_MARGIN)
    by_table |= dict.fromkeys(SINGLE_WRITER_TABLES, SINGLE_WRITER_MARGIN)
    by_table |= dict.fromkeys(LIST_ROW_TABLES, SINGLE_ROW_MARGIN + list_rows)
    policies = catalog.tables["attributes"]["on_max_change"]
    following_count = int(np.count_nonzero(policies != MaxChangePolicy.CLAMP))
    by_table["max_changes"] = 1 + following_count * (1 + MAX_UPSTREAM_ACTORS)
    return Margins(2 * variable_count + list_rows, by_table, variable_count)


def get_largest_block_words(shared: dict[str, Buffer]) -> int:
    return int(max(shared["arenas"].rows["largest_block_words"].tolist()))


def compute_heap_margin(
    shared: dict[str, Buffer], partition_count: int, table_margin: int, heap_limit: int
) -> int:
    """Return the number of heap words that one step of a task on every partition can allocate."""
    slab_words = min(max(heap_limit // 32, MIN_SLAB_WORDS), MAX_SLAB_WORDS)
    block_words = max(get_largest_block_words(shared), MIN_MARGIN_BLOCK_WORDS)
    # A long list at most doubles in a step, and on one thread, so all threads share this reserve.
    list_words = min(partition_count * 16 * block_words, 2 * heap_limit)
    return partition_count * (2 * slab_words + HEAP_WORDS_PER_ROW * table_margin) + list_words


class Requirement(NamedTuple):
    """The number of rows that must fit below a table's limit."""

    table_name: str
    buffer: Buffer
    row_count: int
    is_reservation: bool  # the rows are requested, and not yet in use


def pop_requirements(table_groups: Iterable[TableGroup]) -> list[Requirement]:
    """Return the requirement of each table that has a margin, and clear its requested count."""
    requirements = [
        Requirement(
            name,
            buffer,
            buffer.required_row_count,
            buffer.header.requested_count > max(buffer.header.count, buffer.header.limit),
        )
        for group in table_groups
        for name, buffer in group.list_growth_candidates()
    ]
    for requirement in requirements:
        requirement.buffer.header.requested_count = 0
    return requirements


def compute_new_limit(buffer: Buffer, row_count: int, is_over_budget: bool) -> int:
    """Return a limit above `row_count`. Growth is geometric only within `max_memory`."""
    if is_over_budget:
        return row_count + min(row_count, OVERLOAD_GROWTH_BYTES // buffer.itemsize)
    return max(row_count + row_count // 2, 2 * int(buffer.header.limit))


def grow_actor_tables(shared: dict[str, Buffer], rows_per_slot: dict[str, int]) -> None:
    """Grow all tables that are indexed by slot, if `handles` needs more capacity."""
    handles = shared["handles"]
    required_count, handles.header.requested_count = handles.required_row_count, 0
    if required_count > handles.header.limit:
        slot_count = max(required_count, 2 * handles.header.limit)
        slot_count += -slot_count % SLOT_GROUP_SIZE
        # The kernel reads the slot capacity from `handles`, so that table grows last.
        for name, row_count in reversed(rows_per_slot.items()):
            shared[name].resize(slot_count * row_count, handles.header.count * row_count)


def find_memory_error(
    shared: dict[str, Buffer], requirements: list[Requirement], max_memory: int
) -> LimitError | None:
    """Return an error if `requirements` exceed `max_memory` plus BYTES_PER_SLOT for each slot."""
    table_sizes = [
        (row_count * buffer.itemsize, name) for name, buffer, row_count, _ in requirements
    ]
    largest_bytes, largest_name = max(table_sizes)
    largest = f"{largest_name.partition('.')[0]} ({largest_bytes >> 20:,} MB)"
    if largest_bytes > MAX_TABLE_BYTES:
        return LimitError(
            f"The table {largest} exceeds the limit of {MAX_TABLE_BYTES >> 20:,} MB for one table. "
            f"{UNBOUNDED_GROWTH_HINT}"
        )
    total_bytes = sum(byte_count for byte_count, _ in table_sizes)
    allowed_bytes = max_memory + BYTES_PER_SLOT * shared["handles"].header.limit
    if total_bytes > allowed_bytes:
        return LimitError(
            f"The world needs {total_bytes >> 20:,} MB, but world.max_memory allows "
            f"{allowed_bytes >> 20:,} MB. The largest table is {largest}. {UNBOUNDED_GROWTH_HINT}"
        )
    return None

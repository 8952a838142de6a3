"""Rows of the segment trees that cache queries on a long effect list. Saves omit them.

A long list fills at most the lower half of its block. The upper half holds, in this order:

    the `SegmentTreeHeader`, in one cell
    for each cache slot, one word: its query key, or 0
    for each node, one word: a mask of the cache slots in which that node is valid
    a hash table of the list's stacks: one word for each row that the block could hold
    for each cache slot, a binary tree with one cell per node, its root at 1, and rows as leaves
"""

from enum import IntEnum

from prowess.kernel.layout.enums import NEVER, UNLIMITED
from prowess.kernel.layout.state import ModifierTotals
from prowess.kernel.layout.types import Row, f64, flag, i64, padded_row

SEGMENT_TREE_THRESHOLD = 128  # above this many effects on one actor, linear scans are too slow
LEAF_ROWS = 64
CACHE_SLOT_COUNT = 20  # as many as fit
QUERY_KEY_WORDS = 24  # CACHE_SLOT_COUNT, rounded up to whole cells
NO_INDEX = UNLIMITED
NO_MODIFIER_POSITION = NEVER


class EffectQuery(IntEnum):
    """The types of query on an actor's effects. The comments define the query's asset index."""

    MODIFIER_TOTALS = 1  # asset: attribute. The totals of its ungrouped modifiers
    STRONGEST_MODIFIER = 2  # asset: attribute. The strongest in its first group after a given key
    # The rest select instances.
    EFFECT = 3  # asset: an effect
    HAS_LABEL = 4  # asset: a tag
    GRANTS_IMMUNITY = 5
    HAS_REACTION = 6  # asset: a ReactionCause
    HAS_CONDITIONS = 7
    TOGGLED = 8
    ABSORBS = 9  # asset: attribute, as for the next two
    HAS_POOL_LEFT = 10
    HAS_EMPTY_POOL = 11
    AWAITS_ON_REMOVE = 12  # the only query that selects removed instances
    MODIFIES_ABILITIES = 15


@padded_row(64)
class SegmentTreeHeader(Row):
    assignment_count: i64  # cache slots assigned so far, including evictions
    stack_lookup_count: i64  # linear lookups before the hash table was built
    hashed_row_count: i64  # rows of the list that are in the hash table


@padded_row(64)
class ModifierTreeNode(Row):
    totals: ModifierTotals
    amount: f64  # of the strongest modifier
    position: i64  # of the override or the strongest: instance index << 32 | row in `modifiers`
    has_groups: flag


@padded_row(64)
class EffectTreeNode(Row):
    first_index: i64
    last_index: i64
    stacks: i64
    end_time: i64  # the latest
    soonest_index: i64  # for HAS_POOL_LEFT: the instance that ends first, the oldest on a tie
    soonest_time: i64

"""Lag compensation: a remote player's deliveries test other actors where its client showed them.

Python owns the recorded positions (`world/state/position_history.py`). An actor's rewound position
is its current one, minus its displacement during the player's rewind interval.
"""

from prowess.kernel.core.sorting import try_sort_entries
from prowess.kernel.intrinsics import (
    cold_function,
    copy_row,
    inline_function,
    kernel_function,
    view_host_bytes,
    view_host_float32s,
    view_host_floats,
    view_host_integers,
)
from prowess.kernel.layout.enums import NONE, UNLIMITED
from prowess.kernel.layout.spatial import REWIND_WORDS, HeightMode, RewindWord, SpatialQuery
from prowess.kernel.layout.state import SLOT_MASK, Body
from prowess.kernel.layout.tables import Tables
from prowess.kernel.spatial.queries import (
    FULL_CIRCLE_COSINE,
    intersect_circle,
    is_outside_arc,
    passes_terrain_filters,
    try_run_spatial_query,
)


@kernel_function
def find_rewind(tables: Tables, viewer_slot: int) -> int:
    """Return the index of the first word of the actor's rewind, or NONE if it has none."""
    words = view_host_integers(tables.config.rewinds.rows_address)
    handle = abs(tables.handles[viewer_slot])
    low = 0
    high = tables.config.rewinds.row_count - 1
    while low < high:
        middle = (low + high) >> 1
        if words[middle * REWIND_WORDS + RewindWord.HANDLE] < handle:
            low = middle + 1
        else:
            high = middle
    return low * REWIND_WORDS if words[low * REWIND_WORDS + RewindWord.HANDLE] == handle else NONE


@cold_function
def rewind_body(tables: Tables, first_word: int, viewer_slot: int, target_slot: int) -> Body:
    """Return the target's body, or the partition's copy of it at its rewound position."""
    rewinds = tables.config.rewinds
    words = view_host_integers(rewinds.rows_address)
    if (
        first_word == NONE
        or target_slot == viewer_slot
        or target_slot >= rewinds.slot_count
        or view_host_bytes(rewinds.track_lengths_address)[target_slot]
        < words[first_word + RewindWord.STEP_COUNT]
    ):
        return tables.bodies[target_slot]
    newest = view_host_float32s(rewinds.positions_address)
    past = view_host_float32s(words[first_word + RewindWord.POSITIONS_ADDRESS])
    body = tables.partition.rewound_body
    copy_row(body, tables.bodies[target_slot])
    body.x -= float(newest[2 * target_slot]) - float(past[2 * target_slot])
    body.z -= float(newest[2 * target_slot + 1]) - float(past[2 * target_slot + 1])
    return body


@inline_function
def get_perceived_body(tables: Tables, viewer_slot: int, target_slot: int) -> Body:
    """Return the target's body as the viewer sees it. The next call invalidates the result."""
    if tables.config.rewinds.row_count == 0:
        return tables.bodies[target_slot]
    return rewind_body(tables, find_rewind(tables, viewer_slot), viewer_slot, target_slot)


@cold_function
def try_run_rewound_query(tables: Tables, query: SpatialQuery, viewer_slot: int) -> bool:
    """Query a disc widened by the largest displacement, then test each match where it was."""
    first_word = find_rewind(tables, viewer_slot)
    if first_word == NONE or query.max_count == 0:
        return try_run_spatial_query(tables, query)
    radius = query.radius
    min_cosine = query.min_cosine
    max_count = query.max_count
    blocks = query.blocks
    height_mode = query.height_mode
    query.radius += view_host_floats(tables.config.rewinds.rows_address)[
        first_word + RewindWord.MAX_DISPLACEMENT
    ]
    query.min_cosine = FULL_CIRCLE_COSINE
    query.max_count = UNLIMITED
    query.blocks = 0
    query.height_mode = HeightMode.IGNORE
    query.is_unsorted = True
    is_complete = try_run_spatial_query(tables, query)
    query.is_unsorted = False
    query.radius = radius
    query.min_cosine = min_cosine
    query.max_count = max_count
    query.blocks = blocks
    query.height_mode = height_mode
    if not is_complete:
        return False
    candidates = tables.candidates
    stop = query.first_candidate_index
    for index in range(query.first_candidate_index, candidates.header.count):
        handle = candidates[index].handle
        body = rewind_body(tables, first_word, viewer_slot, handle & SLOT_MASK)
        sort_key = intersect_circle(query, body.x, body.z, body.radius)
        if sort_key < 0.0 or is_outside_arc(query, body.x, body.z, sort_key):
            continue
        if blocks | height_mode == 0 or passes_terrain_filters(
            tables, query, body, sort_key if query.sweep_length >= 0.0 else 0.0
        ):
            candidates[stop].sort_key = sort_key
            candidates[stop].handle = handle
            stop += 1
    candidates.header.count = stop
    is_complete = try_sort_entries(tables, query.first_candidate_index)
    candidates.header.count = query.first_candidate_index
    if is_complete:
        candidates.header.count = min(stop, query.first_candidate_index + max_count)
    return is_complete


@inline_function
def try_run_perceived_query(tables: Tables, query: SpatialQuery, viewer_slot: int) -> bool:
    """Like `try_run_spatial_query`, with the other actors where the viewer sees them."""
    if tables.config.rewinds.row_count == 0:
        return try_run_spatial_query(tables, query)
    return try_run_rewound_query(tables, query, viewer_slot)

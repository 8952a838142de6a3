"""Discard old result rows. Those raised between steps are kept through the next step.

All result rows start with `actor` and `batch`, and each table is in ascending order of `batch`, so
these functions take any result table by its header.
"""

from prowess.kernel.core.results import report_problem
from prowess.kernel.intrinsics import (
    get_rows_address,
    inline_function,
    kernel_function,
    view_host_integers,
)
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_PENDING_RESULTS, PENDING_RESULTS_PER_SLOT
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.runtime import Pass
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import TableHeader

WORD_BYTES = 8
BATCH_WORD_INDEX = 1


@kernel_function
def get_row_words(header: TableHeader) -> int:
    return header.byte_size // (header.capacity * WORD_BYTES)


@kernel_function
def get_row_batch(header: TableHeader, row_index: int) -> int:
    words = view_host_integers(get_rows_address(header))
    return words[row_index * get_row_words(header) + BATCH_WORD_INDEX]


@kernel_function
def remove_leading_rows(header: TableHeader, row_count: int) -> None:
    header.count -= row_count
    if header.count > 0 and row_count > 0:
        words, row_words = view_host_integers(get_rows_address(header)), get_row_words(header)
        for index in range(header.count * row_words):
            words[index] = words[index + row_count * row_words]


@kernel_function
def remove_rows_before(header: TableHeader, first_batch: int) -> int:
    """Remove the rows whose batch is below `first_batch`, and return their count."""
    row_count = header.count
    while row_count > 0 and get_row_batch(header, row_count - 1) >= first_batch:
        row_count -= 1
    remove_leading_rows(header, row_count)
    return row_count


@inline_function
def discard_rows(header: TableHeader, first_batch: int) -> int:
    return remove_rows_before(header, first_batch) if header.count > 0 else 0


@kernel_function
def discard_results(tables: Tables, first_batch: int) -> None:
    """Remove the partition's results whose batch is below `first_batch`."""
    discard_rows(tables.activations.header, first_batch)
    discard_rows(tables.target_refusals.header, first_batch)
    discard_rows(tables.endings.header, first_batch)
    discard_rows(tables.refusals.header, first_batch)
    discard_rows(tables.events.header, first_batch)
    discard_rows(tables.hits.header, first_batch)
    discard_rows(tables.motions.header, first_batch)
    discard_rows(tables.changes.header, first_batch)
    discard_rows(tables.trace.header, first_batch)
    discard_rows(tables.spawns.header, first_batch)
    discard_rows(tables.despawns.header, first_batch)
    discard_rows(tables.problems.header, first_batch)
    tables.partition.discarded_montage_event_count += discard_rows(
        tables.montage_events.header, first_batch
    )
    tables.partition.discarded_cue_count += discard_rows(tables.cues.header, first_batch)
    first_detail_index = tables.details.header.count
    for index in range(tables.cues.header.count):
        first_detail_index = min(first_detail_index, tables.cues[index].details)
    for index in range(tables.cues.header.count):
        tables.cues[index].details -= first_detail_index
    if first_detail_index > 0:
        remove_leading_rows(tables.details.header, first_detail_index)


@inline_function
def get_excess_batch(tables: Tables, header: TableHeader, max_row_count: int) -> int:
    """Return the batch that leaves half of `max_row_count` rows if more are pending, or else 0."""
    if header.count <= max_row_count or (
        get_row_batch(header, header.count - max_row_count - 1)
        < tables.frame_state.first_pending_batch
    ):
        return 0
    return get_row_batch(header, header.count - max_row_count // 2) + 1


@kernel_function
def limit_pending_results(tables: Tables) -> None:
    """Before a direct request between steps, discard the oldest results if there are too many."""
    if tables.frame_state.current_pass != Pass.IDLE or tables.tasks.header.count > 0:
        return
    limit = MAX_PENDING_RESULTS + PENDING_RESULTS_PER_SLOT * tables.handles.header.count
    batch = get_excess_batch(tables, tables.activations.header, limit)
    batch = max(batch, get_excess_batch(tables, tables.endings.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.refusals.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.cues.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.events.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.hits.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.montage_events.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.changes.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.trace.header, limit))
    batch = max(batch, get_excess_batch(tables, tables.problems.header, limit))
    if batch > 0:
        discard_results(tables, batch)
        report_problem(tables, 0, ProblemKind.TOO_MANY_RESULTS, NONE, NONE).actor = 0

"""A stable sort of `candidates` by sort key and then by handle, which is spawn order."""

from prowess.kernel.core.capacity import try_reserve_rows
from prowess.kernel.intrinsics import copy_row, kernel_function
from prowess.kernel.layout.spatial import SortEntry
from prowess.kernel.layout.tables import Tables


@kernel_function
def sorts_before(sort_key: float, handle: int, other: SortEntry) -> bool:
    return sort_key < other.sort_key or (sort_key == other.sort_key and handle < other.handle)


@kernel_function
def find_sorted_run_end(tables: Tables, start: int, stop: int) -> int:
    index = start + 1
    while index < stop and not sorts_before(
        tables.candidates[index].sort_key,
        tables.candidates[index].handle,
        tables.candidates[index - 1],
    ):
        index += 1
    return index


@kernel_function
def merge_sorted_runs(
    tables: Tables, start: int, middle: int, stop: int, buffer_start: int
) -> None:
    rows = tables.candidates
    for offset in range(middle - start):
        copy_row(rows[buffer_start + offset], rows[start + offset])
    left = buffer_start
    left_stop = buffer_start + middle - start
    while left < left_stop:
        if middle < stop and sorts_before(rows[middle].sort_key, rows[middle].handle, rows[left]):
            copy_row(rows[start], rows[middle])
            middle += 1
        else:
            copy_row(rows[start], rows[left])
            left += 1
        start += 1


@kernel_function
def try_sort_entries(tables: Tables, first_index: int) -> bool:
    """Sort `candidates` from `first_index`. Return False if the table needs more capacity.

    This is a natural merge sort, so sorted input takes one pass.
    """
    stop = tables.candidates.header.count
    while find_sorted_run_end(tables, first_index, stop) < stop:
        if not try_reserve_rows(tables, tables.candidates.header, stop - first_index):
            return False
        start = first_index
        while start < stop:
            middle = find_sorted_run_end(tables, start, stop)
            end = find_sorted_run_end(tables, middle, stop) if middle < stop else stop
            merge_sorted_runs(tables, start, middle, end, stop)
            start = end
    return True

"""Row allocation, and requests for more table capacity.

Each table has a margin above its limit that is larger than one task step can fill. Kernel functions
therefore allocate rows unconditionally, and after the step the dispatcher returns to Python, which
grows the table.
"""

from prowess.kernel.intrinsics import expect_false, inline_function, kernel_function, predict_result
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import TableHeader


@kernel_function
def pop_stop_status(tables: Tables) -> int:
    status = tables.partition.stop_status
    tables.partition.stop_status = 0
    return status


@inline_function
def allocate_row(tables: Tables, header: TableHeader) -> int:
    """Append a row to the table of `header`, and return its index."""
    index = header.count
    if expect_false(index >= header.limit):
        header.requested_count = index + 1  # `count` may fall again before Python reads it
        tables.partition.stop_status = Status.GROW
        if index >= header.capacity:
            tables.partition.overrun = 1
            return index - 1
    header.count = index + 1
    return index


@predict_result(True)
@kernel_function
def try_reserve_rows(tables: Tables, header: TableHeader, row_count: int) -> bool:
    """Return True if `row_count` more rows fit below the table's limit.

    Otherwise request the capacity. The caller must return, and runs again after the table grows.
    """
    if header.count + row_count <= header.limit:
        return True
    header.requested_count = header.count + row_count
    tables.partition.stop_status = Status.GROW
    return False

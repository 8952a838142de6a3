"""Reading `target_snapshots`, which `scheduler/target_snapshots.py` writes as a stage begins.

The table has a (handle, value) row for each slot and snapshot term. For a term that counts one
source's instances, the value is the index of a list after those rows. The list has a first row of
(index of that row, length), and then (source, stacks or remaining seconds) for each instance.
"""

from prowess.kernel.core.actor_rows import is_readable
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.catalog import Term
from prowess.kernel.layout.enums import NONE, TermType
from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskType


@kernel_function
def find_target_snapshot(tables: Tables, task: Task, column: int) -> int:
    """Return the row of `target_snapshots` for the task's target, or NONE to read it directly."""
    if tables.config.is_scripted or tables.tasks[0].task_type != TaskType.PASS:
        return NONE
    terms = tables.catalog_info.snapshot_terms
    index = (task.target_handle & SLOT_MASK) * (terms.stop - terms.start) + column
    has_snapshot = (
        is_readable(tables, task.target_handle)
        and index < tables.frame_state.snapshot_row_count
        and tables.target_snapshots[index].key == task.target_handle
    )
    return index if has_snapshot else NONE


@kernel_function
def depends_on_source(term: Term) -> bool:
    return TermType.OWN_STACKS <= term.term_type <= TermType.RELATIVE_REMAINING


@kernel_function
def counts_stacks(term: Term) -> bool:
    return term.term_type == TermType.OWN_STACKS or term.term_type == TermType.RELATIVE_STACKS


@kernel_function
def read_target_snapshot(tables: Tables, task: Task, snapshot_index: int, term: Term) -> float:
    """Return the snapshot of `term` for an ability of the task's actor."""
    if not depends_on_source(term):
        return tables.target_snapshots[snapshot_index].value
    owner_handle = tables.handles[task.actor_slot]
    counts_all = term.term_type >= TermType.RELATIVE_STACKS and task.target_handle == owner_handle
    list_index = int(tables.target_snapshots[snapshot_index].value)
    result = 0.0
    for offset in range(int(tables.target_snapshots[list_index].value)):
        entry = tables.target_snapshots[list_index + 1 + offset]
        if counts_all or entry.key == owner_handle:
            result = result + entry.value if counts_stacks(term) else max(result, entry.value)
    return result

"""Limits on one actor. They depend only on that actor, and so not on the thread count."""

from prowess.kernel.core.actor_rows import ensure_activity, get_activity
from prowess.kernel.core.dirty_flags import enqueue_compaction
from prowess.kernel.core.results import report_problem
from prowess.kernel.intrinsics import inline_function, kernel_function, predict_result
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_EFFECTS, MAX_WORK_COUNT
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.segment_trees import SEGMENT_TREE_THRESHOLD
from prowess.kernel.layout.tables import Tables


@kernel_function
def add_work_count(tables: Tables, actor_slot: int, row_count: int) -> None:
    """Count rows that a quadratic operation scanned. Compaction resets the actor's count."""
    if row_count > 0 and not is_over_work_limit(tables, actor_slot):
        ensure_activity(tables, actor_slot).work_count += row_count
        enqueue_compaction(tables, actor_slot)
        if is_over_work_limit(tables, actor_slot):
            report_problem(tables, actor_slot, ProblemKind.TOO_MUCH_WORK, NONE, NONE)


@predict_result(False)
@inline_function
def is_over_work_limit(tables: Tables, actor_slot: int) -> bool:
    return get_activity(tables, actor_slot).work_count > MAX_WORK_COUNT


@predict_result(False)
@inline_function
def is_at_effect_limit(tables: Tables, actor_slot: int) -> bool:
    """Return True if the actor has too many effects for another, or they cost too much work."""
    effect_count = tables.actor_headers[actor_slot].effects.count
    return effect_count > SEGMENT_TREE_THRESHOLD and (
        effect_count >= MAX_EFFECTS or is_over_work_limit(tables, actor_slot)
    )

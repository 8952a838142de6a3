"""Violation codes and rows, and the context of a validation run."""

from enum import IntEnum

from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.segment_trees import EffectTreeNode, ModifierTreeNode
from prowess.kernel.layout.state import ModifierTotals
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task
from prowess.kernel.layout.types import Row, Table, TableSet, f64, flag, i64, row


class ViolationKind(IntEnum):
    """`world/state/validation.py` has the message for each member."""

    OUTSIDE_HEAP = 0
    OVERLAP = 1
    LEAK = 2
    OVERFULL = 3
    SLOT_OWNERSHIP = 4
    ALIVE_COUNT = 5
    PENDING_CHANGES = 6
    ENDED_ROW = 7
    ORPHANED_WAIT = 8
    STACKS = 9
    GRANTED_ABILITIES = 10
    TAG_COUNT = 11
    EFFECT_CONDITIONS = 12
    MISSED_CANCELLATION = 13
    BASE = 14
    CURRENT = 15
    NON_FINITE_POSITION = 16
    CONDITIONAL_END_INDEX = 17
    MODIFIER_MASK = 18
    SINGLE_PLAYBACK = 19
    MISSING_WAIT_FLAG = 20
    ACTOR_FLAGS = 21
    PARTITION_FLAGS = 22
    TARGETABLE = 23
    LATE_WAITS = 24
    LATE_TIMERS = 25
    SEGMENT_TREE = 26
    ABSORB_POOL = 27


@row
class Violation(Row):
    kind: i64
    handle: i64  # 0 if no actor is involved
    subject: i64
    actual: f64
    expected: f64


class ValidationContext(TableSet):
    tables: Tables
    violations: Table[Violation]  # holds the first few; its `count` can exceed its capacity
    task: Task  # `actor_slot` is the actor being checked, or 0
    visited: Table[flag]  # indexed by slot in `validate_slots`, and by cell in `validate_heap`
    tag_grant_counts: Table[i64]  # for each tag
    totals: Table[ModifierTotals]  # for each attribute
    modifier_node: Table[ModifierTreeNode]  # this and the next: one row, for recomputing a leaf
    effect_node: Table[EffectTreeNode]


@kernel_function
def report_violation(
    context: ValidationContext, kind: int, subject: int, actual: float, expected: float
) -> None:
    header = context.violations.header
    if header.count < header.capacity:
        violation = context.violations[header.count]
        violation.kind = kind
        violation.handle = (
            context.tables.handles[context.task.actor_slot] if context.task.actor_slot else 0
        )
        violation.subject = subject
        violation.actual = actual
        violation.expected = expected
    header.count += 1


@kernel_function
def check_invariant(context: ValidationContext, condition: bool, kind: int, subject: int) -> None:
    if not condition:
        report_violation(context, kind, subject, 0.0, 0.0)


@kernel_function
def check_equal(
    context: ValidationContext, actual: float, expected: float, kind: int, subject: int
) -> None:
    if actual != expected:
        report_violation(context, kind, subject, actual, expected)

"""Runs the kernel's invariant checks on a world, and formats the violations."""

import ctypes
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.compiler.settings import JIT_DISABLED
from prowess.kernel.layout.segment_trees import EffectTreeNode, ModifierTreeNode
from prowess.kernel.layout.state import CELL_WORDS, SLOT_BITS, ModifierTotals
from prowess.kernel.layout.tasks import Task
from prowess.kernel.layout.types import Table
from prowess.kernel.targets.cpu.loader import load_kernel
from prowess.kernel.validation.violations import ValidationContext, Violation, ViolationKind
from prowess.world.runtime.buffers import Buffer
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.storage import Storage, get_field_types
from prowess.world.state.snapshots import check_idle
from prowess.world.state.terrain import check_terrain_invariants

MAX_REPORTED_VIOLATIONS = 10
_MESSAGES = {
    ViolationKind.OUTSIDE_HEAP: "has a block at {subject} that is outside the heap",
    ViolationKind.OVERLAP: "has a block that overlaps another at {subject} in the heap",
    ViolationKind.LEAK: "leaks the heap block at {subject}",
    ViolationKind.OVERFULL: "has a list at {subject} that is longer than its block",
    ViolationKind.SLOT_OWNERSHIP: "lacks exactly one actor or free-slot row for slot {subject}",
    ViolationKind.ALIVE_COUNT: "counts {actual:.0f} living actors, but has {expected:.0f}",
    ViolationKind.PENDING_CHANGES: "has unpropagated dirty flags ({subject:#x})",
    ViolationKind.ENDED_ROW: "keeps rows that have ended",
    ViolationKind.ORPHANED_WAIT: "has a wait whose ability is not running",
    ViolationKind.STACKS: "has {actual:.0f} stacks of {subject}, not 1 to {expected:.0f}",
    ViolationKind.ABSORB_POOL: "has {subject} with a missing or negative absorb pool",
    ViolationKind.GRANTED_ABILITIES: "has other abilities than its effects grant",
    ViolationKind.TAG_COUNT: "counts {actual:.0f} of {subject}, but was granted {expected:.0f}",
    ViolationKind.EFFECT_CONDITIONS: "has {subject} active, though its conditions forbid that",
    ViolationKind.MISSED_CANCELLATION: "runs {subject}, which should have been cancelled",
    ViolationKind.BASE: "has a base {subject} of {actual}, where it should be {expected}",
    ViolationKind.CURRENT: "has {actual} {subject}, where the formula returns {expected}",
    ViolationKind.NON_FINITE_POSITION: "has a position that is not finite",
    ViolationKind.CONDITIONAL_END_INDEX: "has a wrong `conditional_end_index`",
    ViolationKind.MODIFIER_MASK: "has a modifier of {subject} that `active_modifier_mask` omits",
    ViolationKind.SINGLE_PLAYBACK: "has a `single_playback_rows` entry that is not its one montage",
    ViolationKind.MISSING_WAIT_FLAG: "has waits without the HAS_WAITS flag",
    ViolationKind.ACTOR_FLAGS: "lacks required actor flags ({subject:#x})",
    ViolationKind.PARTITION_FLAGS: "has actor flags that its partition lacks ({subject:#x})",
    ViolationKind.TARGETABLE: "differs from its states on whether it is untargetable",
    ViolationKind.LATE_WAITS: "would process its waits at {actual:.0f}, after {expected:.0f}",
    ViolationKind.LATE_TIMERS: "would wake at {actual:.0f}, after a timer at {expected:.0f}",
    ViolationKind.SEGMENT_TREE: "has a stale segment tree over its effects ({subject:#x})",
}
_SUBJECT_NAME_LISTS = {
    ViolationKind.STACKS: "effects",
    ViolationKind.ABSORB_POOL: "effects",
    ViolationKind.TAG_COUNT: "tags",
    ViolationKind.EFFECT_CONDITIONS: "effects",
    ViolationKind.MISSED_CANCELLATION: "abilities",
    ViolationKind.BASE: "attributes",
    ViolationKind.CURRENT: "attributes",
    ViolationKind.MODIFIER_MASK: "attributes",
}
"""The catalog attribute that a violation's `subject` indexes, if it is not a plain number."""


class _Validator:
    """The scratch tables of the checks. Reused, so that validating every frame is cheap."""

    def __init__(self, catalog: Catalog) -> None:
        self.buffers = {
            "violations": Buffer(Violation, MAX_REPORTED_VIOLATIONS),
            "task": Buffer(Task, 1),
            "visited": Buffer(ctypes.c_bool, 0),
            "tag_grant_counts": Buffer(ctypes.c_int64, len(catalog.tags)),
            "totals": Buffer(ModifierTotals, len(catalog.attributes)),
            "modifier_node": Buffer(ModifierTreeNode, 1),
            "effect_node": Buffer(EffectTreeNode, 1),
        }
        self._table_pointers = np.zeros(len(get_field_types(ValidationContext)), np.int64)
        self._compiled_entry_point: Callable[[int], int] | None = None
        if not JIT_DISABLED:
            self._compiled_entry_point = load_kernel("validation").bind(
                self._table_pointers.ctypes.data
            )

    def get_entry_point(self, storage: Storage) -> Callable[[int], int]:
        shared, visited = storage.shared, self.buffers["visited"]
        required_count = max(
            shared["heap"].header.count // CELL_WORDS, shared["handles"].header.count
        )
        if required_count > visited.header.capacity:
            visited.resize(2 * required_count, 0)
            addresses = {name: buffer.address for name, buffer in self.buffers.items()}
            addresses["tables"] = storage.get_table_set_address(0)
            self._table_pointers[:] = [
                addresses[name] for name in get_field_types(ValidationContext)
            ]
        if self._compiled_entry_point:
            return self._compiled_entry_point
        from prowess.kernel.validation.entry import validate_state

        return partial(validate_state, self._create_python_view(storage))

    def _create_python_view(self, storage: Storage) -> ValidationContext:
        tables: dict[str, Any] = {
            name: Table(buffer.item_type, buffer.address, buffer.header.capacity)
            for name, buffer in self.buffers.items()
        }
        tables["task"] = tables["task"][0]
        return cast(ValidationContext, SimpleNamespace(tables=storage.get_python_view(), **tables))


_validators: WeakKeyDictionary[Storage, _Validator] = WeakKeyDictionary()


def _format_violation(violation: Violation, catalog: Catalog) -> str:
    kind = ViolationKind(violation.kind)
    template, name_list = _MESSAGES[kind], _SUBJECT_NAME_LISTS.get(kind)
    subject = getattr(catalog, name_list)[violation.subject] if name_list else violation.subject
    owner = f"Actor #{violation.handle >> SLOT_BITS}" if violation.handle else "The world"
    message = template.format(subject=subject, actual=violation.actual, expected=violation.expected)
    return f"{owner} {message}."


def check_invariants(engine: Engine) -> None:
    check_idle(engine, "validate()")
    check_terrain_invariants(engine)
    storage = engine.storage
    validator = _validators.get(storage)
    if validator is None:
        validator = _validators[storage] = _Validator(engine.catalog)
    if violation_count := validator.get_entry_point(storage)(engine.reserved_heap_words):
        violations = [
            storage.get_row(validator.buffers["violations"], index)
            for index in range(MAX_REPORTED_VIOLATIONS)
        ][:violation_count]
        raise AssertionError(
            f"The world's state has {violation_count:,} invariant violations. "
            "Please report this bug.\n"
            + "\n".join(_format_violation(violation, engine.catalog) for violation in violations)
        )

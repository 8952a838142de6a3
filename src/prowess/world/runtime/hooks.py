"""The kernel's interface to ability code: hook dispatch, and typed access to the suspended task.

The kernel returns `Status.HOOK` when it needs Python code. Only this module reads its task stack.
"""

from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Integers
from prowess.kernel.core.actor_rows import (
    find_ability_instance,
    find_playback,
    get_ability_instance,
    get_activity,
    get_actor_time,
    get_playback,
)
from prowess.kernel.core.random import next_random
from prowess.kernel.core.tags import has_tag, matches_tag_query, toggle_tag_bit
from prowess.kernel.layout.commands import DESPAWNED_RESULT as DESPAWNED_RESULT
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import NEVER as NEVER
from prowess.kernel.layout.enums import NONE as NONE
from prowess.kernel.layout.enums import UNLIMITED_RANGE as UNLIMITED_RANGE
from prowess.kernel.layout.enums import ActionType
from prowess.kernel.layout.enums import ModifierOperation as ModifierOperation
from prowess.kernel.layout.enums import MontageEventType as MontageEventType
from prowess.kernel.layout.enums import WaitType as WaitType
from prowess.kernel.layout.limits import MAX_SECONDS as MAX_SECONDS
from prowess.kernel.layout.runtime import Hook
from prowess.kernel.layout.state import SLOT_MASK, AbilityInstance, ActorFlag, PendingWait
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import TaskType as TaskType
from prowess.kernel.layout.time_units import convert_to_flicks as convert_to_flicks
from prowess.world.runtime.engine import Engine

_HAS_CAPTURES = int(ActorFlag.CAPTURES)
_CAPTURES_MASK = int(ActorFlag.CAPTURES | ActorFlag.DISABLED)
_PREVIEW_SLOT = 0


class AbilityRecord(NamedTuple):
    """A copy of one ability instance."""

    ability_index: int
    instance_id: int
    level: int
    target_handle: int
    is_committed: bool
    variables: dict[int, float]


class ExecutionRecord(NamedTuple):
    """The effect execution that is suspended for a calculation."""

    task_index: int
    effect_index: int
    calculation_index: int
    source_handle: int
    target_handle: int
    target_slot: int
    level: int
    stacks: int
    variables: dict[int, float]
    let_indices: dict[int, int]
    """The scratch index of each `let`, by term."""


class NotificationRecord(NamedTuple):
    """The event or effect application that satisfied a wait."""

    asset_index: int
    instigator_handle: int
    magnitude: float
    next_index: int
    """The index of the actor's next notification."""


class HookHandler(Protocol):
    def handle_ability_started(self, actor_handle: int, ability: AbilityRecord) -> None: ...
    def handle_ability_ended(
        self, actor_handle: int, instance_id: int, cancelled: bool
    ) -> None: ...
    def handle_wait_satisfied(self, wait_index: int) -> None: ...
    def handle_calculation(self, record: ExecutionRecord) -> None: ...
    def finish_hook(self, error: BaseException | None) -> None:
        """Run after each handler, with its exception. It must not raise."""


def dispatch_hook(engine: Engine, handler: HookHandler, hook: int) -> None:
    """Call the method of `handler` for `hook`. Previews do not start or end ability code."""
    # Requests from the handler overwrite these fields, which the suspended task still needs.
    partition = engine.main_partition
    saved_fields = partition.budget, partition.outcome, partition.applied_instance_id
    tables = engine.storage.get_python_view()
    task = tables.tasks[tables.tasks.header.count - 1]
    try:
        if hook == Hook.WAIT_SATISFIED:
            handler.handle_wait_satisfied(task.asset_index)
        elif hook == Hook.CALCULATE:
            handler.handle_calculation(_read_execution(tables))
        elif task.actor_slot != _PREVIEW_SLOT:
            actor_handle = tables.handles[task.actor_slot]
            if hook == Hook.ENDED:
                handler.handle_ability_ended(actor_handle, task.asset_index, task.amount != 0.0)
            elif ability := find_ability(engine, actor_handle, task.ability_instance_id):
                handler.handle_ability_started(actor_handle, ability)
    except BaseException as error:
        handler.finish_hook(error)
    else:
        handler.finish_hook(None)
    partition.budget, partition.outcome, partition.applied_instance_id = saved_fields


def _read_execution(tables: Tables) -> ExecutionRecord:
    task_index = tables.tasks.header.count - 1
    task, scratch = tables.tasks[task_index], tables.scratch
    effect = tables.effects[task.asset_index]
    indices = {
        scratch[index].key: index for index in range(task.variable_start, scratch.header.count)
    }
    terms = (tables.bindings[index].term for index in range(effect.lets.start, effect.lets.stop))
    return ExecutionRecord(
        task_index=task_index,
        effect_index=task.asset_index,
        calculation_index=effect.code_calculation,
        source_handle=task.source_handle,
        target_handle=tables.handles[task.actor_slot],
        target_slot=task.actor_slot,
        level=task.level,
        stacks=task.stacks,
        variables={key: scratch[index].value for key, index in indices.items()},
        let_indices={term: indices[term] for term in terms},
    )


def submit_calculation(
    engine: Engine, lets: Mapping[int, float], modifiers: Sequence[tuple[float, int, int]]
) -> None:
    """Write `lets` by scratch index, and append (amount, attribute, operation) `modifiers`."""
    header = engine.storage.partitions[0]["evaluated_modifiers"].header
    row_count = header.count + len(modifiers)
    if row_count >= header.limit:
        header.requested_count = row_count + 1
        engine.grow_tables()
    tables = engine.storage.get_python_view()
    for index, value in lets.items():
        tables.scratch[index].value = value
    table = tables.evaluated_modifiers
    for index, modifier in enumerate(modifiers, table.header.count):
        table[index].amount, table[index].attribute, table[index].operation = modifier
    table.header.count = row_count


def finish_calculation(engine: Engine, execution: ExecutionRecord) -> None:
    """Discard the execution's modifiers if the calculation despawned its target."""
    tables = engine.storage.get_python_view()
    task = tables.tasks[execution.task_index]
    if task.task_type == TaskType.NO_OP:
        tables.evaluated_modifiers.header.count = task.first_row_index


def read_notification(engine: Engine) -> NotificationRecord:
    """Return the notification that satisfied the wait of the current hook."""
    tables = engine.storage.get_python_view()
    # The parent task has just advanced its cursor past that notification.
    parent = tables.tasks[tables.tasks.header.count - 2]
    first_index = get_activity(tables, parent.actor_slot).notifications.start
    row = tables.notifications[first_index + parent.inner_cursor - 1]
    return NotificationRecord(row.asset_index, row.instigator, row.magnitude, parent.inner_cursor)


def find_ability(engine: Engine, actor_handle: int, instance_id: int) -> AbilityRecord | None:
    tables, actor_slot = engine.storage.get_python_view(), actor_handle & SLOT_MASK
    index = find_ability_instance(tables, actor_slot, instance_id)
    if index == NONE:
        return None
    row: AbilityInstance = get_ability_instance(tables, actor_slot, index)
    indices = range(row.variable_start, row.variable_start + row.variable_count)
    variables = {tables.variables[index].key: tables.variables[index].value for index in indices}
    return AbilityRecord(row.ability, row.id, row.level, row.target, row.committed, variables)


def read_actor_time(engine: Engine, actor_handle: int) -> int:
    return get_actor_time(engine.storage.get_python_view(), actor_handle & SLOT_MASK)


def find_montage(engine: Engine, actor_handle: int, instance_id: int) -> int | None:
    """Return the index of the montage that the ability instance plays."""
    tables, actor_slot = engine.storage.get_python_view(), actor_handle & SLOT_MASK
    index = find_playback(tables, actor_slot, instance_id)
    return None if index == NONE else get_playback(tables, actor_slot, index).montage


def _list_wait_rows(engine: Engine, actor_handle: int) -> list[PendingWait]:
    tables = engine.storage.get_python_view()
    waits = get_activity(tables, actor_handle & SLOT_MASK).waits
    rows = (tables.pending_waits[index] for index in range(waits.start, waits.start + waits.count))
    return [row for row in rows if not row.is_finished]


def find_pending_waits(engine: Engine, actor_handle: int) -> dict[int, PendingWait]:
    """Return the actor's live rows for waits of ability code, by wait index, in firing order."""
    first_index = engine.shared["waits"].header.count
    rows = _list_wait_rows(engine, actor_handle)
    return {row.wait: row for row in rows if row.wait >= first_index}


def get_wait_ranks(engine: Engine, actor_handle: int) -> dict[int, int]:
    """Return each pending wait's index in the actor's firing order, by wait index."""
    return {row.wait: rank for rank, row in enumerate(_list_wait_rows(engine, actor_handle))}


def set_wait_ranks(engine: Engine, actor_handle: int, ranks: Mapping[int, int]) -> None:
    """Move the waits of ability code in `ranks` to those indices. No task may be running."""
    rows: list[Any] = _list_wait_rows(engine, actor_handle)  # ctypes structures, and so buffers
    ordered = [bytes(row) for row in rows if row.wait not in ranks]
    for row in sorted((row for row in rows if row.wait in ranks), key=lambda row: ranks[row.wait]):
        ordered.insert(min(max(ranks[row.wait], 0), len(ordered)), bytes(row))
    for row, row_bytes in zip(rows, ordered, strict=True):
        memoryview(row).cast("B")[:] = row_bytes


def count_montage_events(engine: Engine) -> int:
    """Return the length of the stream of all montage events, including the discarded ones."""
    retained_count = engine.storage.partitions[0]["montage_events"].header.count
    return engine.main_partition.discarded_montage_event_count + retained_count


def get_montage_event_range(engine: Engine) -> range:
    """Return the positions of the retained rows in the stream of all montage events."""
    return range(engine.main_partition.discarded_montage_event_count, count_montage_events(engine))


def read_montage_events(engine: Engine, start: int, stop: int) -> list[tuple[int, int, int, int]]:
    """Return (actor handle, montage, event type, asset index) for a range of stream positions."""
    offset = engine.main_partition.discarded_montage_event_count
    rows = engine.storage.partitions[0]["montage_events"].rows
    rows = rows[max(start - offset, 0) : stop - offset]
    return rows[["actor", "montage", "kind", "asset_index"]].tolist()


def read_despawned_handles(engine: Engine) -> list[int]:
    return engine.storage.partitions[0]["despawns"].used_rows["actor"].tolist()


def despawn_actors(engine: Engine, actor_handles: Integers) -> None:
    engine.run_actor_operation_batch(ActorOperation.DESPAWN, actor_handles)


def draw_random(engine: Engine, actor_slot: int) -> float:
    return next_random(engine.storage.get_python_view(), actor_slot)


def has_tag_in_slot(engine: Engine, actor_slot: int, tag_index: int) -> bool:
    """Test the tags of a slot, even if its actor has despawned."""
    return has_tag(engine.storage.get_python_view(), actor_slot, tag_index)


def has_live_captures(engine: Engine, actor_slot: int) -> bool:
    """Return True if the actor is enabled and has an effect with a live capture."""
    return engine.shared["actor_flags"].bytes[actor_slot] & _CAPTURES_MASK == _HAS_CAPTURES


def get_live_capture_mask(engine: Engine, actor_handles: Integers) -> NDArray[np.bool_]:
    """Return `has_live_captures` for each handle."""
    flags = engine.shared["actor_flags"].bytes[actor_handles & SLOT_MASK]
    return flags & _CAPTURES_MASK == _HAS_CAPTURES


def has_lifecycle_actions(engine: Engine) -> bool:
    """Return True if an action of the catalog spawns or despawns an actor."""
    action_types = engine.catalog.tables["actions"]["kind"]
    return bool(np.isin(action_types, (ActionType.SPAWN, ActionType.DESPAWN)).any())


def enable_all_notifications(engine: Engine) -> None:
    """Record every event and application, since the bake cannot know what code waits for."""
    engine.shared["tags"].rows["has_listeners"] = True
    engine.shared["effects"].rows["has_waiters"] = True


def enable_ability_hooks(engine: Engine, ability_index: int, delivers_on_commit: bool) -> None:
    """Make this world call hooks for the ability, and leave its commit and end to them."""
    row = engine.storage.get_python_view().abilities[ability_index]
    row.scripted = row.explicit_commit = row.stay_active = True
    authored_value = engine.catalog.tables["abilities"]["delivers_on_commit"][ability_index]
    row.delivers_on_commit = bool(authored_value and delivers_on_commit)


def evaluate_tag_filters(
    engine: Engine, effect_index: int, tag_indices: Iterable[int], is_source: bool
) -> list[tuple[int, float]]:
    """Return (term, result) for the effect's source or target filters, tested on `tag_indices`."""
    tables = engine.storage.get_python_view()
    # A substitute table set whose only actor has exactly these tags.
    substitute = cast(
        Tables,
        SimpleNamespace(
            tag_bits=[0] * tables.catalog_flags.tag_word_count,
            tag_tests=tables.tag_tests,
            catalog_flags=tables.catalog_flags,
        ),
    )
    for tag_index in set(tag_indices):
        toggle_tag_bit(substitute, 0, tag_index)
    effect = tables.effects[effect_index]
    term_range = effect.source_terms if is_source else effect.target_terms
    terms = (tables.ids[index] for index in range(term_range.start, term_range.stop))
    return [
        (term, float(matches_tag_query(substitute, 0, tables.terms[term].asset_index)))
        for term in terms
        if tables.terms[term].is_filter
    ]

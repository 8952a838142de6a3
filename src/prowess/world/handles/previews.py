"""Previews an effect or an ability on temporary copies of actors."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from prowess.kernel.layout.state import SLOT_MASK
from prowess.kernel.layout.tables import ResultTables
from prowess.kernel.layout.tasks import TaskType
from prowess.world.handles.active_effects import count_stacks
from prowess.world.handles.outcomes import Outcome, attach_detail
from prowess.world.runtime.commands import Variables
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import run_atomically
from prowess.world.runtime.storage import get_field_types

PREVIEW_SLOT = 0  # the reserved slot that holds the copy
MAX_MESSAGE_ROUNDS = 8  # between the caster and the target


@dataclass(frozen=True)
class Preview:
    """The result of a preview. It includes follow-ups on the actor, but not on other actors."""

    outcome: Outcome
    changes: dict[str, float]
    """The non-zero changes of current values, by attribute."""
    stacks: dict[str, int]
    """The non-zero changes of stack counts, by effect."""
    source_changes: dict[str, float] = field(default_factory=dict)
    """For an ability that targets another actor: the changes of the caster, such as the cost."""
    source_stacks: dict[str, int] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.outcome)


def _read_current_values(engine: Engine, slot: int) -> list[float]:
    word_count = 2 * engine.storage.attribute_count
    return engine.view_cache.values[slot * word_count + 1 : (slot + 1) * word_count : 2].tolist()


@contextmanager
def _discard_side_effects(engine: Engine, random: float) -> Iterator[None]:
    """Make every draw give `random`, and afterwards remove the results and requests added."""
    engine.check_not_busy()
    if engine.view_cache.handles[PREVIEW_SLOT] > 0:
        raise RuntimeError("preview() cannot be called during another preview.")
    buffers = [engine.storage.partitions[0][name] for name in get_field_types(ResultTables)]
    buffers += [engine.shared[f"deferred_requests.{part}"] for part in ("rows", "variables")]
    row_counts = [buffer.header.count for buffer in buffers]
    partition = engine.main_partition
    partition.has_fixed_random, partition.fixed_random = True, random
    try:
        yield
    finally:
        partition.has_fixed_random = False
        for buffer, row_count in zip(buffers, row_counts, strict=True):
            buffer.header.count = row_count


def _run_on_copy(
    engine: Engine,
    task_type: TaskType,
    handle: int,
    asset_index: int,
    other_handle: int = 0,
    level: int = 1,
    variables: Variables = (),
    first_row: int = 0,
) -> Preview:
    """Run a task on a copy of the actor `handle`, and return how the copy differs."""
    slot = handle & SLOT_MASK
    engine.begin_preview(task_type, handle, asset_index, other_handle, level, variables, first_row)
    try:
        outcome = attach_detail(engine, engine.resume_direct_requests())
        old_values, new_values = (_read_current_values(engine, row) for row in (slot, PREVIEW_SLOT))
        old_stacks, new_stacks = (
            count_stacks(engine.view_cache, row) for row in (slot, PREVIEW_SLOT)
        )
    finally:
        if engine.fatal_error is None:
            engine.end_preview()
    values = zip(engine.catalog.attributes, old_values, new_values, strict=True)
    stacks = {
        engine.catalog.effects[index]: change
        for index in sorted(old_stacks) + sorted(new_stacks.keys() - old_stacks)
        if (change := new_stacks.get(index, 0) - old_stacks.get(index, 0))
    }
    return Preview(
        outcome,
        {name: new - old for name, old, new in values if new != old},
        stacks,
    )


@run_atomically
def preview_effect(
    engine: Engine,
    handle: int,
    effect_index: int,
    source_handle: int,
    level: int,
    variables: Variables,
    random: float,
) -> Preview:
    with _discard_side_effects(engine, random):
        return _run_on_copy(
            engine, TaskType.APPLY, handle, effect_index, source_handle, level, variables
        )


@run_atomically
def preview_ability(
    engine: Engine,
    caster_handle: int,
    ability_index: int,
    target_handle: int,
    level: int,
    variables: Variables,
    random: float,
) -> Preview:
    """Return the changes of the target, or with none (0), those of the caster."""
    messages = engine.shared["deferred_requests.rows"]
    run_caster = partial(
        _run_on_copy, engine, TaskType.PREVIEW_ABILITY, caster_handle, ability_index,
        target_handle, level, variables,
    )  # fmt: skip
    run_target = partial(
        _run_on_copy, engine, TaskType.PREVIEW_RECEIVED, target_handle, 0, caster_handle, 1, ()
    )
    with _discard_side_effects(engine, random):
        first_caster_row = messages.header.count
        caster = run_caster(first_caster_row)
        if not caster or target_handle in (0, caster_handle):
            return caster
        # There is one slot for copies, so each round reruns both actors with all messages so far.
        reply_count = 0
        for _ in range(MAX_MESSAGE_ROUNDS):
            first_target_row = messages.header.count
            target = run_target(first_caster_row)
            receivers = messages.used_rows["actor_handle"][first_target_row:].tolist()
            if receivers.count(caster_handle) == reply_count:
                break
            reply_count, first_caster_row = receivers.count(caster_handle), messages.header.count
            caster = run_caster(first_target_row)
    return Preview(caster.outcome, target.changes, target.stacks, caster.changes, caster.stacks)

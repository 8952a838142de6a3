"""Carries running ability code through saves, snapshots and reloads."""

from collections.abc import Iterable
from typing import NamedTuple

from prowess.scripted.montages import Playing
from prowess.scripted.runs import Run
from prowess.scripted.waits import AttributeChangeWait, KernelWait
from prowess.world.runtime import hooks
from prowess.world.runtime.hooks import NONE, WaitType
from prowess.world.runtime.wait_pool import WaitDefinition, WaitPool
from prowess.world.saves.code_records import CodeRecord, SavedWait
from prowess.world.saves.name_mapping import NameMapping

_SUBJECT_GROUPS = {
    WaitType.EVENT: "tags",
    WaitType.EFFECT_APPLIED: "effects",
    **{
        wait_type: group
        for prefix, group in (("TAG_", "tags"), ("ATTRIBUTE_", "attributes"), ("INPUT_", "buttons"))
        for wait_type in WaitType
        if wait_type.name.startswith(prefix)
    },
}


class CapturedWait(NamedTuple):
    task: KernelWait[object]
    wait_index: int
    definition: WaitDefinition
    progress: SavedWait | None  # None if the kernel has finished it


def capture_waits(run: Run) -> list[CapturedWait]:
    """Return copies of the kernel waits of `run`, in firing order."""
    rows = hooks.find_pending_waits(run._engine, run.actor.id)
    tasks = {
        wait_index: task
        for task in run._tasks
        if isinstance(task, KernelWait)
        for wait_index in task._wait_indices
    }
    waits, ranks = [], hooks.get_wait_ranks(run._engine, run.actor.id)
    for wait_index in rows | tasks:
        if (task := tasks.get(wait_index)) is not None:
            definition, progress = run._wait_pool.get_definition(wait_index), None
            if row := rows.get(wait_index):
                value = task._get_saved_value()
                progress = SavedWait(
                    definition.description,
                    row.timestamp,
                    row.previous_state,
                    value,
                    ranks[wait_index],
                )
            waits.append(CapturedWait(task, wait_index, definition, progress))
    return waits


def create_code_record(run: Run) -> CodeRecord:
    if not run._is_resumable:
        return CodeRecord(run.actor.id, run.id, None, [])
    waits = [wait.progress for wait in capture_waits(run) if wait.progress]
    return CodeRecord(run.actor.id, run.id, dict(run.state), waits)


def restore_wait_order(runs: Iterable[Run]) -> None:
    """Move restarted waits, which the kernel appends, back among their actors' other waits."""
    runs_by_actor: dict[int, list[Run]] = {}
    for run in runs:
        if run._saved_ranks and run.actor.alive:
            runs_by_actor.setdefault(run.actor.id, []).append(run)
    for actor_id, actor_runs in runs_by_actor.items():
        ranks = {index: rank for run in actor_runs for index, rank in run._saved_ranks.items()}
        hooks.set_wait_ranks(actor_runs[0]._engine, actor_id, ranks)


def move_run(
    run: Run, waits: Iterable[CapturedWait], pool: WaitPool, name_mapping: NameMapping
) -> bool:
    """Restart the `waits` of `run` in the tables of a new catalog.

    Return False if its ability, or an asset that it awaits, no longer exists.
    """
    engine, index_maps = run._engine, name_mapping.index_maps
    record = hooks.find_ability(engine, run.actor.id, run.id)
    is_intact = record is not None
    if record is not None:
        run.name = engine.catalog.abilities[record.ability_index]
    run._wait_pool, run._saved_ranks = pool, {}
    new_indices = {}
    for task, old_index, definition, progress in waits:
        wait_type, asset_index = definition[:2]
        if (group := _SUBJECT_GROUPS.get(WaitType(wait_type))) and asset_index != NONE:
            asset_index = int(index_maps[group][asset_index])
            is_intact &= asset_index >= 0
        wait_index = pool.allocate_row(
            task._handle_wake, *definition._replace(asset_index=asset_index)
        )
        new_indices[old_index] = wait_index
        if is_intact and progress:
            engine.start_wait(run.actor.id, wait_index, run.id, NONE)
            task._restore_progress(wait_index, progress)
        if is_intact and isinstance(task, AttributeChangeWait):
            task._attribute = engine.catalog.attributes[asset_index]
    for other_task in run._tasks:
        if isinstance(other_task, KernelWait):
            other_task._pool = pool
            other_task._wait_indices = [new_indices[index] for index in other_task._wait_indices]
        elif isinstance(other_task, Playing):
            other_task._montage_index = int(index_maps["montages"][other_task._montage_index])
            if other_task._montage_index >= 0:
                other_task.name = engine.catalog.montages[other_task._montage_index]
            else:
                is_intact = False
    return is_intact

"""Snapshots of the terms that abilities read from their targets, taken as a stage begins.

During a pass, another partition may be writing to the target. Only the targets of known requests
and running abilities are copied, unless a caster or an `activate` action can select any actor.
"""

from prowess.kernel.core.actor_rows import get_activity, get_instance, is_readable
from prowess.kernel.core.capacity import allocate_row, try_reserve_rows
from prowess.kernel.evaluation.effect_queries import matches_effect_query
from prowess.kernel.evaluation.formulas import get_seconds_until, read_term
from prowess.kernel.evaluation.snapshot_lookup import counts_stacks, depends_on_source
from prowess.kernel.intrinsics import cold_function, kernel_function
from prowess.kernel.layout.catalog import Term
from prowess.kernel.layout.runtime import Pass
from prowess.kernel.layout.segment_trees import EffectQuery
from prowess.kernel.layout.state import SLOT_MASK, ActorFlag
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import RequestQueue, TaskType


@kernel_function
def snapshot_instances(tables: Tables, actor_slot: int, term: Term, row_index: int) -> None:
    """Append the list of the term's instances for `row_index`, unless this stage already has."""
    table = tables.target_snapshots
    stored_index = table[row_index].value  # arbitrary before the first snapshot
    if (
        tables.frame_state.snapshot_row_count <= stored_index < table.header.count
        and table[int(stored_index)].key == row_index
    ):
        return
    effect_count = tables.actor_headers[actor_slot].effects.count
    if not try_reserve_rows(tables, table.header, effect_count + 1):
        return
    list_index = allocate_row(tables, table.header)
    for index in range(effect_count):
        instance = get_instance(tables, actor_slot, index)
        if matches_effect_query(tables, instance, EffectQuery.EFFECT, term.asset_index):
            entry = table[allocate_row(tables, table.header)]
            entry.key = instance.source
            entry.value = (
                float(instance.stacks)
                if counts_stacks(term)
                else get_seconds_until(tables, instance.end_time)
            )
    table[row_index].value = float(list_index)
    table[list_index].key = row_index
    table[list_index].value = float(table.header.count - list_index - 1)


@kernel_function
def snapshot_actor(tables: Tables, actor_handle: int) -> None:
    if not is_readable(tables, actor_handle):
        return
    actor_slot = actor_handle & SLOT_MASK
    terms = tables.catalog_info.snapshot_terms
    for column in range(terms.stop - terms.start):
        row_index = actor_slot * (terms.stop - terms.start) + column
        snapshot = tables.target_snapshots[row_index]
        term = tables.terms[tables.ids[terms.start + column]]
        snapshot.key = actor_handle
        if depends_on_source(term):
            snapshot_instances(tables, actor_slot, term, row_index)
        else:
            snapshot.value = read_term(tables, tables.partition.scratch_task, actor_slot, term)


@kernel_function
def snapshot_running_targets(tables: Tables, actor_slot: int) -> None:
    instances = get_activity(tables, actor_slot).ability_instances
    for row_index in range(instances.start, instances.start + instances.count):
        if tables.abilities[tables.ability_instances[row_index].ability].reads_target:
            snapshot_actor(tables, tables.ability_instances[row_index].target)


@kernel_function
def snapshot_request_targets(tables: Tables, queue: RequestQueue) -> None:
    for row_index in range(queue.rows.header.count):
        request = queue.rows[row_index]
        if (
            request.task_type <= TaskType.COMMIT
            and tables.abilities[request.asset_index].reads_target
        ):
            snapshot_actor(tables, request.other_handle)
            snapshot_running_targets(tables, request.actor_handle & SLOT_MASK)


@kernel_function
def has_flagged_actors(tables: Tables, actor_flag: int) -> bool:
    actor_flags = 0
    for partition_index in range(tables.thread_state.partition_count):
        actor_flags |= tables.arenas[partition_index].actor_flags
    return actor_flags & actor_flag != 0


@kernel_function
def begins_writing_stage(current_pass: int) -> bool:
    return (
        current_pass == Pass.APPLY_CAPTURES
        or current_pass == Pass.TIMERS
        or current_pass == Pass.CHECK_TARGETS
        or current_pass == Pass.MONTAGES
        or current_pass == Pass.EFFECTS
        or current_pass == Pass.WAITS
    )


@cold_function
def try_snapshot_targets(tables: Tables, current_pass: int) -> bool:
    """Take the snapshots for the stage that `current_pass` begins. Return False to grow."""
    if tables.config.is_scripted or not begins_writing_stage(current_pass):
        return True
    terms = tables.catalog_info.snapshot_terms
    header = tables.target_snapshots.header
    row_count = tables.handles.header.count * (terms.stop - terms.start)
    if not try_reserve_rows(tables, header, max(row_count - header.count, 0)):
        return False
    header.count = tables.frame_state.snapshot_row_count = row_count
    if tables.catalog_flags.actions_read_targets or (
        current_pass == Pass.CHECK_TARGETS and tables.catalog_flags.casters_read_targets
    ):
        for actor_slot in range(1, tables.handles.header.count):
            snapshot_actor(tables, abs(tables.handles[actor_slot]))
    elif current_pass == Pass.CHECK_TARGETS:
        snapshot_request_targets(tables, tables.ability_requests)
        for partition_index in range(tables.thread_state.partition_count):
            snapshot_request_targets(tables, tables.partitions[partition_index].trigger_queue)
    elif current_pass == Pass.WAITS and has_flagged_actors(tables, ActorFlag.WAITS):
        for actor_slot in range(1, tables.handles.header.count):
            if tables.actor_flags[actor_slot] & ActorFlag.WAITS:
                snapshot_running_targets(tables, actor_slot)
    return tables.partition.stop_status == 0

"""Metrics for each fight. A column is created when its first value is recorded."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.random import GOLDEN_GAMMA
from prowess.kernel.intrinsics import (
    clear_row,
    floor,
    get_row_index,
    inline_function,
    kernel_function,
    outlined_function,
    wrap_int64,
)
from prowess.kernel.layout.enums import NONE, StackBy
from prowess.kernel.layout.fights import (
    METRIC_BUCKET_COUNT,
    CasterOutcome,
    FighterState,
    Measure,
    Metric,
)
from prowess.kernel.layout.runtime import Pass, Status
from prowess.kernel.layout.state import SLOT_BITS, ActivationState, EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task

# Amounts are rounded to multiples of 1 / FIXED_POINT_SCALE, so that sums are exact in any order.
FIXED_POINT_SCALE = 1048576.0


@kernel_function
def add_to_metric(metric: Metric, amount: float) -> None:
    metric.total += floor(amount * FIXED_POINT_SCALE + 0.5) / FIXED_POINT_SCALE
    metric.count += 1.0


@kernel_function
def get_fighter_group(tables: Tables, actor_handle: int) -> int:
    spawn_number = actor_handle >> SLOT_BITS
    return (
        tables.fighter_records[spawn_number].group
        if 0 < spawn_number < tables.fighter_records.header.count
        else NONE
    )


@kernel_function
def add_metric_column(tables: Tables, bucket: int, key: int, cause_key: int) -> int:
    index = allocate_row(tables, tables.metric_columns.header)
    tables.metric_columns[index].key = key
    tables.metric_columns[index].cause_key = cause_key
    tables.metric_columns[index].next_column = tables.metric_buckets[bucket]
    tables.metric_buckets[bucket] = index + 1
    # The margin of `metrics` holds one column for each row in the margin of `metric_columns`.
    tables.metrics.header.count = (index + 1) * tables.fight_controller.fight_count
    if tables.metrics.header.count >= tables.metrics.header.limit:
        tables.partition.stop_status = Status.GROW
    for metric_index in range(
        index * tables.fight_controller.fight_count, tables.metrics.header.count
    ):
        clear_row(tables.metrics[metric_index])
    return index + 1


@inline_function
def get_or_create_metric(
    tables: Tables,
    fight_index: int,
    group: int,
    measure: int,
    ability_index: int,
    effect_index: int,
    detail: int,
) -> Metric:
    key = detail << 32 | group << 8 | measure
    cause_key = (ability_index + 1) << 32 | (effect_index + 1)
    bucket = (wrap_int64(wrap_int64(key + 8191 * cause_key) * GOLDEN_GAMMA) >> 50) & (
        METRIC_BUCKET_COUNT - 1
    )
    column_number = tables.metric_buckets[bucket]
    while column_number != 0 and (
        tables.metric_columns[column_number - 1].key != key
        or tables.metric_columns[column_number - 1].cause_key != cause_key
    ):
        column_number = tables.metric_columns[column_number - 1].next_column
    if column_number == 0:
        column_number = add_metric_column(tables, bucket, key, cause_key)
    return tables.metrics[(column_number - 1) * tables.fight_controller.fight_count + fight_index]


@kernel_function
def is_fighter(tables: Tables, actor_slot: int) -> bool:
    return (
        actor_slot < tables.fighters.header.count
        and tables.fighters[actor_slot].handle == tables.handles[actor_slot]
    )


@kernel_function
def record_let_metric(tables: Tables, task: Task, key: int, value: float) -> None:
    """Add a `let` value of the execution in `task` to its source's metrics, during a frame."""
    group = get_fighter_group(tables, task.source_handle)
    is_in_frame = tables.frame_state.current_pass != Pass.IDLE
    if is_in_frame and group != NONE and is_fighter(tables, task.actor_slot):
        fight_index = tables.fighters[task.actor_slot].fight_index
        metric = get_or_create_metric(
            tables, fight_index, group, Measure.LET, task.ability_index, task.asset_index, -1 - key
        )
        add_to_metric(metric, value)


@kernel_function
def records_time_metrics(tables: Tables, actor_slot: int) -> bool:
    """Return True if the actor's effect uptimes and caster outcomes are recorded."""
    return is_fighter(tables, actor_slot) and (
        tables.fighters[actor_slot].is_active and not tables.fighters[actor_slot].summoned
    )


@inline_function
def add_interval_edge(
    tables: Tables, fighter: FighterState, metric: Metric, is_start: bool
) -> None:
    """Subtract the current time at an interval's start, and add it at its end."""
    elapsed_flicks = tables.clock.now - tables.fights[fighter.fight_index].start_time
    metric.total += -elapsed_flicks if is_start else elapsed_flicks
    metric.count += is_start


@inline_function
def record_interval_edge(
    tables: Tables,
    fighter: FighterState,
    measure: int,
    ability_index: int,
    effect_index: int,
    detail: int,
    is_start: bool,
) -> None:
    metric = get_or_create_metric(
        tables, fighter.fight_index, fighter.group, measure, ability_index, effect_index, detail
    )
    add_interval_edge(tables, fighter, metric, is_start)


@kernel_function
def has_other_active_instance(
    tables: Tables, actor_slot: int, instance: EffectInstance, end_index: int
) -> bool:
    """Return True if another active instance of the same effect precedes `end_index`."""
    if tables.effects[instance.effect].stack_by != StackBy.TARGET:
        for index in range(end_index):
            other = get_instance(tables, actor_slot, index)
            is_same_effect = other.effect == instance.effect and other.id != instance.id
            if is_same_effect and other.activation_state == ActivationState.ACTIVE:
                return True
    return False


@outlined_function
def record_uptime_change(
    tables: Tables, actor_slot: int, instance: EffectInstance, end_index: int, is_active: bool
) -> None:
    """Start or end an uptime interval. Cooldowns are skipped: caster outcomes record their time."""
    if tables.effects[instance.effect].charges == 0 and records_time_metrics(tables, actor_slot):
        if not has_other_active_instance(tables, actor_slot, instance, end_index):
            record_interval_edge(
                tables,
                tables.fighters[actor_slot],
                Measure.UPTIME,
                NONE,
                instance.effect,
                0,
                is_active,
            )


@outlined_function
def change_caster_outcome(
    tables: Tables, actor_slot: int, row: CasterOutcome, ability_index: int, outcome: int
) -> None:
    fighter = tables.fighters[actor_slot]
    if row.outcome != 0:
        add_interval_edge(tables, fighter, tables.metrics[row.metric_index], False)
    row.outcome = outcome
    if outcome == 0:
        return
    if outcome != row.metric_outcome:
        metric = get_or_create_metric(
            tables,
            fighter.fight_index,
            fighter.group,
            Measure.REFUSED,
            ability_index,
            NONE,
            outcome,
        )
        row.metric_outcome = outcome
        row.metric_index = get_row_index(tables.metrics, metric)
    add_interval_edge(tables, fighter, tables.metrics[row.metric_index], True)


@inline_function
def record_caster_outcome(
    tables: Tables, actor_slot: int, caster_index: int, ability_index: int, outcome: int
) -> None:
    """Record that the caster is blocked by `outcome` from now on. 0 means that it is not.

    `records_time_metrics` must be True for the actor.
    """
    row = tables.caster_outcomes[
        actor_slot * tables.fight_controller.max_caster_count + caster_index
    ]
    if row.outcome != outcome:
        change_caster_outcome(tables, actor_slot, row, ability_index, outcome)

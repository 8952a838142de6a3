"""Convert a frame's result rows into fight metrics."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.metrics import (
    add_to_metric,
    get_fighter_group,
    get_or_create_metric,
    record_caster_outcome,
    record_interval_edge,
    record_uptime_change,
)
from prowess.kernel.evaluation.current_values import get_current_value
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.fights import TARGET_KIND_SHIFT, FighterState, Measure
from prowess.kernel.layout.results import ChangeResult
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK, ActivationState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome


@kernel_function
def record_fighter_metric(
    tables: Tables,
    fighter: FighterState,
    measure: int,
    ability_index: int,
    effect_index: int,
    detail: int,
    amount: float,
) -> None:
    add_to_metric(
        get_or_create_metric(
            tables, fighter.fight_index, fighter.group, measure, ability_index, effect_index, detail
        ),
        amount,
    )


@kernel_function
def record_change_metric(
    tables: Tables, change: ChangeResult, group: int, measure: int, amount: float
) -> None:
    fight_index = tables.fighters[change.actor & SLOT_MASK].fight_index
    metric = get_or_create_metric(
        tables, fight_index, group, measure, change.ability, change.effect, change.attribute
    )
    add_to_metric(metric, amount)


@kernel_function
def record_damage_by_target(tables: Tables, change: ChangeResult, source_group: int) -> None:
    fighter = tables.fighters[change.actor & SLOT_MASK]
    target = fighter.group
    if fighter.summoned:
        target |= (tables.bodies[change.actor & SLOT_MASK].kind + 1) << TARGET_KIND_SHIFT
    metric = get_or_create_metric(
        tables, fighter.fight_index, source_group, Measure.DEALT, NONE, NONE, target
    )
    add_to_metric(metric, -change.change)


@kernel_function
def is_health_attribute(tables: Tables, attribute_index: int) -> bool:
    row_index = tables.fight_controller.health.start
    while (
        row_index < tables.fight_controller.health.stop and tables.ids[row_index] != attribute_index
    ):
        row_index += 1
    return row_index < tables.fight_controller.health.stop


@kernel_function
def is_registered_fighter(tables: Tables, actor_handle: int) -> bool:
    actor_slot = actor_handle & SLOT_MASK
    return (
        actor_slot < tables.fighters.header.count
        and tables.fighters[actor_slot].handle == actor_handle
    )


@kernel_function
def is_scored_result(tables: Tables, actor_handle: int, batch: int) -> bool:
    """Results from between steps are not scored: they include the setup, and are not state."""
    return batch >= tables.frame_state.first_step_batch and is_registered_fighter(
        tables, actor_handle
    )


@kernel_function
def score_attribute_change(tables: Tables, change: ChangeResult) -> None:
    """Credit damage and healing to the source. A summon's losses do not count for its owner."""
    fighter = tables.fighters[change.actor & SLOT_MASK]
    source_group = get_fighter_group(tables, change.source)
    requested_change = change.change + change.wasted
    is_health = source_group != NONE and is_health_attribute(tables, change.attribute)
    if is_health and requested_change > 0.0:
        record_change_metric(tables, change, source_group, Measure.HEALING, change.change)
        if change.wasted > 0.0:
            record_change_metric(tables, change, source_group, Measure.WASTED, change.wasted)
        return
    team = tables.fighter_records[change.actor >> SLOT_BITS].team
    if (
        is_health
        and requested_change < 0.0
        and tables.fighter_records[change.source >> SLOT_BITS].team != team
    ):
        record_change_metric(tables, change, source_group, Measure.DAMAGE, -change.change)
        record_damage_by_target(tables, change, source_group)
        if change.wasted < 0.0:
            record_change_metric(tables, change, source_group, Measure.OVERKILL, -change.wasted)
        if not fighter.summoned:
            record_change_metric(tables, change, fighter.group, Measure.TAKEN, -change.change)
    elif change.change < 0.0 and not fighter.summoned:
        record_change_metric(tables, change, fighter.group, Measure.SPENT, -change.change)
    elif requested_change > 0.0 and not fighter.summoned:
        record_change_metric(tables, change, fighter.group, Measure.GAINED, change.change)
        if change.wasted > 0.0:
            record_change_metric(tables, change, fighter.group, Measure.WASTED, change.wasted)


@kernel_function
def score_event_row(tables: Tables, index: int) -> None:
    """Score row `index` of the concatenated activation, refusal and problem tables."""
    if index < tables.activations.header.count:
        activation = tables.activations[index]
        if activation.outcome == Outcome.ACTIVATED and is_scored_result(
            tables, activation.actor, activation.batch
        ):
            fighter = tables.fighters[activation.actor & SLOT_MASK]
            record_fighter_metric(tables, fighter, Measure.CASTS, activation.ability, NONE, 0, 1.0)
        return
    index -= tables.activations.header.count
    if index < tables.refusals.header.count:
        refusal = tables.refusals[index]
        if refusal.reason < Outcome.GONE and is_scored_result(tables, refusal.actor, refusal.batch):
            fighter = tables.fighters[refusal.actor & SLOT_MASK]
            record_fighter_metric(
                tables, fighter, Measure.RESISTED, NONE, refusal.effect, refusal.reason, 1.0
            )
        return
    problem = tables.problems[index - tables.refusals.header.count]
    if is_scored_result(tables, problem.actor, problem.batch):
        fighter = tables.fighters[problem.actor & SLOT_MASK]
        record_fighter_metric(
            tables, fighter, Measure.STOPPED, problem.ability, problem.effect, problem.trouble, 1.0
        )


@kernel_function
def score_frame(tables: Tables) -> bool:
    """Score rows from the controller's cursor on. Return False if a table needs more capacity."""
    controller = tables.fight_controller
    change_count = tables.changes.header.count
    row_count = (
        change_count
        + tables.activations.header.count
        + tables.refusals.header.count
        + tables.problems.header.count
    )
    while controller.cursor < row_count and tables.partition.stop_status == 0:
        if controller.cursor >= change_count:
            score_event_row(tables, controller.cursor - change_count)
        elif is_scored_result(
            tables, tables.changes[controller.cursor].actor, tables.changes[controller.cursor].batch
        ):
            score_attribute_change(tables, tables.changes[controller.cursor])
        controller.cursor += 1
    return tables.partition.stop_status == 0


@kernel_function
def begin_metrics(tables: Tables, fighter: FighterState) -> None:
    """Start the fighter's active interval, and create every column that `end_metrics` needs."""
    record_interval_edge(tables, fighter, Measure.STANDING, NONE, NONE, 0, True)
    get_or_create_metric(tables, fighter.fight_index, fighter.group, Measure.DEFEATS, NONE, NONE, 0)
    for row_index in range(
        tables.fight_controller.health.start, tables.fight_controller.health.stop
    ):
        get_or_create_metric(
            tables,
            fighter.fight_index,
            fighter.group,
            Measure.LEFT,
            NONE,
            NONE,
            tables.ids[row_index],
        )


@kernel_function
def end_metrics(tables: Tables, actor_slot: int, defeated: bool) -> None:
    fighter = tables.fighters[actor_slot]
    record_interval_edge(tables, fighter, Measure.STANDING, NONE, NONE, 0, False)
    if defeated:
        record_fighter_metric(tables, fighter, Measure.DEFEATS, NONE, NONE, 0, 1.0)
    for row_index in range(
        tables.fight_controller.health.start, tables.fight_controller.health.stop
    ):
        remaining_health = get_current_value(tables, actor_slot, tables.ids[row_index])
        record_fighter_metric(
            tables, fighter, Measure.LEFT, NONE, NONE, tables.ids[row_index], remaining_health
        )
    for index in range(tables.actor_headers[actor_slot].effects.count):
        if get_instance(tables, actor_slot, index).activation_state == ActivationState.ACTIVE:
            record_uptime_change(
                tables, actor_slot, get_instance(tables, actor_slot, index), index, False
            )
    casters = tables.tactics[fighter.tactics_index].casters
    for row_index in range(casters.start, casters.stop):
        record_caster_outcome(
            tables, actor_slot, row_index - casters.start, tables.casters[row_index].ability, 0
        )

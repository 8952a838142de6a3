"""Stage 6: resolve a delivery by its shape. Stage 7: apply the effects of its hits."""

from enum import IntEnum

from prowess.kernel.core.math import RADIANS_PER_DEGREE, compute_cosine, convert_to_count, is_empty
from prowess.kernel.core.owners import decode_handle
from prowess.kernel.core.tasks import must_yield, pop_task
from prowess.kernel.core.trace import trace_delivery
from prowess.kernel.core.variables import get_variable, push_variable
from prowess.kernel.delivery.added_effects import find_added_effect
from prowess.kernel.delivery.chains import is_hop
from prowess.kernel.delivery.hits import (
    can_hit_target,
    capture_hit_terms,
    capture_hit_variables,
    create_delivery_query,
    enqueue_delivery,
    enqueue_hit,
    get_fired_parameter,
    needs_hit_origin,
    try_add_chain_hop,
)
from prowess.kernel.delivery.projectiles import launch_projectile_fan
from prowess.kernel.effects.application import (
    apply_effect_from_task,
    apply_uncommon_effect,
    push_stacked_application,
)
from prowess.kernel.evaluation.formulas import capture_terms
from prowess.kernel.intrinsics import expect_true, kernel_function, outlined_function
from prowess.kernel.layout.catalog import Delivery
from prowess.kernel.layout.enums import NONE, DeliveryParameter, DeliveryShape
from prowess.kernel.layout.results import TraceKind
from prowess.kernel.layout.state import MISSING, SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Outcome, Task, TaskFlag
from prowess.kernel.spatial.rewinding import try_run_perceived_query


class ResolvePhase(IntEnum):
    START = 0
    QUERY = 1
    ENQUEUE_HITS = 2


@outlined_function
def query_hit_targets(tables: Tables, task: Task, delivery: Delivery) -> bool:
    """Append the hit targets to `tables.candidates`. Return False if capacity is needed."""
    radius_parameter = (
        DeliveryParameter.RANGE
        if delivery.shape == DeliveryShape.NEAREST or delivery.shape == DeliveryShape.TARGET
        else DeliveryParameter.RADIUS
    )
    query = create_delivery_query(
        tables, task, delivery, get_fired_parameter(tables, task, delivery, radius_parameter)
    )
    if delivery.include_self and is_hop(tables, task):
        query.origin_handle = task.source_handle  # `include_self` applies to the chain's owner
    query.max_count = min(
        query.max_count,
        convert_to_count(get_fired_parameter(tables, task, delivery, DeliveryParameter.COUNT)),
    )
    angle = get_fired_parameter(tables, task, delivery, DeliveryParameter.ANGLE)
    if delivery.shape == DeliveryShape.ARC and angle < 360.0:
        query.min_cosine = compute_cosine(tables, angle * RADIANS_PER_DEGREE / 2)
    task.cursor = task.first_row_index = query.first_candidate_index
    if not try_run_perceived_query(tables, query, task.actor_slot):
        return False
    if tables.config.records_trace and tables.candidates.header.count == task.cursor:
        reach = get_fired_parameter(tables, task, delivery, radius_parameter)
        trace_delivery(tables, task, TraceKind.MISSED, task.target_handle, reach)
    capture_hit_variables(tables, task, delivery, task.source_handle & SLOT_MASK, query.x, query.z)
    return True


@kernel_function
def credit_owner(tables: Tables, task: Task, delivery: Delivery) -> None:
    """Make the owner the source, if an actor spawned with `credit: owner` fired the delivery."""
    credit_term = tables.catalog_info.credit_term
    owner_handle = decode_handle(tables, get_variable(tables, task, credit_term))
    if owner_handle != 0:
        push_variable(tables, credit_term, MISSING)
        task.source_handle = owner_handle
        if task.flags & TaskFlag.CAPTURED:
            capture_terms(tables, task, owner_handle & SLOT_MASK, delivery.source_terms)


@kernel_function
def resolve_delivery(tables: Tables, task: Task) -> None:
    """Resolve a delivery from the task's actor, which may have despawned since it fired."""
    delivery = tables.deliveries[task.asset_index]
    if task.phase == ResolvePhase.START:
        task.phase = ResolvePhase.QUERY
        if task.flags & TaskFlag.CAPTURED:
            task.target_handle = (
                tables.handles[task.actor_slot] if delivery.shape == DeliveryShape.TARGET else 0
            )
        else:
            task.source_handle = abs(tables.handles[task.actor_slot])
        if tables.catalog_info.credit_term != NONE:
            credit_owner(tables, task, delivery)
    if delivery.shape == DeliveryShape.PROJECTILE:
        launch_projectile_fan(tables, task, delivery)
        return
    # From a victim, the shape `target` hops to the nearest actor in range.
    if delivery.shape == DeliveryShape.TARGET and not (
        task.flags & TaskFlag.CAPTURED and is_hop(tables, task)
    ):
        if can_hit_target(tables, task, delivery):
            source_slot = task.source_handle & SLOT_MASK
            if needs_hit_origin(tables, delivery):  # reading the body is often a cache miss
                body = tables.bodies[task.actor_slot]
                capture_hit_variables(tables, task, delivery, source_slot, body.x, body.z)
            else:
                capture_hit_terms(tables, task, delivery, source_slot)
            enqueue_hit(tables, task, task.target_handle)
        elif tables.config.records_trace:
            reach = get_fired_parameter(tables, task, delivery, DeliveryParameter.RANGE)
            trace_delivery(tables, task, TraceKind.MISSED, task.target_handle, reach)
        pop_task(tables, task)
    else:
        resolve_spatial_delivery(tables, task, delivery)


@outlined_function
def resolve_spatial_delivery(tables: Tables, task: Task, delivery: Delivery) -> None:
    if task.phase == ResolvePhase.QUERY:
        if not query_hit_targets(tables, task, delivery):
            return
        task.phase = ResolvePhase.ENQUEUE_HITS
    while task.cursor < tables.candidates.header.count:
        task.cursor += 1
        enqueue_hit(tables, task, tables.candidates[task.cursor - 1].handle)
        if must_yield(tables, task):
            return
    tables.candidates.header.count = task.first_row_index
    pop_task(tables, task)


@kernel_function
def apply_hit(tables: Tables, task: Task) -> None:
    """Apply the delivery's effects in order until one is blocked, then continue a chain."""
    if tables.config.is_replica:
        pop_task(tables, task)
        return
    delivery = tables.deliveries[task.asset_index]
    if expect_true(task.cursor == 0) and is_empty(delivery.stack_counts):
        # Only an application that yields can be blocked, so this loop tests no outcome.
        for row_index in range(delivery.effects.start, delivery.effects.stop):
            task.cursor += 1
            if apply_effect_from_task(tables, task, tables.ids[row_index], TaskFlag.HAS_ORIGIN):
                return
        if not (delivery.has_added_effects or delivery.is_chained):
            pop_task(tables, task)
            return
    resume_hit(tables, task, delivery)


@outlined_function
def resume_hit(tables: Tables, task: Task, delivery: Delivery) -> None:
    while task.cursor == 0 or tables.partition.outcome != Outcome.BLOCKED:
        row_index = delivery.effects.start + task.cursor
        effect_index = NONE
        if row_index < delivery.effects.stop:
            effect_index = tables.ids[row_index]
        elif delivery.has_added_effects:
            effect_index = find_added_effect(tables, task, row_index - delivery.effects.stop)
        if effect_index == NONE:
            if delivery.is_chained and try_add_chain_hop(tables, task, delivery):
                task.flags |= TaskFlag.CAPTURED
                enqueue_delivery(tables, task, True)
            break
        task.cursor += 1
        stacks_index = delivery.stack_counts.start + task.cursor - 1
        if stacks_index < delivery.stack_counts.stop:
            push_stacked_application(tables, task, effect_index, stacks_index)
            return
        if apply_uncommon_effect(tables, task, effect_index, TaskFlag.HAS_ORIGIN):
            return
    pop_task(tables, task)

"""Enqueue deliveries, build their spatial queries, filter targets and enqueue hits."""

from prowess.kernel.core.actor_rows import get_controls, is_alive_and_enabled
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.math import (
    compute_cosine,
    compute_sine,
    convert_to_count,
    is_empty,
    is_missing,
)
from prowess.kernel.core.messages import enqueue_task_as_request
from prowess.kernel.core.owners import encode_handle
from prowess.kernel.core.results import report_problem
from prowess.kernel.core.targetability import is_untargetable
from prowess.kernel.core.tasks import pop_task
from prowess.kernel.core.trace import trace_delivery
from prowess.kernel.core.variables import get_variable, get_variable_or_default, push_variable
from prowess.kernel.delivery.added_effects import push_added_effects
from prowess.kernel.delivery.chains import enter_chain
from prowess.kernel.delivery.occlusion import (
    can_reach_target,
    get_fired_height,
    get_point_y,
    set_query_terrain,
    uses_terrain,
)
from prowess.kernel.delivery.range_checks import is_target_in_range
from prowess.kernel.evaluation.formulas import capture_terms, evaluate_magnitude
from prowess.kernel.intrinsics import (
    copy_row,
    inline_function,
    kernel_function,
    outlined_function,
    predict_result,
    sqrt,
)
from prowess.kernel.layout.catalog import Delivery
from prowess.kernel.layout.enums import (
    NONE,
    UNLIMITED,
    UNLIMITED_RANGE,
    BuiltinTerm,
    DeliveryParameter,
    DeliveryShape,
    TeamFilter,
    VariableKey,
)
from prowess.kernel.layout.limits import MAX_FOLLOW_UPS, MAX_HOPS
from prowess.kernel.layout.results import ProblemKind, TraceKind
from prowess.kernel.layout.spatial import SpatialQuery
from prowess.kernel.layout.state import SLOT_BITS, SLOT_MASK
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task, TaskFlag, TaskType
from prowess.kernel.spatial.queries import (
    begin_spatial_query,
    passes_tag_filters,
    passes_team_filter,
)
from prowess.kernel.spatial.rewinding import get_perceived_body


@kernel_function
def evaluate_delivery_parameter(
    tables: Tables, task: Task, delivery: Delivery, parameter: int
) -> float:
    return max(
        evaluate_magnitude(
            tables, task, tables.delivery_parameters[delivery.first_parameter + parameter]
        ),
        0.0,
    )


@kernel_function
def get_fired_parameter(tables: Tables, task: Task, delivery: Delivery, parameter: int) -> float:
    """Return a delivery parameter as it was evaluated when the delivery fired."""
    magnitude = tables.delivery_parameters[delivery.first_parameter + parameter]
    if is_empty(magnitude.code):
        return magnitude.constant
    return get_variable_or_default(tables, task, BuiltinTerm.RANGE + parameter, 0.0)


@kernel_function
def try_count_direct_delivery(tables: Tables, task: Task) -> bool:
    """Return False if the direct request has caused too many follow-ups, and report that once."""
    follow_up_count = tables.partition.direct_follow_up_count
    if MAX_FOLLOW_UPS < follow_up_count < UNLIMITED:
        tables.partition.direct_follow_up_count = UNLIMITED
        effects = tables.deliveries[task.asset_index].effects
        effect_index = NONE if is_empty(effects) else tables.ids[effects.start]
        report_problem(
            tables,
            task.actor_slot,
            ProblemKind.TOO_MANY_FOLLOW_UPS,
            effect_index,
            task.ability_index,
        )
    return follow_up_count <= MAX_FOLLOW_UPS


@outlined_function
def enqueue_delivery(tables: Tables, task: Task, continues_chain: bool) -> None:
    """Enqueue the top task's delivery. A direct request resolves it, unless it is a later hop."""
    queue = tables.delivery_queue
    is_captured = task.flags & TaskFlag.CAPTURED != 0
    if task.flags & TaskFlag.DIRECT:
        if continues_chain or tables.partition.defers_deliveries:
            queue = tables.deferred_requests
        elif try_count_direct_delivery(tables, task):
            queue = tables.outbox
        else:
            return
    if tables.catalog_info.credit_term != NONE:
        controls = get_controls(tables, task.actor_slot)
        if controls.credits_owner and task.source_handle == tables.handles[task.actor_slot]:
            push_variable(tables, tables.catalog_info.credit_term, encode_handle(controls.owner))
    copies_all_variables = (
        is_captured or tables.deliveries[task.asset_index].has_variable_parameters
    )
    request = enqueue_task_as_request(
        tables, queue, task, TaskType.DELIVER, tables.handles[task.actor_slot], copies_all_variables
    )
    if not is_captured:
        request.other_handle = task.target_handle


@kernel_function
def try_add_chain_hop(tables: Tables, task: Task, delivery: Delivery) -> bool:
    """Record a chain hop from the task's actor. Return False if no hop remains."""
    hop_count = get_variable_or_default(tables, task, VariableKey.HOP, 0.0)
    if hop_count >= convert_to_count(
        get_fired_parameter(tables, task, delivery, DeliveryParameter.HOPS)
    ):
        return False
    if hop_count >= MAX_HOPS:
        report_problem(tables, task.actor_slot, ProblemKind.TOO_MANY_HOPS, NONE, task.ability_index)
        return False
    push_variable(tables, VariableKey.HOP, hop_count + 1.0)
    if hop_count == 0.0 and not delivery.include_self:
        push_variable(tables, VariableKey.ITEM, task.source_handle >> SLOT_BITS)
    push_variable(tables, VariableKey.ITEM, tables.handles[task.actor_slot] >> SLOT_BITS)
    return True


@inline_function
def push_delivery_parameters(tables: Tables, task: Task, delivery: Delivery) -> None:
    """Evaluate the parameters of a delivery that has formulas, as variables of the top task."""
    if delivery.has_variable_parameters:
        for parameter in range(DeliveryParameter.HOPS + 1):
            # A projectile's saved state holds all of its parameters.
            if delivery.shape == DeliveryShape.PROJECTILE or not is_empty(
                tables.delivery_parameters[delivery.first_parameter + parameter].code
            ):
                value = evaluate_delivery_parameter(tables, task, delivery, parameter)
                push_variable(tables, BuiltinTerm.RANGE + parameter, value)
        if delivery.height_term != NONE:
            height = max(evaluate_magnitude(tables, task, delivery.height), 0.0)
            push_variable(tables, delivery.height_term, height)
        if delivery.bounce_term != NONE:
            push_variable(
                tables, delivery.bounce_term, evaluate_magnitude(tables, task, delivery.bounce)
            )


@inline_function
def enqueue_ability_delivery(tables: Tables, task: Task) -> None:
    """Push the parameters of an ability's own delivery onto the top task, and enqueue it."""
    delivery = tables.deliveries[task.asset_index]
    if delivery.has_added_effects:
        push_added_effects(tables, task)
    push_delivery_parameters(tables, task, delivery)
    enqueue_delivery(tables, task, False)


@kernel_function
def fire_action_delivery(tables: Tables, task: Task) -> None:
    """Enqueue an action's delivery, and pop the top task. The holder is a chain's first victim."""
    delivery = tables.deliveries[task.asset_index]
    push_delivery_parameters(tables, task, delivery)
    max_hops = tables.delivery_parameters[delivery.first_parameter + DeliveryParameter.HOPS]
    has_hops = max_hops.constant > 0.0 or not is_empty(max_hops.code)
    continues_chain = enter_chain(tables, task, delivery, has_hops)
    is_chain = has_hops and delivery.shape != DeliveryShape.PROJECTILE
    starts_at_victim = is_chain and task.flags & TaskFlag.CAPTURED != 0
    if not starts_at_victim or try_add_chain_hop(tables, task, delivery):
        enqueue_delivery(tables, task, continues_chain and is_chain)
    pop_task(tables, task)


@kernel_function
def is_targetable(tables: Tables, task: Task, delivery: Delivery, target_handle: int) -> bool:
    return is_alive_and_enabled(tables, target_handle) and (
        target_handle == tables.handles[task.actor_slot]
        or not is_untargetable(tables, target_handle & SLOT_MASK, delivery.targetable_states)
    )


@kernel_function
def get_source_team(tables: Tables, task: Task) -> int:
    """Return the source's team as captured by an effect, or else the team of the task's actor."""
    team = tables.bodies[task.actor_slot].team
    return (
        int(get_variable_or_default(tables, task, BuiltinTerm.TEAM, team))
        if task.flags & TaskFlag.CAPTURED
        else team
    )


@kernel_function
def set_query_filters(
    tables: Tables, task: Task, delivery: Delivery, query: SpatialQuery, origin_handle: int
) -> None:
    query.affects = delivery.affects
    query.origin_handle = origin_handle
    query.source_handle = task.source_handle
    query.include_self = delivery.include_self
    # The source counts as an ally even if it has no team, or has changed teams since.
    source_team = tables.bodies[task.source_handle & SLOT_MASK].team
    query.ignores_teams = delivery.include_self or (
        delivery.affects == TeamFilter.ALLIES
        and not passes_team_filter(TeamFilter.ALLIES, query.team, source_team)
    )
    query.required_query = delivery.required_query
    query.ignored_query = delivery.ignored_query
    copy_row(query.targetable_states, delivery.targetable_states)
    query.skip_start = task.variable_start
    query.skip_stop = tables.scratch.header.count


@kernel_function
def set_query_heading(query: SpatialQuery, x: float, z: float) -> None:
    length = sqrt(x * x + z * z)
    if length > 0.0 and length < 1e300:
        query.heading_x = x / length
        query.heading_z = z / length


@inline_function
def is_projectile_end(tables: Tables, task: Task) -> bool:
    """Return True if the delivery is an `on_end` action of the projectile in its parent task."""
    parent_index = task.stack_depth - 2
    return parent_index >= 0 and tables.tasks[parent_index].task_type == TaskType.UPDATE_PROJECTILE


@kernel_function
def move_query_to_projectile(tables: Tables, task: Task, query: SpatialQuery) -> None:
    projectile = tables.projectiles[tables.tasks[task.stack_depth - 2].row_index]
    query.x = projectile.x
    query.z = projectile.z
    query.heading_x = projectile.heading_x
    query.heading_z = projectile.heading_z
    query.min_y = query.max_y = projectile.y
    query.zone = projectile.zone


@kernel_function
def create_delivery_query(
    tables: Tables, task: Task, delivery: Delivery, max_distance: float
) -> SpatialQuery:
    """Return a query at the task's actor facing the target or point, or one centred on that."""
    body = tables.bodies[task.actor_slot]
    is_end = is_projectile_end(tables, task)
    is_centre_hidden = (
        delivery.at_target
        and uses_terrain(tables)
        and not (is_end or can_reach_target(tables, task, delivery, UNLIMITED_RANGE))
    )
    query = begin_spatial_query(tables, body.x, body.z, max_distance, body.zone)
    query.team = get_source_team(tables, task)
    set_query_filters(tables, task, delivery, query, abs(tables.handles[task.actor_slot]))
    if uses_terrain(tables):
        max_vertical_gap = get_fired_height(tables, task, delivery, max_distance)
        set_query_terrain(tables, task, delivery, query, max_vertical_gap)
    if is_end:
        move_query_to_projectile(tables, task, query)
        return query
    x = get_variable(tables, task, VariableKey.POINT_X)
    z = get_variable(tables, task, VariableKey.POINT_Z)
    if is_alive_and_enabled(tables, task.target_handle):
        target = get_perceived_body(tables, task.actor_slot, task.target_handle & SLOT_MASK)
        x = target.x
        z = target.z
    query.heading_x = compute_sine(tables, body.yaw)
    query.heading_z = compute_cosine(tables, body.yaw)
    if is_missing(x) or is_centre_hidden:
        if delivery.at_target:
            query.max_count = 0
    elif delivery.at_target:
        query.x = x
        query.z = z
        query.min_y = query.max_y = (
            tables.bodies[task.target_handle & SLOT_MASK].y
            if is_alive_and_enabled(tables, task.target_handle)
            else get_point_y(tables, task, body.y)
        )
    elif task.flags & TaskFlag.CAPTURED == 0:
        set_query_heading(query, x - body.x, z - body.z)
    return query


@predict_result(False)
@kernel_function
def needs_hit_origin(tables: Tables, delivery: Delivery) -> bool:
    row_index = delivery.source_terms.start
    while row_index < delivery.source_terms.stop and tables.ids[row_index] != BuiltinTerm.ORIGIN_X:
        row_index += 1
    return row_index < delivery.source_terms.stop


@inline_function
def capture_hit_terms(tables: Tables, task: Task, delivery: Delivery, source_slot: int) -> None:
    if task.flags & TaskFlag.CAPTURED == 0:
        capture_terms(tables, task, source_slot, delivery.source_terms)
        if delivery.is_chained:
            push_variable(tables, BuiltinTerm.TEAM, tables.bodies[source_slot].team)


@kernel_function
def capture_hit_variables(
    tables: Tables, task: Task, delivery: Delivery, source_slot: int, x: float, z: float
) -> None:
    """Push the source's values that the hits need, captured before stage 7 changes them."""
    capture_hit_terms(tables, task, delivery, source_slot)
    if needs_hit_origin(tables, delivery):
        push_variable(tables, BuiltinTerm.ORIGIN_X, x)
        push_variable(tables, BuiltinTerm.ORIGIN_Z, z)


@inline_function
def enqueue_hit(tables: Tables, task: Task, target_handle: int) -> None:
    hit = tables.hits[allocate_row(tables, tables.hits.header)]
    hit.actor = task.source_handle
    hit.batch = tables.frame_state.batch
    hit.origin_actor = abs(tables.handles[task.actor_slot])
    hit.target = target_handle
    hit.ability = task.ability_index
    hit.delivery = task.asset_index
    if tables.config.records_trace:
        trace_delivery(tables, task, TraceKind.HIT, target_handle, 0.0)
    queue = tables.outbox if task.flags & TaskFlag.DIRECT else tables.hit_queue
    request = enqueue_task_as_request(tables, queue, task, TaskType.HIT, target_handle, True)
    if target_handle != task.source_handle and not tables.config.is_scripted:
        request.flags |= TaskFlag.CAPTURED


@inline_function
def can_hit_target(tables: Tables, task: Task, delivery: Delivery) -> bool:
    target_handle = task.target_handle
    if not is_targetable(tables, task, delivery, target_handle):
        return False
    if target_handle == task.source_handle:
        if delivery.affects == TeamFilter.ENEMIES and not delivery.include_self:
            return False
    elif delivery.affects != TeamFilter.ALL and not passes_team_filter(
        delivery.affects,
        get_source_team(tables, task),
        tables.bodies[target_handle & SLOT_MASK].team,
    ):
        return False
    max_distance = get_fired_parameter(tables, task, delivery, DeliveryParameter.RANGE)
    if not is_target_in_range(tables, task.actor_slot, target_handle, max_distance):
        return False
    if uses_terrain(tables) and not can_reach_target(
        tables, task, delivery, get_fired_height(tables, task, delivery, max_distance)
    ):
        return False
    return passes_tag_filters(
        tables, target_handle & SLOT_MASK, delivery.required_query, delivery.ignored_query
    )

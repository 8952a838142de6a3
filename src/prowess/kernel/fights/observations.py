"""Write the agents' observation vectors, and the global state of each squad."""

from prowess.kernel.actors.properties import get_actor_property
from prowess.kernel.core.actor_rows import get_attribute_value, get_instance
from prowess.kernel.core.math import is_empty
from prowess.kernel.core.tags import has_tag
from prowess.kernel.evaluation.formulas import evaluate_for_actor, get_seconds_until
from prowess.kernel.fights.seat_values import get_seat_value
from prowess.kernel.fights.seats import (
    can_see_actor,
    evaluate_sight,
    get_seat,
    is_squad_active,
    is_undefeated,
    update_observed_seats,
    update_presence,
)
from prowess.kernel.intrinsics import (
    clear_row,
    copy_four_items,
    get_row_index,
    inline_function,
    kernel_function,
    outlined_function,
    sqrt,
)
from prowess.kernel.layout.agents import (
    DYNAMIC_BLOCK_BIT,
    MAX_OBSERVATION_VALUE,
    STATIC_BLOCK_BIT,
    AgentSpec,
    FeatureType,
    ObservationFeature,
    SeatState,
)
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.state import SLOT_MASK, ActivationState
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.types import Range, Table, host_f32


@inline_function
def clip_feature(value: float) -> float:
    return max(min(value, MAX_OBSERVATION_VALUE), -MAX_OBSERVATION_VALUE)


@inline_function
def write_feature(
    feature: ObservationFeature, value: float, output: Table[host_f32], offset: int
) -> None:
    output[offset + feature.column] = clip_feature(value * feature.scale + feature.bias)


@inline_function
def write_flag(
    feature: ObservationFeature, is_set: bool, output: Table[host_f32], offset: int
) -> None:
    """A flag has no scale or bias."""
    output[offset + feature.column] = float(is_set)


@inline_function
def get_tactics_move(tables: Tables, actor_slot: int, feature_type: int) -> float:
    if tables.agent_config.is_attached:
        if not tables.catalog_flags.has_movement:
            return 0.0
        mover = tables.movers[actor_slot]
        return mover.move_x if feature_type == FeatureType.MOVE_X else mover.move_z
    approach = tables.fighters[actor_slot].approach
    if approach.step_length == 0.0:
        return 0.0
    direction = approach.direction_x if feature_type == FeatureType.MOVE_X else approach.direction_z
    return direction if approach.step_length > 0.0 else -direction


@inline_function
def get_target_rank(tables: Tables, squad_index: int, seat: SeatState) -> float:
    """Return the rank of an agent's target, or of the foe of another fighter that stands still."""
    actor_slot = seat.handle & SLOT_MASK
    target_handle = seat.target_handle
    if not (seat.is_agent or tables.agent_config.is_attached):
        fighter = tables.fighters[actor_slot]
        target_handle = fighter.target_handle if fighter.approach.step_length == 0.0 else 0
    if target_handle != 0:
        for seat_index in range(tables.agent_config.seat_count):
            if get_seat(tables, squad_index, seat_index).handle == target_handle:
                return tables.seat_specs[seat_index].target_rank
    return 0.0


@inline_function
def write_untagged_cooldowns(
    tables: Tables, actor_slot: int, start: int, stop: int, output: Table[host_f32], offset: int
) -> None:
    """Write features `start` to `stop - 1` in one pass over the effects. They default to 0."""
    rows = tables.observation_features
    for index in range(tables.actor_headers[actor_slot].effects.count):
        instance = get_instance(tables, actor_slot, index)
        is_active = instance.activation_state == ActivationState.ACTIVE
        if is_active & (tables.effects[instance.effect].charges != 0):
            seconds = get_seconds_until(tables, instance.end_time)
            for row_index in range(start, stop):
                if rows[row_index].asset_index == instance.effect:
                    write_feature(rows[row_index], seconds, output, offset)


@inline_function
def read_uncommon_feature(
    tables: Tables, squad_index: int, seat: SeatState, feature: ObservationFeature
) -> float:
    config = tables.agent_config
    actor_slot = seat.handle & SLOT_MASK
    body = tables.bodies[actor_slot]
    feature_type = feature.feature_type
    if feature_type >= 0:
        return get_actor_property(tables, feature_type, actor_slot, feature.asset_index, 0, NONE)
    if feature_type == FeatureType.X:
        return body.x
    if feature_type == FeatureType.Z:
        return body.z
    if feature_type == FeatureType.ORIGIN_DISTANCE:
        return sqrt(body.x * body.x + body.z * body.z)
    if feature_type == FeatureType.MOVE_X or feature_type == FeatureType.MOVE_Z:
        if seat.is_agent and config.controls_movement:
            return seat.move_x if feature_type == FeatureType.MOVE_X else seat.move_z
        return get_tactics_move(tables, actor_slot, feature_type)
    if feature_type == FeatureType.TARGET_RANK:
        return get_target_rank(tables, squad_index, seat)
    if feature_type == FeatureType.TEAM:
        return float(body.team)
    if feature_type == FeatureType.TIME:
        if config.is_attached:
            return min((tables.clock.now - config.start_time) / config.time_limit, 1.0)
        return (tables.clock.now - tables.fights[squad_index].start_time) / config.time_limit
    return 0.0


@kernel_function
def write_features(
    tables: Tables,
    squad_index: int,
    seat: SeatState,
    target_handle: int,
    stance_index: int,
    features: Range,
    output: Table[host_f32],
    offset: int,
) -> None:
    """Write the features of `seat`. In their formulas, `target` is `target_handle`."""
    actor_slot = seat.handle & SLOT_MASK
    rows = tables.observation_features
    start = features.start
    # Rows are sorted by type, so each run of the common types has a loop with no dispatch.
    while start < features.stop:
        feature_type, stop = rows[start].feature_type, start + rows[start].run_length
        if feature_type == FeatureType.ATTRIBUTE:
            for index in range(start, stop):
                value = get_attribute_value(tables, actor_slot, rows[index].asset_index).current
                write_feature(rows[index], value, output, offset)
        elif feature_type == FeatureType.IS_KIND:
            kind_index = tables.bodies[actor_slot].kind
            for index in range(start, stop):
                write_flag(rows[index], kind_index == rows[index].asset_index, output, offset)
        elif feature_type == ActorOperation.HAS_TAG:
            for index in range(start, stop):
                is_owned = has_tag(tables, actor_slot, rows[index].asset_index)
                write_flag(rows[index], is_owned, output, offset)
        elif feature_type == FeatureType.UNTAGGED_COOLDOWN:
            write_untagged_cooldowns(tables, actor_slot, start, stop, output, offset)
        elif feature_type == FeatureType.SEAT_FORMULA:
            for index in range(start, stop):
                value = get_seat_value(tables, seat, rows[index].asset_index)
                write_feature(rows[index], value, output, offset)
        elif feature_type == FeatureType.FORMULA:
            for index in range(start, stop):
                value = evaluate_for_actor(tables, actor_slot, target_handle, rows[index].formula)
                write_feature(rows[index], value, output, offset)
        elif feature_type == FeatureType.USES_STANCE:
            for index in range(start, stop):
                write_flag(rows[index], stance_index == rows[index].asset_index, output, offset)
        else:
            stop = start + 1
            value = read_uncommon_feature(tables, squad_index, seat, rows[start])
            write_feature(rows[start], value, output, offset)
        start = stop


@inline_function
def copy_features(
    output: Table[host_f32], offset: int, source: Table[host_f32], source_offset: int, count: int
) -> None:
    if count < 4:
        for column in range(count):
            output[offset + column] = source[source_offset + column]
        return
    for column in range(0, count - 4, 4):
        copy_four_items(output, offset + column, source, source_offset + column)
    copy_four_items(output, offset + count - 4, source, source_offset + count - 4)


@inline_function
def write_shared_features(
    tables: Tables, squad_index: int, seat: SeatState, output: Table[host_f32], offset: int
) -> None:
    """Write the features that every observer sees of `seat`, from its cached block."""
    config, blocks = tables.agent_config, tables.seat_blocks
    block_offset = get_row_index(tables.seat_states, seat) * config.block_size
    if seat.cached_value_mask & STATIC_BLOCK_BIT == 0:
        features = config.static_features
        write_features(tables, squad_index, seat, 0, NONE, features, blocks, block_offset)
    if seat.cached_value_mask & DYNAMIC_BLOCK_BIT == 0 and not is_empty(config.dynamic_features):
        features = config.dynamic_features
        write_features(tables, squad_index, seat, 0, NONE, features, blocks, block_offset)
    seat.cached_value_mask |= STATIC_BLOCK_BIT | DYNAMIC_BLOCK_BIT
    copy_features(output, offset, blocks, block_offset, config.block_size)


@inline_function
def write_block(
    tables: Tables,
    squad_index: int,
    seat: SeatState,
    observer_handle: int,
    offset_scale: float,
    output: Table[host_f32],
    offset: int,
) -> None:
    config = tables.agent_config
    write_shared_features(tables, squad_index, seat, output, offset)
    actor_slot = seat.handle & SLOT_MASK
    x = (tables.bodies[actor_slot].x - tables.bodies[observer_handle & SLOT_MASK].x) * offset_scale
    z = (tables.bodies[actor_slot].z - tables.bodies[observer_handle & SLOT_MASK].z) * offset_scale
    for row_index in range(config.relative_features.start, config.relative_features.stop):
        feature = tables.observation_features[row_index]
        if feature.feature_type == FeatureType.OFFSET_X:
            value = x
        elif feature.feature_type == FeatureType.OFFSET_Z:
            value = z
        elif feature.feature_type == FeatureType.DISTANCE:
            value = sqrt(x * x + z * z)
        else:
            value = evaluate_for_actor(tables, actor_slot, observer_handle, feature.formula)
        output[offset + feature.column] = clip_feature(value * feature.scale)


@inline_function
def find_foe_seat(tables: Tables, squad_index: int, foe_handle: int) -> SeatState:
    for seat_index in range(tables.agent_config.seat_count):
        if get_seat(tables, squad_index, seat_index).handle == foe_handle:
            return get_seat(tables, squad_index, seat_index)
    seat = tables.seat_states[tables.seat_states.header.count - 1]
    clear_row(seat)
    seat.handle = foe_handle
    return seat


@inline_function
def get_observation_time(tables: Tables, squad_index: int) -> int:
    """A surviving fighter's cooldowns stopped when its fight ended."""
    is_active = is_squad_active(tables, squad_index)
    return tables.clock.now if is_active else tables.fights[squad_index].end_time


@outlined_function
def write_observation(
    tables: Tables, squad_index: int, agent_row: int, spec: AgentSpec, output: Table[host_f32]
) -> None:
    """Write the agent's own features and a block for each fighter in sight; zeros if defeated."""
    config = tables.agent_config
    offset = agent_row * config.observation_size
    for column in range(config.observation_size):
        output[offset + column] = 0.0
    seat = get_seat(tables, squad_index, spec.seat_index)
    if not seat.is_present:
        return
    now = tables.clock.now
    tables.clock.now = get_observation_time(tables, squad_index)
    state = tables.agent_states[agent_row]
    actor_slot = seat.handle & SLOT_MASK
    sight = evaluate_sight(tables, seat)
    update_observed_seats(tables, squad_index, agent_row, spec, sight)
    foe_handle = tables.fighters[actor_slot].target_handle
    has_foe = is_undefeated(tables, squad_index, foe_handle)
    state.is_foe_hidden = has_foe and not can_see_actor(
        tables, tables.bodies[actor_slot], foe_handle, sight
    )
    if state.is_foe_hidden or not has_foe:
        foe_handle = 0
    if config.own_block_column != NONE:
        write_shared_features(tables, squad_index, seat, output, offset + config.own_block_column)
    write_features(
        tables, squad_index, seat, foe_handle, state.stance_index, spec.own_features, output, offset
    )
    offset += spec.first_block_column
    scale = 1.0 / sight if config.scales_by_sight and sight > 0.0 else 1.0
    if config.observes_foe:
        if foe_handle != 0:
            foe = find_foe_seat(tables, squad_index, foe_handle)
            write_block(tables, squad_index, foe, seat.handle, scale, output, offset)
        offset += config.block_size
    first_row = agent_row * config.max_block_count
    for row_index in range(first_row, first_row + spec.ally_block_count + spec.enemy_block_count):
        if tables.observed_seats[row_index] != NONE:
            other = get_seat(tables, squad_index, tables.observed_seats[row_index])
            write_block(tables, squad_index, other, seat.handle, scale, output, offset)
        offset += config.block_size
    tables.clock.now = now


@kernel_function
def write_states(tables: Tables, output: Table[host_f32]) -> None:
    """Write one block for each undefeated seat of each squad. `output` must hold zeros."""
    config = tables.agent_config
    now = tables.clock.now
    for squad_index in range(config.squad_count):
        update_presence(tables, squad_index)
        tables.clock.now = get_observation_time(tables, squad_index)
        for seat_index in range(config.seat_count):
            seat = get_seat(tables, squad_index, seat_index)
            if seat.is_present:
                offset = (squad_index * config.seat_count + seat_index) * config.state_block_size
                write_features(
                    tables, squad_index, seat, 0, NONE, config.state_features, output, offset
                )
        tables.clock.now = now

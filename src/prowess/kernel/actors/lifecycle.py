"""Spawn, initialise and despawn actors."""

from prowess.kernel.abilities.casters import start_casters
from prowess.kernel.actors.slots import find_reusable_slot, release_slot
from prowess.kernel.core.actor_rows import (
    ensure_controls,
    get_activity,
    get_attribute_value,
    get_controls,
    is_readable,
)
from prowess.kernel.core.capacity import allocate_row, try_reserve_rows
from prowess.kernel.core.dirty_flags import set_actor_flag
from prowess.kernel.core.grants import mark_if_ability_has_waits
from prowess.kernel.core.heap import clear_list, free_block
from prowess.kernel.core.owners import cache_top_owner, get_top_owner
from prowess.kernel.core.random import derive_random_state
from prowess.kernel.core.results import report_lifecycle, report_problem
from prowess.kernel.core.tags import on_tag_changed, toggle_tag_bit
from prowess.kernel.core.tasks import pop_task, pop_task_with_outcome, push_child_task
from prowess.kernel.core.variables import get_variable, get_variable_or_default, remove_variables
from prowess.kernel.delivery.chains import leave_chain
from prowess.kernel.effects.attributes import clamp_base_values, discard_max_changes
from prowess.kernel.effects.states import push_propagation_if_dirty
from prowess.kernel.evaluation.current_values import clamp_to_attribute_bounds
from prowess.kernel.intrinsics import clear_row, copy_row, kernel_function
from prowess.kernel.layout.enums import NEVER, NONE, TermType, VariableKey
from prowess.kernel.layout.results import ProblemKind
from prowess.kernel.layout.state import (
    ABILITY_INSTANCE_WORDS,
    ACTIVITY_WORDS,
    CONTROLS_WORDS,
    EFFECT_INSTANCE_WORDS,
    GRANT_WORDS,
    INTEGER_WORDS,
    NOTIFICATION_WORDS,
    PLAYBACK_WORDS,
    SLOT_BITS,
    SLOT_GROUP_SIZE,
    SLOT_MASK,
    TAG_COUNT_WORDS,
    VARIABLE_WORDS,
    WAIT_WORDS,
    ActorFlag,
)
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import InitPhase, Outcome, Phase, Task, TaskFlag, TaskType
from prowess.kernel.layout.time_units import convert_to_flicks
from prowess.kernel.spatial.bvh_updates import mark_body_changed


@kernel_function
def allocate_actor_slot(tables: Tables) -> int:
    """Return a slot with a new handle, or NONE if a table needs more capacity."""
    clock = tables.clock
    if tables.catalog_flags.has_movement and not try_reserve_rows(
        tables, tables.movers.header, tables.handles.header.count + 1 - tables.movers.header.count
    ):
        return NONE
    actor_slot = find_reusable_slot(tables)
    if actor_slot == NONE:
        if not try_reserve_rows(tables, tables.handles.header, 1):
            return NONE
        actor_slot = allocate_row(tables, tables.handles.header)
    tables.group_alive_counts[actor_slot // SLOT_GROUP_SIZE] += 1
    clock.spawn_count += 1
    clock.alive_count += 1
    tables.handles[actor_slot] = clock.spawn_count << SLOT_BITS | actor_slot
    tables.next_timer_times[actor_slot] = NEVER
    tables.actor_flags[actor_slot] = 0
    tables.single_playback_rows[actor_slot] = 0
    if tables.catalog_flags.has_movement:
        tables.movers.header.count = max(tables.movers.header.count, actor_slot + 1)
        clear_row(tables.movers[actor_slot])
    mark_body_changed(tables, actor_slot)
    return actor_slot


@kernel_function
def create_actor(tables: Tables, kind_index: int) -> int:
    """Return the slot of a new actor with its kind's defaults, or NONE if capacity is needed.

    The caller applies any overrides, and then runs `initialize_actor`.
    """
    actor_slot = allocate_actor_slot(tables)
    if actor_slot == NONE:
        return NONE
    header = tables.actor_headers[actor_slot]
    body = tables.bodies[actor_slot]
    clear_row(header)
    clear_row(body)
    cache_top_owner(tables, actor_slot)
    header.random_state = derive_random_state(tables.clock.seed, tables.clock.spawn_count)
    body.kind = kind_index
    body.generation = tables.frame_state.generation
    body.root_motion_scale = 1.0
    for word_index in range(tables.catalog_flags.tag_word_count):
        tables.tag_bits[actor_slot * tables.catalog_flags.tag_word_count + word_index] = 0
    for attribute_index in range(tables.catalog_info.attribute_count):
        get_attribute_value(tables, actor_slot, attribute_index).base = (
            tables.attributes[attribute_index].default
            if kind_index == NONE
            else tables.numbers[tables.kinds[kind_index].first_base_value + attribute_index]
        )
    if kind_index != NONE:
        body.radius = tables.kinds[kind_index].radius
        body.team = tables.kinds[kind_index].team
        body.root_motion_scale = tables.kinds[kind_index].root_motion_scale
        copy_row(header.grants, tables.shared_lists[2 * kind_index])
        copy_row(header.tag_counts, tables.shared_lists[2 * kind_index + 1])
    return actor_slot


@kernel_function
def initialize_actor_state(tables: Tables, task: Task) -> None:
    actor_slot = task.actor_slot
    header = tables.actor_headers[actor_slot]
    for row_index in range(header.tag_counts.count):
        tag = tables.tag_counts[header.tag_counts.start + row_index].tag
        toggle_tag_bit(tables, actor_slot, tag)
        on_tag_changed(tables, actor_slot, tag, False)
    for row_index in range(header.grants.count):
        mark_if_ability_has_waits(
            tables, actor_slot, tables.grants[header.grants.start + row_index].ability
        )
    for attribute_index in range(tables.catalog_info.attribute_count):
        value = get_attribute_value(tables, actor_slot, attribute_index)
        if tables.attributes[attribute_index].max_attribute == NONE:
            value.base = value.current = clamp_to_attribute_bounds(
                tables, actor_slot, attribute_index, value.base
            )
    clamp_base_values(tables, actor_slot)
    if tables.bodies[actor_slot].kind != NONE:
        start_casters(tables, task)


@kernel_function
def initialize_actor(tables: Tables, task: Task) -> None:
    if task.phase == Phase.START:
        task.phase = Phase.RUNNING
        task.level = 1
        if task.amount != InitPhase.FINISH:
            initialize_actor_state(tables, task)
        if task.amount == InitPhase.START:
            pop_task_with_outcome(tables, task, Outcome.DONE)
            return
    if push_propagation_if_dirty(tables, task):
        if task.cursor == 0:
            tables.tasks[task.stack_depth].flags |= TaskFlag.SPAWNING
        return
    kind_index = tables.bodies[task.actor_slot].kind
    if (
        kind_index != NONE
        and tables.kinds[kind_index].effects.start + task.cursor
        < tables.kinds[kind_index].effects.stop
    ):
        task.cursor += 1
        push_child_task(
            tables,
            task,
            TaskType.APPLY,
            tables.ids[tables.kinds[kind_index].effects.start + task.cursor - 1],
        )
    else:
        pop_task_with_outcome(tables, task, Outcome.DONE)


@kernel_function
def schedule_despawn(tables: Tables, actor_slot: int, time_flicks: int) -> None:
    ensure_controls(tables, actor_slot).despawn_at = time_flicks
    set_actor_flag(tables, actor_slot, ActorFlag.DESPAWN_PENDING)


@kernel_function
def set_owner(tables: Tables, task: Task, actor_slot: int) -> None:
    """Make the source of the SPAWN task `task` the owner of the new actor."""
    controls = ensure_controls(tables, actor_slot)
    controls.owner = task.source_handle
    if tables.catalog_info.credit_term != NONE:
        controls.credits_owner = get_variable(tables, task, tables.catalog_info.credit_term) == 1.0
    if tables.catalog_info.top_owner_term != NONE:
        top_owner = get_top_owner(tables, task.source_handle)
        controls.top_owner = 0 if top_owner == controls.owner else top_owner
        cache_top_owner(tables, actor_slot)


@kernel_function
def spawn_actor(tables: Tables, task: Task) -> None:
    """Execute the `spawn` action. The task becomes the new actor's INITIALIZE task."""
    if tables.config.is_replica:
        pop_task(tables, task)
        return
    if tables.clock.alive_count >= tables.config.max_actors:
        report_problem(
            tables, task.actor_slot, ProblemKind.TOO_MANY_ACTORS, NONE, task.ability_index
        )
        pop_task(tables, task)
        return
    actor_slot = create_actor(tables, task.asset_index)
    if actor_slot == NONE:
        return
    spawner_body = tables.bodies[task.actor_slot]
    body = tables.bodies[actor_slot]
    body.x = get_variable_or_default(tables, task, VariableKey.POINT_X, spawner_body.x)
    body.z = get_variable_or_default(tables, task, VariableKey.POINT_Z, spawner_body.z)
    body.y = spawner_body.y
    body.yaw = spawner_body.yaw
    body.zone = spawner_body.zone
    body.team = (
        tables.bodies[task.source_handle & SLOT_MASK].team
        if is_readable(tables, task.source_handle)
        else spawner_body.team
    )
    # Seeded from the spawner, so that the stream does not depend on other spawns in the world.
    tables.actor_headers[task.actor_slot].random_state = derive_random_state(
        tables.actor_headers[task.actor_slot].random_state, 1
    )
    tables.actor_headers[actor_slot].random_state = derive_random_state(
        tables.actor_headers[task.actor_slot].random_state, 2
    )
    set_owner(tables, task, actor_slot)
    remove_variables(tables, task, TermType.PROC)
    remove_variables(tables, task, TermType.MARKER)
    leave_chain(tables, task, True)
    task.flags &= ~TaskFlag.FROM_REACTION
    if task.amount > 0.0:
        schedule_despawn(tables, actor_slot, tables.clock.now + convert_to_flicks(task.amount))
    report_lifecycle(
        tables,
        tables.spawns[allocate_row(tables, tables.spawns.header)],
        actor_slot,
        task.source_handle,
    )
    task.task_type = TaskType.INITIALIZE
    task.amount = float(InitPhase.ALL)
    task.actor_slot = actor_slot
    task.source_handle = tables.handles[actor_slot]


@kernel_function
def free_actor_state(tables: Tables, actor_slot: int) -> None:
    discard_max_changes(tables, actor_slot)
    header = tables.actor_headers[actor_slot]
    for row_index in range(header.effects.start, header.effects.start + header.effects.count):
        free_block(
            tables,
            actor_slot,
            tables.instances[row_index].variable_start * VARIABLE_WORDS,
            tables.instances[row_index].variable_count * VARIABLE_WORDS,
        )
    clear_list(tables, actor_slot, header.effects, EFFECT_INSTANCE_WORDS)
    clear_list(tables, actor_slot, header.grants, GRANT_WORDS)
    clear_list(tables, actor_slot, header.tag_counts, TAG_COUNT_WORDS)
    if header.activity != 0:
        activity = get_activity(tables, actor_slot)
        for row_index in range(
            activity.ability_instances.start,
            activity.ability_instances.start + activity.ability_instances.count,
        ):
            free_block(
                tables,
                actor_slot,
                tables.ability_instances[row_index].variable_start * VARIABLE_WORDS,
                tables.ability_instances[row_index].variable_count * VARIABLE_WORDS,
            )
            clear_list(
                tables,
                actor_slot,
                tables.ability_instances[row_index].owned_effects,
                VARIABLE_WORDS,
            )
        for index in range(activity.playbacks.count):
            clear_list(
                tables,
                actor_slot,
                tables.playbacks[activity.playbacks.start + index].links,
                VARIABLE_WORDS,
            )
        clear_list(tables, actor_slot, activity.ability_instances, ABILITY_INSTANCE_WORDS)
        clear_list(tables, actor_slot, activity.waits, WAIT_WORDS)
        clear_list(tables, actor_slot, activity.notifications, NOTIFICATION_WORDS)
        clear_list(tables, actor_slot, activity.playbacks, PLAYBACK_WORDS)
        free_block(tables, actor_slot, header.activity * ACTIVITY_WORDS, ACTIVITY_WORDS)
    if header.controls != 0:
        clear_list(tables, actor_slot, get_controls(tables, actor_slot).timers, INTEGER_WORDS)
        free_block(tables, actor_slot, header.controls * CONTROLS_WORDS, CONTROLS_WORDS)
    random_state = header.random_state
    clear_row(header)
    header.random_state = random_state
    tables.next_timer_times[actor_slot] = NEVER
    tables.actor_flags[actor_slot] = 0
    tables.single_playback_rows[actor_slot] = 0


@kernel_function
def despawn_actor(tables: Tables, actor_slot: int) -> None:
    keeps_owner = (
        tables.catalog_info.top_owner_term != NONE and get_controls(tables, actor_slot).owner != 0
    )
    top_owner = get_top_owner(tables, tables.handles[actor_slot]) if keeps_owner else 0
    free_actor_state(tables, actor_slot)
    release_slot(tables, actor_slot, top_owner)
    # Only a hook can despawn an actor that still has tasks on the stack.
    for row_index in range(tables.tasks.header.count):
        task = tables.tasks[row_index]
        # A trigger task in progress still has to clear its queue.
        must_clear_queue = task.task_type == TaskType.TRIGGERS and task.phase != Phase.START
        if task.actor_slot == actor_slot and not (
            must_clear_queue or task.task_type == TaskType.PASS or task.task_type == TaskType.DIRECT
        ):
            task.task_type = TaskType.NO_OP

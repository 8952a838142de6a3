"""Stage 5: start montages, advance their playheads and emit their events."""

from enum import IntEnum

from prowess.kernel.core.actor_rows import (
    ensure_activity,
    find_ability_instance,
    get_ability_instance,
    get_activity,
    get_controls,
    get_playback,
)
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.dirty_flags import enqueue_compaction, set_actor_flag
from prowess.kernel.core.heap import append_list_item, clear_list
from prowess.kernel.core.math import round_half_up
from prowess.kernel.core.results import emit_event, report_problem
from prowess.kernel.core.tags import change_tag_counts
from prowess.kernel.core.tasks import must_yield, pop_task
from prowess.kernel.core.variables import find_stored_variable
from prowess.kernel.effects.states import push_propagation_if_dirty
from prowess.kernel.evaluation.ability_modifiers import modify_ability_number
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import clear_row, inline_function, kernel_function
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.catalog import NotifyMarker
from prowess.kernel.layout.enums import NEVER, NONE, MontageEventType
from prowess.kernel.layout.limits import MAX_MONTAGE_ITERATIONS
from prowess.kernel.layout.results import MontageEventResult, ProblemKind
from prowess.kernel.layout.state import PLAYBACK_WORDS, VARIABLE_WORDS, ActorFlag, Playback
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task
from prowess.kernel.montages.root_motion import (
    accumulate_root_motion,
    begin_root_motion,
    clear_motion,
    report_motion,
)

MAX_PLAY_RATE = 1e6
NO_POSITION = -1  # outside every notify state


class MontagePhase(IntEnum):
    START = 0
    NEXT_PLAYBACK = 1
    ADVANCE = 2  # the current playback has time remaining in this frame


@kernel_function
def report_montage_event(
    tables: Tables, actor_slot: int, playback: Playback, event_type: int, asset_index: int
) -> MontageEventResult:
    event = tables.montage_events[allocate_row(tables, tables.montage_events.header)]
    event.actor = tables.handles[actor_slot]
    event.batch = tables.frame_state.batch
    event.montage = playback.montage
    event.asset_index = asset_index
    event.ability = playback.ability
    event.kind = event_type
    event.interrupted = event_type == MontageEventType.INTERRUPTED
    return event


@kernel_function
def emit_notify(tables: Tables, actor_slot: int, playback: Playback, marker_index: int) -> None:
    marker = tables.markers[marker_index]
    is_end = marker.event_type == MontageEventType.NOTIFY_END
    report_montage_event(tables, actor_slot, playback, marker.event_type, marker_index)
    change_tag_counts(tables, actor_slot, marker.grant_tags, -1 if is_end else 1)
    bindings = tables.abilities[playback.ability].notify_bindings
    for index in range(bindings.start, bindings.stop):
        binding = tables.notify_bindings[index]
        tag = binding.end_event if is_end else binding.event
        if binding.name == marker.name and tag != NONE:
            emit_event(tables, actor_slot, tag, tables.handles[actor_slot], 0.0)


@kernel_function
def is_notify_state_active(marker: NotifyMarker, position: int) -> bool:
    return marker.start <= position and position < marker.stop


@kernel_function
def emit_notifies_of_type(
    tables: Tables,
    actor_slot: int,
    playback: Playback,
    event_type: int,
    old_position: int,
    new_position: int,
) -> None:
    markers = tables.montages[playback.montage].markers
    for row_index in range(markers.start, markers.stop):
        marker = tables.markers[row_index]
        if marker.event_type == event_type:
            if event_type == MontageEventType.NOTIFY:
                should_emit = marker.time_flicks == new_position
            else:
                is_active = is_notify_state_active(marker, new_position)
                should_emit = is_active != is_notify_state_active(marker, old_position) and (
                    is_active == (event_type == MontageEventType.NOTIFY_BEGIN)
                )
            if should_emit:
                emit_notify(tables, actor_slot, playback, row_index)


@kernel_function
def emit_crossed_notifies(
    tables: Tables, actor_slot: int, playback: Playback, old_position: int, new_position: int
) -> None:
    """Move the playhead directly to `new_position`; emit state ends, begins, then notifies."""
    emit_notifies_of_type(
        tables, actor_slot, playback, MontageEventType.NOTIFY_END, old_position, new_position
    )
    emit_notifies_of_type(
        tables, actor_slot, playback, MontageEventType.NOTIFY_BEGIN, old_position, new_position
    )
    length = tables.montages[playback.montage].length
    if old_position == length - 1 and length > 0 and playback.position == length:
        emit_notifies_of_type(
            tables, actor_slot, playback, MontageEventType.NOTIFY, old_position, length
        )
    emit_notifies_of_type(
        tables, actor_slot, playback, MontageEventType.NOTIFY, old_position, new_position
    )
    playback.position = new_position


@kernel_function
def begin_blend_out(tables: Tables, actor_slot: int, playback: Playback, interrupted: bool) -> None:
    if not playback.blending:
        playback.blending = True
        report_montage_event(
            tables, actor_slot, playback, MontageEventType.BLENDING_OUT, NONE
        ).interrupted = interrupted


@kernel_function
def end_playback(tables: Tables, actor_slot: int, playback: Playback, interrupted: bool) -> None:
    emit_crossed_notifies(
        tables, actor_slot, playback, playback.position - (0 if interrupted else 1), NO_POSITION
    )
    begin_blend_out(tables, actor_slot, playback, interrupted)
    report_montage_event(
        tables,
        actor_slot,
        playback,
        MontageEventType.INTERRUPTED if interrupted else MontageEventType.ENDED,
        NONE,
    )
    ended_event = tables.abilities[playback.ability].ended_event
    if not interrupted and ended_event != NONE:
        emit_event(tables, actor_slot, ended_event, tables.handles[actor_slot], 0.0)
    playback.is_removed = True
    tables.single_playback_rows[actor_slot] = 0
    clear_list(tables, actor_slot, playback.links, VARIABLE_WORDS)
    enqueue_compaction(tables, actor_slot)
    instance_index = find_ability_instance(tables, actor_slot, playback.ability_instance_id)
    if instance_index != NONE:
        get_ability_instance(tables, actor_slot, instance_index).montage_done = True
        set_actor_flag(tables, actor_slot, ActorFlag.WAITS)


@kernel_function
def set_play_rate(playback: Playback, rate: float) -> None:
    playback.rate = min(max(rate, 0.0), MAX_PLAY_RATE)
    playback.elapsed = 0
    playback.next_event_position = 0


@kernel_function
def start_montage(tables: Tables, task: Task, montage_index: int) -> None:
    """Play the montage for the task's ability, interrupting any other in its slot group."""
    actor_slot = task.actor_slot
    for index in range(get_activity(tables, actor_slot).playbacks.count):
        other_playback = get_playback(tables, actor_slot, index)
        if (
            not other_playback.is_removed
            and tables.montages[other_playback.montage].group
            == tables.montages[montage_index].group
        ):
            end_playback(tables, actor_slot, other_playback, True)
    playback = tables.playbacks[
        append_list_item(
            tables, actor_slot, ensure_activity(tables, actor_slot).playbacks, PLAYBACK_WORDS
        )
    ]
    tables.single_playback_rows[actor_slot] = 0
    clear_row(playback)
    playback.played_at = playback.start_time = tables.clock.now
    playback.scale = (
        tables.abilities[task.ability_index].root_motion_scale
        * tables.bodies[actor_slot].root_motion_scale
    )
    playback.montage = montage_index
    playback.section = tables.montages[montage_index].sections.start
    playback.ability = task.ability_index
    playback.jump = NONE
    playback.ability_instance_id = task.ability_instance_id
    rate = evaluate_magnitude(tables, task, tables.montages[montage_index].rate)
    if tables.abilities[task.ability_index].has_modified_rate:
        rate = modify_ability_number(
            tables, actor_slot, task.ability_index, AbilityProperty.RATE, NONE, rate
        )
    set_play_rate(playback, rate)
    set_actor_flag(tables, actor_slot, ActorFlag.MONTAGES)
    report_montage_event(tables, actor_slot, playback, MontageEventType.STARTED, NONE)
    # A notify on a section boundary belongs to the non-empty section that starts there.
    if tables.sections[playback.section].stop > 0 or tables.montages[montage_index].length == 0:
        emit_crossed_notifies(tables, actor_slot, playback, NO_POSITION, 0)


@kernel_function
def request_jump(tables: Tables, playback: Playback, position: int, emits_event: bool) -> None:
    playback.jump = max(min(position, tables.montages[playback.montage].length - 1), 0)
    playback.jump_emits_event = emits_event
    playback.next_event_position = 0


@kernel_function
def request_section_jump(tables: Tables, playback: Playback, section_index: int) -> None:
    """Request a jump. An empty section has no position, so encode it as length + section offset."""
    montage = tables.montages[playback.montage]
    request_jump(tables, playback, tables.sections[section_index].start, True)
    if tables.sections[section_index].start == tables.sections[section_index].stop:
        playback.jump = montage.length + section_index - montage.sections.start


@kernel_function
def set_section_link(
    tables: Tables, actor_slot: int, playback: Playback, section_index: int, next_section_index: int
) -> None:
    row_index = find_stored_variable(
        tables, playback.links.start, playback.links.count, section_index
    )
    if row_index == NONE:
        row_index = append_list_item(tables, actor_slot, playback.links, VARIABLE_WORDS)
    tables.variables[row_index].key = section_index
    tables.variables[row_index].value = next_section_index
    playback.next_event_position = 0


@kernel_function
def get_next_section(tables: Tables, playback: Playback, section_index: int) -> int:
    row_index = find_stored_variable(
        tables, playback.links.start, playback.links.count, section_index
    )
    return (
        tables.sections[section_index].next
        if row_index == NONE
        else int(tables.variables[row_index].value)
    )


@kernel_function
def scale_by_rate(playback: Playback, real_flicks: int) -> int:
    if playback.rate == 1.0:
        return real_flicks
    return round_half_up(min(real_flicks * playback.rate, 4e18))


@kernel_function
def compute_linked_end_position(tables: Tables, playback: Playback) -> int:
    """Return the end position with the linked sections laid end to end, or NEVER for a loop."""
    montage = tables.montages[playback.montage]
    section_index = playback.section
    end_position = tables.sections[section_index].stop
    for _ in range(montage.sections.start, montage.sections.stop):
        section_index = get_next_section(tables, playback, section_index)
        if section_index == NONE:
            return end_position
        end_position = min(
            end_position
            + tables.sections[section_index].stop
            - tables.sections[section_index].start,
            NEVER,
        )
    return NEVER


@kernel_function
def compute_blend_out_position(tables: Tables, playback: Playback) -> int:
    """Return the position at which `blend_out` of real time remains along the links, or NEVER."""
    blend_flicks = tables.montages[playback.montage].blend_out
    end_position = (
        NEVER
        if playback.blending or blend_flicks == 0
        else compute_linked_end_position(tables, playback)
    )
    return NEVER if end_position == NEVER else end_position - scale_by_rate(playback, blend_flicks)


@kernel_function
def compute_blend_weight(tables: Tables, playback: Playback) -> float:
    montage = tables.montages[playback.montage]
    played_flicks = playback.played_at - playback.start_time
    weight = 1.0 if played_flicks >= montage.blend_in else played_flicks / montage.blend_in
    fade_flicks = scale_by_rate(playback, montage.blend_out)
    if playback.blending and fade_flicks > 0:
        weight = min(
            weight,
            (compute_linked_end_position(tables, playback) - playback.position) / fade_flicks,
        )
    return weight


@kernel_function
def find_next_event_position(tables: Tables, playback: Playback) -> int:
    event_position = tables.sections[playback.section].stop
    event_position = min(
        event_position, max(compute_blend_out_position(tables, playback), playback.position)
    )
    markers = tables.montages[playback.montage].markers
    for row_index in range(markers.start, markers.stop):
        if tables.markers[row_index].time_flicks > playback.position:
            return min(event_position, tables.markers[row_index].time_flicks)
    return event_position


@kernel_function
def enter_section(
    tables: Tables, actor_slot: int, playback: Playback, section_index: int, old_position: int
) -> None:
    """Enter the section from `old_position`, skipping empty ones. A loop of those ends playback."""
    sections = tables.montages[playback.montage].sections
    for _ in range(sections.start, sections.stop):
        if section_index == NONE:
            break
        playback.section = section_index
        report_montage_event(
            tables, actor_slot, playback, MontageEventType.SECTION_CHANGED, section_index
        )
        if tables.sections[section_index].start < tables.sections[section_index].stop:
            emit_crossed_notifies(
                tables, actor_slot, playback, old_position, tables.sections[section_index].start
            )
            return
        section_index = get_next_section(tables, playback, section_index)
    playback.position = old_position + 1
    end_playback(tables, actor_slot, playback, False)


@kernel_function
def execute_jump(tables: Tables, actor_slot: int, playback: Playback) -> None:
    section_index = tables.montages[playback.montage].sections.start
    last_section_index = tables.montages[playback.montage].sections.stop - 1
    offset_past_end = playback.jump - tables.montages[playback.montage].length
    if playback.jump_emits_event and offset_past_end >= 0:
        enter_section(
            tables,
            actor_slot,
            playback,
            min(section_index + offset_past_end, last_section_index),
            playback.position,
        )
    else:
        while (
            section_index < last_section_index
            and tables.sections[section_index].stop <= playback.jump
        ):
            section_index += 1
        if playback.jump_emits_event or section_index != playback.section:
            report_montage_event(
                tables, actor_slot, playback, MontageEventType.SECTION_CHANGED, section_index
            )
        playback.section = section_index
        emit_crossed_notifies(tables, actor_slot, playback, playback.position, playback.jump)
    playback.jump = NONE
    playback.next_event_position = 0


@kernel_function
def move_playhead(tables: Tables, playback: Playback, position: int) -> None:
    if tables.montages[playback.montage].has_root_motion:
        accumulate_root_motion(tables, playback, position)
    playback.position = position


@kernel_function
def advance_to_next_event(tables: Tables, task: Task, playback: Playback) -> bool:
    """Consume `task.time_flicks` up to the next event. Return False if none is reached."""
    if playback.position + task.time_flicks >= playback.next_event_position:
        playback.next_event_position = find_next_event_position(tables, playback)
    event_position = playback.next_event_position
    old_position = playback.position
    move_playhead(tables, playback, min(old_position + task.time_flicks, event_position))
    if playback.position < event_position:
        return False
    task.time_flicks -= event_position - old_position
    playback.next_event_position = 0
    if event_position >= tables.sections[playback.section].stop:
        section_index = get_next_section(tables, playback, playback.section)
        enter_section(tables, task.actor_slot, playback, section_index, event_position - 1)
        if playback.is_removed:
            return True
        task.processed_count += 1
        if task.processed_count == MAX_MONTAGE_ITERATIONS:
            report_problem(
                tables, task.actor_slot, ProblemKind.TOO_MANY_LAPS, NONE, playback.ability
            )
            task.time_flicks = 0
    elif event_position > old_position:
        emit_crossed_notifies(tables, task.actor_slot, playback, event_position - 1, event_position)
    if compute_blend_out_position(tables, playback) <= playback.position:
        begin_blend_out(tables, task.actor_slot, playback, False)
    return True


@inline_function
def compute_playhead_delta(tables: Tables, playback: Playback) -> int:
    elapsed = playback.elapsed + (0 if playback.paused else tables.clock.now - playback.played_at)
    return scale_by_rate(playback, elapsed) - scale_by_rate(playback, playback.elapsed)


@inline_function
def update_playback_clock(tables: Tables, playback: Playback) -> None:
    if not playback.paused:
        playback.elapsed += tables.clock.now - playback.played_at
    playback.played_at = tables.clock.now


@kernel_function
def begin_playback_advance(tables: Tables, task: Task, playback: Playback) -> None:
    """Execute a pending stop or jump, and set `task.time_flicks` to the playhead's advance."""
    if playback.stopping:
        end_playback(tables, task.actor_slot, playback, True)
    elif playback.jump != NONE:
        execute_jump(tables, task.actor_slot, playback)
    task.time_flicks = compute_playhead_delta(tables, playback)
    task.processed_count = 0
    update_playback_clock(tables, playback)


@inline_function
def try_advance_without_events(tables: Tables, actor_slot: int) -> bool:
    """Fast path for an actor with one montage and no event this frame. Return False otherwise."""
    if tables.single_playback_rows[actor_slot] == 0:
        playbacks = get_activity(tables, actor_slot).playbacks
        if playbacks.count != 1 or tables.playbacks[playbacks.start].is_removed:
            return False
        if get_controls(tables, actor_slot).pushed:
            return False
        tables.single_playback_rows[actor_slot] = playbacks.start
    playback = tables.playbacks[tables.single_playback_rows[actor_slot]]
    position = playback.position + compute_playhead_delta(tables, playback)
    if position >= playback.next_event_position or playback.stopping:
        return False
    update_playback_clock(tables, playback)
    clear_motion(tables)
    if tables.montages[playback.montage].has_root_motion:
        accumulate_root_motion(tables, playback, position)
    playback.position = position
    report_motion(tables, actor_slot)
    return True


@kernel_function
def advance_montages(tables: Tables, task: Task) -> None:
    """Advance all of one actor's montages, and report its root motion."""
    actor_slot = task.actor_slot
    playbacks = get_activity(tables, actor_slot).playbacks
    if task.phase == MontagePhase.START:
        task.phase = MontagePhase.NEXT_PLAYBACK
        task.end_index = playbacks.count  # montages started in this stage advance next frame
        begin_root_motion(tables, actor_slot)
        if playbacks.count == 0:
            tables.actor_flags[actor_slot] &= ~ActorFlag.MONTAGES
    while task.cursor < task.end_index:
        playback = tables.playbacks[playbacks.start + task.cursor]
        if task.phase == MontagePhase.NEXT_PLAYBACK and not playback.is_removed:
            task.phase = MontagePhase.ADVANCE
            begin_playback_advance(tables, task, playback)
        elif playback.is_removed or not advance_to_next_event(tables, task, playback):
            task.phase = MontagePhase.NEXT_PLAYBACK
            task.cursor += 1
        if push_propagation_if_dirty(tables, task) or must_yield(tables, task):
            return
    report_motion(tables, actor_slot)
    pop_task(tables, task)

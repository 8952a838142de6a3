"""Appending result rows, and the notifications that waits, triggers and reactions read."""

from prowess.kernel.core.actor_rows import ensure_activity, get_activity
from prowess.kernel.core.capacity import allocate_row
from prowess.kernel.core.dirty_flags import set_actor_flag
from prowess.kernel.core.heap import append_list_item
from prowess.kernel.intrinsics import (
    cold_function,
    inline_function,
    kernel_function,
    outlined_function,
)
from prowess.kernel.layout.enums import NONE
from prowess.kernel.layout.limits import MAX_NOTIFICATIONS
from prowess.kernel.layout.results import LifecycleResult, ProblemKind, ProblemResult
from prowess.kernel.layout.state import (
    NOTIFICATION_WORDS,
    ActorFlag,
    DirtyFlag,
    NotificationType,
    VisibilityState,
)
from prowess.kernel.layout.tables import Tables


@inline_function
def report_activation(tables: Tables, actor_handle: int, ability_index: int, outcome: int) -> None:
    result = tables.activations[allocate_row(tables, tables.activations.header)]
    result.actor = actor_handle
    result.batch = tables.frame_state.batch
    result.ability = ability_index
    result.outcome = outcome


@kernel_function
def report_ending(tables: Tables, actor_slot: int, ability_index: int, cancelled: bool) -> None:
    result = tables.endings[allocate_row(tables, tables.endings.header)]
    result.actor = tables.handles[actor_slot]
    result.batch = tables.frame_state.batch
    result.ability = ability_index
    result.cancelled = cancelled


@kernel_function
def report_refusal(
    tables: Tables, actor_handle: int, source_handle: int, effect_index: int, reason: int
) -> None:
    result = tables.refusals[allocate_row(tables, tables.refusals.header)]
    result.actor = actor_handle
    result.batch = tables.frame_state.batch
    result.source = source_handle
    result.effect = effect_index
    result.reason = reason


@cold_function
def report_problem(
    tables: Tables, actor_slot: int, problem_kind: int, effect_index: int, ability_index: int
) -> ProblemResult:
    result = tables.problems[allocate_row(tables, tables.problems.header)]
    result.actor = tables.handles[actor_slot]
    result.batch = tables.frame_state.batch
    result.trouble = problem_kind
    result.effect = effect_index
    result.next_effect = NONE
    result.ability = ability_index
    return result


@cold_function
def report_problem_once(
    tables: Tables, actor_slot: int, problem_kind: int, effect_index: int, ability_index: int
) -> None:
    """As `report_problem`, unless the actor has that problem in this pass or request already."""
    index = tables.problems.header.count - 1
    while (
        index >= 0
        and tables.problems[index].batch == tables.frame_state.batch
        and tables.problems[index].actor == tables.handles[actor_slot]
    ):
        problem = tables.problems[index]
        is_same_asset = problem.effect == effect_index and problem.ability == ability_index
        if is_same_asset and problem.trouble == problem_kind:
            return
        index -= 1
    report_problem(tables, actor_slot, problem_kind, effect_index, ability_index)


@kernel_function
def report_lifecycle(
    tables: Tables, result: LifecycleResult, actor_slot: int, owner_handle: int
) -> None:
    result.actor = tables.handles[actor_slot]
    result.batch = tables.frame_state.batch
    result.owner = owner_handle
    result.kind = tables.bodies[actor_slot].kind


@outlined_function
def emit_cues(
    tables: Tables,
    actor_slot: int,
    source_handle: int,
    effect_index: int,
    level: int,
    kind: int,
    first_detail_index: int,
) -> None:
    """Emit one cue for each cue tag of the effect. All share the details from the given index."""
    change = 0.0
    for index in range(first_detail_index, tables.details.header.count):
        if tables.details[index].key >= 0:
            change += tables.details[index].value
    body = tables.bodies[actor_slot]
    tags = tables.effects[effect_index].cues
    for index in range(tags.start, tags.stop):
        cue = tables.cues[allocate_row(tables, tables.cues.header)]
        cue.actor = tables.handles[actor_slot]
        cue.batch = tables.frame_state.batch
        cue.source = source_handle
        cue.x = body.x
        cue.y = body.y
        cue.z = body.z
        cue.change = change
        cue.cue = tables.ids[index]
        cue.effect = effect_index
        cue.level = level
        cue.details = first_detail_index
        cue.detail_count = tables.details.header.count - first_detail_index
        cue.kind = kind


@kernel_function
def add_cue_detail(tables: Tables, key: int, value: float) -> None:
    detail = tables.details[allocate_row(tables, tables.details.header)]
    detail.key = key
    detail.value = value


@outlined_function
def add_notification(
    tables: Tables,
    actor_slot: int,
    kind: int,
    asset_index: int,
    instigator_handle: int,
    magnitude: float,
) -> None:
    if get_activity(tables, actor_slot).notifications.count >= MAX_NOTIFICATIONS:
        report_problem(tables, actor_slot, ProblemKind.TOO_MANY_EVENTS, NONE, NONE)
        return
    notification = tables.notifications[
        append_list_item(
            tables,
            actor_slot,
            ensure_activity(tables, actor_slot).notifications,
            NOTIFICATION_WORDS,
        )
    ]
    notification.instigator = instigator_handle
    notification.magnitude = magnitude
    notification.asset_index = asset_index
    notification.kind = kind
    notification.wait_visibility = VisibilityState.PENDING
    notification.triggered = False
    notification.reacted = False
    notification.sender_depth = 0
    set_actor_flag(tables, actor_slot, ActorFlag.WAITS | ActorFlag.NOTIFICATIONS)
    if kind != NotificationType.EFFECT_APPLIED and (
        tables.catalog_flags.has_reactions or tables.config.is_scripted
    ):
        tables.actor_headers[actor_slot].flags |= DirtyFlag.NOTIFICATIONS


@kernel_function
def emit_event(
    tables: Tables, actor_slot: int, tag_index: int, instigator_handle: int, magnitude: float
) -> None:
    event = tables.events[allocate_row(tables, tables.events.header)]
    event.actor = tables.handles[actor_slot]
    event.batch = tables.frame_state.batch
    event.instigator = instigator_handle
    event.magnitude = magnitude
    event.tag = tag_index
    if tables.tags[tag_index].has_listeners:
        add_notification(
            tables, actor_slot, NotificationType.EVENT, tag_index, instigator_handle, magnitude
        )

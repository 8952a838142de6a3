"""Live durations: stage 2 reads the new duration, and then scales the remaining time."""

from prowess.kernel.core.actor_rows import get_instance
from prowess.kernel.core.dirty_flags import schedule_timer_check
from prowess.kernel.core.math import is_missing
from prowess.kernel.core.tasks import load_instance_context, pop_task, push_task
from prowess.kernel.core.variables import get_instance_variable, set_instance_variable
from prowess.kernel.effects.states import on_end_time_changed
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.evaluation.segment_trees import invalidate_instance
from prowess.kernel.intrinsics import kernel_function
from prowess.kernel.layout.enums import NEVER, NONE
from prowess.kernel.layout.state import EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.layout.time_units import convert_to_flicks


@kernel_function
def scale_end_time(tables: Tables, end_time: int, old_flicks: int, new_flicks: int) -> int:
    """Return `end_time` with its remaining time multiplied by `new_flicks / old_flicks`."""
    now = tables.clock.now
    if end_time <= now or old_flicks <= 0:
        return end_time
    remaining_flicks = float(end_time - now) * max(new_flicks, 0) / old_flicks
    return now + int(min(remaining_flicks + 0.5, NEVER // 2))


@kernel_function
def read_live_duration(tables: Tables, actor_slot: int, index: int) -> bool:
    """Store the instance's duration as it is now. Return True if it is not the one in force."""
    instance = get_instance(tables, actor_slot, index)
    effect = tables.effects[instance.effect]
    if effect.live_duration_term == NONE:
        return False
    task = push_task(tables, TaskType.REFRESH_CAPTURES, actor_slot, 0)
    load_instance_context(tables, task, index)
    seconds = evaluate_magnitude(tables, task, effect.duration)
    pop_task(tables, task)
    set_instance_variable(tables, instance, effect.live_duration_term, seconds)
    return convert_to_flicks(seconds) != instance.duration


@kernel_function
def apply_live_duration(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    """Put the duration that `read_live_duration` stored in force."""
    term = tables.effects[instance.effect].live_duration_term
    if term == NONE or is_missing(get_instance_variable(tables, instance, term)):
        return
    duration_flicks = convert_to_flicks(get_instance_variable(tables, instance, term))
    if duration_flicks != instance.duration:
        instance.end_time = scale_end_time(
            tables, instance.end_time, instance.duration, duration_flicks
        )
        instance.duration = max(duration_flicks, 1)
        invalidate_instance(tables, actor_slot, instance)
        on_end_time_changed(tables, actor_slot)
        schedule_timer_check(tables, actor_slot, instance.end_time)

"""Pushes: displacement of an actor over the duration of an effect."""

from prowess.kernel.core.actor_rows import ensure_controls
from prowess.kernel.core.dirty_flags import schedule_timer_check, set_actor_flag
from prowess.kernel.core.math import compute_cosine, compute_sine, replace_non_finite
from prowess.kernel.core.variables import (
    get_instance_variable,
    get_variable_or_default,
    set_instance_variable,
)
from prowess.kernel.evaluation.formulas import evaluate_magnitude
from prowess.kernel.intrinsics import kernel_function, outlined_function, sqrt
from prowess.kernel.layout.enums import BuiltinTerm
from prowess.kernel.layout.state import ActivationState, ActorFlag, EffectInstance
from prowess.kernel.layout.tables import Tables
from prowess.kernel.layout.tasks import Task


@kernel_function
def start_push(tables: Tables, task: Task, instance: EffectInstance) -> None:
    """Store the displacement per flick: away from the origin, or backwards if at the origin."""
    body = tables.bodies[task.actor_slot]
    x = body.x - get_variable_or_default(tables, task, BuiltinTerm.ORIGIN_X, body.x)
    z = body.z - get_variable_or_default(tables, task, BuiltinTerm.ORIGIN_Z, body.z)
    length = sqrt(x * x + z * z)
    if not length > 0.0:
        x = -compute_sine(tables, body.yaw)
        z = -compute_cosine(tables, body.yaw)
        length = 1.0
    scale = evaluate_magnitude(tables, task, tables.effects[instance.effect].push) / (
        length * instance.duration
    )
    set_instance_variable(tables, instance, BuiltinTerm.PUSH_X, replace_non_finite(x * scale))
    set_instance_variable(tables, instance, BuiltinTerm.PUSH_Z, replace_non_finite(z * scale))
    set_instance_variable(
        tables, instance, BuiltinTerm.PUSHED, tables.clock.now - instance.start_time
    )
    schedule_timer_check(tables, task.actor_slot, tables.clock.now)


@outlined_function
def advance_push(tables: Tables, actor_slot: int, instance: EffectInstance) -> None:
    elapsed_flicks = float(min(tables.clock.now, instance.end_time) - instance.start_time)
    delta_flicks = elapsed_flicks - get_instance_variable(tables, instance, BuiltinTerm.PUSHED)
    set_instance_variable(tables, instance, BuiltinTerm.PUSHED, elapsed_flicks)
    if delta_flicks > 0.0 and instance.activation_state == ActivationState.ACTIVE:
        controls = ensure_controls(tables, actor_slot)
        controls.push_x += (
            get_instance_variable(tables, instance, BuiltinTerm.PUSH_X) * delta_flicks
        )
        controls.push_z += (
            get_instance_variable(tables, instance, BuiltinTerm.PUSH_Z) * delta_flicks
        )
        controls.pushed = True
        tables.single_playback_rows[actor_slot] = 0
        set_actor_flag(tables, actor_slot, ActorFlag.MONTAGES)

"""The kernel row field behind each column of the file format.

Column names are fixed by the format and hashed by checksums. Row fields can be renamed freely.
"""

from typing import Any, cast

from prowess.kernel.layout.state import (
    AbilityInstance,
    Activity,
    AttributeValue,
    Body,
    Clock,
    Controls,
    EffectInstance,
    FreeSlot,
    Grant,
    Notification,
    PendingWait,
    Playback,
    Projectile,
    TagCount,
    Variable,
)
from prowess.kernel.layout.tasks import Request
from prowess.world.state.schema import VARIABLE_TABLES


def _get_field_names(**fields: object) -> dict[str, str]:
    """Return the name of each ctypes field, which is also its name in the row's NumPy dtype."""
    return {column: cast(Any, field).name for column, field in fields.items()}


ROW_FIELDS = {
    "clock": _get_field_names(
        now=Clock.now,
        frame=Clock.frame,
        seed=Clock.seed,
        spawned=Clock.spawn_count,
        projectile_count=Clock.projectile_count,
        obstacle_count=Clock.obstacle_count,
    ),
    "actors": _get_field_names(
        kind=Body.kind,
        x=Body.x,
        y=Body.y,
        z=Body.z,
        yaw=Body.yaw,
        radius=Body.radius,
        root_motion_scale=Body.root_motion_scale,
        team=Body.team,
        zone=Body.zone,
    ),
    "attributes": _get_field_names(base=AttributeValue.base, current=AttributeValue.current),
    "graves": _get_field_names(
        slot=FreeSlot.slot, top_owner=FreeSlot.top_owner, frame=FreeSlot.frame
    ),
    "loose_tags": _get_field_names(tag=TagCount.tag, count=TagCount.loose),
    "grants": _get_field_names(
        ability=Grant.ability,
        level=Grant.level,
        holder=Grant.granting_effect_id,
        on_removal=Grant.on_removal,
    ),
    "effects": _get_field_names(
        effect=EffectInstance.effect,
        id=EffectInstance.id,
        source=EffectInstance.source,
        level=EffectInstance.level,
        stacks=EffectInstance.stacks,
        switch=EffectInstance.activation_state,
        since=EffectInstance.start_time,
        end=EffectInstance.end_time,
        duration=EffectInstance.duration,
        next_period=EffectInstance.next_period,
    ),
    "runs": _get_field_names(
        ability=AbilityInstance.ability,
        id=AbilityInstance.id,
        target=AbilityInstance.target,
        level=AbilityInstance.level,
        since=AbilityInstance.start_time,
        committed=AbilityInstance.committed,
        holding=AbilityInstance.tags_applied,
        montage_done=AbilityInstance.montage_done,
        aimed=AbilityInstance.aimed,
    ),
    "waits": _get_field_names(
        wait=PendingWait.wait,
        run=PendingWait.ability_instance_id,
        mark=PendingWait.timestamp,
        amount=PendingWait.amount,
        was=PendingWait.previous_state,
    ),
    "notes": _get_field_names(
        kind=Notification.kind,
        subject=Notification.asset_index,
        instigator=Notification.instigator,
        magnitude=Notification.magnitude,
        waited=Notification.wait_visibility,
        triggered=Notification.triggered,
    ),
    "playbacks": _get_field_names(
        montage=Playback.montage,
        section=Playback.section,
        ability=Playback.ability,
        run=Playback.ability_instance_id,
        position=Playback.position,
        jump=Playback.jump,
        since=Playback.start_time,
        played_at=Playback.played_at,
        elapsed=Playback.elapsed,
        rate=Playback.rate,
        scale=Playback.scale,
        paused=Playback.paused,
        stopping=Playback.stopping,
        blending=Playback.blending,
        jump_announces=Playback.jump_emits_event,
    ),
    "controls": _get_field_names(
        buttons=Controls.buttons,
        buttons_seen=Controls.previous_buttons,
        aim=Controls.aim,
        aims_at_point=Controls.aims_at_point,
        aim_x=Controls.aim_x,
        aim_z=Controls.aim_z,
        maker=Controls.owner,
        frozen_at=Controls.disabled_at,
        despawn_at=Controls.despawn_at,
        push_x=Controls.push_x,
        push_z=Controls.push_z,
        pushed=Controls.pushed,
        credits_owner=Controls.credits_owner,
        top_owner=Controls.top_owner,
        advanced=Controls.advanced_flicks,
        sequences=Controls.sequence_cursors,
    ),
    "projectiles": _get_field_names(
        delivery=Projectile.delivery,
        ability=Projectile.ability,
        source=Projectile.source,
        sender=Projectile.sender,
        target=Projectile.target,
        frame=Projectile.frame,
        x=Projectile.x,
        z=Projectile.z,
        heading_x=Projectile.heading_x,
        heading_z=Projectile.heading_z,
        origin_x=Projectile.origin_x,
        origin_z=Projectile.origin_z,
        speed=Projectile.speed,
        left=Projectile.remaining_distance,
        radius=Projectile.radius,
        blast=Projectile.blast,
        hits_left=Projectile.remaining_hits,
        level=Projectile.level,
        team=Projectile.team,
        zone=Projectile.zone,
        id=Projectile.id,
        y=Projectile.y,
        slope=Projectile.slope,
        hop_count=Projectile.hop_count,
        bounce_count=Projectile.bounce_count,
    ),
    "requests": _get_field_names(
        verb=Request.task_type,
        actor=Request.actor_handle,
        other=Request.other_handle,
        sender=Request.sender,
        subject=Request.asset_index,
        amount=Request.amount,
        level=Request.level,
        ability=Request.ability,
        budget=Request.budget,
        depth=Request.depth,
    ),
    "run_effects": _get_field_names(id=Variable.key),
    "links": _get_field_names(section=Variable.key, next=Variable.value),
    **dict.fromkeys(VARIABLE_TABLES, _get_field_names(key=Variable.key, value=Variable.value)),
}
"""`ROW_FIELDS[table][column]` is a row field name. Export and install compute the other columns."""

ACTIVITY_LISTS = {
    "runs": AbilityInstance,
    "waits": PendingWait,
    "notes": Notification,
    "playbacks": Playback,
}
"""The row type of each table that the kernel stores as a list in an actor's activity row."""
ACTIVITY_SPAN_FIELDS = _get_field_names(
    runs=Activity.ability_instances,
    waits=Activity.waits,
    notes=Activity.notifications,
    playbacks=Activity.playbacks,
)

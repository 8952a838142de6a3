"""Mappings from YAML keys and values to kernel enums, so that either can be renamed alone."""

from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.enums import (
    ActionType,
    CasterMode,
    DeliveryParameter,
    DeliveryShape,
    GrantRemovalPolicy,
    MaxChangePolicy,
    ModifierOperation,
    MontageEventType,
    ProcPolicy,
    ReactionCause,
    SpawnLocation,
    StackBy,
    StackDurationPolicy,
    StackExpiryPolicy,
    TargetingMode,
    TeamFilter,
    TriggerType,
    WaitType,
)

MODIFIER_OPERATIONS = {
    "add": ModifierOperation.ADD,
    "multiply": ModifierOperation.MULTIPLY,
    "divide": ModifierOperation.DIVIDE,
    "compound": ModifierOperation.COMPOUND,
    "override": ModifierOperation.OVERRIDE,
}
STACKING_SCOPES = {
    "target": StackBy.TARGET,
    "source": StackBy.SOURCE,
}
STACK_DURATION_POLICIES = {
    "refresh": StackDurationPolicy.REFRESH,
    "keep": StackDurationPolicy.KEEP,
    "extend": StackDurationPolicy.EXTEND,
}
STACK_EXPIRY_POLICIES = {
    "clear": StackExpiryPolicy.CLEAR,
    "remove_one": StackExpiryPolicy.REMOVE_ONE,
    "refresh": StackExpiryPolicy.REFRESH,
}
GRANT_REMOVAL_POLICIES = {
    "cancel": GrantRemovalPolicy.CANCEL,
    "finish": GrantRemovalPolicy.FINISH,
    "keep": GrantRemovalPolicy.KEEP,
}
REACTION_CAUSES = {
    "incoming": ReactionCause.INCOMING,
    "received": ReactionCause.RECEIVED,
    "dealt": ReactionCause.DEALT,
    "event": ReactionCause.EVENT,
    "gaining": ReactionCause.GAINING,
    "activated": ReactionCause.ACTIVATED,
}
PROC_POLICIES = {True: ProcPolicy.DEFAULT, "all": ProcPolicy.ALL, False: ProcPolicy.NONE}
MAX_CHANGE_POLICIES = {
    "clamp": MaxChangePolicy.CLAMP,
    "fill": MaxChangePolicy.FILL,
    "shift": MaxChangePolicy.SHIFT,
    "scale": MaxChangePolicy.SCALE,
}
ABILITY_ACTION_TYPES = {
    "end": ActionType.END,
    "cancel": ActionType.CANCEL,
    "commit": ActionType.COMMIT,
    "deliver": ActionType.DELIVER,
    "stop_montage": ActionType.STOP_MONTAGE,
    "jump": ActionType.JUMP,
    "link": ActionType.LINK,
}
"""Actions that operate on the ability that contains them."""
SPAWN_LOCATIONS = {
    "self": SpawnLocation.SELF,
    "point": SpawnLocation.POINT,
    "target": SpawnLocation.TARGET,
}
WAIT_TYPES = {
    "delay": WaitType.DELAY,
    "tag_present": WaitType.TAG_PRESENT,
    "tag_absent": WaitType.TAG_ABSENT,
    "tag_added": WaitType.TAG_ADDED,
    "tag_removed": WaitType.TAG_REMOVED,
    "attribute_above": WaitType.ATTRIBUTE_ABOVE,
    "attribute_below": WaitType.ATTRIBUTE_BELOW,
    "event": WaitType.EVENT,
    "effect_applied": WaitType.EFFECT_APPLIED,
    "input_held": WaitType.INPUT_HELD,
    "input_pressed": WaitType.INPUT_PRESSED,
    "input_released": WaitType.INPUT_RELEASED,
    "input_double_tap": WaitType.INPUT_DOUBLE_TAP,
    "montage_done": WaitType.MONTAGE_DONE,
}
TRIGGER_TYPES = {
    "event": TriggerType.EVENT,
    "tag_added": TriggerType.TAG_ADDED,
    "tag_present": TriggerType.TAG_PRESENT,
}
CASTER_MODES = {
    "input": CasterMode.INPUT,
    "held": CasterMode.AUTO,
    "every": CasterMode.EVERY,
    "auto": CasterMode.AUTO,
}
CASTER_TARGETS = {
    "aim": TargetingMode.AIM,
    "self": TargetingMode.SELF,
    "nearest": TargetingMode.NEAREST,
}
DELIVERY_SHAPES = {
    "target": DeliveryShape.TARGET,
    "area": DeliveryShape.AREA,
    "arc": DeliveryShape.ARC,
    "nearest": DeliveryShape.NEAREST,
    "projectile": DeliveryShape.PROJECTILE,
}
DELIVERY_TEAM_FILTERS = {
    "enemies": TeamFilter.ENEMIES,
    "allies": TeamFilter.ALLIES,
    "all": TeamFilter.ALL,
}
DELIVERY_PARAMETERS = {
    "range": DeliveryParameter.RANGE,
    "radius": DeliveryParameter.RADIUS,
    "angle": DeliveryParameter.ANGLE,
    "count": DeliveryParameter.COUNT,
    "speed": DeliveryParameter.SPEED,
    "spread": DeliveryParameter.SPREAD,
    "pierce": DeliveryParameter.PIERCE,
    "blast": DeliveryParameter.BLAST,
    "hops": DeliveryParameter.HOPS,
}
MONTAGE_EVENT_TYPES = {
    "started": MontageEventType.STARTED,
    "section_changed": MontageEventType.SECTION_CHANGED,
    "notify_end": MontageEventType.NOTIFY_END,
    "notify_begin": MontageEventType.NOTIFY_BEGIN,
    "notify": MontageEventType.NOTIFY,
    "blending_out": MontageEventType.BLENDING_OUT,
    "ended": MontageEventType.ENDED,
    "interrupted": MontageEventType.INTERRUPTED,
}
ABILITY_PROPERTIES = {
    "cooldown": AbilityProperty.COOLDOWN,
    "charges": AbilityProperty.CHARGES,
    "cost": AbilityProperty.COST,
    "delay": AbilityProperty.DELAY,
    "rate": AbilityProperty.RATE,
    "range": AbilityProperty.RANGE,
    "radius": AbilityProperty.RADIUS,
    "angle": AbilityProperty.ANGLE,
    "count": AbilityProperty.COUNT,
    "spread": AbilityProperty.SPREAD,
    "speed": AbilityProperty.SPEED,
    "pierce": AbilityProperty.PIERCE,
    "hops": AbilityProperty.HOPS,
    "blast": AbilityProperty.BLAST,
}

"""Abilities, with their cooldowns, triggers and waits."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from prowess.assets.models.actions import Actions, Delivery
from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_STRING,
    Flag,
    Model,
    Name,
    Names,
    Number,
    OneOfModel,
    Tags,
    Text,
    TrueOrNone,
    allow_shorthand,
    allow_single_item,
    dict_field,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.magnitudes import Magnitude, MagnitudeForm, Query, Values


class Cooldown(Model):
    """The minimum time between uses of an ability."""

    duration: Magnitude = required_field("Seconds; 0 or less is no cooldown.")
    tags: Tags = list_field("Owned during the cooldown; abilities with a common tag share it.")
    charges: Magnitude = optional_field(
        "Maximum number of charges; they recharge one at a time.", 1.0
    )


class Trigger(OneOfModel):
    """Requests an activation for the next frame."""

    KINDS: ClassVar = ("event", "tag_added", "tag_present")

    event: Name | None = optional_field("The actor receives an event with exactly this tag.")
    tag_added: Name | None = optional_field("The actor gains exactly this tag.")
    tag_present: Name | None = optional_field(
        "Like tag_added, and ends the ability when the tag is removed."
    )


_Threshold = Annotated[Values, Field(min_length=1, max_length=1)]


class Wait(OneOfModel):
    """A condition that a running ability waits for, and the actions to run when it is met."""

    KINDS: ClassVar = (
        *("delay", "tag_present", "tag_absent", "tag_added", "tag_removed"),
        *("attribute_above", "attribute_below", "event", "effect_applied"),
        *("input_held", "input_pressed", "input_released", "input_double_tap", "montage_done"),
    )

    delay: Magnitude | None = optional_field("Seconds since the start.")
    tag_present: Name | None = optional_field("The actor owns exactly this tag.")
    tag_absent: Name | None = optional_field("The actor does not own exactly this tag.")
    tag_added: Name | None = optional_field("The actor has gained this tag.")
    tag_removed: Name | None = optional_field("The actor has lost this tag.")
    attribute_above: _Threshold | None = optional_field("{Attribute: value}: at or above it.")
    attribute_below: _Threshold | None = optional_field("{Attribute: value}: at or below it.")
    event: Name | None = optional_field("The actor received an event with exactly this tag.")
    effect_applied: Name | None = optional_field("This effect, or any, was applied to the actor.")
    input_held: Magnitude | None = optional_field("The button has been down for this many seconds.")
    input_pressed: TrueOrNone = optional_field("The button was pressed.")
    input_released: TrueOrNone = optional_field("The button was released.")
    input_double_tap: Magnitude | None = optional_field("Two presses within this many seconds.")
    montage_done: TrueOrNone = optional_field(
        "The ability's montage has ended or been interrupted."
    )

    do: Actions = required_field("One action or a list.")
    repeat: Flag = optional_field("Run the actions every time, instead of once.", False)
    require: Query | None = optional_field("The wait stays pending until the owner matches this.")
    buffer: Magnitude | None = optional_field("Seconds for which a press is buffered.")


class MontageEvent(Model):
    """Binds a notify to a gameplay event."""

    notify: Name = required_field("A notify or notify state of the ability's montages.")
    event: Name | None = optional_field("Sent at the notify, or as the state begins.")
    end_event: Name | None = optional_field("Sent as the state ends.")


def _expand_cooldown(value: Any) -> Any:
    if isinstance(value, dict) and value.keys().isdisjoint(MagnitudeForm.KINDS):
        return value
    return value if type(value) is Cooldown else {"duration": value}


_Cooldown = Annotated[Cooldown, allow_shorthand(_expand_cooldown, Magnitude | Cooldown)]
_Cost = Annotated[Annotated[Name, IF_BRANCH] | Annotated[Values, ELSE_BRANCH], IS_STRING]


class Ability(Model):
    """A gameplay ability: activation rules, cost, cooldown and behaviour."""

    text: Text | None = optional_field("Its tooltip, with placeholders such as {cooldown}.")
    tags: Tags = list_field("Describe the ability, for cancelling and blocking.")
    cost: _Cost | None = optional_field("{Attribute: amount} to pay, or an instant effect's name.")
    cooldown: _Cooldown | None = optional_field("Seconds, or {duration, tags, charges}.")
    require: Query | None = optional_field("The owner must match.")
    blocked_by: Tags = list_field("Blocked while the owner has any of these.")
    cancelled_by: Tags = list_field("Blocked and cancelled while the owner has any of these.")
    require_target: Query | None = optional_field("The request's target must match.")
    cancel_abilities: Tags = list_field("At commit, cancels running abilities with these tags.")
    block_abilities: Tags = list_field("While it runs, blocks abilities with these tags.")
    owned_tags: Tags = list_field("The owner has these from commit to end.")
    self_effects: Names = list_field("Applied to the owner at commit; they outlast the ability.")
    while_active: Names = list_field("Applied to the owner at commit; removed when it ends.")
    instancing: Literal["per_actor", "per_execution"] = optional_field(
        "Whether several instances can run concurrently on one actor.", "per_actor"
    )
    commit: Literal["on_activate", "explicit"] = optional_field(
        "When the cost is paid and the effects are applied.", "on_activate"
    )
    stay_active: Flag = optional_field("Run until ended, even with no waits.", False)
    input: Name | None = optional_field("The button that its waits read.")
    values: Values = dict_field("Caller values computed at commit and at each deliver.")
    on_activate: Actions = list_field("Run at activation, before any commit.")
    triggers: Annotated[list[Trigger], allow_single_item(Trigger)] = list_field(
        "Conditions that activate it automatically."
    )
    waits: Annotated[list[Wait], allow_single_item(Wait)] = list_field(
        "Conditions and actions that are evaluated while it runs."
    )
    montages: Names = list_field("Level n plays the nth; higher levels play the last.")
    montage_events: Annotated[list[MontageEvent], allow_single_item(MontageEvent)] = list_field(
        "Notifies to send as gameplay events."
    )
    montage_ended_event: Name | None = optional_field("Sent when the montage plays to its end.")
    stop_montage_on_end: Flag = optional_field("Stop the montage when the ability ends.", True)
    root_motion_scale: Number = optional_field("Multiplier for its montages' root motion.", 1.0)
    delivery: Delivery | None = optional_field("How it finds targets and applies effects to them.")

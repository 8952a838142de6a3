"""Actions, shared by waits, follow-ups and reactions, and the deliveries that they fire."""

from typing import Annotated, Any, ClassVar, Literal, get_args

from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_BOOLEAN,
    IS_MAPPING,
    Flag,
    Model,
    Name,
    Names,
    OneOfModel,
    Tags,
    TrueOrNone,
    allow_shorthand,
    allow_single_item,
    dict_field,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.magnitudes import Magnitude, Query, Values

_ArgumentlessAction = Literal["end", "cancel", "commit", "deliver", "stop_montage", "despawn"]
ARGUMENTLESS_ACTIONS: tuple[str, ...] = get_args(_ArgumentlessAction)


class HitEffect(Model):
    """An effect of a delivery that adds several stacks."""

    effect: Name = required_field("The effect to apply.")
    stacks: Magnitude | None = optional_field("Stacks to add, read at each hit. Default: 1.")


_HitEffect = Annotated[Annotated[HitEffect, IF_BRANCH] | Annotated[Name, ELSE_BRANCH], IS_MAPPING]


class Delivery(Model):
    """Finds targets and applies effects to them."""

    shape: Literal["target", "area", "arc", "nearest", "projectile"] = optional_field(
        "The hit test: the request's target, a circle, a wedge, the nearest, or a projectile.",
        "target",
    )
    effects: Annotated[list[_HitEffect], allow_single_item(_HitEffect)] = list_field(
        "Applied to each actor hit, in order."
    )
    range: Magnitude | None = optional_field(
        "Maximum distance to the target, search distance, or flight distance."
    )
    radius: Magnitude | None = optional_field("Size of an area or arc, or of a projectile itself.")
    angle: Magnitude | None = optional_field("An arc's full width in degrees.")
    count: Magnitude | None = optional_field(
        "Number of nearest targets or projectiles; the maximum number of hits for area and arc."
    )
    center: Literal["owner", "target"] = optional_field("Where an area is centred.", "owner")
    affects: Literal["enemies", "allies", "all"] | None = optional_field(
        "Which teams are hit. Default: enemies, or all for shape target."
    )
    include_self: Flag = optional_field("Whether the owner can be hit.", False)
    hit_required_tags: Query | None = optional_field("Only actors that match are hit.")
    hit_ignored_tags: Tags = list_field("Actors with any of these are not hit.")
    speed: Magnitude | None = optional_field("A projectile's distance per second.")
    spread: Magnitude | None = optional_field("Full width in degrees of a fan of projectiles.")
    pierce: Magnitude | None = optional_field("Number of actors that a projectile passes through.")
    homing: Flag = optional_field("Whether a projectile turns toward its target.", False)
    blast: Magnitude | None = optional_field("Hits all within this radius of the impact.")
    hops: Magnitude | None = optional_field("Number of times that it chains to a new target.")

    @property
    def effect_names(self) -> list[str]:
        return [entry if isinstance(entry, str) else entry.effect for entry in self.effects]

    bounce: Magnitude | None = optional_field("Number of obstacles that mirror a projectile.")
    on_end: Actions = list_field("deliver and spawn actions, run where a projectile is spent.")
    height: Magnitude | None = optional_field("Maximum vertical gap to a target. Default: reach.")
    ignore_obstacles: Flag = optional_field("Whether it passes through obstacles.", False)


class Link(Model):
    """Changes what follows a montage section."""

    section: Name = required_field("The section whose link changes.")
    next: Name = required_field("The section to follow it, or end.")


_TrueOrNames = Annotated[
    Annotated[Literal[True], IF_BRANCH] | Annotated[Names, ELSE_BRANCH], IS_BOOLEAN
]
_TrueOrDelivery = Annotated[
    Annotated[Literal[True], IF_BRANCH] | Annotated[Delivery, ELSE_BRANCH], IS_BOOLEAN
]


class Action(OneOfModel):
    """One step of a wait, a follow-up or a reaction."""

    KINDS: ClassVar = (
        *ARGUMENTLESS_ACTIONS,
        *("apply", "effect", "send", "event", "jump", "link", "remove", "remove_tagged"),
        *("cooldown", "activate", "spawn"),
    )
    KINDS_BY_DEPENDENT_KEY: ClassVar = {
        "magnitude": ("send", "event"),
        "stacks": ("remove", "effect", "apply"),
        "credit": ("spawn", "deliver"),
        "count": ("remove_tagged",),
        "add": ("cooldown",),
        "reset": ("cooldown",),
        "at": ("spawn",),
        "lifetime": ("spawn",),
    }

    end: TrueOrNone = optional_field("End the ability.")
    cancel: _TrueOrNames | None = optional_field("Cancel this ability, or others by name or tags.")
    commit: TrueOrNone = optional_field("Commit the ability.")
    deliver: _TrueOrDelivery | None = optional_field(
        "Fire the ability's delivery, or the specified one."
    )
    stop_montage: TrueOrNone = optional_field("Stop the ability's montage.")
    despawn: TrueOrNone = optional_field("Remove the actor at the start of the next frame.")
    apply: Name | None = optional_field("Apply this effect with the holder as source, at level 1.")
    effect: Name | None = optional_field(
        "Apply this effect with the same source, level and values."
    )
    send: Name | None = optional_field("Send this gameplay event.")
    event: Name | None = optional_field("The same as send.")
    jump: Name | None = optional_field("Jump the ability's montage to this section.")
    link: Link | None = optional_field("Change what follows a section of the ability's montage.")
    remove: Name | None = optional_field("Remove this effect, or self.")
    remove_tagged: Tags | None = optional_field("Remove effects with these tags, newest first.")
    cooldown: Names | None = optional_field("Change the cooldown of abilities, by name or tags.")
    activate: Name | None = optional_field("Request this ability.")
    spawn: Name | None = optional_field("Spawn an actor of this kind.")

    magnitude: Magnitude | None = optional_field("The event's magnitude. Default: 0.")
    stacks: Magnitude | None = optional_field(
        "Stacks to add (default: 1) or remove (default: all)."
    )
    count: Magnitude | None = optional_field("How many effects to remove. Default: all.")
    add: Magnitude | None = optional_field("Seconds to add to the cooldown; negative shortens it.")
    reset: Flag = optional_field("End the cooldown.", False)
    at: Literal["self", "point", "target"] = optional_field("Where the new actor appears.", "self")
    lifetime: Magnitude | None = optional_field("Seconds until the new actor despawns.")

    credit: Literal["owner", "source"] | None = optional_field(
        "The source of the hits: owner for a spawned actor's, source for a state action's."
    )

    when: Magnitude | None = optional_field("A formula; the action is skipped when it is 0.")
    to: Literal["self", "target", "source", "owner", "source_owner"] | None = optional_field(
        "The actor to act on."
    )
    values: Values = dict_field("Caller values to pass on.")
    source_tags: Query | None = optional_field("In effects: only if the source matches.")
    target_tags: Query | None = optional_field("In effects: only if the target matches.")


def _expand_action(value: Any) -> Any:
    if isinstance(value, str):
        return {value: True} if value in ARGUMENTLESS_ACTIONS else {"effect": value}
    return value


_Action = Annotated[Action, allow_shorthand(_expand_action, _ArgumentlessAction | Name | Action)]
Actions = Annotated[list[_Action], allow_single_item(_Action)]
Delivery.model_rebuild()

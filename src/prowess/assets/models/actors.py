"""Attributes, states and the kinds of actor that can be spawned."""

from typing import Annotated, Any, ClassVar, Literal

from prowess.assets.models.actions import Actions
from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_STRING,
    Flag,
    Integer,
    Model,
    Name,
    Names,
    NonNegativeNumber,
    Number,
    OneOfModel,
    Seconds,
    Tags,
    Text,
    TrueOrNone,
    allow_scalar_for_key,
    allow_shorthand,
    allow_single_item,
    dict_field,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.magnitudes import Magnitude
from prowess.assets.models.terrain import Distance, Locomotion, Movement

_NumberOrString = Annotated[Annotated[Name, IF_BRANCH] | Annotated[Number, ELSE_BRANCH], IS_STRING]


class Attribute(Model):
    """A number that every actor has."""

    base: Number = optional_field("The initial value.", 0.0)
    min: Number | None = optional_field("The minimum value.")
    max: _NumberOrString | None = optional_field(
        "The maximum value: a number, or another attribute."
    )
    on_max_change: Literal["clamp", "fill", "shift", "scale"] = optional_field(
        "How the base value follows a change of the attribute that is its maximum.", "clamp"
    )
    derived: _NumberOrString | None = optional_field(
        "A formula over other attributes that defines the base value."
    )


class State(Model):
    """A tag that an actor owns while a formula is true."""

    when: Magnitude | None = optional_field(
        "A formula such as target.Health <= 0. If omitted, the tag is granted like any other."
    )
    untargetable: Flag = optional_field(
        "Only queries that name the state can target the actor.", False
    )
    locks: Names | None = optional_field(
        "Attributes that no execution raises. Default: X, if it is untargetable at target.X <= n."
    )
    on_gain: Actions = list_field("Run when the actor gains the state, except at spawn.")
    on_loss: Actions = list_field("Run when the actor loses the state.")


class Ranking(OneOfModel):
    """Selects the actor in range for which a formula is lowest or highest."""

    KINDS: ClassVar = ("lowest", "highest")

    lowest: Magnitude | None = optional_field("A formula; target is the candidate.")
    highest: Magnitude | None = optional_field("A formula; target is the candidate.")


_Targeting = Annotated[
    Annotated[Literal["aim", "nearest", "self"], IF_BRANCH] | Annotated[Ranking, ELSE_BRANCH],
    IS_STRING,
]
FoeSelection = Annotated[
    Annotated[Literal["nearest"], IF_BRANCH] | Annotated[Ranking, ELSE_BRANCH], IS_STRING
]


class SequenceStep(Model):
    """One cast of a sequence or an opener."""

    ability: Name = required_field("The ability to request.")
    target: _Targeting | None = optional_field("Default: its sequence's, or aim.")


_Step = Annotated[SequenceStep, allow_scalar_for_key("ability", Name | SequenceStep)]
SequenceSteps = Annotated[list[_Step], allow_single_item(_Step)]


class _CastRule(OneOfModel):
    when: Magnitude | None = optional_field("A formula; nothing is requested when it is 0.")
    target: _Targeting = optional_field("aim, nearest, self, {lowest: F} or {highest: F}.", "aim")


class Priority(_CastRule):
    """An entry of a priority list. Each frame, only the first entry that can activate does."""

    KINDS: ClassVar = ("ability", "sequence")
    KINDS_BY_DEPENDENT_KEY: ClassVar = {"strict": ("sequence",)}

    ability: Name | None = optional_field("The ability to request.")
    sequence: SequenceSteps | None = optional_field("Abilities in order. `when` gates the first.")
    strict: Flag = optional_field("Later entries wait while the sequence is running.", True)


class Caster(_CastRule):
    """Requests an ability automatically, without game code."""

    KINDS: ClassVar = ("input", "held", "every", "auto")

    ability: Name = required_field("The ability to request.")
    input: Name | None = optional_field("When this button is pressed.")
    held: Name | None = optional_field("Whenever possible while this button is down.")
    every: Magnitude | None = optional_field("At this interval in seconds, from spawn.")
    auto: TrueOrNone = optional_field("Whenever possible.")


def _expand_abilities(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        return dict.fromkeys(names, 1)
    return value


_AbilityLevels = dict[Name, Integer]
AbilityGrants = Annotated[
    _AbilityLevels, allow_shorthand(_expand_abilities, Names | _AbilityLevels)
]


class ActorKind(Model):
    """The initial state of a spawned actor."""

    text: Text | None = optional_field("Its tooltip, with placeholders such as {attributes.Mana}.")
    extends: Name | None = optional_field("A kind whose keys this one inherits.")
    profile: Name | None = optional_field("Shared base values.")
    attributes: dict[Name, Number] = dict_field("Base values, overriding the profile's.")
    abilities: AbilityGrants = dict_field("A list of abilities, or {Ability: level}.")
    tags: Tags = list_field("Owned from spawn.")
    effects: Names = list_field("Applied at spawn at level 1, with the actor as the source.")
    team: Integer = optional_field("0 means no team: hostile to every other actor.", 0)
    radius: NonNegativeNumber = optional_field("Collision radius, for deliveries.", 0.0)
    height: Distance | None = optional_field("It spans y to y + height. Default: a point.")
    movement: Locomotion | None = optional_field("Default: the game moves it.")
    foe: FoeSelection | None = optional_field(
        "The enemy that it aims at and faces: nearest, {lowest: F} or {highest: F}."
    )
    move: Movement | None = optional_field("Keeps its foe in range, by writing its `move`.")
    rethink: Seconds = optional_field("Seconds between selections of its foe.", 0.0)
    root_motion_scale: Number = optional_field("Multiplier for root motion displacement.", 1.0)
    casters: Annotated[list[Caster], allow_single_item(Caster)] = list_field(
        "Rules that request abilities automatically."
    )
    opener: SequenceSteps = list_field("Abilities to cast once, in order, before `priorities`.")
    priorities: Annotated[list[Priority], allow_single_item(Priority)] = list_field(
        "Each frame, the first of these that can activate does."
    )

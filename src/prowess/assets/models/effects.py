"""Effects and calculations."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from prowess.assets.models.actions import Actions
from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_BOOLEAN,
    Flag,
    Integer,
    Model,
    Name,
    Names,
    OneOfModel,
    Tags,
    Text,
    allow_scalar_for_key,
    allow_single_item,
    dict_field,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.magnitudes import AnyQuery, Magnitude, Query, Values


class Modifier(OneOfModel):
    """One change to one attribute."""

    KINDS: ClassVar = ("add", "multiply", "divide", "compound", "override")

    attribute: Name = required_field("The attribute to change.")
    add: Magnitude | None = optional_field("Added to the base.")
    multiply: Magnitude | None = optional_field("A factor; several combine additively.")
    divide: Magnitude | None = optional_field("A divisor; several combine additively.")
    compound: Magnitude | None = optional_field("A factor; several combine multiplicatively.")
    override: Magnitude | None = optional_field("Replaces the value.")
    source_tags: Query | None = optional_field("Applies only if the source matches at application.")
    target_tags: Query | None = optional_field("Applies only if the target matches at application.")
    group: Name | None = optional_field(
        "Among held modifiers in one group, only the strongest applies."
    )


Modifiers = Annotated[list[Modifier], allow_single_item(Modifier)]


class AbilityModifier(OneOfModel):
    """One change to the holder's matching abilities."""

    KINDS: ClassVar = (*Modifier.KINDS, "add_effects")
    KINDS_BY_DEPENDENT_KEY: ClassVar = {"property": Modifier.KINDS, "group": Modifier.KINDS}

    abilities: Annotated[Names, Field(min_length=1)] = required_field("Ability names or tags.")
    property: Name | None = optional_field(
        "cooldown, charges, cost, cost.ATTRIBUTE, delay, rate, values.NAME, or a delivery size."
    )
    add: Magnitude | None = optional_field("Added to the authored value.")
    multiply: Magnitude | None = optional_field("A factor; several combine additively.")
    divide: Magnitude | None = optional_field("A divisor; several combine additively.")
    compound: Magnitude | None = optional_field("A factor; several combine multiplicatively.")
    override: Magnitude | None = optional_field("Replaces the value.")
    add_effects: Annotated[Names, Field(min_length=1)] | None = optional_field(
        "Applied at each hit, after the delivery's own."
    )
    group: Name | None = optional_field("Only the strongest modifier of a group applies.")


class Calculation(Model):
    """Modifiers that share named terms, for executions."""

    let: Values = dict_field("Named formulas, which may use one another.")
    modifiers: Modifiers = list_field("Executed after the effect's own.")
    code: Name | None = optional_field("A function that the game registers; scripted runtime only.")


class GrantedAbility(Model):
    """An ability that an effect grants to its holder."""

    ability: Name = required_field("The ability to grant.")
    level: Integer | None = optional_field("Default: the effect's level.")
    on_removal: Literal["cancel", "finish", "keep"] = optional_field(
        "When the grant is removed: cancel the ability, let it finish, or keep it permanently.",
        "cancel",
    )


class Overflow(Model):
    """The behaviour of an application at the stack limit."""

    effects: Actions = list_field("Applied first.")
    deny: Flag = optional_field("Reject the application.", False)
    clear: Flag = optional_field("Remove all stacks and reject the application.", False)


class Stacking(Model):
    """Combines repeated applications into one instance with a stack count."""

    by: Literal["target", "source"] = optional_field("One stack, or one for each source.", "target")
    limit: Magnitude | None = optional_field("The maximum stack count. Default: no limit.")
    strength: Magnitude | None = optional_field("An application weaker than the stack is rejected.")
    duration: Literal["refresh", "keep", "extend"] = optional_field(
        "How a new stack changes the remaining time.", "refresh"
    )
    period: Literal["keep", "reset"] = optional_field(
        "Whether a new stack restarts the period.", "keep"
    )
    expiry: Literal["clear", "remove_one", "refresh"] = optional_field(
        "How the stacks change when the duration expires.", "clear"
    )
    overflow: Overflow | None = optional_field("The behaviour of an application at the limit.")


_ProcPolicy = Annotated[
    Annotated[Flag, IF_BRANCH] | Annotated[Literal["all"], ELSE_BRANCH], IS_BOOLEAN
]


class Reaction(OneOfModel):
    """Actions that an active effect runs immediately on an event or effect of its holder."""

    KINDS: ClassVar = ("incoming", "received", "dealt", "event", "gaining", "activated")
    KINDS_BY_DEPENDENT_KEY: ClassVar = {"block": ("incoming",)}

    incoming: Tags | None = optional_field(
        "An effect with these tags is about to be applied to the holder."
    )
    received: Tags | None = optional_field("An effect with these tags was applied to the holder.")
    dealt: Tags | None = optional_field("The holder applied an effect with these tags to an actor.")
    event: Tags | None = optional_field("The holder receives this gameplay event.")
    gaining: Names | None = optional_field("An execution is about to give the holder this state.")
    activated: Names | None = optional_field("The holder commits an ability, by name or tags.")
    procs: _ProcPolicy = optional_field(
        "false: its results raise no dealt or received; all: they also raise recursive reactions.",
        True,
    )
    block: Flag = optional_field("Reject the incoming effect and the rest of that hit.", False)
    when: Magnitude | None = optional_field("A formula; there is no reaction when it is 0.")
    chance: Magnitude | None = optional_field("Probability from 0 to 1.")
    cooldown: Magnitude | None = optional_field("Seconds before it can react again.")
    do: Actions = list_field("The actions to run.")


class Absorb(Model):
    """A pool that takes the losses of an attribute before its base value does."""

    attribute: Name = required_field("The attribute to protect.")
    amount: Magnitude = required_field("The size of the pool, computed at each application.")
    effects: Tags = list_field("Absorb only effects with these tags. Default: any.")


class Push(Model):
    """Moves the holder at constant speed over the effect's duration."""

    distance: Magnitude = required_field(
        "Displacement away from the effect's origin; negative pulls."
    )


_Grant = Annotated[GrantedAbility, allow_scalar_for_key("ability", Name | GrantedAbility)]


class Effect(Model):
    """A gameplay effect: an instant, duration-based or periodic change to an actor."""

    text: Text | None = optional_field("Its tooltip, with placeholders such as {duration}.")
    duration: Magnitude | None = optional_field(
        "Seconds, or infinite. If omitted, the effect is instant."
    )
    period: Magnitude | None = optional_field("Seconds between executions.")
    execute_on_apply: Flag = optional_field(
        "A periodic effect also executes on application.", False
    )
    modifiers: Modifiers = list_field("Held while active, or executed if instant or periodic.")
    ability_modifiers: Annotated[list[AbilityModifier], allow_single_item(AbilityModifier)] = (
        list_field("Change the holder's abilities while the effect is active.")
    )
    calculation: Name | None = optional_field("A calculation to run in each execution.")
    tags: Tags = list_field("Describe the effect; they are not granted to the actor.")
    grant_tags: Tags = list_field("The actor owns these while the effect is active.")
    grant_abilities: Annotated[list[_Grant], allow_single_item(_Grant)] = list_field(
        "Granted to the actor while the effect is active."
    )
    require: Query | None = optional_field("The target must match at application.")
    require_source: Query | None = optional_field("The source must match at application.")
    chance: Magnitude | None = optional_field("Probability of application, from 0 to 1.")
    ongoing: Query | None = optional_field("Inactive, with its period paused, while this is false.")
    inhibited_by: Tags = list_field(
        "Inactive while the actor has any of these; periods elapse without executing."
    )
    remove_when: AnyQuery | None = optional_field(
        "Removed when this is true; a list means any of them."
    )
    remove_effects: Tags = list_field("On application, removes effects with these tags.")
    immune_to: Tags = list_field("Rejects incoming effects with these tags.")
    stacking: Stacking | None = optional_field("If omitted, each application creates an instance.")
    conditional: Actions = list_field("Run after the effect is applied.")
    on_execute: Actions = list_field("Run after each execution.")
    on_expire: Actions = list_field("Run after the duration expires, but not on removal.")
    on_remove: Actions = list_field("Run after the effect is removed, but not on expiry.")
    absorb: Absorb | None = optional_field("A pool; the effect is removed when it is empty.")
    revives: Flag = optional_field("Its executions ignore the locks of states.", False)
    reactions: Annotated[list[Reaction], allow_single_item(Reaction)] = list_field(
        "Responses to events and effects of its holder."
    )
    push: Push | None = optional_field("Moves the holder over the duration.")
    cues: Tags = list_field("Tags reported to presentation code.")

"""Encounters: automated fights, for the balance lab and for training agents."""

from typing import Annotated, Any

from pydantic import Discriminator

from prowess.assets.models.actions import Actions
from prowess.assets.models.actors import AbilityGrants, FoeSelection, Priority, SequenceSteps
from prowess.assets.models.agents import AgentSettings
from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    Count,
    Flag,
    Model,
    Name,
    Names,
    NonNegativeNumber,
    Number,
    Seconds,
    allow_scalar_for_key,
    allow_shorthand,
    allow_single_item,
    dict_field,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.magnitudes import Magnitude
from prowess.assets.models.terrain import Distance, GroundPoint, Movement, Obstacle, PointPair


class Tactics(Model):
    """Movement, target selection and ability priorities in a fight."""

    move: Movement | None = optional_field("Default: no movement.")
    foe: FoeSelection | None = optional_field(
        "The enemy it aims at: nearest, {lowest: F} or {highest: F}."
    )
    priorities: Annotated[list[Priority], allow_single_item(Priority)] | None = optional_field(
        "Replaces the priorities of its kind."
    )
    opener: SequenceSteps | None = optional_field("Replaces the opener of its kind.")


class Build(Tactics):
    """Gear or talents: what a fighter has in addition to its kind."""

    attributes: dict[Name, Number] = dict_field("Base values, overriding its kind's.")
    bonuses: dict[Name, Number] = dict_field("Added to base values.")
    effects: Names = list_field("Applied at the start, after those of its kind.")
    abilities: AbilityGrants = dict_field("Granted in addition: a list, or {Ability: level}.")


class TimedEvent(Model):
    """Actions that fighters run at set times of a fight."""

    who: Names = required_field("Teams, or entries such as Raid.Mage. Each fighter runs `do`.")
    do: Actions = required_field("Actions, as in an effect's `on_expire`.")
    at: Magnitude | None = optional_field("Seconds to the first run. Default: `every`, or 0.")
    every: Magnitude | None = optional_field("Seconds between runs. Default: it runs once.")


def _expand_effect_options(value: Any) -> Any:
    if isinstance(value, list | tuple) and all(isinstance(name, str) for name in value):
        return {name: {"effects": name} for name in value}
    return value


_Builds = Annotated[
    dict[Name, Build], allow_shorthand(_expand_effect_options, list[Name] | dict[Name, Build])
]


class Fighter(Build):
    """One actor of a team, or several identical ones."""

    actor: Name = required_field("Its kind.")
    name: Name | None = optional_field("For reports. Default: its kind's.")
    count: Count = optional_field("Number of actors.", 1)
    position: GroundPoint | None = optional_field("[x, z]. Default: the teams start 10 apart.")
    scatter: Distance = optional_field(
        "Maximum random offset of the start position on each axis.", 0.0
    )
    vital: Flag = optional_field("Its team loses when it is defeated.", False)


_Bounds = Annotated[
    Annotated[PointPair, IF_BRANCH] | Annotated[NonNegativeNumber, ELSE_BRANCH],
    Discriminator(
        lambda value: (IF_BRANCH if isinstance(value, list | tuple) else ELSE_BRANCH).tag
    ),
]
_Fighter = Annotated[Fighter, allow_scalar_for_key("actor", Name | Fighter)]


class Encounter(Model):
    """Teams that fight until one remains or the time limit is reached."""

    teams: dict[Name, Annotated[list[_Fighter], allow_single_item(_Fighter)]] = required_field(
        "Each team's fighters."
    )
    tactics: dict[Name, Tactics] = dict_field("By kind of actor, summons included.")
    roster: Names = list_field("Kinds for the matchup matrix; each pair leads the first two teams.")
    variants: _Builds = dict_field("Builds to rank, by name; or a list of effects.")
    slots: dict[Name, _Builds] = dict_field("The options of each slot, for a search.")
    events: list[TimedEvent] = list_field("Actions at set times.")
    health: Names = optional_field(
        "Attributes whose loss is damage and whose gain is healing.", ["Health"]
    )
    defeated: Magnitude | None = optional_field(
        "The defeat condition of a fighter. Default: its first health attribute is 0."
    )
    victorious: Magnitude | None = optional_field("When this is true for a fighter, its team wins.")
    time_limit: Seconds = optional_field("Maximum duration of a fight, in seconds.", 300.0)
    time_variation: Seconds = optional_field("Maximum random change of each fight's limit.", 0.0)
    on_time_limit: Name | None = optional_field("The winner at the time limit. Default: a draw.")
    dt: Seconds = optional_field("Seconds per frame.", 0.05)
    rethink: Seconds = optional_field("Seconds between target selections.", 1.0)
    bounds: _Bounds | None = optional_field(
        "A maximum distance from the origin, or two corners of a rectangle: [[x, z], [x, z]]."
    )
    obstacles: list[Obstacle] = list_field("The obstacles of every fight.")
    agents: AgentSettings | None = optional_field("Observations, actions and rewards of agents.")

    @property
    def builds(self) -> dict[str, Build]:
        """The variants by name, and each slot's options as `Slot.Option`."""
        return self.variants | {
            f"{slot}.{name}": build
            for slot, options in self.slots.items()
            for name, build in options.items()
        }

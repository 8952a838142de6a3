"""What the agents of an encounter observe, can do and are rewarded for."""

from typing import Annotated, Literal

from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_BOOLEAN,
    Count,
    Flag,
    Integer,
    Model,
    Name,
    Names,
    NonNegativeNumber,
    Number,
    dict_field,
    list_field,
    optional_field,
)
from prowess.assets.models.magnitudes import Magnitude

_Movement = Annotated[
    Annotated[Flag, IF_BRANCH] | Annotated[Literal["compass", "continuous"], ELSE_BRANCH],
    IS_BOOLEAN,
]


class AgentObservation(Model):
    """Features by label. Each is a built-in feature's name, or a formula over `source`."""

    own: dict[Name, Magnitude] = dict_field("Of the agent. `target` is its foe.")
    others: dict[Name, Magnitude] = dict_field("Of each fighter in sight. `target` is the agent.")
    state: dict[Name, Magnitude] = dict_field("Of every fighter, for state(). Default: `own`.")


class AgentReward(Model):
    """A step's reward is the change in the sum of three formulas over `source`."""

    own: Magnitude | None = optional_field("Of the agent.")
    allies: Magnitude | None = optional_field("The mean over its team, itself included.")
    enemies: Magnitude | None = optional_field("The mean over its enemies.")
    win: Number = optional_field("Added when its team wins.", 1.0)
    loss: Number = optional_field("Added when another team wins.", -1.0)


class AgentSettings(Model):
    """The defaults of the environments' options."""

    frames: Count = optional_field("Frames for which an action is held.", 1)
    movement: _Movement = optional_field("true for stances, compass or continuous.", False)
    foe: Literal["tactics", "chosen", "none"] = optional_field("Who selects the foe.", "tactics")
    aim: NonNegativeNumber = optional_field("The distance within which it aims at points.", 0.0)
    sight: Magnitude | None = optional_field("The distance within which it observes others.")
    line_of_sight: Flag = optional_field("Obstacles that block sight hide fighters.", True)
    mask: Literal["rules", "targets"] = optional_field("The checks behind the mask.", "rules")
    others: Integer = optional_field("The most allies, and enemies, that it observes.", 8)
    attributes: Names | None = optional_field("The attributes observed. Default: all.")
    tags: Names | None = optional_field("The tags observed. Default: all that are granted.")
    effects: Names = list_field("The effects whose remaining time is observed.")
    observe: AgentObservation | None = optional_field("Replaces the default features.")
    shaping: Number = optional_field("The weight of the reward other than the outcome.", 1.0)
    reward: AgentReward | None = optional_field("Replaces the default reward.")

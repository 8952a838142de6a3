"""The request bodies that the page sends."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

ActorId = Annotated[str, Field(pattern=r"^[0-9]{1,19}$")]
"""A decimal string, because a JavaScript number cannot represent every id."""
Level = Annotated[int, Field(ge=1, le=1_000_000)]
Seed = Annotated[int, Field(ge=0, le=2**62)]


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class ViewRequest(Message):
    actor: ActorId | None = None
    target: ActorId | None = None
    kind: str = ""
    tag: str = ""
    text: str = ""
    viewport: tuple[float, float, float, float] | None = None
    """The visible part of the map: minimum x and z, then maximum x and z."""
    plots: Annotated[list[str], Field(max_length=8)] = []
    epoch: str = ""
    obstacle_key: str = ""
    log_after: int = 0


class ControlRequest(Message):
    do: Literal["play", "pause", "step", "back", "scrub"] | None = None
    frame: int = 0
    speed: Annotated[float, Field(ge=0.01, le=100)] | None = None
    saves_every_frame: bool | None = None


class SpawnRequest(Message):
    kind: str
    count: Annotated[int, Field(ge=1, le=500)] = 1
    team: int | None = None
    position: tuple[float, float] | None = None


class ActionRequest(Message):
    actor: ActorId
    other: ActorId | None = None
    """The target, source or instigator, for an action that takes one."""
    action: dict[str, Any]
    """A scenario's action, without the actors."""


class OpenScenarioRequest(Message):
    name: str | None = None
    """None empties the sandbox."""
    frame: Annotated[int, Field(ge=0)] = 0
    """The number of frames to advance immediately."""


class SaveScenarioRequest(Message):
    name: str
    omits_summons: bool = False
    """True to save although some actions involve summoned actors, which a scenario cannot name."""


class AssetRequest(Message):
    kind: str
    name: str | None = None


class EditRequest(Message):
    operation: Literal["create", "update", "duplicate", "rename", "delete"]
    kind: str
    name: str
    new_name: str = ""
    value: dict[str, Any] = {}
    base: dict[str, Any] = {}
    """The form value that the update started from. It must still be the asset's."""
    file: str = ""
    actor: str = ""
    """The kind of actor that gets a new ability, at `level`."""
    level: Level = 1


class UndoRequest(Message):
    direction: Literal["undo", "redo"]


class TableRequest(Message):
    kind: Literal["abilities", "effects", "actors"]
    level: Level = 1
    actor: str = ""
    """The kind of actor on which abilities are evaluated. Default: the first that has each."""


class LabRequest(Message):
    encounter: str
    fights: Annotated[int, Field(ge=1, le=10_000_000)] = 1000
    seed: Seed = 0
    matrix: bool = False


class FightListRequest(Message):
    winner: int | None = None
    order: Literal["seed", "shortest", "longest"] = "seed"
    offset: Annotated[int, Field(ge=0)] = 0


class OpenFightRequest(Message):
    seed: Seed

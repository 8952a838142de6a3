"""Obstacles, walking, and the tactic that keeps a foe in range."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from prowess.assets.models.base import (
    Flag,
    Model,
    OneOfModel,
    allow_single_item,
    optional_field,
    required_field,
)
from prowess.assets.models.magnitudes import Magnitude

_Coordinate = Annotated[float, Field(strict=True, ge=-1e9, le=1e9)]
Distance = Annotated[float, Field(strict=True, ge=0, le=1e9)]
GroundPoint = Annotated[list[_Coordinate], Field(min_length=2, max_length=2)]
PointPair = Annotated[list[GroundPoint], Field(min_length=2, max_length=2)]
_Category = Literal["movement", "projectiles", "sight"]


class Obstacle(OneOfModel):
    """A segment or a circle on the ground plane, of any height."""

    KINDS: ClassVar = ("segment", "circle")
    KINDS_BY_DEPENDENT_KEY: ClassVar = {"radius": ("circle",)}

    segment: PointPair | None = optional_field("Its ends: [[x, z], [x, z]].")
    circle: GroundPoint | None = optional_field("Its centre: [x, z].")
    radius: Distance | None = optional_field("The circle's radius.")
    blocks: Annotated[list[_Category], allow_single_item(_Category)] = optional_field(
        "Any of movement, projectiles and sight.", ["movement", "projectiles", "sight"]
    )
    zone: Annotated[int, Field(strict=True, ge=0, lt=2**31)] = optional_field("Its zone.", 0)


class Locomotion(Model):
    """Enables an actor's `move` direction, along which it walks in every frame."""

    speed: Magnitude = required_field("Distance per second; source is the actor.")
    collide: Flag = optional_field("Whether it is separated from others that collide.", False)


class Movement(Model):
    """Moves an actor to keep its foe in range, round any obstacles."""

    speed: Magnitude | None = optional_field(
        "Distance per second; source is the actor, target its foe. `movement.speed` replaces it."
    )
    range: Distance = optional_field("It approaches until the foe's edge is this close.", 1.0)
    min_range: Distance = optional_field(
        "It retreats while the foe's edge is closer than this.", 0.0
    )

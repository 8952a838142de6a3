"""Montages: animation timelines that the simulation plays."""

from typing import Annotated

from pydantic import Field

from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_BOOLEAN,
    Flag,
    Model,
    Name,
    Number,
    Seconds,
    Tags,
    allow_single_item,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.magnitudes import Magnitude

_MotionKey = Annotated[list[Number], Field(min_length=5, max_length=5)]
_RootMotion = Annotated[
    Annotated[Flag, IF_BRANCH] | Annotated[list[_MotionKey], ELSE_BRANCH], IS_BOOLEAN
]


class Clip(Model):
    """One animation on the timeline, defined inline or imported from a file."""

    name: Name | None = optional_field("Its name in the game's animation system.")
    length: Seconds | None = optional_field("Seconds. Default: the length in its file.")
    start: Seconds | None = optional_field("Default: the end of the previous clip.")
    root_motion: _RootMotion = optional_field(
        "Keys of [t, x, y, z, yaw]; or true, to import them from a glTF file.", False
    )
    file: Name | None = optional_field("A glTF, GLB or Aseprite JSON file, relative to this file.")
    animation: Name | None = optional_field("The animation to import from a glTF file.")
    root: Name | None = optional_field("The glTF node that provides the root motion.")
    tag: Name | None = optional_field("The Aseprite tag to import. Default: every frame.")


class Section(Model):
    """A named time range, from its start to the start of the next section."""

    name: Name = required_field("Unique within the montage.")
    at: Seconds = required_field("Start time, in seconds.")
    next: Name | None = optional_field(
        "A section to play next, or end. Default: the following section."
    )


class Notify(Model):
    """A named point on the timeline."""

    name: Name = required_field("Reported when the playhead reaches it.")
    at: Seconds = required_field("Seconds from the montage's start.")


class NotifyState(Model):
    """A named time range, active while the playhead is in [from, to)."""

    name: Name = required_field("Reported as it begins and ends.")
    from_: Seconds = Field(alias="from", description="Start time, in seconds.")
    to: Seconds = required_field("End time, in seconds.")
    grant_tags: Tags = list_field("The actor owns these while it is active.")


class Montage(Model):
    """A timeline of clips, sections and notifies."""

    slot: Name = optional_field("One montage plays in a slot at a time.", "Default")
    rate: Magnitude = optional_field("Playback rate.", 1.0)
    blend_in: Seconds = optional_field("Seconds over which its weight rises.", 0.0)
    blend_out: Seconds = optional_field("Seconds before the end at which its weight falls.", 0.0)
    clips: Annotated[list[Clip], allow_single_item(Clip)] = list_field(
        "Contiguous, unless a start is set."
    )
    sections: Annotated[list[Section], allow_single_item(Section)] = list_field(
        "Markers to jump to, link and loop."
    )
    notifies: Annotated[list[Notify], allow_single_item(Notify)] = list_field("Named time points.")
    notify_states: Annotated[list[NotifyState], allow_single_item(NotifyState)] = list_field(
        "Named time ranges."
    )

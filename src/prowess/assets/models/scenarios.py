"""Scenarios: tests that are stored with the assets.

Shorthand is expanded on loading, so `spawn` always contains `Spawn`s and tags are always lists.
A field that is None was omitted, and is neither executed nor checked.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from prowess.assets.models.actions import Link
from prowess.assets.models.base import (
    MAX_SECONDS,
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
    TrueOrNone,
    allow_scalar_for_key,
    allow_single_item,
    dict_field,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.terrain import Obstacle

Position = Annotated[list[Number], Field(min_length=2, max_length=3)]
"""(x, z) or (x, y, z)."""
_RemainingTime = Annotated[float, Field(strict=True, ge=0)]
_Pairs = list[Annotated[dict[Name, Name], Field(min_length=1, max_length=1)]]


class Spawn(Model):
    """An actor that exists before the first frame."""

    actor: Name = required_field("Its kind.")
    position: Position | None = optional_field("[x, z] or [x, y, z].")
    yaw: Number = optional_field("Radians; 0 faces +z.", 0.0)
    team: Integer | None = optional_field("Default: its kind's.")
    attributes: dict[Name, Number] = dict_field("Base values, overriding its kind's.")


class MontageControl(OneOfModel):
    """An operation on a playing montage."""

    KINDS: ClassVar = ("jump", "link", "stop", "position", "rate", "paused")

    slot: Name | None = optional_field("Default: the newest montage.")
    jump: Name | None = optional_field("Jump to this section.")
    link: Link | None = optional_field("Change what follows a section.")
    stop: TrueOrNone = optional_field("Stop it.")
    position: Seconds | None = optional_field("Move the playhead.")
    rate: NonNegativeNumber | None = optional_field("Set the playback rate.")
    paused: Flag | None = optional_field("Pause or resume.")


class ScenarioAction(OneOfModel):
    """One request, queued just before a frame. `kind` is the request type."""

    KINDS: ClassVar = (
        *("apply", "remove", "remove_tagged", "activate", "commit", "end", "cancel", "grant"),
        *("revoke", "add_tag", "remove_tag", "send", "set_base", "press", "release", "move_to"),
        *("despawn", "montage", "aim", "advance", "move"),
    )
    KINDS_BY_DEPENDENT_KEY: ClassVar = {
        "source": ("apply",),
        "level": ("apply", "activate", "grant"),
        "values": ("apply", "activate"),
        "stacks": ("apply", "remove", "remove_tagged"),
        "target": ("activate",),
        "point": ("activate",),
        "instigator": ("send",),
        "magnitude": ("send",),
    }

    actor: Name = required_field("A name from spawn.")

    apply: Name | None = optional_field("Apply this effect to the actor.")
    remove: Name | None = optional_field("Remove this effect.")
    remove_tagged: Tags | None = optional_field("Remove effects with these tags.")
    activate: Name | None = optional_field("Activate this ability.")
    commit: Name | None = optional_field("Commit this ability.")
    end: Name | None = optional_field("End this ability.")
    cancel: Name | None = optional_field("Cancel this ability.")
    grant: Name | None = optional_field("Grant this ability.")
    revoke: Name | None = optional_field("Revoke this ability.")
    add_tag: Name | None = optional_field("Add one count of this tag.")
    remove_tag: Name | None = optional_field("Remove one count of this tag.")
    send: Name | None = optional_field("Send this gameplay event.")
    set_base: dict[Name, Number] | None = optional_field("Set base values.")
    press: Name | None = optional_field("Press this button immediately.")
    release: Name | None = optional_field("Release this button immediately.")
    move_to: Position | None = optional_field("Set the position immediately.")
    move: Position | None = optional_field("Set the lasting move direction immediately.")
    despawn: TrueOrNone = optional_field("Despawn immediately.")
    montage: MontageControl | None = optional_field("Control a montage immediately.")
    aim: Name | Position | None = optional_field("Aim at a spawned actor or a point immediately.")
    advance: Seconds | None = optional_field(
        "With clock: per_actor, advance this actor's clock immediately."
    )

    source: Name | None = optional_field("The effect's source. Default: the actor itself.")
    level: Integer | None = optional_field("The level.")
    values: dict[Name, Number] = dict_field("Caller values.")
    stacks: Number | None = optional_field("Stacks to add (default: 1) or remove (default: all).")
    target: Name | None = optional_field("A name from spawn.")
    point: Position | None = optional_field("[x, z] or [x, y, z].")
    instigator: Name | None = optional_field("The actor that caused the event.")
    magnitude: Number = optional_field("The event's magnitude.", 0.0)


class MontageExpectation(Model):
    """The expected montage. `model_fields_set` tells `name: null` from an omitted `name`."""

    slot: Name | None = optional_field("Default: the newest montage.")
    name: Name | None = optional_field("The montage; null when nothing plays.")
    section: Name | None = optional_field("The section that contains the playhead.")
    position: Number | None = optional_field("Seconds from the montage's start.")


class RootMotionExpectation(Model):
    """This frame's root motion."""

    delta: Annotated[list[Number], Field(min_length=3, max_length=3)] | None = optional_field(
        "[x, y, z] in the actor's space."
    )
    delta_yaw: Number | None = optional_field("Radians.")
    active: Flag | None = optional_field("Whether root motion is playing.")


class Expectation(Model):
    """The expected state of one actor after a frame. Numbers match within 1e-6."""

    attributes: dict[Name, Number] = dict_field("Current values.")
    base: dict[Name, Number] = dict_field("Base values.")
    absorb: dict[Name, Number] = dict_field("Attribute: the total left in its active pools.")
    has: Tags = list_field("Tags that it owns.")
    lacks: Tags = list_field("Tags that it does not own.")
    stacks: dict[Name, Integer] = dict_field(
        "Effect: stacks over all its instances; 0 when absent."
    )
    remaining: dict[Name, _RemainingTime] = dict_field(
        "Effect: longest remaining time; .inf when infinite."
    )
    cooldown: dict[Name, _RemainingTime] = dict_field("Ability: time until its cooldown allows it.")
    running: Names | None = optional_field(
        "Exactly these abilities, once per instance, in any order."
    )
    granted: Names | None = optional_field("Exactly these abilities, in any order.")
    activations: _Pairs | None = optional_field("This frame's results: [{Fireball: activated}].")
    refused: _Pairs | None = optional_field("This frame's refused applications: [{Burn: immune}].")
    cues: _Pairs | None = optional_field("This frame's cues: [{Cue.Burn: executed}].")
    events: Tags | None = optional_field("This frame's gameplay event tags, in order.")
    montage_events: _Pairs | None = optional_field(
        "This frame's: [{started: Slash}, {notify: Hit}]."
    )
    montage: MontageExpectation | None = optional_field("The playing montage.")
    root_motion: RootMotionExpectation | None = optional_field("This frame's root motion.")
    position: Position | None = optional_field("Its position: [x, z] or [x, y, z].")
    alive: Flag | None = optional_field("False once it has been despawned.")


class Moment(Model):
    """The actions to queue before one frame, and the expectations to check after it."""

    at: Seconds = required_field("A frame's time: a multiple of dt.")
    do: Annotated[list[ScenarioAction], allow_single_item(ScenarioAction)] = list_field(
        "Queued in order."
    )
    expect: dict[Name, Expectation] = dict_field("By name from spawn.")


class Scenario(Model):
    """A test that spawns actors, runs a timeline and checks expectations."""

    name: Name = required_field("Its name in reports.")
    dt: Annotated[Number, Field(gt=0, le=MAX_SECONDS)] = optional_field("Seconds per frame.", 0.25)
    seed: Annotated[int, Field(strict=True, ge=0, lt=2**63)] = optional_field(
        "The world's seed.", 0
    )
    runtime: Literal["batch", "scripted"] | None = optional_field(
        "The runtime to run it on. Default: both."
    )
    clock: Literal["shared", "per_actor"] = optional_field(
        "per_actor is for turn-based games.", "shared"
    )
    apply_root_motion: Flag = optional_field("Move actors by their root motion and pushes.", False)
    obstacles: list[Obstacle] = list_field("Added before the first frame.")
    spawn: dict[Name, Annotated[Spawn, allow_scalar_for_key("actor", Name | Spawn)]] = dict_field(
        "Name: kind, or {actor, position, yaw, team, attributes}; in order."
    )
    timeline: list[Moment] = list_field("Actions and expectations by time.")

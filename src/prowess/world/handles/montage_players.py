"""Reading and controlling montage playback, for one actor or many."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Floats, Integers, check_length, check_numbers
from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE
from prowess.kernel.layout.limits import MAX_SECONDS
from prowess.kernel.layout.state import Playback
from prowess.kernel.montages.playback import MAX_PLAY_RATE
from prowess.world.handles.coded_arrays import CodedArray
from prowess.world.runtime.engine import Engine
from prowess.world.state.columns import gather_rows


class _ActorHandle(Protocol):
    """The part of `Actor` that a player uses."""

    @property
    def alive(self) -> bool: ...

    def _get_live_slot(self) -> int: ...


class _ActorsHandle(Protocol):
    """The part of `Actors` that players use."""

    ids: Integers
    _engine: Engine

    def __len__(self) -> int: ...

    def _prepare_read(self) -> None: ...

    def _run_operation(
        self, operation: int, asset_index: int = 0, other: Any = 0, amounts: Any = 0.0, /
    ) -> Floats: ...


class RootMotion(NamedTuple):
    delta: Any
    """(x right, y up, z forward), in the actor's local space at the start of the frame."""
    delta_yaw: Any
    active: Any


def get_root_motions(rows: NDArray[Any], ids: Integers) -> RootMotion:
    """Return the motion of each of `ids` from the result `rows`, which are sorted by actor."""
    delta, yaw = np.zeros((len(ids), 3)), np.zeros(len(ids))
    if len(rows) == 0:
        return RootMotion(delta, yaw, np.zeros(len(ids), bool))
    row_indices = np.minimum(np.searchsorted(rows["actor"], ids), len(rows) - 1)
    active = rows["actor"][row_indices] == ids
    motions = rows[row_indices[active]]
    delta[active] = np.column_stack([motions["x"], motions["y"], motions["z"]])
    yaw[active] = motions["yaw"]
    return RootMotion(delta, yaw, active)


def _find_sections_by_name(catalog: Catalog, name: str) -> Integers:
    """Return, for each montage, the index of its section `name`, or NONE."""
    rows = [row for row, section in enumerate(catalog.section_names) if section == name]
    if not rows or name is None:
        raise UnknownName(
            "section",
            name,
            [section_name for section_name in catalog.section_names if section_name],
        )
    section_indices = np.full(len(catalog.montages), NONE, np.int64)
    section_indices[
        np.searchsorted(catalog.tables["montages"]["sections"]["stop"], rows, "right")
    ] = rows
    return section_indices


class MontagePlayers:
    """One montage slot of many actors. Each control returns a mask that is false for idle slots.

    For an idle slot, name codes are -1 and numbers are 0.
    """

    def __init__(self, actors: _ActorsHandle, slot: str | None) -> None:
        self._actors = actors
        self._slot_name = slot
        if slot is not None:
            self._catalog.slots.id(slot)

    # Looked up each time, as the world may have been reloaded with another catalog.
    @property
    def _catalog(self) -> Catalog:
        return self._actors._engine.catalog

    @property
    def _slot_index(self) -> int:
        return NONE if self._slot_name is None else self._catalog.slots.id(self._slot_name)

    def _control_playback(self, operation: int, amounts: Any = 0.0) -> Any:
        return self._actors._run_operation(operation, self._slot_index, 0, amounts).astype(bool)

    def _control_sections(self, operation: int, section_pairs: Integers) -> Any:
        actors, slot_index = self._actors, self._slot_index
        actors._prepare_read()
        results = actors._engine.run_section_operation(
            operation, actors.ids, slot_index, section_pairs
        )
        return results.astype(bool)

    def jump(self, section: str) -> Any:
        """Jump to `section` in the next stage 5. Also false if the montage has no such section."""
        return self._control_sections(
            ActorOperation.JUMP_TO_SECTION,
            _find_sections_by_name(self._catalog, section).repeat(2),
        )

    def link(self, section: str, next: str | None) -> Any:
        """Make `next` follow `section`. With "end" or None, the montage ends there."""
        pairs = _find_sections_by_name(self._catalog, section).repeat(2)
        if next is None or next == "end":
            pairs[1::2] = NONE
        else:
            pairs[1::2] = _find_sections_by_name(self._catalog, next)
            pairs[0::2][pairs[1::2] == NONE] = NONE
        return self._control_sections(ActorOperation.LINK_SECTIONS, pairs)

    def stop(self) -> Any:
        return self._control_playback(ActorOperation.STOP_MONTAGE)

    def set_position(self, seconds: Any) -> Any:
        seconds = check_numbers(seconds, len(self._actors), "position", 0, MAX_SECONDS)
        return self._control_playback(ActorOperation.SET_POSITION, seconds)

    def set_rate(self, rate: Any) -> Any:
        return self._control_playback(
            ActorOperation.SET_RATE,
            check_numbers(rate, len(self._actors), "rate", 0, MAX_PLAY_RATE),
        )

    def set_paused(self, paused: Any) -> Any:
        paused = np.asarray(paused, bool)
        check_length(paused.shape, len(self._actors), "paused")
        return self._control_playback(ActorOperation.SET_PAUSED, paused)

    def _read_playbacks(self) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        # An idle slot reads as row 0 of the heap, which is blank.
        results = self._actors._run_operation(ActorOperation.GET_PLAYBACK, self._slot_index)
        row_indices = results.astype(np.int64)
        return gather_rows(
            self._actors._engine.shared["heap"].bytes, Playback, row_indices
        ), row_indices > 0

    def _read_coded_field(self, field: str, names: Any) -> CodedArray:
        rows, playing = self._read_playbacks()
        return CodedArray.from_codes(np.where(playing, rows[field], NONE), names)

    @property
    def playing(self) -> Any:
        return self._read_playbacks()[1]

    @property
    def name(self) -> Any:
        return self._read_coded_field("montage", self._catalog.montages)

    @property
    def section(self) -> Any:
        return self._read_coded_field("section", self._catalog.section_names)

    @property
    def ability(self) -> Any:
        return self._read_coded_field("ability", self._catalog.abilities)

    @property
    def slot(self) -> Any:
        rows, playing = self._read_playbacks()
        slots = np.full(len(rows), self._slot_index)
        slots[playing] = self._catalog.tables["montages"]["slot"][rows["montage"][playing]]
        return CodedArray.from_codes(slots, self._catalog.slots)

    @property
    def position(self) -> Any:
        return self._read_playbacks()[0]["position"] / FLICKS_PER_SECOND

    @property
    def rate(self) -> Any:
        return self._read_playbacks()[0]["rate"]

    @property
    def paused(self) -> Any:
        return self._read_playbacks()[0]["paused"]

    def _find_active_clips(self) -> tuple[Integers, Floats]:
        """Return the last clip that contains each playhead, and the seconds into it."""
        rows, playing = self._read_playbacks()
        clips, times = np.full(len(rows), NONE), np.zeros(len(rows))
        tables = self._catalog.tables
        for montage in np.unique(rows["montage"][playing]):
            for clip in range(*tables["montages"]["clips"][montage].item()):
                time = rows["position"] - tables["clips"]["start"][clip]
                in_clip = playing & (rows["montage"] == montage)
                in_clip &= (time >= 0) & (time < tables["clips"]["length"][clip])
                clips[in_clip], times[in_clip] = clip, time[in_clip] / FLICKS_PER_SECOND
        return clips, times

    @property
    def clip(self) -> Any:
        return CodedArray.from_codes(self._find_active_clips()[0], self._catalog.clip_names)

    @property
    def clip_time(self) -> Any:
        return self._find_active_clips()[1]

    @property
    def frame(self) -> Any:
        """The current sprite sheet frame; -1 for a clip without a sprite sheet."""
        clips, times = self._find_active_clips()
        frames = np.full(len(clips), NONE)
        for clip in np.unique(clips[clips != NONE]):
            if self._catalog.clip_frames[clip]:
                starts, frame_numbers = np.array(self._catalog.clip_frames[clip]).T
                in_clip = clips == clip
                frames[in_clip] = frame_numbers[
                    np.searchsorted(starts, times[in_clip] + 1e-9, "right") - 1
                ]
        return frames

    @property
    def weight(self) -> Any:
        """The blend weight: from 0 to 1 over `blend_in`, and back to 0 over `blend_out`."""
        return self._actors._run_operation(ActorOperation.GET_WEIGHT, self._slot_index)


def _create_scalar_property(name: str) -> Any:
    """Return a property that reads the only entry of the `MontagePlayers` column `name`."""

    def get_value(player: MontagePlayer) -> Any:
        column = getattr(player._players, name)
        return column.names[0] if isinstance(column, CodedArray) else column[0].item()

    def reject_assignment(player: MontagePlayer, value: object) -> None:
        hint = f" Call set_{name}()." if hasattr(MontagePlayer, f"set_{name}") else ""
        raise AttributeError(f"A montage player's {name} is read-only.{hint}")

    return property(get_value, reject_assignment, doc=getattr(MontagePlayers, name).__doc__)


class MontagePlayer:
    """One montage slot of one actor. If it is idle, controls return False and names are None."""

    __slots__ = ("_actor", "_batch_players")

    def __init__(self, actor: _ActorHandle, batch_players: MontagePlayers) -> None:
        self._actor, self._batch_players = actor, batch_players

    @property
    def _players(self) -> MontagePlayers:
        self._actor._get_live_slot()  # so that the error names the single actor
        return self._batch_players

    playing = _create_scalar_property("playing")
    name = _create_scalar_property("name")
    slot = _create_scalar_property("slot")
    section = _create_scalar_property("section")
    ability = _create_scalar_property("ability")
    position = _create_scalar_property("position")
    rate = _create_scalar_property("rate")
    paused = _create_scalar_property("paused")
    clip = _create_scalar_property("clip")
    clip_time = _create_scalar_property("clip_time")
    weight = _create_scalar_property("weight")

    @property
    def frame(self) -> int | None:
        """The current sprite sheet frame; None for a clip without a sprite sheet."""
        frame = int(self._players.frame[0])
        return None if frame == NONE else frame

    def jump(self, section: str) -> bool:
        return bool(self._players.jump(section)[0])

    def link(self, section: str, next: str | None) -> bool:
        return bool(self._players.link(section, next)[0])

    def stop(self) -> bool:
        return bool(self._players.stop()[0])

    def set_position(self, seconds: float) -> bool:
        return bool(self._players.set_position(seconds)[0])

    def set_rate(self, rate: float) -> bool:
        return bool(self._players.set_rate(rate)[0])

    def set_paused(self, paused: bool) -> bool:
        return bool(self._players.set_paused(paused)[0])

    def __repr__(self) -> str:
        playing = self._actor.alive and self.playing
        return f"<{self.name} at {self.position:g} s>" if playing else "<nothing playing>"

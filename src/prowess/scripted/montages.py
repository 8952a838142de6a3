"""The montage that ability code plays, fed from the kernel's montage events."""

from __future__ import annotations

from collections import deque
from typing import Any, NamedTuple

from prowess.assets import UnknownName
from prowess.scripted.tasks import Stream, Task, TaskOwner
from prowess.world import World
from prowess.world.handles.montage_players import MontagePlayer
from prowess.world.runtime.hooks import (
    NONE,
    MontageEventType,
    count_montage_events,
    get_montage_event_range,
    read_montage_events,
)
from prowess.world.state.enum_names import MONTAGE_EVENT_NAMES


class MontageEvent(NamedTuple):
    kind: str
    name: str | None
    """The name of the section or notify, or else of the montage."""


class MontageEventWait(Stream[bool]):
    """Waits for one kind of event. Its result is False if the montage ends first."""

    def __init__(
        self, owner: TaskOwner, expected_events: set[MontageEvent], waits: list[MontageEventWait]
    ) -> None:
        super().__init__(owner)
        self.expected_events, self._waits = expected_events, waits
        waits.append(self)

    def _release_resources(self) -> None:
        self._waits.remove(self)


class MontageEventStream(MontageEventWait):
    """Every event, for `async for`."""


class Playing(Task[bool]):
    """A playing montage. Awaiting it returns True at its end, and False if it is interrupted.

    `async for` yields its events. The control methods return False after it has ended.
    """

    def __init__(self, owner: TaskOwner, watcher: MontageWatcher, montage_index: int) -> None:
        super().__init__(owner)
        catalog = owner._engine.catalog
        self.name = catalog.montages[montage_index]
        self._montage_index = montage_index
        self._waits: list[MontageEventWait] = []
        self._has_ended = False
        self._watcher = watcher

    def __repr__(self) -> str:
        return f"<{self.name}, played by {self._owner.name}>"

    def __aiter__(self) -> Any:
        if self.done:
            raise RuntimeError(f"{self.name} has ended, so it has no more events.")
        return MontageEventStream(self._owner, set(), self._waits).__aiter__()

    def notify(self, name: str) -> Stream[bool]:
        """Wait for a notify, or the start of a notify state."""
        return self._wait_for_notify(name, MontageEventType.NOTIFY, MontageEventType.NOTIFY_BEGIN)

    def notify_end(self, name: str) -> Stream[bool]:
        """Wait for the end of a notify state."""
        return self._wait_for_notify(name, MontageEventType.NOTIFY_END)

    def section(self, name: str) -> Stream[bool]:
        """Wait until it next enters a section."""
        self._check_section(name)
        return self._wait_for_events({MontageEvent("section_changed", name)})

    def blending_out(self) -> Stream[bool]:
        return self._wait_for_events({MontageEvent("blending_out", self.name)})

    def _get_rows(self, field: str) -> range:
        montages = self._owner._engine.catalog.tables["montages"]
        return range(*montages[field][self._montage_index].item())

    def _check_section(self, name: str) -> None:
        names = self._owner._engine.catalog.section_names
        known_names = [item for row in self._get_rows("sections") if (item := names[row])]
        if name not in known_names:
            raise UnknownName(f"section of {self.name}", name, known_names)

    def _wait_for_notify(self, name: str, *event_types: MontageEventType) -> Stream[bool]:
        catalog = self._owner._engine.catalog
        marker_types = catalog.tables["markers"]["event_type"]
        rows = self._get_rows("markers")
        known_names = [
            catalog.notify_names[row] for row in rows if marker_types[row] in event_types
        ]
        if name not in known_names:
            noun = "notify" if MontageEventType.NOTIFY in event_types else "notify state"
            raise UnknownName(f"{noun} of {self.name}", name, known_names)
        return self._wait_for_events(
            {MontageEvent(MONTAGE_EVENT_NAMES[event_type], name) for event_type in event_types}
        )

    def _wait_for_events(self, expected_events: set[MontageEvent]) -> MontageEventWait:
        wait = MontageEventWait(self._owner, expected_events, self._waits)
        if self.done:
            wait._set_result(False)
        return wait

    @property
    def player(self) -> MontagePlayer | None:
        """The playback's position, rate and pause state; None after it has ended."""
        self._watcher.collect_events()
        if self._has_ended or self.done:
            return None
        catalog = self._owner._engine.catalog
        slot = catalog.tables["montages"]["slot"][self._montage_index]
        return self._owner.actor.montage(catalog.slots[slot])

    def jump(self, section: str) -> bool:
        self._check_section(section)
        return (player := self.player) is not None and player.jump(section)

    def link(self, section: str, next: str | None) -> bool:
        """Make `next` follow `section`. With "end" or None, the montage ends there."""
        self._check_section(section)
        if next is not None and next != "end":
            self._check_section(next)
        return (player := self.player) is not None and player.link(section, next)

    def stop(self) -> bool:
        return (player := self.player) is not None and player.stop()

    def _handle_event(self, event: MontageEvent) -> None:
        for wait in tuple(self._waits):
            if isinstance(wait, MontageEventStream):
                wait._emit_result(event)
            elif event in wait.expected_events:
                wait._emit_result(True)
        if event.kind in ("ended", "interrupted"):
            self._set_result(event.kind == "ended")

    def _set_cancelled(self) -> None:
        # A `first_of` does not stop the montage, so its notifies can still be awaited.
        if not self._owner.active:
            super()._set_cancelled()

    def _release_resources(self) -> None:
        self._watcher.remove_playback(self)
        for wait in tuple(self._waits):
            wait._set_result(False)


class MontageWatcher:
    """Dispatches montage events to ability code, just before the waits stage."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._engine = world._engine
        self._playing: dict[tuple[int, int], Playing] = {}
        self._pending_events: deque[tuple[Playing, MontageEvent]] = deque()
        self._read_count = 0
        self._is_registered = False

    def add_playback(self, playing: Playing) -> None:
        """Track a montage that has just started, including the events since `started`."""
        self.collect_events()
        key, initial_events = (playing._owner.actor.id, playing._montage_index), []
        for row in reversed(get_montage_event_range(self._engine)):
            [(actor, montage_index, event_type, asset_index)] = read_montage_events(
                self._engine, row, row + 1
            )
            if (actor, montage_index) == key:
                initial_events.append((event_type, asset_index))
                if event_type == MontageEventType.STARTED:
                    break
        self._playing[key] = playing
        for event_type, asset_index in reversed(initial_events):
            self._enqueue_event(playing, event_type, asset_index)
        if not self._is_registered:
            self._is_registered = True
            self._world.add_stage_system("waits", self._dispatch_events)

    def remove_playback(self, playing: Playing) -> None:
        key = playing._owner.actor.id, playing._montage_index
        if self._playing.get(key) is playing:
            del self._playing[key]

    def collect_events(self) -> None:
        """Queue new events without running user code."""
        count = count_montage_events(self._engine)
        if self._playing and self._read_count < count:
            events = read_montage_events(self._engine, self._read_count, count)
            for actor, montage_index, event_type, asset_index in events:
                if playing := self._playing.get((actor, montage_index)):
                    self._enqueue_event(playing, event_type, asset_index)
        self._read_count = count

    def reindex_playbacks(self) -> None:
        """Follow the new montage indices after a reload."""
        self._playing = {
            (playing._owner.actor.id, playing._montage_index): playing
            for playing in self._playing.values()
        }
        self.reset_cursor()

    def reset_cursor(self) -> None:
        """Restart at row 0, after a restore has cleared the result tables."""
        self._read_count = 0

    def _enqueue_event(self, playing: Playing, event_type: int, asset_index: int) -> None:
        catalog = self._world.catalog
        names = (
            catalog.section_names
            if event_type == MontageEventType.SECTION_CHANGED
            else catalog.notify_names
        )
        name = playing.name if asset_index == NONE else names[asset_index]
        self._pending_events.append((playing, MontageEvent(MONTAGE_EVENT_NAMES[event_type], name)))
        if event_type >= MontageEventType.ENDED:
            playing._has_ended = True
            self.remove_playback(playing)

    def _dispatch_events(self, _: object) -> None:
        self.collect_events()
        # Events queued by the handlers wait for the next frame, so a montage loop cannot hang.
        for _ in range(len(self._pending_events)):
            playing, event = self._pending_events.popleft()
            if not playing.done:
                playing._handle_event(event)

"""Send montage playback state to animation drivers."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any, NamedTuple, Protocol

from prowess.assets import UnknownName
from prowess.presentation.subscription import Presenter, Subscription
from prowess.world import Actor, World


class Playback(NamedTuple):
    """The playback state of one slot. `frame` is set for a clip from an Aseprite sheet."""

    slot: str
    montage: str
    section: str | None
    position: float
    clip: str | None
    clip_time: float
    frame: int | None
    weight: float
    rate: float
    paused: bool


class AnimationDriver(Protocol):
    """An adapter for an animation engine. It receives state, not events, so rollback is safe."""

    def animate(self, playing: Sequence[Playback], time: float) -> None:
        """Display `playing`: each active slot, newest montage last. `time` is the world's time."""


def get_playbacks(actor: Actor) -> list[Playback]:
    players = actor.montages
    if len(players) > 1:
        newest = actor.montage().slot
        players.sort(key=lambda player: player.slot == newest)
    fields = ["name" if field == "montage" else field for field in Playback._fields]
    return [Playback._make(getattr(player, field) for field in fields) for player in players]


def _rewind_playback(playback: Playback, seconds: float) -> Playback:
    """Move the playhead back by `seconds` of real time, at most to the start of its clip."""
    offset = 0.0 if playback.paused else min(seconds * playback.rate, playback.clip_time)
    return playback._replace(
        position=playback.position - offset, clip_time=playback.clip_time - offset
    )


class Animator(Presenter):
    """Calls each attached driver with its actor's playback."""

    def __init__(self, world: World, *, auto: bool = True) -> None:
        super().__init__(world, auto=auto)
        self._attached: dict[Subscription, tuple[Actor, AnimationDriver]] = {}

    def attach(self, actor: Actor, driver: AnimationDriver) -> Subscription:
        """Call `driver` now and at each update, until `actor` is despawned."""
        self._check_actor(actor)
        if not callable(getattr(driver, "animate", None)):
            raise TypeError(
                f"driver must have an animate(playing, time) method, got {driver!r:.60}."
            )
        driver.animate(get_playbacks(actor), self.world.time)
        subscription: Subscription = Subscription(lambda: self._attached.pop(subscription, None))
        self._attached[subscription] = (actor, driver)
        return subscription

    def update(self, alpha: float = 1.0) -> None:
        """Call each driver. An `alpha` below 1 rewinds by part of a tick, as in `Scene.update`."""
        lag = (1 - self._resolve_alpha(alpha)) * self.world.dt
        for subscription, (actor, driver) in tuple(self._attached.items()):
            if not actor.alive:
                subscription.cancel()
            elif subscription.active:
                playing = get_playbacks(actor)
                if lag:
                    playing = [_rewind_playback(playback, lag) for playback in playing]
                driver.animate(playing, self.world.time - lag)


class SpriteSheetDriver:
    """Selects one of `frames`, which may be images, rectangles or any other objects.

    A clip from an Aseprite sheet defines its own frames. For other clips, `clips` lists the frame
    indices, played at `fps`. When no montage is playing, the clip named by `idle` loops.
    """

    def __init__(
        self,
        frames: Sequence[Any],
        clips: Mapping[str, Sequence[int]] | None = None,
        *,
        idle: str | None = None,
        fps: float = 12.0,
        slot: str | None = None,
    ) -> None:
        self.frames, self.fps, self.slot = frames, fps, slot
        self.clips = {name: tuple(indices) for name, indices in (clips or {}).items()}
        if not len(frames):
            raise ValueError("frames is empty. A sprite sheet needs at least one frame.")
        if not (isfinite(fps) and fps > 0):
            raise ValueError(f"fps must be above 0, not {fps}.")
        for name, indices in self.clips.items():
            if not indices or not all(0 <= index < len(frames) for index in indices):
                raise ValueError(
                    f"Clip {name!r} has frame indices {indices!r:.60}. "
                    f"Expected one or more from 0 to {len(frames) - 1}."
                )
        self.idle = idle
        """The clip that loops between montages. Set it to switch, such as from idle to walk."""
        self.index = self._get_idle_frame(0.0)

    @property
    def image(self) -> Any:
        """The frame to draw now."""
        return self.frames[self.index]

    def _get_clip_indices(self, clip: str) -> tuple[int, ...]:
        if clip not in self.clips:
            raise UnknownName("clip of this sprite sheet", clip, self.clips)
        return self.clips[clip]

    def _count_frames(self, seconds: float) -> int:
        # The epsilon handles a time that is a rounding error below a frame boundary.
        return int(seconds * self.fps + 1e-9)

    def _get_idle_frame(self, time: float) -> int:
        indices = (0,) if self.idle is None else self._get_clip_indices(self.idle)
        return indices[self._count_frames(time) % len(indices)]

    def animate(self, playing: Sequence[Playback], time: float) -> None:
        for playback in reversed(playing):
            if playback.clip is None or self.slot not in (None, playback.slot):
                continue
            if playback.frame is None:
                indices = self._get_clip_indices(playback.clip)
                self.index = indices[min(self._count_frames(playback.clip_time), len(indices) - 1)]
            elif playback.frame < len(self.frames):
                self.index = playback.frame
            else:
                raise ValueError(
                    f"Clip {playback.clip!r} uses frame {playback.frame}, but the last index of "
                    f"`frames` is {len(self.frames) - 1}. Pass all frames of the sheet."
                )
            return
        self.index = self._get_idle_frame(time)

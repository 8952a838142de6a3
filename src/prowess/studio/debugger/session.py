"""The debugger's state for one world. Every method runs on that world's thread, between frames."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

from prowess import Actor, Catalog, GoneError, ScriptedWorld, World
from prowess.arguments import check_number
from prowess.studio.debugger import inspector
from prowess.studio.debugger.actor_list import LARGE_WORLD_THRESHOLD, ActorList
from prowess.studio.debugger.combat_log import CombatLog
from prowess.studio.debugger.history import MAX_FRAMES, History
from prowess.studio.errors import describe_error
from prowess.studio.messages import ControlRequest, ViewRequest
from prowess.world import MAX_ACTORS

FULL_LOG_ACTOR_LIMIT = 300
"""Above this many actors, the log records only the selected actor."""
MAX_PLOTS = 4
MAX_PLOT_POINTS = 300
_RENAME_KINDS = {kind: kind for kind in ("attributes", "effects", "abilities", "montages")}
_RENAME_KINDS |= {"actors": "kinds", "states": "tags"}


def find_actor(world: World, actor_id: str | None) -> Actor | None:
    """Return the living actor with `actor_id`, or None."""
    with suppress(GoneError, ValueError):
        if actor_id and (actor := world.actor(int(actor_id))).alive:
            return actor
    return None


class Session:
    def __init__(self, world: World, names: Mapping[str, Actor] | None = None) -> None:
        if not isinstance(world, World):
            raise TypeError(f"The studio shows a World, not {world!r:.60}.")
        self.speed = 1.0
        self.followed_rename_count = 0
        self.saves_every_frame = False
        """True to save a snapshot of every frame, regardless of the time budget."""
        self.set_world(world, names or {})

    def set_world(self, world: World, names: Mapping[str, Actor]) -> None:
        self.world = world
        self.names = {actor.id: name for name, actor in names.items()}
        self.is_playing = False
        self.pending_step_count = 0
        self.skipped_log_frame_count = 0
        """The number of frames that the log skipped to stay within its time budget."""
        self.error_message: str | None = None
        self.epoch = secrets.token_hex(4)
        self.combat_log = CombatLog(self.get_label)
        self._selected_actor: Actor | None = None
        self._stage_seconds: dict[str, float] = {}
        self.clear_history()

    def create_viewer_world(self, catalog: Catalog) -> World:
        """Return a second world, into which the snapshots of this one can be restored."""
        world_type = ScriptedWorld if isinstance(self.world, ScriptedWorld) else World
        return world_type(catalog, threads=1, max_actors=MAX_ACTORS)

    def clear_history(self) -> None:
        """Discard the snapshots and samples of past frames."""
        self._history = History(self.world, self.create_viewer_world)
        self._actor_list = ActorList(self.get_label, self.names)
        self._attribute_samples: deque[tuple[float, dict[str, float]]] = deque(maxlen=MAX_FRAMES)
        self._scrubbed_frame: int | None = None

    @property
    def is_large_world(self) -> bool:
        return len(self.world) > LARGE_WORLD_THRESHOLD

    def get_label(self, actor: Actor) -> str:
        if actor.id in self.names:
            return self.names[actor.id]
        return f"{(actor.kind if actor.alive else None) or 'Actor'} #{actor.number}"

    @contextmanager
    def capture_errors(self) -> Iterator[None]:
        """Store an exception for the page to show, so that it ends neither game nor studio."""
        try:
            yield
        except Exception as error:
            self.error_message = describe_error(error)

    def record_frame(self) -> None:
        world, selected = self.world, self._selected_actor
        if len(world) <= FULL_LOG_ACTOR_LIMIT:
            self.combat_log.record_results(world, None)
            self.combat_log.record_projectile_misses(world)
        elif selected is not None:
            self.combat_log.record_results(world, selected)
        if selected is not None and selected.alive:
            while self._attribute_samples and self._attribute_samples[-1][0] > world.time:
                self._attribute_samples.pop()
            values = selected.attributes
            if self._attribute_samples and not (world.record_changes or world.record_trace):
                self.combat_log.record_attribute_changes(
                    selected, self._attribute_samples[-1][1], values
                )
            self._attribute_samples.append((world.time, values))

    def update_tracing(self) -> None:
        """Trace the next frame, unless the world is too large for that to be cheap."""
        self.world.record_trace = not self.is_large_world

    def reload_catalog(self, catalog: Catalog, rename_log: list[tuple[str, str, str]]) -> None:
        """Continue under `catalog`. `rename_log` is the workspace's, of which a part is new."""
        renames: dict[str, dict[str, str]] = {}
        for kind, old_name, new_name in rename_log[self.followed_rename_count :]:
            if kind in _RENAME_KINDS:
                names = renames.setdefault(_RENAME_KINDS[kind], {})
                names[next((key for key in names if names[key] == old_name), old_name)] = new_name
        self.world.reload(catalog, rename=renames)
        self.followed_rename_count = len(rename_log)
        self._actor_list = ActorList(self.get_label, self.names)
        self.combat_log.add_entry(self.world, "manual", "The assets were reloaded")

    def save_snapshot(self) -> None:
        self._history.save_snapshot()

    def update_profile(self, stage_seconds: Mapping[str, float]) -> None:
        for stage, elapsed in stage_seconds.items():
            self._stage_seconds[stage] = (
                0.7 * self._stage_seconds.get(stage, elapsed) + 0.3 * elapsed
            )

    def play(self) -> None:
        self.is_playing, self._scrubbed_frame, self.pending_step_count = True, None, 0

    def pause(self) -> None:
        self.is_playing = False

    def request_step(self) -> None:
        self.pending_step_count += 1

    def apply_control(self, request: ControlRequest) -> None:
        if request.speed is not None:
            self.speed = request.speed
        if request.saves_every_frame is not None:
            self.saves_every_frame = request.saves_every_frame
        if request.do is None:
            return
        if request.do == "play":
            self.play()
            return
        self.pause()
        visible_frame = self.world.frame if self._scrubbed_frame is None else self._scrubbed_frame
        if request.do == "scrub":
            self._scrubbed_frame = self._history.find_nearest_frame(request.frame, later=False)
        elif request.do == "back":
            self._scrubbed_frame = self._history.find_nearest_frame(visible_frame - 1, later=False)
        elif request.do == "step" and self._scrubbed_frame is not None:
            self._scrubbed_frame = self._history.find_nearest_frame(visible_frame + 1, later=True)
        elif request.do == "step":
            self.request_step()

    def build_view(self, request: ViewRequest) -> dict[str, Any]:
        """Return the page's view of the world, at the current or the scrubbed frame."""
        self._select_actor(request.actor)
        world = (
            self.world
            if self._scrubbed_frame is None
            else self._history.restore_frame(self._scrubbed_frame)
        )
        actor, target = find_actor(world, request.actor), find_actor(world, request.target)
        return {
            "epoch": self.epoch,
            "playing": self.is_playing,
            "speed": self.speed,
            "error_message": self.error_message,
            "time": world.time,
            "frame": world.frame,
            "first_frame": self._history.first_frame,
            "saved_frames": self._history.get_saved_frames(),
            "last_frame": self.world.frame,
            "saves_every_frame": self.saves_every_frame,
            "is_large_world": self.is_large_world,
            "is_log_filtered": len(self.world) > FULL_LOG_ACTOR_LIMIT,
            "skipped_log_frame_count": self.skipped_log_frame_count,
            "log": self.combat_log.get_entries_after(
                request.log_after if request.epoch == self.epoch else 0
            ),
            "profile": dict(self._stage_seconds),
            "plots": self._build_plots(request.plots),
            "actor": actor and inspector.inspect_actor(actor, target, self.get_label),
            "target": target and inspector.summarize_actor(target, self.get_label),
            **self._actor_list.build_view(world, request, self.is_playing),
        }

    def _select_actor(self, actor_id: str | None) -> None:
        if actor_id == (self._selected_actor and str(self._selected_actor.id)):
            return
        self._attribute_samples.clear()
        self._selected_actor = find_actor(self.world, actor_id)
        if self._selected_actor is None:
            return
        for world in () if self.is_large_world else self._history.iterate_worlds(MAX_PLOT_POINTS):
            if past_actor := find_actor(world, actor_id):
                self._attribute_samples.append((world.time, past_actor.attributes))
        sample = (self.world.time, self._selected_actor.attributes)
        if not self._attribute_samples or self._attribute_samples[-1] != sample:
            self._attribute_samples.append(sample)

    def _build_plots(self, pinned: list[str]) -> list[dict[str, Any]]:
        """Return time series of the `pinned` attributes, or of the first few that change."""
        stride = len(self._attribute_samples) // MAX_PLOT_POINTS + 1
        samples = list(self._attribute_samples)[::-stride][::-1]
        # A reload can add, rename or remove attributes.
        samples = [sample for sample in samples if sample[1].keys() == samples[-1][1].keys()]
        if not samples:
            return []
        first_values = samples[0][1]
        names = [name for name in pinned if name in first_values]
        if not names:
            changing = (
                name
                for name in first_values
                if any(values[name] != first_values[name] for _, values in samples)
            )
            names = list(islice(changing, MAX_PLOTS))
        times = [time for time, _ in samples]
        return [
            {"name": name, "times": times, "values": [values[name] for _, values in samples]}
            for name in names or list(first_values)[:1]
        ]


class OwnedSession(Session):
    """A session whose world the studio steps."""

    def __init__(
        self,
        world: World,
        names: Mapping[str, Actor] | None,
        dt: float,
        step: Callable[[], object] | None = None,
        done: Callable[[], bool] | None = None,
    ) -> None:
        if check_number(dt, "dt") <= 0:
            raise ValueError(f"dt must be a number of seconds above 0, not {dt!r}.")
        super().__init__(world, names)
        self.dt = dt
        self._step_world = step or (lambda: self.world.step(self.dt))
        self._is_done = done or (lambda: False)

    def set_world(self, world: World, names: Mapping[str, Actor]) -> None:
        super().set_world(world, names)
        world.profile = True
        self.save_snapshot()

    def request_step(self) -> None:
        self.advance_frame()

    def advance_frame(self) -> None:
        self.error_message = self._scrubbed_frame = None
        with self.capture_errors():
            was_done = self._is_done()
            self.update_tracing()
            self._step_world()
            self.update_profile(self.world.profile or {})
            self.record_frame()
            if self.saves_every_frame or not (self.is_large_world and self.is_playing):
                self.save_snapshot()
            if self._is_done() and not was_done:
                self.pause()
        if self.error_message:
            self.pause()

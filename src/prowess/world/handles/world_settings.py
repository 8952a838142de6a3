"""The clock and the settings of `World`, as properties."""

from typing import Any, Literal

from prowess.arguments import check_integer, check_number
from prowess.kernel.layout.enums import FLICKS_PER_SECOND
from prowess.kernel.layout.state import SLOT_MASK
from prowess.world.runtime.engine import Engine

MAX_ACTORS = SLOT_MASK // 2


class SettingsProperties:
    """A base class of `World`."""

    _engine: Engine
    _has_shared_clock: bool
    _recording: Any
    _time_scale: float

    @property
    def time(self) -> float:
        return int(self._engine.clock.now) / FLICKS_PER_SECOND

    @property
    def dt(self) -> float:
        """The duration of the current or last step, in seconds."""
        return int(self._engine.clock.dt) / FLICKS_PER_SECOND

    @property
    def frame(self) -> int:
        """The number of steps that have begun."""
        return int(self._engine.clock.frame)

    @property
    def clock(self) -> Literal["shared", "per_actor"]:
        return "shared" if self._has_shared_clock else "per_actor"

    @property
    def seed(self) -> int:
        return int(self._engine.clock.seed)

    @property
    def threads(self) -> int:
        """The maximum thread count of a step: the requested count, rounded down to a power of 2."""
        return self._engine.thread_count

    @property
    def time_scale(self) -> float:
        """The factor applied to the `dt` of each step."""
        return self._time_scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._time_scale = check_number(scale, "time_scale", 0, 1e9)

    @property
    def root_motion(self) -> bool:
        """Whether root motion and pushes are applied to position and yaw, before result systems."""
        return bool(self._engine.config.applies_root_motion)

    @root_motion.setter
    def root_motion(self, enabled: bool) -> None:
        self._engine.config.applies_root_motion = bool(enabled)

    @property
    def record_changes(self) -> bool:
        """Whether `results.changes` is recorded."""
        return bool(self._engine.config.records_changes)

    @record_changes.setter
    def record_changes(self, enabled: bool) -> None:
        self._engine.config.records_changes = bool(enabled)

    @property
    def record_trace(self) -> bool:
        """Whether `results.trace` is recorded. It changes no state, and is not saved."""
        return bool(self._engine.config.records_trace)

    @record_trace.setter
    def record_trace(self, enabled: bool) -> None:
        self._engine.config.records_trace = bool(enabled)

    @property
    def max_actors(self) -> int:
        """The limit on living actors. It cannot be set below their current count."""
        return int(self._engine.config.max_actors)

    @max_actors.setter
    def max_actors(self, count: int) -> None:
        count = check_integer(
            count, "max_actors", max(self._engine.clock.alive_count, 1), MAX_ACTORS
        )
        if self._recording:
            raise RuntimeError("A replay holds one max_actors. Stop the recording to change it.")
        self._engine.config.max_actors = count

    @property
    def max_memory(self) -> int:
        """The bytes that effects, requests and results may use, in addition to 8 KB per actor."""
        return self._engine.storage.max_memory

    @max_memory.setter
    def max_memory(self, max_bytes: int) -> None:
        self._engine.storage.max_memory = check_integer(max_bytes, "max_memory", 1 << 20, 2**63 - 1)

"""`World`, the public facade: actors, time, systems, results and persistence."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from math import floor
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from prowess.arguments import Integers, check_integer, check_number
from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.kernel.layout.commands import Command
from prowess.kernel.layout.enums import FLICKS_PER_SECOND
from prowess.kernel.layout.limits import MAX_SECONDS
from prowess.kernel.layout.runtime import Status
from prowess.kernel.layout.state import MAX_PARTITIONS, SLOT_BITS
from prowess.world.errors import LimitError
from prowess.world.handles import spawning
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.handles.array_views import ArrayViews, get_array_views
from prowess.world.handles.single_spawns import try_clone_actor, try_spawn_actor
from prowess.world.handles.world_queries import SpatialMethods
from prowess.world.handles.world_settings import SettingsProperties
from prowess.world.results.cue_feed import CueFeed
from prowess.world.results.results import Results, read_projectiles
from prowess.world.results.schemas import get_named_schemas
from prowess.world.results.tables import Table
from prowess.world.runtime.cpu_quota import count_usable_cores
from prowess.world.runtime.engine import Engine, ViewCache, create_weak_callback
from prowess.world.runtime.interrupts import hold_lock, run_atomically
from prowess.world.runtime.systems import STAGES, System, Systems
from prowess.world.saves import container
from prowess.world.saves.actor_reconciliation import end_instances
from prowess.world.saves.code_records import CodeRecord, encode_code_records
from prowess.world.saves.generations import GenerationCache, get_generations
from prowess.world.saves.name_mapping import Drop, Rename
from prowess.world.saves.save_load import (
    LoadedSave,
    check_save_compatibility,
    decode_save,
    encode_save,
    install_save,
    migrate_current_state,
    prefix_save_errors,
    reconcile_installed_save,
)
from prowess.world.state import snapshots, validation
from prowess.world.state.checksums import CHECKSUM_VERSION, compute_checksum
from prowess.world.state.snapshots import Snapshot

if TYPE_CHECKING:
    from prowess.world.replay.recording import Recording


_FLICK_RATE = float(FLICKS_PER_SECOND)  # a product of two floats is faster than a mixed one
_STEP = int(Command.STEP)
MAX_FLICKS = int(MAX_SECONDS * FLICKS_PER_SECOND) // 2


def create_time_limit_error(time_flicks: int) -> LimitError:
    return LimitError(
        f"The step would reach {time_flicks // FLICKS_PER_SECOND:,} seconds, but a world's time "
        f"ends at {MAX_FLICKS // FLICKS_PER_SECOND:,} seconds. Use a smaller step or a new world."
    )


def _compute_partition_count(threads: int | None) -> int:
    if threads is None:
        threads = count_usable_cores()
    return 1 << min(check_integer(threads, "threads", 1), MAX_PARTITIONS).bit_length() - 1


class World(SettingsProperties, SpatialMethods):
    """A simulation of actors under the rules of one catalog.

    `threads` defaults to the usable core count, and never changes a result. With
    `clock="per_actor"`, time passes only through `actor.advance`. `root_motion` applies root motion
    and pushes to position and yaw. `record_changes` enables `results.changes`.
    """

    _supports_code = False
    _engine_type = Engine
    _actor_type, _actors_type = Actor, Actors

    def __init__(
        self,
        catalog: Catalog,
        seed: int = 0,
        threads: int | None = None,
        *,
        clock: Literal["shared", "per_actor"] = "shared",
        root_motion: bool = False,
        record_changes: bool = False,
        max_actors: int = 4_000_000,
    ) -> None:
        self._check_catalog(catalog)
        if clock not in ("shared", "per_actor"):
            raise UnknownName("clock", clock, ("shared", "per_actor"))
        seed = check_integer(seed, "seed", -(2**63), 2**64 - 1)
        self.catalog = catalog
        self._engine = engine = self._engine_type(catalog, _compute_partition_count(threads))
        self._recording: Recording | None = None
        self._set_clock(clock)
        engine.clock.seed = seed
        self.max_actors = max_actors
        engine.config.applies_root_motion = bool(root_motion)
        engine.config.records_changes = bool(record_changes)
        engine.on_pause = create_weak_callback(self._run_stage_systems)
        self._result_schemas = get_named_schemas(catalog)
        self._generation_cache = GenerationCache()
        self._time_scale = 1.0
        self._systems = Systems()
        self._query_buffers = None
        self._cue_feeds: list[CueFeed] = []
        # Set by the first result system, profile, cue feed or `arrays`. Without it, a step reads
        # none of their objects: among thousands of worlds, each would be a cache miss.
        self._has_step_observers = False

    def _check_catalog(self, catalog: Catalog) -> None:
        if not isinstance(catalog, Catalog):
            raise TypeError(f"catalog must be a Catalog from prowess.load(), not {catalog!r:.60}.")
        if len(catalog.code_calculations) and not self._supports_code:
            raise ValueError(
                f"The calculation {catalog.code_calculations[0]!r} is code, which only a "
                "ScriptedWorld runs. Write it as formulas, or leave it out with lenient=True."
            )

    def _sync_catalog(self) -> None:
        """Update the derived fields after the engine has switched to another catalog."""
        self.catalog = self._engine.catalog
        self._result_schemas = get_named_schemas(self.catalog)

    def _set_clock(self, clock: Literal["shared", "per_actor"]) -> None:
        self._engine.config.has_per_actor_clocks = clock == "per_actor"
        self._has_shared_clock = clock == "shared"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} actors at {self.time:g} s>"

    def __reduce__(self) -> NoReturn:
        """`copy.copy` would otherwise return a second facade over the same state."""
        raise TypeError(
            "A world cannot be copied or pickled. Restore its snapshot() or to_bytes() in another."
        )

    def __len__(self) -> int:
        return int(self._engine.clock.alive_count)

    def __bool__(self) -> bool:
        return True

    @property
    def results(self) -> Results:
        """The results of the last step, and of the direct requests just before and after it."""
        return Results(self)

    def spawn(
        self,
        kind: str | None = None,
        position: Any = None,
        *,
        attributes: Mapping[str, float] | None = None,
        abilities: spawning.AbilityGrants = (),
        tags: Iterable[str] = (),
        enabled: bool = True,
        **body: Any,
    ) -> Actor:
        """Create an actor immediately. With `kind=None`, it has only the given `abilities`.

        `body` takes `yaw`, `team`, `radius`, `zone` and `root_motion_scale`.
        """
        if enabled and (
            actor := try_spawn_actor(self, kind, position, attributes, abilities, tags, body)
        ):
            return actor
        body |= {"attributes": attributes, "abilities": abilities, "tags": tags, "enabled": enabled}
        return self.spawn_many(kind, 1, position, **body)[0]

    def spawn_many(
        self,
        kind: str | None,
        count: int,
        position: Any = None,
        *,
        attributes: Mapping[str, Any] | None = None,
        abilities: spawning.AbilityGrants = (),
        tags: Iterable[str] = (),
        enabled: bool = True,
        **body: Any,
    ) -> Actors:
        """As `spawn`. `position`, `attributes` and `body` take a scalar or one value per actor."""
        body["position"] = position
        return spawning.spawn_actors(self, kind, count, attributes, abilities, tags, enabled, body)

    def clone(self, template: Actor, position: Any = None, **body: Any) -> Actor:
        """Return an enabled copy of all of `template`'s state, with its own random stream."""
        actor = try_clone_actor(self, template, position, body)
        return actor or self.clone_many(template, 1, position, **body)[0]

    def clone_many(self, template: Actor, count: int, position: Any = None, **body: Any) -> Actors:
        return spawning.clone_actors(self, template, count, body | {"position": position})

    def despawn(self, actors: Actor | Actors) -> None:
        if isinstance(actors, Actor):
            actors._get_handle(self._engine)
            actors.despawn()
        else:
            self.select(actors).despawn()

    def _create_actor_handle(self, handle: int, view_cache: ViewCache | None = None) -> Actor:
        """With `view_cache`, `handle` is an id that was read while that cache was current."""
        actor = self._actor_type(self, handle)
        if view_cache is not None and view_cache.is_stale:
            # An actor spawned after a later restore reuses the id, but is another actor.
            actor._view_cache = view_cache
            actor._generation = min(actor._generation, view_cache.generation)
        return actor

    def _create_actors_handle(self, ids: Integers, generations: Any = None) -> Actors:
        return self._actors_type(self, ids, generations)

    def actor(self, id: int) -> Actor:
        """Return a handle on the actor with this `id`, which may have been despawned."""
        return self.select([check_integer(id, "id", 1, 2**63 - 1)])[0]

    @property
    def id_limit(self) -> int:
        """An id above that of every actor spawned so far, and at most that of any later one."""
        return (int(self._engine.clock.spawn_count) + 1) << SLOT_BITS

    def select(self, actors: Iterable[Actor] | Any) -> Actors:
        """Return `Actors` for a list of actors or an array of ids."""
        return spawning.select_actors(self, actors)

    @property
    def actors(self) -> Actors:
        """All living actors, including disabled ones, in spawn order."""
        self._engine.check_not_busy()
        handles = self._engine.shared["handles"].used_rows[1:]
        ids = handles[handles > 0]
        if (ids[1:] < ids[:-1]).any():  # slots have been reused
            ids.sort()
        return self._create_actors_handle(ids)

    @property
    def projectiles(self) -> Table:
        """The projectiles in flight, oldest first, as columns and records."""
        return read_projectiles(self)

    @property
    def projectile_count(self) -> int:
        return int(self._engine.shared["projectiles"].header.count)

    @property
    def arrays(self) -> ArrayViews:
        """NumPy views of the live state, for a game's NumPy and Numba code."""
        self._has_step_observers = True
        return get_array_views(self._engine)

    def add_request_system[S: System](self, system: S) -> S:
        """Call `system(world)` in stage 1 of every step. Its requests run in the same frame."""
        return self.add_stage_system("captures", system)

    def add_result_system[S: System](self, system: S) -> S:
        """Call `system(world)` at the end of every step."""
        self._has_step_observers = True
        self._systems.add_result_system(system)
        return system

    def add_stage_system[S: System](self, stage: str, system: S) -> S:
        """Call `system(world)` just before `stage` in every step, to make direct requests there."""
        self._systems.add_stage_system(stage, system)
        self._engine.config.pause_mask = self._systems.pause_mask
        return system

    def remove_system(self, system: System) -> None:
        self._systems.remove_system(system)
        self._engine.config.pause_mask = self._systems.pause_mask

    @property
    def profile(self) -> dict[str, float] | None:
        """The seconds that each stage took in the last step. Assign True to enable it."""
        return self._systems.profile

    @profile.setter
    def profile(self, enabled: bool) -> None:
        self._has_step_observers = True
        self._systems.profile = dict.fromkeys(STAGES, 0.0) if enabled else None
        self._engine.config.pause_mask = self._systems.pause_mask

    def _run_stage_systems(self, first_pass: int) -> None:
        self._systems.run_stage_systems(first_pass, self)
        if self._engine.has_exported_arrays:
            self._engine.invalidate_bvh()

    def _check_can_advance(self, seconds: float) -> None:
        if self._has_shared_clock:
            raise ValueError(
                f'advance() requires World(clock="per_actor"), not clock="{self.clock}". '
                "Use world.step()."
            )
        snapshots.check_idle(self._engine, "advance()")
        if seconds > 1e6:
            check_number(seconds, "seconds", 0, 1e6)

    def step(self, dt: float) -> None:
        """Advance the clock by `dt` seconds and run one frame."""
        if type(dt) is not float or not 0.0 <= dt <= MAX_SECONDS:
            dt = check_number(dt, "dt", 0, MAX_SECONDS)
        engine = self._engine
        # `convert_to_flicks` for a time of at least 0, inlined: a call is a tenth of a small step.
        flicks = floor(dt * self._time_scale * _FLICK_RATE + 0.5) if self._has_shared_clock else 0
        if flicks > MAX_FLICKS:  # the kernel checks the sum, because reading the clock is slow
            raise create_time_limit_error(flicks + engine.clock.now)
        if self._has_step_observers:
            self._prepare_step_observers()
        try:
            if status := engine.call_kernel(_STEP, flicks, MAX_FLICKS):
                if status == -Status.TIME_LIMIT:
                    raise create_time_limit_error(flicks + engine.clock.now)
                engine.run_frame(status)
        except BaseException:
            try:
                engine.finish_frame()
            finally:  # a second pending signal raises on entry to the first call
                engine.finish_frame()
            raise
        if self._has_step_observers:
            self._run_result_systems()

    def _prepare_step_observers(self) -> None:
        if self._systems.is_running_result_systems:
            raise RuntimeError("step() was called from a system of the same world.")
        if (arrays := self._engine.exported_arrays) and arrays.stale_copies:
            arrays.check_stale_writes()
        for feed in self._cue_feeds:
            feed._collect_cues()

    def _run_result_systems(self) -> None:
        if self._systems.result_systems or self._systems.profile is not None:
            try:
                self._systems.run_result_systems(self)
            finally:
                # Their results belong to this step, so the next one must not keep them.
                frame_state = self._engine.frame_state
                frame_state.first_pending_batch = frame_state.batch = frame_state.batch + 1

    @hold_lock
    def snapshot(self) -> Snapshot:
        """Return an in-memory copy of the simulation state, including queued requests."""
        return snapshots.take_snapshot(self._engine, self._time_scale)

    @run_atomically
    def restore(self, snapshot: Snapshot) -> None:
        """Restore `snapshot`. Results are discarded, and handles spawned since become invalid."""
        if self._recording:
            self._replace_state(lambda: self._restore_snapshot(snapshot))
        else:
            self._restore_snapshot(snapshot)

    def _restore_snapshot(self, snapshot: Snapshot) -> None:
        snapshots.restore_snapshot(self._engine, snapshot)
        self._time_scale = snapshot._time_scale

    @hold_lock
    def checksum(self, version: int = CHECKSUM_VERSION) -> int:
        """Return a 64-bit digest of the state. It does not depend on threads or on the JIT.

        `version=1` selects the slower algorithm of the checksums that earlier releases returned.
        """
        version = check_integer(version, "version", 1, CHECKSUM_VERSION)
        code_columns = encode_code_records(self._get_code_records(True))
        return compute_checksum(self._engine, code_columns, version)

    def track(self, name: str, array: NDArray[Any]) -> None:
        """Include `array` in snapshots, checksums and saves. It is restored in place.

        In a loaded world, `array` is filled with the contents saved under `name`.
        """
        self._engine.tracked_arrays.add_array(name, array)

    def untrack(self, name: str) -> None:
        self._engine.tracked_arrays.remove_array(name)

    def _get_code_records(self, cancel_code: bool) -> list[CodeRecord]:
        """Return the running ability code. Unless `cancel_code`, all of it must be resumable."""
        return []

    def _replace_state(self, replace: Callable[[], None]) -> None:
        if self._recording:
            self._recording._record_state_replacement(replace)
        else:
            replace()

    @run_atomically
    def record(self, path: container.FilePath | None = None, *, every: int = 1) -> Recording:
        """Record all input to the world, with a checksum after each `every` steps.

        Use the result in a `with` block, or call its `stop`; it is then written to `path`.
        """
        from prowess.world.replay.recording import Recording

        if self._supports_code:
            raise RuntimeError("A ScriptedWorld cannot be recorded: a replay holds no code.")
        if self._recording:
            raise RuntimeError("This world is being recorded already. Stop that recording first.")
        self._check_no_fights("recorded")
        self._recording = Recording(
            self._engine, path, every, self._encode_save, self._clear_recording
        )
        return self._recording

    def _clear_recording(self) -> None:
        self._recording = None

    @hold_lock
    def _encode_save(self, cancel_code: bool = False) -> list[container.BytesLike]:
        self._check_no_fights("saved")
        return encode_save(self._engine, self._time_scale, self._get_code_records(cancel_code))

    def _install_save(self, save: LoadedSave, generations: NDArray[Any]) -> None:
        install_save(self._engine, save, generations)
        self._time_scale = save.settings.time_scale
        self._set_clock(save.settings.clock)
        self._reconcile_save(save)

    def _reconcile_save(self, save: LoadedSave) -> None:
        """Finish a load. This world runs no code, so it cancels the abilities that had some."""
        reconcile_installed_save(self._engine, save)
        end_instances(self._engine, (record[:2] for record in save.code_records), cancelled=True)

    def _initialize_from_save(self, save: LoadedSave) -> None:
        """Install `save`, with its limits, in a world whose handles need not stay valid."""
        self._engine.config.max_actors = save.settings.max_actors
        self.max_memory = save.settings.max_memory
        check_save_compatibility(self._engine, save)
        self._install_save(save, np.zeros(len(save.state["actors"]["id"]), np.int32))

    @hold_lock
    def to_bytes(self, *, cancel_code: bool = False) -> bytes:
        """Return the bytes that `save` would write."""
        data = b"".join(self._encode_save(cancel_code))
        self._generation_cache.add_save(self._engine, data)
        return data

    @run_atomically
    def restore_bytes(
        self,
        data: container.BytesLike,
        *,
        rename: Rename = None,
        drop: Drop = None,
        max_bytes: int = container.MAX_BYTES,
    ) -> None:
        """Load a save into this world, like `restore`. A rejected save changes nothing."""
        self._check_no_fights("loaded into")
        if not isinstance(data, container.BytesLike):
            raise TypeError(f"restore_bytes() takes the result of to_bytes(), not {data!r:.60}.")

        def replace_state() -> None:
            actors = save.state["actors"]
            generations = self._generation_cache.resolve_generations(self._engine, data, actors)
            self._install_save(save, generations)

        with prefix_save_errors("These bytes cannot be restored"):
            save = decode_save(data, self.catalog, rename, drop, max_bytes)
            check_save_compatibility(self._engine, save)
            snapshots.check_replaceable(self._engine, "restore_bytes()")
            self._replace_state(replace_state)

    def save(self, path: container.FilePath, *, cancel_code: bool = False) -> None:
        """Write the state to `path` atomically: on failure, an existing file is unchanged.

        With `cancel_code`, running ability code that is not resumable is saved as cancelled.
        """
        container.write_file(path, self._encode_save(cancel_code))

    def _check_no_fights(self, operation_name: str) -> None:
        if self._engine.fights_token:
            raise ValueError(
                f"A world of fights cannot be {operation_name}. Recreate it from its seeds."
            )

    @classmethod
    def load(
        cls,
        path: container.FilePath,
        catalog: Catalog,
        *,
        rename: Rename = None,
        drop: Drop = None,
        threads: int | None = None,
        max_bytes: int = container.MAX_BYTES,
    ) -> Self:
        """Create a world from a save, under a catalog that may have changed since.

        `rename` maps old asset names to new ones, and `drop` lists the assets to discard.
        """
        world = cls(catalog, threads=threads)
        with prefix_save_errors(f"{os.fspath(path)} cannot be loaded"):
            data = container.read_file("save", path, max_bytes)
            world._initialize_from_save(decode_save(data, catalog, rename, drop, max_bytes))
        return world

    @run_atomically
    def reload(self, catalog: Catalog, *, rename: Rename = None, drop: Drop = None) -> None:
        """Switch to `catalog`, as if saved and loaded. Handles and systems remain valid."""
        self._check_catalog(catalog)
        self._check_no_fights("reloaded")
        if self._recording:
            raise RuntimeError("A replay holds one catalog. Stop the recording before reload().")
        engine = self._engine
        with prefix_save_errors("The world cannot be reloaded with that catalog"):
            save = migrate_current_state(engine, self._time_scale, catalog, rename, drop)
            generations = get_generations(engine).copy()
            try:
                with engine.switch_catalog(catalog):
                    self._sync_catalog()
                    check_save_compatibility(engine, save)
                    self._install_save(save, generations)
            except BaseException:
                self._sync_catalog()
                raise

    @hold_lock
    def validate(self) -> None:
        """Check the state's invariants, and raise `AssertionError` on a violation."""
        validation.check_invariants(self._engine)

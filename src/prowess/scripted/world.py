"""The world that runs the game's own code."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from inspect import iscoroutinefunction
from typing import Any, cast, overload

from prowess.arguments import check_integer
from prowess.bake import Catalog
from prowess.scripted.calculations import Calculation
from prowess.scripted.engine import ScriptedEngine
from prowess.scripted.handles import ScriptedActor, ScriptedActors
from prowess.scripted.persistence import CapturedWait, capture_waits
from prowess.scripted.registry import AbilityBinding, ScriptRegistry
from prowess.scripted.runs import Run
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.runtime.hooks import (
    TaskType,
    find_pending_waits,
    get_live_capture_mask,
    has_live_captures,
)
from prowess.world.runtime.interrupts import hold_lock, run_atomically
from prowess.world.saves.code_records import CodeRecord
from prowess.world.saves.name_mapping import Drop, Rename
from prowess.world.saves.save_load import LoadedSave, reconcile_installed_save
from prowess.world.state.snapshots import Snapshot, check_restorable
from prowess.world.world import World

MAX_LISTED_RUNS = 10


_CODE_SUFFIX = "+code"  # of a snapshot's fingerprint, so that a plain World rejects it


@dataclass(frozen=True, eq=False, repr=False)
class _CodeSnapshot(Snapshot):
    """A snapshot with running code, whose kernel waits belong to the original coroutines."""

    _code_records: tuple[CodeRecord, ...] = ()
    _code_waits: tuple[tuple[int, int], ...] = ()  # (actor id, wait index)


class ScriptedWorld(World):
    """A world whose requests are synchronous, and whose abilities may have Python code.

    It takes the options of `World`, and always runs on the caller's thread.
    """

    _supports_code = True
    _engine_type = ScriptedEngine
    _engine: ScriptedEngine
    _actor_type, _actors_type = ScriptedActor, ScriptedActors

    def __init__(
        self, catalog: Catalog, seed: int = 0, threads: int | None = None, **options: Any
    ) -> None:
        if threads is not None:
            check_integer(threads, "threads", 1)
        super().__init__(catalog, seed, 1, **options)
        self._registry = ScriptRegistry(self, self._engine)
        self._reloaded_waits: dict[Run, list[CapturedWait]] | None = None
        self._configure_live_reads()

    def _sync_catalog(self) -> None:
        super()._sync_catalog()
        self._configure_live_reads()

    def _configure_live_reads(self) -> None:
        self._engine.before_read = None
        live = self.catalog.tables["effects"]["live_terms"]
        if (live["stop"] > live["start"]).any():
            self._engine.before_read = self._refresh_live_captures
            self._engine.view_cache.current_value_offsets.clear()

    @overload
    def ability[F: Callable[..., Any]](
        self, name: str, *, deliver_at_commit: bool = True, resumable: bool = False
    ) -> Callable[[F], F]: ...
    @overload
    def ability[F: Callable[..., Any]](
        self, name: str, code: F, *, deliver_at_commit: bool = True, resumable: bool = False
    ) -> F: ...
    def ability(
        self,
        name: str,
        code: Any = None,
        *,
        deliver_at_commit: bool = True,
        resumable: bool = False,
    ) -> Any:
        """Bind code to an ability's asset; without `code`, this is a decorator.

        The code is a function of a `Run`, usually an `async def`, or a class with
        `activate(run)` and optionally `end(run)`. It then commits and ends the ability.
        With `deliver_at_commit=False`, only `run.deliver()` fires the asset's delivery.
        `resumable` code keeps its progress in `run.state`, and is called again after a load.
        """
        if callable(name):
            raise TypeError('Name the ability: @world.ability("Fireball").')
        ability = self.catalog.abilities.id(name)
        if code is None:
            return lambda code: self.ability(
                name, code, deliver_at_commit=deliver_at_commit, resumable=resumable
            )
        if not callable(getattr(code, "activate", None) if isinstance(code, type) else code):
            raise TypeError(
                f"The code of {name} must be a function, or a class with activate(self, run), "
                f"not {code!r:.60}."
            )
        if isinstance(code, type) and iscoroutinefunction(getattr(code, "end", None)):
            raise TypeError(f"The end hook of {name} cannot wait, so it must be a plain `def`.")
        self._registry.bind_ability(
            ability, AbilityBinding(code, deliver_at_commit, bool(resumable))
        )
        self._engine.call_and_raise_pending(self._registry.resume_code)
        return code

    @overload
    def calculation[F: Callable[..., Any]](self, name: str) -> Callable[[F], F]: ...
    @overload
    def calculation[F: Callable[..., Any]](self, name: str, code: F) -> F: ...
    def calculation(self, name: str, code: Calculation | None = None) -> Any:
        """Register the function that `{code: name}` means; without `code`, this is a decorator."""
        if callable(name):
            raise TypeError('Name the calculation: @world.calculation("crit").')
        if not self.catalog.code_calculations:
            raise ValueError(
                f"No effect of this catalog has a calculation with `code: {name}`. "
                "If the project has one, load it with prowess.load(path, scripted=True)."
            )
        self.catalog.code_calculations.id(name)
        if code is None:
            return lambda code: self.calculation(name, code)
        if not callable(code) or iscoroutinefunction(code):
            raise TypeError(f"A calculation is a plain function, not {code!r:.60}.")
        self._registry.calculations[name] = code
        return code

    @property
    def runs(self) -> list[Run]:
        """The running abilities that have code."""
        return list(self._registry.get_runs())

    def step(self, dt: float) -> None:
        """Run one frame. If the game's code raises, the frame is finished first."""
        engine, registry = self._engine, self._registry
        if engine.call_stack:
            raise RuntimeError("step() was called from ability code of the same world.")
        registry.prepare_step()
        if registry.bindings or self.catalog.code_calculations or self._systems.has_systems:
            engine.call_and_raise_pending(World.step, self, dt)
        else:  # no code can run, so there is no exception or signal to defer
            World.step(self, dt)

    def spawn(self, *args: Any, **options: Any) -> ScriptedActor:
        """As for `World`. Abilities that the starting tags trigger start synchronously."""
        return cast(ScriptedActor, super().spawn(*args, **options))

    def spawn_many(self, *args: Any, **options: Any) -> ScriptedActors:
        return cast(
            ScriptedActors,
            self._engine.call_with_deferred_exceptions(super().spawn_many, *args, **options),
        )

    def _check_clonable(self, template: Actor) -> None:
        if isinstance(template, Actor) and template.world is self:
            _reject_running_code(
                list(self._registry.get_runs(template.id)),
                "cloned",
                "End or cancel those abilities first.",
            )

    def clone(self, template: Actor, position: Any = None, **body: Any) -> Actor:
        self._check_clonable(template)
        return super().clone(template, position, **body)

    def clone_many(self, template: Actor, count: int, position: Any = None, **body: Any) -> Actors:
        self._check_clonable(template)
        return super().clone_many(template, count, position, **body)

    @hold_lock
    def snapshot(self, *, cancel_code: bool = False) -> Snapshot:
        """As for `World`. With `cancel_code`, code that is not resumable is stored as cancelled."""
        snapshot = super().snapshot()
        if not (records := self._get_code_records(cancel_code)):
            return snapshot
        waits = tuple(
            (actor_id, wait_index)
            for actor_id in dict.fromkeys(record.actor_id for record in records)
            for wait_index in find_pending_waits(self._engine, actor_id)
        )
        fields = vars(replace(snapshot, fingerprint=snapshot.fingerprint + _CODE_SUFFIX))
        return _CodeSnapshot(**fields, _code_records=tuple(records), _code_waits=waits)

    @run_atomically
    def restore(self, snapshot: Snapshot) -> None:
        """As for `World`. Running code is cancelled, and that of the snapshot is re-entered."""
        if isinstance(snapshot, _CodeSnapshot):
            snapshot = replace(
                snapshot, fingerprint=snapshot.fingerprint.removesuffix(_CODE_SUFFIX)
            )
        check_restorable(self._engine, snapshot)
        self._replace_state(partial(self._restore_with_code, snapshot))

    def _restore_with_code(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        records: list[CodeRecord] = []
        if isinstance(snapshot, _CodeSnapshot):
            records = list(snapshot._code_records)
            for actor_id, wait_index in snapshot._code_waits:
                self._engine.cancel_wait(actor_id, wait_index)
        self._registry.resume_code(records)

    @run_atomically
    def reload(self, catalog: Catalog, *, rename: Rename = None, drop: Drop = None) -> None:
        """As for `World`. Code stays bound and keeps running, also under a new name."""
        if self._engine.call_stack:
            raise RuntimeError("reload() was called from ability code of the same world.")
        self._engine.call_with_deferred_exceptions(self._reload_with_code, catalog, rename, drop)

    def _reload_with_code(self, catalog: Catalog, rename: Rename, drop: Drop) -> None:
        self._registry.montages.collect_events()
        self._reloaded_waits = {run: capture_waits(run) for run in self.runs}
        try:
            with self._registry.guard_catalog_switch():
                super().reload(catalog, rename=rename, drop=drop)
        finally:
            self._reloaded_waits = None

    def _reconcile_save(self, save: LoadedSave) -> None:
        registry = self._registry
        if self._reloaded_waits is None:
            reconcile_installed_save(self._engine, save)
            registry.montages.reset_cursor()
            registry.resume_code(save.code_records)
            return
        broken_runs = registry.switch_catalog(save.name_mapping, self._reloaded_waits)
        reconcile_installed_save(
            self._engine, replace(save, code_records=registry.create_records())
        )
        registry.montages.reset_cursor()
        registry.cancel_runs([*broken_runs, *(run for run in self.runs if not run.actor.alive)])

    def _replace_state(self, replace: Callable[[], None]) -> None:
        self._engine.call_and_raise_pending(self._registry.replace_state, replace)

    def _get_code_records(self, cancel_code: bool) -> list[CodeRecord]:
        if not cancel_code:
            _reject_running_code(
                [run for run in self.runs if not run._is_resumable],
                "saved",
                "Bind it with resumable=True, or pass cancel_code=True to save it as cancelled.",
            )
        return self._registry.create_records()

    def _refresh_live_captures(self, actors: Actor | Actors) -> None:
        if isinstance(actors, Actors):
            live = actors[get_live_capture_mask(self._engine, actors.ids) & actors.alive]
            live._submit_request(TaskType.REFRESH_CAPTURES, 0)
        elif has_live_captures(self._engine, actors._slot) and actors.alive:
            actors._submit_request(TaskType.REFRESH_CAPTURES, 0)


def _reject_running_code(runs: list[Run], operation: str, remedy: str) -> None:
    if runs:
        names = [f"{run.name} of {run.actor!r}" for run in runs[:MAX_LISTED_RUNS]]
        more = f", and {len(runs) - MAX_LISTED_RUNS:,} more" if len(runs) > MAX_LISTED_RUNS else ""
        raise RuntimeError(
            f"Running ability code cannot be {operation}: {', '.join(names)}{more}. {remedy}"
        )

"""The user code of one world: bindings, running abilities, and the kernel's hook handlers."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from prowess.arguments import Integers
from prowess.scripted.calculations import Calculation, Execution
from prowess.scripted.engine import MAX_NESTING_DEPTH, ScriptedEngine
from prowess.scripted.handles import DespawnedActorView
from prowess.scripted.montages import MontageWatcher
from prowess.scripted.persistence import (
    CapturedWait,
    create_code_record,
    move_run,
    restore_wait_order,
)
from prowess.scripted.runs import Run
from prowess.scripted.targeting import Indicator
from prowess.world import World
from prowess.world.runtime import hooks
from prowess.world.runtime.hooks import AbilityRecord, ExecutionRecord
from prowess.world.runtime.wait_pool import WaitPool
from prowess.world.saves.actor_reconciliation import end_instances
from prowess.world.saves.code_records import CodeRecord
from prowess.world.saves.name_mapping import NameMapping


class AbilityBinding(NamedTuple):
    code: Callable[..., Any]
    delivers_at_commit: bool
    is_resumable: bool = False


class ScriptRegistry:
    def __init__(self, world: World, engine: ScriptedEngine) -> None:
        self.world = world
        self.engine = engine
        self.wait_pool = WaitPool(engine)
        self.montages = MontageWatcher(world)
        self.calculations: dict[str, Calculation] = {}
        self.bindings: dict[str, AbilityBinding] = {}
        """By ability name. A binding outlives its ability, which a later reload may restore."""
        self._has_code = self._watches_despawns = False
        self._unbound_records: list[CodeRecord] = []
        self._runs: dict[int, dict[int, Run]] = {}
        self._runs_to_unwind: deque[Run] = deque()
        engine.on_hook = partial(hooks.dispatch_hook, engine, self)

    def bind_ability(self, ability_index: int, binding: AbilityBinding) -> None:
        if not self._has_code:
            self._has_code = True
            hooks.enable_all_notifications(self.engine)
            if not self._watches_despawns and hooks.has_lifecycle_actions(self.engine):
                self._watches_despawns = True
                self.world.add_request_system(self._close_despawned_runs)
        hooks.enable_ability_hooks(self.engine, ability_index, binding.delivers_at_commit)
        self.bindings[self.world.catalog.abilities[ability_index]] = binding

    @contextmanager
    def guard_catalog_switch(self) -> Iterator[None]:
        """Undo `switch_catalog` if the block raises, as the engine restores its old tables."""
        runs = list(self.get_runs())
        objects = [self, self.montages, *runs, *(task for run in runs for task in run._tasks)]
        attributes = [(item, dict(vars(item))) for item in objects]
        try:
            yield
        except BaseException:
            watched_despawns = self._watches_despawns
            for item, values in attributes:
                vars(item).update(values)
            self._watches_despawns = watched_despawns
            raise

    def switch_catalog(
        self, name_mapping: NameMapping, waits: dict[Run, list[CapturedWait]]
    ) -> list[Run]:
        """Move the bindings and running code to the new tables. Return the runs to cancel."""
        catalog, previous = self.world.catalog, self.bindings
        renamed = {
            name_mapping.get_current_name("abilities", name) or name: binding
            for name, binding in previous.items()
            if name_mapping.get_current_name("abilities", name) not in (name, None)
        }
        self.bindings, self._has_code = previous | renamed, False
        for name, binding in self.bindings.items():
            if name in catalog.abilities:
                self.bind_ability(catalog.abilities.id(name), binding)
        self.wait_pool = WaitPool(self.engine)
        broken_runs = [
            run for run in waits if not move_run(run, waits[run], self.wait_pool, name_mapping)
        ]
        restore_wait_order(waits)
        self.montages.reindex_playbacks()
        return broken_runs

    def cancel_runs(self, runs: list[Run]) -> None:
        """Cancel `runs`, including those whose ability the kernel no longer has."""
        for run in runs:
            run._end_and_defer_exceptions(cancelled=True)
            self._close_run(run, cancelled=True)

    def create_records(self) -> list[CodeRecord]:
        records = [create_code_record(run) for run in self.get_runs() if run.actor.alive]
        records += [record for record in self._unbound_records if self._find_ability(record)]
        return sorted(records, key=lambda record: record[:2])

    def _find_ability(self, record: CodeRecord) -> AbilityRecord | None:
        if not self.world.actor(record.actor_id).alive:
            return None
        return hooks.find_ability(self.engine, record.actor_id, record.instance_id)

    def resume_code(self, records: list[CodeRecord] | None = None) -> None:
        """Re-enter or cancel `records`, or else those that were waiting for a binding."""
        records = self._unbound_records if records is None else records
        self._unbound_records = []
        for record in records:
            if (ability := self._find_ability(record)) is None:
                continue
            binding = self.bindings.get(self.world.catalog.abilities[ability.ability_index])
            if record.numbers is None or (binding and not binding.is_resumable):
                end_instances(self.engine, [record[:2]], cancelled=True)
            elif binding:
                self.handle_ability_started(record.actor_id, ability, record)
            else:
                self._unbound_records.append(record)
        if records:
            restore_wait_order(self.get_runs())

    def prepare_step(self) -> None:
        """Raise if loaded code is not bound. Otherwise read the events that the step discards."""
        for record in self._unbound_records:
            if ability := self._find_ability(record):
                name = self.world.catalog.abilities[ability.ability_index]
                raise RuntimeError(
                    f"The save has running code of {name}, which is not bound. Call "
                    f"world.ability({name!r}, code, resumable=True), or cancel the ability."
                )
        self.montages.collect_events()

    def has_runs(self, actor_handle: int) -> bool:
        return actor_handle in self._runs

    def get_runs(self, actor_handle: int | None = None) -> Iterator[Run]:
        """Iterate over a copy of the running abilities of one actor, or of all."""
        groups = self._runs.values() if actor_handle is None else [self._runs.get(actor_handle, {})]
        return iter([run for runs in groups for run in runs.values()])

    def find_indicator(self, actor_handle: int) -> Indicator | None:
        tasks = [task for run in self.get_runs(actor_handle) for task in run._tasks]
        return next((task for task in reversed(tasks) if isinstance(task, Indicator)), None)

    def despawn_actors(self, actor_handles: Integers) -> None:
        self.engine.call_and_raise_pending(self._cancel_and_despawn, actor_handles)

    def _cancel_and_despawn(self, actor_handles: Integers) -> None:
        handles_with_code = (
            [actor_handle for actor_handle in actor_handles.tolist() if actor_handle in self._runs]
            if self._runs
            else []
        )
        for actor_handle in handles_with_code:
            for run in self.get_runs(actor_handle):
                run._end_and_defer_exceptions(cancelled=True)
        hooks.despawn_actors(self.engine, actor_handles)
        if self._runs:
            # Their `finally` blocks may have started more.
            self._close_actor_runs(actor_handles.tolist())

    def replace_state(self, restore: Callable[[], None]) -> None:
        """Cancel all running code against the current state, and then call `restore`."""
        if self.engine.fatal_error is None:
            for run in self.get_runs():
                run._end_and_defer_exceptions(cancelled=True)
        # Twice, because their `finally` blocks may have started more.
        self._close_actor_runs(list(self._runs))
        self._close_actor_runs(list(self._runs))
        self._runs.clear()
        self.montages.reset_cursor()
        restore()

    def _close_despawned_runs(self, _: object) -> None:
        if self._runs:
            self._close_actor_runs(hooks.read_despawned_handles(self.engine))

    def _close_actor_runs(self, actor_handles: list[int]) -> None:
        for actor_handle in actor_handles:
            for run in self.get_runs(actor_handle):
                self._close_run(run, cancelled=True)

    def _close_run(self, run: Run, cancelled: bool) -> None:
        if not run.active:
            return
        run.active, run.cancelled = False, cancelled
        runs = self._runs[run.actor.id]
        del runs[run.id]
        if not runs:
            del self._runs[run.actor.id]
        if len(self.engine.call_stack) > MAX_NESTING_DEPTH:
            # A long chain of abilities that end one another continues after the stack unwinds.
            self._runs_to_unwind.append(run)
        else:
            run._unwind_code()
        self._unwind_deferred_runs()

    def _unwind_deferred_runs(self) -> None:
        while self._runs_to_unwind and not self.engine.call_stack:
            self._runs_to_unwind.popleft()._unwind_code()

    def finish_hook(self, error: BaseException | None) -> None:
        if error is not None:
            self.engine.pending_exceptions.append(error)
            return
        try:
            self._unwind_deferred_runs()
        except BaseException as unwind_error:
            self.engine.pending_exceptions.append(unwind_error)

    def handle_ability_started(
        self, actor_handle: int, ability: AbilityRecord, saved: CodeRecord | None = None
    ) -> None:
        actor = DespawnedActorView(self.world, actor_handle)
        run = Run(self.engine, self.wait_pool, self.montages, actor, ability)
        self._runs.setdefault(actor_handle, {})[run.id] = run
        binding = self.bindings[run.name]
        run._is_resumable = binding.is_resumable
        try:
            if saved:
                run.resumed, run._saved_waits = True, list(saved.waits)
                run._saved_actor_time = hooks.read_actor_time(self.engine, run.actor.id)
                run.state.update(saved.numbers or {})
            run._start_code(binding.code)
        except BaseException as error:
            run._handle_exception(error)
        run._saved_waits.clear()

    def handle_ability_ended(self, actor_handle: int, instance_id: int, cancelled: bool) -> None:
        if (run := self._runs.get(actor_handle, {}).get(instance_id)) is not None:
            self._close_run(run, cancelled)

    def handle_wait_satisfied(self, wait_index: int) -> None:
        self.wait_pool.callbacks[wait_index](wait_index)

    def handle_calculation(self, record: ExecutionRecord) -> None:
        execution = Execution(self.world, self.engine, record)
        self.engine.check_nesting_depth(execution.name)
        execution._run_calculation(self.calculations.get(execution.name))

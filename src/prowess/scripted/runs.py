"""One activation of an ability, as its code sees it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from inspect import isasyncgen, iscoroutine, isgenerator
from typing import Any

from prowess.arguments import check_number
from prowess.scripted.engine import ScriptedEngine
from prowess.scripted.handles import ScriptedActor, get_actor_view
from prowess.scripted.montages import MontageWatcher, Playing
from prowess.scripted.saved_numbers import SavedNumbers
from prowess.scripted.targeting import Collector, Indicator
from prowess.scripted.tasks import (
    AllOf,
    Cancelled,
    Code,
    CoroutineTask,
    First,
    FirstOf,
    Stream,
    Task,
)
from prowess.scripted.waits import (
    Applied,
    AttributeChangeWait,
    Change,
    ConditionWait,
    DelayWait,
    Event,
    InputHeldWait,
    NotificationWait,
)
from prowess.world.handles.actor import Actor
from prowess.world.handles.inspection import get_caller_values, get_target_point
from prowess.world.handles.outcomes import Outcome
from prowess.world.handles.requests import CallerValues
from prowess.world.runtime import hooks
from prowess.world.runtime.hooks import MAX_SECONDS, NONE, AbilityRecord, TaskType, WaitType
from prowess.world.runtime.wait_pool import WaitPool
from prowess.world.saves.code_records import SavedWait


class Run:
    """A running ability: its request arguments, its control methods and its tasks."""

    def __init__(
        self,
        engine: ScriptedEngine,
        wait_pool: WaitPool,
        montages: MontageWatcher,
        actor: ScriptedActor,
        record: AbilityRecord,
    ) -> None:
        self.world = world = actor.world
        self.actor = actor
        """The ability's owner."""
        self.name = world.catalog.abilities[record.ability_index]
        self.id = record.instance_id
        self.level = record.level
        self.active = True
        self.cancelled = False
        """True if the ability was cancelled rather than ended."""
        self.resumed = False
        """True if resumable code was re-entered after a load or restore."""
        self._is_resumable = False
        self._saved_waits: list[SavedWait] = []
        self._saved_actor_time = 0
        self._saved_ranks: dict[int, int] = {}  # by wait index
        self.montage: Playing | None = None
        """Its newest montage: the asset's own, until `play` starts another."""
        self._engine, self._wait_pool, self._montages = engine, wait_pool, montages
        self._tasks: dict[Task[Any], None] = {}
        self._on_end: Callable[[Run], object] | None = None
        # While a notification resumes the code: the first one that new tasks may receive.
        self._next_notification_index = NONE
        self._read_request(record)

    def __repr__(self) -> str:
        return f"<{self.name} of {self.actor!r}>"

    @cached_property
    def state(self) -> SavedNumbers:
        """Numbers by name, which saves and snapshots keep for resumable code."""
        return SavedNumbers()

    def _read_request(self, record: AbilityRecord) -> None:
        self.target = get_actor_view(self.world, record.target_handle)
        self.point = get_target_point(record.variables)
        self.values = get_caller_values(self.world.catalog, record.variables)
        """The request's caller values, and the asset's `values`. A trigger's is `event`."""

    def _find_record(self) -> AbilityRecord | None:
        return hooks.find_ability(self._engine, self.actor.id, self.id) if self.active else None

    @property
    def committed(self) -> bool:
        """True if the ability is running and has committed."""
        return (record := self._find_record()) is not None and record.is_committed

    def random(self) -> float:
        """Return the owner's next random number in [0, 1), from the world's seed."""
        return hooks.draw_random(self._engine, self.actor._get_live_slot())

    def commit(
        self, target: Actor | None = None, point: Any = None, values: CallerValues = None
    ) -> Outcome:
        """Pay the cost, start the cooldown, and run the asset's other commit steps.

        If the commit is rejected, the ability ends and this call does not return.
        """
        if self.resumed and self.committed:
            return Outcome("nothing")  # a request would change the state that was just loaded
        outcome = self._send_request(
            TaskType.COMMIT_INSTANCE, target, self.actor._build_variables(values, point)
        )
        if (record := self._find_record()) is not None:
            self._read_request(record)
        elif not outcome:
            self._unwind_caller()
        return outcome

    def deliver(
        self, target: Actor | None = None, point: Any = None, values: CallerValues = None
    ) -> Outcome:
        """Fire the asset's delivery. Hits are applied before the return, except for projectiles."""
        return self._send_request(
            TaskType.DELIVER_INSTANCE, target, self.actor._build_variables(values, point)
        )

    def end(self) -> None:
        """End the ability. Called from its own code, this does not return."""
        self._end_from_code(cancelled=False)

    def cancel(self) -> None:
        """End the ability as `end` does, and report it as cancelled."""
        self._end_from_code(cancelled=True)

    def _end_from_code(self, cancelled: bool) -> None:
        if self.active:
            self._send_request(TaskType.END_INSTANCE, amount=float(cancelled))
            self._unwind_caller()

    def _send_request(
        self, task_type: int, target: Any = None, variables: Any = None, amount: Any = None
    ) -> Outcome:
        if not self.active:
            return Outcome("nothing")
        outcome: Outcome = self.actor._submit_request(
            task_type, self.id, target, None, amount, variables
        )
        return outcome

    def _unwind_caller(self) -> None:
        """Raise Cancelled if the caller is this ability's own code."""
        if self._engine.call_stack and self._engine.call_stack[-1] is self:
            raise Cancelled

    def delay(self, seconds: float) -> Stream[None]:
        """Wait for `seconds`. Under `async for`, it repeats without drift."""
        return DelayWait(self, check_number(seconds, "seconds", 0, MAX_SECONDS))

    def _wait_for_tag(self, wait_type: WaitType, tag: str) -> Stream[None]:
        return ConditionWait(self, wait_type, self.world.catalog.tags.id(tag), 0.0, tag)

    def tag_present(self, tag: str) -> Stream[None]:
        return self._wait_for_tag(WaitType.TAG_PRESENT, tag)

    def tag_absent(self, tag: str) -> Stream[None]:
        return self._wait_for_tag(WaitType.TAG_ABSENT, tag)

    def tag_added(self, tag: str) -> Stream[None]:
        return self._wait_for_tag(WaitType.TAG_ADDED, tag)

    def tag_removed(self, tag: str) -> Stream[None]:
        return self._wait_for_tag(WaitType.TAG_REMOVED, tag)

    def _wait_for_threshold(
        self, wait_type: WaitType, attribute: str, value: float
    ) -> Stream[None]:
        asset_index, value = (
            self.world.catalog.attributes.id(attribute),
            check_number(value, "value"),
        )
        return ConditionWait(self, wait_type, asset_index, value, f"{attribute} {value:g}")

    def attribute_above(self, attribute: str, value: float) -> Stream[None]:
        return self._wait_for_threshold(WaitType.ATTRIBUTE_ABOVE, attribute, value)

    def attribute_below(self, attribute: str, value: float) -> Stream[None]:
        return self._wait_for_threshold(WaitType.ATTRIBUTE_BELOW, attribute, value)

    def attribute_changed(self, attribute: str) -> Stream[Change]:
        return AttributeChangeWait(self, attribute)

    def event(self, tag: str) -> Stream[Event]:
        return NotificationWait(self, WaitType.EVENT, self.world.catalog.tags.id(tag), tag)

    def effect_applied(self, effect: str | None = None) -> Stream[Applied]:
        """Wait until `effect`, or any effect if None, is applied to the owner."""
        asset_index = NONE if effect is None else self.world.catalog.effects.id(effect)
        return NotificationWait(self, WaitType.EFFECT_APPLIED, asset_index, effect or "any")

    def _resolve_button(self, button: str | None) -> tuple[int, str]:
        catalog = self.world.catalog
        button = catalog.ability_buttons.get(self.name) if button is None else button
        if button is None:
            raise ValueError(f"{self.name} has no button to read. Set `input: BUTTON`.")
        return catalog.buttons.id(button), button

    def _wait_for_input(
        self, wait_type: WaitType, button: str | None, seconds: float = 0.0
    ) -> Stream[None]:
        asset_index, name = self._resolve_button(button)
        return ConditionWait(self, wait_type, asset_index, seconds, name)

    def input_pressed(self, button: str | None = None) -> Stream[None]:
        """Wait for a press. In all input tasks, `button` defaults to the asset's `input`."""
        return self._wait_for_input(WaitType.INPUT_PRESSED, button)

    def input_released(self, button: str | None = None) -> Stream[None]:
        return self._wait_for_input(WaitType.INPUT_RELEASED, button)

    def input_double_tap(self, seconds: float, button: str | None = None) -> Stream[None]:
        seconds = check_number(seconds, "seconds", 0, MAX_SECONDS)
        return self._wait_for_input(WaitType.INPUT_DOUBLE_TAP, button, seconds)

    def input_held(self, seconds: float, button: str | None = None) -> Stream[bool]:
        """Wait for a hold of `seconds`. The result is False on an earlier release."""
        asset_index, name = self._resolve_button(button)
        return InputHeldWait(
            self, asset_index, check_number(seconds, "seconds", 0, MAX_SECONDS), name
        )

    def montage_done(self) -> Playing:
        if self.montage is None:
            raise ValueError(
                f"{self.name} has played no montage. Call run.play, or add `montages`."
            )
        return self.montage

    def play(self, montage: str) -> Playing:
        """Start a montage, replacing this ability's last and any other in its slot group."""
        playing = self.montage = Playing(
            self, self._montages, self.world.catalog.montages.id(montage)
        )
        self._send_request(TaskType.PLAY_MONTAGE, amount=playing._montage_index)
        if not playing.done:
            self._montages.add_playback(playing)
        return playing

    def choose_targets(
        self, collector: Collector | Callable[..., Any], range: float | None = None
    ) -> Indicator:
        """Open an indicator. Awaiting it returns a `Choice`, or None if cancelled."""
        return Indicator(self, collector, range)

    def first_of(self, *tasks: Task[Any] | Code) -> Task[First]:
        """Wait for the first of some tasks or coroutines, and cancel the rest."""
        if not tasks:
            raise ValueError("first_of needs at least one task.")
        return FirstOf(self, tasks)

    def all_of(self, *tasks: Task[Any] | Code) -> Task[list[Any]]:
        """Wait for all of some tasks or coroutines, and return their results in order."""
        group = AllOf(self, tasks)
        if not tasks:
            group._set_result([])
        return group

    def start(self, coroutine: Code) -> Task[Any]:
        """Run a coroutine concurrently with the ability's code, until the ability ends."""
        if not iscoroutine(coroutine):
            raise TypeError(
                f"start takes a coroutine object, not {coroutine!r:.60}. Call an `async def`."
            )
        task = CoroutineTask(self, coroutine)
        self._engine.call_and_raise_pending(task._resume_coroutine)
        return task

    def _start_code(self, code: Callable[..., Any]) -> None:
        """Start the game's function, or an instance of its class."""
        self._engine.check_nesting_depth(self.name)
        montage_index = hooks.find_montage(self._engine, self.actor.id, self.id)
        if montage_index is not None:
            self.montage = Playing(self, self._montages, montage_index)
            self._montages.add_playback(self.montage)
        is_class = isinstance(code, type)
        if is_class:
            instance = self._call_user_code(code)
            code, self._on_end = instance.activate, getattr(instance, "end", None)
        result = self._call_user_code(code, self)
        if isgenerator(result) or isasyncgen(result):
            raise TypeError(f"{self.name} yields. Write it as an `async def` that awaits tasks.")
        if iscoroutine(result):
            task = CoroutineTask(self, result)
            task._listeners.append(self._handle_return)
            task._resume_coroutine()
        elif not is_class:
            self._send_request(TaskType.END_INSTANCE, amount=0.0)

    def _call_user_code(self, function: Callable[..., Any], *args: Any) -> Any:
        self._engine.call_stack.append(self)
        try:
            return function(*args)
        except Cancelled:
            return None
        finally:
            self._engine.call_stack.pop()

    def _handle_return(self, task: Task[Any]) -> None:
        if task._error is not None:
            self._handle_exception(task._error)
        else:
            self._end_and_defer_exceptions(task.cancelled)

    def _handle_exception(self, error: BaseException) -> None:
        """Store `error` for the caller of the request or step, and cancel the ability."""
        note = f"In the code of {self.name}, of {self.actor!r}."
        if note not in getattr(error, "__notes__", ()):
            error.add_note(note)
        self._engine.pending_exceptions.append(error)
        self._end_and_defer_exceptions(cancelled=True)

    def _end_and_defer_exceptions(self, cancelled: bool) -> None:
        """End the ability, and store any exception that this raises."""
        try:
            self._send_request(TaskType.END_INSTANCE, amount=float(cancelled))
        except BaseException as error:
            self._engine.pending_exceptions.append(error)

    def _unwind_code(self) -> None:
        """Cancel the ended ability's tasks, newest first, and call its `end` hook."""
        for task in reversed(tuple(self._tasks)):
            task._set_cancelled()
        if self._on_end is not None:
            try:
                self._call_user_code(self._on_end, self)
            except BaseException as error:
                self._handle_exception(error)

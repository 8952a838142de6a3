"""Tasks backed by kernel waits, so that a suspended task costs nothing per frame."""

from math import inf, nextafter
from typing import Any, NamedTuple, Protocol

from prowess.scripted.handles import ScriptedActor, get_actor_view
from prowess.scripted.tasks import Stream, TaskOwner
from prowess.world.runtime.hooks import (
    NEVER,
    NONE,
    WaitType,
    find_pending_waits,
    read_actor_time,
    read_notification,
)
from prowess.world.runtime.wait_pool import WaitPool
from prowess.world.saves.code_records import SavedWait
from prowess.world.state.enum_names import WAIT_TYPE_NAMES

MIN_REPEAT_SECONDS = 0.001
_DELAY = int(WaitType.DELAY)  # reading an enum member costs as much as starting the wait


class Event(NamedTuple):
    tag: str
    instigator: ScriptedActor | None
    magnitude: float


class Applied(NamedTuple):
    effect: str
    source: ScriptedActor


class Change(NamedTuple):
    old: float
    new: float


class WaitOwner(TaskOwner, Protocol):
    """The ability instance that kernel waits belong to."""

    id: int
    _wait_pool: WaitPool
    _next_notification_index: int
    _saved_waits: list[SavedWait]
    _saved_actor_time: int
    _saved_ranks: dict[int, int]


class KernelWait[T](Stream[T]):
    _owner: WaitOwner

    def __init__(self, owner: WaitOwner) -> None:
        super().__init__(owner)
        self._pool = owner._wait_pool
        self._wait_indices: list[int] = []

    def _start_wait(
        self,
        wait_type: int,
        asset_index: int,
        amount: float,
        description: str,
        repeats: bool = True,
    ) -> int:
        """Start a kernel wait, and return how often it will fire for earlier notifications."""
        owner = self._owner
        wait_index = self._pool.allocate_row(
            self._handle_wake, wait_type, asset_index, amount, repeats, description
        )
        self._wait_indices.append(wait_index)
        stale_count = owner._engine.start_wait(
            owner.actor.id, wait_index, owner.id, owner._next_notification_index
        )
        if owner._saved_waits and (saved := self._find_saved_wait(description)):
            owner._saved_waits.remove(saved)
            if saved.timestamp < NEVER:
                # A request by the re-entered code shifts the timestamps of a disabled actor.
                offset = read_actor_time(owner._engine, owner.actor.id) - owner._saved_actor_time
                saved = saved._replace(timestamp=saved.timestamp + offset)
            self._restore_progress(wait_index, saved)
            return int(saved.task_value)
        return stale_count

    def _find_saved_wait(self, description: str) -> SavedWait | None:
        saved_waits = self._owner._saved_waits
        return next((wait for wait in saved_waits if wait.description == description), None)

    def _restore_progress(self, wait_index: int, saved: SavedWait) -> None:
        if row := find_pending_waits(self._owner._engine, self._owner.actor.id).get(wait_index):
            row.timestamp, row.previous_state = saved.timestamp, saved.previous_state
            self._owner._saved_ranks[wait_index] = saved.rank

    def _get_saved_value(self) -> float:
        """Return the state that the task keeps outside the kernel."""
        return 0.0

    def _release_resources(self) -> None:
        while self._wait_indices:
            wait_index = self._wait_indices.pop()
            if self._owner.active:
                self._owner._engine.cancel_wait(self._owner.actor.id, wait_index)
            self._pool.free_row(wait_index)

    def _handle_wake(self, wait_index: int) -> None:
        self._emit_result(None)


class ConditionWait(KernelWait[None]):
    """Waits for a tag, attribute or button condition."""

    def __init__(
        self, owner: WaitOwner, wait_type: WaitType, asset_index: int, amount: float, label: str
    ) -> None:
        super().__init__(owner)
        self._start_wait(wait_type, asset_index, amount, f"{WAIT_TYPE_NAMES[wait_type]} {label}")


class DelayWait(KernelWait[None]):
    def __init__(self, owner: WaitOwner, seconds: float) -> None:
        super().__init__(owner)
        self._seconds = seconds
        self._start_wait(_DELAY, NONE, seconds, f"delay {seconds:g}", False)

    def _enable_repeat(self) -> None:
        if self._seconds < MIN_REPEAT_SECONDS:
            raise ValueError(
                f"A repeating delay must be at least {MIN_REPEAT_SECONDS} seconds, "
                f"not {self._seconds:g}. To resume every frame, await run.delay(0) in a loop."
            )
        self._pool.enable_repeat(self._wait_indices[0])

    def _handle_wake(self, wait_index: int) -> None:
        if self._iterator is None:
            # The kernel has already removed a one-shot wait, so no cancel command is needed.
            self._pool.free_row(self._wait_indices.pop())
            self._set_result(None)
        else:
            self._emit_result(None)


class NotificationWait[T](KernelWait[T]):
    """Waits for an event or an effect application that occurs after the task starts."""

    def __init__(self, owner: WaitOwner, wait_type: WaitType, asset_index: int, label: str) -> None:
        super().__init__(owner)
        self._is_event = wait_type == WaitType.EVENT
        description = f"{WAIT_TYPE_NAMES[wait_type]} {label}"
        self._stale_count = self._start_wait(wait_type, asset_index, 0.0, description)

    def _get_saved_value(self) -> float:
        return float(self._stale_count)

    def _handle_wake(self, wait_index: int) -> None:
        if self._stale_count:
            self._stale_count -= 1
            return
        owner = self._owner
        catalog, notification = owner._engine.catalog, read_notification(owner._engine)
        instigator: Any = get_actor_view(owner.actor.world, notification.instigator_handle)
        owner._next_notification_index = notification.next_index
        try:
            if self._is_event:
                tag = catalog.tags[notification.asset_index]
                self._emit_result(Event(tag, instigator, notification.magnitude))
            else:
                self._emit_result(Applied(catalog.effects[notification.asset_index], instigator))
        finally:
            owner._next_notification_index = NONE


class AttributeChangeWait(KernelWait[Change]):
    def __init__(self, owner: WaitOwner, attribute: str) -> None:
        self._attribute, self._value = attribute, owner.actor[attribute]
        super().__init__(owner)
        if saved := self._find_saved_wait(f"{attribute} to rise"):
            self._value = saved.task_value
        self._wait_for_rise_or_fall()

    def _get_saved_value(self) -> float:
        return self._value

    def _wait_for_rise_or_fall(self) -> None:
        name, value = self._attribute, self._value
        index = self._owner._engine.catalog.attributes.id(name)
        self._start_wait(WaitType.ATTRIBUTE_ABOVE, index, nextafter(value, inf), f"{name} to rise")
        self._start_wait(WaitType.ATTRIBUTE_BELOW, index, nextafter(value, -inf), f"{name} to fall")

    def _handle_wake(self, wait_index: int) -> None:
        old_value, self._value = self._value, self._owner.actor[self._attribute]
        if self.done:
            return
        self._release_resources()
        self._wait_for_rise_or_fall()
        # Code resumed by another wait may have restored the value since both were evaluated.
        if old_value != self._value:
            self._emit_result(Change(old_value, self._value))


class InputHeldWait(KernelWait[bool]):
    """Returns True after the hold time, or False if the button is released first."""

    def __init__(self, owner: WaitOwner, button_index: int, seconds: float, label: str) -> None:
        super().__init__(owner)
        description = f"input_held {label} {seconds:g}"
        self._start_wait(WaitType.INPUT_HELD, button_index, seconds, description)
        self._start_wait(WaitType.INPUT_RELEASED, button_index, 0.0, f"input_released {label}")

    def _handle_wake(self, wait_index: int) -> None:
        if wait_index == self._wait_indices[0]:
            self._emit_result(True)
        else:
            self._set_result(False)

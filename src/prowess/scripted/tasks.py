"""Awaitable ability tasks. The world's step resumes them; there is no event loop."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from inspect import iscoroutine
from typing import Any, NamedTuple, Protocol

from prowess.scripted.engine import Callback, ScriptedEngine
from prowess.world import Actor

Code = Coroutine[Any, Any, Any]


class Cancelled(BaseException):
    """Raised at an `await` when the ability ends, or another task of a `first_of` completes."""


class TaskOwner(Callback, Protocol):
    """The ability instance that tasks belong to."""

    active: bool
    _engine: ScriptedEngine
    _tasks: dict[Task[Any], None]

    @property
    def actor(self) -> Actor: ...
    def _unwind_caller(self) -> None: ...
    def _handle_exception(self, error: BaseException) -> None: ...


class First(NamedTuple):
    which: int
    """The zero-based index of the task that completed."""
    result: Any


class Task[T]:
    """An awaitable that starts when it is created, and is cancelled when its ability ends."""

    def __init__(self, owner: TaskOwner) -> None:
        if not owner.active:
            owner._unwind_caller()
            raise RuntimeError(
                f"{owner.name} has ended, so it cannot start a task. Check run.active."
            )
        self.done = False
        self.cancelled = False
        self.result: Any = None
        self._error: BaseException | None = None
        self._owner = owner
        self._listeners: list[Callable[[Task[Any]], None]] = []
        owner._tasks[self] = None

    def __await__(self) -> Generator[Task[T], None, T]:
        if not self._owner.active:
            raise Cancelled
        if not self.done:
            yield self
        if self._error is not None:
            raise self._error
        if self.cancelled:
            raise RuntimeError("That task was cancelled, so it has no result.")
        return self.result

    def cancel(self) -> None:
        """Stop waiting. It does nothing once the task is done."""
        self._owner._engine.call_and_raise_pending(self._set_cancelled)

    def _set_cancelled(self) -> None:
        if not self.done:
            self.cancelled = True
            self._set_result(None)

    def _set_result(self, result: Any, error: BaseException | None = None) -> None:
        if self.done:
            return
        self.done, self.result, self._error = True, result, error
        del self._owner._tasks[self]
        self._release_resources()
        listeners, self._listeners = self._listeners, []
        for listener in listeners:
            listener(self)

    def _release_resources(self) -> None:
        """Release the waits or subtasks that this task holds."""


class Stream[T](Task[T]):
    """A task that `async for` repeats. It stops when the loop exits."""

    # Weak, so that the stream detects the exit from the loop.
    _iterator: weakref.ref[StreamIterator] | None = None

    def __aiter__(self) -> StreamIterator:
        iterator = StreamIterator(self)
        if not self.done:
            self._iterator = weakref.ref(iterator)
            self._listeners.append(self._end_iteration)
            self._enable_repeat()
        elif not self.cancelled:
            raise RuntimeError("The task is done. Create a new one for `async for`.")
        return iterator

    def _enable_repeat(self) -> None:
        """Called when an `async for` starts iterating."""

    def _end_iteration(self, _: object) -> None:
        if self._iterator is not None and (iterator := self._iterator()) is not None:
            iterator.wake_consumer()

    def _emit_result(self, result: Any) -> None:
        """Complete the task, or pass `result` to its `async for` loop."""
        if self._iterator is None:
            self._set_result(result)
        elif (iterator := self._iterator()) is None:
            self._set_cancelled()
        else:
            iterator.add_result(result)


class StreamIterator:
    """Buffers the results of a stream for an `async for` loop."""

    def __init__(self, stream: Stream[Any]) -> None:
        self._stream = stream
        self._results: deque[Any] = deque()
        self._next_result: Task[None] | None = None

    def __aiter__(self) -> StreamIterator:
        return self

    async def __anext__(self) -> Any:
        if not self._results and not self._stream.done:
            self._next_result = Task(self._stream._owner)
            try:
                await self._next_result
            finally:
                self._next_result._set_cancelled()
        if not self._results:
            raise StopAsyncIteration
        return self._results.popleft()

    def add_result(self, result: Any) -> None:
        self._results.append(result)
        self.wake_consumer()

    def wake_consumer(self) -> None:
        if self._next_result is not None:
            self._next_result._set_result(None)


class CoroutineTask(Task[Any]):
    """A task that runs one coroutine."""

    def __init__(self, owner: TaskOwner, code: Code) -> None:
        try:
            super().__init__(owner)
        except BaseException:
            code.close()
            raise
        self._coroutine = code
        self._awaited: Task[Any] | None = None

    def _resume_coroutine(self, _: object = None) -> None:
        """Run the coroutine to its next `await`."""
        owner = self._owner
        if self.done or not owner.active:
            return
        self._awaited = None
        owner._engine.call_stack.append(owner)
        try:
            awaited = self._coroutine.send(None)
            while not self.done and not (isinstance(awaited, Task) and awaited._owner is owner):
                awaited = self._coroutine.throw(
                    TypeError(
                        f"{owner.name} can await only its own run's tasks, such as run.delay."
                    )
                )
        except StopIteration as stop:
            result, error = stop.value, None
        except Cancelled:
            result, error, self.cancelled = None, None, True
        except BaseException as raised:
            result, error = None, raised
        else:
            if self.done:
                self._unwind_coroutine()
            else:
                self._awaited = awaited
                awaited._listeners.append(self._resume_coroutine)
            return
        finally:
            owner._engine.call_stack.pop()
        has_listeners = bool(self._listeners) and not self.done
        self._set_result(result, error)
        if error is not None and not has_listeners:
            owner._handle_exception(error)

    def _release_resources(self) -> None:
        awaited, self._awaited = self._awaited, None
        # A running coroutine that cancelled itself is unwound at its next `await`.
        if awaited is not None:
            if self._resume_coroutine in awaited._listeners:
                awaited._listeners.remove(self._resume_coroutine)
            self._unwind_coroutine()
            if not awaited._listeners and not isinstance(awaited, CoroutineTask):
                awaited._set_cancelled()
        elif not self._coroutine.cr_running:  # type: ignore[attr-defined]
            self._coroutine.close()

    def _unwind_coroutine(self) -> None:
        """Raise Cancelled in the coroutine, so that its `finally` blocks run."""
        owner = self._owner
        owner._engine.call_stack.append(owner)
        try:
            self._coroutine.throw(Cancelled())
            self._coroutine.close()
        except StopIteration, Cancelled:
            pass
        except BaseException as error:
            owner._handle_exception(error)
        finally:
            owner._engine.call_stack.pop()


class TaskGroup[T](Task[T]):
    """Concurrent tasks and coroutines. Unfinished members are cancelled when the group is done."""

    def __init__(self, owner: TaskOwner, awaitables: tuple[Task[Any] | Code, ...]) -> None:
        self._members: list[Task[Any]] = []
        try:
            for item in awaitables:
                if not (iscoroutine(item) or (isinstance(item, Task) and item._owner is owner)):
                    raise TypeError(f"Expected this run's tasks or coroutines, not {item!r:.60}.")
            super().__init__(owner)
        except BaseException:
            for item in filter(iscoroutine, awaitables):
                item.close()
            raise
        self._members = [
            item if isinstance(item, Task) else CoroutineTask(owner, item) for item in awaitables
        ]
        for member, item in zip(self._members, awaitables, strict=True):
            if member.done:
                self._handle_member_done(member)
            else:
                member._listeners.append(self._handle_member_done)
                if isinstance(member, CoroutineTask) and member is not item:
                    member._resume_coroutine()

    def _handle_member_done(self, member: Task[Any]) -> None:
        if member._error is not None:
            self._set_result(None, member._error)
        elif not self.done:
            self._check_completion(member)

    def _check_completion(self, member: Task[Any]) -> None:
        raise NotImplementedError

    def _release_resources(self) -> None:
        for member in reversed(self._members):
            member._set_cancelled()


class FirstOf(TaskGroup[First]):
    def _check_completion(self, member: Task[Any]) -> None:
        if not member.cancelled:
            self._set_result(First(self._members.index(member), member.result))
        elif all(item.done for item in self._members):
            self._set_cancelled()


class AllOf(TaskGroup[list[Any]]):
    def _check_completion(self, member: Task[Any]) -> None:
        if member.cancelled:
            self._set_cancelled()
        elif all(item.done for item in self._members):
            self._set_result([item.result for item in self._members])

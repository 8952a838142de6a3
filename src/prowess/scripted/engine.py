"""The engine of a scripted world: the call stack of user code, and its deferred exceptions.

An exception must not unwind through a suspended kernel task. It is stored until the request or
step completes, and then raised to its caller.
"""

from collections.abc import Callable
from traceback import format_exception
from typing import Any, Protocol

from prowess.bake import Catalog
from prowess.world.errors import LimitError
from prowess.world.runtime.engine import Engine
from prowess.world.runtime.interrupts import defer_interrupts

MAX_NESTING_DEPTH = 32
MAX_ATTACHED_EXCEPTIONS = 5


class LoopError(LimitError):
    """Callbacks triggered one another past the nesting limit."""


class Callback(Protocol):
    """An ability instance or effect execution whose user code is running."""

    name: str


class ScriptedEngine(Engine):
    _shares_catalog = False

    def __init__(self, catalog: Catalog, partition_count: int) -> None:
        super().__init__(catalog, partition_count)
        self.config.is_scripted = True
        self.call_stack: list[Callback] = []
        """The callbacks on Python's stack, outermost first."""
        self.pending_exceptions: list[BaseException] = []
        self._loop_description = ""
        self._deferral_depth = -1  # the `call_stack` depth at which requests defer exceptions

    @defer_interrupts
    def finish_direct_request(self, result: int) -> int:
        previous_count = len(self.pending_exceptions)
        result = super().finish_direct_request(result)
        if len(self.call_stack) != self._deferral_depth:
            self.raise_pending_exceptions(previous_count)
        return result

    def check_nesting_depth(self, name: str) -> None:
        """Raise LoopError past the depth limit, and again until `call_stack` is empty."""
        if not self.call_stack:
            self._loop_description = ""
        if len(self.call_stack) >= MAX_NESTING_DEPTH and not self._loop_description:
            names = [caller.name for caller in self.call_stack]
            if name in names:
                names = names[-1 - names[::-1].index(name) :]
            self._loop_description = " -> ".join([*names, name])
        if self._loop_description:
            raise LoopError(
                f"Callbacks exceeded the nesting limit of {MAX_NESTING_DEPTH} in the loop "
                f"{self._loop_description}. Await a task before triggering the next callback."
            )

    @defer_interrupts
    def call_with_deferred_exceptions[T](
        self, function: Callable[..., T], *args: Any, **options: Any
    ) -> T:
        """Call `function`, and raise exceptions from user code only after all its requests."""
        previous_count, outer_depth = len(self.pending_exceptions), self._deferral_depth
        self._deferral_depth = len(self.call_stack)
        try:
            return function(*args, **options)
        finally:
            self._deferral_depth = outer_depth
            self.raise_pending_exceptions(previous_count)

    @defer_interrupts
    def call_and_raise_pending(self, function: Callable[..., object], *args: Any) -> None:
        """Call `function`, which may run user code outside a request, then raise its exceptions."""
        previous_count = len(self.pending_exceptions)
        try:
            function(*args)
        except BaseException as error:
            self.pending_exceptions.append(error)
        self.raise_pending_exceptions(previous_count)

    def raise_pending_exceptions(self, previous_count: int) -> None:
        if len(self.pending_exceptions) > previous_count:
            first, *others = self.pending_exceptions[previous_count:]
            del self.pending_exceptions[previous_count:]
            for other in others[:MAX_ATTACHED_EXCEPTIONS]:
                first.add_note("Also raised:\n" + "".join(format_exception(other)).rstrip())
            if len(others) > MAX_ATTACHED_EXCEPTIONS:
                first.add_note(f"And {len(others) - MAX_ATTACHED_EXCEPTIONS:,} more.")
            raise first

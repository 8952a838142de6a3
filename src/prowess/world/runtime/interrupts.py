"""Makes an operation of several kernel calls atomic for signal handlers and other threads.

A single kernel call needs neither decorator: Python runs signal handlers only between calls, and
the kernel rejects other threads for as long as a request or frame is incomplete.
"""

import os
import sys

# The wrappers in `signal` try each handler as an enum, which costs ten times as much as the call.
from _signal import getsignal, signal, valid_signals  # type: ignore[import-not-found]
from collections.abc import Callable
from functools import wraps
from inspect import currentframe
from threading import get_ident, main_thread
from time import monotonic
from types import FrameType
from typing import Any

from prowess.kernel.layout.commands import Command

FORCE_INTERRUPT_TIMEOUT = 2.0
"""Seconds after which a repeated signal interrupts the game's code, which may never return."""

_SIGNAL_NUMBERS = tuple(sorted(valid_signals()))
_LIBRARY_PACKAGES = sys.stdlib_module_names | {"prowess", "numpy"}
_SET_LOCK = int(Command.SET_LOCK)


def _is_in_game_code(frame: FrameType | None) -> bool:
    """Return True if the game's code was called more recently than any atomic operation."""
    while frame is not None and frame.f_globals is not globals():
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LIBRARY_PACKAGES:
            return True
        frame = frame.f_back
    return False


class _Deferral:
    """The state of the main thread, which is the only one that runs signal handlers."""

    def __init__(self) -> None:
        self.is_active = False
        self.thread_id = main_thread().ident
        self.all_handlers: list[object] = []  # by index in _SIGNAL_NUMBERS, as last seen
        self.proxies: list[_HandlerProxy] = []  # one for each Python handler among them
        self.arrival_times: dict[_HandlerProxy, float] = {}

    def run_pending_handlers(self) -> None:
        """Run the handlers in the order of arrival, each even if an earlier one raises."""
        proxy = next(iter(self.arrival_times))
        del self.arrival_times[proxy]
        try:
            proxy.handler(proxy.signal_number, currentframe())
        finally:
            if self.arrival_times:
                self.run_pending_handlers()


_deferral = _Deferral()
if hasattr(os, "register_at_fork"):  # the forking thread becomes the child's main thread
    os.register_at_fork(after_in_child=lambda: setattr(_deferral, "thread_id", get_ident()))


class _HandlerProxy:
    """Replaces one of the program's signal handlers during an operation."""

    __slots__ = ("handler", "signal_number")

    def __init__(self, signal_number: int, handler: Callable[..., object]) -> None:
        self.signal_number, self.handler = signal_number, handler

    def __call__(self, signal_number: int, frame: FrameType | None) -> None:
        if _deferral.is_active:
            now, arrival_time = monotonic(), _deferral.arrival_times.get(self)
            if arrival_time is None:
                _deferral.arrival_times[self] = now
                return
            if now - arrival_time <= FORCE_INTERRUPT_TIMEOUT or not _is_in_game_code(frame):
                return
            del _deferral.arrival_times[self]
        self.handler(signal_number, frame)


def _create_proxies(handlers: list[Any]) -> list[_HandlerProxy]:
    return [
        # A proxy stays installed if another handler raises while the handlers are restored.
        handler if type(handler) is _HandlerProxy else _HandlerProxy(signal_number, handler)
        for signal_number, handler in zip(_SIGNAL_NUMBERS, handlers, strict=True)
        if callable(handler)
    ]


def defer_interrupts[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Run the handlers of signals that arrive during `function` after the outermost one returns."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        deferral = _deferral
        if deferral.is_active or get_ident() != deferral.thread_id:
            return function(*args, **kwargs)
        handlers = list(map(getsignal, _SIGNAL_NUMBERS))
        if handlers != deferral.all_handlers:
            deferral.proxies, deferral.all_handlers = _create_proxies(handlers), handlers
        proxies = deferral.proxies
        try:
            deferral.is_active = True
            for proxy in proxies:
                signal(proxy.signal_number, proxy)
            return function(*args, **kwargs)
        finally:
            try:
                for proxy in proxies:
                    if getsignal(proxy.signal_number) is proxy:  # the game's code may replace it
                        signal(proxy.signal_number, proxy.handler)
            finally:
                deferral.is_active = False
                if deferral.arrival_times:
                    deferral.run_pending_handlers()

    return wrapper


def hold_lock[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Reject other threads during `function`, or raise before it if one is using the world.

    The first argument of `function` must have the attribute `_engine`.
    """

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        engine = args[0]._engine  # type: ignore[attr-defined]
        if engine.frame_state.is_locked and engine.frame_state.owner_thread == get_ident():
            return function(*args, **kwargs)
        try:
            if engine.backend.entry_points[0](_SET_LOCK, 1):
                engine.raise_busy_error()
            return function(*args, **kwargs)
        finally:
            # A failed world stays incomplete, but any thread may restore it.
            engine.backend.entry_points[0](_SET_LOCK, 0, engine.fatal_error is not None)

    return wrapper


def run_atomically[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Apply `defer_interrupts` and `hold_lock`, for an operation that changes the world."""
    return defer_interrupts(hold_lock(function))

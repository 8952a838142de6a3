"""Drivers, which run jobs between the frames of a world that the studio or the game steps."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

from prowess.studio.debugger.session import OwnedSession, Session

REQUEST_TIME_FRACTION = 0.008
SNAPSHOT_TIME_FRACTION = 0.006
LOGGING_TIME_FRACTION = 0.008
"""The maximum fractions of a game's time for requests, snapshots and a large world's log."""
PROFILE_INTERVAL_SECONDS = 0.5
_PAUSED_POLL_SECONDS = 0.25


class Driver[S: Session](ABC):
    """Run jobs on the only thread that may access the world."""

    mode = ""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[S], Any], Future[Any]]] = SimpleQueue()

    def submit_job(self, job: Callable[[S], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        self._jobs.put((job, future))
        return future

    @abstractmethod
    def set_page_open(self, is_open: bool) -> None:
        """Record whether any page is open."""

    def poll(self) -> None:  # noqa: B027 - a driver with its own thread has nothing to do
        """Process the queued jobs now. The calling thread must be allowed to access the world."""

    def close(self) -> None:
        self.set_page_open(False)

    @abstractmethod
    def _get_session(self) -> S: ...

    def _process_next_job(self, timeout: float | None) -> None:
        with suppress(Empty):
            job, future = self._jobs.get(timeout=timeout)
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job(self._get_session()))
                except Exception as error:
                    future.set_exception(error)


class OwnedDriver[Own: OwnedSession](Driver[Own]):
    """Step a world that the studio owns, on a thread that starts with the first job."""

    mode = "owned"

    def __init__(self, create_session: Callable[[], Own]) -> None:
        super().__init__()
        self._create_session = create_session
        self._session: Own | None = None
        self._thread = threading.Thread(
            target=self._run_loop, name="prowess-studio-world", daemon=True
        )
        self._lock = threading.Lock()
        self._is_closed = False

    @property
    def is_started(self) -> bool:
        return self._thread.ident is not None

    def submit_job(self, job: Callable[[Own], Any]) -> Future[Any]:
        with self._lock:
            if not self.is_started:
                self._thread.start()
        return super().submit_job(job)

    def set_page_open(self, is_open: bool) -> None:
        if not is_open and self.is_started:
            self.submit_job(Session.pause)

    def close(self) -> None:
        self._is_closed = True
        super().close()
        if self.is_started:
            self._thread.join()

    def _get_session(self) -> Own:
        if self._session is None:
            self._session = self._create_session()
        return self._session

    def _run_loop(self) -> None:
        next_frame_time = 0.0
        while not self._is_closed:
            session = self._session
            if session is None or not session.is_playing:
                self._process_next_job(None)
                next_frame_time = perf_counter()
                continue
            self._process_next_job(max(next_frame_time - perf_counter(), 0))
            if session.is_playing and perf_counter() >= next_frame_time:
                session.advance_frame()
                # A world that is slower than real time falls behind, and does not catch up later.
                next_frame_time = max(
                    next_frame_time + session.dt / session.speed, perf_counter() - 0.1
                )


class TimeBudget:
    """Limit some work to a fraction of the elapsed time."""

    def __init__(self, time_fraction: float) -> None:
        self._time_fraction = time_fraction
        self._next_run_time = 0.0

    def try_run(self, callback: Callable[[], object]) -> bool:
        """Run `callback`, or return False if over budget. Up to 1 s of unused budget accrues."""
        start_time = perf_counter()
        if start_time < self._next_run_time:
            return False
        callback()
        self._next_run_time = min(
            max(self._next_run_time, start_time - 1)
            + (perf_counter() - start_time) / self._time_fraction,
            start_time + 2,
        )
        return True


class AttachedDriver(Driver[Session]):
    """Run as a result system of a game's world, registered only while a page is open."""

    mode = "attached"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        session.is_playing = True
        self._lock = threading.Lock()
        self._is_page_open = self._is_registered = False
        self._request_budget = TimeBudget(REQUEST_TIME_FRACTION)
        self._snapshot_budget = TimeBudget(SNAPSHOT_TIME_FRACTION)
        self._logging_budget = TimeBudget(LOGGING_TIME_FRACTION)
        self._game_records_trace = session.world.record_trace
        self._next_profile_time = 0.0
        self._profiled_frame_count: int | None = None
        self._last_overhead_seconds = 0.0

    def set_page_open(self, is_open: bool) -> None:
        with self._lock:
            self._is_page_open = is_open
            if is_open and not self._is_registered:
                self._is_registered = True
                self.session.world.add_result_system(self._on_frame_end)

    def poll(self) -> None:
        for _ in range(self._jobs.qsize()):
            self._process_next_job(0)

    def _get_session(self) -> Session:
        return self.session

    def _on_frame_end(self, _: object) -> None:
        start_time, session = perf_counter(), self.session
        if not self._is_page_open and self._try_unregister():
            return
        self._sample_profile(start_time)
        with session.capture_errors():
            if session.saves_every_frame or not session.is_playing:
                session.record_frame()
                session.save_snapshot()
            elif not session.is_large_world:
                session.record_frame()
                self._snapshot_budget.try_run(session.save_snapshot)
            elif not self._logging_budget.try_run(session.record_frame):
                session.skipped_log_frame_count += 1
        if not self._game_records_trace:
            session.update_tracing()
        if not self._jobs.empty():
            self._request_budget.try_run(self.poll)
        if not session.is_playing:
            self._block_while_paused()
        self._last_overhead_seconds = perf_counter() - start_time

    def _block_while_paused(self) -> None:
        """Block the game's step until the user plays, steps or closes the page."""
        session = self.session
        with session.capture_errors():
            session.save_snapshot()
        while self._is_page_open and not session.is_playing and not session.pending_step_count:
            self._process_next_job(_PAUSED_POLL_SECONDS)
        session.pending_step_count = max(session.pending_step_count - 1, 0)

    def _try_unregister(self) -> bool:
        with self._lock:
            if self._is_page_open:
                return False
            self._is_registered = False
            self.session.world.remove_system(self._on_frame_end)
        if self._profiled_frame_count is not None:
            self.session.world.profile = False
            self._profiled_frame_count = None
        self.session.world.record_trace = self._game_records_trace
        self.session.clear_history()
        self.session.play()
        return True

    def _sample_profile(self, current_time: float) -> None:
        """Enable profiling for two frames per interval, since it splits a step at each stage."""
        world = self.session.world
        if self._profiled_frame_count == 0:
            self._profiled_frame_count = 1
        elif self._profiled_frame_count == 1 or current_time >= self._next_profile_time:
            self._next_profile_time = current_time + PROFILE_INTERVAL_SECONDS
            if world.profile is None:
                world.profile, self._profiled_frame_count = True, 0
                return
            # The last stage is still running: use the previous frame's time, less our overhead.
            results_seconds = max(world.profile["results"] - self._last_overhead_seconds, 0)
            self.session.update_profile(world.profile | {"results": results_seconds})
            if self._profiled_frame_count is not None:
                world.profile, self._profiled_frame_count = False, None

"""The executor protocol, and the executor that runs units on local threads."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from prowess.arguments import check_integer
from prowess.sim.work_units import Batch, Unit, fight
from prowess.world import count_usable_cores, warm


class Executor(Protocol):
    def run(self, units: Iterable[Unit]) -> Generator[Batch]:
        """Yield `fight(unit)` for each of `units`, in order.

        `units` may be very long, so consume only a few ahead. Closing the generator, or an
        exception in it, abandons the units in progress. A job's units share a few `Matchup`s.
        """


class LocalExecutor:
    """Run units on threads, one per core by default. Fights run without the GIL."""

    def __init__(self, workers: int | None = None) -> None:
        workers = count_usable_cores() if workers is None else workers
        self.workers = check_integer(workers, "workers", 1, 1024)

    def run(self, units: Iterable[Unit]) -> Generator[Batch]:
        warm()
        pool = ThreadPoolExecutor(self.workers, "prowess-sim")
        pending: deque[Future[Batch]] = deque()
        try:
            for unit in units:
                pending.append(pool.submit(fight, unit))
                if len(pending) > 2 * self.workers:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

"""The Ray executor. Each unit carries its baked matchup, so workers read no project file."""

import hashlib
import logging
import socket
import time
from collections import Counter, deque
from collections.abc import Generator, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from prowess import extras
from prowess.arguments import check_number
from prowess.assets.loading.source_tree import SourceTree
from prowess.sim.work_units import Batch, Matchup, Unit, fight
from prowess.world import LimitError

try:
    import ray
except ModuleNotFoundError:
    extras.require_extra("cluster", "ray")
    raise

__all__ = ["ClusterError", "ClusterExecutor"]

MAX_RETRIES = 20  # per unit, each after the loss of its worker
PENDING_UNITS_PER_CORE = 4  # so that one slow unit does not leave the other cores idle
CONNECT_TIMEOUT_SECONDS = 5
BUILD_MISMATCH_HINT = "Install the same version of Prowess on every node."


class ClusterError(ConnectionError):
    """The cluster cannot be reached, or cannot finish the job."""


@cache
def _compute_build_digest() -> str:
    """Return a digest of the source code that determines a fight's result."""
    package = Path(__file__).parents[1]
    patterns = ("kernel/**/*.py", "world/**/*.py", "bake/fast_paths.py", "sim/work_units.py")
    files = [file for pattern in patterns for file in package.glob(pattern)]
    return hashlib.sha256(
        "".join(sorted(file.read_text("utf-8") for file in files)).encode()
    ).hexdigest()


def _run_remote_unit(build_digest: str, matchup: Matchup, seeds: range) -> tuple[str, Batch]:
    # Otherwise a result would depend on which node happened to get the unit.
    if build_digest != _compute_build_digest():
        raise ClusterError(
            f"{socket.gethostname()} has another build of Prowess. {BUILD_MISMATCH_HINT}"
        )
    return ray.get_runtime_context().get_node_id(), fight(Unit(matchup, seeds))


def _check_reachable(address: str) -> None:
    """Raise if `address` is malformed or unreachable.

    Ray would retry a wrong address for minutes, and starts a new cluster for values like "local".
    """
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.scheme not in ("", "ray") or not parts.hostname or not parts.port or parts.path:
            raise ValueError(address)
    except ValueError:
        raise ValueError(
            f"A cluster's address is HOST:PORT, ray://HOST:PORT or auto, not {address!r:.80}."
        ) from None
    try:
        socket.create_connection((parts.hostname, parts.port), CONNECT_TIMEOUT_SECONDS).close()
    except OSError as error:
        raise ClusterError(
            f"Cannot connect to {address} ({error}). Start a cluster with `ray start --head`."
        ) from None


class ClusterExecutor:
    """Run units on the Ray cluster at `address`, or with None on the one that `ray.init` joined.

    A unit whose worker is lost is retried on another, with the same result. If the cluster has no
    cores for `patience` seconds, the job raises `ClusterError`.
    """

    def __init__(self, address: str | None = None, patience: float = 300.0) -> None:
        self.patience = check_number(patience, "patience", 0)
        self.served: Counter[str] = Counter()
        """The number of fights that each node has run, by node id."""
        self._owns_connection = False
        if (address is None) != ray.is_initialized():
            raise ValueError("Pass a cluster's address, or call ray.init() first, but not both.")
        if address is not None:
            if address != "auto":
                _check_reachable(address)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except Exception as error:  # Ray's connection errors have no common base class
                ray.shutdown()
                raise ClusterError(f"Could not join the cluster at {address}: {error}") from error
            self._owns_connection = True
        self._remote_function = ray.remote(num_cpus=1, max_retries=MAX_RETRIES)(_run_remote_unit)

    def close(self) -> None:
        """Disconnect, if this executor made the connection. The cluster keeps running."""
        if self._owns_connection:
            self._owns_connection = False
            ray.shutdown()

    def __enter__(self) -> ClusterExecutor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def core_count(self) -> int:
        """The number of CPU cores currently in the cluster."""
        if not ray.is_initialized():
            # Any other Ray call would start a new local cluster.
            raise ClusterError("This executor has left its cluster. Create a new ClusterExecutor.")
        return int(ray.cluster_resources().get("CPU", 0))

    def _wait_for_batch(self, pending: deque[Any]) -> Batch:
        last_core_time = time.monotonic()
        while not ray.wait([pending[0]], timeout=1.0)[0]:
            if self.core_count:
                last_core_time = time.monotonic()
            elif time.monotonic() - last_core_time > self.patience:
                raise ClusterError(
                    f"The cluster has had no cores for {self.patience:g} seconds. "
                    "Add a node, or increase `patience`."
                )
        try:
            node_id, batch = ray.get(pending.popleft())
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None)
            if isinstance(cause, ClusterError | ValueError | LimitError):
                raise cause from None
            last_line = str(cause or error).strip().rpartition("\n")[2]
            hint = BUILD_MISMATCH_HINT if "ModuleNotFound" in str(error) else "See Ray's logs."
            raise ClusterError(f"The cluster could not run a fight: {last_line} {hint}") from error
        self.served[node_id] += len(batch.winner)
        return batch

    def run(self, units: Iterable[Unit]) -> Generator[Batch]:
        matchup_refs: dict[Matchup, Any] = {}
        pending: deque[Any] = deque()
        core_count, last_count_time = self.core_count, time.monotonic()
        try:
            for unit in units:
                if unit.matchup not in matchup_refs:
                    matchup_refs[unit.matchup] = ray.put(_strip_sources(unit.matchup))
                pending.append(
                    self._remote_function.remote(
                        _compute_build_digest(), matchup_refs[unit.matchup], unit.seeds
                    )
                )
                if time.monotonic() - last_count_time > 1:  # nodes may join or leave
                    core_count, last_count_time = self.core_count, time.monotonic()
                while len(pending) > PENDING_UNITS_PER_CORE * max(core_count, 1):
                    yield self._wait_for_batch(pending)
            while pending:
                yield self._wait_for_batch(pending)
        finally:
            for task in pending if ray.is_initialized() else ():
                ray.cancel(task)


def _strip_sources(matchup: Matchup) -> Matchup:
    """Return `matchup` without its source text and locations, which workers do not need."""
    catalog = replace(matchup.catalog, path=None, source=SourceTree(), locations={}, usages=())
    return replace(matchup, catalog=catalog)

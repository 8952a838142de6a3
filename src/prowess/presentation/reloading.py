"""Hot reloading: switch a running world to its edited asset files."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from time import monotonic, perf_counter

from prowess.arguments import check_number
from prowess.assets.loading.file_tracking import walk_asset_files
from prowess.bake import BakeError, Catalog, Report
from prowess.loading import CATALOG_SUFFIX, load
from prowess.world import SaveError, World
from prowess.world.replication import ReplicaWorld

log = logging.getLogger("prowess.presentation")

MAX_POLLING_FRACTION = 0.01
"""The largest share of time that polling takes. A large project is polled less often."""

_FileStates = dict[Path, tuple[int, int, int, int] | None]


def _read_file_states(paths: Iterable[Path]) -> _FileStates:
    states: _FileStates = {}
    for path in paths:
        try:
            stat = os.stat(path)
            states[path] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino)
        except OSError, ValueError:
            states[path] = None
    return states


def _get_error_keys(report: Report) -> set[tuple[str, str]]:
    return {(problem.code, problem.cause) for problem in report.errors}


class AssetReloader:
    """Reloads `world` when a file of its catalog changes, and keeps the last good catalog.

    Files are polled every `interval` seconds. With `drop_missing`, a deleted asset is removed from
    the actors that use it; otherwise that edit is an error.
    """

    def __init__(self, world: World, *, interval: float = 0.25, drop_missing: bool = False) -> None:
        if not isinstance(world, World):
            raise TypeError(f"AssetReloader requires a World, not {world!r:.60}.")
        if isinstance(world, ReplicaWorld):
            raise ValueError("A client uses its server's assets. Reload the server's world.")
        catalog = world.catalog
        catalog_files = (file for file in catalog.files if file.suffix.lower() == CATALOG_SUFFIX)
        if (path := catalog.path or next(catalog_files, None)) is None:
            raise ValueError("The world's catalog was not loaded from a file or a directory.")
        self.world = world
        self.error: str | None = None
        """Why the files on disk are not in use, or None if they are."""
        self._path = Path(os.path.abspath(path))
        self._interval = check_number(interval, "interval", 0, 1e6)
        self._drop_missing = drop_missing
        self._tolerated_errors = _get_error_keys(catalog.report)
        self._files = catalog.files
        self._loaded_states = self._polled_states = self._poll_files()
        self._next_poll_time = 0.0

    def _poll_files(self) -> _FileStates:
        return _read_file_states({*self._files, *walk_asset_files(self._path)})

    def update(self) -> bool:
        """Return True if the world switched to a new catalog. Call it each frame, between steps."""
        if monotonic() < self._next_poll_time:
            return False
        start_time = perf_counter()
        previous_states, self._polled_states = self._polled_states, self._poll_files()
        min_interval = (perf_counter() - start_time) / MAX_POLLING_FRACTION
        self._next_poll_time = monotonic() + (self._interval and max(self._interval, min_interval))
        # Wait until two polls agree: a partly written file can bake, with assets missing.
        if self._polled_states != previous_states or self._polled_states == self._loaded_states:
            return False
        return self.reload()

    def reload(self) -> bool:
        """Reload now. Return False, and set `error`, if the files cannot be used."""
        states_before = self._poll_files()
        try:
            self._switch_catalog(self._load_catalog())
        except (ValueError, RuntimeError) as error:
            self.error = str(error)
            log.warning("The assets were not reloaded. %s", self.error)
        else:
            self.error = None
        # A file that changed during the bake keeps its earlier state, and so is loaded again.
        states = {
            path: states_before.get(path, state) for path, state in self._poll_files().items()
        }
        self._loaded_states = self._polled_states = states
        return self.error is None

    def _load_catalog(self) -> Catalog:
        try:
            # `World.reload` rejects code calculations unless the world is scripted.
            catalog = load(self._path, lenient=bool(self._tolerated_errors), scripted=True)
        except BakeError as error:
            self._files = tuple({*self.world.catalog.files, *error.report.files})
            raise
        self._files = catalog.files
        if not _get_error_keys(catalog.report) <= self._tolerated_errors:
            raise BakeError(catalog.report)
        return catalog

    def _switch_catalog(self, catalog: Catalog) -> None:
        try:
            self.world.reload(catalog)
        except SaveError as error:
            if not (self._drop_missing and error.missing):
                raise
            self.world.reload(catalog, drop=error.missing)

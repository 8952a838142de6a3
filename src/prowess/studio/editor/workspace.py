"""The project on disk: its last valid catalog, its latest report, and the file watcher."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import watchfiles

from prowess.assets.loading.file_tracking import ASSET_SUFFIXES
from prowess.bake import Catalog, Report, check, load
from prowess.loading import is_catalog_file
from prowess.studio.editor.file_edits import EditError, ProjectEdit
from prowess.text import format_source_location
from prowess.world import load_catalog

_WATCHED_SUFFIXES = (*ASSET_SUFFIXES, ".csv", ".xlsx", ".ini", ".gltf", ".glb", ".bin")
_POLL_INTERVAL_MS = 300


class Workspace:
    def __init__(self, catalog: Catalog, path: Path | None = None) -> None:
        path = path or catalog.path
        self.path = path.resolve() if path else None
        """None for a catalog file or assets built in Python, which cannot be edited."""
        self.catalog = catalog
        self.report: Report = catalog.report
        self.revision = 0
        self.rename_log: list[tuple[str, str, str]] = []
        """The kind, old name and new name of each rename, which running worlds must follow."""
        self._lenient_catalog: Catalog | None = None
        self._sandbox_catalogs: tuple[Catalog | None, Catalog] = None, catalog
        self.on_bake: Callable[[], object] = lambda: None
        self.lock = threading.RLock()
        """Held during each bake and each write."""
        self._project_signature = (
            _read_project_signature(self.path) if self.path and catalog.path else None
        )
        self._included_signatures: dict[str, object] = {}
        self._track_included_files()

    @classmethod
    def open(cls, path: Path) -> Workspace:
        if not path.exists():
            raise FileNotFoundError(2, "No such file or directory", str(path))
        if is_catalog_file(path):
            return cls(load_catalog(path))
        workspace = cls(load({}), path)
        workspace.rebake_if_changed()
        if workspace.report.errors:
            # There is no earlier valid catalog, so show the assets that do bake.
            with suppress(EditError):
                workspace.catalog = workspace.get_editable_catalog()
        return workspace

    def get_editable_path(self) -> Path:
        if self.path is None:
            raise EditError(
                "These assets were built in Python or read from a catalog file, so they are "
                "read-only. Open the project's YAML files to edit them."
            )
        return self.path

    def get_editable_catalog(self) -> Catalog:
        """Return the assets as the files define them now, even if those have errors."""
        path = self.get_editable_path()
        self.rebake_if_changed()
        if not self.report.errors:
            return self.catalog
        self._lenient_catalog = self._lenient_catalog or check(path, lenient=True, scripted=True)[0]
        if self._lenient_catalog is None:
            problem = self.report.errors[0]
            location = format_source_location(self.get_relative_path(problem.file), problem.line)
            raise EditError(f"Fix this in a text editor first: {location}{problem.cause}")
        return self._lenient_catalog

    def write_edit(self, edit: ProjectEdit, bake: tuple[Catalog | None, Report] | None) -> None:
        """Write `edit`. `bake` is the result of its trial bake, which saves baking again."""
        path = self.get_editable_path()
        with self.lock:
            edit.write_files()
            signature = _read_project_signature(path)
            changes = signature.items() ^ (self._project_signature or {}).items()
            if bake is None or not {Path(*key) for key, _ in changes} <= edit.contents.keys():
                self.rebake_if_changed()
            else:
                self._project_signature = signature
                self._publish_bake(*bake)

    def _publish_bake(self, catalog: Catalog | None, report: Report) -> None:
        self.report, self._lenient_catalog = report, None
        if catalog is not None:
            self.catalog = catalog
            self.on_bake()
        self._track_included_files()
        self.revision += 1

    @property
    def sandbox_catalog(self) -> Catalog:
        """The catalog without code calculations, since the sandbox runs no game code."""
        if not self.catalog.code_calculations:
            return self.catalog
        if self._sandbox_catalogs[0] is not self.catalog:
            lenient_catalog = load(self.path or self.catalog.project, lenient=True)
            self._sandbox_catalogs = self.catalog, lenient_catalog
        return self._sandbox_catalogs[1]

    def get_relative_path(self, file: str | None) -> str | None:
        if file is None or self.path is None:
            return file
        directory = self.path if self.path.is_dir() else self.path.parent
        try:
            return Path(os.path.relpath(os.path.realpath(file), directory)).as_posix()
        except ValueError:  # It is on another drive.
            return file

    def rebake_if_changed(self) -> None:
        """Bake again if a file has changed. A failed bake updates only the report."""
        if self.path is None:
            return
        with self.lock:
            signature = _read_project_signature(self.path)
            included_signatures = self._read_included_signatures()
            if (signature, included_signatures) == (
                self._project_signature,
                self._included_signatures,
            ):
                return
            self._project_signature, self._included_signatures = signature, included_signatures
            self._publish_bake(*check(self.path, scripted=True))

    @property
    def asset_files(self) -> set[str]:
        """The absolute paths of the files that define an asset."""
        locations = (
            location for kind in self.catalog.locations.values() for location in kind.values()
        )
        return {os.path.abspath(file) for file in {file for file, _ in locations} if file}

    def _track_included_files(self) -> None:
        problem_files = {
            os.path.abspath(problem.file) for problem in self.report.problems if problem.file
        }
        for file in problem_files.union(map(str, self.report.files)):
            is_watched = self.path and Path(file).is_relative_to(self.path)
            if not (is_watched and file.lower().endswith(_WATCHED_SUFFIXES)):
                signature = _read_file_signature(file)
                self._included_signatures = {file: signature} | self._included_signatures

    def _read_included_signatures(self) -> dict[str, object]:
        return {file: _read_file_signature(file) for file in self._included_signatures}

    def watch_files(self, stop_event: threading.Event) -> None:
        """Bake after each file change until `stop_event` is set."""
        while self.path is not None and not stop_event.is_set():
            with suppress(FileNotFoundError):
                self._watch_directory(self.path, stop_event)
            if not stop_event.wait(_POLL_INTERVAL_MS / 1000):
                self.rebake_if_changed()

    def _watch_directory(self, path: Path, stop_event: threading.Event) -> None:
        """Watch `path` until its directory is deleted, as a change of branch may do."""
        is_directory = path.is_dir()
        directory = path if is_directory else path.parent
        change_batches = watchfiles.watch(
            directory,
            watch_filter=None,
            debounce=_POLL_INTERVAL_MS,
            step=40,
            stop_event=stop_event,
            rust_timeout=_POLL_INTERVAL_MS,
            yield_on_timeout=True,
            recursive=is_directory,
            ignore_permission_denied=True,
        )
        for iteration, changes in enumerate(change_batches):
            deleted = (watchfiles.Change.deleted, str(directory)) in changes
            if deleted or not directory.exists() or path.is_dir() != is_directory:
                return
            # The first iteration catches changes from before the watch began. The few files
            # that are included from outside the project are polled in every iteration.
            if (
                changes
                or iteration == 0
                or self._read_included_signatures() != self._included_signatures
            ):
                self.rebake_if_changed()


def _read_project_signature(path: Path) -> dict[tuple[str, str], object]:
    signatures = {}
    for directory, subdirectories, names in os.walk(path if path.is_dir() else path.parent):
        subdirectories[:] = [
            name for name in subdirectories if path.is_dir() and not name.startswith(".")
        ]
        for name in names:
            if name == path.name or (name.lower().endswith(_WATCHED_SUFFIXES) and name[0] != "."):
                signatures[directory, name] = _read_file_signature(os.path.join(directory, name))
    return signatures


def _read_file_signature(file: str) -> object:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino

"""Changes to a project's files: planned in memory, checked by a bake, then written atomically."""

import codecs
import difflib
import os
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from prowess.assets.diagnostics import ProblemLog
from prowess.assets.loading.file_tracking import ASSET_SUFFIXES
from prowess.assets.loading.files import parse_file
from prowess.assets.loading.garbage_collection import disable_garbage_collection
from prowess.assets.loading.source_tree import NodeBudget, SourceTree, unpack_cell_position
from prowess.atomic_write import open_temporary_file, replace_file
from prowess.bake import Catalog, Report, check
from prowess.studio.editor.yaml_patching import patch_text


class EditError(ValueError):
    """The change cannot be made, and nothing was written."""


class ConflictError(EditError):
    """A file changed after the edit was planned."""


def _read_bytes_or_none(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def copy_data(value: Any) -> Any:
    """Return a deep copy of `value`, made of plain dicts and lists."""
    if isinstance(value, dict):
        return {key: copy_data(item) for key, item in value.items()}
    return [copy_data(item) for item in value] if isinstance(value, list) else value


@disable_garbage_collection()
def _parse_documents(file: Path, data: bytes) -> list[Any] | None:
    log = ProblemLog(SourceTree())
    parsed = parse_file(file, data, log, NodeBudget())
    if parsed is None or log.problems:
        return None
    return [copy_data(document) for document, _ in parsed[0]] or [None]


def _get_values_on_path(value: Any, path: tuple[str, ...]) -> list[Any]:
    """Return `value`, and its descendants along the longest existing prefix of `path`."""
    values = [value]
    for key in path:
        if not isinstance(values[-1], dict) or key not in values[-1]:
            break
        values.append(values[-1][key])
    return values


def _find_document_index(documents: list[Any], path: tuple[str, ...]) -> int:
    depths = [len(_get_values_on_path(document, path)) for document in documents]
    return max(reversed(range(len(documents))), key=depths.__getitem__)


def _update_path(value: Any, path: tuple[str, ...], update: Callable[[Any], Any]) -> Any:
    if not path:
        return update(value)
    mapping = value if isinstance(value, dict) else {}
    return mapping | {path[0]: _update_path(mapping.get(path[0]), path[1:], update)}


class ProjectEdit:
    """Changes to the files of one project. A content of None is an absent file."""

    def __init__(self, project: Path) -> None:
        self.project = project.resolve()
        self.directory = self.project if self.project.is_dir() else self.project.parent
        self._original_contents: dict[Path, bytes | None] = {}
        self._edited_contents: dict[Path, bytes | None] = {}
        self._documents: dict[Path, list[Any]] = {}

    def get_relative_name(self, file: Path) -> str:
        return file.relative_to(self.directory).as_posix()

    def _resolve_project_file(self, name: str) -> Path:
        file = Path(os.path.normpath(self.directory / name))
        if self.project != self.directory:
            if file != self.project:
                raise EditError(f"The project is the one file {self.project.name}, not {name}.")
            return file
        if not (
            file.is_relative_to(self.directory) and file.resolve().is_relative_to(self.directory)
        ):
            raise EditError(f"{name} is outside the project. Choose a file in its directory.")
        is_hidden = any(part.startswith(".") for part in file.relative_to(self.directory).parts)
        if is_hidden or file.suffix.lower() not in ASSET_SUFFIXES:
            raise EditError(
                f"{name} would not be read as an asset. Choose a name like spells.yaml."
            )
        return file

    def _read_contents(self, file: Path) -> bytes:
        if file not in self._original_contents:
            self._original_contents[file] = _read_bytes_or_none(file)
        return self._edited_contents.get(file, self._original_contents[file]) or b""

    def read_documents(self, name: str) -> list[Any]:
        """Return the unvalidated documents of the file `name`, which must not be modified."""
        file = self._resolve_project_file(name)
        if file not in self._documents:
            documents = _parse_documents(file, self._read_contents(file))
            if documents is None or not all(isinstance(item, dict | None) for item in documents):
                raise EditError(f"{name} is not a valid asset file. Fix its errors first.")
            self._documents[file] = documents
        return self._documents[file]

    def read_value(self, name: str, path: tuple[str, ...]) -> Any:
        """Return the unvalidated value at `path` in the file `name`, or None."""
        documents = self.read_documents(name)
        values = _get_values_on_path(documents[_find_document_index(documents, path)], path)
        return values[-1] if len(values) > len(path) else None

    def update_value(self, name: str, path: tuple[str, ...], update: Callable[[Any], Any]) -> None:
        """Replace the value at `path` in the file `name`, or None, with `update(value)`."""
        documents = list(self.read_documents(name))
        index = _find_document_index(documents, path)
        documents[index] = _update_path(documents[index], path, update)
        self.replace_documents(name, documents)

    def add_entries(self, name: str, path: tuple[str, ...], entries: Any) -> None:
        """Add `entries` to the mapping or list at `path` in the file `name`."""
        if isinstance(entries, dict):
            self.update_value(name, path, lambda existing: {**(existing or {}), **entries})
        else:
            self.update_value(name, path, lambda existing: [*(existing or ()), *entries])

    @disable_garbage_collection()
    def replace_documents(self, name: str, documents: list[Any]) -> None:
        file, old_documents = self._resolve_project_file(name), self.read_documents(name)
        data = self._read_contents(file)
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise EditError(f"{name} is not UTF-8 text. Save it as UTF-8 first.") from None
        if "\r" in text and "\n" not in text:
            raise EditError(f"The lines of {name} end in CR alone. Save it with LF or CRLF first.")
        text = patch_text(text, file.suffix.lower() == ".json", old_documents, documents)
        edited = codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + text.encode()
        # Parse the result to check that nothing else changed, as through a shared anchor.
        if _parse_documents(file, edited) != documents:
            raise EditError(
                f"This edit of {name} would change something else too, perhaps through a YAML "
                "anchor. Make that change in a text editor."
            )
        self._documents[file] = documents
        if edited != data:
            self._edited_contents[file] = edited

    @property
    def contents(self) -> Mapping[Path, bytes | None]:
        """The new contents of each changed file."""
        return self._edited_contents

    def create_inverse(self) -> ProjectEdit:
        """Return the edit that undoes this one, provided that its files have not changed since."""
        inverse = ProjectEdit(self.project)
        inverse._original_contents = dict(self._edited_contents)
        inverse._edited_contents = {file: self._original_contents[file] for file in self.contents}
        return inverse

    def compute_diffs(self) -> dict[str, list[str]]:
        """Return the lines of a unified diff for each file."""

        def split_lines(data: bytes | None) -> list[str]:
            return (data or b"").decode("utf-8-sig").splitlines()

        return {
            self.get_relative_name(file): list(
                difflib.unified_diff(
                    split_lines(self._original_contents[file]),
                    split_lines(edited_data),
                    n=2,
                    lineterm="",
                )
            )[2:]
            for file, edited_data in self._edited_contents.items()
        }

    def bake_project(self) -> tuple[Catalog | None, Report]:
        """Bake the project with the edits applied in memory."""
        unsaved = {file: data or b"" for file, data in self._edited_contents.items()}
        return check(self.project, scripted=True, unsaved=unsaved)

    def write_files(self) -> None:
        """Write all files or none. Raise ConflictError if one has changed since it was read."""
        staged: dict[Path, Path] = {}
        replaced: list[Path] = []
        try:
            for file, data in self._edited_contents.items():
                if data is not None:
                    staged[file] = _write_temporary_file(file, data)
            for file, original_data in self._original_contents.items():
                if _read_bytes_or_none(file) != original_data:
                    raise ConflictError(
                        f"{self.get_relative_name(file)} has been changed by something else, so "
                        "nothing was written."
                    )
            for file in self._edited_contents:
                if file in staged:
                    replace_file(staged[file], file.resolve())
                else:
                    file.unlink()
                replaced.append(file)
        except OSError:
            for file in replaced:
                self._restore_file(file)
            raise
        finally:
            for temporary_path in staged.values():
                temporary_path.unlink(missing_ok=True)

    def _restore_file(self, file: Path) -> None:
        if (original_data := self._original_contents[file]) is None:
            file.unlink()
        else:
            replace_file(_write_temporary_file(file, original_data), file.resolve())


def _write_temporary_file(file: Path, data: bytes) -> Path:
    """Write `data` to a hidden file beside `file`, for an atomic replacement."""
    real_path = file.resolve()
    if real_path.exists() and not os.access(real_path, os.W_OK):
        raise EditError(f"{file.name} is read-only. Make it writable, or check it out, first.")
    real_path.parent.mkdir(parents=True, exist_ok=True)
    with open_temporary_file(real_path) as (stream, temporary_path):
        stream.write(data)
    return temporary_path


def get_asset_path(catalog: Catalog, kind: str, name: str) -> tuple[str, ...]:
    """Return the keys under which the asset is defined."""
    for set_name, attributes in (
        catalog.project.attribute_sets.items() if kind == "attributes" else ()
    ):
        if name in attributes:
            return "attribute_sets", set_name, name
    return kind, name


def is_spreadsheet_asset(catalog: Catalog, kind: str, name: str) -> bool:
    if not catalog.source.tables:
        return False
    position = catalog.source.get_position(get_asset_path(catalog, kind, name))
    return unpack_cell_position(position)[1] >= 0


def find_asset_file(catalog: Catalog, project: Path, kind: str, name: str | None = None) -> str:
    """Return the file that defines `name`, or with None the file with the most of `kind`."""
    root = catalog.path or project
    directory, locations = root if project.is_dir() else root.parent, catalog.locations[kind]
    if name is not None:
        file, line = catalog.source.get_location(get_asset_path(catalog, kind, name))
        file = Path(os.path.relpath(file or root, directory)).as_posix()
        if is_spreadsheet_asset(catalog, kind, name):
            raise EditError(f"{name} comes from row {line} of {file}. Change it there.")
        return file
    if not project.is_dir():
        return project.name
    defined_assets = {name for name in locations if not is_spreadsheet_asset(catalog, kind, name)}
    files = Counter(file for key, (file, _) in locations.items() if key in defined_assets)
    names = (
        Path(os.path.relpath(file, directory)).as_posix() for file, _ in files.most_common() if file
    )
    return next(
        (relative_name for relative_name in names if not relative_name.startswith("..")),
        f"{kind}.yaml",
    )

"""Discovery of a project's files, and merging into one source tree."""

import os
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from prowess.assets.diagnostics import ProblemLog
from prowess.assets.importers.foreign_formats import identify_json_format
from prowess.assets.loading.file_tracking import ASSET_SUFFIXES, track_file, walk_asset_files
from prowess.assets.loading.source_tree import (
    MappingNode,
    NodeBudget,
    SequenceNode,
    resolve_relative_path,
)
from prowess.assets.loading.tables import expand_tables
from prowess.assets.loading.yaml_parser import ParsedFile, convert_json_to_yaml, parse_yaml
from prowess.assets.name_lookup import quote_value
from prowess.assets.text_encoding import decode_text, get_error_line

MAX_FILE_BYTES = 32 * 2**20
MAX_FILES = 50_000


def read_project_files(path: Path, log: ProblemLog, unsaved: Mapping[Path, bytes]) -> bool:
    """Fill `log.source` from a file or directory. Return False if any file was unreadable."""
    files = _find_files(path, log)
    if unsaved:
        files = sorted({*files, *unsaved}, key=lambda file: file.parts)
    budget = NodeBudget()
    referenced_paths: set[str] = set()
    parse_results: dict[Path, tuple[ParsedFile | None, ProblemLog]] = {}
    # Parse YAML first, so that the JSON sprite sheets and curve tables it references are skipped.
    for file in sorted(files, key=_is_json):
        if _normalize_path(file) in referenced_paths or budget.remaining_count < 0:
            continue
        file_log = ProblemLog(log.source)
        if file in unsaved:
            parsed = parse_file(file, unsaved[file], file_log, budget)
        else:
            parsed = _read_file(file, file_log, budget)
        names = parsed.referenced_files if parsed else []
        parse_results[file] = _add_table_documents(parsed, file, file_log, budget), file_log
        paths = {_normalize_path(resolve_relative_path(file.parent, name)) for name in names}
        referenced_paths |= paths - {_normalize_path(file)}

    is_complete = bool(files)
    asset_files = [
        file
        for file in files
        if file in parse_results and _normalize_path(file) not in referenced_paths
    ]
    included: list[tuple[Path, int]] = []
    for file in asset_files:
        parsed, file_log = parse_results[file]
        for problem in file_log.problems:
            log.add_problem(problem)
        is_complete &= parsed is not None
        for document, position in parsed.documents if parsed else []:
            included += _pop_includes(document, file, log)
            merge_document(document, position, log)
    is_complete &= _merge_included_files(included, asset_files, log, budget)
    if is_complete and not log.source.root and not log.problems:
        position = log.source.add_file(path)
        log.add_error_at("unreadable", position, "the project is empty", "Add at least one asset.")
        return False
    return is_complete


def _add_table_documents(
    parsed: ParsedFile | None, file: Path, log: ProblemLog, budget: NodeBudget
) -> ParsedFile | None:
    """Extend `parsed` with the expansion of its `tables`. Return None if one was unreadable."""
    if parsed is None:
        return None
    for document, position in list(parsed.documents):
        if (expansion := expand_tables(document, file.parent, log, budget)) is None:
            return None
        parsed.documents.extend((table_document, position) for table_document in expansion[0])
        parsed.referenced_files.extend(expansion[1])
    return parsed


def _pop_includes(document: Any, file: Path, log: ProblemLog) -> list[tuple[Path, int]]:
    """Remove `include` from `document`. Return (path, position of the key) for each file."""
    if not isinstance(document, MappingNode) or "include" not in document:
        return []
    names, position = document.pop("include") or [], document.positions["include"]
    names = names if isinstance(names, list) else [names]
    if not all(isinstance(name, str) for name in names):
        cause = f"`include` must be a path or a list of paths, found {quote_value(names)}"
        log.add_error_at("wrong-type", position, cause, "Write each path as a string.")
        return []
    return [(resolve_relative_path(file.parent, name), position) for name in names]


def _merge_included_files(
    included: list[tuple[Path, int]], merged_files: list[Path], log: ProblemLog, budget: NodeBudget
) -> bool:
    """Merge each new file once, without its scenarios. Return False if any was unreadable."""
    is_complete = True
    merged_paths = {os.path.realpath(file) for file in merged_files} if included else set()
    for file, include_position in included:  # Grows as included files include others.
        track_file(file)
        if not (os.path.isfile(file) and file.name.lower().endswith(ASSET_SUFFIXES)):
            cause = f"the included path {quote_value(str(file))} is not a YAML or JSON file"
            log.add_error_at(
                "unreadable", include_position, cause, "Use a path relative to this file."
            )
            is_complete = False
        elif (real_path := os.path.realpath(file)) not in merged_paths:
            merged_paths.add(real_path)
            parsed = _add_table_documents(_read_file(file, log, budget), file, log, budget)
            is_complete &= parsed is not None
            for document, position in parsed.documents if parsed else []:
                included += _pop_includes(document, file, log)
                if isinstance(document, MappingNode):
                    document.pop("scenarios", None)
                merge_document(document, position, log)
    return is_complete


def _normalize_path(file: Path) -> str:
    return os.path.normcase(os.path.abspath(file))


def _find_files(path: Path, log: ProblemLog) -> list[Path]:
    def report_error(error_path: Path, cause: str, hint: str, code: str = "unreadable") -> None:
        log.add_error_at(code, log.source.add_file(error_path), cause, hint)

    def report_walk_error(error: OSError) -> None:
        cause = f"the directory cannot be listed: {error.strerror}"
        report_error(Path(error.filename), cause, "Check its permissions.")

    if os.path.isfile(path):
        return [path]
    if not os.path.isdir(path):
        report_error(path, "no such file or directory", "Pass a project file or directory.")
        return []
    files = list(islice(walk_asset_files(path, report_walk_error), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        cause = f"the directory contains more than {MAX_FILES:,} YAML and JSON files"
        report_error(path, cause, "Pass the asset directory only.", "too-big")
        return []
    if not files:
        cause = "the directory contains no .yaml, .yml or .json file"
        report_error(path, cause, "Pass the asset directory.")
    # Compare the parts as strings, so that the order is the same on every platform.
    return sorted(files, key=lambda file: file.parts)


def _read_file(file: Path, log: ProblemLog, budget: NodeBudget) -> ParsedFile | None:
    track_file(file)
    if not os.path.isfile(file):
        cause, hint = "the path is not a regular file", "Remove it, or fix the symbolic link."
    else:
        try:
            with file.open("rb") as stream:
                data = stream.read(min(file.stat().st_size, MAX_FILE_BYTES) + 1)
        except OSError as error:
            cause, hint = f"the file cannot be read: {error.strerror}", "Check its permissions."
        else:
            return parse_file(file, data, log, budget)
    log.add_error_at("unreadable", log.source.add_file(file), cause, hint)
    return None


def parse_file(file: Path, data: bytes, log: ProblemLog, budget: NodeBudget) -> ParsedFile | None:
    """Parse the contents of `file`. On failure, log the error and return None."""
    position = log.source.add_file(file)
    if len(data) > MAX_FILE_BYTES:
        cause = f"the file is larger than {MAX_FILE_BYTES >> 20} MB"
        log.add_error_at(
            "too-big", position, cause, "Split it, or move it out if it is not an asset."
        )
        return None
    try:
        text = decode_text(data)
    except UnicodeDecodeError as error:
        cause = "the file is not UTF-8 or UTF-16 text"
        log.add_error_at("encoding", position + get_error_line(error), cause, "Save it as UTF-8.")
        return None
    return parse_yaml(convert_json_to_yaml(text) if _is_json(file) else text, position, log, budget)


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def merge_document(document: Any, position: int, log: ProblemLog) -> None:
    if document is None:
        return
    if not isinstance(document, MappingNode):
        hint = "Start with keys such as `effects:`, or move the file out if it is not an asset."
        log.add_error_at("wrong-type", position, "the document root is not a mapping", hint)
        return
    if format_name := identify_json_format(document):
        cause = f"the file is {format_name}, and no asset imports it"
        log.add_error_at("wrong-type", position, cause, "Move it out of the project's directory.")
        return
    document.pop("$schema", None)
    _merge_mappings(log.source.root, document, log, depth=0)


def _merge_mappings(
    destination: MappingNode, source: MappingNode, log: ProblemLog, depth: int
) -> None:
    """Merge top-level sections and the names in them. A repeated name is an error."""
    for key, value in source.items():
        position, existing = source.positions[key], destination.get(key)
        if key not in destination or (depth == 0 and existing is None):
            destination.set_entry(key, value, position)
        elif depth == 0 and value is None:
            continue
        elif depth == 0 and isinstance(existing, MappingNode) and isinstance(value, MappingNode):
            _merge_mappings(existing, value, log, depth=0 if key == "catalog" else 1)
        elif depth == 0 and isinstance(existing, SequenceNode) and isinstance(value, SequenceNode):
            existing.extend(value)
            existing.positions.extend(value.positions)
        else:
            file, line = log.source.decode_position(destination.positions[key])
            cause = f"{quote_value(key)} is already defined at {file}:{line}"
            log.add_error_at("duplicate-name", position, cause, "Rename or remove one of them.")

"""Size-limited file reading and JSON parsing for the importers."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from prowess.assets.importers.foreign_formats import reject_unsupported_file
from prowess.assets.importers.results import REEXPORT_HINT, make_import_problem
from prowess.assets.loading.file_tracking import track_file
from prowess.assets.name_lookup import quote_value
from prowess.assets.text_encoding import decode_text, get_error_line

FilePath = str | os.PathLike[str]

MAX_TEXT_BYTES = 32 * 2**20
# The encodings in which Excel, Unreal and Windows editors save text.
_TABLE_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp932", "cp949", "gb18030", "big5"),
)


def read_bytes(path: Path, max_bytes: int) -> bytes:
    track_file(path)
    # Accept only regular files: reading a pipe or a device could block forever.
    if not os.path.isfile(path):
        cause = "is not a regular file" if os.path.exists(path) else "is missing"
        hint = f"Looked for {quote_value(str(path), 300)}. Paths are relative to the asset."
        raise make_import_problem(path, cause, hint)
    try:
        size = path.stat().st_size
        if size > max_bytes:
            cause = f"is too large: {size:,} bytes (limit {max_bytes >> 20} MB)"
            raise make_import_problem(path, cause, "Export a smaller file.")
        with path.open("rb") as stream:
            data = stream.read(size)
    except OSError as error:
        raise make_import_problem(
            path, f"cannot be read: {error.strerror}", "Check its permissions."
        ) from None
    if data.startswith(b"version https://git-lfs"):
        raise make_import_problem(path, "is a Git LFS pointer", "Run `git lfs pull`.")
    if not data:
        raise make_import_problem(path, "is empty", REEXPORT_HINT)
    reject_unsupported_file(path, data)
    return data


def decode_file(path: Path, data: bytes) -> str:
    try:
        return decode_text(data)
    except UnicodeDecodeError as error:
        hint = "Check that it is the right file, and save it as UTF-8."
        raise make_import_problem(
            path, "is not UTF-8 or UTF-16 text", hint, get_error_line(error)
        ) from None


def decode_table(path: Path, data: bytes) -> str:
    """Decode a spreadsheet's export, which may be in a Windows code page."""
    import chardet  # Deferred: most projects have no table.

    encoding = chardet.detect(data, max_bytes=len(data), include_encodings=_TABLE_ENCODINGS)
    try:
        return data.decode(encoding["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        hint = "Check that it is the right file, and save it as UTF-8."
        raise make_import_problem(path, "is not text", hint, get_error_line(error)) from None


def read_text(path: Path) -> str:
    return decode_file(path, read_bytes(path, MAX_TEXT_BYTES))


def _parse_json_float(text: str) -> float:
    """Return an int for a whole number: some writers store the index 3 as 3.0, as glTF allows."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def parse_json(path: Path, text: str) -> Any:
    def build_mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        result = dict(pairs)
        if len(result) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise make_import_problem(
                path, f"has the duplicate key {quote_value(key)}", "Make each key unique."
            )
        return result

    try:
        return json.loads(text, object_pairs_hook=build_mapping, parse_float=_parse_json_float)
    except json.JSONDecodeError as error:
        cause = f"is truncated or is not JSON: {error.msg.removesuffix(' at')}"
        raise make_import_problem(path, cause, REEXPORT_HINT, error.lineno) from None
    except RecursionError, ValueError:
        raise make_import_problem(
            path, "is nested too deeply, or has an integer with too many digits", REEXPORT_HINT
        ) from None

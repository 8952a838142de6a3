"""Formats changed numbers as a unified diff of the project's YAML files."""

import difflib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import yaml

from prowess.assets.overrides import find_override_entry, replace_formula_literal
from prowess.bake import Catalog, check, vary


def _edit_text(text: str, keys: list[str], path: str, number: str) -> str | None:
    """Return `text` with `number` at `keys`, keeping its layout. None if `keys` is not there."""
    node = yaml.compose(text, yaml.SafeLoader)
    for depth, key in enumerate(keys):
        if isinstance(node, yaml.SequenceNode):
            node = node.value[int(key)]
            continue
        if not isinstance(node, yaml.MappingNode):
            return None
        if children := [value for name, value in node.value if name.value == key]:
            node = children[0]
            continue
        entry = number
        for nested_key in reversed(keys[depth + 1 :]):
            entry = f"{{{nested_key}: {entry}}}"
        if not node.value:
            index, separator = node.end_mark.index - 1, ""
        else:
            mark = node.value[0][0].start_mark
            line_ending = "\r\n" if "\r\n" in text else "\n"
            index = mark.index
            separator = ", " if node.flow_style else line_ending + " " * mark.column
        return f"{text[:index]}{key}: {entry}{separator}{text[index:]}"
    if not isinstance(node, yaml.ScalarNode):
        return None
    if not node.tag.endswith((":int", ":float")):
        number = replace_formula_literal(node.value, path, number)
        number = json.dumps(number) if node.style else number
    return text[: node.start_mark.index] + number + text[node.end_mark.index :]


def _try_edit(
    catalog: Catalog, texts: Mapping[Path, str], path: str, numbers: Mapping[str, float]
) -> dict[Path, str] | None:
    """Return `texts` with the edit for `path`, if the project then bakes to exactly `numbers`."""
    keys, _, position = find_override_entry(catalog.source.root, path)
    file_name, _ = catalog.source.decode_position(position)
    if file_name is None or catalog.path is None:
        return None
    file, number = Path(file_name), f"{numbers[path]:.12g}"
    with suppress(OSError, ValueError, IndexError, yaml.YAMLError):
        text = _edit_text(texts.get(file) or file.read_bytes().decode(), keys, path, number)
        if text is not None:
            edited = {**texts, file: text}
            unsaved = {key: value.encode() for key, value in edited.items()}
            baked, _ = check(catalog.path, lenient=True, unsaved=unsaved)
            expected = vary(catalog, numbers)
            # An edit under a YAML anchor would also change its aliases.
            if baked and baked.fingerprint == expected.fingerprint:
                return edited
    return None


def format_yaml_diff(catalog: Catalog, numbers: Mapping[str, float]) -> str:
    """Return a patch that sets `numbers`. Comments list those in a sheet, an alias or Python."""
    texts: dict[Path, str] = {}
    edited_numbers: dict[str, float] = {}
    lines = []
    for path, value in numbers.items():
        if edited := _try_edit(catalog, texts, path, edited_numbers | {path: value}):
            texts, edited_numbers[path] = edited, value
        else:
            lines.append(f"# Set {path} to {value:.12g}\n")
    for file, text in texts.items():
        is_below_cwd = file.resolve().is_relative_to(Path.cwd())
        name = Path(os.path.relpath(file) if is_below_cwd else file).as_posix()
        old_lines = file.read_bytes().decode().splitlines(keepends=True)
        for line in difflib.unified_diff(
            old_lines, text.splitlines(keepends=True), name, name, n=2
        ):
            lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)

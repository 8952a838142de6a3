"""Conversion between an asset as it is written and its form value, which has no shorthand."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from prowess.assets.loading.source_tree import KeyPath
from prowess.bake import Catalog
from prowess.studio.editor.file_edits import EditError, get_asset_path
from prowess.studio.editor.form_schema import get_asset_adapter
from prowess.studio.editor.yaml_patching import align_items, is_same_data

DUPLICATE_KEY_MARKER = "\0"
"""The form appends this to a key that its mapping already has."""
_ABSENT = object()


def _simplify_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        pairs = ((key, item) for key, item in value.items() if item is not None)
        return {str(_simplify_numbers(key)): _simplify_numbers(item) for key, item in pairs}
    if isinstance(value, list):
        return [_simplify_numbers(item) for item in value]
    is_integer = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_integer else value


def dump_form_value(kind: str, asset: Any) -> Any:
    data = get_asset_adapter(kind).dump_python(asset, exclude_unset=True, warnings=False)
    return _simplify_numbers(data)


def read_form_value(catalog: Catalog, kind: str, name: str) -> Any:
    """Return the asset as it is authored. `catalog.project` has its inherited keys too."""
    data: Any = catalog.source.root
    for key in get_asset_path(catalog, kind, name):
        data = data[key]
    return dump_form_value(kind, get_asset_adapter(kind).validate_python(data))


def find_event_encounter(catalog: Catalog, effect: str) -> str | None:
    """Return the encounter from whose timed events the bake generated `effect`, or None."""
    encounter = effect.rpartition(".events.")[0]
    return encounter if encounter in catalog.project.encounters else None


def _expand_shorthand(kind: str, data: Any) -> Any:
    try:
        return dump_form_value(kind, get_asset_adapter(kind).validate_python(data))
    except ValidationError:
        return _ABSENT


def iterate_entries(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield `value` and each of its descendants with its path, parents first."""
    yield path, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from iterate_entries(item, (*path, key))


def _merge_values(written: Any, old: Any, new: Any, path: KeyPath, expanded: list[KeyPath]) -> Any:
    """Return `new`, with the `written` form of each part that equals its `old` form value.

    Add to `expanded` each path that was in shorthand or is new, children first.
    """
    if written is not _ABSENT and is_same_data(old, new):
        return written
    if isinstance(new, list):
        is_list = isinstance(old, list)
        old = old if is_list and written is not _ABSENT else []
        items = written if isinstance(written, list) else [written]
        if isinstance(written, list) and len(written) > len(old) and is_list:
            # Validation dropped an item, which a write from the form value would delete.
            raise EditError(f"An entry of {path[-1]} is invalid. Fix it in a text editor first.")
        items = items if len(items) == len(old) else [_ABSENT] * len(old)
        merged = []
        for old_index, index in align_items(old, new):
            if index is not None:
                item, old_item = (
                    (_ABSENT, None) if old_index is None else (items[old_index], old[old_index])
                )
                merged.append(_merge_values(item, old_item, new[index], (*path, index), expanded))
        if old and not isinstance(written, list):
            expanded.append(path)
        return merged
    if not isinstance(new, dict):
        return new
    old = old if isinstance(old, dict) else {}
    is_explicit = isinstance(written, dict) and old.keys() <= written.keys()
    if is_explicit:
        entries = written
    else:  # Shorthand for a mapping is the value of its only key, or the list of its keys.
        entries = dict.fromkeys(old, written) if len(old) == 1 and isinstance(written, dict) else {}
    mapping = {
        key: _merge_values(entries.get(key, _ABSENT), old.get(key), item, (*path, key), expanded)
        for key, item in new.items()
    }
    if not is_explicit:
        expanded.append(path)
    # A key that the form value lacks is blank or invalid, and stays for the report to name.
    return mapping | {
        key: item for key, item in entries.items() if key not in old and key not in new
    }


def _replace_at_path(root: Any, path: KeyPath, value: Any) -> Any:
    if not path:
        return value
    copy = root.copy()
    copy[path[0]] = _replace_at_path(root[path[0]], path[1:], value)
    return copy


def merge_form_value(kind: str, written: Any, old: Any, new: Any) -> Any:
    """Return the data to write for the form value `new`. `written` is None for a new asset."""
    expanded_paths: list[KeyPath] = []
    merged = _merge_values(_ABSENT if written is None else written, old, new, (), expanded_paths)
    if (expected := _expand_shorthand(kind, merged)) is _ABSENT:
        return merged
    for path in expanded_paths:
        value = merged
        for key in path:
            value = value[key]
        candidates = [*value] if len(value) == 1 else []
        if isinstance(value, dict):
            candidates = [*value.values(), list(value), *value] if candidates else [list(value)]
        for candidate in candidates if value else ():
            shorter = _replace_at_path(merged, path, candidate)
            if _expand_shorthand(kind, shorter) == expected:
                merged = shorter
                break
    return merged


def find_incomplete_fields(value: Any) -> Iterator[tuple[KeyPath, str]]:
    """Yield the path and a message for each blank field and each repeated key of a form value."""
    for path, item in iterate_entries(value):
        key = path[-1] if path else None
        if isinstance(key, str) and key.endswith(DUPLICATE_KEY_MARKER):
            name = key.rstrip(DUPLICATE_KEY_MARKER)
            yield path, f"{name or 'A blank name'} is listed twice. Keep one entry."
        elif key == "":
            yield path, "Enter a name, or remove the entry."
        elif item == "":
            yield path, "Enter a value, or remove the entry."


def locate_problem(value: Any, old: Any, label: str, cause: str) -> KeyPath:
    """Return the path in `value` of a problem, whose `label` has no list indices."""
    old_entries = dict(iterate_entries(old))
    quoted_words = re.findall(r"'([^']+)'", cause)
    candidates = [
        (
            not isinstance(item, list),
            any(word in str(item) for word in quoted_words),
            old_entries.get(path) != item,
            path,
        )
        for path, item in iterate_entries(value)
        if ".".join(key for key in path if isinstance(key, str)) == label
    ]
    return max(candidates, key=lambda candidate: candidate[:3])[3] if candidates else ()

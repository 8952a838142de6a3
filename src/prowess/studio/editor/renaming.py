"""Renaming an asset together with every reference to it."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from prowess.assets.loading.source_tree import KeyPath, unpack_cell_position
from prowess.bake import Catalog
from prowess.studio.catalog.references import iterate_references
from prowess.studio.editor.asset_values import find_event_encounter
from prowess.studio.editor.file_edits import (
    EditError,
    ProjectEdit,
    copy_data,
    find_asset_file,
    get_asset_path,
)

# What precedes a name of each kind in a formula.
_FORMULA_PREFIXES = {
    "attributes": r"\b(?:source|target|cost)\.|\babsorb\(\s*['\"]?",
    "effects": r"\b(?:stacks|remaining)\(\s*['\"]?",
    "abilities": r"\b(?:cooldown|charges)\(\s*['\"]?",
    "actors": r"\bis_kind\(\s*['\"]?",
    "states": r"\b(?:has|gained)\(\s*['\"]?",
}
# What precedes a name of each kind in a placeholder of a `text`.
_PLACEHOLDER_PREFIXES = {
    "attributes": r"\{\s*attributes\.|\{[^{}]*?\b(?:cost|modifiers)\.",
    "effects": r"\{\s*effects\.",
    "abilities": r"\{\s*abilities\.",
}
_LOCAL_NAME_MAPPINGS = ("values", "let")


def _iterate_references(catalog: Catalog, kind: str, name: str) -> Iterator[tuple[str, KeyPath]]:
    """Yield the text and the path of each reference to the asset."""
    project = catalog.project
    if kind == "actors":  # An event's `who` names a fighter, whose default name is its kind.
        for key, encounter in project.encounters.items():
            if "events" in catalog.source.root["encounters"][key]:
                for team in encounter.teams:
                    yield f"{team}.{name}", ("encounters", key, "events")
    if project.catalog is not None:
        yield name, ("catalog", kind)
    for asset, text, path in iterate_references(catalog):
        if asset == (kind, name):
            yield text, path


def _rename_key(mapping: dict[Any, Any], old: str, new: str) -> None:
    entries = {new if key == old else key: value for key, value in mapping.items()}
    mapping.clear()
    mapping.update(entries)


def _rename_in_value(value: Any, pattern: re.Pattern[str] | None, old: str, new: str) -> Any:
    if isinstance(value, list):
        return [_rename_in_value(item, pattern, old, new) for item in value]
    if isinstance(value, dict):
        return {
            new if key == old else key: _rename_in_value(item, pattern, old, new)
            for key, item in value.items()
        }
    if value == old:
        return new
    if pattern is None or not isinstance(value, str):
        return value
    return pattern.sub(lambda match: match[1] + new, value)


def _rename_reference(
    root: Any, path: KeyPath, kind: str, old: str, new: str, is_derived: bool
) -> None:
    """Rename within the entry of `root` at `path`. Shorthand may omit some of its keys."""
    container, last_key, node = None, None, root
    for key in path:
        # An earlier reference may have renamed a key of this path.
        if isinstance(node, list) and isinstance(key, str):
            break  # The list is shorthand for a mapping, and later indices are not its own.
        key = new if key == old and isinstance(node, dict) and key not in node else key
        is_index = isinstance(node, list) and isinstance(key, int) and key < len(node)
        if is_index or (isinstance(node, dict) and key in node):
            container, last_key, node = node, key, node[key]
    if container is None:
        return
    prefix = _FORMULA_PREFIXES.get(kind, "") + r"|(?<![\w.'\"])" * is_derived
    suffix = r"(?![\w(])" if kind == "attributes" else r"(?=['\"]?\s*[,)])"
    if path[2:] == ("text",):
        prefix, suffix = _PLACEHOLDER_PREFIXES[kind], r"(?=\s*[.|:}])"
    pattern = re.compile(f"({prefix}){re.escape(old)}{suffix}") if prefix else None
    container[last_key] = _rename_in_value(node, pattern, old, new)
    if last_key == old == path[-1] and not set(path[-2:-1]) & set(_LOCAL_NAME_MAPPINGS):
        _rename_key(container, old, new)


def _find_asset_data(
    catalog: Catalog, documents: list[Any], path: KeyPath
) -> Iterator[tuple[Any, KeyPath]]:
    """Yield the data in `documents` that contains `path`, with the rest of the path."""
    for document in documents:
        section: Any = (document or {}).get(path[0])
        if path[0] == "scenarios":
            name = catalog.project.scenarios[int(path[1])].name
            yield from ((item, path[2:]) for item in section or () if item.get("name") == name)
        elif path[0] == "attribute_sets":
            if path[2] in ((section or {}).get(path[1]) or ()):
                yield section[path[1]], path[2:]
        elif isinstance(section, list) or path[1] in (section or ()):
            yield document, path


def plan_rename(edit: ProjectEdit, catalog: Catalog, kind: str, name: str, new_name: str) -> None:
    """Add to `edit` the new name of the asset, in its definition and in each reference."""
    definition_path = get_asset_path(catalog, kind, name)
    references_by_file: dict[str, dict[tuple[str, KeyPath], None]] = defaultdict(dict)
    for text, path in (*_iterate_references(catalog, kind, name), ("", definition_path)):
        if path[0] == "catalog" and not catalog.source.resolve_path(path)[1:]:
            continue
        if path[0] == "effects" and (encounter := find_event_encounter(catalog, str(path[1]))):
            path = "encounters", encounter, "events"
        owner_path = path[: 3 if path[0] == "attribute_sets" else 2]
        position = catalog.source.get_position(owner_path)
        file = os.path.relpath(catalog.source.decode_position(position)[0] or "", edit.directory)
        if unpack_cell_position(position)[1] >= 0:
            raise EditError(f"The spreadsheet {file} names {name}, so rename it in that file.")
        # A generated effect has usages at its ability's own path, which hold no name.
        if not text or len(path) > len(owner_path) or path[0] in ("catalog", "tags"):
            references_by_file[file][text, path] = None
    for file, references in references_by_file.items():
        documents = copy_data(edit.read_documents(file))
        for text, path in references:
            for root, rest in _find_asset_data(catalog, documents, path):
                if text:
                    is_derived = kind == "attributes" and path[0] == "attribute_sets"
                    _rename_reference(
                        root,
                        rest,
                        kind,
                        text,
                        new_name.join(
                            text.rsplit(name, 1) if kind == "actors" else text.split(name, 1)
                        ),
                        is_derived,
                    )
                else:
                    _rename_key(root if kind == "attributes" else root[kind], name, new_name)
        edit.replace_documents(file, documents)
    if kind == "attributes":
        _name_default_health(edit, catalog, name, new_name)


def _name_default_health(edit: ProjectEdit, catalog: Catalog, name: str, new_name: str) -> None:
    """Write `health` in each encounter that refers to the attribute through that key's default."""
    for encounter_name, encounter in catalog.project.encounters.items():
        if "health" not in encounter.model_fields_set and name in encounter.health:
            file = find_asset_file(catalog, edit.project, "encounters", encounter_name)
            edit.add_entries(file, ("encounters", encounter_name), {"health": new_name})


def check_rename(before: Catalog, after: Catalog, kind: str) -> None:
    """Raise EditError unless both catalogs have the same rules, as they must after a rename."""
    # A state is a tag, whose new name can have other ancestors.
    if kind != "states" and any(
        table.tobytes() != after.tables[name].tobytes() for name, table in before.tables.items()
    ):
        raise EditError(
            "With that name the project would behave differently, perhaps because a tag or a "
            "value has it too. Choose another name."
        )

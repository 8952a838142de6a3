"""Validation of a source tree into a `Project`, with invalid entries reported and pruned.

The pruned tree always validates, so the bake can add name errors to the same report.
"""

import re
from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from prowess.assets.diagnostics import ProblemLog
from prowess.assets.importers.data_tables import format_cell
from prowess.assets.loading.files import merge_document
from prowess.assets.loading.source_tree import (
    KeyPath,
    MappingNode,
    SequenceNode,
    unpack_cell_position,
)
from prowess.assets.models.base import ELSE_BRANCH, Model
from prowess.assets.models.project import Project
from prowess.assets.name_lookup import quote_value

_NAMED_MAPPINGS = (
    *("attribute_sets", "profiles", "actors", "effects", "calculations", "abilities"),
    "montages",
)
_MAGNITUDE_BRANCHES = ("<magnitude>", "<formula>", "<form>")
_INVALID_KEY_ERRORS = ("extra_forbidden", "invalid_key", "unsupported_key")
_MISSING_DATA_ERRORS = ("missing", "no_kind", "too_short")
_EXPECTED_TYPES = {
    "float_type": "a number",
    "float_parsing": "a number",
    "finite_number": "a finite number",
    "int_type": "an integer",
    "bool_type": "true or false",
    "string_type": "a name",
    "string_too_short": "a name",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
}


def validate_project(log: ProblemLog) -> Project:
    """Validate `log.source`, pruning it in place to match the returned project."""
    root = log.source.root
    _adopt_misspelled_sections(log)
    _replace_blank_sections(root)
    while True:
        try:
            project = Project.model_validate(root)
        except ValidationError as failure:
            errors = failure.errors(include_url=False)
        else:
            _report_blank_keys(log)
            return project
        if _convert_numeric_names(errors, log):
            continue
        suggested_paths = {
            _report_error(error, log) for error in errors if error["type"] != "missing"
        }
        for error in errors:
            # Report a misspelled key once, not as both an unknown and a missing key.
            if error["type"] == "missing" and error["loc"] not in suggested_paths:
                _report_error(error, log)
        _prune_invalid_entries(errors, log)


def _adopt_misspelled_sections(log: ProblemLog) -> None:
    """Report a key such as `efects`, and keep its assets, so that references are not blamed."""
    root, keys = log.source.root, _get_valid_keys(())
    for key in [key for key in root if key not in keys]:
        suggestion = log.find_closest_name(key, keys, cutoff=0.75)
        if suggestion in (*_NAMED_MAPPINGS, "states") and isinstance(root[key], MappingNode):
            cause = f"unknown key {quote_value(key)}"
            log.add_error("unknown-key", (key,), cause, f"Did you mean {suggestion!r}?")
            document, position = MappingNode(), root.positions.pop(key)
            document.set_entry(suggestion, root.pop(key), position)
            merge_document(document, position, log)


def _convert_numeric_names(errors: list[ErrorDetails], log: ProblemLog) -> bool:
    """Convert each numeric cell to text where a name is expected. Return True if there was one."""
    has_changed = False
    for error in errors if log.source.tables else ():
        if error["type"] == "string_type" and (steps := log.source.resolve_path(error["loc"])):
            container, key = steps[-1]
            is_cell = unpack_cell_position(container.positions[key])[1] >= 0
            if is_cell and type(container[key]) in (int, float):
                container[key], has_changed = format_cell(container[key]), True
    return has_changed


def _report_blank_keys(log: ProblemLog) -> None:
    """Note keys with no value. A blank `duration:` makes an instant effect, rarely on purpose."""
    for mapping, key in log.source.blank_keys:
        if mapping.get(key, ...) is None and not mapping.was_pruned:
            cause = f"{quote_value(key)} has no value, so it is treated as omitted"
            log.add_note_at(
                "blank-key", mapping.positions[key], cause, "Add a value, or remove the key."
            )


def _replace_blank_sections(root: MappingNode) -> None:
    """Treat a section or a named asset with no value, such as `effects:`, as empty."""
    for key in [key for key, value in root.items() if value is None]:
        if key in Project.model_fields:
            del root[key]
    for key in _NAMED_MAPPINGS:
        if isinstance(section := root.get(key), MappingNode):
            section.update(
                {name: MappingNode() for name, value in section.items() if value is None}
            )


def _get_error_path(error: ErrorDetails) -> KeyPath:
    return (
        (*error["loc"], error["ctx"]["key"]) if error["type"] == "unsupported_key" else error["loc"]
    )


def _report_error(error: ErrorDetails, log: ProblemLog) -> KeyPath | None:
    """Log `error`. For a misspelled key, return the path of the suggested key."""
    error_type, path, context = error["type"], _get_error_path(error), error.get("ctx", {})
    if error_type in _MISSING_DATA_ERRORS and log.source.was_pruned(path):
        return None
    if error_type in ("extra_forbidden", "invalid_key"):
        keys = _get_valid_keys(path[:-1])
        suggestion = log.find_closest_name(path[-1], keys)
        hint = f"Did you mean {suggestion!r}?" if suggestion else f"Valid keys: {', '.join(keys)}."
        log.add_error("unknown-key", path, f"unknown key {quote_value(path[-1])}", hint)
        return (*path[:-1], suggestion) if suggestion else None
    if error_type == "duplicate_key":
        log.add_error("duplicate-key", (*path, context["key"]), error["msg"], "Remove one of them.")
    elif error_type == "missing":
        log.add_error("missing-key", path, f"the required key {path[-1]!r} is missing", "Add it.")
    elif error_type == "no_kind":
        log.add_error("missing-key", path, "no key selects the entry's type", error["msg"])
    elif error_type == "many_kinds":
        hint = "Keep one, and move each of the others to a separate entry."
        log.add_error("conflicting-keys", path, error["msg"], hint)
    elif error_type == "unsupported_key":
        hint = f"Remove it; it is valid only with {context['kinds']}."
        log.add_error("useless-key", path, error["msg"], hint)
    elif error_type == "literal_error":
        choices = re.findall(r"'(\w+)'", context["expected"])
        hint = log.suggest_name(error["input"], choices) or "Write true, or omit the key."
        log.add_error(
            "bad-value", path, f"{_describe_value(error['input'])} is not a valid choice", hint
        )
    elif error_type in _EXPECTED_TYPES:
        _report_type_error(error, log)
    else:
        cause = f"{_describe_value(error['input'])} is not a valid value"
        log.add_error("bad-value", path, cause, error["msg"].replace(" after validation", "") + ".")
    return None


def _report_type_error(error: ErrorDetails, log: ProblemLog) -> None:
    value, expected = error["input"], _EXPECTED_TYPES[error["type"]]
    if error["loc"][-1] == "<magnitude>" and error["type"] == "float_type":
        expected = "a number, a formula or a mapping such as {levels: [...]}"
    hint = f"Write {expected}."
    if value is None:
        hint = "Add a value, or remove the entry."
    elif isinstance(value, str) and error["loc"][0] == "attribute_sets" and "base" in error["loc"]:
        hint = "Write a number, with no quotes or units; or for a formula, {derived: ...}."
    elif error["loc"][-2:] == ("cost", ELSE_BRANCH.tag):
        hint = "Name the attribute to pay from, as in {Mana: 10}."
    elif ("number" in expected or error["type"] == "int_type") and isinstance(value, str):
        hint = f"Write {expected}, with no quotes or units."
    elif expected == "a name" and isinstance(value, int | float):
        hint = "Put it in quotes, if it is a name."
    elif error["type"] == "finite_number" and "duration" in error["loc"]:
        hint = "Write a finite number, or `infinite`."
    log.add_error(
        "wrong-type", error["loc"], f"expected {expected}, found {_describe_value(value)}", hint
    )


def _describe_value(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list | dict):
        return f"a {'list' if isinstance(value, list) else 'mapping'} of length {len(value)}"
    return quote_value(value)


def _iterate_models(annotation: Any, dict_depth: int = 0) -> Iterator[tuple[type[Model], int]]:
    """Yield each model in `annotation`, with the number of user-named dict keys above it."""
    if isinstance(annotation, type) and issubclass(annotation, Model):
        yield annotation, dict_depth
    for argument in get_args(annotation):
        yield from _iterate_models(argument, dict_depth + (get_origin(annotation) is dict))


def _get_valid_keys(path: KeyPath) -> list[str]:
    model: type[Model] = Project
    dict_depth = 0
    for key in path:
        if dict_depth:
            dict_depth -= 1
        elif isinstance(key, str) and key in model.model_fields:
            model.model_rebuild()
            model, dict_depth = next(
                _iterate_models(model.model_fields[key].annotation), (model, 0)
            )
    keys = [field_info.alias or name for name, field_info in model.model_fields.items()]
    return [key for key in keys if key != "$schema"]


def _prune_invalid_entries(errors: list[ErrorDetails], log: ProblemLog) -> None:
    """Remove each invalid entry. A magnitude becomes 0, and a named asset becomes empty."""
    # Resolve every path first, because removing a list item shifts the later indices.
    replacements: dict[tuple[int, Any], tuple[MappingNode | SequenceNode, Any, Any]] = {}
    for error in errors:
        path = _get_error_path(error)
        placeholder: MappingNode | float | None = None
        is_invalid_key = error["type"] in _INVALID_KEY_ERRORS or path[-1] == "[key]"
        branch = next((i for i, key in enumerate(path) if key in _MAGNITUDE_BRANCHES), None)
        if branch is not None and not is_invalid_key:
            path, placeholder = path[:branch], 0.0
        steps = log.source.resolve_path(path)
        if not steps:
            log.source.root.clear()
            return
        if not is_invalid_key and path[0] in _NAMED_MAPPINGS and len(steps) == 2:
            placeholder = MappingNode()
            placeholder.was_pruned = True
        elif not is_invalid_key and path[0] == "attribute_sets" and len(steps) == 3:
            placeholder = 0.0
        container, key = steps[-1]
        if type(container[key]) is type(placeholder) and container[key] == placeholder:
            placeholder = None  # Replacing it again would make no progress.
        replacements[id(container), key] = container, key, placeholder

    in_reverse_order = sorted(
        replacements.values(),
        key=lambda entry: -entry[1] if isinstance(entry[0], SequenceNode) else 0,
    )
    for container, key, placeholder in in_reverse_order:
        container.was_pruned = True
        if placeholder is None:
            del container[key], container.positions[key]
        else:
            container[key] = placeholder

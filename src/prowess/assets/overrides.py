"""Overrides of a project's numbers, addressed by key path.

Examples are `abilities.Fireball.cooldown` and `effects.Burn.modifiers.0.add`. If the entry is a
formula, the suffix `#2` selects its second numeric literal. A single literal needs no suffix.
"""

import ast
from typing import Any, NamedTuple

from prowess.assets.loading.source_tree import MappingNode, SequenceNode
from prowess.assets.name_lookup import find_closest_name, quote_value

_REQUIRED_KEY_DEPTH = 2  # keys down to `actors.Mage` must exist; deeper keys can be added


class _Entry(NamedTuple):
    container: MappingNode | SequenceNode
    key: Any
    missing_keys: list[str]
    """The nested keys to add below `container`, if the path does not exist yet."""
    position: int
    existing_keys: list[str]


def _find_entry(root: MappingNode, path: str) -> _Entry:
    parts, node, depth, position = path.split("."), root, 0, 0
    existing_keys: list[str] = []
    while True:
        keys = {
            str(key): key for key in (node if isinstance(node, MappingNode) else range(len(node)))
        }
        # A name can contain dots, so try the longest prefix first.
        prefix_lengths = [
            length for length in range(len(parts), 0, -1) if ".".join(parts[:length]) in keys
        ]
        if not prefix_lengths:
            if depth >= _REQUIRED_KEY_DEPTH and isinstance(node, MappingNode):
                return _Entry(node, None, parts, position, existing_keys)
            match = find_closest_name(parts[0], keys, 0.75)
            hint = f"Did you mean {match!r}?" if match else f"Valid keys: {', '.join(keys):.200}."
            raise ValueError(f"{path}: unknown key {quote_value(parts[0])}. {hint}")
        key, parts = keys[".".join(parts[: prefix_lengths[0]])], parts[prefix_lengths[0] :]
        position = node.positions[key]
        existing_keys.append(str(key))
        if not parts:
            return _Entry(node, key, [], position, existing_keys)
        if not isinstance(node[key], MappingNode | SequenceNode):
            cause = f"{quote_value(key)} is the scalar {quote_value(node[key])}"
            raise ValueError(f"{path}: {cause}. End the path at that key.")
        node, depth = node[key], depth + 1


def _split_formula_at_literal(
    formula: str, path: str, literal_number: str
) -> tuple[bytes, bytes, bytes]:
    """Return the UTF-8 prefix, literal and suffix for the 1-based `literal_number`."""
    text = " ".join(formula.splitlines()).strip()
    try:
        nodes = list(ast.walk(ast.parse(text, mode="eval")))
    except SyntaxError, ValueError, RecursionError, MemoryError:
        nodes = []
    spans = sorted(
        (node.col_offset, node.end_col_offset or 0)
        for node in nodes
        if isinstance(node, ast.Constant) and type(node.value) in (int, float)
    )
    data = text.encode()
    if not spans:
        raise ValueError(f"{path} is {quote_value(formula)}, which has no numeric literal.")
    spans_by_number = {str(number): span for number, span in enumerate(spans, 1)}
    if len(spans) == 1:
        spans_by_number[""] = spans[0]
    if literal_number not in spans_by_number:
        suffixes = ", ".join(
            f"#{number} for {data[start:stop].decode()}"
            for number, (start, stop) in spans_by_number.items()
            if number
        )
        raise ValueError(
            f"{path} is the formula {quote_value(formula)}. End the path with {suffixes}."
        )
    start, stop = spans_by_number[literal_number]
    return data[:start], data[start:stop], data[stop:]


def _split_override_path(path: str) -> tuple[str, str]:
    keys, separator, literal_number = path.rpartition("#")
    return (keys, literal_number) if separator and literal_number.isdecimal() else (path, "")


def find_override_keys(root: MappingNode, path: str) -> list[str]:
    """Return the keys of `path` that exist in `root`."""
    return _find_entry(root, _split_override_path(path)[0]).existing_keys


def find_override_entry(root: MappingNode, path: str) -> tuple[list[str], float | None, int]:
    """Return the keys of `path`, its number or None if it is unwritten, and its position."""
    path, literal_number = _split_override_path(path)
    container, key, missing_keys, position, existing_keys = _find_entry(root, path)
    value = None if missing_keys else container[key]
    if isinstance(value, str):
        value = ast.literal_eval(_split_formula_at_literal(value, path, literal_number)[1].decode())
    return existing_keys + missing_keys, value, position


def replace_formula_literal(formula: str, path: str, replacement: str) -> str:
    """Return `formula` with `replacement` for the literal that `path` addresses."""
    before, _, after = _split_formula_at_literal(formula, *_split_override_path(path))
    return f"{before.decode()}{replacement}{after.decode()}"


def override_number(root: MappingNode, path: str, value: float) -> None:
    """Set the number at `path` to `value`. The bake validates the new value.

    Raise ValueError if `path` does not address a number.
    """
    path, literal_number = _split_override_path(path)
    number = int(value) if float(value).is_integer() and abs(value) < 2**53 else float(value)
    container, key, missing_keys, position, _ = _find_entry(root, path)
    if missing_keys and isinstance(container, MappingNode):
        for name in missing_keys[:-1]:
            container.set_entry(name, MappingNode(), position)
            container = container[name]
        container.set_entry(missing_keys[-1], number, position)
        return
    old_value = container[key]
    if isinstance(old_value, str):
        before, _, after = _split_formula_at_literal(old_value, path, literal_number)
        container[key] = f"{before.decode()}({number!r}){after.decode()}"
    elif type(old_value) in (int, float) and literal_number in ("", "1"):
        container[key] = number
    else:
        hint = ""
        if isinstance(old_value, MappingNode | SequenceNode) and old_value:
            keys = old_value if isinstance(old_value, MappingNode) else range(len(old_value))
            hint = f" Extend the path with one of: {', '.join(map(str, keys)):.200}."
        raise ValueError(f"{path} is not {'a formula' if literal_number else 'a number'}.{hint}")

"""Render plain data as YAML, in the style of the examples."""

import json
import re
from typing import Any

import yaml

from prowess.assets.loading.yaml_parser import resolve_scalar

_MAX_FLOW_WIDTH = 78
_TAG = "!"  # Every node resolves to this tag, so that none is written.
_PLAIN_SCALAR_PATTERN = re.compile(r"-?[\w(][\w .*/+()<>=-]*")


class _IndentingDumper(yaml.SafeDumper):
    """Indents a block list under its key, and leaves the choice of quotes to `_build_node`."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        return _TAG


def _build_key(key: Any) -> yaml.Node:
    """The loader reads every key as text, so a curve's level needs no quotes."""
    is_level = re.fullmatch(r"\d+(\.\d+)?", str(key))
    return yaml.ScalarNode(_TAG, str(key)) if is_level else _build_node(key, 0, 0)


def _build_node(value: Any, depth: int, flow_depth: int) -> yaml.Node:
    if isinstance(value, str):
        is_plain = _PLAIN_SCALAR_PATTERN.fullmatch(value) and resolve_scalar(value) == value
        return yaml.ScalarNode(_TAG, value, style=None if is_plain else '"')
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if not isinstance(value, dict | list | tuple):
        return yaml.ScalarNode(_TAG, json.dumps(value))
    is_flow = flow_depth == 0 or (
        depth >= flow_depth and len(str(value).replace("'", "")) <= _MAX_FLOW_WIDTH
    )
    if isinstance(value, dict):
        pairs = [
            (_build_key(key), _build_node(item, depth + 1, flow_depth))
            for key, item in value.items()
        ]
        return yaml.MappingNode(_TAG, pairs, flow_style=is_flow)
    items = [_build_node(item, depth + 1, flow_depth) for item in value]
    return yaml.SequenceNode(_TAG, items, flow_style=is_flow)


def render_yaml(value: Any, flow_depth: int = 2) -> str:
    """Return block-style YAML in which short collections from `flow_depth` on take one line."""
    node = _build_node(value, 0, flow_depth)
    text: str = yaml.serialize(node, Dumper=_IndentingDumper, width=1_000_000, allow_unicode=True)
    return text.removesuffix("...\n")

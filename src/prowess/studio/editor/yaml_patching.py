"""Change the data of YAML or JSON text with minimal edits, preserving comments and layout."""

import json
import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import zip_longest
from textwrap import indent
from typing import Any

from yaml import events

from prowess.assets.loading.yaml_events import parse_events
from prowess.studio.editor.yaml_rendering import render_yaml

Alignment = list[tuple[int | None, int | None]]
"""Pairs of an old and a new index. None marks an insertion or a deletion."""


@dataclass(slots=True)
class _Node:
    start: int
    end: int
    kind: str
    """map, list, scalar or alias."""
    is_flow: bool = False
    text: str = ""
    children: list[_Node] = field(default_factory=list)


def _parse_documents(text: str) -> list[_Node]:
    open_nodes = [_Node(0, 0, "list")]
    for event in parse_events(text):
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, events.CollectionEndEvent):
            node = open_nodes.pop()
            # A block's end mark lies after the comments that precede the next entry.
            node.end = end if node.is_flow else node.children[-1].end
        elif isinstance(event, events.CollectionStartEvent):
            kind = "map" if isinstance(event, events.MappingStartEvent) else "list"
            open_nodes[-1].children.append(node := _Node(start, end, kind, bool(event.flow_style)))
            open_nodes.append(node)
        elif isinstance(event, events.NodeEvent):
            kind = "scalar" if isinstance(event, events.ScalarEvent) else "alias"
            value = getattr(event, "value", "")
            open_nodes[-1].children.append(_Node(start, end, kind, text=value))
    return open_nodes[0].children


def is_same_data(first: Any, second: Any) -> bool:
    """As `==`, except that a boolean scalar differs from the equal number."""
    return bool(first == second) and isinstance(first, bool) == isinstance(second, bool)


def align_items(old: list[Any], new: list[Any]) -> Alignment:
    """Pair equal items, and then the items between those in order."""
    texts = ([json.dumps(item, sort_keys=True) for item in items] for items in (old, new))
    opcodes = SequenceMatcher(None, *texts, autojunk=False).get_opcodes()  # type: ignore[call-overload]
    return [
        pair
        for _, old_start, old_stop, new_start, new_stop in opcodes
        for pair in zip_longest(range(old_start, old_stop), range(new_start, new_stop))
    ]


class _Patcher:
    def __init__(self, text: str, is_json: bool) -> None:
        self._text, self._is_json = text, is_json
        self._splices: list[tuple[int, int, str]] = []

    def build_text(self) -> str:
        newline = "\r\n" if "\r\n" in self._text else "\n"
        parts, offset = [], 0
        for start, end, text in sorted(self._splices, key=lambda splice: splice[:2]):
            parts += [self._text[offset:start], text.replace("\n", newline)]
            offset = max(offset, end)
        return "".join([*parts, self._text[offset:]])

    def _render_inline(self, value: Any) -> str:
        if self._is_json:
            return json.dumps(value, ensure_ascii=False)
        return render_yaml(value, 0).strip()

    def _get_line_start(self, offset: int) -> int:
        return self._text.rfind("\n", 0, offset) + 1

    def _get_line_end(self, offset: int, indentation: str) -> int:
        """Return the end of the line at `offset`, and of the comments indented below it."""
        pattern = re.compile(rf"(?:(?<=\n)|.*\n?)(?:{indentation} +#.*\n?)*")
        return match.end() if (match := pattern.match(self._text, offset)) else offset

    def _get_indentation(self, offset: int) -> str:
        return " " * (offset - self._get_line_start(offset))

    def _insert_lines(self, offset: int, lines: str, indentation: str) -> None:
        is_line_start = offset == 0 or self._text[offset - 1] == "\n"
        self._splices.append(
            (offset, offset, "\n" * (not is_line_start) + indent(lines, indentation))
        )

    def patch_root(self, node: _Node, old: Any, new: Any) -> None:
        if node.kind == "map" or self._is_json:
            self._patch_node(node, None, old, new, 0, False)
        elif old != new:
            self._splices.append((node.start, node.end, ""))
            self._insert_lines(self._get_line_end(node.end, ""), render_yaml(new, 3), "")

    def _patch_node(
        self, node: _Node, key: _Node | None, old: Any, new: Any, depth: int, is_in_flow: bool
    ) -> None:
        if is_same_data(old, new):
            return
        if node.kind == "map" and isinstance(new, dict) and new:
            is_patched = self._patch_mapping(node, old, new, depth)
        else:
            is_patched = node.kind == "list" and isinstance(new, list) and bool(new)
            is_patched = is_patched and self._patch_list(node, old, new, depth)
        if not is_patched:
            self._replace_node(node, key, new, depth, is_in_flow)

    def _patch_mapping(self, node: _Node, old: Any, new: dict[str, Any], depth: int) -> bool:
        pairs = list(zip(node.children[::2], node.children[1::2], strict=True))
        renames = {
            old_key: new_key
            for old_key, new_key in zip(old, new, strict=False)
            if len(old) == len(new) and old_key not in new and new_key not in old
        }
        kept_flags = [
            key.text == "<<" or key.text in new or key.text in renames for key, _ in pairs
        ]
        if not any(kept_flags):
            return False
        # A key that comes from a `<<` merge has no node, and is overridden by an added one.
        additions = {
            key: value
            for key, value in new.items()
            if key not in old or not is_same_data(old[key], value)
        }
        for (key, value), is_kept in zip(pairs, kept_flags, strict=True):
            if is_kept and key.text != "<<":
                name = renames.get(key.text, key.text)
                if name != key.text:
                    key_text = self._render_inline({name: 0}).removesuffix(": 0}")[1:]
                    self._splices.append((key.start, key.end, key_text))
                additions.pop(name, None)
                self._patch_node(value, key, old[key.text], new[name], depth + 1, node.is_flow)
        spans = [(key.start, value.end) for key, value in pairs]
        self._edit_entries(node, spans, kept_flags, {len(spans): additions}, depth)
        return True

    def _patch_list(self, node: _Node, old: Any, new: list[Any], depth: int) -> bool:
        if not old:
            return False
        kept_flags, next_index = [False] * len(old), 0
        insertions: dict[int, Any] = {}
        for old_index, new_index in align_items(old, new):
            if old_index is None:
                insertions.setdefault(next_index, []).append(new[new_index or 0])
                continue
            next_index = old_index + 1
            if new_index is not None:
                kept_flags[old_index] = True
                item = node.children[old_index]
                self._patch_node(
                    item, None, old[old_index], new[new_index], depth + 1, node.is_flow
                )
        spans = [
            (item.start if node.is_flow else self._find_dash(item), item.end)
            for item in node.children
        ]
        self._edit_entries(node, spans, kept_flags, insertions, depth)
        return True

    def _find_dash(self, item: _Node) -> int:
        """Return the offset of the dash that starts the block list's `item`."""
        end = item.start
        while end > 0:
            start = self._get_line_start(end)
            if match := re.match(r" *(?:- +)*-(?=\s|$)", self._text[start:end]):
                return start + match.end() - 1
            end = start - 1
        return item.start

    def _edit_entries(
        self,
        node: _Node,
        spans: list[tuple[int, int]],
        kept_flags: list[bool],
        insertions: dict[int, Any],
        depth: int,
    ) -> None:
        """Delete the entries that are not kept, and add `insertions` before the given indices."""
        first_start = spans[0][0]
        indentation = self._get_indentation(first_start)
        last_kept = max(index for index, is_kept in enumerate(kept_flags) if is_kept)
        for index, (start, end) in enumerate(spans):
            if kept_flags[index]:
                continue
            line_start = self._get_line_start(start)
            if node.is_flow and index > last_kept:
                self._splices.append((spans[index - 1][1], end, ""))
            elif node.is_flow or (self._text[line_start:start].strip() and index < last_kept):
                self._splices.append((start, spans[index + 1][0], ""))
            else:
                self._splices.append((line_start, self._get_line_end(end, indentation), ""))
        for index, entries in insertions.items():
            if not entries:
                continue
            if node.is_flow:
                text = self._render_inline(entries)[1:-1]
                is_multiline = "\n" in self._text[node.start : first_start]
                separator = ",\n" + indentation if is_multiline else ", "
                offset = spans[-1][1] if index > last_kept else spans[index][0]
                text = separator + text if index > last_kept else text + separator
                self._splices.append((offset, offset, text))
                continue
            # Top-level keys and their assets use block style. Deeper values may use flow style.
            lines = render_yaml(entries, max(3 - depth, 1))
            if index == 0:
                self._splices.append(
                    (first_start, first_start, indent(lines, indentation).lstrip() + indentation)
                )
                continue
            has_blank_lines = re.search(r"\n[ \t\r]*\n", self._text[node.start : node.end])
            offset = self._get_line_end(spans[index - 1][1], indentation)
            self._insert_lines(offset, "\n" * bool(has_blank_lines) + lines, indentation)

    def _find_comments(self, node: _Node, start: int) -> list[str]:
        """Return the comments from the offset `start` to the end of `node`."""
        comments, pending = [], [node]
        while pending:
            child = pending.pop()
            pending += reversed(child.children)
            if child.kind in ("scalar", "alias"):
                comments += re.findall(r"#[^\r\n]*", self._text[start : child.start])
                start = child.end
        return comments + re.findall(r"#[^\r\n]*", self._text[start : node.end])

    def _replace_node(
        self, node: _Node, key: _Node | None, value: Any, depth: int, is_in_flow: bool
    ) -> None:
        is_empty, start = node.start == node.end, node.start
        is_collection = isinstance(value, dict | list) and bool(value)
        if key and not is_in_flow and is_empty and is_collection and depth < 3:
            indentation = self._get_indentation(key.start) + "  "
            offset = self._get_line_end(node.end, indentation)
            self._insert_lines(offset, render_yaml(value, 3 - depth), indentation)
            return
        text = " " * is_empty + self._render_inline(value)
        if key and node.children and not node.is_flow:
            start, text = key.end, ": " + text
        if node.children and not is_in_flow and (comments := self._find_comments(node, start)):
            # The replacement takes one line, so the comments inside the old value move above it.
            anchor = (key or node).start
            lines = "".join(f"{comment}\n" for comment in comments)
            self._insert_lines(self._get_line_start(anchor), lines, self._get_indentation(anchor))
        ends_line = self._text[start : node.end].endswith("\n")  # a block scalar includes its break
        self._splices.append((start, node.end, text + "\n" * ends_line))


def patch_text(text: str, is_json: bool, old_documents: list[Any], new_documents: list[Any]) -> str:
    """Return `text`, whose data is `old_documents`, edited to contain `new_documents`."""
    patcher = _Patcher(text, is_json)
    nodes = _parse_documents(text) or [_Node(len(text), len(text), "scalar")]
    for node, old, new in zip(nodes, old_documents, new_documents, strict=True):
        patcher.patch_root(node, old, new)
    return patcher.build_text()

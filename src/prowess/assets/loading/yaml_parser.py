"""Parsing of one YAML 1.2 or JSON file into a tree with line numbers.

This module composes the parser's events itself: PyYAML's Python composer is slow, and its C
composer has no recursion limit.
"""

import json
import math
import re
from sys import intern
from typing import Any, NamedTuple

from yaml import MarkedYAMLError
from yaml.events import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
)
from yaml.reader import ReaderError

from prowess.assets.diagnostics import ProblemLog
from prowess.assets.loading.source_tree import (
    MAX_DEPTH,
    MappingNode,
    NodeBudget,
    SequenceNode,
    SizeLimitError,
    copy_tree,
    make_depth_error,
)
from prowess.assets.loading.yaml_events import (
    EventReader,
    create_event_reader,
    needs_fallback_parser,
)
from prowess.assets.name_lookup import quote_value

MAX_ALIASED_NODES = 500_000
_MAX_IMPLICIT_KEY_LENGTH = 1024
"""YAML's lookahead limit for a key's colon. A longer key needs the explicit `? ` prefix."""

_SCALAR_KEYWORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{
        f"{sign}.{spelling}": float(f"{sign}inf")
        for sign in ("", "+", "-")
        for spelling in ("inf", "Inf", "INF")
    },
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,100})|(?P<based>0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100})"
    r"|[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"
)
_JSON_STRING = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)(\s*+:)?')
_SURROGATE_PAIR = re.compile(r"\\\\|(\\u(?i:d[89ab][\da-f]{2})\\u(?i:d[c-f][\da-f]{2}))")
_SYNTAX_HINTS = {
    r'^ *\t+[^\t"{}\[\]]': ("is indented with a tab", "Indent with spaces."),
    r":\xa0|^ *\xa0": ("has a no-break space", "Replace it with a regular space."),
    r"^\s*```": ("is a Markdown fence", "Remove the lines of ```."),
    r"^\s*/[/*]": ("is a // or /* comment", "Remove it; in YAML a comment starts with #."),
    r"^[^'\"#]*{[^'\"#]*\w\[": ("has unquoted [ ]", "Put the whole formula in 'quotes'."),
    r"[^:,]{1000}": (
        "may have an overlong key",
        "Write `? Name`, with the colon on the next line.",
    ),
}
"""Patterns of syntax errors that are hard to see, each with a description and a fix."""
_MISSING_SPACE_AFTER_COLON = re.compile(r"[\w.]+:\S.*")
_CORE_TAG = "tag:yaml.org,2002:"
_STRING_TAG = _CORE_TAG + "str"
_CORE_TAGS = {_CORE_TAG + name for name in ("str", "int", "float", "bool", "null", "map", "seq")}


class ParsedFile(NamedTuple):
    documents: list[tuple[Any, int]]
    """Each document's root node and position."""
    referenced_files: list[str]
    """The values of all `file` keys."""


def resolve_scalar(text: str) -> Any:
    """Resolve a plain scalar by the YAML 1.2 core schema, in which `on` and `no` are strings."""
    if text in _SCALAR_KEYWORDS:
        return _SCALAR_KEYWORDS[text]
    match = None if text[0].isalpha() else _NUMBER.fullmatch(text)
    if match is None:
        return text
    if match["decimal"]:
        return int(text)
    return int(text, 0) if match["based"] else float(text)


class _ScalarCache(dict[str, Any]):
    def __missing__(self, text: str) -> Any:
        value = self[text] = resolve_scalar(text)
        return value


class _UnsupportedYamlError(Exception):
    """YAML that uses a feature which projects do not support."""


class _Composer:
    def __init__(
        self, next_event: EventReader, base_position: int, log: ProblemLog, budget: NodeBudget
    ) -> None:
        self._next_event = next_event
        self._first_line_position = base_position + 1
        self._log = log
        self._budget = budget
        self._alias_budget = NodeBudget(MAX_ALIASED_NODES)
        self._anchors: dict[str, Any] = {}
        self._scalars = _ScalarCache()
        self.position = base_position
        self._referenced_files: list[str] = []

    def compose_documents(self) -> ParsedFile:
        documents = []
        for event in iter(self._next_event, None):
            if hasattr(event, "anchor"):  # a node event
                self.position = position = self._first_line_position + event.start_mark.line
                documents.append((self._compose_node(event, 0), position))
        return ParsedFile(documents, self._referenced_files)

    def _compose_node(self, event: Any, depth: int) -> Any:
        event_type = type(event)
        if event_type is AliasEvent:
            return self._expand_alias(event.anchor, depth)
        if event.tag is not None and event.tag not in _CORE_TAGS:
            raise _UnsupportedYamlError(f"the YAML tag {quote_value(event.tag)} is not supported")
        if event_type is ScalarEvent:
            is_string = event.style or event.tag == _STRING_TAG
            value = event.value if is_string else self._scalars[event.value]
        elif depth >= MAX_DEPTH:
            raise make_depth_error()
        elif event_type is MappingStartEvent:
            value = self._compose_mapping(depth + 1)
        else:
            value = self._compose_sequence(depth + 1)
        if event.anchor is not None:
            self._anchors[event.anchor] = value
        return value

    def _expand_alias(self, anchor: str, depth: int) -> Any:
        if anchor not in self._anchors:
            raise _UnsupportedYamlError(f"the alias *{anchor} is undefined or recursive")
        initial_count = self._alias_budget.remaining_count
        value = copy_tree(self._anchors[anchor], self._alias_budget, depth)
        self._budget.consume_nodes(initial_count - self._alias_budget.remaining_count)
        return value

    def _compose_sequence(self, depth: int) -> SequenceNode:
        items = SequenceNode()
        positions = items.positions
        while type(event := self._next_event()) is not SequenceEndEvent:
            self._budget.consume_nodes(1)
            self.position = position = self._first_line_position + event.start_mark.line
            items.append(self._compose_node(event, depth))
            positions.append(position)
        return items

    def _compose_mapping(self, depth: int) -> MappingNode:
        mapping, next_event, budget = MappingNode(), self._next_event, self._budget
        positions, first_line_position = mapping.positions, self._first_line_position
        unclosed_key = None  # The key whose unquoted formula has an unclosed parenthesis.
        split_key = None
        while type(event := next_event()) is not MappingEndEvent:
            budget.remaining_count -= 1
            if budget.remaining_count < 0:
                raise budget.make_error()
            self.position = position = first_line_position + event.start_mark.line
            if type(event) is not ScalarEvent:
                raise _UnsupportedYamlError("expected a scalar key, found a list, mapping or alias")
            # Keys stay strings, so that an effect can be named 404 or True.
            key = intern(event.value)
            event = next_event()
            if type(event) is ScalarEvent and not (event.style or event.anchor or event.tag):
                value = self._scalars[event.value]
            else:
                value = self._compose_node(event, depth)
            is_ordinary = value is not None and (type(value) is not str or "(" not in value)
            if is_ordinary and unclosed_key is None and key not in positions:
                mapping[key], positions[key] = value, position
                continue
            if unclosed_key is not None and value is None:
                mapping[unclosed_key] += f", {key}"
                split_key, key, value = unclosed_key, unclosed_key, mapping[unclosed_key]
            elif value is None and _MISSING_SPACE_AFTER_COLON.fullmatch(key):
                self._report_missing_space(key, position)
                continue
            elif key in mapping:
                self._report_duplicate_key(key, positions[key], position)
                continue
            else:
                mapping[key] = value
                positions[key] = position
                if value is None and depth > 2 and not getattr(event, "value", "*"):
                    self._log.source.blank_keys.append((mapping, key))
            has_open_parenthesis = (
                type(value) is str and "(" in value and value.count("(") > value.count(")")
            )
            unclosed_key = key if has_open_parenthesis and len(value) < 10_000 else None
            if split_key is not None and unclosed_key is None:
                self._report_split_formula(split_key, mapping)
                split_key = None
        if split_key is not None:
            self._report_split_formula(split_key, mapping)
        if "file" in positions and type(mapping["file"]) is str:
            self._referenced_files.append(mapping["file"])
        if "<<" in positions:
            _apply_merge_key(mapping)
        return mapping

    def _report_duplicate_key(self, key: str, first_position: int, position: int) -> None:
        _, line = self._log.source.decode_position(first_position)
        cause = f"duplicate key {quote_value(key)}; the first is on line {line}"
        self._log.add_error_at("duplicate-key", position, cause, "Rename or remove one of them.")

    def _report_missing_space(self, key: str, position: int) -> None:
        hint = f"Put a space after the colon: {key.replace(':', ': ', 1):.200}"
        cause = f"YAML parses {quote_value(key)} as a single key"
        self._log.add_error_at("syntax", position, cause, hint)

    def _report_split_formula(self, key: str, mapping: MappingNode) -> None:
        cause = f"YAML split the formula of {quote_value(key)} at a comma"
        hint = f'Quote it: {key}: "{mapping[key]:.200}"'
        self._log.add_error_at("split-formula", mapping.positions[key], cause, hint)


def _apply_merge_key(mapping: MappingNode) -> None:
    merged = mapping.pop("<<")
    for other in merged if isinstance(merged, SequenceNode) else [merged]:
        if not isinstance(other, MappingNode):
            raise _UnsupportedYamlError("the value of << must be a mapping or a list of mappings")
        for key, value in other.items():
            if key not in mapping:
                mapping.set_entry(key, value, other.positions[key])


def convert_json_to_yaml(text: str) -> str:
    """Rewrite the JSON constructs that the YAML parsers reject, preserving line numbers."""

    def join_surrogate_pair(escape: re.Match[str]) -> str:
        if not escape[1]:
            return escape[0]
        character = json.loads(f'"{escape[1]}"')
        return f"\\U{ord(character):08x}"

    def make_key_explicit(string: re.Match[str]) -> str:
        colon = string[2]
        needs_explicit_key = colon and (len(string[0]) > _MAX_IMPLICIT_KEY_LENGTH or "\n" in colon)
        return f"? {string[0]}" if needs_explicit_key else string[0]

    return _JSON_STRING.sub(make_key_explicit, _SURROGATE_PAIR.sub(join_surrogate_pair, text))


def parse_yaml(
    text: str, base_position: int, log: ProblemLog, budget: NodeBudget
) -> ParsedFile | None:
    """Parse `text`. On failure, log the error and return None."""
    composer = _Composer(create_event_reader(text), base_position, log, budget)
    initial_count = budget.remaining_count
    try:
        try:
            return composer.compose_documents()
        except MarkedYAMLError as error:
            if "nesting depth" in str(error.problem):
                raise make_depth_error() from None
            if not needs_fallback_parser(error, text):
                raise
        budget.remaining_count = initial_count
        composer = _Composer(
            create_event_reader(text, use_fallback=True), base_position, log, budget
        )
        return composer.compose_documents()
    except SizeLimitError as error:
        hint = "Flatten the data, or use fewer aliases inside aliases."
        log.add_error_at("too-big", composer.position, str(error), hint)
    except _UnsupportedYamlError as error:
        hint = "Write plain keys and values; quote text that starts with !, *, & or {."
        log.add_error_at("syntax", composer.position, str(error), hint)
    except ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        cause = f"the file contains the control character U+{error.character:04X}"
        log.add_error_at("encoding", base_position + line, cause, "Remove it, and save as UTF-8.")
    except MarkedYAMLError as error:
        _report_syntax_error(error, text, base_position, log)
    return None


def _report_syntax_error(
    error: MarkedYAMLError, text: str, base_position: int, log: ProblemLog
) -> None:
    mark: Any = error.problem_mark
    cause = f"{error.problem} at column {mark.column + 1}"
    if error.context and error.context_mark:
        cause += f", {error.context} from line {error.context_mark.line + 1}"
    log.add_error_at(
        "syntax", base_position + mark.line + 1, cause, _get_syntax_hint(text, mark.line)
    )


def _get_syntax_hint(text: str, error_line_index: int) -> str:
    # The parser can report an error up to two lines after its cause.
    first_line_index = max(error_line_index - 2, 0)
    for line_number, line in enumerate(
        re.split(r"\r\n?|\n", text)[first_line_index : error_line_index + 1],
        start=first_line_index + 1,
    ):
        for pattern, (description, hint) in _SYNTAX_HINTS.items():
            if re.search(pattern, line[: 2 * _MAX_IMPLICIT_KEY_LENGTH]):
                return f"Line {line_number} {description}. {hint}"
    return (
        "Check the brackets, quotes and indentation (spaces, not tabs). "
        "Quote text that contains any of , : [ ] { } # ?"
    )

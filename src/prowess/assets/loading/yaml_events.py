"""YAML 1.2 parser events from PyYAML, whose parsers implement YAML 1.1.

A character that only 1.1 treats as syntax is replaced by a private-use character of the same
length, and restored in scalars. The C parser also rejects `{key:}` and anchors such as `&a.b`; on
those errors, a subclass of the Python parser is used.
"""

import re
from collections.abc import Callable
from typing import Any

import yaml

EventReader = Callable[[], Any]

MAX_FALLBACK_PARSER_LENGTH = 2**19

_YAML_1_1_LINE_BREAKS = "\x85\u2028\u2029"
_YAML_1_1_ERRORS = (
    "found unexpected ':'",
    "did not find expected node content",
    "did not find expected alphabetic or numeric character",
)
_INSIGNIFICANT_INDENT = re.compile(r"^[ \t]+(?=#|\r?$)", re.MULTILINE)
_PLAIN_QUESTION_MARK = re.compile(r"([^\s\[{,-] *+)\?")
_LEADING_COLON = re.compile(r"([\[{,:] *+):(?=\w)")
_ANCHOR_TERMINATORS = "\0 \t\r\n,[]{}"


class _FallbackParser(yaml.BaseLoader):
    def scan_anchor(self, token_class: Any) -> Any:
        start_mark, length = self.get_mark(), 1
        while self.peek(length) not in _ANCHOR_TERMINATORS:
            length += 1
        name = self.prefix(length)[1:]
        self.forward(length)
        return token_class(name, start_mark, self.get_mark())

    def get_event(self) -> Any:
        try:
            return super().get_event()
        except OverflowError, ValueError:
            problem = "found a number that is out of range"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=self.get_mark()) from None


def needs_fallback_parser(error: yaml.MarkedYAMLError, text: str) -> bool:
    is_yaml_1_1_error = (error.problem or "").startswith(_YAML_1_1_ERRORS)
    return is_yaml_1_1_error and len(text) <= MAX_FALLBACK_PARSER_LENGTH


def create_event_reader(text: str, use_fallback: bool = False) -> EventReader:
    """Return a function that returns the next event of `text`, and None after the last."""
    if "\t" in text:
        # YAML allows tabs on a line that is blank or a comment, but neither parser does.
        text = _INSIGNIFICANT_INDENT.sub(lambda indent: " " * len(indent[0]), text)
    if not use_fallback and not any(character in text for character in _YAML_1_1_LINE_BREAKS):
        return yaml.CBaseLoader(text).get_event

    used_characters = set(text)
    unused = (chr(code) for code in range(0xF0000, 0x10FFFE) if chr(code) not in used_characters)
    masks = dict(zip(f"{_YAML_1_1_LINE_BREAKS}?:", unused, strict=False))
    text = re.sub(f"[{_YAML_1_1_LINE_BREAKS}]", lambda match: masks.get(match[0], " "), text)
    if use_fallback:
        text = _PLAIN_QUESTION_MARK.sub(rf"\1{masks.get('?', '?')}", text)
        text = _LEADING_COLON.sub(rf"\1{masks.get(':', ':')}", text)
    parser = _FallbackParser(text) if use_fallback else yaml.CBaseLoader(text)
    originals = {ord(mask): character for character, mask in masks.items()}

    def read_event() -> Any:
        event = parser.get_event()
        if isinstance(event, yaml.ScalarEvent):
            event.value = event.value.translate(originals)
        return event

    return read_event


def parse_events(text: str) -> list[Any]:
    """Return the parser events of `text`, with character offsets, for tools that edit it in place.

    `text` must be a file that the loader accepts.
    """
    try:
        return list(iter(create_event_reader(text), None))
    except yaml.MarkedYAMLError:
        return list(iter(create_event_reader(text, use_fallback=True), None))

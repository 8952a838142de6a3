"""The syntax of an asset's `text`: literal text, and `{name|filter:format}` placeholders."""

import re
from collections.abc import Callable, Container
from functools import lru_cache
from math import isfinite
from string import Formatter
from typing import NamedTuple

TEXT_ASSET_TYPES = ("abilities", "effects", "actors")
FILTERS: dict[str, Callable[[float], float]] = {"abs": abs, "change": lambda factor: factor - 1}
# Python's formats for numbers, without a width, which could request gigabytes.
_FORMAT_PATTERN = re.compile(r"(\+?)(,?)(\.\d[f%]|%|)")


class Placeholder(NamedTuple):
    name: str
    filters: tuple[str, ...]
    sign: str
    grouping: str
    precision: str

    def format_number(self, value: float | None) -> str:
        """Return `value` as text: by default with up to two decimals, and `?` if unknown."""
        if value is None:
            return "?"
        for name in self.filters:
            value = FILTERS[name](value)
        options = f"{self.sign}z{self.grouping}"
        if self.precision.startswith(".") or not isfinite(value):
            return format(value, options + self.precision)
        digits = format(value * 100 if self.precision else value, f"{options}.2f")
        return digits.rstrip("0").rstrip(".") + self.precision


def _parse_placeholder(field: str, number_format: str, conversion: str | None) -> Placeholder:
    name, *filters = (part.strip() for part in field.split("|"))
    if conversion is not None:
        filters.append(f"!{conversion}")
    for filter_name in filters:
        if filter_name not in FILTERS:
            raise ValueError(f"the filter {filter_name!r:.40} is not one of: {', '.join(FILTERS)}")
    if (match := _FORMAT_PATTERN.fullmatch(number_format.strip())) is None:
        raise ValueError(
            f"the format {number_format!r:.40} is not a number format such as +, .0f, ,.1f or +.0%"
        )
    return Placeholder(name, tuple(filters), *match.groups())


@lru_cache(maxsize=1024)
def parse_template(text: str) -> tuple[str | Placeholder, ...]:
    """Split `text` into literals and placeholders. Raise ValueError for invalid syntax."""
    try:
        fields = list(Formatter().parse(text))
    except ValueError:
        raise ValueError("a brace is unmatched") from None
    parts: list[str | Placeholder] = []
    for literal, field, number_format, conversion in fields:
        parts.append(literal)
        if field is not None:
            parts.append(_parse_placeholder(field, number_format or "", conversion))
    return tuple(parts)


def split_reference(reference: str, asset_names: Container[str]) -> tuple[str, str]:
    """Split `Burn.duration` after its longest prefix in `asset_names`, or else at the first dot."""
    name = reference
    while name not in asset_names and "." in name:
        name = name.rpartition(".")[0]
    return name, reference[len(name) + 1 :]

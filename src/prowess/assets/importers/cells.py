"""Spreadsheet cells, and the parsing of numbers as spreadsheets format them."""

import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from prowess.assets.name_lookup import quote_value

_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:[eE][-+]?\d++)?", re.ASCII)
_AMBIGUOUS_NUMBER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_GROUPED_NUMBER = re.compile(
    r"[-+]?[1-9]\d{0,2}([.,'\u2019 \xa0\u202f\u2009])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?",
    re.ASCII,
)
_BRACKETED_NUMBER = re.compile(r"\((\d[\d.,]*+%?)\)", re.ASCII)  # an accounting format
ERROR_CELL = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_OTHER_MARK = {".": ",", ",": "."}


class InvalidCell(NamedTuple):
    """A cell with no usable value. It is an error only if an asset reads it."""

    cause: str
    remedy: str


class Record(NamedTuple):
    line: int
    cells: list[Any]
    """Text, a number, a boolean, a list, a dict or an `InvalidCell`; "" if empty."""


def _normalize_number(text: str) -> str:
    return text.replace("\u2212", "-").removesuffix("%").rstrip()


def detect_decimal_mark(cells: Iterable[Any], separator: str) -> str | None:
    """Return the decimal mark that the unambiguous numbers in `cells` use, or None."""
    marks, has_ambiguous_comma = set(), False
    for cell in cells:
        if type(cell) is not str or not ("." in cell or "," in cell):
            continue
        text = _normalize_number(cell)
        if _AMBIGUOUS_NUMBER.fullmatch(text):
            has_ambiguous_comma |= "," in text
        elif match := _GROUPED_NUMBER.fullmatch(text):
            marks.add(match[2] or _OTHER_MARK[match[1]])
        elif _PLAIN_NUMBER.fullmatch(text):
            marks.add("." if "." in text else ",")
    if not marks and separator == "," and not has_ambiguous_comma:
        return "."
    return marks.pop() if len(marks) == 1 else None


def parse_number(cell: str, decimal_mark: str | None) -> float | InvalidCell | None:
    """Return the number in `cell`, or None if it is other text. A percentage becomes a fraction."""
    if ERROR_CELL.fullmatch(cell):
        return InvalidCell(f"the cell has the error {cell}", "Correct its formula.")
    if match := _BRACKETED_NUMBER.fullmatch(cell):
        return InvalidCell(
            f"{quote_value(cell)} could be a negative number, a formula or a list",
            f"Write -{match[1]} or {match[1]}.",
        )
    text = _normalize_number(cell)
    if _AMBIGUOUS_NUMBER.fullmatch(text):
        before, mark, after = text[:-4], text[-4], text[-3:]
        if decimal_mark is None:
            return InvalidCell(
                f"{quote_value(cell)} has an ambiguous thousands or decimal separator",
                f"Write {before}{after} or {before}.{after}0.",
            )
        text = text if mark == decimal_mark else before + after
    elif match := _GROUPED_NUMBER.fullmatch(text):
        text = text.replace(match[1], "")
    elif not _PLAIN_NUMBER.fullmatch(text):
        return None
    text = text.replace(",", ".")
    if cell.endswith("%"):
        # Shifting the exponent is exact, unlike a division by 100.
        text = f"{text}e-2" if "e" not in text.lower() else str(float(text) / 100)
    return number if math.isfinite(number := float(text)) else None

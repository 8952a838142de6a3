"""Aligns table cells in terminal columns, and wraps them if the table is too wide."""

import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

_COLUMN_GAP = "   "


def _get_display_width(text: str) -> int:
    """East Asian characters take two columns, and combining marks take none."""
    return sum(
        1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def _fit_column_widths(columns: Sequence[Sequence[str]], max_width: int) -> list[int]:
    """Narrow the widest columns first, but never split a word."""
    widths = [max(map(_get_display_width, column)) for column in columns]
    min_widths = [
        max(map(_get_display_width, " ".join(column).split()), default=0) for column in columns
    ]
    for _ in range(sum(widths) + len(_COLUMN_GAP) * (len(widths) - 1) - max_width):
        indices = [index for index, width in enumerate(widths) if width > min_widths[index]]
        if not indices:
            break
        widths[max(indices, key=widths.__getitem__)] -= 1
    return widths


def _wrap_cell(text: str, width: int) -> list[str]:
    excess_width = _get_display_width(text) - len(text)
    if len(text) + excess_width <= width:
        return [text]
    line_length = max(width - max(excess_width, 0), 1)
    return textwrap.wrap(text, line_length, break_long_words=False, break_on_hyphens=False)


def _format_row(row: Sequence[str], widths: Sequence[int], label_column_count: int) -> list[str]:
    lines = []
    for texts in zip_longest(*map(_wrap_cell, row, widths, strict=False), fillvalue=""):
        cells = []
        for index, text in enumerate(texts):
            padding = " " * (widths[index] - _get_display_width(text))
            cells.append(text + padding if index < label_column_count else padding + text)
        lines.append(_COLUMN_GAP.join(cells).rstrip())
    return lines


def format_table(
    rows: Sequence[Sequence[str]], label_column_count: int, max_width: int
) -> tuple[list[str], list[str], int]:
    """Return the lines of the first row, the lines of the others, and the table's width.

    The first `label_column_count` columns are aligned left, and the rest right.
    """
    widths = _fit_column_widths(list(zip_longest(*rows, fillvalue="")), max_width)
    heading_lines, *lines_by_row = (_format_row(row, widths, label_column_count) for row in rows)
    width = sum(widths) + len(_COLUMN_GAP) * (len(widths) - 1)
    return heading_lines, [line for lines in lines_by_row for line in lines], width

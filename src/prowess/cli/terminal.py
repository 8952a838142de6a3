"""Terminal output. Control characters in user data are never interpreted."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence

import click

from prowess.cli.table_layout import format_table
from prowess.text import escape_control_characters


class CommandError(click.ClickException):
    """Ends the command with a message and exit status 2, which is used for all invalid input."""

    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(escape_control_characters(message))


def format_command(arguments: Iterable[str]) -> str:
    """Return `arguments` as a line that the platform's shell accepts."""
    if sys.platform != "win32":
        return shlex.join(arguments)
    # Double quotes work in both cmd.exe and PowerShell.
    return " ".join(
        argument
        if re.fullmatch(r"[\w.:/\\=+-]+", argument)
        else '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", argument).replace('"', '""') + '"'
        for argument in arguments
    )


def _apply_style(text: str, style: str) -> str:
    """`style` is a colour, "bold", "dim", or several of them separated by spaces."""
    if not style or os.environ.get("NO_COLOR"):
        return text
    words = set(style.split())
    colour = next(iter(words - {"bold", "dim"}), None)
    return click.style(text, colour, bold="bold" in words or None, dim="dim" in words or None)


def print_line(*parts: str | tuple[str, str], stderr: bool = False) -> None:
    """Print one line of text or (text, style) parts. It is not wrapped, so that grep works."""
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    line = "".join(_apply_style(escape_control_characters(text), style) for text, style in styled)
    click.echo(line, err=stderr)


def print_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], label_column_count: int = 1
) -> None:
    """Print a table whose first `label_column_count` columns are text, and the rest numbers."""
    cells = [list(map(escape_control_characters, row)) for row in (headings, *rows)]
    max_width = shutil.get_terminal_size().columns
    heading_lines, row_lines, width = format_table(cells, label_column_count, max_width)
    rule = "─" if (sys.stdout.encoding or "").lower().startswith("utf") else "-"
    styled_headings = [_apply_style(line, "bold") for line in heading_lines]
    click.echo("\n".join(["", *styled_headings, rule * width, *row_lines]))

"""A progress bar on standard error, shown only in a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from prowess.text import escape_control_characters

if TYPE_CHECKING:
    from click._termui_impl import ProgressBar

_ERASE_PREVIOUS_LINE = "\x1b[1A\x1b[2K"


def is_progress_visible() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def show_progress(title: str, unit: str = "") -> Iterator[Callable[[int, int], None]]:
    """Yield a function of `(done_count, total_count)`. The bar is erased when the block ends.

    With a `unit`, the bar also shows `done_count`.
    """
    if not is_progress_visible():
        yield lambda done_count, total_count: None
        return
    bar: ProgressBar[int] = click.progressbar(
        length=1,
        label=escape_control_characters(title),
        item_show_func=lambda count: f"{count or 0:,} {unit}" if unit else None,
        width=20,
        file=sys.stderr,
    )

    def update(done_count: int, total_count: int) -> None:
        bar.length, bar.finished = total_count, False
        bar.update(done_count - bar.pos, done_count)

    try:
        with bar:
            yield update
    finally:
        click.echo(_ERASE_PREVIOUS_LINE, err=True, nl=False)

"""`prowess warm`: load the kernel, and compile it if no prebuilt library matches."""

import time

import click

import prowess
from prowess.cli.terminal import print_line


@click.command("warm")
def command() -> None:
    """Load the kernel, and compile it if it is not prebuilt."""
    start_time = time.perf_counter()
    directory = prowess.warm()
    cache_status = f"Its machine code is in {directory}" if directory else "It is not cached."
    print_line(
        (f"The kernel was ready in {time.perf_counter() - start_time:.1f} s. ", "green"),
        cache_status,
    )

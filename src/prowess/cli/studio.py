"""`prowess studio`: open a project in the browser."""

from pathlib import Path

import click

from prowess.cli.options import project_argument, require_extra
from prowess.cli.terminal import print_line


@click.command("studio")
@project_argument
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free port."
)
@click.option(
    "--browser/--no-browser", default=True, help="Open the page, or only print its address."
)
def command(project: Path, port: int, browser: bool) -> None:
    """Browse, debug and try out a project in the browser."""
    from prowess import studio

    require_extra("studio", *studio.REQUIRED_MODULES)
    with studio.open_project(project, port=port, browser=browser) as server:
        if server.workspace.report.errors:
            print_line(
                (f"The project has {server.workspace.report.summary}; the page lists them.", "red")
            )
        print_line("Press Ctrl-C to stop.")
        server.wait()

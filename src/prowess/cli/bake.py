"""`prowess bake`: write a project's catalog to a file."""

from pathlib import Path

import click

import prowess
from prowess.cli.options import PATH, bake_project, lenient_option, project_argument
from prowess.cli.terminal import CommandError, print_line


@click.command("bake")
@project_argument
@click.option("-o", "--output", type=PATH, help="The file to write. Default: PROJECT.catalog.")
@lenient_option
@click.option("--scripted", is_flag=True, help="Bake for the scripted runtime.")
def command(project: Path, output: Path | None, lenient: bool, scripted: bool) -> None:
    """Write a catalog file for a shipped game.

    prowess.load reads it without PROJECT (default: the current directory) or its art.
    """
    from prowess.loading import CATALOG_SUFFIX

    output = output or Path(project.resolve().stem + CATALOG_SUFFIX)
    if output.suffix.lower() != CATALOG_SUFFIX:
        raise CommandError(f"--output is {output}; expected a name that ends in {CATALOG_SUFFIX}.")
    prowess.save_catalog(bake_project(project, lenient, scripted), output)
    print_line(("wrote ", "green"), f"{output} ({output.stat().st_size:,} bytes)")

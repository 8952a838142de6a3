"""`prowess check`: bake a project, and print its contents and problems."""

import dataclasses
import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

import prowess
from prowess.cli.options import json_option, lenient_option, print_report, project_argument
from prowess.cli.terminal import print_line

if TYPE_CHECKING:
    from prowess import Catalog

_LIST_WIDTH = 62


@click.command("check")
@project_argument
@json_option
@lenient_option
@click.option("--scripted", is_flag=True, help="Bake for the scripted runtime.")
def command(project: Path, as_json: bool, lenient: bool, scripted: bool) -> None:
    """Bake a project and report every problem.

    PROJECT is a file or a directory (default: the current one). Exits 0 if it bakes, and 1 if not.
    """
    from prowess.loading import is_catalog_file

    catalog: Catalog | None
    if is_catalog_file(project):
        catalog = prowess.load(project)
        report = catalog.report
    else:
        catalog, report = prowess.check(project, lenient=lenient, scripted=scripted)
    contents = None if catalog is None else _list_catalog_names(catalog)
    if as_json:
        summary = {
            "ok": catalog is not None,
            "errors": len(report.errors),
            "notes": len(report.notes),
            "problems": [dataclasses.asdict(problem) for problem in report.problems],
            "catalog": contents,
        }
        click.echo(json.dumps(summary, indent=2))
    else:
        for category, names in (contents or {}).items():
            if names:
                print_line(
                    (f"{len(names):>5} {category:<11}", "bold"), (_format_name_list(names), "dim")
                )
        print_report(report)
        status = ("did not bake", "bold red") if catalog is None else ("baked", "bold green")
        print_line(f"{project} ", status, f": {report.summary}")
    if catalog is None:
        raise click.exceptions.Exit(1)


def _format_name_list(names: list[str]) -> str:
    return textwrap.shorten(", ".join(names[:_LIST_WIDTH]), _LIST_WIDTH, placeholder=" ...")


def _list_catalog_names(catalog: Catalog) -> dict[str, list[str]]:
    categories = ("attributes", "tags", "effects", "abilities", "montages", "kinds")
    contents = {category: list(getattr(catalog, category)) for category in categories}
    return {**contents, "scenarios": [scenario.name for scenario in catalog.scenarios]}

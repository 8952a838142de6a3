"""Options, project loading and extra checks that several commands share."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import prowess
from prowess import extras
from prowess.cli.terminal import CommandError, print_line
from prowess.text import format_source_location

if TYPE_CHECKING:
    from prowess import Catalog
    from prowess.bake.report import Report


class FiniteFloatRange(click.FloatRange):
    """A float range that also rejects NaN and infinity."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value!r} is not a finite number.", param, ctx)
        return number


PATH = click.Path(path_type=Path, readable=False)
project_argument = click.argument("project", type=PATH, default=".")
lenient_option = click.option(
    "--lenient", is_flag=True, help="Skip invalid parts instead of failing the bake."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for tools.")
threads_option = click.option(
    "--threads", type=click.IntRange(1, 256), help="Default: one for each core."
)
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), default=0, metavar="N", help="The world's seed."
)


def require_extra(extra: str, *modules: str) -> None:
    """Raise `CommandError` with the install command if any top-level module is missing."""
    try:
        extras.require_extra(extra, *modules)
    except ModuleNotFoundError as error:
        raise CommandError(str(error)) from None


def print_report(report: Report, stderr: bool = False) -> None:
    for problem in report.problems:
        location = format_source_location(problem.file, problem.line)
        colour = "red" if problem.severity == "error" else "yellow"
        label = (f"{problem.severity} [{problem.code}]", colour)
        print_line((location, "bold"), label, f" {problem.cause}", stderr=stderr)
        print_line(f"    {problem.remedy}", stderr=stderr)


def bake_project(project: Path, lenient: bool = False, scripted: bool = False) -> Catalog:
    """Return the project's catalog. Print errors, and unless `lenient` raise `CommandError`."""
    try:
        catalog = prowess.load(project, lenient=lenient, scripted=scripted)
    except prowess.BakeError as error:
        print_report(error.report, stderr=True)
        raise CommandError(f"{project} did not bake: {error.report.summary}.") from None
    except prowess.SaveError as error:
        raise CommandError(str(error)) from None
    if catalog.report.errors:
        print_report(catalog.report, stderr=True)
    return catalog

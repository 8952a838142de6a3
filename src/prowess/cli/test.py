"""`prowess test`: run the scenarios of projects."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from prowess.cli.options import PATH, bake_project, lenient_option, threads_option
from prowess.cli.terminal import CommandError, print_line
from prowess.text import format_count

if TYPE_CHECKING:
    from prowess import Catalog
    from prowess.assets import Scenario

_STATUS_STYLES = {"passed": "green", "failed": "bold red", "skipped": "yellow"}


@click.command("test")
@click.argument("projects", nargs=-1, type=PATH)
@click.option(
    "--runtime",
    type=click.Choice(["batch", "scripted"]),
    default="batch",
    show_default=True,
    help="The runtime to use.",
)
@click.option("-k", "--match", default="", help="Only scenarios whose name contains this text.")
@click.option("-q", "--quiet", is_flag=True, help="List only failed scenarios.")
@threads_option
@lenient_option
def command(
    projects: tuple[Path, ...],
    runtime: str,
    match: str,
    quiet: bool,
    threads: int | None,
    lenient: bool,
) -> None:
    """Run scenarios and print their failures.

    Each path is a project (default: the current directory). Exits 0 if all passed, 1 if one
    failed, and 2 if a project did not bake or has no scenario.
    """
    totals: Counter[str] = Counter()
    invalid_count = 0
    for project in projects or [Path()]:
        try:
            catalog = bake_project(project, lenient, scripted=runtime == "scripted")
            if not catalog.scenarios:
                raise CommandError(f"{project} has no scenario. Add one under the key `scenarios`.")
        except CommandError as error:
            error.show()
            invalid_count += 1
            continue
        print_line((str(project), "bold"))
        for scenario in catalog.scenarios:
            if match.casefold() in scenario.name.casefold():
                status, failures = _run_scenario(catalog, scenario, runtime, threads)
                totals[status] += 1
                if failures or not quiet:
                    print_line((f"  {status:<8}", _STATUS_STYLES[status]), scenario.name)
                for failure in failures:
                    print_line(f"            {failure}")

    if not totals and not invalid_count:
        raise CommandError(f"No scenario's name contains {match!r}.")
    summary = ", ".join(f"{totals[status]} {status}" for status in _STATUS_STYLES)
    summary += f"; {format_count(invalid_count, 'project')} not run" if invalid_count else ""
    exit_code = 2 if invalid_count else 1 if totals["failed"] else 0
    print_line((summary, "bold red" if exit_code else "bold green"))
    raise click.exceptions.Exit(exit_code)


def _run_scenario(
    catalog: Catalog, scenario: Scenario, runtime: str, threads: int | None
) -> tuple[str, list[str]]:
    from prowess.scenario import run_scenario

    try:
        result = run_scenario(catalog, scenario, runtime, threads)
    except ValueError as error:
        return "failed", [f"the scenario could not run: {error}"]
    return result.status, [str(failure) for failure in result.failures]

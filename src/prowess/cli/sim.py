"""`prowess sim`: simulate an encounter many times, and run studies on it."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import click

import prowess
from prowess.cli import sim_options
from prowess.cli.options import bake_project, print_report, project_argument, require_extra
from prowess.cli.terminal import CommandError, format_command, print_line, print_table
from prowess.progress import show_progress
from prowess.text import format_count

if TYPE_CHECKING:
    from prowess.sim import Executor, Lab
    from prowess.sim.studies import Study
    from prowess.world import PolicyFunction

EXIT_INTERRUPTED = 130


@click.command("sim")
@project_argument
@sim_options.add_sim_options
def command(project: Path, **options: Any) -> None:
    """Simulate an encounter many times: win rates, damage, matchups, sweeps and stat weights."""
    catalog = bake_project(project, options["lenient"])
    from prowess.sim import Lab, save, summary

    with _convert_errors():
        files = _resolve_output_files(project, options)
        lab = Lab(
            catalog,
            options["encounter"],
            **{key: options[key] for key in ("fights", "error", "metric", "who", "seed", "builds")},
            lineup=dict(options["lineup"]),
            numbers=dict(options["numbers"]),
            policies={who: _import_policy(reference) for who, reference in options["policies"]},
            executor=_create_executor(options),
        )
        selected_fight = options["selected_fight"]
        if selected_fight is not None:
            from prowess.studio import REQUIRED_MODULES

            require_extra("studio", *REQUIRED_MODULES)
        if isinstance(selected_fight, int):
            _open_in_studio(lab, selected_fight, options)
            return
        studies: list[Study] = []
        try:
            finished = _run_studies(lab, _plan_studies(lab, options), studies, options)
        finally:
            # Save the completed studies even if a later one fails.
            for path, each_fight in files if studies else ():
                save(
                    path,
                    *studies,
                    each_fight=each_fight,
                    command=_format_command_line(project, lab, options),
                )
                print_line(f"Wrote {path}", stderr=True)
        if options["as_json"] and studies:
            click.echo(json.dumps(summary(*studies), indent=1))
        if not finished:
            print_line(("Interrupted. The results are partial.", "yellow"), stderr=True)
            raise SystemExit(EXIT_INTERRUPTED)
        if selected_fight is not None:
            _open_in_studio(lab, getattr(studies[0], selected_fight)(lab.who), options)


@contextmanager
def _convert_errors() -> Iterator[None]:
    try:
        yield
    except prowess.BakeError as error:
        print_report(error.report, stderr=True)
        raise CommandError("With that value, the project does not bake.") from None
    except (ValueError, ImportError, ConnectionError, prowess.LimitError) as error:
        raise CommandError(str(error)) from None


def _import_policy(reference: str) -> PolicyFunction:
    """Import `MODULE:NAME`. As with `python -m`, the current directory is on the search path."""
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    try:
        policy = resolve_name(reference)
    except (ImportError, AttributeError) as error:
        raise CommandError(
            f"--policy cannot import {reference}: {error}. Name a module in the current directory "
            "or on PYTHONPATH, and a Policy or function in it."
        ) from None
    if not callable(policy):
        raise CommandError(f"--policy {reference} is {policy!r:.60}, not a Policy or a function.")
    return policy


def _create_executor(options: dict[str, Any]) -> Executor:
    from prowess.sim import LocalExecutor

    if options["cluster"] is None:
        return LocalExecutor(options["workers"])
    if options["workers"] is not None:
        raise CommandError("--workers applies only to local runs. Omit it with --cluster.")
    require_extra("cluster", "ray")
    from prowess.sim.cluster import ClusterExecutor

    return click.get_current_context().with_resource(ClusterExecutor(options["cluster"]))


def _resolve_output_files(project: Path, options: dict[str, Any]) -> list[tuple[Path, bool]]:
    """Return each (path, each_fight), validated early so that a typo loses no results."""
    from prowess.sim.reporting.export import check_output_path
    from prowess.sim.reporting.report import MISSING_CHARTS_MESSAGE, can_draw_charts

    files = [(path, key == "each_fight") for key in ("out", "each_fight") for path in options[key]]
    projects = [root.resolve() for root in (project, options["compare"]) if root is not None]
    for path, each_fight in files:
        is_json = check_output_path(path, each_fight) == ".json"
        if is_json and any(path.resolve().is_relative_to(root) for root in projects):
            raise CommandError(f"{path} would be read as part of the project. Write it elsewhere.")
        if path.suffix.lower() == ".html" and not can_draw_charts():
            print_line((MISSING_CHARTS_MESSAGE, "yellow"), stderr=True)
    if len({path.resolve() for path, _ in files}) < len(files):
        paths = ", ".join(str(path) for path, _ in files)
        raise CommandError(f"The same file is named twice in {paths}. Use distinct paths.")
    return files


def _plan_studies(lab: Lab, options: dict[str, Any]) -> list[tuple[str, Callable[[], Study]]]:
    """Return the studies to run, validating their arguments before the first fight."""
    from prowess.sim import vary
    from prowess.sim.weights import compute_attribute_bonuses

    plan: list[tuple[str, Callable[[], Study]]] = [(lab.matchup.encounter, lab.run)]
    has_roster = bool(lab.matchup.catalog.encounters[lab.matchup.encounter].model.roster)
    has_report = any(path.suffix.lower() == ".html" for path in options["out"])
    if options["matrix"] or (options["matrix"] is None and has_roster and has_report):
        lab.get_roster()
        plan.append(("Matchups", lab.matrix))
    for path, values in options["sweeps"]:
        plan.append((f"Sweep of {path}", lab.prepare_sweep(path, values)))
    if options["compare"] is not None:
        other_catalog = bake_project(options["compare"], options["lenient"])
        other_catalog = (
            vary(other_catalog, dict(options["numbers"])) if options["numbers"] else other_catalog
        )
        plan.append(("Comparison", lambda: lab.compare(other_catalog)))
    if options["weights"] or options["weight_steps"] or options["normalize"]:
        steps = dict(options["weight_steps"]) or None
        compute_attribute_bonuses(lab.matchup, lab.who, steps)
        if options["normalize"]:
            compute_attribute_bonuses(lab.matchup, lab.who, [options["normalize"]])
        plan.append(("Stat weights", lambda: lab.weights(steps, options["normalize"])))
    has_variants = bool(lab.matchup.model.variants)
    if options["variants"] or (options["variants"] is None and has_variants and has_report):
        lab.get_variant_names()
        plan.append(("Variants", lab.rank))
    if options["search"]:
        lab.get_slots()
        plan.append(("Searching", lab.search))
    if ranges := dict(options["tuned_ranges"]):
        lab.get_roster()
        lab.get_tuned_numbers(ranges)
        plan.append(("Tuning", lambda: lab.tune(ranges)))
    if options["solve"] is not None:
        number_path, (low, high) = options["solve"]
        lab.create_variant({number_path: low})
        plan.append(("Solving", lambda: lab.solve(number_path, low, high, options["win_rate"])))
    return plan


def _run_studies(
    lab: Lab,
    plan: list[tuple[str, Callable[[], Study]]],
    studies: list[Study],
    options: dict[str, Any],
) -> bool:
    """Append each completed study to `studies`. Return False if interrupted by Ctrl-C."""
    from prowess.sim.studies import was_interrupted

    prowess.warm()
    for title, run in plan:
        start_time = time.perf_counter()
        try:
            with show_progress(title, "fights") as lab.progress:
                studies.append(run())
        except KeyboardInterrupt:
            return False
        if not options["as_json"]:
            details = options["details"] if options["details"] is not None else len(plan) == 1
            _print_study(lab, studies[-1], details, time.perf_counter() - start_time)
        if was_interrupted(studies[-1]):
            return False
    return True


def _print_study(lab: Lab, study: Study, details: bool, seconds: float) -> None:
    from prowess.sim import Result, Tuning
    from prowess.sim.reporting.tables import build_tables

    if isinstance(study, Result):
        timing = f"{format_count(len(study), 'fight')} in {seconds:.1f} s; each ± is a 95% interval"
        print_line((study.title, "bold"), (f"  ({timing})", "dim"))
        if lab.error is not None and len(study) == lab.fights:
            warning = "The fight limit was reached, so the error may be above the target."
            print_line((warning, "yellow"))
    for table in build_tables(study, details):
        print_line()
        print_line((table.title, "bold"), (f"  {table.note}", "dim"))
        rows = [["" if cell is None else str(cell) for cell in row] for row in table.rows]
        print_table(table.headings, rows, table.label_column_count)
    if isinstance(study, Tuning):
        for line in ("", *study.diff.splitlines()):
            print_line((line, {"+": "green", "-": "red"}.get(line[:1], "dim")))


def _format_command_line(project: Path, lab: Lab, options: dict[str, Any]) -> str:
    """Return the command line that reproduces this matchup."""
    arguments = ["prowess", "sim", str(project), "-e", lab.matchup.encounter]
    for flag, key in (("--lineup", "lineup"), ("--set", "numbers"), ("--policy", "policies")):
        arguments += [
            argument for name, value in options[key] for argument in (flag, f"{name}={value}")
        ]
    if options["builds"]:
        arguments += ["--who", lab.who]
        arguments += [argument for name in options["builds"] for argument in ("--build", name)]
    return format_command(arguments + ["--lenient"] * options["lenient"])


def _open_in_studio(lab: Lab, seed: int, options: dict[str, Any]) -> None:
    fights = lab.replay(seed)
    from prowess import studio

    server = studio.open_fight(fights, browser=options["browser"])
    with server:
        print_line(f"Showing seed {seed}. Press Ctrl-C to stop.", stderr=True)
        server.wait()

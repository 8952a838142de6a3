"""`prowess run`: simulate many of a project's actors, and print a summary."""

import json
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import prowess
from prowess.cli.options import (
    FiniteFloatRange,
    bake_project,
    json_option,
    lenient_option,
    project_argument,
    seed_option,
    threads_option,
)
from prowess.cli.terminal import CommandError, print_line, print_table
from prowess.progress import show_progress
from prowess.text import format_count

if TYPE_CHECKING:
    from prowess import Actors, Catalog, World

_COUNTED_TABLES = ("hits", "refusals", "cues", "events", "montage_events", "problems")
_UNBOUNDED_GROWTH_PROBLEMS = ("too_many_effects", "too_many_events", "too_much_work")
_MAX_KINDS_PER_TABLE = 5
_SHARE_RANGE = FiniteFloatRange(0, 1e9, min_open=True)


def _make_number_option(name: str, default: float, low: float, high: float, help_text: str) -> Any:
    number_type = FiniteFloatRange(low, high)
    return click.option(name, type=number_type, default=default, show_default=True, help=help_text)


@click.command("run")
@project_argument
@click.option(
    "-n",
    "--actors",
    type=click.IntRange(1, 10_000_000),
    default=1000,
    show_default=True,
    help="The number of actors to spawn.",
)
@_make_number_option("--seconds", 10, 0.001, 86_400, "Game time to simulate.")
@_make_number_option("--fps", 60, 0.01, 1000, "Frames per second.")
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="NAME[=SHARE]",
    help="A kind to spawn; repeat it for more. Default: all, in equal shares.",
)
@_make_number_option("--spacing", 1.5, 0.01, 10_000, "The distance between neighbours.")
@_make_number_option(
    "--every", 1, 0.001, 600, "Seconds between requests, for kinds with no casters."
)
@seed_option
@threads_option
@lenient_option
@json_option
def command(project: Path, actors: int, seconds: float, fps: float, **options: Any) -> None:
    """Simulate many actors and print a summary.

    Spawns the kinds of PROJECT (default: the current directory), interleaved on a disc. A kind
    with casters uses them; any other periodically requests each of its abilities on a neighbour.
    """
    from prowess.cli.run_workload import RequestGenerator, allocate_counts, spawn_actor_groups

    catalog = bake_project(project, options["lenient"])
    counts = allocate_counts(actors, _parse_kind_shares(catalog, options["kinds"]))
    frame_count = max(1, round(seconds * fps))
    try:
        world = prowess.World(catalog, seed=options["seed"], threads=options["threads"])
        groups = spawn_actor_groups(world, counts, options["spacing"])
        period_frames = max(1, round(options["every"] * fps))
        generator = RequestGenerator(catalog, groups, period_frames)
        measurements = _run_frames(world, generator.submit_requests, frame_count, 1 / fps)
    except prowess.LimitError as error:
        raise CommandError(str(error)) from None

    summary = {
        "project": str(project),
        "actors": counts,
        "seconds": frame_count / fps,
        "frames": frame_count,
        **measurements,
        "attributes": {
            kind: _compute_attribute_means(catalog, group) for kind, group in groups.items()
        },
        "checksum": world.checksum(),
    }
    if options["as_json"]:
        click.echo(json.dumps(summary, indent=2))
    else:
        _print_timing(summary)
        _print_outcomes(summary)


def _parse_kind_shares(catalog: Catalog, arguments: tuple[str, ...]) -> dict[str, float]:
    if not catalog.kinds:
        raise CommandError("The project has nothing to spawn. Add a kind under the key `actors`.")
    shares = {}
    for text in arguments or catalog.kinds:
        kind, _, share = (text, "", "") if text in catalog.kinds else text.partition("=")
        if kind not in catalog.kinds:
            raise CommandError(str(prowess.UnknownName("kind", kind, catalog.kinds)))
        try:
            shares[kind] = _SHARE_RANGE.convert(share or 1, None, None)
        except click.BadParameter as error:
            raise CommandError(f"--kind {text}: {error.message}") from None
    return shares


def _track_frames(frame_count: int) -> Iterator[int]:
    with show_progress("Simulating") as update_progress:
        for frame in range(frame_count):
            update_progress(frame, frame_count)
            yield frame


def _check_bounded_growth(world: World) -> None:
    """Stop the run if an actor reached a size limit: its timings would be meaningless."""
    problems = world.results.problems
    for trouble in _UNBOUNDED_GROWTH_PROBLEMS:
        if len(matches := problems[problems.trouble == trouble]):
            raise CommandError(f"{matches[0].message} Look for effects that multiply without end.")


def _run_frames(
    world: World, submit_requests: Callable[[int], None], frame_count: int, dt: float
) -> dict[str, Any]:
    import numpy as np

    activations: Counter[tuple[str, ...]] = Counter()
    results = dict.fromkeys(_COUNTED_TABLES, 0)
    milliseconds = np.zeros(frame_count)
    for frame in _track_frames(frame_count):
        start_time = time.perf_counter()
        submit_requests(frame)
        world.step(dt)
        milliseconds[frame] = (time.perf_counter() - start_time) * 1000
        activations.update(world.results.activations.counts("ability", "outcome"))
        for table in _COUNTED_TABLES:
            results[table] += len(getattr(world.results, table))
        if results["problems"]:
            _check_bounded_growth(world)

    outcomes: dict[str, dict[str, int]] = {}
    for (ability, outcome), count in activations.most_common():
        outcomes.setdefault(ability, {})[outcome] = int(count)
    median, p99 = np.percentile(milliseconds, [50, 99]).tolist()
    return {
        "frame_ms": {"mean": float(milliseconds.mean()), "median": median, "p99": p99},
        "activations": dict(sorted(outcomes.items())),
        "results": results,
    }


def _compute_attribute_means(catalog: Catalog, group: Actors) -> dict[str, float]:
    living = group[group.alive]
    if not len(living):
        return {}
    # Divide before summing, so that large values cannot overflow to infinity.
    return {name: math.fsum((living[name] / len(living)).tolist()) for name in catalog.attributes}


def _print_timing(summary: dict[str, Any]) -> None:
    actors, frame_count, timing = (
        sum(summary["actors"].values()),
        summary["frames"],
        summary["frame_ms"],
    )
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in summary["actors"].items())
    length = f"{summary['seconds']:g} s in {format_count(frame_count, 'frame')}"
    print_line(
        (summary["project"], "bold"), f": {format_count(actors, 'actor')} ({kinds}), {length}"
    )
    print_line()
    percentiles = f" (median {timing['median']:,.3f}, 99th percentile {timing['p99']:,.3f})"
    print_line((f"{timing['mean']:,.3f} ms per frame", "bold green"), percentiles)
    speed = summary["seconds"] * 1000 / (timing["mean"] * frame_count)
    print_line(
        f"{timing['mean'] * 1e6 / actors:,.1f} ns per actor-frame, {speed:,.1f} times real time"
    )


def _print_outcomes(summary: dict[str, Any]) -> None:
    rows = []
    for ability, outcomes in summary["activations"].items():
        for index, (outcome, count) in enumerate(outcomes.items()):
            share = f"{count / sum(outcomes.values()):.0%}"
            rows.append(["" if index else ability, outcome, f"{count:,}", share])
    if rows:
        print_table(["Ability", "Outcome", "Count", "Share"], rows, label_column_count=2)

    means = [(kind, values) for kind, values in summary["attributes"].items() if values]
    for first in range(0, len(means), _MAX_KINDS_PER_TABLE):
        page = dict(means[first : first + _MAX_KINDS_PER_TABLE])
        rows = [
            [name, *(f"{kind_means[name]:,.2f}" for kind_means in page.values())]
            for name in means[0][1]
        ]
        print_table(["Mean at the end", *page], rows)

    print_line()
    totals = [
        format_count(count, table.replace("_", " ").removesuffix("s"))
        for table, count in summary["results"].items()
        if count or table == "hits"
    ]
    print_line(", ".join(totals))
    print_line((f"Checksum {summary['checksum']}", "dim"))

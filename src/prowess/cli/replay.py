"""`prowess replay`: play a recording back, and report the first difference."""

from pathlib import Path

import click

from prowess.cli.options import PATH, bake_project, lenient_option, threads_option
from prowess.cli.terminal import CommandError, print_line


def _parse_renames(
    _context: click.Context, _parameter: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    renames: dict[str, str] = {}
    for pair in pairs:
        old_name, _, new_name = (part.strip() for part in pair.partition("="))
        if not old_name or not new_name:
            raise click.BadParameter(f"{pair!r} is not of the form OLD=NEW.")
        if renames.setdefault(old_name, new_name) != new_name:
            raise click.BadParameter(f"{old_name!r} is renamed twice.")
    return renames


@click.command("replay")
@click.argument("file", type=PATH)
@click.option("--project", type=PATH, help="Default: the path stored in the recording.")
@click.option("--no-check", is_flag=True, help="Continue when checksums differ.")
@click.option("--save", type=PATH, help="Save the world where playback stops.")
@click.option(
    "--rename",
    multiple=True,
    metavar="OLD=NEW",
    callback=_parse_renames,
    help="An asset's new name. Repeatable.",
)
@click.option("--drop", multiple=True, metavar="NAME", help="An asset to discard. Repeatable.")
@lenient_option
@threads_option
def command(
    file: Path,
    project: Path | None,
    no_check: bool,
    save: Path | None,
    rename: dict[str, str],
    drop: tuple[str, ...],
    lenient: bool,
    threads: int | None,
) -> None:
    """Play a recording back, and report the first frame and field that differ."""
    from prowess import DesyncError, Replay, SaveError

    world = None
    try:
        replay = Replay.load(file)
        if project is None and (replay.project is None or not replay.project.exists()):
            if replay.project is None:
                raise CommandError("The replay was not recorded from files. Pass --project.")
            raise CommandError(f"The project is no longer at {replay.project}. Pass --project.")
        catalog = bake_project(project or replay.project or Path(), lenient)
        try:
            frames = replay.frames(
                catalog, threads=threads, check=not no_check, rename=rename, drop=drop
            )
            world = next(frames)
            for _ in frames:
                pass
        finally:
            if save and world:
                world.save(save)
    except SaveError as error:
        hint = " On the command line, use --rename OLD=NEW or --drop NAME." if error.missing else ""
        raise CommandError(f"{error}{hint}") from None
    except DesyncError as error:
        print_line(("desync", "red"), f" {error}")
        raise SystemExit(1) from None
    status = ("played", "yellow") if no_check else ("matched", "green")
    print_line(
        status,
        f" {replay.steps:,} steps, to frame {world.frame:,} at {world.time:g} s with "
        f"{len(world):,} actors. Checksum {world.checksum():016x}.",
    )
    if not replay.is_complete:
        print_line(("note", "yellow"), " The recording was never stopped, so its end may be lost.")

"""`prowess new`: write a starter project."""

from importlib import resources
from pathlib import Path

import click

from prowess.cli import new_ability
from prowess.cli.schema import generate_schema_json
from prowess.cli.terminal import CommandError, format_command, print_line


class _DirectoryOrSubcommandGroup(click.Group):
    """Treats a first argument that is not a subcommand as the project directory."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in self.commands and not args[0].startswith("-"):
            ctx.obj, *args = args
            if not set(args) <= set(ctx.help_option_names):
                ctx.fail("Expected one DIRECTORY, or the subcommand `ability` and its options.")
        return super().parse_args(ctx, args)


@click.group(
    "new",
    cls=_DirectoryOrSubcommandGroup,
    invoke_without_command=True,
    subcommand_metavar="[DIRECTORY]",
)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Write a starter project, or add an ability to one.

    DIRECTORY (default: game) must be new, or contain only hidden files. Nothing is overwritten.
    """
    if ctx.invoked_subcommand is None:
        _write_project(Path("game" if ctx.obj is None else ctx.obj))


command.add_command(new_ability.command)


def _write_project(directory: Path) -> None:
    starter = resources.files("prowess.cli") / "starter"
    files = {file.name: file.read_text(encoding="utf-8") for file in starter.iterdir()}
    files[".schema.json"] = generate_schema_json()
    if directory.exists() and (
        not directory.is_dir()
        or any(entry.name in files or entry.name[0] != "." for entry in directory.iterdir())
    ):
        raise CommandError(
            f"{directory} already exists and is not an empty directory. Choose another name."
        )

    directory.mkdir(parents=True, exist_ok=True)
    for name, text in sorted(files.items()):
        (directory / name).write_text(text, encoding="utf-8")
        print_line(("  wrote ", "green"), str(directory / name))
    print_line()
    print_line("Next:")
    for command_name in ("check", "test", "run"):
        print_line("  " + format_command(["prowess", command_name, str(directory)]))

"""The `prowess` command.

Each command is a module with a click command named `command`. Those modules import the rest of
Prowess inside their functions, so that `--help` and `check` never wait for Numba.
"""

import atexit
import gc
import importlib
import io
import sys
from typing import Any

import click

import prowess
from prowess.cli.terminal import CommandError
from prowess.version import VERSION

# In the order that --help lists them.
COMMANDS = [
    "new",
    "check",
    "bake",
    "test",
    "run",
    "sim",
    "replay",
    "demo",
    "studio",
    "schema",
    "warm",
]
_YOUNG_GENERATION_SIZE = 50_000


class _LazyCommandGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            return importlib.import_module(f"prowess.cli.{cmd_name}").command
        if not ctx.resilient_parsing:
            from prowess.assets import UnknownName

            ctx.fail(str(UnknownName("command", cmd_name, COMMANDS)))
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click exits silently, as `prowess schema | head` expects
        except OSError as error:
            location = f"{error.filename}: " if error.filename else ""
            raise CommandError(f"{location}{error.strerror or error}") from error
        except ValueError as error:
            if isinstance(error, prowess.SaveError):
                raise CommandError(str(error)) from error
            raise
        except MemoryError as error:
            raise CommandError("Out of memory. Try fewer actors.") from error


@click.group(
    "prowess", cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(VERSION, prog_name="prowess", message="%(prog)s %(version)s")
def cli() -> None:
    """A gameplay ability system: author it as data, test it, and run it at scale."""


def main() -> None:
    # Asset names may contain characters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # A large project has millions of long-lived objects, which each full collection would scan.
    gc.set_threshold(_YOUNG_GENERATION_SIZE)
    atexit.register(gc.freeze)
    cli(prog_name="prowess")

"""`prowess demo --host` and `--join`."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from prowess.cli.options import require_extra
from prowess.cli.terminal import CommandError, print_line
from prowess.text import format_count

if TYPE_CHECKING:
    import pygame

    from prowess import Actor, net


def add_online_options(command: Callable[..., Any]) -> Callable[..., Any]:
    options = [
        click.option("--host", is_flag=True, help="Host a game, and print its join code."),
        click.option(
            "--listen",
            metavar="ADDRESS",
            help="With --host: the local address on which to accept other machines.",
        ),
        click.option("--port", type=click.IntRange(1, 65535), help="With --host: the UDP port."),
        click.option("--join", metavar="CODE", help="Join the game whose host printed this code."),
        click.option("--name", help="With --join: an identity, to keep your hero after a restart."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


class _TerminalLogHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_line(record.getMessage(), stderr=True)


@dataclass(frozen=True)
class OnlineOptions:
    host: bool
    listen: str | None
    port: int | None
    join: str | None
    name: str | None

    def validate(self, enemies: int | None, seed: int) -> bool:
        """Check the combination of options. Return True if the game is networked."""
        is_joining = self.join is not None
        if self.host and is_joining:
            raise CommandError("Pass --host or --join, not both.")
        if not self.host and (self.listen is not None or self.port):
            raise CommandError("--listen and --port require --host.")
        if not is_joining and self.name is not None:
            raise CommandError("--name requires --join.")
        if is_joining and (enemies is not None or seed):
            raise CommandError("The host chooses --enemies and --seed. Omit them with --join.")
        if self.host or is_joining:
            require_extra("net", "aioquic")
        return self.host or is_joining

    def _open_session(self, game: net.Game) -> net.Session:
        from prowess import net

        try:
            if self.join is not None:
                return net.join(game, self.join, identity=self.name)
            return net.host(game, self.listen or "127.0.0.1", self.port or 0, plays=True)
        except (OSError, ValueError) as error:
            raise CommandError(str(error)) from None

    def run_session(
        self, game: net.Game, seconds: float, auto: bool, headless: bool
    ) -> tuple[pygame.Surface, Actor | None]:
        """Play the game, and return the last frame and the local player's hero."""
        from prowess import net
        from prowess.demo import online

        log, handler = logging.getLogger("prowess.net"), _TerminalLogHandler()
        log.setLevel(logging.INFO)
        with self._open_session(game) as session:
            online.precompile_game()
            if isinstance(session, net.Host):
                print_line(
                    "Others join with: ", (f"prowess demo --join {session.join_code}", "bold")
                )
                if self.listen is None:
                    print_line(
                        "The code works only on this machine. For others, add --listen ADDRESS."
                    )
            log.addHandler(handler)
            try:
                surface, disconnect_reason = online.run_session(session, seconds, auto, headless)
            except net.Disconnected as error:
                raise CommandError(str(error)) from None
            finally:
                log.removeHandler(handler)
        if disconnect_reason:
            print_line((disconnect_reason, "yellow"))
        if isinstance(session, net.Client):
            stats = session.stats
            print_line(
                f"{format_count(stats.rollbacks, 'snapshot')} applied, with "
                f"{format_count(stats.corrections, 'correction')}."
            )
        return surface, session.actor

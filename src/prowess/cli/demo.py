"""`prowess demo`: the playable game."""

import math
import os
from pathlib import Path
from typing import Any

import click

from prowess.cli.demo_online import OnlineOptions, add_online_options
from prowess.cli.options import FiniteFloatRange, require_extra, seed_option, threads_option
from prowess.cli.terminal import CommandError, print_line

HEADLESS_SECONDS = 70
ENEMY_COUNT_RANGE = click.IntRange(0, 100_000)


@click.command("demo")
@click.option(
    "--enemies", type=ENEMY_COUNT_RANGE, metavar="N", help="Keep the number of enemies at N."
)
@click.option("--auto", is_flag=True, help="Let the autopilot play.")
@click.option("--headless", is_flag=True, help="Run the autopilot with no window or frame limit.")
@click.option(
    "--seconds",
    type=FiniteFloatRange(0, 1e6),
    help=f"Stop after this much game time. Headless default: {HEADLESS_SECONDS}.",
)
@click.option(
    "--screenshot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Save the last frame as this PNG file.",
)
@add_online_options
@seed_option
@threads_option
def command(
    enemies: int | None,
    auto: bool,
    headless: bool,
    seconds: float | None,
    screenshot: Path | None,
    seed: int,
    threads: int | None,
    **network_options: Any,
) -> None:
    """Play one hero against a horde that grows to 20,000."""
    require_extra("demo", "pygame", "numba")
    online_options = OnlineOptions(**network_options)
    is_online = online_options.validate(enemies, seed)
    if screenshot and not (screenshot.suffix.lower() == ".png" and screenshot.parent.is_dir()):
        raise CommandError(
            f"--screenshot needs a .png file in a directory that exists, not {screenshot}."
        )
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    from prowess.demo import game, online, window

    if seconds is None:
        seconds = HEADLESS_SECONDS if headless else math.inf
    try:
        if not headless:
            window.check_display()
        if is_online:
            coop_game = online.CoopGame(seed, enemies, threads)
            surface, hero = online_options.run_session(coop_game, seconds, auto, headless)
        else:
            world = game.new_world(
                seed=seed, initial_enemies=enemies, max_enemies=enemies, threads=threads
            )
            hero = game.heroes_of(world)[0]
            if headless:
                surface = window.play_headless(world, seconds)
            else:
                surface = window.play(world, seconds, auto)
    except pygame.error as error:
        raise CommandError(f"The game could not open a window: {error}. Try --headless.") from None
    if screenshot:
        with screenshot.open("wb") as file:
            pygame.image.save(surface, file, "png")
    if hero is None:
        return
    world, enemy_count = hero.world, len(game.find_slots(hero.world, *game.ENEMY_SHARES))
    qualifier = "nearby" if online_options.join else "left"
    print_line(
        (f"Slain: {hero['Kills']:,.0f} in {world.time:.0f} s. ", "green"),
        f"Falls: {hero['Falls']:.0f}. Enemies {qualifier}: {enemy_count:,}.",
    )

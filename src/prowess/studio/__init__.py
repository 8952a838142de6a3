"""The studio: an asset editor, a debugger, a sandbox and the balance lab, in the browser.

It needs the `studio` extra. The server's libraries are imported only when one is opened.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prowess import extras

if TYPE_CHECKING:
    from prowess import Actor, World
    from prowess.studio.server.app import Studio
    from prowess.world import Fights

__all__ = ["attach", "open_fight", "open_project", "open_world", "serve"]

REQUIRED_MODULES = ("starlette", "uvicorn", "watchfiles")


def open_project(project: str | os.PathLike[str], *, port: int = 0, browser: bool = True) -> Studio:
    """Serve `project` from a background thread, even if it does not bake.

    A `.catalog` file opens read-only, and raises `SaveError` if it is invalid.
    """
    extras.require_extra("studio", *REQUIRED_MODULES)
    from prowess.studio.editor.workspace import Workspace
    from prowess.studio.server.app import Studio

    path = Path(project)
    return Studio(Workspace.open(path), None, port, browser, path.resolve().stem)


def attach(
    world: World, *, names: Mapping[str, Actor] | None = None, port: int = 0, browser: bool = True
) -> Studio:
    """Show a running game, which keeps stepping its own world. `names` labels actors.

    The world is read at the end of a step, on the game's thread, and only while a page is open.
    """
    extras.require_extra("studio", *REQUIRED_MODULES)
    from prowess.studio.debugger.drivers import AttachedDriver
    from prowess.studio.debugger.session import Session
    from prowess.studio.editor.workspace import Workspace
    from prowess.studio.server.app import Studio

    session = Session(world, names)
    return Studio(Workspace(world.catalog), AttachedDriver(session), port, browser)


def open_world(
    world: World,
    *,
    dt: float = 1 / 60,
    step: Callable[[], object] | None = None,
    done: Callable[[], bool] | None = None,
    names: Mapping[str, Actor] | None = None,
    title: str | None = None,
    port: int = 0,
    browser: bool = True,
) -> Studio:
    """Show a prepared world, paused. The studio steps it, so do not access it until `close`.

    A frame is `step()`, by default `world.step(dt)`, and takes `dt` seconds of real time to play.
    Playback pauses when `done()` becomes true.
    """
    extras.require_extra("studio", *REQUIRED_MODULES)
    from prowess.studio.debugger.drivers import OwnedDriver
    from prowess.studio.debugger.session import OwnedSession
    from prowess.studio.editor.workspace import Workspace
    from prowess.studio.server.app import Studio

    session = OwnedSession(world, names, dt, step, done)
    return Studio(Workspace(world.catalog), OwnedDriver(lambda: session), port, browser, title)


def open_fight(fights: Fights, *, port: int = 0, browser: bool = True) -> Studio:
    """Show the first of `fights`, as `open_world` does, with its team names and its winner."""
    extras.require_extra("studio", *REQUIRED_MODULES)
    from prowess.studio.debugger.drivers import OwnedDriver
    from prowess.studio.debugger.fight_session import FightSession
    from prowess.studio.editor.workspace import Workspace
    from prowess.studio.server.app import Studio

    session, title = FightSession(fights), f"{fights.name}, seed {fights.seeds[0]}"
    workspace = Workspace(fights.world.catalog)
    return Studio(workspace, OwnedDriver(lambda: session), port, browser, title)


def serve(subject: World | str | os.PathLike[str], **options: Any) -> None:
    """Open a project or a prepared world with `options`, and block until Ctrl-C."""
    if isinstance(subject, str | os.PathLike):
        studio = open_project(subject, **options)
    else:
        studio = open_world(subject, **options)
    with studio:
        studio.wait()

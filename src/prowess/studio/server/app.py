"""`Studio`: the server thread, the world drivers, and the count of open pages."""

import asyncio
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

from prowess.arguments import check_integer
from prowess.studio.debugger.drivers import Driver, OwnedDriver
from prowess.studio.debugger.sandbox import Sandbox
from prowess.studio.editor.workspace import Workspace
from prowess.studio.server.lab_runner import LabRunner
from prowess.studio.server.routes import Routes
from prowess.studio.server.security import SecurityMiddleware


class _Server(uvicorn.Server):
    """A server that sleeps until stopped. Uvicorn's own loop wakes ten times per second."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        # Windows' default loop would take over the process's signal wake-up socket.
        self.loop = asyncio.SelectorEventLoop()
        self.stop_event = asyncio.Event()

    async def main_loop(self) -> None:
        await self.stop_event.wait()

    def serve_socket(self, listener: socket.socket) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.run(self.serve([listener]))


class Studio:
    """A server that runs on background threads until `close`. It is a context manager."""

    def __init__(
        self,
        workspace: Workspace,
        game_driver: Driver[Any] | None,
        port: int,
        browser: bool,
        title: str | None = None,
    ) -> None:
        self.workspace, self.game_driver = workspace, game_driver
        self.title = title or (workspace.path.stem if workspace.path else "Game")
        self.sandbox_driver = OwnedDriver(
            lambda: Sandbox(workspace.sandbox_catalog, len(workspace.rename_log))
        )
        self.fight_driver: Driver[Any] | None = None
        self.lab_runner = LabRunner()
        self.is_closing = False
        workspace.on_bake = self._reload_sandbox
        self._open_page_count = 0
        self._stop_watching = threading.Event()
        self._watcher: threading.Thread | None = None

        listener = socket.create_server(("127.0.0.1", check_integer(port, "port", 0, 65535)))
        port, token = listener.getsockname()[1], secrets.token_urlsafe(18)
        self.url = f"http://127.0.0.1:{port}/{token}/"
        """The URL to open. Anyone who has it can read the world and write to the project."""
        app = SecurityMiddleware(
            Starlette(routes=[Mount(f"/{token}", routes=Routes(self).build_routes())]), token, port
        )
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = _Server(config)
        self._thread = threading.Thread(
            target=self._server.serve_socket, args=[listener], name="prowess-studio", daemon=True
        )
        self._thread.start()
        print(f"Prowess Studio: {self.url}", flush=True)
        if browser:
            # A terminal-based browser would otherwise block the game.
            threading.Thread(target=webbrowser.open, args=[self.url], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def poll(self) -> None:
        """Process the page's requests while the game is not stepping, as in a menu."""
        if self.game_driver is not None:
            self.game_driver.poll()

    def wait(self) -> None:
        """Block until Ctrl-C, or until another thread closes the studio."""
        with suppress(KeyboardInterrupt):
            while self._thread.is_alive():
                self._thread.join(0.5)

    def close(self) -> None:
        if self.is_closing:
            return
        self.is_closing = True
        self._server.loop.call_soon_threadsafe(self._server.stop_event.set)
        self._thread.join()
        self._stop_watching.set()
        if self._watcher is not None:
            self._watcher.join()
        self.lab_runner.close()
        for driver in self._drivers:
            driver.close()

    @property
    def _drivers(self) -> list[Driver[Any]]:
        return [self.sandbox_driver, *filter(None, [self.game_driver, self.fight_driver])]

    @contextmanager
    def track_open_page(self) -> Iterator[None]:
        """Count a page as open. Worlds and files are watched only while one is."""
        self._open_page_count += 1
        if self._open_page_count == 1:
            self._stop_watching = threading.Event()
            self._watcher = threading.Thread(
                target=self.workspace.watch_files, args=[self._stop_watching], daemon=True
            )
            self._watcher.start()
            for driver in self._drivers:
                driver.set_page_open(True)
        try:
            yield
        finally:
            self._open_page_count -= 1
            if self._open_page_count == 0:
                self._stop_watching.set()
                for driver in self._drivers:
                    driver.set_page_open(False)

    def _reload_sandbox(self) -> None:
        def reload_catalog(sandbox: Sandbox) -> None:
            with sandbox.capture_errors():
                sandbox.reload_catalog(catalog, rename_log)

        if self.sandbox_driver.is_started:
            catalog, rename_log = self.workspace.sandbox_catalog, list(self.workspace.rename_log)
            self.sandbox_driver.submit_job(reload_catalog)

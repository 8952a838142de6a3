"""The HTTP routes of the studio's API and static files."""

import asyncio
import json
import mimetypes
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from prowess.sim.reporting.report import CONTENT_SECURITY_POLICY
from prowess.studio.catalog.index import CatalogIndex, serialize_problems
from prowess.studio.catalog.number_table import build_number_table
from prowess.studio.debugger.drivers import Driver, OwnedDriver
from prowess.studio.debugger.fight_session import FightSession
from prowess.studio.debugger.sandbox import Sandbox
from prowess.studio.editor.file_edits import ConflictError, EditError
from prowess.studio.editor.form_schema import build_form_schema
from prowess.studio.editor.workspace import Workspace
from prowess.studio.errors import USER_ERRORS, describe_error
from prowess.studio.messages import (
    ActionRequest,
    AssetRequest,
    ControlRequest,
    EditRequest,
    FightListRequest,
    LabRequest,
    Message,
    OpenFightRequest,
    OpenScenarioRequest,
    SaveScenarioRequest,
    SpawnRequest,
    TableRequest,
    UndoRequest,
    ViewRequest,
)
from prowess.studio.server.edit_service import EditService
from prowess.studio.server.lab_runner import LabRunner

Handler = Callable[[Request], Awaitable[Any]]
ATTACHED_TIMEOUT_SECONDS = 4.0
MAX_PROBLEMS = 500
STATIC_DIRECTORY = Path(__file__).parents[1] / "static"


class StudioState(Protocol):
    """The part of `Studio` that the routes use."""

    workspace: Workspace
    title: str
    game_driver: Driver[Any] | None
    sandbox_driver: OwnedDriver[Sandbox]
    fight_driver: Driver[Any] | None
    lab_runner: LabRunner
    is_closing: bool

    def track_open_page(self) -> AbstractContextManager[None]: ...


def _create_json_response(value: Any, status: int = 200) -> Response:
    text = json.dumps(value, separators=(",", ":"))
    return Response(text, status, media_type="application/json")


def _create_route(path: str, handler: Handler, method: str = "POST") -> Route:
    async def handle_request(request: Request) -> Response:
        try:
            return _create_json_response(await handler(request))
        except ConflictError as error:
            return _create_json_response({"error": str(error)}, 409)
        except TimeoutError:
            return _create_json_response({"error": "Waiting for the game's next frame."}, 503)
        except Exception as error:
            status = 400 if isinstance(error, USER_ERRORS) else 500
            return _create_json_response({"error": describe_error(error)}, status)

    return Route(f"/api/{path}", handle_request, methods=[method])


async def _parse_request[M: Message](request: Request, message_type: type[M]) -> M:
    return message_type.model_validate_json(await request.body())


def _create_blocking_route[M: Message](
    path: str, message_type: type[M], job: Callable[[M], Any]
) -> Route:
    async def run_job(request: Request) -> Any:
        return await run_in_threadpool(job, await _parse_request(request, message_type))

    return _create_route(path, run_job)


async def _run_on_driver(driver: Driver[Any], job: Callable[[Any], Any]) -> Any:
    # An owned world always responds, but the first request may wait for the kernel to compile.
    timeout = ATTACHED_TIMEOUT_SECONDS if driver.mode == "attached" else None
    return await asyncio.wait_for(asyncio.wrap_future(driver.submit_job(job)), timeout)


class Routes:
    def __init__(self, studio: StudioState) -> None:
        self._studio = studio
        self._workspace = studio.workspace
        self._index: CatalogIndex | None = None
        self._edits = EditService(studio.workspace)

    def build_routes(self) -> list[BaseRoute]:
        # Some Windows registries map .js to text/plain, which browsers refuse to run as a module.
        mimetypes.add_type("text/javascript", ".js")
        edits, lab, workspace = self._edits, self._studio.lab_runner, self._workspace
        return [
            Route("/api/presence", self._stream_revisions),
            _create_route(
                "catalog", lambda _: run_in_threadpool(self._get_catalog_overview), "GET"
            ),
            _create_route("asset", self._get_asset, "GET"),
            _create_route("schema", lambda _: run_in_threadpool(build_form_schema), "GET"),
            _create_blocking_route("edit/open", AssetRequest, edits.open_asset),
            _create_blocking_route("edit/preview", EditRequest, edits.preview_edit),
            _create_blocking_route("edit/write", EditRequest, edits.write_edit),
            _create_blocking_route("edit/revert", UndoRequest, edits.revert_edit),
            _create_blocking_route(
                "table",
                TableRequest,
                lambda message: build_number_table(workspace.sandbox_catalog, message),
            ),
            _create_blocking_route(
                "lab/run",
                LabRequest,
                lambda message: lab.start_run(workspace.sandbox_catalog, message),
            ),
            _create_blocking_route("lab/stop", Message, lambda _: lab.cancel_run()),
            _create_blocking_route(
                "lab/status", Message, lambda _: lab.get_status(workspace.sandbox_catalog)
            ),
            _create_blocking_route("lab/fights", FightListRequest, lab.list_fights),
            _create_blocking_route("lab/open", OpenFightRequest, self._open_fight),
            Route("/api/lab/report", self._get_lab_report),
            _create_route("game/reload", self._reload_game),
            _create_route(
                "sandbox/spawn", self._create_sandbox_handler(SpawnRequest, Sandbox.spawn_actors)
            ),
            _create_route(
                "sandbox/act", self._create_sandbox_handler(ActionRequest, Sandbox.perform_action)
            ),
            _create_route(
                "sandbox/open", self._create_sandbox_handler(OpenScenarioRequest, _open_scenario)
            ),
            _create_route("sandbox/save", self._save_scenario),
            _create_route("{world}/view", self._get_view),
            _create_route("{world}/control", self._control_playback),
            Mount("/", StaticFiles(directory=STATIC_DIRECTORY, html=True)),
        ]

    async def _stream_revisions(self, _: Request) -> Response:
        """Stream the revision number after each bake. A page keeps this request open."""

        async def iterate_revisions() -> AsyncIterator[str]:
            sent_revision = None
            with self._studio.track_open_page():
                while not self._studio.is_closing:
                    if sent_revision != self._workspace.revision:
                        sent_revision = self._workspace.revision
                        yield f"data: {sent_revision}\n\n"
                    await asyncio.sleep(0.1)

        return StreamingResponse(iterate_revisions(), media_type="text/event-stream")

    def _get_index(self) -> CatalogIndex:
        if self._index is None or self._index.catalog is not self._workspace.catalog:
            self._index = CatalogIndex(self._workspace, self._index)
        return self._index

    def _get_catalog_overview(self) -> dict[str, Any]:
        workspace, game_driver = self._workspace, self._studio.game_driver
        with workspace.lock:
            report, path, catalog = workspace.report, workspace.path, workspace.catalog
            return self._get_index().get_overview() | {
                "title": self._studio.title,
                "game": game_driver and game_driver.mode,
                "partial": bool(catalog.report.errors),
                "errors": len(report.errors),
                "notes": len(report.notes),
                "problems": serialize_problems(workspace, report.problems[:MAX_PROBLEMS]),
                "files": sorted(
                    filter(None, map(workspace.get_relative_path, workspace.asset_files))
                ),
                "path": path and str(path),
                "has_baked": catalog.path is not None,
                "history": self._edits.history.get_labels(),
            }

    async def _get_asset(self, request: Request) -> Any:
        kind, name = (request.query_params.get(key, "") for key in ("kind", "name"))
        return await run_in_threadpool(lambda: self._get_index().get_asset_details(kind, name))

    async def _save_scenario(self, request: Request) -> Any:
        message = await _parse_request(request, SaveScenarioRequest)
        if not (name := message.name.strip()):
            raise EditError("Give the scenario a name.")
        scenario, is_exact = await _run_on_driver(
            self._studio.sandbox_driver,
            lambda sandbox: sandbox.export_scenario(name, message.omits_summons),
        )
        file = await run_in_threadpool(self._edits.write_scenario, scenario)
        return {"file": file, "exact": is_exact}

    async def _reload_game(self, _: Request) -> None:
        if (driver := self._studio.game_driver) is None:
            raise ValueError("No game is attached.")
        workspace = self._workspace
        await run_in_threadpool(workspace.rebake_if_changed)
        if workspace.report.errors:
            raise ValueError("The project does not bake, so the game keeps its assets.")
        catalog, rename_log = workspace.catalog, list(workspace.rename_log)
        try:
            await _run_on_driver(
                driver, lambda session: session.reload_catalog(catalog, rename_log)
            )
        except RuntimeError as error:  # It is recording a replay, or runs fights.
            raise ValueError(str(error)) from None

    def _open_fight(self, request: OpenFightRequest) -> None:
        session = FightSession(self._studio.lab_runner.create_fight(request.seed))
        old_driver, self._studio.fight_driver = (
            self._studio.fight_driver,
            OwnedDriver(lambda: session),
        )
        if old_driver is not None:
            old_driver.close()

    async def _get_lab_report(self, _: Request) -> Response:
        policy = f"{CONTENT_SECURITY_POLICY}; frame-ancestors 'self'"
        html = self._studio.lab_runner.report_html
        return HTMLResponse(html, headers={"content-security-policy": policy})

    def _create_sandbox_handler[M: Message](
        self, message_type: type[M], job: Callable[[Sandbox, M], Any]
    ) -> Handler:
        async def handle_request(request: Request) -> Any:
            message = await _parse_request(request, message_type)
            return await _run_on_driver(
                self._studio.sandbox_driver, lambda sandbox: job(sandbox, message)
            )

        return handle_request

    def _get_driver(self, request: Request) -> Driver[Any]:
        studio = self._studio
        drivers = {
            "sandbox": studio.sandbox_driver,
            "game": studio.game_driver,
            "fight": studio.fight_driver,
        }
        name = request.path_params["world"]
        if (driver := drivers.get(name)) is None:
            raise ValueError(
                f"There is no such world: {name!r:.60}. Use the sandbox, or open a fight."
            )
        return driver

    async def _get_view(self, request: Request) -> Any:
        message = await _parse_request(request, ViewRequest)
        return await _run_on_driver(
            self._get_driver(request), lambda session: session.build_view(message)
        )

    async def _control_playback(self, request: Request) -> Any:
        message = await _parse_request(request, ControlRequest)
        return await _run_on_driver(
            self._get_driver(request), lambda session: session.apply_control(message)
        )


def _open_scenario(sandbox: Sandbox, message: OpenScenarioRequest) -> None:
    sandbox.open_scenario(message.name, message.frame)

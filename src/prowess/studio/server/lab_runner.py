"""Runs the balance lab on a background thread, for the Lab screen."""

import threading
from typing import Any

import numpy as np

from prowess import Catalog
from prowess.sim import Lab, Result
from prowess.sim.reporting.report import render_report
from prowess.studio.errors import describe_error
from prowess.studio.messages import FightListRequest, LabRequest
from prowess.world import Fights

PAGE_ROW_COUNT = 50


class LabRunner:
    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._is_cancelled = False
        self._result: Result | None = None
        self._status: dict[str, Any] = {"is_running": False, "run_number": 0}
        self.report_html = ""

    def start_run(self, catalog: Catalog, request: LabRequest) -> None:
        if self._status["is_running"]:
            raise ValueError("The lab is already running. Stop it, or wait for it to finish.")
        lab = Lab(
            catalog,
            request.encounter,
            fights=request.fights,
            seed=request.seed,
            progress=self._report_progress,
        )
        if request.matrix:
            lab.get_roster()
        self._is_cancelled, self._result = False, None
        self._status = {
            "is_running": True,
            "run_number": self._status["run_number"] + 1,
            "done": 0,
            "total": request.fights,
        }
        self._thread = threading.Thread(
            target=self._run_studies, args=[lab, request.matrix], daemon=True
        )
        self._thread.start()

    def _report_progress(self, done_count: int, total_count: int) -> None:
        self._status |= {"done": done_count, "total": total_count}
        if self._is_cancelled:
            raise KeyboardInterrupt  # The lab then returns the finished fights.

    def _run_studies(self, lab: Lab, has_matrix: bool) -> None:
        try:
            result = lab.run()
            matrices = [lab.matrix()] if has_matrix and not self._is_cancelled else []
            self.report_html, self._result = render_report([result, *matrices]), result
        except KeyboardInterrupt:
            self._status["error"] = "The run was stopped before its first results."
        except Exception as error:
            self._status["error"] = describe_error(error)
        finally:
            self._status["is_running"] = False

    def cancel_run(self) -> None:
        self._is_cancelled = True

    def close(self) -> None:
        self.cancel_run()
        if self._thread is not None:
            self._thread.join()

    def get_status(self, catalog: Catalog) -> dict[str, Any]:
        status, result = dict(self._status), self._result
        return status | {
            "teams": None if result is None else result.teams,
            "is_outdated": result is not None and result.matchup.catalog is not catalog,
        }

    def _get_result(self) -> Result:
        if self._result is None:
            raise ValueError("There are no fights yet. Run the lab first.")
        return self._result

    def list_fights(self, request: FightListRequest) -> dict[str, Any]:
        result = self._get_result()
        indices = np.arange(len(result))
        if request.winner is not None:
            indices = indices[result.winner == request.winner]
        if request.order != "seed":
            sign = 1 if request.order == "shortest" else -1
            indices = indices[np.argsort(sign * result.seconds[indices], kind="stable")]
        page = indices[request.offset : request.offset + PAGE_ROW_COUNT]
        columns = (
            map(str, result.seeds[page]),
            result.winner[page].tolist(),
            result.seconds[page].tolist(),
        )
        return {"count": len(indices), "rows": list(zip(*columns, strict=True))}

    def create_fight(self, seed: int) -> Fights:
        return self._get_result().replay(seed)

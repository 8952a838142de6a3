"""The editor's requests: each plans an edit, bakes it, and may write it."""

import re
from contextlib import suppress
from typing import Any

from prowess.bake import Catalog, Report
from prowess.studio.catalog.descriptions import describe_asset
from prowess.studio.catalog.index import serialize_problems
from prowess.studio.catalog.timelines import build_montage_timeline
from prowess.studio.editor.asset_edits import (
    EditPlan,
    UndoHistory,
    UndoStep,
    add_bake_result,
    get_assets,
    get_form_value,
    plan_edit,
)
from prowess.studio.editor.file_edits import EditError, ProjectEdit, find_asset_file
from prowess.studio.editor.workspace import Workspace
from prowess.studio.messages import AssetRequest, EditRequest, UndoRequest

MAX_PREVIEW_PROBLEMS = 50


class EditService:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.history = UndoHistory()
        self._trial_key: object = None
        self._trial_bake: tuple[Catalog | None, Report] = None, workspace.report

    def open_asset(self, request: AssetRequest) -> dict[str, Any]:
        """Return the form value and the file of an asset, or with no name those of a new one."""
        with self._workspace.lock:
            catalog = self._workspace.get_editable_catalog()
            get_assets(catalog, request.kind)
            value = (
                {} if request.name is None else get_form_value(catalog, request.kind, request.name)
            )
            path = self._workspace.get_editable_path()
            return {
                "value": value,
                "file": find_asset_file(catalog, path, request.kind, request.name),
            }

    def _plan_edit(self, request: EditRequest) -> EditPlan:
        workspace = self._workspace
        catalog = workspace.get_editable_catalog()
        plan = plan_edit(catalog, ProjectEdit(workspace.get_editable_path()), request)
        if not plan.field_errors:
            # A save follows the preview of the same edit, and reuses its bake.
            if (key := (workspace.revision, plan.edit.contents)) != self._trial_key:
                is_unchanged = not plan.edit.contents and not workspace.report.errors
                self._trial_bake = (
                    (catalog, workspace.report) if is_unchanged else plan.edit.bake_project()
                )
                self._trial_key = key
            add_bake_result(plan, catalog, request, self._trial_bake)
        return plan

    def preview_edit(self, request: EditRequest) -> dict[str, Any]:
        with self._workspace.lock:
            plan = self._plan_edit(request)
        catalog = plan.bake and plan.bake[0]
        asset = catalog and get_assets(catalog, request.kind).get(plan.name)
        problems = plan.problems[:MAX_PREVIEW_PROBLEMS]
        rows = serialize_problems(self._workspace, [problem for _, problem in problems])
        is_montage = catalog and request.kind == "montages" and plan.name in catalog.montages
        return {
            "can_write": not (plan.field_errors or plan.new_errors) and bool(plan.edit.contents),
            "bakes": catalog is not None,
            "summary": describe_asset(asset, project=catalog.project)
            if catalog and asset and request.kind != "profiles"
            else None,
            "timeline": build_montage_timeline(catalog, plan.name)
            if catalog and is_montage
            else None,
            "field_errors": plan.field_errors,
            "problems": [
                row | {"path": path} for row, (path, _) in zip(rows, problems, strict=True)
            ],
            "diffs": plan.edit.compute_diffs(),
        }

    def _write_step(self, step: UndoStep, bake: tuple[Catalog | None, Report] | None) -> list[str]:
        rename_log = self._workspace.rename_log
        if step.rename:
            rename_log.append(step.rename)
        try:
            self._workspace.write_edit(step.edit, bake)
        except EditError, OSError:
            if step.rename:
                rename_log.pop()
            raise
        return [step.edit.get_relative_name(file) for file in step.edit.contents]

    def write_edit(self, request: EditRequest) -> dict[str, Any]:
        with self._workspace.lock:
            plan = self._plan_edit(request)
            plan.raise_if_invalid()
            files, value = [], None
            if plan.edit.contents:
                step = UndoStep(plan.label, plan.edit, plan.rename)
                files = self._write_step(step, plan.bake)
                self.history.record_step(step)
            with suppress(ValueError):  # The asset was deleted.
                value = get_form_value(
                    self._workspace.get_editable_catalog(), request.kind, plan.name
                )
        return {"files": files, "name": plan.name, "value": value}

    def revert_edit(self, request: UndoRequest) -> dict[str, Any]:
        with self._workspace.lock:
            stacks = self.history.stacks
            if not (stack := stacks[request.direction]):
                raise EditError(f"There is nothing to {request.direction}.")
            step = stack[-1]
            opposite_stack = stacks["redo" if request.direction == "undo" else "undo"]
            files = self._write_step(step, None)
            opposite_stack.append(stack.pop().create_inverse())
        return {"files": files, "label": step.label, "rename": step.rename}

    def write_scenario(self, scenario: dict[str, Any]) -> str:
        """Write `scenario` to a new file, unless the project is one file. Return the file."""
        with self._workspace.lock:
            catalog, name = self._workspace.get_editable_catalog(), scenario["name"]
            edit = ProjectEdit(path := self._workspace.get_editable_path())
            if name in catalog.locations["scenarios"]:
                raise EditError(f"A scenario is already named {name!r}. Choose another name.")
            file = path.name
            if path.is_dir():
                # The suffix avoids the device names of Windows, such as con.
                stem = "scenarios/" + re.sub(r"\W+", "_", name.casefold())[:50] + "_scenario"
                file, number = f"{stem}.yaml", 1
                while (path / file).exists():
                    file = f"{stem}{(number := number + 1)}.yaml"
            edit.add_entries(file, ("scenarios",), [scenario])
            bake = edit.bake_project()
            if errors := bake[1].errors:
                raise EditError(f"It does not bake, so nothing was written: {errors[0].cause}")
            self._write_step(step := UndoStep(f"save {name}", edit, None), bake)
            self.history.record_step(step)
        return file

"""Creating, changing, duplicating, renaming and deleting assets, with undo."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from prowess.assets import UnknownName
from prowess.assets.loading.source_tree import KeyPath
from prowess.bake import Catalog, Problem, Report
from prowess.studio.editor.asset_values import (
    find_event_encounter,
    find_incomplete_fields,
    iterate_entries,
    locate_problem,
    merge_form_value,
    read_form_value,
)
from prowess.studio.editor.file_edits import (
    ConflictError,
    EditError,
    ProjectEdit,
    find_asset_file,
    get_asset_path,
)
from prowess.studio.editor.form_schema import EDITABLE_KINDS
from prowess.studio.editor.renaming import check_rename, plan_rename
from prowess.studio.messages import EditRequest

MAX_UNDO_STEPS = 100
Rename = tuple[str, str, str]
"""A kind, an old name and a new name."""


def get_assets(catalog: Catalog, kind: str) -> dict[str, Any]:
    """Return the authored assets of `kind`, by name."""
    if kind not in EDITABLE_KINDS:
        raise UnknownName("editable kind of asset", kind, EDITABLE_KINDS)
    if kind == "attributes":
        attribute_sets = catalog.project.attribute_sets.values()
        return {name: item for attributes in attribute_sets for name, item in attributes.items()}
    return getattr(catalog.project, kind)


def get_form_value(catalog: Catalog, kind: str, name: str) -> Any:
    if name not in (assets := get_assets(catalog, kind)):
        raise UnknownName(f"entry of {kind}", name, assets)
    if kind == "effects" and (encounter := find_event_encounter(catalog, name)):
        raise EditError(f"{name} comes from the `events` of the encounter {encounter}. Edit that.")
    return read_form_value(catalog, kind, name)


def check_new_name(catalog: Catalog, kind: str, name: str) -> str:
    name = name.strip()
    if not name:
        raise EditError("Enter a name.")
    if not name.isprintable():
        raise EditError(f"A name must have printable characters only, not {name!r:.60}.")
    if name in get_assets(catalog, kind):
        raise EditError(f"The name {name!r} is taken. Choose another.")
    return name


def check_cooldown(cooldown: Any) -> str | None:
    """Return a message if the duration has a negative constant, which the kernel would ignore."""
    duration = cooldown.get("duration", cooldown) if isinstance(cooldown, dict) else cooldown
    if isinstance(duration, dict):
        duration = duration.get("levels") or duration.get("curve")
    for _, seconds in iterate_entries(duration):
        if isinstance(seconds, int | float) and seconds < 0:
            return f"A cooldown must be 0 or more seconds, not {seconds:g}."
    return None


def add_ability_grant(
    edit: ProjectEdit, catalog: Catalog, kind: str, ability: str, level: int
) -> None:
    if kind not in catalog.kinds:
        raise UnknownName("kind of actor", kind, catalog.kinds)
    levels = get_form_value(catalog, "actors", kind).get("abilities", {}) | {ability: level}
    edit.update_value(
        find_asset_file(catalog, edit.project, "actors", kind),
        ("actors", kind, "abilities"),
        lambda old: levels if isinstance(old, dict) or set(levels.values()) != {1} else [*levels],
    )


@dataclass
class EditPlan:
    """An edit, and the result of baking the project with it."""

    edit: ProjectEdit
    label: str
    name: str
    """The asset's name after the edit."""
    field_errors: list[tuple[KeyPath, str]] = field(default_factory=list)
    """Mistakes in the form, with which no bake was tried."""
    bake: tuple[Catalog | None, Report] | None = None
    problems: list[tuple[KeyPath | None, Problem]] = field(default_factory=list)
    """The asset's problems, by path in its form value, then the other new ones."""
    new_errors: list[Problem] = field(default_factory=list)
    rename: Rename | None = None

    def raise_if_invalid(self) -> None:
        causes = [message for _, message in self.field_errors]
        causes += [f"{problem.cause}. {problem.remedy}" for problem in self.new_errors]
        if causes:
            more_text = f" ({len(causes) - 1:,} more)" * (len(causes) > 1)
            raise EditError(f"Nothing was written. {causes[0]}{more_text}")


def _plan_update(plan: EditPlan, catalog: Catalog, request: EditRequest) -> None:
    kind, name, edit = request.kind, request.name, plan.edit
    if name not in get_assets(catalog, kind):
        raise ConflictError(f"{name} has been deleted or renamed since you opened it.")
    if (old := get_form_value(catalog, kind, name)) != request.base:
        raise ConflictError(f"{name} has been changed in its file since you opened it.")
    edit.update_value(
        find_asset_file(catalog, edit.project, kind, name),
        get_asset_path(catalog, kind, name),
        lambda written: merge_form_value(kind, written, old, request.value),
    )


def _plan_creation(plan: EditPlan, catalog: Catalog, request: EditRequest) -> None:
    kind, edit = request.kind, plan.edit
    path: tuple[str, ...] = (kind,)
    if request.operation == "duplicate":
        get_form_value(catalog, kind, request.name)
        file = find_asset_file(catalog, edit.project, kind, request.name)
        *section_path, _ = source_path = get_asset_path(catalog, kind, request.name)
        path, value = tuple(section_path), edit.read_value(file, source_path) or {}
    else:
        file = request.file.strip() or find_asset_file(catalog, edit.project, kind)
        value = merge_form_value(kind, None, None, request.value)
        if kind == "attributes":
            # A set is defined in one file, so another file gets a set of its own.
            documents = edit.read_documents(file)
            sets = [name for item in documents for name in (item or {}).get("attribute_sets") or ()]
            path = "attribute_sets", sets[-1] if sets else plan.name
    edit.add_entries(file, path, {plan.name: value})
    if request.actor and kind == "abilities":
        add_ability_grant(edit, catalog, request.actor, plan.name, request.level)


def plan_edit(catalog: Catalog, edit: ProjectEdit, request: EditRequest) -> EditPlan:
    """Fill `edit` with the change that `request` describes. `catalog` is the current bake."""
    kind, name, operation = request.kind, request.name, request.operation
    plan = EditPlan(edit, f"{operation} {name}", name)
    if operation in ("create", "update"):
        plan.field_errors = list(find_incomplete_fields(request.value))
        cooldown = request.value.get("cooldown") if kind == "abilities" else None
        if cooldown != request.base.get("cooldown") and (message := check_cooldown(cooldown)):
            plan.field_errors.append((("cooldown", "duration"), message))
        if plan.field_errors:
            return plan
    if operation in ("create", "duplicate", "rename"):
        plan.name = check_new_name(
            catalog, kind, name if operation == "create" else request.new_name
        )
    if operation == "update":
        _plan_update(plan, catalog, request)
    elif operation in ("create", "duplicate"):
        _plan_creation(plan, catalog, request)
    else:
        get_form_value(catalog, kind, name)
        file = find_asset_file(catalog, edit.project, kind, name)
        if operation == "rename":
            plan_rename(edit, catalog, kind, name, plan.name)
            plan.rename = kind, name, plan.name
        else:
            edit.update_value(
                file,
                get_asset_path(catalog, kind, name)[:-1],
                lambda assets: {key: value for key, value in assets.items() if key != name},
            )
    return plan


def add_bake_result(
    plan: EditPlan, catalog: Catalog, request: EditRequest, bake: tuple[Catalog | None, Report]
) -> None:
    """Store `bake` in `plan`, with the problems that concern the edit."""
    plan.bake = new_catalog, report = bake
    existing = {(problem.code, problem.cause) for problem in catalog.report.problems}
    for problem in report.problems:
        is_new = (problem.code, problem.cause) not in existing
        label, _, cause = problem.cause.partition(": ")
        section, _, keys = f"{label}.".partition(".")
        if section == "attribute_sets":
            section, keys = "attributes", keys.partition(".")[2]
        if section == request.kind and keys.startswith(f"{plan.name}."):
            keys = keys.removeprefix(f"{plan.name}.").removesuffix(".")
            plan.problems.append(
                (locate_problem(request.value, request.base, keys, cause), problem)
            )
        elif is_new:
            plan.problems.append((None, problem))
        if is_new and problem.severity == "error":
            plan.new_errors.append(problem)
    if plan.rename and new_catalog and not catalog.report.errors:
        check_rename(catalog, new_catalog, request.kind)


@dataclass(frozen=True)
class UndoStep:
    label: str
    edit: ProjectEdit
    rename: Rename | None

    def create_inverse(self) -> UndoStep:
        rename = self.rename and (self.rename[0], self.rename[2], self.rename[1])
        return UndoStep(self.label, self.edit.create_inverse(), rename)


class UndoHistory:
    def __init__(self) -> None:
        self.stacks: dict[str, deque[UndoStep]] = {
            direction: deque(maxlen=MAX_UNDO_STEPS) for direction in ("undo", "redo")
        }

    def record_step(self, step: UndoStep) -> None:
        self.stacks["undo"].append(step.create_inverse())
        self.stacks["redo"].clear()

    def get_labels(self) -> dict[str, str | None]:
        return {key: stack[-1].label if stack else None for key, stack in self.stacks.items()}

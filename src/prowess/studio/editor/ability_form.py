"""Convert the options of `prowess new ability` to an edit of the project."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from prowess.bake import Catalog, Problem
from prowess.studio.catalog.descriptions import describe_asset
from prowess.studio.editor.asset_edits import add_ability_grant, check_cooldown, check_new_name
from prowess.studio.editor.file_edits import EditError, ProjectEdit, find_asset_file
from prowess.studio.messages import Message

# Keys whose text is a magnitude, and keys that map names to magnitudes.
_MAGNITUDE_KEYS = {
    *("cooldown", "duration", "charges", "period", "add", "multiply", "delay", "input_held"),
    *("input_double_tap", "range", "radius", "angle", "count", "speed", "spread", "pierce"),
    *("blast", "hops"),
}
_MAGNITUDE_MAPPING_KEYS = {"cost", "attribute_above", "attribute_below"}


class AbilityForm(Message):
    name: str
    ability: dict[str, Any] = Field(default_factory=dict)
    """The asset's keys. Numbers may be strings, and empty values are omitted."""
    effects: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """New effects to write with it."""
    actor: str = ""
    level: Annotated[int, Field(ge=1, le=1_000_000)] = 1
    file: str = ""


def _parse_number(text: str) -> int | float | None:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return int(value) if value.is_integer() and abs(value) < 1e15 else value
    return None


def _parse_magnitude(text: str) -> Any:
    """Parse a number, one number per level as in `10; 20; 30`, or else a formula."""
    levels = [_parse_number(part) for part in text.split(";")]
    if None in levels:
        return text
    return levels[0] if len(levels) == 1 else {"levels": levels}


def normalize_form_value(value: Any, key: str = "") -> Any:
    """Return `value` with its magnitudes parsed and its empty entries removed."""
    if isinstance(value, str):
        text = value.strip()
        return _parse_magnitude(text) if key in _MAGNITUDE_KEYS else text
    if isinstance(value, list):
        return [item for item in map(normalize_form_value, value) if item not in ("", None, [], {})]
    if isinstance(value, dict):
        is_magnitude_mapping = key in _MAGNITUDE_MAPPING_KEYS
        pairs = (
            (child_key, normalize_form_value(child, "add" if is_magnitude_mapping else child_key))
            for child_key, child in value.items()
        )
        return {
            child_key: child
            for child_key, child in pairs
            if child not in ("", None, [], {}) and child is not False
        }
    return value


@dataclass(frozen=True)
class AbilityEdit:
    edit: ProjectEdit
    problems: list[Problem]
    """All errors of the edited project, and the notes that the edit adds."""
    summary: str | None
    """The ability's description, or None if the project does not bake."""

    def write_files(self) -> None:
        if self.summary is None:
            raise EditError(f"It does not bake, so nothing was written: {self.problems[0].cause}")
        self.edit.write_files()


def plan_ability_edit(catalog: Catalog, project: Path, form: AbilityForm) -> AbilityEdit:
    """Return the edit that adds `form` to `project`, whose current bake is `catalog`."""
    name = check_new_name(catalog, "abilities", form.name)
    for effect_name in form.effects:
        check_new_name(catalog, "effects", effect_name)
    ability = normalize_form_value(form.ability)
    if message := check_cooldown(ability.get("cooldown")):
        raise EditError(message)

    # In this order the project bakes after each file, in case of a crash between two writes.
    edit = ProjectEdit(project)
    file = form.file.strip() or find_asset_file(catalog, project, "abilities")
    if form.effects:
        effects = {key: normalize_form_value(effect) for key, effect in form.effects.items()}
        uses_same_file = form.file.strip() or not catalog.project.effects
        effects_file = file if uses_same_file else find_asset_file(catalog, project, "effects")
        edit.add_entries(effects_file, ("effects",), effects)
    edit.add_entries(file, ("abilities",), {name: ability})
    if catalog.project.catalog is not None and not form.actor:
        raise EditError("The project bakes only what `catalog` lists, so give it to an actor.")
    if form.actor:
        add_ability_grant(edit, catalog, form.actor, name, form.level)

    new_catalog, report = edit.bake_project()
    existing_notes = {(note.code, note.cause) for note in catalog.report.notes}
    problems = [
        problem
        for problem in report.problems
        if (problem.code, problem.cause) not in existing_notes
    ]
    summary = (
        describe_asset(new_catalog.project.abilities[name], form.level) if new_catalog else None
    )
    return AbilityEdit(edit, problems, summary)

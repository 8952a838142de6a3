"""The Tables screen's data: the numbers of all assets of one kind, side by side."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from prowess import Actor, Catalog, World
from prowess.assets import MagnitudeForm
from prowess.assets.loading.source_tree import KeyPath
from prowess.studio.catalog.descriptions import Describer, get_level_points, interpolate_level
from prowess.studio.editor.asset_values import find_event_encounter, read_form_value
from prowess.studio.messages import TableRequest

Cell = dict[str, Any]
"""`value` is authored at `path` in the form value. `result` is the number that the game uses."""

# Text under these keys is a formula. Other text is a name, and has no column.
_FORMULA_KEYS = {
    *("duration", "period", "chance", "charges", "delay", "range", "radius", "angle", "count"),
    *("speed", "spread", "pierce", "blast", "hops", "limit", "cost", "values"),
    *("add", "multiply", "divide", "compound", "override"),
}
_CREATED_PARENT_KEYS = ("cost", "cooldown", "values")
_OMITTED_LABEL_KEYS = ("delivery", "waits", "modifiers", "attributes")


def get_starting_attributes(catalog: Catalog, kind: str) -> dict[str, tuple[float | str, str]]:
    """Return the base value of each attribute for a new `kind`, and what sets it."""
    project = catalog.project
    actor_kind = project.actors[kind]
    profile = project.profiles.get(actor_kind.profile or "", {})
    own_names = read_form_value(catalog, "actors", kind).get("attributes", ())
    values: dict[str, tuple[float | str, str]] = {}
    for attributes in project.attribute_sets.values():
        for name, attribute in attributes.items():
            values[name] = attribute.base, "default"
            if attribute.derived is not None:
                values[name] = attribute.derived, "derived"
            elif name in actor_kind.attributes:
                values[name] = (
                    actor_kind.attributes[name],
                    "its own" if name in own_names else "inherited",
                )
            elif name in profile:
                values[name] = profile[name], f"profile {actor_kind.profile}"
    return values


def _create_magnitude_cell(value: Any, path: KeyPath, level: int) -> Cell:
    if not isinstance(value, dict):
        return {"path": path, "value": value}
    form = MagnitudeForm.model_validate(value)
    if form.levels:
        index = min(level, len(form.levels)) - 1
        return {"path": (*path, "levels", index), "value": form.levels[index], "varies": True}
    if points := get_level_points(form):
        number = round(interpolate_level(points, level), 12)
        return {"path": (*path, "curve", str(level)), "value": number, "varies": True}
    return {"value": Describer(level).describe_value(form)}


def _iterate_cells(
    value: Any, path: KeyPath, label: tuple[str, ...], level: int
) -> Iterator[tuple[str, Cell]]:
    is_form = (
        isinstance(value, dict)
        and bool(value)
        and value.keys() <= MagnitudeForm.model_fields.keys()
    )
    is_formula = (
        isinstance(value, str)
        and not _FORMULA_KEYS.isdisjoint(path[-2:])
        and path != ("cost",)
        and path != ("stacking", "duration")
        and path != ("stacking", "period")
    )
    if (
        (is_form and not value.keys().isdisjoint(MagnitudeForm.KINDS))
        or is_formula
        or type(value) in (int, float)
    ):
        yield ".".join(label).removesuffix(".duration"), _create_magnitude_cell(value, path, level)
    elif isinstance(value, dict):
        label += (value["attribute"],) if isinstance(value.get("attribute"), str) else ()
        for key, item in value.items():
            item_label = label if key in _OMITTED_LABEL_KEYS else (*label, key)
            yield from _iterate_cells(item, (*path, key), item_label, level)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _iterate_cells(item, (*path, index), label, level)


class _AbilityEvaluator:
    """Describes each ability on a new actor of the first kind that has it."""

    def __init__(self, catalog: Catalog, request: TableRequest) -> None:
        self._world, self._request = World(catalog, threads=1), request
        self._actors: dict[str | None, Actor] = {}
        self._owners = {
            ability: kind
            for kind, actor_kind in reversed(catalog.project.actors.items())
            for ability in actor_kind.abilities
        }

    def evaluate_numbers(self, ability: str) -> dict[str, float]:
        kind = self._request.actor or self._owners.get(ability)
        if ability not in self._world.catalog.abilities:
            return {}
        if kind not in self._actors:
            self._actors[kind] = self._world.spawn(kind)
        return self._actors[kind].describe(ability, level=self._request.level).numbers


def _add_blank_cells(rows: list[dict[str, Any]]) -> None:
    """Let a row take a value in another row's column, unless that lies in a list or a curve."""
    paths = {
        label: cell["path"]
        for row in rows
        for label, cell in row["cells"].items()
        if "path" in cell and "varies" not in cell and len(cell["path"]) <= 2
    }
    for row in rows:
        for label, path in paths.items():
            parent = row["value"].get(path[0], {} if path[0] in _CREATED_PARENT_KEYS else None)
            if label not in row["cells"] and (len(path) == 1 or isinstance(parent, dict)):
                row["cells"][label] = {"path": path, "value": "", "is_inherited": True}


def build_number_table(catalog: Catalog, request: TableRequest) -> dict[str, Any]:
    kind, rows = request.kind, []
    evaluator = _AbilityEvaluator(catalog, request) if kind == "abilities" else None
    column_counts: Counter[str] = Counter()
    for name in getattr(catalog.project, kind):
        if kind == "effects" and find_event_encounter(catalog, name):
            continue
        value = read_form_value(catalog, kind, name)
        cells: dict[str, Cell] = {}
        if kind == "actors":
            for attribute, (base, origin) in get_starting_attributes(catalog, name).items():
                cells[attribute] = {"value": base, "is_inherited": origin != "its own"}
                cells[attribute] |= (
                    {} if origin == "derived" else {"path": ("attributes", attribute)}
                )
        repeat_counts: Counter[str] = Counter()
        for label, cell in _iterate_cells(value, (), (), request.level):
            if kind != "actors" or cell.get("path", ("",))[0] not in ("attributes", "abilities"):
                label = label.removeprefix("cooldown.")
                repeat_counts[label] += 1
                cells[label if repeat_counts[label] == 1 else f"{label}.{repeat_counts[label]}"] = (
                    cell
                )
        for label, number in (evaluator.evaluate_numbers(name) if evaluator else {}).items():
            if label in cells and abs(number) < 1e99:
                cells[label]["result"] = number
        column_counts.update(cells.keys())
        rows.append({"name": name, "value": value, "cells": cells})
    _add_blank_cells(rows)
    return {"columns": [label for label, _ in column_counts.most_common()], "rows": rows}

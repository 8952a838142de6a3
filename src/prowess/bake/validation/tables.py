"""Applies the declared rules to a catalog, and checks the invariants between its fields."""

import sys
from collections.abc import Iterator

import numpy as np

from prowess.bake.catalog import Catalog
from prowess.bake.validation.bytecode import Formula
from prowess.bake.validation.declarations import DECLARATIONS
from prowess.bake.validation.rules import Array, Between, Rule, count_items
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.enums import (
    MAX_BUTTONS,
    MOTION_SAMPLE_FLICKS,
    NONE,
    ActionType,
    BuiltinTerm,
    CasterMode,
    Lifetime,
    Opcode,
    VariableKey,
)

_FINITE = Between(-sys.float_info.max, sys.float_info.max)
_NAME_LISTS = {
    **{
        name: name
        for name in ("attributes", "tags", "effects", "abilities", "kinds", "montages", "states")
    },
    "section_names": "sections",
    "notify_names": "markers",
    "clip_names": "clips",
    "clip_frames": "clips",
    "term_names": "terms",
    "wait_descriptions": "waits",
    "delivery_names": "deliveries",
}


def iterate_field_rules(
    table_name: str, values: Array, field: str = ""
) -> Iterator[tuple[str, Array, Rule | None]]:
    """Yield the name, values and rule of each field. The rule is None if it is undeclared."""
    if field in DECLARATIONS.get(table_name, ()):
        yield field, values, DECLARATIONS[table_name][field]
    elif values.dtype.names == ("code", "constant"):
        yield field, values["code"], Formula()
        yield field, values["constant"], _FINITE
    elif values.dtype.kind == "b":
        yield field, values.view(np.uint8), Between(0, 1)
    elif values.dtype.kind == "f":
        yield field, values, _FINITE
    elif values.dtype.names and not (field and values.dtype.names == ("start", "stop")):
        for name in values.dtype.names:
            yield from iterate_field_rules(table_name, values[name], f"{field}.{name}".lstrip("."))
    elif table_name != "ids":  # The ranges over `ids` validate its rows.
        yield field, values, None


def find_catalog_violation(catalog: Catalog) -> str | None:
    """Return a description of the first invalid value in `catalog`, or None."""
    for table_name, rows in catalog.tables.items():
        for field, values, rule in iterate_field_rules(table_name, rows) if len(rows) else ():
            if rule is None:
                return f"{table_name}.{field} has no declared rule"
            if not (is_valid := rule.find_valid(values, rows, catalog)).all():
                index = int(np.argmin(is_valid))
                return f"{table_name}[{index}].{field} has the invalid value {values[index]}"
    return next(
        (name for name, is_valid in _check_invariants(catalog) if not np.all(is_valid)), None
    )


def _get_sizes(ranges: Array) -> Array:
    return ranges["stop"] - ranges["start"]


def _get_rows(table: Array, rows: np.void) -> Array:
    return table[rows["start"] : rows["stop"]]


def _check_invariants(catalog: Catalog) -> Iterator[tuple[str, Array | bool]]:
    """Yield the description of a violation, and whether it is absent. Stop at the first."""
    tables = catalog.tables
    for names, table in _NAME_LISTS.items():
        yield (
            f"the names of {table} do not match its rows",
            len(getattr(catalog, names)) == count_items(catalog, table),
        )
    counts = tables["catalog_info"][["attribute_count", "tag_count"]].tolist()
    yield "catalog_info has wrong counts", counts == [(len(catalog.attributes), len(catalog.tags))]
    yield "a built-in term is missing", len(tables["terms"]) >= len(BuiltinTerm)
    yield "a built-in caller value is missing", len(catalog.values) >= len(VariableKey)
    yield f"it has over {MAX_BUTTONS} buttons", len(catalog.buttons) <= MAX_BUTTONS
    yield "a tag's range is empty", tables["tags"]["stop"] > np.arange(len(tables["tags"]))
    steps = tables["query_steps"]
    yield (
        "a query loops",
        np.maximum(steps["if_owned"], steps["if_not_owned"]) < np.arange(len(steps)),
    )
    curves = tables["code"][tables["code"]["op"] == Opcode.CURVE]
    yield "a curve has no points", curves["count"] > 0
    yield (
        "a curve exceeds its table",
        curves["count"] <= len(tables["curve_points"]) - curves["operand"],
    )
    abilities, casters, clips = tables["abilities"], tables["casters"], tables["clips"]
    yield (
        "an ability lacks its delivery",
        ~abilities["delivers_on_commit"] | (abilities["delivery"] != NONE),
    )
    costs = tables["effects"][abilities["cost"][abilities["cost"] != NONE]]
    yield "a cost is not instant", costs["lifetime"] == Lifetime.INSTANT
    yield (
        "a caster lacks its button",
        (casters["mode"] != CasterMode.INPUT) | (casters["button"] != NONE),
    )
    pose_counts = -(-clips["length"] // MOTION_SAMPLE_FLICKS) + 1
    yield (
        "a clip lacks poses",
        (_get_sizes(clips["poses"]) == 0) | (_get_sizes(clips["poses"]) == pose_counts),
    )
    for montage in tables["montages"]:
        sections, first = (
            _get_rows(tables["sections"], montage["sections"]),
            montage["sections"]["start"],
        )
        boundaries = [0, *sections["stop"].tolist()]
        yield (
            "sections do not tile their montage",
            len(sections) > 0
            and sorted(boundaries)
            == boundaries
            == [*sections["start"].tolist(), montage["length"]],
        )
        offsets = sections["next"][sections["next"] != NONE] - first
        yield "a section links to another montage", (offsets >= 0) & (offsets < len(sections))
        yield (
            "markers are not sorted",
            np.diff(_get_rows(tables["markers"], montage["markers"])["time_flicks"]) >= 0,
        )
    yield from _check_ability_actions(tables)
    yield from _check_ability_numbers(tables)


def _check_ability_numbers(tables: dict[str, Array]) -> Iterator[tuple[str, Array | bool]]:
    abilities, code, owners = (
        tables["abilities"],
        tables["code"],
        tables["effects"]["charges_ability"],
    )
    is_variable = abilities["has_variable_charges"]
    has_formula = (abilities["cooldown"] != NONE) & (_get_sizes(abilities["charges"]["code"]) > 0)
    yield "variable charges lack their cooldown or formula", ~is_variable | has_formula
    yield (
        "variable charges and their cooldown do not match",
        np.array_equal(np.flatnonzero(is_variable), owners[abilities["cooldown"][is_variable]])
        and is_variable[owners[owners != NONE]].all(),
    )
    yield (
        "a modified property is unknown",
        code["count"][code["op"] == Opcode.MODIFY] < len(AbilityProperty),
    )
    cost_counts = np.append(
        0, np.cumsum(tables["ability_numbers"]["property"] == AbilityProperty.COST)
    )
    has_cost_number = (
        cost_counts[abilities["numbers"]["stop"]] > cost_counts[abilities["numbers"]["start"]]
    )
    yield "a description lacks its cost", ~has_cost_number | (abilities["cost"] != NONE)


def _check_ability_actions(tables: dict[str, Array]) -> Iterator[tuple[str, Array | bool]]:
    """Check the actions that operate on the ability that contains them."""
    actions = tables["actions"]
    is_ability_action = actions["kind"] <= ActionType.LINK
    preceding_counts = np.append(0, np.cumsum(is_ability_action))
    for name in tables.keys() - {"abilities", "waits"}:
        for field, ranges, rule in iterate_field_rules(name, tables[name]):
            if rule == DECLARATIONS["waits"]["actions"]:
                yield (
                    f"{name}.{field} has an ability's action",
                    preceding_counts[ranges["start"]] == preceding_counts[ranges["stop"]],
                )
    abilities = tables["abilities"]
    for ability in abilities[
        _get_sizes(abilities["waits"]) + _get_sizes(abilities["on_activate"]) > 0
    ]:
        montages = tables["montages"][_get_rows(tables["ids"], ability["montages"])]
        for rows in (
            ability["on_activate"],
            *_get_rows(tables["waits"], ability["waits"])["actions"],
        ):
            for action in _get_rows(actions, rows):
                if action["kind"] == ActionType.DELIVER:
                    yield "an action lacks its delivery", ability["delivery"] != NONE
                elif action["kind"] in (ActionType.JUMP, ActionType.LINK):
                    ids = _get_rows(tables["ids"], action["ids"])
                    bounds = np.repeat(
                        montages["sections"], 1 + (action["kind"] == ActionType.LINK)
                    )
                    yield "an action lacks its sections", len(ids) == len(bounds)
                    yield (
                        "an action names another montage's section",
                        (ids == NONE) | ((ids >= bounds["start"]) & (ids < bounds["stop"])),
                    )

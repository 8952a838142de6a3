"""Bakes attributes, their dependency order, and base value overrides."""

import math

from prowess.assets import Attribute
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.keywords import MAX_CHANGE_POLICIES
from prowess.bake.magnitudes import bake_magnitude
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import EMPTY_RANGE, ZERO, IndexRange, RowFields
from prowess.bake.topological_sort import sort_topologically
from prowess.kernel.layout.enums import NONE, MaxChangePolicy


def bake_attributes(context: BakeContext) -> IndexRange:
    """Write the `attributes` table. Return the dependent attributes, in dependency order."""
    rows: dict[str, RowFields] = {}
    dependencies: dict[str, list[str]] = {}
    for set_name, attributes in context.project.attribute_sets.items():
        for name, attribute in attributes.items():
            path = ("attribute_sets", set_name, name)
            if name in rows:
                first_set = quote_value(context.attribute_set_names[name])
                cause = f"{quote_value(name)} is already defined in the set {first_set}"
                hint = "Rename one: every actor has every attribute."
                context.log.add_error("duplicate-name", path, cause, hint)
            else:
                rows[name], dependencies[name] = _bake_attribute(context, attribute, path)

    order, cycles = sort_topologically(dependencies)
    for name, cycle in cycles.items():
        path = ("attribute_sets", context.attribute_set_names[name], name)
        hint = "Change a `derived` or a `max` to break the cycle."
        context.log.add_error("cycle", path, f"attribute dependency cycle: {cycle}", hint)
        rows[name].update(
            formula=ZERO, derived=False, max_attribute=NONE, on_max_change=MaxChangePolicy.CLAMP
        )
        dependencies[name] = []

    attribute_indices = context.asset_indices["attributes"]
    dependents: dict[str, set[int]] = {name: set() for name in order}
    for rank, name in reversed(list(enumerate(order))):
        ranks = dependents.pop(name)
        for dependency in dependencies[name]:
            dependents[dependency] |= ranks | {rank}
        dependent_indices = [
            attribute_indices[order[dependent_rank]] for dependent_rank in sorted(ranks)
        ]
        rows[name].update(
            dependency_order=rank, dependents=context.tables.add_ids(dependent_indices)
        )
    adjusted_attributes: dict[int, list[int]] = {}
    for index, row in enumerate(rows.values()):
        if row["on_max_change"] != MaxChangePolicy.CLAMP:
            adjusted_attributes.setdefault(row["max_attribute"], []).append(index)
    for index, row in enumerate(rows.values()):
        row["adjusted_attributes"] = context.tables.add_ids(adjusted_attributes.get(index, []))
    context.tables.add_rows("attributes", rows.values())
    dependent_names = [
        name for name in order if rows[name]["derived"] or rows[name]["max_attribute"] != NONE
    ]
    return context.tables.add_ids([attribute_indices[name] for name in dependent_names])


def _bake_attribute(
    context: BakeContext, attribute: Attribute, path: KeyPath
) -> tuple[RowFields, list[str]]:
    scope = Scope(FormulaContext.DERIVED_ATTRIBUTE)
    formula = bake_magnitude(context, attribute.derived, scope, (*path, "derived"))
    max_value, max_attribute = math.inf, NONE
    if isinstance(attribute.max, str):
        max_attribute = context.resolve_asset("attributes", attribute.max, (*path, "max"))
        if max_attribute != NONE:
            scope.referenced_names[attribute.max] = None
    elif attribute.max is not None:
        max_value = attribute.max
    if attribute.derived is not None and attribute.base:
        _report_derived_write(context, (*path, "base"))
    policy = MAX_CHANGE_POLICIES[attribute.on_max_change]
    if policy != MaxChangePolicy.CLAMP and (max_attribute == NONE or attribute.derived is not None):
        policy = MaxChangePolicy.CLAMP
        if attribute.derived is not None:
            context.report_useless_key(
                (*path, "on_max_change"), "on a derived attribute", "Remove it."
            )
        elif not isinstance(attribute.max, str):
            hint = "Name another attribute as `max`, or remove it."
            context.report_useless_key((*path, "on_max_change"), "with a constant maximum", hint)
    row = {
        "on_max_change": policy,
        "has_write_rules": policy != MaxChangePolicy.CLAMP,
        "locking_states": EMPTY_RANGE,
        "default": attribute.base,
        "min_value": -math.inf if attribute.min is None else attribute.min,
        "max_value": max_value,
        "cost_floor": attribute.min or 0.0,
        "formula": formula,
        "max_attribute": max_attribute,
        "derived": attribute.derived is not None,
    }
    return row, list(scope.referenced_names)


def resolve_base_overrides(
    context: BakeContext, values: dict[str, float], path: KeyPath
) -> dict[int, float]:
    """Return `values` keyed by attribute index, omitting derived attributes."""
    overrides = {}
    for name, value in values.items():
        index = context.resolve_asset("attributes", name, (*path, name))
        if index != NONE and not check_derived_write(context, index, (*path, name)):
            overrides[index] = value
    return overrides


def check_derived_write(context: BakeContext, attribute_index: int, path: KeyPath) -> bool:
    """Return True, and add a note, if the attribute is derived and so ignores base writes."""
    is_derived = bool(context.tables["attributes"][attribute_index]["derived"])
    if is_derived:
        _report_derived_write(context, path)
    return is_derived


def _report_derived_write(context: BakeContext, path: KeyPath) -> None:
    cause = "this write is ignored, because a derived attribute's formula defines its base value"
    hint = "Change the attributes that it is derived from, or use a held modifier."
    context.log.add_note("derived-write", path, cause, hint)

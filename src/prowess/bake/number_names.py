"""The names of the numbers that describe an ability or an effect, in the kernel's order.

`tables` is a catalog's, or the bake's before they are packed.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from prowess.bake.keywords import ABILITY_PROPERTIES
from prowess.kernel.layout.abilities import AbilityProperty
from prowess.kernel.layout.enums import NONE, UNLIMITED, Lifetime

ADDED_EFFECTS = "add_effects"
"""The name of an entry that is not a number."""
_PROPERTY_NAMES = {member: name for name, member in ABILITY_PROPERTIES.items()}


def _get_rows(tables: Any, table: str, row_range: Any) -> Any:
    return tables[table][row_range[0] : row_range[1]]


def _get_property_name(row: Any, attributes: Sequence[str], values: Sequence[str]) -> str:
    if row["property"] == AbilityProperty.VALUE:
        return f"values.{values[-1 - row['key']]}"
    if row["property"] == AbilityProperty.COST and row["key"] != NONE:
        return f"cost.{attributes[row['key']]}"
    return _PROPERTY_NAMES.get(row["property"], ADDED_EFFECTS)


def _number_repeated_names(names: Iterable[str]) -> list[str]:
    """Return `names` with a suffix on each repeat: `delay`, `delay.2`."""
    counts: dict[str, int] = {}
    unique_names = []
    for name in names:
        counts[name] = counts.get(name, 0) + 1
        unique_names.append(name if counts[name] == 1 or not name else f"{name}.{counts[name]}")
    return unique_names


def list_ability_numbers(
    tables: Any, index: int, attributes: Sequence[str], values: Sequence[str]
) -> list[str]:
    rows = _get_rows(tables, "ability_numbers", tables["abilities"][index]["numbers"])
    return _number_repeated_names(_get_property_name(row, attributes, values) for row in rows)


def list_effect_numbers(
    tables: Any, index: int, attributes: Sequence[str], values: Sequence[str]
) -> list[str]:
    """Return the name of each row of the description; "" for a number that the effect lacks."""
    effect = tables["effects"][index]
    limit_start, limit_stop = effect["stack_limit_formula"][0]
    has_number = {
        "level": True,
        "stacks": True,
        "duration": effect["lifetime"] == Lifetime.TIMED,
        "period": effect["periodic"],
        "chance": True,
        "absorb": effect["absorb_attribute"] != NONE,
        "push": effect["pushes"],
        "stack_limit": effect["stack_limit"] != UNLIMITED or limit_stop > limit_start,
    }
    names = [name if is_present else "" for name, is_present in has_number.items()]
    for row in _get_rows(tables, "bindings", effect["lets"]):
        names.append(f"let.{values[-1 - row['key']]}")
    for row in _get_rows(tables, "modifiers", effect["modifiers"]):
        names.append(f"modifiers.{attributes[row['attribute']]}")
    for row in _get_rows(tables, "ability_modifiers", effect["ability_modifiers"]):
        name = _get_property_name(row, attributes, values)
        names.append("" if name == ADDED_EFFECTS else f"ability_modifiers.{name}")
    return _number_repeated_names(names)

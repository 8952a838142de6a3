"""Merges the options of an environment into the `agents` settings of its encounter."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from prowess.arguments import check_integer, check_number
from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.bake.baked_encounter import MAX_OBSERVED_COUNT, BakedAgents
from prowess.bake.table_builder import make_constant

CHOICES: dict[str, tuple[Any, ...]] = {
    "movement": (False, True, "compass", "continuous"),
    "foe": ("tactics", "chosen", "none"),
    "mask": ("rules", "targets"),
    "line_of_sight": (False, True),
}
OPTION_NAMES = (
    *CHOICES,
    *("frames", "others", "shaping", "aim", "sight"),
    *("attributes", "tags", "effects", "observe", "reward"),
)


def _check_option(name: str, value: Any) -> Any:
    if name not in OPTION_NAMES:
        raise TypeError(str(UnknownName("option", name, OPTION_NAMES)))
    if name in CHOICES and value not in CHOICES[name]:
        choices = ", ".join(map(repr, CHOICES[name]))
        raise ValueError(f"{name} must be one of {choices}, not {value!r:.60}.")
    if name == "frames":
        return check_integer(value, name, 1)
    if name == "others":
        return check_integer(value, name, 0, MAX_OBSERVED_COUNT)
    if name == "shaping":
        return check_number(value, name)
    if name == "aim" or (name == "sight" and not isinstance(value, str | None)):
        return check_number(value, name, 0, 1e12)
    if name in ("attributes", "tags", "effects") and value is not None:
        return [value] if isinstance(value, str) else list(value)
    return value


def resolve_settings(
    catalog: Catalog, encounter: str, options: Mapping[str, Any]
) -> tuple[Catalog, BakedAgents]:
    """Return the settings with `options` applied, and the catalog that holds their formulas.

    That is `catalog` itself, unless `options` has other formulas, which require another bake.
    """
    options = {name: _check_option(name, value) for name, value in options.items()}
    formulas: dict[str, Any] = {
        name: options.pop(name)
        for name in ("observe", "reward", "sight")
        if name in options and (name != "sight" or isinstance(options[name], str))
    }
    current = catalog.encounters[encounter].agents.settings.model_dump(exclude_unset=True)
    if any(current.get(name) != value for name, value in formulas.items()):
        from prowess.bake.pipeline import override_agent_settings  # imports the asset models

        catalog = override_agent_settings(catalog, encounter, formulas)
    baked = catalog.encounters[encounter].agents
    if options.get("sight") is not None:
        baked = replace(baked, sight=make_constant(options["sight"]))
    return catalog, replace(baked, settings=baked.settings.model_copy(update=options))

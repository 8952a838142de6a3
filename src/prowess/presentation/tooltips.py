"""Tooltips: an asset's `text`, with its placeholders filled from an actor's current numbers."""

from collections.abc import Mapping
from functools import cache

from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.bake.text_templates import parse_template, split_reference
from prowess.world import Actor


def _find_asset_type(catalog: Catalog, name: str, asset_type: str | None) -> str:
    names = {"abilities": catalog.abilities, "effects": catalog.effects, "actors": catalog.kinds}
    if asset_type is not None:
        if asset_type not in names:
            raise UnknownName("asset_type", asset_type, names)
        names[asset_type].id(name)
        return asset_type
    matches = [key for key in names if name in names[key]]
    if not matches:
        known_names = [*catalog.abilities, *catalog.effects, *catalog.kinds]
        raise UnknownName("ability, effect or actor kind", name, known_names)
    return next((key for key in matches if name in catalog.texts.get(key, ())), matches[0])


def format_tooltip(
    actor: Actor,
    name: str,
    level: int | None = None,
    target: Actor | None = None,
    values: Mapping[str, float] | None = None,
    *,
    stacks: int | None = None,
    asset_type: str | None = None,
) -> str:
    """Return the `text` of the ability, effect or kind `name`, with the numbers of `actor`.

    `level`, `target`, `values` and `stacks` are as in `describe` and `describe_effect`. If assets
    share the name, `asset_type` selects "abilities", "effects" or "actors".
    """
    if not isinstance(actor, Actor):
        raise TypeError(f"actor must be one Actor, not {actor!r:.60}.")
    catalog: Catalog = actor.world.catalog
    own_type = _find_asset_type(catalog, name, asset_type)

    @cache
    def read_numbers(asset_type: str, asset: str) -> Mapping[str, float]:
        is_own = (asset_type, asset) == (own_type, name)
        if asset_type == "actors":
            return {}
        if asset_type == "abilities":
            own_level = level if is_own else None
            numbers = actor.describe(asset, own_level, target, values).numbers
            return numbers | {
                "level": actor.abilities.get(asset, 1) if own_level is None else own_level
            }
        if is_own:
            return actor.describe_effect(asset, level, values, stacks)
        # Another effect is described as this asset would apply it: with its level and values.
        own_numbers = read_numbers(own_type, name)
        own_values = {
            key.partition(".")[2]: value
            for key, value in own_numbers.items()
            if key.startswith(("values.", "let."))
        }
        own_level = int(own_numbers.get("level", 1))
        return actor.describe_effect(asset, own_level, {**(values or {}), **own_values}, new=True)

    def read_number(placeholder: str) -> float | None:
        prefix, _, reference = placeholder.partition(".")
        if prefix == "attributes":
            return actor[reference]
        if prefix not in ("abilities", "effects"):
            return read_numbers(own_type, name).get(placeholder)
        asset, number = split_reference(reference, getattr(catalog, prefix))
        return read_numbers(prefix, asset).get(number)

    return "".join(
        part if isinstance(part, str) else part.format_number(read_number(part.name))
        for part in parse_template(catalog.texts.get(own_type, {}).get(name, ""))
    )

"""Checks the placeholders in each asset's `text`."""

from functools import cached_property
from typing import Any

from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.number_names import ADDED_EFFECTS, list_ability_numbers, list_effect_numbers
from prowess.bake.text_templates import (
    TEXT_ASSET_TYPES,
    Placeholder,
    parse_template,
    split_reference,
)
from prowess.kernel.layout.enums import NONE


def bake_texts(context: BakeContext) -> dict[str, dict[str, str]]:
    """Return the valid texts, by asset type and name."""
    checker = _TextChecker(context)
    return {
        asset_type: {
            name: asset.text
            for name, asset in getattr(context.project, asset_type).items()
            if asset.text and checker.check_text(asset.text, (asset_type, name, "text"))
        }
        for asset_type in TEXT_ASSET_TYPES
    }


class _TextChecker:
    def __init__(self, context: BakeContext) -> None:
        self._context = context
        self._attributes = list(context.asset_indices["attributes"])
        self._values = list(context.caller_values)

    @cached_property
    def _tables(self) -> dict[str, Any]:
        """The tables, with `ability_numbers` packed so that its fields have names."""
        tables = self._context.tables
        return {**tables, "ability_numbers": tables.pack_table("ability_numbers")}

    def check_text(self, text: str, path: KeyPath) -> bool:
        try:
            parts = parse_template(text)
        except ValueError as error:
            hint = "Write a placeholder as {name} or {name|abs:.0f}, and a brace as {{ or }}."
            self._context.log.add_error("bad-placeholder", path, str(error), hint)
            return False
        names = dict.fromkeys(part.name for part in parts if isinstance(part, Placeholder))
        return sum(not self._check_placeholder(name, path) for name in names) == 0

    def _list_numbers(self, asset_type: str, name: str) -> list[str]:
        if asset_type == "actors":
            return []
        context = self._context
        list_numbers = list_effect_numbers if asset_type == "effects" else list_ability_numbers
        index = context.asset_indices[asset_type][name]
        names = ["level", *list_numbers(self._tables, index, self._attributes, self._values)]
        return [name for name in dict.fromkeys(names) if name not in ("", ADDED_EFFECTS)]

    def _check_placeholder(self, placeholder: str, path: KeyPath) -> bool:
        context = self._context
        asset_type, asset, number = str(path[0]), str(path[1]), placeholder
        prefix, _, reference = placeholder.partition(".")
        if prefix == "attributes":
            return context.resolve_asset(prefix, reference, path) != NONE
        if prefix in ("abilities", "effects"):
            asset_type, known_assets = prefix, context.asset_indices[prefix]
            asset, number = split_reference(reference, known_assets)
            if context.resolve_asset(asset_type, asset, path) == NONE:
                return False
        if number in (numbers := self._list_numbers(asset_type, asset)):
            # Record the attribute's usage, so that renaming it updates the text.
            group, _, member = number.removeprefix("ability_modifiers.").partition(".")
            if group in ("cost", "modifiers") and member:
                attribute = split_reference(member, context.asset_indices["attributes"])[0]
                if attribute in context.asset_indices["attributes"]:
                    context.usages.append(("attributes", attribute, path))
            return True
        hint = context.log.suggest_name(number, numbers) or (
            "Use one of its numbers, {attributes.NAME}, {abilities.NAME.NUMBER} or "
            "{effects.NAME.NUMBER}."
        )
        cause = f"{quote_value(asset)} has no number named {quote_value(number)}"
        context.log.add_error("bad-placeholder", path, cause, hint)
        return False

"""Descriptions of assets."""

import copy

import pytest
from pydantic import ValidationError

import prowess
from prowess.assets import Effect
from prowess.studio.catalog.descriptions import describe_asset
from prowess.studio.editor.asset_edits import get_assets
from prowess.studio.editor.asset_values import dump_form_value, iterate_entries
from prowess.studio.editor.form_schema import EDITABLE_KINDS, build_form_schema, get_asset_adapter
from tests.support.paths import REPOSITORY_ROOT

KINDS = [kind for kind in EDITABLE_KINDS if kind != "profiles"]


def get_choices(schema):
    children = [*schema.get("options", ()), *filter(None, [schema.get("item")])]
    return [
        *schema.get("choices", ()),
        *(item for child in children for item in get_choices(child)),
    ]


def iterate_variants(value, choices_by_key):
    """Yield `value` with each entry in turn removed or changed."""
    for path, item in list(iterate_entries(value))[1:]:
        replacements = [None]
        if isinstance(item, bool):
            replacements.append(not item)
        elif isinstance(item, int | float):
            replacements += [item + 0.0001, item + 1]
        elif isinstance(item, str):
            replacements += [f"{item}2", *choices_by_key.get(path[-1], ())]
        for replacement in replacements:
            variant = parent = copy.deepcopy(value)
            for key in path[:-1]:
                parent = parent[key]
            if replacement is None:
                del parent[path[-1]]
            else:
                parent[path[-1]] = replacement
            yield path, variant


@pytest.mark.parametrize("example", ["recipes", "arena"])
def test_describe_asset_with_any_key_changed_differs(example):
    catalog, variant_count = prowess.load(REPOSITORY_ROOT / "examples" / example), 0
    choices_by_key = {}
    for model in build_form_schema()["models"].values():
        for key, schema in model["fields"].items():
            choices_by_key.setdefault(key, []).extend(get_choices(schema))
    for kind in KINDS:
        for name, asset in get_assets(catalog, kind).items():
            description = describe_asset(asset)
            for path, data in iterate_variants(dump_form_value(kind, asset), choices_by_key):
                try:
                    variant = get_asset_adapter(kind).validate_python(data)
                except ValidationError:
                    continue
                if variant.model_dump() != asset.model_dump():
                    variant_count += 1
                    assert describe_asset(variant) != description, (name, path, data)
    assert variant_count > 500


def test_describe_asset_keeps_conditions_chances_and_digits():
    effect = Effect.model_validate(
        {
            "duration": 2,
            "modifiers": {"attribute": "Speed", "multiply": 1.125},
            "conditional": {"effect": "Slay", "when": "target.Health < 20"},
            "reactions": {"dealt": "Damage", "chance": 0.25, "cooldown": 3, "do": "Zap"},
        }
    )
    assert describe_asset(effect) == (
        "For 2 s: Speed \N{MULTIPLICATION SIGN}1.125; applies Slay (only when target.Health < 20). "
        "On dealing Damage (with a chance of 25%; at most once in 3 s), applies Zap."
    )


def test_describe_asset_with_new_model_key_includes_it():
    class ExtendedEffect(Effect):
        echo_count: int = 0

    assert "Echo count: 3." in describe_asset(ExtendedEffect(echo_count=3))


def test_form_schema_has_a_control_for_every_key():
    schema = build_form_schema()
    assert list(schema["models"]["Effect"]["fields"]) == list(Effect.model_fields)
    untyped = [path for path, item in iterate_entries(schema) if item == "json"]
    assert untyped == []

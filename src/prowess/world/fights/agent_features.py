"""Derives the features of agents' observations from a catalog."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.bake import Catalog
from prowess.bake.baked_encounter import BakedAgents, BakedFeature
from prowess.bake.catalog import Names
from prowess.bake.table_builder import ZERO, BakedMagnitude
from prowess.kernel.layout.agents import FeatureType
from prowess.kernel.layout.commands import ActorOperation
from prowess.kernel.layout.enums import NONE, QUERY_FALSE
from prowess.world.fights.fights import Fights

DISTANCE_SCALE = TIME_SCALE = 0.1


class Feature(NamedTuple):
    """A row of the kernel's `observation_features`, except for its column."""

    feature_type: int
    asset_index: int = 0
    scale: float = 1.0
    bias: float = 0.0
    formula: BakedMagnitude = ZERO
    is_relative: bool = False


Features = dict[str, Feature]
"""By label."""
PRESENCE = Feature(FeatureType.CONSTANT, bias=1.0)


def get_span_rows(table: NDArray[Any], span: Any) -> NDArray[Any]:
    return table[slice(*span.item())]


def _select_indices(
    names: Names, requested: Iterable[str] | None, default_indices: Iterable[int]
) -> list[int]:
    if requested is None:
        return sorted(set(default_indices))
    return list(dict.fromkeys(map(names.id, requested)))


def _list_ownable_tags(catalog: Catalog) -> list[int]:
    """Return the tags that an asset grants. No actor owns label, cue or event tags."""
    tables = catalog.tables
    tag_fields = {"effects": "grant_tags", "markers": "grant_tags", "abilities": "owned_tags"}
    spans = [
        span for name, key in (tag_fields | {"kinds": "tags"}).items() for span in tables[name][key]
    ]
    tags = [int(tag) for span in spans for tag in get_span_rows(tables["ids"], span)]
    return tags + [int(tag) for tag in tables["states"]["tag"] if tag != NONE]


def measure_attribute_scales(fights: Fights) -> dict[str, float]:
    """Return each attribute's largest initial value in any seat, or if that is 0, its maximum."""
    catalog = fights.world.catalog
    fighters = [fights.fighters(index)[0] for index in range(len(fights.seats))]

    def measure_scale(attribute: int) -> float:
        row, name = catalog.tables["attributes"][attribute], catalog.attributes[attribute]
        if row["max_attribute"] != NONE:
            return measure_scale(int(row["max_attribute"]))
        scale = max(abs(fighter[name]) for fighter in fighters) or abs(row["max_value"])
        return float(scale) if 1e-100 < scale < 1e100 else 1.0

    return {name: measure_scale(index) for index, name in enumerate(catalog.attributes)}


def build_ability_features(catalog: Catalog, index: int) -> Features:
    """Return the features that a fighter observes for one of its own abilities."""
    tables, name = catalog.tables, catalog.abilities[index]
    ability, features = tables["abilities"][index], Features()
    if (effect := ability["cooldown"]) != NONE:
        cooldown = tables["effects"][effect]
        is_shared = len(get_span_rows(tables["ids"], cooldown["grant_tags"])) > 0
        features[f"cooldown({name})"] = (
            Feature(ActorOperation.GET_COOLDOWN, index, TIME_SCALE)
            if is_shared or ability["cooldown_query"] != QUERY_FALSE
            else Feature(FeatureType.UNTAGGED_COOLDOWN, effect, TIME_SCALE)
        )
        if cooldown["charges"] > 1 or ability["has_variable_charges"]:
            scale = 1 / cooldown["charges"]
            features[f"charges({name})"] = Feature(ActorOperation.GET_CHARGES, index, scale)
    if ability["stay_active"] or len(get_span_rows(tables["waits"], ability["waits"])):
        features[f"is_running({name})"] = Feature(ActorOperation.IS_RUNNING, index)
    return features


class FeatureSets(NamedTuple):
    """The features of the agent itself, of each other fighter, and of each seat in the state.

    A label of the last two is a suffix of the fighter's name.
    """

    own: Features
    others: Features
    state: Features


def build_default_features(
    catalog: Catalog, baked: BakedAgents, scales: Mapping[str, float]
) -> FeatureSets:
    settings, shared = baked.settings, Features()
    attribute_indices = range(len(catalog.attributes))
    for index in _select_indices(catalog.attributes, settings.attributes, attribute_indices):
        name = catalog.attributes[index]
        shared[f"[{name}]"] = Feature(FeatureType.ATTRIBUTE, index, 1 / scales.get(name, 1.0))
    for index in _select_indices(catalog.tags, settings.tags, _list_ownable_tags(catalog)):
        shared[f".has({catalog.tags[index]})"] = Feature(ActorOperation.HAS_TAG, index)
    for index in _select_indices(catalog.effects, settings.effects, ()):
        remaining = Feature(ActorOperation.GET_REMAINING, index, TIME_SCALE)
        shared[f".remaining({catalog.effects[index]})"] = remaining

    def build_block(feature_types: tuple[FeatureType, ...], is_relative: bool) -> Features:
        position = {
            label: Feature(feature_type, scale=DISTANCE_SCALE, is_relative=is_relative)
            for label, feature_type in zip((".x", ".z", ".distance"), feature_types, strict=True)
        }
        return {".standing": PRESENCE} | position | shared

    absolute = build_block((FeatureType.X, FeatureType.Z, FeatureType.ORIGIN_DISTANCE), False)
    time = Feature(FeatureType.TIME)
    return FeatureSets(
        {"time": time} | {f"self{label}": feature for label, feature in absolute.items()},
        build_block((FeatureType.OFFSET_X, FeatureType.OFFSET_Z, FeatureType.DISTANCE), True),
        absolute | {".time": time},
    )


def build_formula_features(baked: BakedAgents, bounds: Any) -> FeatureSets:
    """Convert `observe`. Positions are fractions of rectangular `bounds`, if there are any."""

    def convert_feature(feature: BakedFeature) -> Feature:
        scale, bias = 1.0, 0.0
        if feature.feature_type in (FeatureType.X, FeatureType.Z):
            scale = DISTANCE_SCALE
            if isinstance(bounds, list):
                low, high = np.sort(bounds, 0)[:, int(feature.feature_type == FeatureType.Z)]
                scale, bias = 1 / (high - low), -low / (high - low)
        elif feature.feature_type in (FeatureType.OFFSET_X, FeatureType.OFFSET_Z):
            scale = DISTANCE_SCALE if baked.settings.sight is None else 1.0
        feature_type, asset_index, formula, is_relative = feature
        return Feature(feature_type, asset_index, scale, bias, formula, is_relative)

    groups = baked.features
    return FeatureSets(
        *(
            {f"{prefix}.{label}": convert_feature(feature) for label, feature in group.items()}
            for prefix, group in (
                ("self", groups["own"]),
                ("", groups["others"]),
                ("", groups["state"] or groups["own"]),
            )
        )
    )

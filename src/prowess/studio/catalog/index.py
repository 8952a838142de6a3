"""The catalog screen's data: asset summaries, details and cross-references."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from prowess.assets import UnknownName
from prowess.bake import Catalog, Problem, check, formulas
from prowess.studio.catalog.descriptions import Describer, describe_asset, format_number
from prowess.studio.catalog.number_table import get_starting_attributes
from prowess.studio.catalog.references import AssetKey, iterate_references
from prowess.studio.catalog.timelines import build_montage_timeline, iterate_level_curves
from prowess.studio.editor.asset_values import find_event_encounter
from prowess.studio.editor.workspace import Workspace
from prowess.studio.editor.yaml_rendering import render_yaml
from prowess.text import format_count

ASSET_KINDS = (
    *("actors", "abilities", "effects", "montages", "attributes", "tags"),
    *("states", "calculations", "profiles", "scenarios", "encounters"),
)
References = dict[AssetKey, dict[str, None]]
"""For each asset, the ordered set of keys under which the reference occurs."""


def serialize_problems(workspace: Workspace, problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [
        asdict(problem) | {"file": workspace.get_relative_path(problem.file)}
        for problem in problems
    ]


def _group_assets_by_kind(
    catalog: Catalog, locations: Mapping[str, Container[str]]
) -> dict[str, dict[str, Any]]:
    """Return the baked assets by kind and name. A tag's value is None."""
    project = catalog.project
    assets_by_kind: dict[str, Any] = {kind: getattr(project, kind, {}) for kind in ASSET_KINDS} | {
        "attributes": {
            name: attribute
            for attribute_set in project.attribute_sets.values()
            for name, attribute in attribute_set.items()
        },
        "scenarios": {scenario.name: scenario for scenario in project.scenarios},
        "tags": dict.fromkeys(catalog.tags),
    }
    return {
        kind: {
            name: asset
            for name, asset in assets.items()
            if kind == "tags" or name in locations.get(kind, ())
        }
        for kind, assets in assets_by_kind.items()
    }


class CatalogIndex:
    """The assets of one catalog, and the references between them."""

    def __init__(self, workspace: Workspace, previous: CatalogIndex | None = None) -> None:
        self._workspace = workspace
        self.catalog: Catalog = workspace.catalog
        self._indexed_catalog = self.catalog
        if not self.catalog.locations:  # A catalog file stores no locations or usages.
            baked_catalog, _ = check(self.catalog.project, lenient=True, scripted=True)
            self._indexed_catalog = baked_catalog or self.catalog
        self._assets = _group_assets_by_kind(self.catalog, self._indexed_catalog.locations)
        self._incoming_references: dict[AssetKey, References] = defaultdict(dict)
        self._outgoing_references: dict[AssetKey, References] = defaultdict(dict)
        self._summaries: dict[AssetKey, str] = (
            {} if previous is None else previous._select_unchanged_summaries(self.catalog)
        )
        for asset, _, path in iterate_references(self._indexed_catalog):
            self._add_reference(asset, path)

    def _select_unchanged_summaries(self, catalog: Catalog) -> dict[AssetKey, str]:
        """Return the summaries that hold for `catalog` too, so an edit describes only its asset."""
        old_root, root = self.catalog.source.root, catalog.source.root
        if any(old_root.get(key) != root.get(key) for key in ("calculations", "attribute_sets")):
            return {}
        return {
            (kind, name): summary
            for (kind, name), summary in list(self._summaries.items())
            if kind in ("abilities", "effects")
            and name in root.get(kind, ())
            and root[kind][name] == old_root[kind][name]
        }

    def _add_reference(self, target: AssetKey, path: tuple[Any, ...]) -> None:
        if path[0] == "attribute_sets":
            path = ("attributes", *path[2:])
        elif path[0] == "scenarios":
            path = ("scenarios", self.catalog.project.scenarios[path[1]].name)
        elif path[0] == "effects" and (encounter := find_event_encounter(self.catalog, path[1])):
            path = ("encounters", encounter, "events")
        source = path[0], path[1]
        if source != target and source[1] in self._assets.get(source[0], ()):
            role = next((key for key in path[2:] if isinstance(key, str)), "")
            if (source[0], role) == ("effects", "tags") and not self._is_asset_tag(
                target[1], source[1]
            ):
                return  # The bake also lists granted tags under an effect's `tags`.
            self._incoming_references[target].setdefault(source, {})[role] = None
            self._outgoing_references[source].setdefault(target, {})[role] = None

    def _is_asset_tag(self, tag: str, effect: str) -> bool:
        return tag in self._assets["effects"][effect].tags

    def get_overview(self) -> dict[str, Any]:
        catalog = self.catalog
        return {
            "assets": {
                kind: [[name, self._describe_asset(kind, name)] for name in names]
                for kind, names in self._assets.items()
            },
            "buttons": list(catalog.buttons),
            "values": [name for name in catalog.values if name[0] != "<"],
            "lets": sorted(set(catalog.let_names.values())),
            "functions": formulas._FUNCTIONS,
            "variables": [*formulas._BUILTIN_VARIABLES, *formulas._CLOCK_OPCODES],
            "markers": sorted({*filter(None, catalog.section_names), *catalog.notify_names}),
        }

    def get_asset_details(self, kind: str, name: str) -> dict[str, Any]:
        if kind not in self._assets:
            raise UnknownName("kind of asset", kind, ASSET_KINDS)
        if name not in self._assets[kind]:
            raise UnknownName(f"entry of {kind}", name, self._assets[kind])
        asset = self._assets[kind][name]
        file, line = (None, None) if kind == "tags" else self._indexed_catalog.location(kind, name)
        data = asset.model_dump(exclude_defaults=True) if isinstance(asset, BaseModel) else asset
        return {
            "kind": kind,
            "name": name,
            "summary": self._describe_asset(kind, name),
            "file": self._workspace.get_relative_path(file),
            "line": line,
            "yaml": None if asset is None else render_yaml({name: data}),
            "users": self._serialize_references(self._incoming_references.get((kind, name), {})),
            "uses": self._serialize_references(self._outgoing_references.get((kind, name), {})),
            "curves": list(iterate_level_curves(asset, file)),
            "timelines": [
                build_montage_timeline(self.catalog, montage_name)
                for montage_name in self._get_montage_names(kind, name)
            ],
            "abilities": self._describe_actor_abilities(name) if kind == "actors" else [],
            "attributes": [
                {"name": attribute, "value": Describer().describe_value(value), "origin": origin}
                for attribute, (value, origin) in (
                    get_starting_attributes(self.catalog, name) if kind == "actors" else {}
                ).items()
            ],
            "related_tags": self._get_related_tags(name) if kind == "tags" else [],
        }

    def _serialize_references(self, references: References) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "name": name, "roles": [role for role in roles if role]}
            | {"summary": self._describe_asset(kind, name)}
            for (kind, name), roles in sorted(
                references.items(), key=lambda item: ASSET_KINDS.index(item[0][0])
            )
            if name in self._assets[kind]
        ]

    def _get_montage_names(self, kind: str, name: str) -> list[str]:
        if kind != "abilities":
            return [name] * (kind == "montages")
        montage_names = dict.fromkeys(self._assets[kind][name].montages)
        return [
            montage_name for montage_name in montage_names if montage_name in self.catalog.montages
        ]

    def _describe_actor_abilities(self, kind: str) -> list[dict[str, Any]]:
        abilities = self._assets["abilities"]
        return [
            {"name": name, "level": level, "summary": describe_asset(abilities[name], level)}
            for name, level in self._assets["actors"][kind].abilities.items()
            if name in abilities
        ]

    def _get_related_tags(self, tag: str) -> list[dict[str, Any]]:
        """Return references to the parent and the children of `tag`."""
        parent = tag.rpartition(".")[0]
        related_tags = [
            name for name in self.catalog.tags if name == parent or name.rpartition(".")[0] == tag
        ]
        return self._serialize_references(
            {
                ("tags", name): {"parent" if name == parent else "child": None}
                for name in related_tags
            }
        )

    def _describe_asset(self, kind: str, name: str) -> str:
        asset = self._assets[kind][name]
        match kind:
            case "profiles":
                return f"{Describer().describe_value(asset)}."
            case "scenarios":
                length = format_number(max((moment.at for moment in asset.timeline), default=0))
                return f"{format_count(len(asset.spawn), 'actor')}, {length} s."
        if kind != "tags":
            if (kind, name) not in self._summaries:
                self._summaries[kind, name] = describe_asset(asset, project=self.catalog.project)
            return self._summaries[kind, name]
        reference_count = len(self._incoming_references.get((kind, name), ()))
        return f"Named by {format_count(reference_count, 'asset')}."

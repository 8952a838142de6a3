"""The shared state of one bake: the project, the tables under construction, and name indices."""

import operator
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import count

from prowess.assets import Project
from prowess.assets.diagnostics import ProblemLog
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.formula_parsing import FormulaParser
from prowess.bake.scopes import Dependencies
from prowess.bake.table_builder import TableBuilder
from prowess.bake.tags import TagRegistry, get_tag_ancestry
from prowess.bake.terms import TermRegistry, add_unique_name
from prowess.kernel.layout.enums import MAX_BUTTONS, NONE, VariableKey

AssetKey = tuple[str | int, str | int]
"""A top-level key and a name under it, such as ("effects", "Burn")."""
Usage = tuple[str, str, KeyPath]
"""The kind and name of an asset, and the path of a reference to it."""

_FILE_CACHE_SIZE = 8

# Saves store these names, and the catalog fingerprint covers them.
_RESERVED_VALUE_NAMES = {
    VariableKey.EVENT: "event",
    VariableKey.POINT_X: "<point x>",
    VariableKey.POINT_Z: "<point z>",
    VariableKey.HOP: "<hop>",
    VariableKey.ITEM: "<item>",
    VariableKey.ABILITY: "<ability>",
}

ASSET_NOUNS = {
    "attribute_sets": "attribute set",
    "attributes": "attribute",
    "effects": "effect",
    "abilities": "ability",
    "actors": "kind of actor",
    "montages": "montage",
    "states": "state",
    "calculations": "calculation",
    "profiles": "profile",
}


@dataclass
class RowLabels:
    """Row names and descriptions, for display and for saves."""

    sections: list[str | None] = field(default_factory=list)
    notifies: list[str] = field(default_factory=list)
    clips: list[str] = field(default_factory=list)
    clip_frames: list[tuple[tuple[float, int], ...]] = field(default_factory=list)
    waits: list[str] = field(default_factory=list)
    deliveries: dict[str, None] = field(default_factory=dict)
    lets: dict[int, str] = field(default_factory=dict)


def assign_indices(names: Iterable[str]) -> dict[str, int]:
    return dict(zip(dict.fromkeys(names), count()))


def intern_name(ids: dict[str, int], name: str) -> int:
    return ids.setdefault(name, len(ids))


class BakeContext:
    """The state of one bake. Indices are assigned first, so assets can reference each other."""

    def __init__(
        self, project: Project, full_project: Project, log: ProblemLog, scripted: bool
    ) -> None:
        self.project = project
        self.full_project = full_project
        """The project before the `catalog` selection was applied."""
        self.log = log
        self.scripted = scripted
        self.tables = TableBuilder()
        self.tags = TagRegistry(self.tables, log)
        self.terms = TermRegistry(self.tables)
        self.labels = RowLabels()
        self.formula_parser = FormulaParser()
        self.usages: list[Usage] = []
        """The references that make one asset depend on another."""
        self.weak_usages: list[Usage] = []
        """The references that `get_dependencies` does not follow."""
        self._dependencies: dict[AssetKey, set[AssetKey]] = defaultdict(set)
        self._indexed_usage_count = 0

        self.attribute_set_names: dict[str, str] = {}
        for set_name, attributes in project.attribute_sets.items():
            for name in attributes:
                self.attribute_set_names.setdefault(name, set_name)
        self.asset_indices = {
            key: assign_indices(getattr(project, key, self.attribute_set_names))
            for key in ASSET_NOUNS
        }
        self.generated_effects = self._register_generated_effects()
        self.let_names = {
            name for calculation in full_project.calculations.values() for name in calculation.let
        }

        self.caller_values = assign_indices(_RESERVED_VALUE_NAMES[key] for key in VariableKey)
        self.buttons: dict[str, int] = {}
        self.slots = assign_indices(["Default"])
        self.modifier_groups: dict[str, int] = {}
        self.notify_name_ids: dict[str, int] = {}
        self.code_calculations: dict[str, int] = {}
        self.section_indices: dict[str, dict[str, int]] = {}
        """For each montage, the row index of each named section."""
        self.awaited_effects: set[int] = set()
        """Effects that an `effect_applied` wait names; NONE means any effect."""
        self.added_effects: dict[int, set[int]] = defaultdict(set)
        """The effects that ability modifiers can add to each delivery."""
        self.used_value_keys: dict[AssetKey, set[int]] = defaultdict(set)
        """The caller values that each asset reads or supplies."""
        self.snapshot_columns: dict[int, int] = {}
        """The column of each term that abilities read from their targets."""
        self.target_reading_abilities: set[str | int] = set()
        self.live_magnitudes: list[tuple[KeyPath, set[int], bool]] = []
        """The path of each `live` magnitude, its opcodes, and whether it has a live term."""
        self.hit_dependencies: dict[int, Dependencies] = defaultdict(Dependencies)
        """For each effect, what the `stacks` formulas of its delivery entries read."""
        self.top_owner_term = NONE
        self.read_cached = lru_cache(_FILE_CACHE_SIZE)(operator.call)
        """`read_cached(read, file)` caches `read(file)`: many assets can import from one file."""

    @cached_property
    def abilities_by_tag(self) -> dict[str, list[str]]:
        """The abilities whose `tags` or cooldown tags match each tag."""
        abilities_by_tag: dict[str, list[str]] = {}
        for name, ability in self.project.abilities.items():
            for tag in ability.tags + (ability.cooldown.tags if ability.cooldown else []):
                for ancestor in get_tag_ancestry(tag):
                    abilities_by_tag.setdefault(ancestor, []).append(name)
        return abilities_by_tag

    def can_be_granted(self, kind: str, ability: str) -> bool:
        """Return True if the actor `kind` or any effect, fighter or build grants `ability`."""
        return (
            ability in self.project.actors[kind].abilities
            or ability in self._otherwise_granted_abilities
        )

    @cached_property
    def _otherwise_granted_abilities(self) -> set[str]:
        effects = self.project.effects.values()
        abilities = {grant.ability for effect in effects for grant in effect.grant_abilities}
        for encounter in self.project.encounters.values():
            for builds in (*encounter.teams.values(), encounter.builds.values()):
                abilities.update(*(build.abilities for build in builds))
        return abilities

    def _register_generated_effects(self) -> dict[tuple[str, str], str]:
        """Assign indices to cost and cooldown effects. Return their names by (ability, key)."""
        generated = {}
        names = dict.fromkeys(self.asset_indices["effects"])
        for name, ability in self.project.abilities.items():
            cost = ability.cost
            keys = ("cost",) if cost and isinstance(cost, dict) else ()
            for key in (*keys, "cooldown") if ability.cooldown is not None else keys:
                effect = f"{name}.{key}"
                if effect in names:
                    cause = (
                        f"{quote_value(effect)} conflicts with the ability's generated {key} effect"
                    )
                    self.log.add_error("duplicate-name", ("effects", effect), cause, "Rename it.")
                generated[name, key] = add_unique_name(names, effect)
        self.asset_indices["effects"] = assign_indices(names)
        return generated

    def resolve_asset(self, kind: str, name: str, path: KeyPath) -> int:
        """Return the index of the asset `name`. If it is unknown, log an error and return NONE."""
        index = self.asset_indices[kind].get(name, NONE)
        if index != NONE:
            self.usages.append((kind, name, path))
        elif self.full_project is not self.project and self._is_excluded(kind, name):
            cause = f"the {ASSET_NOUNS[kind]} {quote_value(name)} is excluded by `catalog`"
            self.log.add_error("unknown-name", path, cause, "List it, or its set, under `catalog`.")
        else:
            self.log.report_unknown_name(ASSET_NOUNS[kind], name, self.asset_indices[kind], path)
        return index

    def get_all_usages(self) -> tuple[Usage, ...]:
        return *self.usages, *self.weak_usages, *self.tags.usages

    def get_dependencies(self) -> dict[AssetKey, set[AssetKey]]:
        """Return the assets that each asset references, as far as it is baked."""
        for kind, name, path in self.usages[self._indexed_usage_count :]:
            is_attribute = kind == "attributes"
            asset = (
                ("attribute_sets", self.attribute_set_names[name]) if is_attribute else (kind, name)
            )
            self._dependencies[path[0], path[1]].add(asset)
        self._indexed_usage_count = len(self.usages)
        return self._dependencies

    def _is_excluded(self, kind: str, name: str) -> bool:
        if kind == "attributes":
            return any(
                name in attribute_set for attribute_set in self.full_project.attribute_sets.values()
            )
        return name in getattr(self.full_project, kind)

    def resolve_assets(self, kind: str, names: list[str], path: KeyPath) -> list[int]:
        return [
            index
            for position, name in enumerate(names)
            if (index := self.resolve_asset(kind, name, (*path, position))) != NONE
        ]

    def intern_caller_value(self, name: str) -> int:
        """Return the variable key of `name`. It is negative, to distinguish it from a term."""
        return -1 - intern_name(self.caller_values, name)

    def intern_button(self, name: str, path: KeyPath) -> int:
        if name not in self.buttons and len(self.buttons) == MAX_BUTTONS:
            cause = f"{quote_value(name)} exceeds the limit of {MAX_BUTTONS} buttons"
            self.log.add_error("too-big", path, cause, "Let abilities share buttons.")
            return NONE
        return intern_name(self.buttons, name)

    def report_useless_key(self, path: KeyPath, reason: str, hint: str) -> None:
        """Report that the last key of `path` has no effect. `reason` completes that sentence."""
        # If a sibling key was pruned, it may be the one that the hint asks for.
        if not self.log.source.was_pruned(path[:-1]):
            self.log.add_error("useless-key", path, f"this key has no effect {reason}", hint)

    def report_missing_key(self, path: KeyPath, cause: str, hint: str) -> None:
        """Report that the entry at `path` lacks a key, unless validation pruned one from it."""
        if not self.log.source.was_pruned(path):
            self.log.add_error("missing-key", path, cause, hint)

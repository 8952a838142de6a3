"""Maps the names behind a save's indices to indices in the current catalog."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from prowess.assets import UnknownName
from prowess.bake import Catalog
from prowess.bake.terms import add_unique_name
from prowess.kernel.layout.enums import NONE, CasterMode, WaitType
from prowess.world.errors import SaveError
from prowess.world.saves.content_matching import Contents, describe_contents, match_items
from prowess.world.state.enum_names import WAIT_TYPE_NAMES
from prowess.world.state.export import get_timer_ranges
from prowess.world.state.schema import Array

ASSET_GROUPS = ("attributes", "tags", "effects", "abilities", "kinds", "montages", "deliveries")
"""If a save uses a name of these groups, the catalog must have it, or `drop` must list it."""
LABEL_GROUPS = ("buttons", "values", "states", "slots")
DERIVED_GROUPS = ("terms", "waits", "sections", "timers")
"""Named after their assets, and renamed with them. Missing labels and derived names are dropped."""
DROPPED, MISSING = -1, -2
MAX_REPORTED_NAMES = 12

NameLists = dict[str, list[str]]
Rename = Mapping[str, Any] | None
Drop = Mapping[str, Iterable[str]] | Iterable[str] | None

_SINGULAR_NOUNS = {"abilities": "ability", "deliveries": "delivery", "kinds": "kind of actor"}


def _get_wait_name(catalog: Catalog, wait: Any) -> str:
    kind, subject = WaitType(wait["kind"]), wait["asset_index"]
    type_name = WAIT_TYPE_NAMES[kind]
    if type_name.startswith("tag_") or kind == WaitType.EVENT:
        return f"{type_name} {catalog.tags[subject]}"
    if type_name.startswith("attribute_"):
        return f"{type_name} {catalog.attributes[subject]}"
    if kind == WaitType.EFFECT_APPLIED and subject != NONE:
        return f"{type_name} {catalog.effects[subject]}"
    return type_name


@lru_cache(maxsize=8)
def get_name_lists(catalog: Catalog) -> NameLists:
    tables = catalog.tables
    derived_names: dict[str, dict[str, None]] = {"waits": {}, "sections": {}, "timers": {}}
    for ability, row_range in zip(catalog.abilities, tables["abilities"]["waits"], strict=True):
        for wait in tables["waits"][slice(*row_range.item())]:
            add_unique_name(derived_names["waits"], f"{ability}: {_get_wait_name(catalog, wait)}")
    for montage, row_range in zip(catalog.montages, tables["montages"]["sections"], strict=True):
        for section in catalog.section_names[slice(*row_range.item())]:
            add_unique_name(derived_names["sections"], f"{montage}: {section or ''}")
    for kind, row_range in zip(catalog.kinds, tables["kinds"]["casters"], strict=True):
        for caster in tables["casters"][slice(*row_range.item())]:
            if caster["mode"] == CasterMode.EVERY:
                add_unique_name(
                    derived_names["timers"], f"{kind}: {catalog.abilities[caster['ability']]}"
                )
    name_lists = derived_names | {"deliveries": catalog.delivery_names, "terms": catalog.term_names}
    return {
        group: list(name_lists[group] if group in name_lists else getattr(catalog, group))
        for group in (*ASSET_GROUPS, *LABEL_GROUPS, *DERIVED_GROUPS)
    }


@lru_cache(maxsize=8)
def get_contents(catalog: Catalog) -> Contents:
    names, tables = get_name_lists(catalog), catalog.tables
    wait_names = {
        ability: names["waits"][slice(*row_range.item())]
        for ability, row_range in zip(catalog.abilities, tables["abilities"]["waits"], strict=True)
    }
    timer_names = {
        kind: names["timers"][start:stop]
        for kind, (start, stop) in zip(catalog.kinds, get_timer_ranges(catalog)[:-1], strict=True)
    }
    return describe_contents(catalog, wait_names, timer_names)


def _parse_name_changes(rename: Rename, drop: Drop) -> list[tuple[str | None, str, str | None]]:
    """Return tuples of (group or None for any group, old name, new name or None to drop)."""
    if rename is not None and not isinstance(rename, Mapping):
        raise TypeError(f"rename maps old names to new ones, and cannot be {rename!r:.60}.")
    changes: list[tuple[str | None, Any, Any]] = []
    for key, value in (rename or {}).items():
        group, pairs = (key, value) if isinstance(value, Mapping) else (None, {key: value})
        changes += [(group, old_name, new_name) for old_name, new_name in pairs.items()]
    drops: Mapping[Any, Any] = drop if isinstance(drop, Mapping) else {None: drop or ()}
    for group, names in drops.items():
        if not isinstance(names, Iterable):
            raise TypeError(f"drop takes a list of names, not {names!r:.60}.")
        changes += [(group, name, None) for name in ([names] if isinstance(names, str) else names)]
    for group, old_name, new_name in changes:
        if group not in (None, "actors", *ASSET_GROUPS, *LABEL_GROUPS):
            raise UnknownName("kind of asset", group, (*ASSET_GROUPS, *LABEL_GROUPS))
        if not isinstance(old_name, str) or not isinstance(new_name, str | None):
            raise TypeError(
                f"rename and drop take names, not {old_name!r:.40} and {new_name!r:.40}."
            )
    return [
        ("kinds" if group == "actors" else group, old_name, new_name)
        for group, old_name, new_name in changes
    ]


class NameMapping:
    """`index_maps[group][stored_index]` is the current index, DROPPED or MISSING."""

    def __init__(
        self,
        stored_names: NameLists,
        catalog: Catalog,
        rename: Rename,
        drop: Drop,
        stored_contents: Contents | None = None,
    ) -> None:
        self.stored_names, self.current_names = stored_names, get_name_lists(catalog)
        self._stored_name_sets = {group: set(names) for group, names in stored_names.items()}
        self._changes: dict[str, dict[str, str | None]] = {
            candidate: {} for candidate in (*ASSET_GROUPS, *LABEL_GROUPS)
        }
        for group, name, new_name in _parse_name_changes(rename, drop):
            for target_group in [group] if group else self._infer_groups(name, new_name):
                self._changes[target_group][name] = new_name
        self._changes["states"] = self._changes["tags"] | self._changes["states"]
        self._renames = {
            name: new_name
            for changes in self._changes.values()
            for name, new_name in changes.items()
            if new_name
        }
        alternatives = "|".join(map(re.escape, sorted(self._renames, key=len, reverse=True)))
        self._rename_pattern = (
            re.compile(rf"(?<!\w)({alternatives})(?!\w)") if alternatives else None
        )
        self.is_identity = stored_names == self.current_names and not any(self._changes.values())
        self._content_matches: dict[str, dict[str, str | None]] = {}
        self._uncertain_waits: list[str] = []
        if stored_contents and not (self.is_identity and stored_contents == get_contents(catalog)):
            self._match_contents(stored_contents, get_contents(catalog))
        self.index_maps = {group: self._build_index_map(group) for group in self.current_names}
        self._missing: dict[str, str] = {}

    def _rename_words(self, text: str) -> str:
        if self._rename_pattern is None:
            return text
        return self._rename_pattern.sub(lambda match: self._renames[match[1]], text)

    def _match_contents(self, stored_contents: Contents, current_contents: Contents) -> None:
        for group, current in current_contents.items():
            stored = stored_contents.get(group, {})
            matches, uncertain_names = match_items(stored, current, self._rename_words)
            self._content_matches[group] = {
                name: matches.get(name)
                for name in stored
                if name not in self._changes.get(group, ())
            }
            self.is_identity &= all(matches.get(name) == name for name in stored)
            if group == "waits":
                self._uncertain_waits = uncertain_names

    def get_new_wait_mask(self) -> Array:
        """Return a mask of the current waits that the stored catalog certainly lacked."""
        names = self.current_names["waits"]
        is_matched = np.isin(np.arange(len(names)), self.index_maps["waits"])
        if self._uncertain_waits:
            is_matched |= np.isin(names, self._uncertain_waits)
        return ~is_matched

    def _infer_groups(self, name: str, new_name: str | None) -> list[str]:
        """Return the groups that `name` refers to, preferring those from which it was removed."""
        groups = [group for group in self._changes if name in self._stored_name_sets[group]]
        removed_groups = [group for group in groups if name not in self.current_names[group]]
        return (
            removed_groups
            or [
                candidate
                for candidate in groups
                if new_name is None or new_name in self.current_names[candidate]
            ]
            or groups
        )

    def _get_owning_asset(self, group: str, name: str) -> tuple[str, str]:
        """Return the group and name of the asset behind a generated name, or else the arguments."""
        if group == "effects" and name.endswith((".cost", ".cooldown")):
            ability = name.rpartition(".")[0]
            if ability in self._stored_name_sets["abilities"] and name not in self._changes[group]:
                return "abilities", ability
        owner_group, _, path = name.partition(".")
        if (
            group == "deliveries"
            and owner_group in ASSET_GROUPS
            and name not in self._changes[group]
        ):
            while path := path.rpartition(".")[0]:
                if path in self._stored_name_sets[owner_group]:
                    return owner_group, path
        return group, name

    def get_current_name(self, group: str, name: str) -> str | None:
        """Return the current name for the stored `name`, or None if it is dropped."""
        if group in DERIVED_GROUPS:
            return self._rename_words(name)
        owner_group, asset = self._get_owning_asset(group, name)
        changes = self._changes[owner_group]
        while group in ("tags", "states") and asset not in changes and "." in asset:
            asset = asset.rpartition(".")[0]
        new_name = changes.get(asset, asset)
        # A generated delivery's name begins with its owner's group: abilities.Bolt.delivery.
        start = len(owner_group) + 1 if group == "deliveries" and owner_group != group else 0
        return None if new_name is None else name[:start] + new_name + name[start + len(asset) :]

    def resolve_name(self, group: str, name: str) -> str | None:
        """As `get_current_name`, but raise SaveError for an asset that the catalog lacks."""
        current_name = self.get_current_name(group, name)
        if current_name is None or current_name in self.current_names[group]:
            return current_name
        if group in ASSET_GROUPS:
            self._record_missing_name(group, name)
            self.check_no_missing_assets()
        return None

    def _build_index_map(self, group: str) -> Array:
        """The last element is NONE, so that the index NONE maps to itself."""
        if self.is_identity:
            return np.append(
                np.arange(len(self.current_names[group]), dtype=np.int32), np.int32(NONE)
            )
        current_indices = {name: index for index, name in enumerate(self.current_names[group])}
        matches, new_indices = self._content_matches.get(group, {}), []
        for name in self.stored_names[group]:
            current_name = self.get_current_name(group, name)
            if current_name is None:
                new_indices.append(DROPPED)
            elif name in matches:
                default = MISSING if group in ASSET_GROUPS else DROPPED
                new_indices.append(current_indices.get(matches[name] or "", default))
            else:
                new_indices.append(
                    current_indices[current_name]
                    if current_name in current_indices
                    else self._resolve_unknown_name(group, name, current_indices)
                )
        return np.array([*new_indices, NONE], np.int32)

    def _resolve_unknown_name(self, group: str, name: str, current_indices: dict[str, int]) -> int:
        """Return the index, DROPPED or MISSING for a `name` whose current name is unknown."""
        if group in DERIVED_GROUPS:
            # A rename may have matched an unrelated word in the derived name.
            return current_indices.get(name, DROPPED)
        owner_group, asset = self._get_owning_asset(group, name)
        if (
            group == "effects"
            and owner_group != group
            and self.get_current_name(owner_group, asset) in self.current_names[owner_group]
        ):
            return DROPPED  # the ability exists but has lost its cost or cooldown, which is allowed
        return MISSING if group in ASSET_GROUPS else DROPPED

    def remap_indices(self, group: str, indices: Array, is_required: bool = True) -> Array:
        """Return the current indices, with DROPPED for unknown names.

        If `is_required`, `check_no_missing_assets` later reports the missing names.
        """
        mapped: Array = self.index_maps[group][indices]
        missing = mapped == MISSING
        if is_required and missing.any():
            for index in np.unique(indices[missing]):
                self._record_missing_name(group, self.stored_names[group][index])
        mapped[missing] = DROPPED
        return mapped

    def _record_missing_name(self, group: str, name: str) -> None:
        owner_group, asset = self._get_owning_asset(group, name)
        if self.get_current_name(owner_group, asset) not in self.current_names[owner_group]:
            group, name = owner_group, asset
        current_name = self.get_current_name(group, name)
        renamed = "" if current_name == name else f" (renamed to {current_name!r:.80})"
        self._missing[f"the {_SINGULAR_NOUNS.get(group, group[:-1])} {name!r:.80}{renamed}"] = name

    def check_no_missing_assets(self) -> None:
        if self._missing:
            descriptions, first_name = list(self._missing), next(iter(self._missing.values()))
            suffix = (
                f" and {len(descriptions) - MAX_REPORTED_NAMES} more"
                if len(descriptions) > MAX_REPORTED_NAMES
                else ""
            )
            hint = f". Pass rename={{{first_name!r:.80}: 'NewName'}} or drop=[{first_name!r:.80}]"
            error = SaveError(
                f"it needs {', '.join(descriptions[:MAX_REPORTED_NAMES])}{suffix}, which the "
                f"catalog does not have{hint}"
            )
            error.missing = tuple(dict.fromkeys(self._missing.values()))
            raise error

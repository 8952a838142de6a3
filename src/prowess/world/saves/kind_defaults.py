"""Applies a kind's edits to its actors, wherever they still have the old authored value."""

from functools import lru_cache
from typing import NamedTuple, TypedDict

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.enums import NONE, GrantRemovalPolicy, Lifetime
from prowess.world.saves.migration import filter_rows
from prowess.world.saves.name_mapping import NameMapping
from prowess.world.state.columns import pack_owner_keys, select_rows
from prowess.world.state.schema import Array, Columns, State, count_rows, create_zero_columns

BODY_DEFAULTS = ("radius", "root_motion_scale", "team")
"""The fields that both `ActorKind` and the `actors` table have."""


class KindValues(TypedDict):
    attributes: dict[str, float]  # only those that differ from the attribute's own base
    body: dict[str, float]
    abilities: dict[str, int]
    tags: list[str]
    effects: list[str]


class AuthoredValues(TypedDict):
    attributes: dict[str, float]
    kinds: dict[str, KindValues]


class KindChanges(NamedTuple):
    """The edits that need kernel requests."""

    added_effects: list[tuple[int, Array]]  # an effect's index, and actor ids
    revoked_instances: list[tuple[int, int]]  # an actor's id, and a running ability's id


@lru_cache(maxsize=8)
def get_authored_values(catalog: Catalog) -> AuthoredValues:
    tables, kinds = catalog.tables, dict[str, KindValues]()
    defaults = tables["attributes"]["default"]
    for name, kind in zip(catalog.kinds, tables["kinds"], strict=True):
        bases = tables["numbers"][kind["first_base_value"] :][: len(defaults)]
        grants = tables["grant_defs"][slice(*kind["grants"].item())]
        kinds[name] = {
            "attributes": {
                catalog.attributes[index]: float(bases[index])
                for index in np.flatnonzero(bases != defaults).tolist()
            },
            "body": {field: float(kind[field]) for field in BODY_DEFAULTS},
            "abilities": {catalog.abilities[row["ability"]]: int(row["level"]) for row in grants},
            "tags": [catalog.tags[tag] for tag in tables["ids"][slice(*kind["tags"].item())]],
            "effects": [
                catalog.effects[effect] for effect in tables["ids"][slice(*kind["effects"].item())]
            ],
        }
    attributes = dict(zip(catalog.attributes, defaults.tolist(), strict=True))
    return {"attributes": attributes, "kinds": kinds}


def _update_values(column: Array, rows: Array, old_value: float, new_value: float) -> None:
    column[rows[column[rows] == old_value]] = new_value


def _append_rows(state: State, table: str, owners: Array, **values: int) -> None:
    """Add a row for each of `owners`, before their other rows, which may shadow it."""
    rows = create_zero_columns(table, len(owners))
    for key, value in {"owner": owners, **values}.items():
        rows[key][:] = value
    merged: Columns = {key: np.append(rows[key], column) for key, column in state[table].items()}
    state[table] = select_rows(merged, np.argsort(merged["owner"], kind="stable"))


class _KindUpdater:
    """Edits a migrated state, in which every index belongs to `catalog`."""

    def __init__(self, state: State, catalog: Catalog, name_mapping: NameMapping) -> None:
        self.state, self.catalog, self.name_mapping = state, catalog, name_mapping
        self.changes = KindChanges([], [])
        for table in ("actors", "attributes", "grants"):  # decoded columns are read-only
            state[table] = {key: column.copy() for key, column in state[table].items()}

    def rename_keys[T](self, group: str, values: dict[str, T]) -> dict[str, T]:
        """Return the entries of `values` whose asset still exists, under its current name."""
        names = getattr(self.catalog, group)
        renamed = ((self.name_mapping.get_current_name(group, key), key) for key in values)
        return {name: values[key] for name, key in renamed if name is not None and name in names}

    def update_bases(self, actors: Array, old: dict[str, float], new: dict[str, float]) -> None:
        attributes = self.catalog.attributes
        for name, old_value in self.rename_keys("attributes", old).items():
            if old_value != new[name]:
                rows = actors * len(attributes) + attributes.id(name)
                _update_values(self.state["attributes"]["base"], rows, old_value, new[name])

    def update_abilities(self, actors: Array, old: dict[str, int], new: dict[str, int]) -> None:
        state, old = self.state, self.rename_keys("abilities", old)
        for name in reversed(old | new):
            if old.get(name) == new.get(name):
                continue
            grants, ability = state["grants"], self.catalog.abilities.id(name)
            is_permanent = (grants["ability"] == ability) & (grants["holder"] == 0)
            is_permanent &= np.isin(grants["owner"], actors)
            if name not in old:
                owners = np.setdiff1d(actors, grants["owner"][is_permanent])
                _append_rows(
                    state, "grants", owners, ability=ability, level=new[name],
                    on_removal=GrantRemovalPolicy.KEEP,
                )  # fmt: skip
            elif name in new:
                _update_values(grants["level"], np.flatnonzero(is_permanent), old[name], new[name])
            else:
                self._revoke_grants(ability, is_permanent & (grants["level"] == old[name]))

    def _revoke_grants(self, ability: int, mask: Array) -> None:
        state, runs = self.state, self.state["runs"]
        owners = state["grants"]["owner"][mask]
        filter_rows(state, "grants", ~mask)
        is_revoked = (runs["ability"] == ability) & np.isin(runs["owner"], owners)
        is_revoked &= ~np.isin(
            pack_owner_keys(runs, "ability"), pack_owner_keys(state["grants"], "ability")
        )
        actor_ids = state["actors"]["id"][runs["owner"][is_revoked]].tolist()
        self.changes.revoked_instances.extend(
            zip(actor_ids, runs["id"][is_revoked].tolist(), strict=True)
        )

    def update_tags(self, actors: Array, old: list[str], new: list[str]) -> None:
        state = self.state
        for name in sorted(self.rename_keys("tags", dict.fromkeys(old)).keys() ^ set(new)):
            tag, rows = self.catalog.tags.id(name), state["loose_tags"]
            has_tag = (rows["tag"] == tag) & np.isin(rows["owner"], actors)
            if name in new:
                owners = np.setdiff1d(actors, rows["owner"][has_tag])
                _append_rows(state, "loose_tags", owners, tag=tag, count=1)
            else:
                state["loose_tags"] = rows | {"count": rows["count"] - has_tag}
                filter_rows(state, "loose_tags", state["loose_tags"]["count"] > 0)

    def update_effects(self, actors: Array, old: list[str], new: list[str]) -> None:
        """Only infinite effects follow the kind. The others belong to the moment of the spawn."""
        state, ids = self.state, self.state["actors"]["id"]
        old_names = self.rename_keys("effects", dict.fromkeys(old))
        for name in dict.fromkeys([*old_names, *new]):
            effect, rows = self.catalog.effects.id(name), state["effects"]
            is_infinite = self.catalog.tables["effects"]["lifetime"][effect] == Lifetime.INFINITE
            if not is_infinite or (name in old_names and name in new):
                continue
            matches = np.flatnonzero((rows["effect"] == effect) & np.isin(rows["owner"], actors))
            matches = matches[rows["source"][matches] == ids[rows["owner"][matches]]]
            owners, first_matches = np.unique(rows["owner"][matches], return_index=True)
            if name in new:
                self.changes.added_effects.append((effect, ids[np.setdiff1d(actors, owners)]))
            else:
                keep_mask = np.ones(count_rows(rows), bool)
                keep_mask[matches[first_matches]] = False
                filter_rows(state, "effects", keep_mask)


def apply_kind_edits(
    state: State, stored: AuthoredValues | None, name_mapping: NameMapping, catalog: Catalog
) -> KindChanges:
    """Update the migrated `state` from the `stored` authored values to those of `catalog`."""
    current = get_authored_values(catalog)
    if stored is None or (stored == current and name_mapping.is_identity):
        return KindChanges([], [])
    updater = _KindUpdater(state, catalog, name_mapping)
    columns = state["actors"]

    def find_actors(kind_index: int) -> Array:
        return np.flatnonzero((columns["kind"] == kind_index) & (columns["id"] > 0))

    updater.update_bases(find_actors(NONE), stored["attributes"], current["attributes"])
    used_kinds = set(np.unique(columns["kind"]).tolist())
    for name, old in updater.rename_keys("kinds", stored["kinds"]).items():
        if catalog.kinds.id(name) not in used_kinds:
            continue
        actors, new = find_actors(catalog.kinds.id(name)), current["kinds"][name]
        updater.update_bases(
            actors,
            stored["attributes"] | old["attributes"],
            current["attributes"] | new["attributes"],
        )
        for field, value in new["body"].items():
            _update_values(columns[field], actors, old["body"].get(field, value), value)
        updater.update_abilities(actors, old["abilities"], new["abilities"])
        updater.update_tags(actors, old["tags"], new["tags"])
        updater.update_effects(actors, old["effects"], new["effects"])
    return updater.changes

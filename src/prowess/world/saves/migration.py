"""Save migration: remap a save's indices to those of the current catalog, by name."""

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.enums import NONE, VariableKey
from prowess.world.saves.name_mapping import DROPPED, NameMapping
from prowess.world.state.columns import pack_owner_keys, select_rows
from prowess.world.state.schema import (
    ITEM_NAME_GROUPS,
    NOTIFICATION_KIND,
    NOTIFICATION_NAME_GROUPS,
    PERSISTENT_VARIABLE_TABLES,
    SUBJECT_NAME_GROUPS,
    TABLES,
    Array,
    State,
    count_rows,
    has_request_type,
)

# Tables whose rows are dropped with the asset in this column. Parents precede their children.
_ASSET_COLUMNS = {
    "loose_tags": "tag",
    "states": "state",
    "grants": "ability",
    "effects": "effect",
    "runs": "ability",
    "waits": "wait",
    "playbacks": "montage",
    "links": "section",
    "timers": "caster",
    "projectiles": "delivery",
}


def filter_rows(state: State, table: str, keep_mask: Array) -> None:
    """Keep only the rows of `table` in `keep_mask`, and cascade to child tables."""
    if keep_mask.all():
        return
    state[table] = select_rows(state[table], keep_mask)
    new_indices = (np.cumsum(keep_mask) - 1).astype(np.int32)
    for child, schema in TABLES.items():
        if schema.parent == table:
            filter_rows(state, child, keep_mask[state[child]["owner"]])
            state[child] = state[child] | {"owner": new_indices[state[child]["owner"]]}


def _remap_column(
    state: State, name_mapping: NameMapping, table: str, key: str, is_required: bool = True
) -> Array:
    column = name_mapping.remap_indices(
        TABLES[table].fields[key].name_group, state[table][key], is_required
    )
    state[table] = state[table] | {key: column}
    return column


def _migrate_variables(state: State, name_mapping: NameMapping, table: str) -> None:
    keys, values = state[table]["key"], state[table]["value"].copy()
    is_value, is_ability = keys < 0, keys == VariableKey.ABILITY
    values[is_ability] = name_mapping.remap_indices(
        "abilities", values[is_ability].astype(int), False
    )
    mapped = np.empty_like(keys)
    mapped[is_value] = name_mapping.remap_indices("values", -1 - keys[is_value])
    mapped[~is_value] = name_mapping.remap_indices("terms", keys[~is_value])
    state[table] = state[table] | {"key": np.where(is_value, -1 - mapped, mapped), "value": values}
    filter_rows(state, table, mapped != DROPPED)


def migrate_requests(state: State, name_mapping: NameMapping) -> Array:
    """Return a mask of the requests whose asset still exists. The caller removes the others."""
    rows, variables = state["requests"], state["request_values"]
    subjects, values = rows["subject"].copy(), variables["value"].copy()
    keep_mask, keep_item_mask = (
        np.ones(count_rows(rows), bool),
        np.ones(count_rows(variables), bool),
    )
    for group, request_types in SUBJECT_NAME_GROUPS.items():
        mask = has_request_type(rows, request_types)
        subjects[mask] = name_mapping.remap_indices(group, subjects[mask])
        keep_mask[mask] = subjects[mask] != DROPPED
    for group, request_types in ITEM_NAME_GROUPS.items():
        mask = has_request_type(rows, request_types)[variables["owner"]] & (
            variables["key"] == VariableKey.ITEM
        )
        values[mask] = name_mapping.remap_indices(group, values[mask].astype(int), False)
        keep_item_mask[mask] = values[mask] != DROPPED
    state["requests"] = rows | {"subject": subjects}
    state["request_values"] = variables | {"value": values}
    filter_rows(state, "request_values", keep_item_mask)
    _migrate_variables(state, name_mapping, "request_values")
    _remap_column(state, name_mapping, "requests", "ability", False)
    return keep_mask


def _migrate_actors(state: State, name_mapping: NameMapping, catalog: Catalog) -> Array:
    actors = state["actors"]
    is_alive, count = actors["id"] > 0, count_rows(actors)
    name_mapping.remap_indices("kinds", actors["kind"][is_alive])
    kinds = _remap_column(state, name_mapping, "actors", "kind", False)
    _remap_column(state, name_mapping, "tags", "tag", False)
    filter_rows(state, "tags", state["tags"]["tag"] != DROPPED)

    old_attribute_count, attribute_count = (
        len(name_mapping.stored_names["attributes"]),
        len(catalog.attributes),
    )
    columns = name_mapping.remap_indices(
        "attributes", np.arange(old_attribute_count), bool(is_alive.any())
    )
    if old_attribute_count != attribute_count or (columns != np.arange(attribute_count)).any():
        starts = catalog.tables["kinds"]["first_base_value"][:, None] + np.arange(attribute_count)
        bases = np.vstack(
            [catalog.tables["numbers"][starts], catalog.tables["attributes"]["default"]]
        )
        migrated = {}
        for field, old_column in state["attributes"].items():
            values, keep_mask = bases[kinds], columns != DROPPED
            values[:, columns[keep_mask]] = old_column.reshape(count, old_attribute_count)[
                :, keep_mask
            ]
            migrated[field] = values.reshape(-1)
        state["attributes"] = migrated

    controls = state["controls"] = dict(state["controls"])
    for key in ("buttons", "buttons_seen"):
        old_column, controls[key] = controls[key], np.zeros_like(controls[key])
        for old_bit, new_bit in enumerate(name_mapping.index_maps["buttons"][:-1].tolist()):
            if new_bit != DROPPED:
                controls[key] |= (old_column >> old_bit & 1) << new_bit
    return actors["id"][is_alive & (kinds == DROPPED) & (actors["kind"] != NONE)]


def _remove_owned_effects(state: State, dropped_instances: Array) -> None:
    """Remove the `while_active` effects of the ability instances in `dropped_instances`."""
    owned_effects = select_rows(
        state["run_effects"], dropped_instances[state["run_effects"]["owner"]]
    )
    owned_effects["owner"] = state["runs"]["owner"][owned_effects["owner"]]
    if count_rows(owned_effects):
        filter_rows(
            state,
            "effects",
            ~np.isin(pack_owner_keys(state["effects"], "id"), pack_owner_keys(owned_effects, "id")),
        )


def migrate_state(state: State, name_mapping: NameMapping, catalog: Catalog) -> Array:
    """Migrate `state` in place. Return the ids of the actors whose kind is dropped."""
    dropped_actor_ids = _migrate_actors(state, name_mapping, catalog)
    filter_rows(
        state, "playbacks", _remap_column(state, name_mapping, "playbacks", "ability") != DROPPED
    )
    for table, key in _ASSET_COLUMNS.items():
        keep_mask = _remap_column(state, name_mapping, table, key) != DROPPED
        if table == "runs":
            _remove_owned_effects(state, ~keep_mask)
        filter_rows(state, table, keep_mask)
    _remap_column(state, name_mapping, "playbacks", "section")
    _remap_column(state, name_mapping, "playbacks", "jump_section")
    has_link = state["links"]["next"] != NONE
    filter_rows(
        state, "links", ~has_link | (_remap_column(state, name_mapping, "links", "next") != DROPPED)
    )
    _remap_column(state, name_mapping, "projectiles", "ability", False)

    notifications = state["notes"]
    subjects = notifications["subject"].copy()
    for kind, group in NOTIFICATION_NAME_GROUPS.items():
        has_kind = notifications["kind"] == NOTIFICATION_KIND.get_code(kind)
        subjects[has_kind] = name_mapping.remap_indices(group, subjects[has_kind], False)
    state["notes"] = notifications | {"subject": subjects}
    filter_rows(state, "notes", subjects != DROPPED)

    for table in PERSISTENT_VARIABLE_TABLES:
        _migrate_variables(state, name_mapping, table)
    filter_rows(state, "requests", migrate_requests(state, name_mapping))
    name_mapping.check_no_missing_assets()
    return dropped_actor_ids

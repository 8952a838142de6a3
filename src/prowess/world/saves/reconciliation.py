"""Makes validated tables consistent with the catalog, so that every index in them is safe to use.

An unmodified save that is loaded under its own catalog does not change.
"""

import numpy as np

from prowess.bake import Catalog
from prowess.kernel.layout.enums import NONE, CasterMode, GrantRemovalPolicy, Lifetime
from prowess.kernel.layout.state import ActivationState
from prowess.world.saves.migration import filter_rows
from prowess.world.saves.validation import get_actor_times
from prowess.world.state.columns import expand_ranges, pack_owner_keys, select_rows
from prowess.world.state.export import get_timer_ranges
from prowess.world.state.schema import (
    ACTIVATION_STATE,
    MAX_ID,
    Array,
    State,
    count_rows,
    create_zero_columns,
)


def _find_indices(values: Array, search_keys: Array) -> Array:
    """Return the index in `values` of each of `search_keys`, or NONE."""
    if len(values) == 0:
        return np.full(len(search_keys), NONE)
    order = np.argsort(values, kind="stable")
    indices = order[np.searchsorted(values, search_keys, sorter=order).clip(max=len(values) - 1)]
    return np.where(values[indices] == search_keys, indices, NONE)


def _is_in_ranges(indices: Array, ranges: Array) -> Array:
    return (ranges["start"] <= indices) & (indices < ranges["stop"])


def _reconcile_effects(state: State, catalog: Catalog) -> None:
    is_persistent = catalog.tables["effects"]["lifetime"] != Lifetime.INSTANT
    filter_rows(state, "effects", is_persistent[state["effects"]["effect"]])
    grants, effects = state["grants"], state["effects"]
    effect_grants = np.flatnonzero(grants["holder"])
    if len(effect_grants):
        active_effects = pack_owner_keys(effects, "id")[
            effects["switch"] == ACTIVATION_STATE.get_code(ActivationState.ACTIVE)
        ]
        is_orphaned = np.zeros(count_rows(grants), bool)
        is_orphaned[effect_grants] = ~np.isin(
            pack_owner_keys(grants, "holder")[effect_grants], active_effects
        )
        state["grants"] = grants | {"holder": np.where(is_orphaned, 0, grants["holder"])}
        filter_rows(
            state, "grants", ~is_orphaned | (grants["on_removal"] == GrantRemovalPolicy.KEEP)
        )


def _reconcile_loose_tags(state: State) -> None:
    """Sort and merge the rows: renames can reorder tags, and map two tags to one."""
    rows = state["loose_tags"]
    if count_rows(rows) < 2:
        return
    keys = pack_owner_keys(rows, "tag")
    if (keys[1:] <= keys[:-1]).any():
        _, first, merged_indices = np.unique(keys, return_index=True, return_inverse=True)
        counts = np.bincount(merged_indices, rows["count"]).clip(max=MAX_ID).astype(np.int32)
        state["loose_tags"] = select_rows(rows, first) | {"count": counts}


def _reconcile_waits(state: State, catalog: Catalog, new_wait_mask: Array) -> None:
    instances, wait_ranges = state["runs"], catalog.tables["abilities"]["waits"]
    if not (count_rows(state["waits"]) or new_wait_mask.any()):
        return
    indices = _find_indices(
        pack_owner_keys(instances, "id"), pack_owner_keys(state["waits"], "run")
    )
    filter_rows(state, "waits", indices != NONE)
    abilities = instances["ability"][indices[indices != NONE]]
    filter_rows(state, "waits", _is_in_ranges(state["waits"]["wait"], wait_ranges[abilities]))
    if not new_wait_mask.any():
        return
    counts = (wait_ranges["stop"] - wait_ranges["start"])[instances["ability"]]
    waits = expand_ranges(wait_ranges["start"][instances["ability"]], counts)
    owners = np.repeat(np.arange(count_rows(instances)), counts)[new_wait_mask[waits]]
    new_rows = create_zero_columns("waits", len(owners))
    new_rows |= {
        "owner": instances["owner"][owners],
        "run": instances["id"][owners],
        "wait": waits[new_wait_mask[waits]],
    }
    new_rows["amount"][:] = np.nan  # tells the kernel to start the wait
    rows = {key: np.append(column, new_rows[key]) for key, column in state["waits"].items()}
    state["waits"] = select_rows(rows, np.lexsort((rows["wait"], rows["run"], rows["owner"])))


def _reconcile_playbacks(state: State, catalog: Catalog) -> None:
    """Keep each playhead in its section, or at its time if that section was removed."""
    rows, sections = state["playbacks"], catalog.tables["sections"]
    if not count_rows(rows):
        return
    montages = catalog.tables["montages"][rows["montage"]]
    section_ranges, last_position = montages["sections"], np.maximum(montages["length"] - 1, 0)
    section = rows["section"].copy()
    # A playhead can rest in an empty section only if it is the first, before the first advance.
    is_skipped = (sections["start"] == sections["stop"])[section] & (
        section != section_ranges["start"]
    )
    is_invalid = ~_is_in_ranges(section, section_ranges) | is_skipped
    for montage in np.unique(rows["montage"][is_invalid]):
        mask = is_invalid & (rows["montage"] == montage)
        first, stop = catalog.tables["montages"]["sections"][montage].item()
        ends, times = (
            sections["stop"][first : stop - 1],
            np.minimum(rows["position"], last_position),
        )
        section[mask] = first + np.searchsorted(ends, times[mask], "right")
    is_section_jump = _is_in_ranges(rows["jump_section"], section_ranges) & rows["jump_announces"]
    past_end = montages["length"] + rows["jump_section"] - section_ranges["start"]
    start, stop = sections["start"][section], sections["stop"][section]
    state["playbacks"] = rows | {
        "section": section,
        "position": np.maximum(np.minimum(rows["position"], stop - 1), start),
        "jump": np.where(is_section_jump, past_end, np.minimum(rows["jump"], last_position)),
    }
    links = state["links"]
    ranges = section_ranges[links["owner"]]
    is_next_valid = _is_in_ranges(links["next"], ranges) | (links["next"] == NONE)
    filter_rows(state, "links", _is_in_ranges(links["section"], ranges) & is_next_valid)


def _reconcile_timers(state: State, catalog: Catalog) -> None:
    """Create one timer for each `every` caster of an actor's kind. A new one is due immediately."""
    if not (catalog.tables["casters"]["mode"] == int(CasterMode.EVERY)).any():
        state["timers"] = create_zero_columns("timers")
        return
    actors, ranges = state["actors"], get_timer_ranges(catalog)
    first, stop = ranges[np.where(actors["id"] > 0, actors["kind"], NONE)].T
    owners = np.repeat(np.arange(count_rows(actors)), stop - first)
    expected_timers = {"owner": owners, "caster": expand_ranges(first, stop - first)}
    indices = _find_indices(
        pack_owner_keys(state["timers"], "caster"), pack_owner_keys(expected_timers, "caster")
    )
    due_times = get_actor_times(state)[owners]
    due_times[indices != NONE] = state["timers"]["due"][indices[indices != NONE]]
    state["timers"] = expected_timers | {"due": due_times}


def reconcile_state(state: State, catalog: Catalog, new_wait_mask: Array) -> None:
    _reconcile_effects(state, catalog)
    _reconcile_loose_tags(state)
    _reconcile_waits(state, catalog, new_wait_mask)
    _reconcile_playbacks(state, catalog)
    _reconcile_timers(state, catalog)

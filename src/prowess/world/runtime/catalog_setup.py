"""Initialises the tables and flags that are derived from a catalog."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from prowess.bake import Catalog
from prowess.bake.fast_paths import (
    compute_ability_infos,
    compute_fast_paths,
    compute_tag_tests,
    find_formula_inputs,
)
from prowess.bake.formula_steps import compute_formula_steps
from prowess.kernel.layout.catalog import Magnitude
from prowess.kernel.layout.enums import (
    NONE,
    QUERY_TRUE,
    ActionType,
    GrantRemovalPolicy,
    Opcode,
    ReactionCause,
    TermType,
)
from prowess.kernel.layout.state import CELL_WORDS, GRANT_WORDS, DirtyFlag, Grant, TagCount
from prowess.world.runtime.buffers import Buffer, get_dtype
from prowess.world.runtime.storage import Storage, StorageTemplate, create_blank_template

_templates: WeakKeyDictionary[Catalog, StorageTemplate] = WeakKeyDictionary()


def _replace_rows(buffer: Buffer, rows: NDArray[Any]) -> None:
    buffer.resize(len(rows) + 1, 0)
    buffer.rows[: len(rows)] = rows
    buffer.header.count = len(rows)


def _write_ability_flags(storage: Storage, catalog: Catalog) -> None:
    tables, catalog_flags = catalog.tables, storage.catalog_flags
    opcodes, abilities, actions = tables["code"]["op"], tables["abilities"], tables["actions"]
    catalog_flags.reads_clock = bool(np.isin(opcodes, (Opcode.TIME, Opcode.TIME_LEFT)).any())
    catalog_flags.reads_elapsed = catalog_flags.reads_clock or bool(
        (opcodes == Opcode.ELAPSED).any()
    )
    catalog_flags.has_live_delays = bool(tables["waits"]["is_live"].any())
    activated = actions["asset_index"][actions["kind"] == ActionType.ACTIVATE]
    reads_target = abilities["reads_target"]
    catalog_flags.actions_read_targets = bool(reads_target[activated].any())
    catalog_flags.casters_read_targets = bool(reads_target[tables["casters"]["ability"]].any())
    catalog_flags.has_variable_charges = bool(abilities["has_variable_charges"].any())
    if catalog_flags.has_variable_charges:
        # A cooldown holds its tags only while no charge is left.
        inputs = find_formula_inputs(tables, abilities["charges"])
        catalog_flags.dirty_on_any_change |= inputs.time * DirtyFlag.CONDITIONS
        catalog_flags.dirty_on_tag_change |= inputs.tags * DirtyFlag.CONDITIONS
        catalog_flags.dirty_on_effect_change |= inputs.effects * DirtyFlag.CONDITIONS
        dirty_flags = storage.shared["on_value_change"].used_rows
        dirty_flags[inputs.attributes] |= int(DirtyFlag.CONDITIONS)


def write_catalog_flags(storage: Storage, catalog: Catalog) -> None:
    """Write the flags and fast paths that let the kernel skip features that `catalog` lacks."""
    tables, catalog_flags = catalog.tables, storage.catalog_flags
    inputs = find_formula_inputs(tables, tables["states"]["when"])
    catalog_flags.states_read_time = inputs.time
    catalog_flags.dirty_on_any_change = inputs.time * DirtyFlag.STATES
    catalog_flags.dirty_on_tag_change = inputs.tags * DirtyFlag.STATES
    catalog_flags.dirty_on_effect_change = inputs.effects * DirtyFlag.STATES
    _replace_rows(storage.shared["on_value_change"], inputs.attributes * int(DirtyFlag.STATES))
    catalog_flags.tracks_gained_states = bool((tables["states"]["gained_term"] != NONE).any())
    catalog_flags.states_read_clock = inputs.clock
    _write_ability_flags(storage, catalog)
    catalog_flags.has_side_rows = len(tables["waits"]) > 0 or any(
        tables["effects"][key]["stop"].any() for key in ("cues", "stored_terms")
    )
    catalog_flags.has_pushes = bool(tables["effects"]["pushes"].any())
    catalog_flags.has_tactics = bool(tables["kinds"]["has_tactics"].any())
    catalog_flags.has_movement = catalog_flags.has_tactics or bool(
        tables["kinds"]["has_movement"].any()
    )
    catalog_flags.has_collisions = bool(tables["kinds"]["collides"].any())
    catalog_flags.has_reactions = len(tables["reactions"]) > 0
    causes = tables["reactions"]["cause"].tolist()
    catalog_flags.has_activated_reactions = ReactionCause.ACTIVATED in causes
    catalog_flags.has_gaining_reactions = ReactionCause.GAINING in causes
    catalog_flags.has_removal_actions = bool(tables["effects"]["on_remove"]["stop"].any())
    catalog_flags.has_indirect_actions = catalog_flags.has_removal_actions or any(
        tables["states"][key]["stop"].any() for key in ("on_gain", "on_loss")
    )
    catalog_flags.has_inherited_terms = bool(tables["terms"]["is_inherited"].any())
    catalog_flags.reads_ability_tags = TermType.ABILITY_TAG in tables["terms"]["term_type"].tolist()
    catalog_flags.checks_targets = bool(
        tables["states"]["untargetable"].any()
        or (tables["abilities"]["require_target"] != QUERY_TRUE).any()
    )
    on_value_change = storage.shared["on_value_change"].used_rows
    _replace_rows(storage.shared["fast_paths"], compute_fast_paths(tables, on_value_change))
    _replace_rows(storage.shared["ability_infos"], compute_ability_infos(tables))
    _replace_rows(storage.shared["tag_tests"], compute_tag_tests(tables))
    formulas = [item for each in catalog.encounters.values() for item in each.list_formulas()]
    encounter_table = np.array(formulas, np.dtype(Magnitude))
    formula_steps, first_steps = compute_formula_steps(tables | {"encounters": encounter_table})
    _replace_rows(storage.shared["formula_steps"], formula_steps)
    _replace_rows(storage.shared["first_steps"], first_steps)


def write_shared_lists(storage: Storage, catalog: Catalog) -> None:
    """Write the initial grants and tags of each kind, which its actors share copy-on-write."""
    tables, heap = catalog.tables, storage.shared["heap"]
    lists: list[NDArray[Any]] = []
    for kind in tables["kinds"]:
        definitions = tables["grant_defs"][slice(*kind["grants"].item())]
        grants = [
            (grant["ability"], max(grant["level"], 1), 0, GrantRemovalPolicy.KEEP)
            for grant in definitions
        ]
        tags, counts = np.unique(tables["ids"][slice(*kind["tags"].item())], return_counts=True)
        lists.append(np.array(grants, get_dtype(Grant)))
        lists.append(np.array(list(zip(tags, counts, counts, strict=True)), get_dtype(TagCount)))
    word_count = sum(len(items) for items in lists) * GRANT_WORDS
    storage.request_capacity("heap", heap.header.count + word_count + 2 * CELL_WORDS)
    storage.grow_tables()
    for heap_list, items in zip(storage.shared["shared_lists"].rows, lists, strict=False):
        start = heap.header.count
        heap_list["start"], heap_list["count"] = start // GRANT_WORDS, len(items)
        heap.header.count += len(items) * GRANT_WORDS
        heap.rows[start : heap.header.count] = items.view(np.int64)
    heap.header.count += -heap.header.count % (2 * CELL_WORDS)


def get_storage_template(catalog: Catalog) -> StorageTemplate:
    """Return the initial tables of a world with `catalog`, which are computed once."""
    template = _templates.get(catalog)
    if template is None:
        storage = Storage(create_blank_template(catalog), 1)
        write_catalog_flags(storage, catalog)
        write_shared_lists(storage, catalog)
        template = _templates[catalog] = storage.create_template()
    return template

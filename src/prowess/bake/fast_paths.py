"""Static analysis of a catalog, to find the steps that the kernel can skip."""

from ctypes import c_int64
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prowess.kernel.layout.enums import (
    NEVER,
    NONE,
    QUERY_FALSE,
    QUERY_TRUE,
    Lifetime,
    MaxChangePolicy,
    ModifierOperation,
    Opcode,
    ReactionCause,
    StackExpiryPolicy,
    TermType,
)
from prowess.kernel.layout.fast_paths import AbilityInfo, FastPathInfo, TagTest
from prowess.kernel.layout.time_units import convert_to_flicks

Mask = NDArray[np.bool_]
_EFFECT_TERM_TYPES = (TermType.STACKS, TermType.OWN_STACKS, TermType.ABSORB)
_CONTEXT_FREE_TERM_TYPES = (TermType.CURRENT, TermType.BASE, TermType.QUERY)
_CONTEXT_OPCODES = (
    Opcode.LOAD_VARIABLE, Opcode.READ_TARGET, Opcode.STACKS, Opcode.ELAPSED, Opcode.DISTANCE,
    Opcode.RANDOM, Opcode.CAPTURE,
)  # fmt: skip
_TIME_TERM_TYPES = (TermType.REMAINING, TermType.OWN_REMAINING)


def _are_ranges_empty(rows: NDArray[Any], *ranges: str) -> Mask:
    return np.logical_and.reduce([rows[name]["start"] == rows[name]["stop"] for name in ranges])


def _is_constant(magnitudes: NDArray[Any]) -> Mask:
    return _are_ranges_empty(magnitudes, "code")


def _count_context_reads(tables: dict[str, NDArray[Any]]) -> NDArray[np.int64]:
    """Return the number of instructions before each row of `code` that are not context-free."""
    code = tables["code"]
    reads_context = np.isin(code["op"], _CONTEXT_OPCODES)
    is_read = code["op"] == Opcode.READ
    term_types = tables["terms"]["term_type"][code["operand"][is_read]]
    reads_context[is_read] = ~np.isin(term_types, _CONTEXT_FREE_TERM_TYPES)
    return np.concatenate([[0], np.cumsum(reads_context)])


def _convert_constants_to_flicks(magnitudes: NDArray[Any]) -> NDArray[np.int64]:
    constants = magnitudes["constant"].tolist()
    return np.array([convert_to_flicks(seconds) for seconds in constants], np.int64)


def _expand_ranges(ranges: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return, for each item of each range, the index of that range and the item's row."""
    counts = ranges["stop"] - ranges["start"]
    owners = np.repeat(np.arange(len(ranges)), counts)
    return owners, np.arange(len(owners)) + (ranges["start"] - np.cumsum(counts) + counts)[owners]


def _combine_bits(
    owners: NDArray[Any], bit_indices: NDArray[Any], words: NDArray[Any], masks: NDArray[Any]
) -> Mask:
    """Set each owner's word of `tag_bits` and its mask. Return False where one word is too few."""
    words[owners] = bit_indices >> 6
    np.bitwise_or.at(masks, owners, np.left_shift(1, bit_indices.astype(np.int64) & 63))
    return np.bincount(owners[words[owners] != bit_indices >> 6], minlength=len(words)) == 0


def _find_simple_activations(tables: dict[str, NDArray[Any]], fast_paths: NDArray[Any]) -> None:
    effects = tables["effects"]
    owners, rows = _expand_ranges(effects["grant_tags"])
    tag_indices = tables["ids"][rows]
    is_simple = _combine_bits(owners, tag_indices, fast_paths["tag_word"], fast_paths["tag_mask"])
    tags = tables["tags"][tag_indices]
    is_simple[owners[tags["is_watched"] | tags["has_triggers"]]] = False
    tag_counts = np.bincount(owners, minlength=len(effects))
    fast_paths["has_simple_activation"] = (
        is_simple
        & (np.bitwise_count(fast_paths["tag_mask"].astype(np.uint64)) == tag_counts)
        & _are_ranges_empty(effects, "grants")
        & (effects["ability_property_mask"] == 0)
    )


def _find_direct_writes(
    tables: dict[str, NDArray[Any]], fast_paths: NDArray[Any], on_value_change: NDArray[Any]
) -> None:
    effects = tables["effects"]
    owners, rows = _expand_ranges(effects["modifiers"])
    attribute_indices = tables["modifiers"]["attribute"][rows]
    attributes = tables["attributes"][attribute_indices]
    lock_owners, lock_rows = _expand_ranges(attributes["locking_states"])
    state_bits = tables["catalog_info"]["tag_count"][0] + tables["ids"][lock_rows]
    is_direct = _combine_bits(
        owners[lock_owners], state_bits, fast_paths["lock_word"], fast_paths["lock_mask"]
    )
    needs_general_write = (
        attributes["derived"]
        | (attributes["on_max_change"] != MaxChangePolicy.CLAMP)
        | ~_are_ranges_empty(attributes, "adjusted_attributes")
    )
    is_direct[owners[needs_general_write]] = False
    fast_paths["writes_directly"] = (
        is_direct
        & fast_paths["only_adds"]
        & ~_are_ranges_empty(effects, "modifiers")
        & _are_ranges_empty(effects, "cues")
        & ~effects["pushes"]
    )
    fast_paths["modifiers"] = effects["modifiers"]
    attribute_bits = np.left_shift(1, attribute_indices & 15).astype(np.uint16)
    np.bitwise_or.at(fast_paths["written_mask"], owners, attribute_bits)
    np.bitwise_or.at(fast_paths["write_dirty_flags"], owners, on_value_change[attribute_indices])
    is_held = ~(effects["periodic"] | (effects["lifetime"] == Lifetime.INSTANT))
    fast_paths["active_modifier_mask"] = fast_paths["written_mask"] * is_held


def compute_fast_paths(
    tables: dict[str, NDArray[Any]], on_value_change: NDArray[Any]
) -> NDArray[Any]:
    """Return `fast_paths`. `on_value_change` holds the dirty flags that each attribute sets."""
    effects = tables["effects"]
    owners, modifier_rows = _expand_ranges(effects["modifiers"])
    effect_modifiers = tables["modifiers"][modifier_rows]
    counts = np.bincount(owners, minlength=len(effects))

    def all_modifiers(condition: Mask) -> Mask:
        return np.bincount(owners[~condition], minlength=len(effects)) == 0

    context_read_counts = _count_context_reads(tables)

    def is_context_free(magnitudes: NDArray[Any]) -> Mask:
        code = magnitudes["code"]
        return np.equal(context_read_counts[code["start"]], context_read_counts[code["stop"]])

    repeats_attribute = np.zeros(len(effect_modifiers), bool)
    repeats_attribute[1:] = (np.diff(effect_modifiers["attribute"]) == 0) & (np.diff(owners) == 0)
    unfiltered = (effect_modifiers["source_filter"] == NONE) & (
        effect_modifiers["target_filter"] == NONE
    )
    has_constant_amounts = all_modifiers(_is_constant(effect_modifiers["amount"]))
    has_reaction = effects["has_received_reaction"] | effects["has_dealt_reaction"]
    has_absorbed_value = tables["catalog_info"]["absorbed_term"][0] != NONE
    # Any execution can cause a `gaining` reaction, which receives its `absorbed`.
    has_gaining_reactions = (tables["reactions"]["cause"] == ReactionCause.GAINING).any()
    reports_absorbed = has_absorbed_value & (
        has_gaining_reactions | ~_are_ranges_empty(effects, "cues")
    )
    instant = effects["lifetime"] == Lifetime.INSTANT
    timed = effects["lifetime"] == Lifetime.TIMED
    unconditional = (
        (effects["ongoing"] == QUERY_TRUE)
        & (effects["inhibited_by"] == QUERY_FALSE)
        & (effects["remove_when"] == QUERY_FALSE)
        & (effects["charges_ability"] == NONE)
    )

    fast_paths = np.zeros(len(effects), np.dtype(FastPathInfo))
    fast_paths["only_adds"] = (
        all_modifiers(
            (effect_modifiers["operation"] == ModifierOperation.ADD)
            & unfiltered
            & ~repeats_attribute
        )
        & (has_constant_amounts | (counts == 1))
        & _are_ranges_empty(effects, "lets", "on_execute", "conditional")
        & (effects["code_calculation"] == NONE)
        & ~(has_reaction | effects["may_be_absorbed"] | reports_absorbed)
    )
    fast_paths["only_adds_constants"] = fast_paths["only_adds"] & has_constant_amounts
    fast_paths["only_adds_context_free"] = fast_paths["only_adds"] & all_modifiers(
        is_context_free(effect_modifiers["amount"])
    )
    has_constant_duration = _is_constant(effects["duration"])
    has_constant_period = effects["periodic"] & _is_constant(effects["period"])
    fast_paths["period"] = np.where(
        has_constant_period, np.maximum(_convert_constants_to_flicks(effects["period"]), 1), 0
    )
    fast_paths["duration"] = np.where(
        timed, _convert_constants_to_flicks(effects["duration"]) * has_constant_duration, NEVER
    )
    is_simple_instance = (
        _are_ranges_empty(effects, "stored_terms", "grants", "overflow", "immune_to", "reactions")
        & (~timed | is_context_free(effects["duration"]))
        & (~has_constant_duration | (fast_paths["duration"] > 0))
        & (~effects["periodic"] | has_constant_period)
        & _is_constant(effects["stack_limit_formula"])
        & ~(effects["execute_on_apply"] | effects["overflow_deny"] | effects["overflow_clear"])
    )
    fast_paths["has_no_requirements"] = (
        _are_ranges_empty(effects, "required_keys")
        & (effects["require"] == QUERY_TRUE)
        & (effects["require_source"] == NONE)
        & (effects["remove_when"] == QUERY_FALSE)
        & _is_constant(effects["chance"])
        & (effects["chance"]["constant"] >= 1)
    )
    fast_paths["can_apply_immediately"] = (
        np.where(instant, fast_paths["only_adds"], is_simple_instance)
        & _are_ranges_empty(effects, "remove_effects", "conditional", "target_terms")
        & fast_paths["has_no_requirements"]
        & unconditional
        & ~(has_reaction | effects["has_incoming_reaction"])
    )
    fast_paths["expires_directly"] = (
        _are_ranges_empty(effects, "on_expire")
        & (effects["expiry"] != StackExpiryPolicy.REFRESH)
        & ~effects["blocks_casters"]
    )
    _find_simple_activations(tables, fast_paths)
    _find_direct_writes(tables, fast_paths, on_value_change)
    return fast_paths


def compute_ability_infos(tables: dict[str, NDArray[Any]]) -> NDArray[Any]:
    abilities = tables["abilities"]
    # The appended item is for abilities without a cost, whose index NONE is -1.
    has_no_actions = np.append(
        _are_ranges_empty(tables["effects"], "on_execute", "conditional"), True
    )
    infos = np.zeros(len(abilities), np.dtype(AbilityInfo))
    infos["needs_instance"] = (abilities["stay_active"] | abilities["explicit_commit"]) | ~(
        has_no_actions[abilities["cost"]]
        & _are_ranges_empty(
            abilities, "waits", "owned_tags", "self_effects", "while_active", "on_activate"
        )
    )
    return infos


def compute_tag_tests(tables: dict[str, NDArray[Any]]) -> NDArray[Any]:
    """Return `tag_tests`. A tag matches its descendants, whose bits follow its own."""
    stops = tables["tags"]["stop"].tolist()
    steps = tables["query_steps"].tolist()
    steps += [(tag_index, QUERY_TRUE, QUERY_FALSE) for tag_index in range(len(stops))]
    first_tests: list[tuple[int, int, int, int]] = []
    further_tests: list[tuple[int, int, int, int]] = []
    for tag_index, if_owned, if_not_owned in steps:
        bits = (1 << stops[tag_index]) - (1 << tag_index)
        for word in range((stops[tag_index] - 1) >> 6, tag_index >> 6, -1):
            further_tests.append((c_int64(bits >> 64 * word).value, word, if_owned, if_not_owned))
            if_not_owned = len(steps) + len(further_tests) - 1
        word = tag_index >> 6
        first_tests.append((c_int64(bits >> 64 * word).value, word, if_owned, if_not_owned))
    return np.array(first_tests + further_tests, np.dtype(TagTest))


class FormulaInputs(NamedTuple):
    """The kinds of change to an actor that can affect some formulas."""

    attributes: Mask
    tags: bool
    effects: bool
    time: bool
    clock: bool
    """Whether they can change with time on an actor without effects."""


def find_formula_inputs(tables: dict[str, NDArray[Any]], magnitudes: NDArray[Any]) -> FormulaInputs:
    formulas = [tables["code"][start:stop] for start, stop in magnitudes["code"]]
    code = np.concatenate([tables["code"][:0], *formulas])
    terms = tables["terms"][code["operand"][code["op"] == Opcode.READ]]
    term_types = set(terms["term_type"].tolist())
    is_read = np.zeros(len(tables["attributes"]), bool)
    is_read[
        terms["asset_index"][np.isin(terms["term_type"], (TermType.CURRENT, TermType.BASE))]
    ] = True
    has_read_dependent = [
        is_read[tables["ids"][start:stop]].any()
        for start, stop in tables["attributes"]["dependents"].tolist()
    ]
    reads_clock = bool(np.isin(code["op"], (Opcode.TIME, Opcode.TIME_LEFT, Opcode.CAPTURE)).any())
    return FormulaInputs(
        clock=reads_clock,
        attributes=is_read | np.array(has_read_dependent, bool),
        tags=TermType.QUERY in term_types,
        effects=not term_types.isdisjoint(_EFFECT_TERM_TYPES),
        time=reads_clock or not term_types.isdisjoint(_TIME_TERM_TYPES),
    )

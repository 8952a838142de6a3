"""Fills in the effect and delivery fields that depend on the whole catalog."""

from collections import defaultdict

from prowess.bake.causation import link_chains, link_reactions
from prowess.bake.context import BakeContext
from prowess.bake.deliveries import get_delivery_effects
from prowess.bake.effects import EffectBuilder
from prowess.bake.scopes import Dependencies
from prowess.bake.table_builder import EMPTY_RANGE, IndexRange, RowFields
from prowess.kernel.layout.enums import NONE, Lifetime, ModifierOperation, TermType


def link_effects(
    context: BakeContext, builders: list[EffectBuilder], state_dependencies: list[Dependencies]
) -> None:
    range_cache: dict[frozenset[int], IndexRange] = {}

    def intern_id_set(terms: set[int]) -> IndexRange:
        if not terms:
            return EMPTY_RANGE
        key = frozenset(terms)
        if key not in range_cache:
            range_cache[key] = context.tables.add_ids(sorted(key))
        return range_cache[key]

    for index, dependencies in context.hit_dependencies.items():
        builders[index].dependencies.source_terms |= dependencies.source_terms
        builders[index].dependencies.target_terms |= dependencies.target_terms
    _inherit_source_terms(builders)
    _link_state_terms(builders, state_dependencies)
    for row, dependencies in zip(context.tables["states"], state_dependencies, strict=True):
        row["source_terms"] = intern_id_set(dependencies.source_terms)
        row["target_terms"] = intern_id_set(dependencies.target_terms)
    _mark_absorbed_effects(context, builders)
    _link_listeners(context, builders)
    for builder in builders:
        if not builder.has_dependencies:
            continue
        row, dependencies = builder.row, builder.dependencies
        if dependencies.reads_elapsed_time and not dependencies.live_terms:
            # The kernel refreshes only effects that have a live term, so add an unused one.
            term = context.terms.intern_actor_term("<team>", TermType.TEAM, NONE, is_live=True)
            dependencies.live_terms.add(term)
        if dependencies.source_terms:
            row["source_terms"] = intern_id_set(dependencies.source_terms)
        if dependencies.target_terms:
            row["target_terms"] = intern_id_set(dependencies.target_terms)
        if row["lifetime"] != Lifetime.INSTANT:
            row["stored_terms"] = intern_id_set(
                dependencies.source_terms | dependencies.target_terms | dependencies.stored_terms
            )
            if dependencies.live_terms:
                row["live_terms"] = intern_id_set(dependencies.live_terms)
        if dependencies.required_keys:
            row["required_keys"] = intern_id_set(dependencies.required_keys)
    context.tables.add_rows("effects", [builder.row for builder in builders])

    for index, row in enumerate(context.tables["deliveries"]):
        terms: set[int] = set()
        for effect_index in get_delivery_effects(context, index):
            terms |= builders[effect_index].dependencies.source_terms
        row["source_terms"] = intern_id_set(terms)
    link_chains(context)
    link_reactions(context)


def _link_listeners(context: BakeContext, builders: list[EffectBuilder]) -> None:
    """Flag each effect that a wait, an immunity or a reaction can match."""
    tags_by_field: dict[str, set[str]] = defaultdict(set)
    for effect in context.project.effects.values():
        if effect.immune_to:
            tags_by_field["has_immunity"].update(effect.immune_to)
        for reaction in effect.reactions:
            if (kind := reaction.kind) in ("incoming", "received", "dealt"):
                tags_by_field[f"has_{kind}_reaction"].update(getattr(reaction, kind))
    for field, tags in tags_by_field.items():
        for builder in builders:
            if builder.all_tags and context.tags.matches_any(builder.all_tags, tags):
                builder.row[field] = True
    if context.awaited_effects:
        waits_for_any_effect = NONE in context.awaited_effects
        for index, builder in enumerate(builders):
            builder.row["has_waiters"] = index in context.awaited_effects or (
                waits_for_any_effect and not builder.is_generated
            )


def link_shared_terms(context: BakeContext) -> RowFields:
    """Return the `catalog_info` fields of absorb pools, credit and `source_owner`."""
    row = {"absorbed_key": 0, "absorbed_term": NONE, "credit_term": NONE}
    has_pools = any(effect["absorb_term"] != NONE for effect in context.tables["effects"])
    if has_pools or ("absorbed" in context.caller_values and "absorbed" not in context.let_names):
        row["absorbed_key"] = context.intern_caller_value("absorbed")
        row["absorbed_term"] = context.terms.add_marker_term("<absorbed>", TermType.MARKER)
    if any(action["credits_owner"] for action in context.tables["actions"]):
        row["credit_term"] = context.terms.add_marker_term("<credit>", TermType.MARKER)
    return {**row, "top_owner_term": context.top_owner_term}


def _link_state_terms(
    builders: list[EffectBuilder], state_dependencies: list[Dependencies]
) -> None:
    """Make every execution capture the source terms of state actions, which it may cause."""
    for dependencies in state_dependencies:
        for effect_index in dependencies.inheriting_effects:
            dependencies.source_terms |= builders[effect_index].dependencies.source_terms
    terms = set[int]().union(*(dependencies.source_terms for dependencies in state_dependencies))
    if not terms:
        return
    for builder in builders:
        executes = builder.row["lifetime"] == Lifetime.INSTANT or builder.row["periodic"]
        if executes and not builder.is_generated:
            builder.dependencies.source_terms |= terms
    _inherit_source_terms(builders)
    for dependencies in state_dependencies:
        if dependencies.inheriting_effects:  # their executions may cause other states
            dependencies.source_terms |= terms


def _mark_absorbed_effects(context: BakeContext, builders: list[EffectBuilder]) -> None:
    """Set `may_be_absorbed`, which keeps an effect off the fast paths."""
    effects, tables = context.project.effects.values(), context.tables
    tags_by_attribute: dict[int, set[str]] = defaultdict(set)
    unfiltered_attributes = set()
    for effect, builder in zip(effects, builders, strict=False):
        if effect.absorb is not None and builder.row["absorb_term"] != NONE:
            tags_by_attribute[builder.row["absorb_attribute"]].update(effect.absorb.effects)
            if not effect.absorb.effects:
                unfiltered_attributes.add(builder.row["absorb_attribute"])
    for effect, builder in zip(effects, builders if tags_by_attribute else (), strict=False):
        row = builder.row
        attributes = {
            modifier["attribute"]
            for modifier in tables["modifiers"][slice(*row["modifiers"])]
            if modifier["operation"] != ModifierOperation.ADD
            or modifier["amount"].constant < 0
            or not modifier["amount"].is_constant
        }
        row["may_be_absorbed"] = row["code_calculation"] != NONE or any(
            attribute in unfiltered_attributes
            or context.tags.matches_any(effect.tags, tags_by_attribute[attribute])
            for attribute in attributes & tags_by_attribute.keys()
        )


def _inherit_source_terms(builders: list[EffectBuilder]) -> None:
    """Add each follow-up's source terms to its parents, whose captures it inherits."""
    parents = defaultdict(list)
    for parent, builder in enumerate(builders):
        for child in builder.dependencies.inheriting_effects if builder.has_dependencies else ():
            parents[child].append(parent)
    pending_terms = {
        child: set(builders[child].dependencies.source_terms) for child in sorted(parents)
    }
    while pending_terms:
        child, terms = pending_terms.popitem()
        for parent in parents.get(child, ()):
            if new_terms := terms - builders[parent].dependencies.source_terms:
                builders[parent].dependencies.source_terms |= new_terms
                pending_terms.setdefault(parent, set()).update(new_terms)

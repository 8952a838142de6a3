"""Finds the effects and abilities whose end can unblock each automatic caster."""

from collections import defaultdict

from prowess.bake.context import BakeContext
from prowess.bake.effects import EffectBuilder
from prowess.bake.table_builder import EMPTY_RANGE, BakedMagnitude, RowFields
from prowess.bake.tags import get_query_tags_by_polarity, get_tag_ancestry
from prowess.kernel.layout.enums import NONE, CasterMode, Lifetime, Opcode, TermType


class _BlockerFinder:
    def __init__(self, context: BakeContext, builders: list[EffectBuilder]) -> None:
        self._tables = context.tables
        ancestries = map(get_tag_ancestry, context.project.states)
        self._states = list(zip(ancestries, self._tables["states"], strict=True))
        self._abilities = list(context.project.abilities.values())
        # The effects and abilities that grant each tag, or hold a modifier on each attribute.
        self._effects_by_input: dict[str | int, set[int]] = defaultdict(set)
        self._abilities_by_tag: dict[str, set[int]] = defaultdict(set)
        self._abilities_by_blocked_tag: dict[str, set[int]] = defaultdict(set)
        self._abilities_by_effect: dict[int, set[int]] = defaultdict(set)
        for index, builder in enumerate(builders):
            row = builder.row
            for tag in self._tables["ids"][slice(*row["grant_tags"])]:
                for ancestor in tag.ancestry:
                    self._effects_by_input[ancestor].add(index)
            if row["lifetime"] != Lifetime.INSTANT and not row["periodic"]:
                for modifier in self._tables["modifiers"][slice(*row["modifiers"])]:
                    self._effects_by_input[modifier["attribute"]].add(index)
        for index, ability in enumerate(self._abilities):
            for tag in ability.owned_tags:
                for ancestor in get_tag_ancestry(tag):
                    self._abilities_by_tag[ancestor].add(index)
            for tag in ability.block_abilities:
                self._abilities_by_blocked_tag[tag].add(index)
            while_active = self._tables["abilities"][index]["while_active"]
            for effect in self._tables["ids"][slice(*while_active)]:
                self._abilities_by_effect[effect].add(index)

    def _collect_inputs(self, formula: BakedMagnitude, tags: set[str], effects: set[int]) -> None:
        """Add the tags and effects of its own actor that `formula` depends on."""
        for instruction in self._tables["code"][slice(*formula.code)]:
            if instruction.op not in (Opcode.READ, Opcode.CAPTURE):
                continue
            term = self._tables["terms"][instruction.operand]
            term_type, asset_index = term["term_type"], term["asset_index"]
            if term_type == TermType.QUERY and asset_index >= 0:
                tags.add(self._tables["query_steps"][asset_index]["tag"].name)
            elif term_type == TermType.CURRENT:
                effects |= self._effects_by_input[asset_index]
            elif term_type in (TermType.COOLDOWN, TermType.CHARGES):
                effects.add(self._tables["abilities"][asset_index]["cooldown"])
            elif term_type in (TermType.STACKS, TermType.REMAINING) or (
                TermType.OWN_STACKS <= term_type <= TermType.RELATIVE_REMAINING
            ):
                effects.add(asset_index)

    def find_blockers(self, caster: RowFields) -> tuple[set[int], set[int]]:
        """Return the effects and the abilities that can block `caster`."""
        index = caster["ability"]
        ability = self._abilities[index]
        tags = {*ability.blocked_by, *ability.cancelled_by}
        tags.update(get_query_tags_by_polarity(ability.require, is_positive=False))
        tags.update(ability.cooldown.tags if ability.cooldown else ())
        effects = {self._tables["abilities"][index]["cooldown"]}
        self._collect_inputs(caster["when"], tags, effects)
        for ancestry, state in self._states if tags else ():
            if not tags.isdisjoint(ancestry):
                self._collect_inputs(state["when"], tags, effects)
        effects = effects.union(*(self._effects_by_input[tag] for tag in tags)) - {NONE}
        ancestors = (ancestor for tag in ability.tags for ancestor in get_tag_ancestry(tag))
        abilities = (set() if ability.instancing == "per_execution" else {index}).union(
            *(self._abilities_by_tag[tag] for tag in tags),
            *(self._abilities_by_blocked_tag[tag] for tag in ancestors),
            *(self._abilities_by_effect[effect] for effect in effects),
        )
        return effects, abilities


def link_caster_blockers(context: BakeContext, builders: list[EffectBuilder]) -> None:
    if not context.tables["casters"]:
        return
    finder = _BlockerFinder(context, builders)
    for caster in context.tables["casters"]:
        caster["blocking_effects"] = caster["blocking_abilities"] = EMPTY_RANGE
        if caster["mode"] >= CasterMode.AUTO:
            effects, abilities = finder.find_blockers(caster)
            caster["blocking_effects"] = context.tables.add_ids(sorted(effects))
            caster["blocking_abilities"] = context.tables.add_ids(sorted(abilities))
            for effect in effects:
                builders[effect].row["blocks_casters"] = True

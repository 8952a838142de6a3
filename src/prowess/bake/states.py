"""Bakes states: their conditions, locks and actions."""

from prowess.assets import State
from prowess.assets.loading.source_tree import KeyPath
from prowess.bake.actions import ActionContext, bake_actions
from prowess.bake.context import BakeContext
from prowess.bake.magnitudes import bake_magnitude
from prowess.bake.scopes import Dependencies, FormulaContext, Scope
from prowess.bake.table_builder import BakedMagnitude
from prowess.kernel.layout.enums import NONE, Opcode, TermType

_LOCKING_COMPARISONS = (Opcode.LESS, Opcode.LESS_EQUAL, Opcode.EQUAL)


def bake_states(context: BakeContext) -> list[Dependencies]:
    """Bake the states, and return the dependencies of each one's actions.

    Call this after all other formulas, which create the `gained` terms.
    """
    dependencies = []
    locking_states: dict[int, list[int]] = {}
    for index, (name, state) in enumerate(context.project.states.items()):
        path = ("states", name)
        when = state.when
        if when is not None:
            context.tags.granted.add(name)
        else:
            when = f"target.has({name!r})"
            has_effect = state.untargetable or state.locks or state.on_gain or state.on_loss
            if not has_effect and not context.log.source.was_pruned(path):
                context.report_missing_key(
                    path, "the state has no effect", "Add `when` or `untargetable`."
                )
        condition = bake_magnitude(context, when, Scope(FormulaContext.STATE), (*path, "when"))
        action_context = ActionContext(
            Scope(FormulaContext.FOLLOW_UP), is_instant=True, is_state=True
        )
        row = {
            "when": condition,
            "tag": NONE if state.when is None else context.tags.intern_tag(name, path),
            "gained_term": NONE,
            "untargetable": state.untargetable,
            "on_gain": bake_actions(context, state.on_gain, action_context, (*path, "on_gain")),
            "on_loss": bake_actions(context, state.on_loss, action_context, (*path, "on_loss")),
        }
        context.tables.add_row("states", row)
        dependencies.append(action_context.scope.dependencies)
        for attribute in _resolve_locks(context, state, condition, path):
            locking_states.setdefault(attribute, []).append(index)
    for attribute, states in locking_states.items():
        context.tables["attributes"][attribute].update(
            locking_states=context.tables.add_ids(states), has_write_rules=True
        )
    for term_index, term in enumerate(context.tables["terms"]):
        if term["term_type"] == TermType.GAINED:
            context.tables["states"][term["asset_index"]]["gained_term"] = term_index
    return dependencies


def _resolve_locks(
    context: BakeContext, state: State, condition: BakedMagnitude, path: KeyPath
) -> list[int]:
    """Return the attributes in `locks`, or by default X of an untargetable `target.X <= n`."""
    if state.locks is not None:
        return context.resolve_assets("attributes", state.locks, (*path, "locks"))
    code = context.tables["code"][slice(*condition.code)]
    if not state.untargetable or [instruction.op for instruction in code[:2]] != [
        Opcode.READ,
        Opcode.NUMBER,
    ]:
        return []
    term = context.tables["terms"][code[0].operand]
    is_comparison = len(code) == 3 and code[2].op in _LOCKING_COMPARISONS
    return [term["asset_index"]] if is_comparison and term["term_type"] == TermType.CURRENT else []

"""Notes a `received` reaction that tries to undo a state by raising an attribute that it locks."""

import re

from prowess.assets import Action, Effect, MagnitudeForm, Reaction
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.magnitudes import Magnitude


def _get_formula_text(magnitude: Magnitude | None) -> str:
    formula = magnitude.formula if isinstance(magnitude, MagnitudeForm) else magnitude
    return formula if isinstance(formula, str) else ""


def _may_raise_attribute(context: BakeContext, effect: Effect, attribute: str) -> bool:
    calculation = context.project.calculations.get(effect.calculation or "")
    is_executed = effect.duration is None or effect.period is not None
    for modifier in (*effect.modifiers, *(calculation.modifiers if calculation else ())):
        amount = modifier.add if modifier.override is None else modifier.override
        if is_executed and modifier.attribute == attribute and amount is not None:
            if isinstance(amount, float):
                is_positive = amount > 0
            else:
                is_positive = not _get_formula_text(amount).lstrip("( ").startswith("-")
            if is_positive:
                return True
    return False


def _is_conditional_on_state(condition: str, state: str, attribute: str) -> bool:
    """Return True if `condition` tests for the state, or for the attribute being at most 1."""
    state_test = rf"""(?<!not )\b(gained|target\.has)\(\s*["']{re.escape(state)}["']"""
    at_most_one = r"(-[\d.]+|0(\.\d*)?|1(\.0*)?)(?![\w.])"
    value_test = rf"\btarget\.{re.escape(attribute)}(\.base)?\s*(<=?|==)\s*{at_most_one}"
    return re.search(f"{state_test}|{value_test}", condition) is not None


def _is_stopped_by_lock(
    context: BakeContext, reaction: Reaction, action: Action, state: str, attribute: str
) -> bool:
    effect = context.project.effects.get(action.effect or action.apply or "")
    if effect is None or effect.revives or action.to not in (None, "self", "target"):
        return False
    condition = f"{_get_formula_text(reaction.when)} {_get_formula_text(action.when)}"
    requires_state = state in (effect.require, action.target_tags)
    return (
        requires_state or _is_conditional_on_state(condition, state, attribute)
    ) and _may_raise_attribute(context, effect, attribute)


def lint_locked_heals(context: BakeContext) -> None:
    tables, states = context.tables, list(context.asset_indices["states"])
    locks = [
        (states[state_index], attribute)
        for attribute, row in zip(
            context.asset_indices["attributes"], tables["attributes"], strict=True
        )
        for state_index in tables["ids"][slice(*row["locking_states"])]
    ]
    actions = [
        (reaction, action, ("effects", name, "reactions", reaction_index, "do", action_index))
        for name, effect in context.project.effects.items()
        for reaction_index, reaction in enumerate(effect.reactions)
        for action_index, action in enumerate(reaction.do if reaction.received else ())
    ]
    for reaction, action, path in actions:
        for state, attribute in locks:
            if _is_stopped_by_lock(context, reaction, action, state, attribute):
                cause = (
                    f"{quote_value(state)} already locks {quote_value(attribute)} when a "
                    "`received` reaction runs, so this effect cannot raise it"
                )
                hint = f"To prevent the state, use `gaining: {state}`; to undo it, `revives: true`."
                context.log.add_note("locked-heal", path, cause, hint)

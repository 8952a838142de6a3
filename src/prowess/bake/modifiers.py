"""Bakes modifiers and calculations."""

from dataclasses import dataclass, field

from prowess.assets import Calculation, Modifier
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.actions import bake_filter_terms
from prowess.bake.attributes import check_derived_write
from prowess.bake.context import BakeContext, intern_name
from prowess.bake.keywords import MODIFIER_OPERATIONS
from prowess.bake.magnitudes import bake_magnitude, is_live
from prowess.bake.scopes import FormulaContext, Scope
from prowess.bake.table_builder import EMPTY_RANGE, ZERO, BakedMagnitude, IndexRange, RowFields
from prowess.bake.topological_sort import sort_topologically
from prowess.kernel.layout.enums import NONE, ModifierOperation


@dataclass(frozen=True)
class BakedCalculation:
    """The rows and dependencies that a calculation adds to each effect that uses it."""

    scope: Scope
    modifiers: list[RowFields] = field(default_factory=list)
    lets: IndexRange = EMPTY_RANGE
    code_calculation_index: int = NONE


def build_modifier_row(
    attribute: int, operation: ModifierOperation, amount: BakedMagnitude
) -> RowFields:
    return {
        "amount": amount,
        "attribute": attribute,
        "operation": operation,
        "is_live": False,
        "source_filter": NONE,
        "target_filter": NONE,
        "amount_term": NONE,
        "group": NONE,
    }


def build_modifier_rows(
    context: BakeContext, modifiers: list[Modifier], scope: Scope, path: KeyPath
) -> list[RowFields]:
    """Return rows for the modifiers with a known attribute. `path` is that of their owner."""
    rows = []
    is_held = scope.formula_context is FormulaContext.HELD_MODIFIER
    for index, modifier in enumerate(modifiers):
        modifier_path, kind = (*path, "modifiers", index), modifier.kind
        attribute = context.resolve_asset(
            "attributes", modifier.attribute, (*modifier_path, "attribute")
        )
        magnitude = getattr(modifier, kind)
        amount = bake_magnitude(context, magnitude, scope, (*modifier_path, kind))
        row = build_modifier_row(attribute, MODIFIER_OPERATIONS[kind], amount)
        row["is_live"] = is_live(magnitude)
        is_filtered = modifier.source_tags is not None or modifier.target_tags is not None
        if is_filtered:
            row |= bake_filter_terms(
                context, modifier.source_tags, modifier.target_tags, scope, modifier_path
            )
        if attribute == NONE:
            continue
        if not is_held:
            check_derived_write(context, attribute, modifier_path)
        elif is_filtered or not amount.is_constant:
            row["amount_term"] = context.terms.add_stored_term(f"amount.{path[1]}.{index}")
            scope.dependencies.stored_terms.add(row["amount_term"])
        if modifier.group is not None and is_held:
            row["group"] = intern_name(context.modifier_groups, modifier.group)
        elif modifier.group is not None and not context.log.source.was_pruned(path):
            hint = "Remove it, or use an effect with a duration and no period."
            context.report_useless_key(
                (*modifier_path, "group"), "on a modifier that is executed", hint
            )
        rows.append(row)
    return rows


def store_modifiers(context: BakeContext, rows: list[RowFields]) -> IndexRange:
    if len(rows) > 1:
        attributes = context.tables["attributes"]
        rows = sorted(rows, key=lambda row: attributes[row["attribute"]]["dependency_order"])
    return context.tables.add_rows("modifiers", rows)


def bake_calculation(context: BakeContext, name: str, calculation: Calculation) -> BakedCalculation:
    path = ("calculations", name)
    terms = {let: context.terms.add_stored_term(f"let.{name}.{let}") for let in calculation.let}
    scope = Scope(FormulaContext.EFFECT, let_terms=terms)
    scope.dependencies.stored_terms.update(terms.values())
    context.labels.lets.update({term: let for let, term in terms.items()})

    amounts, dependencies = {}, {}
    for let, magnitude in calculation.let.items():
        scope.referenced_names = dependencies[let] = dict[str, None]()
        amounts[let] = bake_magnitude(context, magnitude, scope, (*path, "let", let))
    order, cycles = sort_topologically(dependencies)
    for let, cycle in cycles.items():
        cause = f"`let` dependency cycle: {cycle}"
        context.log.add_error(
            "cycle", (*path, "let", let), cause, "Change a term to break the cycle."
        )
        amounts[let] = ZERO
    rows = [
        {"amount": amounts[let], "key": context.intern_caller_value(let), "term": terms[let]}
        for let in order
    ]

    code_calculation_index = NONE
    if calculation.code is not None and context.scripted:
        code_calculation_index = intern_name(context.code_calculations, calculation.code)
    elif calculation.code is not None:
        cause = f"the batch runtime cannot call the Python function {quote_value(calculation.code)}"
        hint = "Write it as `let` formulas and modifiers, or load with scripted=True."
        context.log.add_error("needs-scripted", (*path, "code"), cause, hint)
    modifiers = build_modifier_rows(context, calculation.modifiers, scope, path)
    return BakedCalculation(
        scope, modifiers, context.tables.add_rows("bindings", rows), code_calculation_index
    )

"""Bakes magnitudes of every form, and named value lists."""

from functools import partial

from prowess.assets import CurveFile, MagnitudeForm
from prowess.assets.importers.curves import CurveTable
from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.file_imports import import_from_file
from prowess.bake.formula_parsing import FormulaError
from prowess.bake.formulas import FormulaCompiler
from prowess.bake.scopes import Scope
from prowess.bake.table_builder import EMPTY_RANGE, ZERO, BakedMagnitude, IndexRange, make_constant
from prowess.kernel.layout.enums import FLICKS_PER_SECOND, NONE, Opcode

Magnitude = float | str | MagnitudeForm
MIN_POSITIVE_SECONDS = 1 / FLICKS_PER_SECOND


def is_live(magnitude: Magnitude | None) -> bool:
    return type(magnitude) is MagnitudeForm and magnitude.live


def bake_magnitude(
    context: BakeContext,
    magnitude: Magnitude | None,
    scope: Scope,
    path: KeyPath,
    default: BakedMagnitude = ZERO,
    *,
    negated: bool = False,
) -> BakedMagnitude:
    """Bake `magnitude`, or return `default` if it is None. Log an invalid one and return ZERO."""
    if magnitude is None:
        return default
    if isinstance(magnitude, (float, int)):
        return make_constant(0.0 - magnitude if negated else magnitude)
    is_live_magnitude = is_live(magnitude)
    compiler = FormulaCompiler(context, scope, path, is_live_magnitude)
    try:
        if isinstance(magnitude, str):
            compiler.compile_formula(magnitude)
        else:
            _compile_magnitude_form(context, compiler, magnitude, path)
    except FormulaError as error:
        if error.cause:
            context.log.add_error(error.code, path, error.cause, error.hint)
        return ZERO
    if is_live_magnitude:
        opcodes: set[int] = {instruction.op for instruction in compiler.code}
        context.live_magnitudes.append((path, opcodes, compiler.has_live_term))
    if negated:
        compiler.emit_negation()
    return compiler.store_code(compiler.code)


def _compile_magnitude_form(
    context: BakeContext, compiler: FormulaCompiler, form: MagnitudeForm, path: KeyPath
) -> None:
    if isinstance(form.formula, str):
        compiler.compile_formula(form.formula)
    elif form.formula is not None:
        compiler.emit_number(form.formula)
    elif form.caller is not None:
        compiler.emit_caller_value(form.caller, form.default)
    elif form.capture is not None:
        _compile_capture(compiler, form, form.capture)
    else:
        points = _get_curve_points(context, form, path)
        if points is None:
            raise FormulaError
        start, stop = context.tables.add_rows("curve_points", sorted(points.items()))
        compiler.emit_instruction(Opcode.CURVE, start, stop - start)


def _get_curve_points(
    context: BakeContext, form: MagnitudeForm, path: KeyPath
) -> dict[float, float] | None:
    if isinstance(form.curve, CurveFile):
        extract_curve = partial(CurveTable.get_curve, name=form.curve.row)
        return import_from_file(
            context, form.curve.file, (*path, "curve"), CurveTable, extract_curve, form.curve.sheet
        )
    return form.curve or dict(enumerate(form.levels or (), start=1))


def _compile_capture(compiler: FormulaCompiler, form: MagnitudeForm, capture: str) -> None:
    role, _, name = capture.partition(".")
    if role not in ("source", "target") or not name:
        hint = "Write source.Name or target.Name, with .base for the base value."
        raise FormulaError(f"{quote_value(capture)} is not an attribute of source or target", hint)
    compiler.emit_attribute_read(role, name, snapshot=True)
    steps = (
        (form.pre_add, 0, Opcode.ADD),
        (form.coefficient, 1, Opcode.MULTIPLY),
        (form.post_add, 0, Opcode.ADD),
    )
    for value, identity, op in steps:
        if value != identity:
            compiler.emit_number(value)
            compiler.emit_instruction(op)


def _get_static_minimum(context: BakeContext, amount: BakedMagnitude) -> float | None:
    """Return the minimum of a constant or a curve, or None if it depends on run-time state."""
    start, stop = amount.code
    if start == stop:
        return amount.constant
    op, first, count, _ = context.tables["code"][start]
    if stop - start == 1 and op == Opcode.CURVE:
        return float(
            min(value for _, value in context.tables["curve_points"][first : first + count])
        )
    return None


def check_minimum(
    context: BakeContext,
    amount: BakedMagnitude,
    source_value: object,
    path: KeyPath,
    minimum: float,
) -> bool:
    """Return False, and log an error, if `amount` is statically known to fall below `minimum`."""
    static_minimum = _get_static_minimum(context, amount)
    if static_minimum is None or static_minimum >= minimum:
        return True
    # The placeholder zero of an invalid magnitude has already been reported.
    is_placeholder = amount is ZERO or (
        source_value == 0 and context.log.source.was_pruned(path[:-1])
    )
    if not is_placeholder:
        bound = "greater than 0" if 0 < minimum < 1 else f"at least {minimum:g}"
        cause = f"the value can be {static_minimum:g}; expected {bound}"
        context.log.add_error("bad-value", path, cause, "Increase it.")
    return False


def bake_values(
    context: BakeContext,
    values: dict[str, Magnitude],
    scope: Scope,
    path: KeyPath,
    ability_name: str | None,
) -> IndexRange:
    """Bake the `values` of the ability `ability_name`, or of an action if that is None."""
    if not values:
        return EMPTY_RANGE
    rows = [
        {
            "amount": bake_magnitude(context, magnitude, scope, (*path, name)),
            "key": context.intern_caller_value(name),
            "term": NONE
            if ability_name is None
            else context.terms.add_stored_term(f"value.{ability_name}.{name}"),
        }
        for name, magnitude in values.items()
    ]
    context.used_value_keys[path[0], path[1]].update(map(context.intern_caller_value, values))
    return context.tables.add_rows("bindings", rows)

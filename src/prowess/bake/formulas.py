"""Compiles formulas to postfix bytecode."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from prowess.assets.loading.source_tree import KeyPath
from prowess.assets.name_lookup import quote_value
from prowess.bake.context import BakeContext
from prowess.bake.formula_parsing import FormulaError
from prowess.bake.scopes import EFFECT_CONTEXTS, FormulaContext, Scope
from prowess.bake.table_builder import BakedMagnitude, make_constant
from prowess.bake.zero_names import get_always_zero_reason
from prowess.kernel.layout.enums import NONE, BuiltinTerm, Opcode, TeamFilter, TermType, VariableKey

# Each level adds at most two pending operands, so this depth stays within MAX_FORMULA_STACK.
MAX_FORMULA_DEPTH = 100


class Instruction(NamedTuple):
    op: Opcode
    operand: int
    point_count: int
    number: float


_ARITHMETIC: dict[type, tuple[Opcode, Callable[[float, float], float]]] = {
    ast.Add: (Opcode.ADD, operator.add),
    ast.Sub: (Opcode.SUBTRACT, operator.sub),
    ast.Mult: (Opcode.MULTIPLY, operator.mul),
    ast.Div: (Opcode.DIVIDE, lambda a, b: a / b if b else 0.0),
}
# Never folded here, because only the kernel's results are the same on every platform.
_UNFOLDED_ARITHMETIC: dict[type, Opcode] = {ast.Pow: Opcode.POWER, ast.Mod: Opcode.MODULO}
_COMPARISONS: dict[type, Opcode] = {
    ast.Lt: Opcode.LESS,
    ast.LtE: Opcode.LESS_EQUAL,
    ast.Gt: Opcode.GREATER,
    ast.GtE: Opcode.GREATER_EQUAL,
    ast.Eq: Opcode.EQUAL,
    ast.NotEq: Opcode.NOT_EQUAL,
}
_UNARY_FUNCTIONS = {
    "abs": Opcode.ABS,
    "floor": Opcode.FLOOR,
    "ceil": Opcode.CEIL,
    "sqrt": Opcode.SQRT,
    "exp": Opcode.EXP,
    "log": Opcode.LOG,
    "round": Opcode.ROUND,
}
_NEARBY_FUNCTIONS = {"enemies_within": TeamFilter.ENEMIES, "allies_within": TeamFilter.ALLIES}
_COOLDOWN_FUNCTIONS = {"source.cooldown": TermType.COOLDOWN, "source.charges": TermType.CHARGES}
_ACTOR_FUNCTIONS = {
    "has": TermType.QUERY,
    "stacks": TermType.STACKS,
    "remaining": TermType.REMAINING,
    "absorb": TermType.ABSORB,
}
_CAUSE_FUNCTIONS = {"ability.has": TermType.ABILITY_TAG, "effect.has": TermType.EFFECT_TAG}
# For each method: the term types that count one source's instances always, and by context.
_SOURCE_TERM_TYPES = {
    "stacks": (TermType.OWN_STACKS, TermType.RELATIVE_STACKS),
    "remaining": (TermType.OWN_REMAINING, TermType.RELATIVE_REMAINING),
}
_FUNCTIONS = (
    *_CAUSE_FUNCTIONS,
    *_NEARBY_FUNCTIONS,
    *_COOLDOWN_FUNCTIONS,
    *("min", "max", *_UNARY_FUNCTIONS, "clamp", "random", "gained"),
    *(f"{role}.{name}" for role in ("source", "target") for name in _ACTOR_FUNCTIONS),
)
_VARIABLE_OPCODES = {
    "level": Opcode.LEVEL,
    "stacks": Opcode.STACKS,
    "elapsed": Opcode.ELAPSED,
    "distance": Opcode.DISTANCE,
}
_CLOCK_OPCODES = {"time": Opcode.TIME, "time_left": Opcode.TIME_LEFT}
_BUILTIN_VARIABLES = (*_VARIABLE_OPCODES, "hop")
_NAME_NODE_TYPES = (ast.Name, ast.Attribute, ast.Subscript)
_ROLES = ("source", "target")
_NAME_SEPARATORS = re.compile(r"[\s.()<>=!,*/%+-]+")


def _normalize_identifier(name: str) -> str:
    """Normalize `name` as Python's parser does: µ becomes μ, and Thai ำ becomes two letters."""
    return unicodedata.normalize("NFKC", name)


def _restore_spelling(name: str, spellings: Collection[str]) -> str:
    """Return the member of `spellings` that normalizes to `name`, or `name` if none does."""
    if name in spellings:
        return name
    return min(
        (spelling for spelling in spellings if _normalize_identifier(spelling) == name),
        default=name,
    )


def _get_dotted_name(node: ast.expr) -> list[str] | None:
    """Return the parts of a name such as `a.b["c"]`, or None for any other expression."""
    parts = []
    while type(node) is not ast.Name:
        if type(node) is ast.Attribute:
            parts.append(node.attr)
        elif type(node) is ast.Subscript and (text := _get_string_literal(node.slice)):
            parts.append(text)
        else:
            return None
        node = node.value
    return [node.id, *parts[::-1]]


def _get_string_literal(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


class FormulaCompiler:
    """Emits the bytecode of one magnitude, and records its dependencies in the scope."""

    def __init__(
        self, context: BakeContext, scope: Scope, path: KeyPath, is_live: bool = False
    ) -> None:
        self._context = context
        self._scope = scope
        self._path = path
        self._is_live = is_live
        self._text = ""
        self._captures: dict[Instruction, None] = {}
        self.code: list[Instruction] = []
        self.has_live_term = False

    def store_code(self, code: list[Instruction]) -> BakedMagnitude:
        """Add `code` to the catalog, after the captures that it needs."""
        if len(code) == 1 and code[0].op == Opcode.NUMBER:
            return make_constant(code[0].number)
        return BakedMagnitude(self._context.tables.add_rows("code", [*self._captures, *code]), 0.0)

    def emit_instruction(
        self, op: Opcode, operand: int = 0, point_count: int = 0, number: float = 0.0
    ) -> None:
        self.code.append(tuple.__new__(Instruction, (op, operand, point_count, number)))

    def emit_number(self, value: float) -> None:
        self.code.append(tuple.__new__(Instruction, (Opcode.NUMBER, 0, 0, value)))

    def emit_negation(self) -> None:
        if self.code[-1].op == Opcode.NUMBER:
            self.emit_number(0.0 - self.code.pop().number)
        else:
            self.emit_instruction(Opcode.NEGATE)

    def compile_formula(self, text: str) -> None:
        self._text = text
        self._compile_expression(self._context.formula_parser.parse_formula(text), 0)

    def emit_caller_value(self, name: str, default: float | None = None) -> None:
        self._reject_in_contexts(
            "a caller value",
            FormulaContext.STATE,
            FormulaContext.DERIVED_ATTRIBUTE,
            FormulaContext.CASTER,
        )
        key = self._context.intern_caller_value(name)
        self._context.used_value_keys[self._path[0], self._path[1]].add(key)
        if default is None and self._scope.formula_context is not FormulaContext.FOLLOW_UP:
            self._scope.dependencies.required_keys.add(key)
        self.emit_instruction(Opcode.LOAD_VARIABLE, key, number=default or 0.0)

    def emit_attribute_read(self, role: str, name: str, *, snapshot: bool = False) -> None:
        """Emit a read of the attribute `name`, or of its base value if `name` ends in `.base`."""
        attribute_indices = self._context.asset_indices["attributes"]
        term_type = TermType.CURRENT
        if name not in attribute_indices:
            if name.endswith(".base"):
                name, term_type = name.removesuffix(".base"), TermType.BASE
            name = _restore_spelling(name, attribute_indices)
        asset_index = self._resolve_asset("attributes", name)
        if self._scope.formula_context is FormulaContext.DERIVED_ATTRIBUTE:
            self._scope.referenced_names[name] = None
        text = f"{name}.base" if term_type == TermType.BASE else name
        self._emit_actor_read(role, text, term_type, asset_index, snapshot)

    def _resolve_asset(self, kind: str, name: str) -> int:
        index = self._context.resolve_asset(kind, name, self._path)
        if index == NONE:
            raise FormulaError
        return index

    def _emit_actor_read(
        self, role: str, text: str, term_type: TermType, asset_index: int, snapshot: bool
    ) -> None:
        formula_context, dependencies = self._scope.formula_context, self._scope.dependencies
        terms = self._context.terms
        reads_source = role == "source"
        if formula_context in EFFECT_CONTEXTS and (
            reads_source or snapshot or formula_context is FormulaContext.HELD_MODIFIER
        ):
            term = terms.intern_actor_term(
                text, term_type, asset_index, reads_source=reads_source, is_live=self._is_live
            )
            (dependencies.source_terms if reads_source else dependencies.target_terms).add(term)
            if self._is_live:
                dependencies.live_terms.add(term)
                self.has_live_term = True
            self.emit_instruction(Opcode.LOAD_VARIABLE, term)
        elif term_type in _COOLDOWN_FUNCTIONS.values():
            term = terms.intern_actor_term(text, term_type, asset_index)
            self._captures[Instruction(Opcode.CAPTURE, term, 0, 0.0)] = None
            self.emit_instruction(Opcode.LOAD_VARIABLE, term)
        elif self._scope.reads_request_target and not reads_source:
            term = terms.intern_actor_term(text, term_type, asset_index)
            columns = self._context.snapshot_columns
            self._context.target_reading_abilities.add(self._path[1])
            column = columns.setdefault(term, len(columns))
            self.emit_instruction(Opcode.READ_TARGET, term, column + 1)
        else:
            reads_caster_target = formula_context is FormulaContext.CASTER and not reads_source
            op = Opcode.READ_TARGET if reads_caster_target else Opcode.READ
            self.emit_instruction(op, terms.intern_actor_term(text, term_type, asset_index))

    def _reject_in_contexts(self, feature: str, *formula_contexts: FormulaContext) -> None:
        if self._scope.formula_context in formula_contexts:
            hint = "Remove it, or move this part to an instant or periodic effect."
            raise FormulaError(
                f"{feature} cannot be used in {self._scope.formula_context.value}", hint
            )

    def _compile_expression(self, node: ast.expr, depth: int) -> None:
        if depth > MAX_FORMULA_DEPTH:
            cause = f"the formula is more than {MAX_FORMULA_DEPTH} levels deep"
            raise FormulaError(cause, "Split it into a calculation's `let` terms.")
        depth += 1
        # The common nodes are tested first: each class pattern of a `match` takes 0.2 µs.
        if type(node) is ast.Constant and type(node.value) in (int, float):
            value: Any = node.value
            if not abs(value) < 1e308:
                raise FormulaError("a number in the formula is too large", "Keep it below 1e308.")
            self.emit_number(float(value))
        elif type(node) is ast.BinOp and (arithmetic := _ARITHMETIC.get(type(node.op))):
            self._compile_expression(node.left, depth)
            self._compile_expression(node.right, depth)
            self._emit_arithmetic(*arithmetic)
        elif type(node) is ast.Attribute and (role := getattr(node.value, "id", "")) in _ROLES:
            self.emit_attribute_read(role, node.attr)
        elif type(node) in _NAME_NODE_TYPES and (parts := _get_dotted_name(node)):
            self._compile_name(parts)
        elif (
            type(node) is ast.Call and not node.keywords and (parts := _get_dotted_name(node.func))
        ):
            self._compile_call(".".join(parts), node.args, depth)
        elif type(node) is ast.UnaryOp and type(node.op) is not ast.Invert:
            self._compile_expression(node.operand, depth)
            if type(node.op) is ast.USub:
                self.emit_negation()
            elif type(node.op) is ast.Not:
                self.emit_instruction(Opcode.NOT)
        else:
            self._compile_other_expression(node, depth)

    def _compile_other_expression(self, node: ast.expr, depth: int) -> None:
        match node:
            case ast.BinOp(left, op, right) if type(op) in _UNFOLDED_ARITHMETIC:
                self._compile_left_fold([left, right], _UNFOLDED_ARITHMETIC[type(op)], depth)
            case ast.BoolOp(op, values):
                self._compile_left_fold(
                    values, Opcode.AND if isinstance(op, ast.And) else Opcode.OR, depth
                )
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                self._compile_comparison(node, depth)
            case ast.IfExp(test, body, orelse):
                for part in (test, body, orelse):
                    self._compile_expression(part, depth)
                self.emit_instruction(Opcode.SELECT)
            case ast.Tuple():
                raise FormulaError("the formula has an unexpected comma", "Write decimals as 0.5.")
            case ast.BinOp():
                raise FormulaError(
                    "the floor division and bitwise operators are not supported",
                    "Write floor(a / b) for a // b, and a ** b for a power.",
                )
            case _:
                raise FormulaError(
                    f"{type(node).__name__} expressions are not supported in formulas"
                )

    def _emit_arithmetic(self, op: Opcode, compute: Callable[[float, float], float]) -> None:
        left, right = self.code[-2], self.code[-1]
        are_constants = left.op is Opcode.NUMBER and right.op is Opcode.NUMBER
        if are_constants and math.isfinite(value := compute(left.number, right.number)):
            del self.code[-2:]
            self.emit_number(value)
        else:
            self.emit_instruction(op)

    def _compile_left_fold(self, operands: list[ast.expr], op: Opcode, depth: int) -> None:
        self._compile_expression(operands[0], depth)
        for operand in operands[1:]:
            self._compile_expression(operand, depth)
            self.emit_instruction(op)

    def _compile_comparison(self, node: ast.Compare, depth: int) -> None:
        ops = [_COMPARISONS[type(op)] for op in node.ops]
        if len(ops) == 1:
            self._compile_left_fold([node.left, *node.comparators], ops[0], depth)
            return
        self.emit_number(1.0)
        self._compile_expression(node.left, depth)
        for op, operand in zip(ops, node.comparators, strict=True):
            self._compile_expression(operand, depth)
            self.emit_instruction(Opcode.CHAIN, op)
        self.emit_instruction(Opcode.DROP)

    def _compile_call(self, name: str, arguments: list[ast.expr], depth: int) -> None:
        if name not in _FUNCTIONS:
            match = self._context.log.find_closest_name(name, _FUNCTIONS)
            hint = f"Did you mean {match!r}?" if match else f"Use: {', '.join(_FUNCTIONS)}."
            raise FormulaError(f"formulas cannot call {quote_value(name)}", hint)
        if name in ("min", "max") and len(arguments) >= 2:
            self._compile_left_fold(arguments, Opcode.MIN if name == "min" else Opcode.MAX, depth)
        elif name in _UNARY_FUNCTIONS and len(arguments) == 1:
            self._compile_expression(arguments[0], depth)
            self.emit_instruction(_UNARY_FUNCTIONS[name])
        elif name in _NEARBY_FUNCTIONS and len(arguments) == 1:
            self._compile_nearby_count(name, arguments[0], depth)
        elif (
            name in _COOLDOWN_FUNCTIONS
            and len(arguments) == 1
            and (ability := _get_string_literal(arguments[0]))
        ):
            self._reject_in_contexts(f"{name}()", FormulaContext.DERIVED_ATTRIBUTE)
            if self._path[-2:] == ("cooldown", "charges"):
                raise FormulaError(f"{name}() cannot be used in `charges`", "Remove it.")
            index, label = self._resolve_asset("abilities", ability), name.partition(".")[2]
            self._emit_actor_read(
                "source", f"{label}({ability})", _COOLDOWN_FUNCTIONS[name], index, False
            )
        elif name == "clamp" and len(arguments) == 3:
            value, low, high = arguments
            self._compile_left_fold([value, high], Opcode.MIN, depth)
            self._compile_expression(low, depth)
            self.emit_instruction(Opcode.MAX)
        elif name == "random" and not arguments:
            self._reject_in_contexts(
                "random()",
                FormulaContext.HELD_MODIFIER,
                FormulaContext.STATE,
                FormulaContext.DERIVED_ATTRIBUTE,
            )
            is_live_time = self._is_live and self._path[-1] in ("duration", "delay")
            if is_live_time or self._path[-2:] == ("cooldown", "charges"):
                cause = (
                    f"random() cannot be used in this `{self._path[-1]}`, which is read repeatedly"
                )
                raise FormulaError(cause, "Draw it once in `values`, and read caller.Name.")
            self.emit_instruction(Opcode.RANDOM)
        elif name != "gained" and "." not in name:
            hint = "Write min(a, b, ...), max(a, b, ...), clamp(x, lo, hi), random(), or f(x)."
            raise FormulaError(f"{name}() cannot take {len(arguments)} arguments", hint)
        elif name.partition(".")[2] in _SOURCE_TERM_TYPES:
            self._compile_instance_call(name, [_get_string_literal(node) for node in arguments])
        elif name.endswith(".absorb") or name in _CAUSE_FUNCTIONS:
            self._compile_context_call(name, [_get_string_literal(node) for node in arguments])
        elif len(arguments) == 1 and (text := _get_string_literal(arguments[0])):
            self._compile_query_call(name, text)
        else:
            raise FormulaError(f"{name}() takes one quoted name", f'Write {name}("Name").')

    def _compile_nearby_count(self, function: str, radius: ast.expr, depth: int) -> None:
        """Compile `radius` separately: the caster runs the spatial query before its `when`."""
        if self._scope.formula_context is not FormulaContext.CASTER or self._path[-1] != "when":
            cause = f"{function}() can be used only in the `when` of a caster or priority"
            raise FormulaError(cause, "Elsewhere, count actors with a delivery.")
        code_start = len(self.code)
        self._compile_expression(radius, depth)
        amount = self.store_code(self.code[code_start:])
        del self.code[code_start:]
        index = len(self._scope.nearby_counts)
        term = self._context.terms.intern_actor_term("<nearby>", TermType.NEARBY_COUNT, index)
        row = {"radius": amount, "affects": _NEARBY_FUNCTIONS[function], "term": term}
        self._scope.nearby_counts.append(row)
        self.emit_instruction(Opcode.LOAD_VARIABLE, term)

    def _compile_instance_call(self, function: str, arguments: list[str | None]) -> None:
        """Compile `stacks` or `remaining`, whose second argument selects whose instances count."""
        self._reject_in_contexts(f"{function}()", FormulaContext.DERIVED_ATTRIBUTE)
        name, *selection = arguments or [None]
        if not name or selection not in ([], ["own"], ["all"]):
            raise FormulaError(
                f'{function}() takes one quoted name, and optionally "own" or "all"',
                f'Write {function}("Name") or {function}("Name", "own").',
            )
        role, _, method = function.partition(".")
        effect_index = self._resolve_asset("effects", name)
        effect = self._context.project.effects.get(name)
        term_type, text = _ACTOR_FUNCTIONS[method], f"{method}({name})"
        if selection == ["own"]:
            term_type, text = _SOURCE_TERM_TYPES[method][0], f"{method}({name}, own)"
        elif role == "target" and effect and effect.stacking and effect.stacking.by == "source":
            if selection:
                text = f"{method}({name}, all)"
            elif self._scope.formula_context is not FormulaContext.STATE:
                term_type = _SOURCE_TERM_TYPES[method][1]
        self._emit_actor_read(role, text, term_type, effect_index, method == "remaining")

    def _compile_context_call(self, function: str, arguments: list[str | None]) -> None:
        """Compile `target.absorb(attribute)`, `ability.has(tag)` or `effect.has(tag)`."""
        context, formula_context = self._context, self._scope.formula_context
        self._reject_in_contexts(f"{function}()", FormulaContext.DERIVED_ATTRIBUTE)
        if len(arguments) != 1 or not (name := arguments[0]):
            raise FormulaError(f"{function}() takes one quoted name", f'Write {function}("Name").')
        role = function.partition(".")[0]
        if role in _ROLES:
            attribute_index = self._resolve_asset("attributes", name)
            self._emit_actor_read(role, f"absorb({name})", TermType.ABSORB, attribute_index, False)
            return
        self._reject_in_contexts(f"{function}()", FormulaContext.STATE)
        if role == "effect" and formula_context not in EFFECT_CONTEXTS:
            self._reject_in_contexts(f"{function}()", formula_context)
        context.tags.record_asset_filter(role, [name], self._path)
        tag = context.tags.intern_tag(name, self._path)
        term = context.terms.intern_actor_term(
            f"{function}({name})", _CAUSE_FUNCTIONS[function], tag
        )
        if role == "effect":
            self._scope.dependencies.target_terms.add(term)
        self.emit_instruction(Opcode.LOAD_VARIABLE if role == "effect" else Opcode.READ, term)

    def _compile_query_call(self, function: str, name: str) -> None:
        """Compile `gained(name)`, or an actor method such as `target.has(name)`."""
        context = self._context
        if function == "gained":
            self._reject_in_contexts(
                "gained()",
                *(
                    other_context
                    for other_context in FormulaContext
                    if other_context not in EFFECT_CONTEXTS
                ),
            )
            state = self._resolve_asset("states", name)
            self.emit_instruction(
                Opcode.LOAD_VARIABLE,
                context.terms.intern_actor_term(f"gained({name})", TermType.GAINED, state),
            )
            return
        self._reject_in_contexts(f"{function}()", FormulaContext.DERIVED_ATTRIBUTE)
        role, _, method = function.partition(".")
        asset_index = (
            context.tags.bake_query(name, self._path)
            if method == "has"
            else self._resolve_asset("effects", name)
        )
        self._emit_actor_read(
            role, f"{method}({name})", _ACTOR_FUNCTIONS[method], asset_index, method == "remaining"
        )

    def _compile_name(self, parts: list[str]) -> None:
        scope = self._scope
        first, rest = parts[0], ".".join(parts[1:])
        if rest and first in _ROLES:
            self.emit_attribute_read(first, rest)
            return
        name = ".".join(parts)
        if not rest and not self._text.isascii():
            name = _restore_spelling(name, self._context.let_names)
        in_follow_up = scope.formula_context is FormulaContext.FOLLOW_UP
        if rest and first == "caller":
            # Caller values have no definition, so take the spelling from the formula's text.
            source_tokens = _NAME_SEPARATORS.split(self._text)
            self.emit_caller_value(
                ".".join(_restore_spelling(part, source_tokens) for part in parts[1:])
            )
        elif scope.formula_context is FormulaContext.DERIVED_ATTRIBUTE:
            self.emit_attribute_read("target", ".".join(parts))
        elif name in scope.let_terms and not in_follow_up:
            scope.referenced_names[name] = None
            self.emit_instruction(Opcode.LOAD_VARIABLE, scope.let_terms[name])
        elif name in _BUILTIN_VARIABLES and name not in scope.let_terms:
            self._compile_builtin_variable(name)
        elif in_follow_up and (name in self._context.let_names or name == "absorbed"):
            self.emit_caller_value(name)
        elif name in _CLOCK_OPCODES:
            is_held = scope.formula_context is FormulaContext.HELD_MODIFIER
            scope.dependencies.reads_elapsed_time |= self._is_live and is_held
            self.emit_instruction(_CLOCK_OPCODES[name])
        else:
            raise self._make_unknown_name_error(name)

    def _compile_builtin_variable(self, name: str) -> None:
        self._reject_in_contexts(name, FormulaContext.STATE)
        is_caster = self._scope.formula_context is FormulaContext.CASTER
        if reason := get_always_zero_reason(
            self._context.project, name, self._path, is_caster, self._is_live
        ):
            raise FormulaError(f"`{name}` is always 0 here", reason)
        if name == "hop":
            self.emit_instruction(Opcode.LOAD_VARIABLE, VariableKey.HOP)
        elif name == "distance" and self._scope.formula_context in EFFECT_CONTEXTS:
            self._scope.dependencies.source_terms |= {BuiltinTerm.ORIGIN_X, BuiltinTerm.ORIGIN_Z}
            self._scope.dependencies.target_terms.add(BuiltinTerm.DISTANCE)
            self.emit_instruction(Opcode.LOAD_VARIABLE, BuiltinTerm.DISTANCE)
        else:
            is_held = self._scope.formula_context is FormulaContext.HELD_MODIFIER
            self._scope.dependencies.reads_elapsed_time |= (
                name == "elapsed" and self._is_live and is_held
            )
            self.emit_instruction(_VARIABLE_OPCODES[name])

    def _make_unknown_name_error(self, name: str) -> FormulaError:
        context, scope = self._context, self._scope
        let_names = (
            sorted(context.let_names)
            if scope.formula_context is FormulaContext.FOLLOW_UP
            else scope.let_terms
        )
        candidates = [
            *_BUILTIN_VARIABLES,
            *_CLOCK_OPCODES,
            *let_names,
            *(["infinite"] if self._path[-1] == "duration" else []),
        ]
        candidates += [
            f"{role}.{attribute}"
            for role in _ROLES
            for attribute in context.asset_indices["attributes"]
        ]
        if name in context.asset_indices["attributes"]:
            hint = f"Qualify the attribute: source.{name} or target.{name}."
        elif name in context.let_names:
            hint = f"Another effect's `let` is passed as a caller value: write caller.{name}."
        elif name == "infinite":
            hint = "`infinite` is valid only as the entire value of an effect's `duration`."
        else:
            variables = ", ".join([*_BUILTIN_VARIABLES, *_CLOCK_OPCODES])
            fallback = f"Use source.X, target.X, caller.X, a `let` name or: {variables}"
            match = context.log.find_closest_name(name, candidates)
            hint = f"Did you mean {quote_value(match)}?" if match else fallback + "."
        return FormulaError(
            f"{quote_value(name)} is not defined in this formula", hint, "unknown-name"
        )

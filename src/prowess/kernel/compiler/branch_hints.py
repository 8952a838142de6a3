"""Predict branches from the annotations of kernel functions and row fields.

LLVM places the predicted path in line, and keeps its values in registers.
"""

import operator
from typing import Any

from numba.core import ir as numba_ir

from prowess.kernel.compiler.numba_types import RowPointer
from prowess.kernel.layout.types import is_rare_field

LIKELY_WEIGHT = 24  # against 1 for the other branch


class BranchPredictor:
    """Predicts the conditions of one function. `typemap` is Numba's type of each variable."""

    def __init__(self, function_ir: Any, typemap: dict[str, Any]) -> None:
        self._definitions, self._typemap = function_ir._definitions, typemap

    def _find_expression(self, variable: Any) -> Any:
        """Return the expression that defines `variable`, or None if it has several or none."""
        while isinstance(variable, numba_ir.Var):
            definitions = self._definitions[variable.name]
            variable = definitions[0] if len(definitions) == 1 else None
        return variable if isinstance(variable, numba_ir.Expr) else None

    def _is_rare_field(self, variable: Any) -> bool:
        expression = self._find_expression(variable)
        if expression is None or expression.op != "getattr":
            return False
        row_type = self._typemap[expression.value.name]
        return isinstance(row_type, RowPointer) and is_rare_field(row_type.target, expression.attr)

    def predict_condition(self, variable: Any) -> bool | None:
        """Return the usual truth value of `variable`, or None if it is not known."""
        expression = self._find_expression(variable)
        if expression is None:
            return None
        if expression.op == "call":
            function = getattr(self._typemap[expression.func.name], "function", None)
            if function is bool:
                return self.predict_condition(expression.args[0])
            return getattr(function, "usual_result", None)
        if expression.op == "unary" and expression.fn is operator.not_:
            prediction = self.predict_condition(expression.value)
            return None if prediction is None else not prediction
        if expression.op == "binop" and expression.fn in (operator.eq, operator.ne):
            return expression.fn is operator.eq if self._is_rare_field(expression.lhs) else None
        return False if self._is_rare_field(variable) else None

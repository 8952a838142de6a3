"""Formula evaluation, compared with Python's."""

import math
import random
from types import SimpleNamespace

import pytest

import prowess

ATTRIBUTE_VALUES = {"A": 2.5, "B": -3.0, "C": 0.0}


class FormulaFloat(float):
    """A float for which `x / 0` is 0, as in formulas."""

    def __truediv__(self, other):
        return float(self) / other if other else 0.0


def generate_formula(rng, depth):
    """Return a random formula and the equivalent Python expression."""
    if depth == 0 or rng.random() < 0.1:
        leaf = rng.choice(
            ["0", "1", "2", "0.5", "7.25", "level", "target.A", "source.B", "target.C"]
        )
        return leaf, leaf
    template = rng.choice(
        [
            *(f"({{}} {op} {{}})" for op in "+ - * / / < <= > >= == != and or".split()),
            *(f"{function}({{}})" for function in ("abs", "floor", "ceil", "sqrt", "-")),
            *("(not {})", "({} if {} else {})", "({} < {} <= {})", "({} == {} > {} != {})"),
            *("min({}, {})", "max({}, {}, {})", "clamp({}, {}, {})", "({} - {} - {} * {})"),
        ]
    )
    operands = [generate_formula(rng, depth - 1) for _ in range(template.count("{}"))]
    formula = template.format(*(formula for formula, _ in operands))
    return formula, template.format(*(f"FormulaFloat({source})" for _, source in operands))


def test_random_formulas_match_python_evaluation():
    rng, actor = random.Random(1), SimpleNamespace(**ATTRIBUTE_VALUES)
    formulas = [generate_formula(rng, 4) for _ in range(300)]
    namespace = {"FormulaFloat": FormulaFloat, "floor": math.floor, "ceil": math.ceil, "level": 3}
    namespace |= {"source": actor, "target": actor, "sqrt": lambda x: math.sqrt(max(x, 0))}
    namespace["clamp"] = lambda x, low, high: max(min(x, high), low)
    effects = {
        f"F{index}": {"modifiers": [{"attribute": "Out", "override": {"formula": formula}}]}
        for index, (formula, _) in enumerate(formulas)
    }
    catalog = prowess.load(
        {"attribute_sets": {"S": ATTRIBUTE_VALUES | {"Out": 0}}, "effects": effects}
    )
    target = prowess.World(catalog).spawn()
    for effect, (formula, expression) in zip(effects, formulas, strict=True):
        target.now.apply(effect, level=3)
        assert target["Out"] == eval(expression, namespace), formula


@pytest.mark.parametrize(
    "formula", ["target.Big * target.Big", "-target.Big * 10", "target.Big * 10 - target.Big * 10"]
)
def test_formula_with_non_finite_result_evaluates_to_zero(formula):
    effect = {"modifiers": [{"attribute": "Out", "override": formula}]}
    project = {"attribute_sets": {"S": {"Big": 1e308, "Out": 5}}, "effects": {"F": effect}}
    actor = prowess.World(prowess.load(project)).spawn()
    actor.now.apply("F")
    assert actor["Out"] == 0


def test_random_derived_attributes_match_effect_formulas():
    """States and derived attributes run their steps without a task."""
    rng = random.Random(2)
    formulas = [
        generate_formula(rng, 1 + index % 3)[0].replace("level", "3").replace("source.", "target.")
        for index in range(150)
    ]
    derived = {
        f"D{index}": {"derived": f"{formula} + 0 * A".replace("target.", "")}
        for index, formula in enumerate(formulas)
    }
    effects = {
        f"F{index}": {"modifiers": [{"attribute": "Out", "override": {"formula": formula}}]}
        for index, formula in enumerate(formulas)
    }
    attributes = ATTRIBUTE_VALUES | {"Out": 0} | derived
    actor = prowess.World(
        prowess.load({"attribute_sets": {"S": attributes}, "effects": effects})
    ).spawn()
    actor.now.set_base("A", 4.5)
    for index, formula in enumerate(formulas):
        actor.now.apply(f"F{index}")
        assert actor[f"D{index}"] == actor["Out"], formula

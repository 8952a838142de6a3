"""The reuse of syntax trees, against Python's parser."""

import ast

import pytest

from prowess.bake.formula_parsing import FormulaError, FormulaParser

TEMPLATES = [
    "-source.Mana * {} + {}",
    "max({}, target.A2) if target.has('Rank {}') else 1e-3",
    "target.has('Rank {}') * 1e5 + {}e-2",
    " {} ** {}",
    "{} *\n{}",
    "target.Dégâts * {} + 1 # {}",
    "{}_0 + 0x{}",
]
NUMBERS = ["1", "20", "3", "0", "4.25", "0.1", "007", "9007199254740993", "5.", "1" * 400]


def dump_tree(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and type(node.value) is int and node.value < 1e308:
            node.value = float(node.value)
    return ast.dump(tree)


@pytest.mark.parametrize("template", TEMPLATES)
def test_parse_formula_after_similar_formulas_matches_python_parser(template):
    parser = FormulaParser()
    for text in (template.format(first, second) for first in NUMBERS for second in NUMBERS):
        try:
            expected = ast.parse(text.replace("\n", " ").strip(), mode="eval").body
        except SyntaxError:
            with pytest.raises(FormulaError):
                parser.parse_formula(text)
        else:
            assert dump_tree(parser.parse_formula(text)) == dump_tree(expected), text

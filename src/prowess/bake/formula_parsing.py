"""Parses formulas with Python's parser. Nothing is executed."""

import ast
import keyword
import re

from prowess.assets.name_lookup import quote_value

MAX_FORMULA_LENGTH = 4000

_DECIMAL = re.compile(r"(?<![\w.])((?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?)(?![\w.])")
_ROLE_MEMBER_PATTERN = re.compile(r"\b(source|target|caller)\.(\w+)(?: ([^\W\d]\w*))?")
_SYNTAX_HINT = (
    "Use numbers, + - * / ** %, comparisons, and, or, not, `a if c else b` and functions."
)


class FormulaError(Exception):
    """A formula is invalid. An empty `cause` means that the problem is already logged."""

    def __init__(
        self, cause: str = "", hint: str = _SYNTAX_HINT, code: str = "bad-formula"
    ) -> None:
        self.cause = cause
        self.hint = hint
        self.code = code


def _parse_text(text: str) -> ast.expr:
    try:
        return ast.parse(" ".join(text.splitlines()).strip(), mode="eval").body
    except SyntaxError as error:
        raise FormulaError(
            f"{quote_value(text)} is not a valid formula: {error.msg}", _get_syntax_hint(text)
        ) from None
    except ValueError, RecursionError, MemoryError:
        cause = f"{quote_value(text)} is nested too deeply, or contains an invalid character"
        raise FormulaError(cause) from None


def _get_syntax_hint(text: str) -> str:
    for role, first, next_word in _ROLE_MEMBER_PATTERN.findall(text):
        if keyword.iskeyword(first):
            return f'`{first}` is a Python keyword, so write {role}["{first}"].'
        if next_word and not keyword.iskeyword(next_word):
            return f'If that is one name, write {role}["{first} {next_word}"].'
    return _SYNTAX_HINT


def _find_decimal_nodes(text: str, tree: ast.expr) -> list[ast.Constant] | None:
    """Return the node of each `_DECIMAL` match, or None if one is not a whole literal."""
    if not (text.isascii() and text.isprintable() and text == text.strip()):
        return None  # the parser's offsets are not those of `text`
    nodes = {
        (node.col_offset, node.end_col_offset): node
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant)
    }
    spans = [match.span() for match in _DECIMAL.finditer(text)]
    return [nodes[span] for span in spans] if all(span in nodes for span in spans) else None


class FormulaParser:
    """Reuses one tree for formulas that differ only in their numbers, as a table's rows do."""

    def __init__(self) -> None:
        self._templates: dict[tuple[str, ...], tuple[ast.expr, list[ast.Constant] | None]] = {}
        self._seen_keys: set[tuple[str, ...]] = set()

    def parse_formula(self, text: str) -> ast.expr:
        """Return the tree of `text`, which is valid until the next call."""
        if len(text) > MAX_FORMULA_LENGTH:
            cause = f"the formula has {len(text):,} characters (limit {MAX_FORMULA_LENGTH:,})"
            raise FormulaError(cause, "Split it into a calculation's `let` terms.")
        parts = _DECIMAL.split(text)
        key = tuple(parts[::2])
        if key in self._templates:
            tree, nodes = self._templates[key]
            if nodes is None:
                return _parse_text(text)
            for index, node in enumerate(nodes):
                node.value = float(parts[2 * index + 1])
            return tree
        tree = _parse_text(text)
        # Finding the nodes takes longer than parsing, so a formula that occurs once skips it.
        if key in self._seen_keys:
            self._templates[key] = tree, _find_decimal_nodes(text, tree)
        self._seen_keys.add(key)
        return tree

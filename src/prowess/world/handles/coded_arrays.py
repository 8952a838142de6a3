"""Arrays of codes that compare with names, through operators, ufuncs and NumPy functions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prowess.assets import UnknownName

NameTable = Sequence[str | None]

_COMPARISON_FUNCTIONS = frozenset({np.isin, np.array_equal, np.array_equiv})
_CODE_RETURNING_FUNCTIONS = frozenset({
    np.append, np.concatenate, np.copy, np.hstack, np.intersect1d, np.setdiff1d, np.setxor1d,
    np.stack, np.union1d, np.unique, np.unique_values, np.vstack, np.where,
})  # fmt: skip


class Code(int):
    """An item of a coded array. It equals its integer and its name, and hashes as its name."""

    name: str | None

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Code):
            return self.name == other.name
        if isinstance(other, str) or other is None:
            return self.name == other
        return int.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        is_equal = self.__eq__(other)
        return is_equal if is_equal is NotImplemented else not is_equal

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return repr(self.name)

    def __str__(self) -> str:
        return str(self.name)

    def item(self) -> Code:
        return self


def contains_names(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "UT" or (
            value.dtype.kind == "O" and contains_names(value.tolist())
        )
    if isinstance(value, list | tuple | set | frozenset):
        return any(map(contains_names, value))
    return isinstance(value, str | Code) or value is None


class _Encoder:
    """Converts names and coded arrays to the codes of one table, with one code for each name."""

    def __init__(self, name_table: NameTable) -> None:
        self._name_table = name_table
        self._codes = {name: code for code, name in reversed(list(enumerate(name_table)))}
        self._codes[None] = -1

    def encode(self, value: Any, *, allows_unknown: bool = False) -> Any:
        if isinstance(value, CodedArray):
            if value.name_table is self._name_table and len(self._codes) > len(self._name_table):
                return np.asarray(value)
            codes = np.array([self._codes.get(name, -2) for name in (*value.name_table, None)])
            encoded = codes[np.asarray(value)]
            if not allows_unknown and (encoded == -2).any():
                raise TypeError("Coded arrays with different names cannot be merged. Use `.names`.")
            return encoded
        if isinstance(value, np.ndarray):
            return self.encode(value.tolist()) if value.dtype.kind in "UTO" else np.asarray(value)
        if isinstance(value, list | tuple | set | frozenset):
            return [self.encode(item, allows_unknown=allows_unknown) for item in value]
        name = value.name if isinstance(value, Code) else value
        if not isinstance(name, str | None):
            return value
        if name not in self._codes:
            raise UnknownName("name", str(name), [known for known in self._codes if known])
        return self._codes[name]


class LabelledArray(np.ndarray[Any, Any]):
    """An array with a name for each item. Ufuncs return plain arrays, without the names."""

    def _get_coded_array(self) -> CodedArray:
        raise NotImplementedError

    def _encode_operands(self, operands: Sequence[Any]) -> list[Any]:
        """Return `operands` of a comparison as plain arrays, by code if any of them has names."""
        if not (isinstance(self, CodedArray) or any(map(_is_named_operand, operands))):
            return [_remove_labels(operand) for operand in operands]
        if any(isinstance(operand, int | np.integer) for operand in operands) and not any(
            map(contains_names, operands)
        ):
            return [_remove_labels(operand) for operand in operands]
        encoder = _Encoder(self._get_coded_array().name_table)
        return [
            encoder.encode(
                operand._get_coded_array() if isinstance(operand, LabelledArray) else operand,
                allows_unknown=True,
            )
            for operand in operands
        ]

    def __eq__(self, other: object) -> Any:
        left, right = self._encode_operands((self, other))
        return left == right

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __contains__(self, value: object) -> bool:
        return bool((self == value).any())

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        is_comparison = ufunc is np.equal or ufunc is np.not_equal
        operands = self._encode_operands(inputs) if is_comparison else map(_remove_labels, inputs)
        for key in options.keys() & {"out", "where"}:
            value = options[key]
            options[key] = tuple(map(_remove_labels, value)) if key == "out" else np.asarray(value)
        return getattr(ufunc, method)(*operands, **options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function not in _COMPARISON_FUNCTIONS:
            return super().__array_function__(function, types, args, options)
        options = dict(options)
        keys = [key for key in ("element", "a1", "test_elements", "a2") if key in options]
        operands = self._encode_operands([*args[:2], *map(options.pop, keys)])
        return function(*operands, *args[2:], **options)


def _remove_labels(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, LabelledArray) else value


def _is_named_operand(value: Any) -> bool:
    return isinstance(value, CodedArray) or contains_names(value)


class CodedArray(LabelledArray):
    """An array of codes that can also be compared with names: `column == "cooldown"`."""

    name_table: NameTable = ()

    @classmethod
    def from_codes(cls, codes: NDArray[Any], name_table: NameTable) -> CodedArray:
        coded = codes.view(cls)
        coded.name_table = name_table
        return coded

    def __array_finalize__(self, original: Any) -> None:
        self.name_table = getattr(original, "name_table", ())

    def __reduce__(self) -> tuple[Any, ...]:
        return CodedArray.from_codes, (np.asarray(self), tuple(self.name_table))

    def __getitem__(self, key: Any) -> Any:
        selection = super().__getitem__(key)
        # NumPy also makes views of other types, whose items are not codes.
        if not isinstance(selection, np.integer) or selection >= len(self.name_table):
            return selection
        code = Code(selection)
        code.name = None if code < 0 else self.name_table[code]
        return code

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function not in _CODE_RETURNING_FUNCTIONS or (function is np.where and args[0] is self):
            return super().__array_function__(function, types, args, options)
        encoder = _Encoder(self.name_table)
        operands = [None if value is None else encoder.encode(value) for value in args]
        options = {key: _remove_labels(value) for key, value in options.items()}
        result = function(*operands, **options)
        codes, *others = result if isinstance(result, tuple) else (result,)
        if codes.dtype.kind == "i":
            codes = CodedArray.from_codes(codes, self.name_table)
        return (codes, *others) if others else codes

    def _get_coded_array(self) -> CodedArray:
        return self

    @property
    def names(self) -> list[str | None]:
        return [None if code < 0 else self.name_table[code] for code in self.tolist()]

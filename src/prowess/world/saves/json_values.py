"""Conversion between typed values and JSON data, without the import time of pydantic."""

from dataclasses import fields, is_dataclass
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from prowess.bake import Names


def encode_value(value: Any) -> Any:
    if isinstance(value, Names):
        return [value.noun, list(value)]
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    elif isinstance(value, dict):
        value = list(value.items())
    return list(map(encode_value, value)) if isinstance(value, list | tuple) else value


def decode_value(value: Any, annotation: Any) -> Any:
    """Invert `encode_value`. Raise ValueError if `value` does not match `annotation`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if (
        annotation is Any
        or type(value) is annotation
        or (annotation is float and type(value) is int)
    ):
        return value
    if origin is Union:
        for option in arguments[:-1]:
            try:
                return decode_value(value, option)
            except ValueError:
                continue
        return decode_value(value, arguments[-1])
    if is_typeddict(annotation) and type(value) is dict:
        if missing_keys := annotation.__required_keys__ - value.keys():
            raise ValueError(f"missing keys: {sorted(missing_keys)}")
        hints = get_type_hints(annotation)
        return {key: decode_value(value[key], hint) for key, hint in hints.items() if key in value}
    if origin is dict and type(value) is dict:
        value = [list(pair) for pair in value.items()]
    is_scalar = annotation in (str, int, float, bool, type(None))
    if type(value) is not list or is_scalar or is_typeddict(annotation):
        raise ValueError(f"expected {annotation}, found {value!r:.60}")
    if annotation is Names:
        names = Names(*decode_value(value, tuple[str, tuple[str, ...]]))
        if len(names.ids) < len(names):
            raise ValueError(f"a {names.noun} name is repeated")
        return names
    if origin is dict:
        return dict(decode_value(pair, tuple[*arguments]) for pair in value)  # type: ignore[valid-type]
    if origin is list or arguments[-1:] == (...,):
        return origin(decode_value(item, arguments[0]) for item in value)
    item_types = arguments or get_type_hints(annotation).values()
    defaults = list(getattr(annotation, "_field_defaults", {}).values())
    if 0 < (missing_count := len(item_types) - len(value)) <= len(defaults):
        value = value + defaults[-missing_count:]  # a field that was added after it was stored
    items = [decode_value(*pair) for pair in zip(value, item_types, strict=True)]
    return tuple(items) if origin else annotation(*items)

"""The base classes, field helpers and scalar types of the asset models.

The models validate structure only. The bake checks references between assets, and formulas.
"""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)
from pydantic_core import PydanticCustomError

MAX_SECONDS = 1e9
"""About 32 years, so that a sum of several such times fits in 64 bits of flicks."""
MAX_INTEGER = 2**31 - 1

Name = Annotated[str, Field(strict=True, min_length=1)]
Text = Annotated[str, Field(strict=True)]
Flag = Annotated[bool, Field(strict=True)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
NonNegativeNumber = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0)]
Seconds = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=MAX_SECONDS)]
# Some exporters write integers as floats, such as 2.0.
_INTEGRAL_FLOAT_TO_INT = BeforeValidator(
    lambda n: int(n) if isinstance(n, float) and n.is_integer() else n
)
Integer = Annotated[
    int, Field(strict=True, ge=-MAX_INTEGER, le=MAX_INTEGER), _INTEGRAL_FLOAT_TO_INT
]
Count = Annotated[int, Field(strict=True, ge=1, le=MAX_INTEGER), _INTEGRAL_FLOAT_TO_INT]


class Model(BaseModel):
    """Rejects unknown keys. The validator is built on first use, to keep imports fast."""

    model_config = ConfigDict(
        extra="forbid",
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class OneOfModel(Model):
    """A model in which exactly one of the keys in `KINDS` is set."""

    KINDS: ClassVar[tuple[str, ...]] = ()
    KINDS_BY_DEPENDENT_KEY: ClassVar[dict[str, tuple[str, ...]]] = {}
    """For each key that is valid with only some kinds, those kinds."""

    @property
    def kind(self) -> str:
        """The key of `KINDS` that is set."""
        values = self.__dict__
        for key in self.KINDS:
            if values[key] is not None:
                break
        return key

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        model, values, set_keys = type(self), self.__dict__, self.__pydantic_fields_set__
        specified_kinds = [key for key in model.KINDS if values[key] is not None]
        if not specified_kinds:
            keys = ", ".join(self.KINDS)
            raise PydanticCustomError("no_kind", "Add one of: {keys}.", {"keys": keys})
        if len(specified_kinds) > 1:
            keys = " and ".join(specified_kinds)
            raise PydanticCustomError("many_kinds", "{keys} are mutually exclusive", {"keys": keys})
        for key, kinds in model.KINDS_BY_DEPENDENT_KEY.items() if len(set_keys) > 1 else ():
            is_unsupported = key in set_keys and specified_kinds[0] not in kinds
            if is_unsupported and values[key] != get_field_default(model, key):
                context = {"key": key, "kind": specified_kinds[0], "kinds": " or ".join(kinds)}
                raise PydanticCustomError(
                    "unsupported_key", "{key} has no effect with {kind}", context
                )
        return self


def get_field_default(model: type[Model], key: str) -> object:
    return model.model_fields[key].get_default(call_default_factory=True)


def optional_field(description: str, default: object = None) -> Any:
    return Field(default, description=description)


def required_field(description: str) -> Any:
    return Field(description=description)


def list_field(description: str) -> Any:
    return Field(default_factory=list, description=description)


def dict_field(description: str) -> Any:
    return Field(default_factory=dict, description=description)


def allow_shorthand(expand: Callable[[Any], Any], input_type: Any) -> BeforeValidator:
    """Apply `expand` before validation. `input_type` describes both forms in the JSON schema."""
    return BeforeValidator(expand, json_schema_input_type=input_type)


def allow_scalar_for_key(key: str, input_type: Any) -> BeforeValidator:
    """Accept a non-mapping value as shorthand for `{key: value}`."""

    def expand(value: Any) -> Any:
        return value if value is None or isinstance(value, (dict, Model)) else {key: value}

    return allow_shorthand(expand, input_type)


def allow_single_item(item_type: Any) -> BeforeValidator:
    """Accept a single item as shorthand for a one-item list."""

    def expand(value: Any) -> Any:
        return value if value is None or isinstance(value, (list, tuple)) else [value]

    return allow_shorthand(expand, item_type | list[item_type])


def make_discriminator(predicate: Callable[[Any], bool]) -> Discriminator:
    """Validate only the union branch that `predicate` selects, so one mistake is one error."""
    if_tag, else_tag = IF_BRANCH.tag, ELSE_BRANCH.tag

    def select_branch(value: Any) -> str:
        return if_tag if predicate(value) else else_tag

    return Discriminator(select_branch)


IF_BRANCH, ELSE_BRANCH = Tag("<if>"), Tag("<else>")
IS_STRING = make_discriminator(lambda value: isinstance(value, str))
IS_BOOLEAN = make_discriminator(lambda value: isinstance(value, bool))
# Testing for a model is slow, so names are ruled out first.
IS_MAPPING = make_discriminator(
    lambda value: type(value) is not str and isinstance(value, (dict, Model))
)

TrueOrNone = Annotated[
    Literal[True] | None, allow_shorthand(lambda value: None if value is False else value, bool)
]
"""A key that is set by `true`; `false` is equivalent to omitting it."""
Names = Annotated[list[Name], allow_single_item(Name)]
Tags = Names

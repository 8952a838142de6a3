"""Magnitudes and tag queries, which all asset types use."""

from typing import Annotated, Any, ClassVar

from pydantic import Discriminator, Field, Tag, ValidatorFunctionWrapHandler, WrapValidator
from pydantic_core import PydanticCustomError

from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_MAPPING,
    Flag,
    Model,
    Name,
    Number,
    OneOfModel,
    allow_shorthand,
    allow_single_item,
    list_field,
    make_discriminator,
    optional_field,
    required_field,
)


class CurveFile(Model):
    """A row of an Unreal curve table."""

    file: Name = required_field("A CSV, xlsx or JSON curve table, relative to this file.")
    row: Name = required_field("The row's name.")
    sheet: Name | None = optional_field("The sheet, if the workbook has several.")


def _is_curve_file(value: Any) -> bool:
    if isinstance(value, dict):
        return "file" in value or "row" in value
    return isinstance(value, CurveFile)


# Not strict, because JSON keys are strings.
_Level = Annotated[float, Field(allow_inf_nan=False)]


def _reject_equal_levels(points: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Keys such as `1` and `1.0` differ as text, but are one level."""
    validated = validate(points)
    if len(validated) < len(points):
        first_keys: dict[float, Any] = {}
        for key, value in points.items():
            [level] = validate({key: value})
            if (first_key := first_keys.setdefault(level, key)) != key:
                raise PydanticCustomError(
                    "duplicate_key",
                    "duplicate key {key}: it is the same level as {first_key}",
                    {"key": key, "first_key": first_key},
                )
    return validated


_Points = Annotated[dict[_Level, Number], Field(min_length=1), WrapValidator(_reject_equal_levels)]
_Curve = Annotated[
    Annotated[CurveFile, IF_BRANCH] | Annotated[_Points, ELSE_BRANCH],
    make_discriminator(_is_curve_file),
]


class MagnitudeForm(OneOfModel):
    """A magnitude written as a mapping."""

    KINDS: ClassVar = ("levels", "curve", "caller", "capture", "formula")
    KINDS_BY_DEPENDENT_KEY: ClassVar = {
        "default": ("caller",),
        "coefficient": ("capture",),
        "pre_add": ("capture",),
        "post_add": ("capture",),
        "live": ("capture", "formula"),
    }

    levels: Annotated[list[Number], Field(min_length=1)] | None = optional_field(
        "One value for each level from 1; higher levels use the last."
    )
    curve: _Curve | None = optional_field("Values by level, linear between them; or {file, row}.")
    caller: Name | None = optional_field("The name or tag of a value supplied with the request.")
    default: Number | None = optional_field("Used when the caller supplies no value.")
    capture: Name | None = optional_field("source.X or target.X, with .base for the base value.")
    coefficient: Number = optional_field("coefficient * (value + pre_add) + post_add", 1.0)
    pre_add: Number = optional_field("Added to the captured value before the coefficient.", 0.0)
    post_add: Number = optional_field("Added after the coefficient.", 0.0)
    formula: Name | Number | None = optional_field("An expression such as source.Power * 2.")
    live: Flag = optional_field("Re-read every frame, instead of once at application.", False)


def _get_magnitude_branch(value: Any) -> str:
    if isinstance(value, (float, int)):
        return "<magnitude>"
    if isinstance(value, str):
        return "<formula>"
    return "<form>" if isinstance(value, (dict, MagnitudeForm)) else "<magnitude>"


Magnitude = Annotated[
    Annotated[Number, Tag("<magnitude>")]
    | Annotated[Name, Tag("<formula>")]
    | Annotated[MagnitudeForm, Tag("<form>")],
    Discriminator(_get_magnitude_branch),
]
Values = dict[Name, Magnitude]


class TagQuery(Model):
    """A condition on an actor's tags. Every specified clause must be true."""

    all: _Items = list_field("Tags or queries that must all match.")
    any: _Items | None = optional_field("Tags or queries of which at least one must match.")
    none: _Items = list_field("Tags or queries of which none may match.")


def _allow_list_for_key(key: str) -> Any:
    def expand(value: Any) -> Any:
        return {key: value} if isinstance(value, (list, tuple)) else value

    return allow_shorthand(expand, Name | TagQuery | list[Name | TagQuery])


_TagOrQuery = Annotated[Annotated[TagQuery, IF_BRANCH] | Annotated[Name, ELSE_BRANCH], IS_MAPPING]
Query = Annotated[_TagOrQuery, _allow_list_for_key("all")]
AnyQuery = Annotated[_TagOrQuery, _allow_list_for_key("any")]
"""A query in which a plain list means `any`."""
_Items = Annotated[list[Query], allow_single_item(Query)]

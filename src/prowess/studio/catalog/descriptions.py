"""English descriptions of assets.

Every key that differs from its default yields a phrase: from `TEMPLATES`, or else from the key's
name. A key that is added to a model therefore appears without a change here.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel

from prowess.assets import MagnitudeForm, Project, TagQuery
from prowess.assets.models.base import OneOfModel
from prowess.studio.catalog.phrases import (
    OR_KEYS,
    PERCENT_KEYS,
    SENTENCE_ORDER,
    TEMPLATES,
    Template,
)

_SYMBOLS = {"multiply": "\N{MULTIPLICATION SIGN}", "divide": "\N{DIVISION SIGN}", "override": "= "}
_SYMBOLS["compound"] = _SYMBOLS["multiply"]
_TARGET_NOUNS = {None: "enemies", "enemies": "enemies", "allies": "allies", "all": "actors"}

Fields = dict[str, Any]


def format_number(value: float) -> str:
    """Format a measured value: exactly if it has few digits, as 1.125 does, or else rounded."""
    if abs(value - round(value, 4)) < 1e-9 * abs(value):
        return format_exact(round(value, 4))
    return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 0.1 else f"{value + 0.0:.3g}"


def format_exact(value: float) -> str:
    """Format an authored value, without rounding it."""
    return f"{value + 0.0:,.15g}"


def join_words(items: Iterable[str], conjunction: str = "and") -> str:
    *leading, last = list(items) or [""]
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def get_level_points(form: MagnitudeForm) -> list[tuple[float, float]]:
    """Return the (level, value) pairs of inline `levels` or `curve`, and otherwise none."""
    points = form.curve or dict(enumerate(form.levels or (), start=1))
    return sorted(points.items()) if isinstance(points, dict) else []


def interpolate_level(points: list[tuple[float, float]], level: int) -> float:
    levels, values = zip(*points, strict=True)
    return float(np.interp(level, levels, values))


def describe_tag_query(query: str | TagQuery) -> str:
    if isinstance(query, str):
        return query

    def describe_term(term: str | TagQuery) -> str:
        return term if isinstance(term, str) else f"({describe_tag_query(term)})"

    parts = [*map(describe_term, query.all)]
    if query.any is not None:
        alternatives = join_words(map(describe_term, query.any), "or") or "one of no tags"
        parts.append(f"either {alternatives}" if parts and query.any[1:] else alternatives)
    return join_words([*parts, *(f"no {describe_term(term)}" for term in query.none)]) or "any tags"


@cache
def _get_defaults(model_type: type[BaseModel]) -> list[tuple[str, Any]]:
    return [
        (key, info.get_default(call_default_factory=True))
        for key, info in model_type.model_fields.items()
    ]


def get_specified_fields(model: BaseModel) -> Fields:
    """Return the fields of `model` that differ from their defaults."""
    values = model.__dict__
    return {
        key: values[key] for key, default in _get_defaults(type(model)) if values[key] != default
    }


@cache
def _find_template(model_type: type[BaseModel], key: str) -> Template:
    for base in model_type.__mro__:
        if (template := TEMPLATES.get(base.__name__, {}).get(key)) is not None:
            return template
    return key.replace("_", " ").strip() + ": {}"


def _join_sentences(parts: Iterable[str]) -> str:
    return " ".join(f"{part[0].upper()}{part[1:]}." for part in parts if part)


class Describer:
    """Describes values at `level`, or with None at all levels."""

    def __init__(self, level: int | None = None, project: Project | None = None) -> None:
        self._level, self._project = level, project
        self._own_delivery = ""

    def describe_value(self, value: Any, conjunction: str = "and") -> str:
        match value:
            case str():
                return value
            case bool():
                return "yes" if value else "no"
            case int() | float():
                return format_exact(value)
            case list() if value and all(isinstance(item, int | float) for item in value):
                return f"({', '.join(map(format_exact, value))})"
            case list():
                return join_words(map(self.describe_value, value), conjunction) or "none"
            case dict():
                pairs = (f"{key} = {self.describe_value(item)}" for key, item in value.items())
                return join_words(pairs) or "none"
            case TagQuery():
                return describe_tag_query(value)
        return self._describe_model(value)

    def describe_amount(self, value: Any) -> str:
        """As `describe_value`, with a compound formula in parentheses."""
        text = self.describe_value(value)
        return (
            f"({text})" if isinstance(value, str) and not re.fullmatch(r"-?[\w.]+", text) else text
        )

    def _describe_field(self, model: BaseModel, key: str, value: Any) -> str:
        template = _find_template(type(model), key)
        if isinstance(template, dict):
            default = template.get(None, key + ": {}")
            template = template.get(value, default) if isinstance(value, str | bool) else default
        if key in PERCENT_KEYS and isinstance(value, float):
            return template.format(f"{format_exact(value * 100)}%")
        if key in PERCENT_KEYS and (attribute := self._find_attribute(value)):
            return template.format(f"{value}, by default {format_exact(attribute.base * 100)}%")
        if "{} " in template and isinstance(value, str):
            return template.format(self.describe_amount(value))
        return template.format(self.describe_value(value, "or" if key in OR_KEYS else "and"))

    def _find_attribute(self, formula: Any) -> Any:
        """Return the attribute that `formula` consists of, if it has a constant default."""
        match = isinstance(formula, str) and re.fullmatch(r"(?:source|target)\.(\w+)", formula)
        for attributes in self._project.attribute_sets.values() if self._project else ():
            if match and match[1] in attributes and attributes[match[1]].derived is None:
                return attributes[match[1]]
        return None

    def _iterate_phrases(self, model: BaseModel, fields: Fields) -> Iterator[str]:
        return (self._describe_field(model, key, value) for key, value in fields.items())

    def _describe_model(self, model: BaseModel) -> str:
        """Return a head phrase, then every remaining field in parentheses, then any actions."""
        fields = get_specified_fields(model)
        actions = fields.pop("do", None)
        match type(model).__name__:
            case "MagnitudeForm":
                head = self._pop_magnitude(model, fields)
            case "Modifier" | "AbilityModifier":
                head = self._pop_modifier(model, fields)
            case "Delivery":
                head = self._pop_delivery(model, fields)
            case "Action" if fields.get("deliver") is True and self._own_delivery:
                head = fields.pop("deliver") and self._own_delivery
            case "Wait" if "delay" in fields and fields.pop("repeat", False):
                head = f"every {self.describe_amount(fields.pop('delay'))} s"
            case _ if fields:
                key = model.kind if isinstance(model, OneOfModel) else next(iter(fields))
                head = self._describe_field(model, key, fields.pop(key))
            case _:
                head = "the defaults"
        details = "; ".join(self._iterate_phrases(model, fields))
        text = f"{head} ({details})" if details else head
        return f"{text}, {self.describe_value(actions)}" if actions else text

    def _pop_magnitude(self, form: Any, fields: Fields) -> str:
        value = fields.pop(form.kind)
        if points := get_level_points(form):
            if self._level is not None:
                return format_exact(round(interpolate_level(points, self._level), 12))
            values = "/".join(format_exact(value) for _, value in points)
            levels = "/".join(format_exact(level) for level, _ in points)
            return f"{values} (by level)" if form.levels else f"{values} (at levels {levels})"
        if form.kind == "capture":
            if pre_add := fields.pop("pre_add", 0):
                value = f"({value} {pre_add:+.15g})"
            if (coefficient := fields.pop("coefficient", None)) is not None:
                value = f"{format_exact(coefficient)} * {value}"
            if post_add := fields.pop("post_add", 0):
                value = f"{value} {post_add:+.15g}"
        if form.kind in ("capture", "formula"):
            return self.describe_amount(value)
        return self._describe_field(form, form.kind, value)

    def _pop_modifier(self, modifier: Any, fields: Fields) -> str:
        kind = modifier.kind
        subject = fields.pop("attribute", None) or (
            f"the {fields.pop('property', 'hits')} of {join_words(fields.pop('abilities'))}"
        )
        if kind != "add" and kind not in _SYMBOLS:
            return f"{subject} {self._describe_field(modifier, kind, fields.pop(kind))}"
        amount = self.describe_amount(fields.pop(kind))
        if kind == "add" and re.fullmatch(r"\(-[\w.]+( [*/] [\w.]+)*\)", amount):
            amount = amount[1:-1]
        sign = _SYMBOLS.get(kind, "" if amount.startswith("-") else "+")
        return f"{subject} {sign}{amount}" + " compounded" * (kind == "compound")

    def _pop_delivery(self, delivery: Any, fields: Fields) -> str:
        def pop_phrase(key: str, template: str, default: str = "") -> str:
            return (
                template.format(self.describe_amount(fields.pop(key))) if key in fields else default
            )

        shape = fields.pop("shape", "target")
        noun = (
            "" if shape in ("target", "projectile") else _TARGET_NOUNS[fields.pop("affects", None)]
        )
        match shape:
            case "target":
                text = "hits the target" + pop_phrase("range", " within {}")
            case "area":
                text = f"hits {pop_phrase('count', 'up to {} ')}{noun}"
                text += pop_phrase("radius", " within {}") + pop_phrase("center", " of the {}")
            case "arc":
                text = f"hits {pop_phrase('count', 'up to {} ')}{noun} in an arc"
                text += pop_phrase("angle", " of {}\N{DEGREE SIGN}")
                text += pop_phrase("radius", " within {}")
            case "nearest":
                text = f"hits the {pop_phrase('count', '{} ')}nearest of the {noun}"
                text += pop_phrase("range", " within {}")
            case _:
                shape = "homing " * fields.pop("homing", False) + shape
                count = pop_phrase("count", "{}", "a")
                text = f"fires {count} {shape}" + "s" * (count not in ("a", "1"))
                text += pop_phrase("range", " up to {}")
        return text + pop_phrase("effects", " with {}")

    def describe_asset(self, asset: BaseModel) -> str:
        """Return one sentence for each key of `asset` that differs from its default."""
        fields = get_specified_fields(asset)
        kind = type(asset).__name__
        sentences = []
        if kind == "Effect":
            sentences.append(self._pop_effect(asset, fields))
        elif kind == "Ability":
            self._prepare_ability(asset, fields)
        elif kind == "ActorKind" and (asset_levels := fields.get("abilities")):
            fields["abilities"] = [
                name + f" at level {level}" * (level != 1) for name, level in asset_levels.items()
            ]
        elif kind == "Attribute" and "derived" not in fields:
            fields = {"base": 0} | fields
        order = SENTENCE_ORDER.get(kind, ())
        for key in sorted(fields, key=lambda key: order.index(key) if key in order else len(order)):
            items = fields[key] if key in ("waits", "reactions") else [fields[key]]
            sentences += [self._describe_field(asset, key, item) for item in items]
        self._own_delivery = ""
        return _join_sentences(sentences) or "Has only default values."

    def _pop_effect(self, effect: Any, fields: Fields) -> str:
        duration = fields.pop("duration", None)
        timing = "at once" if duration is None else f"for {self.describe_amount(duration)} s"
        timing = "until removed" if duration == "infinite" else timing
        changes = [self.describe_value(item) for item in fields.pop("modifiers", ())]
        if name := fields.pop("calculation", None):
            calculation = self._project and self._project.calculations.get(name)
            phrases = calculation and self._iterate_phrases(
                calculation, get_specified_fields(calculation)
            )
            changes.append(f"runs {name}" + (f" ({'; '.join(phrases)})" if phrases else ""))
        text = join_words(changes)
        if "period" in fields:
            text = f"{text or 'executes'} every {self.describe_amount(fields.pop('period'))} s"
        keys = [key for key in SENTENCE_ORDER["Effect head"] if key in fields]
        phrases = self._iterate_phrases(effect, {key: fields.pop(key) for key in keys})
        if text := "; ".join(filter(None, [text, *phrases])):
            return f"{timing}: {text}"
        return "changes no attribute" if duration is None else f"lasts {timing}"

    def _prepare_ability(self, ability: Any, fields: Fields) -> None:
        if self._level is not None and ability.montages:
            fields["montages"] = ability.montages[: self._level][-1:]
        if isinstance(ability.cost, dict) and ability.cost:
            costs = (f"{self.describe_amount(cost)} {name}" for name, cost in ability.cost.items())
            fields["cost"] = [*costs]
        actions = [*ability.on_activate, *(action for wait in ability.waits for action in wait.do)]
        if ability.delivery and any(action.deliver is True for action in actions):
            self._own_delivery = self.describe_value(fields.pop("delivery"))


def describe_asset(
    asset: BaseModel, level: int | None = None, project: Project | None = None
) -> str:
    """Describe `asset` at `level`. With `project`, an effect's calculation is spelled out."""
    return Describer(level, project).describe_asset(asset)


def describe_magnitude(value: Any, level: int | None = None) -> str:
    return Describer(level).describe_amount(value)

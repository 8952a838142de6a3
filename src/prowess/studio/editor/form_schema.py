"""The schema of the editor's forms, derived from the asset models."""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter

from prowess.assets import Project

EDITABLE_KINDS = (
    *("abilities", "effects", "actors", "attributes", "states", "calculations", "montages"),
    *("encounters", "profiles"),
)
# For completion only. A key that is not listed completes tags.
_KEYS_BY_NAME_LIST = {
    "effects": "effects effect apply remove self_effects while_active add_effects effect_applied",
    "abilities": "ability abilities activate activated cancel cooldown",
    "attributes": "attribute attributes cost health locks attribute_above attribute_below max "
    "profiles",
    "actors": "actor spawn roster tactics",
    "montages": "montages",
    "calculations": "calculation",
    "profiles": "profile",
    "states": "gaining",
    "buttons": "input held",
    "values": "values caller let",
    "markers": "notify jump section next",
    "": "name file row sheet slot group code teams animation root tag property capture",
}
_NAME_LISTS = {key: kind for kind, keys in _KEYS_BY_NAME_LIST.items() for key in keys.split()}

Schema = dict[str, Any]


@cache
def get_asset_type(kind: str) -> Any:
    """Return the annotation of one asset of `kind`."""
    Project.model_rebuild()
    if kind == "attributes":
        return get_args(get_args(Project.model_fields["attribute_sets"].annotation)[1])[1]
    return get_args(Project.model_fields[kind].annotation)[1]


@cache
def get_asset_adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_asset_type(kind))


def _flatten_union(annotation: Any) -> list[Any]:
    origin = get_origin(annotation)
    if origin is Annotated:
        return _flatten_union(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return [option for branch in get_args(annotation) for option in _flatten_union(branch)]
    return [] if annotation is NoneType else [annotation]


class _SchemaBuilder:
    def __init__(self) -> None:
        self.models: dict[str, Schema] = {}

    def convert_annotation(self, annotation: Any, key: str) -> Schema:
        options = _flatten_union(annotation)
        schemas: list[Schema] = []
        if str in options and float in options:
            options = [option for option in options if option not in (str, float)]
            schemas.append({"type": "formula"})
        schemas += [self._convert_option(option, key) for option in options]
        return schemas[0] if len(schemas) == 1 else {"type": "union", "options": schemas}

    def _convert_option(self, option: Any, key: str) -> Schema:
        origin, arguments = get_origin(option), get_args(option)
        if origin is Literal:
            return {"type": "choice", "choices": list(arguments)}
        if origin is list:
            return {"type": "list", "item": self.convert_annotation(arguments[0], key)}
        if origin is dict:
            key_schema = self.convert_annotation(arguments[0], key)
            return {
                "type": "map",
                "key": key_schema,
                "item": self.convert_annotation(arguments[1], key),
            }
        if option is str:
            return {"type": "name", "names": _NAME_LISTS.get(key, "tags")}
        if option in (int, float, bool):
            return {"type": "flag" if option is bool else "number"}
        if isinstance(option, type) and issubclass(option, BaseModel):
            self._add_model(option)
            return {"type": "model", "model": option.__name__}
        return {"type": "json"}

    def _add_model(self, model: type[BaseModel]) -> None:
        if model.__name__ in self.models:
            return
        model.model_rebuild()
        fields: Schema = {}
        self.models[model.__name__] = {
            "fields": fields,
            "kinds": list(getattr(model, "KINDS", ())),
            "dependent_keys": getattr(model, "KINDS_BY_DEPENDENT_KEY", {}),
        }
        for name, info in model.model_fields.items():
            fields[info.alias or name] = self.convert_annotation(info.annotation, name) | {
                "description": info.description,
                "is_required": info.is_required(),
                "default": None if info.is_required() or info.default_factory else info.default,
            }


@cache
def build_form_schema() -> Schema:
    """Return the schema of each editable kind, and of every model that those contain."""
    builder = _SchemaBuilder()
    kinds = {
        kind: builder.convert_annotation(get_asset_type(kind), kind) for kind in EDITABLE_KINDS
    }
    return {"kinds": kinds, "models": builder.models}

"""The root model of a project."""

from typing import Annotated, Any

from pydantic import Field

from prowess.assets.models.abilities import Ability
from prowess.assets.models.actors import ActorKind, Attribute, State
from prowess.assets.models.base import (
    ELSE_BRANCH,
    IF_BRANCH,
    IS_MAPPING,
    Model,
    Name,
    Names,
    Number,
    allow_scalar_for_key,
    dict_field,
    list_field,
    optional_field,
    required_field,
)
from prowess.assets.models.effects import Calculation, Effect
from prowess.assets.models.encounters import Encounter
from prowess.assets.models.montages import Montage
from prowess.assets.models.scenarios import Scenario


class TagFile(Model):
    """Tags read from a file."""

    file: Name = required_field("Unreal's tag .ini or DataTable, relative to this file.")


class TableImport(Model):
    """A spreadsheet, each row of which fills in a template."""

    file: Name = required_field("A CSV, xlsx or Unreal DataTable file, relative to this file.")
    sheet: Name | None = optional_field("The sheet, if the workbook has several.")
    template: dict[Name, Any] = required_field("Assets, in which $Column is a cell of the row.")
    defaults: dict[Name, str | float | bool] = dict_field("Values of empty cells, by column.")
    lists: Names = list_field("Columns whose cells are comma-separated lists.")


class Selection(Model):
    """The assets to bake. Their dependencies, and those of the actors, are baked too."""

    attribute_sets: Names = list_field("Attribute sets to include.")
    effects: Names = list_field("Effects to include.")
    abilities: Names = list_field("Abilities to include.")


_TagEntry = Annotated[Annotated[TagFile, IF_BRANCH] | Annotated[Name, ELSE_BRANCH], IS_MAPPING]
_Attribute = Annotated[Attribute, allow_scalar_for_key("base", Number | Attribute)]


class Project(Model):
    """A Prowess project: attributes, effects, abilities, montages, actors and scenarios."""

    include: Names = list_field("Files to merge, relative to this file.")
    tables: list[TableImport] = list_field("Spreadsheets whose rows become assets.")
    tags: list[_TagEntry] = list_field("Tags that no asset references, or that only code grants.")
    buttons: list[Name] = list_field("Buttons that only code uses.")
    values: list[Name] = list_field("Caller values that only code uses.")
    attribute_sets: dict[Name, dict[Name, _Attribute]] = dict_field(
        "Sets of attributes. Every actor has every attribute."
    )
    profiles: dict[Name, dict[Name, Number]] = dict_field("Shared overrides of base values.")
    actors: dict[Name, ActorKind] = dict_field("Kinds of actor to spawn.")
    states: dict[Name, State] = dict_field("Tags that an actor owns while a formula is true.")
    effects: dict[Name, Effect] = dict_field("Instant, duration-based and periodic effects.")
    calculations: dict[Name, Calculation] = dict_field("Modifiers that share named terms.")
    abilities: dict[Name, Ability] = dict_field("Abilities that actors can activate.")
    montages: dict[Name, Montage] = dict_field("Animation timelines.")
    slot_groups: dict[Name, Names] = dict_field("Slots whose montages interrupt one another.")
    catalog: Selection | None = optional_field("The assets to bake. Default: all.")
    scenarios: list[Scenario] = list_field("Tests for prowess test.")
    encounters: dict[Name, Encounter] = dict_field("Fights to simulate.")
    schema_: str | None = Field(None, alias="$schema", description="For editors; ignored.")

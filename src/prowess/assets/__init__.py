"""Typed models of every asset, with the same keys as the YAML.

They are imported on first use, so that a game that loads a catalog file does not import pydantic.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prowess.assets.name_lookup import UnknownName

if TYPE_CHECKING:
    from prowess.assets.models.abilities import Ability, Cooldown, MontageEvent, Trigger, Wait
    from prowess.assets.models.actions import Action, Delivery, HitEffect, Link
    from prowess.assets.models.actors import (
        ActorKind,
        Attribute,
        Caster,
        Priority,
        Ranking,
        SequenceStep,
        State,
    )
    from prowess.assets.models.agents import AgentObservation, AgentReward, AgentSettings
    from prowess.assets.models.effects import (
        AbilityModifier,
        Absorb,
        Calculation,
        Effect,
        GrantedAbility,
        Modifier,
        Overflow,
        Push,
        Reaction,
        Stacking,
    )
    from prowess.assets.models.encounters import Build, Encounter, Fighter, Tactics, TimedEvent
    from prowess.assets.models.magnitudes import CurveFile, MagnitudeForm, TagQuery
    from prowess.assets.models.montages import Clip, Montage, Notify, NotifyState, Section
    from prowess.assets.models.project import Project, Selection, TableImport, TagFile
    from prowess.assets.models.scenarios import (
        Expectation,
        Moment,
        MontageControl,
        MontageExpectation,
        RootMotionExpectation,
        Scenario,
        ScenarioAction,
        Spawn,
    )
    from prowess.assets.models.terrain import Locomotion, Movement, Obstacle

__all__ = [
    "Ability",
    "AbilityModifier",
    "Absorb",
    "Action",
    "ActorKind",
    "AgentObservation",
    "AgentReward",
    "AgentSettings",
    "Attribute",
    "Build",
    "Calculation",
    "Caster",
    "Clip",
    "Cooldown",
    "CurveFile",
    "Delivery",
    "Effect",
    "Encounter",
    "Expectation",
    "Fighter",
    "GrantedAbility",
    "HitEffect",
    "Link",
    "Locomotion",
    "MagnitudeForm",
    "Modifier",
    "Moment",
    "Montage",
    "MontageControl",
    "MontageEvent",
    "MontageExpectation",
    "Movement",
    "Notify",
    "NotifyState",
    "Obstacle",
    "Overflow",
    "Priority",
    "Project",
    "Push",
    "Ranking",
    "Reaction",
    "RootMotionExpectation",
    "Scenario",
    "ScenarioAction",
    "Section",
    "Selection",
    "SequenceStep",
    "Spawn",
    "Stacking",
    "State",
    "TableImport",
    "Tactics",
    "TagFile",
    "TagQuery",
    "TimedEvent",
    "Trigger",
    "UnknownName",
    "Wait",
]


def __getattr__(name: str) -> Any:
    if name in __all__:
        # The root model imports every module of models.
        import_module("prowess.assets.models.project")
        for module in list(vars(import_module("prowess.assets.models")).values()):
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Prowess: a gameplay ability system, authored as data and run by a compiled kernel.

Names are imported on first use, so that tools which only bake start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prowess.assets import UnknownName as UnknownName
    from prowess.bake import BakeError as BakeError
    from prowess.bake import Catalog as Catalog
    from prowess.bake import check as check
    from prowess.loading import load as load
    from prowess.scripted import ScriptedWorld as ScriptedWorld
    from prowess.trigonometry import atan2 as atan2
    from prowess.trigonometry import cos as cos
    from prowess.trigonometry import sin as sin
    from prowess.world import Actor as Actor
    from prowess.world import Actors as Actors
    from prowess.world import GoneError as GoneError
    from prowess.world import LimitError as LimitError
    from prowess.world import Outcome as Outcome
    from prowess.world import SaveError as SaveError
    from prowess.world import Snapshot as Snapshot
    from prowess.world import World as World
    from prowess.world import save_catalog as save_catalog
    from prowess.world import warm as warm
    from prowess.world.replay import DesyncError as DesyncError
    from prowess.world.replay import Recording as Recording
    from prowess.world.replay import Replay as Replay
    from prowess.world.replay import SyncTest as SyncTest

_MODULE_BY_EXPORT = {
    "UnknownName": "assets",
    "BakeError": "bake",
    "Catalog": "bake",
    "check": "bake",
    "load": "loading",
    "save_catalog": "world",
    "ScriptedWorld": "scripted",
    "sin": "trigonometry",
    "cos": "trigonometry",
    "atan2": "trigonometry",
    "Actor": "world",
    "Actors": "world",
    "GoneError": "world",
    "LimitError": "world",
    "Outcome": "world",
    "SaveError": "world",
    "Snapshot": "world",
    "World": "world",
    "warm": "world",
    "DesyncError": "world.replay",
    "Recording": "world.replay",
    "Replay": "world.replay",
    "SyncTest": "world.replay",
}
__all__ = list(_MODULE_BY_EXPORT)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_EXPORT:
        raise AttributeError(f"module 'prowess' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"prowess.{_MODULE_BY_EXPORT[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__

"""Presentation for either runtime: the loop, scenes, cues, animation, UI and hot reloading.

The ready-made pygame widgets are in `prowess.presentation.widgets`, which needs the `demo` extra.
"""

from prowess.presentation.animation import AnimationDriver, Animator, Playback, SpriteSheetDriver
from prowess.presentation.bindings import Bindings, Buff, Cooldown, buffs_of, cooldown_of
from prowess.presentation.cues import CueManager
from prowess.presentation.layers import ActorLayer, Layer, ProjectileLayer
from prowess.presentation.loop import FixedStepLoop
from prowess.presentation.reloading import AssetReloader
from prowess.presentation.scene import Scene
from prowess.presentation.subscription import Subscription
from prowess.presentation.tooltips import format_tooltip

__all__ = [
    "ActorLayer",
    "AnimationDriver",
    "Animator",
    "AssetReloader",
    "Bindings",
    "Buff",
    "Cooldown",
    "CueManager",
    "FixedStepLoop",
    "Layer",
    "Playback",
    "ProjectileLayer",
    "Scene",
    "SpriteSheetDriver",
    "Subscription",
    "buffs_of",
    "cooldown_of",
    "format_tooltip",
]

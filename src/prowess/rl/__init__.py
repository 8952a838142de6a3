"""Gymnasium and PettingZoo environments for any encounter."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from prowess import extras
from prowess.world import AttachedPolicy, Policy

try:
    import gymnasium

    from prowess.rl.single import FightEnv
    from prowess.rl.vector import VectorFightEnv
except ModuleNotFoundError:
    extras.require_extra("rl", "gymnasium")
    raise

__all__ = ["AttachedPolicy", "FightEnv", "Policy", "VectorFightEnv"]

if TYPE_CHECKING or find_spec("pettingzoo"):
    from prowess.rl.parallel import ParallelFightEnv

    __all__ += ["ParallelFightEnv"]
else:

    def __getattr__(name):
        if name == "ParallelFightEnv":
            raise ModuleNotFoundError(
                'ParallelFightEnv needs PettingZoo: pip install "pettingzoo>=1.28". That has no '
                "release for Python 3.15; there, use VectorFightEnv, or run on Python 3.14.",
                name="pettingzoo",
            )
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


gymnasium.register(
    "prowess/Fight-v0",
    entry_point="prowess.rl:FightEnv",
    vector_entry_point="prowess.rl:VectorFightEnv",
)

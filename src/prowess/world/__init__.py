"""The batch runtime: storage, handles, requests, results, systems and snapshots."""

from prowess.world.errors import GoneError, LimitError, SaveError
from prowess.world.fights.agents import Agents, StepResult
from prowess.world.fights.attached_policy import AttachedPolicy
from prowess.world.fights.fights import Fights
from prowess.world.fights.lineup import Group, Lineup, Seat
from prowess.world.fights.metrics import Column, Tallies
from prowess.world.fights.policy import Policy, PolicyFunction
from prowess.world.fights.policy_fights import create_policy_fights
from prowess.world.handles.active_effects import ActiveEffect
from prowess.world.handles.actor import Actor
from prowess.world.handles.actors import Actors
from prowess.world.handles.descriptions import AbilityDescription
from prowess.world.handles.inspection import RunningAbility
from prowess.world.handles.obstacles import ObstacleRecord, Obstacles
from prowess.world.handles.outcomes import Outcome
from prowess.world.handles.rays import RayHit
from prowess.world.handles.target_refusals import TargetRefusal
from prowess.world.handles.world_settings import MAX_ACTORS
from prowess.world.results.cue_feed import CueFeed
from prowess.world.results.tables import Table
from prowess.world.runtime.cpu_backend import warm
from prowess.world.runtime.cpu_quota import count_usable_cores
from prowess.world.saves.catalog_file import load_catalog, save_catalog
from prowess.world.state.enum_names import MEASURE_NAMES
from prowess.world.state.snapshots import Snapshot
from prowess.world.world import World

__all__ = [
    "MAX_ACTORS",
    "MEASURE_NAMES",
    "AbilityDescription",
    "ActiveEffect",
    "Actor",
    "Actors",
    "Agents",
    "AttachedPolicy",
    "Column",
    "CueFeed",
    "Fights",
    "GoneError",
    "Group",
    "LimitError",
    "Lineup",
    "ObstacleRecord",
    "Obstacles",
    "Outcome",
    "Policy",
    "PolicyFunction",
    "RayHit",
    "RunningAbility",
    "SaveError",
    "Seat",
    "Snapshot",
    "StepResult",
    "Table",
    "Tallies",
    "TargetRefusal",
    "World",
    "count_usable_cores",
    "create_policy_fights",
    "load_catalog",
    "save_catalog",
    "warm",
]

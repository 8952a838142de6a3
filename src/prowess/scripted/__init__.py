"""The scripted runtime: ability code, tasks and callbacks over the same kernel."""

from prowess.scripted.calculations import Execution
from prowess.scripted.engine import LoopError
from prowess.scripted.handles import ScriptedActor, ScriptedActors
from prowess.scripted.inputs import InputMap
from prowess.scripted.montages import MontageEvent, Playing
from prowess.scripted.runs import Run
from prowess.scripted.targeting import (
    Arc,
    Choice,
    Circle,
    Collector,
    Custom,
    Indicator,
    Line,
    Nearest,
    with_tag,
    without_tag,
)
from prowess.scripted.tasks import Cancelled, First, Task
from prowess.scripted.waits import Applied, Change, Event
from prowess.scripted.world import ScriptedWorld

__all__ = [
    "Applied",
    "Arc",
    "Cancelled",
    "Change",
    "Choice",
    "Circle",
    "Collector",
    "Custom",
    "Event",
    "Execution",
    "First",
    "Indicator",
    "InputMap",
    "Line",
    "LoopError",
    "MontageEvent",
    "Nearest",
    "Playing",
    "Run",
    "ScriptedActor",
    "ScriptedActors",
    "ScriptedWorld",
    "Task",
    "with_tag",
    "without_tag",
]

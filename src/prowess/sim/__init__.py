"""The balance lab: many fights of an encounter, and statistics over them."""

from prowess.bake import vary
from prowess.sim.confidence_intervals import Estimate
from prowess.sim.executors import Executor, LocalExecutor
from prowess.sim.lab import Lab
from prowess.sim.reporting.export import save, statistics, summary
from prowess.sim.result import Detail, Result
from prowess.sim.studies import BuildRanking, Comparison, Matrix, Solution, Sweep, Tuning, Weights
from prowess.sim.traces import trace_casts, trace_resources
from prowess.sim.work_units import Batch, Matchup, Unit, fight
from prowess.world import Fights

__all__ = [
    "Batch",
    "BuildRanking",
    "Comparison",
    "Detail",
    "Estimate",
    "Executor",
    "Fights",
    "Lab",
    "LocalExecutor",
    "Matchup",
    "Matrix",
    "Result",
    "Solution",
    "Sweep",
    "Tuning",
    "Unit",
    "Weights",
    "fight",
    "save",
    "statistics",
    "summary",
    "trace_casts",
    "trace_resources",
    "vary",
]

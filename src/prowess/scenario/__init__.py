"""Run the test scenarios stored with a project's assets, and report their failures."""

from prowess.scenario.result import Failure, ScenarioResult
from prowess.scenario.runner import RUNTIMES, ScenarioRun, run_scenario

__all__ = ["RUNTIMES", "Failure", "ScenarioResult", "ScenarioRun", "run_scenario"]

"""Run the scenarios of YAML projects, on the compiled kernel or with the JIT disabled."""

import functools
import os
import subprocess
import sys

import prowess
from prowess.scenario import run_scenario
from tests.support.paths import SCENARIO_FILES

RUNTIMES = ["batch", "scripted"]


@functools.cache
def load_catalog(project_path, runtime="batch"):
    return prowess.load(project_path, scripted=runtime == "scripted")


def create_scenario_world(file_stem):
    """Return an empty world with the catalog of the scenario file named `file_stem`."""
    (project_path,) = [path for path in SCENARIO_FILES if path.stem == file_stem]
    return prowess.World(load_catalog(project_path))


def list_scenarios(project_path, runtime):
    """Return the project's scenarios that apply to `runtime`."""
    scenarios = load_catalog(project_path, runtime).scenarios
    return [scenario for scenario in scenarios if scenario.runtime in (None, runtime)]


def assert_scenario_passes(project_path, runtime, scenario):
    result = run_scenario(load_catalog(project_path, runtime), scenario, runtime)
    assert result.passed, str(result)
    assert result.checks > 0


def assert_scenarios_pass_without_jit(project_paths, runtime):
    command = [sys.executable, "-m", "prowess", "test", "--quiet", "--runtime", runtime]
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    process = subprocess.run(
        [*command, *project_paths], env=environment, capture_output=True, text=True, timeout=600
    )
    assert process.returncode == 0, process.stdout + process.stderr
    expected_count = sum(len(list_scenarios(path, runtime)) for path in project_paths)
    assert expected_count > 0
    assert process.stdout.splitlines()[-1].startswith(f"{expected_count} passed, 0 failed")

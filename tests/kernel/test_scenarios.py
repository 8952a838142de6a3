"""The scenarios in `tests/kernel/*/scenarios`, on both runtimes, with and without the JIT."""

import pytest

from tests.support.paths import SCENARIO_FILES
from tests.support.scenario_runner import (
    RUNTIMES,
    assert_scenario_passes,
    assert_scenarios_pass_without_jit,
    list_scenarios,
)

CASES = [
    pytest.param(path, runtime, scenario, id=f"{runtime}-{path.stem}-{scenario.name}")
    for runtime in RUNTIMES
    for path in SCENARIO_FILES
    for scenario in list_scenarios(path, runtime)
]


@pytest.mark.parametrize(("project_path", "runtime", "scenario"), CASES)
def test_scenario_on_compiled_kernel_passes(project_path, runtime, scenario):
    assert_scenario_passes(project_path, runtime, scenario)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_scenarios_without_jit_pass(runtime):
    assert_scenarios_pass_without_jit(SCENARIO_FILES, runtime)

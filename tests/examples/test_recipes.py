"""The recipes in `examples/recipes` pass their scenarios, and the cookbook is current."""

import pytest

from tests.support.paths import RECIPES_DIRECTORY
from tests.support.scenario_runner import (
    RUNTIMES,
    assert_scenario_passes,
    assert_scenarios_pass_without_jit,
    list_scenarios,
    load_catalog,
)
from tools.generate_cookbook import COOKBOOK_PATH, render_cookbook

RECIPE_FILES = sorted(RECIPES_DIRECTORY.rglob("*.yaml"))


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize(
    "project_path",
    [RECIPES_DIRECTORY, *RECIPE_FILES],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_recipe_on_compiled_kernel_passes(project_path, runtime):
    scenarios = list_scenarios(project_path, runtime)
    assert scenarios
    for scenario in scenarios:
        assert_scenario_passes(project_path, runtime, scenario)


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_recipes_without_jit_pass(runtime):
    assert_scenarios_pass_without_jit([RECIPES_DIRECTORY], runtime)


def test_recipes_bake_without_diagnostics():
    assert load_catalog(RECIPES_DIRECTORY).report.problems == []


def test_cookbook_matches_recipe_files():
    text = COOKBOOK_PATH.read_text(encoding="utf-8")
    assert text == render_cookbook(), "Run `python -m tools.generate_cookbook`."
    assert text.count("```yaml") == len(RECIPE_FILES)

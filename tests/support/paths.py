"""Locations in the repository."""

from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
RECIPES_DIRECTORY = REPOSITORY_ROOT / "examples" / "recipes"
KERNEL_TESTS_DIRECTORY = REPOSITORY_ROOT / "tests" / "kernel"
# Each file is a whole project.
SCENARIO_FILES = sorted(KERNEL_TESTS_DIRECTORY.glob("*/scenarios/*.yaml"))
CONFORMANCE_FILES = [path for path in SCENARIO_FILES if not path.stem.endswith("_edge_cases")]

"""The PEP 517 backend: Hatchling, with the compiler as a requirement of wheel builds only.

There is no `prepare_metadata_for_build_*`, because `wheel_hook.py` can add a dependency.
"""

import sys
import tomllib
from pathlib import Path

from hatchling import build as hatchling_backend
from hatchling.build import build_editable as build_editable
from hatchling.build import build_sdist as build_sdist
from hatchling.build import build_wheel as build_wheel
from hatchling.build import get_requires_for_build_editable as get_requires_for_build_editable

PROJECT_ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(PROJECT_ROOT / "src"))

from prowess.kernel.targets.cpu.platforms import get_host_platform_name  # noqa: E402


def get_requires_for_build_wheel(config_settings: dict[str, str] | None = None) -> list[str]:
    requirements = hatchling_backend.get_requires_for_build_wheel(config_settings)
    if get_host_platform_name():
        project = tomllib.loads((PROJECT_ROOT / "pyproject.toml").read_text(encoding="utf-8"))
        extras = project["project"]["optional-dependencies"]
        # The compiler's cache needs platformdirs.
        libraries = [*extras["compiler"], *extras["wheels"], "platformdirs"]
        requirements += [library for library in libraries if not library.startswith("prowess")]
    return requirements

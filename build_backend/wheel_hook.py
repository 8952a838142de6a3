"""The Hatchling hook that adds the compiled kernel and validator to a wheel.

PROWESS_WHEEL_PLATFORM selects a key of `PLATFORMS`. The default is the host's.
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE_ROOT = Path(__file__).resolve().parents[1] / "src"
sys.path.insert(0, str(SOURCE_ROOT))

from prowess.kernel.targets.cpu.platforms import PLATFORMS, get_host_platform_name  # noqa: E402

STABLE_ABI_TAG = "cp314-abi3"


class KernelLibrariesHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        platform_name = os.environ.get("PROWESS_WHEEL_PLATFORM") or get_host_platform_name()
        if version == "editable" or platform_name is None:
            # These installs compile the kernel when it is first used, and after each edit.
            build_data["dependencies"] += self.metadata.core.optional_dependencies["compiler"]
            return
        if platform_name not in PLATFORMS:
            raise ValueError(
                f"PROWESS_WHEEL_PLATFORM is {platform_name!r}; expected one of {list(PLATFORMS)}."
            )
        from prowess.kernel.targets.cpu.libraries import build_libraries
        from prowess.kernel.targets.cpu.prebuilt import LIBRARY_DIRECTORY

        # Hatchling holds the hook until the wheel is written, and the directory lives as long.
        self._temporary_directory = tempfile.TemporaryDirectory()
        output_directory = Path(self._temporary_directory.name)
        build_libraries(output_directory, [platform_name])
        wheel_path = LIBRARY_DIRECTORY.resolve().relative_to(SOURCE_ROOT).as_posix()
        build_data["force_include"][str(output_directory / platform_name)] = wheel_path
        build_data["pure_python"] = False
        build_data["tag"] = f"{STABLE_ABI_TAG}-{PLATFORMS[platform_name].wheel_tag}"

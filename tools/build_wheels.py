"""Build a wheel for each platform, or for those named.

Usage: python -m tools.build_wheels OUTPUT_DIRECTORY [PLATFORM...]
"""

import argparse
import os
import tempfile
from pathlib import Path

from hatchling.build import build_wheel

from prowess.kernel.targets.cpu.libraries import build_libraries
from prowess.kernel.targets.cpu.platforms import PLATFORMS


def main() -> None:
    parser = argparse.ArgumentParser(description="Build wheels that carry the compiled kernel.")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("platforms", nargs="*", choices=PLATFORMS)
    arguments = parser.parse_args()
    platform_names = arguments.platforms or list(PLATFORMS)
    # This compiles for all platforms in parallel. Each wheel then finds its code in the cache.
    with tempfile.TemporaryDirectory() as directory:
        build_libraries(Path(directory), platform_names)
    for platform_name in platform_names:
        os.environ["PROWESS_WHEEL_PLATFORM"] = platform_name
        print(arguments.output_directory / build_wheel(str(arguments.output_directory)))


if __name__ == "__main__":
    main()

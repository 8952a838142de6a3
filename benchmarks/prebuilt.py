"""A wheel's kernel: the time to the first frame, and its speed against a host-compiled kernel.

Needs the `wheels` extra.
"""

import compileall
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

import prowess
from benchmarks.calls import FIRST_FRAME_SCRIPT, time_process
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table
from benchmarks.swarm import run_workload
from prowess.kernel.targets.cpu.entry import enter_kernel
from prowess.kernel.targets.cpu.jit import JitKernel
from prowess.kernel.targets.cpu.libraries import build_libraries
from prowess.kernel.targets.cpu.platforms import get_host_platform_name
from prowess.kernel.targets.cpu.prebuilt import load_prebuilt_library
from prowess.world.runtime import cpu_backend

REPEAT_COUNTS = {10_000: 15, 100_000: 5}
TARGET_RATIO = 1.05


def measure_startup(root: Path, library_directory: Path) -> Iterator[tuple[object, ...]]:
    """Time a copy of the package as pip installs it, with an empty cache."""
    shutil.copytree(Path(prowess.__file__).parent, root / "prowess")
    shutil.copytree(library_directory, root / "prowess/kernel/targets/cpu/lib", dirs_exist_ok=True)
    compileall.compile_dir(root / "prowess", quiet=1)
    environment = {"PYTHONPATH": str(root), "PROWESS_CACHE": str(root / "cache")}
    project_path, catalog_path = BENCHMARK_DIRECTORY / "swarm.yaml", root / "swarm.catalog"
    prowess.save_catalog(prowess.load(project_path), catalog_path)
    catalog_script = FIRST_FRAME_SCRIPT.replace(repr(str(project_path)), repr(str(catalog_path)))
    for label, script, target in (
        ("From YAML", FIRST_FRAME_SCRIPT, 0.6),
        ("From a catalog file", catalog_script, 0.25),
    ):
        seconds = min(time_process("-c", script, **environment) for _ in range(7))
        yield label, f"{seconds:.2f}", f"{target}: {format_target_status(seconds, target)}"


def measure_speed(library_directory: Path) -> Iterator[tuple[object, ...]]:
    kernels = {"host": JitKernel(enter_kernel)}
    for path in sorted(library_directory.glob("kernel-*"), reverse=True):
        kernels[path.stem.removeprefix("kernel-").rpartition("-")[0]] = load_prebuilt_library(path)
    for actor_count, repeat_count in REPEAT_COUNTS.items():
        frame_times: dict[str, list[np.ndarray]] = {name: [] for name in kernels}
        for _ in range(repeat_count):
            for name, kernel in kernels.items():
                with patch.object(cpu_backend, "load_kernel", return_value=kernel):
                    frame_times[name].append(run_workload(actor_count, threads=1).seconds)
        # Every run does the same work in a given frame, so its fastest time has the least noise.
        costs = {
            name: np.min(times, axis=0).mean() * 1e9 / actor_count
            for name, times in frame_times.items()
        }
        for name, cost in costs.items():
            ratio = cost / costs["host"]
            status = f"{TARGET_RATIO}: {format_target_status(ratio, TARGET_RATIO)}"
            yield f"{actor_count:,}", name, f"{cost:.1f}", f"{ratio:.3f}", status * (name != "host")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        root, platform_name = Path(directory), get_host_platform_name()
        build_libraries(root, [platform_name])
        print_table(
            ["Process start to first frame", "Seconds", "Target"],
            measure_startup(root, root / platform_name),
        )
        print_table(
            ["Actors", "Kernel", "ns", "Ratio", "Target"], measure_speed(root / platform_name)
        )


if __name__ == "__main__":
    main()

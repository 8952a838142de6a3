"""Building and selecting prebuilt libraries, in a copy of the package with a minimal kernel.

`.ci/check-wheels` runs the real kernel from the real wheels.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import prowess
from prowess.kernel.targets.cpu.platforms import PLATFORMS, get_host_platform_name

HOST = get_host_platform_name()
pytestmark = pytest.mark.skipif(HOST is None, reason="this platform has no prebuilt kernel")

KERNEL_SOURCE = """
from prowess.kernel.intrinsics import floor, kernel_function, yield_thread
from prowess.kernel.layout.tables import Tables

@kernel_function
def scale(tables: Tables, amount: float) -> int:
    yield_thread()
    return int(floor(amount * 2.0))
"""
CALL_KERNEL = """
from prowess.kernel.targets.cpu.loader import load_kernel
kernel = load_kernel()
print(kernel.bind(0)(10.75), kernel.path.name)
"""
BLOCK_COMPILER = "import sys; sys.modules.update(numba=None, llvmlite=None)"
LIBRARY_PATH = "prowess/kernel/targets/cpu/lib"
# The magic number of each file format, and the offset and value of its machine field.
HEADERS = {
    "linux-x86_64": (b"\x7fELF", 18, b"\x3e\x00"),
    "linux-aarch64": (b"\x7fELF", 18, b"\xb7\x00"),
    "windows-x86_64": (b"MZ", 120, b"PE\0\0\x64\x86"),
    "macos-arm64": (b"\xcf\xfa\xed\xfe", 4, b"\x0c\0\0\x01"),
    "macos-x86_64": (b"\xcf\xfa\xed\xfe", 4, b"\x07\0\0\x01"),
}


def run_python(root, code, **variables):
    environment = os.environ | {"PYTHONPATH": str(root), "PROWESS_CACHE": str(root / "cache")}
    environment |= {"NUMBA_BOUNDSCHECK": "0", "NUMBA_DISABLE_JIT": "0"} | variables
    return subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=280
    )


@pytest.fixture(scope="module")
def built_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    shutil.copytree(Path(prowess.__file__).parent, root / "prowess")
    shutil.rmtree(root / LIBRARY_PATH, ignore_errors=True)
    (root / "prowess/kernel/minimal.py").write_text(KERNEL_SOURCE)
    with (root / "prowess/kernel/targets/cpu/symbols.py").open("a") as file:
        file.write('ENTRY_FUNCTIONS = {"kernel": "prowess.kernel.minimal:scale"}\n')
    result = run_python(
        root,
        "from prowess.kernel.targets.cpu.libraries import build_libraries\n"
        f"build_libraries({str(root / 'libraries')!r}, {list(PLATFORMS)})",
    )
    assert result.returncode == 0, result.stderr
    shutil.copytree(root / "libraries" / HOST, root / LIBRARY_PATH)
    return root


@pytest.fixture
def root(built_root, tmp_path):
    shutil.copytree(built_root / "prowess", tmp_path / "prowess")
    return tmp_path


def remove_kernel_sources(root):
    """Leave only bytecode, as in a frozen program."""
    command = [sys.executable, "-m", "compileall", "-q", "-b", root / "prowess/kernel"]
    subprocess.run(command, check=True)
    for path in root.glob("prowess/kernel/**/*.py"):
        path.unlink()


@pytest.mark.parametrize("platform_name", PLATFORMS)
def test_build_libraries_links_each_processor_for_platform(built_root, platform_name):
    magic, machine_offset, machine = HEADERS[platform_name]
    libraries = [path.read_bytes() for path in built_root.glob(f"libraries/{platform_name}/*")]
    assert len(set(libraries)) == len(PLATFORMS[platform_name].processors)
    for library in libraries:
        assert library.startswith(magic) and library[machine_offset:].startswith(machine)
        assert b"prowess_enter" in library and b"PyFloat_AsDouble" in library
        assert (b"SwitchToThread" if "windows" in platform_name else b"sched_yield") in library


@pytest.mark.skipif(
    "X86_V3" not in np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()),
    reason="needs AVX2",
)
@pytest.mark.parametrize(("disabled", "processor"), [("", "x86-64-v3"), ("X86_V3", "x86-64-v2")])
def test_load_kernel_selects_fastest_supported_build(built_root, disabled, processor):
    result = run_python(built_root, BLOCK_COMPILER + CALL_KERNEL, NPY_DISABLE_CPU_FEATURES=disabled)
    assert result.stdout.startswith(f"21 kernel-{processor}-"), result.stderr


def test_load_kernel_after_source_edit_never_runs_stale_library(root):
    (root / "prowess/kernel/minimal.py").write_text(KERNEL_SOURCE.replace("2.0", "4.0"))
    error = run_python(root, BLOCK_COMPILER + CALL_KERNEL).stderr.splitlines()[-1]
    assert "No prebuilt library matches" in error and 'pip install ".[compiler]"' in error
    assert run_python(root, CALL_KERNEL).stdout.startswith("43 ")


def test_load_kernel_with_bounds_checks_requires_compiler(built_root):
    result = run_python(built_root, BLOCK_COMPILER + CALL_KERNEL, NUMBA_BOUNDSCHECK="1")
    assert "NUMBA_BOUNDSCHECK is set" in result.stderr.splitlines()[-1]


def test_load_kernel_without_sources_requires_exactly_one_release(root):
    remove_kernel_sources(root)
    assert run_python(root, CALL_KERNEL, NUMBA_BOUNDSCHECK="1").stdout.startswith("21 ")
    for path in list((root / LIBRARY_PATH).iterdir()):
        shutil.copy(path, path.with_stem(path.stem + "0"))
    assert "libraries from 2 releases" in run_python(root, CALL_KERNEL).stderr
    shutil.rmtree(root / LIBRARY_PATH)
    assert "kernel library is missing" in run_python(root, CALL_KERNEL).stderr

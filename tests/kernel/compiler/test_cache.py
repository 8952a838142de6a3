"""The object code cache and the loader, tested with a minimal kernel."""

import multiprocessing
import os
import subprocess
import sys
import threading

import pytest

from prowess.kernel.layout.tasks import TaskType
from prowess.kernel.targets.cpu import loader
from prowess.kernel.targets.cpu.jit import JitKernel
from tests.support import minimal_kernel

EXPECTED_RESULT = minimal_kernel.run_command(None, 0, 50, 0.0)


def start_process(cache_directory, *arguments, **variables):
    command = [sys.executable, "-m", minimal_kernel.__name__, *map(str, arguments or (0, 50))]
    environment = {**os.environ, "PROWESS_CACHE": str(cache_directory), **variables}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, text=True, **pipes)


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("PROWESS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def load_minimal_kernel():
    kernel = JitKernel(minimal_kernel.run_command)
    return kernel, kernel.bind(0)


def test_cache_written_by_concurrent_processes_loads_without_numba(cache_directory):
    for process in [start_process(cache_directory), start_process(cache_directory)]:
        assert process.communicate(timeout=300)[0].split()[0] == str(EXPECTED_RESULT)
    assert len(list(cache_directory.glob("*.bin"))) == 1
    assert start_process(cache_directory).communicate(timeout=300) == (
        f"{EXPECTED_RESULT} False\n",
        "",
    )


@pytest.mark.parametrize(
    "corrupt_bytes",
    [lambda b: b"", lambda b: b[:-9], lambda b: b[:99] + bytes([b[99] ^ 1]) + b[100:], bytes.upper],
)
def test_corrupt_cache_file_is_recompiled(cache_directory, corrupt_bytes):
    file = load_minimal_kernel()[0].path
    original_bytes = file.read_bytes()
    file.write_bytes(corrupt_bytes(original_bytes))
    _kernel, call = load_minimal_kernel()
    assert call(0, 50) == EXPECTED_RESULT and file.read_bytes() == original_bytes


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_load_kernel_works_in_child_forked_during_compilation(cache_directory, monkeypatch):
    monkeypatch.setitem(loader.ENTRY_FUNCTIONS, "minimal", f"{minimal_kernel.__name__}:run_command")

    def call_kernel():
        assert loader.load_kernel("minimal").bind(0)(0, 50) == EXPECTED_RESULT

    def compile_under_lock():
        with loader._lock:
            lock_acquired.set()
            call_kernel()

    lock_acquired = threading.Event()
    thread = threading.Thread(target=compile_under_lock)
    thread.start()
    lock_acquired.wait()
    child = multiprocessing.get_context("fork").Process(target=call_kernel, daemon=True)
    child.start()
    child.join(120)
    thread.join()
    assert child.exitcode == 0


def test_cache_directory_creation_failure_only_warns(cache_directory):
    cache_directory.write_text("a file occupies the path of the directory")
    with pytest.warns(UserWarning, match="PROWESS_CACHE"):
        kernel, call = load_minimal_kernel()
    assert call(0, 50) == EXPECTED_RESULT and kernel.path is None


def test_cache_write_failure_removes_temporary_file(cache_directory):
    file = load_minimal_kernel()[0].path
    file.unlink()
    file.mkdir()
    with pytest.warns(UserWarning, match="PROWESS_CACHE"):
        _kernel, call = load_minimal_kernel()
    assert call(0, 50) == EXPECTED_RESULT and set(cache_directory.iterdir()) == {
        file,
        cache_directory / "intermediate",
    }


def test_read_only_cache_loads_without_recompiling(cache_directory, capsys):
    file = load_minimal_kernel()[0].path
    capsys.readouterr()
    file.chmod(0o400)
    cache_directory.chmod(0o500)
    kernel, call = load_minimal_kernel()
    cache_directory.chmod(0o700)
    assert call(0, 50) == EXPECTED_RESULT and kernel.path == file and capsys.readouterr().err == ""


def test_bounds_check_detects_out_of_range_read(cache_directory):
    process = start_process(cache_directory, int(TaskType.COMMIT), 10**9, NUMBA_BOUNDSCHECK="1")
    assert "Out-of-range table index" in process.communicate(timeout=300)[1]
    assert process.returncode == 1

"""`ClusterExecutor`, on a local two-node Ray cluster."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import prowess
from prowess.sim import Lab, summary
from tests.support import ray_cluster
from tests.support.paths import REPOSITORY_ROOT

ARENA = REPOSITORY_ROOT / "examples" / "arena"


@pytest.fixture(scope="module", autouse=True)
def require_loopback_ray():
    from ray._private import ray_constants

    assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported before its environment was set"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(prowess.__file__).parents[1]), os.pathsep)
        yield


@pytest.fixture
def send_cluster_command():
    """Yield a function that sends a command and returns the reply. The first is the address."""
    prowess.warm()
    command = [sys.executable, "-m", ray_cluster.__name__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, cwd=os.environ["RAY_TMPDIR"], **pipes) as process:

        def send_command(command=None):
            if command:
                print(command, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield send_command
    assert process.returncode == 0


def run_sim_command(*arguments):
    command = [
        sys.executable,
        "-c",
        "from prowess.cli import main; main()",
        "sim",
        "arena",
        *arguments,
    ]
    return subprocess.run(command, cwd=ARENA.parent, capture_output=True, text=True, timeout=300)


def test_cluster_executor_with_node_failure_matches_local_result(
    send_cluster_command, tmp_path, monkeypatch
):
    from prowess.sim import cluster as module

    address = send_cluster_command()
    study_arguments = ["-n", "1500", "--sweep", "actors.Mage.attributes.Power=20,22", "--json"]
    cluster_run = run_sim_command(*study_arguments, "--cluster", address)
    assert cluster_run.returncode == 0, cluster_run.stderr
    assert json.loads(cluster_run.stdout) == json.loads(run_sim_command(*study_arguments).stdout)

    catalog = prowess.load(shutil.copytree(ARENA, tmp_path / "arena"))
    shutil.rmtree(tmp_path / "arena")
    with module.ClusterExecutor(address) as executor:
        while len(executor.served) < 2:  # until each node has a worker running
            Lab(catalog, fights=4096, executor=executor).run()
            assert executor.served.total() < 1_000_000
        assert set(send_cluster_command("hosts")) == {"127.0.0.1"}
        loss_responses = []

        def kill_node_once(finished_count, total_count):
            if not loss_responses:
                loss_responses.append(send_cluster_command("kill_node"))

        result = Lab(catalog, fights=12_000, executor=executor, progress=kill_node_once).run()
        expected = Lab(catalog, fights=12_000).run()
        assert summary(result) == summary(expected)
        assert np.array_equal(result.seconds, expected.seconds)
        assert loss_responses

        # The executor stays usable after a run that stops early.
        adaptive_results = [
            Lab(catalog, error=0.02, executor=candidate).run() for candidate in (executor, None)
        ]
        assert summary(adaptive_results[0]) == summary(adaptive_results[1])

        monkeypatch.setattr(module, "_compute_build_digest", lambda: "another")
        with pytest.raises(module.ClusterError, match="another build"):
            Lab(catalog, fights=10, executor=executor).run()
    with pytest.raises(module.ClusterError, match="left its cluster"):
        Lab(catalog, fights=10, executor=executor).run()


def test_cluster_executor_invalid_address_raises_with_hint():
    from prowess.sim.cluster import ClusterExecutor

    for address in ("local", "", "127.0.0.1", "127.0.0.1:x", "http://127.0.0.1:1"):
        with pytest.raises(ValueError, match="HOST:PORT"):
            ClusterExecutor(address)
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        failed_run = run_sim_command("--cluster", f"127.0.0.1:{closed_port.getsockname()[1]}")
    assert failed_run.returncode != 0
    assert "ray start" in failed_run.stderr and "Traceback" not in failed_run.stderr

import os
import tempfile

from prowess.world.runtime import engine
from tests.support import ray_cluster
from tests.support.paths import REPOSITORY_ROOT


def pytest_configure(config):
    """Keep Ray on loopback. It reads these settings once, whichever test imports it first."""
    # Run the requested number of partitions even on a machine with fewer cores.
    engine.get_partition_limit = lambda: 32
    # Not tmp_path: the names of Ray's sockets would be too long.
    temporary_directory = tempfile.TemporaryDirectory()
    config.add_cleanup(temporary_directory.cleanup)
    os.environ.update(ray_cluster.build_environment(temporary_directory.name))
    # Child processes run helpers as `python -m tests...`, from any working directory.
    search_paths = [*filter(None, [os.environ.get("PYTHONPATH")]), str(REPOSITORY_ROOT)]
    os.environ["PYTHONPATH"] = os.pathsep.join(search_paths)

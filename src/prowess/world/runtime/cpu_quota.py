"""The number of cores that this process can keep busy."""

import os
from contextlib import suppress
from functools import cache
from math import inf
from pathlib import Path


def _read_group_quota(directory: Path) -> float:
    """Return the quota of one cgroup in cores. "max" (version 2) and -1 (version 1) mean none."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            text = " ".join((directory / name).read_text() for name in names)
            quota, period = map(int, text.split())
            if quota > 0 and period > 0:
                return quota / period
    return inf


@cache
def read_cpu_quota(root: Path = Path("/")) -> float:
    """Return the lowest CPU quota, in cores, of this process's cgroup and its ancestors."""
    quota = inf
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                mount, path = root / "sys/fs/cgroup" / controllers, Path(group.lstrip("/"))
                quota = min(quota, *(_read_group_quota(mount / it) for it in (path, *path.parents)))
    return quota


def count_usable_cores() -> int:
    """Return the core count that the affinity mask and the container's CPU quota allow."""
    return max(int(min(os.process_cpu_count() or 1, read_cpu_quota())), 1)


def get_partition_limit() -> int:
    """Return the most partitions for one world: more threads than cores only add overhead."""
    return 1 << count_usable_cores().bit_length() - 1

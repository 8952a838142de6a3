"""Reading a container's CPU quota."""

from math import inf

import pytest

from prowess.world.runtime.cpu_quota import read_cpu_quota

VERSION_1_FILES = {"cpu/cpu.cfs_quota_us": "150000\n", "cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "max 100000\n"}, inf),
        ("0::/pod/game", {"pod/cpu.max": "200000 100000", "pod/game/cpu.max": "400000 100000"}, 2),
        ("4:memory:/a\n3:cpu:/docker/game", VERSION_1_FILES, 1.5),
        ("3:cpu:/", VERSION_1_FILES | {"cpu/cpu.cfs_quota_us": "-1\n"}, inf),
    ],
)
def test_read_cpu_quota_with_cgroup_files_returns_lowest(tmp_path, membership, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert read_cpu_quota(tmp_path) == expected

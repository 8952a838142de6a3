"""The cost of each kind of rule: the swarm on one thread with each added in turn, then all."""

from collections.abc import Iterator
from functools import partial, reduce
from typing import Any

import yaml

import prowess
from benchmarks import swarm
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table, run_fastest

ACTOR_COUNT = 10_000
TARGETS_NS = {"All of these": 23}


def merge_projects(project: Any, overrides: Any) -> Any:
    if not (isinstance(project, dict) and isinstance(overrides, dict)):
        return overrides
    return project | {
        key: merge_projects(project.get(key), value) for key, value in overrides.items()
    }


def measure_rows() -> Iterator[tuple[object, ...]]:
    base_project, additions = (
        yaml.safe_load((BENCHMARK_DIRECTORY / f"{name}.yaml").read_bytes())
        for name in ("swarm", "rules")
    )
    additions = (
        {"Nothing": {}} | additions | {"All of these": reduce(merge_projects, additions.values())}
    )
    baseline_ns = None
    for title, rules in additions.items():
        catalog = prowess.load(merge_projects(base_project, rules))
        cost = run_fastest(
            partial(swarm.run_workload, ACTOR_COUNT, 1, catalog=catalog)
        ).ns_per_actor
        baseline_ns = baseline_ns or cost
        target = TARGETS_NS.get(title)
        status = f"{target}: {format_target_status(cost, target)}" if target else ""
        yield title, f"{cost:.1f}", f"{cost / baseline_ns:.2f}", status


if __name__ == "__main__":
    print_table(["Added to the swarm", "ns", "Against the plain swarm", "Target"], measure_rows())

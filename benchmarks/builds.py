"""The swarm with ten ability modifiers, three procs and a shield each; and `describe`."""

import timeit
from functools import partial

import prowess
from benchmarks import swarm
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table, run_fastest

ACTOR_COUNT = 10_000
TARGET_RATIO = 3
TARGET_DESCRIBE_MICROSECONDS = 10


def time_describe(catalog: prowess.Catalog) -> float:
    """Return the microseconds for which `describe` and reading all of its numbers run."""
    fighter, call_count = prowess.World(catalog).spawn("Fighter"), 10_000
    seconds = timeit.repeat(lambda: fighter.describe("Strike").numbers, number=call_count)
    return min(seconds) / call_count * 1e6


def main() -> None:
    catalog = prowess.load(BENCHMARK_DIRECTORY / "builds.yaml")
    plain_ns, builds_ns = (
        run_fastest(partial(swarm.run_workload, ACTOR_COUNT, catalog=workload), 7).ns_per_actor
        for workload in (None, catalog)
    )
    rows = [
        ("Builds / plain swarm, for each actor-frame", builds_ns / plain_ns, TARGET_RATIO),
        ("`describe`, µs", time_describe(catalog), TARGET_DESCRIBE_MICROSECONDS),
    ]
    print_table(
        ["Measure", "Value", "Target"],
        [
            (name, f"{value:.2f}", f"{target}: {format_target_status(value, target)}")
            for name, value, target in rows
        ],
    )
    print(f"An actor-frame takes {builds_ns:.1f} ns with builds, and {plain_ns:.1f} ns without.")


if __name__ == "__main__":
    main()

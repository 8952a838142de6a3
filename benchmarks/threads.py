"""Scaling of the workloads and the balance lab, from one thread to one per core."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks import combo, fights, horde, swarm
from benchmarks.measure import FrameTimes, print_table, run_fastest
from prowess.sim import Lab, LocalExecutor
from prowess.world import count_usable_cores

THREAD_COUNTS = [1 << power for power in range(count_usable_cores().bit_length())]
DUELS_PER_THREAD = 4096
WORKLOADS: list[tuple[str, Callable[..., FrameTimes], int]] = [
    ("Swarm", swarm.run_workload, 1_000),
    ("Swarm", swarm.run_workload, 10_000),
    ("Swarm", swarm.run_workload, 100_000),
    ("Swarm", swarm.run_workload, 1_000_000),
    ("Combo", combo.run_workload, 100_000),
    ("Horde", horde.run_workload, 10_000),
    ("Horde", horde.run_workload, 100_000),
    ("Horde", partial(horde.run_workload, timed_frames=32), 1_000_000),
]


def format_speedups(costs: list[float]) -> list[str]:
    return [f"{costs[0]:.1f}", *(f"{cost:.1f} ({costs[0] / cost:.1f}x)" for cost in costs[1:])]


def time_duel(threads: int) -> float:
    count, lineup = DUELS_PER_THREAD * threads, {"Red": "Warrior", "Blue": "Mage"}
    executor = LocalExecutor(threads)
    lab = Lab(fights.load_duel_catalog(), "Duel", fights=count, lineup=lineup, executor=executor)
    return 1e6 / fights.measure_throughput(count, lab.run)


def measure_rows() -> Iterator[list[str]]:
    for name, run, count in WORKLOADS:
        repeats = 3 if count < 500_000 else 1
        runs = [
            run_fastest(partial(run, count, threads=threads), repeats) for threads in THREAD_COUNTS
        ]
        yield [
            f"{name} of {count:,}, ns",
            *format_speedups([frames.ns_per_actor for frames in runs]),
        ]
    yield [
        "A one-minute duel, µs",
        *format_speedups([time_duel(threads) for threads in THREAD_COUNTS]),
    ]


def main() -> None:
    print_table(["Threads", *map(str, THREAD_COUNTS)], measure_rows())


if __name__ == "__main__":
    main()

"""The balance lab: 60-second duels with five abilities per side, at 20 steps per second.

The classes are those of examples/arena. No fighter is ever defeated, so each duel runs for the
full minute, and every statistic of `prowess sim` is gathered.
"""

import time
from collections.abc import Callable, Iterator

import prowess
from benchmarks.measure import (
    BENCHMARK_DIRECTORY,
    REPEAT_COUNT,
    format_target_status,
    print_table,
    time_c_baseline,
)
from prowess.sim import Lab, LocalExecutor

FIGHT_COUNT = 10_240
SEQUENTIAL_FIGHT_COUNT = 40
MATCHUPS = (("Warrior", "Mage"), ("Rogue", "Cleric"))
TARGET_RATE = 10_000  # fights per second
TARGET_SPEEDUP = 50
# For each encounter and lineup: the time of a fight on one core in release 0.2.0, in actor-frames
# of the C baseline on the same machine, and the target speed-up over that.
RELEASE_COSTS = (
    ("Duel", ("Warrior", "Mage"), 235_000, 3.0),
    ("Duel", ("Rogue", "Cleric"), 190_000, 3.0),
    ("Skirmish", (), 293_000, 2.5),
)
BASELINE_ACTOR_COUNT = 10_000


def load_duel_catalog() -> prowess.Catalog:
    project = prowess.load(BENCHMARK_DIRECTORY.parent / "examples" / "arena").project
    data = project.model_dump(exclude_unset=True)
    data["encounters"]["Duel"] |= {"time_limit": 60, "dt": 0.05, "defeated": "target.Health < 0"}
    return prowess.load(data)


def measure_throughput(fight_count: int, run: Callable[[], object]) -> float:
    def measure_once() -> float:
        start_time = time.perf_counter()
        run()
        return fight_count / (time.perf_counter() - start_time)

    return max(measure_once() for _ in range(REPEAT_COUNT))


def run_sequentially(lab: Lab) -> None:
    for seed in range(SEQUENTIAL_FIGHT_COUNT):
        fights = lab.replay(seed)
        for _ in range(1200):
            fights.world.step(fights.dt)
        assert fights.done[0]


def measure_matchup(catalog: prowess.Catalog, red: str, blue: str) -> list[str]:
    def create_lab(fight_count: int, workers: int) -> Lab:
        lineup = {"Red": red, "Blue": blue}
        return Lab(
            catalog, "Duel", fights=fight_count, lineup=lineup, executor=LocalExecutor(workers)
        )

    sample = create_lab(512, 1).run()
    assert (sample.seconds == 60).all()
    casts = sum(detail.per_fight.value for detail in sample.details("casts"))
    one_core_rate = measure_throughput(FIGHT_COUNT // 2, create_lab(FIGHT_COUNT // 2, 1).run)
    two_core_rate = measure_throughput(FIGHT_COUNT, create_lab(FIGHT_COUNT, 2).run)
    sequential_rate = measure_throughput(
        SEQUENTIAL_FIGHT_COUNT, lambda: run_sequentially(create_lab(1, 1))
    )
    speedup = two_core_rate / sequential_rate
    return [
        f"{red} vs {blue}",
        f"{casts:.0f}",
        f"{one_core_rate:,.0f}",
        f"{two_core_rate:,.0f} ({format_target_status(TARGET_RATE, two_core_rate)})",
        f"{sequential_rate:,.0f}",
        f"{speedup:.0f} ({format_target_status(TARGET_SPEEDUP, speedup)})",
    ]


def measure_fight_seconds(
    catalog: prowess.Catalog, encounter: str, kinds: tuple[str, ...]
) -> float:
    lineup = dict(zip(("Red", "Blue"), kinds, strict=False))
    lab = Lab(catalog, encounter, fights=2048, lineup=lineup, executor=LocalExecutor(1))
    return 1 / measure_throughput(lab.fights, lab.run)


def compare_with_release(catalog: prowess.Catalog) -> Iterator[list[str]]:
    baseline_seconds = time_c_baseline(BASELINE_ACTOR_COUNT) * 1e-9
    for encounter, kinds, release_cost, target in RELEASE_COSTS:
        seconds = measure_fight_seconds(catalog, encounter, kinds)
        speedup = release_cost * baseline_seconds / seconds
        status = format_target_status(target, speedup)
        name = " vs ".join(kinds) or encounter
        yield [name, f"{seconds * 1e6:.0f}", f"{speedup:.2f} ({status})", f"{target:g}"]


def main() -> None:
    catalog = load_duel_catalog()
    header = ["Duel", "Casts per fight", "Fights/s, one core"]
    header += [f"Two cores (target {TARGET_RATE:,})", "One world at a time"]
    header += [f"Speed-up (target {TARGET_SPEEDUP})"]
    print_table(header, (measure_matchup(catalog, *pair) for pair in MATCHUPS))
    header = ["Fight, one core", "Microseconds", "Speed-up over 0.2.0", "Target"]
    print_table(header, compare_with_release(catalog))


if __name__ == "__main__":
    main()

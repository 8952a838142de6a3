"""The cost of each Python call on one actor, and the start-up time of a process."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Iterator

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table

BATCH_SIZE = 200
# Each statement, with its target in nanoseconds if it has one.
CALL_TARGETS = {
    'hero["Health"]': 200,
    'hero.activate("Strike", target=enemy)': 600,
    'hero.apply("Burn")': 600,
    'hero.now.apply("Damage", source=enemy)': 1500,
    'hero.now.apply("Burn")': 1500,
    'hero.now.activate("Strike", target=enemy)': 1500,
    "world.step(1 / 64)": 5000,
    'hero.has("State.Burning")': None,
    'hero.cooldown("Strike")': None,
    'hero.can_activate("Strike", enemy)': None,
    "hero.position": None,
    "hero.move_to((1.0, 2.0))": None,
    "world.within((0.0, 0.0), 5.0)": None,
    "list(world.results.activations)": None,
    'world.spawn("Fighter").despawn()': None,
}
FIRST_FRAME_SCRIPT = f"""
import prowess
world = prowess.World(prowess.load({str(BENCHMARK_DIRECTORY / "swarm.yaml")!r}))
world.spawn("Fighter")
world.step(1 / 64)
"""


def measure_calls() -> Iterator[tuple[object, ...]]:
    catalog = prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml")
    for statement, target in CALL_TARGETS.items():
        world = prowess.World(catalog)
        fighters = world.spawn_many("Fighter", 10)
        fighters.now.apply("Regen")
        names = {"world": world, "hero": fighters[0], "enemy": fighters[1]}
        # A step between batches processes the queued requests, and leaves one result to read.
        setup = 'hero.activate("Strike", target=enemy); world.step(1 / 64)'
        cost = min(timeit.repeat(statement, setup, number=BATCH_SIZE, repeat=60, globals=names))
        cost *= 1e9 / BATCH_SIZE
        yield (
            f"`{statement}`",
            f"{cost:,.0f}",
            f"{target:,}: {format_target_status(cost, target)}" if target else "",
        )


def time_process(*arguments: str, **environment: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - start


def measure_startup() -> Iterator[tuple[object, ...]]:
    with tempfile.TemporaryDirectory() as cache:
        cold = time_process("-c", FIRST_FRAME_SCRIPT, PROWESS_CACHE=cache)
        warm = min(time_process("-c", FIRST_FRAME_SCRIPT, PROWESS_CACHE=cache) for _ in range(3))
    check = min(
        time_process("-m", "prowess", "check", str(BENCHMARK_DIRECTORY / "swarm.yaml"))
        for _ in range(3)
    )
    for label, seconds, target in (
        ("First frame in a checkout, compiling included", cold, 40),
        ("Process start to first frame after that", warm, 1.5),
        ("`prowess check` on a small project", check, 0.7),
    ):
        yield label, f"{seconds:.2f}", f"{target}: {format_target_status(seconds, target)}"


def main() -> None:
    print_table(["Call, in a world of ten actors", "ns", "Target"], measure_calls())
    print_table(["Start", "Seconds", "Target"], measure_startup())


if __name__ == "__main__":
    main()

"""Python-facing calls, against the same calls in an earlier release.

python -m benchmarks.releases [SOURCE_DIRECTORY]

SOURCE_DIRECTORY is the `src` of a checkout of release 0.2.0. Each release runs in its own process.
They take turns, and each figure is the fastest of many short runs, so that load affects both alike.
"""

import os
import subprocess
import sys
import timeit
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

import prowess
from benchmarks.measure import BENCHMARK_DIRECTORY, format_target_status, print_table

DT = 1 / 64
ROUND_COUNT = 40
Workload = Callable[[], object]


class Case(NamedTuple):
    title: str
    prepare: Callable[[], Workload]
    call_count: int
    min_speedup: float | None = None


def create_game(world_type: Any = prowess.World) -> tuple[Any, list[Any]]:
    world = world_type(prowess.load(BENCHMARK_DIRECTORY / "small_game.yaml"))
    actors = [world.spawn("Fighter", (index, 0.0), team=1 + index % 2) for index in range(12)]
    for index, actor in enumerate(actors):
        actor.now.activate("Strike", target=actors[index - 1])
    world.step(DT)
    actors[0].activate("Dash")  # so that the last step has one activation in every release
    world.step(DT)
    return world, actors


def prepare_frame() -> Workload:
    """One request and one step, then what an interface reads: results, and two actors' state."""
    world, actors = create_game()
    hero, enemy = actors[:2]

    def run_frame() -> object:
        index = world.frame % 12
        actors[index].activate("Strike", target=actors[index - 1])
        world.step(DT)
        results = world.results
        return (
            [(row.actor, row.ability, row.outcome) for row in results.activations],
            [(row.actor, row.target) for row in results.hits],
            [(row.cue, row.position, row.change) for row in results.cues],
            [row.tag for row in results.events],
            [hero.cooldown(ability) for ability in ("Strike", "Nova", "Dash")],
            [(effect.effect, effect.stacks, effect.remaining) for effect in hero.effects],
            [(effect.effect, effect.stacks, effect.remaining) for effect in enemy.effects],
            hero.tags,
            enemy.has("State.Burning"),
        )

    return run_frame


def prepare_statement(statement: str, world_type: Any = prowess.World) -> Callable[[], Workload]:
    def prepare() -> Workload:
        world, (hero, enemy, *_) = create_game(world_type)
        names = {"world": world, "hero": hero, "enemy": enemy, "snapshot": world.snapshot()}
        return eval(f"lambda: {statement}", names)

    return prepare


def prepare_scripted_step_with_code() -> Workload:
    world, actors = create_game(prowess.ScriptedWorld)

    @world.ability("Dash")
    async def dash(run: Any) -> None:
        await run.delay(1e6)

    actors[1].activate("Dash")
    return lambda: world.step(DT)


def create_swarm(actor_count: int) -> tuple[Any, Workload]:
    world = prowess.World(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"), threads=1)
    actors = world.spawn_many("Fighter", actor_count)
    indices = (np.arange(-frame % 16, actor_count, 16) for frame in range(16))
    strikes = [(actors[index], actors[(index * 7919 + 13) % actor_count]) for index in indices]

    def run_frame() -> None:
        attackers, targets = strikes[world.frame % 16]
        attackers.activate("Strike", target=targets)
        world.step(DT)

    for frame in range(128):
        if frame < 32:
            actors[frame::32].apply("Regen")
        run_frame()
    return world, run_frame


def prepare_minimal_bulk_frame() -> Workload:
    """With one refused request, the kernel has almost no work."""
    world = prowess.World(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"))
    actors = world.spawn_many(None, 2)
    attackers, targets = actors[:1], actors[1:]
    return lambda: (attackers.activate("Strike", target=targets), world.step(DT))


FULL_SPAWN = 'world.spawn("Fighter", (1.0, 2.0), team=2, attributes={"Health": 50}).despawn()'
STATEMENT_SPEEDUPS = {
    'world.spawn("Dummy").despawn()': 5,
    FULL_SPAWN: 5,
    'world.spawn("Dummy", abilities=["Dash"], tags=["State.Slowed"]).despawn()': 5,
    "world.clone(hero).despawn()": 1,
    'hero.preview("Damage", enemy)': 1,
    "world.snapshot()": None,
    "world.restore(snapshot)": 1,
    "world.checksum()": None,
    "world.within((0.0, 0.0), 5.0)": None,
    "list(world.results.activations)": None,
}
CASES = [
    Case("A 12-actor game's frame", prepare_frame, 48, 4),
    *(
        Case(f"`{statement}`", prepare_statement(statement), 20, speedup)
        for statement, speedup in STATEMENT_SPEEDUPS.items()
    ),
    Case(
        "`ScriptedWorld.step`",
        prepare_statement("world.step(1 / 64)", prowess.ScriptedWorld),
        64,
        1,
    ),
    Case("The same with waiting ability code", prepare_scripted_step_with_code, 64, 1),
    Case("`checksum` of 10,000 actors", lambda: create_swarm(10_000)[0].checksum, 1, 8),
    Case("A bulk request and a step, with almost no work", prepare_minimal_bulk_frame, 50),
    Case("The same in the swarm of 1,000", lambda: create_swarm(1000)[1], 64),
]


def serve_measurements() -> None:
    """For each case index on standard input, print the microseconds of one call."""
    workloads: dict[int, Workload] = {}
    for index in map(int, sys.stdin):
        if index not in workloads:
            workloads = {index: CASES[index].prepare()}
        call_count = CASES[index].call_count
        seconds = min(timeit.repeat(workloads[index], number=call_count, repeat=3))
        print(seconds * 1e6 / call_count, flush=True)


def request_measurement(worker: subprocess.Popen[str], case_index: int) -> float:
    assert worker.stdin and worker.stdout
    print(case_index, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def measure_rows(workers: list[subprocess.Popen[str]]) -> Iterator[tuple[object, ...]]:
    for index, case in enumerate(CASES):
        rounds = [[request_measurement(it, index) for it in workers] for _ in range(ROUND_COUNT)]
        current, *earlier = np.min(rounds, axis=0)
        row: tuple[object, ...] = case.title, f"{current:,.2f}"
        for microseconds in earlier:
            speedup, target = microseconds / current, case.min_speedup
            status = f"{target}: {format_target_status(target, speedup)}" if target else ""
            row += f"{microseconds:,.2f}", f"{speedup:.2f}", status
        yield row


def main() -> None:
    if sys.argv[1:] == ["--serve"]:
        return serve_measurements()
    command = [sys.executable, "-m", "benchmarks.releases", "--serve"]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        workers = [
            stack.enter_context(subprocess.Popen(command, env=os.environ | settings, **pipes))
            for settings in ({}, *({"PYTHONPATH": path} for path in sys.argv[1:2]))
        ]
        header = ["Call", "µs", "Earlier release, µs", "Speed-up", "Target"]
        print_table(header if len(workers) > 1 else header[:2], measure_rows(workers))


if __name__ == "__main__":
    main()

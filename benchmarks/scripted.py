"""The scripted runtime beside the esper baseline: one call, sleeping tasks, and the swarm."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import prowess
from benchmarks import esper_swarm
from benchmarks.measure import (
    BENCHMARK_DIRECTORY,
    FrameTimes,
    format_target_status,
    print_table,
    run_fastest,
    time_frames,
)
from prowess.scripted import Run

ACTOR_COUNT = 10_000
DT = 1 / 64
ROUND_COUNT = 15
STRIKE_PAIRS = [(i, (i * 7919 + 13) % ACTOR_COUNT) for i in range(ACTOR_COUNT)]


def make_world() -> prowess.ScriptedWorld:
    return prowess.ScriptedWorld(prowess.load(BENCHMARK_DIRECTORY / "swarm.yaml"))


def time_strikes(strike_all: Callable[[], int], reset_cooldowns: Callable[[], object]) -> float:
    """Return the minimum microseconds for one successful Strike, over several rounds."""
    times = []
    for _ in range(ROUND_COUNT):
        start_time = time.perf_counter()
        activated = strike_all()
        times.append(time.perf_counter() - start_time)
        if activated != ACTOR_COUNT:
            raise RuntimeError(f"Only {activated} of {ACTOR_COUNT} strikes activated.")
        reset_cooldowns()
    return min(times) / ACTOR_COUNT * 1e6


def time_prowess_strike() -> float:
    world = make_world()
    fighters = list(world.spawn_many("Fighter", ACTOR_COUNT))
    world.actors.apply("Regen")
    pairs = [(fighters[i], fighters[j]) for i, j in STRIKE_PAIRS]

    def strike_all() -> int:
        return [attacker.activate("Strike", target=target) for attacker, target in pairs].count(
            "activated"
        )

    return time_strikes(strike_all, partial(world.step, 1.0))


def time_esper_strike() -> float:
    entities = esper_swarm.create_entities(ACTOR_COUNT)
    pairs = [(entities[i], entities[j]) for i, j in STRIKE_PAIRS]
    now = 0.0

    def reset_cooldowns() -> None:
        nonlocal now
        now += 1
        esper_swarm.esper.process(now)
        for _, stats in esper_swarm.esper.get_component(esper_swarm.Stats):
            stats.mana = 100.0

    return time_strikes(
        lambda: [esper_swarm.activate_strike(*pair, now) for pair in pairs].count(True),
        reset_cooldowns,
    )


def run_swarm() -> FrameTimes:
    """Run the swarm workload with one call per request."""
    world = make_world()
    fighters = list(world.spawn_many("Fighter", ACTOR_COUNT))
    strikes = [
        [(fighters[i], fighters[j]) for i, j in STRIKE_PAIRS[-f % 16 :: 16]] for f in range(16)
    ]

    def run_frame(frame_index: int) -> None:
        world.step(DT)
        for attacker, target in strikes[frame_index % 16]:
            attacker.activate("Strike", target=target)
        if frame_index < 32:
            for fighter in fighters[frame_index::32]:
                fighter.apply("Regen")

    frames = time_frames(ACTOR_COUNT, run_frame, 128, 512)
    if world.actors["Health"].sum() != 957 * ACTOR_COUNT:
        raise RuntimeError(f"The swarm ended with {world.actors['Health'].mean()} health, not 957.")
    return frames


def run_waiting_tasks(seconds: float | None) -> FrameTimes:
    """Time frames in which each fighter's code waits `seconds` in a loop. None starts no code."""
    world = make_world()
    actors = world.spawn_many("Fighter", ACTOR_COUNT)

    @world.ability("Strike")
    async def sleep(run: Run) -> None:
        while True:
            await run.delay(seconds or 0)

    if seconds is not None and not actors.activate("Strike", target=actors).all():
        raise RuntimeError("Not every fighter's code started.")
    return time_frames(ACTOR_COUNT, lambda _: world.step(DT), 4, 4 if seconds == 0 else 4096)


def measure_rows() -> Iterator[tuple[str, ...]]:
    measured, baseline = time_prowess_strike(), time_esper_strike()
    cells = f"{measured:.2f} µs", f"esper: {baseline:.2f} µs"
    yield (
        "Activating Strike, with its effects",
        *cells,
        f"no longer: {format_target_status(measured, baseline)}",
    )

    measured, baseline = (
        run_fastest(run_swarm).ns_per_actor,
        esper_swarm.run_workload(ACTOR_COUNT).ns_per_actor,
    )
    cells = f"{measured:.0f} ns", f"esper: {baseline:.0f} ns, {baseline / measured:.1f} x as long"
    yield (
        "The swarm, for each actor-frame",
        *cells,
        f"3 x: {format_target_status(3 * measured, baseline)}",
    )

    measured, baseline = (
        run_fastest(partial(run_waiting_tasks, seconds)).ns_per_actor for seconds in (1e6, None)
    )
    cells = (
        f"{measured * ACTOR_COUNT / 1e3:.1f} µs",
        f"with none: {baseline * ACTOR_COUNT / 1e3:.1f} µs",
    )
    # A tenth of a nanosecond a task is the noise between two runs.
    target = f"nothing more: {format_target_status(measured, baseline + 0.1)}"
    yield f"A frame with {ACTOR_COUNT:,} sleeping tasks", *cells, target

    yield (
        "Waking code that awaits again",
        f"{run_waiting_tasks(0).ns_per_actor / 1e3:.1f} µs",
        "",
        "",
    )


if __name__ == "__main__":
    header = [f"Scripted runtime, {ACTOR_COUNT:,} actors", "Prowess", "Baseline", "Target"]
    print_table(header, measure_rows())

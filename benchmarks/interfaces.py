"""Each feature through each interface, in worlds of four sizes.

Each result is the nanoseconds for one request and its consequences, including the two steps that
process it. Bulk calls address every actor; calls on one actor address at most 2,000, so in a large
world they also include the fixed cost of those steps. A query is timed without a step.

python -m benchmarks.interfaces [SIZE...]
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import prowess
from benchmarks.advanced_features import spawn_among_walls
from benchmarks.measure import BENCHMARK_DIRECTORY, print_table

WORLD_SIZES = (10, 1_000, 100_000, 1_000_000)
MAX_SINGLE_CALLS = 2_000
Features = dict[str, Callable[[Any, Any], object]]
FEATURES: Features = {
    "Instant effect": lambda actor, other: actor.apply("Damage", other),
    "Calculation and cue": lambda actor, other: actor.apply("Crit", other),
    "Held effect and tag": lambda actor, other: actor.apply("Slow", other),
    "Periodic stack": lambda actor, other: actor.apply("Burn", other),
    "Reaction to the source": lambda actor, other: actor.apply("Slash", other),
    "Targeted ability": lambda actor, other: actor.activate("Strike", other),
    "Area": lambda actor, other: actor.activate("Nova"),
    "Projectile": lambda actor, other: actor.activate("Bolt"),
    "Montage and wait": lambda actor, other: actor.activate("Swing"),
    "Event and trigger": lambda actor, other: actor.send("Event.Parry", other),
}
ADVANCED_FEATURES: Features = {
    "Proc chain": lambda actor, other: actor.apply("Slash", other),
    "Absorb pool and `on_remove`": lambda actor, other: actor.apply("Ward", other),
    "State actions": lambda actor, other: actor.apply("Mark", other),
    "`on_max_change`": lambda actor, other: actor.apply("Vigor", other),
    "Stacking by strength": lambda actor, other: actor.apply("Ignite", other),
    "Several stacks": lambda actor, other: actor.apply("Bleed", other, stacks=3),
    "Exponentials": lambda actor, other: actor.apply("Curve", other),
    "Ability modifiers": lambda actor, other: actor.activate("Fireball", other),
    "Live cooldown": lambda actor, other: actor.activate("Channel"),
    "Bounces and `on_end`": lambda actor, other: actor.activate("Ricochet"),
    "Hops": lambda actor, other: actor.activate("Chain"),
}
QUERIES: Features = {
    "`describe`": lambda actor, other: actor.describe("Fireball", target=other),
    "`can_activate`": lambda actor, other: actor.can_activate("Fireball", other),
    "`absorb`": lambda actor, other: actor.absorb("Health"),
    "`can_see`": lambda actor, other: actor.world.can_see(actor, other),
    "`raycast`": lambda actor, other: actor.world.raycast(actor, other),
    "Assigning `move`": lambda actor, other: setattr(actor, "move", (0.0, 1.0)),
    "Reading `move`": lambda actor, other: actor.move,
}
SINGLE_QUERIES: Features = {
    "`preview` of an ability": lambda actor, other: actor.preview("Fireball", target=other),
    "`describe_effect`": lambda actor, other: actor.describe_effect("Ward"),
    "`within(visible=True)`": lambda actor, other: actor.world.within(actor, 5.0, visible=True),
    "`nearest(visible=True)`": lambda actor, other: actor.world.nearest(actor, visible=True),
    "Adding and removing an obstacle": lambda actor, other: actor.world.obstacles.remove(
        actor.world.obstacles.add_circle((-9.0, -9.0), 1.0)
    ),
}
INTERFACES = ("many, queued", "many, direct", "one, queued", "one, direct", "scripted")


def spawn_actors(size: int, scripted: bool) -> prowess.Actors:
    catalog = prowess.load(BENCHMARK_DIRECTORY / "features.yaml")
    world = prowess.ScriptedWorld(catalog) if scripted else prowess.World(catalog)
    position = np.random.default_rng(1).uniform(0, (10 * size) ** 0.5, (size, 2))
    return world.spawn_many("Fighter", size, position, team=np.arange(size) % 2 + 1)


def spawn_advanced_actors(size: int, scripted: bool) -> prowess.Actors:
    return spawn_among_walls(size, "Fighter", prowess.ScriptedWorld if scripted else prowess.World)


def time_request(
    actors: prowess.Actors, request: Callable[[Any, Any], object], interface: str, step_count: int
) -> float:
    others = actors[(np.arange(len(actors)) * 7919 + 13) % len(actors)]
    pairs: list[tuple[Any, Any]] = [(actors, others)]
    request_count = len(actors)
    if not interface.startswith("many"):
        request_count = min(request_count, MAX_SINGLE_CALLS)
        pairs = list(zip(actors[:request_count], others[:request_count], strict=True))
    if interface.endswith("direct"):
        pairs = [(actor.now, other) for actor, other in pairs]
    times = []
    for _ in range(2 if request_count > MAX_SINGLE_CALLS else 5):
        start = time.perf_counter()
        for actor, other in pairs:
            request(actor, other)
        for _ in range(step_count):
            actors.world.step(0.125)
        times.append(time.perf_counter() - start)
    return min(times) * 1e9 / request_count


def measure_rows(
    sizes: tuple[int, ...],
    features: Features,
    spawn: Callable[[int, bool], prowess.Actors],
    interfaces: tuple[str, ...] = INTERFACES,
    step_count: int = 2,
) -> Iterator[tuple[object, ...]]:
    results: dict[tuple[str, str], list[str]] = {(f, i): [] for f in features for i in interfaces}
    for size in sizes:
        for scripted in (False, True):
            actors = spawn(size, scripted)
            for (feature, interface), costs in results.items():
                if scripted == (interface == "scripted"):
                    cost = time_request(actors, features[feature], interface, step_count)
                    costs.append(f"{cost:,.0f}")
    for key, costs in results.items():
        yield *key, *costs


def time_cli_run(size: int) -> str:
    command = [
        sys.executable,
        "-m",
        "prowess",
        "run",
        BENCHMARK_DIRECTORY.parent / "examples" / "swarm",
    ]
    start = time.perf_counter()
    subprocess.run([*command, f"--actors={size}", "--seconds=2"], check=True, capture_output=True)
    return f"{time.perf_counter() - start:.2f}"


def main() -> None:
    sizes = tuple(map(int, sys.argv[1:])) or WORLD_SIZES
    labels = [f"{size:,}" for size in sizes]
    header = ["Feature, ns per request", "Interface", *labels]
    print_table(header, measure_rows(sizes, FEATURES, spawn_actors))
    print_table(header, measure_rows(sizes, ADVANCED_FEATURES, spawn_advanced_actors))
    query_rows = (
        *measure_rows(sizes, QUERIES, spawn_advanced_actors, ("many", "one", "scripted"), 0),
        *measure_rows(sizes, SINGLE_QUERIES, spawn_advanced_actors, ("one", "scripted"), 0),
    )
    print_table(["Query, ns per actor", "Interface", *labels], query_rows)
    cli_row = ("`prowess run examples/swarm --seconds 2`", *map(time_cli_run, sizes))
    print_table(["Command line, seconds from start to exit", *labels], [cli_row])


if __name__ == "__main__":
    main()

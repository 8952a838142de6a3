"""Send SIGINT at random times to a child process that runs a workload on a world.

    python -m tests.stress.interrupts ROUNDS [WORKLOAD...]

The child repeats the workload's calls. After each KeyboardInterrupt, its world must be in a state
between two calls, pass validation, and continue exactly like a copy loaded from its save.
"""

import itertools
import os
import random
import signal
import subprocess
import sys
import time
import traceback
from timeit import timeit

import numpy as np

from prowess import ScriptedWorld, World
from prowess.kernel.compiler.settings import JIT_DISABLED
from prowess.world.runtime.interrupts import defer_interrupts
from tests.support.fuzz.requests import collect_results
from tests.support.fuzz.variants import (
    STAGES,
    create_fuzz_world,
    expire_pending_results,
    get_cached_catalog,
    reallocate_tables,
    record_trace,
)
from tests.support.sample_project import create_duel, load_sample_catalog

ACTOR_COUNT = 12 if JIT_DISABLED else 300
CALLER_VALUES = {"Amount": -1}


def create_fuzz_workload(create_threaded_workload=1):
    world = create_fuzz_world(
        1, create_threaded_workload, 3300 if create_threaded_workload > 1 else 0
    )
    record_trace(world, 1, 5)
    return world, [lambda: world.actors.activate("Act1"), *[lambda: world.step(0.2)] * 3]


def create_populated_world():
    world, hero, _ = create_duel(threads=1)
    return world, hero, world.spawn_many("Grunt", ACTOR_COUNT)


def create_step_workload():
    return create_fuzz_workload()


def create_threaded_workload():
    return create_fuzz_workload(2)


def create_system_workload():
    world, calls = create_fuzz_workload()
    for stage in STAGES:
        world.add_stage_system(stage, lambda world: world.actors["Health"])
    world.add_result_system(collect_results)
    world.profile = True
    return world, calls


def create_single_request_workload():
    world, hero, actors = create_populated_world()
    return world, 5 * [
        lambda: hero.now.activate("Nova", values=CALLER_VALUES),
        lambda: hero.now.apply("Might", actors[0], values=CALLER_VALUES),
        lambda: hero.apply("Damage", values=CALLER_VALUES),
        lambda: hero.now.remove_tagged(["Debuff", "State"]),
    ]


def create_bulk_request_workload():
    world, hero, actors = create_populated_world()
    levels = np.arange(ACTOR_COUNT)
    return world, 5 * [
        lambda: actors.now.apply("Damage", hero, levels, CALLER_VALUES),
        lambda: actors.apply("Slow", hero, levels, CALLER_VALUES),
        lambda: actors.activate("Bolt", hero),
        lambda: actors.press("fire"),
    ]


def create_inspection_workload():
    world, hero, actors = create_populated_world()
    return world, 5 * [
        lambda: hero.preview("Curse", values=CALLER_VALUES),
        lambda: hero.can_activate("Bolt", values=CALLER_VALUES),
        lambda: actors.can_activate("Bolt", hero, values=CALLER_VALUES),
        lambda: world.nearest_each(actors),
        world.validate,
    ]


def create_spawn_workload():
    world, hero, _ = create_populated_world()
    return world, 3 * [
        lambda: world.spawn("Hero", (1, 1), attributes={"Health": 5}, tags=["State.Hot"]),
        lambda: world.spawn_many("Grunt", ACTOR_COUNT, abilities=["Nova"], enabled=False),
        lambda: world.clone_many(hero, ACTOR_COUNT, (2, 2)),
        lambda: world.actors[1::2].despawn(),
    ]


def create_growth_workload():
    world, hero, actors = create_populated_world()
    return world, [
        defer_interrupts(lambda: reallocate_tables(world)),
        lambda: actors.now.apply("Burn"),
        lambda: actors.apply("Slow", values=CALLER_VALUES),
        lambda: hero.now.activate("Nova"),
        lambda: world.step(1),
    ]


def create_restore_workload():
    world, calls = create_fuzz_workload()
    snapshot = world.snapshot()
    return world, 5 * [calls[1], world.snapshot, lambda: world.restore(snapshot)]


def create_load_workload():
    world, calls = create_fuzz_workload()
    saved = world.to_bytes()
    return world, [
        calls[1],
        lambda: world.restore_bytes(saved),
        lambda: world.reload(get_cached_catalog(1)),
    ]


def create_scripted_workload():
    world = ScriptedWorld(load_sample_catalog())
    heroes = world.spawn_many("Hero", 3)

    @world.ability("Nova")
    async def nova(run):
        run.commit()
        await run.first_of(run.delay(0.1), run.tag_added("State.Hot"))
        run.actor.apply("Might", values=CALLER_VALUES)
        await run.play("Slash")

    return world, [
        lambda: heroes.activate("Nova"),
        lambda: heroes[0].apply("Burn"),
        lambda: world.step(0.2),
        lambda: heroes[1].cancel("Nova"),
        lambda: heroes[1].activate("Nova"),
        lambda: world.spawn("Hero").activate("Nova"),
        lambda: world.actors[3:].despawn(),
        *[lambda: world.step(1)] * 2,
    ]


WORKLOADS = {
    "steps": create_step_workload,
    "threads": create_threaded_workload,
    "systems": create_system_workload,
    "single_requests": create_single_request_workload,
    "bulk_requests": create_bulk_request_workload,
    "inspection": create_inspection_workload,
    "spawns": create_spawn_workload,
    "growth": create_growth_workload,
    "restores": create_restore_workload,
    "loads": create_load_workload,
    "scripted": create_scripted_workload,
}


def trace_continuation(world):
    """Return the checksum and results of calls that expose state leaked by an interrupted call."""
    expire_pending_results(world)
    actors, effect = world.actors, world.catalog.effects[0]
    actors[0].now.apply(effect)
    actors[-1].preview(effect)
    actors[:9].now.apply(effect)
    world.step(0.25)
    world.validate()
    return world.checksum(), collect_results(world)


def assert_world_consistent(world, valid_checksums):
    world.validate()
    if isinstance(world, ScriptedWorld):
        running = [
            run.id for actor in world.actors for run in actor.running if run.ability == "Nova"
        ]
        assert sorted(run.id for run in world.runs) == sorted(running), "code and state disagree"
        world.step(2)
        world.step(2)
        assert not world.runs and not any(actor.running for actor in world.actors)
        return
    assert world.checksum() in valid_checksums, "the interrupt left a partially executed call"
    copy = World(world.catalog, threads=1, max_actors=world._engine.config.max_actors)
    copy.restore_bytes(world.to_bytes())
    assert trace_continuation(world) == trace_continuation(copy), "the world diverged from its copy"


def run_until_interrupted(calls, cycle_seconds):
    """Return the stack at the interrupt, and True if KeyboardInterrupt reached this function.

    Python and NumPy discard exceptions in a few contexts, such as a weak reference's callback.
    """
    stack = []

    def handle_sigint(signal_number, frame):
        stack.extend(traceback.format_stack(frame, 4))
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, handle_sigint)
    try:
        os.write(sys.stdout.fileno(), f"{cycle_seconds}\n".encode())
        for call in itertools.cycle(calls):
            if stack:
                return "".join(stack), False
            call()
    except KeyboardInterrupt:
        return "".join(stack), True


def run_child(create_workload, round_count):
    world, calls = create_workload()
    start = world.snapshot()
    calls.append(lambda: world.restore(start))
    valid_checksums = set()
    for call in calls:
        call()
        valid_checksums.add(None if isinstance(world, ScriptedWorld) else world.checksum())
    cycle_seconds, dropped_stacks = timeit(lambda: [call() for call in calls], number=1), []
    for _ in range(round_count):
        signal.alarm(300)  # timeout, in case an interrupt is deferred indefinitely
        stack, was_delivered = run_until_interrupted(calls, cycle_seconds)
        dropped_stacks += [] if was_delivered else [stack]
        try:
            assert_world_consistent(world, valid_checksums)
        except Exception as error:
            error.add_note(f"After an interrupt of {create_workload.__name__} at:\n{stack}")
            raise
        world.restore(start)
    assert len(dropped_stacks) <= 2 + round_count // 20, (
        f"Interrupts were dropped, as at:\n{dropped_stacks[0]}"
    )


def send_interrupts(workload_names, round_count, **environment):
    """Signal a child each time it is ready. Return the signal count and its exit status."""
    command = [sys.executable, "-m", __spec__.name, "child", str(round_count), *workload_names]
    rng, signal_count = random.Random(0), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as child:
        for cycle_seconds in child.stdout:
            time.sleep(rng.uniform(0, float(cycle_seconds)))
            child.send_signal(signal.SIGINT)
            signal_count += 1
    return signal_count, child.returncode


if __name__ == "__main__":
    if sys.argv[1] == "child":
        for name in sys.argv[3:]:
            run_child(WORKLOADS[name], int(sys.argv[2]))
    else:
        sent, status = send_interrupts(sys.argv[2:] or WORKLOADS, int(sys.argv[1]))
        print(f"{sent:,} interrupts")
        sys.exit(status)

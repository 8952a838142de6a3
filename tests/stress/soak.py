"""Stress runs that are too long for the test suite. Each prints its counts periodically.

    python -m tests.stress.soak play FRAMES [--jobs N] [--first-seed N]   fuzz random projects
    python -m tests.stress.soak soak FRAMES                               measure memory under churn

`play` validates the world after every frame. It then replays part of each segment in a variant that
must produce the same checksum and results; replayed frames do not count toward FRAMES.
Set NUMBA_BOUNDSCHECK=1 to check every access. `play 1 --first-seed N` reproduces a failure.
"""

import argparse
import multiprocessing
import random
import sys
import time
import traceback
from collections import Counter
from unittest.mock import patch

import numpy as np

import prowess
from prowess import Replay, SaveError, ScriptedWorld, World
from prowess.world import LimitError
from prowess.world.runtime import cpu_backend
from tests.support.fuzz.projects import FEATURES, generate_catalog, generate_project
from tests.support.fuzz.requests import (
    apply_effect_burst,
    collect_results,
    populate_world,
    run_random_frame,
    run_random_operation,
)
from tests.support.fuzz.resumable_code import bind_resumable_code
from tests.support.fuzz.variants import (
    STAGES,
    assert_traces_equal,
    disable_fast_paths,
    expire_pending_results,
    force_growth_each_step,
    reallocate_tables,
)
from tests.support.fuzz.wide_lists import widen_lists
from tests.support.sample_project import create_sample_world

SEGMENT_FRAME_COUNT = 600  # a project runs one segment for each of the VARIANTS
MAX_FAILURE_COUNT = 20
MAX_EFFECT_COUNT = 1500  # an actor with more is despawned, to keep frames fast
SMALL_POPULATION = 4  # in worlds with effect bursts, so that most requests hit a long effect list
# (live actors, padding slots): enough slots for one partition, for four, or to enable prefetching.
# With more than 48 slots, spatial queries use the BVH.
WORLD_SIZES = (
    [(16, 0)] * 9
    + [(16, 3300)] * 4
    + [(120, 0), (16, 17_000), (SMALL_POPULATION, 0), (SMALL_POPULATION, 3300)]
)
RESULT_TABLE_NAMES = (
    "activations",
    "endings",
    "refusals",
    "cues",
    "events",
    "hits",
    "montage_events",
)


class FuzzRun:
    """The random project of one seed, and the counters of its run."""

    def __init__(self, seed):
        self.seed, self.counts = seed, Counter(projects=1)
        # With all features enabled, few effects qualify for the kernel's fast paths.
        excluded_features = random.Random(seed).sample(sorted(FEATURES), 12 * (seed % 3 == 2))
        project = generate_project(seed, excluded_features)
        self.catalog = prowess.load(widen_lists(project, seed) if seed % 19 == 18 else project)
        self.population, self.slots = WORLD_SIZES[seed % len(WORLD_SIZES)]

    def create_world(self, threads=1):
        seed = self.seed
        world = (ScriptedWorld if seed % 11 == 10 else World)(
            self.catalog,
            seed,
            threads,
            clock="per_actor" if seed % 7 == 6 else "shared",
            root_motion=seed % 3 > 0,
            record_changes=seed % 2 == 1,
            max_actors=self.slots + self.population + 40,
        )
        world.max_memory = 8 << 20  # so that unbounded growth stops early
        world._engine.thread_state.parallel_job_threshold = 0  # run every pass on threads
        world.record_trace = seed % 4 == 1
        if seed % 22 == 10:
            bind_resumable_code(world)
        if seed % 5 == 4:
            world.add_stage_system(STAGES[seed // 5 % len(STAGES)], self.run_stage_system)
        return world

    def run_stage_system(self, world):
        if world.frame % 3 == 0:
            run_random_operation(world, -self.seed)

    def create_populated_world(self):
        world = self.create_world()
        for group in range(4):
            populate_world(world, self.population // 4, self.seed + group)
            world.spawn_many(None, self.slots // 4).despawn()
        return world

    def run_frame(self, world, seed=None):
        requests = 0
        if world.frame % 25 == 0:
            world.actors[count_effects(world) > MAX_EFFECT_COUNT].despawn()
        if world.frame % 12 == 2 and self.population == SMALL_POPULATION:
            requests = apply_effect_burst(world, self.seed)
        if world.frame % 1200 == 3:
            reallocate_tables(world)  # without spare capacity, a margin that is too small overruns
        if world.frame % 3 == 2:
            world.step(1 / 30)
        else:
            requests = run_random_frame(
                world, seed or self.seed, mean_operation_count=1, population=self.population
            )
        world.validate()
        return requests

    def record_trace(self, world, frame_count, before_frame=lambda world: None):
        """Run `frame_count` frames, and return the trace that every variant must reproduce."""
        expire_pending_results(world)
        rows = []
        for _ in range(frame_count):
            before_frame(world)
            rows.append((self.run_frame(world), count_results(world)))
        return [{"checksum": world.checksum(), "counts": rows, **collect_results(world)}]

    def run_segment(self, world, variant):
        create_variant, frame_count = VARIANTS[variant]
        saved = world.to_bytes()
        expected = self.record_trace(world, frame_count)
        rows = expected[0]["counts"]
        rows = rows + [
            (self.run_frame(world), count_results(world))
            for _ in range(SEGMENT_FRAME_COUNT - frame_count)
        ]
        requests, results = np.array(rows).T
        effects, actors = int(count_effects(world).sum()), len(world)
        self.counts.update(
            frames=SEGMENT_FRAME_COUNT,
            with_requests=int(np.count_nonzero(requests)),
            requests=int(requests.sum()),
            results=int(results.sum()),
            effects=effects * SEGMENT_FRAME_COUNT,
            actors=actors * SEGMENT_FRAME_COUNT,
        )
        replica, before_frame = create_variant(self, saved)
        if variant == "recorded" and type(replica) is World:
            with replica.record(every=10) as recording:
                actual = self.record_trace(replica, frame_count, before_frame)
            played = Replay(recording.to_bytes()).play(self.catalog)
            assert played.checksum() == replica.checksum()
        else:
            actual = self.record_trace(replica, frame_count, before_frame)
        assert_traces_equal(actual, expected)
        self.counts[variant] += frame_count

    def reload_catalog(self, world):
        self.catalog = generate_catalog(self.seed + world.frame)
        try:
            world.reload(self.catalog)
        except SaveError as error:
            world.reload(self.catalog, drop=error.missing)
        world.validate()
        self.counts["reloads"] += 1

    def run_segments(self):
        world, variants = self.create_populated_world(), list(VARIANTS)
        start = world.snapshot()
        for segment_index in range(len(variants)):
            variant = variants[(self.seed + segment_index) % len(variants)]
            try:
                self.run_segment(world, variant)
            except LimitError as error:
                assert "max_actors" not in str(error), "the request generator exceeded max_actors"
                self.counts["limit_errors"] += 1
                world.restore(start)
                return world.validate()
            except Exception as error:
                error.add_note(f"Seed {self.seed}, before frame {world.frame}, checking {variant}.")
                raise
            if self.seed % 13 == 12 and segment_index == len(variants) // 2:
                self.reload_catalog(world)
                start = world.snapshot()


def count_results(world):
    partitions = world._engine.storage.partitions
    return sum(
        [partition[name].header.count for partition in partitions for name in RESULT_TABLE_NAMES]
    )


def count_effects(world):
    return world._engine.shared["actor_headers"].rows["effects"]["count"][world.actors.slots]


def create_loaded_variant(fuzz_run, saved, threads=1):
    replica = fuzz_run.create_world(threads)
    replica.restore_bytes(saved)
    return replica, lambda world: None


def create_threaded_variant(fuzz_run, saved):
    return create_loaded_variant(fuzz_run, saved, (2, 4, 8)[fuzz_run.seed % 3])


def create_rollback_variant(fuzz_run, saved):
    def roll_back(world):
        snapshot = world.snapshot()
        fuzz_run.run_frame(world, fuzz_run.seed + 1)
        world.restore(snapshot)

    return create_loaded_variant(fuzz_run, saved)[0], roll_back


def create_table_growth_variant(fuzz_run, saved):
    replica, do_nothing = create_loaded_variant(fuzz_run, saved)
    if fuzz_run.seed % 2:
        return replica, reallocate_tables
    force_growth_each_step(replica)
    return replica, do_nothing


def create_general_path_variant(fuzz_run, saved):
    return create_loaded_variant(fuzz_run, saved)[0], disable_fast_paths


def create_interpreted_variant(fuzz_run, saved):
    """Run as with NUMBA_DISABLE_JIT: a world selects its entry point when it is created."""
    with patch.object(cpu_backend, "JIT_DISABLED", True):
        return create_loaded_variant(fuzz_run, saved)


# Each variant starts from a save: (its factory, the number of frames that it replays).
VARIANTS = {
    "loaded": (create_loaded_variant, 60),
    "recorded": (create_loaded_variant, 30),
    "threads": (create_threaded_variant, 60),
    "rollback": (create_rollback_variant, 20),
    "table_growth": (create_table_growth_variant, 1),
    "general_path": (create_general_path_variant, 60),
    "jit_off": (create_interpreted_variant, 3),
}


def fuzz_project(seed):
    start_time, fuzz_run = time.process_time(), FuzzRun(seed)
    try:
        fuzz_run.run_segments()
    except Exception:
        fuzz_run.counts["failures"] += 1
        print(f"Seed {seed} failed:", traceback.format_exc(limit=-3), flush=True)
    fuzz_run.counts["seconds"] = time.process_time() - start_time
    return fuzz_run.counts


def format_summary(counts):
    frame_count = max(counts["frames"], 1)
    averages = ", ".join(
        f"{counts[name] / frame_count:.1f} {name}"
        for name in ("actors", "effects", "requests", "results")
    )
    replayed = ", ".join(f"{counts[variant]:,} {variant}" for variant in VARIANTS)
    return (
        f"{counts['frames']:,} frames of {counts['projects']:,} projects in "
        f"{counts['seconds']:,.0f} s of CPU: {counts['failures']} failures, "
        f"{counts['limit_errors']} limit errors, {counts['reloads']} reloads\n"
        f"  {counts['with_requests'] / frame_count:.0%} had requests; on average {averages}\n"
        f"  replayed: {replayed}"
    )


def fuzz_projects(frame_count, jobs=1, first_seed=0):
    """Return the counters. Seeds are consumed in order, so the result is independent of `jobs`."""
    create_sample_world().validate()  # compile once, before the worker processes start
    counts = Counter()
    with multiprocessing.Pool(jobs) as pool:
        seeds = range(first_seed, first_seed + frame_count // SEGMENT_FRAME_COUNT + 1)
        for project in pool.imap(fuzz_project, seeds):
            counts.update(project)
            if counts["frames"] >= frame_count or counts["failures"] >= MAX_FAILURE_COUNT:
                break
            if counts["projects"] % 50 == 0:
                print(format_summary(counts), flush=True)
    print(format_summary(counts))
    return counts


def run_churn_frames(world, frame_count):
    """Every 50 frames, replace 8 of 40 actors, apply effects and activate abilities."""
    rng = np.random.default_rng(world.frame)
    for _ in range(frame_count // 50):
        world.actors[: max(len(world) - 32, 0)].despawn()
        heroes = world.spawn_many("Hero", 8, rng.uniform(-5, 5, (8, 2)), team=rng.integers(1, 3))
        for effect in ("Burn", "Might", "Slow"):
            heroes.apply(effect, heroes[::-1], values={"Amount": 1})
        heroes[0].apply("Summon")
        for ability in ("Bolt", "Arrow", "Channel", "Slash"):
            heroes.activate(ability, heroes[::-1])
        for _ in range(50):
            world.step(1 / 60)


def run_soak(frame_count):
    import resource  # which Windows lacks

    world = create_sample_world(root_motion=True)
    for _ in range(10):
        run_churn_frames(world, frame_count // 10)
        world.validate()
        peak_rss = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(
            f"frame {world.frame:,}: {world._engine.clock.spawn_count:,} spawned, "
            f"{world.snapshot().nbytes:,} bytes of state, peak RSS {peak_rss:,}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("run", choices=["play", "soak"])
    parser.add_argument("frames", type=int)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    if options.run == "soak":
        run_soak(options.frames)
    else:
        sys.exit(fuzz_projects(options.frames, options.jobs, options.first_seed)["failures"])

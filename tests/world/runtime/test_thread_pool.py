"""Worker threads, forks and concurrent callers."""

import multiprocessing
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from prowess import World, load
from tests.support.fuzz.variants import compute_trace_digest, create_fuzz_world, record_trace
from tests.support.sample_project import create_duel

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_child_starts_own_worker_threads():
    world = create_fuzz_world(3, 4, 3300)
    record_trace(world, 3, 5)
    context = multiprocessing.get_context("fork")
    parent_pipe, child_pipe = context.Pipe()
    child = context.Process(target=lambda: child_pipe.send(record_trace(world, 3, 10)), daemon=True)
    child.start()
    assert parent_pipe.poll(120) and parent_pipe.recv() == record_trace(world, 3, 10)
    child.join()


def test_concurrent_worlds_match_sequential_runs():
    seeds = [3, 7, 3, 1]  # seeds 3 and 7 create multithreaded worlds
    with ThreadPoolExecutor(4) as pool:
        concurrent_digests = list(pool.map(lambda seed: compute_trace_digest(seed, 15), seeds))
    assert concurrent_digests == [compute_trace_digest(seed, 15) for seed in seeds]


def test_call_from_second_thread_during_step_raises():
    world, _, _ = create_duel(threads=2)
    grunts = world.spawn_many("Grunt", 4000)
    target, stop, error_messages = grunts[-1], threading.Event(), []

    def submit_requests():
        requests = [
            lambda: target.now.apply("Might"),
            lambda: target.apply("Burn"),
            lambda: target.has("State.Hot"),
            lambda: world.step(0.1),
        ]
        while not stop.is_set():
            for request in requests:
                try:
                    request()
                except RuntimeError as error:
                    error_messages.append(str(error))
            time.sleep(0)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    request_thread = threading.Thread(target=submit_requests)
    request_thread.start()
    try:
        while world.frame < 60 or not error_messages:
            with suppress(RuntimeError):
                grunts.apply("Burn")
                world.step(0.1)
    finally:
        stop.set()
        request_thread.join()
        sys.setswitchinterval(interval)
    assert any("another thread" in message for message in error_messages)
    world.step(3)
    world.validate()


def test_checksum_is_thread_independent_across_repartitioning():
    bleed = {"waits": [{"attribute_above": {"Health": 0}, "do": {"apply": "Hurt"}, "repeat": True}]}
    hurt = {"modifiers": [{"attribute": "Health", "add": -1}]}
    catalog = load(
        {
            "attribute_sets": {"Stats": {"Health": 100}},
            "effects": {"Hurt": hurt},
            "abilities": {"Bleed": bleed},
        }
    )
    checksums = set()
    for threads in (1, 2, 4):
        world = World(catalog, threads=threads)
        # Only these actors have work, so a partition that inherits them had no jobs before.
        bleeding = world.spawn_many(None, 2000, abilities=["Bleed"])[1500:1510]
        bleeding.activate("Bleed")
        world.step(0)
        for _ in range(8):
            world.spawn_many(None, 1500)
            world.step(0.05)
            world.validate()
        assert bleeding["Health"].tolist() == [91] * 10
        checksums.add(world.checksum())
    assert len(checksums) == 1

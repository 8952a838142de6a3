"""No signal handler or other thread leaves a world in an inconsistent state."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import pytest

from prowess import ScriptedWorld, World, load
from prowess.world.runtime import interrupts
from tests.stress.interrupts import WORKLOADS, send_interrupts
from tests.support.fuzz.variants import create_fuzz_world, reallocate_tables, record_trace
from tests.support.sample_project import create_duel, load_sample_catalog

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@pytest.fixture(autouse=True)
def install_default_sigint_handler():
    """A shell starts its background jobs with SIGINT ignored."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, previous_handler) is signal.default_int_handler


@contextmanager
def raise_signal_at(event_index, signal_number=signal.SIGINT):
    """Raise a signal at the nth function call or C return, where Python checks for signals."""
    remaining = [event_index]

    def count_event(frame, event, argument):
        if event in ("call", "c_return") and "contextlib" not in frame.f_code.co_filename:
            remaining[0] -= 1
            if remaining[0] == 0:
                signal.raise_signal(signal_number)

    sys.setprofile(count_event)
    try:
        yield remaining
    finally:
        remaining[0] = -1 - abs(remaining[0])
        sys.setprofile(None)


def assert_atomic_under_signal(world, action, sample_count=40, signal_number=signal.SIGINT):
    """Interrupt `action` at many points. The state must equal that before or after `action`."""
    snapshot = world.snapshot()
    allowed_checksums = {world.checksum()}
    reallocate_tables(world)
    with raise_signal_at(10**9) as remaining:
        action()
        event_count = 10**9 - remaining[0]
    allowed_checksums.add(world.checksum())
    boundary_indices = [
        *range(1, min(event_count, 10)),
        *range(max(event_count - 15, 1), event_count),
    ]
    for event_index in sorted(
        {
            *boundary_indices,
            *np.random.default_rng(0).integers(1, event_count, sample_count).tolist(),
        }
    ):
        world.restore(snapshot)
        reallocate_tables(world)  # forces table growth during the action
        with suppress(KeyboardInterrupt, TimeoutError), raise_signal_at(event_index, signal_number):
            action()
        assert world.checksum() in allowed_checksums, f"interrupted at event {event_index}"
    assert len(allowed_checksums) == 2
    world.validate()


@pytest.mark.parametrize("threads", [1, 4])
def test_sigint_in_step_completes_frame(threads):
    world = create_fuzz_world(1, threads, 3300 if threads > 1 else 0)
    record_trace(world, 1, 10)
    world.add_request_system(lambda world: None)
    world.actors.apply("E0")
    assert_atomic_under_signal(world, lambda: world.step(0.3))


def test_sigint_in_direct_request_is_atomic():
    world, hero, _ = create_duel()
    world.spawn_many("Grunt", 600)
    assert_atomic_under_signal(world, lambda: hero.now.activate("Nova", values={"Amount": -1}))
    hero.now.apply("Damage")
    assert hero["Health"] == 90


def test_sigint_in_direct_batch_request_is_atomic():
    world, hero, _ = create_duel()
    grunts = world.spawn_many("Grunt", 600)
    assert_atomic_under_signal(world, lambda: grunts.now.apply("Damage", values={"Amount": -1}))
    before = grunts["Health"]
    hero.now.apply("Damage")
    assert hero["Health"] == 90 and (grunts["Health"] == before).all()


def test_sigint_in_queued_batch_request_is_atomic():
    world, _, _ = create_duel()
    grunts = world.spawn_many("Grunt", 600)
    assert_atomic_under_signal(
        world, lambda: grunts.apply("Damage", None, [2] * 600, {"Amount": -1})
    )


def test_sigint_in_restore_is_deferred():
    world = create_fuzz_world(1)
    snapshot = world.snapshot()
    record_trace(world, 1, 10)
    assert_atomic_under_signal(world, lambda: world.restore(snapshot))


def test_sigint_in_spawn_is_deferred():
    world, _, _ = create_duel()
    assert_atomic_under_signal(world, lambda: world.spawn_many("Hero", 600, abilities={"Bolt": 2}))


@pytest.mark.parametrize("key", [0, slice(None)], ids=["one", "many"])
def test_sigint_in_move_assignment_is_atomic(key):
    world = World(load({"actors": {"Walker": {"movement": {"speed": 1}}}}))
    walkers = world.spawn_many("Walker", 3)[key]
    assert_atomic_under_signal(world, lambda: setattr(walkers, "move", (0.5, 0.5)))


def test_sigint_in_request_clears_staged_caller_values():
    world, hero, grunt = create_duel()
    for event_index in range(1, 40):
        with suppress(KeyboardInterrupt), raise_signal_at(event_index):
            hero.apply("Damage", values={"Amount": -1})
        grunt.now.set_base("Health", 100)
        grunt.now.apply("Damage")
        assert grunt["Health"] == 90
    world.validate()


@posix_only
@pytest.mark.parametrize(
    ("activities", "rounds", "settings"),
    [
        (list(WORKLOADS), 12, {}),
        (["single_requests", "scripted"], 6, {"NUMBA_DISABLE_JIT": "1"}),
    ],
    ids=["compiled", "uncompiled"],
)
def test_sigint_from_another_process_preserves_invariants(activities, rounds, settings):
    assert send_interrupts(activities, rounds, **settings) == (
        len(activities) * rounds,
        0,
    )


@pytest.mark.parametrize(("timeout", "expected"), [(60, [1, 2]), (-1, [1])])
def test_second_sigint_interrupts_ability_code_only_after_timeout(monkeypatch, timeout, expected):
    monkeypatch.setattr(interrupts, "FORCE_INTERRUPT_TIMEOUT", timeout)
    world, reached = ScriptedWorld(load_sample_catalog()), []

    @world.ability("Nova")
    def nova(run):
        for count in (1, 2):
            signal.raise_signal(signal.SIGINT)
            reached.append(count)

    hero = world.spawn("Hero")
    with pytest.raises(KeyboardInterrupt):
        hero.activate("Nova")
    assert reached == expected and not hero.is_running("Nova")
    world.validate()


def test_user_sigint_handler_runs_when_world_is_idle():
    world, snapshots = ScriptedWorld(load_sample_catalog()), []
    world.ability("Nova", lambda run: signal.raise_signal(signal.SIGINT))
    hero = world.spawn("Hero")
    signal.signal(signal.SIGINT, lambda *_: snapshots.append(world.snapshot()))
    hero.activate("Nova")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert len(snapshots) == 1


@pytest.fixture
def raise_timeout_on_sigterm():
    def raise_timeout(*_):
        raise TimeoutError

    previous_handler = signal.signal(signal.SIGTERM, raise_timeout)
    yield
    assert signal.signal(signal.SIGTERM, previous_handler) is raise_timeout


ACTIONS = {
    "step": lambda world, hero, grunts: world.step(0.3),
    "direct_request": lambda world, hero, grunts: hero.now.activate("Nova", values={"Amount": -1}),
    "queued_batch": lambda world, hero, grunts: grunts.apply("Damage", level=[2] * len(grunts)),
    "direct_batch": lambda world, hero, grunts: grunts.now.apply("Burn"),
    "spawn": lambda world, hero, grunts: world.spawn_many("Hero", 300, abilities={"Bolt": 2}),
    "single_spawn": lambda world, hero, grunts: world.spawn("Hero", (1, 2), team=3),
    "single_clone": lambda world, hero, grunts: world.clone(hero, (1, 2)),
    "despawn": lambda world, hero, grunts: grunts.despawn(),
    "position": lambda world, hero, grunts: grunts.move_to((1, 2)),
    "buttons": lambda world, hero, grunts: grunts.press("fire"),
}


@pytest.mark.usefixtures("raise_timeout_on_sigterm")
@pytest.mark.parametrize("name", ACTIONS)
def test_exception_from_any_signal_handler_leaves_call_atomic(name):
    world, hero, _ = create_duel()
    grunts = world.spawn_many("Grunt", 600)
    grunts.apply("Burn")
    assert_atomic_under_signal(
        world, lambda: ACTIONS[name](world, hero, grunts), 20, signal.SIGTERM
    )


@pytest.mark.usefixtures("raise_timeout_on_sigterm")
def test_two_deferred_signals_both_reach_their_handlers():
    world = ScriptedWorld(load_sample_catalog())
    signal_numbers = (signal.SIGTERM, signal.SIGINT)
    world.ability("Nova", lambda run: list(map(signal.raise_signal, signal_numbers)))
    with pytest.raises(KeyboardInterrupt) as raised:
        world.spawn("Hero").activate("Nova")
    assert isinstance(raised.value.__context__, TimeoutError)


@pytest.mark.parametrize("name", ACTIONS)
def test_call_from_other_thread_during_step_is_refused_and_changes_nothing(name):
    checksums = []
    for calls_from_thread in (False, True):
        world, hero, _ = create_duel()
        grunts = world.spawn_many("Grunt", 5)

        def call_from_thread(world, hero=hero, grunts=grunts):
            with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="another thread"):
                pool.submit(ACTIONS[name], world, hero, grunts).result()

        if calls_from_thread:
            world.add_stage_system("effects", call_from_thread)
        world.step(0.1)
        with ThreadPoolExecutor(1) as pool:
            checksums.append(pool.submit(world.checksum).result())
    assert checksums[0] == checksums[1]

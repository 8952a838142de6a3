"""When a call runs out of memory, the world stays consistent or can be restored."""

from contextlib import suppress
from itertools import count
from unittest.mock import patch

import pytest

from prowess.world import LimitError
from prowess.world.runtime.buffers import Buffer
from tests.support.fuzz.magnitudes import EFFECTS, KINDS
from tests.support.fuzz.variants import (
    assert_traces_equal,
    create_fuzz_world,
    reallocate_tables,
    record_trace,
)

CALLS = {
    "spawn": lambda world: world.spawn_many(KINDS[0], 12, attributes={"Power": 3}),
    "clone": lambda world: world.clone_many(world.actors[0], 12),
    "direct": lambda world: world.actors.now.apply(EFFECTS[0], values={"Amount": 1}),
    "queued": lambda world: world.actors.apply(EFFECTS[0], values={"Amount": 1}),
    "preview": lambda world: [world.actors[0].preview(effect) for effect in EFFECTS],
    "step": lambda world: world.step(1),
}


def run_with_allocation_limit(world, call, allocation_limit):
    """Return True if `call` needs more than `allocation_limit` allocations."""
    remaining_allocations, allocate = iter(range(allocation_limit)), Buffer._allocate

    def allocate_or_fail(buffer, capacity):
        if next(remaining_allocations, None) is None:
            raise MemoryError
        return allocate(buffer, capacity)

    with patch.object(Buffer, "_allocate", allocate_or_fail), suppress(LimitError):
        call(world)
        return False
    return True


def trace_continuation(world):
    """Return a trace whose first request exposes caller values leaked by a failed call."""
    world.actors[0].apply(EFFECTS[0])
    return [{"checksum": world.checksum()}, *record_trace(world, 1, 3)]


@pytest.mark.parametrize(
    ("save_method", "restore_method"), [("snapshot", "restore"), ("to_bytes", "restore_bytes")]
)
@pytest.mark.parametrize("call", CALLS)
def test_allocation_failure_leaves_world_valid_or_restorable(call, save_method, restore_method):
    world = create_fuzz_world(1)
    record_trace(world, 1, 4)
    saved_state, initial_checksum = getattr(world, save_method)(), world.checksum()
    expected = trace_continuation(world)
    for allocation_limit in count():
        getattr(world, restore_method)(saved_state)
        reallocate_tables(world)
        if not run_with_allocation_limit(world, CALLS[call], allocation_limit):
            break
        try:
            assert world.checksum() == initial_checksum
        except RuntimeError as error:
            assert "Restore a snapshot" in str(error)
            getattr(world, restore_method)(saved_state)
        world.validate()
        assert_traces_equal(trace_continuation(world), expected)
    assert allocation_limit > 0

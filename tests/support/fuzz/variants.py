"""Variants of one seed's random run, all of which must produce the same trace.

`python -m tests.support.fuzz.variants FIRST_SEED END_SEED FRAMES` prints a digest of each seed's
trace, for comparing processes that run with different settings.
"""

import hashlib
import sys
from functools import cache

from prowess import World
from prowess.kernel.core.actor_rows import get_activity
from prowess.kernel.core.dirty_flags import schedule_timer_check, set_actor_flag, wake_casters
from prowess.kernel.layout.state import ActorFlag, DirtyFlag
from prowess.world.runtime.capacity import compute_heap_margin
from tests.support.fuzz.projects import generate_catalog
from tests.support.fuzz.requests import collect_results, populate_world, run_random_frame

get_cached_catalog = cache(generate_catalog)
STAGES = ("captures", "timers", "abilities", "montages", "delivery", "effects", "waits", "results")


def create_fuzz_world(seed, threads=1, padding_slot_count=0):
    """`padding_slot_count` slots are allocated and freed, to spread the actors over partitions."""
    world = World(
        get_cached_catalog(seed),
        seed,
        threads,
        clock="per_actor" if seed % 7 == 6 else "shared",
        root_motion=seed % 3 > 0,
        record_changes=seed % 2 == 1,
        max_actors=padding_slot_count + 60,
    )
    world._engine.thread_state.parallel_job_threshold = 0  # run every pass on threads
    for group in range(3):
        populate_world(world, 6, seed + group)
        world.spawn_many(None, padding_slot_count // 3).despawn()
    return world


def expire_pending_results(world):
    """Make the next step drop the results so far, which a restored copy does not have."""
    frame_state = world._engine.frame_state
    frame_state.first_pending_batch = frame_state.batch = frame_state.batch + 1


def record_trace(world, seed, frame_count, before_frame=lambda world: None, population=24):
    expire_pending_results(world)
    frame_records = []
    for _ in range(frame_count):
        before_frame(world)
        run_random_frame(world, seed, population=population)
        frame_records.append({"checksum": world.checksum(), **collect_results(world)})
    return frame_records


def assert_traces_equal(actual, expected):
    for frame, (actual_frame, expected_frame) in enumerate(zip(actual, expected, strict=True)):
        for name in reversed(expected_frame):
            assert actual_frame[name] == expected_frame[name], f"{name} differ in frame {frame}"


def force_growth_each_step(world):
    """Force the kernel to stop for table growth after nearly every step of every task."""
    storage = world._engine.storage
    names = (
        "tasks",
        "scratch",
        "evaluated_modifiers",
        "compaction_queue",
        "activations",
        "endings",
        "refusals",
        "cues",
    )
    names += ("events", "hits", "montage_events", "motions", "changes", "spawns", "despawns")
    buffers = [partition[name] for partition in storage.partitions for name in names]
    grow = storage.grow_tables

    def grow_and_reset_limits(can_refuse=True):
        # A task that reserves rows is retried until they are available, so grant exactly those.
        reserved = [buffer.header.requested_count for buffer in buffers]
        for buffer in buffers:
            buffer.header.limit = buffer.header.capacity - buffer.margin
        error = grow(can_refuse) if needs_growth(storage) else None
        for buffer, rows in zip(buffers, reserved, strict=True):
            buffer.header.limit, buffer.header.requested_count = rows, 0
        return error

    storage.grow_tables = grow_and_reset_limits
    storage.grow_tables()


def disable_fast_paths(world):
    """Before a frame: disable fast paths, evaluate states on any change, and wake every actor."""
    engine = world._engine
    if not engine.shared["fast_paths"].rows.flags.writeable:
        engine.storage.unshare_catalog()
    fast_paths = engine.shared["fast_paths"].rows
    fast_paths["has_no_requirements"] = fast_paths["has_simple_activation"] = False
    fast_paths["writes_directly"] = fast_paths["expires_directly"] = False
    if not engine.config.is_scripted:  # there, the general path refreshes live captures again
        for name in ("only_adds", "only_adds_constants", "only_adds_context_free"):
            fast_paths[name] = False
        fast_paths["can_apply_immediately"] = False
    engine.catalog_flags.dirty_on_any_change = DirtyFlag.STATES if world.catalog.states else 0
    tables, actors = engine.storage.get_python_view(), world.actors
    for slot in actors[actors.enabled].slots.tolist():
        wake_casters(tables, slot)
        schedule_timer_check(tables, slot, 0)
        tables.single_playback_rows[slot] = 0
        if get_activity(tables, slot).waits.count:
            set_actor_flag(tables, slot, ActorFlag.WAITS)


def _list_growable_buffers(storage):
    tables = [
        *storage.shared.values(),
        *(buffer for partition in storage.partitions for buffer in partition.values()),
    ]
    return [buffer for buffer in tables if buffer.margin]


def needs_growth(storage):
    handles, heap = storage.shared["handles"], storage.shared["heap"]
    return heap.margin < compute_heap_margin(
        storage.shared, len(storage.partitions), storage.margin, heap.header.limit
    ) or any(
        buffer.required_row_count > buffer.header.limit
        for buffer in (handles, *_list_growable_buffers(storage))
    )


def reallocate_tables(world):
    """Reallocate every table at its minimum capacity, and corrupt the old memory."""
    storage = world._engine.storage
    for buffer in _list_growable_buffers(storage):
        old_bytes, limit = buffer.bytes, buffer.header.count + 1
        buffer.resize(limit, buffer.header.count)
        old_bytes[:] = 0x7F
    world._engine.invalidate_bvh()
    storage.bvh_state.spawn_count_at_build = -1  # its rows are lost, so it cannot be refitted
    storage.update_table_pointers()


def compute_trace_digest(seed, frame_count):
    world = create_fuzz_world(seed, 4, 3300) if seed % 4 == 3 else create_fuzz_world(seed)
    text = repr(record_trace(world, seed, frame_count))
    world.validate()
    return hashlib.sha256(text.encode()).hexdigest()


if __name__ == "__main__":
    first, stop, frames = map(int, sys.argv[1:])
    print(*(compute_trace_digest(seed, frames) for seed in range(first, stop)))

"""The lifetime of a world's tables."""

import gc
import weakref

import prowess

MARK_EFFECT = {
    "duration": 1,
    "modifiers": [{"attribute": "Armor", "add": "stacks"}],
    "stacking": {"by": "source", "limit": 2},
}
PROJECT = {"attribute_sets": {"Stats": {"Armor": 0}}, "effects": {"Mark": MARK_EFFECT}}


def test_deleting_world_frees_tables_without_garbage_collection():
    gc.disable()
    try:
        world = prowess.World(prowess.load(PROJECT))
        world.spawn_many(None, 100).apply("Mark")
        world.step(0.5)
        assert len(world.results.cues) == 0
        memory = world.arrays.ids
        while memory.base is not None:
            memory = memory.base
        memory = weakref.ref(memory)
        del world
        assert memory() is None
    finally:
        gc.enable()

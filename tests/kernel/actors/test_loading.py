"""Rebuilding an actor after a load."""

import prowess


def test_load_with_inactive_effect_preserves_signed_zero():
    boost = {"duration": 9, "ongoing": "Awake", "modifiers": [{"attribute": "Debt", "add": 1}]}
    stats = {"Gold": 1, "Debt": {"derived": "Gold * -2"}}
    catalog = prowess.load({"attribute_sets": {"Stats": stats}, "effects": {"Boost": boost}})
    world, loaded = prowess.World(catalog), prowess.World(catalog)
    world.spawn().now.apply("Boost")
    loaded.restore_bytes(world.to_bytes())
    for tested_world in (world, loaded):
        tested_world.actors.now.set_base("Gold", 0)
    assert loaded.checksum() == world.checksum()

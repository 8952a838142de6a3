"""How long a despawned actor stays readable, and what it costs afterwards."""

import pytest

import prowess

CATALOG = prowess.load(
    {
        "attribute_sets": {"Stats": {"Health": 100, "Power": 10}},
        "effects": {"Hit": {"modifiers": [{"attribute": "Health", "add": "-source.Power"}]}},
    }
)


@pytest.mark.parametrize("death_count", [0, 200])
@pytest.mark.parametrize(("seconds", "expected"), [(10, "applied"), (11, "gone")])
def test_apply_from_despawned_source_depends_only_on_time(death_count, seconds, expected):
    world = prowess.World(CATALOG)
    attacker, victim = world.spawn(), world.spawn()
    attacker.despawn()
    for _ in range(seconds):
        world.spawn_many(None, death_count).despawn()
        world.restore_bytes(world.to_bytes())
        world.step(1)
    assert victim.now.apply("Hit", source=attacker) == expected
    world.validate()


def test_save_after_mass_despawn_holds_only_survivors():
    world, loaded = prowess.World(CATALOG), prowess.World(CATALOG)
    actors = world.spawn_many(None, 5000)
    survivor = actors[4000]
    actors[actors.ids != survivor.id].despawn()
    for _ in range(3):
        world.step(4)
    assert len(world.to_bytes()) < 3000
    loaded.restore_bytes(world.to_bytes())
    for each in (world, loaded):
        assert each.within((0, 0, 0), 1).ids.tolist() == [survivor.id]
        assert each.spawn_many(None, 3).slots.tolist() == [1, 2, 3]
        each.validate()
    assert loaded.checksum() == world.checksum()

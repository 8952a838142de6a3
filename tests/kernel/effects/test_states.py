"""State formulas."""

import pytest

import prowess


@pytest.mark.parametrize("clock", ["shared", "per_actor"])
def test_state_tracks_remaining_time_after_clone_and_load(clock, tmp_path):
    catalog = prowess.load(
        {
            "effects": {"Shield": {"duration": 3}},
            "states": {"State.Fading": {"when": '0 < target.remaining("Shield") <= 1'}},
        }
    )
    world = prowess.World(catalog, clock=clock)
    hero = world.spawn()
    hero.now.apply("Shield")
    world.clone(hero)
    world.save(tmp_path / "slot.prowess")
    for tested_world in (world, prowess.World.load(tmp_path / "slot.prowess", catalog)):
        advance_time = tested_world.step if clock == "shared" else tested_world.actors.advance
        fading_counts = []
        for _ in range(6):
            advance_time(0.5)
            fading_counts.append(int(tested_world.actors.has("State.Fading").sum()))
        assert fading_counts == [0, 0, 0, 2, 2, 0]
        tested_world.validate()

"""An effect handle removes its own instance or nothing, across restores and worlds."""

import pickle

import pytest

from tests.support.sample_project import create_duel


@pytest.mark.parametrize("uses_bytes", [False, True])
@pytest.mark.parametrize("effect", ["Burn", "Might"])
def test_handle_from_rolled_back_frame_removes_nothing(uses_bytes, effect):
    world, hero, _ = create_duel()
    take, restore = (
        (world.to_bytes, world.restore_bytes) if uses_bytes else (world.snapshot, world.restore)
    )
    state = take()
    outcome = hero.now.apply("Burn")
    restore(state)
    hero.apply(effect)
    hero.remove(outcome.handle)
    world.step(0)
    restore(take())
    assert hero.now.remove(outcome.handle) == "nothing"
    assert hero.stacks(effect) == 1


def test_handle_is_valid_in_every_restored_state_with_its_instance():
    world, hero, _ = create_duel()
    before = world.snapshot()
    applied = hero.now.apply("Burn").handle
    after = world.snapshot()
    listed = hero.effects[0].handle
    for handle in (applied, listed):
        world.restore(before)
        world.restore(after)
        assert hero.now.remove(handle) == "done" and not hero.effects
    world.restore(after)
    world.reload(world.catalog)
    assert hero.now.remove(applied) == "done"


def test_handle_from_other_world_raises_unless_pickled():
    (world, hero, _), (other_world, other_hero, _) = create_duel(), create_duel()
    handle = hero.now.apply("Burn").handle
    other_world.restore_bytes(world.to_bytes())
    with pytest.raises(ValueError, match="another world"):
        other_hero.now.remove(handle)
    assert other_hero.now.remove(pickle.loads(pickle.dumps(handle))) == "done"

"""User systems between the stages of a frame."""

import pytest

from tests.support.fuzz.variants import STAGES, create_fuzz_world, record_trace
from tests.support.sample_project import create_duel


def test_systems_run_in_their_stages_until_removed():
    world, hero, _ = create_duel()
    observations = []
    damage_system = world.add_request_system(lambda current_world: hero.apply("Damage"))
    world.add_stage_system(
        "effects", lambda current_world: observations.append(("effects", hero["Health"]))
    )
    world.add_result_system(
        lambda current_world: observations.append((len(current_world.results.cues), hero["Health"]))
    )
    world.add_result_system(lambda current_world: hero.apply("Might"))
    world.step(0)
    assert observations == [("effects", 100), (1, 90)] and hero.stacks("Might") == 0
    world.remove_system(damage_system)
    world.profile = True
    world.step(0)
    assert (hero["Health"], hero.stacks("Might")) == (90, 1)
    assert len(world.profile) == 10 and all(seconds > 0 for seconds in world.profile.values())


@pytest.mark.parametrize("stage", [*STAGES, None])
def test_system_exception_propagates_after_frame_completes(stage):
    def raise_error(world):
        raise ZeroDivisionError("in the game")

    world, control = create_fuzz_world(2), create_fuzz_world(2)
    world.add_stage_system(stage, raise_error) if stage else world.add_result_system(raise_error)
    for current_world in (world, control):
        current_world.actors.activate("Act0", current_world.actors[::-1])
    with pytest.raises(ZeroDivisionError, match="in the game"):
        world.step(0.5)
    control.step(0.5)
    world.remove_system(raise_error)
    assert record_trace(world, 2, 5) == record_trace(control, 2, 5)

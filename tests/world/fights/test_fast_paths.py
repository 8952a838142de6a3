"""The fast paths of fights and agents produce the same results as the general ones."""

import numpy as np
import pytest

import prowess
from prowess.world import Agents, Fights
from tests.support.paths import REPOSITORY_ROOT


def load_example(name):
    return prowess.load(REPOSITORY_ROOT / "examples" / name)


@pytest.mark.parametrize(
    ("example", "encounter", "options"),
    [
        ("smax", "2s3z", {"controlled": ["Allies"]}),
        ("arena", "Skirmish", {"controlled": ["Red"], "movement": "compass", "foe": "chosen"}),
        ("arena", "Duel", {"movement": True, "aim": 5}),
    ],
)
def test_agent_step_matches_single_frames_without_caches(example, encounter, options):
    catalog, rng = load_example(example), np.random.default_rng(0)
    batched, single = (Agents(catalog, encounter, 3, frames=8, **options) for _ in range(2))
    for agents in (batched, single):
        agents.fights.reset(slice(None), range(3))
    _, masks, _ = batched.observe()
    single.observe()
    for _ in range(24):
        scores = rng.random(masks.shape) * masks
        actions = scores.argmax(-1)
        if batched.inputs:
            actions = np.concatenate([rng.random((*actions.shape, 2)), scores], -1)
        observations, masks, *_ = batched.step(actions)
        single.act(actions)
        single.fights.step()
        for _ in range(7):
            single.hold_actions()
            single.fights.step()
        world = single.fights.world
        world.restore(world.snapshot())  # discards the cached values of formulas
        expected = single.observe()
        assert np.array_equal(observations, expected.observations)
        assert np.array_equal(masks, expected.masks)
        if batched.fights.live < 3:
            break  # the clock of `batched` stops with its last fight
        assert batched.fights.world.checksum() == world.checksum()


def test_observation_formulas_follow_changes_between_steps():
    own = {"health": "source.Health / 100"}
    agents = Agents(load_example("arena"), "Duel", observe={"own": own})
    world, warrior = agents.fights.world, agents.fights.fighters(0)[0]
    assert agents.step([0, 0]).observations[0, 0] == 12
    snapshot = world.snapshot()
    warrior.now.set_base("Health", 700)
    assert agents.observe().observations[0, 0] == 7
    warrior.now.set_base("Health", 500)
    assert agents.step([0, 0]).observations[0, 0] == 5
    world.restore(snapshot)
    assert agents.observe().observations[0, 0] == 12


def test_observation_with_more_formulas_than_the_cache_holds_has_every_value():
    own = {f"feature{index}": f"source.Power + {index}" for index in range(70)}
    agents = Agents(load_example("arena"), "Duel", controlled=["Red"], observe={"own": own})
    assert agents.step([0]).observations.tolist() == [[list(range(20, 90))]]


@pytest.mark.parametrize("unused_effect_count", [0, 70])
def test_blocked_priorities_match_those_with_variable_charges(unused_effect_count):
    data = load_example("arena").project.model_dump(exclude_unset=True)
    unused = {f"Unused{index}": {"duration": 1} for index in range(unused_effect_count)}
    data["effects"] = unused | data["effects"]
    data["encounters"]["Skirmish"]["time_limit"] = 20
    fast = Fights(prowess.load(data), "Skirmish", range(2)).run().tallies
    for ability in data["abilities"].values():
        if "cooldown" in ability:
            ability["cooldown"]["charges"] = "1 if source.Power > 0 else 2"
    general = Fights(prowess.load(data), "Skirmish", range(2)).run().tallies
    assert fast.columns == general.columns
    assert np.array_equal(fast.totals, general.totals)

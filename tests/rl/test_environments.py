"""The Gymnasium and PettingZoo environments, and the `Agents` API under them."""

import re
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from pettingzoo.utils import parallel_to_aec

import prowess
from prowess.rl import FightEnv, ParallelFightEnv, VectorFightEnv
from prowess.sim import Fights
from prowess.world import Agents
from tests.support.paths import REPOSITORY_ROOT

EXAMPLES = REPOSITORY_ROOT / "examples"
ARM, BOLT = 3, 4  # actions of the hero
TOY_PROJECT = {
    "attribute_sets": {"Vitals": {"Health": {"base": 10, "min": 0, "max": 10}}},
    "effects": {
        "Cut": {"modifiers": [{"attribute": "Health", "add": -4}]},
        "Cure": {"modifiers": [{"attribute": "Health", "add": 1}]},
        "Armed": {"duration": 5, "grant_abilities": [{"ability": "Bolt"}]},
    },
    "abilities": {
        "Hit": {"delivery": {"affects": "enemies", "effects": ["Cut"]}},
        "Heal": {"delivery": {"affects": "allies", "effects": ["Cure"]}},
        "Arm": {"self_effects": ["Armed"]},
        "Bolt": {"cooldown": 2, "delivery": {"affects": "enemies", "effects": ["Cut"]}},
    },
    "actors": {"Hero": {"abilities": ["Hit", "Heal", "Arm"]}, "Dummy": {}},
    "encounters": {
        "One": {"teams": {"A": "Hero", "B": "Dummy"}, "time_limit": 1, "dt": 0.1},
        "Four": {"teams": {"A": {"actor": "Hero", "count": 2}, "B": {"actor": "Hero", "count": 2}}},
    },
}


@pytest.fixture(scope="module")
def arena():
    return prowess.load(EXAMPLES / "arena")


def sample_actions(rng, masks):
    return ((1 + rng.random(masks.shape)) * masks).argmax(axis=-1)


def step_agents(env, **action_names):
    """Step a parallel environment. `A1="Hit"` sets the action of team A's first hero."""
    actions = {}
    for agent_key, action_name in action_names.items():
        name = f"{agent_key[0]}.Hero {agent_key[1:]}".strip()
        actions[name] = env.actions[name].index(action_name)
    return env.step(actions)


def decode_observation(env, agent, observations):
    features = dict(
        zip(env.features[agent], observations[agent]["observation"].tolist(), strict=True)
    )
    return features, np.array(env.actions[agent])[observations[agent]["action_mask"] == 1].tolist()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("encounter", ["Duel", "Skirmish"])
def test_parallel_env_passes_pettingzoo_parallel_api_tests(arena, encounter):
    def create_env():
        return ParallelFightEnv(arena, encounter, frames=10, movement=encounter == "Duel")

    parallel_api_test(create_env(), num_cycles=300)
    parallel_seed_test(create_env)


@pytest.mark.filterwarnings("ignore::UserWarning")  # advice on names, and on spaces for masks
def test_parallel_env_as_aec_passes_pettingzoo_api_tests(arena):
    def create_env():
        return parallel_to_aec(ParallelFightEnv(arena, frames=20))

    api_test(create_env(), num_cycles=150)
    seed_test(create_env, num_cycles=50)


@pytest.mark.filterwarnings("error")
def test_fight_env_passes_gymnasium_checker(arena):
    check_env(gymnasium.make("prowess/Fight-v0", project=arena, encounter="Skirmish").unwrapped)


def test_vector_env_matches_sync_vector_of_single_envs(arena):
    batch, single_envs = (
        gymnasium.make_vec("prowess/Fight-v0", 3, mode, project=arena, frames=20)
        for mode in ("vector_entry_point", "sync")
    )
    assert isinstance(batch, VectorFightEnv)
    assert batch.observation_space == single_envs.observation_space
    assert batch.action_space == single_envs.action_space
    step = batch.reset(seed=7)
    assert data_equivalence(step, single_envs.reset(seed=7), exact=True)
    rng, termination_count = np.random.default_rng(0), 0
    for _ in range(150):
        actions = sample_actions(rng, step[-1]["action_mask"])
        step = batch.step(actions)
        assert data_equivalence(step, single_envs.step(actions), exact=True)
        assert step[0] in batch.observation_space
        termination_count += step[2].sum()
    assert termination_count >= 6


def test_reset_with_same_seed_repeats_episodes(arena):
    envs = VectorFightEnv(arena, "Skirmish", 8, frames=30, movement=True)

    def collect_observations(seed):
        rng, steps = np.random.default_rng(1), [envs.reset(seed=seed)]
        for _ in range(60):
            steps.append(envs.step(sample_actions(rng, steps[-1][-1]["action_mask"])))
        return np.array([step[0] for step in steps])

    first = collect_observations(3)
    assert not np.array_equal(first, collect_observations(4))
    assert np.array_equal(first, collect_observations([3, 4, 5, 6]))


def test_observations_match_actor_state(arena):
    env = ParallelFightEnv(arena, "Duel", frames=7, effects=["Burn"])
    observations, _ = env.reset(seed=2)
    warrior, foe = (env.fights.fighters(seat)[0] for seat in (0, 1))
    rng, history = np.random.default_rng(0), []
    while env.agents:
        features, _ = decode_observation(env, "Red.Warrior", observations)
        expected = {
            "time": env.fights.seconds[0] / 120,
            "self[Health]": warrior["Health"] / 1200,
            "foe[Energy]": foe["Energy"] / 100,
            "foe.has(State.Bleeding)": float(foe.has("State.Bleeding")),
            "self.remaining(Burn)": warrior.remaining("Burn") / 10,
            "cooldown(Hook)": warrior.cooldown("Hook") / 10,
            "self.x": warrior.position[0] / 10,
            "foe.z": (foe.position[-1] - warrior.position[-1]) / 10,
        }
        assert {name: features[name] for name in expected} == pytest.approx(expected, abs=1e-6)
        history.append(list(expected.values()))
        observations, *_ = env.step(
            {k: sample_actions(rng, v["action_mask"]) for k, v in observations.items()}
        )
    assert (np.ptp(history, axis=0) > 0).all()


def test_observe_in_batch_returns_each_fights_own_state():
    bolt = TOY_PROJECT["abilities"]["Bolt"]
    effects = TOY_PROJECT["effects"] | {"Rest": {"duration": 3, "grant_tags": ["Cooldown.Rest"]}}
    abilities = {
        "Bolt": bolt,
        "Jab": bolt | {"cooldown": {"duration": 1.5, "charges": 2}},
        "Kick": bolt | {"cooldown": {"duration": 1, "tags": ["Cooldown.Rest"]}},
        "Nap": {"self_effects": ["Rest"]},
    }
    actors = {"Hero": {"abilities": list(abilities)}, "Dummy": {}}
    project = TOY_PROJECT | {"effects": effects, "abilities": abilities, "actors": actors}
    agents = Agents(prowess.load(project), "Four", 40)
    fights, rng = agents.fights, np.random.default_rng(0)
    for _ in range(12):
        agents.act(sample_actions(rng, agents.observe().masks) * (rng.random((40, 4)) < 0.3))
        fights.step(5)
        observations = agents.observe().observations
        for agent_index, name in enumerate(agents.names):
            features = dict(zip(agents.features[name], observations[:, agent_index].T, strict=True))
            fighters = fights.fighters(name)
            is_alive = fighters["Health"] > 0
            for ability in ("Bolt", "Jab", "Kick"):
                assert features[f"cooldown({ability})"] == pytest.approx(
                    fighters.cooldown(ability) / 10 * is_alive
                )
            for other in set(agents.names) - {name}:
                health = fights.fighters(other)["Health"]
                assert features[f"{other}[Health]"] == pytest.approx(health / 10 * is_alive)
    assert 0 < fights.live < len(fights)


def test_uncontrolled_fighters_use_priority_lists():
    project = TOY_PROJECT | {
        "actors": {"Hero": {"abilities": ["Hit"], "priorities": [{"ability": "Hit"}]}}
    }
    project["actors"]["Dummy"] = {}
    catalog = prowess.load(project)
    env = FightEnv(catalog, "One", controlled="B", frames=100)
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["outcome"]) == (-2, True, -1)
    assert env.fights.seconds == Fights(catalog, "One").run().seconds


def test_reward_equals_health_lead_change_plus_outcome():
    env = ParallelFightEnv(TOY_PROJECT, "One", shaping=0.5)
    env.reset(seed=0)
    steps = [step_agents(env, A="Hit") for _ in range(3)]
    assert [step[1]["A.Hero"] for step in steps] == pytest.approx([0.2, 0.2, 1.1])
    assert [step[1]["B.Dummy"] for step in steps] == pytest.approx([-0.2, -0.2, -1.1])
    assert steps[-1][2:4] == (
        {"A.Hero": True, "B.Dummy": True},
        {"A.Hero": False, "B.Dummy": False},
    )
    assert env.agents == []
    with pytest.raises(RuntimeError, match="reset"):
        step_agents(env, A="Hit")


def test_time_limit_draw_truncates_and_autoresets():
    envs = RecordEpisodeStatistics(VectorFightEnv(TOY_PROJECT, "One", 2, frames=5))
    first, _ = envs.reset(seed=0)
    envs.step([ARM, 0])
    last, _, terminated, truncated, info = envs.step([BOLT, 0])
    assert truncated.all() and not terminated.any()
    assert last[:, :2].tolist() == [[1, 1], [1, 1]]  # time is 1, and the agent is alive
    assert info["episode"]["r"] == pytest.approx([0.4, 0])
    restarted, rewards, *_ = envs.step([1, 1])
    assert np.array_equal(restarted, first) and not rewards.any()


def test_defeated_agent_can_only_wait_and_shares_team_reward():
    env = ParallelFightEnv(TOY_PROJECT, "Four", shaping=0)
    env.reset(seed=0)
    step_agents(env, A1="Hit on B.Hero 2")
    observations, *_ = step_agents(env, B1="Heal on B.Hero 2")
    assert decode_observation(env, "A.Hero 1", observations)[0][
        "B.Hero 2[Health]"
    ] == pytest.approx(0.7)
    observations, *_ = step_agents(env, A1="Hit on B.Hero 2", A2="Hit on B.Hero 2")
    assert decode_observation(env, "B.Hero 2", observations)[1] == ["wait"]
    assert "Hit on B.Hero 2" not in decode_observation(env, "A.Hero 1", observations)[1]
    while env.agents:
        _, rewards, *_ = step_agents(env, A1="Hit on foe", B2="Hit on foe")
    assert list(rewards.values()) == [1, 1, -1, -1]


def test_effect_granted_ability_is_unmasked_while_granted():
    env = ParallelFightEnv(TOY_PROJECT, "One")
    assert "Bolt" not in decode_observation(env, "A.Hero", env.reset(seed=0)[0])[1]
    assert "Bolt" in decode_observation(env, "A.Hero", step_agents(env, A="Arm")[0])[1]
    features, allowed_actions = decode_observation(env, "A.Hero", step_agents(env, A="Bolt")[0])
    assert "Bolt" not in allowed_actions and features["cooldown(Bolt)"] == pytest.approx(0.2)


def test_button_action_presses_input():
    hero = {"abilities": ["Hit"], "casters": [{"ability": "Hit", "input": "Fire"}]}
    env = ParallelFightEnv(TOY_PROJECT | {"actors": {"Hero": hero, "Dummy": {}}}, "One")
    env.reset(seed=0)
    features, allowed_actions = decode_observation(
        env, "A.Hero", step_agents(env, A="press Fire")[0]
    )
    assert (features["is_down(Fire)"], features["foe[Health]"]) == pytest.approx((1, 0.6))
    assert "release Fire" in allowed_actions and "press Fire" not in allowed_actions


@pytest.mark.parametrize(("stance", "sign"), [("approach", 1), ("hold", 0), ("retreat", -1)])
def test_movement_action_persists_across_steps(arena, stance, sign):
    env = FightEnv(arena, "Duel", movement=True, frames=4)
    env.reset(seed=0)
    env.step(env.actions["Red.Warrior"].index(stance))
    before = env.fights.fighters(0)[0].position[-1]
    env.step(0)
    assert np.sign(env.fights.fighters(0)[0].position[-1] - before) == sign


def test_summons_and_projectiles_are_isolated_per_episode():
    abilities = {
        "Call": {"cooldown": 0.5, "on_activate": [{"spawn": "Dummy"}]},
        "Shoot": {"delivery": {"shape": "projectile", "speed": 9, "range": 30, "effects": ["Cut"]}},
        "Bolt": TOY_PROJECT["abilities"]["Bolt"],
    }
    teams = {"A": "Hero", "B": "Hero"}
    project = TOY_PROJECT | {"abilities": abilities, "encounters": {"Two": {"teams": teams}}}
    project["actors"] = {"Hero": {"abilities": ["Call", "Shoot"], "radius": 0.5}, "Dummy": {}}

    def collect_observations(seeds):
        envs = VectorFightEnv(project, num_envs=2 * len(seeds), controlled=["A", "B"], frames=5)
        assert "Shoot on B.Hero" in envs.actions["A.Hero"]
        envs.reset(seed=seeds)
        rngs = [np.random.default_rng(seed) for seed in seeds]
        steps = [envs.step([rng.integers(4, size=2) for rng in rngs]) for _ in range(100)]
        assert sum(step[2][-1] for step in steps) > 1
        return np.array([step[0][-2:] for step in steps])

    assert np.array_equal(collect_observations([5]), collect_observations([1, 2, 3, 5]))


def test_invalid_arguments_raise(arena):
    envs = VectorFightEnv(arena, "Duel", 2)
    with pytest.raises(RuntimeError, match="reset"):
        envs.step([0, 0])
    envs.reset(seed=0)
    for actions in ([0], [0, 6], [-1, 0], [0.5, 0], [[0, 0], [0, 0]], None):
        with pytest.raises((ValueError, TypeError), match="ctions"):
            envs.step(actions)
    with pytest.raises(ValueError, match="multiple"):
        VectorFightEnv(arena, "Skirmish", 3)
    with pytest.raises(prowess.UnknownName, match="Red"):
        ParallelFightEnv(arena, controlled="Rde")
    with pytest.raises(ValueError, match="one fighter"):
        FightEnv(arena, "Skirmish", controlled="Red")
    with pytest.raises(prowess.LimitError):
        VectorFightEnv(arena, "Duel", 10**9)


def test_smax_train_example_reports_lab_win_rates():
    command = [sys.executable, EXAMPLES / "train_smax.py", "--seconds", "0"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    scripted_win_rate, untrained_win_rate = map(float, re.findall(r"([\d.]+)%", output))
    assert untrained_win_rate < 5 and 44 < scripted_win_rate < 56


def test_train_example_beats_random_policy():
    command = [sys.executable, EXAMPLES / "train.py", "--updates", "30"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    random_win_rate, _, trained_win_rate = map(float, re.findall(r"([\d.]+)%", output))
    assert trained_win_rate > random_win_rate + 30
